//! The PLC's part of the State: its memory, which lives inside the running controller.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use twinstep_base::Fault;
use twinstep_st::Plc;

use super::Model;

pub(crate) struct State {
    /// `None` in a scene with no code.
    controller: Option<Plc>,
    /// Memory from a snapshot, until [`State::take_controller_from`] gives it a controller.
    restored: Vec<u8>,
    has_programs: bool,
}

impl State {
    /// `before` is the memory of an earlier run, whose RETAIN variables are kept.
    pub fn new(model: &Model, before: Option<&[u8]>) -> Result<State, Fault> {
        let mut controller = model.has_code.then(|| Plc::new(model.program()?)).transpose()?;
        if let (Some(controller), Some(before)) = (&mut controller, before) {
            controller.restore(before);
            controller.power_cycle();
        }
        Ok(State { controller, restored: vec![], has_programs: !model.project.tasks().is_empty() })
    }

    pub fn controller(&self) -> Option<&Plc> {
        self.controller.as_ref()
    }

    #[inline]
    pub fn running(&self) -> &Plc {
        self.controller.as_ref().expect("a scene with variables or conditions has a controller")
    }

    #[inline]
    pub fn running_mut(&mut self) -> &mut Plc {
        self.controller.as_mut().expect("a scene with variables or conditions has a controller")
    }

    /// `None` without programs, so that adding a test to a scene leaves its hash as it was.
    pub fn memory(&self) -> Option<&[u8]> {
        self.controller.as_ref().filter(|_| self.has_programs).map(Plc::memory)
    }

    pub fn power_cycle(&mut self) {
        self.controller.iter_mut().for_each(Plc::power_cycle);
    }

    /// Completes a deserialised State with the controller of the one that it replaces.
    pub fn take_controller_from(&mut self, old: &mut State) {
        self.controller = old.controller.take();
        let memory = std::mem::take(&mut self.restored);
        if self.has_programs {
            self.running_mut().restore(&memory);
        }
    }
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.memory().map(serde_bytes::Bytes::new).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for State {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<State, D::Error> {
        let memory: Option<Vec<u8>> = serde_bytes::deserialize(deserializer)?;
        Ok(State { controller: None, has_programs: memory.is_some(), restored: memory.unwrap_or_default() })
    }
}
