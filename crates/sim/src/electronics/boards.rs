//! What a shell needs of the boards: their consoles, and the files that they keep between runs.

use std::io;
use std::path::PathBuf;

use twinstep_base::Diagnostic;

use crate::parts::{AnyPart, Part, dispatch};
use crate::trace::AtomicFile;
use crate::{Model, Simulation};

impl Model {
    /// The ids of the parts that have a console.
    pub fn boards(&self) -> impl Iterator<Item = &str> {
        let is_board = |part: &AnyPart| matches!(part, AnyPart::Uno(_) | AnyPart::Espruino(_));
        self.electronics
            .parts
            .iter()
            .filter(move |placed| is_board(&placed.part))
            .map(|placed| placed.id.as_str())
    }

    /// The id of the board that `name` means in any letter case, or without a name of the only board.
    pub fn board(&self, name: Option<&str>) -> Result<&str, Diagnostic> {
        let mut meant = self.boards().filter(|id| name.is_none_or(|name| id.eq_ignore_ascii_case(name)));
        let problem = match (meant.next(), meant.next(), name) {
            (Some(id), None, _) => return Ok(id),
            (_, _, Some(name)) => Diagnostic::error(format!("no board is named `{name}`")),
            (None, ..) => Diagnostic::error("the scene has no board, so it has no console"),
            _ => Diagnostic::error("the scene has several boards, so name one"),
        };
        Err(problem.suggest(name.unwrap_or_default(), self.boards()))
    }
}

impl Simulation {
    /// All that the board with this id has printed, with `\n` ending its lines. It only grows as a run goes on.
    pub fn console(&self, board: &str) -> &[u8] {
        let mut parts = self.model.electronics.parts.iter().zip(&self.state.electronics.parts);
        let found = parts.find(|(placed, _)| placed.id == board);
        found
            .and_then(|(placed, state)| dispatch!(&placed.part, state, |part, state| part.console(state)))
            .unwrap_or_default()
    }

    /// Writes each EEPROM that the scene keeps in a file. A replay writes nothing.
    pub fn keep_files(&self) -> Result<(), (PathBuf, io::Error)> {
        let parts = self.model.electronics.parts.iter().zip(&self.state.electronics.parts);
        let files = parts.filter_map(|(placed, state)| {
            dispatch!(&placed.part, state, |part, state| part.file_to_keep(state))
        });
        for (path, bytes) in files.filter(|_| !self.model.is_replay) {
            AtomicFile::replace(path, bytes).map_err(|error| (path.to_owned(), error))?;
        }
        Ok(())
    }
}
