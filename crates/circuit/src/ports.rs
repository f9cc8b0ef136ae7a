//! Elements through which the world outside the circuit drives it and reads it.

use crate::builder::{Term, alone};
use crate::devices::{Level, Position, Switch, Tangent};
use crate::probe::Quantity;
use crate::topology::Path;
use crate::{Builder, Label, Net, Probe, Waveform};

/// A blocking ideal diode still passes this, in siemens.
const BLOCKING: f64 = 1e-10;
/// Siemens across a rotor that cannot turn.
const LOCKED: f64 = 1e9;
/// Keeps rounding from turning an ideal element on and off for ever.
const DEAD_BAND: f64 = 1e-9;

/// A conductance with a current source beside it, both set from outside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Port {
    pub(crate) tangent: usize,
    pub(crate) control: [Net; 2],
}

/// Resistance, inductance and an EMF in series, all set from outside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Winding {
    pub(crate) index: usize,
    pub(crate) tangent: usize,
    pub(crate) branch: Net,
}

/// A rotor as its winding sees it: a capacitor, charged to the back-EMF and drained by the load.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rotor {
    pub(crate) tangent: usize,
    net: Net,
}

/// An ideal diode that conducts only while it is enabled, as a saturated transistor does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Valve(pub(crate) usize);

/// An independent source. Setting it replaces its waveform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Source(pub(crate) usize);

/// Stops the solver at the instant when a voltage passes a threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparator(pub(crate) usize);

/// Integrates a probe and its square over time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Meter(pub(crate) usize);

impl Port {
    pub fn voltage(self) -> Probe {
        Probe::voltage(self.control[0], self.control[1])
    }

    /// Into its first net.
    pub fn current(self) -> Probe {
        Probe::of(Quantity::Tangent(self.control, self.tangent))
    }
}

impl Rotor {
    pub fn emf(self) -> Probe {
        Probe::voltage(self.net, Net::GROUND)
    }
}

impl Source {
    /// Its volts or amperes.
    pub fn value(self) -> Probe {
        Probe::of(Quantity::Source(self.0))
    }
}

impl Winding {
    /// Into its first net.
    pub fn current(self) -> Probe {
        Probe::of(Quantity::Winding(self.branch, self.index))
    }

    /// Between these, a comparator or a law sees its current as a voltage.
    pub fn sense(self) -> [Net; 2] {
        alone(self.branch)
    }
}

impl Builder {
    /// Open until it is set.
    pub fn port(&mut self, label: &Label, nets: [Net; 2]) -> Port {
        self.controlled_port(label, nets, nets)
    }

    /// A port whose current follows the voltage across `control`.
    pub fn controlled_port(&mut self, label: &Label, through: [Net; 2], control: [Net; 2]) -> Port {
        self.attach(label, through);
        Port { tangent: self.vary(Term { through, control }, false), control }
    }

    pub(crate) fn attach(&mut self, label: &Label, nets: [Net; 2]) {
        self.link(label, nets, Path::Conducts);
        nets.iter().for_each(|&net| self.may_float(net));
    }

    /// Lets `net` be left open: a leak of 100 GΩ then holds it at ground.
    pub fn may_float(&mut self, net: Net) {
        self.unknowns[net.index()].leaks = true;
    }

    pub fn winding(&mut self, label: &Label, nets: [Net; 2], ohms: f64, henries: f64) -> Winding {
        self.attach(label, nets);
        let branch = self.branch(&label.name);
        self.connect_branch(branch, nets);
        let tangent = self.vary(Term::between(alone(branch)), true);
        self.varying[tangent].2 = Tangent { conductance: -ohms, capacitance: -henries, ..Tangent::default() };
        let winding = Winding { index: self.windings.len(), tangent, branch };
        self.windings.push((winding, None));
        winding
    }

    /// Adds an EMF that the winding's own current charges, as it speeds up a rotor. It starts locked.
    pub fn rotor(&mut self, winding: Winding) -> Rotor {
        let nets = alone(self.net_inside(&self.unknowns[winding.branch.index()].name.clone()));
        self.conductances.push((Term { through: nets, control: winding.sense() }, -1.0));
        self.conductances.push((Term { through: winding.sense(), control: nets }, -1.0));
        let rotor = Rotor { tangent: self.vary(Term::between(nets), true), net: nets[0] };
        self.varying[rotor.tangent].2.conductance = LOCKED;
        self.windings[winding.index].1 = Some(rotor);
        rotor
    }

    /// An ideal diode that starts disabled.
    pub fn valve(&mut self, label: &Label, nets: [Net; 2], volts: f64, ohms: f64) -> Valve {
        self.ideal_diode(label, nets, volts, ohms);
        let index = self.devices.switches.len() - 1;
        self.devices.switches[index].starts = Position::Disabled;
        Valve(index)
    }

    /// Adds a drop of `volts` that opposes the winding's current, and is in proportion to it below `knee` amperes.
    pub fn brushes(&mut self, winding: Winding, volts: f64, knee: f64) {
        self.conductances.push((Term::between(alone(winding.branch)), -volts / knee));
        self.resist_beyond(winding, knee, -volts / knee);
    }

    /// Adds `ohms` for what the winding carries beyond `knee` amperes, either way.
    pub fn resist_beyond(&mut self, winding: Winding, knee: f64, ohms: f64) {
        let row = alone(winding.branch);
        for nets in [row, [row[1], row[0]]] {
            let level = Level { control: nets, rises_at: knee + DEAD_BAND, falls_at: knee - DEAD_BAND };
            self.switch(Term::between(nets), level, [(0.0, 0.0), (-ohms, ohms * knee)], false);
        }
    }

    /// Blocks below `volts`, and has a resistance of `ohms` above.
    pub fn ideal_diode(&mut self, label: &Label, nets: [Net; 2], volts: f64, ohms: f64) -> Probe {
        self.link(label, nets, Path::Conducts);
        let level = Level { control: nets, rises_at: volts + DEAD_BAND, falls_at: volts - DEAD_BAND };
        let conducting = (1.0 / ohms + BLOCKING, -volts / ohms);
        self.switch(Term::between(nets), level, [(BLOCKING, 0.0), conducting], false)
    }

    /// `lines` are its conductance and current when off, and when on.
    pub(crate) fn switch(
        &mut self,
        term: Term,
        level: Level,
        lines: [(f64, f64); 2],
        starts_on: bool,
    ) -> Probe {
        let tangent = self.vary(term, false);
        let switch = Switch { level, tangent, lines, starts: Position::from(starts_on) };
        self.varying[tangent].2 = switch.line(starts_on);
        self.devices.switches.push(switch);
        Probe::of(Quantity::Tangent(term.control, tangent))
    }

    pub fn comparator(&mut self, control: [Net; 2], falls_at: f64, rises_at: f64) -> Comparator {
        self.devices.comparators.push(Level { control, rises_at, falls_at });
        Comparator(self.devices.comparators.len() - 1)
    }

    pub fn meter(&mut self, probe: Probe) -> Meter {
        self.meters.push(probe);
        Meter(self.meters.len() - 1)
    }

    pub fn voltage_source(&mut self, label: &Label, nets: [Net; 2], waveform: Waveform) -> (Source, Probe) {
        let branch = self.branch(&label.name);
        self.voltage_source_on(label, branch, nets, waveform)
    }

    pub(crate) fn voltage_source_on(
        &mut self,
        label: &Label,
        branch: Net,
        nets: [Net; 2],
        waveform: Waveform,
    ) -> (Source, Probe) {
        self.link(label, nets, Path::Source);
        self.sources.push(([Net::GROUND, branch], waveform));
        (Source(self.sources.len() - 1), self.connect_branch(branch, nets))
    }

    pub(crate) fn current_source(
        &mut self,
        label: &Label,
        nets: [Net; 2],
        waveform: Waveform,
    ) -> (Source, Probe) {
        self.link(label, nets, Path::Open);
        self.sources.push((nets, waveform));
        (Source(self.sources.len() - 1), Probe::of(Quantity::Source(self.sources.len() - 1)))
    }
}
