//! A cloth as sensors see it: the triangles of its whole cells, or the links of a rope, with its thickness.

use parry3d_f64::bounding_volume::BoundingVolume;
use parry3d_f64::query::Ray;

use super::grid::Run;
use super::lanes::{LANES, larger, smaller, widest};
use super::{Cloth, ClothState};
use crate::algebra::{Aabb, Pose, Quat, Vec3};
use crate::query::Passage;
use crate::{Convex, Piece};

/// A normal, and the least and the most along it.
type Slab = (Vec3, [f64; 2]);

/// Keeps in `inside` those of the cells from `from` on that reach into a slab, and says whether any are left.
#[inline(always)]
fn overlaps(
    corners: &[Run; 4],
    from: usize,
    &(normal, [low, high]): &Slab,
    inside: &mut [bool; LANES],
) -> bool {
    let (mut least, mut most) = ([f64::MAX; LANES], [f64::MIN; LANES]);
    for run in corners {
        let run = run.skip(from).first(LANES);
        for lane in 0..LANES {
            let height = normal.dot(run.at(lane));
            (least[lane], most[lane]) = (smaller(height, least[lane]), larger(height, most[lane]));
        }
    }
    for lane in 0..LANES {
        inside[lane] &= (least[lane] <= high) & (most[lane] >= low);
    }
    *inside != [false; LANES]
}

impl ClothState {
    /// Visits every facet that is in a box in `frame`, or was in the last `time` seconds, and some that are only
    /// near it. Each comes with how it moved.
    pub fn facets_in(
        &self,
        cloth: &Cloth,
        (frame, region): (&Pose, &Aabb),
        time: f64,
        visit: &mut dyn FnMut(&Piece, &Passage),
    ) {
        let region = region.loosened((0.5 * cloth.def.thickness + self.speed * time).max(0.0));
        if !self.bounds().transform_by(&frame.inverse()).intersects(&region) {
            return;
        }
        // A beam looks along X, so the other two axes rule out more.
        let slabs = [1, 2, 0].map(|axis| {
            let normal = frame.rotation * Vec3::AXES[axis];
            (normal, [region.mins[axis], region.maxs[axis]].map(|side| side + normal.dot(frame.translation)))
        });
        for corners in cloth.grid.corner_runs() {
            let runs = corners.each_ref().map(|slots| self.position.run(slots));
            let mut next = 0;
            while let Some((from, inside)) = widest(
                #[inline(always)]
                || {
                    while next < corners[0].len() {
                        let (from, mut inside) = (next, [true; LANES]);
                        next += LANES;
                        let [a, b, c] = &slabs;
                        if overlaps(&runs, from, a, &mut inside)
                            && overlaps(&runs, from, b, &mut inside)
                            && overlaps(&runs, from, c, &mut inside)
                        {
                            return Some((corners[0].start + from, inside));
                        }
                    }
                    None
                },
            ) {
                for slot in
                    (from..from + LANES).filter(|slot| inside[slot - from] && cloth.is_point[*slot] > 0.0)
                {
                    let cell = cloth.point_at[slot].map(|index| index as usize);
                    if self.is_whole(cloth, cell) {
                        cloth.facets(cell).for_each(|slots| self.visit_facet(cloth, slots, time, visit));
                    }
                }
            }
        }
    }

    fn visit_facet(
        &self,
        cloth: &Cloth,
        slots: [u32; 3],
        time: f64,
        visit: &mut dyn FnMut(&Piece, &Passage),
    ) {
        let [now, before] =
            [&self.position, &self.previous].map(|field| slots.map(|slot| field.get(slot as usize)));
        let (convex, pose) = if cloth.grid.is_rope() {
            let (along, length) = (now[1] - now[0]).normalize_and_length();
            let turn = Quat::from_rotation_arc(
                Vec3::Y,
                if length > 0.0 { along * 1f64.copysign(along.y) } else { Vec3::Y },
            );
            (Convex::Segment(0.5 * length), Pose::from_parts(now[0].midpoint(now[1]), turn))
        } else {
            let centre = now.iter().sum::<Vec3>() / 3.0;
            (Convex::Triangle(now.map(|corner| corner - centre)), Pose::from_translation(centre))
        };
        let moved = (0..3).map(|k| now[k] - before[k]).sum::<Vec3>() / 3.0;
        let piece = Piece::new(convex, 0.5 * cloth.def.thickness, Pose::IDENTITY, 0);
        let radius =
            now.iter().map(|corner| corner.distance_squared(pose.translation)).fold(0.0, larger).sqrt();
        visit(&piece, &Passage::straight(pose, moved * (time / self.substep), radius + piece.border));
    }

    /// Visits the facets along a line.
    fn facets_along(
        &self,
        cloth: &Cloth,
        ray: &Ray,
        length: f64,
        time: f64,
        visit: &mut dyn FnMut(&Piece, &Passage),
    ) {
        let frame = Pose::from_parts(
            ray.origin,
            Quat::from_rotation_arc(Vec3::X * 1f64.copysign(ray.dir.x), ray.dir),
        );
        let region = Aabb::from_points([Vec3::ZERO, Vec3::X * length.copysign(ray.dir.x)]);
        self.facets_in(cloth, (&frame, &region), time, visit);
    }

    /// How far it is along the unit vector `direction`, if that is within `length`.
    pub fn cast_ray(&self, cloth: &Cloth, (origin, direction, length): (Vec3, Vec3, f64)) -> Option<f64> {
        let (ray, mut first) = (Ray::new(origin, direction), None);
        self.facets_along(cloth, &ray, length, 0.0, &mut |piece, passage| {
            first = passage.at(piece, 0.0).cast_ray(&ray, first.unwrap_or(length)).or(first);
        });
        first
    }

    /// Whether it lies across a line, or passed through it in the last `time` seconds.
    pub fn has_crossed(&self, cloth: &Cloth, line: [Vec3; 2], time: f64) -> bool {
        let ((direction, length), mut is_crossed) = ((line[1] - line[0]).normalize_and_length(), false);
        self.facets_along(cloth, &Ray::new(line[0], direction), length, time, &mut |piece, passage| {
            is_crossed = is_crossed || passage.crosses(piece, line);
        });
        is_crossed
    }
}
