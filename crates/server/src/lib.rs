//! The HTTP API, the page, and replays that open offline. It holds no simulation logic.
//!
//! One thread owns the run (`engine`, `session`). Requests hand it small jobs, which it does between
//! ticks, and it never waits for a client.

#![expect(clippy::disallowed_methods, reason = "the wall clock sets the pace, and no result depends on that")]

mod api;
mod app;
mod board;
mod engine;
mod envelope;
mod error;
mod guard;
mod page;
mod problem;
mod reload;
mod remote;
pub mod replay;
mod scene;
mod session;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;

use axum::serve::ListenerExt;
use tokio::sync::Notify;
use twinstep_sim::recording::Tape;
use twinstep_sim::{Model, Options, Stopped};

use crate::app::App;
use crate::guard::Guard;
pub use crate::guard::new_secret;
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
    app: Arc<App>,
    stop: Arc<Notify>,
}

impl Server {
    pub fn new(listener: TcpListener, setup: Setup) -> Result<Server, StartError> {
        let address = listener.local_addr().map_err(StartError::Io)?;
        let guard = Guard::new(address.ip()).map_err(StartError::Io)?;
        let scene = Arc::new(Scene::new(setup.model, setup.test));
        let mut session = Session::new(scene.clone()).map_err(StartError::Faulted)?;
        setup.tape.map_or(Ok(()), |tape| session.run.record(tape)).map_err(StartError::Io)?;
        session.set_speed(setup.speed);
        if setup.is_running {
            session.start();
        }
        let app = Arc::new(App::new(session, scene, setup.options, guard));
        Ok(Server { listener, address, app, stop: Arc::default() })
    }

    /// The address of the page, with the token of this launch.
    pub fn link(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        format!("http://{address}/?token={}", self.app.guard.token())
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
                outcome = axum::serve(listener, api::router(self.app.clone())) => outcome,
                () = reload::on_save(&self.app) => Ok(()),
                () = self.app.engine.ended() => Err(io::Error::other("the simulation's thread has ended")),
                () = self.stop.notified() => self.app.engine.submit(Session::close).await.map_err(io::Error::other)?,
            }
        });
        runtime.shutdown_background();
        outcome
    }
}
