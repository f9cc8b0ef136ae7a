//! Where a point and a triangle, a point and a thread, or two threads come nearest.

use serde::{Deserialize, Serialize};

use crate::algebra::Vec3;
use crate::cloth::grid::Field;
use crate::cloth::lanes::length;

/// Keeps a thread of no length, or a triangle of no area, from dividing by zero.
const TINY: f64 = 1e-100;
/// Within this share of its end, a thread is left to the point there.
const END: f64 = 0.01;

/// Two features, by their slots. A feature with fewer points repeats its last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pair {
    /// A point or a thread of the cloth that keeps the pair.
    pub probe: [u32; 2],
    /// A thread or a triangle of this cloth.
    pub other: u32,
    pub target: [u32; 3],
}

/// The places of a pair's slots.
#[derive(Clone, Copy)]
pub struct Corners(pub [Vec3; 2], pub [Vec3; 3]);

#[derive(Clone, Copy)]
pub struct Nearest {
    /// The place on each feature, as weights of its points.
    pub on_probe: [f64; 2],
    pub on_target: [f64; 3],
    /// From the target to the probe.
    pub apart: Vec3,
    pub distance: f64,
    /// Whether it is inside a triangle, or inside each thread.
    pub is_inside: bool,
}

impl Pair {
    pub fn is_of_threads(&self) -> bool {
        self.probe[0] != self.probe[1]
    }

    pub fn has_triangle(&self) -> bool {
        self.target[1] != self.target[2]
    }

    /// For two pairs with one probe: whether their targets have a point in common.
    pub fn adjoins(&self, other: &Pair) -> bool {
        self.other == other.other && self.target.iter().any(|slot| other.target.contains(slot))
    }

    #[inline(always)]
    pub fn corners(&self, own: &Field, other: &Field) -> Corners {
        let ([p, q], [a, b, c]) = (self.probe, self.target);
        Corners(
            [own.get(p as usize), own.get(q as usize)],
            [other.get(a as usize), other.get(b as usize), other.get(c as usize)],
        )
    }

    #[inline(always)]
    pub fn nearest(&self, corners: &Corners) -> Nearest {
        let Corners([p, q], [a, b, c]) = *corners;
        let (s, on_target, is_inside) = if self.has_triangle() {
            let shares = on_triangle(p, [a, b, c]);
            (0.0, shares, shares.iter().all(|&share| share > 0.0))
        } else {
            let [s, t] =
                if self.is_of_threads() { on_threads([p, q], [a, b]) } else { [0.0, on_thread(p, a, b)] };
            let is_inside = |share: f64| (END..1.0 - END).contains(&share);
            (s, [1.0 - t, t, 0.0], is_inside(t) && (is_inside(s) || !self.is_of_threads()))
        };
        let apart = p + (q - p) * s - (a * on_target[0] + b * on_target[1] + c * on_target[2]);
        Nearest { on_probe: [1.0 - s, s], on_target, apart, distance: length(apart), is_inside }
    }
}

impl Nearest {
    /// Whether the cloths come no nearer just beside it. If they do, its normal leans, and what slid over a flat
    /// cloth would catch on it. `near` holds the pairs with the same probe.
    #[inline]
    pub fn is_least(&self, pair: &Pair, near: &[(Pair, Nearest)]) -> bool {
        let is_nearer = |(other, its): &(Pair, Nearest)| {
            (its.distance, other) < (self.distance, pair) && other.adjoins(pair)
        };
        self.is_inside || !near.iter().any(is_nearer)
    }
}

#[inline(always)]
fn on_thread(point: Vec3, a: Vec3, b: Vec3) -> f64 {
    ((point - a).dot(b - a) / ((b - a).length_squared() + TINY)).clamp(0.0, 1.0)
}

#[inline(always)]
fn on_threads([p, q]: [Vec3; 2], [a, b]: [Vec3; 2]) -> [f64; 2] {
    let across = (q - p).cross(b - a);
    let s = ((a - p).cross(b - a).dot(across) / (across.length_squared() + TINY)).clamp(0.0, 1.0);
    let t = on_thread(p + (q - p) * s, a, b);
    [on_thread(a + (b - a) * t, p, q), t]
}

#[inline(always)]
fn on_triangle(point: Vec3, corners: [Vec3; 3]) -> [f64; 3] {
    let [a, b, c] = corners;
    let normal = (b - a).cross(c - a);
    let aside = (point - a).cross(normal) * (1.0 / (normal.length_squared() + TINY));
    let (v, w) = (-aside.dot(c - a), aside.dot(b - a));
    let shares = [1.0 - v - w, v, w];
    let mut best = (f64::INFINITY, shares);
    // The nearest place is on a side that faces the point.
    for (opposite, from, to) in
        [(0, 1, 2), (1, 2, 0), (2, 0, 1)].into_iter().filter(|side| shares[side.0] <= 0.0)
    {
        let t = on_thread(point, corners[from], corners[to]);
        let square = point.distance_squared(corners[from] + (corners[to] - corners[from]) * t);
        if square < best.0 {
            (best.0, best.1[opposite], best.1[from], best.1[to]) = (square, 0.0, 1.0 - t, t);
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use parry3d_f64::query::PointQuery;
    use parry3d_f64::shape::{Segment, Triangle};
    use twinstep_base::Random;

    use super::*;

    #[test]
    fn no_place_on_a_triangle_or_on_two_threads_is_nearer() {
        let mut random = Random::new(1, "nearest");
        for _ in 0..500 {
            let [p, q, a, b, c] = [(); 5].map(|()| Vec3::from([(); 3].map(|()| random.uniform())));
            let face =
                Pair { probe: [0, 0], other: 0, target: [1, 2, 3] }.nearest(&Corners([p, p], [a, b, c]));
            assert!((face.distance - Triangle::new(a, b, c).distance_to_local_point(p, true)).abs() < 1e-9);
            let threads =
                Pair { probe: [0, 1], other: 0, target: [2, 3, 3] }.nearest(&Corners([p, q], [a, b, b]));
            let from =
                |k: u8| Segment::new(a, b).distance_to_local_point(p.lerp(q, f64::from(k) / 100.0), true);
            assert!((0..=100).all(|k| threads.distance < from(k) + 1e-9));
        }
    }
}
