//! A server of its own for each test.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;
use tungstenite::stream::MaybeTlsStream;
use twinstep_server::{Example, Server, Setup, Speed};
use twinstep_sim::{Model, Options};

pub const PROGRAM: &str = "
VAR_GLOBAL scans : DINT; total : DINT; stride : INT := 1; divisor : INT := 1; lamp : BOOL; END_VAR
VAR_GLOBAL RETAIN boots : INT; END_VAR
PROGRAM Main
    IF scans = 0 THEN boots := boots + 1; END_IF;
    scans := scans + 1;
    total := total + stride / divisor;
    lamp := scans = 777;
END_PROGRAM
";

pub const SCENE: &str = "
tasks: [{name: Main, scan_time_ms: 10, programs: [main.st]}]
physics:
  floor: true
  bodies: [{id: box, half: [0.1, 0.1, 0.1], pos: [0, 0.1, 0]}]
tests:
  - {name: stays small, expect: [always: total < 5000]}
  - {name: big strides, inputs: [{at: 0, set: {stride: 10}}], expect: [always: total < 100]}
";

pub type Socket = tungstenite::WebSocket<MaybeTlsStream<std::net::TcpStream>>;

pub struct Served {
    pub folder: TempDir,
    pub address: String,
    pub token: String,
    agent: ureq::Agent,
    stop: Box<dyn Fn() + Send>,
}

impl Served {
    pub fn new() -> Served {
        let folder = TempDir::new().unwrap();
        std::fs::create_dir(folder.path().join("cell")).unwrap();
        std::fs::write(folder.path().join("cell/main.st"), PROGRAM).unwrap();
        std::fs::write(folder.path().join("cell/scene.yaml"), SCENE).unwrap();
        let options = Options::default();
        let model = Arc::new(Model::load(folder.path().join("cell/scene.yaml"), &options).unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let files = vec![("ramp.yaml".into(), SCENE.into()), ("main.st".into(), PROGRAM.into())];
        let examples = vec![Example {
            name: "ramp".into(),
            description: "It counts.".into(),
            scene: "ramp.yaml".into(),
            files,
        }];
        let setup = Setup {
            model,
            options,
            test: None,
            speed: Speed::Times(1.0),
            is_running: false,
            tape: None,
            draft: None,
            examples,
        };
        let server = Server::new(listener, setup).unwrap();
        let (token, stop) = (server.link().split_once('=').unwrap().1.into(), Box::new(server.stopper()));
        std::thread::spawn(|| server.run().unwrap());
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        Served { folder, address, token, agent, stop }
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.folder.path().join("cell").join(name)
    }

    /// The status, and the body if it is JSON.
    pub fn raw(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> (u16, Value) {
        let request =
            ureq::http::Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let mut response = match body {
            "" if method == "GET" || method == "DELETE" => self.agent.run(request.body(()).unwrap()),
            _ => self.agent.run(request.body(body).unwrap()),
        }
        .unwrap();
        (response.status().as_u16(), response.body_mut().read_json().unwrap_or_default())
    }

    /// `Value::Null` sends no body.
    pub fn ask(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        let text = if body.is_null() { String::new() } else { body.to_string() };
        self.raw(method, &format!("/api/{path}"), &[("content-type", "application/json")], &text)
    }

    pub fn ok(&self, method: &str, path: &str, body: Value) -> Value {
        let (status, answer) = self.ask(method, path, body);
        assert_eq!(status, 200, "{method} {path}: {answer}");
        answer
    }

    pub fn get(&self, path: &str) -> Value {
        self.ok("GET", path, Value::Null)
    }

    pub fn post(&self, path: &str) -> Value {
        self.ok("POST", path, Value::Null)
    }

    pub fn read(&self, name: &str) -> Value {
        self.get(&format!("variables/{name}"))["value"].take()
    }

    pub fn set(&self, name: &str, value: impl Into<Value>) {
        self.ok("PUT", &format!("variables/{name}"), json!({"value": value.into()}));
    }

    pub fn step(&self, ticks: i64) -> Value {
        self.ok("POST", "runtime/step", json!({"ticks": ticks}))
    }

    pub fn seek(&self, tick: u64) -> Value {
        self.ok("POST", "runtime/seek", json!({"tick": tick}))
    }

    pub fn hash(&self) -> Value {
        self.get("runtime/hash")["hash"].take()
    }

    pub fn socket(&self, path: &str) -> Socket {
        tungstenite::connect(format!("ws://{}{path}", self.address)).unwrap().0
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        (self.stop)();
    }
}

pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(30), "never true: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn says(answer: &(u16, Value), status: u16, words: &str) {
    let reason = answer.1["error"].as_str().unwrap_or_default();
    assert!(answer.0 == status && reason.contains(words), "wanted {status} with `{words}`, got {answer:?}");
}
