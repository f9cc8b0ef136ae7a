//! The `vcc` and `GND` pins of a sensor module, and its outputs.

use crate::electronics::{Drive, Io, Pin, Site};

/// What a module runs on when `vcc` is left out.
const IDEAL_VOLTS: f64 = 5.0;

pub(crate) struct Power {
    vcc: Option<Pin>,
    /// What it draws at 5 V.
    amperes: f64,
    least_volts: f64,
}

impl Power {
    /// Call it before the other pins are claimed.
    pub fn new(amperes: f64, least_volts: f64, site: &mut Site) -> Power {
        site.ground("GND");
        Power { vcc: site.pin("vcc"), amperes, least_volts }
    }

    pub fn connect(&self, io: &mut Io) {
        self.draw(self.amperes, io);
    }

    /// As a resistor that takes `amperes` at 5 V.
    pub fn draw(&self, amperes: f64, io: &mut Io) {
        self.vcc.into_iter().for_each(|vcc| io.drive(vcc, Drive::sink(IDEAL_VOLTS / amperes)));
    }

    /// `None` while it is too low to work on.
    pub fn volts(&self, io: &Io) -> Option<f64> {
        Some(self.vcc.map_or(IDEAL_VOLTS, |vcc| io.volts(vcc))).filter(|&volts| volts >= self.least_volts)
    }

    /// Puts `law` of the supply on `pin`, behind `ohms` and within the rails. Unpowered, the pin is at ground.
    pub fn output(&self, pin: Option<Pin>, ohms: f64, law: impl FnOnce(f64) -> f64, io: &mut Io) {
        if let Some(pin) = pin {
            let volts = self.volts(io).map_or(0.0, |supply| law(supply).clamp(0.0, supply));
            io.drive(pin, Drive::source(volts, ohms));
        }
    }
}
