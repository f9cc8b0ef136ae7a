//! `cloths:`.

mod build;
mod signals;
mod spec;
mod view;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use twinstep_base::Fault;
use twinstep_mech::Vec3;
use twinstep_mech::cloth::{self, ClothScratch, Gripper, Surroundings};

pub(crate) use self::signals::Probe;
pub(super) use self::signals::write;
pub(super) use self::spec::ClothSpec;
pub(crate) use self::view::draw;
use super::spec::Id;
use super::{Command, flow};
use crate::load::Ids;
use crate::signals::Operand;
use crate::state::State;

pub(crate) struct Cloths {
    pub list: Vec<Cloth>,
    ids: Ids<u32>,
}

pub(crate) struct Cloth {
    pub id: Id,
    pub engine: cloth::Cloth,
    pub color: Option<String>,
    pins: IndexSet<[usize; 2]>,
    wind: Option<[Operand; 3]>,
    gusts: f64,
    forces: Vec<([usize; 2], [Operand; 3])>,
    /// False in a scene that does not load, where any point may be named.
    is_sound: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ClothState {
    pub engine: cloth::ClothState,
    wind: Vec3,
    gusts: f64,
}

#[derive(Default)]
pub(super) struct Scratch {
    engines: Vec<ClothScratch>,
    forces: Vec<([usize; 2], Vec3)>,
    grippers: Vec<Gripper>,
}

impl Cloths {
    pub(super) fn start(&self, world: &twinstep_mech::State) -> Vec<ClothState> {
        let constant = |value: &Operand| if let Operand::Constant(value) = value { *value } else { 0.0 };
        let start = |cloth: &Cloth| ClothState {
            engine: cloth::ClothState::new(&cloth.engine, world),
            wind: cloth.wind.as_ref().map_or(Vec3::ZERO, |wind| wind.each_ref().map(constant).into()),
            gusts: cloth.gusts,
        };
        self.list.iter().map(start).collect()
    }

    pub(super) fn energy(&self, state: &super::State) -> f64 {
        let cloths = self.list.iter().zip(&state.cloths);
        cloths.fold(0.0, |sum, (cloth, now)| sum + now.engine.energy(&cloth.engine, state.engine.gravity()))
    }

    /// The hand holds one thing at a time, so any command but a sound one for a cloth lets go of it.
    pub(super) fn obey(&self, states: &mut [ClothState], command: &Command) {
        for (own, state) in self.list.iter().zip(states) {
            let grab = match command {
                Command::HoldCloth { cloth, point, target } if cloth.eq_ignore_ascii_case(&own.id) => {
                    Some((*point, Vec3::from(*target)))
                }
                _ => None,
            };
            let is_sound = |(point, target): &([usize; 2], Vec3)| {
                (0..2).all(|k| point[k] < own.engine.def.points[k]) && target.abs().element_sum() < 1e6
            };
            state.engine.grab(&own.engine, grab.filter(is_sound));
        }
    }
}

/// Before the bodies take their step.
#[inline]
pub(super) fn prepare(model: &super::Model, state: &mut super::State, scratch: &mut Scratch) {
    for (index, (cloth, now)) in model.cloths.list.iter().zip(&mut state.cloths).enumerate() {
        scratch.engines.resize_with(model.cloths.list.len(), ClothScratch::default);
        cloth::prepare(
            &cloth.engine,
            &mut now.engine,
            &mut scratch.engines[index],
            &model.engine,
            &state.engine,
        );
    }
}

/// Takes every cloth through the step that the bodies have just taken.
pub(super) fn advance(model: &crate::Model, state: &mut State, scratch: &mut Scratch) -> Result<(), Fault> {
    let own = &model.mechanics;
    if own.cloths.list.is_empty() {
        return Ok(());
    }
    scratch.grippers.clear();
    scratch.grippers.extend(flow::suction(model, state));
    let seconds = state.clock.seconds() + 0.5 * own.engine.settings.step;
    for (index, (cloth, buffers)) in own.cloths.list.iter().zip(&mut scratch.engines).enumerate() {
        for (axis, value) in cloth.wind.iter().flatten().enumerate() {
            if !matches!(value, Operand::Constant(_)) {
                state.mechanics.cloths[index].wind[axis] = value.at(model, state, seconds)?;
            }
        }
        scratch.forces.clear();
        for (point, values) in &cloth.forces {
            let [x, y, z] = values.each_ref().map(|value| value.at(model, state, seconds));
            scratch.forces.push((*point, Vec3::new(x?, y?, z?)));
        }
        let (now, world) = (&mut state.mechanics.cloths[index], &mut state.mechanics.engine);
        let around = Surroundings {
            wind: now.wind,
            gusts: now.gusts,
            forces: &scratch.forces,
            grippers: &scratch.grippers,
        };
        cloth::step(&cloth.engine, &mut now.engine, buffers, &around, &own.engine, world).map_err(|_| {
            let fault =
                Fault::new(format!("a point of cloth `{}` is no longer at a finite position", cloth.id));
            fault.at(cloth.id.span).on(cloth.id.value.clone())
        })?;
    }
    flow::note_cloth(&mut state.mechanics);
    Ok(())
}
