use twinstep_sim::Simulation;

use crate::scenes::{ByName, start_files};
use crate::{G, assert_near, table, try_size, window};

/// A 10 ms task with the axes `x`, bound to a lift in millimetres, and `y`, which is virtual. `t` counts scans.
fn controller(drive: &str, body: &str) -> Simulation {
    let scene = table("[0, 1, 0]", &format!("axis: x, axis_unit: mm, {drive}"), "")
        + "  step_dt_ms: 1\ntasks: [{name: T, programs: [p.st]}]";
    let program = format!(
        "VAR_GLOBAL x, y : AXIS_REF; END_VAR
         PROGRAM P
         VAR t : INT := -1; off : BOOL; px, py : MC_Power; home : MC_Home; go, go2 : MC_MoveAbsolute; jog : MC_MoveRelative;
             run : MC_MoveVelocity; halt : MC_Halt; stop : MC_Stop; reset : MC_Reset; gear : MC_GearIn;
             state : MC_ReadStatus; place : MC_ReadActualPosition; END_VAR
         t := t + 1;
         px(Axis := x, Enable := NOT off); py(Axis := y, Enable := TRUE);
         {body}
         state(Axis := x, Enable := TRUE); place(Axis := x, Enable := TRUE);
         END_PROGRAM"
    );
    start_files(&[("scene.yaml", &scene), ("p.st", &program)])
}

const LIMITS: &str = "Velocity := 500, Acceleration := 2000, Deceleration := 1000, Jerk := 10000";

#[track_caller]
fn assert_flags(run: &Simulation, on: &[&str], off: &[&str]) {
    on.iter().for_each(|name| assert_eq!(run.get(&format!("P.{name}")), 1.0, "{name}"));
    off.iter().for_each(|name| assert_eq!(run.get(&format!("P.{name}")), 0.0, "{name}"));
}

#[test]
fn a_move_takes_the_time_and_the_force_that_its_limits_give() {
    let body = format!("go(Axis := x, Execute := TRUE, Position := 1000, {LIMITS});");
    // d / v + (v / a + a / j) / 2 + (v / d + d / j) / 2 = 2 + 0.225 + 0.3 s.
    let mut run = controller("", &body);
    assert_flags(run.until("2.53s"), &["go.Busy", "go.Active", "state.DiscreteMotion"], &["go.Done"]);
    assert_flags(run.until("2.54s"), &["go.Done", "state.Standstill"], &["go.Busy", "go.Active"]);
    assert_eq!((run.get("table.y"), run.get("P.place.Position")), (1.0, 1000.0));
    let report = try_size(controller("", &body), &window("0s", "3s")).unwrap();
    assert_near(report.drives[0].peak, 10.0 * (G + 2.0), 1e-6);
    assert_eq!(report.jump_count, 0);
}

#[test]
fn done_shows_for_one_scan_if_execute_has_fallen() {
    let mut run = controller("", &format!("jog(Axis := x, Execute := t = 0, Distance := -20, {LIMITS});"));
    let scans: f64 = (1..100).map(|scan| run.until(&format!("{scan}0ms")).get("P.jog.Done")).sum();
    assert_eq!((scans, run.get("table.y")), (1.0, -0.02));
}

#[test]
fn a_second_move_aborts_the_first_unless_it_is_buffered() {
    let body = |mode| {
        format!(
            "go(Axis := x, Execute := TRUE, Position := 400, {LIMITS}); go2(Axis := x, Execute := t >= 30, Position := -100, BufferMode := {mode}, {LIMITS});"
        )
    };
    let mut run = controller("", &body("mcAborting"));
    assert_flags(run.until("4s"), &["go.CommandAborted", "go2.Done"], &["go.Done"]);
    assert!(
        try_size(controller("", &body("mcAborting")), &window("0s", "4s")).unwrap().drives[0].peak
            <= 10.0 * (G + 2.001)
    );
    let mut run = controller("", &body("mcBuffered"));
    assert_flags(run.until("1s"), &["go.Active", "go2.Busy"], &["go2.Active"]);
    assert_flags(run.until("4s"), &["go.Done", "go2.Done", "state.Standstill"], &["go.CommandAborted"]);
    assert_eq!(run.get("table.y"), -0.1);
    assert_eq!(controller("", &body("mcBlendingLow")).until("1s").get("P.go2.ErrorID"), 5.0);
}

#[test]
fn a_stop_locks_the_axis_until_its_execute_falls_and_a_halt_does_not() {
    let body = |block| {
        format!(
            "run(Axis := x, Execute := TRUE, {LIMITS}); {block}(Axis := x, Execute := t >= 100 AND t < 200, Deceleration := 1000);
             go(Axis := x, Execute := t >= 110, Position := 0, {LIMITS});"
        )
    };
    let mut run = controller("", &body("stop"));
    assert_flags(run.until("1s"), &["run.InVelocity", "state.ContinuousMotion"], &[]);
    let before = run.get("table.y");
    assert_flags(
        run.until("1.9s"),
        &["run.CommandAborted", "stop.Done", "go.Error", "state.Stopping"],
        &["run.InVelocity"],
    );
    assert_near(run.get("table.y") - before, 0.5 * 0.5 / 2.0, 1e-9);
    assert_flags(run.until("2.01s"), &["state.Standstill"], &["stop.Done"]);
    assert_flags(
        controller("", &body("halt")).until("1.5s"),
        &["halt.CommandAborted", "go.Active"],
        &["go.Error"],
    );
}

#[test]
fn without_power_the_axis_brakes_and_takes_no_order() {
    let mut run = controller(
        "",
        &format!(
            "off := t >= 100; run(Axis := x, Execute := TRUE, {LIMITS}); go(Axis := x, Execute := t > 150, {LIMITS});"
        ),
    );
    assert_flags(run.until("2s"), &["state.Disabled", "run.CommandAborted", "go.Error"], &["px.Status"]);
    assert_eq!((run.get("d.velocity"), run.get("P.go.ErrorID")), (0.0, 1.0));
}

#[test]
fn homing_names_the_place_of_the_switch() {
    let body = format!(
        "home(Axis := x, Execute := TRUE, Position := 100, Velocity := -50, Acceleration := 1000, Switch := x.SetPosition < -30);
         go(Axis := x, Execute := home.Done, Position := 100, {LIMITS});"
    );
    let mut run = controller("", &body);
    assert_flags(run.until("0.3s"), &["state.Homing", "home.Busy"], &[]);
    assert_flags(run.until("2s"), &["home.Done", "go.Done"], &[]);
    assert!((-0.0305..-0.03).contains(&run.get("table.y")), "{}", run.get("table.y"));
    let mut run = controller("", "home(Axis := x, Execute := TRUE, Position := 7);");
    assert_eq!(
        (run.until("20ms").get("P.home.Done"), run.get("P.place.Position"), run.get("table.y")),
        (1.0, 7.0, 0.0)
    );
}

#[test]
fn a_slave_keeps_its_ratio_to_a_virtual_master_whatever_the_order_of_the_calls() {
    let body = format!(
        "gear(Master := y, Slave := x, Execute := t >= 50, RatioNumerator := -2, RatioDenominator := 5, Acceleration := 1000);
         go(Axis := y, Execute := TRUE, Position := 5000, {LIMITS}); go2(Axis := y, Execute := t >= 150, Position := 0, {LIMITS});"
    );
    let mut run = controller("", &body);
    assert_flags(run.until("0.6s"), &["gear.Busy", "state.SynchronizedMotion"], &["gear.InGear"]);
    let offset = |run: &Simulation| 1000.0 * run.get("table.y") + 0.4 * run.get("y.SetPosition");
    assert_flags(run.until("0.72s"), &["gear.InGear"], &[]);
    let coupled = offset(&run);
    assert_near(offset(run.until("2.5s")), coupled, 1e-9);
}

#[test]
fn an_axis_that_lags_too_far_stops_on_an_error_until_it_is_reset() {
    let body = format!(
        "go(Axis := x, Execute := TRUE, Position := 1000, {LIMITS}); reset(Axis := x, Execute := t >= 150);"
    );
    let mut run = controller("max_effort: 102, max_lag: 5 mm", &body);
    assert_flags(run.until("1.4s"), &["state.ErrorStop", "go.Error", "px.Error"], &["go.Done"]);
    assert_eq!(run.get("P.go.ErrorID"), 6.0);
    assert_flags(run.until("1.6s"), &["reset.Done", "state.Standstill"], &["px.Error"]);
}
