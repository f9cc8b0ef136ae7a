//! Checks a test's conditions as a run goes on.

use twinstep_base::{Diagnostic, Kind, Span, Time, Value};

use super::{Check, Expectation, Rule, Test};
use crate::{Simulation, Stopped};

/// The first condition of a test that broke.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The condition, when it broke and on which tick.
    pub message: String,
    pub span: Span,
    pub time: Time,
    /// The time of the check before, unless this was the first.
    pub time_before: Option<Time>,
    pub readings: Vec<Reading>,
}

/// A signal in a broken condition.
#[derive(Clone, Debug)]
pub struct Reading {
    pub signal: String,
    pub kind: Kind,
    pub before: Value,
    pub value: Value,
}

impl Failure {
    /// For rendering against the model's sources.
    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::error(&self.message).at(self.span)
    }

    /// A line for each signal: `crash = TRUE (FALSE at 560 ms)`.
    pub fn describe_readings(&self) -> impl Iterator<Item = String> {
        self.readings.iter().map(|Reading { signal, kind, before, value }| {
            let show = |value: &Value| match (kind, value) {
                (_, Value::Bool(on)) => on.to_string().to_uppercase(),
                (_, Value::Text(text)) => format!("'{}'", text.escape_debug()),
                (Kind::Time, _) => format!("T#{value}ms"),
                _ => value.to_string(),
            };
            let earlier = self.time_before.map(|time| format!(" ({} at {time})", show(before)));
            format!("{signal} = {}{}", show(value), earlier.unwrap_or_default())
        })
    }
}

/// Follows one test. Call [`Monitor::check`] at time 0 and after every tick.
#[derive(Clone)]
pub struct Monitor {
    open: Vec<Open>,
    inputs: Vec<f64>,
    time_before: Option<Time>,
}

/// An expectation that is not yet decided.
#[derive(Clone)]
struct Open {
    expectation: Expectation,
    /// Its operands at the last check.
    before: Vec<Value>,
}

impl Monitor {
    pub fn new(test: &Test) -> Monitor {
        let open = |expectation: &Expectation| Open {
            before: vec![Value::Int(0); expectation.operands.len()],
            expectation: expectation.clone(),
        };
        Monitor { open: test.expectations.iter().map(open).collect(), inputs: vec![], time_before: None }
    }

    /// Whether every expectation has been met, or has been reported as broken.
    pub fn is_done(&self) -> bool {
        self.open.is_empty()
    }

    /// The first expectation that has just broken. It is not checked again.
    pub fn check(&mut self, simulation: &mut Simulation) -> Result<Option<Failure>, Stopped> {
        let (now, tick) = (simulation.time(), simulation.model.tick);
        let mut at = 0;
        while let Some(open) = self.open.get_mut(at) {
            let Expectation { rule, from, until, .. } = open.expectation;
            if now >= from {
                let holds = holds(&mut open.expectation.check, &mut self.inputs, simulation)?;
                let is_last = now + tick > until;
                let broke = match rule {
                    Rule::Never => holds,
                    Rule::Always | Rule::AtEnd => !holds,
                    Rule::Eventually => !holds && is_last,
                };
                if broke {
                    return Ok(Some(self.open.remove(at).failure(simulation, self.time_before)));
                }
                if is_last || (holds && rule == Rule::Eventually) {
                    self.open.remove(at);
                    continue;
                }
            } else if let Check::Printed(printed) = &mut open.expectation.check {
                printed.pass_over(simulation);
            }
            if now + tick >= from {
                for (before, (_, signal)) in open.before.iter_mut().zip(&open.expectation.operands) {
                    *before = simulation.read(*signal);
                }
            }
            at += 1;
        }
        self.time_before = Some(now);
        Ok(None)
    }
}

fn holds(check: &mut Check, inputs: &mut Vec<f64>, simulation: &mut Simulation) -> Result<bool, Stopped> {
    let (condition, signals) = match check {
        Check::Condition(condition, signals) => (&*condition, signals),
        Check::Printed(printed) => return Ok(printed.has_appeared(simulation)),
    };
    inputs.clear();
    inputs.extend(signals.iter().map(|signal| simulation.number(*signal)));
    simulation
        .guarded(|Simulation { state, .. }| state.plc.running_mut().holds(condition, inputs, state.clock))
}

impl Open {
    fn failure(self, simulation: &Simulation, time_before: Option<Time>) -> Failure {
        let Expectation { rule, text, span, operands, check, .. } = self.expectation;
        let time = simulation.time();
        if let Check::Printed(printed) = check {
            let what = if rule == Rule::Never {
                "should never be printed, but was at"
            } else {
                "should be printed, but had not been by"
            };
            let (message, readings) = (format!("{text:?} {what} {time}"), vec![printed.reading(simulation)]);
            return Failure { message, span, time, time_before: None, readings };
        }
        let what = match rule {
            Rule::Never => format!("`{text}` should never be true, but was at"),
            Rule::Always => format!("`{text}` should always be true, but was false at"),
            Rule::Eventually => format!("`{text}` should become true, but had not by"),
            Rule::AtEnd => format!("`{text}` should be true at the end, but was false at"),
        };
        let readings = operands.into_iter().zip(self.before).map(|((name, signal), before)| Reading {
            signal: name,
            kind: signal.kind(),
            before,
            value: simulation.read(signal),
        });
        let message = format!("{what} {time} (tick {})", time.div_floor(simulation.model.tick));
        Failure { message, span, time, time_before, readings: readings.collect() }
    }
}
