//! How many substeps a heap takes. The shorter they are, the stiffer its contacts.

use super::load;
use super::spin::Spin;
use crate::BodyId;
use crate::algebra::Vec3;
use crate::model::Model;
use crate::state::State;
use crate::step::pieces;

/// A substep is this share of `√(size / g)`, which keeps the sag of a layer below a thousandth of its size.
const PACE: f64 = 0.036;
/// Radians by which a heap may turn as a whole in a substep.
const MOST_TURN: f64 = 0.025;
/// The share of its size by which a part may move in a substep, and times that the substep is divided for that.
const MOST_TRAVEL: f64 = 0.16;
const FINEST_IN_FLIGHT: f64 = 4.0;
/// Times that it is divided for a great load.
const FINEST_UNDER_LOAD: f64 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plan {
    pub substeps: u32,
    /// As many as it would take under no great load.
    pub fewest: u32,
    /// Of the axes that it is solved in.
    pub spin: Vec3,
}

impl Plan {
    pub(super) fn of(model: &Model, state: &State, parts: impl Iterator<Item = BodyId> + Clone) -> Plan {
        let (mut lightest, mut heaviest, mut smallest) = (f64::INFINITY, 0.0f64, f64::INFINITY);
        let (mut number, mut fastest, mut loads) = (0, 0.0f64, 0.0);
        for body in parts.clone().map(|id| state.body(id)) {
            (lightest, heaviest) = (lightest.min(body.mass), heaviest.max(body.mass));
            smallest = smallest.min(model.form(body.form).size);
            fastest = fastest.max(body.motion.linear.length_squared());
            (number, loads) = (number + 1, loads + f64::from(body.heap_load) * f64::from(body.heap_load));
        }
        let spin = if number >= model.settings.heap_size { Spin::of(state, parts) } else { Spin::default() };
        let pull = state.gravity.length().max(9.81).max(spin.inward);
        let weight = pull * (0.25 * heaviest / lightest).clamp(1.0, 100.0);
        let resting = (PACE * (smallest / weight).sqrt()).min(2.5 * model.settings.max_substep);
        let flying = (MOST_TRAVEL * smallest / fastest.sqrt()).max(resting / FINEST_IN_FLIGHT);
        let longest = resting.min(flying).min(MOST_TURN / spin.rate.length());
        // Not the greatest load: parts that are locked in press on each other the harder, the stiffer they are made.
        let bearing = (load::USUAL / (loads / number as f64).sqrt()).sqrt();
        let count = |h: f64| pieces((model.settings.step / h).min(1e5));
        let substeps = count(bearing.max(longest / FINEST_UNDER_LOAD).min(longest));
        Plan { substeps, fewest: count(longest), spin: spin.rate }
    }

    /// For what moves so fast that it needs this many substeps.
    pub fn at_least(self, substeps: u32) -> Plan {
        Plan { substeps: self.substeps.max(substeps), fewest: self.fewest.max(substeps), ..self }
    }

    #[inline]
    pub fn is_turning(&self) -> bool {
        self.spin != Vec3::ZERO
    }
}
