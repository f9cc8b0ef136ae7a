//! From the keys to a network.

use twinstep_base::units::Dimension;
use twinstep_base::{Diagnostic, Time};
use twinstep_mech::Vec3;
use twinstep_process::{Branch, Device, Exchanger, Liquid, Network, Node, NodeKind, Trim};

use super::containers::Container;
use super::instruments::Instrument;
use super::lookout::Lookout;
use super::pouring::{Nozzle, Vessel};
use super::signals::Item;
use super::spec::{Id, LiquidSpec, Spec, TankSpec, TrimSpec};
use super::{Drives, Heater, Model, Supply};
use crate::load::{Ids, Loader};
use crate::scene::{Length, Quantity, Temperature};
use crate::signals::{Operand, OperandSpec};
use crate::yaml::Spanned;

const MOST_ITEMS: usize = 100_000;
const LONGEST_PERIOD: Time = Time::from_millis(60_000);
const KVS: std::ops::RangeInclusive<f64> = 1e-9..=1e9;
const ROOM_TEMPERATURE: f64 = 20.0;
const JUNCTION_VOLUME: f64 = 1e-6;
/// The node behind a missing `from` or `to` that has no `elevation`.
const OPEN_AIR: usize = 0;

pub(crate) fn build(
    spec: Option<&Spanned<Spec>>,
    mechanics: &crate::mechanics::Builder,
    loader: &mut Loader,
) -> Model {
    let mut builder = Builder {
        network: Network::default(),
        drives: Drives::default(),
        places: vec![],
        vessels: vec![],
        nozzles: vec![],
        mechanics,
        ids: Ids::new("part of the process"),
        nodes: Ids::new("tank, junction, supply or mass"),
        loader,
    };
    let (mut instruments, mut containers) = (vec![], vec![]);
    if let Some(spec) = spec {
        builder.add_surroundings(spec);
        builder.add_nodes(spec);
        builder.add_branches(spec);
        builder.add_heat(spec);
        for (index, transmitter) in spec.transmitters.iter().enumerate() {
            builder.ids.declare(&transmitter.id, Item::Transmitter(index as u32), builder.loader);
            instruments.push(Instrument::new(transmitter, builder.loader));
        }
        for (index, container) in (0..).zip(&spec.containers) {
            builder.ids.declare(&container.id, Item::Container(index), builder.loader);
            containers.push(Container::new(container, mechanics, builder.loader));
        }
    }
    let Builder { network, drives, places, vessels, nozzles, ids, .. } = builder;
    let lookout = Lookout::new(&nozzles, &vessels);
    let is_small = network.nodes.len() + network.branches.len() <= MOST_ITEMS;
    let engine =
        is_small.then(|| twinstep_process::Model::new(network).ok()).flatten().unwrap_or_else(|| {
            let problem =
                Diagnostic::error("the process network is too large to solve").at(spec.map(|spec| spec.span));
            loader
                .report(problem.help(format!("use at most {MOST_ITEMS} parts, and fewer cross-connections")));
            twinstep_process::Model::default()
        });
    let period = spec.and_then(|spec| spec.step_dt_ms);
    if let Some(period) = period.filter(|period| period.0 > LONGEST_PERIOD) {
        let problem = Diagnostic::error(format!("a step of {} is too long", period.0)).at(period.span);
        loader.report(problem.help("the limit is a minute"));
    }
    let period = period.map(|period| period.0);
    Model { engine, period, drives, instruments, places, vessels, nozzles, lookout, containers, ids }
}

struct Builder<'a> {
    network: Network,
    drives: Drives,
    places: Vec<Option<Vec3>>,
    vessels: Vec<Vessel>,
    nozzles: Vec<Nozzle>,
    mechanics: &'a crate::mechanics::Builder,
    ids: Ids<Item>,
    nodes: Ids<usize>,
    loader: &'a mut Loader,
}

impl Builder<'_> {
    fn add_surroundings(&mut self, spec: &Spec) {
        self.network.liquid = liquid(&spec.liquid);
        self.drives.start_ambient = ROOM_TEMPERATURE;
        match spec.ambient.map(|ambient| self.loader.operand(ambient, Dimension::Temperature)) {
            Some(Operand::Constant(ambient)) => self.drives.start_ambient = ambient,
            varying => self.drives.ambient = varying,
        }
        self.add_open_air(0.0);
    }

    fn add_open_air(&mut self, elevation: f64) -> usize {
        let node = self.network.nodes.len();
        self.network.nodes.push(Node { elevation, ..self.node("open air", NodeKind::Boundary) });
        self.places.push(None);
        self.drives.supplies.push(Supply { node, pressure: None, temperature: None });
        node
    }

    fn node(&self, id: &str, kind: NodeKind) -> Node {
        let temperature = self.drives.start_ambient;
        Node { id: id.to_owned(), kind, elevation: 0.0, temperature, capacity: 0.0, loss: 0.0 }
    }

    fn add_node(
        &mut self,
        id: &Id,
        node: Node,
        heat: Option<OperandSpec>,
        pos: Option<[Length; 3]>,
    ) -> usize {
        let index = self.network.nodes.len();
        if self.ids.get(id).is_none() {
            self.nodes.declare(id, index, self.loader);
        }
        self.ids.declare(id, Item::Node(index as u32), self.loader);
        self.network.nodes.push(node);
        self.places.push(pos.map(|pos| pos.map(Length::si).into()));
        self.drives.heat.extend(heat.map(|heat| (index, self.loader.operand(heat, Dimension::Power))));
        index
    }

    fn add_nodes(&mut self, spec: &Spec) {
        for tank in &spec.tanks {
            let node = self.add_tank(tank);
            if let Some(vessel) = Vessel::new(node, tank, self.mechanics, self.loader) {
                self.places[node] = Some(vessel.floor);
                self.vessels.push(vessel);
            }
        }
        for nozzle in &spec.nozzles {
            let pos = Vec3::from(nozzle.pos.map(Length::si));
            let node = Node { elevation: pos.y, ..self.node(&nozzle.id, NodeKind::Boundary) };
            let node = self.add_node(&nozzle.id, node, None, None);
            self.nozzles.push(Nozzle { node, pos });
        }
        for junction in &spec.junctions {
            let kind = NodeKind::Junction { volume: junction.volume.map_or(JUNCTION_VOLUME, Quantity::si) };
            let node = Node {
                elevation: junction.elevation.0,
                temperature: self.temperature(junction.temperature),
                loss: junction.loss.si(),
                ..self.node(&junction.id, kind)
            };
            self.add_node(&junction.id, node, junction.heat, None);
        }
        for mass in &spec.masses {
            let node = Node {
                temperature: self.temperature(mass.temperature),
                capacity: mass.capacity.si(),
                loss: mass.loss.si(),
                ..self.node(&mass.id, NodeKind::Mass)
            };
            self.add_node(&mass.id, node, mass.heat, mass.pos);
        }
        for supply in &spec.supplies {
            let pressure = supply.pressure.map(|value| self.loader.operand(value, Dimension::Pressure));
            let temperature =
                supply.temperature.map(|value| self.loader.operand(value, Dimension::Temperature));
            let mut node =
                Node { elevation: supply.elevation.0, ..self.node(&supply.id, NodeKind::Boundary) };
            if let Some(Operand::Constant(temperature)) = temperature {
                node.temperature = temperature;
            }
            let node = self.add_node(&supply.id, node, None, None);
            self.drives.supplies.push(Supply { node, pressure, temperature });
        }
    }

    fn add_tank(&mut self, tank: &TankSpec) -> usize {
        let (id, level, height) = (&tank.id, tank.level.si(), tank.height.si());
        if level > height {
            let message = format!("the level of tank `{id}`, {level} m, is above its height of {height} m");
            self.loader.report(
                Diagnostic::error(message).at(tank.level.span).help("lower `level`, or raise `height`"),
            );
        }
        let node = Node {
            elevation: tank.elevation.0,
            temperature: self.temperature(tank.temperature),
            capacity: tank.capacity.si(),
            loss: tank.loss.si(),
            ..self.node(id, NodeKind::Tank { area: tank.area.si(), height, level })
        };
        let boiling_point = self.network.liquid.boiling_point;
        if let Some(given) = tank.temperature.filter(|given| given.0 > boiling_point) {
            let message =
                format!("tank `{id}` starts at {} °C, but its liquid boils at {boiling_point} °C", given.0);
            let problem = Diagnostic::error(message).at(given.span);
            self.loader.report(problem.help("temperatures are in °C; `liquid` sets another `boiling_point`"));
        }
        self.add_node(id, node, tank.heat, tank.pos)
    }

    fn temperature(&mut self, given: Option<Spanned<Temperature>>) -> f64 {
        if let Some(given) = given.filter(|given| given.0 < twinstep_process::ABSOLUTE_ZERO) {
            let problem =
                Diagnostic::error(format!("a temperature of {} °C is below absolute zero", given.0));
            self.loader.report(problem.at(given.span).help("use -273.15 or more"));
        }
        given.map_or(self.drives.start_ambient, |given| given.0)
    }

    fn add_branches(&mut self, spec: &Spec) {
        for valve in &spec.valves {
            let trim = match valve.trim {
                TrimSpec::Linear => Trim::Linear,
                TrimSpec::EqualPercentage => Trim::EqualPercentage,
                TrimSpec::QuickOpening => Trim::QuickOpening,
            };
            if !KVS.contains(&valve.kv.si()) {
                let problem = Diagnostic::error(format!("valve `{}` has a `kv` out of range", valve.id));
                self.loader.report(problem.at(valve.kv.span).help("use 1e-9 to 1e9 m³/h"));
            }
            let device = Device::Valve { kv: valve.kv.si(), trim };
            let branch =
                self.add_branch(&valve.id, [&valve.from, &valve.to], valve.elevation, device, valve.opening);
            branch.one_way |= valve.check;
            branch.travel_time = valve.travel_time.si();
        }
        for pump in &spec.pumps {
            let device = Device::Pump { head: pump.head.si(), flow: pump.flow.si() };
            let branch =
                self.add_branch(&pump.id, [&pump.from, &pump.to], pump.elevation, device, pump.speed);
            branch.one_way = true;
            branch.travel_time = pump.ramp_time.si();
        }
        for pipe in &spec.pipes {
            let device = Device::Pipe {
                length: pipe.length.si(),
                diameter: pipe.diameter.si(),
                friction: pipe.friction.map_or(0.02, Quantity::si),
                fittings: pipe.fittings.si(),
            };
            self.add_branch(&pipe.id, [&pipe.from, &pipe.to], pipe.elevation, device, None);
        }
    }

    fn add_branch(
        &mut self,
        id: &Id,
        ends: [&Option<Id>; 2],
        elevation: Option<Spanned<Length>>,
        device: Device,
        setting: Option<Spanned<OperandSpec>>,
    ) -> &mut Branch {
        let index = self.network.branches.len();
        self.ids.declare(id, Item::Branch(index as u32), self.loader);
        if let (Some(elevation), [Some(_), Some(_)]) = (elevation, ends) {
            let problem =
                Diagnostic::error(format!("`{id}` has an `elevation` but no open end")).at(elevation.span);
            self.loader.report(problem.help("give it to the tank, junction or supply"));
        }
        let open_air = elevation.map_or(OPEN_AIR, |elevation| self.add_open_air(elevation.si()));
        let [from, to] = ends.map(|end| end.as_ref().map_or(Some(open_air), |end| self.wet_node(end)));
        if let (Some(end), true) = (ends[1], from.is_some() && from == to) {
            let problem = Diagnostic::error(format!("`{id}` runs from `{end}` to itself")).at(end.span);
            self.loader.report(problem.help("name another end, or leave `to` out for an open drain"));
        }
        let is_nozzle = |node: Option<usize>| {
            self.nozzles.binary_search_by_key(&node, |nozzle| Some(nozzle.node)).is_ok()
        };
        let one_way = is_nozzle(to);
        if let (Some(end), true) = (ends[0], is_nozzle(from)) {
            let problem =
                Diagnostic::error(format!("`{id}` cannot draw from the nozzle `{end}`")).at(end.span);
            self.loader.report(problem.help("a nozzle is an outlet: name it under `to`"));
        }
        if let Some(setting) = setting {
            let setting = self.share(id, setting);
            self.drives.settings.push((index, setting));
        }
        let (from, to) = (from.unwrap_or(OPEN_AIR), to.unwrap_or(OPEN_AIR));
        self.network.branches.push(Branch {
            id: id.value.clone(),
            from,
            to,
            device,
            one_way,
            travel_time: 0.0,
        });
        &mut self.network.branches[index]
    }

    fn wet_node(&mut self, id: &Id) -> Option<usize> {
        let node = *self.nodes.find(id, self.loader)?;
        if self.network.nodes[node].kind == NodeKind::Mass {
            let problem = Diagnostic::error(format!("`{id}` is a thermal mass, so no liquid can reach it"));
            self.loader.report(problem.at(id.span).help("join it to a tank under `exchangers`"));
        }
        Some(node)
    }

    /// A value from 0 to 1. One that varies saturates there, as an actuator does.
    fn share(&mut self, owner: &Id, value: Spanned<OperandSpec>) -> Operand {
        let operand = self.loader.operand(value.value, Dimension::Ratio);
        if let Operand::Constant(share) = operand
            && !(0.0..=1.0).contains(&share)
        {
            let problem = Diagnostic::error(format!("{share} is out of range for `{owner}`")).at(value.span);
            self.loader.report(problem.help("use a value from 0 to 1, or a percentage such as `50%`"));
        }
        operand
    }

    fn add_heat(&mut self, spec: &Spec) {
        for (index, heater) in spec.heaters.iter().enumerate() {
            self.ids.declare(&heater.id, Item::Heater(index as u32), self.loader);
            let node = self.nodes.find(&heater.inside, self.loader).copied();
            if node.is_some_and(|node| self.network.nodes[node].kind == NodeKind::Boundary) {
                let problem = Diagnostic::error(format!(
                    "no heater can warm `{}`, which holds no liquid",
                    heater.inside
                ));
                self.loader
                    .report(problem.at(heater.inside.span).help("put it in a tank, a junction or a mass"));
            }
            let drive = heater.drive.map_or(Operand::Constant(1.0), |drive| self.share(&heater.id, drive));
            self.drives.heaters.push(Heater { node: node.unwrap_or(OPEN_AIR), power: heater.power.0, drive });
        }
        for (index, exchanger) in spec.exchangers.iter().enumerate() {
            self.ids.declare(&exchanger.id, Item::Exchanger(index as u32), self.loader);
            let [a, b] = [&exchanger.a, &exchanger.b]
                .map(|id| self.nodes.find(id, self.loader).map_or(OPEN_AIR, |&node| node));
            if a == b && a != OPEN_AIR {
                let problem =
                    Diagnostic::error(format!("`{}` joins `{}` to itself", exchanger.id, exchanger.b));
                self.loader.report(problem.at(exchanger.b.span).help("name two different things"));
            }
            self.network.exchangers.push(Exchanger { a, b, conductance: exchanger.conductance.si() });
        }
    }
}

fn liquid(spec: &LiquidSpec) -> Liquid {
    let water = Liquid::default();
    Liquid {
        density: spec.density.map_or(water.density, Quantity::si),
        specific_heat: spec.specific_heat.map_or(water.specific_heat, Quantity::si),
        boiling_point: spec.boiling_point.map_or(water.boiling_point, Quantity::si),
        latent_heat: spec.latent_heat.map_or(water.latent_heat, Quantity::si),
    }
}
