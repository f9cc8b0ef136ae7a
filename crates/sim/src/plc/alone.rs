//! A program that runs alone. Entering its code costs as much as a short scan, so several ticks share one entry.

use twinstep_base::Time;

use crate::{Simulation, Stopped, tick};

/// Enough to hide the cost of a tick, and few enough for Ctrl-C to be noticed.
const SCANS_IN_ONE_CALL: u64 = 32;

impl Simulation {
    /// Runs one tick and, where a tick is only a scan, a few more that start before `time`.
    #[inline]
    pub(crate) fn step_towards(&mut self, time: Time) -> Result<(), Stopped> {
        self.step()?;
        if self.tape.is_none() && tick::is_only_a_scan(&self.model, &self.state) {
            self.scan_on(time)
        } else {
            Ok(())
        }
    }

    fn scan_on(&mut self, time: Time) -> Result<(), Stopped> {
        let (history, first, tick) = (&self.history, self.state.clock, self.model.tick);
        let inputs =
            [history.journal.get(history.next_in_journal), history.schedule.get(history.next_scheduled)];
        let end = inputs.into_iter().flatten().fold(time, |end, input| end.min(input.at));
        let Some(more) = (end - first).div_ceil(tick).min(SCANS_IN_ONE_CALL).checked_sub(1) else {
            return Ok(());
        };
        let last = first + tick * more;
        self.state.clock = last + tick;
        self.state.plc.running_mut().scan_through(first, last, tick).or_else(|(time, fault)| {
            self.state.clock = time;
            self.guarded(|_| Err(fault))
        })
    }
}
