//! A position that is known for all time, from a table or a sine of either position or speed.
//!
//! A speed is integrated here in closed form, so an imposed pose owes nothing to how a step is divided.

use std::f64::consts::FRAC_PI_2;

use twinstep_base::math;

use super::jumps::stands_out;
use crate::motion::Motion;

/// Rows of positions that are no further apart than this, in seconds, are samples of a smooth curve.
const DENSE: f64 = 0.0251;

#[derive(Clone, Debug)]
pub(super) enum Track {
    /// Parabolas, each from its time on. The first starts at 0. `breaks` are the times of those that may not
    /// follow on smoothly.
    Pieces { pieces: Vec<(f64, Motion)>, breaks: Vec<f64> },
    /// `base + drift · t + amplitude · sin(omega · t + phase)`.
    Wave { base: f64, drift: f64, amplitude: f64, omega: f64, phase: f64 },
}

impl Track {
    /// Straight between the rows. The corners of a sampled curve are rounded, or each would be a jump in speed.
    pub fn of_positions(rows: &[(f64, f64)]) -> Track {
        // The interval that ends at a row. There is an endless one before the first and after the last.
        let gap = |row: usize| {
            if (1..rows.len()).contains(&row) { rows[row].0 - rows[row - 1].0 } else { f64::INFINITY }
        };
        let slope = |row: usize| {
            if gap(row) > 0.0 && gap(row).is_finite() {
                (rows[row].1 - rows[row - 1].1) / gap(row)
            } else {
                0.0
            }
        };
        let bend = |row: usize| slope(row.wrapping_add(1)) - slope(row);
        let is_dense = |row: usize| gap(row) > 0.0 && gap(row) <= DENSE;
        let mut pieces = vec![(0.0, Motion::at_rest(rows[0].1))];
        let mut breaks = vec![];
        for (row, &(time, position)) in rows.iter().enumerate() {
            let is_in_run = (row.saturating_sub(2)..=row + 1).any(|first| (first..first + 3).all(is_dense));
            let is_curve = is_in_run && !stands_out(bend(row), [bend(row.wrapping_sub(2)), bend(row + 2)]);
            let half = if is_curve { (0.5 * gap(row).min(gap(row + 1))).min(time) } else { 0.0 };
            if half > 0.0 {
                let corner = Motion {
                    position: position - slope(row) * half,
                    velocity: slope(row),
                    acceleration: bend(row) / (2.0 * half),
                };
                pieces.push((time - half, corner));
            } else {
                breaks.push(time);
            }
            let velocity = slope(row + 1);
            pieces.push((
                time + half,
                Motion { position: position + velocity * half, velocity, acceleration: 0.0 },
            ));
        }
        Track::Pieces { pieces, breaks }
    }

    pub fn of_speeds(rows: &[(f64, f64)], start: f64) -> Track {
        let mut pieces = vec![(0.0, Motion { position: start, velocity: rows[0].1, acceleration: 0.0 })];
        let mut breaks = vec![];
        for (row, &(time, velocity)) in rows.iter().enumerate() {
            let (since, last) = pieces[pieces.len() - 1];
            let acceleration = match rows.get(row + 1) {
                Some(&(later, next)) if later > time => (next - velocity) / (later - time),
                Some(_) => {
                    breaks.push(time);
                    0.0
                }
                None => 0.0,
            };
            pieces.push((
                time,
                Motion { position: last.after(time - since, 0.0).position, velocity, acceleration },
            ));
        }
        Track::Pieces { pieces, breaks }
    }

    pub fn of_sine_speed([offset, amplitude, omega, phase]: [f64; 4], start: f64) -> Track {
        if omega == 0.0 {
            return Track::of_speeds(&[(0.0, offset + amplitude * math::sin(phase))], start);
        }
        let (amplitude, phase) = (amplitude / omega, phase - FRAC_PI_2);
        Track::Wave { base: start - amplitude * math::sin(phase), drift: offset, amplitude, omega, phase }
    }

    /// At a break, it is the motion just after it if `is_after`, and else the one just before.
    #[inline]
    pub fn at(&self, time: f64, is_after: bool) -> Motion {
        match self {
            Track::Pieces { pieces, .. } => {
                let next = pieces.partition_point(|&(since, _)| since < time || (is_after && since == time));
                let (since, motion) = pieces[next.saturating_sub(1)];
                motion.after(time - since, 0.0)
            }
            &Track::Wave { base, drift, amplitude, omega, phase } => {
                let (sine, cosine) = math::sin_cos(omega * time + phase);
                Motion {
                    position: base + drift * time + amplitude * sine,
                    velocity: drift + amplitude * omega * cosine,
                    acceleration: -amplitude * omega * omega * sine,
                }
            }
        }
    }

    /// The motion at `time`, one step after `last`. A wave turns its last sine and cosine by the step's angle,
    /// whose own are `turn`: far cheaper than a new sine, and as good if that is taken now and then.
    #[inline]
    pub fn next(&self, last: Motion, (start, time): (f64, f64), turn: Option<(f64, f64)>) -> Motion {
        let (&Track::Wave { base, drift, omega, .. }, Some((sine, cosine))) = (self, turn) else {
            return self.at(time, false);
        };
        let (swing, lead) = (last.position - base - drift * start, (last.velocity - drift) / omega);
        let (swing, lead) = (swing * cosine + lead * sine, lead * cosine - swing * sine);
        Motion {
            position: base + drift * time + swing,
            velocity: drift + lead * omega,
            acceleration: -swing * omega * omega,
        }
    }

    /// For [`Track::next`].
    pub fn turn(&self, step: f64) -> Option<(f64, f64)> {
        match *self {
            Track::Wave { omega, .. } if omega != 0.0 => Some(math::sin_cos(omega * step)),
            _ => None,
        }
    }

    /// The times from `from` until before `to` at which it may break.
    #[inline]
    pub fn breaks(&self, from: f64, to: f64) -> &[f64] {
        let Track::Pieces { breaks, .. } = self else { return &[] };
        let later = &breaks[breaks.partition_point(|&time| time < from)..];
        &later[..later.iter().take_while(|&&time| time < to).count()]
    }
}
