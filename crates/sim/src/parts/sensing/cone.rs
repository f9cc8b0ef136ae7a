//! How far a cone reaches before it meets a convex piece. It is exact, so the thinnest pole is not missed.

use twinstep_base::math;
use twinstep_mech::parry::query::gjk::{self, CsoPoint, GJKResult, VoronoiSimplex};
use twinstep_mech::parry::shape::SupportMap;
use twinstep_mech::{Pose, Swept, Vec3};

const TOLERANCE: f64 = 1e-6;
const MOST_ROUNDS: usize = 24;

/// Along +X, from every point of a bar that lies along Z.
#[derive(Clone, Copy)]
pub(crate) struct Cone {
    sin: f64,
    cos: f64,
    half_width: f64,
}

/// The cone out to a radius.
struct Sector(Cone, f64);

impl SupportMap for Sector {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        let Sector(cone, radius) = *self;
        let ray = cone.ray_nearest(direction.normalize_or_zero());
        let tip = if ray.dot(direction) > 0.0 { ray * radius } else { Vec3::ZERO };
        tip + Vec3::Z * cone.half_width.copysign(direction.z)
    }
}

impl Cone {
    /// `half_angle` is at most a right angle.
    pub fn new(half_angle: f64, width: f64) -> Cone {
        let (sin, cos) = math::sin_cos(half_angle);
        Cone { sin, cos, half_width: width / 2.0 }
    }

    /// The unit vector in the cone that is nearest to the unit vector `direction`.
    fn ray_nearest(&self, direction: Vec3) -> Vec3 {
        if direction.x >= self.cos {
            return direction;
        }
        Vec3::X * self.cos + direction.with_x(0.0).try_normalize().unwrap_or(Vec3::Y) * self.sin
    }

    /// The point of it, out to `range`, that is furthest along `direction`.
    pub(super) fn furthest(&self, range: f64, direction: Vec3) -> Vec3 {
        Sector(*self, range).local_support_point(direction)
    }

    /// A quick test that passes every ball which it reaches within `range`.
    pub(super) fn may_reach(&self, centre: Vec3, radius: f64, range: f64) -> bool {
        let (radius, off_axis) = (radius + self.half_width, centre.with_x(0.0).length());
        centre.length() <= range + radius && off_axis * self.cos - centre.x * self.sin <= radius
    }

    /// The distance at which it meets `target`, which is in its frame, if that is within `range`, and within `slant` times the target's
    /// least distance. For a flat face, `slant` is one over the cosine of the angle of incidence.
    ///
    /// Each round finds a plane between the two, and grows the sector until it touches that plane.
    pub(super) fn reach(&self, target: &Swept, mut range: f64, slant: f64) -> Option<f64> {
        let (mut radius, mut normal) = (0.0, target.pose.translation.try_normalize().unwrap_or(Vec3::X));
        for round in 0..MOST_ROUNDS {
            let (sector, mut simplex) = (Sector(*self, radius), VoronoiSimplex::new());
            simplex.reset(CsoPoint::from_shapes(&Pose::IDENTITY, &sector, target, normal));
            let gap = match gjk::closest_points(&Pose::IDENTITY, &sector, target, range, true, &mut simplex) {
                GJKResult::ClosestPoints(own, other, _) => other - own,
                GJKResult::NoIntersection(_) => return None,
                _ => break,
            };
            if gap.length() < TOLERANCE {
                break;
            }
            if round == 0 {
                range = range.min(gap.length() * slant);
            }
            normal = gap.normalize();
            let closing = self.ray_nearest(normal).dot(normal);
            radius += gap.length() / closing;
            if closing <= 0.0 || radius > range + TOLERANCE {
                return None;
            }
            if round == 0 && normal.x >= self.cos {
                break;
            }
        }
        Some(radius)
    }
}
