//! The circuit and the parts in a scene: `circuit:` and `parts:`.

mod alarms;
mod boards;
mod build;
mod easel;
mod fixings;
mod follow;
mod io;
mod netlist;
mod pins;
mod signals;
mod site;
mod spec;
mod stage;
mod world;

use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Span, Time};

pub(crate) use self::build::build;
pub(crate) use self::easel::{Easel, draw};
pub(crate) use self::fixings::{Joint, Lamp, Mount};
pub(crate) use self::follow::read_at;
pub(crate) use self::io::Io;
pub(crate) use self::pins::{Drive, Pin};
pub(crate) use self::signals::Probe;
pub(crate) use self::site::Site;
pub(crate) use self::spec::{CircuitSpec, PartSpec};
pub(crate) use self::stage::{advance, power_cycle, sense};
pub(crate) use self::world::World;
use crate::parts::{AnyPart, AnyState, Part, dispatch};
use crate::state;

pub(crate) struct Model {
    pub circuit: twinstep_circuit::Model,
    pub parts: Vec<Placed>,
    /// The parts that run ahead.
    processors: Vec<usize>,
    pub fixings: fixings::Fixings,
    /// The part behind each of the circuit's outside laws, and its own key for it.
    laws: Vec<(usize, usize)>,
    pins: pins::Pins,
    signals: signals::Table,
    has_scripts: bool,
    /// A tick that suits the parts, or a netlist by itself.
    period: Option<Time>,
}

/// A part in a scene.
pub(crate) struct Placed {
    pub id: String,
    pub kind: String,
    span: Span,
    pub mount: Mount,
    pub part: AnyPart,
    /// Each pin with its net.
    pins: Vec<(String, Option<String>)>,
    /// The YAML that it brought.
    bodies: Option<String>,
    /// Whether it is the file that `extends` the library part before it, whose id it shares.
    is_extension: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    pub parts: Vec<AnyState>,
    pub circuit: twinstep_circuit::State,
    pins: pins::State,
    /// The intensity of each lamp.
    pub candelas: Vec<f64>,
    alarms: alarms::Alarms,
    /// Each with the part that gave it.
    warnings: Vec<(usize, Time, String)>,
    has_started: bool,
}

/// Kept across a restore, so it may hold nothing that a later step trusts.
#[derive(Default)]
pub(crate) struct Scratch {
    circuit: Option<twinstep_circuit::Scratch>,
    followed: follow::Followed,
    loads: Vec<twinstep_mech::Motor>,
}

/// What outlives a reset, such as EEPROM, part by part.
#[derive(Clone, Default)]
pub(crate) struct Retained(Vec<Option<Vec<u8>>>);

/// An outside write that is not a signal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Command {
    /// Text typed into the console of the part with this id.
    Type { part: String, text: String },
}

impl Model {
    /// The end of a netlist's `.tran`.
    pub fn duration(&self) -> Option<Time> {
        self.circuit.settings().stop
    }

    /// The step of a netlist's `.tran`.
    pub fn sample_period(&self) -> Option<Time> {
        self.duration().and(Time::from_seconds(self.circuit.settings().resolution))
    }

    /// False with scripts: their State is serialised for the hash, but never read back.
    pub fn can_be_copied(&self) -> bool {
        !self.has_scripts
    }
}

impl Placed {
    /// Says whose fault it is.
    fn blame(&self, fault: Fault) -> Fault {
        let message = if fault.message.contains(&format!("`{}`", self.id)) {
            fault.message
        } else {
            format!("`{}`: {}", self.id, fault.message)
        };
        Fault { message, span: fault.span.or(Some(self.span)), subject: Some(self.id.clone()) }
    }
}

impl State {
    pub fn new(model: &Model, retained: &Retained) -> Result<State, Fault> {
        let start = |(index, placed): (usize, &Placed)| {
            placed
                .part
                .start(retained.0.get(index).and_then(Option::as_deref))
                .map_err(|fault| placed.blame(fault))
        };
        Ok(State {
            parts: model.parts.iter().enumerate().map(start).collect::<Result<_, _>>()?,
            circuit: twinstep_circuit::State::new(&model.circuit),
            pins: pins::State::new(&model.pins),
            candelas: vec![0.0; model.fixings.lamps.len()],
            alarms: alarms::Alarms::new(model.parts.len()),
            warnings: vec![],
            has_started: false,
        })
    }
}

pub(crate) fn retained(model: &crate::Model, state: &state::State) -> Retained {
    let parts = model.electronics.parts.iter().zip(&state.electronics.parts);
    Retained(
        parts
            .map(|(placed, state)| dispatch!(&placed.part, state, |part, state| part.retain(state)))
            .collect(),
    )
}

pub(crate) fn obey(model: &crate::Model, state: &mut state::State, command: &Command) {
    let Command::Type { part: id, text } = command;
    let mut parts = model.electronics.parts.iter().zip(&mut state.electronics.parts);
    if let Some((placed, state)) = parts.find(|(placed, _)| placed.id.eq_ignore_ascii_case(id)) {
        dispatch!(&placed.part, state, |part, state| part.receive(state, text));
    }
}
