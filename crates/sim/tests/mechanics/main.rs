//! Bodies and joints, each against a closed form. With `--nocapture`, every comparison is printed.

#[path = "../scenes/mod.rs"]
mod scenes;

mod bad_input;
mod bodies;
mod contact;
mod gears;
mod hard_scenes;
mod heaps;
mod joints;
mod meshes;
mod signals;

use scenes::ByName;
use twinstep_base::Time;
use twinstep_sim::Simulation;

const G: f64 = 9.81;

/// Runs `check` on a scene at a 1 ms step and at a 10 ms step. `physics` is what stands under that key.
fn at_both_steps(physics: &str, check: impl Fn(&mut Simulation)) {
    for step in [1, 10] {
        println!("at {step} ms");
        check(&mut start(&format!("step_dt_ms: {step}\n{physics}")));
    }
}

fn scene(physics: &str) -> String {
    let indent = physics
        .lines()
        .skip(1)
        .find(|line| !line.trim().is_empty())
        .map_or(0, |line| line.len() - line.trim_start().len());
    let lines = physics.lines().map(|line| {
        line.strip_prefix(&" ".repeat(indent)).filter(|rest| !rest.starts_with('{')).unwrap_or(line)
    });
    lines.fold("physics:\n".to_owned(), |text, line| text + "  " + line + "\n")
}

fn start(physics: &str) -> Simulation {
    scenes::start(&scene(physics))
}

#[track_caller]
fn near(what: &str, found: f64, exact: f64, tolerance: f64) {
    println!("  {what}: {found:.7} against {exact:.7}, off by {:.1e}", found - exact);
    assert!((found - exact).abs() <= tolerance, "{what}: {found} is not within {tolerance} of {exact}");
}

/// The values of a signal every 10 ms, from now on for some seconds.
fn samples(simulation: &mut Simulation, signal: &str, seconds: f64) -> Vec<f64> {
    let next = |_| {
        simulation.run_until(simulation.time() + Time::from_millis(10)).unwrap();
        simulation.get(signal)
    };
    (0..(seconds * 100.0).round() as usize).map(next).collect()
}

fn highest(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}

fn lowest(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::INFINITY, f64::min)
}

fn spread(values: &[f64]) -> f64 {
    highest(values) - lowest(values)
}

/// One line of a YAML list for each number.
fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}
