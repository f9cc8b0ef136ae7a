use parry3d_f64::math::{Pose, Vec3};

use crate::line::{Line, STEP, block, straight};

/// Moves the first block from `from` at a steady velocity.
fn drive(line: &mut Line, from: [f64; 3], velocity: [f64; 3], seconds: f64) {
    for step in 1..=(seconds / STEP).round() as u32 {
        let centre = Vec3::from(from) + Vec3::from(velocity) * STEP * f64::from(step);
        line.state.move_block(&line.model, 0, &Pose::from_translation(centre));
        line.run(STEP);
    }
}

#[test]
fn a_stopper_holds_a_queue_until_it_sinks_below_the_belt() {
    let stopper = block([2.01, 0.02, 0.0], [0.01, 0.02, 0.1]);
    let mut line = Line::new(&[straight([0.0, 0.0], [5.0, 0.0])], 1.0, vec![stopper]);
    (0..3).for_each(|place| _ = line.add([1.5 - 0.5 * f64::from(place), 0.0]));
    line.run(3.0);
    line.assert_at(2, [1.5, 0.0], 1e-8);
    drive(&mut line, [2.01, 0.02, 0.0], [0.0, -4.0, 0.0], 0.01);
    line.run(0.99);
    line.assert_at(2, [2.5, 0.0], 1e-8);
}

#[test]
fn a_bar_above_the_belt_stops_only_the_tall_parts() {
    let bar = block([2.01, 0.16, 0.0], [0.01, 0.01, 0.4]);
    let mut line = Line::new(&[straight([0.0, 0.0], [5.0, 0.0])], 1.0, vec![bar]);
    let (low, tall) = (line.add([1.0, 0.0]), line.add_block(block([0.5, 0.1, 0.0], [0.1; 3])));
    line.run(6.0);
    line.assert_at(low, [4.9, 0.0], 1e-8);
    line.assert_at(tall, [1.9, 0.0], 1e-8);
}

#[test]
fn a_pusher_moves_a_part_across_a_gap_onto_a_spur() {
    let belts = [straight([0.0, 0.0], [5.0, 0.0]), straight([2.0, 0.33], [2.0, 3.0])];
    let floor = block([0.0, -1.5, 0.0], [50.0, 0.5, 50.0]);
    let mut line = Line::new(&belts, 0.2, vec![block([2.0, 0.06, -0.35], [0.3, 0.04, 0.05]), floor]);
    let (pushed, next) = (line.add([1.9, 0.0]), line.add([0.5, 0.0]));
    drive(&mut line, [2.0, 0.06, -0.35], [0.0, 0.0, 1.0], 0.6);
    assert!(
        (line.at(pushed).z - 0.4).abs() < 0.003 && (line.at(pushed).y - 0.05).abs() < 1e-9,
        "{}",
        line.at(pushed)
    );
    drive(&mut line, [2.0, 0.06, 0.25], [0.0, 0.0, -1.0], 0.6);
    line.run(30.0);
    line.assert_at(pushed, [2.0, 2.9], 0.01);
    line.assert_at(next, [4.9, 0.0], 1e-8);
}

#[test]
fn a_part_pushed_along_a_table_pushes_the_next_and_that_one_drops_off_the_edge() {
    let pusher = block([-0.15, 0.06, 0.0], [0.05, 0.04, 0.1]);
    let (table, floor) =
        (block([0.0, -0.1, 0.0], [1.0, 0.1, 1.0]), block([0.0, -1.5, 0.0], [50.0, 0.5, 50.0]));
    let mut line = Line::new(&[], 0.0, vec![pusher, table, floor]);
    let (first, second) = (line.add([0.0, 0.0]), line.add([0.5, 0.0]));
    drive(&mut line, [-0.15, 0.06, 0.0], [1.0, 0.0, 0.0], 0.95);
    line.assert_at(first, [0.95, 0.0], 1e-6);
    assert!((line.at(second).y + 0.95).abs() < 1e-9, "{}", line.at(second));
}

#[test]
fn a_lift_takes_a_part_off_a_belt_and_sets_it_down_again() {
    let mut line =
        Line::new(&[straight([0.0, 0.0], [5.0, 0.0])], 0.0, vec![block([1.0, -0.03, 0.0], [0.2, 0.02, 0.2])]);
    let id = line.add([1.0, 0.0]);
    drive(&mut line, [1.0, -0.03, 0.0], [0.0, 0.5, 0.0], 1.0);
    line.set_speed(0, 1.0);
    line.run(1.0);
    assert!(line.at(id).distance(Vec3::new(1.0, 0.54, 0.0)) < 1e-6, "{}", line.at(id));
    drive(&mut line, [1.0, 0.47, 0.0], [0.0, -0.5, 0.0], 1.0);
    line.run(5.0);
    assert!(line.at(id).distance(Vec3::new(4.9, 0.05, 0.0)) < 1e-6, "{}", line.at(id));
}
