//! Collecting a circuit: its nets, and each element's terms in the equations.

use indexmap::IndexMap;
use twinstep_base::Span;

use crate::devices::{Devices, Tangent};
use crate::probe::{Probe, Quantity};
use crate::topology::{Link, Path};
use crate::{Rotor, Settings, Synonyms, Waveform, Winding};

/// A capacitor this large that is not grounded gets its own current. Otherwise, in a short step, its
/// conductance would round away the leaks that set the level of both its ends.
const LARGE_CAPACITANCE: f64 = 1e-6;
/// So does a resistor this small, and for the same reason.
const SMALL_RESISTANCE: f64 = 1e-5;

/// How the name of a net within an element starts.
pub(crate) const INSIDE: &str = "inside ";

/// One unknown of the circuit: the voltage of a net, or the current of a branch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Net(pub(crate) u32);

impl Net {
    pub const GROUND: Net = Net(0);

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[inline]
pub(crate) fn across([plus, minus]: [Net; 2], x: &[f64]) -> f64 {
    x[plus.index()] - x[minus.index()]
}

/// How messages refer to an element.
#[derive(Clone, Debug, Default)]
pub struct Label {
    pub name: String,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Unknown {
    pub name: String,
    pub is_current: bool,
    /// It holds energy: a net with capacitance, or the current of an inductor.
    pub is_state: bool,
    /// It can ring for many cycles, so its errors add up.
    pub rings: bool,
    /// Something outside the netlist is connected, and may let go of it.
    pub leaks: bool,
}

/// A flow from the first net of `through` to the second that depends on the voltage across `control`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub through: [Net; 2],
    pub control: [Net; 2],
}

impl Term {
    pub fn between(nets: [Net; 2]) -> Term {
        Term { through: nets, control: nets }
    }
}

/// The most that a varying term's tangent holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Holds {
    Slope,
    Current,
    Charge,
}

/// The pair that reads a branch's current, or writes its equation.
pub(crate) fn alone(branch: Net) -> [Net; 2] {
    [branch, Net::GROUND]
}

#[derive(Clone, Debug)]
pub struct Builder {
    pub settings: Settings,
    /// Fill it before any of its names is used.
    pub synonyms: Synonyms,
    pub(crate) unknowns: Vec<Unknown>,
    /// By lower-case name.
    pub(crate) nets: IndexMap<String, Net>,
    pub(crate) currents: Vec<(String, Probe)>,
    pub(crate) conductances: Vec<(Term, f64)>,
    /// With the voltage or current that each starts from under `uic`, if it has its own.
    pub(crate) capacitances: Vec<(Term, f64, Option<f64>)>,
    /// Terms that change during a run, what each holds, and how each starts.
    pub(crate) varying: Vec<(Term, Holds, Tangent)>,
    pub(crate) sources: Vec<([Net; 2], Waveform)>,
    pub(crate) devices: Devices,
    pub(crate) meters: Vec<Probe>,
    pub(crate) windings: Vec<(Winding, Option<Rotor>)>,
    pub(crate) initial_voltages: Vec<(Net, f64)>,
    /// Where the search for the operating point starts.
    pub(crate) guesses: Vec<(Net, f64)>,
    pub(crate) links: Vec<Link>,
    /// It has gain, so it may oscillate.
    pub(crate) is_active: bool,
}

impl Default for Builder {
    fn default() -> Builder {
        Builder {
            settings: Settings::default(),
            synonyms: Synonyms::default(),
            unknowns: vec![Unknown { name: "0".into(), ..Unknown::default() }],
            nets: IndexMap::from([("0".into(), Net::GROUND), ("gnd".into(), Net::GROUND)]),
            currents: vec![],
            conductances: vec![],
            capacitances: vec![],
            varying: vec![],
            sources: vec![],
            devices: Devices::default(),
            meters: vec![],
            windings: vec![],
            initial_voltages: vec![],
            guesses: vec![],
            links: vec![],
            is_active: false,
        }
    }
}

impl Builder {
    /// The net of this name, in any letter case. `0` and `gnd` are ground.
    pub fn net(&mut self, name: &str) -> Net {
        self.find_net(name).unwrap_or_else(|| {
            let name = self.synonyms.resolve(name).to_owned();
            let net = self.inner_net(&name);
            self.nets.insert(name.to_lowercase(), net);
            net
        })
    }

    pub fn find_net(&self, name: &str) -> Option<Net> {
        self.nets.get(&self.synonyms.resolve(name).to_lowercase()).copied()
    }

    /// Every name of every net, as it was first written.
    pub fn nets(&self) -> impl Iterator<Item = (&str, Net)> {
        self.nets.iter().map(|(key, &net)| {
            let written = &self.unknowns[net.index()].name;
            (if written.eq_ignore_ascii_case(key) { &**written } else { &**key }, net)
        })
    }

    /// The current into the first net of each element of the netlist.
    pub fn currents(&self) -> impl Iterator<Item = (&str, Probe)> {
        self.currents.iter().map(|(name, probe)| (&**name, *probe))
    }

    /// A new net that only messages can name.
    pub fn inner_net(&mut self, name: &str) -> Net {
        self.unknowns.push(Unknown { name: name.into(), ..Unknown::default() });
        Net(self.unknowns.len() as u32 - 1)
    }

    /// A new net within the element `name`.
    pub(crate) fn net_inside(&mut self, name: &str) -> Net {
        self.inner_net(&format!("{INSIDE}{name}"))
    }

    /// A new unknown for the current of the element `name`.
    pub(crate) fn branch(&mut self, name: &str) -> Net {
        let branch = self.inner_net(name);
        self.unknowns[branch.index()].is_current = true;
        branch
    }

    /// Lets `branch` flow between `nets`, and starts its equation with the voltage across them.
    pub(crate) fn connect_branch(&mut self, branch: Net, nets: [Net; 2]) -> Probe {
        self.conductances.push((Term { through: nets, control: alone(branch) }, 1.0));
        self.conductances.push((Term { through: alone(branch), control: nets }, 1.0));
        Probe::voltage(branch, Net::GROUND)
    }

    pub(crate) fn link(&mut self, label: &Label, nets: [Net; 2], path: Path) {
        self.links.push(Link { label: label.clone(), nets, path });
    }

    pub(crate) fn vary(&mut self, term: Term, stores: bool) -> usize {
        if stores {
            self.mark_state(term.control);
        }
        self.varying.push((term, if stores { Holds::Charge } else { Holds::Current }, Tangent::default()));
        self.varying.len() - 1
    }

    /// A further slope of a current whose offset another tangent holds.
    pub(crate) fn vary_slope(&mut self, term: Term) {
        self.varying.push((term, Holds::Slope, Tangent::default()));
    }

    pub(crate) fn store(&mut self, term: Term, capacitance: f64, initial: Option<f64>) {
        self.mark_state(term.control);
        self.capacitances.push((term, capacitance, initial));
    }

    fn mark_state(&mut self, nets: [Net; 2]) {
        nets.iter().for_each(|net| self.unknowns[net.index()].is_state = true);
    }

    /// Like every element, it returns a probe of the current into its first net.
    pub fn resistor(&mut self, label: &Label, nets: [Net; 2], ohms: f64) -> Probe {
        if ohms.abs() < SMALL_RESISTANCE {
            let branch = self.branch(&label.name);
            self.link(label, nets, if ohms == 0.0 { Path::Source } else { Path::Conducts });
            self.conductances.push((Term::between(alone(branch)), -ohms));
            return self.connect_branch(branch, nets);
        }
        self.link(label, nets, Path::Conducts);
        self.conductances.push((Term::between(nets), 1.0 / ohms));
        Probe::of(Quantity::Scaled(nets, 1.0 / ohms))
    }

    /// The net behind a series resistance, which is `net` itself if there is none.
    pub(crate) fn behind(&mut self, label: &Label, net: Net, ohms: f64) -> Net {
        if ohms == 0.0 {
            return net;
        }
        let inner = self.net_inside(&label.name);
        self.resistor(label, [net, inner], ohms);
        inner
    }

    pub fn capacitor(&mut self, label: &Label, nets: [Net; 2], farads: f64, initial: Option<f64>) -> Probe {
        self.link(label, nets, if farads == 0.0 { Path::Open } else { Path::Capacitor });
        if farads >= LARGE_CAPACITANCE && !nets.contains(&Net::GROUND) {
            let branch = self.branch(&label.name);
            self.conductances.push((Term { through: nets, control: alone(branch) }, 1.0));
            self.conductances.push((Term::between(alone(branch)), -1.0));
            self.store(Term { through: alone(branch), control: nets }, farads, initial);
            return Probe::voltage(branch, Net::GROUND);
        }
        self.store(Term::between(nets), farads, initial);
        Probe::of(Quantity::Capacitor(nets, farads))
    }

    /// `v = R i + L di/dt`, with `branch` as its current.
    pub(crate) fn inductor(&mut self, label: &Label, branch: Net, nets: [Net; 2], coil: Coil) -> Probe {
        self.link(label, nets, if coil.ohms == 0.0 { Path::Inductor } else { Path::Conducts });
        self.unknowns[branch.index()].rings = true;
        self.conductances.push((Term::between(alone(branch)), -coil.ohms));
        self.store(Term::between(alone(branch)), -coil.henries, coil.initial);
        self.connect_branch(branch, nets)
    }

    /// A current of `gain` times the voltage across `control`, or times a branch's current.
    pub(crate) fn controlled_current(&mut self, label: &Label, term: Term, gain: f64) -> Probe {
        let is_resistor = term.control == term.through || term.control == [term.through[1], term.through[0]];
        self.link(label, term.through, if is_resistor { Path::Conducts } else { Path::Open });
        self.is_active = true;
        self.conductances.push((term, gain));
        Probe::of(Quantity::Scaled(term.control, gain))
    }

    pub(crate) fn controlled_voltage(&mut self, label: &Label, branch: Net, term: Term, gain: f64) -> Probe {
        self.link(label, term.through, Path::Source);
        self.is_active = true;
        self.conductances.push((Term { through: alone(branch), control: term.control }, -gain));
        self.connect_branch(branch, term.through)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Coil {
    pub henries: f64,
    pub ohms: f64,
    pub initial: Option<f64>,
}
