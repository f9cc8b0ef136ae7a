//! What an independent source does over time, as smooth pieces between corners.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};
use twinstep_base::{Time, math};

#[derive(Clone, Debug, PartialEq)]
pub enum Waveform {
    Constant(f64),
    /// Straight lines between `points`, whose times never fall. From `repeat.0` on, the next `repeat.1` of time
    /// recurs until `repeat.2`. The first and last values hold outside.
    Lines {
        points: Vec<(Time, f64)>,
        repeat: Option<(Time, Time, Time)>,
    },
    /// `offset + amplitude e^(-damping t) sin(2π hz t + phase)`, with `t` counted from `delay` and held at `end`.
    Sine {
        offset: f64,
        amplitude: f64,
        hz: f64,
        delay: Time,
        damping: f64,
        phase: f64,
        end: Time,
    },
    /// Approaches `to` from `rise.0` on with time constant `rise.1`, and returns likewise from `fall.0` on.
    Exponential {
        from: f64,
        to: f64,
        rise: (Time, f64),
        fall: (Time, f64),
    },
}

/// The stretch of a waveform from `start` to its next corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Piece {
    pub start: Time,
    pub end: Time,
    pub value: f64,
    pub slope: f64,
    pub is_curved: bool,
    /// Which piece of the cycle this is.
    pub index: u32,
}

impl Piece {
    pub fn flat(value: f64, end: Time) -> Piece {
        Piece { value, end, ..Piece::default() }
    }
}

impl Waveform {
    /// The piece that begins at or before `now` and ends after it.
    pub(crate) fn piece(&self, now: Time) -> Piece {
        let curve = |end, index| Piece { start: now, end, is_curved: true, index, ..Piece::default() };
        match *self {
            Waveform::Constant(value) => Piece::flat(value, Time::NEVER),
            Waveform::Lines { ref points, repeat } => line(points, repeat, now),
            Waveform::Sine { delay, .. } if now < delay => Piece::flat(self.curve(delay, 0.0), delay),
            Waveform::Sine { end, .. } if now < end => curve(end, 1),
            Waveform::Sine { end, .. } => Piece::flat(self.curve(end, 0.0), Time::NEVER),
            Waveform::Exponential { from, rise, .. } if now < rise.0 => Piece::flat(from, rise.0),
            Waveform::Exponential { fall, .. } if now < fall.0 => curve(fall.0, 1),
            Waveform::Exponential { .. } => curve(Time::NEVER, 2),
        }
    }

    /// The value `later` seconds after `now`, both within `piece`.
    #[inline]
    pub(crate) fn value(&self, piece: &Piece, now: Time, later: f64) -> f64 {
        if piece.is_curved {
            self.curve(now, later)
        } else {
            piece.value + piece.slope * ((now - piece.start).picos() as f64 * 1e-12 + later)
        }
    }

    /// The value at time 0, before any jump there.
    pub(crate) fn first_value(&self) -> f64 {
        match self {
            Waveform::Lines { points, .. } => points[0].1,
            _ => self.value(&self.piece(Time::ZERO), Time::ZERO, 0.0),
        }
    }

    fn curve(&self, now: Time, later: f64) -> f64 {
        let since = |start: Time| if now < start { 0.0 } else { (now - start).seconds() + later };
        match *self {
            Waveform::Sine { offset, amplitude, hz, delay, damping, phase, .. } => {
                let decay = if damping == 0.0 { 1.0 } else { math::exp(-damping * since(delay)) };
                offset + amplitude * decay * math::sin(TAU * hz * since(delay) + phase)
            }
            Waveform::Exponential { from, to, rise, fall } => {
                let left = |(start, constant): (Time, f64)| math::exp(-since(start) / constant);
                from + (to - from) * (left(fall) - left(rise))
            }
            Waveform::Constant(_) | Waveform::Lines { .. } => unreachable!("only curves have curved pieces"),
        }
    }

    /// The longest step, in seconds, that cannot pass over a swing of a curved piece unseen.
    pub(crate) fn longest_step(&self) -> f64 {
        match self {
            Waveform::Sine { hz, .. } => 1.0 / (24.0 * hz.abs()),
            _ => f64::INFINITY,
        }
    }
}

fn line(points: &[(Time, f64)], repeat: Option<(Time, Time, Time)>, now: Time) -> Piece {
    let (shift, cycle_end) = match repeat {
        Some((from, period, until)) if now < until => {
            let shift = period * (now - from).div_floor(period);
            (shift, from + shift + period)
        }
        Some(_) => return Piece::flat(points[points.len() - 1].1, Time::NEVER),
        None => (Time::ZERO, Time::NEVER),
    };
    let next = points.partition_point(|point| point.0 <= now - shift);
    let piece = match (next.checked_sub(1).map(|last| points[last]), points.get(next)) {
        (Some(from), Some(to)) => {
            let slope = (to.1 - from.1) / (to.0 - from.0).seconds();
            Piece { start: from.0 + shift, slope, ..Piece::flat(from.1, to.0 + shift) }
        }
        (None, Some(first)) => Piece::flat(first.1, first.0 + shift),
        (last, None) => Piece::flat(last.map_or(0.0, |last| last.1), Time::NEVER),
    };
    Piece { end: piece.end.min(cycle_end), index: next as u32, ..piece }
}
