//! Nets, signals and mistakes.

use twinstep_base::math::exp;
use twinstep_sim::Time;

use crate::scenes::{ByName, refusal, start, start_files};
use crate::{near, scene};

#[test]
fn a_netlist_is_a_scene_that_can_be_read_between_ticks_without_changing_its_hash() {
    let files = [
        ("rc.cir", "RC\nV1 in 0 PULSE(0 5 0 1n)\n.include parts/rc.inc\n.tran 1u 200m\n"),
        ("parts/rc.inc", "R1 in out 1k\nC1 out 0 100n\n"),
    ];
    let (mut watched, mut plain) = (start_files(&files), start_files(&files));
    let out = watched.model().signal("V(Out)").unwrap();
    watched.follow(&[out]);
    watched.step().unwrap();
    near(watched.read_at(out, Time::from_micros(100)).number(), 5.0 * (1.0 - exp(-1.0)), 0.01);
    assert_eq!(watched.until("5ms").hash(), plain.until("5ms").hash());
}

#[test]
fn a_plc_drives_a_relay_through_a_net_and_reads_its_contact() {
    let rest = "tasks: [{name: Main, scan_time_ms: 10, programs: [a.st]}]
parts: [{id: k, use: relay, volts: 24, pins: {plus: coil, minus: 0, common: s, no: back}}]
links: [{from: output, to: v(coil), gain: 24}, {from: v(back), to: input, above: 12}, {from: level, to: V1.value}]";
    let program = "VAR_GLOBAL output, input, seen : BOOL; level : REAL := 24; END_VAR
PROGRAM Main output := NOT seen; seen := seen OR input; END_PROGRAM";
    let mut run = start_files(&[("a.yaml", &scene("V1 s 0 0 | R1 back 0 10k", rest)), ("a.st", program)]);
    assert_eq!((run.until("10ms").get("input"), run.get("v(coil)")), (1.0, 24.0));
    assert_eq!((run.until("50ms").get("seen"), run.get("input")), (1.0, 0.0));
}

#[test]
fn a_breadboards_strips_are_nets_and_what_is_plugged_in_rides_with_it() {
    let rest = "parts:
  - {id: m, use: tt-motor, pos: [0, 0.1, 0], pins: {plus: bb.j7, minus: bb.minus}}
  - {id: bb, use: breadboard, pos: [0, 1, 0], pins: {plus: s, minus: 0, a3: bb.plus, g3: bb.f7}}";
    let mut run = start(&scene("V1 s 0 6 | R1 bb.e3 BB.H3 1", rest));
    near(run.until("0.2s").get("v(bb.c3)"), 6.0, 1e-9);
    near(run.get("v(bb.i7)"), 6.0 - run.get("m.current"), 1e-3);
    assert!(run.get("bb.y") < 0.85 && run.get("m.current") > 0.1);
    let gap = ["x", "y", "z"].map(|axis| run.get(&format!("m.{axis}")) - run.get(&format!("bb.{axis}")));
    near(gap.iter().map(|part| part * part).sum::<f64>().sqrt(), 0.1, 1e-9);
}

#[test]
fn parts_need_no_ground_and_no_pins() {
    let mut run = start(
        "parts:
  - {id: b, use: battery, volts: 3, resistance: 1, pins: {plus: p, minus: n}}
  - {id: m, use: dc-motor, held: true, resistance: 2, ke: 1, pins: {plus: p, minus: n}}
  - {id: loose, use: led}",
    );
    near(run.until("10ms").get("v(p,n)"), 2.0, 1e-6);
}

#[test]
fn each_mistake_is_named_with_its_line() {
    let cases: &[(String, &[&str])] = &[
        (
            "parts:\n  - {id: b, use: battery, pins: {plsu: a}}".into(),
            &[":2:", "no pin `plsu`", "did you mean `plus`"],
        ),
        ("parts:\n  - {id: b, use: battery, volt: 3}".into(), &[":2:", "`volt`", "`volts`"]),
        ("parts:\n  - {id: b, use: batery}".into(), &[":2:", "did you mean `battery`"]),
        ("parts:\n  - {id: b, use: led, on: nothing}".into(), &[":2:", "no body named `nothing`"]),
        (
            "parts:\n  - {id: m, use: dc-motor, resistance: 1, ke: 1, joint: axle}".into(),
            &["no joint named `axle`"],
        ),
        ("parts:\n  - {id: m, use: dc-motor, resistance: 0, ke: 1}".into(), &["not positive"]),
        (scene("V1 a 0 1 | R1 a 0 1 | R2 x y 1", ""), &[":6:", "`R2`", "floating"]),
        (scene("V1 a 0 ${v} | D1 a 0 NONE", "params: {v: 1}"), &[":5:", "`D1`", "`NONE`"]),
        (scene(".include gone.lib", ""), &[":4:", "gone.lib"]),
    ];
    for (yaml, words) in cases {
        let message = refusal(yaml);
        assert!(words.iter().all(|word| message.contains(word)), "{yaml}\n{message}");
    }
}
