//! Against the SG90's figures: 0.1 s for 60°, 1.8 kg·cm and 650 mA when stalled.

use std::f64::consts::FRAC_PI_4;

use twinstep_sim::Simulation;

use crate::assert_near;
use crate::scenes::{self, ByName};

const STALL_TORQUE: f64 = 1.8 * 0.098_066_5;

fn start(pulse: &str, keys: &str, physics: &str) -> Simulation {
    scenes::start(&format!(
        "circuit:\n  text: |\n    * pulses\n    V1 s 0 PULSE(0 5 0 1n 1n {pulse} 20m)\n    V2 rail 0 5
parts: [{{id: servo, use: servo, pins: {{signal: s, vcc: rail}}, {keys}}}]\nphysics: {{{physics}}}"
    ))
}

/// A weight at 5 cm on a level arm, which can only go up.
fn lifting(torque: f64) -> Simulation {
    let physics = format!(
        "bodies: [{{id: arm, radius: 0.01, pos: [0.05, 0, 0], mass: {}}}],
         constraints: [{{id: hinge, type: hinge, body: arm, anchor: [0, 0, 0], axis: [0, 0, 1], limits: [0, 2]}}]",
        torque / (0.05 * 9.81)
    );
    start("2m", "joint: hinge", &physics)
}

#[test]
fn a_free_horn_turns_60_degrees_in_a_tenth_of_a_second_and_stops_within_its_dead_band() {
    let mut run = start("2.4m", "", "");
    let early = run.until("10ms").get("servo.angle");
    assert_near(run.until("110ms").get("servo.angle") - early, 60f64.to_radians(), 1e-6);
    assert_near(run.until("500ms").get("servo.angle"), 81f64.to_radians(), 0.451f64.to_radians());
    assert_near(-run.get("i(V2)"), 0.006, 1e-6);
}

#[test]
fn a_pulse_within_the_dead_band_moves_nothing() {
    assert_eq!(start("1.504m", "", "").until("100ms").get("servo.angle"), 0.0);
    assert!(start("1.52m", "", "").until("100ms").get("servo.angle") > 0.02);
}

#[test]
fn it_lifts_what_is_within_its_torque_and_stalls_under_more() {
    let mut light = lifting(0.3 * STALL_TORQUE);
    assert_near(light.until("1s").get("servo.angle"), FRAC_PI_4, 2f64.to_radians());
    let mut heavy = lifting(1.1 * STALL_TORQUE);
    heavy.until("200ms");
    assert_eq!((light.get("servo.stalled"), heavy.get("servo.stalled")), (0.0, 1.0));
    for (signal, value) in [("servo.angle", 0.0), ("servo.torque", STALL_TORQUE), ("i(V2)", -0.656)] {
        assert_near(heavy.get(signal), value, 1e-3);
    }
}
