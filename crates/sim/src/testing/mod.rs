//! A scene's `tests:`.

mod discover;
mod monitor;
mod printed;
mod spec;

use std::sync::Arc;

use twinstep_base::{Sources, Span, Time};
use twinstep_st::Condition;

pub use self::discover::scenes_with_tests;
pub use self::monitor::{Failure, Monitor, Reading};
pub(crate) use self::spec::{TestSpec, build};
use crate::inputs::Input;
use crate::signals::Signal;
use crate::yaml::Node;
use crate::{LoadError, Model, Simulation, Stopped, load};

/// One entry of `tests:`.
pub struct Test {
    pub name: String,
    pub span: Span,
    pub duration: Time,
    pub(crate) inputs: Vec<Input>,
    /// Its own `params:`, if it has any.
    params: Option<Node>,
    expectations: Vec<Expectation>,
}

#[derive(Clone)]
struct Expectation {
    rule: Rule,
    /// The condition as written.
    text: String,
    span: Span,
    /// When it applies, both ends included.
    from: Time,
    until: Time,
    check: Check,
    /// Every signal in the condition, for the message.
    operands: Vec<(String, Signal)>,
}

#[derive(Clone)]
enum Check {
    /// With what it takes from outside the PLC.
    Condition(Condition, Vec<Signal>),
    Printed(printed::Printed),
}

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Never,
    Always,
    Eventually,
    AtEnd,
}

/// How a test ended.
#[derive(Clone, Debug)]
pub enum Verdict {
    Passed,
    Failed(Failure),
    Faulted(Stopped),
}

impl Verdict {
    /// What went wrong, where it is written, and the values in it. `None` for a pass.
    pub fn explain(&self, sources: &Sources, colour: bool) -> Option<String> {
        match self {
            Verdict::Passed => None,
            Verdict::Faulted(stopped) => Some(stopped.diagnostic().render(sources, colour)),
            Verdict::Failed(failure) => {
                let readings: String =
                    failure.describe_readings().map(|reading| format!("\n  {reading}")).collect();
                Some(failure.diagnostic().render(sources, colour) + &readings)
            }
        }
    }
}

impl Test {
    /// The signals that its conditions read, with their names.
    pub fn operands(&self) -> impl Iterator<Item = &(String, Signal)> {
        self.expectations.iter().flat_map(|expectation| &expectation.operands)
    }

    /// Whether it has no params and no inputs of its own.
    pub fn runs_the_scene_as_it_is(&self) -> bool {
        self.params.is_none() && self.inputs.is_empty()
    }

    /// Whether its run is the scene's own, for `duration`.
    pub(crate) fn is_plain_run_of(&self, duration: Time) -> bool {
        self.runs_the_scene_as_it_is() && self.duration == duration
    }

    pub(crate) fn signals(&self) -> impl Iterator<Item = Signal> {
        self.operands().map(|(_, signal)| *signal)
    }

    /// Runs `simulation`, from [`Simulation::for_test`], to the end or to the first failure.
    ///
    /// `observe` sees the simulation at time 0 and after each tick.
    pub fn run(&self, simulation: &mut Simulation, mut observe: impl FnMut(&Simulation)) -> Verdict {
        let mut monitor = Monitor::new(self);
        let mut run = || loop {
            observe(simulation);
            match monitor.check(simulation)? {
                Some(failure) => return Ok(Verdict::Failed(failure)),
                None if simulation.time() >= self.duration => return Ok(Verdict::Passed),
                None => simulation.step()?,
            }
        };
        run().unwrap_or_else(Verdict::Faulted)
    }
}

impl Model {
    /// The model in which to run test number `index`: this one, or the scene loaded with the test's `params`.
    /// In that one, the other tests have their names and nothing to run.
    pub fn for_test(self: &Arc<Model>, index: usize) -> Result<Arc<Model>, LoadError> {
        let Some(params) = &self.tests[index].params else { return Ok(self.clone()) };
        let recorded = self.is_replay.then(|| self.bundle.clone());
        let mut model = load::load(&self.path, &self.options, Some((index, params)), recorded)?;
        // A replay comes to it by way of this model, so a recording needs the files of both.
        self.bundle
            .iter()
            .for_each(|(name, bytes)| _ = model.bundle.entry(name.clone()).or_insert(bytes.clone()));
        Ok(Arc::new(model))
    }
}
