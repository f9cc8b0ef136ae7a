//! Outside writes as their authors put them, beside the simulation's own log of the changes that they made.

use serde::Serialize;
use twinstep_sim::view::Grip;
use twinstep_sim::{Change, Time, from_json};

use crate::error::ApiError;
use crate::scene::Scene;

#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Write {
    Set {
        signal: String,
        value: serde_json::Value,
    },
    Force {
        signal: String,
        value: serde_json::Value,
    },
    Release {
        signal: String,
    },
    PowerCycle,
    /// With no grip, it lets go.
    Hand {
        thing: String,
        grip: Option<Box<Grip>>,
    },
    Action {
        action: usize,
        text: String,
    },
}

#[derive(Clone)]
pub struct JournalEntry {
    pub at: Time,
    pub write: Write,
}

impl Write {
    /// Refuses all that the simulation would.
    pub fn change(&self, scene: &Scene) -> Result<Change, ApiError> {
        let assignment = |name: &str, value: &serde_json::Value| {
            let signal = scene.signal(name)?;
            let value =
                from_json(value).ok_or_else(|| "a value is a number, a string, `true` or `false`".to_owned());
            let value = value.and_then(|value| scene.model.convert(signal, &value));
            Ok::<_, ApiError>((
                signal,
                value.map_err(|reason| ApiError::bad(format!("cannot write `{name}`: {reason}")))?,
            ))
        };
        match self {
            Write::Set { signal, value } => {
                assignment(signal, value).map(|(to, value)| Change::Set(to, value))
            }
            Write::Force { signal, value } => {
                assignment(signal, value).map(|(to, value)| Change::Force(to, value))
            }
            Write::Release { signal } => scene.signal(signal).map(Change::Release),
            Write::PowerCycle => Ok(Change::PowerCycle),
            Write::Hand { thing, grip } => scene.view.hold(thing, grip.as_deref()).map_err(ApiError::bad),
            Write::Action { action, text } => scene.view.act(*action, text).map_err(ApiError::bad),
        }
    }
}
