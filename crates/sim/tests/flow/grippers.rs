use twinstep_sim::Simulation;

use crate::scenes::{ByName, start};
use crate::{G, assert_near};

/// A cup that rests on a carton sucks from the start, and rises 0.5 m at 0.25 m/s from 0.5 s on.
fn lifting(mass: f64, step: u32, more_inputs: &str) -> Simulation {
    start(&format!(
        "physics:
  floor: true
  step_dt_ms: {step}
  bodies: [{{id: carton, half: [0.1, 0.05, 0.1], pos: [0, 0.05, 0], mass: {mass}}}]
  actuators: [{{id: cup, radius: 0.03, height: 0.04, pos: [0, 0.12, 0], on_tag: up, velocity: [0, 0.25, 0], stroke: 0.5}}]
  grippers: [{{id: vacuum, body: cup, on_tag: suck, max_force: 100, holding_tag: held}}]
inputs: [{{at: 0s, set: {{suck: true}}}}, {{at: 0.5s, set: {{up: true}}}}, {more_inputs}]"
    ))
}

#[test]
fn a_cup_lifts_a_carton_through_the_jerk_of_the_start_and_bears_its_weight() {
    for step in [1, 10] {
        let mut run = lifting(2.0, step, "");
        assert_near(run.until("4s").get("carton.y"), 0.55, 1e-3);
        assert_near(run.get("vacuum.force"), 2.0 * G, 0.01);
        assert_eq!(run.get("held"), 1.0);
    }
}

#[test]
fn a_carton_that_is_too_heavy_stays_on_the_floor() {
    for (step, mass) in [(1, 10.5), (10, 10.5), (1, 50.0)] {
        let mut run = lifting(mass, step, "");
        let highest = (50..100).map(|at| run.until(&format!("{at}0ms")).get("carton.y")).fold(0.0, f64::max);
        assert!(highest < 0.056 && run.get("held") == 0.0, "{highest}");
    }
}

#[test]
fn a_part_that_a_cup_drags_into_a_wall_comes_off_and_is_not_thrown() {
    for step in [1, 10] {
        let mut run = start(&format!(
            "physics:
  step_dt_ms: {step}
  floor: true
  bodies:
    - {{id: part, half: [0.05, 0.05, 0.05], pos: [0, 0.05, 0], mass: 0.05}}
    - {{id: wall, kind: static, half: [0.05, 0.04, 0.2], pos: [0.2, 0.04, 0]}}
    - {{id: cup, kind: kinematic, radius: 0.03, height: 0.04, pos: [0, 0.12, 0]}}
  grippers: [{{id: vacuum, body: cup, on_tag: suck, max_force: 20}}]
inputs: [{{at: 0s, set: {{suck: true}}}}, {{at: 0.1s, set: {{cup.vx: 0.5}}}}]"
        ));
        let fastest = (1..60).map(|at| run.until(&format!("{at}0ms")).get("part.speed")).fold(0.0, f64::max);
        assert!((0.49..0.75).contains(&fastest), "{fastest}");
        assert_eq!(run.get("vacuum.holding"), 0.0);
        assert_near(run.get("part.x"), 0.1, 0.02);
    }
}

#[test]
fn a_carton_falls_freely_when_the_cup_is_off_or_leaks() {
    for change in ["suck: false", "vacuum.max_force: 0", "vacuum.max_force: 10"] {
        let mut run = lifting(2.0, 1, &format!("{{at: 3s, set: {{{change}}}}}"));
        assert_near(run.until("3.2s").get("carton.y"), 0.55 - 0.5 * G * 0.04, 0.006);
        assert_eq!(run.get("held"), 0.0);
    }
}

#[test]
fn a_cup_whose_stroke_ends_at_the_face_of_a_resting_carton_takes_it() {
    for (stroke, lifted) in [(0.02, 0.02), (0.019, 0.0)] {
        let mut run = start(&format!(
            "physics:
  floor: true
  bodies: [{{id: carton, half: [0.1, 0.05, 0.1], pos: [0, 0.05, 0]}}]
  actuators: [{{id: cup, radius: 0.03, height: 0.04, pos: [0, 0.14, 0], on_tag: down, velocity: [0, -0.2, 0], stroke: {stroke}, returns: true}}]
  grippers: [{{id: vacuum, body: cup, on_tag: suck, max_force: 100}}]
inputs: [{{at: 0.5s, set: {{down: true}}}}, {{at: 1s, set: {{suck: true}}}}, {{at: 1.5s, set: {{down: false}}}}]"
        ));
        assert_near(run.until("2s").get("carton.y"), 0.05 + lifted, 1e-4);
    }
}
