//! Addresses, loads and stores.

use std::borrow::Cow;

use wasm_encoder::{MemArg, ValType};

use super::function::{Address, Emitter, Home};
use super::known::Known;
use crate::ir::{Base, Expr, Place, Range, Scalar};

/// Up to this many bytes are moved in line, which beats a call into the runtime.
const SHORT_RUN: u32 = 512;

pub fn at(offset: u32) -> MemArg {
    MemArg { offset: offset.into(), align: 0, memory_index: 0 }
}

/// The widest moves that cover `size` bytes, each as its offset and width.
fn chunks(size: u32) -> impl Iterator<Item = (u32, u32)> {
    let width = 1 << size.max(1).ilog2().min(4);
    (0..size).step_by(width as usize).map(move |offset| (offset.min(size - width), width))
}

impl Emitter<'_, '_> {
    pub fn register(&self, place: &Place) -> Option<u32> {
        let Base::Local(local) = place.base else { return None };
        if let Home::Register(register) = self.current.homes[local.0 as usize] {
            Some(register)
        } else {
            None
        }
    }

    pub fn known_address(&self, place: &Place) -> Option<Address> {
        let (base, offset) = match place.base {
            Base::Static => (None, 0),
            Base::This => self.current.this,
            Base::Local(local) => match self.current.homes[local.0 as usize] {
                Home::Memory(address) => address,
                Home::Register(_) => unreachable!("a local whose address is taken lives in memory"),
            },
            Base::At(_) | Base::Element(_) => return None,
        };
        Some((base, offset + place.offset))
    }

    /// An element whose index is known lies at a fixed offset, like any variable.
    fn settle<'p>(&self, place: &'p Place) -> Cow<'p, Place> {
        if let Base::Element(element) = &place.base
            && let Some(distance) = self.settled(&element.distance)
            && let array = self.settle(&element.array)
            && self.known_address(&array).is_some()
        {
            return Cow::Owned(array.into_owned().plus(distance as u32).plus(place.offset));
        }
        Cow::Borrowed(place)
    }

    fn push_base(&mut self, base: Option<u32>) {
        match base {
            Some(local) => self.op().local_get(local),
            None => self.op().i32_const(0),
        };
    }

    fn push_address(&mut self, (base, offset): Address) {
        self.push_base(base);
        self.op().i32_const(offset as i32).i32_add();
    }

    /// Pushes the base of a place, and gives the offset from it, which the processor adds for nothing.
    fn base(&mut self, place: &Place) -> u32 {
        match (&place.base, self.known_address(place)) {
            (_, Some((base, offset))) => {
                self.push_base(base);
                return offset;
            }
            (Base::Element(element), _) => {
                let offset = self.base(&element.array);
                self.expression(&element.distance);
                self.op().i32_add();
                return offset + place.offset;
            }
            (Base::At(address), _) => self.expression(address),
            _ => {}
        }
        place.offset
    }

    pub fn address(&mut self, place: &Place) {
        let offset = self.base(place);
        self.op().i32_const(offset as i32).i32_add();
    }

    /// An address that can be used many times, and the local to release afterwards.
    pub fn hold_address(&mut self, place: &Place) -> (Address, Option<u32>) {
        let place = &self.settle(place);
        if let Some(address) = self.known_address(place) {
            return (address, None);
        }
        let (offset, local) = (self.base(place), self.take(ValType::I32));
        self.op().local_set(local);
        ((Some(local), offset), Some(local))
    }

    pub fn forget_copies(&mut self) {
        self.revise_known(Known::forget_memory);
    }

    fn forget_written(&mut self, place: &Place, size: u32, kept: Option<usize>) {
        let (place, size) = place.extent(size);
        match self.known_address(place) {
            Some(address) => self.revise_known(|known| known.overwrite(address, size, kept)),
            None => self.forget_copies(),
        }
    }

    /// Copies the top of the stack to a slot, as the value of `place`.
    fn keep_copy(&mut self, scalar: Scalar, place: &Place) -> Option<usize> {
        let (first, variable) = (self.first_slot?, (self.known_address(place)?, scalar));
        let slot = self.slots.claim(variable);
        self.known.as_mut()?.hold(slot, variable);
        self.op().local_tee(first + slot as u32);
        Some(slot)
    }

    fn copy_of(&mut self, scalar: Scalar, place: &Place) -> Option<u32> {
        let (first, variable) = (self.first_slot?, (self.known_address(place)?, scalar));
        let slot = self.known.as_ref()?.find(variable)?;
        self.slots.touch(slot);
        Some(first + slot as u32)
    }

    pub fn load(&mut self, scalar: Scalar, place: &Place) -> Range {
        let place = &self.settle(place);
        let range = self.bounds_of(scalar, place);
        // What is in use is the last to be forgotten.
        self.note_bounds(scalar, place, range);
        if let Some(constant) = range.constant() {
            self.op().i32_const(constant);
        } else if let Some(local) = self.register(place).or_else(|| self.copy_of(scalar, place)) {
            self.op().local_get(local);
        } else {
            let offset = self.base(place);
            self.load_from_base(scalar, offset);
            self.keep_copy(scalar, place);
        }
        range
    }

    pub fn assign(&mut self, scalar: Scalar, place: &Place, value: &Expr) {
        let place = &self.settle(place);
        if let Some(register) = self.register(place) {
            let range = self.bounded(value);
            self.op().local_set(register);
            return self.note_bounds(scalar, place, range);
        }
        let (offset, range) = (self.base(place), self.bounded(value));
        let slot = self.keep_copy(scalar, place);
        self.forget_written(place, scalar.size(), slot);
        self.note_bounds(scalar, place, range);
        self.store(scalar, offset);
    }

    fn load_from_base(&mut self, scalar: Scalar, offset: u32) {
        let (mut op, at) = (self.op(), at(offset));
        match scalar {
            Scalar::I8 => op.i32_load8_s(at),
            Scalar::U8 => op.i32_load8_u(at),
            Scalar::I16 => op.i32_load16_s(at),
            Scalar::U16 => op.i32_load16_u(at),
            Scalar::I32 | Scalar::U32 => op.i32_load(at),
            Scalar::I64 | Scalar::U64 => op.i64_load(at),
            Scalar::F32 => op.f32_load(at),
            Scalar::F64 => op.f64_load(at),
        };
    }

    pub fn store(&mut self, scalar: Scalar, offset: u32) {
        let (mut op, at) = (self.op(), at(offset));
        match scalar {
            Scalar::I8 | Scalar::U8 => op.i32_store8(at),
            Scalar::I16 | Scalar::U16 => op.i32_store16(at),
            Scalar::I32 | Scalar::U32 => op.i32_store(at),
            Scalar::I64 | Scalar::U64 => op.i64_store(at),
            Scalar::F32 => op.f32_store(at),
            Scalar::F64 => op.f64_store(at),
        };
    }

    pub fn zero(&mut self, address: Address, size: u32) {
        if size > SHORT_RUN {
            self.push_address(address);
            self.op().i32_const(0).i32_const(size as i32).memory_fill(0);
            return;
        }
        for (offset, width) in chunks(size) {
            self.push_base(address.0);
            if width == 16 {
                self.op().v128_const(0).v128_store(at(address.1 + offset));
            } else {
                let scalar = Scalar::unsigned_of(8 * width);
                self.expression(&Expr::Const(scalar, 0));
                self.store(scalar, address.1 + offset);
            }
        }
    }

    pub fn clear(&mut self, place: &Place, size: u32) {
        let (address, held) = self.hold_address(place);
        self.zero(address, size);
        self.forget_written(place, size, None);
        held.into_iter().for_each(|local| self.release(local));
    }

    pub fn copy(&mut self, target: &Place, from: &Place, size: u32) {
        let ((to, first), (from, second)) = (self.hold_address(target), self.hold_address(from));
        self.forget_written(target, size, None);
        if size > SHORT_RUN / 2 {
            self.push_address(to);
            self.push_address(from);
            self.op().i32_const(size as i32).memory_copy(0, 0);
        } else {
            for (offset, width) in chunks(size) {
                self.push_base(to.0);
                self.push_base(from.0);
                if width == 16 {
                    self.op().v128_load(at(from.1 + offset)).v128_store(at(to.1 + offset));
                } else {
                    self.load_from_base(Scalar::unsigned_of(8 * width), from.1 + offset);
                    self.store(Scalar::unsigned_of(8 * width), to.1 + offset);
                }
            }
        }
        first.into_iter().chain(second).for_each(|local| self.release(local));
    }
}
