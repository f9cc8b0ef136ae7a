//! What the mechanics, the electronics and the process each offer to the rest of the simulation.

use twinstep_base::{Kind, Time};

use crate::Report;
use crate::state::State;

/// A signal of a domain.
pub(crate) struct Offer<Probe> {
    pub probe: Probe,
    pub kind: Kind,
    pub is_settable: bool,
}

/// Implemented by a domain's Model.
pub(crate) trait Domain {
    /// Points at one value in the domain's State.
    type Probe: Copy;

    /// The time between its steps, if it has one of its own. The tick divides it.
    fn period(&self) -> Option<Time>;

    /// The signal called `name`, in any letter case.
    fn find(&self, name: &str) -> Option<Offer<Self::Probe>>;

    /// For wildcards, suggestions and the signal table.
    fn names(&self) -> Vec<String>;

    fn read(&self, state: &State, probe: Self::Probe) -> f64;

    /// Called only for a settable signal, with a finite value.
    fn write(&self, state: &mut State, probe: Self::Probe, value: f64);

    /// Adds what the summary of a run should say.
    fn report(&self, state: &State, report: &mut Report);
}
