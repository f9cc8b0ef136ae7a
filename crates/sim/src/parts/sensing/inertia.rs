//! What an accelerometer and a gyro feel, in their own axes.

use serde::{Deserialize, Serialize};
use twinstep_base::Time;
use twinstep_mech::Vec3;

use crate::electronics::{Mount, World};

pub(crate) const STANDARD_GRAVITY: f64 = 9.806_65;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Inertia {
    velocity: Vec3,
    /// The mean over the last step, so that a blow within it counts in full.
    acceleration: Vec3,
}

impl Inertia {
    /// The acceleration less gravity, and the spin.
    pub fn feel(&mut self, mount: Mount, world: &World, now: Time) -> [[f64; 3]; 2] {
        let placement = world.placement(mount);
        let before = std::mem::replace(&mut self.velocity, placement.motion.linear);
        if world.is_due && now > Time::ZERO {
            self.acceleration = (self.velocity - before) / world.step.seconds();
        }
        let felt = [self.acceleration - world.mechanics.engine.gravity(), placement.motion.angular];
        felt.map(|vector| (placement.frame.rotation.inverse() * vector).to_array())
    }
}
