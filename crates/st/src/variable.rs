//! A scalar in the PLC's memory, and how it is read and written from outside.

use serde::{Deserialize, Serialize};
use twinstep_base::{Kind, Value};

use crate::check::TypeId;
use crate::ir::Scalar;
use crate::notation;
use crate::syntax::literal::{Address, NANOS_PER_MILLI};

/// A number, a BOOL or a string in the PLC's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variable {
    pub(crate) address: u32,
    pub(crate) ty: TypeId,
    pub(crate) encoding: Encoding,
    pub(crate) constant: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Encoding {
    Bool,
    Bit(u8),
    Number(Scalar),
    Millis,
    Nanos,
    Text { wide: bool, capacity: u32 },
}

#[inline]
fn bytes<const N: usize>(memory: &[u8]) -> [u8; N] {
    *memory.first_chunk().expect("a variable lies inside the memory")
}

#[inline]
fn put<const N: usize>(memory: &mut [u8], bytes: [u8; N]) {
    *memory.first_chunk_mut().expect("a variable lies inside the memory") = bytes;
}

impl Variable {
    pub fn kind(self) -> Kind {
        match self.encoding {
            Encoding::Bool | Encoding::Bit(_) => Kind::Bool,
            Encoding::Number(scalar) if scalar.is_real() => Kind::Real,
            Encoding::Number(_) => Kind::Int,
            Encoding::Millis | Encoding::Nanos => Kind::Time,
            Encoding::Text { .. } => Kind::Text,
        }
    }

    pub fn is_constant(self) -> bool {
        self.constant
    }

    #[inline]
    pub(crate) fn read_number(self, memory: &[u8]) -> f64 {
        let memory = &memory[self.address as usize..];
        match self.encoding {
            Encoding::Bool => u8::from(memory[0] != 0).into(),
            Encoding::Bit(bit) => (memory[0] >> bit & 1).into(),
            Encoding::Number(Scalar::I8) => (memory[0] as i8).into(),
            Encoding::Number(Scalar::U8) => memory[0].into(),
            Encoding::Number(Scalar::I16) => i16::from_le_bytes(bytes(memory)).into(),
            Encoding::Number(Scalar::U16) => u16::from_le_bytes(bytes(memory)).into(),
            Encoding::Number(Scalar::I32) => i32::from_le_bytes(bytes(memory)).into(),
            Encoding::Number(Scalar::U32) | Encoding::Millis => u32::from_le_bytes(bytes(memory)).into(),
            Encoding::Number(Scalar::I64) => i64::from_le_bytes(bytes(memory)) as f64,
            Encoding::Number(Scalar::U64) => u64::from_le_bytes(bytes(memory)) as f64,
            Encoding::Number(Scalar::F32) => f32::from_le_bytes(bytes(memory)).into(),
            Encoding::Number(Scalar::F64) => f64::from_le_bytes(bytes(memory)),
            Encoding::Nanos => u64::from_le_bytes(bytes(memory)) as f64 / NANOS_PER_MILLI as f64,
            Encoding::Text { .. } => 0.0,
        }
    }

    pub(crate) fn read(self, memory: &[u8]) -> Value {
        let own = &memory[self.address as usize..];
        match self.encoding {
            Encoding::Bool | Encoding::Bit(_) => Value::Bool(self.read_number(memory) != 0.0),
            Encoding::Number(Scalar::I64) => Value::Int(i64::from_le_bytes(bytes(own))),
            Encoding::Number(Scalar::U64) => Value::Uint(u64::from_le_bytes(bytes(own))),
            Encoding::Number(Scalar::F32) => Value::Single(f32::from_le_bytes(bytes(own))),
            Encoding::Number(Scalar::F64) | Encoding::Nanos => Value::Real(self.read_number(memory)),
            Encoding::Number(_) | Encoding::Millis => Value::Int(self.read_number(memory) as i64),
            Encoding::Text { wide, capacity } => {
                Value::Text(notation::decode(&own[..(capacity as usize) << u8::from(wide)], wide))
            }
        }
    }

    #[inline]
    pub(crate) fn write_number(self, memory: &mut [u8], number: f64) {
        let own = &mut memory[self.address as usize..];
        // A cast cuts towards zero and saturates.
        let rounded = || number + crate::ir::Expr::ALMOST_HALF.copysign(number);
        match self.encoding {
            Encoding::Bool => own[0] = u8::from(number != 0.0),
            Encoding::Bit(bit) => own[0] = own[0] & !(1 << bit) | u8::from(number != 0.0) << bit,
            Encoding::Number(Scalar::I8) => own[0] = rounded() as i8 as u8,
            Encoding::Number(Scalar::U8) => own[0] = rounded() as u8,
            Encoding::Number(Scalar::I16) => put(own, (rounded() as i16).to_le_bytes()),
            Encoding::Number(Scalar::U16) => put(own, (rounded() as u16).to_le_bytes()),
            Encoding::Number(Scalar::I32) => put(own, (rounded() as i32).to_le_bytes()),
            Encoding::Number(Scalar::U32) | Encoding::Millis => put(own, (rounded() as u32).to_le_bytes()),
            Encoding::Number(Scalar::I64) => put(own, (rounded() as i64).to_le_bytes()),
            Encoding::Number(Scalar::U64) => put(own, (rounded() as u64).to_le_bytes()),
            Encoding::Number(Scalar::F32) => {
                put(own, (number as f32).clamp(f32::MIN, f32::MAX).to_le_bytes())
            }
            Encoding::Number(Scalar::F64) => put(own, number.to_le_bytes()),
            Encoding::Nanos => put(own, ((number * NANOS_PER_MILLI as f64 + 0.5) as u64).to_le_bytes()),
            Encoding::Text { .. } => self.write(memory, &Value::Real(number)),
        }
    }

    pub(crate) fn write(self, memory: &mut [u8], value: &Value) {
        let own = &mut memory[self.address as usize..];
        match (self.encoding, value) {
            (Encoding::Text { wide, capacity }, _) => {
                let (text, room) =
                    (notation::encode(&value.to_string(), wide), (capacity as usize) << u8::from(wide));
                let length = text.len().min(room);
                own[..length].copy_from_slice(&text[..length]);
                own[length..=length + usize::from(wide)].fill(0);
            }
            (Encoding::Number(Scalar::I64), &Value::Int(whole))
            | (Encoding::Number(Scalar::U64), &Value::Int(whole @ 0..)) => put(own, whole.to_le_bytes()),
            (Encoding::Number(Scalar::U64), &Value::Uint(whole)) => put(own, whole.to_le_bytes()),
            _ => self.write_number(memory, value.number()),
        }
    }
}

/// An address such as `%IX0.2` or `%MW10`, with its numbers as they are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub area: Area,
    pub size: Size,
    pub index: u32,
    /// The number after the dot of a bit's address.
    pub bit: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    Input,
    Output,
    Memory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Bit,
    Byte,
    Word,
    Double,
    Long,
}

impl Location {
    pub(crate) fn of(address: Address) -> Option<Location> {
        Some(Location {
            area: [Area::Input, Area::Output, Area::Memory][usize::from(address.area)],
            size: address.size(),
            index: address.byte.filter(|_| address.channel.is_none())?
                / u32::from(address.width_in_bits).div_ceil(8),
            bit: address.bit,
        })
    }
}
