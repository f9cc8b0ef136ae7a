//! What stops a run.

use crate::Span;

/// A run cannot go on: a division by zero, a watchdog, a number that is no longer finite.
///
/// An engine says what and where; the simulation adds when.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// Names the quantity: "index 8 is outside `weights[0..7]`".
    pub message: String,
    /// The source line at fault.
    pub span: Option<Span>,
    /// The id of the body, part or task at fault.
    pub subject: Option<String>,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Fault {
        Fault { message: message.into(), span: None, subject: None }
    }

    pub fn at(self, span: impl Into<Option<Span>>) -> Fault {
        Fault { span: span.into(), ..self }
    }

    pub fn on(self, subject: impl Into<String>) -> Fault {
        Fault { subject: Some(subject.into()), ..self }
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}
