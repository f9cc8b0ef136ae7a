//! How fast a run should go, and how fast it does. Neither changes a result.

use std::str::FromStr;
use std::time::{Duration, Instant};

use twinstep_sim::{Stage, Time};

use super::Run;

/// A run that falls further behind than this, in wall time, does not hurry to catch up.
const MAX_LAG: f64 = 0.1;
/// Waking more often would cost more than a small scene's ticks do.
const SHORTEST_REST: Duration = Duration::from_micros(500);
const METER_WINDOW: Duration = Duration::from_millis(500);

/// Simulated seconds per second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Speed {
    Times(f64),
    Unthrottled,
}

impl FromStr for Speed {
    type Err = String;

    fn from_str(text: &str) -> Result<Speed, String> {
        match text.strip_suffix('x').unwrap_or(text).parse() {
            Ok(factor) if (1e-9..=1e9).contains(&factor) => Ok(Speed::Times(factor)),
            _ if text.eq_ignore_ascii_case("max") => Ok(Speed::Unthrottled),
            _ => Err(format!("a speed is a number from 1e-9 to 1e9, or `max`, not `{text}`")),
        }
    }
}

pub struct Pace {
    pub speed: Speed,
    /// A wall time, and the simulated time that was due then.
    anchor: Option<(Instant, Time)>,
}

impl Default for Pace {
    fn default() -> Pace {
        Pace::new(Speed::Times(1.0))
    }
}

impl Pace {
    pub fn new(speed: Speed) -> Pace {
        Pace { speed, anchor: None }
    }

    pub fn restart(&mut self) {
        self.anchor = None;
    }

    /// The ticks that start before this time are due.
    pub fn due(&mut self, time: Time, tick: Time) -> Time {
        let Speed::Times(factor) = self.speed else { return Time::NEVER };
        let simulated = |wall: f64| Time::from_picos((wall * factor * 1e12) as u64);
        let (then, was_due) = *self.anchor.get_or_insert((Instant::now(), time));
        let (due, most) =
            (was_due + simulated(then.elapsed().as_secs_f64()), time + tick + simulated(MAX_LAG));
        if due > most {
            self.anchor = Some((Instant::now(), most));
        }
        tick * due.min(most).div_floor(tick)
    }

    /// How many of the ticks just run, between `from` and `to`, ended more than a tick after they were due.
    pub fn overruns(&self, from: Time, to: Time, tick: Time) -> u64 {
        let (Speed::Times(factor), Some((then, was_due))) = (self.speed, self.anchor) else { return 0 };
        let grace = (tick.seconds() / factor).max(2.0 * SHORTEST_REST.as_secs_f64());
        let overdue =
            was_due + Time::from_picos(((then.elapsed().as_secs_f64() - grace) * factor * 1e12) as u64);
        (overdue.min(to) - from).div_floor(tick)
    }

    /// How long until the tick that starts at `time` is due.
    pub fn rest(&self, time: Time, tick: Time) -> Duration {
        let (Speed::Times(factor), Some((then, was_due))) = (self.speed, self.anchor) else {
            return Duration::ZERO;
        };
        let wall =
            ((time + tick - was_due).seconds() / factor - then.elapsed().as_secs_f64()).clamp(0.0, 60.0);
        Duration::from_secs_f64(wall).max(SHORTEST_REST)
    }
}

/// Averages over the last half second of running.
#[derive(Default)]
pub struct Meter {
    since: Option<Instant>,
    ticks: u64,
    busy: Duration,
    last_seconds_per_tick: f64,
    rate: Option<f64>,
    rate_so_far: f64,
    pub seconds_per_tick: f64,
    /// Since the run began.
    pub overruns: u64,
    /// The stage that takes longest, and its share of a tick.
    pub slowest: Option<(Stage, f64)>,
}

impl Meter {
    pub fn restart(&mut self) {
        (self.since, self.rate, self.rate_so_far) = (None, None, 0.0);
    }

    /// Simulated seconds per second.
    pub fn rate(&self) -> f64 {
        self.rate.unwrap_or(self.rate_so_far)
    }

    /// A power of two. Reading the clock costs as much as a small scan.
    pub fn ticks_between_clock_readings(&self) -> u64 {
        if (1e-12..2e-6).contains(&self.last_seconds_per_tick) { 64 } else { 1 }
    }

    pub fn count(&mut self, ticks: u64, busy: Duration, run: &mut Run) {
        self.last_seconds_per_tick = busy.as_secs_f64() / ticks as f64;
        let Some(since) = self.since else {
            (self.since, self.ticks, self.busy) = (Some(Instant::now()), 0, Duration::ZERO);
            return;
        };
        self.ticks += ticks;
        self.busy += busy;
        let wall = since.elapsed();
        self.rate_so_far = (run.simulation().model().tick() * self.ticks).seconds() / wall.as_secs_f64();
        if wall >= METER_WINDOW {
            self.rate = Some(self.rate_so_far);
            self.seconds_per_tick = self.busy.as_secs_f64() / self.ticks as f64;
            let profile = run.take_profile();
            let shares = Stage::ALL.into_iter().map(|stage| (stage, profile.share(stage)));
            self.slowest =
                shares.filter(|(_, share)| *share > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)).or(self.slowest);
            (self.since, self.ticks, self.busy) = (Some(Instant::now()), 0, Duration::ZERO);
        }
    }
}
