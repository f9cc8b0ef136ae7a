//! Cloths against each other, and against themselves.

use twinstep_sim::Simulation;

use crate::scenes::{ByName, start};
use crate::{G, assert_near, assert_restores, mean_over, range};

/// One signal of every point of a cloth.
fn each(run: &Simulation, id: &str, [across, down]: [usize; 2], member: &str) -> Vec<f64> {
    (0..across * down)
        .map(|k| run.get(&format!("{id}.point[{},{}].{member}", k % across, k / across)))
        .collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// A hammock of 0.2 m cells or less, and something that weighs 0.1 kg above it.
fn hammock(points: usize, load: &str, physics: &str) -> String {
    let last = points - 1;
    format!(
        "physics:
          cloths:
            - {{id: net, size: [1, 1], points: [{points}, {points}], pos: [-0.5, 0, -0.5], damping: 4,
               pinned: [[0, 0], [{last}, 0], [0, {last}], [{last}, {last}]]}}
            - {{id: load, mass: 0.1, damping: 4, {load}}}
          contacts: [{{a: net, b: load, force_tag: weight}}]
          {physics}"
    )
}

#[test]
fn a_hammock_bears_a_sheet_or_a_rope_whatever_their_cells_and_the_step() {
    for (points, load, step) in [
        (15, "size: [0.4, 0.4], points: [9, 9], pos: [-0.2, 0.5, -0.2], rot: [0.1, 0.3, 0]", 1),
        (6, "size: [0.1, 0.1], points: [9, 9], pos: [-0.05, 0.5, -0.05]", 10),
        (21, "size: [0.4, 0.4], points: [2, 2], pos: [-0.2, 0.2, -0.2]", 1),
        (6, "size: [0.5, 0], points: [31, 1], pos: [-0.25, 0.5, 0.03]", 20),
        (15, "size: [0.5, 0], points: [3, 1], pos: [-0.25, 0.2, 0.03], vel: [0, -5, 0]", 1),
    ] {
        let mut run = start(&hammock(points, load, &format!("step_dt_ms: {step}")));
        let weight = mean_over(run.until("2s"), "weight", 400 / step);
        assert!((weight / (0.1 * G) - 1.0).abs() < 0.05, "{load}: {weight} N");
        assert!(run.get("load.lowest") > run.get("net.lowest") + 0.003, "{load}");
    }
}

#[test]
fn cloths_of_different_groups_pass_through_each_other() {
    let mut run =
        start(&hammock(6, "size: [0.4, 0.4], points: [5, 5], pos: [-0.2, 0.1, -0.2], group: 1", ""));
    assert!(run.until("1s").get("load.lowest") < -1.0);
}

#[test]
fn a_rope_hangs_over_another_that_it_crosses_between_their_points() {
    let mut run = start(
        "physics:
          cloths:
            - {id: line, size: [1, 0], points: [6, 1], pos: [-0.5, 0, 0], damping: 4, pinned: [[0, 0], [5, 0]]}
            - {id: rope, size: [0.9, 0], points: [10, 1], pos: [0.01, 0.2, 0.45], rot: [0, 90 deg, 0], damping: 4, friction: 1}
          contacts: [{a: rope, b: line, force_tag: weight}]",
    );
    assert_near(mean_over(run.until("3s"), "weight", 300), 0.09 * G, 0.02);
    // Its middle link lies across the line, and four hang on each side.
    assert_near(run.get("rope.lowest") - run.get("line.lowest"), -0.4, 0.05);
}

#[test]
fn sheets_that_start_in_one_place_pile_up_in_their_order_and_lie_still() {
    let mut run = start(
        "physics:
          floor: true
          cloths:
            - {id: a, size: [0.5, 0.5], points: [11, 11]}
            - {id: b, size: [0.5, 0.5], points: [11, 11]}
            - {id: c, size: [0.3, 0.3], points: [14, 9], pos: [0.1, 0, 0.1], thickness: 2 mm}",
    );
    run.until("1s");
    for (id, points, height) in [("a", [11, 11], 0.002), ("b", [11, 11], 0.006), ("c", [14, 9], 0.009)] {
        each(&run, id, points, "y").into_iter().for_each(|y| assert_near(y, height, 1e-4));
        each(&run, id, points, "vy").into_iter().for_each(|speed| assert_near(speed, 0.0, 1e-3));
    }
}

fn on_a_rug(keys: &str, physics: &str) -> Simulation {
    start(&format!(
        "physics:
          floor: true
          friction: 4
          cloths:
            - {{id: rug, size: [1, 0.4], points: [15, 7], mass: 1, friction: 0.4}}
            - {{id: mat, size: [0.2, 0.2], points: [6, 6], pos: [0.1, 0.006, 0.1], friction: 0.4, {keys}}}
          {physics}"
    ))
}

#[test]
fn a_sheet_slides_v_squared_over_2_mu_g_on_another_and_holds_on_a_slope() {
    let mut run = on_a_rug("vel: [2, 0, 0]", "");
    assert_near(run.until("0.7s").get("mat.point[0,0].x") - 0.1, 4.0 / (2.0 * 0.4 * G), 0.01);
    let mut run = on_a_rug("", "gravity: [3, -9, 0]");
    let before = run.until("0.2s").get("mat.point[0,0].x");
    assert_near(run.until("1.2s").get("mat.point[0,0].x"), before, 1e-4);
}

#[test]
fn sheets_that_strike_each_other_keep_their_momentum_and_gain_no_energy() {
    let mut run = start(
        "physics:
          gravity: [0, 0, 0]
          cloths:
            - {id: a, size: [0.5, 0.5], points: [8, 8], mass: 0.3, stiffness: 2000}
            - {id: b, size: [0.3, 0.3], points: [11, 11], pos: [0.05, 0.1, 0.1], rot: [0.2, 0, 0.1], mass: 0.1, vel: [1, -8, 0]}",
    );
    let energy = run.get("physics.energy");
    assert!(range(&mut run, "physics.energy", 200).1 < energy * (1.0 + 1e-9));
    let momentum = |member| {
        [0.3 * mean(&each(&run, "a", [8, 8], member)), 0.1 * mean(&each(&run, "b", [11, 11], member))]
    };
    let ([ax, bx], [ay, by]) = (momentum("vx"), momentum("vy"));
    assert_near(ax + bx, 0.1, 1e-9);
    assert_near(ay + by, -0.8, 1e-9);
    assert!(ay < -0.4, "it went through: {ay}");
}

#[test]
fn two_layers_catch_a_heavy_ball_and_stay_in_their_order() {
    let load = "size: [0.6, 0.6], points: [13, 13], pos: [-0.3, 0.01, -0.3]";
    let mut run =
        start(&hammock(15, load, "bodies: [{id: ball, radius: 0.1, mass: 2, pos: [0.02, 0.6, 0.01]}]"));
    assert!(run.until("2s").get("ball.y") > -0.05);
    assert!(run.get("load.lowest") > run.get("net.lowest"));
}

#[test]
fn a_box_rests_on_a_pile_on_a_belt_or_on_a_light_tray_and_rides_along() {
    for (tray, top, step) in [
        ("", 0.0, 1),
        ("", 0.0, 10),
        ("{id: tray, half: [0.3, 0.01, 0.3], pos: [0.2, 0.01, 0.2], mass: 0.5}", 0.02, 1),
    ] {
        let mut run = start(&format!(
            "physics:
              step_dt_ms: {step}
              conveyors: [{{id: belt, from: [-1, 0, 0.2], to: [4, 0, 0.2], width: 1, speed: 0.3}}]
              bodies: [{{id: box, half: [0.08, 0.05, 0.08], mass: 3, pos: [0.22, 0.12, 0.2]}}, {tray}]
              cloths:
                - {{id: a, size: [0.4, 0.4], points: [9, 9], pos: [0, {top}, 0]}}
                - {{id: b, size: [0.4, 0.4], points: [10, 8], pos: [0, {top}, 0]}}
                - {{id: c, size: [0.4, 0.4], points: [9, 9], pos: [0, {top}, 0]}}"
        ));
        let (lowest, highest) = range(run.until("0.4s"), "box.y", 200 / step);
        assert!(lowest > top + 0.0618 && highest < top + 0.0622, "{tray} at {step} ms: {lowest} {highest}");
        assert_near(run.get("box.vx"), 0.3, 0.003);
    }
}

#[test]
fn a_pile_that_a_press_has_squeezed_comes_back_in_its_order() {
    let mut run = start(
        "physics:
          floor: true
          bodies: [{id: press, kind: kinematic, half: [0.1, 0.02, 0.1], pos: [0.2, 0.052, 0.2], vel: [0, -0.2, 0]}]
          cloths:
            - {id: a, size: [0.4, 0.4], points: [9, 9]}
            - {id: b, size: [0.4, 0.4], points: [10, 9]}
            - {id: c, size: [0.4, 0.4], points: [9, 9]}
inputs: [{at: 110ms, set: {press.vy: 0}}, {at: 0.3s, set: {press.vy: 0.4}}]",
    );
    run.until("1s");
    for (id, points, height) in [("a", [9, 9], 0.002), ("b", [10, 9], 0.006), ("c", [9, 9], 0.01)] {
        each(&run, id, points, "y").into_iter().for_each(|y| assert_near(y, height, 5e-4));
    }
}

#[test]
fn a_slippery_rope_with_ten_kilograms_at_each_end_does_not_cut_through_another() {
    let mut run = start(
        "physics:
          friction: 0.02
          bodies: [{id: p, radius: 0.02, mass: 10, pos: [0.21, 0.02, 0.4]}, {id: q, radius: 0.02, mass: 10, pos: [0.21, 0.02, -0.4]}]
          cloths:
            - {id: a, size: [1, 0], pos: [-0.5, 0, 0], damping: 2, pinned: [[0, 0], [20, 0]]}
            - {id: b, size: [0.8, 0], pos: [0.21, 0.02, 0.4], rot: [0, 90 deg, 0], damping: 2,
               attached: [{body: p, points: [[0, 0]]}, {body: q, points: [[20, 0]]}]}",
    );
    assert_near(run.until("1s").get("p.y") + run.get("q.y"), -0.85, 0.05);
}

#[test]
fn a_sheet_folded_in_two_lies_on_itself_unless_told_not_to() {
    for (keys, height) in [("", 0.006), ("self_collision: false", 0.002)] {
        let mut run = start(&format!(
            "physics:
              floor: true
              friction: 1
              bodies: [{{id: bar, kind: kinematic, radius: 0.01, group: 1, pos: [0, 0.002, 0], vel: [0.25, 0.2, 0]}}]
              cloths: [{{id: c, size: [0.8, 0.1], points: [33, 3], damping: 5, attached: [{{body: bar, columns: [0]}}], {keys}}}]
inputs:
  - {{at: 0.5s, set: {{bar.vy: 0, bar.vx: 0.5}}}}
  - {{at: 1.3s, set: {{bar.vy: -0.19, bar.vx: 0.1}}}}
  - {{at: 1.8s, set: {{bar.vy: 0, bar.vx: 0}}}}"
        ));
        assert!(run.until("2.3s").get("c.point[5,1].x") > 0.4);
        assert_near(run.get("c.point[5,1].y"), height, 2e-4);
    }
}

#[test]
fn a_cloth_moves_the_same_beside_a_far_one_as_alone() {
    let run = |other: &str| {
        let sheet = "{id: c, size: [1, 1], points: [9, 9], pinned: [[0, 0]]}";
        start(&format!("physics: {{cloths: [{sheet}, {other}]}}")).until("0.5s").get("c.point[8,8].x")
    };
    assert_eq!(run(""), run("{id: far, size: [1, 0], pos: [5, 0, 0], stiffness: 1000 N, pinned: [[0, 0]]}"));
}

#[test]
fn a_hundred_sheets_in_one_place_stop_the_run_by_name() {
    let sheets: Vec<_> = (0..100).map(|k| format!("{{id: c{k}, size: [1, 1]}}")).collect();
    let stopped = start(&format!("physics: {{cloths: [{}]}}", sheets.join(", "))).step().unwrap_err();
    assert!(stopped.to_string().contains("start the cloths apart"), "{stopped}");
}

#[test]
fn a_run_restored_as_one_cloth_lands_on_another_goes_on_with_the_same_bits() {
    let scene = hammock(9, "size: [0.4, 0.4], points: [7, 7], pos: [-0.2, 0.1, -0.2], rot: [0.3, 0, 0]", "");
    ["40ms", "151ms", "233ms"].into_iter().for_each(|from| assert_restores(&scene, from, "350ms"));
}
