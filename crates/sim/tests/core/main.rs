//! Scenes, signals, the tick, tests, recordings and sweeps, through the public API.

mod bad_input;
mod determinism;
mod inputs_and_links;
mod kept;
mod lockstep;
mod manual;
mod plc_sources;
mod reading;
mod recordings;
mod registers;
#[path = "../scenes/mod.rs"]
mod scenes;
mod sweeps;
mod verdicts;

use std::path::PathBuf;

fn two_pushers() -> PathBuf {
    kept::root().join("examples/two-pushers/cell.yaml")
}
