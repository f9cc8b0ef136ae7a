//! What acts along the one coordinate of a hinge or a slider.

use crate::model::Joint;
use crate::state::{JointState, Target, slot};

/// A part of a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Substep {
    /// Seconds since the step began.
    pub elapsed: f64,
    pub length: f64,
    /// Its start and end as shares of the step.
    pub from: f64,
    pub to: f64,
}

impl Substep {
    pub fn new(elapsed: f64, length: f64, step: f64) -> Substep {
        let to = (elapsed + length) / step;
        Substep { elapsed, length, from: elapsed / step, to: if to > 1.0 - 1e-9 { 1.0 } else { to } }
    }
}

/// Springs, dampers, motors and effort drives over a substep: their impulse is `impulse - inertia (v₁ - v₀)`.
///
/// Damping acts on the new speed, and so adds `h c` to the inertia. A spring adds `h² k / 4`, which keeps any
/// stiffness stable and takes no energy out.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Passive {
    pub impulse: f64,
    pub inertia: f64,
}

impl Passive {
    #[inline]
    pub fn of(joint: &Joint, state: &JointState, substep: &Substep) -> Passive {
        let (spring, motor, h) = (&joint.def.spring, &state.motor, substep.length);
        let damping = spring.damping + motor.damping;
        let pull = spring.stiffness * (spring.rest - state.position);
        Passive {
            impulse: h * (state.given_effort(substep) + motor.effort + pull - damping * state.velocity),
            inertia: motor.inertia + h * (damping + 0.25 * h * spring.stiffness),
        }
    }
}

/// In rad/s: by how much a held wheel would fall short of its speed at its drive's full effort.
const SHORTFALL: f64 = 1e-9;

impl JointState {
    /// A speed drive that had effort to spare needs no row: it acts as a great flywheel at the speed that it wants.
    /// `speed` is the joint's own at the start.
    #[inline]
    pub(super) fn flywheel(&self, speed: f64, substep: &Substep) -> Option<Passive> {
        let (Target::Speed(path), Some(most)) = (self.drive.target, self.drive.max_effort) else {
            return None;
        };
        let inertia = most * substep.length / SHORTFALL;
        (self.forces[slot::DRIVE].abs() < 0.9 * most && inertia.is_finite())
            .then(|| Passive { impulse: inertia * (path.at(substep.to) - speed), inertia })
    }

    /// The effort of a drive that is told its effort.
    #[inline]
    pub(crate) fn given_effort(&self, substep: &Substep) -> f64 {
        let Target::Effort(path) = self.drive.target else { return 0.0 };
        let effort = path.at(0.5 * (substep.from + substep.to));
        self.drive.max_effort.map_or(effort, |most| effort.min(most).max(-most))
    }

    /// The speed over the substep that does exactly what a position or speed drive asks.
    #[inline]
    pub(crate) fn wanted_speed(&self, substep: &Substep) -> Option<f64> {
        match self.drive.target {
            Target::Position(path) => Some((path.at(substep.to) - self.position) / substep.length),
            Target::Speed(path) => Some(path.at(substep.to)),
            Target::None | Target::Effort(_) => None,
        }
    }
}
