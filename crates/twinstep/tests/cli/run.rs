use serde_json::Value;

use crate::Bench;

const FAULTY: &str = "VAR_GLOBAL left : INT := 3; share : INT; note : STRING := '=1+1'; END_VAR
PROGRAM Main
    share := 60 / left;
    left := left - 1;
END_PROGRAM";

fn summary(bench: &Bench, flags: &str) -> Value {
    serde_json::from_str(&bench.run(&format!("run cell.yaml --for 2s --json{flags}")).out).unwrap()
}

#[test]
fn the_summary_counts_the_bodies_and_no_flag_changes_the_hash() {
    let bench = Bench::new();
    assert!(bench.run("run cell.yaml --for 1s").out.contains("bodies (3 kinematic), "));
    let watched =
        summary(&bench, " --watch * --every 3ms --out a.csv --out a.vcd --out a.parquet --record a.rec");
    assert_eq!(watched["hash"], summary(&bench, "")["hash"]);
    assert_eq!((&watched["time"], &watched["signals"]["start"]), (&Value::from(2.0), &Value::Bool(true)));
}

#[test]
fn a_fault_exits_3_names_the_line_and_keeps_the_trace() {
    let bench = Bench::new();
    bench.write("faulty.st", FAULTY);
    let ran = bench.run("run faulty.st --watch SHARE --watch note --out trace.csv");
    assert!(
        ran.status == 3 && ran.err.contains("faulty.st:3") && ran.err.contains("at 30 ms"),
        "{}",
        ran.err
    );
    assert_eq!(
        bench.read("trace.csv"),
        "time,SHARE,note\n0,0,'=1+1\n0.01,20,'=1+1\n0.02,30,'=1+1\n0.03,60,'=1+1\n"
    );
}

#[test]
fn bad_input_exits_2_and_leaves_an_earlier_trace_alone() {
    let bench = Bench::new();
    bench.write("trace.csv", "earlier");
    let ran = bench.run("run cell.yaml --watch crsh --watch crateC.* --out trace.csv");
    assert!(
        ran.status == 2 && ran.err.contains("did you mean `crash`?") && ran.err.contains("crateC.*"),
        "{}",
        ran.err
    );
    for flags in ["--out trace.xlsx", "--every 0", "--for -1s", "--param porgram=a.st", "--every 1ps"] {
        assert_eq!(bench.run(&format!("run cell.yaml --out trace.csv {flags}")).status, 2, "{flags}");
    }
    assert_eq!(bench.read("trace.csv"), "earlier");
}

#[test]
fn a_vcd_holds_each_edge_at_its_time() {
    let bench = Bench::new();
    bench.run("run cell.yaml --for 1s --watch start --out trace.vcd");
    let text = bench.read("trace.vcd");
    let mut parser = vcd::Parser::new(text.as_bytes());
    let code = parser.parse_header().unwrap().find_var(&["twinstep", "start"]).unwrap().code;
    let changes: Vec<_> = parser.map(Result::unwrap).collect();
    let (time, level) = (vcd::Command::Timestamp, |on: bool| vcd::Command::ChangeScalar(code, on.into()));
    assert_eq!(changes, [time(0), level(false), time(210_000_000_000), level(true), time(1_000_000_000_000)]);
}

#[test]
fn a_plot_of_a_long_run_stays_small() {
    let bench = Bench::new();
    bench.run("run cell.yaml --for 600s --watch crateA.z --out plot.svg");
    let plot = bench.read("plot.svg");
    assert!(plot.contains("crateA.z") && plot.len() < 100_000);
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_what_was_recorded() {
    let bench = Bench::new();
    let mut command = bench
        .command("run cell.yaml --for 100d --every 1s --watch crateA.x --out trace.csv --record run.rec");
    let mut child = command.stdout(std::process::Stdio::null()).spawn().unwrap();
    bench.wait_for_file("run.rec", 20_000);
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(bench.read("trace.csv").starts_with("time,crateA.x\n0,-0.7\n1,"));
    let replayed = bench.run("replay run.rec");
    assert_eq!((replayed.status, replayed.err.as_str()), (0, ""));
}

#[test]
fn a_recording_survives_a_kill() {
    let bench = Bench::new();
    let mut child = bench.command("run cell.yaml --for 100d --record run.rec").spawn().unwrap();
    bench.wait_for_file("run.rec", 20_000);
    child.kill().unwrap();
    child.wait().unwrap();
    let ran = bench.run("replay run.rec");
    assert!(
        ran.status == 0 && ran.out.contains("the same as recorded") && ran.err.contains("cut short"),
        "{}",
        ran.err
    );
}

#[test]
fn diff_exits_1_at_the_first_difference_and_0_without_one() {
    let bench = Bench::new();
    bench.run("run cell.yaml --record good.rec");
    bench.run("run cell.yaml --param program=timed.st --record bad.rec");
    assert_eq!(bench.run("diff good.rec cell.yaml").status, 0);
    // The timer starts with the scan at 200 ms and releases pusher B 700 ms later.
    let ran = bench.run("diff good.rec bad.rec");
    assert!(
        ran.status == 1 && ran.out.contains("first differ at 910 ms (tick 91):\n  push_b is 0"),
        "{}",
        ran.out
    );
}
