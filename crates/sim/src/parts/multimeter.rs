//! A true-RMS multimeter.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Time};
use twinstep_circuit::{Meter, Port, Reading};

use super::Part;
use crate::electronics::{Easel, Io, Site, World};
use crate::scene::{Duration, Positive, Quantity, Resistance};

const VOLTMETER_OHMS: f64 = 1e7;
/// The ohmmeter is this source behind this resistance, too low a voltage to turn a junction on.
const TEST_VOLTS: f64 = 0.3;
const TEST_OHMS: f64 = 1e3;
/// What it reads across an open circuit.
const OVERLOAD_OHMS: f64 = 5e7;

/// Pins: `plus`, `minus`. Signals: `reading` (V, A or Ω).
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Multimeter")]
pub(crate) struct Spec {
    /// Default: `dcv`.
    #[serde(default)]
    mode: Mode,
    /// Each reading is over this long. Default: 100 ms, whole cycles at both 50 and 60 Hz.
    window: Option<Duration>,
    /// Its resistance as an ammeter. Default: 0.01 Ω.
    shunt: Option<Positive<Resistance>>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum Mode {
    #[default]
    Dcv,
    Acv,
    Dca,
    Aca,
    Ohms,
}

pub(crate) struct Multimeter {
    mode: Mode,
    window: Time,
    shunt: f64,
    port: Port,
    meter: Meter,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct State {
    reading: f64,
    /// Of the voltage, since `opened`.
    sums: Reading,
    opened: Option<Time>,
}

impl Multimeter {
    fn show(&self, mean: f64, mean_square: f64) -> f64 {
        let ripple = (mean_square - mean * mean).max(0.0).sqrt();
        match self.mode {
            Mode::Dcv => mean,
            Mode::Acv => ripple,
            Mode::Dca => mean / self.shunt,
            Mode::Aca => ripple / self.shunt,
            Mode::Ohms if mean >= TEST_VOLTS => OVERLOAD_OHMS,
            Mode::Ohms => (TEST_OHMS * mean / (TEST_VOLTS - mean)).min(OVERLOAD_OHMS),
        }
    }
}

impl Part for Multimeter {
    type Spec = Spec;
    type State = State;

    fn build(spec: Spec, site: &mut Site) -> Option<Multimeter> {
        let nets = [site.terminal("plus"), site.terminal("minus")];
        let port = site.circuit.port(&site.label, nets);
        site.signal("reading", 0);
        Some(Multimeter {
            mode: spec.mode,
            window: spec.window.map_or(Time::from_millis(100), |window| window.0),
            shunt: spec.shunt.map_or(0.01, Quantity::si),
            meter: site.circuit.meter(port.voltage()),
            port,
        })
    }

    fn start(&self, _: Option<&[u8]>) -> Result<State, Fault> {
        Ok(State::default())
    }

    fn prepare(&self, state: &mut State, io: &mut Io) -> Result<(), Fault> {
        let (ohms, volts) = match self.mode {
            Mode::Dcv | Mode::Acv => (VOLTMETER_OHMS, 0.0),
            Mode::Dca | Mode::Aca => (self.shunt, 0.0),
            Mode::Ohms => (TEST_OHMS, TEST_VOLTS),
        };
        io.circuit.set_port(self.port, 1.0 / ohms, -volts / ohms);
        state.opened.get_or_insert(io.now());
        Ok(())
    }

    fn act(&self, state: &mut State, io: &mut Io, _: &mut World) -> Result<(), Fault> {
        let taken = io.take(self.meter);
        state.sums.integral += taken.integral;
        state.sums.square_integral += taken.square_integral;
        let open = io.now() - state.opened.unwrap_or_default();
        if open >= self.window {
            let (sums, seconds) = (std::mem::take(&mut state.sums), open.seconds());
            state.reading = self.show(sums.integral / seconds, sums.square_integral / seconds);
            state.opened = None;
        }
        Ok(())
    }

    fn sense(&self, state: &mut State, io: &mut Io, _: &World) -> Result<(), Fault> {
        if io.now() == Time::ZERO {
            let volts = io.read(self.port.voltage());
            state.reading = self.show(volts, volts * volts);
        }
        Ok(())
    }

    fn read(&self, state: &State, _: u32) -> f64 {
        state.reading
    }

    fn draw(&self, easel: &mut Easel) {
        easel.add(Easel::block([40.0, 14.0, 70.0], [0.0; 3], "#e8b020"));
        easel.add(Easel::block([32.0, 0.6, 18.0], [0.0, 14.0, -20.0], "#b9c9b0"));
        easel.add(Easel::post(22.0, 3.0, [0.0, 14.0, 10.0], "#2b2f36"));
        easel.meter("reading", ["V", "V", "A", "A", "Ω"][self.mode as usize]);
    }
}
