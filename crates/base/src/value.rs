//! What a signal holds.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The type of a signal, as far as connecting and showing it cares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bool,
    /// Integers, bit strings, enums and dates.
    Int,
    Real,
    /// A duration. Its value counts milliseconds.
    Time,
    Text,
}

impl Kind {
    /// With its article, for messages.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Bool => "a BOOL",
            Kind::Int => "an integer",
            Kind::Real => "a REAL",
            Kind::Time => "a TIME",
            Kind::Text => "a STRING",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Bool(bool),
    Int(i64),
    /// An unsigned 64-bit integer, which may not fit `Int`.
    Uint(u64),
    /// A 32-bit REAL, kept apart so that 0.1 prints as 0.1.
    Single(f32),
    Real(f64),
    Text(String),
}

impl Value {
    /// A BOOL counts as 0 or 1, and text as 0.
    #[inline]
    pub fn number(&self) -> f64 {
        match *self {
            Value::Bool(on) => f64::from(u8::from(on)),
            Value::Int(n) => n as f64,
            Value::Uint(n) => n as f64,
            Value::Single(x) => f64::from(x),
            Value::Real(x) => x,
            Value::Text(_) => 0.0,
        }
    }
}

/// As a trace writes it: a BOOL is 0 or 1, and a float has the fewest digits that read back the same.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_plain = |x: f64| x == 0.0 || (1e-5..1e16).contains(&x.abs());
        match self {
            Value::Bool(on) => write!(f, "{}", u8::from(*on)),
            Value::Int(n) => write!(f, "{n}"),
            Value::Uint(n) => write!(f, "{n}"),
            Value::Single(x) if is_plain(f64::from(*x)) => write!(f, "{x}"),
            Value::Single(x) => write!(f, "{x:e}"),
            Value::Real(x) if is_plain(*x) => write!(f, "{x}"),
            Value::Real(x) => write!(f, "{x:e}"),
            Value::Text(text) => f.write_str(text),
        }
    }
}
