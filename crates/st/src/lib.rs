//! Structured Text: syntax, checking, code generation and the scan.
//!
//! A [`Project`] is checked source, a [`Program`] is its machine code, and a [`Plc`] runs that.
//! On the way, `formats` gives text, `syntax` a tree, `check` the `ir`, and `codegen` WebAssembly,
//! which `runtime` hands to wasmtime. The whole state of a PLC is one array of bytes.

mod check;
mod codegen;
mod formats;
mod ir;
mod library;
mod limits;
mod notation;
mod project;
mod runtime;
mod syntax;
mod variable;

pub use formats::{EXTENSIONS, project_files};
pub use project::{Condition, LookupError, Options, Project, Task, TaskSource};
pub use runtime::{Covered, Plc, Program};
pub use variable::{Area, Location, Size, Variable};
