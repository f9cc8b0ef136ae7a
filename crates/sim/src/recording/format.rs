//! The lines of a recording. Users keep these files: a change here needs a new version and a migration.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use twinstep_base::{StateHash, Time, Value};

use crate::{Change, Model, Simulation, electronics, from_json, mechanics, to_json};

pub(super) const FORMAT_VERSION: u32 = 1;

/// The first line, in every version.
#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub twinstep_recording: u32,
    pub written_by: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Line {
    /// What the takes after it run.
    Scene(Scene),
    /// Starts a run, with what was retained at a moment of an earlier one, or with nothing.
    Take {
        reset_from: Option<(usize, Moment)>,
    },
    Write {
        at_ps: Time,
        change: Write,
    },
    Check(Check),
    /// The tick that starts at this moment faulted.
    Fault {
        moment: Moment,
        message: String,
    },
    /// The file was closed in good order.
    End,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Scene {
    pub file: String,
    pub params: Vec<(String, String)>,
    /// The test whose params and inputs apply too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// Base64, by path from the scene's folder.
    pub files: IndexMap<String, String>,
}

/// A point in a take: a time, and how many outside writes had been made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Moment {
    pub at_ps: Time,
    pub writes: usize,
}

impl Moment {
    pub fn of(simulation: &Simulation) -> Moment {
        let at_ps = simulation.stopped().map_or(simulation.time(), |stopped| stopped.time);
        Moment { at_ps, writes: simulation.history.next_in_journal }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Check {
    pub moment: Moment,
    pub hashes: IndexMap<String, String>,
}

/// The one hash that does not depend on how a release lays out its State.
pub(super) const WIRED_SIGNALS: &str = "wired signals";

impl Check {
    pub fn of(simulation: &Simulation) -> Check {
        let state = &simulation.state;
        let wired: Vec<f64> =
            simulation.model.wiring.signals().iter().map(|signal| simulation.number(*signal)).collect();
        let hashes = [
            ("plc", StateHash::of(&state.plc)),
            ("electronics", StateHash::of(&state.electronics)),
            ("mechanics", StateHash::of(&state.mechanics)),
            ("process", StateHash::of(&state.process)),
            ("tags", StateHash::of(&(&state.tags, &state.forces))),
            (WIRED_SIGNALS, StateHash::of(&wired)),
        ];
        let hashes = hashes.into_iter().map(|(engine, hash)| (engine.to_owned(), hash.to_string())).collect();
        Check { moment: Moment::of(simulation), hashes }
    }
}

/// A [`Change`] by name, since addresses differ between releases.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Write {
    Set(String, serde_json::Value),
    Force(String, serde_json::Value),
    Release(String),
    PowerCycle,
    Mechanics(mechanics::Command),
    Electronics(electronics::Command),
}

impl Write {
    pub fn of(change: &Change, model: &Model) -> Write {
        let exact =
            |value: &Value| if let Value::Single(_) = value { value.number().into() } else { to_json(value) };
        match change {
            Change::Set(signal, value) => Write::Set(model.name_of(*signal), exact(value)),
            Change::Force(signal, value) => Write::Force(model.name_of(*signal), exact(value)),
            Change::Release(signal) => Write::Release(model.name_of(*signal)),
            Change::PowerCycle => Write::PowerCycle,
            Change::Mechanics(command) => Write::Mechanics(command.clone()),
            Change::Electronics(command) => Write::Electronics(command.clone()),
        }
    }

    pub fn change(&self, model: &Model) -> Result<Change, String> {
        let signal = |name: &str| model.signal(name).map_err(|problem| problem.message);
        let value = |name: &str, json| {
            let value = from_json(json).ok_or_else(|| format!("`{json}` is not a value"))?;
            model.convert(signal(name)?, &value).map_err(|reason| format!("cannot write `{name}`: {reason}"))
        };
        Ok(match self {
            Write::Set(name, json) => Change::Set(signal(name)?, value(name, json)?),
            Write::Force(name, json) => Change::Force(signal(name)?, value(name, json)?),
            Write::Release(name) => Change::Release(signal(name)?),
            Write::PowerCycle => Change::PowerCycle,
            Write::Mechanics(command) => Change::Mechanics(command.clone()),
            Write::Electronics(command) => Change::Electronics(command.clone()),
        })
    }
}
