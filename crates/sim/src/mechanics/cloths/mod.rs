//! `cloths:`.

mod build;
mod sensing;
mod signals;
mod spec;
mod view;

use indexmap::{IndexMap, IndexSet};
use twinstep_base::Fault;
use twinstep_mech::Vec3;
pub(super) use twinstep_mech::cloth::ClothState;
use twinstep_mech::cloth::{self, Failure, Gripper, MOST_PAIRS};

pub(crate) use self::sensing::Subject;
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
    engines: Vec<cloth::Cloth>,
    ids: Ids<u32>,
}

pub(crate) struct Cloth {
    pub id: Id,
    pub points: [usize; 2],
    pub color: Option<String>,
    pins: IndexSet<[usize; 2]>,
    wind: Option<[Operand; 3]>,
    gusts: f64,
    forces: Vec<([usize; 2], [Operand; 3])>,
    is_sensed: bool,
    /// Neither pinned nor attached.
    is_free: bool,
    surface: IndexMap<String, f64>,
    /// False in a scene that does not load, where any point may be named.
    is_sound: bool,
}

#[derive(Default)]
pub(super) struct Scratch {
    engine: cloth::Scratch,
    grippers: Vec<Gripper>,
}

impl Cloths {
    pub(super) fn start(&self, world: &twinstep_mech::State) -> Vec<ClothState> {
        let constant = |value: &Operand| if let Operand::Constant(value) = value { *value } else { 0.0 };
        let start = |(cloth, engine): (&Cloth, &cloth::Cloth)| {
            let mut state = ClothState::new(engine, world);
            state.wind = cloth.wind.as_ref().map_or(Vec3::ZERO, |wind| wind.each_ref().map(constant).into());
            state.gusts = cloth.gusts;
            state
        };
        self.list.iter().zip(&self.engines).map(start).collect()
    }

    pub(super) fn energy(&self, state: &super::State) -> f64 {
        let cloths = self.engines.iter().zip(&state.cloths);
        cloths.fold(0.0, |sum, (cloth, now)| sum + now.energy(cloth, state.engine.gravity()))
    }

    #[cold]
    fn fault(&self, failure: Failure) -> Fault {
        let (Failure::NotFinite(index) | Failure::Crowded(index)) = failure;
        let id = &self.list[index].id;
        let message = match failure {
            Failure::NotFinite(_) => format!("a point of cloth `{id}` is no longer at a finite position"),
            Failure::Crowded(_) => format!(
                "more than the limit of {MOST_PAIRS} pairs of points, threads and cells are near each other around \
                cloth `{id}`: start the cloths apart, or give them fewer points"
            ),
        };
        Fault::new(message).at(id.span).on(id.value.clone())
    }

    /// The hand holds one thing at a time, so any command but a sound one for a cloth lets go of it.
    pub(super) fn obey(&self, states: &mut [ClothState], command: &Command) {
        for ((own, engine), state) in self.list.iter().zip(&self.engines).zip(states) {
            let grab = match command {
                Command::HoldCloth { cloth, point, target } if cloth.eq_ignore_ascii_case(&own.id) => {
                    Some((*point, Vec3::from(*target)))
                }
                _ => None,
            };
            let is_sound = |(point, target): &([usize; 2], Vec3)| {
                (0..2).all(|k| point[k] < own.points[k]) && target.abs().element_sum() < 1e6
            };
            state.grab(engine, grab.filter(is_sound));
        }
    }
}

/// Before the bodies take their step.
#[inline]
pub(super) fn prepare(model: &super::Model, state: &mut super::State, scratch: &mut Scratch) {
    if !model.cloths.list.is_empty() {
        cloth::prepare(
            &model.cloths.engines,
            &mut state.cloths,
            &mut scratch.engine,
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
    for (index, cloth) in own.cloths.list.iter().enumerate() {
        for (axis, value) in cloth.wind.iter().flatten().enumerate() {
            if !matches!(value, Operand::Constant(_)) {
                state.mechanics.cloths[index].wind[axis] = value.at(model, state, seconds)?;
            }
        }
        state.mechanics.cloths[index].forces.clear();
        for (point, values) in &cloth.forces {
            let [x, y, z] = values.each_ref().map(|value| value.at(model, state, seconds));
            state.mechanics.cloths[index].forces.push((*point, Vec3::new(x?, y?, z?)));
        }
    }
    let super::State { cloths, engine: world, .. } = &mut state.mechanics;
    cloth::step(&own.cloths.engines, cloths, &mut scratch.engine, &scratch.grippers, &own.engine, world)
        .map_err(|failure| own.cloths.fault(failure))?;
    flow::note_cloth(&mut state.mechanics);
    Ok(())
}
