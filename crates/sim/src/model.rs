//! A loaded scene: everything about a machine that does not change while it runs.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use indexmap::IndexMap;
use twinstep_base::{Diagnostic, FileId, Sources, Time};

use crate::inputs::Input;
use crate::links::Links;
use crate::load::Bundle;
use crate::signals::{Slot, Wiring};
use crate::testing::Test;
use crate::{Options, electronics, mechanics, motion, plc, process};

/// A scene that has loaded. Any number of simulations can share one.
pub struct Model {
    pub(crate) path: PathBuf,
    pub(crate) options: Options,
    /// The names under `params:`.
    pub(crate) params: Vec<String>,
    pub(crate) tick: Time,
    pub(crate) duration: Time,
    pub(crate) plc: plc::Model,
    pub(crate) motion: motion::Model,
    pub(crate) mechanics: mechanics::Model,
    pub(crate) electronics: electronics::Model,
    pub(crate) process: process::Model,
    pub(crate) wiring: Wiring,
    /// The name by which each settable signal was first asked for.
    pub(crate) settable_names: Mutex<IndexMap<Slot, String>>,
    pub(crate) links: Links,
    pub(crate) inputs: Vec<Input>,
    pub(crate) tests: Vec<Test>,
    pub(crate) servers: crate::fieldbus::Servers,
    pub(crate) sources: Sources,
    pub(crate) source_paths: IndexMap<FileId, PathBuf>,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) bundle: Bundle,
    /// Whether its files came from a recording.
    pub(crate) is_replay: bool,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Model {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The greatest common divisor of all periods.
    pub fn tick(&self) -> Time {
        self.tick
    }

    /// How long the scene asks to run.
    pub fn duration(&self) -> Time {
        self.duration
    }

    /// How often to sample when nobody says: every tick, or as a netlist's `.tran` asks.
    pub fn sample_period(&self) -> Time {
        self.electronics.sample_period().unwrap_or(self.tick)
    }

    /// The checked Structured Text.
    pub fn project(&self) -> &twinstep_st::Project {
        &self.plc.project
    }

    pub fn tests(&self) -> &[Test] {
        &self.tests
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The texts that warnings, faults and failed tests point into.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Those of the sources that are files on disk.
    pub fn source_files(&self) -> impl Iterator<Item = (FileId, &Path)> {
        self.source_paths.iter().map(|(file, path)| (*file, path.as_path()))
    }

    /// Every file that the scene was built from, text or not.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}
