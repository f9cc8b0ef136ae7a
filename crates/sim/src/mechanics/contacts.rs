//! `contacts:`: tags that tell when two bodies or cloths touch.

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Diagnostic, Kind};
use twinstep_mech::BodyId;

use super::bodies::{BodyRef, is_free};
use super::cloths::{ClothState, Cloths, Subject};
use super::spec::Id;
use super::{Builder, Model};
use crate::load::Loader;
use crate::signals::{Need, Port};
use crate::state::State;
use crate::yaml::Spanned;

/// Watches two bodies or cloths.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Contact")]
pub(super) struct ContactSpec {
    /// A BOOL that is true if they touched in the last step.
    tag: Option<Id>,
    /// A body, an actuator, a cloth or `floor`.
    a: Id,
    /// The other.
    b: Id,
    /// A REAL: the normal impulse of the last step, in N·s.
    impulse_tag: Option<Id>,
    /// A REAL: the mean normal force over the last step, in N.
    force_tag: Option<Id>,
}

pub(crate) struct Contact {
    pub subjects: [Subject; 2],
    pub tag: Option<Port>,
    impulse: Option<Port>,
    force: Option<Port>,
    /// The engine keeps no contacts between these two, so their shapes are compared instead.
    is_geometric: bool,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Reading {
    pub is_touching: bool,
    pub impulse: f64,
}

impl Builder {
    pub(super) fn contacts(
        &mut self,
        specs: &[Spanned<ContactSpec>],
        cloths: &mut Cloths,
        loader: &mut Loader,
    ) -> Vec<Contact> {
        let apart = self.engine.joints.iter().filter(|joint| !joint.collide);
        let jointed = apart.filter_map(|joint| Some([joint.body, joint.body2?])).collect();
        specs.iter().filter_map(|spec| self.contact(spec, &jointed, cloths, loader)).collect()
    }

    /// `jointed` has the pairs that a joint keeps from colliding.
    fn contact(
        &mut self,
        spec: &Spanned<ContactSpec>,
        jointed: &IndexSet<[BodyId; 2]>,
        cloths: &mut Cloths,
        loader: &mut Loader,
    ) -> Option<Contact> {
        let mut port = |tag: &Option<Id>, kind| tag.as_ref().map(|tag| loader.port(tag, Need::Output(kind)));
        let (tag, impulse) = (port(&spec.tag, Kind::Bool), port(&spec.impulse_tag, Kind::Real));
        let force = port(&spec.force_tag, Kind::Real);
        if tag.or(impulse).or(force).is_none() {
            loader.report(Diagnostic::error("this contact writes no tag").at(spec.span).help("add `tag`"));
        }
        let [a, b] = [&spec.a, &spec.b].map(|id| cloths.subject(id, self, loader));
        let (subjects, mut is_geometric) = ([a?, b?], false);
        match subjects {
            [Subject::Body(a), Subject::Body(b)] => {
                is_geometric = self.watch_bodies([a, b], spec, jointed, impulse.or(force).is_some(), loader);
            }
            [Subject::Cloth(a), Subject::Cloth(b)] if a == b => {
                let problem = Diagnostic::error(format!("`{}` and `{}` are one cloth", spec.a, spec.b));
                loader.report(problem.at(spec.b.span).help("name a body or another cloth"));
            }
            [Subject::Cloth(cloth), _] | [_, Subject::Cloth(cloth)] => cloths.weigh(cloth),
        }
        Some(Contact { subjects, tag, impulse, force, is_geometric })
    }

    /// Says whether the engine keeps no contacts between them.
    fn watch_bodies(
        &mut self,
        bodies: [BodyRef; 2],
        spec: &ContactSpec,
        jointed: &IndexSet<[BodyId; 2]>,
        is_weighed: bool,
        loader: &mut Loader,
    ) -> bool {
        let [a, b] = bodies;
        if self.welded.are_together(a, b) {
            let problem = Diagnostic::error(format!("`{}` and `{}` are one rigid body", spec.a, spec.b));
            loader.report(problem.at(spec.b.span).help("name two bodies that can move apart"));
        }
        let [first, second] = bodies.map(|body| self.body(body).engine);
        let is_jointed = jointed.contains(&[first, second]) || jointed.contains(&[second, first]);
        let is_geometric = is_jointed || !bodies.iter().any(|&body| is_free(self.engine_form(body)));
        for body in bodies.into_iter().filter(|_| is_weighed) {
            let form = self.engine.starts[self.body(body).engine.index()].form;
            self.engine.forms[form.index()].is_weighed = true;
        }
        is_geometric
    }
}

impl Contact {
    pub(super) fn ports(&self) -> impl Iterator<Item = Port> {
        [self.tag, self.impulse, self.force].into_iter().flatten()
    }

    #[inline]
    pub(super) fn sense(
        &self,
        model: &Model,
        state: &twinstep_mech::State,
        cloths: &[ClothState],
        scratch: &mut twinstep_mech::Scratch,
    ) -> Reading {
        let bodies = match self.subjects {
            [Subject::Body(a), Subject::Body(b)] => [a, b],
            [Subject::Cloth(cloth), other] | [other, Subject::Cloth(cloth)] => {
                let impulse = cloths[cloth as usize].impulse_on(other.touched());
                return Reading { is_touching: impulse > 0.0, impulse };
            }
        };
        let ([a, b], parts) = (bodies.map(|body| model.body(body).engine), bodies.map(|body| Some(body.0)));
        let touch = state.touch(&model.engine, a, b, parts);
        let is_geometric = self.is_geometric || state.counts.steps == 0;
        let is_touching =
            touch.is_touching || (is_geometric && scratch.overlap(&model.engine, state, a, b, parts));
        Reading { is_touching, impulse: touch.normal_impulse }
    }

    #[inline]
    pub(super) fn publish(&self, reading: Reading, model: &crate::Model, state: &mut State) {
        let force = reading.impulse / model.mechanics.engine.settings.step;
        for (port, value) in
            [(self.tag, f64::from(reading.is_touching)), (self.impulse, reading.impulse), (self.force, force)]
        {
            if let Some(port) = port {
                state.put(model, port, value);
            }
        }
    }
}
