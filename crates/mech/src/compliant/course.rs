//! How a body would move through a span if nothing touched it.
//!
//! A spring keeps energy only if it feels just the motion that its force can change. With the geometry frozen,
//! that leaves out the precession of a free body, and the way that a pin bends its body's path.

use crate::algebra::{Spatial, Vec3};
use crate::dynamics::free;
use crate::rows::Inertias;
use crate::{BodyId, JointKind, State};

/// If a pin turns by θ in a span, a spring that felt all of the bend would add 2θ²/3 to the energy of an impact on
/// average, while θ²/4 is lost with the inward speed that a stopped body keeps. Feeling 3/8 of it evens that out.
const UNFELT: f64 = 5.0 / 8.0;

pub struct Course {
    /// Its motion as the span begins, and its smooth acceleration in the span before.
    pub before: Spatial,
    pub acceleration: Spatial,
    /// The part of the motion just solved that no spring is to feel.
    pub unfelt: Spatial,
}

impl Course {
    pub fn of(
        inertias: &Inertias,
        state: &State,
        w: &[[f64; 6]],
        id: BodyId,
        span: f64,
        is_loose: bool,
    ) -> Course {
        let (model, body, mover) = (inertias.model, state.body(id), &inertias.movers[id.index()]);
        let mut course = Course { before: body.motion, acceleration: body.smooth, unfelt: Spatial::ZERO };
        if !body.is_dynamic() || model.link_of(id).is_some() {
            return course;
        }
        if is_loose {
            course.before.angular = mover.free.angular - free::spin_up(body) * span;
        }
        // Two pins, as on a real cradle, bend it along both.
        let mut bent: [Vec3; 3] = [Vec3::ZERO; 3];
        let joints = model.joints_at(id).iter().filter(|&&joint| !state.joints[joint as usize].is_broken);
        let pins = joints.map(|&joint| &model.joints[joint as usize].def);
        for (index, pin) in pins
            .filter(|def| matches!(def.kind, JointKind::Pin { .. }) && def.body2.is_none())
            .take(3)
            .enumerate()
        {
            let outward = bent
                .iter()
                .fold(body.pose.translation - pin.anchor, |rest, &axis| rest.reject_from_normalized(axis));
            bent[index] = outward.normalize_or_zero();
            let along = |motion: Spatial| {
                Spatial::linear(motion.linear.project_onto_normalized(bent[index]) * UNFELT)
            };
            course.before -= along(course.before);
            course.acceleration -= along(course.acceleration);
            course.unfelt += along(free::solved_motion(mover, &w[mover.block as usize]));
        }
        course
    }
}
