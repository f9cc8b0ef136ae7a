//! Tanks, flow and heat in a scene: `process:`.

#![allow(unused)]

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Diagnostic, Fault, Time};

use crate::Report;
use crate::load::Loader;
use crate::signals::{Domain, Offer};
use crate::state;
use crate::yaml::{Raw, Spanned};

pub(crate) struct Model;

#[derive(Serialize, Deserialize)]
pub(crate) struct State;

/// Kept across a restore, so it may hold nothing that a later step trusts.
#[derive(Default)]
pub(crate) struct Scratch;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Probe {}

impl Domain for Model {
    type Probe = Probe;
    fn period(&self) -> Option<Time> {
        None
    }
    fn find(&self, name: &str) -> Option<Offer<Probe>> {
        None
    }
    fn names(&self) -> Vec<String> {
        vec![]
    }
    fn read(&self, state: &state::State, probe: Probe) -> f64 {
        match probe {}
    }
    fn write(&self, state: &mut state::State, probe: Probe, value: f64) {
        match probe {}
    }
    fn report(&self, state: &state::State, report: &mut Report) {}
}

/// Called in every tick, with `state.clock` at its start.
pub(crate) fn advance(
    model: &crate::Model,
    state: &mut state::State,
    scratch: &mut state::Scratch,
) -> Result<(), Fault> {
    Ok(())
}

/// Writes the last readings to their tags with `state.put`. It may be called twice in a row.
pub(crate) fn publish(model: &crate::Model, state: &mut state::State) {}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Process")]
pub(crate) struct Spec {
    #[serde(rename = "..")]
    #[schemars(skip)]
    rest: Raw,
}

pub(crate) fn build(
    spec: Option<&Spanned<Spec>>,
    mechanics: &mut crate::mechanics::Builder,
    loader: &mut Loader,
) -> Model {
    if let Some(spec) = spec {
        loader.report(Diagnostic::error("`process` is not supported").at(spec.span));
    }
    Model
}

impl State {
    pub fn new(model: &Model) -> State {
        State
    }
}
