//! Plug flow: liquid leaves a pipe in the order it entered, at the temperature it entered with.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

/// A pipe is divided into about this many parcels at most, which bounds how far a front smears.
const PARCELS: f64 = 256.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Parcel {
    volume: f64,
    temperature: f64,
}

/// The front is at the branch's `from`. Volumes are signed like its flow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plug {
    volume: f64,
    parcels: VecDeque<Parcel>,
}

impl Plug {
    pub fn new(volume: f64, temperature: f64) -> Plug {
        let mut parcels = VecDeque::new();
        if volume > 0.0 {
            parcels.reserve(PARCELS as usize + 2);
            parcels.push_back(Parcel { volume, temperature });
        }
        Plug { volume, parcels }
    }

    /// How much of `passing` m³ comes out of the contents. The rest runs right through within the step.
    pub fn displaced(&self, passing: f64) -> f64 {
        passing.abs().min(self.volume)
    }

    /// Σ volume × temperature.
    pub fn warmth(&self) -> f64 {
        self.parcels.iter().map(|parcel| parcel.volume * parcel.temperature).sum()
    }

    /// Removes what `passing` pushes out, and gives Σ volume × (its temperature − `reference`).
    pub fn push_out(&mut self, passing: f64, reference: f64) -> f64 {
        let (mut wanted, mut warmth) = (self.displaced(passing), 0.0);
        while wanted > 0.0 {
            let outlet = if passing > 0.0 { self.parcels.back_mut() } else { self.parcels.front_mut() };
            let Some(parcel) = outlet else { break };
            let taken = parcel.volume.min(wanted);
            warmth += taken * (parcel.temperature - reference);
            wanted -= taken;
            parcel.volume -= taken;
            if parcel.volume <= 0.0 {
                let _ = if passing > 0.0 { self.parcels.pop_back() } else { self.parcels.pop_front() };
            }
        }
        warmth
    }

    /// Fills the room that `push_out` left.
    pub fn let_in(&mut self, passing: f64, temperature: f64) {
        let volume = self.displaced(passing);
        if volume <= 0.0 {
            return;
        }
        match if passing > 0.0 { self.parcels.front_mut() } else { self.parcels.back_mut() } {
            Some(last) if last.temperature == temperature || last.volume < self.volume / PARCELS => {
                last.volume += volume;
                last.temperature += (temperature - last.temperature) * (volume / last.volume);
            }
            _ if passing > 0.0 => self.parcels.push_front(Parcel { volume, temperature }),
            _ => self.parcels.push_back(Parcel { volume, temperature }),
        }
    }
}
