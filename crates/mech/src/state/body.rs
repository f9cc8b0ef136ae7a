//! A body during a run.

use serde::{Deserialize, Serialize};

use crate::FormId;
use crate::algebra::{Aabb, Pose, Spatial, Vec3};
use crate::model::{BodyKind, Model, Start};

/// What a step has to do for a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activity {
    /// Dynamic, and solved every step.
    Awake,
    /// Dynamic, with its forces in balance. It keeps them, and its velocity, until something changes.
    Asleep,
    /// Static or kinematic.
    Guided,
    /// The slot is free.
    Removed,
}

/// Read it freely; change it through [`crate::State`], which wakes what has to wake.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Body {
    /// Of the centre of mass and the principal axes. See [`Body::frame`] for the body's own frame.
    pub pose: Pose,
    /// Spin, and the velocity of the centre of mass.
    pub motion: Spatial,
    pub form: FormId,
    pub activity: Activity,
    /// Whether it is in the list of bodies that a step visits.
    pub(crate) is_listed: bool,
    /// Whether its last two accelerations were alike, so that a long step is worth a try.
    pub(crate) is_calm: bool,
    /// Whether it has tumbled among others since it was last alone.
    pub(crate) is_heaped: bool,
    /// In a heap: the sum of the normal forces on it of late, over its mass and its size.
    pub(crate) heap_load: f32,
    /// How far turning has moved its surface, all told.
    pub(crate) swept: f64,
    /// How far from its present course it may get in this step.
    pub(crate) reach: f64,
    /// The part of `reach` that comes from blows.
    pub(crate) shock: f64,
    pub(crate) sweep_speed: f64,
    pub(crate) pairs: Vec<u32>,
    pub mass: f64,
    /// Principal moments of inertia.
    pub moments: Vec3,
    /// Over its last substep.
    pub acceleration: Spatial,
    /// The compliant engine's: that of a jointed body if nothing had touched it.
    pub(crate) smooth: Spatial,
    /// From outside, about the centre of mass, for the next step only.
    pub(crate) applied: Spatial,
    /// How its surface runs, as a belt's does: in its own axes, at the centre of mass.
    pub(crate) surface: Spatial,
    /// Holds all that it may touch for some steps to come.
    pub(crate) bounds: Aabb,
    /// How long it has kept to `steady`.
    pub(crate) still_for: f64,
    pub(crate) steady: Vec3,
    /// Σ force × arm over its joints: the stiffness that tension gives it against turning.
    pub(crate) tension: f64,
    /// Its spin with any shiver smoothed out.
    pub(crate) sway: Vec3,
}

impl Body {
    pub(super) fn new(model: &Model, start: &Start) -> Body {
        let form = model.form(start.form);
        let kind = form.def.kind;
        Body {
            pose: start.pose * form.origin.inverse(),
            motion: if kind == BodyKind::Static { Spatial::ZERO } else { start.motion },
            form: start.form,
            activity: if kind == BodyKind::Dynamic { Activity::Awake } else { Activity::Guided },
            is_listed: false,
            is_calm: false,
            is_heaped: false,
            heap_load: 0.0,
            swept: 0.0,
            reach: 0.0,
            shock: 0.0,
            sweep_speed: 0.0,
            pairs: Vec::new(),
            mass: form.def.mass.mass,
            moments: form.moments,
            acceleration: Spatial::ZERO,
            smooth: Spatial::ZERO,
            applied: Spatial::ZERO,
            surface: Spatial::ZERO,
            bounds: Aabb::new_invalid(),
            still_for: 0.0,
            steady: Vec3::ZERO,
            tension: 0.0,
            sway: start.motion.angular,
        }
    }

    #[inline]
    pub fn is_dynamic(&self) -> bool {
        matches!(self.activity, Activity::Awake | Activity::Asleep)
    }

    /// The pose of the body's own frame, in which its colliders were given.
    #[inline]
    pub fn frame(&self, model: &Model) -> Pose {
        self.pose * model.form(self.form).origin
    }

    /// The velocity of its material at a point of the world.
    #[inline]
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.motion.at(point - self.pose.translation)
    }

    /// The same with the running of a belt added.
    pub fn surface_velocity_at(&self, point: Vec3) -> Vec3 {
        (self.motion + self.surface.rotated(self.pose.rotation)).at(point - self.pose.translation)
    }

    /// About the centre of mass, in world axes.
    pub fn angular_momentum(&self) -> Vec3 {
        self.pose.rotation * (self.moments * self.pose.inverse_transform_vector(self.motion.angular))
    }

    pub fn kinetic_energy(&self) -> f64 {
        0.5 * (self.mass * self.motion.linear.length_squared()
            + self.angular_momentum().dot(self.motion.angular))
    }
}
