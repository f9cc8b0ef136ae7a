//! A filament lamp.

use std::f64::consts::{PI, TAU};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Kind, Time, math};
use twinstep_circuit::{Meter, Port};

use super::Part;
use super::sensing::cone;
use crate::electronics::{self, Easel, Io, Site, World};
use crate::scene::{Angle, NonNegative, Positive, Power, Quantity, Ratio, Voltage};
use crate::view::{Control, Piece, Shape};

/// A filament's light goes as the 3.4th power of its voltage, so as this power of what it takes.
const LIGHT_EXPONENT: f64 = 1.7;
const FILAMENT_SECONDS: f64 = 0.03;
const LUMENS_PER_WATT: f64 = 10.0;

const BRIGHTNESS: u32 = 0;
const ON: u32 = 1;

/// Pins: `plus`, `minus`; with neither wired it has its rated supply. It shines along its own +X. Signals: `on`
/// (settable), `brightness` (1 at its rating), and if it is wired `current`.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Lamp")]
pub(crate) struct Spec {
    /// Its rated voltage. Default: 12 V.
    volts: Option<Positive<Voltage>>,
    /// What it takes at that voltage. Default: 5 W.
    power: Option<Positive<Power>>,
    /// In candela on its axis, at its rating. Default: 10 lumens for each watt, spread over its `angle`.
    intensity: Option<NonNegative<Ratio>>,
    /// The full angle within which it has half its intensity. From 180° on it shines all round. Default: 60°.
    angle: Option<Positive<Angle>>,
}

pub(crate) struct Lamp {
    lamp: electronics::Lamp,
    filament: Option<(Port, Meter)>,
    siemens: f64,
    amperes: f64,
    candela: f64,
    half_angle: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    is_on: bool,
    /// The power in the filament, smoothed, as a share of the rated power.
    heat: f64,
    brightness: f64,
}

/// The flux of a cosⁿ lobe is 2π / (n + 1) times its intensity on the axis.
fn steradians(half_angle: f64) -> f64 {
    if half_angle >= PI / 2.0 {
        2.0 * TAU
    } else {
        TAU / (1.0 + math::ln(0.5) / math::ln(math::cos(half_angle))).abs()
    }
}

impl Part for Lamp {
    type Spec = Spec;
    type State = State;

    fn build(spec: Spec, site: &mut Site) -> Option<Lamp> {
        let (volts, watts) = (spec.volts.map_or(12.0, Quantity::si), spec.power.map_or(5.0, Quantity::si));
        let half_angle = (spec.angle.map_or(PI / 3.0, Quantity::si) / 2.0).max(1e-4);
        let is_wired = ["plus", "minus"].map(|pin| site.net_name(pin)) != [None, None];
        let filament = is_wired.then(|| {
            let nets = [site.terminal("plus"), site.terminal("minus")];
            let port = site.circuit.port(&site.label, nets);
            site.probe("current", port.current());
            (port, site.circuit.meter(port.current()))
        });
        site.signal("brightness", BRIGHTNESS);
        site.declare("on", ON, Kind::Bool, true);
        Some(Lamp {
            lamp: site.lamp(half_angle),
            filament,
            siemens: watts / (volts * volts),
            amperes: watts / volts,
            candela: spec.intensity.map_or(LUMENS_PER_WATT * watts / steradians(half_angle), Quantity::si),
            half_angle,
        })
    }

    fn start(&self, _: Option<&[u8]>) -> Result<State, Fault> {
        Ok(State { is_on: true, heat: 0.0, brightness: 0.0 })
    }

    fn prepare(&self, state: &mut State, io: &mut Io) -> Result<(), Fault> {
        if let Some((port, _)) = self.filament {
            io.circuit.set_port(port, if state.is_on { self.siemens } else { 0.0 }, 0.0);
        }
        Ok(())
    }

    fn act(&self, state: &mut State, io: &mut Io, world: &mut World) -> Result<(), Fault> {
        let seconds = world.model.tick.seconds();
        let share = self
            .filament
            .map(|(_, meter)| io.take(meter).square_integral / (seconds * self.amperes * self.amperes));
        let share = share.unwrap_or(state.is_on.into());
        let heat = share + (state.heat - share) * math::exp(-seconds / FILAMENT_SECONDS);
        self.glow(if (heat - share).abs() < 1e-6 { share } else { heat }, state, io);
        Ok(())
    }

    fn sense(&self, state: &mut State, io: &mut Io, _: &World) -> Result<(), Fault> {
        if io.now() == Time::ZERO {
            let share = self.filament.map_or(1.0, |(port, _)| io.read(port.current()) / self.amperes);
            self.glow(share * share, state, io);
        }
        Ok(())
    }

    fn read(&self, state: &State, key: u32) -> f64 {
        if key == ON { state.is_on.into() } else { state.brightness }
    }

    fn write(&self, state: &mut State, _: u32, value: f64) {
        state.is_on = value != 0.0;
    }

    fn draw(&self, easel: &mut Easel) {
        let brightness = easel.number("brightness");
        easel.add(Piece::new(Shape::Sphere { radius: 0.008 }, "#ffe9a8").glow(brightness));
        if self.half_angle < PI / 2.0 {
            // As far as it gives a dim room's 50 lux.
            easel.add(
                cone(self.half_angle, (self.candela / 50.0).sqrt().clamp(0.02, 5.0), "#ffd94d")
                    .show(brightness),
            );
        }
        easel.control(Control::Switch { signal: easel.name("on") });
    }
}

impl Lamp {
    fn glow(&self, heat: f64, state: &mut State, io: &mut Io) {
        (state.heat, state.brightness) = (heat, math::pow(heat.max(0.0), LIGHT_EXPONENT));
        io.shine(self.lamp, self.candela * state.brightness);
    }
}
