//! An incremental quadrature encoder.
//!
//! It learns of the motion after each step of the mechanics, and gives that step's edges during the next, each
//! at its own time. So it is one step late and never drops a count.

use std::f64::consts::TAU;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Kind, Time};

use super::Part;
use crate::electronics::{Drive, Io, Joint, Pin, Site, World};
use crate::scene::{Positive, Quantity, Ratio, Voltage};
use crate::yaml::Spanned;

const OUTPUT_OHMS: f64 = 100.0;
/// Edges a second. Real ones stop at a few hundred thousand.
const FASTEST: f64 = 4e6;

const COUNT: u32 = 0;
const READING: u32 = 1;
const FIRST_CHANNEL: u32 = 2;

/// Pins: `a`, `b` (`a` leads when the joint moves the positive way), `z` (high for one count in each turn), `vcc`
/// (left out, it is powered), `GND`. Signals: `count` (four to a line), `reading` (the position that `count` stands
/// for), `a`, `b`, `z`.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Encoder")]
pub(crate) struct Spec {
    /// The hinge or slider that it reads.
    joint: Spanned<String>,
    /// Cycles of `a` in each of its own turns. Default: 100.
    lines: Option<u32>,
    /// Its turns for each of the joint, or radians per metre of a slider. Default: 1.
    ratio: Option<Ratio>,
    /// Of a high output, if `vcc` is left out. Default: 5 V.
    volts: Option<Positive<Voltage>>,
    /// The outputs only pull low, and need pull-ups. Default: false.
    #[serde(default)]
    open_collector: bool,
}

pub(crate) struct Encoder {
    joint: Joint,
    counts_per_turn: i64,
    counts_per_unit: f64,
    volts: f64,
    is_open_collector: bool,
    supply: Option<Pin>,
    channels: [Option<Pin>; 3],
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct State {
    /// As the pins show it.
    count: i64,
    /// The motion being played out, in counts, and when.
    from: f64,
    to: f64,
    start: Time,
    length: Time,
}

impl Encoder {
    fn level(&self, count: i64, channel: usize) -> bool {
        match channel {
            0 => matches!(count.rem_euclid(4), 1 | 2),
            1 => count.rem_euclid(4) >= 2,
            _ => count.rem_euclid(self.counts_per_turn) == 0,
        }
    }

    fn show(&self, state: &State, io: &mut Io) {
        let volts = self.supply.map_or(self.volts, |pin| (io.volts(pin) * 100.0).round() / 100.0);
        for (channel, pin) in
            self.channels.iter().enumerate().filter_map(|(channel, pin)| Some((channel, (*pin)?)))
        {
            io.drive(
                pin,
                match self.level(state.count, channel) {
                    true if self.is_open_collector => Drive::default(),
                    true => Drive::source(volts, OUTPUT_OHMS),
                    false => Drive::sink(OUTPUT_OHMS),
                },
            );
        }
        let ahead = (state.to.round() as i64 - state.count).signum();
        let share = (state.count as f64 + 0.5 * ahead as f64 - state.from) / (state.to - state.from);
        let after = Time::from_picos((share.clamp(0.0, 1.0) * state.length.picos() as f64) as u64);
        io.wake_at(if ahead == 0 { Time::NEVER } else { state.start + after });
    }
}

impl Part for Encoder {
    type Spec = Spec;
    type State = State;

    fn build(spec: Spec, site: &mut Site) -> Option<Encoder> {
        let (counts, ratio) =
            (4 * i64::from(spec.lines.unwrap_or(100)), spec.ratio.map_or(1.0, Quantity::si));
        if counts == 0 || ratio == 0.0 {
            return site.refuse("would never count", "`lines` and `ratio` cannot be 0");
        }
        site.declare("count", COUNT, Kind::Int, false);
        site.signal("reading", READING);
        site.ground("GND");
        let supply = site.supply("vcc");
        let channels = [("a", 0), ("b", 1), ("z", 2)].map(|(name, channel)| {
            site.declare(name, FIRST_CHANNEL + channel, Kind::Bool, false);
            site.pin(name)
        });
        Some(Encoder {
            joint: site.joint(&spec.joint),
            counts_per_turn: counts,
            counts_per_unit: counts as f64 * ratio / TAU,
            volts: spec.volts.map_or(5.0, Quantity::si),
            is_open_collector: spec.open_collector,
            supply,
            channels,
        })
    }

    fn start(&self, _: Option<&[u8]>) -> Result<State, Fault> {
        Ok(State::default())
    }

    fn wake(&self, state: &mut State, io: &mut Io) -> Result<(), Fault> {
        state.count += (state.to.round() as i64 - state.count).signum();
        self.show(state, io);
        Ok(())
    }

    fn sense(&self, state: &mut State, io: &mut Io, world: &World) -> Result<(), Fault> {
        if world.is_due {
            let to = world.motion(self.joint).0 * self.counts_per_unit;
            *state = State { from: state.to, to, start: io.now(), length: world.step, ..*state };
        }
        if self.channels == [None; 3] {
            state.count = state.to.round() as i64;
        } else if (state.to - state.from).abs() > FASTEST * world.step.seconds() {
            return Err(Fault::new(
                "it is past the limit of 4 million edges a second: give it fewer `lines`",
            ));
        }
        self.show(state, io);
        Ok(())
    }

    fn read(&self, state: &State, key: u32) -> f64 {
        match key {
            COUNT => state.to.round() + 0.0,
            READING => state.to.round() / self.counts_per_unit + 0.0,
            _ => self.level(state.count, (key - FIRST_CHANNEL) as usize).into(),
        }
    }
}
