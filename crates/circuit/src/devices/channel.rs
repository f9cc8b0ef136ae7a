//! The square law (Shichman and Hodges) that every field-effect transistor here follows.

use serde::{Deserialize, Serialize};
use twinstep_base::math;

use super::Tangent;
use crate::builder::Term;
use crate::probe::Quantity;
use crate::topology::Path;
use crate::{Builder, Label, Net, Probe};

/// This many widths below the threshold, a soft channel is as good as off.
const OFF_WIDTHS: f64 = 16.0;

#[derive(Clone, Copy, Debug)]
pub struct Channel {
    pub drain: Net,
    pub gate: Net,
    pub source: Net,
    pub bulk: Net,
    pub sign: f64,
    pub beta: f64,
    /// The threshold is `flat + gamma √(phi - vbs)`.
    pub flat: f64,
    pub gamma: f64,
    pub phi: f64,
    pub root_phi: f64,
    pub lambda: f64,
    /// By vgs, by vds and, if `has_body_effect`, by vbs.
    pub first_tangent: usize,
    pub has_body_effect: bool,
    pub shape: Option<Shape>,
}

/// How a power MOSFET departs from the square law.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The factor on vds, which sets the on-resistance apart from the saturated current.
    pub triode: f64,
    /// The width in volts of its turning on: the overdrive is `softness ln(1 + e^(overdrive / softness))`.
    pub softness: f64,
    /// The current is divided by `1 + theta overdrive`.
    pub theta: f64,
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
    /// The probe reads it from the drain.
    pub(super) fn channel(&mut self, label: &Label, channel: Channel) -> Probe {
        let (Channel { drain, gate, source, bulk, .. }, first_tangent) = (channel, self.varying.len());
        self.link(label, [drain, source], Path::Conducts);
        self.vary(Term { through: [drain, source], control: [gate, source] }, false);
        for control in std::iter::once(drain).chain(channel.has_body_effect.then_some(bulk)) {
            self.vary_slope(Term { through: [drain, source], control: [control, source] });
        }
        self.devices.channels.push(Channel { first_tangent, ..channel });
        self.is_active = true;
        Probe::of(Quantity::Drain(self.devices.channels.len() - 1))
    }
}

/// The current for each unit of beta, and its slopes by the overdrive and by vds.
#[inline]
fn square_law(overdrive: f64, vds: f64) -> [f64; 3] {
    let pinched = if vds < overdrive { vds } else { overdrive };
    [pinched * (overdrive - 0.5 * pinched), pinched, overdrive - pinched]
}

impl Shape {
    fn law(self, overdrive: f64, vds: f64) -> [f64; 3] {
        let (soft, rise) = if overdrive < 30.0 * self.softness {
            let grown = math::exp(overdrive / self.softness);
            (self.softness * math::ln_1p(grown), grown / (1.0 + grown))
        } else {
            (overdrive, 1.0)
        };
        let ([square, by_gate, by_drain], share) =
            (square_law(soft, self.triode * vds), 1.0 / (1.0 + self.theta * soft));
        [
            square * share,
            (by_gate - self.theta * square * share) * share * rise,
            by_drain * self.triode * share,
        ]
    }
}

impl Channel {
    /// With no body effect. The threshold is as an n-channel device sees it.
    pub fn new(
        [drain, gate, source]: [Net; 3],
        is_p: bool,
        beta: f64,
        threshold: f64,
        lambda: f64,
    ) -> Channel {
        Channel {
            drain,
            gate,
            source,
            bulk: source,
            sign: if is_p { -1.0 } else { 1.0 },
            beta,
            flat: threshold,
            gamma: 0.0,
            phi: 1.0,
            root_phi: 1.0,
            lambda,
            first_tangent: 0,
            has_body_effect: false,
            shape: None,
        }
    }

    #[inline]
    pub(super) fn bias(&self, x: &[f64]) -> Bias {
        let from_source = |net: Net| self.sign * (x[net.index()] - x[self.source.index()]);
        [from_source(self.gate), from_source(self.drain), from_source(self.bulk)]
    }

    /// How far the gate is above the threshold at the lower end of the channel, and how that grows with vbs.
    #[inline]
    pub(super) fn overdrive(&self, [vgs, vds, vbs]: Bias) -> (f64, f64) {
        let lower = if vds < 0.0 { vds } else { 0.0 };
        if self.gamma == 0.0 {
            return (vgs - lower - self.flat, 0.0);
        }
        let vbs = vbs - lower;
        let (root, slope) = if vbs < 0.0 {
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
        let below = self.shape.map_or(0.0, |shape| -OFF_WIDTHS * shape.softness) - overdrive;
        if below >= 0.0 {
            return Anchor { bias, reach: below / (2.0 + self.gamma / self.root_phi), ..Anchor::default() };
        }
        let vds = bias[1].abs();
        let beta = self.beta * (1.0 + self.lambda * vds);
        let [square, by_gate, by_drain] =
            self.shape.map_or_else(|| square_law(overdrive, vds), |shape| shape.law(overdrive, vds));
        let (gm, gds) = (beta * by_gate, beta * by_drain + self.lambda * self.beta * square);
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
