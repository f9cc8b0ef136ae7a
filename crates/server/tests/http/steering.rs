use std::time::Instant;

use serde_json::{Value, json};
use twinstep_sim::{Model, Options, Simulation};

use crate::served::{Served, eventually, says};

fn headless_hash(served: &Served, ticks: u64) -> String {
    let model = Model::load(served.path("scene.yaml"), &Options::default()).unwrap();
    let mut simulation = Simulation::new(model).unwrap();
    (0..ticks).for_each(|_| simulation.step().unwrap());
    simulation.hash().to_string()
}

#[test]
fn it_waits_at_time_zero_and_steps_by_ticks_or_by_time() {
    let served = Served::new();
    assert_eq!(served.get("runtime")["status"], "stopped");
    assert_eq!(served.post("runtime/step")["tick"], 1);
    assert_eq!(served.ok("POST", "runtime/step", json!({"time": "250ms"}))["tick"], 26);
    assert_eq!(served.ok("POST", "runtime/step", json!({"time": 0.005}))["time"], 0.27);
    assert_eq!(served.step(-7)["status"], "paused");
    assert_eq!(served.read("scans"), 20);
    says(&served.ask("POST", "runtime/step", json!({"ticks": i64::MAX})), 400, "200 days");
    says(&served.ask("POST", "runtime/speed", json!({"speed": 0})), 400, "`max`");
}

#[test]
fn the_pace_never_changes_the_result() {
    for speed in [json!(5), json!("max")] {
        let served = Served::new();
        served.ok("POST", "runtime/speed", json!({"speed": speed}));
        assert_eq!(served.post("runtime/start")["tasks_started"], 1);
        eventually("it runs", || served.read("scans").as_u64() > Some(50));
        let ticks = served.post("runtime/pause")["tick"].as_u64().unwrap();
        assert_eq!(served.hash(), headless_hash(&served, ticks));
    }
}

#[test]
fn a_paced_run_is_never_ahead_of_the_wall_clock() {
    let served = Served::new();
    served.ok("POST", "runtime/speed", json!({"speed": 0.5}));
    let started = Instant::now();
    served.post("runtime/start");
    eventually("it runs", || served.read("scans").as_u64() > Some(10));
    let time = served.post("runtime/stop")["time"].as_f64().unwrap();
    assert!(time <= 0.5 * started.elapsed().as_secs_f64());
}

#[test]
fn a_pause_interrupts_a_long_step() {
    let served = Served::new();
    let url = format!("http://{}/api/runtime/step", served.address);
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let step = std::thread::spawn(move || agent.post(url).send_json(json!({"time": "4000h"})).unwrap());
    eventually("it sets off", || served.get("runtime")["status"] == "stepping");
    let paused = served.post("runtime/pause");
    assert_eq!(step.join().unwrap().body_mut().read_json::<Value>().unwrap()["tick"], paused["tick"]);
}

#[test]
fn a_reset_keeps_retained_variables_and_a_cold_one_does_not() {
    let served = Served::new();
    served.step(5);
    assert_eq!(served.post("runtime/reset")["time"], 0.0);
    assert_eq!((served.read("scans"), served.read("boots")), (json!(0), json!(1)));
    served.ok("POST", "runtime/reset", json!({"cold": true}));
    assert_eq!(served.hash(), headless_hash(&served, 0));
}

#[test]
fn a_fault_stops_the_run_at_its_line_and_going_back_undoes_it() {
    let served = Served::new();
    served.step(10);
    served.set("divisor", 0);
    assert_eq!(served.step(10)["status"], "faulted");
    let fault = &served.get("faults")["faults"][0];
    assert_eq!((&fault["line"], &fault["time"]), (&json!(7), &json!(0.1)));
    says(&served.ask("POST", "runtime/start", Value::Null), 409, "faulted");
    says(&served.ask("PUT", "variables/divisor", json!({"value": 1})), 409, "go back");
    served.seek(10);
    served.set("divisor", 1);
    assert_eq!(served.step(10)["problems"], json!([]));
    assert_eq!(served.read("total"), 20);
}

#[test]
fn a_test_that_fits_the_run_is_watched_and_a_chosen_one_pauses_it() {
    let served = Served::new();
    served.set("stride", 1000);
    assert_eq!(served.step(20)["tick"], 20);
    let failures = served.get("faults")["failures"].take();
    assert_eq!((failures.as_array().unwrap().len(), &failures[0]["time"]), (1, &json!(0.05)));
    assert_eq!(failures[0]["subjects"], json!(["total"]));

    served.ok("POST", "runtime/test", json!({"name": "big strides"}));
    let status = served.step(100);
    assert_eq!((&status["tick"], &status["problems"][0]["test"]), (&json!(10), &json!("big strides")));
    assert_eq!(served.step(5)["tick"], 15);
}

#[test]
fn a_body_follows_the_hand_and_keeps_its_speed_when_let_go() {
    let served = Served::new();
    let hold = |x: f64| served.ok("POST", "hand", json!({"thing": "box", "grip": {"target": [x, 2, 0]}}));
    hold(0.0);
    served.step(200);
    assert!((served.read("box.y").as_f64().unwrap() - 2.0).abs() < 0.01);
    for tick in 1..=100 {
        hold(0.01 * f64::from(tick));
        served.step(1);
    }
    // The hand moves 1 m/s in jumps, and the body slows a little after each.
    let speed = served.read("box.vx").as_f64().unwrap();
    assert!((0.8..=1.0).contains(&speed), "{speed}");
    served.ok("POST", "hand", json!({"thing": "box", "grip": null}));
    served.step(20);
    assert!((served.read("box.vx").as_f64().unwrap() - speed).abs() < 1e-9);
    says(
        &served.ask("POST", "hand", json!({"thing": "box", "grip": {"target": [1e300, 0, 0]}})),
        400,
        "reaches",
    );
    says(&served.ask("POST", "hand", json!({"thing": "lid"})), 400, "`lid`");
}
