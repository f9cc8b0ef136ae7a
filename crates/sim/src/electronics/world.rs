//! A part's view of the mechanics during a run.

use std::cell::{OnceCell, RefCell};

use twinstep_base::Time;
use twinstep_mech::{BodyId, JointKind, Motor, Spatial};

use super::fixings::{Joint, Mount};
use crate::mechanics::{self, Placement};

pub(crate) struct World<'a> {
    pub model: &'a crate::Model,
    pub mechanics: &'a mut mechanics::State,
    /// For casting rays.
    pub scratch: RefCell<&'a mut mechanics::Scratch>,
    /// The time between steps of the mechanics, or the tick if there are none.
    pub step: Time,
    /// Whether this tick has a step. It is true before the first tick too.
    pub is_due: bool,
    /// A bound on the speed of all that a sensor can see, once one has asked.
    pub fastest: OnceCell<f64>,
    /// What the parts have put on each of their joints in this tick.
    loads: &'a mut [Motor],
}

impl<'a> World<'a> {
    /// For the tick that starts at `clock`.
    pub(super) fn new(
        model: &'a crate::Model,
        clock: Time,
        mechanics: &'a mut mechanics::State,
        scratch: &'a mut mechanics::Scratch,
        loads: &'a mut [Motor],
    ) -> World<'a> {
        let step = model.mechanics.step.unwrap_or(model.tick);
        let is_due = step == model.tick || clock.is_multiple_of(step);
        World {
            model,
            mechanics,
            scratch: RefCell::new(scratch),
            step,
            is_due,
            fastest: OnceCell::new(),
            loads,
        }
    }

    /// Where a mount is, and how it moves.
    pub fn placement(&self, mount: Mount) -> Placement {
        self.model.electronics.fixings.placement(mount, &self.model.mechanics, self.mechanics)
    }

    /// The body of the engine that a mount is on.
    pub fn body(&self, mount: Mount) -> Option<BodyId> {
        self.model.electronics.fixings.body(mount).map(|body| self.model.mechanics.body(body).engine)
    }

    /// A force at the mount and a torque, in the world's axes, for the coming step.
    pub fn push(&mut self, mount: Mount, load: Spatial) {
        if let Some(body) = self.body(mount) {
            let at = self.placement(mount).frame.translation;
            self.mechanics.engine.apply_at(body, load.linear, at);
            self.mechanics.engine.apply(body, Spatial { linear: Default::default(), ..load });
        }
    }

    /// A joint's position and velocity.
    pub fn motion(&self, joint: Joint) -> (f64, f64) {
        let id = self.model.electronics.fixings.joints[joint.0];
        let state = self.mechanics.engine.joint(id);
        (state.position + self.model.mechanics.joints[id.index()].start, state.velocity)
    }

    /// Adds to what acts on a joint in the coming step.
    pub fn load(&mut self, joint: Joint, motor: Motor) {
        let sum = &mut self.loads[self.model.electronics.fixings.first_with[joint.0]];
        sum.effort += motor.effort;
        sum.damping += motor.damping;
        sum.inertia += motor.inertia;
        sum.friction += motor.friction;
    }

    pub(super) fn apply_loads(&mut self) {
        let fixings = &self.model.electronics.fixings;
        for (slot, (&id, &motor)) in fixings.joints.iter().zip(self.loads.iter()).enumerate() {
            if self.is_due && fixings.first_with[slot] == slot {
                self.mechanics.engine.set_motor(&self.model.mechanics.engine, id, motor);
            }
        }
    }

    /// What a joint would have to move if nothing else held its two bodies. Call it before the first tick.
    pub fn least_inertia(&self, joint: Joint) -> f64 {
        let def = &self.model.mechanics.engine.joint(self.model.electronics.fixings.joints[joint.0]).def;
        let bodies =
            || std::iter::once(def.body).chain(def.body2).map(|body| self.mechanics.engine.body(body));
        let is_anchored = bodies().filter(|body| body.is_dynamic()).count() == 1;
        let inertia = |body: &twinstep_mech::Body| match def.kind {
            JointKind::Hinge { axis } => {
                let (own, arm) =
                    (body.pose.rotation.inverse() * axis, (body.pose.translation - def.anchor).cross(axis));
                (own * own).dot(body.moments)
                    + if is_anchored { body.mass * arm.length_squared() } else { 0.0 }
            }
            _ => body.mass,
        };
        let ease: f64 = bodies().filter(|body| body.is_dynamic()).map(|body| 1.0 / inertia(body)).sum();
        if ease > 0.0 { 1.0 / ease } else { 0.0 }
    }
}
