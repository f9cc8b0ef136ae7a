//! Compiled programs, shared by the loads of one scene.

use std::sync::{Arc, Mutex, OnceLock};

use indexmap::IndexMap;
use twinstep_base::{Diagnostic, StateHash};
use twinstep_st::Program;

/// Enough for the workers of a sweep to be on different programs at once.
const CAPACITY: usize = 64;

/// Filled by the first simulation that needs it.
pub(super) type Compiled = Arc<OnceLock<Result<Program, Diagnostic>>>;

/// Lets a sweep, or a test with parameters, compile once when the parameters do not touch the code.
#[derive(Clone, Default)]
pub struct ProgramCache(Arc<Mutex<IndexMap<u64, Compiled>>>);

impl ProgramCache {
    /// How many different programs it holds.
    pub fn programs(&self) -> usize {
        self.0.lock().expect("no user of the cache panics").len()
    }

    /// `key` stands for all that goes into the compiler.
    pub(super) fn entry(&self, key: StateHash) -> Compiled {
        let mut programs = self.0.lock().expect("no user of the cache panics");
        if programs.len() == CAPACITY && !programs.contains_key(&key.0) {
            programs.shift_remove_index(0);
        }
        programs.entry(key.0).or_default().clone()
    }
}

impl std::fmt::Debug for ProgramCache {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "ProgramCache({})", self.programs())
    }
}
