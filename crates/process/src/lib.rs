//! Tanks, flow and heat: a network of nodes that hold liquid or heat, and branches that carry them.
//!
//! Both the flows and the temperatures of a step are solved by backward Euler, so no step is too long to be
//! stable. This crate knows no other engine, no files and no wall clock.

mod compartments;
mod heat;
mod hydraulics;
mod model;
mod network;
mod plug;
mod state;
mod transmitter;

pub use model::{Model, TooDense};
pub use network::{ABSOLUTE_ZERO, Branch, Device, Exchanger, Liquid, Network, Node, NodeKind, Trim};
pub use state::{BranchState, Controls, NodeState, State};
pub use transmitter::{Transmitter, TransmitterState};
use twinstep_base::Fault;

/// A longer step is split, which keeps the error of a slow scan that of a 100 ms one.
const LONGEST_STEP: f64 = 0.1;
/// How often a step whose flows do not settle is halved before the run stops.
const MOST_HALVINGS: u32 = 10;

/// Buffers that a step reuses. Nothing in them outlives it.
pub struct Scratch {
    hydraulics: hydraulics::Scratch,
    system: compartments::System,
}

impl Scratch {
    pub fn new(model: &Model) -> Scratch {
        Scratch {
            hydraulics: hydraulics::Scratch::new(model),
            system: compartments::System::new(&model.pattern),
        }
    }
}

/// Advances the network by `dt` seconds.
pub fn step(
    model: &Model,
    state: &mut State,
    scratch: &mut Scratch,
    controls: &Controls,
    dt: f64,
) -> Result<(), Fault> {
    state.nodes.iter_mut().for_each(NodeState::forget_arrivals);
    let parts = (dt / LONGEST_STEP - 1e-9).ceil().max(1.0);
    for _ in 0..parts as u64 {
        state.move_actuators(model, controls, dt / parts);
        advance(model, state, scratch, controls, dt / parts, 0)?;
    }
    state.check_finite(model)
}

fn advance(
    model: &Model,
    state: &mut State,
    scratch: &mut Scratch,
    controls: &Controls,
    dt: f64,
    halvings: u32,
) -> Result<(), Fault> {
    match hydraulics::solve(model, state, &mut scratch.hydraulics, &mut scratch.system, dt) {
        Ok(()) => heat::carry(model, state, &mut scratch.system, controls, dt),
        Err(fault) if halvings == MOST_HALVINGS => return Err(fault),
        Err(_) => {
            advance(model, state, scratch, controls, dt / 2.0, halvings + 1)?;
            advance(model, state, scratch, controls, dt / 2.0, halvings + 1)?;
        }
    }
    Ok(())
}
