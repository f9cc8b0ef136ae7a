//! `sensors:`: zones and light beams.

use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::{Diagnostic, Kind};
use twinstep_mech::{Aabb, BodyId, BodyKind, Vec3};

use super::bodies::BodyRef;
use super::spec::{Id, vector};
use super::{Builder, Model, State};
use crate::load::Loader;
use crate::scene::Length;
use crate::signals::{Need, Port};
use crate::yaml::Spanned;

/// A zone (`min` and `max`) or a beam (`from` and `to`).
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Sensor")]
pub(super) struct SensorSpec {
    /// A BOOL that is true while a body's centre is in the zone, or if a body broke the beam in the last step.
    tag: Id,
    /// The only body that it sees. Default: any free body for a zone, and any that is not static for a beam.
    body: Option<Id>,
    /// The lowest corner of the zone.
    min: Option<Spanned<[Length; 3]>>,
    /// The highest corner of the zone.
    max: Option<Spanned<[Length; 3]>>,
    /// One end of the beam.
    from: Option<Spanned<[Length; 3]>>,
    /// The other end.
    to: Option<Spanned<[Length; 3]>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Region {
    Zone(Aabb),
    Beam(Vec3, Vec3),
}

pub(crate) struct Sensor {
    pub tag: Port,
    pub body: Option<BodyRef>,
    pub region: Region,
}

impl Builder {
    pub(super) fn sensor(&self, spec: &SensorSpec, loader: &mut Loader) -> Option<Sensor> {
        let (name, tag) = (&spec.tag, loader.port(&spec.tag, Need::Output(Kind::Bool)));
        let body = spec.body.as_ref().and_then(|body| self.find_body(body, loader));
        let (message, span, help) = match (spec.min, spec.max, spec.from, spec.to) {
            (Some(min), Some(max), None, None) if vector(min.value).cmple(vector(max.value)).all() => {
                return Some(Sensor {
                    tag,
                    body,
                    region: Region::Zone(Aabb::new(vector(min.value), vector(max.value))),
                });
            }
            (None, None, Some(from), Some(to))
                if (1e-9..1e7).contains(&vector(from.value).distance(vector(to.value))) =>
            {
                return Some(Sensor {
                    tag,
                    body,
                    region: Region::Beam(vector(from.value), vector(to.value)),
                });
            }
            (Some(_), Some(max), None, None) => (
                format!("the zone of `{name}` is inside out"),
                max.span,
                "no part of `max` may be below `min`",
            ),
            (None, None, Some(_), Some(to)) => {
                (format!("the beam of `{name}` has no usable length"), to.span, "move `to` away from `from`")
            }
            _ => (
                format!("`{name}` is neither a zone nor a beam"),
                name.span,
                "give `min` and `max`, or `from` and `to`",
            ),
        };
        loader.report(Diagnostic::error(message).at(span).help(help));
        None
    }
}

impl Sensor {
    #[inline]
    pub(super) fn sense(&self, model: &Model, state: &State, scratch: &mut twinstep_mech::Scratch) -> bool {
        let form = |id: BodyId| model.engine.form(state.engine.body(id).form);
        match (self.region, self.body) {
            (Region::Zone(zone), Some(body)) => {
                zone.contains_local_point(model.placement(state, body).frame.translation)
            }
            (Region::Zone(zone), None) => {
                let mut is_seen = false;
                scratch.bodies_in(&model.engine, &state.engine, &zone, |id| {
                    let is_free = state.engine.body(id).is_dynamic() && !form(id).def.ignores_fixed;
                    is_seen |= is_free && zone.contains_local_point(state.engine.body(id).pose.translation);
                });
                is_seen
            }
            (Region::Beam(from, to), only) => {
                let counts = |id: BodyId, part: u32| match only {
                    Some(body) => model.body(body).engine == id && body.0 == part,
                    None => form(id).def.kind != BodyKind::Static,
                };
                scratch.crossing(&model.engine, &state.engine, from, to, counts).is_some()
            }
        }
    }
}
