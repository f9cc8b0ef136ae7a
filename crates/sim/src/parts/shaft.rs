//! What a motor turns: a joint of the mechanics, or only its own rotor.

use serde::{Deserialize, Serialize};
use twinstep_mech::Motor;

use crate::electronics::{Joint, Site, World};
use crate::yaml::Spanned;

#[derive(Clone, Copy)]
pub(super) enum Shaft {
    Joint(Joint),
    Free,
    Held,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Turning {
    pub position: f64,
    pub velocity: f64,
    /// What a free shaft will reach by the end of the step.
    next_velocity: f64,
}

impl Shaft {
    /// The joint that is named, or else a free shaft.
    pub fn of(joint: Option<&Spanned<String>>, site: &mut Site) -> Shaft {
        joint.map_or(Shaft::Free, |name| Shaft::Joint(site.joint(name)))
    }

    pub fn is_held(self) -> bool {
        matches!(self, Shaft::Held)
    }

    pub fn least_inertia(self, world: &World) -> f64 {
        if let Shaft::Joint(joint) = self { world.least_inertia(joint) } else { 0.0 }
    }

    /// For the step that the mechanics is about to take.
    pub fn load(self, motor: Motor, turning: &mut Turning, world: &mut World) {
        match self {
            Shaft::Joint(joint) => world.load(joint, motor),
            Shaft::Free => {
                let seconds = world.step.seconds();
                let momentum = motor.inertia * turning.velocity + seconds * motor.effort;
                let left = (momentum.abs() - seconds * motor.friction).max(0.0).copysign(momentum);
                turning.next_velocity =
                    left / (motor.inertia + seconds * motor.damping).max(f64::MIN_POSITIVE);
            }
            Shaft::Held => {}
        }
    }

    /// After that step.
    pub fn follow(self, turning: &mut Turning, world: &World) {
        if let Shaft::Joint(joint) = self {
            (turning.position, turning.velocity) = world.motion(joint);
        } else {
            turning.position += 0.5 * world.step.seconds() * (turning.velocity + turning.next_velocity);
            turning.velocity = turning.next_velocity;
        }
    }
}
