//! A potentiometer, turned by hand or by a joint.

use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::{Fault, math};
use twinstep_circuit::{Port, Probe};

use super::Part;
use crate::electronics::{Easel, Io, Joint, Site, World};
use crate::scene::{Fraction, Positive, Quantity, Ratio, Resistance, Written};
use crate::view::Control;
use crate::yaml::Spanned;

/// The share of the track that is left at either end.
const END_SHARE: f64 = 1e-5;
const USUAL_TRAVEL: f64 = 300f64.to_radians();
/// An audio taper has a tenth of its track in the first half of its travel.
const LOG_BASE: f64 = 81.0;

/// Pins: `a`, `wiper`, `b`. Signals: `position` (0 at `a` to 1 at `b`; settable unless it has a joint), `reading`
/// (volts from `a` to the wiper).
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Potentiometer")]
pub(crate) struct Spec {
    /// From end to end. Default: 10 kΩ.
    resistance: Option<Positive<Resistance>>,
    /// Where it starts. Default: 0.5.
    position: Option<Fraction<Ratio>>,
    /// Default: `linear`.
    #[serde(default)]
    taper: Taper,
    /// The hinge or slider that moves it.
    joint: Option<Spanned<String>>,
    /// The motion of the joint from end to end. Default: 300°.
    travel: Option<Spanned<Written>>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum Taper {
    #[default]
    Linear,
    Log,
}

pub(crate) struct Potentiometer {
    ohms: f64,
    first_position: f64,
    taper: Taper,
    /// With its travel.
    joint: Option<(Joint, f64)>,
    halves: [Port; 2],
}

impl Part for Potentiometer {
    type Spec = Spec;
    type State = f64;

    fn build(spec: Spec, site: &mut Site) -> Option<Potentiometer> {
        let [a, wiper, b] = ["a", "wiper", "b"].map(|pin| site.terminal(pin));
        let any = twinstep_base::units::Dimension::Any;
        let travel = spec.travel.map_or(USUAL_TRAVEL, |travel| site.loader.quantity(&travel, any));
        if travel == 0.0 {
            return site.refuse("has no `travel`", "give the motion of the joint from end to end");
        }
        site.declare("position", 0, twinstep_base::Kind::Real, spec.joint.is_none());
        site.probe("reading", Probe::voltage(wiper, a));
        Some(Potentiometer {
            ohms: spec.resistance.map_or(1e4, Quantity::si),
            first_position: spec.position.map_or(0.5, Quantity::si),
            taper: spec.taper,
            joint: spec.joint.map(|name| (site.joint(&name), travel)),
            halves: [[wiper, a], [b, wiper]].map(|nets| site.circuit.port(&site.label, nets)),
        })
    }

    fn start(&self, _: Option<&[u8]>) -> Result<f64, Fault> {
        Ok(self.first_position)
    }

    fn prepare(&self, position: &mut f64, io: &mut Io) -> Result<(), Fault> {
        let share = match self.taper {
            Taper::Linear => *position,
            Taper::Log => (math::pow(LOG_BASE, *position) - 1.0) / (LOG_BASE - 1.0),
        };
        for (&port, share) in self.halves.iter().zip([share, 1.0 - share]) {
            io.circuit.set_port(port, 1.0 / (self.ohms * share.max(END_SHARE)), 0.0);
        }
        Ok(())
    }

    fn sense(&self, position: &mut f64, _: &mut Io, world: &World) -> Result<(), Fault> {
        if let Some((joint, travel)) = self.joint {
            self.write(position, 0, self.first_position + world.motion(joint).0 / travel);
        }
        Ok(())
    }

    fn read(&self, position: &f64, _: u32) -> f64 {
        *position
    }

    fn write(&self, position: &mut f64, _: u32, value: f64) {
        *position = value.clamp(0.0, 1.0);
    }

    fn draw(&self, easel: &mut Easel) {
        let angle = easel.scaled("position", -USUAL_TRAVEL);
        easel.add(Easel::post(12.0, 6.0, [0.0; 3], "#2f6fd0"));
        easel.add(Easel::block([11.0, 5.0, 2.5], [0.0, 6.0, 0.0], "#e9ecf0").turn(angle));
        if self.joint.is_none() {
            easel.control(Control::Knob { signal: easel.name("position"), min: 0.0, max: 1.0 });
        }
    }
}
