//! Finds the chains of force by which a mechanism presses parts harder than a heap's contacts can bear.
//!
//! Those are springs that suit the weight of a few layers. A drive that wedges parts against a wall would push them
//! through each other, where it should stall. So the contacts of such a chain go to the exact solver.

use super::load::is_too_great;
use crate::BodyId;
use crate::model::Model;
use crate::state::{Manifold, Pair, State};

/// Parts that press on each other with this many times the most are still wedged, though the mechanism has let go.
const LOCKED: f64 = 16.0;
/// Chains that end at nothing fixed, as in a drum, are mostly blows that will pass. They may give this many times more.
const UNANCHORED: f64 = 2.0;
/// The share of its size by which a part in a chain may move against another before the chains are found anew.
const STRIDE: f64 = 0.07;

#[derive(Default)]
pub(crate) struct Chains {
    /// The parts that they pass through or end at, breadth first from the mechanism.
    pub parts: Vec<BodyId>,
    /// Their links, in order.
    pub pairs: Vec<u32>,
    /// For each body: whether it is one of the parts, or of the mechanism.
    is_reached: Vec<bool>,
    /// The ends of the pairs that are locked.
    locked: Vec<BodyId>,
}

impl Chains {
    /// Among some `pairs`, by the forces of the last substep, for substeps of `h`.
    pub fn find(&mut self, model: &Model, state: &State, mechanism: &[BodyId], pairs: &[u32], h: f64) {
        let exceeds =
            |times: f64| move |pair: &Pair| pair.is_live && is_too_great(model, state, pair, h, times);
        let locked =
            pairs.iter().map(|&index| &state.pairs[index as usize]).filter(|pair| exceeds(LOCKED)(pair));
        self.locked.clear();
        self.locked.extend(locked.flat_map(|pair| [pair.a, pair.b]));
        self.spread(state, mechanism, exceeds(1.0));
        let is_anchored = |&index: &u32| {
            let pair = &state.pairs[index as usize];
            !(state.body(pair.a).is_dynamic() && state.body(pair.b).is_dynamic())
        };
        if !self.parts.is_empty() && !self.pairs.iter().any(is_anchored) {
            self.spread(state, mechanism, exceeds(UNANCHORED));
        }
        self.pairs.sort_unstable();
    }

    fn spread(&mut self, state: &State, mechanism: &[BodyId], is_link: impl Fn(&Pair) -> bool) {
        self.is_reached.clear();
        self.is_reached.resize(state.bodies.len(), false);
        mechanism.iter().for_each(|id| self.is_reached[id.index()] = true);
        self.parts.clear();
        self.pairs.clear();
        let mut locked = 0;
        for next in 0.. {
            while next == mechanism.len() + self.parts.len() && locked < self.locked.len() {
                self.add(state, self.locked[locked]);
                locked += 1;
            }
            let Some(&from) = mechanism.get(next).or_else(|| self.parts.get(next - mechanism.len())) else {
                break;
            };
            for &index in
                state.body(from).pairs.iter().filter(|&&index| is_link(&state.pairs[index as usize]))
            {
                self.add(state, state.pairs[index as usize].other(from));
                self.pairs.push(index);
            }
        }
    }

    fn add(&mut self, state: &State, id: BodyId) {
        if state.body(id).is_dynamic() && !std::mem::replace(&mut self.is_reached[id.index()], true) {
            self.parts.push(id);
        }
    }

    #[inline]
    pub fn reach(&self, id: BodyId) -> bool {
        self.is_reached[id.index()]
    }

    /// A chain grows by one link each time that it is found, and until then the part at its end sinks into the next.
    /// So this is how long they may stay as they are.
    pub fn lifetime(&self, model: &Model, state: &State) -> f64 {
        let rate = |pair: &Pair| {
            let (a, b) = (state.body(pair.a), state.body(pair.b));
            (a.motion.linear - b.motion.at(pair.seen.0)).length() / model.form(a.form).size
        };
        let pairs = self.parts.iter().flat_map(|&id| state.pairs_of(id));
        STRIDE
            / pairs
                .filter(|pair| pair.manifolds.iter().any(Manifold::is_loaded))
                .map(rate)
                .fold(0.0, f64::max)
    }
}
