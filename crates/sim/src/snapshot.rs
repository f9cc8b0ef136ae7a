//! Going back to an earlier moment of a run.

use std::sync::Arc;

use twinstep_base::Time;

use crate::simulation::History;
use crate::state::State;
use crate::{Model, Simulation, Stopped};

/// A moment of a run, from which it goes on with the same bits.
#[derive(Clone)]
pub struct Snapshot {
    model: Arc<Model>,
    time: Time,
    /// The serialised State. A JavaScript heap cannot be copied, so a scene with scripts has none.
    state: Option<Arc<[u8]>>,
    history: History,
    stopped: Option<Stopped>,
}

impl Snapshot {
    pub fn time(&self) -> Time {
        self.time
    }

    /// The memory that it holds, in bytes.
    pub fn size(&self) -> usize {
        self.state.as_ref().map_or(0, |state| state.len())
    }
}

impl Simulation {
    pub fn snapshot(&self) -> Snapshot {
        let bytes =
            || postcard::to_stdvec(&self.state).expect("state holds only sequences of known length").into();
        Snapshot {
            model: self.model.clone(),
            time: self.time(),
            state: self.model.electronics.can_be_copied().then(bytes),
            history: self.history.clone(),
            stopped: self.stopped.clone(),
        }
    }

    /// Returns to `snapshot`, which may be of any simulation, and forgets the outside writes made since.
    ///
    /// A scene with scripts gets there by running again from the start.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Stopped> {
        self.tape_jump(false, None, |simulation| simulation.become_as(snapshot))
    }

    /// Returns to a `snapshot` of this run. The outside writes made since are made again as it goes on.
    pub fn rewind(&mut self, snapshot: &Snapshot) -> Result<(), Stopped> {
        self.tape_jump(true, None, |simulation| {
            let journal = simulation.history.journal.clone();
            simulation.become_as(snapshot)?;
            simulation.history.journal = journal;
            Ok(())
        })
    }

    fn become_as(&mut self, snapshot: &Snapshot) -> Result<(), Stopped> {
        if !Arc::ptr_eq(&self.model, &snapshot.model) || snapshot.state.is_none() {
            *self = Simulation::start(snapshot.history.clone(), snapshot.model.clone())?;
        }
        match (&snapshot.state, &snapshot.stopped) {
            (Some(bytes), _) => {
                let mut state: State = postcard::from_bytes(bytes).expect("a snapshot holds a State");
                state.plc.take_controller_from(&mut self.state.plc);
                self.state = state;
            }
            (None, None) => self.advance_to(snapshot.time, snapshot.history.next_in_journal)?,
            // The same fault again leaves the state as it was then.
            (None, Some(stopped)) => drop(self.run_until(stopped.time + self.model.tick)),
        }
        self.history = snapshot.history.clone();
        self.stopped = snapshot.stopped.clone();
        Ok(())
    }
}
