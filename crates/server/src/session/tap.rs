//! Samples for live plots. However fast the run goes, they come at a bounded rate and wait in bounded room.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use twinstep_sim::{Signal, Simulation, Time};

const SAMPLES_PER_WALL_SECOND: f64 = 2000.0;
const MAX_WAITING_ROWS: usize = 4096;

/// One viewer's signals.
pub struct Tap {
    signals: Vec<Signal>,
    /// Row after row: the time in seconds, then each signal.
    rows: Mutex<Vec<f64>>,
}

impl Tap {
    pub fn take(&self) -> Vec<f64> {
        std::mem::take(&mut self.rows.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn sample(&self, simulation: &Simulation) {
        let mut rows = self.rows.lock().unwrap_or_else(PoisonError::into_inner);
        if rows.len() < MAX_WAITING_ROWS * (self.signals.len() + 1) {
            rows.push(simulation.time().seconds());
            rows.extend(self.signals.iter().map(|signal| simulation.number(*signal)));
        }
    }
}

#[derive(Default)]
pub struct Taps {
    taps: Vec<Weak<Tap>>,
    period: Time,
    next: Time,
}

impl Taps {
    /// It is sampled for as long as it is kept.
    pub fn add(&mut self, signals: Vec<Signal>) -> Arc<Tap> {
        let tap = Arc::new(Tap { signals, rows: Mutex::default() });
        self.taps.retain(|tap| tap.strong_count() > 0);
        self.taps.push(Arc::downgrade(&tap));
        tap
    }

    pub fn restart(&mut self) {
        self.taps.iter().filter_map(Weak::upgrade).for_each(|tap| drop(tap.take()));
    }

    /// Before a slice that starts at `time`, in a run that makes `rate` simulated seconds per second.
    /// `Time::NEVER` takes no samples.
    pub fn prepare(&mut self, time: Time, rate: f64) {
        self.taps.retain(|tap| tap.strong_count() > 0);
        self.period = Time::from_picos((rate / SAMPLES_PER_WALL_SECOND * 1e12) as u64);
        self.next =
            if self.taps.is_empty() { Time::NEVER } else { self.next.clamp(time, time + self.period) };
    }

    #[inline]
    pub fn sample(&mut self, simulation: &Simulation) {
        if simulation.time() >= self.next {
            self.next = simulation.time() + self.period;
            self.taps.iter().filter_map(Weak::upgrade).for_each(|tap| tap.sample(simulation));
        }
    }
}
