//! Logic pins, and the nets that they are on.
//!
//! A net that only pins touch is a wire: its voltage is the mean of what drives it, weighted by conductance, and
//! changes at once. On any other net a pin is a port and a comparator of the circuit. A part cannot tell which.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use twinstep_circuit::{self as circuit, Comparator, Label, Net, Port};

/// From [`Site::pin`](super::Site::pin).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Pin(pub(super) usize);

/// What a pin does to its net. The default does nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Drive {
    /// Siemens to the part's supply.
    pub up: f64,
    /// Siemens to the part's ground.
    pub down: f64,
    /// The supply's voltage. Where the pin and its supply are both nets of the circuit, the circuit decides instead.
    pub volts: f64,
}

impl Drive {
    /// A source of `volts` behind `ohms`.
    pub fn source(volts: f64, ohms: f64) -> Drive {
        Drive { up: 1.0 / ohms, down: 0.0, volts }
    }

    /// `ohms` to ground.
    pub fn sink(ohms: f64) -> Drive {
        Drive { down: 1.0 / ohms, ..Drive::default() }
    }
}

/// A pin as its part asked for it.
pub(super) struct Claim {
    pub part: usize,
    pub label: Label,
    pub net: Target,
    pub ground: Net,
    pub supply: Option<String>,
    /// It falls below the first and rises above the second.
    pub thresholds: Option<[f64; 2]>,
}

pub(super) enum Target {
    Named(String),
    /// A net of the circuit, which the pin reads and never drives.
    Sensed(Net),
}

pub(super) enum Connection {
    Sensor([Net; 2]),
    Wire(usize),
    Circuit { nets: [Net; 2], down: Port, up: Option<Port> },
}

#[derive(Default)]
pub(super) struct Pins {
    /// Each pin's part, connection and thresholds.
    pub all: Vec<(usize, Connection, Option<[f64; 2]>)>,
    /// The pins on each wire, by its name in lower case, with the name as written.
    pub wires: indexmap::IndexMap<String, (String, Vec<Pin>)>,
    pub comparators: Vec<(Comparator, Pin)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct State {
    pub drives: Vec<Drive>,
    /// As each pin's part last heard.
    pub levels: Vec<bool>,
    pub wire_volts: Vec<f64>,
    /// The wires whose pins have yet to hear of a change.
    pub stirred: VecDeque<usize>,
    pub is_stirred: Vec<bool>,
    /// Whether anything samples this tick more finely. It changes no result.
    #[serde(skip)]
    pub are_followed: bool,
}

impl State {
    pub fn new(pins: &Pins) -> State {
        State {
            drives: vec![Drive::default(); pins.all.len()],
            levels: vec![false; pins.all.len()],
            wire_volts: vec![0.0; pins.wires.len()],
            stirred: VecDeque::new(),
            is_stirred: vec![false; pins.wires.len()],
            are_followed: false,
        }
    }
}

impl Pins {
    /// Call it once every element is in `builder`.
    pub fn connect(claims: Vec<Claim>, builder: &mut circuit::Builder) -> Pins {
        let mut pins = Pins::default();
        for Claim { part, label, net, ground, supply, thresholds } in claims {
            let pin = Pin(pins.all.len());
            let connection = match net {
                Target::Sensed(own) => Connection::Sensor([own, ground]),
                Target::Named(name) => match builder.find_net(&name) {
                    Some(own) => {
                        let supply = supply.and_then(|supply| builder.find_net(&supply));
                        let up = supply.map(|supply| builder.port(&label, [own, supply]));
                        Connection::Circuit {
                            nets: [own, ground],
                            down: builder.port(&label, [own, ground]),
                            up,
                        }
                    }
                    None => {
                        let name = builder.synonyms.resolve(&name).to_owned();
                        let entry = pins.wires.entry(name.to_lowercase());
                        let wire = entry.index();
                        entry.or_insert((name, vec![])).1.push(pin);
                        Connection::Wire(wire)
                    }
                },
            };
            if let (Connection::Sensor(nets) | Connection::Circuit { nets, .. }, Some([low, high])) =
                (&connection, thresholds)
            {
                pins.comparators.push((builder.comparator(*nets, low, high), pin));
            }
            pins.all.push((part, connection, thresholds));
        }
        pins
    }

    pub fn drive(&self, pin: Pin, drive: Drive, state: &mut State, circuit: &mut circuit::State) {
        if std::mem::replace(&mut state.drives[pin.0], drive) == drive {
            return;
        }
        match self.all[pin.0].1 {
            Connection::Circuit { down, up: Some(up), .. } => {
                circuit.set_port(up, drive.up, 0.0);
                circuit.set_port(down, drive.down, 0.0);
            }
            Connection::Circuit { down, .. } => {
                circuit.set_port(down, drive.up + drive.down, -drive.up * drive.volts)
            }
            Connection::Sensor(_) => {}
            Connection::Wire(wire) => {
                let drives = self.wires[wire].1.iter().map(|pin| state.drives[pin.0]);
                let sum = |sum: (f64, f64), drive: Drive| {
                    (sum.0 + drive.up * drive.volts, sum.1 + drive.up + drive.down)
                };
                let (amperes, siemens) = drives.fold((0.0, 0.0), sum);
                state.wire_volts[wire] = if siemens > 0.0 { amperes / siemens } else { 0.0 };
                if !std::mem::replace(&mut state.is_stirred[wire], true) {
                    state.stirred.push_back(wire);
                }
            }
        }
    }
}
