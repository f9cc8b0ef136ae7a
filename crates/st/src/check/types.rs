//! Types, interned so that equal types have equal ids.

use serde::{Deserialize, Serialize};

use super::{Checker, EnumId, UnitId};
use crate::ir::Scalar::{self, *};
use crate::syntax::literal::{Clock, ClockKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TypeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    /// A BOOL that shares its byte with its neighbours in a structure.
    Bit,
    Integer(Scalar),
    BitString(Scalar),
    Real(Scalar),
    Clock(Clock),
    Char(Scalar),
    /// An integer literal, which takes the type of what it meets.
    AnyInteger,
    /// A real computed from literals and integers, which is REAL or LREAL as needed.
    AnyReal,
    /// What a call without a result gives.
    Nothing,
    Text {
        wide: bool,
        capacity: u32,
    },
    Enum(EnumId, Scalar),
    Subrange {
        scalar: Scalar,
        low: i64,
        high: i64,
    },
    /// One dimension. If `joined`, the element is the next dimension in the same brackets.
    Array {
        element: TypeId,
        low: i64,
        high: i64,
        joined: bool,
    },
    /// An address, then the two bounds of each dimension.
    OpenArray {
        element: TypeId,
        rank: u32,
    },
    /// A structure, a union, or an instance of a block or program.
    Record(UnitId),
    /// The address of an instance.
    Interface(UnitId),
    Pointer(TypeId),
    Reference(TypeId),
}

const fn clock(kind: ClockKind, long: bool) -> Type {
    Type::Clock(Clock { kind, long })
}

macro_rules! elementary {
    ($($name:ident = $ty:expr,)*) => {
        const ELEMENTARY: &[(&str, Type)] = &[$((stringify!($name), $ty)),*];

        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name),* }

        #[allow(dead_code)]
        impl TypeId {
            $(pub const $name: TypeId = TypeId(Position::$name as u32);)*
        }
    };
}

elementary! {
    ANY_INT = Type::AnyInteger,
    ANY_REAL = Type::AnyReal,
    VOID = Type::Nothing,
    BOOL = Type::Bool,
    BIT = Type::Bit,
    SINT = Type::Integer(I8),
    USINT = Type::Integer(U8),
    INT = Type::Integer(I16),
    UINT = Type::Integer(U16),
    DINT = Type::Integer(I32),
    UDINT = Type::Integer(U32),
    LINT = Type::Integer(I64),
    ULINT = Type::Integer(U64),
    BYTE = Type::BitString(U8),
    WORD = Type::BitString(U16),
    DWORD = Type::BitString(U32),
    LWORD = Type::BitString(U64),
    REAL = Type::Real(F32),
    LREAL = Type::Real(F64),
    TIME = clock(ClockKind::Duration, false),
    LTIME = clock(ClockKind::Duration, true),
    DATE = clock(ClockKind::Date, false),
    LDATE = clock(ClockKind::Date, true),
    TOD = clock(ClockKind::TimeOfDay, false),
    LTOD = clock(ClockKind::TimeOfDay, true),
    DT = clock(ClockKind::DateAndTime, false),
    LDT = clock(ClockKind::DateAndTime, true),
    CHAR = Type::Char(U8),
    WCHAR = Type::Char(U16),
    STRING = Type::Text { wide: false, capacity: 80 },
    WSTRING = Type::Text { wide: true, capacity: 80 },
    PVOID = Type::Pointer(TypeId::BYTE),
}

const SYNONYMS: [(&str, TypeId); 10] = [
    ("TIME_OF_DAY", TypeId::TOD),
    ("LTIME_OF_DAY", TypeId::LTOD),
    ("DATE_AND_TIME", TypeId::DT),
    ("LDATE_AND_TIME", TypeId::LDT),
    ("XINT", TypeId::DINT),
    ("__XINT", TypeId::DINT),
    ("UXINT", TypeId::UDINT),
    ("__UXINT", TypeId::UDINT),
    ("XWORD", TypeId::DWORD),
    ("__XWORD", TypeId::DWORD),
];

/// The names that a declaration can use without declaring them.
pub fn elementary_types() -> impl Iterator<Item = (&'static str, TypeId)> {
    let named = ELEMENTARY.iter().zip(0..).map(|(&(name, _), index)| (name, TypeId(index)));
    named.skip(TypeId::BOOL.0 as usize).chain(SYNONYMS)
}

pub fn elementary_type(name: &str) -> Option<TypeId> {
    elementary_types().find(|&(known, _)| known == name).map(|(_, ty)| ty)
}

pub fn is_elementary(name: &str) -> bool {
    elementary_type(name).is_some()
}

impl TypeId {
    /// A BIT is read and written as a BOOL.
    pub(super) fn as_value(self) -> TypeId {
        if self == TypeId::BIT { TypeId::BOOL } else { self }
    }
}

impl Clock {
    pub(super) fn scalar(self) -> Scalar {
        if self.long { U64 } else { U32 }
    }
}

impl Type {
    /// `None` for an aggregate.
    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Type::Bool | Type::Bit => Some(U8),
            Type::Real(scalar) => Some(scalar),
            Type::AnyReal => Some(F64),
            Type::Clock(clock) => Some(clock.scalar()),
            Type::Interface(_) | Type::Pointer(_) | Type::Reference(_) => Some(U32),
            _ => self.integer(),
        }
    }

    /// For what counts as an integer in arithmetic.
    pub fn integer(self) -> Option<Scalar> {
        match self {
            Type::Integer(scalar)
            | Type::BitString(scalar)
            | Type::Char(scalar)
            | Type::Enum(_, scalar)
            | Type::Subrange { scalar, .. } => Some(scalar),
            Type::AnyInteger => Some(I64),
            _ => None,
        }
    }

    pub fn is_real(self) -> bool {
        matches!(self, Type::Real(_) | Type::AnyReal)
    }

    pub fn is_number(self) -> bool {
        self.is_real() || self.integer().is_some()
    }
}

impl std::ops::Index<TypeId> for Checker {
    type Output = Type;
    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.0 as usize]
    }
}

impl Checker {
    pub(super) fn intern_elementary_types(&mut self) {
        self.types.extend(ELEMENTARY.iter().map(|&(_, ty)| ty));
    }

    pub(super) fn intern(&mut self, ty: Type) -> TypeId {
        TypeId(self.types.insert_full(ty).0 as u32)
    }

    /// The bounds in one pair of brackets, and the type of an element.
    pub(super) fn dimensions(&self, mut ty: TypeId) -> (Vec<(i64, i64)>, TypeId) {
        let mut bounds = vec![];
        while let Type::Array { element, low, high, joined } = self[ty] {
            bounds.push((low, high));
            ty = element;
            if !joined {
                break;
            }
        }
        (bounds, ty)
    }

    pub fn type_name(&self, ty: TypeId) -> String {
        match self[ty] {
            Type::AnyInteger => "an integer".into(),
            Type::AnyReal => "a real number".into(),
            Type::Nothing => "nothing".into(),
            _ if (ty.0 as usize) < ELEMENTARY.len() - 1 => ELEMENTARY[ty.0 as usize].0.into(),
            Type::Text { wide, capacity } => format!("{}STRING({capacity})", if wide { "W" } else { "" }),
            Type::Enum(id, _) => self.spell(self[id].name).into(),
            Type::Subrange { scalar, low, high } => {
                let base = ELEMENTARY.iter().find(|entry| entry.1 == Type::Integer(scalar));
                format!("{}({low}..{high})", base.map_or("", |entry| entry.0))
            }
            Type::Array { .. } => {
                let (bounds, element) = self.dimensions(ty);
                let bounds: Vec<_> = bounds.iter().map(|(low, high)| format!("{low}..{high}")).collect();
                format!("ARRAY[{}] OF {}", bounds.join(", "), self.type_name(element))
            }
            Type::OpenArray { element, rank } => {
                format!("ARRAY[{}] OF {}", vec!["*"; rank as usize].join(", "), self.type_name(element))
            }
            Type::Record(unit) | Type::Interface(unit) => self.unit_name(unit).into(),
            Type::Pointer(target) => format!("POINTER TO {}", self.type_name(target)),
            Type::Reference(target) => format!("REFERENCE TO {}", self.type_name(target)),
            _ => String::new(),
        }
    }
}
