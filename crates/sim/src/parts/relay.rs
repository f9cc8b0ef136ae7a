//! An electromechanical relay. Its defaults are those of the common 5 V "sugar cube", the SRD-05VDC-SL-C.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Kind, Time};

use super::Part;
use super::contact::{Changeover, Throw};
use crate::electronics::{Easel, Io, Pin, Site};
use crate::scene::{
    Duration, Fraction, Inductance, NonNegative, Positive, Quantity, Ratio, Resistance, Voltage,
};

const RATED_WATTS: f64 = 0.36;
/// The coil's L/R, in seconds.
const TIME_CONSTANT: f64 = 2e-3;

/// Pins: `plus` and `minus` (the coil), `common`, `no`, `nc`. Signals: `closed`, `current` (of the coil).
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Relay")]
pub(crate) struct Spec {
    /// The coil's rated voltage. Default: 5 V.
    volts: Option<Positive<Voltage>>,
    /// Of the coil. Default: what takes 0.36 W at `volts`.
    resistance: Option<Positive<Resistance>>,
    /// Of the coil. Default: 2 ms times its resistance.
    inductance: Option<NonNegative<Inductance>>,
    /// The share of the rated current above which it pulls in. Default: 0.7.
    pull_in: Option<Fraction<Ratio>>,
    /// The share below which it drops out. Default: 0.2.
    drop_out: Option<Fraction<Ratio>>,
    /// How long the armature takes to move. Default: 3 ms.
    travel: Option<Duration>,
    /// How long a contact chatters on closing, by the scene's seed. Default: 0.
    #[serde(default)]
    bounce: Duration,
}

pub(crate) struct Relay {
    contact: Changeover,
    /// High while the current is strong enough, one way or the other.
    pulls: [Pin; 2],
    travel: Time,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    throw: Throw,
    arrives_at: Time,
}

impl Part for Relay {
    type Spec = Spec;
    type State = State;

    fn build(spec: Spec, site: &mut Site) -> Option<Relay> {
        let volts = spec.volts.map_or(5.0, Quantity::si);
        let ohms = spec.resistance.map_or(volts * volts / RATED_WATTS, Quantity::si);
        let (high, low) = (spec.pull_in.map_or(0.7, Quantity::si), spec.drop_out.map_or(0.2, Quantity::si));
        if low <= 0.0 || low >= high {
            return site.refuse("would never drop out", "make `drop_out` above 0 and below `pull_in`");
        }
        let coil =
            site.coil(["plus", "minus"], ohms, spec.inductance.map_or(TIME_CONSTANT * ohms, Quantity::si));
        let [branch, zero] = coil.sense();
        site.probe("current", coil.current());
        site.declare("closed", 0, Kind::Bool, false);
        Some(Relay {
            pulls: [[branch, zero], [zero, branch]]
                .map(|nets| site.watch_across(nets, low * volts / ohms, high * volts / ohms)),
            contact: Changeover::on_pins(site, None, spec.bounce.0),
            travel: spec.travel.map_or(Time::from_millis(3), |travel| travel.0).max(Time::from_micros(1)),
        })
    }

    fn start(&self, _: Option<&[u8]>) -> Result<State, Fault> {
        Ok(State { throw: self.contact.start(false), arrives_at: Time::NEVER })
    }

    fn power_up(&self, state: &mut State, io: &mut Io) -> Result<(), Fault> {
        self.wake(state, io)
    }

    fn wake(&self, state: &mut State, io: &mut Io) -> Result<(), Fault> {
        if state.arrives_at <= io.now() {
            (state.throw.is_wanted, state.arrives_at) = (!state.throw.is_wanted, Time::NEVER);
        }
        io.wake_at(state.arrives_at);
        self.contact.update(&mut state.throw, io);
        Ok(())
    }

    fn edge(&self, state: &mut State, io: &mut Io, _: Pin, _: bool) -> Result<(), Fault> {
        let is_pulled = self.pulls.iter().any(|&pin| io.is_high(pin));
        state.arrives_at =
            if is_pulled == state.throw.is_wanted { Time::NEVER } else { io.now() + self.travel };
        self.wake(state, io)
    }

    fn read(&self, state: &State, _: u32) -> f64 {
        state.throw.is_wanted.into()
    }

    fn draw(&self, easel: &mut Easel) {
        let closed = easel.number("closed");
        easel.add(Easel::block([19.0, 15.0, 15.0], [0.0; 3], "#2f6fd0"));
        easel.add(Easel::post(3.0, 1.5, [5.0, 15.0, 0.0], "#22e04a").glow(closed));
    }
}
