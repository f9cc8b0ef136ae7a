//! The circuit and the parts in a scene: `circuit:` and `parts:`.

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

/// An outside write that is not a signal, such as text typed into a console.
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

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Circuit")]
pub(crate) struct CircuitSpec {
    #[serde(rename = "..")]
    #[schemars(skip)]
    rest: Raw,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Part")]
pub(crate) struct PartSpec {
    #[serde(rename = "..")]
    #[schemars(skip)]
    rest: Raw,
}

pub(crate) fn build(
    circuit: Option<&Spanned<CircuitSpec>>,
    parts: &[Spanned<PartSpec>],
    mechanics: &mut crate::mechanics::Builder,
    loader: &mut Loader,
) -> Model {
    if let Some(spec) = circuit {
        loader.report(Diagnostic::error("`circuit` is not supported").at(spec.span));
    }
    if let Some(spec) = parts.first() {
        loader.report(Diagnostic::error("`parts` is not supported").at(spec.span));
    }
    Model
}

impl Model {
    /// The end of a netlist's `.tran`.
    pub fn duration(&self) -> Option<Time> {
        None
    }
    /// The step of a netlist's `.tran`.
    pub fn sample_period(&self) -> Option<Time> {
        None
    }
    /// False with scripts: their State is serialised for the hash, but never read back.
    pub fn can_be_copied(&self) -> bool {
        true
    }
}

/// What outlives a reset, such as EEPROM.
#[derive(Clone, Default)]
pub(crate) struct Retained;

pub(crate) fn retained(model: &crate::Model, state: &state::State) -> Retained {
    Retained
}

impl State {
    pub fn new(model: &Model, retained: &Retained) -> Result<State, Fault> {
        Ok(State)
    }
}

impl Scratch {
    /// From now on, keeps what `probes` do inside a tick.
    pub fn follow(&mut self, probes: Vec<Probe>) {}
}

/// The value of a followed probe at a `time` inside the last tick.
pub(crate) fn read_at(
    model: &crate::Model,
    state: &state::State,
    scratch: &state::Scratch,
    probe: Probe,
    time: Time,
) -> f64 {
    match probe {}
}

/// Restarts the boards, keeping their EEPROM.
pub(crate) fn power_cycle(model: &crate::Model, state: &mut state::State) -> Result<(), Fault> {
    Ok(())
}
