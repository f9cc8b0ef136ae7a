//! An instrument: dead time, then lag, then noise, range and resolution.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use twinstep_base::{Random, math};

#[derive(Clone, Debug, Default)]
pub struct Transmitter {
    /// The dead time in seconds. It is kept to the nearest sample.
    pub delay: f64,
    /// The time constant in seconds.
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
    /// The samples on their way, oldest first.
    waiting: VecDeque<f64>,
    lagged: Option<f64>,
    random: Random,
    pub reading: f64,
}

impl TransmitterState {
    pub fn new(random: Random) -> TransmitterState {
        TransmitterState { waiting: VecDeque::new(), lagged: None, random, reading: 0.0 }
    }

    pub fn has_sampled(&self) -> bool {
        self.lagged.is_some()
    }
}

impl Transmitter {
    /// Called every `dt` seconds. The first sample is taken to have held for ever.
    pub fn sample(&self, state: &mut TransmitterState, mut value: f64, dt: f64) {
        state.waiting.push_back(value);
        value = state.waiting[0];
        if state.waiting.len() as f64 > (self.delay / dt).round() {
            state.waiting.pop_front();
        }
        if let Some(before) = state.lagged.filter(|_| self.lag > 0.0) {
            value += (before - value) * math::exp(-dt / self.lag);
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
