//! A hobby servo: a geared motor that a proportional amplifier steers to the angle of the last pulse.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_3};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Kind, Time};
use twinstep_mech::Motor;

use super::Part;
use super::board::Pulses;
use super::sensing::Power;
use super::shaft::{Shaft, Turning};
use crate::electronics::{Easel, Io, Pin, Site, World};
use crate::scene::{Current, Duration, NonNegative, Positive, Quantity, Spin, Torque};
use crate::yaml::Spanned;

const CENTRE_SECONDS: f64 = 1.5e-3;
const RADIANS_PER_SECOND_OF_PULSE: f64 = FRAC_PI_2 / 1e-3;
/// Other pulses are taken for noise.
const PULSES: std::ops::RangeInclusive<Time> = Time::from_micros(300)..=Time::from_micros(3000);
/// With no pulse for this long, it lets go.
const PATIENCE: Time = Time::from_millis(250);
/// The error, beyond the dead band, at which the motor gets the whole supply.
const FULL_DRIVE_RADIANS: f64 = 0.06;
const RATED_VOLTS: f64 = 5.0;
const LEAST_VOLTS: f64 = 2.5;
const IDLE_AMPERES: f64 = 0.006;
/// What the gears take at full speed with no load, as a share of the stall current.
const FREE_SHARE: f64 = 0.2;

const ANGLE: u32 = 0;
const TARGET: u32 = 1;
const CURRENT: u32 = 2;
const TORQUE: u32 = 3;
const STALLED: u32 = 4;

/// Pins: `signal`, `vcc`, `GND`. Without `vcc` it has an ideal 5 V. It turns 90° for each millisecond of pulse, from
/// 0 at 1.5 ms to 90° either way. The defaults are an SG90's. Signals: `angle`, `target`, `current`, `torque`, `stalled`.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Servo")]
pub(crate) struct Spec {
    /// The hinge that it turns. Default: a free horn.
    joint: Option<Spanned<String>>,
    /// With no load, at 5 V. Default: 60° in 0.1 s.
    speed: Option<Positive<Spin>>,
    /// When stalled at 5 V. Default: 1.8 kg·cm.
    torque: Option<Positive<Torque>>,
    /// When stalled at 5 V. Default: 650 mA.
    current: Option<Positive<Current>>,
    /// The whole span of pulse widths within which it rests. Default: 10 µs.
    dead_band: Option<NonNegative<Duration>>,
}

pub(crate) struct Servo {
    power: Power,
    shaft: Shaft,
    speed: f64,
    torque: f64,
    amperes: f64,
    /// The error that it puts up with, either way.
    slack: f64,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct State {
    pulses: Pulses,
    target: f64,
    lets_go_at: Time,
    turning: Turning,
    /// Of the motor: the share of the time that it is on, with its sign, and the supply as a share of the rated one.
    duty: f64,
    supply: f64,
}

impl Part for Servo {
    type Spec = Spec;
    type State = State;

    fn build(spec: Spec, site: &mut Site) -> Option<Servo> {
        let power = Power::new(IDLE_AMPERES, LEAST_VOLTS, site);
        site.pin("signal").map(|pin| site.watch(pin, 1.0, 2.0));
        for (name, key) in [("angle", ANGLE), ("target", TARGET), ("current", CURRENT), ("torque", TORQUE)] {
            site.signal(name, key);
        }
        site.declare("stalled", STALLED, Kind::Bool, false);
        site.needs_step(Time::from_millis(1));
        Some(Servo {
            power,
            shaft: Shaft::of(spec.joint.as_ref(), site),
            speed: spec.speed.map_or(FRAC_PI_3 / 0.1, Quantity::si),
            torque: spec.torque.map_or(1.8 * 0.098_066_5, Quantity::si),
            amperes: spec.current.map_or(0.65, Quantity::si),
            slack: 0.5 * spec.dead_band.map_or(10e-6, Quantity::si) * RADIANS_PER_SECOND_OF_PULSE,
        })
    }

    fn start(&self, _: Option<&[u8]>) -> Result<State, Fault> {
        Ok(State::default())
    }

    fn prepare(&self, state: &mut State, io: &mut Io) -> Result<(), Fault> {
        // Rounded, so that a servo which has all but arrived leaves the circuit at rest.
        let amperes = (self.motor_amperes(state) * 1e3).round() / 1e3;
        self.power.draw(IDLE_AMPERES + if amperes > 0.0 { amperes / state.supply } else { 0.0 }, io);
        Ok(())
    }

    fn edge(&self, state: &mut State, io: &mut Io, _: Pin, is_high: bool) -> Result<(), Fault> {
        state.pulses.note(io.now(), is_high);
        if !is_high && PULSES.contains(&state.pulses.width) {
            let angle = (state.pulses.width.seconds() - CENTRE_SECONDS) * RADIANS_PER_SECOND_OF_PULSE;
            (state.target, state.lets_go_at) = (angle.clamp(-FRAC_PI_2, FRAC_PI_2), io.now() + PATIENCE);
        }
        Ok(())
    }

    /// The motor's torque is `torque × (duty × supply − ω / speed)`. Its second term is left to the mechanics, as damping.
    fn act(&self, state: &mut State, io: &mut Io, world: &mut World) -> Result<(), Fault> {
        if !world.is_due {
            return Ok(());
        }
        state.supply = self.power.volts(io).map_or(0.0, |volts| volts / RATED_VOLTS);
        let error = if io.now() < state.lets_go_at { state.target - state.turning.position } else { 0.0 };
        // A servo that could cross its band within two steps would overshoot it for ever.
        let band = FULL_DRIVE_RADIANS.max(2.0 * self.speed * state.supply * world.step.seconds());
        state.duty = ((error.abs() - self.slack) / band).clamp(0.0, 1.0).copysign(error);
        let effort = self.torque * state.duty * state.supply;
        self.shaft.load(
            Motor { effort, damping: self.torque / self.speed, ..Motor::default() },
            &mut state.turning,
            world,
        );
        Ok(())
    }

    fn sense(&self, state: &mut State, _: &mut Io, world: &World) -> Result<(), Fault> {
        if world.is_due {
            self.shaft.follow(&mut state.turning, world);
        }
        Ok(())
    }

    fn read(&self, state: &State, key: u32) -> f64 {
        match key {
            ANGLE => state.turning.position,
            TARGET => state.target,
            CURRENT => IDLE_AMPERES * state.supply + self.motor_amperes(state),
            TORQUE => self.torque * (state.duty * state.supply - state.turning.velocity / self.speed),
            _ => {
                let headway = state.turning.velocity * state.duty.signum() / self.speed;
                f64::from(state.duty.abs() == 1.0 && state.supply > 0.0 && headway < 0.02)
            }
        }
    }

    fn draw(&self, easel: &mut Easel) {
        if easel.is_placed || matches!(self.shaft, Shaft::Free) {
            easel.add(Easel::block([23.0, 22.0, 12.0], [-5.5, -26.0, 0.0], "#2f6fd0"));
            easel.add(Easel::post(11.0, 4.0, [0.0, -4.0, 0.0], "#2f6fd0"));
        }
        if matches!(self.shaft, Shaft::Free) {
            let angle = easel.number("angle");
            easel.add(Easel::block([30.0, 1.5, 5.0], [0.0; 3], "#e9ecf0").turn(angle));
        }
    }
}

impl Servo {
    /// The mean over the motor's on and off times.
    fn motor_amperes(&self, state: &State) -> f64 {
        let headway = state.turning.velocity * state.duty.signum() / self.speed;
        self.amperes
            * state.duty.abs()
            * (state.supply - (1.0 - FREE_SHARE) * headway).clamp(0.0, 2.0 * state.supply)
    }
}
