//! What every engine shares. This crate knows no engine, no file system and no wall clock.

mod diagnostic;
mod fault;
mod hash;
pub mod math;
mod random;
mod source;
mod suggest;
mod time;
pub mod units;
mod value;

pub use diagnostic::{Diagnostic, Severity};
pub use fault::Fault;
pub use hash::StateHash;
pub use random::Random;
pub use source::{FileId, Location, Sources, Span};
pub use suggest::{closest, did_you_mean};
pub use time::Time;
pub use value::{Kind, Value};
