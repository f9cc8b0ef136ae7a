//! The pn junction that diodes and transistors share.

use serde::{Deserialize, Serialize};
use twinstep_base::math;

use super::Sloped;

const BOLTZMANN_PER_CHARGE: f64 = 1.380_648_52e-23 / 1.602_176_620_8e-19;
/// The temperature at which SPICE states the band gap, in °C.
const REFERENCE: f64 = 27.0;
/// An exponential's tangent is 0.1% off this many thermal voltages from its anchor.
const REACH: f64 = 0.045;
/// Amperes that matter to nothing.
const NEGLIGIBLE: f64 = 2e-14;
/// Above this the exponential goes on as a straight line, so that it stays finite.
const LARGEST_EXPONENT: f64 = 200.0;

pub fn kelvin(celsius: f64) -> f64 {
    celsius + 273.15
}

pub fn thermal_voltage(celsius: f64) -> f64 {
    BOLTZMANN_PER_CHARGE * kelvin(celsius)
}

/// Of silicon, in electron volts.
pub fn band_gap(celsius: f64) -> f64 {
    let t = kelvin(celsius);
    1.16 - 7.02e-4 * t * t / (t + 1108.0)
}

/// A built-in potential that was measured at `nominal` °C, at `actual` °C.
pub fn potential_at(potential: f64, nominal: f64, actual: f64) -> f64 {
    let ratio = kelvin(actual) / kelvin(nominal);
    potential * ratio - 3.0 * thermal_voltage(actual) * math::ln(ratio)
        + (band_gap(actual) - band_gap(nominal) * ratio)
}

/// The logarithm of how much a saturation current grows from `nominal` to `actual` °C.
pub fn saturation_growth(gap: f64, exponent: f64, nominal: f64, actual: f64) -> f64 {
    let ratio = kelvin(actual) / kelvin(nominal);
    (ratio - 1.0) * gap / thermal_voltage(actual) + exponent * math::ln(ratio)
}

/// The voltage at which a junction was evaluated, and how far from it the tangent holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    pub volts: f64,
    pub reach: f64,
}

impl Default for Anchor {
    fn default() -> Anchor {
        Anchor { volts: 0.0, reach: -1.0 }
    }
}

impl Anchor {
    #[inline]
    pub fn holds(&self, volts: f64, slack: f64) -> bool {
        (volts - self.volts).abs() <= slack * self.reach
    }
}

/// `i = saturation (e^(v / thermal) - 1)`
#[derive(Clone, Copy, Debug)]
pub struct Exponential {
    pub saturation: f64,
    pub thermal: f64,
    per_volt: f64,
    /// Where the curve bends most sharply.
    pub knee: f64,
    /// Below this it is as good as straight.
    pub flat_below: f64,
}

impl Exponential {
    pub fn new(saturation: f64, thermal: f64) -> Exponential {
        let reaches = |amperes: f64| thermal * math::ln(amperes / saturation.max(1e-80));
        let knee = reaches(thermal / std::f64::consts::SQRT_2);
        Exponential { saturation, thermal, per_volt: 1.0 / thermal, knee, flat_below: reaches(NEGLIGIBLE) }
    }

    #[inline]
    pub fn at(&self, volts: f64) -> Sloped {
        let exponent = volts * self.per_volt;
        if exponent < -30.0 || self.saturation == 0.0 {
            return (-self.saturation, 0.0);
        }
        let grown = self.saturation * math::exp(exponent.min(LARGEST_EXPONENT));
        (grown * (1.0 + (exponent - LARGEST_EXPONENT).max(0.0)) - self.saturation, grown * self.per_volt)
    }

    /// Shortens a Newton step up the curve to where the current is what the tangent at `old` promised.
    #[inline]
    pub fn limit(&self, new: f64, old: f64) -> f64 {
        if new <= self.knee || new - old <= 2.0 * self.thermal {
            return new;
        }
        let from = old.max(0.0).min(new);
        from + self.thermal * math::ln(1.0 + (new - from) * self.per_volt)
    }

    #[inline]
    pub fn reach(&self, volts: f64) -> f64 {
        (self.flat_below - volts).max(REACH * self.thermal)
    }
}

/// `C = capacitance / (1 - v / potential)^grading`, continued as a straight line in forward bias.
#[derive(Clone, Copy, Debug)]
pub struct Depletion {
    pub capacitance: f64,
    potential: f64,
    grading: f64,
    straight_above: f64,
}

impl Depletion {
    pub fn new(capacitance: f64, potential: f64, grading: f64, forward_fraction: f64) -> Depletion {
        Depletion { capacitance, potential, grading, straight_above: forward_fraction.min(0.95) * potential }
    }

    /// The same junction at `actual` °C, if it was measured at `nominal` °C.
    pub fn warmed(self, nominal: f64, actual: f64) -> Depletion {
        let reference = potential_at(self.potential, nominal, REFERENCE);
        let growth = |celsius: f64, potential: f64| {
            1.0 + self.grading * (4e-4 * (celsius - REFERENCE) - (potential - reference) / reference)
        };
        let potential = potential_at(self.potential, nominal, actual).max(0.05);
        let capacitance = self.capacitance * growth(actual, potential) / growth(nominal, self.potential);
        Depletion::new(capacitance, potential, self.grading, self.straight_above / self.potential)
    }

    /// Its charge and capacitance.
    #[inline]
    pub fn at(&self, volts: f64) -> Sloped {
        if self.capacitance == 0.0 {
            return (0.0, 0.0);
        }
        let width = 1.0 - volts.min(self.straight_above) / self.potential;
        let share =
            if self.grading == 0.5 { 1.0 / width.sqrt() } else { math::exp(-self.grading * math::ln(width)) };
        let integral =
            if self.grading == 1.0 { -math::ln(width) } else { (1.0 - width * share) / (1.0 - self.grading) };
        let (charge, capacitance) = (self.capacitance * self.potential * integral, self.capacitance * share);
        let beyond = volts - self.straight_above;
        if beyond <= 0.0 {
            return (charge, capacitance);
        }
        let rise = capacitance * self.grading / (self.potential * width) * beyond;
        (charge + (capacitance + 0.5 * rise) * beyond, capacitance + rise)
    }

    #[inline]
    pub fn reach(&self, volts: f64) -> f64 {
        if self.capacitance == 0.0 {
            f64::MAX
        } else {
            REACH * (self.potential - volts.min(self.straight_above))
        }
    }
}
