//! Cloths as sensors and `contacts` see them.

use indexmap::IndexMap;
use twinstep_mech::cloth::{Cloth, ClothState, Touched};
use twinstep_mech::{BodyId, Vec3};

use super::Cloths;
use crate::load::Loader;
use crate::mechanics::flow::Extent;
use crate::mechanics::spec::Id;
use crate::mechanics::{BodyRef, Builder, Model, State};

/// Marks the label of a cloth. Those of colliders stay below it, or above twice it.
const LABEL: u32 = 1 << 30;

/// What a sensor or a contact names.
#[derive(Clone, Copy)]
pub(crate) enum Subject {
    Body(BodyRef),
    Cloth(u32),
}

impl Subject {
    #[inline]
    pub fn body(self) -> Option<BodyRef> {
        if let Subject::Body(body) = self { Some(body) } else { None }
    }

    pub(in crate::mechanics) fn touched(self) -> Touched {
        match self {
            Subject::Body(body) => Touched::Part(body.0),
            Subject::Cloth(index) => Touched::Cloth(index),
        }
    }
}

impl Cloths {
    /// Reports an id that is neither a cloth's nor a body's.
    pub(in crate::mechanics) fn subject(
        &self,
        id: &Id,
        builder: &Builder,
        loader: &mut Loader,
    ) -> Option<Subject> {
        let cloth = self.ids.get(id).map(|&index| Subject::Cloth(index));
        cloth.or_else(|| builder.find_body(id, loader).map(Subject::Body))
    }

    /// Has a cloth keep account of what it touches.
    pub(in crate::mechanics) fn weigh(&mut self, index: u32) {
        self.engines[index as usize].def.is_weighed = true;
    }

    /// Whether a cloth broke a beam in the last `time` seconds, or has its centre in a zone. Unless `only` names
    /// one, a zone sees only those that are free.
    #[inline]
    pub(in crate::mechanics) fn is_any_in(
        &self,
        extent: &Extent,
        only: Option<u32>,
        states: &[ClothState],
        time: f64,
    ) -> bool {
        let indices = only.map_or(0..states.len(), |only| only as usize..only as usize + 1);
        indices.filter(|&index| only.is_some() || self.list[index].is_sensed).any(|index| {
            let (cloth, state) = (&self.engines[index], &states[index]);
            match *extent {
                Extent::Beam(from, to) => state.has_crossed(cloth, [from, to], time),
                Extent::Zone { pose, inside } => {
                    (only.is_some() || self.list[index].is_free)
                        && inside.intersection(&state.bounds().transform_by(&pose.inverse())).is_some()
                        && inside.contains_local_point(pose.inverse_transform_point(state.centre(cloth)))
                }
            }
        })
    }

    /// Of the cloth with this label.
    pub(in crate::mechanics) fn surface(&self, label: u32) -> Option<&IndexMap<String, f64>> {
        self.list.get((label ^ LABEL) as usize).map(|cloth| &cloth.surface)
    }
}

impl Model {
    /// That of all contacts, ties and cloths on a body.
    #[inline]
    pub(in crate::mechanics) fn outside_force(&self, state: &State, body: BodyId) -> Vec3 {
        let loads = state.cloths.iter().filter_map(|cloth| cloth.load_on(body));
        loads.fold(state.engine.outside_force(&self.engine, body), |sum, load| sum + load.linear)
    }

    /// Those that parts can see, each with its label.
    #[inline]
    pub fn sensed_cloths<'a>(
        &'a self,
        state: &'a State,
    ) -> impl Iterator<Item = (u32, &'a Cloth, &'a ClothState)> {
        let all = (LABEL..).zip(&self.cloths.list).zip(self.cloths.engines.iter().zip(&state.cloths));
        all.filter(|((_, cloth), _)| cloth.is_sensed).map(|((label, _), (cloth, now))| (label, cloth, now))
    }
}
