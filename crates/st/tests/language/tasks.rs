use twinstep_base::Time;

use crate::{Checked, check, check_with, run, task};

const PLANT: &str = "
    VAR_GLOBAL order : DINT; alarm : BOOL; total : INT; END_VAR
    PROGRAM Digit VAR_INPUT digit : INT; END_VAR VAR_OUTPUT scans : INT; END_VAR VAR eye AT %I* : BOOL; END_VAR
        order := order * 10 + digit; scans := scans + 1;
    END_PROGRAM
    CONFIGURATION Line RESOURCE Cpu ON PLC
        TASK Slow(INTERVAL := T#50ms, PRIORITY := 5);
        TASK Fast(INTERVAL := T#5ms, PRIORITY := 1);
        TASK Trip(SINGLE := alarm, PRIORITY := 9);
        PROGRAM a WITH Slow : Digit(digit := 1, scans => total);
        PROGRAM b WITH Fast : Digit(digit := 2);
        PROGRAM c WITH Trip : Digit;
    END_RESOURCE
    VAR_CONFIG Cpu.c.digit : INT := 3; Cpu.b.eye AT %IX0.1 : BOOL; END_VAR
    END_CONFIGURATION";

fn schedule(checked: &Checked) -> Vec<String> {
    checked.project.tasks().iter().map(|task| format!("{} {}", task.name, task.period)).collect()
}

#[test]
fn a_configuration_runs_its_instances_by_priority() {
    assert_eq!(schedule(&check(PLANT)), ["Fast 5 ms", "Slow 50 ms", "Trip 5 ms"]);
    let mut run = run(PLANT, 1);
    ["alarm", "%IX0.1"]
        .map(|path| run.variable(path))
        .into_iter()
        .for_each(|variable| run.plc.write_number(variable, 1.0));
    assert_eq!(run.after(2).read("order total c.scans b.eye a.eye"), "2121321 3 1 1 0");
}

#[test]
fn a_scene_task_of_the_same_name_takes_the_place_of_a_configured_one() {
    let checked = check_with(&[("plant.st", PLANT)], |tasks| {
        (tasks[0].name, tasks[0].period) = ("slow".into(), Some(Time::from_millis(20)))
    });
    assert_eq!(schedule(&checked), ["Fast 5 ms", "slow 20 ms", "Trip 5 ms"]);
    assert!(checked.problems[0].message.contains("every 20 ms as the scene says"));
}

#[test]
fn a_task_runs_the_programs_of_its_files_that_nothing_calls() {
    let digit = |name: &str, digit: u8, call: &str| {
        format!("PROGRAM {name} order := order * 10 + {digit}; {call} END_PROGRAM ")
    };
    let (first, second) =
        (digit("A", 1, "Sub();") + &digit("Sub", 2, "") + &digit("B", 3, ""), digit("C", 4, ""));
    let checked = check_with(
        &[("g.st", "VAR_GLOBAL order : DINT; END_VAR"), ("a.st", &first), ("c.st", &second)],
        |tasks| {
            let files = vec![tasks[0].files[0], tasks[0].files.pop().unwrap()];
            tasks.push(twinstep_st::TaskSource { priority: Some(0), ..task("Urgent", files) });
        },
    );
    assert_eq!(checked.start().after(1).read("order"), "4123");
}
