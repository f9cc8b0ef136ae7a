//! Where the Uno's 5 V comes from: USB through its fuse, `VIN` through its regulator, or the `5V` pin itself.

use serde::{Deserialize, Serialize};
use twinstep_avr::{BROWN_OUT_VOLTS, RESTART_VOLTS};
use twinstep_base::Time;

use crate::electronics::{Drive, Io, Pin, Site};

pub const RAIL_VOLTS: f64 = 5.0;
/// Of the fuse when cold, and of the regulator's output.
const SOURCE_OHMS: f64 = 0.15;
/// The NCP1117 regulator needs this much more at its input.
const DROPOUT_VOLTS: f64 = 1.1;
/// A `5V` pin that starts above this with USB off is being fed from outside.
const LIVE_VOLTS: f64 = 0.5;
/// The regulator follows its input in steps this large, so that a steady circuit stays at rest.
const VOLTAGE_GRAIN: f64 = 0.01;
const CURRENT_GRAIN: f64 = 1e-3;

// The resettable fuse holds 0.5 A and trips at 1 A. Its heat is the square of the current, smoothed.
const TRIPS_AT: f64 = 1.0;
const RECOVERS_AT: f64 = 0.25;
const FUSE_SECONDS: f64 = 0.3;
const TRIPPED_OHMS: f64 = 50.0;

pub struct Supply {
    rail: Option<Pin>,
    vin: Option<Pin>,
    low_rail: Option<Pin>,
    usb: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Source {
    /// Until the operating point shows whether the `5V` pin is live.
    Unknown,
    Usb,
    Vin,
    Rail,
}

#[derive(Serialize, Deserialize)]
pub struct State {
    source: Source,
    /// What the regulator puts out, and what it takes.
    regulated: (f64, f64),
    heat: f64,
    is_tripped: bool,
    updated: Time,
}

impl Supply {
    /// Call it before the logic pins are claimed, which then draw on `5V`.
    pub fn build(usb: Option<bool>, site: &mut Site) -> Supply {
        site.ground("GND");
        let vin = site
            .pin("VIN")
            .map(|pin| site.watch(pin, BROWN_OUT_VOLTS + DROPOUT_VOLTS, RESTART_VOLTS + DROPOUT_VOLTS));
        let low_rail = site.pin("3V3");
        let rail = site.supply("5V").map(|pin| site.watch(pin, BROWN_OUT_VOLTS, RESTART_VOLTS));
        Supply { rail, vin, low_rail, usb }
    }

    pub fn start(&self) -> State {
        let source = match (self.usb, self.vin, self.rail) {
            (Some(true), ..) | (None, None, None) => Source::Usb,
            (_, Some(_), _) => Source::Vin,
            (Some(false), ..) => Source::Rail,
            (None, ..) => Source::Unknown,
        };
        State { source, regulated: (RAIL_VOLTS, 0.0), heat: 0.0, is_tripped: false, updated: Time::ZERO }
    }

    /// Once the operating point has been found.
    pub fn choose_source(&self, state: &mut State, io: &mut Io) {
        if state.source == Source::Unknown {
            state.source = if self.volts(state, io) > LIVE_VOLTS { Source::Rail } else { Source::Usb };
            self.drive(state, 0.0, io);
        }
    }

    pub fn volts(&self, state: &State, io: &Io) -> f64 {
        match (self.rail, state.source) {
            (Some(rail), _) => io.volts(rail),
            (_, Source::Rail) => 0.0,
            _ => state.regulated.0,
        }
    }

    pub fn is_browned_out(&self, state: &State, io: &Io) -> bool {
        let is_low = |pin: Option<Pin>| pin.is_some_and(|pin| !io.is_high(pin));
        is_low(self.rail)
            || state.source == Source::Vin && is_low(self.vin)
            || state.source == Source::Rail && self.rail.is_none()
    }

    /// Follows the load over the last tick. The chip itself draws `own_amperes`.
    pub fn update(&self, state: &mut State, own_amperes: f64, io: &mut Io) {
        let seconds = (io.now() - std::mem::replace(&mut state.updated, io.now())).seconds();
        let amperes: f64 =
            [self.rail, self.low_rail].into_iter().flatten().map(|pin| io.amperes(pin).max(0.0)).sum();
        if let (Source::Vin, Some(vin)) = (state.source, self.vin) {
            let wanted = ((io.volts(vin) - DROPOUT_VOLTS).clamp(0.0, RAIL_VOLTS), amperes + own_amperes);
            if (wanted.0 - state.regulated.0).abs() > VOLTAGE_GRAIN
                || (wanted.1 - state.regulated.1).abs() > CURRENT_GRAIN
            {
                state.regulated = wanted;
                io.drive(
                    vin,
                    Drive { down: wanted.1 / io.volts(vin).max(DROPOUT_VOLTS), ..Drive::default() },
                );
            }
        } else if state.source == Source::Usb {
            state.heat += (amperes * amperes - state.heat) * seconds / (FUSE_SECONDS + seconds);
            state.is_tripped = state.heat > if state.is_tripped { RECOVERS_AT } else { TRIPS_AT };
            if state.is_tripped {
                io.warn("its USB fuse has tripped: the load on 5V needs a supply of its own");
            }
        }
        self.drive(state, own_amperes, io);
    }

    pub fn drive(&self, state: &State, own_amperes: f64, io: &mut Io) {
        let drive = match state.source {
            Source::Unknown => Drive::default(),
            Source::Rail => Drive { down: own_amperes / RAIL_VOLTS, ..Drive::default() },
            _ => Drive::source(state.regulated.0, if state.is_tripped { TRIPPED_OHMS } else { SOURCE_OHMS }),
        };
        let low_drive = Drive::source(if self.is_browned_out(state, io) { 0.0 } else { 3.3 }, 1.0);
        for (pin, drive) in [(self.rail, drive), (self.low_rail, low_drive)] {
            pin.into_iter().for_each(|pin| io.drive(pin, drive));
        }
    }
}
