//! The level 1 (Shichman-Hodges) MOSFET.

use serde::{Deserialize, Serialize};
use twinstep_base::math;

use super::Tangent;
use super::junction::{self, Depletion, Exponential};
use crate::builder::Term;
use crate::probe::Quantity;
use crate::topology::Path;
use crate::{Builder, Label, Net, Probe};

/// Of silicon dioxide, in F/m.
const OXIDE_PERMITTIVITY: f64 = 3.9 * 8.854_214_871e-12;

/// The parameters of `.model NAME NMOS`, under their SPICE names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MosfetModel {
    pub is_p: bool,
    pub vto: f64,
    /// 0 stands for what `uo` and `tox` give.
    pub kp: f64,
    pub gamma: f64,
    pub phi: f64,
    pub lambda: f64,
    pub rd: f64,
    pub rs: f64,
    pub rsh: f64,
    pub cbd: f64,
    pub cbs: f64,
    pub is: f64,
    pub js: f64,
    pub pb: f64,
    pub cgso: f64,
    pub cgdo: f64,
    pub cgbo: f64,
    pub cj: f64,
    pub mj: f64,
    pub cjsw: f64,
    pub mjsw: f64,
    pub fc: f64,
    pub tox: f64,
    pub uo: f64,
    pub ld: f64,
    pub w: f64,
    pub l: f64,
    pub tnom: f64,
}

/// The size of one transistor. Each pair is the drain's, then the source's.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    pub width: f64,
    pub length: f64,
    pub areas: [f64; 2],
    pub perimeters: [f64; 2],
    pub squares: [f64; 2],
    /// How many are in parallel.
    pub count: f64,
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub drain: Net,
    pub gate: Net,
    pub source: Net,
    pub bulk: Net,
    sign: f64,
    beta: f64,
    /// The threshold is `flat + gamma √(phi - vbs)`.
    flat: f64,
    gamma: f64,
    pub phi: f64,
    root_phi: f64,
    lambda: f64,
    /// By vgs, by vds and, if `has_body_effect`, by vbs.
    first_tangent: usize,
    has_body_effect: bool,
}

/// vgs, vds and vbs, as an n-channel device sees them.
type Bias = [f64; 3];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    bias: Bias,
    current: f64,
    slopes: [f64; 3],
    /// While the bias stays this near, the tangents need no check.
    reach: f64,
}

impl Builder {
    /// `nets` are the drain, gate, source and bulk. The probe reads the channel, from the drain.
    pub(crate) fn mosfet(&mut self, label: &Label, nets: [Net; 4], m: &MosfetModel, size: Geometry) -> Probe {
        let celsius = self.settings.temperature;
        let ([_, gate, _, bulk], sign) = (nets, if m.is_p { -1.0 } else { 1.0 });
        let (width, length) = (size.width * size.count, size.length - 2.0 * m.ld);
        let thermal = junction::thermal_voltage(celsius);
        let gap_in_thermals = |celsius| junction::band_gap(celsius) / junction::thermal_voltage(celsius);
        let leak_growth = math::exp(gap_in_thermals(m.tnom) - gap_in_thermals(celsius));
        let [drain, source] =
            [(0, nets[0], m.rd, m.cbd), (1, nets[2], m.rs, m.cbs)].map(|(end, net, ohms, farads)| {
                let ohms = if ohms > 0.0 { ohms } else { m.rsh * size.squares[end] };
                let inner = self.behind(label, net, ohms / size.count);
                let leak =
                    if m.js > 0.0 && !size.areas.contains(&0.0) { m.js * size.areas[end] } else { m.is };
                let bottom = (leak, if farads > 0.0 { farads } else { m.cj * size.areas[end] }, m.mj);
                for (leak, farads, grading) in [bottom, (0.0, m.cjsw * size.perimeters[end], m.mjsw)] {
                    if inner != bulk && (leak > 0.0 || farads > 0.0) {
                        let curve = Exponential::new(leak * leak_growth * size.count, thermal);
                        let layer =
                            Depletion::new(farads * size.count, m.pb, grading, m.fc).warmed(m.tnom, celsius);
                        let diode = self.junction(
                            label,
                            if m.is_p { [inner, bulk] } else { [bulk, inner] },
                            curve,
                            layer,
                            0.0,
                        );
                        self.devices.diodes.push(diode);
                    }
                }
                inner
            });
        self.link(label, [drain, source], Path::Conducts);
        self.link(label, [gate, bulk], Path::Open);
        for (other, farads) in
            [(source, m.cgso * width), (drain, m.cgdo * width), (bulk, m.cgbo * length * size.count)]
        {
            if farads > 0.0 {
                self.capacitor(label, [gate, other], farads, None);
            }
        }
        let oxide = if m.tox > 0.0 { OXIDE_PERMITTIVITY / m.tox } else { 0.0 };
        let kp = [m.kp, m.uo * 1e-4 * oxide, 2e-5].into_iter().find(|&kp| kp > 0.0).unwrap_or_default();
        let warming = junction::kelvin(celsius) / junction::kelvin(m.tnom);
        let phi = junction::potential_at(m.phi, m.tnom, celsius).max(0.01);
        let gap_shift = 0.5 * sign * (junction::band_gap(m.tnom) - junction::band_gap(celsius));
        let (first_tangent, has_body_effect) = (self.varying.len(), m.gamma != 0.0 && bulk != source);
        self.vary(Term { through: [drain, source], control: [gate, source] }, false);
        for control in std::iter::once(drain).chain(has_body_effect.then_some(bulk)) {
            self.vary_slope(Term { through: [drain, source], control: [control, source] });
        }
        let channel = Channel {
            drain,
            gate,
            source,
            bulk,
            sign,
            beta: kp / (warming * warming.sqrt()) * width / length,
            flat: sign * m.vto - m.gamma * m.phi.sqrt() + gap_shift + 0.5 * (phi - m.phi),
            gamma: m.gamma,
            phi,
            root_phi: phi.sqrt(),
            lambda: m.lambda,
            first_tangent,
            has_body_effect,
        };
        if oxide > 0.0 {
            self.gate(label, channel.clone(), oxide * width * length);
        }
        self.devices.channels.push(channel);
        self.is_active = true;
        Probe::of(Quantity::Drain(self.devices.channels.len() - 1))
    }
}

impl Channel {
    #[inline]
    pub(super) fn bias(&self, x: &[f64]) -> Bias {
        let from_source = |net: Net| self.sign * (x[net.index()] - x[self.source.index()]);
        [from_source(self.gate), from_source(self.drain), from_source(self.bulk)]
    }

    /// How far the gate is above the threshold at the lower end of the channel, and how that grows with vbs.
    #[inline]
    pub(super) fn overdrive(&self, [vgs, vds, vbs]: Bias) -> (f64, f64) {
        let lower = if vds < 0.0 { vds } else { 0.0 };
        let vbs = vbs - lower;
        let (root, slope) = if self.gamma == 0.0 || vbs == 0.0 {
            (self.root_phi, 0.5 / self.root_phi)
        } else if vbs < 0.0 {
            let root = (self.phi - vbs).sqrt();
            (root, 0.5 / root)
        } else if vbs < 2.0 * self.phi {
            (self.root_phi - 0.5 * vbs / self.root_phi, 0.5 / self.root_phi)
        } else {
            (0.0, 0.0)
        };
        (vgs - lower - self.flat - self.gamma * root, self.gamma * slope)
    }

    #[inline]
    fn evaluate(&self, bias: Bias) -> Anchor {
        let (overdrive, by_bulk) = self.overdrive(bias);
        if overdrive <= 0.0 {
            return Anchor {
                bias,
                reach: -overdrive / (2.0 + self.gamma / self.root_phi),
                ..Anchor::default()
            };
        }
        let vds = bias[1].abs();
        let pinched = if vds < overdrive { vds } else { overdrive };
        let (square, beta) = (pinched * (overdrive - 0.5 * pinched), self.beta * (1.0 + self.lambda * vds));
        let (gm, gds) = (beta * pinched, beta * (overdrive - pinched) + self.lambda * self.beta * square);
        let (current, slopes) = if bias[1] >= 0.0 {
            (beta * square, [gm, gds, gm * by_bulk])
        } else {
            (-beta * square, [-gm, gds + gm + gm * by_bulk, -gm * by_bulk])
        };
        Anchor { bias, current, slopes, reach: 1e-5 }
    }

    pub fn drain_current(&self, x: &[f64]) -> f64 {
        self.sign * self.evaluate(self.bias(x)).current
    }

    #[inline]
    pub(super) fn refresh(
        &self,
        x: &[f64],
        slack: f64,
        anchor: &mut Anchor,
        tangents: &mut [Tangent],
    ) -> bool {
        let bias = self.bias(x);
        let moves = [bias[0] - anchor.bias[0], bias[1] - anchor.bias[1], bias[2] - anchor.bias[2]];
        if moves[0].abs() + moves[1].abs() + moves[2].abs() < anchor.reach {
            return false;
        }
        let mut exact = self.evaluate(bias);
        if exact.slopes == [0.0; 3] && anchor.slopes == [0.0; 3] {
            *anchor = exact;
            return false;
        }
        let promised = anchor.current + (0..3).map(|by| anchor.slopes[by] * moves[by]).sum::<f64>();
        let allowed = 1e-3 * exact.current.abs() + 1e-4 * exact.slopes[1] + 1e-8 * self.beta;
        if (promised - exact.current).abs() <= slack * slack * allowed {
            return false;
        }
        if moves[0].abs() > 1.0 || moves[1].abs() > 1.0 {
            exact = self.evaluate(self.limit(bias, anchor.bias));
        }
        self.anchor_at(exact, anchor, tangents);
        true
    }

    /// Keeps a Newton step from leaping far past the threshold, or far across the channel.
    fn limit(&self, [vgs, vds, vbs]: Bias, old: Bias) -> Bias {
        let near = |new: f64, old: f64, reach: f64| new.min(old + reach).max(old - reach);
        let gate_reach = 1.0 + 2.0 * self.overdrive(old).0.abs();
        let limited = near(vds, old[1], 2.0 + 2.0 * old[1].abs());
        let gate = if old[1] >= 0.0 {
            near(vgs, old[0], gate_reach)
        } else {
            near(vgs - vds, old[0] - old[1], gate_reach) + limited
        };
        [gate, limited, vbs]
    }

    pub(super) fn prime(&self, anchor: &mut Anchor, tangents: &mut [Tangent]) {
        let just_on = self.flat + self.gamma * self.root_phi + 0.5;
        self.anchor_at(self.evaluate([just_on, 0.0, 0.0]), anchor, tangents);
    }

    #[inline]
    fn anchor_at(&self, point: Anchor, anchor: &mut Anchor, tangents: &mut [Tangent]) {
        *anchor = point;
        let tangents = &mut tangents[self.first_tangent..][..2 + usize::from(self.has_body_effect)];
        let mut offset = point.current;
        for ((tangent, slope), volts) in tangents.iter_mut().zip(point.slopes).zip(point.bias) {
            tangent.conductance = slope;
            offset -= slope * volts;
        }
        tangents[0].current = self.sign * offset;
    }
}
