//! Scenes that simple solvers get wrong.

use super::*;

fn assert_converged(sim: &Simulation) {
    assert_eq!(sim.get("physics.unconverged"), 0.0);
}

#[test]
fn a_pallet_of_two_tonnes_rests_on_three_parts_of_five_millimetres() {
    let feet = list(3, |i| {
        format!(
            "{{id: foot{i}, half: [2.5 mm, 2.5 mm, 2.5 mm], pos: [{}, 2.5 mm, {}], material: steel}}",
            [-0.3, -0.3, 0.6][i],
            [0.3, -0.3, 0.0][i]
        )
    });
    let pallet = "{id: pallet, half: [0.7, 0.2, 0.5], pos: [0, 0.205, 0], mass: 2 t}";
    at_both_steps(
        &format!(
            "floor: true\nbodies: [{feet}, {pallet}]\ncontacts: [{{a: foot2, b: pallet, force_tag: load}}]"
        ),
        |sim| {
            near("height of the pallet, m", sim.until("2s").get("pallet.y"), 0.205, 3e-4);
            near("load on one foot, N", sim.get("load"), 2000.0 * G / 3.0, 2.0);
            assert_converged(sim);
        },
    );
}

#[test]
fn cylinders_stack_end_on_end() {
    let cans = list(6, |i| {
        format!(
            "{{id: can{i}, radius: 0.1, height: 0.2, pos: [{}, {}, 0]}}",
            if i > 3 { 0.02 } else { 0.0 },
            0.1 + 0.2 * i as f64
        )
    });
    at_both_steps(&format!("floor: true\nsolver: {{sleep: false}}\nbodies: [{cans}]"), |sim| {
        near("top can, m", sim.until("2s").get("can5.y"), 1.1, 1e-5);
        near("its drift, m", sim.get("can5.x"), 0.02, 1e-5);
    });
}

/// Links of 50 mm and 10 g along a direction, and a load at the end.
fn chain(links: usize, [x, y]: [f64; 2], load: f64, joint: &str) -> String {
    let at = |along: f64| format!("[{}, {}, 0]", 0.05 * along * x, 0.05 * along * y);
    let mass = |i| if i + 1 == links { load } else { 0.01 };
    let bodies = list(links, |i| {
        format!("{{id: link{i}, radius: 0.01, pos: {}, mass: {}, group: {i}}}", at(i as f64 + 0.5), mass(i))
    });
    let parent = |i: usize| i.checked_sub(1).map_or(String::new(), |before| format!(", body2: link{before}"));
    let joints = list(links, |i| {
        format!("{{id: joint{i}, {joint}, body: link{i}{}, anchor: {}}}", parent(i), at(i as f64))
    });
    format!("bodies: [{bodies}]\nconstraints: [{joints}]")
}

#[test]
fn a_light_chain_holds_and_swings_a_heavy_load() {
    for joint in ["type: ball", "type: hinge, axis: [0, 0, 1]", "type: ball, break_force: 1e5"] {
        at_both_steps(&chain(20, [0.6, -0.8], 100.0, joint), |sim| {
            let heights = samples(sim, "link19.y", 3.0);
            near(&format!("lowest point with {joint}, m"), lowest(&heights), -0.975, 1e-3);
            near("height regained, m", highest(&heights[150..]), -0.78, 4e-3);
            near("greatest tension, N", highest(&samples(sim, "joint0.force", 1.0)), 100.2 * G * 1.4, 30.0);
        });
    }
}

#[test]
fn a_whipping_chain_keeps_its_energy_to_two_percent() {
    for joint in ["type: ball", "type: hinge, axis: [0, 0, 1]"] {
        at_both_steps(&chain(20, [1.0, 0.0], 0.01, joint), |sim| {
            let (energies, fall) = (samples(sim, "physics.energy", 2.0), 0.2 * G * 0.5);
            near("energy gained by a whip", highest(&energies).max(0.0) / fall, 0.0, 0.02);
            near("energy lost by it", lowest(&energies).min(0.0) / fall, 0.0, 0.02);
        });
    }
}

#[test]
fn a_flail_keeps_its_energy_as_its_bounces_whip_its_light_tail() {
    for y in (0..10).map(|k| 0.1 + 0.03 * f64::from(k)) {
        let top = y + 0.07;
        let flail = format!(
            "floor: true\nrestitution: 1\nfriction: 0
bodies: [{{id: arm, half: [0.05, 0.01, 0.01], mass: 1, pos: [0.12, {y}, 0]}}, {{id: head, radius: 0.04, mass: 4, pos: [0.36, {y}, 0]}},
    {{id: tail, half: [0.02, 0.01, 0.01], mass: 0.05, pos: [0.41, {top}, 0]}}]
constraints: [{{type: hinge, body: arm, anchor: [0, {y}, 0], axis: [0, 0, 1]}},
    {{type: hinge, body: head, body2: arm, anchor: [0.24, {y}, 0], axis: [0, 0, 1]}},
    {{type: hinge, body: tail, body2: head, anchor: [0.39, {top}, 0], axis: [0, 0, 1]}}]"
        );
        at_both_steps(&flail, |sim| {
            let energy = sim.get("physics.energy");
            let gain = highest(&samples(sim, "physics.energy", 0.5)) / energy - 1.0;
            near("energy gained by a flail", gain.max(0.0), 0.0, 0.01);
            near("share of it that is left", sim.get("physics.energy") / energy, 1.0, 0.02);
        });
    }
}

#[test]
fn a_driven_pallet_of_64_boxes_reads_m_a() {
    let boxes = list(64, |i| {
        let [x, y, z] = [i % 4, i / 16, i / 4 % 4].map(|k| 0.2 * k as f64);
        format!(
            "{{id: box{i}, half: [0.1, 0.05, 0.1], pos: [{}, {}, {}], mass: 2.5}}",
            x - 0.3,
            0.1 + 0.5 * y,
            z - 0.3
        )
    });
    let pallet = format!(
        "bodies: [{{id: pallet, half: [0.5, 0.05, 0.5], mass: 10}}, {boxes}]
constraints: [{{id: rail, type: slider, body: pallet, axis: [1, 0, 0]}}]
drives: [{{id: axis, joint: rail, speed: {{table: [[0.05, 0], [1.05, 2]]}}}}]"
    );
    at_both_steps(&pallet, |sim| {
        let efforts = samples(sim.until("100ms"), "axis.effort", 0.2);
        near("least effort, N", lowest(&efforts), 340.0, 0.5);
        near("greatest effort, N", highest(&efforts), 340.0, 0.5);
        assert_converged(sim);
    });
}

#[test]
fn a_load_that_statics_cannot_share_out_stays_steady() {
    let clamp = "
        floor: true
        solver: {sleep: false}
        bodies: [{id: box, half: [0.2, 0.1, 0.1], pos: [0, 0.1, 0], mass: 5}, {id: ram, half: [0.03, 0.02, 0.03], pos: [0.05, 0.22, 0]}]
        constraints:
        - {id: guide, type: slider, body: ram, axis: [0, -1, 0]}
        - {id: bolt, type: fixed, body: box, anchor: [-0.2, 0.1, 0], break_force: 1e5}
        drives: [{id: press, joint: guide, effort: 200}]
        contacts: [{a: box, b: floor, force_tag: on_floor}]";
    at_both_steps(clamp, |sim| {
        near(
            "wander of the bolt's force, N",
            spread(&samples(sim.until("500ms"), "bolt.force", 5.0)),
            0.0,
            0.05,
        );
        near("wander of the floor's, N", spread(&samples(sim, "on_floor", 2.0)), 0.0, 0.05);
    });
}

/// Its wheels come up to 4 and 8 rad/s.
fn robot(axle_friction: f64) -> String {
    let wheel = |id: &str, z: f64| {
        format!(
            "{{id: {id}, radius: 0.03, height: 0.025, pos: [0, 0.03, {z}], rot: [90 deg, 0, 0], mass: 0.03, friction: 1}}"
        )
    };
    format!(
        "floor: true
bodies:
- {{id: chassis, half: [0.08, 0.01, 0.05], pos: [-0.03, 0.04, 0], mass: 0.5}}
- {{id: caster, on: chassis, radius: 0.015, pos: [-0.06, -0.025, 0], mass: 0.01, friction: 0}}
- {}
- {}
constraints:
- {{id: left_axle, type: hinge, body: left, body2: chassis, axis: [0, 0, -1], friction: {axle_friction}}}
- {{id: right_axle, type: hinge, body: right, body2: chassis, axis: [0, 0, -1], friction: {axle_friction}}}
drives:
- {{id: left_motor, joint: left_axle, speed: {{table: [[0, 0], [0.5, 4]]}}, max_effort: 0.1}}
- {{id: right_motor, joint: right_axle, speed: {{table: [[0, 0], [0.5, 8]]}}, max_effort: 0.1}}",
        wheel("left", -0.07),
        wheel("right", 0.07)
    )
}

#[test]
fn a_robot_on_cylinder_wheels_turns_as_its_wheel_speeds_say() {
    at_both_steps(&robot(0.0), |sim| {
        near("rate of turn, rad/s", sim.until("2s").get("chassis.wy"), 0.03 * 4.0 / 0.14, 1e-3);
        assert_converged(sim);
    });
}

#[test]
fn a_robot_that_circles_steadily_spends_its_power_on_the_friction_of_its_axles() {
    at_both_steps(&robot(0.005), |sim| {
        let power = 4.0 * sim.until("2s").get("left_motor.effort") + 8.0 * sim.get("right_motor.effort");
        near("power, W", power, 0.005 * (4.0 + 8.0), 1e-4);
        assert_converged(sim);
    });
}

#[test]
fn the_drives_of_a_robot_that_runs_into_a_wall_stall_and_never_pass_their_limit() {
    let wall = "bodies:\n- {id: wall, kind: static, half: [0.01, 0.1, 1], pos: [0.2, 0.1, 0], friction: 0}";
    let weak = robot(0.0)
        .replace("bodies:", wall)
        .replace("0.5, 8", "0.5, 4")
        .replace("effort: 0.1", "effort: 0.02");
    let mut sim = start(&format!("step_dt_ms: 1\n{weak}"));
    for _ in 0..2500 {
        sim.step().unwrap();
        assert!(sim.get("left_motor.effort").abs() <= 0.02 * (1.0 + 1e-9), "at {}", sim.time());
    }
    near("effort at the wall, N·m", sim.get("left_motor.effort"), 0.02, 1e-9);
    near("speed there, rad/s", sim.get("left_axle.velocity"), 0.0, 1e-3);
}

#[test]
fn a_ladder_stands_only_if_the_floor_grips() {
    // Against a smooth wall, at 60°, it needs a friction of 1 / (2 tan 60°) = 0.289.
    for (friction, stands) in [(0.31, true), (0.27, false)] {
        let ladder = format!(
            "floor: true\nfriction: {friction}
bodies: [{{id: wall, kind: static, half: [0.1, 2, 1], pos: [0.61, 2, 0], friction: 0}},
  {{id: ladder, shape: capsule, radius: 0.01, height: 2.02, pos: [0, 0.8760254, 0], rot: [0, 0, -30 deg], mass: 10}}]"
        );
        at_both_steps(&ladder, |sim| assert_eq!(sim.until("2s").get("ladder.y") > 0.87, stands));
    }
}

#[test]
fn boxes_crushed_between_two_rams_stay_finite_and_in_place() {
    let press = "
        floor: true
        bodies: [{id: a, half: [0.25, 0.25, 0.25], pos: [-0.25, 0.25, 0]}, {id: b, half: [0.25, 0.25, 0.25], pos: [0.25, 0.25, 0]}]
        actuators:
        - {id: left, half: [0.25, 0.25, 0.25], pos: [-0.8, 0.25, 0], velocity: [1.5, 0, 0], stroke: 0.08, on_tag: go}
        - {id: right, half: [0.25, 0.25, 0.25], pos: [0.8, 0.25, 0], velocity: [-1.5, 0, 0], stroke: 0.08, on_tag: go}";
    for step in [1, 10] {
        let mut sim = scenes::start(
            &(scene(&format!("step_dt_ms: {step}\n{press}")) + "inputs: [{at: 0s, set: {go: true}}]"),
        );
        assert!(highest(&samples(&mut sim, "a.speed", 2.0)) < 1.6);
        near("height, m", sim.get("a.y"), 0.25, 0.01);
    }
}
