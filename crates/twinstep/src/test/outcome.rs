//! Running tests side by side, and telling how each went.

use std::collections::BTreeMap;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use twinstep_sim::{Model, Simulation, Test, Verdict};

use super::{Case, Coverage};
use crate::Exit;
use crate::summary::seconds;
use crate::terminal::{has_colour, printable, say};

pub struct Outcome<'a> {
    pub model: &'a Model,
    pub test: &'a Test,
    pub verdict: Verdict,
    /// What the engines found suspect in the run.
    pub warnings: Vec<String>,
    pub coverage: Coverage,
    pub wall: Duration,
}

/// Prints each outcome as soon as those before it are known, so the order is the same on every run.
pub fn run_all(cases: &[Case]) -> Result<Vec<Outcome<'_>>, Exit> {
    let (sender, finished) = mpsc::channel();
    std::thread::scope(|scope| {
        // Sending fails only once printing has, and then nobody waits for the rest.
        scope.spawn(move || {
            cases.iter().enumerate().par_bridge().try_for_each(|(at, case)| sender.send((at, run(case))).ok())
        });
        let (mut outcomes, mut early): (Vec<Outcome>, _) = (vec![], BTreeMap::new());
        for (at, outcome) in finished {
            early.insert(at, outcome);
            while let Some(outcome) = early.remove(&outcomes.len()) {
                if outcomes.last().is_none_or(|last| last.model.path() != outcome.model.path()) {
                    say!("{}", outcome.model.path().display())?;
                }
                outcome.print()?;
                outcomes.push(outcome);
            }
        }
        Ok(outcomes)
    })
}

fn run(case: &Case) -> Outcome<'_> {
    #[expect(clippy::disallowed_methods, reason = "it is only reported")]
    let started = Instant::now();
    let test = &case.model.tests()[case.index];
    let (verdict, warnings, coverage) = match Simulation::for_test(case.model.clone(), test) {
        Ok(mut simulation) => {
            (test.run(&mut simulation, |_| {}), simulation.report().warnings, Coverage::of(&simulation))
        }
        Err(stopped) => (Verdict::Faulted(stopped), vec![], Coverage::default()),
    };
    Outcome { model: &case.model, test, verdict, warnings, coverage, wall: started.elapsed() }
}

impl Outcome<'_> {
    pub fn exit(&self) -> Option<Exit> {
        match self.verdict {
            Verdict::Passed => None,
            Verdict::Failed(_) => Some(Exit::Failed),
            Verdict::Faulted(_) => Some(Exit::Faulted),
        }
    }

    pub fn explanation(&self, colour: bool) -> String {
        self.verdict.explain(self.model.sources(), colour).unwrap_or_default()
    }

    fn print(&self) -> Result<(), Exit> {
        let mark = match self.verdict {
            Verdict::Passed => "ok   ",
            Verdict::Failed(_) => "FAIL ",
            Verdict::Faulted(_) => "FAULT",
        };
        say!("  {mark} {} ({})", printable(&self.test.name), seconds(self.wall.as_secs_f64()))?;
        self.warnings.iter().try_for_each(|warning| say!("        warning: {}", printable(warning)))?;
        self.explanation(has_colour(&std::io::stdout())).lines().try_for_each(|line| say!("        {line}"))
    }
}
