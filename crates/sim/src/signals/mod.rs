//! Signals: every named value of a run.
//!
//! A name resolves once to a [`Signal`], which points at the value where its engine keeps it. Nothing
//! is copied each tick, so a signal that nobody reads costs nothing and watching cannot change a run.

mod access;
mod domain;
mod lookup;
mod operand;
mod requests;
mod wiring;

use serde::{Deserialize, Serialize};
use twinstep_base::Kind;

pub(crate) use self::access::Force;
pub(crate) use self::domain::{Domain, Offer};
pub(crate) use self::operand::{Operand, OperandSpec, is_constant};
pub(crate) use self::requests::{Assignment, Need, Requests};
pub(crate) use self::wiring::{Port, Wiring};
use crate::{electronics, mechanics, process};

/// A value of the run, found by [`Model::signal`](crate::Model::signal).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Signal {
    pub(crate) slot: Slot,
    kind: Kind,
    is_settable: bool,
}

impl Signal {
    pub fn kind(self) -> Kind {
        self.kind
    }

    /// False for a constant and for what an engine computes, such as a body's position.
    pub fn is_settable(self) -> bool {
        self.is_settable
    }
}

/// Where a signal's value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Slot {
    Plc(twinstep_st::Variable),
    /// A tag that no program declares, by its index in the State.
    Tag(u32),
    Mechanics(mechanics::Probe),
    Electronics(electronics::Probe),
    Process(process::Probe),
}
