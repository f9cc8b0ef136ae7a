//! The way to the simulation's thread.

use std::sync::Arc;

use tokio::sync::oneshot;
use twinstep_sim::Simulation;

/// Work to do between two ticks.
pub type Job = Box<dyn FnOnce(&mut Simulation) + Send>;

/// Hands jobs to whoever runs the simulation.
#[derive(Clone)]
pub struct Machine(Arc<dyn Fn(Job) + Send + Sync>);

impl Machine {
    pub fn new(submit: impl Fn(Job) + Send + Sync + 'static) -> Machine {
        Machine(Arc::new(submit))
    }

    /// `None` once the simulation is gone.
    pub(crate) async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Simulation) -> T + Send + 'static,
    ) -> Option<T> {
        let (sender, answer) = oneshot::channel();
        self.0(Box::new(|simulation| drop(sender.send(work(simulation)))));
        answer.await.ok()
    }
}
