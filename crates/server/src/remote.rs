//! A way into a served run for other protocols.

use std::sync::Arc;

use twinstep_sim::{Simulation, Value, to_json};

use crate::app::App;
use crate::session::{Session, Write};

/// Runs closures between two ticks.
#[derive(Clone)]
pub struct Remote(pub(crate) Arc<App>);

/// The run, between two ticks. A reload replaces the model, and its signals with it.
pub struct Between<'a>(&'a mut Session);

impl Between<'_> {
    pub fn simulation(&self) -> &Simulation {
        self.0.simulation()
    }

    /// An outside write, logged as any other is. The error says why it was refused.
    pub fn set(&mut self, signal: &str, value: &Value) -> Result<(), String> {
        let write = Write::Set { signal: signal.into(), value: to_json(value) };
        self.0.write(write).map_err(|refusal| refusal.error)
    }
}

impl Remote {
    /// `None` once the run has ended. `job` holds up the run, so keep it short.
    pub async fn ask<T: Send + 'static>(&self, job: impl FnOnce(Between) -> T + Send + 'static) -> Option<T> {
        self.0.engine.ask(|session| Ok(job(Between(session)))).await.ok()
    }

    /// As [`Remote::ask`], from a thread that is not async.
    pub fn ask_blocking<T: Send + 'static>(
        &self,
        job: impl FnOnce(Between) -> T + Send + 'static,
    ) -> Option<T> {
        self.0.engine.submit(|session| job(Between(session))).blocking_recv().ok()
    }
}
