//! Runs a simulation and samples it on the way.

use std::io;
use std::time::Duration;

use twinstep_base::{Time, Value};

use super::{Column, TraceWriter};
use crate::profile::now;
use crate::{Signal, Simulation, Stopped};

/// Why a recorded run ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Complete,
    Interrupted,
    Faulted(Stopped),
}

/// Samples from the start to the end, both included. Sampling never adds a step.
pub struct Recorder {
    signals: Vec<Signal>,
    writers: Vec<Box<dyn TraceWriter>>,
    every: Time,
    values: Vec<Value>,
}

impl Recorder {
    /// `every` is above zero.
    pub fn new(columns: &[Column], every: Time, writers: Vec<Box<dyn TraceWriter>>) -> Recorder {
        let signals = columns.iter().map(|(_, signal)| *signal).collect();
        Recorder { signals, writers, every, values: vec![] }
    }

    /// Runs on to `end`, or until `go_on`, which is asked between ticks, says no.
    ///
    /// However the run ends, the files hold what was recorded. Also gives the wall time spent stepping.
    pub fn run(
        mut self,
        simulation: &mut Simulation,
        end: Time,
        mut go_on: impl FnMut(&mut Simulation) -> bool,
    ) -> io::Result<(Ending, Duration)> {
        let tick = simulation.model.tick;
        let mut next = if self.writers.is_empty() { Time::NEVER } else { simulation.time() };
        if !end.is_multiple_of(tick) || !(self.writers.is_empty() || self.every.is_multiple_of(tick)) {
            simulation.follow(&self.signals);
        }
        let (started, mut writing) = (now(), Duration::ZERO);
        let ending = loop {
            if next <= simulation.time() {
                let started = now();
                while next <= simulation.time() {
                    self.sample(next, simulation)?;
                    next = if next == end { Time::NEVER } else { (next + self.every).min(end) };
                }
                writing += started.elapsed();
            }
            if simulation.time() >= end {
                break Ending::Complete;
            }
            if !go_on(simulation) {
                break Ending::Interrupted;
            }
            if let Err(stopped) = simulation.step_towards(next.min(end)) {
                break Ending::Faulted(stopped);
            }
        };
        let stepping = started.elapsed().saturating_sub(writing);
        self.writers.into_iter().try_for_each(|writer| writer.finish(simulation))?;
        Ok((ending, stepping))
    }

    fn sample(&mut self, time: Time, simulation: &Simulation) -> io::Result<()> {
        self.values.clear();
        self.values.extend(self.signals.iter().map(|signal| simulation.read_at(*signal, time)));
        self.writers.iter_mut().try_for_each(|writer| writer.row(time, &self.values, simulation))
    }
}
