use twinstep_sim::{Simulation, Time};

use crate::scenes::{self, ByName};
use crate::{assert_near, failures, printed};

fn scene(pins: &str, rest: &str) -> String {
    format!("parts:\n  - {{id: board, use: espruino, firmware: a.js, pins: {{{pins}}}}}\n{rest}")
}

/// `rest` follows the board among the parts.
pub fn start(script: &str, pins: &str, rest: &str) -> Simulation {
    scenes::start_files(&[("scene.yaml", &scene(pins, rest)), ("a.js", script)])
}

#[test]
fn filtered_pwm_reads_back_as_its_duty() {
    let script = "analogWrite(C6, 0.3, {freq: 10000}); setTimeout(() => print(analogRead(A0)), 100)";
    let mut run =
        start(script, "C6: a, A0: b", "circuit:\n  text: |\n    * filter\n    R1 a b 10k\n    C1 b 0 1u\n");
    // The ripple is 0.3 × 0.7 × 100 µs / 10 ms.
    assert_near(printed(run.until("101ms")).trim().parse().unwrap(), 0.3, 0.0021);
}

#[test]
fn a_watch_on_a_pulled_up_pin_sees_the_press_and_nothing_at_the_start() {
    let script = "B3.mode('input_pullup'); print(B3.read()); setWatch(e => print(e.state, e.time.toFixed(3)), B3, true)";
    let button = |at| {
        format!(
            "  - {{id: key, use: button, pins: {{a: line, b: 0}}}}\ninputs: [{{at: {at}, set: {{key.pressed: true}}}}]"
        )
    };
    assert_eq!(printed(start(script, "B3: line", &button("5ms")).until("10ms")), "true\nfalse 0.005\n");
}

#[test]
fn a_power_cycle_starts_the_script_again_and_a_restore_runs_it_again() {
    let script = "var n = 0; setInterval(() => print(++n, digitalRead(BTN), Math.random() < 2), 4)";
    let mut run =
        start(script, "", "inputs: [{at: 0s, set: {board.BTN: true}}, {at: 10ms, power_cycle: true}]");
    let snapshot = run.until("6ms").snapshot();
    let hash = run.until("15ms").hash();
    assert_eq!(printed(&run), "1 1 true\n2 1 true\n1 1 true\n");
    run.restore(&snapshot).unwrap();
    assert_eq!(run.until("15ms").hash(), hash);
}

#[test]
fn a_syntax_error_is_bad_input_and_an_exception_is_a_fault_at_its_line() {
    let error = scenes::load(&[("a.js", "\nlet = = 1")]).err().unwrap().to_string();
    assert!(error.contains("a.js:2"), "{error}");
    let mut run = start("setTimeout(function () {\n  I2C1.setup();\n}, 3)", "", "");
    let stopped = run.run_until(Time::from_millis(9)).unwrap_err();
    assert_eq!(
        (stopped.time, run.model().sources().locate(stopped.fault.span.unwrap()).line),
        (Time::from_millis(3), 2)
    );
}

#[test]
fn a_test_can_expect_text_on_the_console() {
    let tests = "for: 50ms\ntests:
  - {name: a, inputs: [{at: 5ms, type: {board: \"6 * 7\\n\"}}], expect: [{prints: '=42', within: 6ms}, {never_prints: ready, from: 5ms}]}
  - {name: b, expect: [{prints: \"ready\\nlate\", within: 20ms}]}
  - {name: c, expect: [{never_prints: late, board: Board}]}";
    let found = failures(&[
        ("scene.yaml", &scene("", tests)),
        ("a.js", "print('ready'); setTimeout(print, 30, 'late')"),
    ]);
    assert_eq!(found[0], None);
    assert!(
        found[1]
            .as_ref()
            .is_some_and(|text| text.contains("had not been by 20 ms") && text.contains("'ready\\n'"))
    );
    assert!(found[2].as_ref().is_some_and(|text| text.contains("should never be printed, but was at 31 ms")));
}
