//! Which cloths may meet in a step. The others take theirs alone, each at its own pace.

use parry3d_f64::bounding_volume::BoundingVolume;

use super::Cloth;
use crate::algebra::Aabb;

#[derive(Default)]
pub struct Groups {
    /// For each cloth: where it may get to, the earlier ones that it may meet, and the first of its group.
    pub reach: Vec<Aabb>,
    pub company: Vec<Vec<u32>>,
    first: Vec<usize>,
    order: Vec<usize>,
}

impl Groups {
    /// Sweeps along the axis on which the cloths are most spread out.
    pub fn find(&mut self, cloths: &[Cloth]) {
        let Groups { reach, company, first, order } = self;
        company.resize(cloths.len(), vec![]);
        company.iter_mut().for_each(Vec::clear);
        for list in [&mut *first, &mut *order] {
            list.clear();
            list.extend(0..cloths.len());
        }
        let axis = Aabb::from_points(reach.iter().map(Aabb::center)).extents().max_position();
        order.sort_unstable_by(|&a, &b| reach[a].mins[axis].total_cmp(&reach[b].mins[axis]));
        for (at, &a) in order.iter().enumerate() {
            for &b in order[at + 1..].iter().take_while(|&&b| reach[b].mins[axis] <= reach[a].maxs[axis]) {
                if reach[a].intersects(&reach[b]) && cloths[a].def.meets(cloths[b].def.group) {
                    company[a.max(b)].push(a.min(b) as u32);
                    let [a, b] = [a, b].map(|cloth| first_of(first, cloth));
                    first[a.max(b)] = a.min(b);
                }
            }
        }
        company.iter_mut().for_each(|earlier| earlier.sort_unstable());
        (0..cloths.len()).for_each(|cloth| first[cloth] = first[first[cloth]]);
        order.sort_unstable_by_key(|&cloth| (first[cloth], cloth));
    }

    /// The members of each, in order.
    pub fn iter(&self) -> impl Iterator<Item = &[usize]> {
        self.order.chunk_by(|&a, &b| self.first[a] == self.first[b])
    }
}

fn first_of(first: &mut [usize], mut cloth: usize) -> usize {
    while first[cloth] != cloth {
        first[cloth] = first[first[cloth]];
        cloth = first[cloth];
    }
    cloth
}
