//! A two-phase hybrid stepper motor. Its defaults are those of a common NEMA 17.
//!
//! With `θ` the electrical angle, the windings link `k cos θ` and `k sin θ` of the magnet's flux for each radian of
//! the shaft, so the torque is `k (i_b cos θ - i_a sin θ)`. Nothing counts steps: under too much load or speed the
//! rotor slips a tooth, as a real one does.

use std::f64::consts::{FRAC_PI_2, SQRT_2, TAU};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Kind, Time, math};
use twinstep_circuit::{Meter, Winding};
use twinstep_mech::Motor;

use super::Part;
use super::shaft::{Shaft, Turning};
use crate::electronics::{Easel, Io, Site, World};
use crate::scene::{
    Current, Inductance, Inertia, NonNegative, Positive, Quantity, Resistance, Torque, TorsionDamping,
};
use crate::yaml::Spanned;

/// The rotor rings at about 300 Hz about each step, which the mechanics must resolve.
const STEP: Time = Time::from_micros(100);
/// Below this share of the rated current there is no field to be in step with.
const LEAST_FIELD: f64 = 0.05;

const POSITION: u32 = 0;
const SPEED: u32 = 1;
const TORQUE: u32 = 2;
const LOST: u32 = 3;

/// Pins: `a1`, `a2`, `b1`, `b2`. Current into `a1`, then `b1`, then `a2`, then `b2` turns it the positive way.
/// Signals: `position`, `speed`, `torque`, `current_a`, `current_b`, `lost` (full steps that it is behind its field).
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Stepper")]
pub(crate) struct Spec {
    /// The hinge that it drives. Left out, only its rotor turns.
    joint: Option<Spanned<String>>,
    /// Full steps in a turn: a multiple of 4. Default: 200.
    steps: Option<Spanned<u32>>,
    /// Of each winding. Default: 2.3 Ω.
    resistance: Option<Positive<Resistance>>,
    /// Of each winding. Default: 4.4 mH.
    inductance: Option<Positive<Inductance>>,
    /// The rated current of each winding. Default: 1.5 A.
    current: Option<Positive<Current>>,
    /// With the rated current in both windings. Default: 0.45 N·m.
    holding_torque: Option<Positive<Torque>>,
    /// With no current. Default: 3% of the holding torque.
    detent_torque: Option<NonNegative<Torque>>,
    /// Of the rotor. Default: 54 g·cm².
    inertia: Option<Positive<Inertia>>,
    /// Viscous friction, which stands for the losses in its iron too. Default: 0.001 N·m·s.
    viscous: Option<NonNegative<TorsionDamping>>,
}

pub(crate) struct Stepper {
    shaft: Shaft,
    windings: [(Winding, Meter); 2],
    ohms: f64,
    henries: f64,
    amperes: f64,
    teeth: f64,
    constant: f64,
    detent: f64,
    inertia: f64,
    viscous: f64,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct State {
    turning: Turning,
    /// Each winding's volts per rad/s in this step.
    linkages: [f64; 2],
    torque: f64,
    /// The electrical angle of the currents, not wrapped.
    field: Option<f64>,
    lost: f64,
}

impl Part for Stepper {
    type Spec = Spec;
    type State = State;

    fn build(spec: Spec, site: &mut Site) -> Option<Stepper> {
        let steps = spec.steps.map_or(200, |steps| steps.value);
        if steps == 0 || !steps.is_multiple_of(4) {
            return site
                .refuse(&format!("cannot have {steps} steps"), "a two-phase motor has a multiple of 4");
        }
        let (ohms, henries) =
            (spec.resistance.map_or(2.3, Quantity::si), spec.inductance.map_or(4.4e-3, Quantity::si));
        let (amperes, holding) =
            (spec.current.map_or(1.5, Quantity::si), spec.holding_torque.map_or(0.45, Quantity::si));
        let windings = [(["a1", "a2"], "current_a"), (["b1", "b2"], "current_b")].map(|(pins, signal)| {
            let winding = site.coil(pins, ohms, henries);
            site.probe(signal, winding.current());
            (winding, site.circuit.meter(winding.current()))
        });
        for (name, key) in [("position", POSITION), ("speed", SPEED), ("torque", TORQUE)] {
            site.signal(name, key);
        }
        site.declare("lost", LOST, Kind::Int, false);
        site.needs_step(STEP);
        Some(Stepper {
            shaft: Shaft::of(spec.joint.as_ref(), site),
            teeth: f64::from(steps / 4),
            constant: holding / (SQRT_2 * amperes),
            detent: spec.detent_torque.map_or(0.03 * holding, Quantity::si),
            inertia: spec.inertia.map_or(54e-7, Quantity::si),
            viscous: spec.viscous.map_or(1e-3, Quantity::si),
            windings,
            ohms,
            henries,
            amperes,
        })
    }

    fn start(&self, _: Option<&[u8]>) -> Result<State, Fault> {
        Ok(State::default())
    }

    fn act(&self, state: &mut State, io: &mut Io, world: &mut World) -> Result<(), Fault> {
        if !world.is_due {
            return Ok(());
        }
        let seconds = world.step.seconds();
        let [a, b] = self.windings.map(|(_, meter)| io.take(meter).integral / seconds);
        let middle = self.teeth * (state.turning.position + 0.5 * seconds * state.turning.velocity);
        state.torque = a * state.linkages[0] + b * state.linkages[1] - self.detent * math::sin(4.0 * middle);
        let motor =
            Motor { effort: state.torque, damping: self.viscous, inertia: self.inertia, friction: 0.0 };
        self.shaft.load(motor, &mut state.turning, world);
        if math::hypot(a, b) > LEAST_FIELD * self.amperes {
            let (angle, last) = (math::atan2(b, a), state.field.unwrap_or(middle));
            let field = angle + TAU * ((last - angle) / TAU).round();
            state.lost = ((field - middle) / TAU).round() * (TAU / FRAC_PI_2) + 0.0;
            state.field = Some(field);
        }
        Ok(())
    }

    fn sense(&self, state: &mut State, io: &mut Io, world: &World) -> Result<(), Fault> {
        if !world.is_due && io.now() > Time::ZERO {
            return Ok(());
        }
        self.shaft.follow(&mut state.turning, world);
        // The mean over the angle that the coming step will sweep.
        let half_sweep = 0.5 * self.teeth * state.turning.velocity * world.step.seconds();
        let mean =
            self.constant * if half_sweep.abs() < 1e-6 { 1.0 } else { math::sin(half_sweep) / half_sweep };
        let (sin, cos) = math::sin_cos(self.teeth * state.turning.position + half_sweep);
        state.linkages = [-mean * sin, mean * cos];
        let velocity = if state.turning.velocity.abs() < 1e-9 { 0.0 } else { state.turning.velocity };
        for ((winding, _), linkage) in self.windings.iter().zip(state.linkages) {
            io.circuit.set_winding(*winding, self.ohms, self.henries, linkage * velocity);
        }
        Ok(())
    }

    fn read(&self, state: &State, key: u32) -> f64 {
        match key {
            POSITION => state.turning.position,
            SPEED => state.turning.velocity,
            TORQUE => state.torque,
            _ => state.lost,
        }
    }

    fn draw(&self, easel: &mut Easel) {
        if easel.is_placed {
            let angle = easel.number("position");
            easel.add(Easel::block([42.0, 40.0, 42.0], [0.0; 3], "#3a3f47"));
            easel.add(Easel::block([12.0, 3.0, 2.0], [0.0, 40.0, 0.0], "#e9ecf0").turn(angle));
        }
    }
}
