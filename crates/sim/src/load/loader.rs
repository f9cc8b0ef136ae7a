//! What every part of a scene is built with: files, problems, and requests for signals.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use twinstep_base::units::{self, Dimension};
use twinstep_base::{Diagnostic, FileId, Sources, Span, Time};

use super::{Bundle, LoadError};
use crate::Model;
use crate::scene::Written;
use crate::signals::Requests;
use crate::yaml::{Raw, Reader, Spanned};

/// Suggestions search all names, so a flood of problems would take quadratic time.
const MAX_PROBLEMS: usize = 200;

/// Building goes on after a problem, with a stand-in value, so that all problems are found in one run.
#[derive(Default)]
pub(crate) struct Loader {
    pub sources: Sources,
    /// Add to it through [`Loader::report`], unless an engine fills it.
    pub problems: Vec<Diagnostic>,
    pub reader: Reader,
    pub requests: Requests,
    pub(super) params: Vec<String>,
    pub seed: u64,
    /// The name and period of each PLC task, by priority.
    pub tasks: Vec<(String, Time)>,
    /// Whether the scene has a circuit or parts.
    pub has_electronics: bool,
    /// The files that a run replaces at its end.
    pub kept_files: indexmap::IndexSet<PathBuf>,
    /// The path of the scene, for what names a file from outside any file.
    pub(super) scene_path: PathBuf,
    pub(super) source_paths: IndexMap<FileId, PathBuf>,
    /// Every file that was asked for, and the source that it became if it is text.
    pub(super) files: IndexMap<PathBuf, Option<FileId>>,
    /// What has been read, or in a replay all that can be.
    pub(super) bundle: Bundle,
    pub(super) is_replay: bool,
    /// The test whose own `params` the scene is being loaded with.
    pub(super) only_test: Option<usize>,
}

impl Loader {
    /// Keeps `problem`, unless it merely follows from a mistake in the YAML that has its own message.
    pub fn report(&mut self, problem: Diagnostic) {
        if !self.reader.explains(&problem, &self.sources) {
            self.report_regardless(problem);
        }
    }

    pub(super) fn report_regardless(&mut self, problem: Diagnostic) {
        if !self.is_flooded() || (problem.is_error() && !self.has_errors()) {
            self.problems.push(problem);
        }
    }

    /// Whether further problems go unlisted, so that no time need be spent on their suggestions.
    pub fn is_flooded(&self) -> bool {
        self.problems.len() >= MAX_PROBLEMS
    }

    /// With one test's `params`, the others may name signals that do not exist.
    pub fn builds_test(&self, index: usize) -> bool {
        self.only_test.is_none_or(|only| only == index)
    }

    pub fn has_errors(&self) -> bool {
        self.problems.iter().any(Diagnostic::is_error)
    }

    pub fn read_raw<T: DeserializeOwned>(&mut self, raw: Raw) -> Option<T> {
        self.reader.read_raw(raw, &mut self.problems)
    }

    /// In SI units, or 0 after reporting why not.
    pub fn quantity(&mut self, written: &Spanned<Written>, dimension: Dimension) -> f64 {
        units::parse(&written.0, dimension).unwrap_or_else(|message| {
            self.report(Diagnostic::error(message).at(written.span));
            0.0
        })
    }

    /// A span whose text is exactly `text`, for a compiler to read and to point into.
    ///
    /// After quoting, folding or a parameter, the scene holds other characters: then it is in a copy
    /// that has the scene's name and stands on the same line.
    pub fn embed(&mut self, text: &Spanned<String>) -> Span {
        if let Some(at) = self.sources.slice(text.span).find(&text.value) {
            let start = text.span.start as usize + at;
            return Span::new(text.span.file, start..start + text.len());
        }
        let place = self.sources.locate(text.span);
        let padding = "\n".repeat(place.line - 1);
        let file = self.sources.add(place.file.to_owned(), format!("{padding}{text}"));
        Span::new(file, padding.len()..padding.len() + text.len())
    }

    pub(super) fn finish(mut self, model: Model) -> Result<Model, LoadError> {
        if self.has_errors() {
            return Err(self.into_error());
        }
        self.sort_problems();
        let files = self.files.into_keys().collect();
        Ok(Model {
            sources: self.sources,
            source_paths: self.source_paths,
            files,
            bundle: self.bundle,
            warnings: self.problems,
            ..model
        })
    }

    pub fn into_error(mut self) -> LoadError {
        self.sort_problems();
        self.blame_encoding();
        LoadError { problems: self.problems, sources: self.sources, files: self.files.into_keys().collect() }
    }

    /// Whatever a reader makes of a line with bytes that are not UTF-8, those are the likely cause.
    fn blame_encoding(&mut self) {
        for problem in self.problems.iter_mut().filter(|problem| problem.is_error()) {
            let Some(span) = problem.span.filter(|span| self.sources.is_lossy(span.file)) else { continue };
            let text = self.sources.text(span.file);
            let line =
                text[text.floor_char_boundary(span.start as usize)..].lines().next().unwrap_or_default();
            let marked = &line[..line.ceil_char_boundary(span.range().len() + 1)];
            if marked.contains(char::REPLACEMENT_CHARACTER)
                || problem.message.contains(char::REPLACEMENT_CHARACTER)
            {
                problem.help = Some("this file is in another encoding: save it as UTF-8".to_owned());
            }
        }
    }

    fn sort_problems(&mut self) {
        self.problems.sort_by_key(|problem| (problem.span.is_none(), problem.span));
        self.problems.dedup();
    }
}
