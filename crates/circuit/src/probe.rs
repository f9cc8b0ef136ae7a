//! Reading voltages and currents at any instant of the latest step.

use twinstep_base::Time;

use crate::builder::across;
use crate::stride::{Parabola, fraction, seconds};
use crate::{Model, Net, State};

/// A voltage or a current that can be read from a [`State`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probe {
    quantity: Quantity,
    sign: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Quantity {
    Scaled([Net; 2], f64),
    Capacitor([Net; 2], f64),
    /// The current of a term that is straight for the whole of a step.
    Tangent([Net; 2], usize),
    Winding(Net, usize),
    Source(usize),
    Diode(usize),
    Collector(usize),
    Drain(usize),
    Law(usize),
}

impl Probe {
    pub(crate) fn of(quantity: Quantity) -> Probe {
        Probe { quantity, sign: 1.0 }
    }

    /// Whether it is the current of a port or a winding, whose charge ends up in the circuit's capacitors.
    pub(crate) fn carries_charge(self) -> bool {
        matches!(self.quantity, Quantity::Tangent(..) | Quantity::Winding(..))
    }

    /// The same, counted the other way.
    pub fn reversed(self) -> Probe {
        Probe { sign: -self.sign, ..self }
    }

    pub fn voltage(plus: Net, minus: Net) -> Probe {
        Probe::of(Quantity::Scaled([plus, minus], 1.0))
    }

    /// Its course over the latest step, and that of the charge whose rate adds to it.
    #[inline]
    fn parabolas(self, model: &Model, state: &State) -> (Parabola, Option<Parabola>) {
        let x = &state.stride.x;
        let volts = |nets| [across(nets, &x[0]), across(nets, &x[1]), across(nets, &x[2])];
        let device = |flow: &dyn Fn(&[f64]) -> (f64, f64)| {
            let points = x.each_ref().map(|x| flow(x));
            (points.map(|point| point.0), Some(points.map(|point| point.1)))
        };
        let (values, charges) = match self.quantity {
            Quantity::Scaled(nets, gain) => (volts(nets).map(|v| gain * v), None),
            Quantity::Capacitor(nets, farads) => ([0.0; 3], Some(volts(nets).map(|v| farads * v))),
            Quantity::Tangent(nets, tangent) => {
                (volts(nets).map(|v| state.tangents[tangent].current_at(v)), None)
            }
            Quantity::Winding(branch, winding) => {
                (x.each_ref().map(|x| x[branch.index()] + state.loops[winding].added_current), None)
            }
            Quantity::Source(source) => {
                let (waveform, stride) = (&model.sources[source].1, &state.stride);
                let at =
                    |part| waveform.value(&state.pieces[source], stride.start, part * seconds(stride.length));
                ([0.0, crate::stride::INNER, 1.0].map(at), None)
            }
            Quantity::Diode(diode) => device(&|x| model.devices.diodes[diode].flow(x)),
            Quantity::Collector(bjt) => device(&|x| model.devices.bjts[bjt].collector_flow(x)),
            Quantity::Drain(mosfet) => device(&|x| (model.devices.channels[mosfet].drain_current(x), 0.0)),
            Quantity::Law(law) => device(&|x| (model.devices.laws[law].value(x, &state.tangents), 0.0)),
        };
        let signed = |points: [f64; 3]| Parabola::through(points.map(|value| self.sign * value));
        (signed(values), charges.map(signed))
    }
}

/// What a probe reads over one step.
#[derive(Clone, Copy, Debug)]
pub struct Course {
    start: Time,
    length: Time,
    pub(crate) parabola: Parabola,
}

impl Course {
    pub fn level(value: f64) -> Course {
        Course { start: Time::ZERO, length: Time::ZERO, parabola: Parabola::through([value; 3]) }
    }

    pub fn at(&self, time: Time) -> f64 {
        self.parabola.at(fraction(time - self.start, self.length))
    }
}

impl State {
    /// Over the latest step, which holds the time since the solver's last [`horizon`](crate::Solver::horizon).
    #[inline]
    pub fn course(&self, model: &Model, probe: Probe) -> Course {
        let (start, length) = (self.stride.start, self.stride.length);
        let parabola = match probe.parabolas(model, self) {
            (value, Some(charge)) if length > Time::ZERO => value.plus_rate_of(charge, seconds(length)),
            (value, _) => value,
        };
        Course { start, length, parabola }
    }

    /// The value now. A change made now shows once time has moved on.
    pub fn read(&self, model: &Model, probe: Probe) -> f64 {
        self.course(model, probe).at(self.now)
    }

    pub fn voltage(&self, net: Net) -> f64 {
        Parabola::through(self.stride.x.each_ref().map(|x| x[net.index()])).at(self.stride.fraction(self.now))
    }
}
