//! The solver's latest step, which gives the solution at any instant within it.

use serde::{Deserialize, Serialize};
use twinstep_base::Time;

/// How far into a step its inner point lies: 2 - √2, which gives both stages of TR-BDF2 the same matrix.
pub(crate) const INNER: f64 = 2.0 - std::f64::consts::SQRT_2;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stride {
    pub start: Time,
    pub length: Time,
    /// Up to when it holds: before its full length if something switches.
    pub end: Time,
    /// The unknowns at its start, its inner point and its full length.
    pub x: [Vec<f64>; 3],
    /// Each equation's charge or flux at the same points.
    pub q: [Vec<f64>; 3],
}

/// A parabola through three points of a stride, over the fraction of its length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parabola([f64; 3]);

impl Parabola {
    #[inline]
    pub fn through([first, inner, last]: [f64; 3]) -> Parabola {
        let rise = last - first;
        let bend = (rise * INNER - (inner - first)) * (1.0 / (INNER * (1.0 - INNER)));
        Parabola([first, rise - bend, bend])
    }

    #[inline]
    pub fn at(self, fraction: f64) -> f64 {
        self.0[0] + fraction * (self.0[1] + fraction * self.0[2])
    }

    #[inline]
    pub fn slope(self, fraction: f64) -> f64 {
        self.0[1] + 2.0 * fraction * self.0[2]
    }

    pub fn plus_rate_of(self, other: Parabola, seconds: f64) -> Parabola {
        Parabola([self.0[0] + other.0[1] / seconds, self.0[1] + 2.0 * other.0[2] / seconds, self.0[2]])
    }

    /// How much more a step of TR-BDF2 makes of its integral up to `fraction` than calculus does.
    pub fn excess(self, fraction: f64) -> f64 {
        const OF_A_SQUARE: f64 = std::f64::consts::SQRT_2 - 1.0 - 1.0 / 3.0;
        OF_A_SQUARE * self.0[2] * fraction * fraction * fraction
    }

    /// The first fraction in 0..=1 at which it is above zero.
    pub fn first_positive(self) -> Option<f64> {
        let [c, b, a] = self.0;
        if c > 0.0 {
            return Some(0.0);
        }
        let peaks_inside = a < 0.0 && b > 0.0 && b < -2.0 * a && b * b > 4.0 * a * c;
        if a + b + c <= 0.0 && !peaks_inside {
            return None;
        }
        let root = (b * b - 4.0 * a * c).max(0.0).sqrt();
        Some(if b > 0.0 { -2.0 * c / (b + root) } else { (root - b) / (2.0 * a) })
    }
}

impl Stride {
    /// How much of its length has passed at `time`.
    #[inline]
    pub fn fraction(&self, time: Time) -> f64 {
        fraction(time - self.start, self.length)
    }

    /// Makes the point at `time` the start of a stride that has no length yet.
    pub fn restart_at(&mut self, time: Time) {
        if time == self.start + self.length && self.length != Time::ZERO {
            self.x.swap(0, 2);
            self.q.swap(0, 2);
        } else if time != self.start {
            let fraction = self.fraction(time);
            for [first, inner, last] in [&mut self.x, &mut self.q] {
                for ((first, inner), last) in first.iter_mut().zip(&*inner).zip(&*last) {
                    *first = Parabola::through([*first, *inner, *last]).at(fraction);
                }
            }
        }
        (self.start, self.end, self.length) = (time, time, Time::ZERO);
    }
}

#[inline]
pub(crate) fn fraction(part: Time, whole: Time) -> f64 {
    if whole == Time::ZERO { 0.0 } else { picos(part) / picos(whole) }
}

/// A span of time as a float. Spans fit a signed integer, which converts in one instruction.
#[inline]
pub(crate) fn picos(span: Time) -> f64 {
    span.picos() as i64 as f64
}

#[inline]
pub(crate) fn seconds(span: Time) -> f64 {
    picos(span) * 1e-12
}
