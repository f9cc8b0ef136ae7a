//! Instruments and controls beside the 3D view. Each has its twin in `web/src/widgets`.

use serde::Serialize;

use super::{Number, Text};

#[derive(Serialize)]
pub(crate) struct Widget {
    pub panel: String,
    pub label: String,
    pub control: Control,
}

/// From [`View::action`](super::View::action).
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Action(pub(super) usize);

/// A number with its unit.
#[derive(Clone, Serialize)]
pub(crate) struct Reading {
    pub value: Number,
    pub unit: String,
}

impl Reading {
    pub fn new(value: Number, unit: &str) -> Reading {
        Reading { value, unit: unit.into() }
    }
}

/// A cell whose number is NaN is blank, and a column that is all blank is hidden.
#[derive(Clone, Serialize)]
#[serde(untagged)]
pub(crate) enum Cell {
    Label(String),
    Reading(Reading),
}

#[derive(Clone, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Control {
    /// Sets a BOOL while it is held.
    Button {
        signal: String,
    },
    /// Turns a BOOL over.
    Switch {
        signal: String,
    },
    Knob {
        signal: String,
        min: f64,
        max: f64,
    },
    /// Large digits, with an SI prefix.
    Meter {
        reading: Reading,
    },
    Table {
        columns: Vec<String>,
        rows: Vec<Vec<Cell>>,
    },
    /// A log, and a line to type into if there is an `input`.
    Console {
        text: Text,
        input: Option<Action>,
    },
}
