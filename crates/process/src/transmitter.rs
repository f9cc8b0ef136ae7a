//! An instrument: dead time, then lag, then noise, range and resolution.

use serde::{Deserialize, Serialize};
use twinstep_base::{Random, math};

#[derive(Clone, Debug, Default)]
pub struct Transmitter {
    /// The dead time, in samples.
    pub delay: usize,
    /// The time constant, in samples.
    pub lag: f64,
    /// The standard deviation of each sample, in the units measured.
    pub noise: f64,
    /// The least and most that it can measure.
    pub range: Option<[f64; 2]>,
    /// What it reads at the two ends of `range`.
    pub output: Option<[f64; 2]>,
    /// The step of the reading, or 0.
    pub resolution: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TransmitterState {
    /// A ring of the samples on their way, with the oldest at `next`.
    waiting: Vec<f64>,
    next: usize,
    lagged: Option<f64>,
    random: Random,
    pub reading: f64,
}

impl TransmitterState {
    pub fn new(random: Random) -> TransmitterState {
        TransmitterState { waiting: vec![], next: 0, lagged: None, random, reading: 0.0 }
    }
}

impl Transmitter {
    /// The first sample is taken to have held for ever.
    pub fn sample(&self, state: &mut TransmitterState, mut value: f64) {
        if state.lagged.is_none() {
            state.waiting = vec![value; self.delay];
        }
        if let Some(oldest) = state.waiting.get_mut(state.next) {
            std::mem::swap(oldest, &mut value);
            state.next = (state.next + 1) % self.delay;
        }
        if let Some(before) = state.lagged.filter(|_| self.lag > 0.0) {
            value += (before - value) * math::exp(-1.0 / self.lag);
        }
        state.lagged = Some(value);
        if self.noise > 0.0 {
            value += self.noise * state.random.normal();
        }
        if let Some([least, most]) = self.range {
            value = value.clamp(least, most);
            if let Some([low, high]) = self.output {
                value = low + (high - low) * (value - least) / (most - least);
            }
        }
        state.reading =
            if self.resolution > 0.0 { (value / self.resolution).round() * self.resolution } else { value };
    }
}
