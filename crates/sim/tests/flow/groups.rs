use crate::assert_near;
use crate::scenes::{ByName, load, start_files};

const SECTION: &str = "params: {speed: 1, run: run, index: 0}
physics:
  conveyors: [{id: belt, from: [0, 1, 0], to: [2, 1, 0], width: 0.6, speed: '${speed}', on_tag: '${run}'}]
  sensors: [{tag: eye, min: [0.5, 1, -0.3], max: [1.5, 2, 0.3]}]
  bodies: [{id: post, kind: static, half: [0.1, 0.1, 0.1], pos: [0, '${index}', 1]}]
tests: [{name: alone, expect: [{never: eye}]}]";

fn refusal(files: &[(&str, &str)]) -> String {
    load(files).err().expect("the scene loaded").to_string()
}

#[test]
fn fifty_sections_are_one_line_with_names_of_their_own() {
    let scene = "include: [{file: parts/section.yaml, prefix: s#_, count: 50, pitch: [2, 0, 0], params: {speed: 2, run: go}}]
physics: {engine: transport, step_dt_ms: 10, bodies: [{id: box, half: [0.1, 0.1, 0.1], pos: [1, 1.1, 0]}]}
inputs: [{at: 0s, set: {go: true}}]";
    let mut run = start_files(&[("line.yaml", scene), ("parts/section.yaml", SECTION)]);
    assert_near(run.until("41s").get("box.x"), 83.0, 1e-9);
    assert_eq!(
        ["s41_eye", "s42_eye", "s50_post.x", "s50_post.y"].map(|name| run.get(name)),
        [0.0, 1.0, 98.0, 50.0]
    );
}

#[test]
fn a_turned_group_does_what_it_does_unturned() {
    let cell = "physics:
  conveyors: [{id: belt, from: [0, 1, 0], to: [3, 1, 0], width: 0.6, speed: 0.5}]
  sources: [{id: feed, pos: [0.2, 1, 0], body: {half: [0.15, 0.05, 0.05], vel: [0.5, 0, 0]}, count: 1}]
  sensors: [{tag: near, min: [0.99, 1, -0.3], max: [1.01, 2, 0.3]}]
  actuators: [{id: ram, half: [0.3, 0.04, 0.02], pos: [1.2, 1.05, -0.2], on_tag: near, velocity: [0, 0, 5], stroke: 0.1}]
  bodies: [{id: slide, radius: 0.1, pos: [0, 3, 0], vel: [1, 0, 0]}]
  constraints: [{id: rail, type: slider, body: slide, axis: [1, 0, 0]}]";
    for degrees in [0.0f64, 90.0, 37.0] {
        let scene = format!("include: [{{file: cell.yaml, pos: [5 m, 0, 7], rot: [0, {degrees} deg, 0]}}]");
        let mut run = start_files(&[("scene.yaml", &scene), ("cell.yaml", cell)]);
        let (sine, cosine) = twinstep_base::math::sin_cos(degrees.to_radians());
        assert_eq!(["1.57s", "1.6s", "1.63s"].map(|time| run.until(time).get("near")), [0.0, 1.0, 0.0]);
        assert_near(run.until("2s").get("feed[1].x"), 5.0 + 1.2 * cosine, 1e-6);
        assert_near(run.get("feed[1].heading"), degrees.to_radians(), 1e-6);
        assert_near(run.get("ram.z"), 7.0 - 1.2 * sine - 0.1 * cosine, 1e-9);
        assert_near(run.get("rail.position"), 2.0, 1e-9);
    }
}

#[test]
fn a_name_takes_the_prefix_of_the_file_in_which_it_is_written() {
    let cell = "params: {outer: none}
include:
  - {file: section.yaml, prefix: a_}
  - {file: section.yaml, prefix: b_, pos: [2, 0, 0], params: {run: shared}}
  - {file: section.yaml, prefix: c_, pos: [4, 0, 0], params: {run: '${outer}'}}
  - {file: section.yaml, prefix: d_, pos: [6, 0, 0], params: {run: /everywhere}}
inputs: [{at: 1s, set: {a_run: true}}, {at: 2s, set: {shared: true}}]";
    let scene = "include: [{file: cell.yaml, prefix: k_, params: {outer: top}}]
inputs: [{at: 3s, set: {top: true}}, {at: 4s, set: {everywhere: true}}]";
    let mut run = start_files(&[("scene.yaml", scene), ("cell.yaml", cell), ("section.yaml", SECTION)]);
    run.until("5s");
    for (name, travel) in [("a", 4.0), ("b", 3.0), ("c", 2.0), ("d", 1.0)] {
        assert_near(run.get(&format!("k_{name}_belt.travel")), travel, 1e-9);
    }
    assert_eq!(run.get("k_shared"), 1.0);
}

#[test]
fn an_include_cycle_is_refused_with_its_files() {
    let message = refusal(&[
        ("a.yaml", "include: [{file: sub/b.yaml}]"),
        ("sub/b.yaml", "include: [{file: ../a.yaml}]"),
    ]);
    assert!(message.contains("include cycle: `a.yaml` includes `b.yaml` includes `a.yaml`"), "{message}");
}

#[test]
fn groups_that_multiply_past_the_limit_are_refused() {
    let level = |next: &str| format!("include: [{{file: {next}.yaml, prefix: 'n#_', count: 1000}}]");
    let message = refusal(&[
        ("a.yaml", &level("b")),
        ("b.yaml", &level("c")),
        ("c.yaml", &level("d")),
        ("d.yaml", "physics: {}"),
    ]);
    assert!(message.contains("limit of 100000 groups"), "{message}");
}

#[test]
fn a_mistake_in_a_group_is_told_once_at_its_place() {
    for (group, expected) in [
        ("physics: {bodies: [{id: a, radius: 1, mass: x}]}", "g.yaml:1:45"),
        ("physics: {friction: 0.2}", "a group cannot hold `friction`"),
        ("tasks: []", "a group cannot hold `tasks`"),
        ("physics: {bodies: [{id: a, radius: 1, mass: '${r}'}]}", "no parameter named `r`"),
    ] {
        let scene = "include: [{file: g.yaml, prefix: 'n#_', count: 2000, pitch: [3, 0, 0]}]";
        let message = refusal(&[("a.yaml", scene), ("g.yaml", group)]);
        assert!(message.contains(expected) && message.matches("error").count() == 1, "{message}");
    }
    let twice = refusal(&[("a.yaml", "include: [{file: g.yaml, count: 2}]"), ("g.yaml", SECTION)]);
    assert!(twice.contains("included twice with the same prefix"), "{twice}");
}

#[test]
fn a_group_names_its_own_source_and_its_own_board() {
    let filler = "physics: {sources: [{id: jar, body: {radius: 0.03, height: 0.1}, count: 1}]}
process: {containers: [{id: jars, source: jar, area: 0.002, height: 0.1}]}
parts: [{id: board, use: espruino, firmware: board.js}]
inputs: [{at: 0, type: {board: \"print(6 * 7)\\n\"}}]";
    let scene = "include: [{file: filler.yaml, prefix: f#_, count: 2, pitch: [1, 0, 0]}]";
    let mut run = start_files(&[("scene.yaml", scene), ("filler.yaml", filler), ("board.js", ";")]);
    assert!(run.until("10ms").console("f2_board").starts_with(b"42"));
    assert_eq!(run.get("f2_jars[1].level"), 0.0);
}

#[test]
fn a_warning_in_one_copy_of_a_group_leaves_the_other_copies_in() {
    let scene = "include: [{file: cell.yaml, prefix: c#_, count: 3, pitch: [1, 0, 0]}]";
    let cell = "include: [{file: empty.yaml}]\nphysics: {bodies: [{id: ball, radius: 0.1}]}";
    let run = start_files(&[("scene.yaml", scene), ("cell.yaml", cell), ("empty.yaml", "")]);
    assert_eq!((run.model().warnings().len(), run.get("c3_ball.x")), (1, 2.0));
}

#[test]
fn a_raised_group_of_tanks_flows_as_on_the_floor_and_has_more_head_towards_the_rest() {
    let filler = "physics: {bodies: [{id: scale, kind: static, half: [0.1, 0.1, 0.1]}]}
process:
  supplies: [{id: main, pressure: 9810 Pa, elevation: 50 cm}]
  tanks: [{id: cup, area: 0.1, height: 0.2, on: scale, pos: [0, 0.1, 0]}]
  nozzles: [{id: tip, pos: [0, 0.5, 0]}]
  valves: [{id: fill, from: main, to: tip, kv: 3.6}, {id: drain, from: main, kv: 3.6}]";
    let scene = "include: [{file: filler.yaml, pos: [5, 2.5, 0]}]
process: {valves: [{id: down, from: main, kv: 3.6}]}";
    let mut run = start_files(&[("scene.yaml", scene), ("filler.yaml", filler)]);
    // A Kv of 3.6 passes 1 l/s at 1 bar.
    let flow = |head: f64| 1e-3 * (head * 9810.0 / 1e5).sqrt();
    run.until("1s");
    for (signal, head) in [("fill.flow", 1.0), ("cup.volume", 1.0), ("drain.flow", 1.5), ("down.flow", 4.0)] {
        assert_near(run.get(signal), flow(head), 1e-9);
    }
}
