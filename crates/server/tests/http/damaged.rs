//! Damaged messages to a server of the test's own get an answer, and leave it serving.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use crate::damage::for_each_seed;
use crate::served::{SCENE, Served};

const MESSAGES: [(&str, &str); 6] = [
    ("/ws", r#"{"subscribe": ["scans", "box.y"], "unsubscribe": ["lamp"]}"#),
    ("/ws/view", r#""next""#),
    ("/ws/view", r#"{"watch": ["total", "box.vy"]}"#),
    ("/ws/view", r#"{"plot": ["scans", "physics.energy"]}"#),
    ("/ws/view", r#"{"hand": {"thing": "box", "grip": null}}"#),
    (
        "/ws/view",
        r#"{"hand": {"thing": "box", "grip": {"serial": 0, "point": [0, 0.1, 0], "target": [0, 1, 0], "rotation": [0, 0, 0, 1]}}}"#,
    ),
];

#[test]
fn a_socket_still_answers_after_a_damaged_message() {
    let served = Served::new();
    for_each_seed(60, move |dice| {
        let (path, valid) = dice.pick(&MESSAGES);
        let mut socket = served.socket(path);
        socket.send(dice.damage(valid.as_bytes()).into()).unwrap();
        served.step(1);
        // Its refusal names it, and comes after whatever the first message led to.
        socket.send(r#"{"the last": 0}"#.into()).unwrap();
        while !String::from_utf8_lossy(&socket.read().unwrap().into_data()).contains("`the last`") {}
    });
}

/// A method, and the part of a path that is damaged between those that are not.
const PATHS: [(&str, &str, &str, &str); 7] = [
    ("GET", "variables/", "box.y", ""),
    ("DELETE", "variables/", "total", "/force"),
    ("GET", "variables/meta?filter=", "box v", ""),
    ("GET", "tags?limit=", "20", ""),
    ("GET", "tasks/", "Main", "?tab=0"),
    ("GET", "runtime?tab=", "0", ""),
    ("POST", "snapshots/", "0123456789abcdef", "/restore"),
];

#[test]
fn a_damaged_path_or_query_is_answered() {
    let served = Served::new();
    for_each_seed(100, move |dice| {
        let (method, before, valid, after) = dice.pick(&PATHS);
        let path =
            format!("{before}{}{after}", percent_encode(&dice.damage(valid.as_bytes()), NON_ALPHANUMERIC));
        assert!(served.ask(method, &path, Value::Null).0 < 500, "{method} {path}");
    });
}

#[test]
fn a_damaged_request_of_the_workbench_is_answered() {
    let requests = [
        ("PUT", "files", json!({"path": "scene.yaml", "base": SCENE, "text": SCENE})),
        ("POST", "files", json!({"path": "parts/new.yaml", "data": BASE64_STANDARD.encode("pins: [a]")})),
        ("POST", "tabs", json!({"scene": "scene.yaml"})),
        ("POST", "tabs", json!({"example": "ramp"})),
        ("POST", "tests/run", json!({"name": "big strides"})),
    ];
    for_each_seed(30, move |dice| {
        let (served, (method, route, valid)) = (Served::new(), dice.pick(&requests));
        let body = String::from_utf8_lossy(&dice.damage(valid.to_string().as_bytes())).into_owned();
        let path = format!("/api/{route}?token={}", served.token);
        let (status, answer) = served.raw(method, &path, &[("content-type", "application/json")], &body);
        assert!(status < 500, "{method} {route} {body}: {answer}");
        served.step(1);
    });
}
