use std::path::Path;
use std::sync::Arc;

use twinstep_sim::recording::{Parting, Recording, Replay, Tape, compare};
use twinstep_sim::{Change, Model, Simulation, StateHash, Value};

use crate::scenes::{ByName, start_files};

/// Its files are gone once it has loaded, so a replay can only use the recording's own.
fn accumulator(limit: u32) -> Simulation {
    let program = format!(
        "VAR_GLOBAL rate : REAL; full : BOOL; divisor : INT := 1; END_VAR VAR_GLOBAL RETAIN total : REAL; END_VAR
        PROGRAM Main total := total + rate; full := total > {limit}; divisor := divisor / divisor; END_PROGRAM"
    );
    start_files(&[
        ("cell/scene.yaml", "tasks: [{name: Main, programs: [../plc/main.st]}]"),
        ("plc/main.st", &program),
    ])
}

fn set(run: &mut Simulation, name: &str, value: f64) {
    run.apply(Change::Set(run.model().signal(name).unwrap(), Value::Real(value))).unwrap();
}

fn record(path: &Path, mut run: Simulation, session: impl FnOnce(&mut Simulation)) -> StateHash {
    run.record(Tape::create(path).unwrap()).unwrap();
    session(&mut run);
    run.stop_recording().unwrap().unwrap().finish().unwrap();
    run.hash()
}

fn fill(run: &mut Simulation) {
    set(run.until("100ms"), "rate", 0.1);
    set(run.until("500ms"), "rate", 1.0);
    set(run.until("2s"), "rate", 0.0);
}

fn play(path: &Path, take: usize) -> Result<Replay, Parting> {
    let mut replay = Recording::open(path).unwrap().replay(take).unwrap();
    while replay.step()? {}
    Ok(replay)
}

#[test]
fn a_replay_repeats_the_outside_writes_bit_for_bit() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let hash = record(file.path(), accumulator(50), fill);
    assert_eq!(play(file.path(), 0).unwrap().simulation().hash(), hash);
    let mut unrecorded = accumulator(50);
    fill(&mut unrecorded);
    assert_eq!(unrecorded.hash(), hash);
}

#[test]
fn a_reset_and_a_write_after_a_rewind_each_start_a_take() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let hash = record(file.path(), accumulator(50), |run| {
        fill(run);
        run.reset().unwrap();
        set(run, "rate", 2.0);
        let early = run.until("100ms").snapshot();
        run.until("1s").rewind(&early).unwrap();
        set(run.until("200ms"), "rate", 3.0);
        run.until("300ms");
    });
    assert_eq!(Recording::open(file.path()).unwrap().takes(), 3);
    assert_eq!(play(file.path(), 1).unwrap().simulation().time().to_string(), "1 s");
    assert_eq!(play(file.path(), 2).unwrap().simulation().hash(), hash);
}

/// The second test names what the first one's program lacks.
#[test]
fn a_run_with_the_params_and_inputs_of_a_test_replays_with_them() {
    let folder = tempfile::tempdir().unwrap();
    let scene = "params: {program: adds.st}
tasks: [{name: Main, programs: ['${program}']}]
tests:
  - {name: doubles, params: {program: doubles.st}, inputs: [{at: 0, set: {total: 1}}], expect: [always: total > -1]}
  - {name: adds, inputs: [{at: 0, set: {rate: 3}}], expect: [always: rate < 4]}";
    for (name, text) in [
        ("scene.yaml", scene),
        ("adds.st", "VAR_GLOBAL total, rate : INT; END_VAR PROGRAM Main total := total + rate; END_PROGRAM"),
        ("doubles.st", "VAR_GLOBAL total : INT; END_VAR PROGRAM Main total := total * 2; END_PROGRAM"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let model = Arc::new(Model::load(folder.path().join("scene.yaml"), &Default::default()).unwrap());
    for (index, after_five_scans) in [32.0, 15.0].into_iter().enumerate() {
        let (model, path) = (model.for_test(index).unwrap(), folder.path().join("run.rec"));
        let run = Simulation::for_test(model.clone(), &model.tests()[index]).unwrap();
        record(&path, run, |run| _ = run.until("50ms"));
        assert_eq!(play(&path, 0).unwrap().simulation().get("total"), after_five_scans);
    }
}

#[test]
fn each_of_many_resets_replays_with_all_that_was_retained_before_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    record(file.path(), accumulator(50), |run| {
        for _ in 0..4 {
            set(run, "rate", 1.0);
            run.until("20ms").reset().unwrap();
        }
    });
    let recording = Recording::open(file.path()).unwrap();
    let at_start = [1, 3, 2, 0].map(|take| recording.replay(take).unwrap().simulation().get("total"));
    assert_eq!(at_start, [2.0, 6.0, 4.0, 0.0]);
}

#[test]
fn a_recorded_fault_happens_again_on_the_same_tick() {
    let file = tempfile::NamedTempFile::new().unwrap();
    record(file.path(), accumulator(50), |run| {
        set(run.until("730ms"), "divisor", 0.0);
        run.step().unwrap_err();
    });
    assert_eq!(play(file.path(), 0).unwrap().simulation().stopped().unwrap().time.to_string(), "730 ms");
}

#[test]
fn a_recording_cut_anywhere_replays_as_far_as_it_is_whole_and_says_so() {
    let file = tempfile::NamedTempFile::new().unwrap();
    record(file.path(), accumulator(50), fill);
    let whole = std::fs::read_to_string(file.path()).unwrap();
    let first_check = whole.find("{\"check\"").unwrap();
    let mut reached = vec![];
    for length in (first_check..whole.len() - 2).step_by(997) {
        std::fs::write(file.path(), &whole[..length]).unwrap();
        assert!(Recording::open(file.path()).unwrap().warnings()[0].message.contains("is cut short"));
        reached.push(play(file.path(), 0).unwrap().simulation().time());
    }
    assert!(reached.is_sorted() && reached[0] < reached[reached.len() - 1]);
}

#[test]
fn a_reset_from_beyond_the_end_of_its_take_is_damage() {
    let file = tempfile::NamedTempFile::new().unwrap();
    record(file.path(), accumulator(50), |run| {
        run.until("10ms").reset().unwrap();
        run.until("5ms");
    });
    let text = std::fs::read_to_string(file.path()).unwrap();
    std::fs::write(file.path(), text.replace("[0,{\"at_ps\":1", "[0,{\"at_ps\":100000000")).unwrap();
    let recording = Recording::open(file.path()).unwrap();
    assert!(recording.takes() == 1 && recording.warnings()[0].message.contains("is damaged"));
}

#[test]
fn a_changed_write_is_found_between_two_checks_and_in_its_engine() {
    let file = tempfile::NamedTempFile::new().unwrap();
    record(file.path(), accumulator(50), fill);
    let text = std::fs::read_to_string(file.path()).unwrap();
    std::fs::write(file.path(), text.replace("[\"rate\",1.0]", "[\"rate\",1.5]")).unwrap();
    let message = play(file.path(), 0).err().unwrap().to_string();
    assert!(
        message.contains("after 4") && message.contains("by 5") && message.ends_with("in: plc"),
        "{message}"
    );
}

/// It holds every kind of line. Never write it again: users have files like it.
#[test]
fn a_recording_from_release_0_1_0_replays_whole() {
    let path = crate::kept::root().join("crates/sim/tests/core/stored/0.1.0.rec");
    let first = play(&path, 0).unwrap();
    assert_eq!(first.simulation().journal().len(), 7);
    // Two scans at a rate of 0.5 and three at 1, then a power cycle.
    assert_eq!(first.simulation().get("total"), 4.0);

    let after_a_reset = play(&path, 1).unwrap();
    assert_eq!(after_a_reset.simulation().get("total"), 4.0);
    assert_eq!(after_a_reset.simulation().stopped().unwrap().time, "10ms".parse().unwrap());
}

#[test]
fn a_recording_whose_release_computed_other_values_replays_to_its_end_and_says_so() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let hash = record(file.path(), accumulator(100), fill);
    let text = std::fs::read_to_string(file.path()).unwrap();
    let older = text.replacen(env!("CARGO_PKG_VERSION"), "0.0.1", 1);
    std::fs::write(file.path(), &older).unwrap();
    assert_eq!(play(file.path(), 0).unwrap().drift(), None);

    std::fs::write(file.path(), older.replace("\"wired signals\":\"", "\"wired signals\":\"0")).unwrap();
    let replay = play(file.path(), 0).unwrap();
    assert!(replay.drift().unwrap().0.contains("wired signals"));
    assert_eq!(replay.simulation().hash(), hash);
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), "{\"twinstep_recording\":2,\"written_by\":\"9.0.0\"}\n").unwrap();
    let message = Recording::open(file.path()).err().unwrap().to_string();
    assert!(message.contains("format 2") && message.contains("9.0.0"), "{message}");
}

#[test]
fn a_recording_cannot_name_a_file_outside_itself() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let scene = serde_json::json!({"scene": {"file": crate::two_pushers(), "params": [], "files": {}}});
    std::fs::write(file.path(), format!("{{\"twinstep_recording\":1,\"written_by\":\"0.1.0\"}}\n{scene}\n"))
        .unwrap();
    let message = Recording::open(file.path()).err().unwrap().to_string();
    assert!(message.contains("the recording holds no file `cell.yaml`"), "{message}");
}

#[test]
fn diff_names_the_first_tick_and_signal_that_a_change_to_the_program_touches() {
    let files = [50, 60].map(|limit| {
        let file = tempfile::NamedTempFile::new().unwrap();
        record(file.path(), accumulator(limit), |run| {
            set(run, "rate", 1.0);
            run.until("1s");
        });
        file
    });
    let mut runs = files.each_ref().map(|file| Recording::open(file.path()).unwrap().replay(0).unwrap());
    let comparison = compare(&mut runs, &[], |_| {}).unwrap();
    // The total passes 50 in scan 51.
    assert_eq!(comparison.time.to_string(), "510 ms");
    let [difference] = &comparison.differences[..] else { panic!("{comparison:?}") };
    assert_eq!(
        (difference.signal.as_str(), &difference.values),
        ("full", &[Value::Bool(true), Value::Bool(false)])
    );
}
