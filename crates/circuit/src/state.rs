//! Everything about a circuit that changes, and the ways to change it from outside.

use serde::{Deserialize, Serialize};
use twinstep_base::Time;

use crate::devices::{Anchors, Position, Tangent};
use crate::solver::Pace;
use crate::stride::{Stride, seconds};
use crate::waveform::Piece;
use crate::{Comparator, Meter, Model, Port, Rotor, Source, Valve, Winding};

/// Integrals over time since a meter was last taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// Of the value: coulombs, for a current.
    pub integral: f64,
    /// Of its square: joules per ohm, for a current.
    pub square_integral: f64,
}

/// What one volt less of EMF in a winding would have done since this was last taken, given what the rest
/// of the circuit let through. It is zero while the winding is open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Response {
    /// More amperes by now.
    pub current: f64,
    /// More coulombs so far.
    pub charge: f64,
}

/// The way that a winding's current takes through the circuit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Loop {
    /// All the way round, in this stride.
    pub ohms: f64,
    pub response: Response,
    /// It waits for the next step.
    pub added_current: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub(crate) now: Time,
    pub(crate) stride: Stride,
    /// Each equation's `dq/dt` at the full length of the stride.
    pub(crate) rates: Vec<f64>,
    /// Something has changed at `now`, so the stride ends there and the next begins afresh.
    pub(crate) is_cut: bool,
    pub(crate) tangents: Vec<Tangent>,
    pub(crate) anchors: Anchors,
    pub(crate) pieces: Vec<Piece>,
    /// The earliest end of `pieces`.
    pub(crate) next_corner: Time,
    pub(crate) comparators: Vec<bool>,
    pub(crate) readings: Vec<Reading>,
    pub(crate) loops: Vec<Loop>,
    /// Up to when `readings` and the responses are summed.
    pub(crate) metered_until: Time,
    pub(crate) pace: Pace,
    /// The order of elimination decides the rounding, so it belongs to the state.
    pub(crate) pivots: Vec<crate::sparse::Position>,
    /// Changes made at `now`. They wait, so that reading gives the same before and after them.
    pub(crate) changes: Vec<Change>,
    /// Where the change to each tangent, source and switch is in `changes`.
    pub(crate) waiting: Vec<Option<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Change {
    Tangent(usize, Tangent),
    Source(usize, f64),
    Valve(usize, bool),
}

impl State {
    /// Set the ports, and then call [`Solver::start`](crate::Solver::start).
    pub fn new(model: &Model) -> State {
        let zeros = vec![0.0; model.unknowns.len()];
        let points = [zeros.clone(), zeros.clone(), zeros.clone()];
        State {
            now: Time::ZERO,
            stride: Stride { x: points.clone(), q: points, ..Stride::default() },
            rates: zeros,
            is_cut: true,
            tangents: model.first_tangents.clone(),
            anchors: Anchors::new(&model.devices),
            pieces: model
                .sources
                .iter()
                .map(|source| Piece::flat(source.1.first_value(), Time::ZERO))
                .collect(),
            next_corner: Time::ZERO,
            comparators: vec![false; model.devices.comparators.len()],
            readings: vec![Reading::default(); model.meters.len()],
            loops: vec![Loop::default(); model.windings.len()],
            metered_until: Time::ZERO,
            pace: Pace::new(model),
            pivots: vec![],
            changes: vec![],
            waiting: vec![
                None;
                model.first_tangents.len() + model.sources.len() + model.devices.switches.len()
            ],
        }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    pub fn is_high(&self, comparator: Comparator) -> bool {
        self.comparators[comparator.0]
    }

    /// From now on the port's current is `siemens` times its voltage, plus `amperes`.
    pub fn set_port(&mut self, port: Port, siemens: f64, amperes: f64) {
        self.set_tangent(
            port.tangent,
            Tangent { conductance: siemens, current: amperes, ..Tangent::default() },
        );
    }

    /// From now on the winding's voltage is `emf + ohms i + d(henries i)/dt`.
    pub fn set_winding(&mut self, winding: Winding, ohms: f64, henries: f64, emf: f64) {
        let tangent = Tangent { conductance: -ohms, current: -emf, capacitance: -henries, charge: 0.0 };
        self.set_tangent(winding.tangent, tangent);
    }

    /// Changes the winding's current at once.
    pub fn add_current(&mut self, winding: Winding, amperes: f64) {
        self.loops[winding.index].added_current += amperes;
        self.is_cut |= amperes != 0.0;
    }

    /// Frees a rotor. `farads` must stay the same from then on.
    pub fn set_rotor(&mut self, rotor: Rotor, farads: f64, load_amperes: f64) {
        self.set_tangent(
            rotor.tangent,
            Tangent { capacitance: farads, current: load_amperes, ..Tangent::default() },
        );
    }

    pub fn set_valve(&mut self, valve: Valve, is_enabled: bool) {
        let is_so = (self.anchors.switches[valve.0] != Position::Disabled) == is_enabled;
        self.change(
            self.tangents.len() + self.pieces.len() + valve.0,
            Change::Valve(valve.0, is_enabled),
            is_so,
        );
    }

    /// From now on the source holds `value`.
    pub fn set_source(&mut self, source: Source, value: f64) {
        let is_so = self.pieces[source.0] == Piece::flat(value, Time::NEVER);
        self.change(self.tangents.len() + source.0, Change::Source(source.0, value), is_so);
    }

    /// Whether anything has been set since the last solution.
    pub fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }

    /// Tells the solver that a [`Laws`](crate::Laws) function gives other answers from now on.
    pub fn laws_changed(&mut self) {
        self.is_cut = true;
    }

    fn set_tangent(&mut self, index: usize, tangent: Tangent) {
        self.change(index, Change::Tangent(index, tangent), self.tangents[index] == tangent);
    }

    fn change(&mut self, target: usize, change: Change, is_so_already: bool) {
        if let Some(place) = self.waiting[target] {
            self.changes[place as usize] = change;
        } else if !is_so_already {
            self.waiting[target] = Some(self.changes.len() as u32);
            self.changes.push(change);
            self.is_cut = true;
        }
    }

    /// Call it with the stride restarted at `now`.
    pub(crate) fn apply_changes(&mut self, model: &Model) {
        let first_source = self.tangents.len();
        for change in self.changes.drain(..) {
            match change {
                Change::Tangent(index, tangent) => {
                    (self.tangents[index], self.waiting[index]) = (tangent, None)
                }
                Change::Source(index, value) => {
                    (self.pieces[index], self.waiting[first_source + index]) =
                        (Piece::flat(value, Time::NEVER), None);
                }
                Change::Valve(index, is_enabled) => {
                    let switch = &model.devices.switches[index];
                    self.anchors.switches[index] = if is_enabled { Position::On } else { Position::Disabled };
                    self.tangents[switch.tangent] = switch.line(is_enabled);
                    self.waiting[first_source + self.pieces.len() + index] = None;
                }
            }
        }
        for ((winding, _), own) in model.windings.iter().zip(&mut self.loops) {
            let added = std::mem::take(&mut own.added_current);
            self.stride.q[0][winding.branch.index()] += self.tangents[winding.tangent].capacitance * added;
        }
    }

    /// Reads a meter and starts it again.
    pub fn take_reading(&mut self, model: &Model, meter: Meter) -> Reading {
        self.run_meters(model);
        std::mem::take(&mut self.readings[meter.0])
    }

    pub fn take_response(&mut self, model: &Model, winding: Winding) -> Response {
        self.run_meters(model);
        std::mem::take(&mut self.loops[winding.index].response)
    }

    pub(crate) fn run_meters(&mut self, model: &Model) {
        let since = std::mem::replace(&mut self.metered_until, self.now);
        if since == self.now || model.meters.is_empty() && model.windings.is_empty() {
            return;
        }
        let (from, to) = (self.stride.fraction(since), self.stride.fraction(self.now));
        let elapsed = seconds(self.now - since);
        for (index, probe) in model.meters.iter().enumerate() {
            let value = self.course(model, *probe).parabola;
            let (first, middle, last) = (value.at(from), value.at(0.5 * (from + to)), value.at(to));
            // Simpson's rule.
            let reading = &mut self.readings[index];
            reading.integral += elapsed * (1.0 / 6.0) * (first + 4.0 * middle + last);
            if probe.carries_charge() {
                // The charge that the step moved, so that none is made or lost between a source and a motor.
                reading.integral += (value.excess(to) - value.excess(from)) * seconds(self.stride.length);
            }
            reading.square_integral +=
                elapsed * (1.0 / 6.0) * (first * first + 4.0 * middle * middle + last * last);
        }
        for ((winding, _), Loop { response, ohms, .. }) in model.windings.iter().zip(&mut self.loops) {
            // L ds/dt = 1 - R s, with e^-x taken as 1 / (1 + x + x²/2), which never rings.
            let (henries, drop) = (-self.tangents[winding.tangent].capacitance, *ohms * elapsed);
            let gap = (1.0 - *ohms * response.current) * elapsed;
            let scale = gap / (henries * (henries + drop) + 0.5 * drop * drop);
            response.charge += elapsed * (response.current + 0.5 * scale * (henries + drop));
            response.current += scale * (henries + 0.5 * drop);
        }
    }
}
