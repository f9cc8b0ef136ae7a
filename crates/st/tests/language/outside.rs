use twinstep_base::{Diagnostic, Kind, Time, Value};
use twinstep_st::{Condition, LookupError, Options, Plc, Project};

use crate::{Checked, check, run};

const CELL: &str = "
    TYPE Mode : (Idle, Busy := 4); Axis : STRUCT position : REAL; END_STRUCT END_TYPE
    VAR_GLOBAL mode : Mode; box : INT := 3; grid : ARRAY[1..2, 0..1] OF USINT; delay : TIME; name : STRING(4); axes : ARRAY[1..2] OF Axis; END_VAR
    VAR_GLOBAL CONSTANT MOST : INT := 3; END_VAR
    FUNCTION Bump : BOOL box := box + 1; END_FUNCTION
    PROGRAM Main VAR timer : TON; END_VAR timer(IN := TRUE); grid[1, 1] := 2; END_PROGRAM";

#[test]
fn every_listed_name_can_be_looked_up() {
    let project = check(CELL).project;
    let names: Vec<_> = project.variable_names().collect();
    assert_eq!(
        names.join(" "),
        "mode box grid[1,0] grid[1,1] grid[2,0] grid[2,1] delay name axes[1].position axes[2].position MOST Main.timer.IN Main.timer.PT Main.timer.Q Main.timer.ET"
    );
    assert!(names.iter().all(|name| project.variable(&name.to_lowercase()).is_ok()));
    assert_eq!(project.variables_of_type("AXIS"), ["axes[1]", "axes[2]"]);
    assert_eq!(project.variable("crate.x"), Err(LookupError::Unknown));
    assert!(
        matches!(project.variable("Main.timre.Q"), Err(LookupError::Invalid(reason)) if reason.contains("`timer`"))
    );
    assert!(matches!(project.variable("grid[3,0]"), Err(LookupError::Invalid(_))));
}

#[test]
fn an_assignment_is_found_from_its_variable() {
    let project = check(CELL).project;
    let written = ["grid[1,1]", "grid[1,0]", "Main.timer.IN", "Main.timer.PT", "box"]
        .map(|path| project.written_at(project.variable(path).unwrap()).is_some());
    assert_eq!(written, [true, false, true, false, true]);
    assert_eq!(
        ["grid[2,0]", "box"].map(|path| project.tasks_using(project.variable(path).unwrap())),
        [vec![0], vec![]]
    );
}

#[test]
fn a_value_from_outside_must_fit_the_type() {
    let mut run = run(CELL, 0);
    for (path, given, stored) in [
        ("mode", Value::Text("busy".into()), Some("4")),
        ("mode", Value::Text("Broken".into()), None),
        ("delay", Value::Text("T#2s".into()), Some("2000")),
        ("delay", Value::Text("1.5 s".into()), Some("1500")),
        ("box", Value::Text("-16#10".into()), Some("-16")),
        ("box", Value::Real(1.5), None),
        ("grid[1,0]", Value::Int(256), None),
        ("name", Value::Text("Maß".into()), Some("Maß")),
        ("name", Value::Text("Masse".into()), None),
    ] {
        let variable = run.variable(path);
        let written =
            run.checked.project.convert(variable, &given).map(|value| run.plc.write(variable, &value));
        assert_eq!(written.ok().map(|()| run.read(path)).as_deref(), stored, "{path} {given}");
    }
    run.plc.write_number(run.variable("grid[1,0]"), 300.0);
    assert_eq!(run.read("grid[1,0]"), "255");
}

/// Only paths with a dot or a bracket are signals.
fn add(checked: &mut Checked, text: &str) -> Result<Condition, Vec<Diagnostic>> {
    let file = checked.sources.add("scene.yaml", text);
    let mut resolve = |path: &str, span| {
        if path.contains(['.', '(']) { Ok(Kind::Real) } else { Err(Diagnostic::error("no signal").at(span)) }
    };
    checked.project.add_condition(&checked.sources, checked.sources.whole(file), &mut resolve)
}

#[test]
fn a_condition_mixes_variables_and_signals_and_leaves_no_trace() {
    let mut checked = check(CELL);
    let text =
        "box = MOST AND mode = Idle AND ABS(box.y - c.point[1, 2].mod) < v(out-) AND CONCAT(name, 'a') = 'a'";
    let condition = add(&mut checked, text).unwrap();
    assert_eq!(condition.operands(), ["box", "mode", "box.y", "c.point[1,2].mod", "v(out-)", "name"]);
    let mut run = checked.start().after(1);
    assert_eq!(
        [0.4, 0.6].map(|limit| run.plc.holds(&condition, &[1.0, 1.5, limit], Time::ZERO)),
        [Ok(false), Ok(true)]
    );
    assert_eq!(run.plc.memory(), crate::run(CELL, 1).plc.memory());
}

#[test]
fn a_condition_cannot_change_anything() {
    for text in ["Bump()", "(box := 1) = 1", "box := 1", "MEMSET(64, 1, 1) = 1", "box", "unknown", ""] {
        assert!(add(&mut check(CELL), text).is_err_and(|errors| errors.len() == 1), "{text}");
    }
}

#[test]
fn conditions_need_no_program() {
    let mut checked = Checked { sources: Default::default(), project: Project::default(), problems: vec![] };
    let condition = add(&mut checked, "ball.y > 0 AND TIME() >= T#1s").unwrap();
    let mut plc = Plc::new(&checked.project.compile(Options::default()).unwrap()).unwrap();
    assert_eq!(plc.holds(&condition, &[0.1], Time::from_millis(1000)), Ok(true));
}
