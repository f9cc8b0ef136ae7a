//! YAML text to typed values, keeping where each came from and reporting every problem in one go.

mod deserializer;
mod node;
mod params;
mod parse;
mod reader;
mod spanned;

pub(crate) use node::{Content, Expansion, Node};
pub(crate) use params::Params;
pub(crate) use parse::parse;
pub(crate) use reader::Reader;
pub(crate) use spanned::{Raw, Spanned};
