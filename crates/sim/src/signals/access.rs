//! Reading, writing and forcing signals.

use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Kind, Value};

use super::{Domain, Port, Signal, Slot};
use crate::Model;
use crate::state::State;

/// A signal held at a value whatever writes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Force {
    value: Value,
    /// What the scene or a `set` last tried to write, which shows again on release.
    hidden: Option<Value>,
}

impl State {
    /// The value that a key of the scene reads. A BOOL is 0 or 1.
    #[inline]
    pub fn get(&self, model: &Model, port: Port) -> f64 {
        self.number(model, model.wiring.signal(port).slot)
    }

    #[inline]
    pub fn is_on(&self, model: &Model, port: Port) -> bool {
        self.get(model, port) != 0.0
    }

    /// As [`State::get`], for a value that goes into an engine.
    #[inline]
    pub fn get_finite(&self, model: &Model, port: Port) -> Result<f64, Fault> {
        let value = self.get(model, port);
        if value.is_finite() { Ok(value) } else { Err(model.wiring.not_finite(port, value)) }
    }

    /// Writes a value that the scene produces, unless its signal is forced.
    #[inline]
    pub fn put(&mut self, model: &Model, port: Port, value: f64) {
        let slot = model.wiring.signal(port).slot;
        match self.forces.get_mut(&slot) {
            Some(force) => force.hidden = Some(Value::Real(value)),
            None => self.store_number(model, slot, value),
        }
    }

    #[inline]
    pub fn number(&self, model: &Model, slot: Slot) -> f64 {
        match slot {
            Slot::Plc(variable) => self.plc.running().read_number(variable),
            Slot::Tag(index) => self.tags[index as usize].number(),
            Slot::Mechanics(probe) => model.mechanics.read(self, probe),
            Slot::Electronics(probe) => model.electronics.read(self, probe),
            Slot::Process(probe) => model.process.read(self, probe),
        }
    }

    pub fn value(&self, model: &Model, signal: Signal) -> Value {
        match signal.slot {
            Slot::Plc(variable) => self.plc.running().read(variable),
            Slot::Tag(index) if signal.kind == Kind::Text => self.tags[index as usize].clone(),
            slot => signal.value_of(self.number(model, slot)),
        }
    }

    /// Writes a value that [`Model::convert`] gave, unless the signal is forced.
    pub fn set(&mut self, model: &Model, slot: Slot, value: &Value) {
        match self.forces.get_mut(&slot) {
            Some(force) => force.hidden = Some(value.clone()),
            None => self.store(model, slot, value),
        }
    }

    pub fn force(&mut self, model: &Model, slot: Slot, value: &Value) {
        self.release(model, slot);
        self.forces.insert(slot, Force { value: value.clone(), hidden: None });
        self.store(model, slot, value);
    }

    pub fn release(&mut self, model: &Model, slot: Slot) {
        if let Some(hidden) = self.forces.swap_remove(&slot).and_then(|force| force.hidden) {
            self.store(model, slot, &hidden);
        }
    }

    /// Undoes what a program, or a restart, wrote to forced signals.
    #[inline]
    pub fn reassert_forces(&mut self, model: &Model) {
        if self.forces.is_empty() {
            return;
        }
        let forces = std::mem::take(&mut self.forces);
        forces.iter().for_each(|(slot, force)| self.store(model, *slot, &force.value));
        self.forces = forces;
    }

    fn store(&mut self, model: &Model, slot: Slot, value: &Value) {
        match (slot, value) {
            (_, Value::Real(number)) => self.store_number(model, slot, *number),
            (Slot::Plc(variable), _) => self.plc.running_mut().write(variable, value),
            (Slot::Tag(index), Value::Text(_)) => self.tags[index as usize] = value.clone(),
            _ => self.store_number(model, slot, value.number()),
        }
    }

    #[inline]
    fn store_number(&mut self, model: &Model, slot: Slot, value: f64) {
        match slot {
            Slot::Plc(variable) => self.plc.running_mut().write_number(variable, value),
            Slot::Tag(index) => self.tags[index as usize] = Value::Real(value),
            Slot::Mechanics(probe) => model.mechanics.write(self, probe, value),
            Slot::Electronics(probe) => model.electronics.write(self, probe, value),
            Slot::Process(probe) => model.process.write(self, probe, value),
        }
    }
}

impl Signal {
    /// An engine's number as this signal's kind.
    pub(crate) fn value_of(self, number: f64) -> Value {
        match self.kind {
            Kind::Bool => Value::Bool(number != 0.0),
            Kind::Int => Value::Int(number as i64),
            _ => Value::Real(number),
        }
    }
}
