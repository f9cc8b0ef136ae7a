//! Circuits: SPICE netlists, devices and a transient solver that can be changed at any instant.
//!
//! A [`Builder`] collects elements, from [`netlist::read`] or from code, and compiles them to a [`Model`].
//! A [`Solver`] advances a [`State`]. The equations are those of modified nodal analysis,
//! `d q(x)/dt + f(x, t) = 0`, where `x` holds the voltage of each net and the current of some branches.
//!
//! This crate knows no other engine, no file system and no wall clock.

mod builder;
mod devices;
mod formula;
mod model;
pub mod netlist;
mod ports;
mod probe;
mod solver;
mod sparse;
mod state;
mod stride;
mod synonyms;
mod topology;
mod waveform;

pub use builder::{Builder, Label, Net};
pub use devices::DiodeModel;
pub use model::{Model, Settings};
pub use ports::{Comparator, Meter, Port, Rotor, Source, Valve, Winding};
pub use probe::{Course, Probe};
pub use solver::{Laws, Scratch, Solver, Work};
pub use state::{Reading, Response, State};
pub use synonyms::Synonyms;
pub use waveform::Waveform;
