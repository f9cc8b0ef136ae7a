//! The Gummel-Poon bipolar transistor.

use std::f64::consts::PI;

use twinstep_base::math;

use super::junction::{self, Anchor, Depletion, Exponential};
use super::{Sloped, Tangent};
use crate::builder::{Term, across};
use crate::probe::Quantity;
use crate::topology::Path;
use crate::{Builder, Label, Net, Probe};

/// The parameters of `.model NAME NPN`, under their SPICE names. A voltage or current of 0 turns its effect off.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BjtModel {
    pub is_pnp: bool,
    pub is: f64,
    pub bf: f64,
    pub br: f64,
    pub nf: f64,
    pub nr: f64,
    pub vaf: f64,
    pub var: f64,
    pub ikf: f64,
    pub ikr: f64,
    pub nkf: f64,
    pub ise: f64,
    pub isc: f64,
    pub ne: f64,
    pub nc: f64,
    pub rb: f64,
    /// Negative stands for `rb`.
    pub rbm: f64,
    pub irb: f64,
    pub rc: f64,
    pub re: f64,
    pub cje: f64,
    pub vje: f64,
    pub mje: f64,
    pub cjc: f64,
    pub vjc: f64,
    pub mjc: f64,
    pub xcjc: f64,
    pub cjs: f64,
    pub vjs: f64,
    pub mjs: f64,
    pub fc: f64,
    pub tf: f64,
    pub xtf: f64,
    pub vtf: f64,
    pub itf: f64,
    pub tr: f64,
    pub eg: f64,
    pub xti: f64,
    pub xtb: f64,
    pub tnom: f64,
}

/// One of the two junctions.
#[derive(Clone, Debug)]
struct Side {
    /// From its p side to its n side.
    nets: [Net; 2],
    ideal: Exponential,
    leakage: Exponential,
    per_beta: f64,
    per_early: f64,
    per_knee: f64,
    depletion: Depletion,
    transit_time: f64,
}

#[derive(Clone, Debug)]
pub struct Bjt {
    pub collector: Net,
    pub base: Net,
    sign: f64,
    /// The emitter's, then the collector's.
    sides: [Side; 2],
    /// Each junction, the transport current by each junction's voltage, and the emitter's charge by the collector's.
    first_tangent: usize,
    /// The tangent of a base resistance that falls with current.
    base_tangent: Option<usize>,
    model: BjtModel,
    area: f64,
    gmin: f64,
}

/// The transistor at one pair of junction voltages.
struct Point {
    junctions: [(Sloped, Sloped); 2],
    transport: f64,
    transport_slopes: [f64; 2],
    cross_capacitance: f64,
    base_charge: f64,
}

fn reciprocal(value: f64) -> f64 {
    if value == 0.0 { 0.0 } else { 1.0 / value }
}

impl Builder {
    /// `nets` are the collector, base, emitter and substrate. The probe reads the collector.
    pub(crate) fn bjt(&mut self, label: &Label, nets: [Net; 4], model: &BjtModel, area: f64) -> Probe {
        let (m, celsius) = (model, self.settings.temperature);
        let thermal = junction::thermal_voltage(celsius);
        let growth = junction::saturation_growth(m.eg, m.xti, m.tnom, celsius);
        let beta_growth = math::pow(junction::kelvin(celsius) / junction::kelvin(m.tnom), m.xtb);
        let layer =
            |farads: f64, vj, mj, fc| Depletion::new(farads * area, vj, mj, fc).warmed(m.tnom, celsius);
        let orient = |[p, n]: [Net; 2]| if m.is_pnp { [n, p] } else { [p, n] };
        let is_modulated = m.rb > 0.0 && m.rbm >= 0.0 && m.rbm != m.rb;
        let collector = self.behind(label, nets[0], m.rc / area);
        let base = self.behind(label, nets[1], if is_modulated { f64::INFINITY } else { m.rb / area });
        let emitter = self.behind(label, nets[2], m.re / area);
        let side = |net,
                    n: f64,
                    (leak, leak_n): (f64, f64),
                    beta: f64,
                    early,
                    knee: f64,
                    depletion,
                    transit_time| Side {
            nets: orient([base, net]),
            ideal: Exponential::new(m.is * area * math::exp(growth), n * thermal),
            leakage: Exponential::new(
                leak * area * math::exp(growth / leak_n) / beta_growth,
                leak_n * thermal,
            ),
            per_beta: 1.0 / (beta * beta_growth),
            per_early: reciprocal(early),
            per_knee: reciprocal(knee * area),
            depletion,
            transit_time,
        };
        let sides = [
            side(emitter, m.nf, (m.ise, m.ne), m.bf, m.vaf, m.ikf, layer(m.cje, m.vje, m.mje, m.fc), m.tf),
            side(
                collector,
                m.nr,
                (m.isc, m.nc),
                m.br,
                m.var,
                m.ikr,
                layer(m.cjc * m.xcjc, m.vjc, m.mjc, m.fc),
                m.tr,
            ),
        ];
        let outer = [
            ([nets[1], collector], layer(m.cjc * (1.0 - m.xcjc), m.vjc, m.mjc, m.fc)),
            (if m.is_pnp { [nets[3], base] } else { [nets[3], collector] }, layer(m.cjs, m.vjs, m.mjs, 0.0)),
        ];
        for (nets, depletion) in outer.into_iter().filter(|outer| outer.1.capacitance > 0.0) {
            let diode = self.junction(label, orient(nets), Exponential::new(0.0, thermal), depletion, 0.0);
            self.devices.diodes.push(diode);
        }
        let first_tangent = self.varying.len();
        for side in &sides {
            self.link(label, side.nets, Path::Conducts);
            self.vary(Term::between(side.nets), side.depletion.capacitance > 0.0 || side.transit_time > 0.0);
        }
        for side in &sides {
            self.vary(Term { through: orient([collector, emitter]), control: side.nets }, false);
        }
        self.vary(Term { through: sides[0].nets, control: sides[1].nets }, m.tf > 0.0);
        let base_tangent = is_modulated.then(|| self.vary(Term::between([nets[1], base]), false));
        let (sign, gmin) = (if m.is_pnp { -1.0 } else { 1.0 }, self.settings.gmin);
        let model = model.clone();
        self.devices.bjts.push(Bjt {
            collector,
            base,
            sign,
            sides,
            first_tangent,
            base_tangent,
            model,
            area,
            gmin,
        });
        self.is_active = true;
        Probe::of(Quantity::Collector(self.devices.bjts.len() - 1))
    }
}

impl Bjt {
    fn evaluate(&self, volts: [f64; 2]) -> Point {
        let ([emitter, collector], m) = (&self.sides, &self.model);
        let (forward, reverse) = (emitter.ideal.at(volts[0]), collector.ideal.at(volts[1]));
        // The base charge: qb = q1 (1 + (1 + 4 q2)^nkf) / 2.
        let q1 = 1.0 / (1.0 - emitter.per_early * volts[1] - collector.per_early * volts[0]).max(1e-3);
        let injection =
            (1.0 + 4.0 * (emitter.per_knee * forward.0 + collector.per_knee * reverse.0)).max(1e-9);
        let power = if m.nkf == 0.5 { injection.sqrt() } else { math::pow(injection, m.nkf) };
        let qb = 0.5 * q1 * (1.0 + power);
        let (per_qb, by_injection) = (1.0 / qb, 2.0 * m.nkf * power / injection);
        let qb_slopes = [
            q1 * (qb * collector.per_early + by_injection * emitter.per_knee * forward.1),
            q1 * (qb * emitter.per_early + by_injection * collector.per_knee * reverse.1),
        ];
        let transport = (forward.0 - reverse.0) * per_qb;
        // The current whose transit the emitter's charge stands for, slowed at high current.
        let (mut in_transit, mut cross) = (forward, 0.0);
        if m.tf > 0.0 && volts[0] > 0.0 {
            let per_vtf = reciprocal(1.44 * m.vtf);
            let share = if m.itf > 0.0 { forward.0 / (forward.0 + m.itf * self.area) } else { 1.0 };
            let slowing =
                if m.xtf == 0.0 { 0.0 } else { m.xtf * share * share * math::exp(volts[1] * per_vtf) };
            let current = forward.0 * (1.0 + slowing) * per_qb;
            let slope = forward.1 * (1.0 + slowing * (3.0 - 2.0 * share)) - current * qb_slopes[0];
            in_transit = (current, slope * per_qb);
            cross = (forward.0 * slowing * per_vtf - current * qb_slopes[1]) * per_qb;
        }
        let junction = |side: &Side, volts: f64, ideal: Sloped, moving: Sloped| {
            let (leak, layer) = (side.leakage.at(volts), side.depletion.at(volts));
            (
                (
                    ideal.0 * side.per_beta + leak.0 + self.gmin * volts,
                    ideal.1 * side.per_beta + leak.1 + self.gmin,
                ),
                (layer.0 + side.transit_time * moving.0, layer.1 + side.transit_time * moving.1),
            )
        };
        Point {
            junctions: [
                junction(emitter, volts[0], forward, in_transit),
                junction(collector, volts[1], reverse, reverse),
            ],
            transport,
            transport_slopes: [
                (forward.1 - transport * qb_slopes[0]) * per_qb,
                (-reverse.1 - transport * qb_slopes[1]) * per_qb,
            ],
            cross_capacitance: m.tf * cross,
            base_charge: qb,
        }
    }

    fn volts(&self, x: &[f64]) -> [f64; 2] {
        [across(self.sides[0].nets, x), across(self.sides[1].nets, x)]
    }

    pub fn collector_flow(&self, x: &[f64]) -> (f64, f64) {
        let point = self.evaluate(self.volts(x));
        let (current, charge) = point.junctions[1];
        (self.sign * (point.transport - current.0), -self.sign * charge.0)
    }

    #[inline]
    pub(super) fn refresh(
        &self,
        x: &[f64],
        slack: f64,
        anchors: &mut [Anchor; 2],
        tangents: &mut [Tangent],
    ) -> bool {
        let volts = self.volts(x);
        let is_stale = !(anchors[0].holds(volts[0], slack) && anchors[1].holds(volts[1], slack));
        if is_stale {
            let limited = [0, 1].map(|side| self.sides[side].ideal.limit(volts[side], anchors[side].volts));
            self.anchor_at(limited, anchors, tangents);
        }
        is_stale
    }

    pub(super) fn prime(&self, anchors: &mut [Anchor; 2], tangents: &mut [Tangent]) {
        self.anchor_at([self.sides[0].ideal.knee, 0.0], anchors, tangents);
    }

    fn anchor_at(&self, volts: [f64; 2], anchors: &mut [Anchor; 2], tangents: &mut [Tangent]) {
        let point = self.evaluate(volts);
        let [(emitter_current, emitter_charge), (collector_current, collector_charge)] = point.junctions;
        tangents[self.first_tangent..][..5].copy_from_slice(&[
            Tangent::through(volts[0], emitter_current, emitter_charge),
            Tangent::through(volts[1], collector_current, collector_charge),
            Tangent::through(volts[0], (point.transport, point.transport_slopes[0]), (0.0, 0.0)),
            Tangent::through(volts[1], (0.0, point.transport_slopes[1]), (0.0, 0.0)),
            Tangent::through(volts[1], (0.0, 0.0), (0.0, point.cross_capacitance)),
        ]);
        if let Some(tangent) = self.base_tangent {
            tangents[tangent].conductance = self.area / self.base_resistance(&point);
        }
        for ((anchor, side), volts) in anchors.iter_mut().zip(&self.sides).zip(volts) {
            // The Early effect bends the curve too, if only a little.
            let reach = side.ideal.reach(volts).min(side.depletion.reach(volts)).min(0.5);
            let leak_reach = if side.leakage.saturation > 0.0 { side.leakage.reach(volts) } else { reach };
            *anchor = Anchor { volts, reach: reach.min(leak_reach) };
        }
    }

    fn base_resistance(&self, point: &Point) -> f64 {
        let m = &self.model;
        if m.irb == 0.0 {
            return m.rbm + (m.rb - m.rbm) / point.base_charge;
        }
        let crowding = ((point.junctions[0].0.0 + point.junctions[1].0.0) / (m.irb * self.area)).max(1e-9);
        let z = ((1.0 + 144.0 / (PI * PI) * crowding).sqrt() - 1.0) / (24.0 / (PI * PI) * crowding.sqrt());
        let tangent = math::tan(z);
        m.rbm + 3.0 * (m.rb - m.rbm) * (tangent - z) / (z * tangent * tangent)
    }
}
