use std::fs;

use serde_json::{Value, json};

use crate::served::Served;

/// What the page is told of this scene.
fn described(scene: &str, program: &str) -> Value {
    let served = Served::new();
    fs::write(served.path("main.st"), program).unwrap();
    fs::write(served.path("scene.yaml"), scene).unwrap();
    served.post("runtime/reload");
    let greeting = served.socket("/ws/view").read().unwrap().into_data();
    serde_json::from_slice::<Value>(&greeting).unwrap()["scene"].take()
}

#[test]
fn a_name_in_the_code_shows_the_variable_that_it_means_there() {
    let program = "VAR_GLOBAL level : INT; END_VAR
        FUNCTION Twice : INT VAR_INPUT level : INT; END_VAR Twice := 2 * level; END_FUNCTION
        FUNCTION_BLOCK Valve VAR_INPUT open : BOOL; END_VAR
        IF open THEN level := 1; END_IF; END_FUNCTION_BLOCK
        PROGRAM Main VAR inlet, outlet : Valve; END_VAR
        inlet(open := outlet.open); (* level *) END_PROGRAM";
    let listing = described("tasks: [{name: T, programs: [main.st]}]", program)["listings"][1].take();
    let on_line = |line: u64| {
        let mentions =
            listing["mentions"].as_array().unwrap().iter().filter(|mention| mention["line"] == line);
        Value::from_iter(mentions.map(|mention| json!([mention["path"], mention["block"]])))
    };
    assert_eq!(listing["blocks"][0]["instances"], json!(["Main.inlet", "Main.outlet"]));
    assert_eq!(on_line(2), json!([]));
    assert_eq!(on_line(4), json!([["open", 0], ["level", null]]));
    assert_eq!(on_line(6), json!([["outlet.open", 1]]));
}

#[test]
fn round_shapes_are_drawn_as_large_as_they_collide() {
    let scene = "physics: {bodies: [
        {id: wheel, radius: 0.2, height: 0.1, round: 0.01, crown: 0.02},
        {id: pill, shape: capsule, radius: 0.125, height: 1, pos: [1, 0, 0]}]}";
    let things = described(scene, "")["things"].take();
    let profile: Vec<[f64; 2]> =
        serde_json::from_value(things[0]["pieces"][0]["shape"]["profile"].clone()).unwrap();
    let most = |axis: usize| profile.iter().map(|point| point[axis]).fold(0.0, f64::max);
    assert!((most(0) - 0.2).abs() < 1e-12 && (most(1) - 0.05).abs() < 1e-12);
    assert!(profile.is_sorted_by(|a, b| a[1] <= b[1] + 1e-12));
    assert_eq!(things[1]["pieces"][0]["shape"], json!({"type": "capsule", "radius": 0.125, "height": 0.75}));
}
