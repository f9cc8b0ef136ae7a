//! `sources:`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Diagnostic, Fault, Time};
use twinstep_mech::Start;

use super::Item;
use super::mix::{Mix, MixSpec, PartType};
use super::region::Region;
use crate::load::Loader;
use crate::mechanics::spec::Id;
use crate::mechanics::{self, Builder, Scratch};
use crate::scene::{Duration, Positive};
use crate::signals::{Need, Port};
use crate::state::State;
use crate::yaml::Spanned;

/// Parts from sources that can be in a scene at once.
const MAX_PARTS: usize = 250_000;

/// Makes parts, named `ID[1]`, `ID[2]` and so on. While something is in the way, it waits.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Source")]
pub(super) struct SourceSpec {
    /// Starts the names of its signals and its parts.
    pub id: Id,
    /// The time between parts; the first comes at once. Default: one for each rise of `on_tag`, or else as
    /// fast as there is room.
    every: Option<Spanned<Positive<Duration>>>,
    /// How many it makes. Default: no end.
    count: Option<Spanned<u64>>,
    /// It works only while this BOOL is true, or without `every` once each time it turns true.
    on_tag: Option<Id>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    parts: MixSpec,
}

pub(super) struct Source {
    pub id: Id,
    pub mix: Mix,
    /// Around its parts as they appear.
    pub outlet: Region,
    pub count: Option<u64>,
    every: Option<Time>,
    on: Option<Port>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Feed {
    pub made: u32,
    pub is_blocked: bool,
    /// The steps for which it has been blocked, all told.
    pub blocked_steps: u64,
    next: Time,
    /// The rises of its tag that are yet to give a part.
    owed: u32,
    was_on: bool,
}

impl Builder {
    /// Reports an id that is no source's.
    pub fn find_source(&self, id: &Id, loader: &mut Loader) -> Option<u32> {
        let found = self.flow.source_ids.get(&id.value).copied();
        if found.is_none() && !loader.is_flooded() {
            let problem = Diagnostic::error(format!("no source named `{id}`")).at(id.span);
            loader.report(problem.suggest(id, self.flow.source_ids.keys()));
        }
        found
    }

    pub(super) fn add_source(&mut self, spec: &SourceSpec, loader: &mut Loader) {
        let (id, every) = (&spec.id, spec.every.map(|every| every.0.0));
        self.ids.declare(id, mechanics::Item::Flow(Item::Source(self.flow.sources.len() as u32)), loader);
        if let Some(every) = spec.every.filter(|every| every.0.0 < self.step) {
            let problem =
                Diagnostic::error(format!("the source `{id}` would pass the limit of one part in each step"));
            loader.report(
                problem.at(every.span).help(format!("use {} or more, or a shorter `step_dt_ms`", self.step)),
            );
        }

        let mix = self.mix(id, &spec.parts, loader);
        let colliders = mix.types.iter().flat_map(|kind| kind.body.colliders(kind.body.pose, 0));
        let outlet = Region::around(colliders.map(|collider| collider.bounds()));
        let on = spec.on_tag.as_ref().map(|tag| loader.port(tag, Need::Switch));
        self.flow.sources.push(Source {
            id: id.clone(),
            mix,
            outlet,
            count: spec.count.map(|count| count.value),
            every,
            on,
        });
    }
}

/// With no sink, all parts that are made stay.
pub(super) fn check_counts(specs: &[SourceSpec], loader: &mut Loader) {
    let mut total: u64 = 0;
    for (id, count) in specs.iter().filter_map(|spec| Some((&spec.id, spec.count?))) {
        total = total.saturating_add(count.value);
        if total > MAX_PARTS as u64 {
            return loader
                .report(Diagnostic::error(too_many(id)).at(count.span).help("lower `count`, or add a sink"));
        }
    }
}

fn too_many(id: &Id) -> String {
    format!("the source `{id}` would pass the limit of {MAX_PARTS} bodies")
}

impl Source {
    /// Makes a part at the start of a step, if one is due and there is room.
    #[inline]
    pub fn feed(
        &self,
        index: usize,
        model: &crate::Model,
        state: &mut State,
        scratch: &mut Scratch,
    ) -> Result<(), Fault> {
        let (is_on, now) = (self.on.is_none_or(|on| state.is_on(model, on)), state.clock);
        let feed = &mut state.mechanics.flow.feeds[index];
        let is_due = if self.every.is_none() && self.on.is_some() {
            feed.owed = feed.owed.saturating_add(u32::from(is_on && !feed.was_on));
            feed.was_on = is_on;
            feed.owed > 0
        } else {
            is_on && feed.next <= now
        };
        feed.is_blocked = false;
        if is_due && u64::from(feed.made) < self.count.unwrap_or(u64::MAX).min(u32::MAX.into()) {
            self.make(index, &model.mechanics, &mut state.mechanics, scratch, now)?;
        }
        Ok(())
    }

    fn make(
        &self,
        index: usize,
        model: &mechanics::Model,
        state: &mut mechanics::State,
        scratch: &mut Scratch,
        now: Time,
    ) -> Result<(), Fault> {
        scratch.engine(model).place_newcomers(&model.engine, &mut state.engine);
        let serial = state.flow.feeds[index].made + 1;
        let PartType { start, landing, .. } = self.mix.types[self.mix.type_of(serial)];
        let mut places = std::iter::once(start.pose).chain(landing);
        let is_blocked =
            places.any(|pose| self.outlet.is_blocked(&Start { pose, ..start }, model, state, scratch));
        let feed = &mut state.flow.feeds[index];
        if is_blocked {
            (feed.is_blocked, feed.blocked_steps) = (true, feed.blocked_steps + 1);
            return Ok(());
        }
        if state.flow.parts.made_count() >= MAX_PARTS {
            return Err(Fault::new(too_many(&self.id)).at(self.id.span).on(self.id.value.clone()));
        }
        // It keeps its beat, but does not make up for the time that it was blocked or off.
        let is_on_time = model.step.is_some_and(|step| now < feed.next + step);
        feed.next = if is_on_time { feed.next } else { now } + self.every.unwrap_or_default();
        (feed.made, feed.owed) = (serial, feed.owed.saturating_sub(1));
        model.add_part(state, index, serial, now);
        Ok(())
    }
}
