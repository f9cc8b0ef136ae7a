//! What a script can declare, read and order. `api.js` is the other side, and knows the same places and verbs.

use serde::Deserialize;
use twinstep_base::Time;
use twinstep_circuit::{Meter, Port, Probe, Winding};
use twinstep_mech::{Motor, Spatial, Vec3};

use super::definition::Nets;
use crate::electronics::{Drive, Io, Joint, Lamp, Mount, Pin, Site, World};
use crate::parts::sensing::{Sight, lamplight};
use crate::yaml::Spanned;

/// The numbers that a script can read of one element.
pub(super) type Readings = [f64; 13];

const VOLTS: usize = 0;
const AMPERES: usize = 1;
const MEAN: usize = 2;
const MEAN_SQUARE: usize = 3;
const RESPONSE: usize = 4;
const IS_HIGH: usize = 2;

const WAKE_IN: usize = 1;
const WARN: usize = 2;
const ADD_CURRENT: usize = 3;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum Declaration {
    Port { through: [String; 2], control: [String; 2] },
    Winding { nets: [String; 2], ohms: f64, henries: f64 },
    Voltmeter { nets: [String; 2] },
    Threshold { nets: [String; 2], low: f64, high: f64 },
    Law { through: [String; 2], inputs: Vec<[String; 2]> },
    Pin { name: String, ground: Option<String>, low: f64, high: f64 },
    Joint { name: String },
    Body { name: Option<String> },
    Lamp { angle: f64 },
    Beam { length: f64, field: Option<String> },
    Field { name: String, otherwise: f64 },
    Light,
    Step { seconds: f64 },
}

pub(super) struct Order {
    pub element: usize,
    pub verb: usize,
    pub values: [f64; 6],
    pub text: String,
}

pub(super) enum Element {
    Port(Port, Probe, Meter),
    Winding(Winding, Probe, Meter),
    Voltmeter(Probe, Meter),
    Law(Probe),
    /// `None` if it is not wired.
    Pin(Option<Pin>),
    Joint(Joint),
    Body(Mount),
    Lamp(Lamp),
    Beam(Mount, f64, Option<String>),
    Field(Mount, String, f64),
    Light(Mount),
    Nothing,
}

impl Element {
    pub fn build(
        declaration: Declaration,
        index: usize,
        nets: &mut Nets,
        site: &mut Site,
    ) -> Option<Element> {
        let mut pair = |names: [String; 2], site: &mut Site| names.map(|name| nets.net(&name, site));
        let named = |value, site: &Site| Spanned { value, span: site.label.span.unwrap_or_default() };
        Some(match declaration {
            Declaration::Port { through, control } => {
                let (through, control) = (pair(through, site), pair(control, site));
                let port = site.circuit.controlled_port(&site.label, through, control);
                Element::Port(
                    port,
                    Probe::voltage(through[0], through[1]),
                    site.circuit.meter(port.current()),
                )
            }
            Declaration::Winding { nets, ohms, henries } => {
                let nets = pair(nets, site);
                let winding = site.circuit.winding(&site.label, nets, ohms, henries);
                Element::Winding(
                    winding,
                    Probe::voltage(nets[0], nets[1]),
                    site.circuit.meter(winding.current()),
                )
            }
            Declaration::Voltmeter { nets } => {
                let [plus, minus] = pair(nets, site);
                [plus, minus].into_iter().for_each(|net| site.circuit.may_float(net));
                Element::Voltmeter(
                    Probe::voltage(plus, minus),
                    site.circuit.meter(Probe::voltage(plus, minus)),
                )
            }
            Declaration::Threshold { nets, low, high } => {
                let nets = pair(nets, site);
                nets.into_iter().for_each(|net| site.circuit.may_float(net));
                Element::Pin(Some(site.watch_across(nets, low, high)))
            }
            Declaration::Law { through, inputs } => {
                let (through, inputs) =
                    (pair(through, site), inputs.into_iter().map(|nets| pair(nets, site)).collect());
                Element::Law(site.law(through, inputs, index))
            }
            Declaration::Pin { name, ground, low, high } => {
                site.ground(ground.as_deref().unwrap_or("0"));
                Element::Pin(site.pin(&name).map(|pin| site.watch(pin, low, high)))
            }
            Declaration::Joint { name } => {
                Element::Joint(site.own_joint(&name).unwrap_or_else(|| site.joint(&named(name, site))))
            }
            Declaration::Body { name: Some(name) } => Element::Body(site.body(&named(name, site))),
            Declaration::Body { name: None } => Element::Body(site.mount()),
            Declaration::Lamp { angle } => Element::Lamp(site.lamp(0.5 * angle)),
            Declaration::Beam { length, field } => Element::Beam(site.mount(), length.min(1e6), field),
            Declaration::Field { name, otherwise } => Element::Field(site.mount(), name, otherwise),
            Declaration::Light => Element::Light(site.mount()),
            Declaration::Step { seconds } => {
                site.needs_step(Time::from_seconds(seconds)?);
                Element::Nothing
            }
        })
    }

    pub fn is_pin(&self, pin: Pin) -> bool {
        matches!(self, Element::Pin(Some(own)) if *own == pin)
    }

    pub fn read_circuit(&self, readings: &mut Readings, io: &Io) {
        match *self {
            Element::Port(port, volts, _) => {
                (readings[VOLTS], readings[AMPERES]) = (io.read(volts), io.read(port.current()))
            }
            Element::Winding(coil, volts, _) => {
                (readings[VOLTS], readings[AMPERES]) = (io.read(volts), io.read(coil.current()))
            }
            Element::Voltmeter(volts, _) => readings[VOLTS] = io.read(volts),
            Element::Law(current) => readings[AMPERES] = io.read(current),
            Element::Pin(Some(pin)) => {
                (readings[VOLTS], readings[AMPERES], readings[IS_HIGH]) =
                    (io.volts(pin), io.amperes(pin), io.is_high(pin).into());
            }
            _ => {}
        }
    }

    pub fn read_meters(&self, readings: &mut Readings, seconds: f64, io: &mut Io) {
        if let Element::Port(.., meter) | Element::Winding(.., meter) | Element::Voltmeter(_, meter) = *self {
            let taken = io.take(meter);
            (readings[MEAN], readings[MEAN_SQUARE]) =
                (taken.integral / seconds, taken.square_integral / seconds);
        }
        if let Element::Winding(winding, ..) = *self {
            readings[RESPONSE] = io.take_response(winding).charge / seconds;
        }
    }

    pub fn read_world(&self, readings: &mut Readings, io: &Io, world: &World) {
        match self {
            Element::Joint(joint) => (readings[0], readings[1]) = world.motion(*joint),
            Element::Body(mount) => {
                let placement = world.placement(*mount);
                let vectors =
                    [placement.frame.translation, placement.motion.linear, placement.motion.angular];
                vectors
                    .iter()
                    .zip(readings.chunks_mut(3))
                    .for_each(|(vector, place)| vector.write_to_slice(place));
                placement.frame.rotation.write_to_slice(&mut readings[9..]);
            }
            Element::Beam(mount, length, field) => {
                let sight = Sight::from(*mount, world);
                let hit = sight.ray(Vec3::ZERO, Vec3::X, *length);
                readings[0] = hit.map_or(*length, |(distance, _)| distance);
                readings[1] = hit
                    .zip(field.as_ref())
                    .and_then(|((_, part), field)| sight.surface(part, field))
                    .unwrap_or(0.0);
            }
            Element::Field(mount, name, otherwise) => {
                readings[0] = Sight::from(*mount, world).field(name).unwrap_or(*otherwise)
            }
            Element::Light(mount) => readings[0] = lamplight(*mount, io, world),
            _ => {}
        }
    }
}

/// `world` is there only while bodies may be pushed.
pub(super) fn obey(order: Order, elements: &[Element], io: &mut Io, world: Option<&mut World>) {
    let [a, b, c, d, ..] = order.values;
    match (order.verb, elements.get(order.element), world) {
        (WAKE_IN, ..) => io.wake_at(io.now() + Time::from_seconds(a).unwrap_or(Time::NEVER)),
        (WARN, ..) => io.warn(&order.text),
        (ADD_CURRENT, Some(&Element::Winding(winding, ..)), _) => io.circuit.add_current(winding, a),
        (_, Some(&Element::Winding(winding, ..)), _) => io.circuit.set_winding(winding, a, b, c),
        (_, Some(&Element::Port(port, ..)), _) => io.circuit.set_port(port, a, b),
        (_, Some(&Element::Pin(Some(pin))), _) => io.drive(pin, Drive { up: a, down: 0.0, volts: b }),
        (_, Some(&Element::Lamp(lamp)), _) => io.shine(lamp, a),
        (_, Some(&Element::Joint(joint)), Some(world)) => {
            world.load(joint, Motor { effort: a, damping: b, inertia: c, friction: d });
        }
        (_, Some(&Element::Body(mount)), Some(world)) => {
            let [linear, angular] = [0, 3].map(|start| Vec3::from_slice(&order.values[start..]));
            world.push(mount, Spatial { angular, linear });
        }
        _ => {}
    }
}
