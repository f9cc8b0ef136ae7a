//! The convex pieces that every shape is made of.

use std::sync::Arc;

use parry3d_f64::shape::{self as parry, RoundShape};

use super::Polytope;
use crate::algebra::{Aabb, Mat3, Pose, Quat, Vec3};

/// The core of a piece, which a border may round.
#[derive(Clone, Debug)]
pub enum Convex {
    Point,
    /// Half its length, along Y.
    Segment(f64),
    Box(Vec3),
    /// Its radius at height y is `radius - crown (y / half)²`.
    Cylinder {
        radius: f64,
        half: f64,
        crown: f64,
    },
    Hull(Arc<Polytope>),
    Triangle([Vec3; 3]),
}

impl Convex {
    /// The point furthest along `direction`.
    #[inline(always)]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        match *self {
            Convex::Point => Vec3::ZERO,
            Convex::Segment(half) => Vec3::new(0.0, half.copysign(direction.y), 0.0),
            Convex::Box(half) => half.copysign(direction),
            Convex::Cylinder { radius, half, crown } => {
                let outward = (direction.x * direction.x + direction.z * direction.z).sqrt();
                let (rise, limit) = (direction.y * half, 2.0 * crown * outward);
                let along = if rise.abs() < limit { rise / limit } else { 1f64.copysign(rise) };
                let scale = if outward > 1e-14 { (radius - crown * along * along) / outward } else { 0.0 };
                Vec3::new(direction.x * scale, along * half, direction.z * scale)
            }
            Convex::Hull(ref hull) => furthest(hull.points(), direction),
            Convex::Triangle(ref corners) => furthest(corners, direction),
        }
    }

    /// A point well inside.
    #[inline]
    pub fn centre(&self) -> Vec3 {
        match self {
            Convex::Hull(hull) => hull.centre(),
            Convex::Triangle([a, b, c]) => (a + b + c) / 3.0,
            _ => Vec3::ZERO,
        }
    }
}

fn furthest(points: &[Vec3], direction: Vec3) -> Vec3 {
    let mut best = (f64::NEG_INFINITY, Vec3::ZERO);
    for &point in points {
        let height = point.dot(direction);
        if height > best.0 {
            best = (height, point);
        }
    }
    best.1
}

/// A convex piece of a body.
#[derive(Clone, Debug)]
pub struct Piece {
    pub convex: Convex,
    /// The piece is everything within this distance of `convex`.
    pub border: f64,
    /// From the body's centre of mass and principal axes.
    pub pose: Pose,
    /// Index of the collider that it belongs to.
    pub collider: u32,
    axes: Mat3,
    is_centred: bool,
}

impl Piece {
    pub(crate) fn new(convex: Convex, border: f64, pose: Pose, collider: u32) -> Piece {
        let is_centred = pose.rotation == Quat::IDENTITY && pose.translation == Vec3::ZERO;
        Piece { convex, border, pose, collider, axes: Mat3::from_quat(pose.rotation), is_centred }
    }

    /// Its axes and its origin when its body has this pose.
    #[inline(always)]
    pub(crate) fn placed(&self, body: &Pose) -> (Mat3, Vec3) {
        // The floor and most fixtures are square to the world.
        let axes = if body.rotation.w == 1.0 && body.rotation.xyz() == Vec3::ZERO {
            Mat3::IDENTITY
        } else {
            Mat3::from_quat(body.rotation)
        };
        if self.is_centred {
            return (axes, body.translation);
        }
        let at = body.translation + axes * self.pose.translation;
        (if matches!(self.convex, Convex::Point) { axes } else { axes * self.axes }, at)
    }

    /// The box around it when its body has this pose.
    pub fn bounds(&self, body: &Pose) -> Aabb {
        let (axes, at) = self.placed(body);
        let half = match self.convex {
            Convex::Point => Some(Vec3::ZERO),
            Convex::Segment(half) => Some(axes.y_axis.abs() * half),
            Convex::Box(half) => Some(axes.abs() * half),
            Convex::Cylinder { radius, half, .. } => {
                let across = (Vec3::ONE - axes.y_axis * axes.y_axis).max(Vec3::ZERO);
                Some(
                    axes.y_axis.abs() * half
                        + Vec3::new(across.x.sqrt(), across.y.sqrt(), across.z.sqrt()) * radius,
                )
            }
            Convex::Hull(_) | Convex::Triangle(_) => None,
        };
        if let Some(half) = half {
            return Aabb::from_half_extents(at, half + self.border);
        }
        let reach = |sign: f64| {
            let along = |axis| axes.row(axis).dot(self.convex.support(axes.row(axis) * sign));
            at + Vec3::new(along(0), along(1), along(2)) + self.border * sign
        };
        Aabb::new(reach(-1.0), reach(1.0))
    }

    /// A bound on its distance from the body's centre of mass.
    pub(crate) fn radius(&self) -> f64 {
        let furthest = |points: &[Vec3]| points.iter().map(|&p| (self.pose * p).length()).fold(0.0, f64::max);
        let offset = self.pose.translation.length();
        self.border
            + match self.convex {
                Convex::Point => offset,
                Convex::Segment(half) => offset + half,
                Convex::Box(half) => offset + half.length(),
                Convex::Cylinder { radius, half, .. } => offset + (radius * radius + half * half).sqrt(),
                Convex::Hull(ref hull) => furthest(hull.points()),
                Convex::Triangle(ref corners) => furthest(corners),
            }
    }

    /// Lends it as a Parry shape, in its own frame, for casts and projections. A crown is left out.
    pub fn as_parry<R>(&self, with: impl FnOnce(&dyn parry::Shape) -> R) -> R {
        match self.convex {
            Convex::Point => with(&parry::Ball::new(self.border)),
            Convex::Segment(half) => with(&parry::Capsule::new_y(half, self.border)),
            Convex::Box(half) => with(&parry::Cuboid::new(half)),
            Convex::Cylinder { radius, half, .. } => {
                let inner_shape = parry::Cylinder::new(half, radius);
                match self.border > 0.0 {
                    true => with(&RoundShape { inner_shape, border_radius: self.border }),
                    false => with(&inner_shape),
                }
            }
            Convex::Hull(ref hull) => with(hull.polyhedron()),
            Convex::Triangle([a, b, c]) => with(&parry::Triangle::new(a, b, c)),
        }
    }
}
