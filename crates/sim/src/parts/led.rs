//! A 5 mm light-emitting diode.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Time, math};
use twinstep_circuit::{DiodeModel, Meter, Probe};

use super::Part;
use crate::electronics::{Easel, Io, Lamp, Site, World};
use crate::scene::{Angle, Current, NonNegative, Positive, Quantity, Ratio, Voltage};
use crate::view::{Piece, Pose, Shape};

/// The emission coefficient, times the thermal voltage at 27 °C.
const EMISSION: f64 = 2.0;
const THERMAL_VOLTS: f64 = EMISSION * 0.025_864_9;
/// What its series resistance drops at the rated current.
const OHMIC_VOLTS: f64 = 0.2;
/// The eye averages flicker over about this many seconds.
const PERSISTENCE: f64 = 0.02;
/// Datasheets allow about this multiple of the rated current.
const OVERLOAD: f64 = 1.5;

/// Pins: `anode`, `cathode`. It shines along its own +X. Signals: `current`, `brightness` (as the eye sees it:
/// 1 at the rated current).
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Led")]
pub(crate) struct Spec {
    /// Default: `red`.
    #[serde(default)]
    color: Colour,
    /// Forward, at the rated current. Default: 1.2 V infrared, 2 V red, 2.1 V yellow, 2.2 V green, 3.2 V blue or white.
    volts: Option<Positive<Voltage>>,
    /// Its rated current. Default: 20 mA.
    current: Option<Positive<Current>>,
    /// In candela on its axis, at the rated current. Default: 1.
    intensity: Option<NonNegative<Ratio>>,
    /// The full angle within which it has half its intensity. Default: 40°.
    angle: Option<Positive<Angle>>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum Colour {
    #[default]
    Red,
    Yellow,
    Green,
    Blue,
    White,
    Infrared,
}

impl Colour {
    fn figures(self) -> (f64, &'static str) {
        match self {
            Colour::Red => (2.0, "#ff2a1a"),
            Colour::Yellow => (2.1, "#ffc400"),
            Colour::Green => (2.2, "#22e04a"),
            Colour::Blue => (3.2, "#2a6bff"),
            Colour::White => (3.2, "#fff6e0"),
            Colour::Infrared => (1.2, "#9b4dca"),
        }
    }
}

pub(crate) struct Led {
    current: Probe,
    meter: Meter,
    lamp: Lamp,
    amperes: f64,
    candela: f64,
    colour: &'static str,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct State {
    brightness: f64,
    /// Over the last tick, as a share of the rated current.
    mean: f64,
}

impl Part for Led {
    type Spec = Spec;
    type State = State;

    fn build(spec: Spec, site: &mut Site) -> Option<Led> {
        let (volts, colour) = spec.color.figures();
        let (volts, amperes) =
            (spec.volts.map_or(volts, Quantity::si), spec.current.map_or(0.02, Quantity::si));
        if !(0.8..=6.0).contains(&volts) {
            return site.refuse("is no single LED", "give `volts` from 0.8 to 6");
        }
        let is = amperes * math::exp((OHMIC_VOLTS - volts) / THERMAL_VOLTS);
        let model =
            DiodeModel { is, n: EMISSION, rs: OHMIC_VOLTS / amperes, eg: volts, ..DiodeModel::default() };
        let nets = [site.terminal("anode"), site.terminal("cathode")];
        let current = site.circuit.diode(&site.label, nets, &model, 1.0);
        site.probe("current", current);
        site.signal("brightness", 0);
        Some(Led {
            lamp: site.lamp(0.5 * spec.angle.map_or(40f64.to_radians(), Quantity::si)),
            meter: site.circuit.meter(current),
            candela: spec.intensity.map_or(1.0, Quantity::si),
            current,
            amperes,
            colour,
        })
    }

    fn start(&self, _: Option<&[u8]>) -> Result<State, Fault> {
        Ok(State::default())
    }

    fn act(&self, state: &mut State, io: &mut Io, world: &mut World) -> Result<(), Fault> {
        let seconds = world.model.tick.seconds();
        state.mean = (io.take(self.meter).integral / (seconds * self.amperes)).max(0.0);
        state.brightness += (state.mean - state.brightness) * seconds / (seconds + PERSISTENCE);
        if state.brightness < 1e-6 && state.mean < 1e-6 {
            state.brightness = 0.0;
        } else if state.brightness > OVERLOAD {
            io.warn("it carries over 1.5 times its rated current: give it a larger series resistor");
        }
        io.shine(self.lamp, self.candela * state.mean);
        Ok(())
    }

    fn sense(&self, state: &mut State, io: &mut Io, _: &World) -> Result<(), Fault> {
        if io.now() == Time::ZERO {
            state.brightness = (io.read(self.current) / self.amperes).max(0.0);
            io.shine(self.lamp, self.candela * state.brightness);
        }
        Ok(())
    }

    fn read(&self, state: &State, _: u32) -> f64 {
        state.brightness
    }

    fn draw(&self, easel: &mut Easel) {
        let (brightness, ahead) =
            (easel.number("brightness"), Pose::along([0.005, 0.0, 0.0], [1.0, 0.0, 0.0]));
        easel.add(
            Piece::new(Shape::Capsule { radius: 0.0025, height: 0.005 }, self.colour)
                .at(ahead)
                .glow(brightness),
        );
    }
}
