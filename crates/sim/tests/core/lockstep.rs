//! The order of a tick.

use crate::scenes::{ByName, start_files};

const SEEKER: &str = "VAR_GLOBAL push, arrived : BOOL; END_VAR PROGRAM Seek push := NOT arrived; END_PROGRAM";

fn ram(physics: &str) -> twinstep_sim::Simulation {
    let scene = format!(
        "tasks: [{{name: Main, scan_time_ms: 10, programs: [seek.st]}}]
physics:
  {physics}
  actuators: [{{id: ram, radius: 0.01, on_tag: push, velocity: [2, 0, 0]}}]
  sensors: [{{tag: arrived, body: ram, min: [0.05, -1, -1], max: [1, 1, 1]}}]"
    );
    start_files(&[("scene.yaml", &scene), ("seek.st", SEEKER)])
}

#[test]
fn an_output_acts_in_its_own_tick_and_the_next_scan_sees_the_result() {
    // 20 mm a tick: the third step passes 50 mm, and the fourth scan stops the ram before it moves again.
    for step in ["step_dt_ms: 10", "step_dt_ms: 2.5"] {
        let mut run = ram(step);
        assert!((run.until("10ms").get("ram.x") - 0.02).abs() < 1e-12);
        assert!((run.until("100ms").get("ram.x") - 0.06).abs() < 1e-12);
    }
}

#[test]
fn with_physics_disabled_the_plc_runs_alone() {
    let mut run = ram("enabled: false");
    assert_eq!((run.until("100ms").get("push"), run.get("ram.x")), (1.0, 0.0));
}

#[test]
fn tasks_run_at_their_own_periods_in_order_of_priority() {
    let scene = "tasks:
  - {name: Slow, scan_time_ms: 10, priority: 5, programs: [slow.st]}
  - {name: Fast, scan_time_us: 4000, priority: 1, programs: [fast.st]}";
    let fast =
        "VAR_GLOBAL fast_scans, seen : INT; END_VAR PROGRAM Fast fast_scans := fast_scans + 1; END_PROGRAM";
    let slow = "PROGRAM Slow seen := fast_scans; END_PROGRAM";
    let mut run = start_files(&[("scene.yaml", scene), ("fast.st", fast), ("slow.st", slow)]);
    assert_eq!(run.model().tick().to_string(), "2 ms");
    // Both are due at 20 ms, where the fast task makes its sixth scan first.
    assert_eq!(run.until("22ms").get("seen"), 6.0);
}

#[test]
fn a_program_alone_takes_its_inputs_and_faults_in_the_same_ticks_as_when_it_is_stepped() {
    let scene = "tasks: [{name: Main, scan_time_ms: 10, programs: [sum.st]}]
inputs: [{at: 255 ms, set: {rate: 3}}, {at: 600 ms, set: {rate: 1}}]";
    let sum = "VAR_GLOBAL rate, sum, scans, share : INT; timer : TON; END_VAR
        PROGRAM Sum timer(IN := TRUE, PT := T#1h); sum := sum + rate; scans := scans + 1; share := 1 / (scans - 100); END_PROGRAM";
    let [mut stepped, mut run] = [(); 2].map(|()| start_files(&[("scene.yaml", scene), ("sum.st", sum)]));
    // The scans at 260 to 590 ms add 3, and those at 600 to 700 ms add 1.
    assert_eq!((run.until("705ms").get("sum"), run.get("timer.ET")), (34.0 * 3.0 + 11.0, 700.0));
    let stopped = run.run_until("2s".parse().unwrap()).unwrap_err();
    assert_eq!(stopped.time.to_string(), "990 ms");
    assert_eq!(std::iter::repeat_with(|| stepped.step()).find_map(Result::err), Some(stopped));
    assert_eq!(run.hash(), stepped.hash());
}
