//! Bodies that are near each other, and where they touch.

use serde::{Deserialize, Serialize};

use crate::BodyId;
use crate::algebra::{Quat, Vec3};

/// A place where two bodies touch or soon may.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Point {
    /// On the surface of body `a`, from its centre of mass, in world axes.
    pub arm: Vec3,
    /// Negative where they overlap.
    pub gap: f64,
    /// Along the normal, in the last substep.
    pub force: f64,
    /// On `a`, in the last substep.
    pub friction: Vec3,
    /// The part of `friction` that is the spring of the surface.
    pub(crate) shear: Vec3,
    /// The speed at which it has just landed and is yet to bounce.
    pub(crate) landing: f64,
}

/// The contact of two convex pieces.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifold {
    /// Of `a` and of `b`.
    pub pieces: [u32; 2],
    /// From `b` to `a`.
    pub normal: Vec3,
    pub(crate) count: u8,
    /// Whether the normal is that of a flat face, so that it holds however far the bodies slide.
    pub(crate) is_flat: bool,
    /// Along the normal, over the last step.
    pub normal_impulse: f64,
    /// On `a`, friction included, over the last step.
    pub impulse: Vec3,
    /// In a heap: the torque of friction about the normal, in the last substep.
    pub(crate) twist: f64,
    /// The energy that it took from the bodies in the last substep, if it is yet to bounce.
    pub(crate) absorbed: f64,
    pub(crate) slots: [Point; 4],
}

impl Manifold {
    #[inline]
    pub fn points(&self) -> &[Point] {
        &self.slots[..usize::from(self.count)]
    }

    #[inline]
    pub(crate) fn points_mut(&mut self) -> &mut [Point] {
        &mut self.slots[..usize::from(self.count)]
    }

    #[inline]
    pub(crate) fn clear_impulse(&mut self) {
        (self.normal_impulse, self.impulse) = (0.0, Vec3::ZERO);
    }

    #[inline]
    pub(crate) fn is_loaded(&self) -> bool {
        self.points().iter().any(|point| point.force > 0.0)
    }
}

/// Two bodies whose bounds overlap. `a` is the smaller.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pair {
    pub a: BodyId,
    pub b: BodyId,
    /// Where it is in the list of each body.
    pub(crate) places: [u32; 2],
    /// The step in which it was last looked at.
    pub(crate) surveyed: u64,
    /// Whether they may touch in that step.
    pub(crate) is_live: bool,
    /// The gap is at least `clearance + axis · (a - b) - a.swept - b.swept`.
    pub(crate) axis: Vec3,
    pub(crate) clearance: f64,
    /// The step up to which a sleeper's contact stays as it is.
    pub(crate) lease: u64,
    pub manifolds: Vec<Manifold>,
    /// How the bodies stand for the manifolds: `a - b`, and each rotation.
    pub(crate) seen: (Vec3, Quat, Quat),
    /// What `a - b` was when they were made, turned as they have been since. Only a heap keeps them that long.
    pub(crate) made_at: Vec3,
}

impl Pair {
    #[inline]
    pub fn other(&self, body: BodyId) -> BodyId {
        if self.a == body { self.b } else { self.a }
    }
}
