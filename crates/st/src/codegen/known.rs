//! What is known at one point in the code: copies of variables in registers, and bounds on their values.
//! Every store still goes to memory, but a load that follows it need not wait for it.
//! Cranelift cannot do this itself, since to it any store may hit any variable.

use wasm_encoder::ValType;

use super::bounds::{Bounds, Subject};
use super::function::Address;
use super::value_type;
use crate::ir::Scalar;

/// How many each type of register has. More would be spilled, which costs what it saves.
const SHARES: [(ValType, usize); 4] =
    [(ValType::I32, 16), (ValType::I64, 2), (ValType::F32, 8), (ValType::F64, 6)];
const SLOTS: usize = 32;

/// A variable in memory.
pub type Held = (Address, Scalar);

/// Gives out the slots. It ignores branches, so a variable has the same slot in each and is still there where they meet.
pub struct Slots {
    /// Each with the count of uses at its last one.
    owners: [(Option<Held>, usize); SLOTS],
    uses: usize,
}

impl Slots {
    pub const UNUSED: Slots = Slots { owners: [(None, 0); _], uses: 0 };

    /// The type of each slot's local.
    pub fn types() -> impl Iterator<Item = ValType> {
        SHARES.into_iter().flat_map(|(ty, count)| std::iter::repeat_n(ty, count))
    }

    /// The slot that the variable has, else the one that has gone unused for longest.
    pub fn claim(&mut self, variable: Held) -> usize {
        let suitable = Slots::types().enumerate().filter(|&(_, ty)| ty == value_type(variable.1));
        let slot = suitable
            .map(|(slot, _)| slot)
            .min_by_key(|&slot| (self.owners[slot].0 != Some(variable), self.owners[slot].1))
            .expect("each type has slots");
        self.owners[slot].0 = Some(variable);
        self.touch(slot);
        slot
    }

    pub fn touch(&mut self, slot: usize) {
        self.uses += 1;
        self.owners[slot].1 = self.uses;
    }
}

#[derive(Clone, Copy, Default)]
pub struct Known {
    /// Which variable each slot holds.
    copies: [Option<Held>; SLOTS],
    pub bounds: Bounds,
}

impl Known {
    pub fn find(&self, variable: Held) -> Option<usize> {
        self.copies.iter().position(|&held| held == Some(variable))
    }

    pub fn hold(&mut self, slot: usize, variable: Held) {
        self.copies[slot] = Some(variable);
    }

    /// Forgets what a write of `size` bytes may change, but for `kept`. Two different bases may be the same address.
    pub fn overwrite(&mut self, (base, offset): Address, size: u32, kept: Option<usize>) {
        self.forget(kept, |(other, start), scalar| {
            other != base || start < offset + size && offset < start + scalar.size()
        });
    }

    fn forget(&mut self, kept: Option<usize>, is_stale: impl Fn(Address, Scalar) -> bool) {
        for (slot, held) in self.copies.iter_mut().enumerate() {
            *held = held.filter(|&(address, scalar)| !is_stale(address, scalar) || kept == Some(slot));
        }
        self.bounds.revise(|subject, range| match subject {
            Subject::Memory(address, scalar) if is_stale(address, scalar) => None,
            _ => Some(range),
        });
    }

    pub fn forget_memory(&mut self) {
        self.forget(None, |_, _| true);
    }

    pub fn forget_local(&mut self, local: u32) {
        self.forget(None, |(base, _), _| base == Some(local));
        self.bounds.revise(|subject, range| (subject != Subject::Register(local)).then_some(range));
    }

    /// What holds on both of two paths. `None` is a path that is never taken.
    pub fn meet(a: Option<Known>, b: Option<Known>) -> Option<Known> {
        let (Some(mut a), Some(b)) = (a, b) else { return a.or(b) };
        for (own, other) in a.copies.iter_mut().zip(b.copies) {
            *own = own.filter(|&own| other == Some(own));
        }
        a.bounds.revise(|subject, range| Some(range.hull(b.bounds.get(subject)?)));
        Some(a)
    }

    /// Whether this, which is what `earlier` met with something else, has lost none of it.
    pub fn keeps(&self, earlier: &Known) -> bool {
        let count = |known: &Known| known.copies.iter().flatten().count();
        count(self) == count(earlier) && self.bounds.are_within(&earlier.bounds)
    }
}
