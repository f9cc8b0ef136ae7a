//! What the engines have to say about a run.

use indexmap::IndexMap;
use twinstep_base::Time;

/// The parts of a run's summary that come from inside the machine.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// `None` without physics.
    pub bodies: Option<BodyCount>,
    /// A line each, such as the throughput of a line.
    pub notes: Vec<String>,
    /// What did not stop the run but makes it suspect, such as an overloaded pin.
    pub warnings: Vec<String>,
    /// What each board has printed, by its id.
    pub console: IndexMap<String, String>,
}

#[derive(Clone, Copy, Debug)]
pub struct BodyCount {
    pub total: usize,
    pub kinematic: usize,
    /// The simulated time of one step.
    pub step: Time,
}

/// `17 bodies (4 kinematic)`
impl std::fmt::Display for BodyCount {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.total, if self.total == 1 { "body" } else { "bodies" })?;
        if self.kinematic > 0 {
            write!(f, " ({} kinematic)", self.kinematic)?;
        }
        Ok(())
    }
}
