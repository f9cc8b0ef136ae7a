//! The peak and RMS effort since the start, for signals and the viewer. `twinstep size` has windows and motors.

use serde::{Deserialize, Serialize};
use twinstep_base::Time;

use crate::sizing::{Load, Meter};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Running {
    settled: Meter,
    /// Two spells of steps, older first, in which a jump may yet be found.
    unsettled: [Meter; 2],
    spell_ends: Time,
    jump_ends: Time,
}

impl Running {
    /// Adds the step that starts `now`. A jump is found no later than `delay` after it starts.
    #[inline]
    pub fn add(&mut self, effort: f64, now: Time, delay: Time) {
        if now < self.jump_ends {
            return;
        }
        if delay == Time::ZERO {
            return self.settled.add(effort);
        }
        if now >= self.spell_ends {
            self.settled.merge(self.unsettled[0]);
            (self.unsettled, self.spell_ends) = ([self.unsettled[1], Meter::default()], now + delay);
        }
        self.unsettled[1].add(effort);
    }

    pub fn skip_jump(&mut self, ends: Time) {
        (self.unsettled, self.jump_ends) = (Default::default(), ends.max(self.jump_ends));
    }

    pub fn load(&self) -> Load {
        self.settled.load()
    }
}
