use crate::scenes::{ByName, start};
use crate::{assert_near, on_belt};

const FEED: &str =
    "sources: [{id: feed, pos: [0.2, 1, 0], body: {half: [0.1, 0.05, 0.1]}, every: 500ms, count: 4}]";

#[test]
fn a_stopper_holds_a_queue_in_the_same_place_under_both_engines() {
    for engine in crate::ENGINES {
        let rest = format!(
            "{FEED}\nsensors: [{{tag: full, from: [1.3, 1.05, -1], to: [1.3, 1.05, 1]}}]
actuators: [{{id: stopper, half: [0.01, 0.04, 0.2], pos: [2.01, 1.03, 0], on_tag: free, velocity: [0, -1, 0], stroke: 0.1}}]"
        );
        let mut run = on_belt(engine, 0.5, &rest, "{at: 6s, set: {free: true}}");
        assert_near(run.until("6s").get("feed[4].x"), 1.3, 1e-3);
        assert_eq!(run.get("full"), 1.0);
        assert_near(run.until("8s").get("feed[4].x"), 2.25, 0.025);
        assert_eq!(run.get("full"), 0.0);
    }
}

#[test]
fn a_pusher_of_limited_force_diverts_a_part_into_a_bin_on_the_floor() {
    let rest = format!(
        "{FEED}\nfloor: true\nsinks: [{{id: bin, min: [0, 0, 0.3], max: [4, 0.3, 2]}}]
actuators: [{{id: ram, half: [0.2, 0.04, 0.02], pos: [3, 1.05, -0.2], on_tag: go, velocity: [0, 0, 4], stroke: 0.6, returns: true, max_force: 900}}]"
    );
    let mut run = on_belt("transport", 1.0, &rest, "{at: 4.2s, set: {go: true}}");
    assert_eq!(run.until("9s").get("bin.count"), 1.0);
    assert_near(run.get("feed[3].x"), 3.5, 1e-6);
}

#[test]
fn a_contact_tag_sees_a_part_meet_a_wall() {
    let rest = "bodies:
  - {id: box, half: [0.1, 0.05, 0.1], pos: [0.5, 1.05, 0]}
  - {id: wall, kind: static, half: [0.1, 0.1, 0.3], pos: [2, 1.1, 0]}
contacts: [{tag: hit, a: box, b: wall}]";
    let mut run = on_belt("transport", 1.0, rest, "");
    assert_eq!(["1.2s", "1.4s"].map(|time| run.until(time).get("hit")), [0.0, 1.0]);
}

#[test]
fn a_restored_line_goes_on_with_the_same_bits() {
    for engine in crate::ENGINES {
        let mut run = start(&format!(
            "physics:
  engine: {engine}
  step_dt_ms: 10
  conveyors:
    - {{id: main, from: [0, 1, 0], to: [5, 1, 0], width: 0.6, speed: 0.5}}
    - {{id: side, from: [2, 1, -2], to: [2, 1, -0.3], width: 0.6, speed: 0.5}}
  sources:
    - {{id: a, pos: [0.2, 1, 0], body: {{half: [0.1, 0.05, 0.1]}}, every: 2s}}
    - {{id: b, pos: [2, 1, -1.8], body: {{half: [0.1, 0.05, 0.1]}}, every: 3s}}
  sinks: [{{id: out, min: [4, 0, -1], max: [5, 2, 1]}}]"
        ));
        let moment = run.until("9.3s").snapshot();
        let hash = run.until("20s").hash();
        run.restore(&moment).unwrap();
        assert_eq!(run.until("20s").hash(), hash);
    }
}

#[test]
fn a_source_high_above_a_belt_waits_for_room_on_the_belt() {
    let source = "sources: [{id: feed, body: {half: [0.1, 0.05, 0.1], pos: [0.5, 1.5, 0]}, every: 100ms}]";
    let mut run = on_belt("transport", 1.0, source, "");
    assert_eq!(run.until("20s").get("feed.count"), 18.0);
    assert_near(run.get("feed[18].x"), 0.5, 1e-6);
    assert_near(run.get("feed[18].y"), 1.05, 1e-9);
}
