//! Scenes, signals, the tick, tests, recordings and sweeps, through the public API.

mod bad_input;
mod determinism;
mod inputs_and_links;
mod lockstep;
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
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../examples/two-pushers/cell.yaml")
}
