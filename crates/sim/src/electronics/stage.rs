//! Stage 3 of the tick: boards and the circuit together, edge by edge.

use twinstep_base::{Fault, Time};
use twinstep_circuit::{self as circuit, Solver};

use super::{Io, Model, Pin, Scratch, State, World};
use crate::parts::{AnyState, Part, dispatch};
use crate::state;

/// More than this in one instant are parts that answer each other for ever.
const MOST_EVENTS_AT_ONCE: usize = 100_000;
/// How often the parts may answer the operating point, and have it solved again.
const STARTING_ROUNDS: usize = 8;

/// Calls a method of one part, with its `Io` and any further arguments.
macro_rules! call {
    ($model:expr, $state:expr, $index:expr, $method:ident $(, $argument:expr)*) => {{
        let (State { parts, circuit, pins, candelas, alarms, warnings, .. }, placed) = (&mut *$state, &$model.parts[$index]);
        let io = &mut Io { circuit, model: $model, pins, candelas, part: $index, alarms, warnings };
        dispatch!(&placed.part, &mut parts[$index], |part, state| part.$method(state, io $(, $argument)*))
            .map_err(|fault| placed.blame(fault))
    }};
}

/// Called in every tick, with `state.clock` at its start.
#[inline]
pub(crate) fn advance(
    model: &crate::Model,
    state: &mut state::State,
    scratch: &mut state::Scratch,
) -> Result<(), Fault> {
    if model.electronics.is_empty() { Ok(()) } else { run_tick(model, state, scratch) }
}

fn run_tick(
    model: &crate::Model,
    state: &mut state::State,
    scratch: &mut state::Scratch,
) -> Result<(), Fault> {
    let (own, end) = (&model.electronics, state.clock + model.tick);
    let state::State { electronics: state, mechanics, clock, .. } = state;
    scratch.electronics.followed.clear();
    state.pins.are_followed = !scratch.electronics.followed.is_empty();
    scratch.electronics.circuit.iter_mut().for_each(circuit::Scratch::distrust);
    (0..own.parts.len()).try_for_each(|part| call!(own, state, part, prepare))?;
    own.run_to(end, state, &mut scratch.electronics)?;
    if own.parts.is_empty() {
        return Ok(());
    }
    let loads = &mut scratch.electronics.loads;
    loads.clear();
    loads.resize(own.fixings.joints.len(), Default::default());
    let world = &mut World::new(model, *clock, mechanics, &mut scratch.mechanics, loads);
    (0..own.parts.len()).try_for_each(|part| call!(own, state, part, act, world))?;
    world.apply_loads();
    Ok(())
}

/// Brings the sensors up to date, after each tick and once before the first.
#[inline]
pub(crate) fn sense(
    model: &crate::Model,
    state: &mut state::State,
    scratch: &mut state::Scratch,
) -> Result<(), Fault> {
    if model.electronics.is_empty() { Ok(()) } else { sense_parts(model, state, scratch) }
}

fn sense_parts(
    model: &crate::Model,
    state: &mut state::State,
    scratch: &mut state::Scratch,
) -> Result<(), Fault> {
    let own = &model.electronics;
    let state::State { electronics: state, mechanics, clock, .. } = state;
    let world = &World::new(model, *clock - model.tick, mechanics, &mut scratch.mechanics, &mut []);
    let sense_all =
        |state: &mut State| (0..own.parts.len()).try_for_each(|part| call!(own, state, part, sense, world));
    if std::mem::replace(&mut state.has_started, true) {
        return sense_all(state);
    }
    (0..own.parts.len()).try_for_each(|part| call!(own, state, part, power_up))?;
    for _ in 0..STARTING_ROUNDS {
        own.spread_edges(state)?;
        own.solve(state, &mut scratch.electronics, |solver| solver.start())?;
        own.hear_comparators(state)?;
        sense_all(state)?;
        if !state.circuit.has_changes() && state.pins.stirred.is_empty() {
            break;
        }
    }
    Ok(())
}

/// Restarts the boards, keeping their EEPROM.
pub(crate) fn power_cycle(model: &crate::Model, state: &mut state::State) -> Result<(), Fault> {
    let (own, state) = (&model.electronics, &mut state.electronics);
    (0..own.parts.len()).try_for_each(|part| call!(own, state, part, power_cycle))
}

/// Lets the solver ask parts for their currents.
struct PartLaws<'a> {
    model: &'a Model,
    parts: &'a mut [AnyState],
}

impl circuit::Laws for PartLaws<'_> {
    fn current(&mut self, key: usize, volts: &[f64]) -> Result<f64, Fault> {
        let (index, key) = self.model.laws[key];
        let placed = &self.model.parts[index];
        dispatch!(&placed.part, &mut self.parts[index], |part, state| part.law(state, key, volts))
            .map_err(|fault| placed.blame(fault))
    }
}

impl Model {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.circuit.size() == 0
    }

    /// An event at `end` itself belongs to the next tick.
    fn run_to(&self, end: Time, state: &mut State, scratch: &mut Scratch) -> Result<(), Fault> {
        let mut events = 0;
        while state.circuit.now() < end {
            self.spread_edges(state)?;
            let next = self.next_event(end, state)?;
            let now = state.circuit.now();
            if next > now {
                events = 0;
                self.run_circuit(next, state, scratch)?;
            }
            let (now, mut first) = (state.circuit.now(), 0);
            while let Some(part) = state.alarms.next_due(first, now).filter(|_| now < end) {
                state.alarms.set(part, Time::NEVER);
                call!(self, state, part, wake)?;
                (first, events) = (part + 1, events + 1);
                if events > MOST_EVENTS_AT_ONCE {
                    return Err(
                        self.parts[part].blame(Fault::new("it keeps waking without letting time pass"))
                    );
                }
            }
        }
        Ok(())
    }

    /// Lets the processors run as far as nothing that is known can disturb them.
    fn next_event(&self, end: Time, state: &mut State) -> Result<Time, Fault> {
        self.processors.iter().for_each(|&part| state.alarms.set(part, Time::NEVER));
        let now = state.circuit.now();
        let mut next = state.alarms.earliest().min(end).max(now);
        for &index in &self.processors {
            let placed = &self.parts[index];
            let wanted = dispatch!(&placed.part, &mut state.parts[index], |part, state| part
                .run_ahead(state, now, next));
            let alarm = wanted.map_err(|fault| placed.blame(fault))?.unwrap_or(Time::NEVER);
            state.alarms.set(index, alarm);
            next = next.min(alarm).max(now);
        }
        Ok(next)
    }

    /// Stops early at an edge on a net of the circuit.
    fn run_circuit(&self, to: Time, state: &mut State, scratch: &mut Scratch) -> Result<(), Fault> {
        let by_steps = !scratch.followed.is_empty();
        while state.circuit.now() < to {
            let has_edge = self.solve(state, scratch, |solver| {
                let stop = if by_steps { solver.horizon()?.min(to) } else { to };
                solver.advance(stop)
            })?;
            if by_steps {
                scratch.followed.note(self, state);
            }
            if has_edge {
                return self.hear_comparators(state);
            }
        }
        Ok(())
    }

    fn solve<T>(
        &self,
        state: &mut State,
        scratch: &mut Scratch,
        work: impl FnOnce(&mut Solver) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let scratch = scratch.circuit.get_or_insert_with(|| circuit::Scratch::new(&self.circuit));
        let laws = &mut PartLaws { model: self, parts: &mut state.parts };
        let solver = &mut Solver { model: &self.circuit, state: &mut state.circuit, scratch, laws };
        work(solver).map_err(|fault| Fault {
            message: format!("{} (at {})", fault.message, solver.state.now()),
            ..fault
        })
    }

    fn hear_comparators(&self, state: &mut State) -> Result<(), Fault> {
        self.pins.comparators.iter().try_for_each(|&(comparator, pin)| {
            let is_high = state.circuit.is_high(comparator);
            self.hear(pin, is_high, state)
        })
    }

    /// Tells the pins on each wire that has changed, and those on the wires that they change in turn.
    fn spread_edges(&self, state: &mut State) -> Result<(), Fault> {
        let mut next = 0;
        while let Some(wire) = state.pins.stirred.pop_front() {
            state.pins.is_stirred[wire] = false;
            let (name, pins) = &self.pins.wires[wire];
            for &pin in pins {
                if let Some([low, high]) = self.pins.all[pin.0].2 {
                    let volts = state.pins.wire_volts[wire];
                    self.hear(
                        pin,
                        if state.pins.levels[pin.0] { volts >= low } else { volts > high },
                        state,
                    )?;
                }
            }
            next += 1;
            if next > MOST_EVENTS_AT_ONCE {
                return Err(Fault::new(format!(
                    "net `{name}` changes for ever within one instant: a loop needs a delay"
                )));
            }
        }
        Ok(())
    }

    fn hear(&self, pin: Pin, is_high: bool, state: &mut State) -> Result<(), Fault> {
        if std::mem::replace(&mut state.pins.levels[pin.0], is_high) == is_high {
            return Ok(());
        }
        let part = self.pins.all[pin.0].0;
        call!(self, state, part, edge, pin, is_high)
    }
}
