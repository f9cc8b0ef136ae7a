//! Running a take again and holding it to its hashes.

use std::collections::VecDeque;
use std::sync::Arc;

use twinstep_base::{Diagnostic, Time};

use super::Recording;
use super::format::{Check, Moment, WIRED_SIGNALS};
use crate::simulation::History;
use crate::state::Retained;
use crate::{Input, LoadError, Model, Simulation};

/// A run to repeat: a take of a recording, or a scene as it stands.
pub struct Replay {
    simulation: Simulation,
    end: Moment,
    checks: VecDeque<Check>,
    /// The time of the last check that held.
    agreed_until: Option<Time>,
    fault: Option<String>,
    is_from_another_release: bool,
    drift: Option<Parting>,
}

/// Where a replay stopped agreeing with its recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Parting(pub String);

impl std::fmt::Display for Parting {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Parting {}

impl Recording {
    /// Take number `index`, at time 0.
    pub fn replay(&self, index: usize) -> Result<Replay, LoadError> {
        let retained = self.retained_for(index)?;
        let take = &self.takes[index];
        let mut checks: VecDeque<Check> = take.checks.clone().into();
        let is_from_another_release = self.is_from_another_release();
        if is_from_another_release {
            checks.iter_mut().for_each(|check| check.hashes.retain(|engine, _| engine == WIRED_SIGNALS));
        }
        let simulation = self.start(index, retained)?;
        Ok(Replay {
            simulation,
            end: take.end(),
            checks,
            agreed_until: None,
            fault: take.fault.clone().map(|(_, message)| message),
            is_from_another_release,
            drift: None,
        })
    }

    /// What a warm reset kept comes from running the takes before it, oldest first, and each only once.
    fn retained_for(&self, index: usize) -> Result<Option<Arc<Retained>>, Diagnostic> {
        let (mut kept, reset_before) = (self.kept.borrow_mut(), |take: usize| self.takes[take].reset_from);
        let resets = std::iter::successors(reset_before(index), |(take, _)| reset_before(*take));
        let unknown: Vec<_> = resets.take_while(|reset| !kept.contains_key(reset)).collect();
        for (take, moment) in unknown.into_iter().rev() {
            let mut earlier = self.start(take, reset_before(take).map(|reset| kept[&reset].clone()))?;
            // A reset may follow a fault, which is then met again here.
            if earlier.advance_to(moment.at_ps, moment.writes).is_ok()
                && self.takes[take].fault.as_ref().is_some_and(|(at, _)| *at == moment)
            {
                earlier.step().ok();
            }
            kept.insert((take, moment), Arc::new(earlier.state.retained(&earlier.model)));
        }
        Ok(reset_before(index).map(|reset| kept[&reset].clone()))
    }

    fn start(&self, index: usize, retained: Option<Arc<Retained>>) -> Result<Simulation, Diagnostic> {
        let take = &self.takes[index];
        let journal =
            take.writes.iter().map(|(at, write)| Ok(Input { at: *at, change: write.change(&take.model)? }));
        let in_file = |message: String| Diagnostic::error(format!("in `{}`, {message}", self.path.display()));
        let journal = Arc::new(journal.collect::<Result<_, _>>().map_err(in_file)?);
        let test = take.test.map(|test| &take.model.tests[test]);
        let history = History { retained, journal, ..History::new(&take.model, test) };
        Simulation::start(history, take.model.clone()).map_err(|stopped| in_file(stopped.to_string()))
    }
}

impl Replay {
    /// A run of `model` for its own duration, with nothing to hold it to.
    pub fn of_scene(model: Arc<Model>) -> Result<Replay, crate::Stopped> {
        let end = Moment { at_ps: model.duration, writes: 0 };
        Ok(Replay {
            simulation: Simulation::new(model)?,
            end,
            checks: VecDeque::new(),
            agreed_until: None,
            fault: None,
            is_from_another_release: false,
            drift: None,
        })
    }

    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    pub fn end(&self) -> Time {
        self.end.at_ps
    }

    /// Where the values of another release's recording first differed. Releases round differently, so the
    /// replay goes on from there with the recorded writes.
    pub fn drift(&self) -> Option<&Parting> {
        self.drift.as_ref()
    }

    /// Runs one tick, and says whether there are more. A fault that the recording has too ends it.
    pub fn step(&mut self) -> Result<bool, Parting> {
        self.verify()?;
        let is_at_end = self.simulation.time() >= self.end.at_ps;
        if self.simulation.stopped().is_some() || (is_at_end && self.fault.is_none()) {
            self.simulation.advance_to(Time::ZERO, self.end.writes).ok();
            return Ok(false);
        }
        match (self.simulation.step(), &self.fault) {
            (Ok(()), Some(fault)) if is_at_end => {
                Err(Parting(format!("the replay goes on, but in the recording {fault}")))
            }
            (Ok(()), _) => Ok(true),
            (Err(stopped), _) if self.agreed_until.is_some() && !is_at_end => {
                Err(Parting(format!("the recording goes on, but in the replay {stopped}")))
            }
            (Err(_), _) => Ok(false),
        }
    }

    fn verify(&mut self) -> Result<(), Parting> {
        while let Some(check) = self.checks.pop_front_if(|check| check.moment.at_ps <= self.simulation.time())
        {
            self.simulation
                .advance_to(Time::ZERO, check.moment.writes)
                .map_err(|stopped| Parting(stopped.to_string()))?;
            let found = Check::of(&self.simulation).hashes;
            let differs = |(engine, hash): &(&String, &String)| found.get(*engine) != Some(hash);
            let engines: Vec<_> =
                check.hashes.iter().filter(differs).map(|(engine, _)| engine.as_str()).collect();
            let moment = |time: Time| format!("{time} (tick {})", time.div_floor(self.simulation.model.tick));
            if !engines.is_empty() {
                let since =
                    self.agreed_until.map(|time| format!(" after {} and", moment(time))).unwrap_or_default();
                let (by, engines) = (moment(check.moment.at_ps), engines.join(", "));
                let parting =
                    Parting(format!("the replay parts from the recording{since} by {by}, in: {engines}"));
                if !self.is_from_another_release {
                    return Err(parting);
                }
                self.drift = Some(parting);
                self.checks.clear();
            }
            self.agreed_until = Some(check.moment.at_ps);
        }
        Ok(())
    }
}
