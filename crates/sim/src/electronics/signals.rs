//! The signals of the circuit and the parts.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use twinstep_base::{Kind, Time};
use twinstep_circuit::{self as circuit, Course, Label, Net, Source, Waveform};

use super::pins::{Claim, Pins, Target};
use super::{Model, State};
use crate::parts::{Part, dispatch};
use crate::signals::{Domain, Offer};
use crate::yaml::Spanned;
use crate::{Report, state};

/// Places in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Probe {
    One(u32),
    /// `v(a,b)`
    Difference(u32, u32),
}

#[derive(Clone, Copy)]
pub(super) enum Origin {
    Circuit(circuit::Probe),
    /// It reads as the probe, and setting it sets the source.
    Source(Source, circuit::Probe),
    Wire(usize),
    /// A part, and its key for the signal.
    Part(usize, u32),
}

struct Entry {
    name: String,
    origin: Origin,
    kind: Kind,
    is_settable: bool,
}

/// By name in lower case, with the further names of nets.
#[derive(Default)]
pub(super) struct Table(IndexMap<String, Entry>, circuit::Synonyms);

/// `net`, of `v(net)`.
fn inside(name: &str, letter: char) -> Option<&str> {
    let rest = name.strip_prefix([letter, letter.to_ascii_uppercase()])?;
    Some(rest.trim().strip_prefix('(')?.strip_suffix(')')?.trim())
}

impl Table {
    /// The first of a name stands.
    pub fn add(&mut self, name: String, origin: Origin, kind: Kind, is_settable: bool) {
        self.0.entry(name.to_lowercase()).or_insert(Entry { name, origin, kind, is_settable });
    }

    /// Makes each source settable, and each net that the scene writes to.
    pub fn add_sources(
        &mut self,
        sources: Vec<(String, Source, Option<Net>)>,
        written: &[&Spanned<String>],
        claims: &[Claim],
        builder: &mut circuit::Builder,
    ) {
        let mut drivers = IndexMap::new();
        for (name, source, net) in sources {
            self.add(format!("{name}.value"), Origin::Source(source, source.value()), Kind::Real, true);
            drivers.extend(net.map(|net| (net, source)));
        }
        for (name, span) in written.iter().filter_map(|signal| Some((inside(signal, 'v')?, signal.span))) {
            if builder.find_net(name).is_some()
                || claims
                    .iter()
                    .any(|claim| matches!(&claim.net, Target::Named(net) if net.eq_ignore_ascii_case(name)))
            {
                let (net, label) =
                    (builder.net(name), Label { name: format!("v({name})"), span: Some(span) });
                let add = || builder.voltage_source(&label, [net, Net::GROUND], Waveform::Constant(0.0)).0;
                drivers.entry(net).or_insert_with(add);
            }
        }
        for (name, net) in builder.nets() {
            let probe = circuit::Probe::voltage(net, Net::GROUND);
            let origin =
                drivers.get(&net).map_or(Origin::Circuit(probe), |&source| Origin::Source(source, probe));
            self.add(format!("v({name})"), origin, Kind::Real, matches!(origin, Origin::Source(..)));
        }
    }

    pub fn add_nets(&mut self, builder: &circuit::Builder, pins: &Pins) {
        self.1 = builder.synonyms.clone();
        for (wire, (name, _)) in pins.wires.values().enumerate() {
            self.add(format!("v({name})"), Origin::Wire(wire), Kind::Real, false);
        }
        for (name, probe) in builder.currents() {
            self.add(format!("i({name})"), Origin::Circuit(probe), Kind::Real, false);
        }
    }

    pub fn origin(&self, index: u32) -> Origin {
        self.0[index as usize].origin
    }

    fn index(&self, key: &str) -> Option<u32> {
        self.0.get_index_of(key).map(|index| index as u32)
    }

    fn find(&self, name: &str) -> Option<Probe> {
        let key = name.to_lowercase();
        let net = |net: &str| self.index(&format!("v({})", self.1.resolve(net.trim()).to_lowercase()));
        if let Some(index) = self.index(&key) {
            return Some(Probe::One(index));
        }
        match (inside(&key, 'v').map(|nets| nets.split_once(',').ok_or(nets)), inside(&key, 'i')) {
            (Some(Ok((plus, minus))), _) => Some(Probe::Difference(net(plus)?, net(minus)?)),
            (Some(Err(only)), _) => net(only).map(Probe::One),
            // Within a subcircuit, ngspice writes the element's letter first: `v.x1.vsense`.
            (_, Some(element)) => {
                let current = |element: &str| self.index(&format!("i({element})"));
                current(element).or_else(|| current(element.get(1..)?.strip_prefix('.')?)).map(Probe::One)
            }
            _ => None,
        }
    }
}

impl Model {
    /// What a signal does from the last event to the next.
    pub(super) fn course(&self, state: &State, index: u32) -> Course {
        match self.signals.origin(index) {
            Origin::Circuit(probe) | Origin::Source(_, probe) => state.circuit.course(&self.circuit, probe),
            Origin::Wire(wire) => Course::level(state.pins.wire_volts[wire]),
            Origin::Part(part, key) => {
                Course::level(dispatch!(&self.parts[part].part, &state.parts[part], |part, state| part
                    .read(state, key)))
            }
        }
    }
}

impl Probe {
    pub(super) fn value(self, of: impl Fn(u32) -> f64) -> f64 {
        match self {
            Probe::One(index) => of(index),
            Probe::Difference(plus, minus) => of(plus) - of(minus),
        }
    }
}

impl Domain for Model {
    type Probe = Probe;

    fn period(&self) -> Option<Time> {
        self.period
    }

    fn find(&self, name: &str) -> Option<Offer<Probe>> {
        let probe = self.signals.find(name)?;
        let Probe::One(index) = probe else {
            return Some(Offer { probe, kind: Kind::Real, is_settable: false });
        };
        let Entry { kind, is_settable, .. } = self.signals.0[index as usize];
        Some(Offer { probe, kind, is_settable })
    }

    fn names(&self) -> Vec<String> {
        let shown = self.signals.0.iter().filter(|(key, _)| *key != "v(0)" && *key != "v(gnd)");
        shown.map(|(_, entry)| entry.name.clone()).collect()
    }

    fn read(&self, state: &state::State, probe: Probe) -> f64 {
        probe.value(|index| self.course(&state.electronics, index).at(state.electronics.circuit.now()))
    }

    fn write(&self, state: &mut state::State, probe: Probe, value: f64) {
        let (Probe::One(index), state) = (probe, &mut state.electronics) else { return };
        match self.signals.origin(index) {
            Origin::Source(source, _) => state.circuit.set_source(source, value),
            Origin::Part(part, key) => {
                dispatch!(&self.parts[part].part, &mut state.parts[part], |part, state| part
                    .write(state, key, value));
            }
            Origin::Circuit(_) | Origin::Wire(_) => {}
        }
    }

    fn report(&self, state: &state::State, report: &mut Report) {
        for (placed, state) in self.parts.iter().zip(&state.electronics.parts) {
            dispatch!(&placed.part, state, |part, state| part.report(state, &placed.id, report));
        }
        let line = |(part, time, message): &(usize, Time, String)| {
            format!("`{}` at {time}: {message}", self.parts[*part].id)
        };
        report.warnings.extend(state.electronics.warnings.iter().map(line));
    }
}
