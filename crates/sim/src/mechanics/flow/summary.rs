//! What the summary of a run says about its parts.

use super::sink::{Sink, Tally};
use crate::Report;
use crate::mechanics::{Model, State};

/// More sinks or blocked sources than this are not listed one by one.
const MOST_LINES: usize = 12;

impl Model {
    pub(crate) fn report_flow(&self, state: &State, report: &mut Report) {
        let (own, now, step) = (&self.flow, &state.flow, self.engine.settings.step);
        if own.sources.len() + own.sinks.len() == 0 && now.parts.lost == 0 {
            return;
        }
        let made: u64 = now.feeds.iter().map(|feed| u64::from(feed.made)).sum();
        let delivered: u64 = now.tallies.iter().map(|tally| tally.count).sum();
        let seconds = state.engine.counts.steps as f64 * step;
        let mut line = format!("parts: {made} made, {delivered} delivered, {} lost", now.parts.lost);
        if delivered > 0 {
            line += &format!("; throughput {:.0} an hour over the run", delivered as f64 * 3600.0 / seconds);
        }
        report.notes.push(line);
        report.notes.extend(own.sinks.iter().zip(&now.tallies).take(MOST_LINES).map(sink_line));
        if let Some(more) = own.sinks.len().checked_sub(MOST_LINES + 1) {
            report.notes.push(format!("and {} more: watch a sink's `count` and `cycle_time`", more + 1));
        }
        let blocked = own.sources.iter().zip(&now.feeds).filter(|(_, feed)| feed.blocked_steps > 0);
        report.notes.extend(blocked.take(MOST_LINES).map(|(source, feed)| {
            format!("`{}` was blocked for {:.2} s", source.id, feed.blocked_steps as f64 * step)
        }));
    }
}

fn sink_line((sink, tally): (&Sink, &Tally)) -> String {
    let mut line = format!("`{}` took {}", sink.id, tally.count);
    if !sink.expects.is_empty() {
        line += &format!(" ({} wrong)", tally.wrong);
    }
    if tally.cycle_time() > 0.0 {
        line += &format!(", cycle time {:.2} s ({:.0} an hour)", tally.cycle_time(), tally.per_hour());
    }
    if tally.count > 0 {
        line += &format!(", lead time {:.2} s", tally.lead_time());
    }
    line
}
