//! How long a step may be.
//!
//! Two errors are bounded, each as a share of the range that an unknown has covered so far:
//! the truncation error of what stores energy, and how far any unknown bends from a straight line within a step,
//! which bounds the error of reading between steps. Steps longer than the print step must meet tighter bounds,
//! as must every inductor, since errors add up while it rings.

use serde::{Deserialize, Serialize};

use crate::Model;
use crate::stride::{INNER, Stride};

/// Bounds on truncation and on bend, as multiples of `reltol`, for steps up to the print step.
const TRUNCATION: f64 = 2.0;
const BEND: f64 = 40.0;
/// A step that meets the tighter bounds is this many times shorter.
const TIGHTER_TRUNCATION: f64 = 5.0;
const TIGHTER_BEND: f64 = 4.0;
/// The least range of a voltage and of a current.
const LEAST_RANGE: [f64; 2] = [1e-2, 1e-5];
/// How many kinds of edge have their first step remembered.
const KINDS_OF_EDGE: usize = 61;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pace {
    /// The length of the next step to try, in seconds.
    pub next: f64,
    /// The first step that suited each kind of edge when it last came, and the kind that waits for its own.
    pub after_edge: Vec<f64>,
    pub edge: Option<usize>,
    /// How many steps in a row have been as short as a step can be.
    pub crawling: u32,
    lowest: Vec<f64>,
    highest: Vec<f64>,
    /// `dx/dt` at the end of the last step, from which the next is guessed.
    pub slopes: Vec<f64>,
}

/// The step lengths, in seconds, that would just meet each bound.
pub(super) struct Allowed {
    pub by_truncation: f64,
    pub by_bend: f64,
}

/// To 0.01%, for a positive number. The next step waits for it, and the exact root takes several times as long.
fn rough_cbrt(x: f64) -> f64 {
    // A third of the bits is a third of the exponent, and 682 restores its bias. Then one step of Halley's method.
    let guess = f64::from_bits(x.to_bits() / 3 + (682 << 52) - (34 << 42));
    let share = guess * guess * guess / x;
    guess * (share + 2.0) / (share + share + 1.0)
}

impl Pace {
    pub fn new(model: &Model) -> Pace {
        let (first, zeros) = (model.settings.resolution, vec![0.0; model.unknowns.len()]);
        Pace {
            next: first,
            after_edge: vec![first; KINDS_OF_EDGE],
            edge: None,
            crawling: 0,
            lowest: zeros.clone(),
            highest: zeros.clone(),
            slopes: zeros,
        }
    }

    pub fn begin(&mut self, x: &[f64]) {
        self.lowest.copy_from_slice(x);
        self.highest.copy_from_slice(x);
    }

    /// Starts again after an edge, whose `signature` tells it from most others.
    pub fn meet_edge(&mut self, signature: usize) {
        let kind = signature % KINDS_OF_EDGE;
        (self.edge, self.next) = (Some(kind), self.after_edge[kind]);
    }

    pub(super) fn judge(&self, model: &Model, stride: &Stride, error: &[f64], seconds: f64) -> Allowed {
        let size = error.len();
        let [first, inner, last] = stride.x.each_ref().map(|x| &x[..size]);
        let (lowest, highest, unknowns) =
            (&self.lowest[..size], &self.highest[..size], &model.unknowns[..size]);
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        let (mut truncation, mut ringing, mut bend) = (1e-30, 1e-30, 1e-30);
        for index in 1..size {
            let unknown = &unknowns[index];
            let range = larger(highest[index], last[index]) + larger(-lowest[index], -last[index]);
            let per_range =
                1.0 / (range + 1e-3 * last[index].abs() + LEAST_RANGE[usize::from(unknown.is_current)]);
            let straight = first[index] + INNER * (last[index] - first[index]);
            bend = larger(bend, (inner[index] - straight).abs() * per_range);
            let share = error[index].abs() * per_range;
            truncation = larger(truncation, if unknown.is_state { share } else { 0.0 });
            ringing = larger(ringing, if unknown.rings { share } else { 0.0 });
        }
        let (tolerance, resolution) = (model.settings.tolerance, model.settings.resolution);
        let ringing = ringing * (TIGHTER_TRUNCATION * TIGHTER_TRUNCATION * TIGHTER_TRUNCATION);
        let loose = seconds * rough_cbrt(TRUNCATION * tolerance / truncation);
        let mut by_truncation = loose.min(resolution).max(loose / TIGHTER_TRUNCATION);
        let ratio = by_truncation / seconds;
        if ringing * ratio * ratio * ratio > TRUNCATION * tolerance {
            let tight = seconds * rough_cbrt(TRUNCATION * tolerance / ringing);
            // Ringing that is too fast for the print step to show need not keep its phase.
            let unseen = if model.settings.stop.is_some() { resolution / 4.0 } else { 0.0 };
            by_truncation = tight.max(unseen.min(by_truncation));
        }
        let loose = seconds * (BEND * tolerance / bend).sqrt();
        Allowed { by_truncation, by_bend: loose.min(resolution).max(loose / TIGHTER_BEND) }
    }

    /// Takes in the end of a step that stands.
    pub fn cover(&mut self, x: &[f64]) {
        for ((lowest, highest), &value) in self.lowest.iter_mut().zip(&mut self.highest).zip(x) {
            *lowest = if value < *lowest { value } else { *lowest };
            *highest = if value > *highest { value } else { *highest };
        }
    }
}

#[test]
fn the_rough_cube_root_is_within_its_bound() {
    for root in (1..2000).flat_map(|n| [1e-30, 0.01, 1e20].map(|scale| f64::from(n) * scale)) {
        assert!((rough_cbrt(root * root * root) / root - 1.0).abs() < 1e-4, "{root}");
    }
}
