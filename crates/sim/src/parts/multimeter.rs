//! A true-RMS multimeter.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Kind, Time};
use twinstep_circuit::{Meter, Port, Reading};

use super::Part;
use crate::electronics::{Io, Site, World};
use crate::scene::{Duration, Positive, Quantity, Resistance};

const VOLTMETER_OHMS: f64 = 1e7;
/// The ohmmeter is this source behind this resistance, too low a voltage to turn a junction on.
const TEST_VOLTS: f64 = 0.3;
const TEST_OHMS: f64 = 1e3;
/// What it reads across an open circuit.
const OVERLOAD_OHMS: f64 = 5e7;

const READING: u32 = 0;
const MODE: u32 = 1;

/// Pins: `plus`, `minus`. Signals: `reading` (V, A or Ω), `mode` (settable: 0 to 4, in the order listed).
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

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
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
    first_mode: Mode,
    window: Time,
    shunt: f64,
    port: Port,
    meter: Meter,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct State {
    mode: Mode,
    reading: f64,
    /// Of the voltage, since `opened`.
    sums: Reading,
    opened: Option<Time>,
}

impl Multimeter {
    fn show(&self, mode: Mode, mean: f64, mean_square: f64) -> f64 {
        let ripple = (mean_square - mean * mean).max(0.0).sqrt();
        match mode {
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
        site.signal("reading", READING);
        site.declare("mode", MODE, Kind::Int, true);
        Some(Multimeter {
            first_mode: spec.mode,
            window: spec.window.map_or(Time::from_millis(100), |window| window.0),
            shunt: spec.shunt.map_or(0.01, Quantity::si),
            meter: site.circuit.meter(port.voltage()),
            port,
        })
    }

    fn start(&self, _: Option<&[u8]>) -> Result<State, Fault> {
        Ok(State { mode: self.first_mode, ..State::default() })
    }

    fn prepare(&self, state: &mut State, io: &mut Io) -> Result<(), Fault> {
        let (ohms, volts) = match state.mode {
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
            state.reading = self.show(state.mode, sums.integral / seconds, sums.square_integral / seconds);
            state.opened = None;
        }
        Ok(())
    }

    fn sense(&self, state: &mut State, io: &mut Io, _: &World) -> Result<(), Fault> {
        if io.now() == Time::ZERO {
            let volts = io.read(self.port.voltage());
            state.reading = self.show(state.mode, volts, volts * volts);
        }
        Ok(())
    }

    fn read(&self, state: &State, key: u32) -> f64 {
        if key == READING { state.reading } else { (state.mode as u8).into() }
    }

    fn write(&self, state: &mut State, _: u32, value: f64) {
        let mode = [Mode::Dcv, Mode::Acv, Mode::Dca, Mode::Aca, Mode::Ohms][value.clamp(0.0, 4.0) as usize];
        if mode != state.mode {
            *state = State { mode, ..State::default() };
        }
    }
}
