//! The HC-SR04 ultrasonic ranger.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Kind, Time, math};

use super::Part;
use super::board::Pulses;
use super::sensing::{Beam, Cone, Imperfection, ImperfectionSpec, Power, Readings, Sight, barrel, cone};
use crate::electronics::{Easel, Io, Mount, Pin, Site, World};
use crate::mechanics::field_value;
use crate::scene::{Angle, Length, Positive, Quantity, Written};
use crate::view::Reading;
use crate::yaml::Spanned;

const AMPERES: f64 = 0.015;
const LEAST_VOLTS: f64 = 3.0;
const OUTPUT_OHMS: f64 = 100.0;
/// The datasheet asks for 10 µs. Modules accept less, and `delayMicroseconds` on a fast pin gives less.
const SHORTEST_TRIGGER: Time = Time::from_micros(5);
/// From the trigger's end to the echo's start, while it sends eight cycles at 40 kHz.
const BURST: Time = Time::from_micros(450);
/// The echo's width when nothing answers.
const SILENCE: Time = Time::from_millis(38);
const NEAREST: f64 = 0.02;
/// A quarter of a wavelength: a strip of tape gives no echo.
const THINNEST: f64 = 0.002;
/// The whole cone would hide the scene, so the viewer draws only its start.
const SHOWN_RANGE: f64 = 0.4;

const DISTANCE: u32 = 0;
const ECHO: u32 = 1;
const ECHO_PULSE: u32 = 2;

/// Pins: `trig`, `echo`, `vcc`, `GND`. Signals: `distance` (also `reading`: to the nearest thing in its cone, or its
/// `range` if there is none), `echo` (its level) and `echo.pulse`.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Ultrasonic")]
pub(crate) struct Spec {
    /// Of the air outside every zone, which sets the speed of sound. Default: 20 °C.
    temperature: Option<Spanned<Written>>,
    /// Default: 4 m.
    range: Option<Positive<Length>>,
    /// The full angle of its cone. Default: 15°.
    angle: Option<Positive<Angle>>,
    /// A face that the sound meets further from square than this reflects it away. Default: 60°.
    incidence: Option<Positive<Angle>>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    imperfection: ImperfectionSpec<Length>,
}

pub(crate) struct Ultrasonic {
    mount: Mount,
    power: Power,
    echo: Option<Pin>,
    beam: Beam,
    celsius: f64,
    imperfection: Imperfection,
    half_angle: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    distance: Readings<1>,
    /// What a ping sent now would take, and what the one under way takes.
    round_trip: Time,
    ping: Option<Time>,
    trigger: Pulses,
    echo: Pulses,
}

impl Part for Ultrasonic {
    type Spec = Spec;
    type State = State;

    fn build(spec: Spec, site: &mut Site) -> Option<Ultrasonic> {
        let power = Power::new(AMPERES, LEAST_VOLTS, site);
        site.pin("trig").map(|pin| site.watch(pin, 1.0, 2.0));
        for (name, key) in [("distance", DISTANCE), ("reading", DISTANCE), ("echo.pulse", ECHO_PULSE)] {
            site.signal(name, key);
        }
        site.declare("echo", ECHO, Kind::Bool, false);
        let half_angle = spec.angle.map_or(15f64.to_radians(), Quantity::si) / 2.0;
        let incidence = spec.incidence.map_or(60f64.to_radians(), Quantity::si);
        if half_angle.max(incidence) > 90f64.to_radians() {
            return site
                .refuse("has an angle out of range", "keep `angle` to 180 deg and `incidence` to 90 deg");
        }
        let range = spec.range.map_or(4.0, Quantity::si);
        Some(Ultrasonic {
            mount: site.mount(),
            power,
            echo: site.pin("echo"),
            beam: Beam {
                cone: Cone::new(half_angle, 0.0),
                range,
                slant: 1.0 / math::cos(incidence),
                thinnest: THINNEST,
            },
            celsius: spec.temperature.map_or(20.0, |value| field_value("Temperature", &value, site.loader)),
            imperfection: Imperfection::new(spec.imperfection, site),
            half_angle,
        })
    }

    fn start(&self, _: Option<&[u8]>) -> Result<State, Fault> {
        let (distance, idle) = (self.imperfection.start(), Pulses::default());
        Ok(State { distance, round_trip: SILENCE, ping: None, trigger: idle, echo: idle })
    }

    fn power_up(&self, state: &mut State, io: &mut Io) -> Result<(), Fault> {
        self.power.connect(io);
        self.set_echo(false, state, io);
        Ok(())
    }

    fn edge(&self, state: &mut State, io: &mut Io, _: Pin, is_high: bool) -> Result<(), Fault> {
        state.trigger.note(io.now(), is_high);
        if is_high || state.ping.is_some() || self.power.volts(io).is_none() {
            return Ok(());
        }
        if state.trigger.width < SHORTEST_TRIGGER {
            io.warn("a pulse on `trig` was too short to start a ping: make it 10 µs");
        } else {
            state.ping = Some(state.round_trip);
            io.wake_at(io.now() + BURST);
        }
        Ok(())
    }

    fn wake(&self, state: &mut State, io: &mut Io) -> Result<(), Fault> {
        state.ping = state.ping.filter(|_| !state.echo.is_high);
        state.ping.into_iter().for_each(|width| io.wake_at(io.now() + width));
        self.set_echo(state.ping.is_some(), state, io);
        Ok(())
    }

    fn sense(&self, state: &mut State, io: &mut Io, world: &World) -> Result<(), Fault> {
        let sight = Sight::from(self.mount, world);
        let nearest = [sight.nearest(&self.beam), sight.passed(&self.beam, io.now())]
            .into_iter()
            .flatten()
            .map(|found| found.0)
            .reduce(f64::min);
        let [distance] =
            self.imperfection.take(&mut state.distance, [nearest.unwrap_or(self.beam.range)], io.now());
        let speed_of_sound =
            331.3 * (1.0 + sight.field("Temperature").unwrap_or(self.celsius) / 273.15).sqrt();
        let round_trip =
            nearest.and_then(|_| Time::from_seconds(2.0 * distance.max(NEAREST) / speed_of_sound));
        state.round_trip = round_trip.unwrap_or(SILENCE);
        Ok(())
    }

    fn read(&self, state: &State, key: u32) -> f64 {
        match key {
            DISTANCE => state.distance.values[0],
            ECHO => state.echo.is_high.into(),
            _ => state.echo.width.seconds(),
        }
    }

    fn draw(&self, easel: &mut Easel) {
        easel.add(Easel::block([1.6, 20.0, 45.0], [-12.8, -10.0, 0.0], "#2457a6"));
        [-13.0, 13.0].into_iter().for_each(|z| easel.add(barrel(16.0, 12.0, z, "#c9ced6")));
        easel.add(cone(self.half_angle, self.beam.range.min(SHOWN_RANGE), "#3fb6ff"));
        easel.thing.badge = Some(Reading::new(easel.number("distance"), "m"));
    }
}

impl Ultrasonic {
    fn set_echo(&self, is_high: bool, state: &mut State, io: &mut Io) {
        state.echo.note(io.now(), is_high);
        self.power.output(self.echo, OUTPUT_OHMS, |supply| if is_high { supply } else { 0.0 }, io);
    }
}
