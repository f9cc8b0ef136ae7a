//! Copies of variables in registers. Every store still goes to memory, but a load that follows it need not
//! wait for it. Cranelift cannot do this itself, since to it any store may hit any variable.

use wasm_encoder::ValType;

use super::function::Address;
use super::value_type;
use crate::ir::Scalar;

/// For each type of register. More would be spilled, which costs what it saves.
const SLOTS: usize = 7;
const TYPES: [ValType; 4] = [ValType::I32, ValType::I64, ValType::F32, ValType::F64];

#[derive(Clone, Copy)]
struct Held {
    address: Address,
    scalar: Scalar,
    last_use: usize,
}

/// Which variable each slot holds at one point in the code.
#[derive(Clone, Copy, Default)]
pub struct Copies([Option<Held>; SLOTS * TYPES.len()]);

impl Copies {
    /// The type of each slot's local.
    pub fn slot_types() -> impl Iterator<Item = ValType> {
        TYPES.into_iter().flat_map(|ty| [ty; SLOTS])
    }

    /// `now` is anything that grows along the code.
    pub fn find(&mut self, address: Address, scalar: Scalar, now: usize) -> Option<usize> {
        let slot = self
            .0
            .iter()
            .position(|held| held.is_some_and(|held| (held.address, held.scalar) == (address, scalar)))?;
        self.0[slot] = Some(Held { address, scalar, last_use: now });
        Some(slot)
    }

    /// The slot that the variable has, else a free one, else the one that has gone unused for longest.
    pub fn claim(&mut self, address: Address, scalar: Scalar, now: usize) -> usize {
        let first = SLOTS * TYPES.iter().position(|&ty| ty == value_type(scalar)).unwrap_or(0);
        let stalest = (first..first + SLOTS).min_by_key(|&slot| self.0[slot].map(|held| held.last_use));
        let slot = self.find(address, scalar, now).or(stalest).unwrap_or(first);
        self.0[slot] = Some(Held { address, scalar, last_use: now });
        slot
    }

    /// Forgets what a write of `size` bytes may change, but for `kept`. Two different bases may be the same address.
    pub fn overwrite(&mut self, (base, offset): Address, size: u32, kept: Option<usize>) {
        for (slot, held) in self.0.iter_mut().enumerate() {
            let is_apart = |held: &Held| {
                held.address.0 == base
                    && (held.address.1 >= offset + size || held.address.1 + held.scalar.size() <= offset)
            };
            *held = held.filter(|held| is_apart(held) || kept == Some(slot));
        }
    }

    pub fn forget_base(&mut self, base: u32) {
        self.0.iter_mut().for_each(|held| *held = held.filter(|held| held.address.0 != Some(base)));
    }

    /// What holds on both of two paths. `None` is a path that is never taken.
    pub fn meet(a: Option<Copies>, b: Option<Copies>) -> Option<Copies> {
        let (Some(mut a), Some(b)) = (a, b) else { return a.or(b) };
        for (own, other) in a.0.iter_mut().zip(b.0) {
            *own = own.filter(|own| {
                other.is_some_and(|other| (own.address, own.scalar) == (other.address, other.scalar))
            });
        }
        Some(a)
    }

    pub fn count(self) -> usize {
        self.0.iter().flatten().count()
    }
}
