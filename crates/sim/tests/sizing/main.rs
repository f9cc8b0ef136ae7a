//! Drives, robots, motion blocks and sizing, against closed forms.

mod catalogue;
mod drives;
mod motion;
mod motors;
mod robots;
#[path = "../scenes/mod.rs"]
mod scenes;
mod windows;

use twinstep_sim::Simulation;
use twinstep_sim::sizing::{NoFigures, Sizer, SizingOptions, SizingReport, Window};

const G: f64 = 9.81;

/// A 10 kg table on a slider along `axis`, with a drive named `d` that has these keys.
fn table(axis: &str, drive: &str, more_bodies: &str) -> String {
    format!(
        "physics:
  bodies: [{{id: table, half: [0.5, 0.02, 0.5], mass: 10}}, {more_bodies}]
  constraints: [{{id: rail, type: slider, body: table, axis: {axis}, limits: [-9, 9]}}]
  drives: [{{id: d, joint: rail, {drive}}}]
"
    )
}

fn window(from: &str, to: &str) -> SizingOptions {
    let window = Window { from: from.parse().unwrap(), to: to.parse().unwrap(), cycle: None };
    SizingOptions { window, ..SizingOptions::default() }
}

fn try_size(mut simulation: Simulation, options: &SizingOptions) -> Result<SizingReport, NoFigures> {
    let mut sizer = Sizer::new(&simulation, options).unwrap();
    while simulation.time() < options.window.to + sizer.lookahead() {
        simulation.step().unwrap();
        sizer.observe(&simulation);
    }
    sizer.report()
}

fn size(yaml: &str, from: &str, to: &str) -> SizingReport {
    try_size(scenes::start(yaml), &window(from, to)).unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!(
        (found - expected).abs() <= share * expected.abs(),
        "{found} is not within {share} of {expected}"
    );
}
