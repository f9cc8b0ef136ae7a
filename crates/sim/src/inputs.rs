//! What happens to a machine from outside: the scene's `inputs:`, and writes from a viewer or a script.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::{Diagnostic, Fault, Time, Value};

use crate::load::Loader;
use crate::scene::{Duration, Written};
use crate::signals::Signal;
use crate::state::State;
use crate::yaml::Spanned;
use crate::{Model, electronics, mechanics};

/// Something that happens at a time. It acts in the first tick that starts then or later.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Input")]
pub(crate) struct InputSpec {
    /// When.
    at: Duration,
    /// Signals to write once. Whatever else writes them takes over again.
    #[serde(default)]
    set: IndexMap<Spanned<String>, Spanned<Written>>,
    /// Signals to hold at a value, whatever else writes them, until they are released.
    #[serde(default)]
    force: IndexMap<Spanned<String>, Spanned<Written>>,
    /// Forced signals to let go.
    #[serde(default)]
    release: Vec<Spanned<String>>,
    /// Restarts the controllers. RETAIN variables and EEPROM are kept.
    #[serde(default)]
    power_cycle: bool,
    /// Text to type into the console of each board. End it with `\n` for a line.
    #[serde(default, rename = "type")]
    typed: IndexMap<Spanned<String>, Written>,
    /// Takes a body or a cloth by hand, or moves the hand.
    hold: Option<mechanics::HoldSpec>,
    /// Opens the hand. What it held keeps its speed.
    #[serde(default)]
    let_go: bool,
}

impl InputSpec {
    pub fn assignments(&self) -> impl Iterator<Item = (&Spanned<String>, &Spanned<Written>)> {
        self.set.iter().chain(&self.force)
    }
}

/// One thing done to a running machine.
#[derive(Clone, Debug)]
pub enum Change {
    Set(Signal, Value),
    Force(Signal, Value),
    Release(Signal),
    PowerCycle,
    Mechanics(mechanics::Command),
    Electronics(electronics::Command),
}

/// A change and the start of the tick in which it acts.
#[derive(Clone, Debug)]
pub struct Input {
    pub at: Time,
    pub change: Change,
}

/// In order of time, then of the file.
pub(crate) fn build(specs: &[Spanned<InputSpec>], model: &Model, loader: &mut Loader) -> Vec<Input> {
    let mut inputs = vec![];
    for spec in specs {
        let mut add =
            |change: Option<Change>| inputs.extend(change.map(|change| Input { at: spec.at.0, change }));
        add(spec.power_cycle.then_some(Change::PowerCycle));
        for (board, Written(text)) in &spec.typed {
            let board = model.board(Some(board)).map_err(|problem| loader.report(problem.at(board.span)));
            let command = |board: &str| electronics::Command::Type { part: board.into(), text: text.clone() };
            add(board.ok().map(command).map(Change::Electronics));
        }
        add(spec.let_go.then_some(Change::Mechanics(mechanics::Command::LetGo)));
        // What can be held is known only to the engine, which is not built after an error.
        if let Some(hold) = spec.hold.as_ref().filter(|_| !loader.has_errors()) {
            add(hold.command(model).map_err(|problem| loader.report(problem)).ok().map(Change::Mechanics));
        }
        for name in &spec.release {
            add(settable(name, model, loader).map(Change::Release));
        }
        for (name, value) in &spec.set {
            add(assignment(name, value, model, loader).map(|(signal, value)| Change::Set(signal, value)));
        }
        for (name, value) in &spec.force {
            add(assignment(name, value, model, loader).map(|(signal, value)| Change::Force(signal, value)));
        }
    }
    inputs.sort_by_key(|input| input.at);
    inputs
}

fn settable(name: &Spanned<String>, model: &Model, loader: &mut Loader) -> Option<Signal> {
    if loader.is_flooded() && loader.has_errors() {
        return None;
    }
    let computed = || {
        Diagnostic::error(format!("`{name}` is computed or constant, so it cannot be set"))
            .help("link it to a tag, and set or force that")
    };
    let signal =
        model.signal(name).and_then(|signal| signal.is_settable().then_some(signal).ok_or_else(computed));
    signal.map_err(|problem| loader.report(problem.at(name.span))).ok()
}

fn assignment(
    name: &Spanned<String>,
    value: &Spanned<Written>,
    model: &Model,
    loader: &mut Loader,
) -> Option<(Signal, Value)> {
    let signal = settable(name, model, loader)?;
    let converted = model.convert(signal, &Value::Text(value.0.clone())).map_err(|reason| {
        let problem = Diagnostic::error(format!("type mismatch: `{name}` cannot be `{}`", value.0));
        loader.report(problem.at(value.span).help(reason));
    });
    Some((signal, converted.ok()?))
}

/// Applies the inputs from `*next` on that are due.
#[inline]
pub(crate) fn apply_due(
    inputs: &[Input],
    next: &mut usize,
    model: &Model,
    state: &mut State,
) -> Result<(), Fault> {
    while let Some(input) = inputs.get(*next).filter(|input| input.at <= state.clock) {
        *next += 1;
        input.change.apply(model, state)?;
    }
    Ok(())
}

impl Change {
    pub(crate) fn apply(&self, model: &Model, state: &mut State) -> Result<(), Fault> {
        match self {
            Change::Set(signal, value) => state.set(model, signal.slot, value),
            Change::Force(signal, value) => state.force(model, signal.slot, value),
            Change::Release(signal) => state.release(model, signal.slot),
            Change::PowerCycle => {
                state.plc.power_cycle();
                electronics::power_cycle(model, state)?;
                state.reassert_forces(model);
                // The world has not changed, so the first scan must see its sensors as they are.
                crate::tick::publish(model, state)?;
            }
            Change::Mechanics(command) => mechanics::obey(model, state, command),
            Change::Electronics(command) => electronics::obey(model, state, command),
        }
        Ok(())
    }
}
