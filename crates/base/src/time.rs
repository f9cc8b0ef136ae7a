//! The integer clock.

use std::fmt;
use std::ops::{Add, AddAssign, Mul, Sub};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::units::{self, Dimension};

/// An instant or a duration in picoseconds. It reaches 213 days, and a 16 MHz cycle is exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Time(u64);

const PICOS_PER_SECOND: u64 = 1_000_000_000_000;

impl Time {
    pub const ZERO: Time = Time(0);
    /// Later than anything that happens. Sums saturate here.
    pub const NEVER: Time = Time(u64::MAX);

    #[inline]
    pub const fn from_picos(picos: u64) -> Time {
        Time(picos)
    }

    pub const fn from_nanos(nanos: u64) -> Time {
        Time(nanos.saturating_mul(1_000))
    }

    pub const fn from_micros(micros: u64) -> Time {
        Time(micros.saturating_mul(1_000_000))
    }

    pub const fn from_millis(millis: u64) -> Time {
        Time(millis.saturating_mul(1_000_000_000))
    }

    /// The nearest time, or `None` if `seconds` is negative, not finite or past the clock's range.
    pub fn from_seconds(seconds: f64) -> Option<Time> {
        let picos = (seconds * PICOS_PER_SECOND as f64).round();
        if !(0.0..u64::MAX as f64).contains(&picos) {
            return None;
        }
        // A double holds 15 decimal digits. Further ones are noise, which would put `3600.01 s` off its tick.
        let picos = picos as u64;
        let grain = 10u64.pow(picos.checked_ilog10().unwrap_or(0).saturating_sub(14));
        Some(Time(picos.checked_add(grain / 2)? / grain * grain))
    }

    #[inline]
    pub const fn picos(self) -> u64 {
        self.0
    }

    #[inline]
    pub fn seconds(self) -> f64 {
        self.0 as f64 / PICOS_PER_SECOND as f64
    }

    /// The longest period that divides both.
    pub fn gcd(self, other: Time) -> Time {
        if other == Time::ZERO { self } else { other.gcd(Time(self.0 % other.0)) }
    }

    pub fn is_multiple_of(self, period: Time) -> bool {
        self.0.is_multiple_of(period.0)
    }

    /// How many whole periods fit.
    pub fn div_floor(self, period: Time) -> u64 {
        self.0 / period.0
    }

    /// How many periods it takes to get this far.
    pub fn div_ceil(self, period: Time) -> u64 {
        self.0.div_ceil(period.0)
    }

    /// Exact decimal seconds, as a trace writes them: `0.57`.
    pub fn decimal_seconds(self) -> impl fmt::Display {
        Decimal { count: self.0, places: 12 }
    }
}

/// `count` × 10^-`places`, without trailing zeros.
struct Decimal {
    count: u64,
    places: u32,
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let scale = 10u64.pow(self.places);
        let (whole, mut fraction, mut width) = (self.count / scale, self.count % scale, self.places as usize);
        if fraction == 0 {
            return write!(f, "{whole}");
        }
        while fraction % 10 == 0 {
            fraction /= 10;
            width -= 1;
        }
        write!(f, "{whole}.{fraction:0width$}")
    }
}

/// Exact, in the largest unit that keeps the number at 1 or more: `570 ms`.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (places, unit) = [(12, "s"), (9, "ms"), (6, "us"), (3, "ns")]
            .into_iter()
            .find(|&(places, _)| self.0 == 0 || self.0 >= 10u64.pow(places))
            .unwrap_or((0, "ps"));
        write!(f, "{} {unit}", Decimal { count: self.0, places })
    }
}

impl FromStr for Time {
    type Err = String;

    /// Reads `10ms`, `1.5 s`, `1h 30min` or `T#2s`; a bare number is in seconds.
    fn from_str(text: &str) -> Result<Time, String> {
        let literal = text.trim().strip_prefix(['T', 't']).and_then(|rest| rest.strip_prefix('#'));
        let seconds = match literal {
            Some(literal) => units::parse(&iec_to_units(literal), Dimension::Time)?,
            None => units::parse(text, Dimension::Time)?,
        };
        Time::from_seconds(seconds).ok_or_else(|| format!("`{text}` is not a time between 0 and 213 days"))
    }
}

/// In an IEC literal case is free and a lone `m` is minutes.
fn iec_to_units(literal: &str) -> String {
    literal.to_ascii_lowercase().replace('_', "").replace('m', "min").replace("mins", "ms")
}

impl Add for Time {
    type Output = Time;
    #[inline]
    fn add(self, other: Time) -> Time {
        Time(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Time {
    #[inline]
    fn add_assign(&mut self, other: Time) {
        *self = *self + other;
    }
}

/// Stops at zero.
impl Sub for Time {
    type Output = Time;
    #[inline]
    fn sub(self, other: Time) -> Time {
        Time(self.0.saturating_sub(other.0))
    }
}

impl Mul<u64> for Time {
    type Output = Time;
    #[inline]
    fn mul(self, count: u64) -> Time {
        Time(self.0.saturating_mul(count))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn times_read_as_people_type_them() {
        for text in ["90s", "90", "1.5 min", "1min 30s", "90000 ms", "T#1m30s", "t#90_000MS", "9e1 s"] {
            assert_eq!(text.parse(), Ok(Time::from_millis(90_000)), "{text}");
        }
    }

    #[test]
    fn a_time_outside_the_clock_is_refused() {
        for text in ["-1s", "214 d", "nan", "3 kg", ""] {
            assert!(text.parse::<Time>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_time_prints_exactly() {
        assert_eq!(Time::from_millis(570).to_string(), "570 ms");
        assert_eq!(Time::from_picos(62_500).to_string(), "62.5 ns");
        assert_eq!(Time::from_millis(1_050).decimal_seconds().to_string(), "1.05");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_whole_microsecond_survives_text(micros in 0u64..18_000_000_000_000) {
            let time = Time::from_micros(micros);
            prop_assert_eq!(time.to_string().parse(), Ok(time));
        }
    }
}
