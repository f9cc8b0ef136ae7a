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
    /// With [`Track::turn`].
    Track(Track, Option<(f64, f64)>),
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

/// The step in hand, and its start, end and length in seconds.
pub(super) struct Step {
    now: Time,
    pub length: Time,
    start: f64,
    end: f64,
    seconds: f64,
    /// Into how many the engine divides it, unless something turns fast.
    substeps: u32,
    /// Whether waves are worked out anew, so that rounding does not gather.
    is_anchor: bool,
}

impl Step {
    #[inline]
    pub fn new(model: &Model, state: &state::State) -> Step {
        let (now, length, settings) =
            (state.clock, model.mechanics.step.unwrap_or_default(), &model.mechanics.engine.settings);
        Step {
            now,
            length,
            start: now.seconds(),
            end: (now + length).seconds(),
            seconds: settings.step,
            substeps: settings.substeps(),
            is_anchor: state.mechanics.engine.counts.steps.is_multiple_of(32),
        }
    }

    /// The slopes at the ends of the cubic that meets a motion after the first substep and before the last.
    ///
    /// The mean effort of a step follows from the speeds over those two. With the motion's own slopes, a change
    /// of acceleration inside the step would make the cubic overshoot there, and the peak with it.
    fn slopes(&self, from: f64, rise: f64, position: impl Fn(Time) -> f64) -> (f64, f64) {
        let edge = Time::from_picos(self.length.picos() / u64::from(self.substeps));
        let share = 1.0 / f64::from(self.substeps);
        // The cubic leaves the chord by s (1 - s) (a (1 - s) + b s).
        let [early, late] = [(self.now + edge, edge), (self.now + self.length - edge, self.length - edge)]
            .map(|(time, since)| {
                (position(time) - from - rise * since.seconds() / self.seconds) / (share * (1.0 - share))
            });
        let half_difference =
            if self.substeps == 2 { 0.0 } else { 0.5 * (early - late) / (1.0 - 2.0 * share) };
        let mean = 0.5 * (early + late);
        (rise + mean + half_difference, rise - mean + half_difference)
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
}

impl Progress {
    pub fn new(drive: &Drive, velocity: f64) -> Progress {
        let set = Motion { position: drive.start, velocity, acceleration: 0.0 };
        let samples = [if drive.mode == Mode::Position { drive.start } else { velocity }; 2];
        Progress { set, samples, ..Progress::default() }
    }

    /// What the joint is to do in this step, and any jump that has come to light.
    #[inline]
    pub fn advance(
        &mut self,
        drive: &Drive,
        model: &Model,
        state: &state::State,
        step: &Step,
    ) -> Result<(Target, Option<Jump>), Fault> {
        let (now, mut jump, mut is_straight) = (step.now, None, false);
        let (from, to) = match &drive.source {
            Source::Effort(operand) => {
                // Just short of the end, so that a table's jump falls in the step that it starts.
                let last = operand.at(model, state, step.end - 1e-6 * step.seconds)?;
                return Ok((Target::Effort(Path::line(operand.at(model, state, step.start)?, last)), None));
            }
            Source::Track(track, turn) => {
                let (breaks, mut from) = (track.breaks(step.start, step.end), self.set);
                if now == Time::ZERO || !breaks.is_empty() {
                    (from, jump, is_straight) = self.break_off(track, breaks, step);
                }
                (from, track.next(from, (step.start, step.end), turn.filter(|_| !step.is_anchor)))
            }
            Source::Sampled(sampled) => {
                let since = if sampled.period == step.length {
                    Time::ZERO
                } else {
                    now - sampled.period * now.div_floor(sampled.period)
                };
                if since == Time::ZERO {
                    jump = self.sample(drive.mode, sampled, state.get_finite(model, sampled.port)?, step);
                }
                (
                    self.piece.after(since.seconds(), 0.0),
                    self.piece.after((since + step.length).seconds(), 0.0),
                )
            }
            &Source::Axis { index, unit, .. } => {
                let at = |time| Motion::default().plus(unit, state.motion.at(index, time));
                (at(now), at(now + step.length))
            }
        };
        self.set = to;
        if drive.mode == Mode::Speed && !drive.is_imposed() {
            return Ok((Target::Speed(Path::line(from.velocity, to.velocity)), None));
        }
        let (start, end) = (from.position - drive.start, to.position - drive.start);
        let rise = end - start;
        let (first, last) = match &drive.source {
            _ if is_straight => (rise, rise),
            Source::Track(track @ Track::Pieces { .. }, _) if step.substeps > 1 => {
                step.slopes(from.position, rise, |time| track.at(time.seconds(), true).position)
            }
            &Source::Axis { index, unit, .. } if step.substeps > 1 => {
                step.slopes(from.position, rise, |time| unit * state.motion.at(index, time).position)
            }
            _ => (from.velocity * step.seconds, to.velocity * step.seconds),
        };
        // Hermite's cubic.
        let path = Path([start, first, 3.0 * rise - 2.0 * first - last, first + last - 2.0 * rise]);
        Ok((Target::Position(path), jump))
    }

    /// The motion at the start of a step in which a track may break, the jump, and whether that is inside the step.
    #[cold]
    fn break_off(&self, track: &Track, breaks: &[f64], step: &Step) -> (Motion, Option<Jump>, bool) {
        let from = track.at(step.start, true);
        let inside = breaks.iter().filter(|&&time| time > step.start).filter_map(|&time| {
            let jump = Jump::between(track.at(time, false), track.at(time, true), step.now, step.length)?;
            Some(Jump { to: step.now + step.length * 2, ..jump })
        });
        let at_start = Jump::between(self.set, from, step.now, step.length);
        let worst = at_start.into_iter().chain(inside.clone()).max_by_key(|jump| (jump.is_step, jump.to));
        (from, worst, inside.count() > 0)
    }

    /// Takes a new value of a signal.
    ///
    /// Straight lines between a task's positions would jump in speed at every scan, and any smooth curve through
    /// them overshoots. A quadratic B-spline does neither: its acceleration is exactly their second difference.
    fn sample(&mut self, mode: Mode, sampled: &Sampled, new: f64, step: &Step) -> Option<Jump> {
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
        let jump = self.changes.push(after - before, 1e-6 * scale.abs(), step.now, sampled.period)?;
        // Half a substep of an acceleration shows in the step after it.
        Some(Jump { to: if sampled.is_from_task { jump.to + step.length } else { jump.to }, ..jump })
    }
}
