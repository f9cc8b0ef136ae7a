//! Every problem at once, each with its place and its mend.

use crate::scenes::{load, refusal};

#[track_caller]
fn assert_says(message: &str, words: &[&str]) {
    for word in words {
        assert!(message.contains(word), "`{word}` is missing from:\n{message}");
    }
}

fn refusal_with_program(scene: &str, program: &str) -> String {
    let scene = format!("tasks: [{{name: Main, scan_time_ms: 10, programs: [main.st]}}]\n{scene}");
    load(&[("scene.yaml", &scene), ("main.st", program)]).err().expect("the scene loaded").to_string()
}

#[test]
fn every_problem_is_listed_and_none_twice() {
    let message = refusal(
        "physics:
  bodies:
    - {id: crate, half: [0.1, -0.1, 0.1]}
    - {id: ball, radius: 0.1, mass: .nan, pos: [0, 1, 0], restitutoin: 1}
    - {id: ball, radius: 0.1, pos: [0, 2, 0]}
  contacts:
    - {tag: hit, a: crate, b: bal}
tasks:
  - {name: Main, programs: [missing.st]}",
    );
    assert_says(&message, &["scene.yaml:3:31", "`half`", "scene.yaml:4:37", "did you mean `restitution`?"]);
    assert_says(&message, &["duplicate id `ball`", "did you mean `ball`?", "file not found", "missing.st"]);
    assert_eq!(message.matches("error:").count(), 6, "{message}");
}

#[test]
fn an_unquoted_parameter_inside_braces_is_shown_its_quotes() {
    let message = refusal(
        "params: {g: 2}\nlinks:\n  - {from: a, to: b, gain: ${g}}\n  - {from: a, to: c, offset: ${g}}",
    );
    assert_says(&message, &["scene.yaml:3:28", "scene.yaml:4:30", "write \"${g}\""]);
}

#[test]
fn an_unknown_parameter_is_named_once() {
    let message = refusal("params: {speed: 1}\nfor: ${sped}");
    assert_says(&message, &["no parameter named `sped`", "did you mean `speed`?"]);
    assert_eq!(message.matches("error:").count(), 1, "{message}");
}

#[test]
fn a_misspelt_tag_is_matched_to_the_program() {
    let scene = "physics:\n  actuators: [{id: ram, radius: 0.1, on_tag: pushh, velocity: [1, 0, 0]}]";
    let message =
        refusal_with_program(scene, "VAR_GLOBAL push : BOOL; END_VAR PROGRAM P push := TRUE; END_PROGRAM");
    assert_says(&message, &["unknown tag `pushh`", "did you mean `push`?"]);
}

#[test]
fn a_tag_must_have_the_type_of_its_use() {
    let scene = "physics:\n  bodies: [{id: ball, radius: 0.1}]\n  poses: [{body: ball, y_tag: high}]\ninputs: [{at: 0, set: {count: 1.5}}]";
    let message =
        refusal_with_program(scene, "VAR_GLOBAL high : BOOL; count : INT; END_VAR PROGRAM P ; END_PROGRAM");
    assert_says(&message, &["`high` is of type BOOL", "`count` cannot be `1.5`"]);
}

#[test]
fn a_signal_has_one_writer() {
    let program = "VAR_GLOBAL a, b : REAL; END_VAR\nPROGRAM P\nb := 1;\nEND_PROGRAM";
    assert_says(
        &refusal_with_program("links: [{from: a, to: b}]", program),
        &["`b` has two writers", "main.st:3:1"],
    );
    assert_says(
        &refusal("links: [{from: a, to: c}, {from: b, to: c}]\ninputs: [{at: 0, set: {a: 1, b: 1}}]"),
        &["`c` has two writers"],
    );
}

#[test]
fn links_may_not_form_a_loop() {
    assert_says(&refusal("links: [{from: a, to: b}, {from: b, to: a}]"), &["form a loop"]);
}

#[test]
fn what_an_engine_computes_cannot_be_set() {
    let scene = "physics: {bodies: [{id: ball, radius: 0.1}]}\ninputs: [{at: 1s, force: {ball.y: 2}}]";
    assert_says(&refusal(scene), &["`ball.y` is computed"]);
}

#[test]
fn a_condition_is_checked_in_its_place() {
    let scene = "physics: {bodies: [{id: ball, radius: 0.1}]}\ntests:\n  - name: t\n    expect:\n      - never: \"bal.y < 0\"";
    assert_says(&refusal(scene), &["scene.yaml:5:17", "did you mean `ball.y`?"]);
}

#[test]
fn aliases_parameters_and_nesting_have_limits() {
    let level = |n: usize, of: String| format!("  p{n}: &p{n} [{}]\n", vec![of; 10].join(", "));
    let aliases: String = (1..30).map(|n| level(n, format!("*p{}", n - 1))).collect();
    assert_says(&refusal(&format!("params:\n  p0: &p0 x\n{aliases}")), &["expand past the limit"]);
    let params: String =
        (1..30).map(|n| format!("  p{n}: \"{}\"\n", format!("${{p{}}}", n - 1).repeat(10))).collect();
    assert_says(&refusal(&format!("params:\n  p0: x\n{params}")), &["expand past the limit"]);
    assert_says(
        &refusal(&format!("params: {{p: {}{}}}", "[".repeat(100), "]".repeat(100))),
        &["nested deeper"],
    );
}

#[test]
fn physics_twin_is_off_until_enabled_and_says_so() {
    let model =
        load(&[("scene.yaml", "sidecars: [{name: p, command: /bin/false}]\nphysics_twin:\n  sidecar: p")])
            .unwrap();
    assert_says(&model.warnings()[0].message, &["physics is off"]);
}
