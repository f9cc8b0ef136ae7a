//! From what a drive is told to the path that its joint follows in one step.

use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Time};
use twinstep_mech::{Path, Target};

use super::jumps::{Changes, Jump};
use super::track::Track;
use super::{Drive, Mode};
use crate::mechanics::spec::Id;
use crate::motion::Motion;
use crate::signals::{Operand, Port};
use crate::{Model, state};

#[derive(Clone, Debug)]
pub(super) enum Source {
    Effort(Operand),
    Track(Track),
    Sampled(Sampled),
    /// `unit` is the size of the axis's unit, in m or rad.
    Axis {
        name: Id,
        index: usize,
        unit: f64,
        max_lag: f64,
    },
}

/// A signal, which has only its present value.
#[derive(Clone, Debug)]
pub(super) struct Sampled {
    pub port: Port,
    /// The scan of the task that writes it, or else the step.
    pub period: Time,
    pub is_from_task: bool,
}

impl Sampled {
    pub fn new(port: Port) -> Sampled {
        Sampled { port, period: Time::NEVER, is_from_task: false }
    }
}

/// How far a drive has got.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    /// What it asked for at the end of the last step.
    pub set: Motion,
    /// Of a signal: its last two values, and the parabola that is being followed from the last.
    samples: [f64; 2],
    piece: Motion,
    changes: Changes,
    pub last_jump: Option<Jump>,
}

impl Progress {
    pub fn new(drive: &Drive, velocity: f64) -> Progress {
        let set = Motion { position: drive.start, velocity, acceleration: 0.0 };
        let samples = [if drive.mode == Mode::Position { drive.start } else { velocity }; 2];
        Progress { set, samples, ..Progress::default() }
    }

    fn note(&mut self, jump: Jump) {
        self.last_jump = Some(match self.last_jump {
            // A signal's jump is seen twice.
            Some(last) if last.to > jump.from && last.is_step == jump.is_step => {
                Jump { from: last.from, to: last.to.max(jump.to), ..jump }
            }
            _ => jump,
        });
    }

    /// What the joint is to do from `now` for one `step`.
    #[inline]
    pub fn advance(
        &mut self,
        drive: &Drive,
        model: &Model,
        state: &state::State,
        step: Time,
    ) -> Result<Target, Fault> {
        let (now, later, length) = (state.clock, state.clock + step, step.seconds());
        let (from, to, is_straight) = match &drive.source {
            Source::Effort(operand) => {
                // Just short of the end, so that a table's jump falls in the step that it starts.
                let [first, last] = [now.seconds(), later.seconds() - 1e-6 * length];
                return Ok(Target::Effort(Path::line(
                    operand.at(model, state, first)?,
                    operand.at(model, state, last)?,
                )));
            }
            Source::Track(track) => self.along(track, now, step),
            Source::Sampled(sampled) => {
                let since = if sampled.period == step {
                    Time::ZERO
                } else {
                    now - sampled.period * now.div_floor(sampled.period)
                };
                if since == Time::ZERO {
                    self.sample(drive.mode, sampled, state.get_finite(model, sampled.port)?, now, step);
                }
                (
                    self.piece.after(since.seconds(), 0.0),
                    self.piece.after((since + step).seconds(), 0.0),
                    false,
                )
            }
            &Source::Axis { index, unit, .. } => {
                let [from, to] =
                    [now, later].map(|time| Motion::default().plus(unit, state.motion.at(index, time)));
                (from, to, false)
            }
        };
        self.set = to;
        if drive.mode == Mode::Speed && !drive.is_imposed() {
            return Ok(Target::Speed(Path::line(from.velocity, to.velocity)));
        }
        let (start, end) = (from.position - drive.start, to.position - drive.start);
        let (rise, first, last) = (end - start, from.velocity * length, to.velocity * length);
        Ok(Target::Position(match is_straight {
            true => Path::line(start, end),
            // Hermite's cubic, so that the speed is continuous from step to step.
            false => Path([start, first, 3.0 * rise - 2.0 * first - last, first + last - 2.0 * rise]),
        }))
    }

    /// The motion at both ends of a step, and whether the track breaks between them.
    #[inline]
    fn along(&mut self, track: &Track, now: Time, step: Time) -> (Motion, Motion, bool) {
        let (start, end) = (now.seconds(), (now + step).seconds());
        let (breaks, mut from, mut is_broken) = (track.breaks(start, end), self.set, false);
        if now == Time::ZERO || breaks.first() == Some(&start) {
            from = track.at(start, true);
            Jump::between(self.set, from, now, step).into_iter().for_each(|jump| self.note(jump));
        }
        for &time in breaks.iter().filter(|&&time| time > start) {
            if let Some(jump) = Jump::between(track.at(time, false), track.at(time, true), now, step) {
                self.note(Jump { to: now + step * 2, ..jump });
                is_broken = true;
            }
        }
        (from, track.at(end, false), is_broken)
    }

    /// Takes a new value of a signal.
    ///
    /// Straight lines between a task's positions would jump in speed at every scan, and any smooth curve through
    /// them overshoots. A quadratic B-spline does neither: its acceleration is exactly their second difference.
    fn sample(&mut self, mode: Mode, sampled: &Sampled, new: f64, now: Time, step: Time) {
        let ([older, old], period) = (self.samples, sampled.period.seconds());
        self.samples = [old, new];
        let (before, after, scale) = match mode {
            Mode::Position => ((old - older) / period, (new - old) / period, new / period),
            _ => (old, new, new),
        };
        let position = match (mode, sampled.is_from_task) {
            (Mode::Position, true) => 0.5 * (older + old),
            (Mode::Position, false) => old,
            _ => self.set.position,
        };
        self.piece = match sampled.is_from_task {
            true => Motion { position, velocity: before, acceleration: (after - before) / period },
            false => Motion { position, velocity: after, acceleration: 0.0 },
        };
        // A REAL has seven digits.
        if let Some(jump) = self.changes.push(after - before, 1e-6 * scale.abs(), now, sampled.period) {
            // Half a substep of an acceleration shows in the step after it.
            self.note(Jump { to: if sampled.is_from_task { jump.to + step } else { jump.to }, ..jump });
        }
    }
}
