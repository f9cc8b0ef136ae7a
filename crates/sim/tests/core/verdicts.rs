//! What a scene's `tests:` decide, and what they say.

use std::sync::Arc;

use twinstep_sim::{Simulation, Verdict};

use crate::scenes::load;

/// `count` is k at k × 10 ms, and the test lasts 100 ms.
fn verdict(expectation: &str) -> Verdict {
    let scene = format!(
        "for: 100ms\ntasks: [{{name: Main, scan_time_ms: 10, programs: [count.st]}}]\ntests: [{{name: t, expect: [{expectation}]}}]"
    );
    let program = "VAR_GLOBAL count : INT; END_VAR PROGRAM Main count := count + 1; END_PROGRAM";
    let model = Arc::new(
        load(&[("scene.yaml", &scene), ("count.st", program)]).unwrap_or_else(|error| panic!("{error}")),
    );
    let test = &model.tests()[0];
    test.run(&mut Simulation::for_test(model.clone(), test).unwrap(), |_| {})
}

fn fails_at(expectation: &str) -> Option<String> {
    match verdict(expectation) {
        Verdict::Passed => None,
        Verdict::Failed(failure) => Some(failure.time.to_string()),
        Verdict::Faulted(stopped) => panic!("{stopped}"),
    }
}

#[test]
fn each_rule_breaks_on_the_first_tick_that_it_can() {
    let cases = [
        ("never: count = 4", Some("40 ms")),
        ("never: count = 0", Some("0 s")),
        ("never: count > 10", None),
        ("always: count < 10", Some("100 ms")),
        ("{always: count > 2, from: 30ms}", None),
        ("{never: count > 5, within: 50ms}", None),
        ("{eventually: count = 5, within: 50ms}", None),
        ("{eventually: count = 6, within: 50ms}", Some("50 ms")),
        ("{eventually: count = 6, within: 55ms}", Some("50 ms")),
        ("{eventually: count = 1, from: 20ms}", Some("100 ms")),
        ("eventually: count = 11", Some("100 ms")),
        ("at_end: count = 10", None),
        ("at_end: count = 9", Some("100 ms")),
    ];
    for (expectation, time) in cases {
        assert_eq!(fails_at(expectation).as_deref(), time, "{expectation}");
    }
}

#[test]
fn a_failure_gives_the_condition_the_tick_and_the_values_just_before() {
    let Verdict::Failed(failure) = verdict("always: count * 2 < 7") else { panic!("it did not fail") };
    assert_eq!(failure.message, "`count * 2 < 7` should always be true, but was false at 40 ms (tick 4)");
    assert_eq!(failure.describe_readings().collect::<Vec<_>>(), ["count = 4 (3 at 30 ms)"]);
}

#[test]
fn a_condition_that_divides_by_zero_is_a_fault() {
    assert!(matches!(verdict("always: 10 / (count - 3) < 100"), Verdict::Faulted(_)));
}
