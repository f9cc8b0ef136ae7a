//! Vectors, rotations and six-dimensional motion.

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

pub use parry3d_f64::bounding_volume::Aabb;
pub use parry3d_f64::math::{Mat3, Pose, Rot3 as Quat, Vec3};
use serde::{Deserialize, Serialize};
use twinstep_base::math;

/// A motion (spin, and velocity of a point) or a load (torque about a point, and force), in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spatial {
    pub angular: Vec3,
    pub linear: Vec3,
}

impl Spatial {
    pub const ZERO: Spatial = Spatial { angular: Vec3::ZERO, linear: Vec3::ZERO };

    pub fn linear(linear: Vec3) -> Spatial {
        Spatial { angular: Vec3::ZERO, linear }
    }

    pub fn angular(angular: Vec3) -> Spatial {
        Spatial { angular, linear: Vec3::ZERO }
    }

    /// The load of a force that acts at `arm`.
    #[inline]
    pub fn force_at(force: Vec3, arm: Vec3) -> Spatial {
        Spatial { angular: arm.cross(force), linear: force }
    }

    /// The power of a load on a motion.
    #[inline]
    pub fn dot(self, other: Spatial) -> f64 {
        self.angular.dot(other.angular) + self.linear.dot(other.linear)
    }

    /// Of a motion: the velocity of the point at `arm`.
    #[inline]
    pub fn at(self, arm: Vec3) -> Vec3 {
        self.linear + self.angular.cross(arm)
    }

    /// The same motion, told at the point `arm`.
    #[inline]
    pub fn motion_at(self, arm: Vec3) -> Spatial {
        Spatial { angular: self.angular, linear: self.at(arm) }
    }

    /// The same load, with its torque taken about the point `arm`.
    #[inline]
    pub fn load_about(self, arm: Vec3) -> Spatial {
        Spatial { angular: self.angular - arm.cross(self.linear), linear: self.linear }
    }

    /// How fast the motion `carried` changes while this motion carries it.
    #[inline]
    pub(crate) fn carry(self, carried: Spatial) -> Spatial {
        Spatial {
            angular: self.angular.cross(carried.angular),
            linear: self.angular.cross(carried.linear) + self.linear.cross(carried.angular),
        }
    }

    #[inline]
    pub fn rotated(self, rotation: Quat) -> Spatial {
        Spatial { angular: rotation * self.angular, linear: rotation * self.linear }
    }

    /// Quicker than `==`.
    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        let bits = |part: Vec3| part.x.to_bits() | part.y.to_bits() | part.z.to_bits();
        (bits(self.angular) | bits(self.linear)) << 1 == 0
    }

    pub fn is_finite(self) -> bool {
        self.angular.is_finite() && self.linear.is_finite()
    }

    /// Of a motion: a bound on the speed of any point within `radius`.
    #[inline]
    pub fn speed_within(self, radius: f64) -> f64 {
        self.linear.length() + self.angular.length() * radius
    }
}

impl Add for Spatial {
    type Output = Spatial;
    #[inline]
    fn add(self, other: Spatial) -> Spatial {
        Spatial { angular: self.angular + other.angular, linear: self.linear + other.linear }
    }
}

impl Sub for Spatial {
    type Output = Spatial;
    #[inline]
    fn sub(self, other: Spatial) -> Spatial {
        Spatial { angular: self.angular - other.angular, linear: self.linear - other.linear }
    }
}

impl Neg for Spatial {
    type Output = Spatial;
    #[inline]
    fn neg(self) -> Spatial {
        Spatial { angular: -self.angular, linear: -self.linear }
    }
}

impl Mul<f64> for Spatial {
    type Output = Spatial;
    #[inline]
    fn mul(self, factor: f64) -> Spatial {
        Spatial { angular: self.angular * factor, linear: self.linear * factor }
    }
}

impl AddAssign for Spatial {
    #[inline]
    fn add_assign(&mut self, other: Spatial) {
        *self = *self + other;
    }
}

impl SubAssign for Spatial {
    #[inline]
    fn sub_assign(&mut self, other: Spatial) {
        *self = *self - other;
    }
}

/// The rotation by a scaled axis.
#[inline]
pub fn rotation(turn: Vec3) -> Quat {
    let square = turn.length_squared();
    // Below 0.1 rad the series is exact to rounding, and far cheaper than a sine.
    let (sine, cosine) = if square < 0.01 {
        let x = 0.25 * square;
        let sine = 1.0 + x * (-1.0 / 6.0 + x * (1.0 / 120.0 + x * (-1.0 / 5040.0 + x * (1.0 / 362_880.0))));
        (0.5 * sine, 1.0 + x * (-0.5 + x * (1.0 / 24.0 + x * (-1.0 / 720.0 + x * (1.0 / 40_320.0)))))
    } else {
        let angle = square.sqrt();
        let (sine, cosine) = math::sin_cos(0.5 * angle);
        (sine / angle, cosine)
    };
    Quat::from_xyzw(turn.x * sine, turn.y * sine, turn.z * sine, cosine)
}

/// The scaled axis of a rotation, the short way round.
pub fn scaled_axis(rotation: Quat) -> Vec3 {
    let axis = rotation.xyz() * 1f64.copysign(rotation.w);
    let sine = axis.length();
    if sine < 1e-6 { axis * 2.0 } else { axis * (2.0 * math::atan2(sine, rotation.w.abs()) / sine) }
}

/// Removes the rounding that a product of unit quaternions gathers.
#[inline]
pub(crate) fn renormalised(rotation: Quat) -> Quat {
    rotation * (1.5 - 0.5 * rotation.length_squared())
}

/// `Mᵀ v`, which for a rotation takes a world vector into its axes.
#[inline]
pub(crate) fn into_axes(axes: &Mat3, vector: Vec3) -> Vec3 {
    Vec3::new(axes.x_axis.dot(vector), axes.y_axis.dot(vector), axes.z_axis.dot(vector))
}

/// The pose after `time` at a steady velocity of its origin and a steady spin.
#[inline]
pub(crate) fn drifted(pose: &Pose, motion: Spatial, time: f64) -> Pose {
    let turned = match motion.angular == Vec3::ZERO {
        true => pose.rotation,
        false => renormalised(rotation(motion.angular * time) * pose.rotation),
    };
    Pose::from_parts(pose.translation + motion.linear * time, turned)
}

pub(crate) const MOST_UNROLLED: usize = 12;

/// `(0..count).for_each(visit)`, written out: loops so short cost more than what is in them.
#[inline(always)]
pub(crate) fn unrolled(count: usize, mut visit: impl FnMut(usize)) {
    assert!(count <= MOST_UNROLLED);
    macro_rules! rows {
        ($($row:literal)*) => {$(
            if count == $row {
                return;
            }
            visit($row);
        )*};
    }
    rows!(0 1 2 3 4 5 6 7 8 9 10 11);
}
