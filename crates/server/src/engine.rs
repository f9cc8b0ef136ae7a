//! The thread that owns the run, and asking things of it.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};

use tokio::sync::{oneshot, watch};

use crate::board::Board;
use crate::error::ApiError;
use crate::scene::Scene;
use crate::session::Session;

/// However many requests wait, the run gets its turn.
const JOBS_PER_SLICE: usize = 64;

type Job = Box<dyn FnOnce(&mut Session) + Send>;

pub struct Engine {
    jobs: mpsc::Sender<Job>,
    pub board: Arc<Board>,
    /// Marked whenever there is something new to see.
    pub changes: watch::Receiver<()>,
}

impl Engine {
    /// The thread ends when the engine is dropped.
    pub fn spawn(session: Session) -> Engine {
        let (jobs, queue) = mpsc::channel();
        let engine = Engine { jobs, board: session.board.clone(), changes: session.changes.subscribe() };
        std::thread::spawn(move || work(session, &queue));
        engine
    }

    /// Does `job` between two ticks.
    pub async fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Session) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        self.submit(job).await.map_err(ApiError::internal)?
    }

    /// The answer is an error if the thread has ended.
    pub fn submit<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Session) -> T + Send + 'static,
    ) -> oneshot::Receiver<T> {
        let (reply, answer) = oneshot::channel();
        let job = move |session: &mut Session| {
            let outcome = job(session);
            // Before the answer, so that the next read sees what this job wrote.
            session.publish();
            reply.send(outcome).ok();
        };
        self.jobs.send(Box::new(job)).ok();
        answer
    }

    /// As [`Engine::ask`], for a job that holds signals or indices of `scene`.
    pub async fn ask_about<T: Send + 'static>(
        &self,
        scene: &Arc<Scene>,
        job: impl FnOnce(&mut Session) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        let scene = scene.clone();
        self.ask(move |session| match Arc::ptr_eq(&scene, &session.scene) {
            true => job(session),
            false => Err(ApiError::conflict("the scene has just been reloaded: ask again")),
        })
        .await
    }

    /// Ready only if the thread has panicked.
    pub async fn ended(&self) {
        let mut changes = self.changes.clone();
        while changes.changed().await.is_ok() {
            tokio::time::sleep(std::time::Duration::from_millis(500)).await;
        }
    }
}

fn work(mut session: Session, queue: &mpsc::Receiver<Job>) {
    loop {
        let idle = session.advance();
        session.publish();
        match queue.recv_timeout(idle) {
            Ok(first) => {
                let jobs = std::iter::once(first).chain(queue.try_iter()).take(JOBS_PER_SLICE);
                jobs.for_each(|job| job(&mut session));
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
