//! Whatever is typed on a command line, or in a sketch, is refused with a reason or understood.

#[path = "../../src/parts/uno/sketch/prototypes.rs"]
mod prototypes;

use std::sync::Arc;

use twinstep_base::units::{self, Dimension};
use twinstep_sim::sweep::{Plan, Sweep, Table, failure_map};
use twinstep_sim::{Change, Model, Options, Simulation, Time, Value};

use crate::damage::{Dice, for_each_seed};
use crate::sample::{Folder, SAMPLES};
use crate::soundness::{assert_explained, assert_handled, assert_runs_on};

const SCENE: &str = "params: {size: 0.1, pos: [0, 1, 0]}
for: 2ms
physics: {bodies: [{id: ball, radius: \"${size}\", pos: \"${pos}\"}]}
tests: [{name: it falls, expect: [at_end: ball.vy < 0]}]";

fn models() -> Vec<Arc<Model>> {
    SAMPLES.iter().map(|sample| sample.load_with(0, &sample.files[0].1).1.unwrap().into()).collect()
}

pub fn mistyped(dice: &mut Dice, valid: &[&str]) -> String {
    let chosen = dice.pick(valid);
    String::from_utf8_lossy(&dice.damage(chosen.as_bytes())).into()
}

#[test]
fn a_damaged_quantity_is_finite_or_refused() {
    for_each_seed(2_000, |dice| {
        let text = mistyped(dice, &["1h 30min 2.5 s", "T#1m30s", "-9.81 m/s²", "4.7e3 kΩ", "90 °", "2 N·m"]);
        let dimension = *dice.pick(&[Dimension::Any, Dimension::Time, Dimension::Angle]);
        assert!(units::parse(&text, dimension).ok().is_none_or(f64::is_finite), "{text}");
        assert!(text.parse::<Time>().ok().is_none_or(|time| time < Time::NEVER), "{text}");
    });
}

#[test]
fn a_damaged_parameter_or_name_of_a_signal_is_handled() {
    let folder = Folder::new();
    for_each_seed(100, move |dice| {
        let scene = folder.write("scene.yaml", SCENE);
        let params = vec![("pos".into(), mistyped(dice, &["[0, 25 cm, \"${size}\"]", "{a: 1}"]))];
        assert_handled(Model::load(scene, &Options { params, ..Options::default() }));
    });
    let models = models();
    for_each_seed(200, move |dice| {
        let model = dice.pick(&models);
        let names: Vec<String> = model.signal_names().take(300).collect();
        let name = dice.pick(&names);
        let name = mistyped(dice, &[name, name, "flag.point[29,10].z", "parcel[3].x", "v(supply,l1)", "*.x"]);
        if let Err(problem) = model.signals_matching(&name) {
            assert!(problem.render(model.sources(), false).starts_with("error"));
        }
    });
}

#[test]
fn any_value_of_any_settable_signal_is_handled() {
    let settable = |model: Arc<Model>| {
        let is_settable = |name: &String| model.signal(name).unwrap().is_settable();
        let signals: Vec<String> = model.signal_names().take(2_000).filter(is_settable).collect();
        (!signals.is_empty()).then_some((model, signals))
    };
    let models: Vec<_> = models().into_iter().filter_map(settable).collect();
    for_each_seed(100, move |dice| {
        let (model, signals) = dice.pick(&models);
        let (signal, value) = (dice.pick(signals), Value::Text(dice.odd_number().into()));
        eprintln!("{}: `{signal}` is {value}", model.path().display());
        let mut run = Simulation::new(model.clone()).unwrap();
        run.step().unwrap();
        if run.apply(Change::Force(model.signal(signal).unwrap(), value)).is_ok() {
            assert_runs_on(run);
        }
    });
}

#[test]
fn gravity_beyond_all_reason_leaves_a_joint_its_finite_force() {
    let mut run = crate::scenes::start(
        "physics:
  bodies: [{id: wheel, radius: 0.1}]
  constraints: [{id: axle, type: hinge, body: wheel, axis: [0, 1, 0]}]",
    );
    run.apply(Change::Force(run.model().signal("physics.gravity.x").unwrap(), Value::Real(1e308))).unwrap();
    assert_runs_on(run);
}

fn plan(values: String, statistic: String) -> Plan {
    Plan { params: vec![("size".into(), values)], statistics: vec![statistic], ..Plan::default() }
}

#[test]
fn a_damaged_sweep_is_handled() {
    let folder = Folder::new();
    for_each_seed(100, move |dice| {
        let axes = ["0.1, 0.2,[3, 4]", "10..20:5 mm", "uniform(1, 2)", "normal(5, 0.1)", "integers(1, 9)"];
        let plan = match dice.one_in(4) {
            true => plan("1".into(), mistyped(dice, &["max(ball.y)", "first_true(ball.x)"])),
            false => plan(mistyped(dice, &axes), "ball.y".into()),
        };
        match Sweep::new(&folder.write("scene.yaml", SCENE), plan) {
            Ok(sweep) => sweep.table().insert(sweep.run(sweep.runs() - 1)).unwrap(),
            Err(error) => assert_explained(&error),
        }
    });
}

#[test]
fn a_damaged_table_of_results_is_handled() {
    let folder = Folder::new();
    let plan = plan("-1..2".into(), "max(ball.y)".into());
    let sweep = Sweep::new(&folder.write("scene.yaml", SCENE), plan).unwrap();
    let (mut table, mut valid) = (sweep.table(), vec![]);
    (0..sweep.runs()).for_each(|run| table.insert(sweep.run(run)).unwrap());
    table.write(&mut valid).unwrap();
    for_each_seed(200, move |dice| {
        let Ok(table) = Table::read(&dice.damage(&valid)) else { return };
        assert!(table.missing().next().is_none_or(|run| !table.has_run(run)));
        assert!(failure_map(&table).ok().is_none_or(|map| map.contains("<svg")));
    });
}

#[test]
fn a_damaged_sketch_keeps_the_numbers_of_its_lines() {
    const SKETCH: &str = "#define GO go('}', \\\n 1)\nstruct P { int x; } p; // é {\nvoid loop() { GO; f(&p); }\n\
        template <class T> T twice(T a) { return a * 2; }\nstatic int *f(P *a /* { */) { puts(R\"(})\"); }\n\
        #if 1\nvoid go(char c, int n = 1'000) { puts(\"\\\"{\"); }\n#endif\nISR(TIMER0_OVF_vect) {}\n";
    for_each_seed(1_000, |dice| {
        let tab = mistyped(dice, &[SKETCH]);
        let joined = prototypes::join(&[("a.ino".into(), tab.clone())]);
        // Two lines come before it, and one ends it.
        assert_eq!(joined.matches('\n').count(), tab.matches('\n').count() + 3, "{tab}");
    });
}
