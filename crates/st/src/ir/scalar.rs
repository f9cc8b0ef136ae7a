//! The numbers that the machine holds.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

use Scalar::*;

impl Scalar {
    #[inline]
    pub fn size(self) -> u32 {
        match self {
            I8 | U8 => 1,
            I16 | U16 => 2,
            I32 | U32 | F32 => 4,
            I64 | U64 | F64 => 8,
        }
    }

    pub fn bits(self) -> u32 {
        self.size() * 8
    }

    pub fn is_real(self) -> bool {
        matches!(self, F32 | F64)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, U8 | U16 | U32 | U64)
    }

    pub fn unsigned_of(bits: u32) -> Scalar {
        match bits {
            ..=8 => U8,
            9..=16 => U16,
            17..=32 => U32,
            _ => U64,
        }
    }

    /// What arithmetic on it is done in.
    pub fn promoted(self) -> Scalar {
        if self.size() < 4 { I32 } else { self }
    }

    /// The least and the greatest value of an integer.
    #[inline]
    pub fn range(self) -> (i128, i128) {
        let count = 1i128 << self.bits();
        if self.is_unsigned() { (0, count - 1) } else { (-count / 2, count / 2 - 1) }
    }

    pub fn holds(self, value: i128) -> bool {
        self.wrap(value) == value
    }

    #[inline]
    pub fn wrap(self, value: i128) -> i128 {
        let spare = 128 - self.bits();
        if self.is_unsigned() { ((value as u128) << spare >> spare) as i128 } else { value << spare >> spare }
    }
}
