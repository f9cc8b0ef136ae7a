//! Joints, their forces, and linkages.

use std::f64::consts::PI;

use twinstep_base::math::{cos, exp, sin};

use super::*;

#[test]
fn a_pendulum_released_from_level_keeps_its_period() {
    // 4 √(L/g) K(sin 45°).
    let period = 4.0 * (1.0 / G).sqrt() * 1.854_074_677_301_372;
    for joint in [
        "type: pin",
        "type: hinge, axis: [0, 0, 1]",
        "type: ball",
        "type: hinge, axis: [0, 0, 1], break_force: 1000",
    ] {
        let bob = format!(
            "bodies: [{{id: bob, radius: 0.001, pos: [1, 0, 0]}}]\nconstraints: [{{{joint}, body: bob, anchor: [0, 0, 0]}}]"
        );
        at_both_steps(&bob, |sim| {
            // It passes the bottom after ten and a quarter swings.
            let time = (10.25 * period * 100.0).round() / 100.0;
            let x = sim.until(&format!("{time}s")).get("bob.x");
            near(&format!("period of {joint}, s"), (time + x / (2.0 * G).sqrt()) / 10.25, period, 3e-4);
        });
    }
}

#[test]
fn a_double_pendulum_keeps_its_energy() {
    let arms = "
        bodies: [{id: upper, half: [0.25, 0.01, 0.01], pos: [0.25, 1, 0]}, {id: lower, half: [0.25, 0.01, 0.01], pos: [0.75, 1, 0]}]
        constraints:
        - {type: hinge, body: upper, anchor: [0, 1, 0], axis: [0, 0, 1]}
        - {type: hinge, body: lower, body2: upper, anchor: [0.5, 1, 0], axis: [0, 0, 1]}";
    at_both_steps(arms, |sim| {
        let energies = samples(sim, "physics.energy", 20.0);
        // Of the energy that it can turn into motion.
        near("energy band of a double pendulum over 20 s", spread(&energies) / G, 0.0, 0.01);
    });
}

#[test]
fn a_four_bar_linkage_stays_closed_and_keeps_its_energy() {
    let linkage = "
        bodies:
        - {id: left, half: [0.15, 0.01, 0.01], pos: [0.15, 0, 0]}
        - {id: bar, half: [0.01, 0.01, 0.01], pos: [0.3, 0, 0], mass: 2}
        - {id: right, half: [0.15, 0.01, 0.01], pos: [0.45, 0.3, 0]}
        constraints:
        - {type: hinge, body: left, anchor: [0, 0, 0], axis: [0, 0, 1]}
        - {type: hinge, body: bar, body2: left, anchor: [0.3, 0, 0], axis: [0, 0, 1]}
        - {id: closing, type: hinge, body: bar, body2: right, anchor: [0.6, 0.4, 0], axis: [0, 0, 1]}
        - {type: hinge, body: right, anchor: [0.1, 0.4, 0], axis: [0, 0, 1]}";
    at_both_steps(linkage, |sim| {
        near(
            "energy band of a four-bar over 20 s",
            spread(&samples(sim, "physics.energy", 20.0)) / (G * 0.9),
            0.0,
            0.015,
        );
        near("gap in the loop, m", highest(&samples(sim, "closing.error", 2.0)), 0.0, 5e-5);
    });
}

#[test]
fn a_sprung_door_rings_down_as_a_damped_oscillator() {
    let door = "
        bodies: [{id: door, half: [0.4, 1, 0.02], pos: [0.4, 1, 0], mass: 20}]
        constraints: [{id: hinge, type: hinge, body: door, anchor: [0, 1, 0], axis: [0, 1, 0], spring: {stiffness: 30, damping: 2, rest: 1}}]";
    at_both_steps(door, |sim| {
        let inertia: f64 = 20.0 * (0.64 / 3.0 + 0.0016 / 12.0);
        let (decay, rate) = (1.0 / inertia, (30.0 / inertia - 1.0 / (inertia * inertia)).sqrt());
        let angle = 1.0 - exp(-3.0 * decay) * (cos(3.0 * rate) + decay / rate * sin(3.0 * rate));
        near("door angle after 3 s, rad", sim.until("3s").get("hinge.position"), angle, 1e-3);
    });
}

#[test]
fn dry_friction_stops_a_slider_and_a_limit_stops_another() {
    let rails = "
        bodies: [{id: a, radius: 0.1, mass: 2, vel: [3, 0, 0]}, {id: b, radius: 0.1, pos: [0, 0, 1], mass: 50}]
        constraints:
        - {id: rough, type: slider, body: a, axis: [1, 0, 0], friction: 6}
        - {id: short, type: slider, body: b, axis: [0, 1, 0], limits: [-0.4, 0]}";
    at_both_steps(rails, |sim| {
        near("stopping distance, m", sim.until("2s").get("rough.position"), 1.5, 2e-3);
        near("at the limit, m", sim.get("short.position"), -0.4, 1e-6);
        near("load on the limit, N", sim.get("short.force"), 50.0 * G, 0.01);
    });
}

#[test]
fn a_stop_holds_a_joint_that_would_cross_all_its_travel_within_one_step() {
    for sign in [1.0, -1.0] {
        let shot = format!(
            "bodies: [{{id: bolt, half: [0.01, 0.01, 0.01], mass: 0.001}}]
constraints: [{{id: rail, type: slider, body: bolt, axis: [1, 0, 0], limits: [-0.05, 0.05]}}]
drives: [{{id: charge, joint: rail, effort: {}}}]",
            500.0 * sign
        );
        at_both_steps(&shot, |sim| {
            near("position, m", sim.until("10ms").get("rail.position"), 0.05 * sign, 1e-6);
        });
    }
}

#[test]
fn a_struck_slider_never_shows_more_energy_than_its_striker_brought() {
    let strike = "gravity: [0, 0, 0]
bodies: [{id: striker, radius: 0.05, pos: [-0.1123, 0, 0], vel: [5, 0, 0], restitution: 1}, {id: slide, radius: 0.05}]
constraints: [{id: rail, type: slider, body: slide, axis: [1, 0, 0]}]";
    let mut sim = start(&format!("step_dt_ms: 1\n{strike}"));
    for _ in 0..20 {
        sim.step().unwrap();
        assert!(sim.get("physics.energy") <= 12.5 * 1.005, "{} J", sim.get("physics.energy"));
    }
    near("a struck slider, m/s", sim.get("rail.velocity"), 5.0, 1e-3);
}

#[test]
fn a_gyroscope_precesses_at_m_g_l_over_i_omega() {
    let rate = G * 0.1 / (0.5 * 0.01 * 300.0);
    let top = format!(
        "bodies: [{{id: rotor, radius: 0.1, height: 0.01, pos: [0.1, 0, 0], rot: [0, 0, -90 deg], spin: [300, {rate}, 0], vel: [0, 0, {}]}}]
constraints: [{{type: ball, body: rotor, anchor: [0, 0, 0]}}]",
        -0.1 * rate
    );
    at_both_steps(&top, |sim| {
        let angle = twinstep_base::math::atan2(-sim.until("4s").get("rotor.z"), sim.get("rotor.x"));
        near("precession, rad/s", angle / 4.0, rate, 2e-3);
    });
}

#[test]
fn two_hinges_share_the_weight_of_a_door_and_bear_its_moment() {
    let door = "
        bodies: [{id: door, half: [0.4, 1, 0.02], pos: [0.4, 1, 0], mass: 30}]
        constraints: [{id: top, type: ball, body: door, anchor: [0, 1.8, 0]}, {id: bottom, type: ball, body: door, anchor: [0, 0.2, 0]}]";
    at_both_steps(door, |sim| {
        let each = 30.0 * G * (0.25f64 + 0.0625).sqrt();
        near("upper hinge, N", sim.until("1s").get("top.force"), each, 0.2);
        near("lower hinge, N", sim.get("bottom.force"), each, 0.2);
    });
}

#[test]
fn a_whirling_weight_breaks_its_tether_when_m_v_squared_over_r_passes_the_limit() {
    for (speed, breaks) in [(4.9, 0.0), (5.1, 1.0)] {
        let sling = format!(
            "gravity: [0, 0, 0]\nbodies: [{{id: stone, radius: 0.02, mass: 2, pos: [0.5, 0, 0], vel: [0, 0, {speed}]}}]
constraints: [{{id: cord, type: pin, body: stone, anchor: [0, 0, 0], break_force: 100}}]"
        );
        at_both_steps(&sling, |sim| {
            assert_eq!(sim.until("1s").get("cord.broken"), breaks);
            near("speed kept, m/s", sim.get("stone.speed"), speed, 2e-3);
        });
    }
}

#[test]
fn a_cardan_joint_and_a_joint_written_from_the_other_body_move_alike() {
    let swing = |joint: &str| {
        let bodies = "[{id: base, kind: static, radius: 0.01}, {id: bob, half: [0.1, 0.05, 0.02], pos: [0.3, -0.2, 0.2]}]";
        let mut sim =
            start(&format!("bodies: {bodies}\nconstraints: [{{id: j, {joint}, anchor: [0, 0, 0]}}]"));
        [sim.until("1s").get("bob.x"), sim.get("j.position")]
    };
    let [forward, backward] = ["body: bob, body2: base", "body: base, body2: bob"]
        .map(|ends| swing(&format!("type: hinge, axis: [0, 0, 1], {ends}")));
    near("place", backward[0], forward[0], 1e-9);
    near("angle", backward[1], -forward[1], 1e-9);
    let [in_tree, by_rows] = ["", ", break_force: 1e6"]
        .map(|more| swing(&format!("type: custom, free: [rx, rz], body: bob{more}")));
    near("cardan joint", by_rows[0], in_tree[0], 2e-3);
}

#[test]
fn a_joint_to_a_kinematic_body_is_carried_along() {
    let crane = "
        bodies: [{id: jib, kind: kinematic, half: [1, 0.05, 0.05], spin: [0, 1, 0]}, {id: load, radius: 0.1, pos: [1, -0.3, 0], vel: [0, 0, -1], spin: [0, 1, 0]}]
        constraints: [{id: hook, type: fixed, body: load, body2: jib}]";
    at_both_steps(crane, |sim| {
        near("carried round", sim.until("3s").get("load.x"), cos(3.0), 1e-5);
        near("force, N", sim.get("hook.force"), (G * G + 1.0).sqrt(), 0.01);
        near("heading", sim.until("4s").get("load.heading"), 4.0 - 2.0 * PI, 1e-5);
    });
}
