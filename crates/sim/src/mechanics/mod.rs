//! The mechanics in a scene: `physics:`.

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

/// An outside write that is not a signal, such as a hand that drags a body.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Command {}

pub(crate) fn obey(model: &crate::Model, state: &mut state::State, command: &Command) {
    match *command {}
}

/// Brings the sensors up to date, after each tick and once before the first.
pub(crate) fn sense(
    model: &crate::Model,
    state: &mut state::State,
    scratch: &mut state::Scratch,
) -> Result<(), Fault> {
    Ok(())
}

/// Writes the last readings to their tags with `state.put`. It may be called twice in a row.
pub(crate) fn publish(model: &crate::Model, state: &mut state::State) {}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Physics")]
pub(crate) struct Spec {
    /// False runs the controllers alone: the scene is still checked and its signals exist, but nothing moves.
    pub enabled: Option<bool>,
    #[serde(rename = "..")]
    #[schemars(skip)]
    rest: Raw,
}

/// Open while parts and the process are built, so that they can find and add bodies and joints.
pub(crate) struct Builder;

impl Builder {
    pub fn new(spec: Option<Spanned<Spec>>, loader: &mut Loader) -> Builder {
        if let Some(spec) = spec {
            loader.report(Diagnostic::error("`physics` is not supported").at(spec.span));
        }
        Builder
    }
    pub fn finish(self, loader: &mut Loader) -> Model {
        Model
    }
}

impl State {
    pub fn new(model: &Model) -> State {
        State
    }
}
