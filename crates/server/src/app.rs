//! What every request can reach.

use std::sync::Arc;

use tokio::sync::{Mutex, Semaphore, watch};
use twinstep_sim::Options;

use crate::engine::Engine;
use crate::error::ApiError;
use crate::guard::Guard;
use crate::reload::Loaded;
use crate::scene::Scene;
use crate::session::Session;

pub const MAX_SOCKETS: usize = 64;

pub struct App {
    pub engine: Engine,
    pub guard: Guard,
    pub scene: watch::Sender<Arc<Scene>>,
    /// Held for the whole of a reload.
    pub loaded: Mutex<Loaded>,
    pub sockets: Arc<Semaphore>,
    /// One long job at a time, so that the run keeps a core.
    background: Arc<Semaphore>,
}

impl App {
    pub fn new(session: Session, scene: Arc<Scene>, options: Options, guard: Guard) -> App {
        App {
            engine: Engine::spawn(session),
            guard,
            loaded: Mutex::new(Loaded::new(&scene, options)),
            scene: watch::Sender::new(scene),
            sockets: Arc::new(Semaphore::new(MAX_SOCKETS)),
            background: Arc::new(Semaphore::new(1)),
        }
    }

    pub fn scene(&self) -> Arc<Scene> {
        self.scene.borrow().clone()
    }

    /// Does `work` on a thread of its own.
    pub async fn in_background<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ApiError> {
        let turn = self.background.clone().acquire_owned().await;
        aside(move || {
            let _turn = turn;
            work()
        })
        .await
    }
}

/// Does `work` away from the thread that answers requests.
pub async fn aside<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, ApiError> {
    tokio::task::spawn_blocking(work).await.map_err(ApiError::internal)
}
