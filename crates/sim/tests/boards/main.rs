#[allow(dead_code, reason = "the chip's own tests use the rest")]
#[path = "../../../avr/tests/chip/assembler.rs"]
mod assembler;
mod espruino;
#[path = "../scenes/mod.rs"]
mod scenes;
mod sensors;
mod servo;
mod sketches;
mod uno;

use std::sync::Arc;

use twinstep_sim::{Simulation, Verdict};

fn printed(simulation: &Simulation) -> String {
    String::from_utf8_lossy(simulation.console("board")).into()
}

fn warnings(simulation: &Simulation) -> String {
    simulation.report().warnings.join("\n")
}

/// For each test of the first file, why it failed.
fn failures(files: &[(&str, &str)]) -> Vec<Option<String>> {
    let model = Arc::new(scenes::load(files).unwrap_or_else(|error| panic!("{error}")));
    let run = |test| {
        let verdict: Verdict =
            twinstep_sim::Test::run(test, &mut Simulation::for_test(model.clone(), test).unwrap(), |_| {});
        verdict.explain(model.sources(), false)
    };
    model.tests().iter().map(run).collect()
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}
