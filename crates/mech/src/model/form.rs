//! What is constant about a body. Bodies from one source share a form.

use parry3d_f64::bounding_volume::BoundingVolume;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};
use serde::{Deserialize, Serialize};

use crate::algebra::{Aabb, Mat3, Pose, Spatial, Vec3};
use crate::mass::Mass;
use crate::shape::{Collider, Convex, Piece, Shape};

/// Ordered from the freest to the most fixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum BodyKind {
    Dynamic,
    /// Moves at the velocity it is given, whatever is in the way.
    Kinematic,
    Static,
}

/// The description of a body, in its own frame.
#[derive(Clone, Debug)]
pub struct FormDef {
    pub kind: BodyKind,
    /// May be empty: such a body touches nothing.
    pub colliders: Vec<Collider>,
    pub mass: Mass,
    pub gravity_scale: f64,
    /// In 1/s.
    pub linear_damping: f64,
    pub angular_damping: f64,
    /// It passes through what is not dynamic, as a kinematic body does. For actuators of limited force.
    pub ignores_fixed: bool,
    /// Tells that it is a curved belt, so that what rides on it may sleep.
    pub sector: Option<Sector>,
    /// Tells that the forces of its single contacts are read, so that it stays awake while they shift.
    pub is_weighed: bool,
}

/// A part of a ring about the Y axis through `centre`, whose middle is the body's origin. The body's top covers it.
#[derive(Clone, Copy, Debug)]
pub struct Sector {
    pub centre: Vec3,
    pub radii: [f64; 2],
    pub half_angle: f64,
}

impl FormDef {
    /// One shape of even density.
    pub fn new(kind: BodyKind, collider: Collider, mass: f64) -> FormDef {
        let unit = collider.shape.unit_mass().placed(&collider.pose);
        FormDef::with_mass(kind, vec![collider], unit.scaled(mass / unit.mass))
    }

    pub fn with_mass(kind: BodyKind, colliders: Vec<Collider>, mass: Mass) -> FormDef {
        let (linear_damping, angular_damping) = (0.0, 0.0);
        FormDef {
            kind,
            colliders,
            mass,
            gravity_scale: 1.0,
            linear_damping,
            angular_damping,
            ignores_fixed: false,
            sector: None,
            is_weighed: false,
        }
    }
}

/// A form ready to simulate. Its pieces are placed about the centre of mass, in the principal axes.
#[derive(Clone, Debug)]
pub struct Form {
    pub def: FormDef,
    pub pieces: Vec<Piece>,
    /// The body's own frame, seen from its centre of mass.
    pub origin: Pose,
    pub moments: Vec3,
    /// Nothing of it is further than this from the centre of mass.
    pub radius: f64,
    /// Half its middle dimension: the length that tolerances are scaled by.
    pub size: f64,
    /// How far its surface moves per radian about each axis. A ball, or a wheel about its axle, sweeps nothing.
    pub(crate) sweep: Sweep,
    pub(crate) is_soft: bool,
    /// Around its pieces, in their frame.
    pub bounds: Aabb,
    /// Over the pieces, if there are several.
    pub(crate) tree: Option<Bvh>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Sweep {
    None,
    /// All but turning about this axis.
    Across(Vec3),
    All,
}

/// The crown that a wheel gets if it has none, as a share of its radius. It then touches at one point, as a tyre
/// does; on its two edges it could not steer.
const WHEEL_CROWN: f64 = 0.002;

impl Form {
    /// `axles` are the hinges that it turns on: a point and a direction, in its own frame.
    pub(super) fn new(mut def: FormDef, axles: &[(Vec3, Vec3)]) -> Form {
        let is_dynamic = def.kind == BodyKind::Dynamic;
        let (axes, moments) = def.mass.principal();
        // What is not dynamic turns about its own origin.
        let origin =
            if is_dynamic { Pose::from_parts(def.mass.centre, axes).inverse() } else { Pose::IDENTITY };
        let mut pieces = Vec::new();
        for (index, collider) in def.colliders.iter_mut().enumerate() {
            crown_wheel(collider, axles);
            let pose = origin * collider.pose;
            let add = |convex, border| pieces.push(Piece::new(convex, border, pose, index as u32));
            collider.shape.split(is_dynamic, add);
        }
        let boxes: Vec<Aabb> = pieces.iter().map(|piece| piece.bounds(&Pose::IDENTITY)).collect();
        let bounds = boxes.iter().copied().reduce(|all, one| all.merged(&one));
        // Without a shape, it is as large as the ball that has its inertia.
        let gyration = (2.5 * moments.max_element() / def.mass.mass).sqrt().max(1e-3);
        let bounds = bounds.unwrap_or(Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(gyration)));
        let half = bounds.half_extents();
        Form {
            radius: pieces.iter().map(Piece::radius).reduce(f64::max).unwrap_or(gyration),
            size: half.element_sum() - half.max_element() - half.min_element(),
            sweep: sweep(&pieces),
            tree: (pieces.len() > 1).then(|| Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes)),
            is_soft: def.colliders.iter().any(|collider| collider.material.soft.is_some()),
            def,
            pieces,
            origin,
            moments,
            bounds,
        }
    }

    /// The box around it when its centre of mass has this pose.
    #[inline(always)]
    pub fn bounds_at(&self, pose: &Pose) -> Aabb {
        if let [piece] = &self.pieces[..]
            && !matches!(piece.convex, Convex::Hull(_) | Convex::Box(_))
        {
            return piece.bounds(pose);
        }
        let axes = Mat3::from_quat(pose.rotation);
        Aabb::from_half_extents(
            pose.translation + axes * self.bounds.center(),
            axes.abs() * self.bounds.half_extents(),
        )
    }

    /// A bound on how fast its spin moves its surface outward.
    #[inline(always)]
    pub(crate) fn sweep_speed(&self, pose: &Pose, motion: &Spatial) -> f64 {
        match self.sweep {
            Sweep::None => 0.0,
            _ if motion.angular == Vec3::ZERO => 0.0,
            Sweep::Across(axis) => motion.angular.cross(pose.rotation * axis).length() * self.radius,
            Sweep::All => motion.angular.length() * self.radius,
        }
    }

    #[inline(always)]
    pub fn collider_of(&self, piece: u32) -> &Collider {
        &self.def.colliders[self.pieces[piece as usize].collider as usize]
    }
}

fn crown_wheel(collider: &mut Collider, axles: &[(Vec3, Vec3)]) {
    if let Shape::Cylinder { radius, half_height, crown, .. } = &mut collider.shape {
        let axis = collider.pose.rotation * Vec3::Y;
        let is_axle = |&(point, direction): &(Vec3, Vec3)| {
            let offset = (point - collider.pose.translation).cross(axis);
            axis.cross(direction).length() < 1e-3 && offset.length() < 1e-2 * *radius
        };
        if *crown == 0.0 && *half_height <= *radius && axles.iter().any(is_axle) {
            *crown = WHEEL_CROWN * radius.min(4.0 * *half_height * *half_height / *radius);
        }
    }
}

fn sweep(pieces: &[Piece]) -> Sweep {
    match pieces {
        [piece] if piece.pose.translation.length() < 1e-12 => match piece.convex {
            Convex::Point => Sweep::None,
            Convex::Segment(_) | Convex::Cylinder { .. } => Sweep::Across(piece.pose.rotation * Vec3::Y),
            _ => Sweep::All,
        },
        _ => Sweep::All,
    }
}
