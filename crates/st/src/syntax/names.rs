//! Identifiers, interned so that letter case is compared once.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

/// An identifier without its letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(u32);

impl Key {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An identifier as it was spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub key: Key,
    spelling: u32,
}

pub struct Names {
    spellings: IndexMap<Box<str>, Key, FxBuildHasher>,
    keys: IndexSet<Box<str>, FxBuildHasher>,
}

impl Default for Names {
    /// The first keys are the symbols, so a key's index tells whether it is a keyword.
    fn default() -> Names {
        let keys = super::token::SYMBOLS.iter().map(|&symbol| symbol.into()).collect();
        Names { spellings: IndexMap::default(), keys }
    }
}

impl Names {
    pub fn intern(&mut self, spelling: &str) -> Name {
        if let Some((index, _, &key)) = self.spellings.get_full(spelling) {
            return Name { key, spelling: index as u32 };
        }
        let key = Key(self.keys.insert_full(spelling.to_uppercase().into()).0 as u32);
        Name { key, spelling: self.spellings.insert_full(spelling.into(), key).0 as u32 }
    }

    pub fn find(&self, spelling: &str) -> Option<Key> {
        self.keys.get_index_of(spelling.to_uppercase().as_str()).map(|index| Key(index as u32))
    }

    pub fn spelling(&self, name: Name) -> &str {
        self.spellings.get_index(name.spelling as usize).map_or("", |(spelling, _)| spelling)
    }

    /// Every name so far, in upper case.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.keys.iter().map(|key| &**key)
    }

    pub fn upper(&self, key: Key) -> &str {
        &self.keys[key.index()]
    }
}
