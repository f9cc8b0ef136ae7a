//! Finds the chains of force by which a mechanism presses parts harder than a heap's contacts can bear.
//!
//! Those are springs that suit the weight of a few layers. A drive that wedges parts against a wall would push them
//! through each other, where it should stall. So the contacts of such a chain go to the exact solver.

use super::batch::STIFFNESS;
use crate::BodyId;
use crate::model::Model;
use crate::state::{Manifold, Pair, State};

/// The share of a part's size, which is half its width, by which a heap's contact may give at a single corner.
const MOST_SAG: f64 = 0.1;
/// A corner gives way about as easily as this share of the whole mass.
const AT_A_CORNER: f64 = 0.3;

#[derive(Default)]
pub(crate) struct Chains {
    /// The parts that they pass through or end at, breadth first from the mechanism.
    pub parts: Vec<BodyId>,
    /// Their links beyond the mechanism's own contacts, in order.
    pub pairs: Vec<u32>,
    has_part: Vec<bool>,
}

impl Chains {
    /// By the forces of the last substep, for substeps of `h`.
    pub fn find(&mut self, model: &Model, state: &State, mechanism: &[BodyId], h: f64) {
        self.parts.drain(..).for_each(|id| self.has_part[id.index()] = false);
        self.has_part.resize(state.bodies.len(), false);
        self.pairs.clear();
        let mut next = 0;
        while let Some(&id) = mechanism.get(next).or_else(|| self.parts.get(next - mechanism.len())) {
            next += 1;
            for &index in &state.body(id).pairs {
                let pair = &state.pairs[index as usize];
                if !pair.is_live || !is_strained(model, state, pair, h) {
                    continue;
                }
                let other = pair.other(id);
                let is_dynamic = state.body(other).is_dynamic();
                if is_dynamic && state.is_jointed(model, other) {
                    continue;
                }
                if is_dynamic && !std::mem::replace(&mut self.has_part[other.index()], true) {
                    self.parts.push(other);
                }
                if next > mechanism.len() {
                    self.pairs.push(index);
                }
            }
        }
        self.pairs.sort_unstable();
        self.pairs.dedup();
    }

    #[inline]
    pub fn has(&self, part: BodyId) -> bool {
        self.has_part[part.index()]
    }
}

#[inline]
fn is_strained(model: &Model, state: &State, pair: &Pair, h: f64) -> bool {
    let (a, b) = (state.body(pair.a), state.body(pair.b));
    let sag = MOST_SAG * model.form(a.form).size.min(model.form(b.form).size);
    let ease: f64 = [a, b].into_iter().filter(|body| body.is_dynamic()).map(|body| 1.0 / body.mass).sum();
    let force: f64 = pair.manifolds.iter().flat_map(Manifold::points).map(|point| point.force).sum();
    force * ease * h * h > AT_A_CORNER * STIFFNESS * STIFFNESS * sag
}
