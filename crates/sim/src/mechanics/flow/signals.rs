//! The signals of conveyors, sources, parts, sinks and grippers, and those through which a test injects a fault.

use serde::{Deserialize, Serialize};
use twinstep_base::Kind;

use super::Identity;
use crate::mechanics::signals::Field as Motion;
use crate::mechanics::{self, Model, Placement, State};
use crate::signals::Offer;

/// By its place in its list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Item {
    World,
    Conveyor(u32),
    Source(u32),
    Part { source: u32, serial: u32 },
    Sink(u32),
    Gripper(u32),
    Actuator(u32),
    Sensor(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Probe {
    /// By its place in [`Item::signals`].
    Listed(Item, u8),
    Motion {
        source: u32,
        serial: u32,
        field: Motion,
    },
    /// By its place in the source's list of fields.
    Field {
        source: u32,
        serial: u32,
        field: u32,
    },
}

type Read = fn(&Model, &State, usize, u32) -> f64;
type Write = fn(&Model, &mut State, usize, u32, f64);
/// Its functions take the index of the item and, for a part, its serial number.
struct Entry(&'static str, Kind, Read, Option<Write>);

const WORLD: &[Entry] = &[Entry("lost", Kind::Int, |_, state, _, _| state.flow.parts.lost as f64, None)];

const CONVEYOR: &[Entry] = &[
    Entry("speed", Kind::Real, |_, state, at, _| state.flow.belts[at].speed, None),
    Entry("travel", Kind::Real, |_, state, at, _| state.flow.belts[at].travel, None),
    Entry("encoder", Kind::Real, |_, state, at, _| state.flow.belts[at].encoder, None),
    Entry(
        "slip",
        Kind::Real,
        |_, state, at, _| state.flow.belts[at].slip,
        Some(|_, state, at, _, slip| state.flow.belts[at].slip = slip.clamp(0.0, 1.0)),
    ),
];

const SOURCE: &[Entry] = &[
    Entry("count", Kind::Int, |_, state, at, _| state.flow.feeds[at].made.into(), None),
    Entry("blocked", Kind::Bool, |_, state, at, _| state.flow.feeds[at].is_blocked.into(), None),
];

const PART: &[Entry] = &[Entry(
    "present",
    Kind::Bool,
    |_, state, at, serial| state.flow.parts.slot_of(at as u32, serial).is_some().into(),
    Some(|model, state, at, serial, is_present| {
        if let Some(slot) = state.flow.parts.slot_of(at as u32, serial).filter(|_| is_present == 0.0) {
            model.lose_part(state, slot);
        }
    }),
)];

const SINK: &[Entry] = &[
    Entry("count", Kind::Int, |_, state, at, _| state.flow.tallies[at].count as f64, None),
    Entry("wrong", Kind::Int, |_, state, at, _| state.flow.tallies[at].wrong as f64, None),
    Entry("throughput", Kind::Real, |_, state, at, _| state.flow.tallies[at].per_hour(), None),
    Entry("cycle_time", Kind::Real, |_, state, at, _| state.flow.tallies[at].cycle_time(), None),
    Entry("lead_time", Kind::Real, |_, state, at, _| state.flow.tallies[at].lead_time(), None),
];

const GRIPPER: &[Entry] = &[
    Entry("holding", Kind::Bool, |_, state, at, _| state.flow.cups[at].is_holding().into(), None),
    Entry("force", Kind::Real, |_, state, at, _| state.flow.cups[at].force, None),
    Entry(
        "max_force",
        Kind::Real,
        |_, state, at, _| state.flow.cups[at].max_force,
        Some(|_, state, at, _, force| state.flow.cups[at].max_force = force.max(0.0)),
    ),
];

/// Only an actuator of limited force has the last.
const ACTUATOR: &[Entry] = &[
    Entry(
        "slowdown",
        Kind::Real,
        |_, state, at, _| state.actuators[at].slowdown,
        Some(|_, state, at, _, share| state.actuators[at].slowdown = share.clamp(0.0, 1.0)),
    ),
    Entry(
        "max_force",
        Kind::Real,
        |_, state, at, _| state.actuators[at].max_force,
        Some(|_, state, at, _, force| state.actuators[at].max_force = force.max(0.0)),
    ),
];

const SENSOR: &[Entry] = &[Entry(
    "delay",
    Kind::Real,
    |_, state, at, _| state.sensors[at].delay,
    Some(|_, state, at, _, seconds| state.sensors[at].delay = seconds.max(0.0)),
)];

impl Item {
    fn signals(self, model: &Model) -> (&'static [Entry], usize, u32) {
        let (entries, index) = match self {
            Item::Part { source, serial } => return (PART, source as usize, serial),
            Item::World => (WORLD, 0),
            Item::Conveyor(index) => (CONVEYOR, index),
            Item::Source(index) => (SOURCE, index),
            Item::Sink(index) => (SINK, index),
            Item::Gripper(index) => (GRIPPER, index),
            Item::Actuator(index) if model.actuators[index as usize].is_limited() => (ACTUATOR, index),
            Item::Actuator(index) => (&ACTUATOR[..1], index),
            Item::Sensor(index) => (SENSOR, index),
        };
        (entries, index as usize, 0)
    }
}

impl Model {
    /// What has signals here, by its name, besides the parts.
    pub(super) fn flow_items(&self) -> impl Iterator<Item = (&str, Item)> {
        let own = self.ids.iter().filter_map(|(id, item)| {
            if let mechanics::Item::Flow(item) = item { Some((id, *item)) } else { None }
        });
        let id = |body| self.body(body).id.as_str();
        let conveyors = (0..)
            .zip(&self.flow.conveyors)
            .map(move |(index, conveyor)| (id(conveyor.body), Item::Conveyor(index)));
        let actuators = (0..)
            .zip(&self.actuators)
            .map(move |(index, actuator)| (id(actuator.body), Item::Actuator(index)));
        let sensors =
            (0..).zip(&self.sensors).map(|(index, sensor)| (sensor.name.as_str(), Item::Sensor(index)));
        self.step
            .map(|_| ("physics", Item::World))
            .into_iter()
            .chain(own)
            .chain(conveyors)
            .chain(actuators)
            .chain(sensors)
    }

    /// `ID[n]`, whether or not that part has been made yet.
    fn part_named(&self, id: &str) -> Option<(u32, u32)> {
        let (source, serial) = id.strip_suffix(']')?.rsplit_once('[')?;
        let (&mechanics::Item::Flow(Item::Source(source)), serial) =
            (self.ids.get(source)?, serial.trim().parse().ok()?)
        else {
            return None;
        };
        let last = self.flow.sources[source as usize].count.unwrap_or(u64::MAX);
        (1..=last).contains(&u64::from(serial)).then_some((source, serial))
    }

    /// The engine's body for the part called `ID[n]`, while it is in the scene.
    pub(crate) fn body_of_part(&self, state: &State, id: &str) -> Option<twinstep_mech::BodyId> {
        let (source, serial) = self.part_named(id)?;
        state.flow.parts.get(state.flow.parts.slot_of(source, serial)?)?.body
    }

    /// The numeric fields of a source's parts.
    fn fields_of(&self, source: u32) -> impl Iterator<Item = &str> {
        let given = self.flow.sources[source as usize].mix.types.iter().flat_map(|kind| kind.fields.0.keys());
        ["mass", "type"].into_iter().chain(given.map(String::as_str))
    }

    pub(crate) fn find_flow(&self, id: &str, name: &str) -> Option<Offer<mechanics::Probe>> {
        let offer =
            |probe, kind, is_settable| Offer { probe: mechanics::Probe::Flow(probe), kind, is_settable };
        let listed = |item: Item| {
            let (place, entry) =
                (0..).zip(item.signals(self).0).find(|(_, entry)| entry.0.eq_ignore_ascii_case(name))?;
            Some(offer(Probe::Listed(item, place), entry.1, entry.3.is_some()))
        };
        let Some((source, serial)) = self.part_named(id) else {
            return self.flow.named.get(&id.to_lowercase())?.iter().copied().find_map(listed);
        };
        if let Some(field) =
            Motion::OF_MOTION.into_iter().find(|field| field.name().eq_ignore_ascii_case(name))
        {
            return Some(offer(Probe::Motion { source, serial, field }, Kind::Real, false));
        }
        listed(Item::Part { source, serial }).or_else(|| {
            let (field, name) =
                (0..).zip(self.fields_of(source)).find(|(_, known)| known.eq_ignore_ascii_case(name))?;
            let kind = *self.flow.field_kinds.get(name).filter(|kind| **kind != Kind::Text)?;
            Some(offer(Probe::Field { source, serial, field }, kind, false))
        })
    }

    /// Parts are listed up to a source's `count`, within reason.
    pub(crate) fn flow_names(&self) -> impl Iterator<Item = String> {
        const MOST_PARTS: u64 = 100;
        let own = self.flow_items().flat_map(|(id, item)| {
            // A belt's speed is listed with those of its body.
            let entries = item.signals(self).0.iter().filter(|entry| entry.0 != "speed");
            entries.map(move |entry| format!("{id}.{}", entry.0))
        });
        let parts = self.flow.sources.iter().flat_map(|source| {
            let serials = 1..=source.count.filter(|count| *count <= MOST_PARTS).unwrap_or(1);
            let fields =
                || Motion::OF_MOTION.into_iter().map(Motion::name).chain(["mass".into(), "present".into()]);
            serials
                .flat_map(move |serial| fields().map(move |field| format!("{}[{serial}].{field}", source.id)))
        });
        own.chain(parts)
    }

    pub(crate) fn read_flow(&self, state: &State, probe: Probe) -> f64 {
        match probe {
            Probe::Listed(item, place) => {
                let (entries, index, serial) = item.signals(self);
                entries[usize::from(place)].2(self, state, index, serial)
            }
            Probe::Motion { source, serial, field } => self.part_placement(state, source, serial).get(field),
            Probe::Field { source, serial, field } => {
                let name = self.fields_of(source).nth(field as usize).unwrap_or_default();
                self.present_field(&state.engine, &state.flow, Identity::Made { source, serial }, name)
                    .map_or(0.0, |value| value.number())
            }
        }
    }

    pub(crate) fn write_flow(&self, state: &mut State, probe: Probe, value: f64) {
        if let Probe::Listed(item, place) = probe {
            let (entries, index, serial) = item.signals(self);
            entries[usize::from(place)].3.iter().for_each(|write| write(self, state, index, serial, value));
        }
    }

    /// A part that is not in the scene reads as at rest in its source.
    fn part_placement(&self, state: &State, source: u32, serial: u32) -> Placement {
        let Some(slot) = state.flow.parts.slot_of(source, serial) else {
            let mix = &self.flow.sources[source as usize].mix;
            return Placement {
                frame: mix.types[mix.type_of(serial)].start.pose,
                motion: Default::default(),
            };
        };
        let part = self.moving(state, slot);
        part.placement(&part.form.origin)
    }
}
