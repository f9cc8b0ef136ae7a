//! The HTTP API, the page, and replays that open offline. It holds no simulation logic.
//!
//! One thread owns each open scene's run (`engine`, `session`). Requests hand it small jobs, which it does between
//! ticks, and it never waits for a client.

#![expect(clippy::disallowed_methods, reason = "the wall clock sets the pace, and no result depends on that")]

mod api;
mod app;
mod board;
mod desk;
mod engine;

mod error;
mod folder;
mod gallery;
mod guard;
mod page;
mod problem;
mod reload;
mod remote;
pub mod replay;
mod scene;
mod series;
mod session;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use axum::serve::ListenerExt;
use tokio::sync::Notify;
use twinstep_sim::recording::Tape;
use twinstep_sim::{Model, Options, Stopped};

use crate::app::App;
use crate::desk::Desk;
pub use crate::gallery::{Draft, Example};
use crate::guard::Guard;
pub use crate::guard::new_secret;
use crate::reload::Loaded;
pub use crate::remote::{Between, Remote};
use crate::scene::Scene;
use crate::session::Session;
pub use crate::session::Speed;

/// What to serve, and how it starts.
pub struct Setup {
    pub model: Arc<Model>,
    /// As `model` was loaded, for loading it again.
    pub options: Options,
    /// The test whose inputs drive the run. `model` is the one for that test.
    pub test: Option<usize>,
    pub speed: Speed,
    pub is_running: bool,
    /// Where to record everything, reloads included.
    pub tape: Option<Tape>,
    /// Where `model` lies, if nobody has named a file. The page then works in the current folder.
    pub draft: Option<Draft>,
    pub examples: Vec<Example>,
}

#[derive(Debug)]
pub enum StartError {
    Io(io::Error),
    Faulted(Stopped),
}

/// A simulation and the port on which it will answer.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    /// The scene that it started with.
    app: Arc<App>,
    desk: Arc<Desk>,
    stop: Arc<Notify>,
}

impl Server {
    pub fn new(listener: TcpListener, setup: Setup) -> Result<Server, StartError> {
        let address = listener.local_addr().map_err(StartError::Io)?;
        let guard = Guard::new(address.ip()).map_err(StartError::Io)?;
        let scene = Arc::new(Scene::new(setup.model, setup.test));
        let mut session = Session::new(scene.clone(), scene.simulation().map_err(StartError::Faulted)?);
        setup.tape.map_or(Ok(()), |tape| session.run.record(tape)).map_err(StartError::Io)?;
        session.set_speed(setup.speed);
        if setup.is_running {
            session.start();
        }
        let loaded = Loaded::new(&scene, setup.options, setup.draft);
        let home = if loaded.draft.is_some() { PathBuf::new() } else { loaded.folder().to_owned() };
        let app = Arc::new(App::new(session, loaded));
        let desk = Arc::new(Desk::new(app.clone(), guard, home, setup.examples));
        Ok(Server { listener, address, app, desk, stop: Arc::default() })
    }

    /// The address of the page, with the token of this launch.
    pub fn link(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        format!("http://{address}/?token={}", self.desk.guard.token())
    }

    pub fn remote(&self) -> Remote {
        Remote(self.app.clone())
    }

    /// Calling it, from any thread, ends [`Server::run`].
    pub fn stopper(&self) -> impl Fn() + Send + use<> {
        let stop = self.stop.clone();
        move || stop.notify_one()
    }

    /// Answers requests and reloads saved files until it is stopped. Then it completes the recording.
    pub fn run(self) -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outcome = runtime.block_on(async {
            self.listener.set_nonblocking(true)?;
            let listener = tokio::net::TcpListener::from_std(self.listener)?.tap_io(|stream| {
                // Without it a small answer can wait for an acknowledgement; it is still right.
                stream.set_nodelay(true).ok();
            });
            tokio::select! {
                outcome = axum::serve(listener, api::router(self.desk.clone())) => outcome,
                () = reload::on_save(&self.desk) => Ok(()),
                () = self.app.engine.ended() => Err(io::Error::other("the simulation's thread has ended")),
                () = self.stop.notified() => self.desk.close_all().await,
            }
        });
        runtime.shutdown_background();
        outcome
    }
}
