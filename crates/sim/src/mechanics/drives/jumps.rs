//! Jumps in imposed motion. The effort of one has no bound as the step shrinks, so it is no figure to size by.

use serde::{Deserialize, Serialize};
use twinstep_base::Time;

use super::Drive;
use crate::motion::Motion;
use crate::sizing::figure;

/// Smaller changes of position and speed are rounding.
const LEAST_STEP: f64 = 1e-8;
const LEAST_JUMP: f64 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Jump {
    /// Its effort falls in the steps between these times.
    pub from: Time,
    pub to: Time,
    /// Whether the position itself steps. Otherwise the speed does.
    pub is_step: bool,
    pub size: f64,
}

impl Jump {
    pub const STEP_HELP: &str =
        "no machine can follow that: ramp it, move it with a motion block, or give the drive a `max_effort`";

    /// The jump from one motion to another in the step that starts at `from`, if they differ.
    pub(super) fn between(before: Motion, after: Motion, from: Time, step: Time) -> Option<Jump> {
        let change = after.plus(-1.0, before);
        if change.position.abs() > LEAST_STEP {
            // It takes one step to get there, and one more to stop.
            return Some(Jump { from, to: from + step * 2, is_step: true, size: change.position });
        }
        (change.velocity.abs() > LEAST_JUMP).then_some(Jump {
            from,
            to: from + step,
            is_step: false,
            size: change.velocity,
        })
    }

    /// Of a step in position.
    pub fn describe(&self, drive: &Drive) -> String {
        let (size, unit) = (figure(self.size), drive.length_unit());
        format!(
            "`{}` imposes a step of {size} {unit} in the position of `{}` at {} s",
            drive.id,
            drive.joint_id,
            self.from.seconds()
        )
    }
}

/// Whether a change of speed is a jump, and not part of an acceleration that shows in the samples `around` it.
pub(super) fn stands_out(change: f64, around: [f64; 2]) -> bool {
    change.abs() > 4.0 * around[0].abs().max(around[1].abs()) + LEAST_JUMP
}

/// The last changes of speed from one sample of a signal to the next, oldest first.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Changes([f64; 4]);

impl Changes {
    /// Adds the change of the sample that starts `now`. A jump shows in one or two samples with calm on both
    /// sides, so it is found a sample or two late.
    pub fn push(&mut self, change: f64, noise: f64, now: Time, period: Time) -> Option<Jump> {
        let [_, before, first, second] = self.0;
        self.0 = [before, first, second, change];
        let [in_first, in_second] =
            [first, second].map(|it| it.abs() > noise && stands_out(it, [before, change]));
        let is_step = in_first && in_second && (first + second).abs() < 0.5 * first.abs().max(second.abs());
        (in_first || in_second).then(|| Jump {
            from: now - period * if in_first { 2 } else { 1 },
            to: if in_second { now } else { now - period },
            is_step,
            size: if is_step { first * period.seconds() } else { first + second },
        })
    }
}
