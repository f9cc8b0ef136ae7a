//! Boxes: the shape of every part, and of everything that stops or pushes one.

use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::math::{Mat3, Pose, Rot3 as Quat, Vec3};
use parry3d_f64::query::{Ray, RayCast, details};
use parry3d_f64::shape::Cuboid;
use serde::{Deserialize, Serialize};

use crate::GRAZE;
use crate::model::Track;

/// What stands less than this above a belt is flush with it.
const FLUSH: f64 = 0.002;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    /// Of its centre.
    pub pose: Pose,
    pub half: Vec3,
}

/// A block as the parts of one belt meet it, in the belt's coordinates.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Wall {
    pub block: u32,
    pub extent: Aabb,
}

/// Half the size of the upright box around a turned one.
#[inline]
pub(crate) fn turned_half(half: Vec3, turn: Quat) -> Vec3 {
    Mat3::from_quat(turn).abs() * half
}

impl Block {
    #[inline]
    pub fn bounds(&self) -> Aabb {
        Aabb::from_half_extents(self.pose.translation, turned_half(self.half, self.pose.rotation))
    }

    pub(crate) fn corners(&self) -> [Vec3; 8] {
        Aabb::from_half_extents(Vec3::ZERO, self.half).vertices().map(|corner| self.pose * corner)
    }

    /// Half its width in a direction.
    pub(crate) fn reach(&self, direction: Vec3) -> f64 {
        self.pose.inverse_transform_vector(direction).abs().dot(self.half)
    }

    /// The height of its top, straight below `point`. `None` also if the point is inside it.
    pub(crate) fn top_below(&self, point: Vec3) -> Option<f64> {
        let depth =
            Cuboid::new(self.half).cast_ray(&self.pose, &Ray::new(point, Vec3::NEG_Y), f64::MAX, true)?;
        (depth > 0.0).then_some(point.y - depth)
    }

    /// Where it stands in the way of a belt's parts, if it does.
    pub(crate) fn as_wall(&self, block: u32, track: &Track) -> Option<Wall> {
        let is_met = |piece: &Block| {
            let room = Cuboid::new(piece.half - Vec3::new(0.0, FLUSH, FLUSH.min(0.5 * piece.half.z)));
            details::intersection_test_cuboid_cuboid(
                &piece.pose.inv_mul(&self.pose),
                &room,
                &Cuboid::new(self.half),
            )
        };
        let extent = || Aabb::from_points(self.corners().map(|corner| track.belt.path.locate(corner)));
        track.corridor.iter().any(is_met).then(|| Wall { block, extent: extent() })
    }

    /// How far `other` must go in a level `direction` to be clear of it. `None` if they do not overlap.
    pub(crate) fn overlap_along(&self, other: &Block, direction: Vec3) -> Option<f64> {
        let apart = other.pose.translation - self.pose.translation;
        let faces =
            [self, other].into_iter().flat_map(|block| Vec3::AXES.map(|axis| block.pose.rotation * axis));
        let mut least = f64::MAX;
        for axis in faces {
            let (reach, offset, pace) =
                (self.reach(axis) + other.reach(axis), apart.dot(axis), direction.dot(axis));
            if reach - offset.abs() < GRAZE {
                return None;
            }
            if pace.abs() > GRAZE {
                least = least.min((reach - offset * pace.signum()) / pace.abs());
            }
        }
        Some(least)
    }
}
