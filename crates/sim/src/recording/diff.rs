//! The first tick and signal at which two runs differ.

use indexmap::IndexSet;
use twinstep_base::{Diagnostic, Time, Value};

use super::{Parting, Replay};
use crate::{Signal, Simulation};

/// A signal whose value differs.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub signal: String,
    pub values: [Value; 2],
}

/// What [`compare`] found.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// When the runs first differ, or when the shorter one ends.
    pub time: Time,
    /// The signals that differ then: first those that the scenes wire, then the programs', then the engines'.
    pub differences: Vec<Difference>,
    /// How many signals were compared.
    pub compared: usize,
    /// The signals that only one of the runs has.
    pub only_in: [Vec<String>; 2],
    /// Which run, if either, did not repeat its own recording.
    pub parting: Option<(usize, Parting)>,
}

/// Runs both side by side and compares the signals that `patterns` name, at each tick that they share.
///
/// The error is a pattern that names nothing. `reached` is told the time as it passes.
pub fn compare(
    runs: &mut [Replay; 2],
    patterns: &[String],
    mut reached: impl FnMut(Time),
) -> Result<Comparison, Diagnostic> {
    let mut comparison = Comparison::default();
    let pairs = pair_signals(runs, patterns, &mut comparison.only_in)?;
    comparison.compared = pairs.len();
    // Once one run is over, the other gets one more tick in which to end or fault as well.
    let mut is_over = [false; 2];
    while comparison.parting.is_none() {
        let [a, b] = [runs[0].simulation(), runs[1].simulation()];
        if a.time() == b.time() && is_over == [false; 2] {
            comparison.time = a.time();
            comparison
                .differences
                .extend(pairs.iter().filter_map(|(name, signals)| difference(name, *signals, [a, b])));
            reached(a.time());
        }
        let behind = usize::from(b.time() < a.time() || (b.time() == a.time() && is_over[0]));
        if is_over[behind] || !comparison.differences.is_empty() {
            break;
        }
        match runs[behind].step() {
            Ok(has_more) => is_over[behind] = !has_more,
            Err(parting) => comparison.parting = Some((behind, parting)),
        }
    }
    Ok(comparison)
}

fn pair_signals(
    runs: &[Replay; 2],
    patterns: &[String],
    only_in: &mut [Vec<String>; 2],
) -> Result<Vec<(String, [Signal; 2])>, Diagnostic> {
    let models = [runs[0].simulation().model(), runs[1].simulation().model()];
    let mut names: Vec<String> = vec![];
    for model in models {
        if patterns.is_empty() {
            names.extend(model.wired_names().map(str::to_owned).chain(model.signal_names()));
        }
        for pattern in patterns {
            names.extend(model.signals_matching(pattern)?.into_iter().map(|(name, _)| name));
        }
    }
    let (mut seen, mut pairs) = (IndexSet::new(), vec![]);
    for name in names.into_iter().filter(|name| seen.insert(name.to_lowercase())) {
        match models.map(|model| model.find_signal(&name)) {
            [Some(a), Some(b)] => pairs.push((name, [a, b])),
            [a, _] => only_in[usize::from(a.is_none())].push(name),
        }
    }
    Ok(pairs)
}

fn difference(name: &str, signals: [Signal; 2], runs: [&Simulation; 2]) -> Option<Difference> {
    let values = [runs[0].read(signals[0]), runs[1].read(signals[1])];
    let is_same = match &values {
        [a, b] if std::mem::discriminant(a) == std::mem::discriminant(b) && !a.number().is_nan() => a == b,
        [Value::Text(_), _] | [_, Value::Text(_)] => false,
        // A variable may have changed its type.
        [a, b] => a.number().total_cmp(&b.number()).is_eq(),
    };
    (!is_same).then(|| Difference { signal: name.to_owned(), values })
}
