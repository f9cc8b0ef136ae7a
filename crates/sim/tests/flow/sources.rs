use crate::scenes::{ByName, start};
use crate::{ENGINES, assert_near, on_belt};

const PART: &str = "pos: [0.2, 1, 0], body: {half: [0.1, 0.05, 0.1], vel: [1, 0, 0]}";
const SINK: &str = "sinks: [{id: out, min: [3.2, 0, -1], max: [4, 2, 1]}]";

#[test]
fn a_line_reports_its_throughput_cycle_time_and_lead_time() {
    for engine in ENGINES {
        let mut run = on_belt(
            engine,
            1.0,
            &format!("sources: [{{id: feed, {PART}, every: 500ms, count: 9}}]\n{SINK}"),
            "",
        );
        assert_eq!(run.until("2.25s").get("physics.bodies"), 6.0);
        assert_eq!((run.until("10s").get("out.count"), run.get("physics.bodies")), (9.0, 1.0));
        assert_near(run.get("out.cycle_time"), 0.5, 0.002);
        assert_near(run.get("out.throughput"), 7200.0, 30.0);
        assert_near(run.get("out.lead_time"), 3.0, 0.011);
        assert!(
            run.report().notes[0].starts_with("parts: 9 made, 9 delivered, 0 lost; throughput 3240 an hour")
        );
    }
}

#[test]
fn a_period_that_is_no_multiple_of_the_step_does_not_drift() {
    let mut run =
        on_belt("transport", 1.0, &format!("sources: [{{id: feed, {PART}, every: 333ms}}]\n{SINK}"), "");
    assert_eq!(run.until("333.1s").get("feed.count"), 1001.0);
}

#[test]
fn a_blocked_source_waits_and_then_does_not_rush() {
    for engine in ENGINES {
        let source = "sources: [{id: feed, pos: [0.2, 1, 0], body: {half: [0.1, 0.05, 0.1]}, every: 1s}]";
        let mut run =
            on_belt(engine, 1.0, source, "{at: 0s, set: {belt.slip: 1}}, {at: 5s, set: {belt.slip: 0}}");
        assert_eq!((run.until("5s").get("feed.count"), run.get("feed.blocked")), (1.0, 1.0));
        assert_eq!((run.until("6.1s").get("feed.count"), run.get("feed.blocked")), (2.0, 0.0));
        assert_eq!(run.until("6.4s").get("feed.count"), 3.0);
    }
}

#[test]
fn each_rise_of_its_tag_gives_one_part() {
    let pulses = "{at: 1s, set: {go: true}}, {at: 2s, set: {go: false}}, {at: 2.5s, set: {go: true}}";
    let mut run = on_belt("rigid", 1.0, &format!("sources: [{{id: feed, {PART}, on_tag: go}}]"), pulses);
    assert_eq!(["1s", "2.5s", "4s"].map(|time| run.until(time).get("feed.count")), [0.0, 1.0, 2.0]);
    assert_near(run.get("feed[2].x"), 1.7, 1e-6);
    assert_eq!((run.get("feed[2].present"), run.get("feed[3].present")), (1.0, 0.0));
}

#[test]
fn a_mix_comes_in_its_shares_and_follows_the_seed() {
    let draws = |seed: u32| {
        let run = start(&format!(
            "seed: {seed}
physics:
  sources:
    - id: feed
      mass: {{min: 2, max: 4 kg}}
      fields: {{lane: {{min: 1, max: 3}}, code: {{start: 100}}}}
      mix: [{{share: 3, radius: 0.1}}, {{radius: 0.2, mass: 9, fields: {{lane: 7}}}}]"
        ));
        let part = |n| ["type", "mass", "lane", "code"].map(|field| run.get(&format!("feed[{n}].{field}")));
        (1..=2000).map(part).collect::<Vec<_>>()
    };
    let parts = draws(1);
    let (small, large): (Vec<&[f64; 4]>, Vec<_>) = parts.iter().partition(|part| part[0] == 1.0);
    // Four standard errors each.
    assert_near(small.len() as f64, 1500.0, 78.0);
    assert_near(small.iter().map(|part| part[1]).sum::<f64>() / small.len() as f64, 3.0, 0.06);
    for lane in [1.0, 2.0, 3.0] {
        assert_near(
            small.iter().filter(|part| part[2] == lane).count() as f64,
            small.len() as f64 / 3.0,
            74.0,
        );
    }
    assert!(large.iter().all(|part| part[1..3] == [9.0, 7.0]));
    assert_eq!(parts[41][3], 141.0);
    assert!(parts == draws(1) && parts != draws(2));
}

#[test]
fn a_part_weighs_what_it_or_its_source_or_its_zone_says_or_else_one_kilogram() {
    let mut run = start(
        "physics:
  floor: true
  zones: [{id: heavy, min: [0.5, 0, -1], max: [9, 1, 1], part_mass: 5}]
  bodies: [{id: own, radius: 0.1, pos: [4, 0.1, 0]}]
  sources:
    - {id: a, count: 1, body: {radius: 0.1, pos: [0, 0.1, 0]}}
    - {id: b, count: 1, body: {radius: 0.1, pos: [1, 0.1, 0]}}
    - {id: c, count: 1, body: {radius: 0.1, pos: [2, 0.1, 0]}, mass: 3}
    - {id: d, count: 1, body: {radius: 0.1, pos: [3, 0.1, 0], mass: 2}, mass: 3}",
    );
    assert_eq!(
        ["a[1]", "b[1]", "c[1]", "d[1]", "own"].map(|id| run.get(&format!("{id}.mass"))),
        [1.0, 5.0, 3.0, 2.0, 5.0]
    );
    assert_near(run.until("100ms").get("physics.energy"), 16.0 * crate::G * 0.1, 1e-3);
}

#[test]
fn a_part_that_falls_out_of_the_world_is_lost_and_removed() {
    let rest = format!(
        "sources: [{{id: feed, {PART}, every: 1s, count: 3}}]\nbodies: [{{id: own, radius: 0.1, pos: [9, 1, 0]}}]"
    );
    let mut run = on_belt("rigid", 1.0, &rest, "");
    assert_eq!((run.until("12s").get("physics.lost"), run.get("physics.bodies")), (4.0, 1.0));
}

#[test]
fn a_body_that_a_sink_took_stays_where_it_was_taken_and_is_seen_no_more() {
    for engine in ENGINES {
        let rest = format!(
            "bodies: [{{id: own, half: [0.1, 0.05, 0.1], pos: [3, 1.05, 0]}}]\n{SINK}
sources: [{{id: feed, {PART}, every: 1s}}]\nsensors: [{{tag: there, body: own, min: [0, 0, -1], max: [9, 2, 1]}}]"
        );
        let mut run = on_belt(engine, 1.0, &rest, "");
        assert_eq!(run.get("there"), 1.0);
        assert_near(run.until("2.5s").get("own.x"), 3.205, 0.006);
        assert_eq!((run.get("there"), run.get("out.count")), (0.0, 1.0));
    }
}

#[test]
fn a_thin_sink_takes_a_part_that_passes_it_between_two_steps() {
    let mut run = start(
        "physics:
  step_dt_ms: 10
  sources: [{id: gun, count: 1, body: {radius: 0.01, vel: [20, 0, 0], gravity_scale: 0}}]
  sinks: [{id: net, min: [1.1, -1, -1], max: [1.11, 1, 1]}]",
    );
    assert_eq!(run.until("200ms").get("net.count"), 1.0);
}

#[test]
fn the_state_of_a_running_line_does_not_grow() {
    for engine in ENGINES {
        let mut run =
            on_belt(engine, 1.0, &format!("sources: [{{id: feed, {PART}, every: 500ms}}]\n{SINK}"), "");
        let early = run.until("20s").snapshot().size();
        assert!(run.until("120s").snapshot().size() < early + early / 10, "{engine}");
    }
}
