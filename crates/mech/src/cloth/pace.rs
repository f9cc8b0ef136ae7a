//! How many substeps a cloth takes.
//!
//! A thread under tension `T` between points of mass `m` stretches in proportion to `T h² / m`. So the substeps
//! follow the load: they shorten as the stretch nears its limit, and lengthen once it has kept well clear.

use serde::{Deserialize, Serialize};

/// Shares of the limit. Between them nothing changes, so a cloth at rest keeps one pace.
const HURRY_ABOVE: f64 = 0.95;
const AIM: f64 = 0.8;
/// Seconds over which the stretch must have kept clear. A pace that followed each bounce would feed it.
const PATIENCE: f64 = 0.6;

const JOLT: f64 = 0.003;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    /// In each millisecond.
    pub substeps: u32,
    /// The largest stretch since `waited` was 0, as a share of the limit.
    peak: f64,
    waited: f64,
    /// Seconds until the jolt of the last shortening has passed.
    jolt: f64,
}

/// The fewest and most substeps. Those of a small cloth cost little, so it gets more.
fn range(slots: usize) -> (u32, u32) {
    ((600 / slots as u32).clamp(1, 8), (100_000 / slots as u32).clamp(64, 512))
}

impl Pace {
    pub fn new(slots: usize) -> Pace {
        Pace { substeps: range(slots).0, peak: 0.0, waited: 0.0, jolt: 0.0 }
    }

    /// The substep has just been shortened, by this cloth or by one that it meets.
    pub fn note_jolt(&mut self) {
        self.jolt = JOLT;
    }

    /// Whether tensions can be trusted to within a few per cent.
    pub fn is_steady(&self) -> bool {
        self.jolt <= 0.0
    }

    /// `strain` is the stretch that the load comes to, as a share of its limit, after a further `slice` seconds.
    /// `all_slots` counts those of the cloths that share its substeps too.
    pub fn adapt(&mut self, strain: f64, slice: f64, slots: usize, all_slots: usize) {
        (self.peak, self.waited) = (self.peak.max(strain), self.waited + slice);
        self.jolt = (self.jolt - slice).max(0.0);
        if strain > HURRY_ABOVE || self.waited >= PATIENCE {
            let factor = (self.peak / AIM).sqrt().clamp(0.25, if strain > HURRY_ABOVE { 4.0 } else { 1.0 });
            let (fewest, most) = (range(all_slots).0, range(slots).1);
            let substeps = ((f64::from(self.substeps) * factor).ceil() as u32).clamp(fewest, most);
            (self.substeps, self.peak, self.waited) = (substeps, 0.0, 0.0);
        }
    }
}
