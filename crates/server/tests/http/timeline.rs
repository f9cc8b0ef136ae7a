use serde_json::{Value, json};

use crate::served::{Served, says};

#[test]
fn any_earlier_tick_comes_back_with_the_same_bits_and_the_writes_are_made_again() {
    let served = Served::new();
    let mut seen = vec![];
    for leg in 0..8 {
        served.set("stride", leg);
        served.ok("POST", "hand", json!({"thing": "box", "grip": {"target": [leg, 1, 0]}}));
        seen.push((served.step(1001)["tick"].as_u64().unwrap(), served.hash()));
    }
    for leg in [3, 0, 7, 6, 1, 5, 2, 4] {
        assert_eq!(served.seek(seen[leg].0)["horizon"], 80.08);
        assert_eq!(served.hash(), seen[leg].1, "leg {leg}");
    }
}

#[test]
fn the_journal_repeats_a_run_in_another_server() {
    let (first, second) = (Served::new(), Served::new());
    for stride in [3, 9] {
        first.step(17);
        first.set("stride", stride);
    }
    first.seek(100);
    let writes = first.get("journal")["writes"].take();
    assert_eq!(writes[1], json!({"tick": 34, "time": 0.34, "kind": "set", "signal": "stride", "value": 9}));
    for write in writes.as_array().unwrap() {
        second.seek(write["tick"].as_u64().unwrap());
        second.set(write["signal"].as_str().unwrap(), write["value"].clone());
    }
    second.seek(100);
    assert_eq!(first.hash(), second.hash());
}

#[test]
fn a_write_in_the_past_ends_the_old_future_and_lets_go_of_what_was_held() {
    let served = Served::new();
    served.ok("POST", "hand", json!({"thing": "box", "grip": {"target": [0, 1, 0]}}));
    served.step(100);
    served.set("stride", 50);
    served.ok("POST", "hand", json!({"thing": "box"}));
    served.step(5000);
    served.seek(60);
    served.set("stride", 2);
    assert_eq!(served.get("runtime")["horizon"], 0.6);
    served.seek(5000);
    assert_eq!(served.read("total"), 60 + 2 * 4940);
    assert!(served.read("box.y").as_f64() < Some(0.2));
}

#[test]
fn a_snapshot_outlives_a_reset() {
    let served = Served::new();
    served.step(10);
    served.set("stride", 4);
    let hash = served.post("snapshots")["hash"].as_str().unwrap().to_owned();
    served.post("runtime/reset");
    served.step(300);
    assert_eq!(served.post(&format!("snapshots/{hash}/restore"))["tick"], 10);
    assert_eq!(served.hash(), hash);
    served.step(10);
    served.seek(0);
    served.seek(20);
    assert_eq!((served.read("total"), served.read("boots")), (json!(50), json!(1)));
    assert_eq!(served.ok("DELETE", &format!("snapshots/{hash}"), Value::Null)["snapshots"], json!([]));
    says(&served.ask("POST", &format!("snapshots/{hash}/restore"), Value::Null), 404, "no snapshot");
}

#[test]
fn a_trace_finds_a_pulse_of_one_tick_that_nobody_was_watching() {
    let served = Served::new();
    served.step(20_000);
    let hash = served.hash();
    let trace = served.ok("POST", "trace", json!({"signals": ["lamp"]}));
    let lamp = json!({"times": [0.0, 7.76, 7.77, 7.78, 200.0], "values": [0.0, 0.0, 1.0, 0.0, 0.0]});
    assert_eq!(trace, json!({"series": {"lamp": lamp}, "complete": true}));
    assert_eq!(served.hash(), hash);
}
