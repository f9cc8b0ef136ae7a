//! Valid scenes drawn at random, each from several engines.

use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::damage::Dice;

/// Sets its outputs from timers and from what it senses.
const PROGRAM: &str = "VAR_GLOBAL go, push, eye : BOOL; level, duty : REAL; END_VAR
VAR_GLOBAL RETAIN scans : DINT; END_VAR
PROGRAM Main VAR pulse : TP; END_VAR
    scans := scans + 1;
    pulse(IN := eye OR scans MOD 17 = 3, PT := T#90ms);
    push := pulse.Q;
    go := scans MOD 40 < 33;
    duty := LIMIT(0, 4 * (0.5 - level) + 0.3 * SIN(TO_REAL(scans)), 1);
END_PROGRAM";

const SCRIPT: &str = "setInterval(() => digitalPulse(B3, 1, 1 + Math.random()), 20);
setWatch((edge) => analogWrite(B4, edge.state ? 0.7 : 0.2, {freq: 300}), B3, {repeat: true});";

pub struct Machine<'a> {
    dice: &'a mut Dice,
    engine: &'static str,
    step_ms: u32,
    /// Of each section, or of the scene itself under "".
    lists: IndexMap<(&'static str, &'static str), Vec<Value>>,
    /// Those that nothing has taken yet.
    hinges: Vec<String>,
    pub tanks: Vec<String>,
    /// Of all that moves, in kg.
    pub mass: f64,
}

impl Machine<'_> {
    /// Nothing in it has a source of energy: things fall, swing and drain, and a motor brakes.
    pub fn passive(dice: &mut Dice) -> Machine<'_> {
        let engine = *dice.pick(&["rigid", "rigid", "compliant"]);
        let mut machine = Machine::new(dice, engine);
        machine.loose_bodies();
        machine.chain();
        machine.cloth();
        machine.shelf();
        machine.tanks(json!(0.7));
        if let Some(joint) = machine.hinges.pop().filter(|_| machine.dice.one_in(2)) {
            machine.motor(&joint, ["coil", "0"]);
            machine.add(
                "",
                "parts",
                json!({"id": "shunt", "use": "potentiometer", "pins": {"a": "coil", "b": 0}}),
            );
        }
        machine
    }

    /// A PLC and boards run a line, motors and pumps, and are disturbed from outside.
    pub fn driven(dice: &mut Dice) -> Machine<'_> {
        let engine = *dice.pick(&["rigid", "rigid", "rigid", "compliant", "transport"]);
        let mut machine = Machine::new(dice, engine);
        let scan = machine.step_ms * machine.dice.pick(&[1, 1, 2, 10]);
        machine.add("", "tasks", json!({"name": "Main", "scan_time_ms": scan, "programs": ["main.st"]}));
        machine.line();
        machine.chain();
        if engine != "transport" {
            machine.loose_bodies();
            machine.cloth();
        }
        machine.tanks(json!("duty"));
        machine.pump();
        machine.board();
        machine.drive();
        machine.disturbances();
        machine
    }

    fn new<'a>(dice: &'a mut Dice, engine: &'static str) -> Machine<'a> {
        let step_ms = *dice.pick(&[1, 1, 2, 10]);
        Machine { dice, engine, step_ms, lists: IndexMap::new(), hinges: vec![], tanks: vec![], mass: 0.0 }
    }

    /// By name and contents, the scene first.
    pub fn files(&self) -> [(&'static str, String); 4] {
        let mut scene =
            json!({"physics": {"engine": self.engine, "floor": true, "step_dt_ms": self.step_ms}});
        for (&(section, key), entries) in &self.lists {
            let holder = if section.is_empty() { &mut scene } else { &mut scene[section] };
            holder[key] = entries.as_slice().into();
        }
        [
            ("scene.yaml", scene.to_string().replace("},{", "},\n  {").replace("}],", "}],\n ")),
            ("main.st", PROGRAM.into()),
            ("board.js", SCRIPT.into()),
            ("board.hex", include_str!("../../../../examples/line-follower/follow.hex").into()),
        ]
    }

    fn add(&mut self, section: &'static str, key: &'static str, entry: Value) {
        self.lists.entry((section, key)).or_default().push(entry);
    }

    /// To three decimals, so that a scene that fails is easy to read.
    fn number(&mut self, low: f64, high: f64) -> f64 {
        (self.dice.between(low, high) * 1e3).round() / 1e3
    }

    fn vector(&mut self, reach: f64) -> [f64; 3] {
        [(); 3].map(|()| self.number(-reach, reach))
    }

    /// It fits in a sphere of radius 0.11.
    fn solid(&mut self) -> Value {
        let [a, b, c] = [(); 3].map(|()| self.number(0.015, 0.06));
        let mut solid = match self.dice.below(5) {
            0 => json!({"radius": a}),
            1 => json!({"shape": "cylinder", "radius": a, "height": 2.0 * b}),
            2 => json!({"shape": "capsule", "radius": a, "height": 2.0 * a + b}),
            3 => json!({"shapes": [{"half": [a, b, c]}, {"radius": c, "pos": [0.04, 0, 0]}]}),
            _ => json!({"half": [a, b, c]}),
        };
        let mass = *self.dice.pick(&[0.05, 0.3, 1.0, 4.0]);
        self.mass += mass;
        solid["mass"] = mass.into();
        solid["friction"] = (*self.dice.pick(&[0.0, 0.3, 0.5, 1.0])).into();
        solid["restitution"] = (*self.dice.pick(&[0.0, 0.0, 0.5, 0.9])).into();
        solid
    }

    /// In a column that falls on all else.
    fn loose_bodies(&mut self) {
        for index in 0..1 + self.dice.below(5) {
            let mut body = self.solid();
            body["id"] = format!("loose{index}").into();
            body["pos"] = json!([self.number(-0.1, 0.1), 0.77 + 0.23 * index as f64, self.number(-0.1, 0.1)]);
            (body["rot"], body["spin"]) = (json!(self.vector(2.0)), json!(self.vector(8.0)));
            body["vel"] = json!([self.number(-0.5, 0.5), self.number(-4.0, 0.0), self.number(-0.5, 0.5)]);
            self.add("physics", "bodies", body);
        }
    }

    fn chain(&mut self) {
        for index in 0..1 + self.dice.below(3) {
            let (id, x) = (format!("joint{index}"), 0.24 * index as f64);
            let mut link = self.solid();
            (link["id"], link["pos"]) = (format!("link{index}").into(), json!([x, 0.42, 0.05]));
            let kind = *self.dice.pick(&["hinge", "hinge", "hinge", "ball", "slider", "fixed"]);
            let mut joint =
                json!({"id": id, "type": kind, "body": link["id"], "anchor": [x - 0.12, 0.42, 0.05]});
            if index > 0 {
                joint["body2"] = format!("link{}", index - 1).into();
            }
            if kind == "hinge" || kind == "slider" {
                joint["axis"] = json!([self.number(-1.0, 1.0), self.number(-1.0, 1.0), 1]);
                joint["friction"] = (*self.dice.pick(&[0.0, 0.02])).into();
            }
            match (kind, self.dice.below(4)) {
                ("slider", _) | ("hinge", 0) => joint["limits"] = json!([-0.2, 0.3]),
                (_, 1) => joint["break_force"] = self.number(5.0, 200.0).into(),
                ("hinge", _) => self.hinges.push(id),
                _ => {}
            }
            self.add("physics", "bodies", link);
            self.add("physics", "constraints", joint);
        }
    }

    /// Between the loose bodies and the chain.
    fn cloth(&mut self) {
        if self.dice.one_in(2) {
            let (across, along) = (2 + self.dice.below(6), *self.dice.pick(&[1, 4, 7]));
            let corners = [[0, 0], [across - 1, along - 1], [across - 1, 0], [0, along - 1]];
            let pinned = &corners[..self.dice.below(if along == 1 { 3 } else { 5 })];
            let cloth = json!({"id": "net", "size": [0.6, if along == 1 { 0.0 } else { 0.6 }], "points": [across, along],
                "pos": [-0.3, 0.6, if along == 1 { 0.0 } else { -0.3 }], "mass": 0.2, "pinned": pinned});
            self.mass += 0.2;
            self.add("physics", "cloths", cloth);
        }
    }

    /// Thin, and below the chain, for a cloth to catch on.
    fn shelf(&mut self) {
        if self.dice.one_in(2) {
            let half = [self.number(0.02, 0.3), self.number(0.001, 0.02), self.number(0.02, 0.3)];
            let pos = [self.number(-0.2, 0.2), 0.2, self.number(-0.2, 0.2)];
            self.add("physics", "bodies", json!({"id": "shelf", "kind": "static", "half": half, "pos": pos}));
        }
    }

    /// Closed, and each joined to an earlier one.
    fn tanks(&mut self, opening: Value) {
        for index in 0..2 + self.dice.below(3) {
            let (id, area) = (format!("tank{index}"), *self.dice.pick(&[0.001, 0.02, 0.5]));
            let (level, elevation) = (self.number(-0.2, 1.2).clamp(0.0, 1.0), self.number(0.0, 2.0));
            let tank = json!({"id": id, "area": area, "height": 1, "level": level, "elevation": elevation,
                "temperature": self.number(5.0, 85.0)});
            self.add("process", "tanks", tank);
            if index > 0 {
                let valve = json!({"id": format!("valve{index}"), "from": id, "to": self.dice.pick(&self.tanks),
                    "kv": self.dice.pick(&[1, 30, 1000]), "opening": opening, "check": self.dice.one_in(3)});
                self.add("process", "valves", valve);
            }
            self.tanks.push(id);
        }
    }

    fn pump(&mut self) {
        let pump = json!({"id": "pump", "from": "tank0", "to": "tank1", "head": self.number(0.5, 20.0), "flow": 0.01, "speed": "go"});
        self.add("process", "pumps", pump);
        let gauge =
            json!({"id": "gauge", "measures": "tank1.level", "tag": "level", "noise": 0.01, "delay": "30ms"});
        self.add("process", "transmitters", gauge);
    }

    /// It passes below the chain.
    fn line(&mut self) {
        let (speed, every) = (self.number(0.3, 2.0), *self.dice.pick(&["50ms", "200ms"]));
        let belt = json!({"id": "belt", "from": [-0.7, 0.1, 0], "to": [0.3, 0.1, 0], "width": 0.4, "speed": speed, "on_tag": "go"});
        self.add("physics", "conveyors", belt);
        let source = json!({"id": "part", "pos": [-0.55, 0.1, 0], "every": every, "mix": [self.solid(), self.solid()]});
        self.add("physics", "sources", source);
        self.add("physics", "sinks", json!({"id": "bin", "min": [0.1, 0, -0.3], "max": [0.5, 0.25, 0.3]}));
        self.add(
            "physics",
            "sensors",
            json!({"tag": "eye", "from": [-0.4, 0.11, -0.3], "to": [-0.4, 0.11, 0.3]}),
        );
        let ram = json!({"id": "ram", "half": [0.06, 0.03, 0.02], "pos": [-0.35, 0.135, -0.16], "on_tag": "push",
            "velocity": [0, 0, self.number(0.2, 2.0)], "stroke": 0.25, "returns": true, "max_force": self.number(5.0, 300.0)});
        self.add("physics", "actuators", ram);
        if self.engine != "transport" && self.dice.one_in(3) {
            self.add(
                "physics",
                "grippers",
                json!({"id": "cup", "body": "ram", "on_tag": "go", "max_force": 20}),
            );
        }
    }

    fn motor(&mut self, joint: &str, [plus, minus]: [&str; 2]) {
        let motor = json!({"id": "motor", "use": "dc-motor", "joint": joint, "resistance": self.number(0.5, 8.0),
            "inductance": self.dice.pick(&[1e-5, 1e-3]), "ke": self.number(0.005, 0.1), "ratio": self.dice.pick(&[1, 30]),
            "pins": {"plus": plus, "minus": minus}});
        self.add("", "parts", motor);
    }

    fn board(&mut self) {
        let board = match self.dice.below(3) {
            0 => {
                json!({"id": "board", "use": "espruino", "firmware": "board.js", "pins": {"GND": 0, "B3": "pulse", "B4": "pwm"}})
            }
            1 => {
                json!({"id": "board", "use": "arduino-uno", "firmware": "board.hex", "pins": {"GND": 0, "D6": "pulse", "D5": "pwm"}})
            }
            _ => return,
        };
        let cells = json!({"id": "cells", "use": "battery", "volts": self.number(4.5, 9.0), "pins": {"plus": "supply", "minus": 0}});
        let bridge = json!({"id": "bridge", "use": "h-bridge", "chip": self.dice.pick(&["tb6612", "l298n"]),
            "pins": {"vcc": "supply", "GND": 0, "in1": "supply", "in2": 0, "ena": "pwm", "out1": "a", "out2": "b"}});
        let mut servo = json!({"id": "servo", "use": "servo", "pins": {"signal": "pulse", "vcc": "supply"}});
        if let Some(joint) = self.hinges.pop() {
            self.motor(&joint, ["a", "b"]);
        }
        if let Some(joint) = self.hinges.pop() {
            servo["joint"] = joint.into();
        }
        [board, cells, bridge, servo].into_iter().for_each(|part| self.add("", "parts", part));
    }

    fn drive(&mut self) {
        let Some(joint) = self.hinges.pop() else { return };
        let mut drive = json!({"id": "drive", "joint": joint});
        let mode = *self.dice.pick(&["position", "speed"]);
        drive[mode] = json!({"sine": {"amplitude": self.number(0.1, 1.5), "hz": self.number(0.2, 3.0)}});
        drive["max_effort"] = self.number(0.5, 20.0).into();
        self.add("physics", "drives", drive);
    }

    fn disturbances(&mut self) {
        let changes = [
            json!({"power_cycle": true}),
            json!({"force": {"eye": true}}),
            json!({"set": {"physics.gravity.x": 3, "tank0.level": 0}}),
            json!({"set": {"belt.slip": 0.5, "ram.max_force": 1}}),
            json!({"set": {"part[1].present": false}}),
        ];
        for _ in 0..self.dice.below(4) {
            let mut change = self.dice.pick(&changes).clone();
            change["at"] = self.number(0.0, 0.5).into();
            self.add("", "inputs", change);
        }
    }
}
