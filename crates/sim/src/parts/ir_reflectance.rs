//! A TCRT5000 reflective sensor on the usual module: a pull-up on its phototransistor, and a comparator.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Kind, math};
use twinstep_mech::Vec3;

use super::Part;
use super::sensing::{Beam, Cone, Imperfection, ImperfectionSpec, Power, Readings, Sight, barrel, cone};
use crate::electronics::{Easel, Io, Mount, Pin, Site, World};
use crate::scene::{Fraction, Positive, Quantity, Ratio, Resistance};

const FIELD: &str = "IrReflectance";
const AMPERES: f64 = 0.02;
const LEAST_VOLTS: f64 = 2.5;
/// The collector current from a perfect reflector at the best distance, on 5 V.
const COLLECTOR_AMPERES: f64 = 1e-3;
const SATURATED_VOLTS: f64 = 0.15;
const COMPARATOR_OHMS: f64 = 100.0;
const HYSTERESIS: f64 = 0.01;

const BEST_DISTANCE: f64 = 0.0025;
/// Beyond this the response is under a hundredth.
const RANGE: f64 = 0.11;
const HALF_ANGLE: f64 = 0.26;
const LENS_RADIUS: f64 = 0.0015;
/// The spot is sampled in a sunflower pattern, so an edge in any direction crosses one ray at a time.
const RAYS: usize = 12;
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

const READING: u32 = 0;
const DETECTS: u32 = 1;

/// Pins: `vcc`, `GND`, `out` (falls as more light returns), `dout` (low while the reading is above `threshold`).
/// Signals: `reading` (the surface's `IrReflectance`, times a factor that is 1 at 2.5 mm), `detects`.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "IrReflectance")]
pub(crate) struct Spec {
    /// Of a body whose `surface` has no `IrReflectance`. Default: 0.5.
    reflectance: Option<Fraction<Ratio>>,
    /// The pull-up on `out`. Default: 4.7 kΩ.
    resistance: Option<Positive<Resistance>>,
    /// Default: 0.15.
    threshold: Option<Fraction<Ratio>>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    imperfection: ImperfectionSpec<Ratio>,
}

pub(crate) struct IrReflectance {
    mount: Mount,
    power: Power,
    outputs: [Option<Pin>; 2],
    /// The origin and direction of each.
    rays: [(Vec3, Vec3); RAYS],
    beam: Beam,
    reflectance: f64,
    ohms: f64,
    threshold: f64,
    imperfection: Imperfection,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    reading: Readings<1>,
    detects: bool,
}

/// Fitted to the datasheet: 1 at 2.5 mm, and a fifth at 0.2 mm and at 15 mm.
fn response(distance: f64) -> f64 {
    let root = (distance / BEST_DISTANCE).sqrt();
    let x = root * root.sqrt();
    3.0 * x / (2.0 + x * x * x)
}

fn ray(index: usize) -> (Vec3, Vec3) {
    let (sin, cos) = math::sin_cos(index as f64 * GOLDEN_ANGLE);
    let outward = Vec3::new(0.0, sin, cos) * ((index as f64 + 0.5) / RAYS as f64).sqrt();
    (outward * LENS_RADIUS, (Vec3::X + outward * math::tan(HALF_ANGLE)).normalize())
}

impl Part for IrReflectance {
    type Spec = Spec;
    type State = State;

    fn build(spec: Spec, site: &mut Site) -> Option<IrReflectance> {
        let power = Power::new(AMPERES, LEAST_VOLTS, site);
        site.signal("reading", READING);
        site.declare("detects", DETECTS, Kind::Bool, false);
        Some(IrReflectance {
            mount: site.mount(),
            power,
            outputs: ["out", "dout"].map(|pin| site.pin(pin)),
            rays: std::array::from_fn(ray),
            beam: Beam {
                cone: Cone::new(HALF_ANGLE, 0.0),
                range: RANGE,
                slant: f64::INFINITY,
                thinnest: 0.0,
            },
            reflectance: spec.reflectance.map_or(0.5, Quantity::si),
            ohms: spec.resistance.map_or(4.7e3, Quantity::si),
            threshold: spec.threshold.map_or(0.15, Quantity::si),
            imperfection: Imperfection::new(spec.imperfection, site),
        })
    }

    fn start(&self, _: Option<&[u8]>) -> Result<State, Fault> {
        Ok(State { reading: self.imperfection.start(), detects: false })
    }

    fn power_up(&self, _: &mut State, io: &mut Io) -> Result<(), Fault> {
        self.power.connect(io);
        Ok(())
    }

    fn sense(&self, state: &mut State, io: &mut Io, world: &World) -> Result<(), Fault> {
        let sight = Sight::from(self.mount, world);
        let returned =
            |(depth, part)| sight.surface(part, FIELD).unwrap_or(self.reflectance) * response(depth);
        let passed = sight.passed(&self.beam, io.now());
        let along = |&(origin, direction): &(Vec3, Vec3)| {
            let hit =
                sight.ray(origin, direction, RANGE).map(|(distance, part)| (distance * direction.x, part));
            passed.filter(|passed| hit.is_none_or(|hit| passed.0 < hit.0)).or(hit).map_or(0.0, returned)
        };
        let truth = self.rays.iter().map(along).sum::<f64>() / RAYS as f64;
        let [reading] = self.imperfection.take(&mut state.reading, [truth], io.now());
        state.detects = reading > self.threshold - if state.detects { HYSTERESIS } else { 0.0 };
        // Its emitter's current, and so the light, is in proportion to the supply.
        let analog = |supply: f64| {
            (supply * (1.0 - reading * COLLECTOR_AMPERES * self.ohms / 5.0)).max(SATURATED_VOLTS)
        };
        self.power.output(self.outputs[0], self.ohms, analog, io);
        self.power.output(
            self.outputs[1],
            COMPARATOR_OHMS,
            |supply| if state.detects { 0.0 } else { supply },
            io,
        );
        Ok(())
    }

    fn read(&self, state: &State, key: u32) -> f64 {
        if key == READING { state.reading.values[0] } else { state.detects.into() }
    }

    fn draw(&self, easel: &mut Easel) {
        let detects = easel.number("detects");
        easel.add(Easel::block([30.0, 1.6, 10.0], [-21.0, -0.8, 0.0], "#2457a6"));
        easel.add(barrel(4.0, 6.0, -2.5, "#17191c"));
        easel.add(barrel(4.0, 6.0, 2.5, "#9b4dca").glow(detects));
        easel.add(cone(HALF_ANGLE, 6.0 * BEST_DISTANCE, "#ff4d4d"));
    }
}
