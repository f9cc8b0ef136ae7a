//! The places between the points of a cloth at which a body may press on it.

use smallvec::SmallVec;

use super::surface::{Surface, Touch};
use crate::algebra::{Aabb, Vec3};

const ITERATIONS: usize = 6;
/// As shares of a cell: a search that moves less has ended, and places that are nearer are one.
const SETTLED: f64 = 0.01;
/// A body's feet are what lies furthest towards the cell in four directions, this many radians off its normal.
const SPLAY: f64 = 0.1;

/// Its corners, with `i` running fastest. A link of a rope has its ends twice.
pub struct Cell(pub [Vec3; 4]);

#[derive(Clone, Copy)]
pub struct Place {
    /// Along `i` and `j`, from 0 to 1.
    at: [f64; 2],
    pub point: Vec3,
    pub touch: Touch,
}

impl Place {
    /// Of each corner.
    pub fn shares(&self, is_rope: bool) -> [f64; 4] {
        let [u, v] = [self.at[0], if is_rope { 0.0 } else { self.at[1] }];
        [(1.0 - u) * (1.0 - v), u * (1.0 - v), (1.0 - u) * v, u * v]
    }
}

impl Cell {
    fn point(&self, [u, v]: [f64; 2]) -> Vec3 {
        let [a, b, c, d] = self.0;
        a.lerp(b, u).lerp(c.lerp(d, u), v)
    }

    fn tangents(&self, [u, v]: [f64; 2]) -> [Vec3; 2] {
        let [a, b, c, d] = self.0;
        [(b - a).lerp(d - c, v), (c - a).lerp(d - b, u)]
    }

    /// The place nearest to a body within `reach`, and those under its feet. `touches` is a buffer.
    pub fn places(&self, surface: &Surface, reach: f64, touches: &mut Vec<Touch>) -> SmallVec<[Place; 5]> {
        let mut place = |at: [f64; 2]| {
            let point = self.point(at);
            Some(Place { at, point, touch: surface.touch(point, reach, touches)? })
        };
        let mut places = SmallVec::new();
        let Some(nearest) = self.nearest(surface.half_thickness(), &mut place) else { return places };
        let [along, across] = self.tangents([0.5; 2]);
        if let Some(normal) = along.cross(across).try_normalize() {
            let down = normal * 1f64.copysign(normal.dot(nearest.touch.normal));
            // Askew, since a body is often square to the cloth.
            let first = (0.8 * along + 0.6 * normal.cross(along)).normalize() * SPLAY;
            let directions =
                [first, normal.cross(first), -first, first.cross(normal)].map(|aside| down + aside);
            let region = Aabb::from_half_extents(nearest.point, Vec3::splat(reach));
            surface.furthest(&region, directions, |foot| {
                let is_new = |at: &[f64; 2]| places.iter().all(|known: &Place| !is_near(known.at, *at));
                let new = self.under(foot).filter(is_new);
                places.extend(new.and_then(&mut place));
            });
        }
        if places.iter().all(|known| known.touch.gap > nearest.touch.gap + 1e-3 * surface.half_thickness()) {
            places.push(nearest);
        }
        places
    }

    /// By projecting back and forth.
    fn nearest(
        &self,
        half_thickness: f64,
        place: &mut impl FnMut([f64; 2]) -> Option<Place>,
    ) -> Option<Place> {
        let mut found = place([0.5; 2])?;
        for _ in 1..ITERATIONS {
            let (mut at, mut toward) =
                (found.at, -found.touch.normal * (found.touch.gap + half_thickness).abs());
            for (share, tangent) in at.iter_mut().zip(self.tangents(found.at)) {
                let moved = (*share + toward.dot(tangent) / (tangent.length_squared() + 1e-100))
                    .clamp(0.0, 1.0)
                    - *share;
                *share += moved;
                toward -= tangent * moved;
            }
            if is_near(at, found.at) {
                break;
            }
            found = place(at)?;
        }
        Some(found)
    }

    /// The place straight under a point, by Newton's method, if it is in the cell.
    fn under(&self, point: Vec3) -> Option<[f64; 2]> {
        let mut at = [0.5; 2];
        for spare in [0.5, 0.0] {
            let [along, across] = self.tangents(at);
            let normal = along.cross(across);
            let aside = (point - self.point(at)).cross(normal) / normal.length_squared();
            at = [at[0] - aside.dot(across), at[1] + aside.dot(along)];
            at.iter().all(|share| (-spare..=1.0 + spare).contains(share)).then_some(())?;
        }
        Some(at)
    }
}

fn is_near(a: [f64; 2], b: [f64; 2]) -> bool {
    (a[0] - b[0]).abs() + (a[1] - b[1]).abs() < SETTLED
}
