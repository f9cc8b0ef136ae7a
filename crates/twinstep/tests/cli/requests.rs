//! Damaged requests to a server of the test's own get an answer, and leave it serving.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use crate::Bench;
use crate::damage::for_each_seed;

const SCENE: &str = "tasks: [{name: Main, programs: [main.st]}]
physics: {bodies: [{id: ball, radius: 0.1}]}
modbus: {port: 0}";
const PROGRAM: &str =
    "VAR_GLOBAL lamp AT %QX0.0 : BOOL; count AT %MW0 : INT; gain AT %MD0 : REAL; note : STRING; END_VAR
PROGRAM Main ; END_PROGRAM";

#[rustfmt::skip]
const REQUESTS: [(&str, &str); 12] = [
    ("PUT /api/variables/count", r#"{"value": 12}"#),
    ("PUT /api/variables/note/force", r#"{"value": "text"}"#),
    ("PUT /api/variables/physics.gravity.y", r#"{"value": -1.5}"#),
    ("POST /api/variables/bulk", r#"{"read": ["ball.y", "count"], "write": {"gain": 0.5, "lamp": true}}"#),
    ("POST /api/runtime/speed", r#"{"speed": 0.5}"#),
    ("POST /api/runtime/step", r#"{"ticks": -2}"#),
    ("POST /api/runtime/seek", r#"{"time": "20ms"}"#),
    ("POST /api/runtime/reset", r#"{"cold": true}"#),
    ("POST /api/runtime/test", r#"{"name": null}"#),
    ("POST /api/trace", r#"{"signals": ["ball.y"], "from": 0, "to": 0.02}"#),
    ("POST /api/hand", r#"{"thing": "ball", "grip": {"target": [0, 1, 0]}}"#),
    ("POST /api/action", r#"{"action": 0, "text": "go"}"#),
];

/// A function's code and its data.
#[rustfmt::skip]
const FUNCTIONS: [&[u8]; 8] = [
    &[1, 0, 0, 0, 1], &[3, 4, 0, 0, 1], &[5, 0, 0, 255, 0], &[6, 4, 0, 0, 7], &[15, 0, 0, 0, 1, 1, 1],
    &[16, 8, 0, 0, 2, 4, 63, 128, 0, 0], &[22, 4, 0, 0, 15, 0, 16], &[23, 4, 0, 0, 1, 8, 0, 0, 2, 4, 63, 0, 0, 0],
];

struct Served {
    child: Child,
    /// On the loopback address: Modbus, then HTTP.
    ports: Vec<u16>,
    bench: Bench,
}

impl Served {
    fn new() -> Served {
        let bench = Bench::new();
        bench.write("scene.yaml", SCENE);
        bench.write("main.st", PROGRAM);
        let errors = std::fs::File::create(bench.path().join("errors.txt")).unwrap();
        let mut child =
            bench.command("serve scene.yaml --port 0").stdout(Stdio::piped()).stderr(errors).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let port = |line: String| line.split("/?").next()?.rsplit(':').next()?.parse().ok();
        Served { ports: lines.filter_map(port).take(2).collect(), child, bench }
    }

    fn connect(&self, server: usize) -> TcpStream {
        TcpStream::connect(("127.0.0.1", self.ports[server])).unwrap()
    }

    fn send(&self, route: &str, body: &[u8]) -> TcpStream {
        let head = "HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\ncontent-type: application/json";
        let head = format!("{route} {head}\r\ncontent-length: {}\r\n\r\n", body.len());
        let mut socket = self.connect(1);
        socket.write_all(&[head.as_bytes(), body].concat()).unwrap();
        socket
    }

    fn assert_well(&self) {
        assert_eq!(status(self.send("GET /api/runtime/hash", b"")), 200);
        assert_eq!(self.bench.read("errors.txt"), "");
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn status(socket: TcpStream) -> u16 {
    let line = BufReader::new(socket).lines().next().unwrap().unwrap();
    line.split(' ').nth(1).unwrap().parse().unwrap()
}

#[test]
fn a_damaged_body_is_answered() {
    let served = Served::new();
    for_each_seed(150, move |dice| {
        let (route, valid) = dice.pick(&REQUESTS);
        let body = dice.damage(valid.as_bytes());
        let socket = served.send(route, &body);
        // A far moment is answered on arrival, unless the run is paused on the way.
        socket.set_read_timeout(Some(std::time::Duration::from_millis(100))).unwrap();
        while socket.peek(&mut [0]).is_err() {
            assert_eq!(status(served.send("POST /api/runtime/pause", b"")), 200);
        }
        assert!(status(socket) < 500, "{route} {}", body.escape_ascii());
        served.assert_well();
    });
}

#[test]
fn a_damaged_modbus_request_is_answered() {
    let served = Served::new();
    let mut socket = served.connect(0);
    for_each_seed(300, move |dice| {
        let valid = *dice.pick(&FUNCTIONS);
        let request = Some(dice.damage(valid)).filter(|bytes| !bytes.is_empty()).unwrap_or(valid.into());
        socket.write_all(&[&[7, 7, 0, 0, 0, request.len() as u8 + 1, 1], &request[..]].concat()).unwrap();
        let mut header = [0; 8];
        socket.read_exact(&mut header).unwrap();
        socket.read_exact(&mut vec![0; usize::from(header[5]) - 2]).unwrap();
        assert_eq!((&header[..2], header[7] | 0x80), (&[7, 7][..], request[0] | 0x80), "{request:?}");
        served.assert_well();
    });
}

#[test]
fn a_damaged_modbus_header_is_answered_or_ends_its_connection() {
    let served = Served::new();
    for_each_seed(100, move |dice| {
        let request = *dice.pick(&FUNCTIONS);
        let frames = [&[7, 7, 0, 0, 0, request.len() as u8 + 1, 1], request].concat().repeat(2);
        let mut socket = served.connect(0);
        socket.write_all(&dice.damage(&frames)).unwrap();
        // Either fails if the server has hung up first.
        socket.shutdown(std::net::Shutdown::Write).and_then(|()| socket.read_to_end(&mut vec![])).ok();
        served.assert_well();
    });
}
