//! Tags, settable signals and the hand.

use twinstep_sim::{Change, MechanicsCommand};

use super::*;

#[test]
fn two_actuators_that_meet_set_their_contact_tag() {
    let rams = "
        actuators:
        - {id: a, half: [0.1, 0.1, 0.1], velocity: [1, 0, 0], on_tag: go}
        - {id: b, half: [0.1, 0.1, 0.1], pos: [0.705, 0, 0], velocity: [0, 1, 0], on_tag: stay}
        contacts: [{tag: crash, a: a, b: b}]";
    let mut sim = scenes::start(&(scene(rams) + "inputs: [{at: 0s, set: {go: true, stay: false}}]"));
    assert_eq!((sim.until("500ms").get("crash"), sim.until("510ms").get("crash")), (0.0, 1.0));
}

#[test]
fn a_sleeping_body_feels_new_gravity_a_new_mass_and_a_support_that_moves() {
    let table = "
        bodies: [{id: table, kind: kinematic, half: [1, 0.1, 1]}, {id: box, half: [0.1, 0.1, 0.1], pos: [0, 0.2, 0]}]
        contacts: [{a: box, b: table, force_tag: load}]";
    let inputs = "inputs: [{at: 1s, set: {physics.gravity.y: -2}}, {at: 2s, set: {box.mass: 4}}, {at: 3s, set: {table.vy: -9}}]";
    let mut sim = scenes::start(&(scene(table) + inputs));
    near("new gravity", sim.until("1.5s").get("load"), 2.0, 1e-3);
    near("new mass", sim.until("2.5s").get("load"), 8.0, 1e-3);
    near("falling", sim.until("4s").get("box.vy"), -2.0, 1e-6);
}

#[test]
fn a_faint_torque_still_turns_a_flywheel() {
    let wheel = "
        bodies: [{id: wheel, radius: 1, height: 0.1, mass: 2000}]
        constraints: [{id: axle, type: hinge, body: wheel, axis: [0, 1, 0]}]
        drives: [{id: motor, joint: axle, effort: 0.001}]";
    at_both_steps(wheel, |sim| {
        near("speed, urad/s", 1e6 * sim.until("10s").get("axle.velocity"), 10.0, 1e-6)
    });
}

#[test]
fn a_hand_lifts_a_body_and_lets_it_keep_its_speed() {
    let mut sim =
        start("floor: true\nbodies: [{id: box, half: [0.1, 0.1, 0.1], pos: [0, 0.1, 0], mass: 50}]");
    for frame in 0..100 {
        let target = [0.02 * f64::from(frame), 1.0, 0.0];
        sim.apply(Change::Mechanics(MechanicsCommand::Hold {
            body: "box".into(),
            point: [0.0; 3],
            target,
            rotation: None,
        }))
        .unwrap();
        samples(&mut sim, "box.y", 0.01);
    }
    near("held height", sim.get("box.y"), 1.0, 1e-3);
    sim.apply(Change::Mechanics(MechanicsCommand::LetGo)).unwrap();
    near("thrown", sim.until("1.1s").get("box.vx"), 2.0, 0.25);
}
