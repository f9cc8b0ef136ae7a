//! The latest values of the signals that clients keep reading, so that a read never waits for a tick.

use std::sync::{Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use twinstep_sim::{Signal, Simulation, Value};

/// Refreshing this many after each slice of ticks costs the run under 1%.
const MAX_ENTRIES: usize = 256;

#[derive(Clone)]
pub struct Entry {
    pub signal: Signal,
    pub value: Value,
    pub is_forced: bool,
}

impl Entry {
    pub fn read(signal: Signal, simulation: &Simulation) -> Entry {
        Entry { signal, value: simulation.read(signal), is_forced: simulation.is_forced(signal) }
    }
}

#[derive(Default)]
pub struct Board(Mutex<IndexMap<String, Entry>>);

impl Board {
    /// All from one tick, unless one of them is not on the board.
    pub fn get(&self, names: &[String]) -> Option<Vec<Entry>> {
        let entries = self.entries();
        names.iter().map(|name| entries.get(name).cloned()).collect()
    }

    pub fn pin(&self, names: &[String], read: &[Entry]) {
        if names.len() <= MAX_ENTRIES {
            let mut entries = self.entries();
            entries.extend(names.iter().cloned().zip(read.iter().cloned()));
            let excess = entries.len().saturating_sub(MAX_ENTRIES);
            entries.drain(..excess);
        }
    }

    pub fn refresh(&self, simulation: &Simulation) {
        self.entries().values_mut().for_each(|entry| *entry = Entry::read(entry.signal, simulation));
    }

    pub fn clear(&self) {
        self.entries().clear();
    }

    fn entries(&self) -> MutexGuard<'_, IndexMap<String, Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
