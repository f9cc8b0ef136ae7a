use serde_json::{Value, json};

use crate::served::{Served, Socket, eventually};

fn send(socket: &mut Socket, message: Value) {
    socket.send(message.to_string().into()).unwrap();
}

fn next_of_type(socket: &mut Socket, kind: &str) -> Value {
    let messages =
        std::iter::repeat_with(|| serde_json::from_slice(&socket.read().unwrap().into_data()).unwrap());
    messages.take(100).find(|message: &Value| message["type"] == kind).unwrap()
}

/// The JSON of the next update, and the words of its frame.
fn next_update(socket: &mut Socket) -> (Value, Vec<[u8; 4]>) {
    let bytes = socket.read().unwrap().into_data();
    let (head, frame) = bytes[4..].split_at(u32::from_le_bytes(bytes[..4].try_into().unwrap()) as usize);
    (serde_json::from_slice(head).unwrap(), frame.as_chunks().0.to_vec())
}

#[test]
fn a_subscriber_gets_updates_until_it_unsubscribes() {
    let served = Served::new();
    let mut socket = served.socket("/ws");
    assert_eq!(next_of_type(&mut socket, "connected")["client_id"].as_str().map(|id| &id[..3]), Some("ws-"));
    served.step(12);
    send(&mut socket, json!({"subscribe": ["scans", "lamp"]}));
    assert_eq!(next_of_type(&mut socket, "update")["data"], json!({"scans": 12, "lamp": false}));
    send(&mut socket, json!({"unsubscribe": ["lamp"]}));
    assert_eq!(next_of_type(&mut socket, "subscribed")["tags"], json!(["scans"]));
    assert_eq!(next_of_type(&mut socket, "update")["data"], json!({"scans": 12}));
    send(&mut socket, json!({"subscribe": ["lampp"]}));
    assert!(next_of_type(&mut socket, "error")["error"].as_str().unwrap().contains("`lamp`"));
}

#[test]
fn a_viewer_gets_the_scene_and_then_poses_as_binary() {
    let served = Served::new();
    let mut socket = served.socket("/ws/view");
    let scene = next_of_type(&mut socket, "scene")["scene"].take();
    assert_eq!(scene["things"][0]["pieces"][0]["shape"], json!({"type": "box", "half": [0.1, 0.1, 0.1]}));
    let (_, frame) = next_update(&mut socket);
    let pose: Vec<_> = frame[3..10].iter().map(|word| f32::from_le_bytes(*word)).collect();
    assert_eq!(pose, [0.0, 0.1, 0.0, 0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_viewer_that_stops_reading_neither_stalls_the_run_nor_gathers_a_backlog() {
    let served = Served::new();
    let mut socket = served.socket("/ws/view");
    next_of_type(&mut socket, "scene");
    next_update(&mut socket);
    send(&mut socket, json!({"plot": ["scans"]}));
    send(&mut socket, json!("next"));
    assert_eq!(next_update(&mut socket).0["plotted"], json!(["scans"]));
    served.step(30_000);
    send(&mut socket, json!("next"));
    let (update, _) = next_update(&mut socket);
    assert_eq!(update["status"]["tick"], 30_000);
    assert!((2..=2 * 4096).contains(&update["samples"].as_array().unwrap().len()));
}

#[test]
fn a_viewer_that_closes_in_the_middle_of_a_drag_lets_go() {
    let served = Served::new();
    let mut socket = served.socket("/ws/view");
    next_of_type(&mut socket, "scene");
    send(&mut socket, json!({"hand": {"thing": "box", "grip": {"target": [0, 1, 0]}}}));
    eventually("it is held", || served.get("journal")["writes"][0]["kind"] == "hand");
    drop(socket);
    eventually("it is let go", || served.get("journal")["writes"][1].get("grip") == Some(&Value::Null));
}
