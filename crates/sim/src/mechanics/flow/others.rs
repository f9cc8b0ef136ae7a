//! What cloth and liquids need to know of grippers and parts.

use twinstep_base::{Diagnostic, Value};
use twinstep_mech::{BodyId, Pose, cloth};

use super::Identity;
use crate::load::Loader;
use crate::mechanics::spec::Id;
use crate::mechanics::{Builder, Model, State};

impl Builder {
    /// Reports an id that is no source's.
    pub fn find_source(&self, id: &Id, loader: &mut Loader) -> Option<u32> {
        let ids = || self.spec.flow.sources.iter().map(|source| source.id.as_str());
        let found = ids().position(|known| known == id.value);
        if found.is_none() {
            loader
                .report(Diagnostic::error(format!("no source named `{id}`")).at(id.span).suggest(id, ids()));
        }
        found.map(|index| index as u32)
    }
}

impl Model {
    /// The serial number, frame and body of each part of a source that is in the scene.
    pub(crate) fn parts_of<'a>(
        &'a self,
        state: &'a State,
        source: u32,
    ) -> impl Iterator<Item = (u32, Pose, Option<BodyId>)> + 'a {
        state.flow.parts.made_by(source).map(move |(serial, slot)| {
            let part = self.moving(state, slot);
            (
                serial,
                part.placement(&part.form.origin).frame,
                state.flow.parts.get(slot).and_then(|part| part.body),
            )
        })
    }

    /// A part's field as it is now: one that has been filled weighs more than when it was made.
    pub(crate) fn present_field(
        &self,
        engine: &twinstep_mech::State,
        flow: &super::State,
        part: Identity,
        name: &str,
    ) -> Option<Value> {
        let mass = || match part {
            Identity::Scene(body) => Some(engine.body(self.body(body).engine).mass - self.mass_beside(body)),
            Identity::Made { source, serial } => {
                Some(engine.body(flow.parts.get(flow.parts.slot_of(source, serial)?)?.body?).mass)
            }
        };
        let is_in_engine = |part| !matches!(part, Identity::Scene(body) if !engine.body(self.body(body).engine).is_dynamic());
        (name == "mass" && is_in_engine(part))
            .then(mass)
            .flatten()
            .map(Value::Real)
            .or_else(|| self.field_of(part, name))
    }

    pub(crate) fn has_part(&self, state: &State, source: u32, serial: u32) -> bool {
        state.flow.parts.slot_of(source, serial).is_some()
    }
}

/// The grippers that are on.
pub(in crate::mechanics) fn suction<'a>(
    model: &'a crate::Model,
    state: &'a crate::state::State,
) -> impl Iterator<Item = cloth::Gripper> + 'a {
    let grippers = (0..).zip(model.mechanics.flow.grippers.iter().zip(&state.mechanics.flow.cups));
    grippers.filter(|(_, (gripper, cup))| state.is_on(model, gripper.on) && cup.max_force > 0.0).map(
        |(index, (gripper, cup))| cloth::Gripper {
            index,
            body: model.mechanics.body(gripper.body).engine,
            max_force: cup.max_force,
        },
    )
}

/// Tells each gripper how hard the cloth that it holds pulls, if it holds any.
pub(in crate::mechanics) fn note_cloth(state: &mut State) {
    for (index, cup) in (0..).zip(&mut state.flow.cups) {
        cup.cloth = state
            .cloths
            .iter()
            .filter_map(|cloth| cloth.engine.pull_on(index))
            .reduce(|sum, pull| sum + pull);
    }
}
