//! `sensors:`: zones, light beams and readers.

use std::collections::VecDeque;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Diagnostic, Kind, Time, Value};

use super::cloths::{Cloths, Subject};
use super::flow::{Identity, Region};
use super::spec::{Id, vector};
use super::{Builder, Model, Scratch, State};
use crate::load::Loader;
use crate::scene::{Angle, Duration, Length};
use crate::signals::{Need, Port};
use crate::yaml::Spanned;

/// A zone (`min` and `max`) or a beam (`from` and `to`).
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Sensor")]
pub(super) struct SensorSpec {
    /// A BOOL that is true while the centre of a body or a cloth is in the zone, or if one broke the beam in the last step.
    tag: Id,
    /// The only body or cloth that it sees. Default: any that is free for a zone, and any that is not static for a beam.
    body: Option<Id>,
    /// The lowest corner of the zone.
    min: Option<Spanned<[Length; 3]>>,
    /// The highest corner of the zone.
    max: Option<Spanned<[Length; 3]>>,
    /// A scaled axis that turns the zone about its middle.
    rot: Option<[Angle; 3]>,
    /// One end of the beam.
    from: Option<Spanned<[Length; 3]>>,
    /// The other end.
    to: Option<Spanned<[Length; 3]>>,
    /// Makes it a reader: each field of the last part that it saw arrive goes to the tag given here.
    #[serde(default)]
    reads: IndexMap<Id, Id>,
    /// How late its tags are. The signal `TAG.delay` changes it in a run. Default: 0.
    #[serde(default)]
    delay: Duration,
}

pub(crate) struct Sensor {
    pub name: Id,
    pub tag: Port,
    pub only: Option<Subject>,
    pub region: Region,
    /// The name of each field, its kind, and its tag.
    reads: Vec<(String, Kind, Port)>,
    delay: Time,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Sensed {
    pub delay: f64,
    /// Whether it sees anything now, and for a reader which parts.
    sees: bool,
    parts: Vec<Identity>,
    /// The changes that its tags are yet to show: when each happened, and the part that came.
    late: VecDeque<(Time, bool, Option<Identity>)>,
    shows: bool,
    values: Vec<Value>,
}

impl Sensed {
    pub(super) fn new(sensor: &Sensor) -> Sensed {
        let values = sensor.reads.iter().map(|(_, kind, _)| as_kind(None, *kind)).collect();
        Sensed {
            delay: sensor.delay.seconds(),
            sees: false,
            parts: vec![],
            late: VecDeque::new(),
            shows: false,
            values,
        }
    }
}

/// A part without the field reads as 0, or as no text.
fn as_kind(value: Option<Value>, kind: Kind) -> Value {
    match kind {
        Kind::Text => Value::Text(value.map_or(String::new(), |value| value.to_string())),
        _ => value.unwrap_or(Value::Int(0)),
    }
}

impl Builder {
    pub(super) fn sensor(&self, spec: &SensorSpec, cloths: &Cloths, loader: &mut Loader) -> Option<Sensor> {
        let tag = loader.port(&spec.tag, Need::Output(Kind::Bool));
        let only = spec.body.as_ref().and_then(|id| cloths.subject(id, self, loader));
        let read = |(field, tag): (&Id, &Id)| {
            let (field, kind) = self.flow.find_field(field, loader)?;
            Some((field, kind, loader.port(tag, Need::Output(kind))))
        };
        let reads = spec.reads.iter().filter_map(read).collect();
        Some(Sensor {
            name: spec.tag.clone(),
            tag,
            only,
            region: spec.region(loader)?,
            reads,
            delay: spec.delay.0,
        })
    }
}

impl SensorSpec {
    fn region(&self, loader: &mut Loader) -> Option<Region> {
        let name = &self.tag;
        let (message, span, help) = match (self.min, self.max, self.from, self.to) {
            (Some(min), Some(max), None, None) => {
                return Some(Region::zone(name, min, max, self.rot, loader));
            }
            (None, None, Some(from), Some(to)) if self.rot.is_none() => {
                let ends = [from, to].map(|end| vector(end.value));
                if (1e-9..1e7).contains(&ends[0].distance(ends[1])) {
                    return Some(Region::beam(ends[0], ends[1]));
                }
                (format!("the beam of `{name}` has no usable length"), to.span, "move `to` away from `from`")
            }
            _ => (
                format!("`{name}` is neither a zone nor a beam"),
                name.span,
                "give `min`, `max` and perhaps `rot`, or else `from` and `to`",
            ),
        };
        loader.report(Diagnostic::error(message).at(span).help(help));
        None
    }
}

impl Sensor {
    #[inline]
    pub(super) fn sense(
        &self,
        index: usize,
        now: Time,
        model: &Model,
        state: &mut State,
        scratch: &mut Scratch,
    ) {
        let sees_cloth =
            |only| model.cloths.is_any_in(&self.region.extent, only, &state.cloths, model.last_step(state));
        let (slots, sees_cloth) = match self.only {
            None => {
                (self.region.seen(None, model, state, scratch), !state.cloths.is_empty() && sees_cloth(None))
            }
            Some(Subject::Body(body)) => (self.region.seen(Some(body), model, state, scratch), false),
            Some(Subject::Cloth(cloth)) => (&[][..], sees_cloth(Some(cloth))),
        };
        let (sensed, sees) = (&mut state.sensors[index], sees_cloth || !slots.is_empty());
        let mut arrived = None;
        if !self.reads.is_empty() {
            let parts = || slots.iter().filter_map(|&slot| state.flow.identity(slot));
            arrived = parts().find(|part| !sensed.parts.contains(part));
            sensed.parts.clear();
            sensed.parts.extend(parts());
        }
        if std::mem::replace(&mut sensed.sees, sees) != sees || arrived.is_some() {
            sensed.late.push_back((now, sees, arrived));
        }
        // One change in each step, so that a delay that is cut short loses none.
        let is_due = |(then, ..): &mut (Time, _, _)| (now - *then).seconds() >= sensed.delay - 1e-12;
        if let Some((_, shows, arrived)) = sensed.late.pop_front_if(is_due) {
            sensed.shows = shows;
            for (part, (value, (field, kind, _))) in
                arrived.iter().cycle().zip(sensed.values.iter_mut().zip(&self.reads))
            {
                *value = as_kind(model.present_field(&state.engine, &state.flow, *part, field), *kind);
            }
        }
    }

    #[inline]
    pub(super) fn publish(&self, index: usize, model: &crate::Model, state: &mut crate::state::State) {
        state.put(model, self.tag, f64::from(state.mechanics.sensors[index].shows));
        for (place, &(_, _, port)) in self.reads.iter().enumerate() {
            let value = std::mem::replace(&mut state.mechanics.sensors[index].values[place], Value::Int(0));
            state.set(model, model.wiring.signal(port).slot, &value);
            state.mechanics.sensors[index].values[place] = value;
        }
    }
}
