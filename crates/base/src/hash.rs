//! A fingerprint of state that is the same on every platform.

use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

/// XXH3 of a value's postcard encoding, which has one byte order and no pointer-sized fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateHash(pub u64);

impl StateHash {
    pub fn of(state: &impl Serialize) -> StateHash {
        let hasher = postcard::to_io(state, Xxh3::new()).expect("state holds only sequences of known length");
        StateHash(hasher.digest())
    }
}

impl std::fmt::Display for StateHash {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}
