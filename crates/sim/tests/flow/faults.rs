use crate::scenes::{ByName, start};
use crate::{ENGINES, assert_near, on_belt};

const EYE: &str = "bodies: [{id: box, half: [0.1, 0.05, 0.1], pos: [0.505, 1.05, 0], vel: [1, 0, 0]}]
sensors: [{tag: eye, min: [1, 0, -1], max: [1.2, 2, 1]}]";

#[test]
fn a_late_sensor_shows_the_same_pulse_later_and_a_stuck_one_none() {
    let pulse = |inputs: &str| {
        let mut run = on_belt("rigid", 1.0, EYE, inputs);
        let on: Vec<u32> =
            (1..150).filter(|step| run.until(&format!("{step}0ms")).get("eye") == 1.0).collect();
        on.first().copied().zip(on.last().copied())
    };
    assert_eq!(pulse(""), Some((50, 69)));
    assert_eq!(pulse("{at: 0s, set: {eye.delay: 300ms}}"), Some((80, 99)));
    assert_eq!(pulse("{at: 0s, force: {eye: false}}"), None);
}

#[test]
fn a_slipping_belt_falls_behind_its_encoder() {
    for engine in ENGINES {
        let mut run = on_belt(engine, 1.0, EYE, "{at: 1s, set: {belt.slip: 0.25}}");
        assert_near(run.until("3s").get("belt.encoder") - run.get("belt.travel"), 0.5, 1e-9);
        assert_near(run.get("box.x"), 3.005, 0.007);
    }
}

#[test]
fn a_weakened_cylinder_stalls_on_a_load_that_it_was_moving() {
    let mut run = start(
        "physics:
  floor: true
  bodies: [{id: load, half: [0.1, 0.1, 0.1], pos: [0.15, 0.1, 0], mass: 10}]
  actuators: [{id: ram, half: [0.05, 0.05, 0.05], pos: [0, 0.06, 0], on_tag: go, velocity: [0.1, 0, 0], max_force: 100, friction: 0}]
inputs: [{at: 0s, set: {go: true}}, {at: 1s, set: {ram.slowdown: 0.5}}, {at: 2s, set: {ram.max_force: 40}}]",
    );
    let weakened_at = run.until("2s").get("ram.x");
    assert_near(weakened_at, 0.15, 0.002);
    let slowing = (0.5 * 10.0 * crate::G - 40.0) / 11.0;
    assert_near(run.until("3s").get("ram.x") - weakened_at, 0.05 * 0.05 / (2.0 * slowing), 1e-4);
}

#[test]
fn a_dropped_part_vanishes_from_the_line_and_counts_as_lost() {
    for engine in ENGINES {
        let rest =
            "sources: [{id: feed, pos: [0.2, 1, 0], body: {half: [0.1, 0.05, 0.1]}, every: 1s, count: 3}]
sinks: [{id: out, min: [3, 0, -1], max: [4, 2, 1]}]";
        let mut run = on_belt(engine, 1.0, rest, "{at: 2s, set: {'feed[2].present': false}}");
        assert_eq!((run.until("6s").get("out.count"), run.get("physics.lost")), (2.0, 1.0));
    }
}
