//! The signals of the process.

use serde::{Deserialize, Serialize};
use twinstep_base::{Kind, Time};
use twinstep_process::{ABSOLUTE_ZERO, Device, NodeKind};

use super::Model;
use crate::Report;
use crate::signals::{Domain, Offer};
use crate::state::State;

const AMBIENT: &str = "process.ambient";

/// What an id names, by its index among its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Item {
    Ambient,
    Node(u32),
    Branch(u32),
    Heater(u32),
    Exchanger(u32),
    Transmitter(u32),
    Container(u32),
    /// A container and a serial number.
    Part(u32, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Field {
    Level,
    Temperature,
    Volume,
    Mass,
    Pressure,
    Spilled,
    Boiled,
    Flow,
    Total,
    Opening,
    Speed,
    Power,
    Reading,
    Count,
    Least,
    Most,
}

impl Field {
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

pub(crate) type Probe = (Item, Field);

impl Model {
    fn fields(&self, item: Item) -> &'static [Field] {
        use Field::*;
        let network = self.engine.network();
        match item {
            Item::Node(node) if self.nozzle_at(node).is_some() => {
                &[Flow, Level, Volume, Spilled, Temperature]
            }
            Item::Ambient => &[],
            Item::Node(node) => match network.nodes.get(node as usize).map(|node| node.kind) {
                Some(NodeKind::Tank { .. }) => &[Level, Temperature, Spilled, Boiled, Volume, Mass, Pressure],
                Some(NodeKind::Junction { .. } | NodeKind::Boundary) => &[Pressure, Temperature],
                Some(NodeKind::Mass) | None => &[Temperature],
            },
            Item::Branch(branch) => match network.branches.get(branch as usize).map(|branch| branch.device) {
                Some(Device::Valve { .. }) => &[Flow, Total, Opening],
                Some(Device::Pump { .. }) => &[Flow, Total, Speed],
                Some(Device::Pipe { .. }) | None => &[Flow, Total],
            },
            Item::Heater(_) | Item::Exchanger(_) => &[Power],
            Item::Transmitter(_) => &[Reading],
            Item::Container(_) => &[Count, Least, Most, Spilled],
            Item::Part(..) => &[Level, Volume, Temperature],
        }
    }

    fn part_named(&self, id: &str) -> Option<Item> {
        let (id, serial) = id.strip_suffix(']')?.rsplit_once('[')?;
        let &Item::Container(container) = self.ids.get(id)? else { return None };
        Some(Item::Part(container, serial.trim().parse().ok().filter(|&serial| serial > 0)?))
    }

    fn nozzle_at(&self, node: u32) -> Option<usize> {
        self.nozzles.binary_search_by_key(&(node as usize), |nozzle| nozzle.node).ok()
    }

    fn read_node(&self, state: &super::State, index: usize, field: Field) -> f64 {
        let (network, now) = (self.engine.network(), &state.engine.nodes[index]);
        if let Some(spout) = self.nozzle_at(index as u32).map(|nozzle| &state.spouts[nozzle]) {
            return match field {
                Field::Flow => spout.flow,
                Field::Level => spout.level,
                Field::Volume => spout.volume,
                Field::Spilled => spout.spilled,
                _ => now.temperature,
            };
        }
        let head = match network.nodes[index].kind {
            NodeKind::Tank { area, height, .. } if now.volume >= area * height => height,
            NodeKind::Tank { area, .. } => now.volume / area,
            _ => now.head,
        };
        match field {
            Field::Level => head,
            Field::Pressure => head * network.liquid.weight(),
            Field::Volume => now.volume,
            Field::Mass => now.volume * network.liquid.density,
            Field::Spilled => now.spilled,
            Field::Boiled => now.boiled,
            _ => now.temperature,
        }
    }
}

impl Domain for Model {
    type Probe = Probe;

    fn period(&self) -> Option<Time> {
        self.period
    }

    fn find(&self, name: &str) -> Option<Offer<Probe>> {
        if self.exists() && name.eq_ignore_ascii_case(AMBIENT) {
            let probe = (Item::Ambient, Field::Temperature);
            return Some(Offer { probe, kind: Kind::Real, is_settable: self.drives.ambient.is_none() });
        }
        let (id, field) = name.rsplit_once('.')?;
        let item = self.ids.get(id).copied().or_else(|| self.part_named(id))?;
        let field = *self.fields(item).iter().find(|known| known.name().eq_ignore_ascii_case(field))?;
        let is_own = |node: u32| {
            self.engine.network().nodes.get(node as usize).is_some_and(|node| node.kind != NodeKind::Boundary)
        };
        let is_settable =
            matches!((item, field), (Item::Node(node), Field::Level | Field::Temperature) if is_own(node));
        Some(Offer {
            probe: (item, field),
            kind: if field == Field::Count { Kind::Int } else { Kind::Real },
            is_settable,
        })
    }

    fn names(&self) -> Vec<String> {
        let own = self.ids.iter().flat_map(|(id, &item)| {
            self.fields(item).iter().map(move |field| format!("{id}.{}", field.name()))
        });
        own.chain(self.exists().then(|| AMBIENT.to_owned())).collect()
    }

    fn read(&self, state: &State, (item, field): Probe) -> f64 {
        let state = &state.process;
        match item {
            Item::Ambient => state.ambient,
            Item::Node(node) => self.read_node(state, node as usize, field),
            Item::Branch(branch) => {
                let now = &state.engine.branches[branch as usize];
                match field {
                    Field::Flow => now.flow,
                    Field::Total => now.total,
                    _ => now.setting,
                }
            }
            Item::Heater(heater) => state.heater_powers[heater as usize],
            Item::Exchanger(exchanger) => {
                let (exchanger, nodes) =
                    (self.engine.network().exchangers[exchanger as usize], &state.engine.nodes);
                exchanger.conductance * (nodes[exchanger.a].temperature - nodes[exchanger.b].temperature)
            }
            Item::Transmitter(transmitter) => state.transmitters[transmitter as usize].reading,
            Item::Container(container) => state.batches[container as usize].read(field),
            Item::Part(container, serial) => state.batches[container as usize].read_part(
                &self.containers[container as usize],
                serial,
                field,
            ),
        }
    }

    fn write(&self, state: &mut State, (item, field): Probe, value: f64) {
        let Item::Node(node) = item else {
            state.process.ambient = value;
            return;
        };
        let now = &mut state.process.engine.nodes[node as usize];
        match (field, self.engine.network().nodes[node as usize].kind) {
            (Field::Level, NodeKind::Tank { area, height, .. }) => {
                now.volume = area * value.clamp(0.0, height)
            }
            _ => now.temperature = value.max(ABSOLUTE_ZERO),
        }
    }

    fn report(&self, state: &State, report: &mut Report) {
        for (container, batch) in self.containers.iter().zip(&state.process.batches) {
            let [count, least, most] =
                [Field::Count, Field::Least, Field::Most].map(|field| batch.read(field));
            if count > 0.0 {
                report.notes.push(format!(
                    "{count} of `{}` left with {:.3} to {:.3} l",
                    container.id,
                    least * 1e3,
                    most * 1e3
                ));
            }
        }
        for (index, node) in self.engine.network().nodes.iter().enumerate() {
            let spilled = self.read_node(&state.process, index, Field::Spilled);
            for (verb, volume) in
                [("spilled", spilled), ("boiled away", state.process.engine.nodes[index].boiled)]
            {
                if volume > 0.0 {
                    report.notes.push(format!("`{}` {verb} {:.3} l", node.id, volume * 1e3));
                }
            }
        }
    }
}
