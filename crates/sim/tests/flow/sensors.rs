use crate::scenes::{ByName, start_files};
use crate::{ENGINES, on_belt};

#[test]
fn a_reader_gives_the_plc_the_fields_of_each_part_and_keeps_them() {
    let program =
        "VAR_GLOBAL seen : BOOL; code : DINT; paint : STRING; kg : REAL; sum : DINT; reds : INT; END_VAR
PROGRAM P VAR edge : R_TRIG; END_VAR
edge(CLK := seen);
IF edge.Q THEN sum := sum + code; IF paint = 'red' THEN reds := reds + 1; END_IF; END_IF;
END_PROGRAM";
    for engine in ENGINES {
        for region in ["from: [1, 1.05, -1], to: [1, 1.05, 1]", "min: [0.9, 1, -1], max: [1.1, 2, 1]"] {
            let scene = format!(
                "tasks: [{{name: Main, programs: [p.st]}}]
physics:
  engine: {engine}
  conveyors: [{{id: belt, from: [0, 1, 0], to: [9, 1, 0], width: 0.6, speed: 1}}]
  bodies: [{{id: first, half: [0.1, 0.05, 0.1], pos: [0.6, 1.05, 0], fields: {{code: 1000}}}}]
  sources: [{{id: feed, pos: [0.2, 1, 0], body: {{half: [0.1, 0.05, 0.1]}}, every: 1s, count: 4, mass: 2.5, fields: {{code: {{start: 10}}, paint: red}}}}]
  sensors: [{{tag: seen, {region}, reads: {{code: code, paint: paint, mass: kg}}}}]"
            );
            let mut run = start_files(&[("scene.yaml", &scene), ("p.st", program)]);
            run.until("6s");
            assert_eq!(
                ["sum", "reds", "kg", "code", "seen"].map(|name| run.get(name)),
                [1046.0, 4.0, 2.5, 13.0, 0.0]
            );
        }
    }
}

#[test]
fn a_beam_sees_a_part_that_a_fast_belt_takes_past_it_within_a_step() {
    for engine in ENGINES {
        let rest = "bodies: [{id: chip, half: [0.005, 0.002, 0.005], pos: [0.1, 1.002, 0], vel: [20, 0, 0]}]
sensors: [{tag: eye, from: [1, 1.002, -1], to: [1, 1.002, 1]}]";
        let mut run = on_belt(engine, 20.0, rest, "");
        assert_eq!(
            ["40ms", "50ms", "60ms"].map(|time| run.until(time).get("eye")),
            [0.0, 1.0, 0.0],
            "{engine}"
        );
    }
}

#[test]
fn a_sink_counts_the_parts_that_were_not_meant_for_it() {
    let rest = "sources: [{id: feed, pos: [0.2, 1, 0], body: {radius: 0.05}, every: 1s, count: 5, fields: {n: {start: 1}}}]
sinks: [{id: out, min: [2, 0, -1], max: [3, 2, 1], expects: {n: 3}}]";
    let mut run = on_belt("transport", 1.0, rest, "");
    assert_eq!((run.until("9s").get("out.count"), run.get("out.wrong")), (5.0, 4.0));
}
