//! The checked program: loads, stores and arithmetic, with nothing of the source language left.

mod fold;
mod range;
mod scalar;
mod split;
mod visit;

use std::sync::Arc;

pub use range::Range;
pub use scalar::Scalar;
pub use split::split;
use twinstep_base::Span;
pub use visit::{Node, walk};

use crate::syntax::Name;

/// No variable lies below this address, so a pointer below it is null.
pub const LOWEST_ADDRESS: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RoutineId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SectionsId(pub u32);

/// An index into the table of [`Site`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SiteId(pub u32);

/// A place in the source where a run can stop.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub trouble: Trouble,
    pub span: Span,
    pub name: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    Index(i64, i64),
    OpenIndex,
    Subrange(i64, i64),
    Selector(i64),
    DivisionByZero {
        is_real: bool,
    },
    NotFinite,
    NullPointer,
    WildPointer,
    NoImplementation,
    InvalidArgument,
    NotAllocated,
    NoFiles,
    /// The fault's value is the exception's code.
    Raised,
    Watchdog,
    Recursion,
}

impl Trouble {
    /// The code that `__CATCH` gets, for what a processor raises. Other troubles stop the run even there.
    pub fn exception_code(self) -> Option<u32> {
        match self {
            Trouble::NullPointer | Trouble::WildPointer | Trouble::NoImplementation => Some(0x51),
            Trouble::DivisionByZero { is_real } => Some(if is_real { 0x152 } else { 0x102 }),
            Trouble::NotFinite => Some(0x154),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Routine {
    /// Where a fault about the routine as a whole points.
    pub site: Option<SiteId>,
    pub instance: Instance,
    /// The first locals are the parameters.
    pub parameters: usize,
    pub locals: Vec<Local>,
    pub result: Option<LocalId>,
    pub body: Vec<Stmt>,
    pub in_library: bool,
}

/// What [`Base::This`] is in a routine.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Instance {
    #[default]
    None,
    Passed,
    /// A program has one instance, whose address is known.
    Fixed(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Local {
    /// `None` for an aggregate.
    pub scalar: Option<Scalar>,
    pub size: u32,
    /// It needs an address, so it cannot live in a register.
    pub in_memory: bool,
}

#[derive(Clone, Debug)]
pub struct Place {
    pub base: Base,
    pub offset: u32,
}

#[derive(Clone, Debug)]
pub enum Base {
    Static,
    This,
    Local(LocalId),
    At(Box<Expr>),
    Element(Box<Element>),
}

/// A part of an array, by an index that has been checked.
#[derive(Clone, Debug)]
pub struct Element {
    pub array: Place,
    pub array_size: u32,
    /// In bytes from the array's start.
    pub distance: Expr,
}

impl Place {
    pub const THIS: Place = Place { base: Base::This, offset: 0 };

    pub fn fixed(offset: u32) -> Place {
        Place { base: Base::Static, offset }
    }

    pub fn local(local: LocalId) -> Place {
        Place { base: Base::Local(local), offset: 0 }
    }

    pub fn at(address: Expr) -> Place {
        match address {
            Expr::Address(place) => place,
            address => Place { base: Base::At(address.into()), offset: 0 },
        }
    }

    /// The place itself, or the outermost array that it is a part of, with its size.
    pub fn extent(&self, size: u32) -> (&Place, u32) {
        if let Base::Element(element) = &self.base {
            element.array.extent(element.array_size)
        } else {
            (self, size)
        }
    }

    pub fn plus(self, offset: u32) -> Place {
        Place { offset: self.offset.wrapping_add(offset), ..self }
    }
}

/// Integers of under 32 bits are computed as `I32`, and wrap only in a [`Expr::Convert`] or a store.
#[derive(Clone, Debug)]
pub enum Expr {
    /// An integer extended to 64 bits, or the bits of an `f64`.
    Const(Scalar, u64),
    Load(Scalar, Place),
    Address(Place),
    Unary(Unary, Scalar, Box<Expr>),
    Binary(Binary, Scalar, Box<Expr>, Box<Expr>),
    /// From the first to the second. A real is cut towards zero.
    Convert(Scalar, Scalar, Box<Expr>),
    /// The condition, then the two values, of which only one is evaluated.
    Choose(Scalar, Box<[Expr; 3]>),
    Call(Box<Call>),
    Host(Host, Vec<Expr>),
    Then(Vec<Stmt>, Box<Expr>),
    /// The value, unless it is in the trouble that the site names.
    Guard(Guard, SiteId, Scalar, Box<Expr>),
    /// The clock at the start of the scan, in nanoseconds.
    Now,
    /// The code of the last exception.
    Exception,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guard {
    Within(i64, i64),
    NonZero,
    Finite,
    NonNull,
    /// This many bytes at the address belong to variables.
    Owned(u32),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub routine: RoutineId,
    pub instance: Option<Place>,
    pub arguments: Vec<Expr>,
    pub result: Option<Scalar>,
    /// A fault in the library is reported at the user's call.
    pub site: Option<SiteId>,
}

impl Call {
    /// A routine that takes an instance and nothing else.
    pub fn on(instance: Place, routine: RoutineId) -> Stmt {
        Stmt::Call(Call { routine, instance: Some(instance), arguments: vec![], result: None, site: None })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unary {
    Negate,
    Abs,
    Sqrt,
    /// 1 for 0, else 0.
    IsZero,
    /// Moves a real so that cutting it towards zero rounds halves away from zero.
    AddHalf,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    /// Shifts take their count modulo the width.
    ShiftLeft,
    ShiftRight,
    Min,
    Max,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Binary {
    /// The comparison that holds when this one does not, for integers.
    pub fn opposite(self) -> Binary {
        use Binary::*;
        match self {
            Equal => NotEqual,
            NotEqual => Equal,
            Less => GreaterOrEqual,
            GreaterOrEqual => Less,
            Greater => LessOrEqual,
            LessOrEqual => Greater,
            other => other,
        }
    }

    /// The same comparison with its sides swapped.
    pub fn mirrored(self) -> Binary {
        use Binary::*;
        match self {
            Less => Greater,
            Greater => Less,
            LessOrEqual => GreaterOrEqual,
            GreaterOrEqual => LessOrEqual,
            other => other,
        }
    }

    pub fn compares(self) -> bool {
        use Binary::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }
}

/// What the runtime computes for the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Host {
    /// An index into [`MATH`].
    Math(u8),
    Power,
    Atan2,
    /// (notation, wide, address of the text, integer, real)
    Format,
    /// (notation, wide, address of the text)
    ParseInteger,
    ParseReal,
}

type MathFunction = fn(f64) -> f64;

pub const MATH: [(&str, MathFunction); 9] = {
    use twinstep_base::math::*;
    [
        ("SIN", sin),
        ("COS", cos),
        ("TAN", tan),
        ("ASIN", asin),
        ("ACOS", acos),
        ("ATAN", atan),
        ("EXP", exp),
        ("LN", ln),
        ("LOG", log10),
    ]
};

#[derive(Clone, Debug)]
pub enum Stmt {
    Store(Scalar, Place, Expr),
    Copy {
        to: Place,
        from: Place,
        size: u32,
    },
    Zero(Place, u32),
    Call(Call),
    /// Evaluates it for its effects.
    Discard(Expr),
    /// The first arm whose condition holds, else the last block.
    If(Vec<(Expr, Vec<Stmt>)>, Vec<Stmt>),
    Switch(Box<Switch>),
    /// Runs the body, then the step, until an `Exit`. `Continue` goes to the step.
    Loop {
        body: Vec<Stmt>,
        step: Vec<Stmt>,
        /// How often it is likely to run, if its bounds are constants.
        rounds: Option<u32>,
    },
    Exit,
    Continue,
    Return,
    /// Blocks that run one after the other, unless a `Jump` names one of them.
    Sections(SectionsId, Vec<Vec<Stmt>>),
    Jump(SectionsId, usize),
    /// The handler runs if the body raises an exception.
    Try {
        body: Vec<Stmt>,
        handler: Vec<Stmt>,
    },
    /// Charges the watchdog for this many statements.
    Spend(u32, SiteId),
    /// Adds one to a coverage counter.
    Count(u32),
    /// Stops the run, with an `I64` for the message.
    Fail(SiteId, Expr),
}

impl Stmt {
    pub fn when(condition: Expr, then: Vec<Stmt>) -> Stmt {
        Stmt::If(vec![(condition, then)], vec![])
    }

    /// Runs `body` with the address in `cursor` going by `stride` from `first` up to `end`, at least once.
    pub fn sweep(cursor: Place, [first, end]: [Expr; 2], stride: u32, body: Vec<Stmt>) -> [Stmt; 2] {
        let at = Expr::Load(Scalar::U32, cursor.clone());
        let step = vec![
            Stmt::Store(Scalar::U32, cursor.clone(), at.clone().with(Binary::Add, Scalar::U32, stride)),
            Stmt::when(at.binary(Binary::GreaterOrEqual, Scalar::U32, end), vec![Stmt::Exit]),
        ];
        [Stmt::Store(Scalar::U32, cursor, first), Stmt::Loop { body, step, rounds: None }]
    }
}

#[derive(Clone, Debug)]
pub struct Switch {
    pub value: Expr,
    pub scalar: Scalar,
    /// Sorted ranges that do not overlap, each with the index of its arm.
    pub ranges: Vec<(i128, i128, usize)>,
    pub arms: Vec<Vec<Stmt>>,
    pub otherwise: Vec<Stmt>,
}

/// First values, written over memory that is all zeros.
#[derive(Clone, Debug)]
pub enum Patch {
    Bytes(u32, Vec<u8>),
    /// The same patches at `count` places, `stride` apart.
    Repeat {
        offset: u32,
        count: u32,
        stride: u32,
        patches: Arc<[Patch]>,
    },
}

pub fn paint(patches: &[Patch], memory: &mut [u8]) {
    for patch in patches {
        match patch {
            Patch::Bytes(offset, bytes) => memory[*offset as usize..][..bytes.len()].copy_from_slice(bytes),
            Patch::Repeat { offset, count, stride, patches } => {
                (0..*count)
                    .for_each(|index| paint(patches, &mut memory[(offset + index * stride) as usize..]));
            }
        }
    }
}
