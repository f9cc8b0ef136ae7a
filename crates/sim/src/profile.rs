//! Where the wall time of a run goes. Nothing in a simulation reads it.

use std::time::{Duration, Instant};

/// Reading the clock costs as much as a small scan, so only some ticks are timed. A prime, so that
/// they fall evenly on the ticks of every slower task.
const TICKS_PER_SAMPLE: u64 = 61;

/// A part of the tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Plc,
    Electronics,
    Mechanics,
    Process,
    /// Sensors and links.
    Sensors,
}

impl Stage {
    pub const ALL: [Stage; 5] =
        [Stage::Plc, Stage::Electronics, Stage::Mechanics, Stage::Process, Stage::Sensors];

    pub fn name(self) -> &'static str {
        ["plc", "electronics", "mechanics", "process", "sensors"][self as usize]
    }
}

/// Times a sample of the ticks.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    ticks: u64,
    timed_ticks: u64,
    lap_start: Option<Instant>,
    spent: [Duration; Stage::ALL.len()],
}

impl Profile {
    /// The mean wall time that a tick spends in `stage`, in seconds.
    pub fn seconds_per_tick(&self, stage: Stage) -> f64 {
        self.spent[stage as usize].as_secs_f64() / self.timed_ticks.max(1) as f64
    }

    /// The part of a tick's wall time that `stage` takes, from 0 to 1.
    pub fn share(&self, stage: Stage) -> f64 {
        let total: Duration = self.spent.iter().sum();
        if total.is_zero() { 0.0 } else { self.spent[stage as usize].div_duration_f64(total) }
    }

    #[inline]
    pub(crate) fn start_tick(&mut self) {
        // The first tick fills caches and buffers, so it stands for no other.
        self.lap_start = (self.ticks % TICKS_PER_SAMPLE == 1).then(now);
        self.timed_ticks += u64::from(self.lap_start.is_some());
        self.ticks += 1;
    }

    #[inline]
    pub(crate) fn finish(&mut self, stage: Stage) {
        if let Some(start) = &mut self.lap_start {
            let end = now();
            self.spent[stage as usize] += end - std::mem::replace(start, end);
        }
    }
}

#[expect(clippy::disallowed_methods, reason = "it is only reported")]
pub(crate) fn now() -> Instant {
    Instant::now()
}
