//! A cloth against itself: each point is a ball, large enough that none fits through a cell of the others.

use super::grid::{Field, Link};
use super::model::Cloth;
use crate::algebra::Vec3;

/// The distance that points keep, in cells. A hole in a cell has a radius of a half.
const KEPT_APART: f64 = 0.6;
/// Pairs are listed from this many times that distance, and never if they are that near when it lies flat.
const WATCHED: f64 = 1.3;

#[derive(Default)]
pub struct Folds {
    pairs: Vec<[u32; 2]>,
    /// A hash table of cubes, as chains: the last slot in each bucket, and the one before each slot. 0 is none.
    heads: Vec<u32>,
    links: Vec<u32>,
}

fn distance_kept(cloth: &Cloth) -> f64 {
    let cell = if cloth.grid.is_rope() { cloth.cell() * std::f64::consts::SQRT_2 } else { cloth.cell() };
    (KEPT_APART * cell).max(cloth.def.thickness)
}

impl Folds {
    pub fn find(&mut self, cloth: &Cloth, position: &Field) {
        let watched = WATCHED * distance_kept(cloth);
        let spacing = Link::THREADS.map(|link| cloth.family(link).length);
        let buckets = (4 * cloth.grid.slots()).next_power_of_two();
        let bucket = |[x, y, z]: [i64; 3]| {
            let mixed = x.wrapping_add(y.wrapping_mul(0x9e37_79b1)).wrapping_add(z.wrapping_mul(0x85eb_ca77));
            mixed as usize & (buckets - 1)
        };
        self.pairs.clear();
        self.heads.clear();
        self.heads.resize(buckets, 0);
        self.links.resize(cloth.grid.slots(), 0);
        for slot in (0..cloth.grid.slots()).filter(|&slot| cloth.is_point[slot] > 0.0) {
            let point = position.get(slot);
            // Cubes are twice as wide as the distance watched, so eight of them hold all that is near. The offset
            // makes the cast round down.
            let cube = |point: Vec3| (point * (0.5 / watched) + 1e9).to_array().map(|x| x as i64);
            let [x, y, z] = cube(point - watched);
            for corner in 0..8 {
                let mut other =
                    self.heads[bucket([x + (corner & 1), y + (corner >> 1 & 1), z + (corner >> 2)])] as usize;
                while other != 0 {
                    if position.get(other).distance_squared(point) < watched * watched {
                        let [across, down] = [0, 1].map(|axis| {
                            f64::from(cloth.point_at[slot][axis].abs_diff(cloth.point_at[other][axis]))
                                * spacing[axis]
                        });
                        if across * across + down * down > watched * watched {
                            self.pairs.push([slot as u32, other as u32]);
                        }
                    }
                    other = self.links[other] as usize;
                }
            }
            self.links[slot] = std::mem::replace(&mut self.heads[bucket(cube(point))], slot as u32);
        }
    }

    pub fn solve(&self, cloth: &Cloth, position: &mut Field, previous: &Field) {
        let kept = distance_kept(cloth);
        for [a, b] in self.pairs.iter().map(|pair| pair.map(|slot| slot as usize)) {
            let apart = position.get(a) - position.get(b);
            let (distance, wa, wb) = (apart.length(), cloth.inverse_mass[a], cloth.inverse_mass[b]);
            if distance < kept && distance > 0.0 && wa + wb > 0.0 {
                let (normal, depth) = (apart / distance, kept - distance);
                let sliding = (apart - previous.get(a) + previous.get(b)).reject_from_normalized(normal);
                let push =
                    (normal * depth - sliding.clamp_length_max(cloth.def.friction * depth)) / (wa + wb);
                position.add(a, push * wa);
                position.add(b, push * -wb);
            }
        }
    }
}
