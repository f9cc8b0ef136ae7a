//! `sinks:`.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Time, Value};

use super::region::Region;
use super::{Identity, Item};
use crate::load::Loader;
use crate::mechanics::spec::Id;
use crate::mechanics::{self, Builder, Scratch};
use crate::scene::{Angle, Length, Written};
use crate::signals::{Need, Port};
use crate::state::State;
use crate::yaml::Spanned;

/// Counts and removes each free body whose centre comes into it.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Sink")]
pub(super) struct SinkSpec {
    /// Starts the names of its signals.
    id: Id,
    /// Its lowest corner.
    min: Spanned<[Length; 3]>,
    /// Its highest corner.
    max: Spanned<[Length; 3]>,
    /// A scaled axis that turns it about its middle.
    rot: Option<[Angle; 3]>,
    /// It works only while this BOOL is true, as when a bin is emptied. Default: always.
    on_tag: Option<Id>,
    /// The fields that its parts should have. `ID.wrong` counts those that differ.
    #[serde(default)]
    expects: IndexMap<Id, Spanned<Written>>,
}

pub(super) struct Sink {
    pub id: Id,
    pub region: Region,
    pub expects: Vec<(String, Value)>,
    on: Option<Port>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    pub count: u64,
    pub wrong: u64,
    /// When it took its first parts, how many it took then, and when it took its last.
    first: (Time, u64),
    last: Time,
    /// The seconds that its parts spent in the scene, all told.
    stay: f64,
}

impl Tally {
    /// The mean time between parts, or 0 before there are two.
    pub fn cycle_time(&self) -> f64 {
        (self.last - self.first.0).seconds() / (self.count - self.first.1).max(1) as f64
    }

    pub fn per_hour(&self) -> f64 {
        if self.cycle_time() > 0.0 { 3600.0 / self.cycle_time() } else { 0.0 }
    }

    /// The mean time from the source to here.
    pub fn lead_time(&self) -> f64 {
        self.stay / self.count.max(1) as f64
    }

    fn add(&mut self, born: Time, now: Time, is_wrong: bool) {
        if self.count == 0 || self.first.0 == now {
            self.first = (now, self.count + 1);
        }
        (self.count, self.wrong, self.last) = (self.count + 1, self.wrong + u64::from(is_wrong), now);
        self.stay += (now - born).seconds();
    }
}

impl Builder {
    pub(super) fn add_sink(&mut self, spec: &SinkSpec, loader: &mut Loader) {
        self.ids.declare(&spec.id, mechanics::Item::Flow(Item::Sink(self.flow.sinks.len() as u32)), loader);
        let region = Region::zone(&spec.id, spec.min, spec.max, spec.rot, loader);
        let expects =
            spec.expects.iter().filter_map(|(name, value)| self.flow.expected(name, value, loader)).collect();
        let on = spec.on_tag.as_ref().map(|tag| loader.port(tag, Need::Switch));
        self.flow.sinks.push(Sink { id: spec.id.clone(), region, expects, on });
    }
}

impl Sink {
    /// After a step. It also takes what passed right through it in that step.
    #[inline]
    pub fn collect(&self, index: usize, model: &crate::Model, state: &mut State, scratch: &mut Scratch) {
        if self.on.is_some_and(|on| !state.is_on(model, on)) {
            return;
        }
        let (own, now) = (&model.mechanics, state.clock + model.mechanics.step.unwrap_or_default());
        let state = &mut state.mechanics;
        for &slot in self.region.passed(own, state, scratch) {
            if let Some(part) = own.remove_part(state, slot) {
                state.flow.tallies[index].add(part.born, now, !self.is_meant_for(own, part.identity));
            }
        }
    }

    fn is_meant_for(&self, model: &mechanics::Model, part: Identity) -> bool {
        self.expects.iter().all(|(name, expected)| match (model.field_of(part, name), expected) {
            (None, _) => false,
            (Some(found), Value::Text(text)) => found.to_string() == *text,
            (Some(found), _) => found.number() == expected.number(),
        })
    }
}
