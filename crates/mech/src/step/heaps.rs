//! Gathers the heaps of a step. Small ones are solved side by side, which fills the lanes.

use super::{Island, Work, sleep};
use crate::model::Model;
use crate::state::State;

/// A heap's substeps, and where its bodies and its pairs end in the lists of all.
type Entry = (u32, usize, usize);

#[derive(Default)]
pub(super) struct Heaps {
    entries: Vec<Entry>,
    all: Island,
    chosen: Island,
}

impl Heaps {
    pub fn add(&mut self, island: &Island, substeps: u32) {
        self.all.bodies.extend(&island.bodies);
        self.all.pairs.extend(&island.pairs);
        self.entries.push((substeps, self.all.bodies.len(), self.all.pairs.len()));
    }

    pub fn advance(&mut self, model: &Model, state: &mut State, work: &mut Work) {
        let mut done = 0;
        while let Some(substeps) =
            self.entries.iter().map(|entry| entry.0).filter(|&substeps| substeps > done).min()
        {
            self.choose(0..self.entries.len(), substeps);
            work.advance_heap(model, state, &self.chosen, substeps);
            done = substeps;
        }
        for index in 0..self.entries.len() {
            self.choose(index..index + 1, self.entries[index].0);
            sleep::consider(model, state, &self.chosen);
        }
        self.entries.clear();
        self.all.bodies.clear();
        self.all.pairs.clear();
    }

    fn choose(&mut self, among: std::ops::Range<usize>, substeps: u32) {
        self.chosen.bodies.clear();
        self.chosen.pairs.clear();
        for index in among.filter(|&index| self.entries[index].0 == substeps) {
            let (from, to) =
                (index.checked_sub(1).map_or((0, 0, 0), |before| self.entries[before]), self.entries[index]);
            self.chosen.bodies.extend(&self.all.bodies[from.1..to.1]);
            self.chosen.pairs.extend(&self.all.pairs[from.2..to.2]);
        }
    }
}
