//! Gathers the heaps of a step. Small ones are solved side by side, which fills the lanes.

use super::island::IslandList;
use super::{Crew, Island, Work, sleep};
use crate::heap::Plan;
use crate::model::Model;
use crate::state::State;

#[derive(Default)]
pub(super) struct Heaps {
    islands: IslandList,
    /// Of each of them, with its place in the list.
    plans: Vec<(Plan, usize)>,
    chosen: Island,
}

impl Heaps {
    pub fn add(&mut self, island: &Island, plan: Plan) {
        self.plans.push((plan, self.islands.len()));
        self.islands.push(island);
    }

    #[inline]
    pub fn advance(&mut self, model: &Model, state: &mut State, work: &mut Work, crew: Crew) {
        if self.plans.is_empty() {
            return;
        }
        self.plans
            .sort_unstable_by_key(|(plan, index)| (plan.is_turning(), plan.substeps, plan.fewest, *index));
        for alike in self.plans.chunk_by(|a, b| a.0 == b.0) {
            self.chosen.clear();
            alike.iter().for_each(|&(_, index)| self.islands.append_to(index, &mut self.chosen));
            work.heap.advance(model, state, &self.chosen, alike[0].0, crew);
        }
        self.islands.for_each(|island| sleep::consider(model, state, island));
        self.islands.clear();
        self.plans.clear();
    }
}
