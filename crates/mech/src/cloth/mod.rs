//! Cloth and rope: Verlet particles with distance constraints, after Jakobsen.
//!
//! A step is cut into slices of at most a millisecond, which find contacts and apply the air, and each slice into
//! substeps, which move the points and relax every constraint once. Cloths that may meet share their substeps.

mod cells;
mod contacts;
mod facets;
mod forces;
mod grid;
mod groups;
mod holds;
mod lanes;
mod layers;
mod ledger;
mod measure;
mod model;
mod movers;
mod pace;
mod run;
mod squeeze;
mod state;
mod support;
mod surface;
mod tethers;
mod threads;

use parry3d_f64::bounding_volume::BoundingVolume;

use self::groups::Groups;
pub use self::holds::Gripper;
use self::layers::Group;
pub use self::layers::MOST_PAIRS;
pub use self::model::{Cloth, ClothDef};
use self::movers::Movers;
use self::run::{Buffers, Run};
pub use self::state::{ClothState, Touched};
use crate::response::Responder;
use crate::{BodyId, Model, State};

const LONGEST_SLICE: f64 = 1e-3;
/// A pin that would move faster than this, and by more than a cell, has been put somewhere rather than moved.
const FASTEST_PIN: f64 = 25.0;
/// Seconds in which a load that has gone is forgotten.
const BURDEN_MEMORY: f64 = 0.3;
const SETTLING_SWEEPS: usize = 200;

/// What stops a step, with the index of the cloth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    /// A point is no longer a finite number.
    NotFinite(usize),
    /// Its group has more than [`MOST_PAIRS`] pairs of points, threads and cells near each other.
    Crowded(usize),
}

/// Buffers for all the cloths of a world.
#[derive(Default)]
pub struct Scratch {
    groups: Groups,
    /// For each cloth, the bodies that it may meet.
    near: Vec<Vec<BodyId>>,
    /// For each cloth, those of the group that it is the first of.
    movers: Vec<Movers>,
    buffers: Vec<Buffers>,
    layers: layers::Scratch,
    ledger: ledger::Ledger,
    responder: Responder,
}

/// Notes which cloths are near each other, and where the bodies near them are before these take their step.
pub fn prepare(
    cloths: &[Cloth],
    states: &mut [ClothState],
    scratch: &mut Scratch,
    model: &Model,
    world: &State,
) {
    let (dt, gravity) = (model.settings.step, world.gravity().length());
    let Scratch { groups, near, movers, buffers, .. } = scratch;
    near.resize(cloths.len(), vec![]);
    movers.resize_with(cloths.len(), Movers::default);
    buffers.resize_with(cloths.len(), Buffers::default);
    groups.reach.clear();
    for ((cloth, state), near) in cloths.iter().zip(&mut *states).zip(&mut *near) {
        let drawn = follow_jumps(cloth, state, dt);
        let travel = 2.0 * (state.speed + gravity * dt) * dt;
        let region =
            state.bounds().loosened((travel + state.widest_cell(cloth) + cloth.def.thickness).max(0.0));
        let struck = movers::find_near(state, model, world, &region, near);
        groups.reach.push(region.loosened((2.0 * (drawn + struck)).max(0.0)));
    }
    groups.find(cloths);
    for members in groups.iter() {
        movers[members[0]].gather(members, states, near, model, world);
    }
}

/// Advances the cloths over the step that the bodies have taken since [`prepare`], and pushes back on those.
pub fn step(
    cloths: &[Cloth],
    states: &mut [ClothState],
    scratch: &mut Scratch,
    grippers: &[Gripper],
    model: &Model,
    world: &mut State,
) -> Result<(), Failure> {
    let Scratch { groups, movers, buffers, layers, ledger, responder, .. } = scratch;
    for members in groups.iter() {
        let (group, movers) = (Group { cloths, company: &groups.company, members }, &mut movers[members[0]]);
        movers.follow(responder, model, world);
        Run { group, states, buffers, layers, ledger, movers: &mut movers.list, grippers, model, world }
            .step()?;
        movers.hand_back(members, states, buffers, responder, model, world);
        group.loads(states, |index, force| buffers[index].borne += force);
        for &index in members {
            let remembered = states[index].burden / (1.0 + model.settings.step / BURDEN_MEMORY) - 1e-12;
            states[index].burden = std::mem::take(&mut buffers[index].borne).max(remembered);
        }
    }
    Ok(())
}

/// Draws the cloth after a pin that has been put far away, and gives it no speed by that. Returns the furthest
/// that a pin has still to go.
fn follow_jumps(cloth: &Cloth, state: &mut ClothState, dt: f64) -> f64 {
    let pins = || cloth.def.pins.iter().map(|&pin| cloth.grid.slot(pin)).zip(&state.pins);
    let squares = pins().map(|(slot, &target)| state.position.get(slot).distance_squared(target));
    let furthest = squares.fold(0.0, f64::max).sqrt();
    if furthest <= (FASTEST_PIN * dt).max(cloth.cell()) {
        return furthest;
    }
    let before = state.position.clone();
    pins().for_each(|(slot, &target)| state.position.set(slot, target));
    let weave = state.weave.as_ref().unwrap_or(&cloth.weave);
    for _ in 0..SETTLING_SWEEPS {
        cloth.tethers.pull(&mut state.position, &state.pins, f64::INFINITY);
        threads::straighten(cloth, weave, &mut state.position);
    }
    for slot in 0..cloth.grid.slots() {
        state.previous.add(slot, state.position.get(slot) - before.get(slot));
    }
    state.layers.forget();
    state.measure(cloth);
    0.0
}
