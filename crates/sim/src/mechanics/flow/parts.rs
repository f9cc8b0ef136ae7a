//! The bodies that come and go, whichever engine moves them.
//!
//! Each has a slot. For the scene's own bodies, and for all but under `transport`, that is its id in the engine.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use twinstep_base::Time;
use twinstep_mech::parry::bounding_volume::BoundingVolume;
use twinstep_mech::{Aabb, BodyId, BodyKind, Form, FormId, Pose, Spatial, Vec3};

use crate::mechanics::bodies::is_free;
use crate::mechanics::{BodyRef, Model, Placement, State};

/// A part that is this far below everything else has left the world.
const FALL: f64 = 50.0;
const STEPS_BETWEEN_SEARCHES: u64 = 16;

/// Which part one is, even after it has gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Identity {
    Scene(BodyRef),
    Made { source: u32, serial: u32 },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Part {
    pub identity: Identity,
    pub form: FormId,
    /// Under `transport` there is none, unless something else must see the part.
    pub body: Option<BodyId>,
    pub born: Time,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Parts {
    slots: Vec<Option<Part>>,
    /// By source and serial number.
    slot_of: BTreeMap<(u32, u32), u32>,
    /// Under `transport`.
    free_slots: Vec<u32>,
    /// Of the scene's own bodies, each of several that are welded together.
    removed_bodies: usize,
    pub lost: u64,
}

/// A body as the engines move it: its centre of mass, or under `transport` its origin.
pub(super) struct Moving<'a> {
    pub form: &'a Form,
    pub pose: Pose,
    pub motion: Spatial,
}

impl Parts {
    pub fn new(model: &Model) -> Parts {
        let mut slots = vec![None; model.engine.starts.len()];
        for (index, body) in model.bodies.iter().enumerate().rev() {
            let form = model.engine.starts[body.engine.index()].form;

            let is_carried =
                model.flow.transport.as_ref().is_some_and(|transport| transport.carries(body.engine));
            if is_carried || is_free(&model.engine.form(form).def) {
                let identity = Identity::Scene(BodyRef(index as u32));
                slots[body.engine.index()] =
                    Some(Part { identity, form, body: Some(body.engine), born: Time::ZERO });
            }
        }
        Parts { slots, slot_of: BTreeMap::new(), free_slots: vec![], removed_bodies: 0, lost: 0 }
    }

    #[inline]
    pub fn get(&self, slot: u32) -> Option<&Part> {
        self.slots.get(slot as usize)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &Part)> {
        (0..).zip(&self.slots).filter_map(|(slot, part)| Some((slot, part.as_ref()?)))
    }

    pub fn slot_count(&self) -> u32 {
        self.slots.len() as u32
    }

    pub fn slot_of(&self, source: u32, serial: u32) -> Option<u32> {
        self.slot_of.get(&(source, serial)).copied()
    }

    /// The serial numbers and slots of a source's parts.
    pub fn made_by(&self, source: u32) -> impl Iterator<Item = (u32, u32)> {
        self.slot_of.range((source, 0)..=(source, u32::MAX)).map(|(&(_, serial), &slot)| (serial, slot))
    }

    /// Those from sources that are in the scene.
    pub fn made_count(&self) -> usize {
        self.slot_of.len()
    }
}

impl super::State {
    /// How many more bodies there are than at the start.
    pub fn added_bodies(&self) -> isize {
        self.parts.made_count() as isize - self.parts.removed_bodies as isize
    }

    pub fn identity(&self, slot: u32) -> Option<Identity> {
        self.parts.get(slot).map(|part| part.identity)
    }
}

impl Model {
    pub(super) fn add_part(&self, state: &mut State, source: usize, serial: u32, born: Time) {
        let mix = &self.flow.sources[source].mix;
        let kind = mix.type_of(serial);
        let (start, transport) = (&mix.types[kind].start, self.flow.transport.as_ref());
        let body = transport
            .is_none_or(|transport| transport.is_mirrored)
            .then(|| state.engine.spawn(&self.engine, start));
        body.iter().for_each(|&body| state.engine.set_mass(&self.engine, body, mix.mass_of(kind, serial)));
        let parts = &mut state.flow.parts;
        let slot = match (transport, body) {
            (None, Some(body)) => body.0,
            _ => parts.free_slots.pop().unwrap_or(parts.slots.len() as u32),
        };
        if parts.slots.len() <= slot as usize {
            parts.slots.resize(slot as usize + 1, None);
        }
        let identity = Identity::Made { source: source as u32, serial };
        parts.slots[slot as usize] = Some(Part { identity, form: start.form, body, born });
        parts.slot_of.insert((source as u32, serial), slot);
        if let (Some(transport), Some(line)) = (transport, &mut state.flow.line) {
            transport.add(self.engine.form(start.form), line, slot, &start.pose);
        }
    }

    /// `None` if there is no part in the slot, or one that joints hold.
    pub(super) fn remove_part(&self, state: &mut State, slot: u32) -> Option<Part> {
        let part = *state.flow.parts.get(slot)?;
        if state.flow.line.as_ref().is_some_and(|line| line.contains(slot)) {
            if let Some(body) = part.body {
                let frame = self.moving(state, slot).pose;
                state.engine.set_frame(&self.engine, body, &frame);
                state.engine.remove(&self.engine, body);
            }
            state.flow.line.iter_mut().for_each(|line| line.remove(slot));
        } else if !state.engine.remove(&self.engine, part.body?) {
            return None;
        }
        let parts = &mut state.flow.parts;
        parts.slots[slot as usize] = None;
        match part.identity {
            Identity::Made { source, serial } => {
                parts.slot_of.remove(&(source, serial));
                parts.free_slots.extend(self.flow.transport.as_ref().map(|_| slot));
            }
            Identity::Scene(_) => parts.removed_bodies += self.welded_count(slot),
        }
        state.flow.cups.iter_mut().for_each(|cup| cup.forget(BodyId(slot)));
        Some(part)
    }

    /// The scene's bodies that make up one of the engine's.
    fn welded_count(&self, slot: u32) -> usize {
        let colliders = &self.engine.form(self.engine.starts[slot as usize].form).def.colliders;
        colliders.chunk_by(|a, b| a.part == b.part).count().max(1)
    }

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

    pub(crate) fn has_part(&self, state: &State, source: u32, serial: u32) -> bool {
        state.flow.parts.slot_of(source, serial).is_some()
    }

    pub(super) fn lose_part(&self, state: &mut State, slot: u32) {
        state.flow.parts.lost += u64::from(self.remove_part(state, slot).is_some());
    }

    /// The body in a slot, part or not.
    #[inline]
    pub(super) fn moving(&self, state: &State, slot: u32) -> Moving<'_> {
        self.carried(state, slot).unwrap_or_else(|| {
            let body = state.engine.body(BodyId(slot));
            Moving { form: self.engine.form(body.form), pose: body.pose, motion: body.motion }
        })
    }

    /// Where a body of the scene is, if the transport engine has it.
    #[inline]
    pub(crate) fn carried_placement(&self, state: &State, body: BodyId, offset: &Pose) -> Option<Placement> {
        self.carried(state, body.0).map(|moving| moving.placement(offset))
    }

    /// Whether a body of the scene has not been taken by a sink, or lost.
    #[inline]
    pub(crate) fn is_present(&self, state: &State, body: BodyRef) -> bool {
        let id = self.body(body).engine;
        state.engine.body(id).activity != twinstep_mech::Activity::Removed
            || state.flow.parts.get(id.0).is_some()
    }

    pub(super) fn world_bounds(&self) -> Aabb {
        let floor = self.floor.map(|floor| self.body(floor).engine.index());
        let starts = self.engine.starts.iter().enumerate().filter(|(index, _)| Some(*index) != floor);
        let bodies = starts.map(|(_, start)| {
            let form = self.engine.form(start.form);
            form.bounds_at(&(start.pose * form.origin.inverse()))
        });
        let sinks = self.flow.sinks.iter().map(|sink| &sink.region);
        let regions = self.flow.sources.iter().map(|source| &source.outlet).chain(sinks);
        let regions =
            regions.chain(self.sensors.iter().map(|sensor| &sensor.region)).map(|region| region.bounds);
        let ground = floor.map(|_| Aabb::new(Vec3::ZERO, Vec3::ZERO));
        bodies.chain(regions).chain(ground).fold(Aabb::new_invalid(), |all, one| all.merged(&one))
    }

    #[inline]
    pub(super) fn remove_fallen(&self, world: &Aabb, state: &mut State) {
        if !state.engine.counts.steps.is_multiple_of(STEPS_BETWEEN_SEARCHES) {
            return;
        }
        let down = state.engine.gravity().normalize_or_zero();
        let lowest = down.dot(world.center()) + down.abs().dot(world.half_extents());
        let has_fallen = |id: &&BodyId| {
            let body = state.engine.body(**id);
            let is_below = body.is_dynamic() && down.dot(body.pose.translation) > lowest + FALL;
            // A lift or a gripper may take a part anywhere.
            is_below && state.engine.outside_force(&self.engine, **id) == Vec3::ZERO
        };
        let fallen: Vec<BodyId> = state.engine.moving().iter().filter(has_fallen).copied().collect();
        fallen.into_iter().for_each(|id| self.lose_part(state, id.0));
    }
}

impl Moving<'_> {
    #[inline]
    pub fn centre_of_mass(&self) -> Vec3 {
        match self.form.def.mass.centre {
            centre if centre == Vec3::ZERO || self.form.def.kind == BodyKind::Dynamic => {
                self.pose.translation
            }
            centre => self.pose * centre,
        }
    }

    #[inline]
    pub fn placement(&self, offset: &Pose) -> Placement {
        let frame = self.pose * *offset;
        Placement { frame, motion: self.motion.motion_at(frame.translation - self.pose.translation) }
    }
}
