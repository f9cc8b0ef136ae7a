//! A cloth among bodies.

use twinstep_sim::{Change, MechanicsCommand};

use crate::scenes::{ByName, start};
use crate::{G, assert_near, assert_restores, range};

#[test]
fn a_sheet_slides_v_squared_over_2_mu_g_on_the_floor() {
    let mut run =
        start("physics: {floor: true, friction: 0.4, cloths: [{id: c, size: [0.5, 0.5], vel: [2, 0, 0]}]}");
    assert_near(run.until("1s").get("c.point[0,0].x"), 4.0 / (2.0 * 0.4 * G), 0.005);
    // It started half inside the floor, and was not thrown out.
    assert_near(run.get("c.lowest"), 0.002, 1e-9);
}

#[test]
fn a_sheet_drapes_over_a_box_whose_edges_lie_between_its_points() {
    let mut run = start(
        "physics:
          bodies: [{id: box, kind: static, half: [0.225, 0.5, 0.225]}]
          cloths: [{id: c, size: [1, 1], pos: [-0.5, 0.55, -0.5], damping: 3}]",
    );
    assert_near(run.until("3s").get("c.point[10,10].y"), 0.502, 0.003);
    assert!(run.get("c.point[20,10].y") < 0.35 && run.get("c.point[20,10].x") > 0.225);
    assert!(run.get("c.stretch") < 0.01);
}

fn hammock(ball: &str, step: u32) -> String {
    format!(
        "physics:
          step_dt_ms: {step}
          bodies: [{{id: ball, {ball}, pos: [0.025, 0.5, 0.025]}}]
          cloths: [{{id: c, size: [1, 1], pos: [-0.5, 0, -0.5], damping: 2, pinned: [[0, 0], [20, 0], [0, 20], [20, 20]]}}]"
    )
}

#[test]
fn a_sheet_catches_a_heavy_ball_and_one_smaller_than_its_cells() {
    for (ball, radius) in [("radius: 0.1, mass: 2", 0.1), ("radius: 0.01, mass: 0.002", 0.01)] {
        for step in [1, 10] {
            let mut run = start(&hammock(ball, step));
            let (lowest, highest) = range(run.until("1.5s"), "ball.y", 500 / step);
            assert!(
                lowest > radius - 0.15 && highest < radius + 0.01,
                "{ball} at {step} ms: {lowest} {highest}"
            );
        }
    }
}

#[test]
fn a_weight_on_a_light_rope_swings_with_the_period_of_a_pendulum() {
    let mut run = start(
        "physics:
          bodies: [{id: bob, radius: 0.02, mass: 5, pos: [0, -1, 0], vel: [0.3, 0, 0]}]
          cloths:
            - {id: c, size: [1, 0], rot: [0, 0, -90 deg], mass: 0.05, pinned: [[0, 0]], attached: [{body: bob, points: [[20, 0]]}]}",
    );
    // It swings through 0.3 / ω, and is back in the middle after a period of 2.006 s.
    assert_near(range(&mut run, "bob.x", 2006).1, 0.3 / G.sqrt(), 0.002);
    assert_near(run.get("bob.x"), 0.0, 0.004);
    assert_near(run.get("bob.y"), -1.0, 0.01);
}

#[test]
fn a_hinged_arm_bears_the_weight_of_the_sheet_that_hangs_from_it() {
    let mut run = start(
        "physics:
          bodies: [{id: arm, half: [0.5, 0.01, 0.01], mass: 0.1, pos: [0.5, 0, 0], gravity_scale: 0}]
          constraints:
            - {id: hinge, type: hinge, body: arm, anchor: [0, 0, 0], axis: [0, 0, 1], spring: {stiffness: 100, damping: 2}}
          cloths:
            - {id: c, size: [0.4, 0.5], points: [9, 11], pos: [0.3, -0.02, 0], rot: [90 deg, 0, 0], mass: 0.6, damping: 5,
               attached: [{body: arm, rows: [0]}]}",
    );
    assert_near(run.until("3s").get("hinge.force"), 0.6 * G, 0.01);
    assert_near(run.get("arm.ext_load"), 0.6 * G, 0.01);
    // The sheet's middle is 0.5 m out and 0.27 m down, and tilts with the arm.
    assert_near(run.get("hinge.position"), -0.6 * G * 0.5 / (100.0 + 0.6 * G * 0.27), 1e-4);
}

#[test]
fn a_ball_thrown_into_a_loose_sheet_shares_its_momentum() {
    let mut run = start(
        "physics:
          gravity: [0, 0, 0]
          bodies: [{id: ball, radius: 0.1, mass: 0.3, pos: [0.25, 0.2, 0.25], vel: [0, -2, 0]}]
          cloths: [{id: c, size: [0.5, 0.5], points: [10, 10], mass: 0.2}]",
    );
    run.until("0.4s");
    let cloth: f64 = (0..100).map(|k| 0.002 * run.get(&format!("c.point[{},{}].vy", k % 10, k / 10))).sum();
    assert!(cloth < -0.1);
    assert_near(cloth + 0.3 * run.get("ball.vy"), -0.6, 0.006);
}

#[test]
fn a_sheet_rides_a_belt_at_its_speed() {
    let mut run = start(
        "physics:
          step_dt_ms: 10
          conveyors: [{id: belt, from: [0, 1, 0], to: [1, 1, 0], width: 1, speed: 0.6}, {id: next, from: [1, 1, 0], to: [4, 1, 0], width: 1, speed: 0.6}]
          cloths: [{id: c, size: [0.5, 0.5], points: [11, 11], pos: [0.1, 1, -0.25]}]",
    );
    // It slips by v² / 2 μ g as it gets up to speed.
    assert_near(run.until("3s").get("c.point[0,5].x"), 0.1 + 1.8 - 0.36 / G, 0.002);
    assert_near(run.get("c.point[10,5].vx"), 0.6, 1e-6);
}

#[test]
fn a_box_dropped_on_a_sheet_on_a_belt_rides_along_with_it() {
    for step in [1, 10] {
        let mut run = start(&format!(
            "physics:
              step_dt_ms: {step}
              conveyors: [{{id: belt, from: [0, 1, 0], to: [4, 1, 0], width: 1, speed: 0.5}}]
              bodies: [{{id: box, half: [0.1, 0.1, 0.1], pos: [0.5, 1.15, 0], mass: 3}}]
              cloths: [{{id: c, size: [0.6, 0.6], points: [13, 13], pos: [0.2, 1, -0.3]}}]"
        ));
        let (lowest, highest) = range(run.until("0.11s"), "box.y", 1000 / step);
        assert!(lowest > 1.103 && highest < 1.106, "at {step} ms it sank or hopped: {lowest} {highest}");
        assert_near(run.get("box.y"), 1.104, 0.001);
        assert_near(run.get("box.vx"), 0.5, 0.005);
        assert_near(run.get("box.x"), run.get("c.point[6,6].x"), 0.08);
        assert_near(run.get("c.lowest"), 1.002, 1e-6);
    }
}

#[test]
fn a_body_smaller_than_a_cell_rests_on_a_sheet_that_lies_on_the_floor() {
    let shapes =
        ["radius: 0.008", "half: [0.008, 0.008, 0.008]", "shape: cylinder, radius: 0.01, height: 0.016"];
    for (shape, step) in shapes.into_iter().flat_map(|shape| [(shape, 1), (shape, 10)]) {
        let mut run = start(&format!(
            "physics:
              floor: true
              step_dt_ms: {step}
              bodies: [{{id: part, {shape}, pos: [0.13, 0.03, 0.12], mass: 0.05}}]
              cloths: [{{id: c, size: [0.25, 0.25], points: [6, 6]}}]"
        ));
        let (lowest, highest) = range(run.until("0.5s"), "part.y", 200 / step);
        assert!(lowest > 0.0118 && highest < 0.0122, "{shape} at {step} ms: {lowest} {highest}");
    }
}

#[test]
fn a_box_slides_v_squared_over_2_mu_g_on_a_sheet_that_the_floor_grips() {
    let mut run = start(
        "physics:
          floor: true
          friction: 1
          bodies: [{id: box, half: [0.05, 0.02, 0.05], pos: [0.1, 0.024, 0.15], vel: [1.5, 0, 0], friction: 0.09}]
          cloths: [{id: c, size: [0.7, 0.3], points: [15, 7]}]",
    );
    assert_near(run.until("0.7s").get("box.x") - 0.1, 2.25 / (2.0 * 0.3 * G), 0.015);
}

#[test]
fn a_rough_box_takes_its_sheet_along_over_a_slippery_floor() {
    let mut run = start(
        "physics:
          floor: true
          friction: 0.04
          bodies: [{id: box, half: [0.08, 0.02, 0.08], mass: 3, pos: [0.1, 0.024, 0.1], vel: [1.5, 0, 0], friction: 1}]
          cloths: [{id: c, size: [0.2, 0.2], points: [6, 6], friction: 1}]
          contacts: [{a: c, b: floor, force_tag: weight}]",
    );
    // The sheet slides on the floor, at √(0.04 × 1).
    assert_near(run.until("1s").get("box.x") - 0.1, 2.25 / (2.0 * 0.2 * G), 0.015);
    assert_near(run.get("c.point[0,0].x"), run.get("box.x") - 0.1, 0.01);
    assert_near(run.get("weight") / (3.008 * G), 1.0, 0.01);
}

#[test]
fn the_corner_of_a_box_does_not_poke_into_a_cell() {
    // The cube stands on a corner, √3 half sides under its centre, and is pressed into a cell's middle.
    let mut run = start(
        "physics:
          gravity: [0, 0, 0]
          bodies: [{id: cube, kind: kinematic, half: [0.1, 0.1, 0.1], pos: [0.23, 0.18, 0.27], rot: [-0.6755, 0, 0.6755], vel: [0, -0.1, 0]}]
          cloths: [{id: c, size: [0.5, 0.5], points: [6, 6], stiffness: 200, damping: 5, pinned_rows: [0, 5]}]",
    );
    run.until("0.5s");
    let corners = [("2,2", 0.7 * 0.3), ("3,2", 0.3 * 0.3), ("2,3", 0.7 * 0.7), ("3,3", 0.3 * 0.7)];
    let under: f64 =
        corners.iter().map(|(point, share)| share * run.get(&format!("c.point[{point}].y"))).sum();
    assert_near(run.get("cube.y") - 0.1 * 3f64.sqrt() - under, 0.002, 0.0005);
}

#[test]
fn sheets_stay_whole_and_in_place_under_a_press_that_goes_on_into_the_floor() {
    // The press reaches the floor at 0.25 s, and is all under it at 1.25 s.
    for (layers, end) in [(1, "1.5s"), (3, "0.45s")] {
        let sheet = |i: u32| {
            format!(
                "{{id: c{i}, size: [0.5, 0.5], points: [16, 16], pos: [0, {}, 0]}}",
                0.003 + 0.005 * f64::from(i)
            )
        };
        let mut run = start(&format!(
            "physics:
  floor: true
  bodies: [{{id: press, kind: kinematic, half: [0.1, 0.1, 0.1], pos: [0.25, 0.15, 0.25], vel: [0, -0.2, 0]}}]
  cloths: [{}]",
            (0..layers).map(sheet).collect::<Vec<_>>().join(", ")
        ));
        for time in ["0.3s", end] {
            assert!(run.until(time).get("c0.stretch") < 0.01, "{layers} at {time}");
            assert_near(run.get("c0.point[7,7].x"), 0.5 * 7.0 / 15.0, 0.002);
        }
    }
}

#[test]
fn a_coarse_sheet_that_snags_on_a_peg_or_a_thin_shelf_makes_no_energy() {
    let mut random = twinstep_base::Random::new(1, "snag");
    for case in 0..40 {
        let [x, z] = [(); 2].map(|()| 0.1 * random.uniform() - 0.05);
        let half = ["0.025, 0.025, 0.025", "0.1, 0.002, 0.1"][case % 2];
        let mut run = start(&format!(
            "physics:
  step_dt_ms: 1
  friction: 1
  bodies:
    - {{id: snag, kind: static, half: [{half}], pos: [0, 0.42, 0.05]}}
    - {{id: weight, radius: 0.03, mass: 4, pos: [{x}, 0.77, {z}], vel: [0.4, -3, 0.4]}}
  cloths: [{{id: net, size: [0.6, 0.6], points: [5, 7], pos: [-0.3, 0.6, -0.3], mass: 0.2, pinned: [[0, 0], [4, 6]]}}]"
        ));
        let energy = run.get("physics.energy");
        assert!(range(&mut run, "physics.energy", 300).1 < energy + 0.05, "{case}");
    }
}

#[test]
fn a_light_body_that_is_wedged_under_a_loaded_sheet_is_not_thrown() {
    let mut run = start(
        "physics:
  step_dt_ms: 10
  floor: true
  bodies:
    - {id: heavy, shape: capsule, radius: 0.047, height: 0.134, mass: 4, friction: 1, restitution: 0.9,
       pos: [-0.081, 0.77, -0.097], rot: [-1.287, 1.567, -1.549], spin: [-7.687, -5.65, -4.936], vel: [-0.183, -1.168, 0.238]}
    - {id: light, shape: capsule, radius: 0.035, height: 0.117, mass: 0.05, friction: 0.5, restitution: 0, pos: [0, 0.42, 0.05]}
    - {id: shelf, kind: static, half: [0.259, 0.014, 0.282], pos: [0.11, 0.2, -0.042]}
  constraints: [{type: hinge, body: light, anchor: [-0.12, 0.42, 0.05], axis: [-0.374, -0.05, 1], break_force: 138.059}]
  cloths: [{id: net, size: [0.6, 0.6], points: [4, 7], pos: [-0.3, 0.6, -0.3], mass: 0.2, pinned: [[0, 0]]}]",
    );
    let energy = run.get("physics.energy");
    assert!(range(&mut run, "physics.energy", 30).1 < energy + 0.05);
}

#[test]
fn a_snag_that_takes_a_link_off_the_floor_makes_no_energy() {
    let mut run = start(
        "physics:
  step_dt_ms: 2
  floor: true
  bodies:
    - {id: a, radius: 0.033, mass: 0.3, friction: 0, restitution: 0.9,
       pos: [0.031, 0.77, 0.079], rot: [1.902, 0.415, 1.451], spin: [-6.284, -4.164, -7.327], vel: [0.356, -3.338, -0.356]}
    - {id: b, radius: 0.025, mass: 1, friction: 1, restitution: 0.5,
       pos: [-0.058, 1, 0.024], rot: [0.59, 0.866, 1.572], spin: [2.464, -7.737, -4.729], vel: [-0.1, -0.781, 0.219]}
    - {id: c, shapes: [{half: [0.029, 0.036, 0.024]}, {radius: 0.024, pos: [0.04, 0, 0]}], mass: 0.05, friction: 1, restitution: 0,
       pos: [0.041, 1.23, 0.085], rot: [-0.073, 1.122, 0.448], spin: [4.412, -6.636, 7.552], vel: [0.049, -2.361, -0.108]}
    - {id: d, shapes: [{half: [0.041, 0.038, 0.05]}, {radius: 0.05, pos: [0.04, 0, 0]}], mass: 0.05, friction: 0, restitution: 0.5,
       pos: [0.038, 1.46, -0.031], rot: [-1.134, -0.805, 1.067], spin: [3.564, -6.547, -3.68], vel: [0.44, -0.866, -0.013]}
    - {id: e, radius: 0.036, mass: 0.05, friction: 0.3, restitution: 0,
       pos: [0.034, 1.69, -0.033], rot: [1.677, 1.453, -0.58], spin: [-5.614, -6.189, 5.493], vel: [-0.297, -0.832, 0.111]}
    - {id: upper, shapes: [{half: [0.046, 0.018, 0.029]}, {radius: 0.029, pos: [0.04, 0, 0]}], mass: 0.3, friction: 0.3,
       restitution: 0, pos: [0, 0.42, 0.05]}
    - {id: lower, shape: capsule, radius: 0.047, height: 0.13, mass: 1, friction: 1, restitution: 0, pos: [0.24, 0.42, 0.05]}
    - {id: shelf, kind: static, half: [0.146, 0.013, 0.096], pos: [0.051, 0.2, -0.178]}
  constraints:
    - {type: slider, body: upper, anchor: [-0.12, 0.42, 0.05], axis: [0.603, 0.307, 1], friction: 0.02, limits: [-0.2, 0.3]}
    - {type: slider, body: lower, body2: upper, anchor: [0.12, 0.42, 0.05], axis: [-0.538, 0.77, 1], limits: [-0.2, 0.3]}
  cloths: [{id: net, size: [0.6, 0.6], points: [5, 7], pos: [-0.3, 0.6, -0.3], mass: 0.2}]",
    );
    let energy = run.get("physics.energy");
    assert!(range(&mut run, "physics.energy", 400).1 < energy + 0.05);
}

#[test]
fn a_light_chain_that_a_sheet_drags_into_another_posture_gains_no_energy() {
    let mut run = start(
        "physics:
  step_dt_ms: 10
  floor: true
  bodies:
    - {id: a, half: [0.059, 0.042, 0.019], mass: 0.3, friction: 0, restitution: 0.9,
       pos: [-0.065, 0.77, 0.086], rot: [-0.361, 1.228, 0.945], spin: [-6.457, -5.586, 2.724], vel: [0.087, -1.027, -0.297]}
    - {id: b, shapes: [{half: [0.019, 0.016, 0.026]}, {radius: 0.026, pos: [0.04, 0, 0]}], mass: 0.05, friction: 1, restitution: 0.9,
       pos: [0.087, 1, -0.096], rot: [1.714, -1.573, -0.782], spin: [-4.826, 6.954, -2.086], vel: [0.387, -0.292, 0.05]}
    - {id: c, shape: capsule, radius: 0.024, height: 0.068, mass: 0.3, friction: 0.3, restitution: 0.5,
       pos: [0.097, 1.23, -0.005], rot: [0.203, 1.456, 1.593], spin: [-6.086, 0.322, 5.213], vel: [-0.109, -3.491, 0.475]}
    - {id: d, shape: capsule, radius: 0.023, height: 0.081, mass: 4, friction: 0.3, restitution: 0,
       pos: [0.03, 1.46, 0.099], rot: [1.423, -0.204, 0.207], spin: [-5.308, -0.576, 7.999], vel: [0.126, -2.752, -0.144]}
    - {id: root, shape: cylinder, radius: 0.043, height: 0.11, mass: 0.05, friction: 1, restitution: 0, pos: [0, 0.42, 0.05]}
    - {id: middle, shape: cylinder, radius: 0.036, height: 0.054, mass: 0.05, friction: 1, restitution: 0, pos: [0.24, 0.42, 0.05]}
    - {id: tip, shapes: [{half: [0.047, 0.02, 0.046]}, {radius: 0.046, pos: [0.04, 0, 0]}], mass: 0.3, friction: 0.3,
       restitution: 0, pos: [0.48, 0.42, 0.05]}
  constraints:
    - {type: hinge, body: root, anchor: [-0.12, 0.42, 0.05], axis: [-0.641, 0.114, 1], friction: 0.02, break_force: 192.675}
    - {type: ball, body: middle, body2: root, anchor: [0.12, 0.42, 0.05]}
    - {type: hinge, body: tip, body2: middle, anchor: [0.36, 0.42, 0.05], axis: [-0.867, 0.724, 1], limits: [-0.2, 0.3]}
  cloths: [{id: net, size: [0.6, 0.6], points: [2, 4], pos: [-0.3, 0.6, -0.3], mass: 0.2}]",
    );
    let energy = run.get("physics.energy");
    assert!(range(&mut run, "physics.energy", 80).1 < energy + 0.05);
}

#[test]
fn a_bead_does_not_fall_through_a_cell_next_to_a_pin() {
    let mut run = start(
        "physics:
          bodies: [{id: bead, radius: 0.01, mass: 0.01, pos: [0.15, 0.05, 0.05]}]
          cloths: [{id: c, size: [0.3, 0.3], points: [4, 4], damping: 5, pinned_rows: [0, 3], pinned_columns: [0, 3]}]",
    );
    assert!(run.until("0.6s").get("bead.y") > -0.01);
}

fn picker(max_force: f64) -> String {
    format!(
        "physics:
  floor: true
  bodies: [{{id: cup, kind: kinematic, shape: cylinder, radius: 0.02, height: 0.04, pos: [0.225, 0.124, 0.225], vel: [0, -0.2, 0]}}]
  grippers: [{{id: suction, body: cup, on_tag: suck, max_force: {max_force}}}]
  cloths: [{{id: c, size: [0.5, 0.5], points: [11, 11], mass: 0.2, damping: 3}}]
inputs:
  - {{at: 0s, set: {{suck: true}}}}
  - {{at: 0.5s, set: {{cup.vy: 0.4}}}}
  - {{at: 2.5s, set: {{cup.vy: 0}}}}
  - {{at: 4s, set: {{suck: false}}}}"
    )
}

#[test]
fn a_gripper_lifts_a_sheet_feels_its_weight_and_drops_it() {
    let mut run = start(&picker(20.0));
    assert!(run.until("4s").get("c.lowest") > 0.3 && run.get("suction.holding") == 1.0);
    assert_near(run.get("suction.force"), 0.2 * G, 0.05);
    assert!(run.until("5s").get("c.lowest") < 0.01 && run.get("suction.holding") == 0.0);
}

#[test]
fn a_gripper_weaker_than_a_sheet_is_heavy_loses_it() {
    let mut run = start(&picker(1.0));
    assert_eq!(run.until("0.55s").get("suction.holding"), 1.0);
    assert!(run.until("3s").get("c.lowest") < 0.01 && run.get("suction.holding") == 0.0);
}

#[test]
fn a_hand_lifts_a_corner_and_drops_it() {
    let mut run =
        start("physics: {floor: true, cloths: [{id: c, size: [0.5, 0.5], points: [11, 11], damping: 2}]}");
    let hold = MechanicsCommand::HoldCloth { cloth: "c".into(), point: [0, 0], target: [0.0, 1.0, 0.0] };
    run.apply(Change::Mechanics(hold)).unwrap();
    assert_near(run.until("2s").get("c.point[0,0].y"), 1.0, 0.01);
    // It hangs by more than a side, and no more than its diagonal.
    assert!((0.28..0.5).contains(&run.get("c.lowest")));
    run.apply(Change::Mechanics(MechanicsCommand::LetGo)).unwrap();
    assert!(run.until("4s").get("c.point[0,0].y") < 0.1);
}

#[test]
fn a_run_restored_in_the_middle_of_a_catch_goes_on_with_the_same_bits() {
    assert_restores(&hammock("radius: 0.1", 1), "310ms", "450ms");
}
