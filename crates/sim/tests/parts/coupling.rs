//! A motor between the circuit and the mechanics.

use proptest::prelude::*;
use twinstep_base::math::{exp, pow};

use crate::scenes::{ByName, start};
use crate::{near, scene};

/// A weightless wheel of this inertia on the hinge `NAME`.
fn wheel(name: &str, inertia: f64, x: f64, spin: f64) -> (String, String) {
    (
        format!(
            "{{id: {name}_wheel, radius: 0.01, pos: [{x}, 0, 0], inertia: [{inertia}, {inertia}, {inertia}], spin: [0, {spin}, 0]}}"
        ),
        format!("{{id: {name}, type: hinge, body: {name}_wheel, axis: [0, 1, 0]}}"),
    )
}

fn physics(wheels: &[(String, String)], more: &str) -> String {
    let (bodies, joints): (Vec<_>, Vec<_>) = wheels.iter().cloned().unzip();
    format!("physics: {{bodies: [{}], constraints: [{}, {more}]}}\n", bodies.join(", "), joints.join(", "))
}

#[test]
fn spinning_up_turns_half_the_batterys_energy_to_heat_however_light_the_rotor() {
    for inertia in [1e-9, 1e-7, 1e-5] {
        let parts = "parts:
  - {id: bat, use: battery, volts: 6, resistance: 0, capacity: 1000, pins: {plus: s, minus: 0}}
  - {id: key, use: button, resistance: 1e-5, pins: {a: s, b: m}}
  - {id: m, use: dc-motor, joint: a, resistance: 2, ke: 0.02, pins: {plus: m, minus: 0}}
inputs: [{at: 2ms, set: {key.pressed: true}}]";
        let mut run = start(&(physics(&[wheel("a", inertia, 0.0, 0.0)], "") + parts));
        let kinetic = 0.5 * inertia * 300.0 * 300.0;
        near(run.until("0.6s").get("m.speed"), 300.0, 0.05);
        near(run.get("bat.energy") / kinetic, 2.0, 0.01);
        near(run.get("m.heat") / kinetic, 1.0, 0.02);
    }
}

#[test]
fn an_open_motor_coasts_and_a_shorted_one_stops_as_e_to_the_minus_k2_t_over_jr() {
    let parts = "parts:
  - {id: key, use: button, resistance: 1, pins: {a: m, b: 0}}
  - {id: m, use: dc-motor, joint: a, resistance: 1, ke: 0.02, pins: {plus: m, minus: 0}}
inputs: [{at: 1s, set: {key.pressed: true}}]";
    let mut run = start(&(physics(&[wheel("a", 1e-5, 0.0, 100.0)], "") + parts));
    near(run.until("1s").get("m.speed"), 100.0, 0.25);
    near(run.get("v(m)"), 0.02 * run.get("m.speed"), 1e-3);
    near(run.until("1.05s").get("m.speed"), 100.0 * exp(-1.0), 0.15);
}

#[test]
fn a_generator_shares_its_momentum_with_a_motor() {
    let parts = "parts:
  - {id: g, use: dc-motor, joint: a, resistance: 1, inductance: 1 mH, ke: 0.05, pins: {plus: p, minus: q}}
  - {id: m, use: dc-motor, joint: b, resistance: 1, inductance: 1 mH, ke: 0.05, pins: {plus: p, minus: q}}";
    let mut run = start(&(physics(&[wheel("a", 3e-5, 0.0, 100.0), wheel("b", 1e-5, 1.0, 0.0)], "") + parts));
    near(run.until("0.5s").get("g.speed"), 75.0, 0.1);
    near(run.get("m.speed"), 75.0, 0.1);
}

#[test]
fn a_motor_chopped_out_of_step_with_the_tick_sees_the_mean_voltage() {
    for period in ["50u", "1m", "333.7u"] {
        let cards = format!("V1 m 0 PULSE(0 10 0 1n 1n {{0.3*{period}}} {period})");
        let parts = "parts: [{id: m, use: dc-motor, resistance: 2, inductance: 20 mH, ke: 0.05, inertia: 4e-5, pins: {plus: m, minus: 0}}]";
        near(start(&scene(&cards, parts)).until("0.3s").get("m.speed"), 3.0 / 0.05, 0.1);
    }
}

#[test]
fn a_step_of_ten_milliseconds_still_follows_the_exponential() {
    let physics = physics(&[wheel("a", 1e-4, 0.0, 0.0)], "").replace("{bodies", "{step_dt_ms: 10, bodies");
    let parts =
        "parts: [{id: m, use: dc-motor, joint: a, resistance: 2, ke: 0.05, pins: {plus: m, minus: 0}}]";
    near(
        start(&scene("V1 m 0 6", &(physics + parts))).until("80ms").get("m.speed"),
        120.0 * (1.0 - exp(-1.0)),
        0.1,
    );
}

#[test]
fn a_motor_pushes_back_on_its_mount() {
    let scene = scene(
        "V1 m 0 6",
        "physics: {gravity: [0, 0, 0], bodies: [{id: frame, radius: 0.001, mass: 0.01, inertia: [1e-3, 1e-3, 1e-3]}]}
parts: [{id: m, use: tt-motor, on: frame, pins: {plus: m, minus: 0}}]",
    );
    let mut run = start(&scene);
    assert!(run.until("0.3s").get("m.wheel.wz") < -20.0 && run.get("frame.wz") > 0.3);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// The load is behind a gear, where the motor cannot see its inertia.
    #[test]
    fn any_motor_and_load_follow_the_two_equations(powers in [-9.0..-4.0f64, -9.0..-3.0f64, -6.0..-1.5f64, -1.0..1.5f64]) {
        let ([own, load, henries, ohms], k) = (powers.map(|power| pow(10.0, power)), 0.03);
        let gear = "{type: gear, joint: a, joint2: b, teeth: [1, 1], mesh: belt}";
        let parts = format!(
            "parts: [{{id: m, use: dc-motor, joint: a, resistance: {ohms}, inductance: {henries}, ke: {k}, pins: {{plus: m, minus: 0}}}}]"
        );
        let physics = physics(&[wheel("a", own, 0.0, 0.0), wheel("b", load, 1.0, 0.0)], gear);
        let mut run = start(&scene("V1 m 0 PULSE(0 3 1.4m)", &(physics + &parts)));
        let (inertia, full, h) = (own + load, 3.0 / k, 1e-7);
        let (mut amperes, mut speed) = (0.0, 0.0);
        // Ringing faster than a step cannot be followed, but it must not grow.
        let is_resolved = k * k * 1e-6 / (henries * inertia) < 0.02 || ohms * ohms * inertia > 4.0 * henries * k * k;
        for tick in 1..=100 {
            for _ in 0..[0, 6_000, 10_000][(tick - 1).min(2)] {
                amperes = (henries * amperes + h * (3.0 - k * speed)) / (henries + h * ohms);
                speed += h * k * amperes / inertia;
            }
            run.step().unwrap();
            let allowed = if !is_resolved { 2.0 } else if tick < 6 { 0.3 } else { 0.04 };
            prop_assert!((run.get("m.speed") - speed).abs() <= allowed * full, "{} for {speed} at {tick}", run.get("m.speed"));
            prop_assert!((run.get("m.speed") - full).abs() <= 1.02 * full, "{} at {tick}", run.get("m.speed"));
        }
    }
}
