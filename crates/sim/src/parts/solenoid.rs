//! A solenoid: a coil whose inductance grows as its plunger closes the gap.
//!
//! `1/L` falls in a straight line over the stroke, so the pull is `ψ² (1/L_open - 1/L_closed) / (2 stroke)` for a
//! flux linkage `ψ`. The work that it does is what the field loses.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Kind};
use twinstep_circuit::{Meter, Winding};
use twinstep_mech::Motor;

use super::Part;
use crate::electronics::{Easel, Io, Joint, Site, World};
use crate::scene::{Force, Length, Positive, Quantity, Resistance, Voltage};
use crate::yaml::Spanned;

/// It counts as in from this share of its stroke.
const NEARLY: f64 = 0.95;
/// The inductance follows the plunger in steps of this share of the stroke, so that one at rest changes nothing.
const GRAIN: f64 = 1e-4;

const FORCE: u32 = 0;
const PULLED: u32 = 1;

/// Pins: `plus`, `minus`. It pulls its slider from 0 to `stroke`; the slider's own `limits` and `spring` stop and
/// return it. Signals: `current`, `force`, `pulled` (it is in).
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Solenoid")]
pub(crate) struct Spec {
    /// The slider that is its plunger. Left out, the plunger is held out.
    joint: Option<Spanned<String>>,
    /// Its rated voltage. Default: 12 V.
    volts: Option<Positive<Voltage>>,
    /// Of the coil. Default: 40 Ω.
    resistance: Option<Positive<Resistance>>,
    /// Default: 10 mm.
    stroke: Option<Positive<Length>>,
    /// At the start of the stroke, at the rated voltage. Default: 0.5 N.
    force: Option<Positive<Force>>,
    /// At the end of the stroke, at the rated voltage. Default: 10 times `force`.
    holding_force: Option<Positive<Force>>,
}

pub(crate) struct Solenoid {
    joint: Option<Joint>,
    winding: Winding,
    meter: Meter,
    ohms: f64,
    stroke: f64,
    /// `1/L` when open, and how much less it is when closed.
    reluctance: (f64, f64),
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct State {
    /// The share of the stroke that it has gone, and will have in the middle of the coming step.
    closed: f64,
    expected: f64,
    force: f64,
}

impl Solenoid {
    fn henries(&self, state: &State) -> f64 {
        1.0 / (self.reluctance.0 - self.reluctance.1 * state.expected)
    }
}

impl Part for Solenoid {
    type Spec = Spec;
    type State = State;

    fn build(spec: Spec, site: &mut Site) -> Option<Solenoid> {
        let (ohms, stroke) =
            (spec.resistance.map_or(40.0, Quantity::si), spec.stroke.map_or(0.01, Quantity::si));
        let (amperes, force) =
            (spec.volts.map_or(12.0, Quantity::si) / ohms, spec.force.map_or(0.5, Quantity::si));
        let fall = 1.0 - (force / spec.holding_force.map_or(10.0 * force, Quantity::si)).sqrt();
        if fall <= 0.0 {
            return site
                .refuse("holds with less than it starts with", "make `holding_force` larger than `force`");
        }
        let open = amperes * amperes * fall / (2.0 * force * stroke);
        let winding = site.coil(["plus", "minus"], ohms, 1.0 / open);
        site.probe("current", winding.current());
        site.signal("force", FORCE);
        site.declare("pulled", PULLED, Kind::Bool, false);
        let joint = spec.joint.map(|name| site.joint(&name));
        Some(Solenoid {
            joint,
            winding,
            meter: site.circuit.meter(winding.current()),
            ohms,
            stroke,
            reluctance: (open, open * fall),
        })
    }

    fn start(&self, _: Option<&[u8]>) -> Result<State, Fault> {
        Ok(State::default())
    }

    fn act(&self, state: &mut State, io: &mut Io, world: &mut World) -> Result<(), Fault> {
        if world.is_due {
            let (henries, mean_square) =
                (self.henries(state), io.take(self.meter).square_integral / world.step.seconds());
            state.force = 0.5 * henries * henries * mean_square * self.reluctance.1 / self.stroke;
            // Past the end of the stroke, the plunger is not drawn on.
            let effort = if state.closed > 1.0 / NEARLY { 0.0 } else { state.force };
            self.joint.iter().for_each(|&joint| world.load(joint, Motor { effort, ..Motor::default() }));
        }
        Ok(())
    }

    fn sense(&self, state: &mut State, io: &mut Io, world: &World) -> Result<(), Fault> {
        if let Some((position, velocity)) = self.joint.map(|joint| world.motion(joint)) {
            state.closed = position / self.stroke;
            let expected = (position + 0.5 * world.step.seconds() * velocity) / self.stroke;
            state.expected = (expected.clamp(0.0, 1.0) / GRAIN).round() * GRAIN;
            io.circuit.set_winding(self.winding, self.ohms, self.henries(state), 0.0);
        }
        if state.closed > 1.0 / NEARLY {
            io.warn("its plunger went past the end of the stroke: give the slider `limits`");
        }
        Ok(())
    }

    fn read(&self, state: &State, key: u32) -> f64 {
        if key == FORCE { state.force } else { (state.closed >= NEARLY).into() }
    }

    fn draw(&self, easel: &mut Easel) {
        if easel.is_placed {
            easel.add(Easel::block([30.0, 15.0, 17.0], [0.0; 3], "#8a929c"));
        }
    }
}
