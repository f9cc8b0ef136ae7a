//! A cloth on its own.

use twinstep_base::math;

use crate::scenes::{ByName, start};
use crate::{G, assert_near, range};

fn cloth(keys: &str, physics: &str) -> String {
    format!("physics: {{cloths: [{{id: c, {keys}}}], {physics}}}\n")
}

#[test]
fn a_sheet_falls_as_a_stone_does_and_takes_a_change_of_gravity_in_its_stride() {
    let inputs = "inputs: [{at: 1s, set: {physics.gravity.y: 0, physics.gravity.z: 4}}]";
    let mut run = start(&(cloth("size: [1, 1], points: [7, 4]", "") + inputs));
    assert_near(run.until("1s").get("c.lowest"), -G / 2.0, 1e-9);
    assert_near(run.until("2s").get("c.point[6,3].y"), -1.5 * G, 0.005);
    assert_near(run.get("c.point[6,3].z"), 3.0, 0.003);
}

#[test]
fn damping_sets_the_same_terminal_speed_at_any_step() {
    for step in [0.1, 1.0, 20.0] {
        let mut run =
            start(&cloth("size: [1, 1], points: [3, 3], damping: 5", &format!("step_dt_ms: {step}")));
        assert_near(run.until("3s").get("c.point[1,1].vy"), -G / 5.0, 0.006);
    }
}

#[test]
fn an_elastic_rope_stretches_by_half_its_weight_over_its_stiffness_at_any_step() {
    let rope = "size: [1, 0], rot: [0, 0, -90 deg], mass: 1, stiffness: 100 N, damping: 20, pinned: [[0, 0]]";
    for step in [0.1, 1.0, 20.0] {
        let mut run = start(&cloth(rope, &format!("step_dt_ms: {step}")));
        assert_near(run.until("3s").get("c.lowest"), -1.0 - G / 200.0, 2e-4);
    }
}

#[test]
fn a_stiff_rope_and_a_stiff_strip_sag_as_cantilevers() {
    // Clamped between its first two points, each is 0.505 m long with the half link beyond its last. δ = w L⁴ / 8 B.
    let sag = G * 0.1 / 0.52 * math::pow(0.5, 4.0) / (8.0 * 0.5);
    for shape in
        ["size: [0.51, 0], points: [52, 1], bending: 0.5", "size: [0.51, 0.1], points: [52, 2], bending: 5"]
    {
        let mut run = start(&cloth(&format!("{shape}, mass: 0.1, damping: 30, pinned_columns: [0, 1]"), ""));
        assert_near(-run.until("1s").get("c.lowest") / sag, 1.0, 0.1);
    }
}

#[test]
fn a_slack_rope_hangs_in_a_catenary() {
    // With c = 0.5, a span of 1 m takes a length of 2 c sinh(1) and sags by c (cosh(1) − 1).
    let rope = format!(
        "size: [{}, 0], points: [61, 1], max_stretch: 0.05%, damping: 4, pinned: [[0, 0], [60, 0]]",
        math::sinh(1.0)
    );
    let mut run = start(&(cloth(&rope, "") + "inputs: [{at: 0s, set: {'c.point[60,0].x': 1}}]"));
    assert_near(run.until("6s").get("c.lowest"), -0.5 * (math::cosh(1.0) - 1.0), 0.001);
}

#[test]
fn a_64_by_64_sheet_hung_by_two_corners_stretches_under_one_percent() {
    let mut run = start(&cloth(
        "size: [1, 1], points: [64, 64], damping: 4, pinned: [[0, 0], [63, 0]]",
        "step_dt_ms: 20",
    ));
    assert!(range(run.until("3s"), "c.stretch", 50).1 < 0.01);
    assert_near(run.get("c.lowest"), -1.0, 0.02);
}

#[test]
fn a_rope_tears_above_its_strength_and_not_below() {
    let rope = "size: [1, 0], rot: [0, 0, -90 deg], mass: 0.1, strength: 50 N, damping: 20, pinned: [[0, 0]], \
        forces: [{point: [20, 0], force: [0, {table: [[0, 0], [6, -60]]}, 0]}]";
    let mut run = start(&cloth(rope, ""));
    assert_eq!(run.until("4.7s").get("c.torn"), 0.0);
    assert!(run.until("5.1s").get("c.torn") >= 1.0);
    assert!(run.until("6s").get("c.lowest") < -2.0 && run.get("c.stretch") < 0.02);
}

#[test]
fn a_flat_sheet_falls_through_still_air_at_the_speed_where_drag_is_its_weight() {
    let mut run = start(&cloth("size: [1, 1], points: [5, 5], mass: 0.2, wind: [0, 0, 0]", ""));
    // Form drag 1.2 and skin drag 0.08, in air of 1.2 kg/m³.
    assert_near(run.until("2s").get("c.point[2,2].vy"), -(0.2 * G / (0.6 * 1.28)).sqrt(), 0.01);
}
