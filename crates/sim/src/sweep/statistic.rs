//! One number from a signal's whole run.

use twinstep_base::{Diagnostic, Kind};

use crate::{Model, Signal, Simulation};

#[derive(Clone, Copy)]
enum Reduction {
    Last,
    Min,
    Max,
    Peak,
    Mean,
    Rms,
    Rises,
    FirstTrue,
}

const REDUCTIONS: [(&str, Reduction); 8] = [
    ("last", Reduction::Last),
    ("min", Reduction::Min),
    ("max", Reduction::Max),
    ("peak", Reduction::Peak),
    ("mean", Reduction::Mean),
    ("rms", Reduction::Rms),
    ("rises", Reduction::Rises),
    ("first_true", Reduction::FirstTrue),
];

pub(super) struct Statistic {
    reduction: Reduction,
    pub signal: String,
}

impl Statistic {
    /// What is no known reduction is a signal's name, as `v(out)` is.
    pub fn parse(text: &str) -> Statistic {
        let call = text.trim().strip_suffix(')').and_then(|call| call.split_once('('));
        let known = call.and_then(|(name, signal)| {
            let (_, reduction) =
                REDUCTIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()))?;
            Some((*reduction, signal))
        });
        let (reduction, signal) = known.unwrap_or((Reduction::Last, text));
        Statistic { reduction, signal: signal.trim().to_owned() }
    }

    pub fn start(&self, model: &Model) -> Result<Tally, Diagnostic> {
        let signal = model.signal(&self.signal)?;
        if signal.kind() == Kind::Text {
            return Err(Diagnostic::error(format!("`{}` is text, which has no statistics", self.signal)));
        }
        Ok(Tally { reduction: self.reduction, signal, so_far: None, samples: 0, last: None })
    }
}

/// A statistic over the samples so far: one at time 0 and one after each tick.
pub(super) struct Tally {
    reduction: Reduction,
    signal: Signal,
    so_far: Option<f64>,
    samples: u64,
    last: Option<f64>,
}

impl Tally {
    pub fn add(&mut self, simulation: &Simulation) {
        let (value, sum) = (simulation.number(self.signal), self.so_far.unwrap_or(0.0));
        self.so_far = match self.reduction {
            Reduction::Last => Some(value),
            Reduction::Min => Some(value.min(self.so_far.unwrap_or(value))),
            Reduction::Max => Some(value.max(self.so_far.unwrap_or(value))),
            Reduction::Peak => Some(value.abs().max(sum)),
            Reduction::Mean => Some(sum + value),
            Reduction::Rms => Some(sum + value * value),
            Reduction::Rises => Some(sum + f64::from(self.last == Some(0.0) && value != 0.0)),
            Reduction::FirstTrue => self.so_far.or((value != 0.0).then(|| simulation.time().seconds())),
        };
        self.samples += 1;
        self.last = Some(value);
    }

    /// `None` for the `first_true` of a signal that never was.
    pub fn value(&self) -> Option<f64> {
        self.so_far.map(|so_far| match self.reduction {
            Reduction::Mean => so_far / self.samples as f64,
            Reduction::Rms => (so_far / self.samples as f64).sqrt(),
            _ => so_far,
        })
    }
}
