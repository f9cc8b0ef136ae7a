//! A running machine.

use std::sync::Arc;

use twinstep_base::{Diagnostic, Fault, StateHash, Time, Value};

use crate::inputs::{self, Change, Input};
use crate::recording::Tape;
use crate::signals::{Domain, Signal, Slot};
use crate::state::{Retained, Scratch, State};
use crate::{Model, Profile, Report, Test, electronics, tick};

/// A fault and the start of the tick in which it happened.
#[derive(Clone, Debug, PartialEq)]
pub struct Stopped {
    pub time: Time,
    pub fault: Fault,
}

impl Stopped {
    /// For rendering against [`Model::sources`].
    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::error(self.to_string()).at(self.fault.span)
    }
}

impl std::fmt::Display for Stopped {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "the run faulted at {}: {}", self.time, self.fault)
    }
}

impl std::error::Error for Stopped {}

/// A run of a [`Model`].
pub struct Simulation {
    pub(crate) model: Arc<Model>,
    pub(crate) state: State,
    pub(crate) scratch: Scratch,
    pub(crate) history: History,
    pub(crate) stopped: Option<Stopped>,
    pub(crate) tape: Option<Box<Tape>>,
    profile: Profile,
}

/// All that a run takes from outside its Model. With it, the run can be repeated from the start.
#[derive(Clone)]
pub(crate) struct History {
    /// What a warm reset kept.
    pub retained: Option<Arc<Retained>>,
    /// The name of the test whose inputs it has.
    pub test: Option<String>,
    /// The scene's inputs and its test's.
    pub schedule: Arc<[Input]>,
    pub next_scheduled: usize,
    /// Outside writes. After a rewind some lie ahead, and are made again when their time comes.
    pub journal: Arc<Vec<Input>>,
    pub next_in_journal: usize,
    pub keeps_journal: bool,
    /// Whether the journal has every write since time 0.
    pub is_whole: bool,
}

impl History {
    pub fn new(model: &Model, test: Option<&Test>) -> History {
        let mut schedule = [&model.inputs[..], test.map_or(&[], |test| &test.inputs)].concat();
        schedule.sort_by_key(|input| input.at);
        History {
            retained: None,
            test: test.map(|test| test.name.clone()),
            schedule: schedule.into(),
            next_scheduled: 0,
            journal: Arc::default(),
            next_in_journal: 0,
            keeps_journal: true,
            is_whole: true,
        }
    }
}

impl Simulation {
    /// At time 0. The first simulation of a model compiles its programs.
    pub fn new(model: impl Into<Arc<Model>>) -> Result<Simulation, Stopped> {
        let model = model.into();
        Simulation::start(History::new(&model, None), model)
    }

    /// With the inputs of `test`, one of the model's, as well as the scene's.
    pub fn for_test(model: Arc<Model>, test: &Test) -> Result<Simulation, Stopped> {
        Simulation::start(History::new(&model, Some(test)), model)
    }

    pub(crate) fn start(history: History, model: Arc<Model>) -> Result<Simulation, Stopped> {
        let stop = |fault| Stopped { time: Time::ZERO, fault };
        let mut state =
            State::new(&model, history.retained.as_deref().unwrap_or(&Retained::default())).map_err(stop)?;
        let mut scratch = Scratch::default();
        tick::sense(&model, &mut state, &mut scratch).map_err(stop)?;
        let history = History { next_scheduled: 0, next_in_journal: 0, ..history };
        Ok(Simulation {
            model,
            state,
            scratch,
            history,
            stopped: None,
            tape: None,
            profile: Profile::default(),
        })
    }

    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// The start of the next tick.
    pub fn time(&self) -> Time {
        self.state.clock
    }

    /// The fault that ended the run. Only a reset or a restore clears it.
    pub fn stopped(&self) -> Option<&Stopped> {
        self.stopped.as_ref()
    }

    /// Runs one tick.
    pub fn step(&mut self) -> Result<(), Stopped> {
        self.guarded(|simulation| {
            let Simulation { model, state, scratch, history, profile, .. } = simulation;
            inputs::apply_due(&history.journal, &mut history.next_in_journal, model, state)?;
            inputs::apply_due(&history.schedule, &mut history.next_scheduled, model, state)?;
            tick::tick(model, state, scratch, profile)?;
            simulation.tape_tick()
        })
    }

    /// Runs every tick that starts before `time`.
    pub fn run_until(&mut self, time: Time) -> Result<(), Stopped> {
        while self.state.clock < time {
            self.step_towards(time)?;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn guarded<T>(
        &mut self,
        work: impl FnOnce(&mut Simulation) -> Result<T, Fault>,
    ) -> Result<T, Stopped> {
        if let Some(stopped) = &self.stopped {
            return Err(stopped.clone());
        }
        let time = self.state.clock;
        work(self).map_err(|fault| self.stopped.insert(Stopped { time, fault }).clone())
    }

    pub fn read(&self, signal: Signal) -> Value {
        self.state.value(&self.model, signal)
    }

    /// A BOOL is 0 or 1, and a TIME counts milliseconds.
    pub fn number(&self, signal: Signal) -> f64 {
        self.state.number(&self.model, signal.slot)
    }

    /// Keeps what `signals` do inside each tick, for [`Simulation::read_at`]. It changes no result.
    pub fn follow(&mut self, signals: &[Signal]) {
        let probe =
            |signal: &Signal| if let Slot::Electronics(probe) = signal.slot { Some(probe) } else { None };
        self.scratch.electronics.follow(signals.iter().filter_map(probe).collect());
    }

    /// The value at a `time` within the last tick. Followed pins and nets change inside a tick; the rest hold.
    pub fn read_at(&self, signal: Signal, time: Time) -> Value {
        match signal.slot {
            Slot::Electronics(probe) if time < self.state.clock => {
                signal.value_of(electronics::read_at(&self.model, &self.state, &self.scratch, probe, time))
            }
            _ => self.read(signal),
        }
    }

    pub fn is_forced(&self, signal: Signal) -> bool {
        self.state.forces.contains_key(&signal.slot)
    }

    /// Makes a change now, between ticks, and logs it. The error says why a value does not suit its signal.
    ///
    /// After a rewind, this ends the old future: the logged writes that lay ahead are dropped.
    pub fn apply(&mut self, change: Change) -> Result<(), String> {
        let change = match change {
            Change::Set(signal, value) => Change::Set(signal, self.model.convert(signal, &value)?),
            Change::Force(signal, value) => Change::Force(signal, self.model.convert(signal, &value)?),
            other => other,
        };
        let applied = self.guarded(|simulation| {
            let Simulation { model, state, history, .. } = simulation;
            if !history.keeps_journal {
                return change.apply(model, state);
            }
            let entries = Arc::make_mut(&mut history.journal);
            entries.truncate(history.next_in_journal);
            entries.push(Input { at: state.clock, change });
            let applied = inputs::apply_due(&history.journal, &mut history.next_in_journal, model, state);
            simulation.tape_write().and(applied)
        });
        applied.map_err(|stopped| stopped.to_string())
    }

    /// Stops logging outside writes, so that a controller that writes in every tick needs no more memory
    /// as it goes. A run that is recorded, or that has scripts and so restores by running again, still logs them.
    pub fn skip_journal(&mut self) {
        self.history.keeps_journal = self.needs_whole_journal();
        self.history.is_whole = self.history.keeps_journal;
    }

    /// Drops the writes logged so far, and says whether it could: see [`Simulation::skip_journal`]. The run can
    /// then be rewound only to snapshots that are taken from now on.
    pub fn forget_journal(&mut self) -> bool {
        if self.needs_whole_journal() {
            return false;
        }
        (self.history.journal, self.history.next_in_journal, self.history.is_whole) = Default::default();
        true
    }

    fn needs_whole_journal(&self) -> bool {
        self.tape.is_some() || !self.model.electronics.can_be_copied()
    }

    /// Runs to `time`, and makes the logged writes there up to number `writes`.
    pub(crate) fn advance_to(&mut self, time: Time, writes: usize) -> Result<(), Stopped> {
        self.run_until(time)?;
        self.guarded(|Simulation { model, state, history, .. }| {
            inputs::apply_due(&history.journal[..writes], &mut history.next_in_journal, model, state)
        })
    }

    /// Every outside write so far, with its time.
    pub fn journal(&self) -> &[Input] {
        &self.history.journal[..self.history.next_in_journal]
    }

    /// Equal hashes mean equal states, and so equal futures.
    pub fn hash(&self) -> StateHash {
        StateHash::of(&self.state)
    }

    /// Back to time 0, keeping RETAIN variables and EEPROM.
    pub fn reset(&mut self) -> Result<(), Stopped> {
        self.restart(Some(Arc::new(self.state.retained(&self.model))))
    }

    /// Back to time 0, exactly as a new simulation.
    pub fn cold_reset(&mut self) -> Result<(), Stopped> {
        self.restart(None)
    }

    fn restart(&mut self, retained: Option<Arc<Retained>>) -> Result<(), Stopped> {
        let history = History { retained: retained.clone(), journal: Arc::default(), ..self.history.clone() };
        self.tape_jump(false, retained.as_ref(), |simulation| {
            *simulation = Simulation::start(history, simulation.model.clone())?;
            Ok(())
        })
    }

    pub fn report(&self) -> Report {
        let mut report = Report::default();
        self.model.mechanics.report(&self.state, &mut report);
        self.model.electronics.report(&self.state, &mut report);
        self.model.process.report(&self.state, &mut report);
        report
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// Gives the profile so far and starts a new one.
    pub fn take_profile(&mut self) -> Profile {
        std::mem::take(&mut self.profile)
    }

    /// The PLC, unless the scene has neither programs nor tests.
    pub fn plc(&self) -> Option<&twinstep_st::Plc> {
        self.state.plc.controller()
    }
}
