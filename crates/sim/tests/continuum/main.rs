//! Tanks and heat, cloth, and the compliant engine, through scenes.

mod cloth;
mod cloth_and_bodies;
mod cloth_and_sensors;
mod cloth_on_cloth;
mod compliant;
mod process;
mod refusals;
#[path = "../scenes/mod.rs"]
mod scenes;

use scenes::ByName;
use twinstep_sim::Simulation;

const G: f64 = 9.81;

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

/// The least and the most of a signal over the next `ticks`.
fn range(run: &mut Simulation, signal: &str, ticks: u32) -> (f64, f64) {
    let signal = run.model().signal(signal).unwrap();
    (0..ticks).fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), _| {
        run.step().unwrap();
        (least.min(run.number(signal)), most.max(run.number(signal)))
    })
}

/// The mean of a signal over the next `ticks`.
fn mean_over(run: &mut Simulation, signal: &str, ticks: u32) -> f64 {
    (0..ticks).map(|_| range(run, signal, 1).0).sum::<f64>() / f64::from(ticks)
}

/// A run that is restored at `from` into another ends with the same hash.
#[track_caller]
fn assert_restores(scene: &str, from: &str, to: &str) {
    let (mut first, mut second) = (scenes::start(scene), scenes::start(scene));
    let snapshot = first.until(from).snapshot();
    second.until("30ms").restore(&snapshot).unwrap();
    assert_eq!(first.until(to).hash(), second.until(to).hash());
}
