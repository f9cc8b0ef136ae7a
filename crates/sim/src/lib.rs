//! Loads a scene and runs its control code, circuit and mechanics in lockstep.
//!
//! A [`Model`] is a loaded scene and never changes. A [`Simulation`] is one run of it.
//!
//! ```no_run
//! use twinstep_sim::{Model, Options, Simulation};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let model = Model::load("cell.yaml", &Options::default())?;
//! let crash = model.signal("crash").map_err(|problem| problem.message)?;
//! let mut simulation = Simulation::new(model)?;
//! simulation.run_until("2s".parse()?)?;
//! println!("crash = {}, hash {}", simulation.read(crash), simulation.hash());
//! # Ok(())
//! # }
//! ```

mod cache;
mod electronics;
pub mod fieldbus;
mod inputs;
mod json;
mod links;
mod load;
mod mechanics;
mod model;
mod motion;
mod parts;
mod plc;
mod process;
mod profile;
pub mod recording;
mod report;
mod scene;
mod signals;
mod simulation;
pub mod sizing;
mod snapshot;
mod state;
pub mod sweep;
mod testing;
mod tick;
pub mod trace;
pub mod view;
mod yaml;

pub use electronics::Command as ElectronicsCommand;
pub use inputs::{Change, Input};
pub use json::{from_json, to_json};
pub use load::{LoadError, Options, extension, has_extension, is_scene_file, is_yaml};
pub use mechanics::Command as MechanicsCommand;
pub use model::Model;
pub use plc::ProgramCache;
pub use profile::{Profile, Stage};
pub use report::{BodyCount, Report};
pub use scene::{part_schema, schema};
pub use signals::Signal;
pub use simulation::{Simulation, Stopped};
pub use snapshot::Snapshot;
pub use testing::{Failure, Monitor, Reading, Test, Verdict, scenes_with_tests};
pub use twinstep_base::{Diagnostic, Kind, Sources, Span, StateHash, Time, Value};
