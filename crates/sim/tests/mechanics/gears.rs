//! Gears and racks.

use super::*;

/// Discs on upright hinges, by name, place along X and moment of inertia.
fn disc(id: &str, x: f64, inertia: f64) -> String {
    format!(
        "{{id: {id}, radius: 0.01, height: 0.01, pos: [{x}, 0, 0], inertia: [{inertia}, {inertia}, {inertia}]}}"
    )
}

#[test]
fn gears_pass_torque_and_inertia_both_ways() {
    for (driven, acceleration) in
        [("input", 1.0 / (0.01 + 0.32 / 16.0)), ("output", -0.25 / (0.01 + 0.32 / 16.0))]
    {
        let train = format!(
            "bodies: [{}, {}]
constraints:
- {{id: input, type: hinge, body: small, axis: [0, 1, 0]}}
- {{id: output, type: hinge, body: large, axis: [0, 1, 0]}}
- {{type: gear, joint: input, joint2: output, teeth: [15, 60]}}
drives: [{{id: motor, joint: {driven}, effort: 1}}]",
            disc("small", 0.0, 0.01),
            disc("large", 0.1, 0.32)
        );
        at_both_steps(&train, |sim| {
            near("geared speed after 1 s, rad/s", sim.until("1s").get("input.velocity"), acceleration, 1e-4)
        });
    }
}

#[test]
fn a_planetary_gear_with_a_fixed_ring_reduces_by_one_plus_ring_over_sun() {
    let gearbox = format!(
        "bodies: [{}, {}, {}, {{id: ring, kind: static, radius: 0.01, pos: [0, 1, 0]}}]
constraints:
- {{id: input, type: hinge, body: sun, axis: [0, 1, 0]}}
- {{id: output, type: hinge, body: arm, axis: [0, 1, 0]}}
- {{id: pin, type: hinge, body: planet, body2: arm, axis: [0, 1, 0]}}
- {{id: housing, type: fixed, body: ring}}
- {{type: gear, joint: input, joint2: pin, teeth: [20, 30]}}
- {{type: gear, joint: pin, joint2: housing, teeth: [30, 80], mesh: internal}}
drives: [{{id: motor, joint: input, speed: 10}}]",
        disc("sun", 0.0, 0.001),
        disc("arm", 0.0, 0.01).replace("pos: [0, 0", "pos: [0, 0.1"),
        disc("planet", 0.05, 0.001)
    );
    at_both_steps(&gearbox, |sim| {
        near("carrier, rad", sim.until("2s").get("output.position"), 20.0 / 5.0, 1e-5)
    });
}

#[test]
fn a_gear_under_load_reports_its_torque_and_strips_above_its_limit() {
    for (mass, breaks) in [(2.0, 0.0), (3.0, 1.0)] {
        let winch = format!(
            "bodies: [{}, {{id: load, radius: 0.01, pos: [1, 0, 0], mass: {mass}}}]
constraints:
- {{id: axle, type: hinge, body: drum, axis: [0, 1, 0]}}
- {{id: rail, type: slider, body: load, axis: [0, 1, 0]}}
- {{id: teeth, type: rack, joint: axle, joint2: rail, radius: 0.05, break_force: 1.2}}
drives: [{{id: brake, joint: axle, position: 0}}]",
            disc("drum", 0.0, 0.01)
        );
        at_both_steps(&winch, |sim| {
            assert_eq!(sim.until("1s").get("teeth.broken"), breaks);
            near("torque at the pinion, N·m", sim.get("teeth.force"), (1.0 - breaks) * mass * G * 0.05, 1e-4);
        });
    }
}
