//! Expectations on the text of a board's console.

use twinstep_base::{Kind, Value};

use super::Reading;
use crate::Simulation;

/// How much of the console a failure shows.
const TAIL_BYTES: usize = 200;

#[derive(Clone)]
pub(super) struct Printed {
    board: String,
    text: Vec<u8>,
    /// The text cannot start before this place in the console.
    start: usize,
}

impl Printed {
    pub fn new(board: &str, text: &str) -> Printed {
        Printed { board: board.into(), text: text.replace("\r\n", "\n").into(), start: 0 }
    }

    /// What has been printed so far will not count.
    pub fn pass_over(&mut self, simulation: &Simulation) {
        self.start = simulation.console(&self.board).len();
    }

    /// Whether the text has appeared. Each byte is searched once.
    pub fn has_appeared(&mut self, simulation: &Simulation) -> bool {
        let console = simulation.console(&self.board);
        let is_found = console
            .get(self.start..)
            .unwrap_or_default()
            .windows(self.text.len())
            .any(|part| part == self.text);
        self.start = self.start.max((console.len() + 1).saturating_sub(self.text.len()));
        is_found
    }

    pub fn reading(&self, simulation: &Simulation) -> Reading {
        let console = simulation.console(&self.board);
        let tail =
            Value::Text(String::from_utf8_lossy(&console[console.len().saturating_sub(TAIL_BYTES)..]).into());
        Reading {
            signal: format!("the console of {}", self.board),
            kind: Kind::Text,
            before: tail.clone(),
            value: tail,
        }
    }
}
