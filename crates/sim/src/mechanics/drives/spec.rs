//! The keys of a drive.

use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::Diagnostic;
use twinstep_base::units::{self, Dimension};

use super::source::{Sampled, Source};
use super::track::Track;
use super::{Drive, Mode};
use crate::load::Loader;
use crate::mechanics::Builder;
use crate::mechanics::constraints::not_negative;
use crate::mechanics::spec::Id;
use crate::scene::Written;
use crate::signals::{Operand, OperandSpec};
use crate::sizing::MotorSpec;
use crate::yaml::Spanned;

/// Moves a hinge or a slider. Give one of `position`, `speed`, `effort` and `axis`.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Drive")]
pub(crate) struct DriveSpec {
    /// Starts the names of its signals.
    pub id: Id,
    /// A hinge or a slider: the id of a constraint, or `ROBOT.JOINT`.
    pub joint: Id,
    /// Where the joint is to be. A value from a task is followed smoothly, half a scan behind.
    position: Option<Spanned<OperandSpec>>,
    /// How fast it is to move. A value from a task is reached by the end of its scan.
    speed: Option<Spanned<OperandSpec>>,
    /// The force or torque that it gives.
    effort: Option<Spanned<OperandSpec>>,
    /// An `AXIS_REF` of the programs, whose motion blocks then move the joint.
    axis: Option<Id>,
    /// The unit of length or angle in which the programs count, such as `mm` or `deg`. Default: m or rad.
    axis_unit: Option<Spanned<String>>,
    /// The following error that puts the axis in ErrorStop. Default: none does.
    max_lag: Option<Spanned<Written>>,
    /// The most that it can give: beyond it the joint lags, stalls or is dragged. Left out, the motion is
    /// imposed whatever it takes.
    max_effort: Option<Spanned<Written>>,
    /// It is meant to press with `max_effort`, so `twinstep size` does not fail it for that.
    #[serde(default)]
    may_stall: bool,
    /// What `twinstep size` compares it against.
    motor: Option<MotorSpec>,
}

impl DriveSpec {
    /// The position that it imposes at time 0, if that is known before the run.
    pub fn first_position(&self, dimension: Dimension, loader: &mut Loader) -> Option<f64> {
        let position = self.position.filter(|_| self.max_effort.is_none())?;
        match motion(Mode::Position, loader.operand(position.value, dimension), 0.0) {
            Source::Track(track, _) => Some(track.at(0.0, true).position),
            _ => None,
        }
    }

    /// The mechanism and the bodies that it carries are filled in later.
    pub(super) fn build(&self, builder: &Builder, loader: &mut Loader) -> Option<Drive> {
        let (id, index) = (&self.id, builder.find_joint(&self.joint, loader)?);
        let joint = &builder.joints[index.index()];
        if joint.axis().is_none() {
            let problem = Diagnostic::error(format!("`{}` has no single axis to drive", self.joint));
            loader.report(problem.at(self.joint.span).help("a drive needs a hinge or a slider"));
        }
        let [length, speed, effort] = match joint.is_hinge() {
            true => [Dimension::Angle, Dimension::Spin, Dimension::Torque],
            false => [Dimension::Length, Dimension::Speed, Dimension::Force],
        };
        let (mode, source) = match (&self.position, &self.speed, &self.effort, &self.axis) {
            (Some(value), None, None, None) => {
                (Mode::Position, motion(Mode::Position, loader.operand(value.value, length), joint.start))
            }
            (None, Some(value), None, None) => {
                (Mode::Speed, motion(Mode::Speed, loader.operand(value.value, speed), joint.start))
            }
            (None, None, Some(value), None) => {
                (Mode::Effort, Source::Effort(loader.operand(value.value, effort)))
            }
            (None, None, None, Some(name)) => (Mode::Position, self.axis(name, length, loader)),
            _ => {
                let problem = Diagnostic::error(format!(
                    "`{id}` needs one of `position`, `speed`, `effort` and `axis`"
                ));
                loader.report(problem.at(id.span).help("give exactly one"));
                (Mode::Effort, Source::Effort(Operand::Constant(0.0)))
            }
        };
        let of_axis = [
            ("axis_unit", self.axis_unit.as_ref().map(|key| key.span)),
            ("max_lag", self.max_lag.as_ref().map(|key| key.span)),
        ];
        for (key, span) in of_axis.into_iter().filter(|(_, span)| span.is_some() && self.axis.is_none()) {
            loader.report(
                Diagnostic::error(format!("`{key}` belongs to a drive with an `axis`"))
                    .at(span)
                    .help("remove it"),
            );
        }
        Some(Drive {
            id: id.value.clone(),
            span: id.span,
            joint: index,
            joint_id: joint.id.as_ref().unwrap_or(&self.joint).value.clone(),
            is_slider: !joint.is_hinge(),
            start: joint.start,
            mode,
            source,
            max_effort: not_negative(&self.max_effort, effort, loader),
            may_stall: self.may_stall,
            motor: self.motor.as_ref().map(|motor| motor.build(!joint.is_hinge(), loader)),
            rating: builder.robots.rating(index),
            mechanism: 0,
            carried: vec![],
        })
    }

    fn axis(&self, name: &Id, length: Dimension, loader: &mut Loader) -> Source {
        let unit = self.axis_unit.as_ref().map_or(1.0, |unit| {
            let amount =
                if units::starts_with_number(unit) { unit.value.clone() } else { format!("1 {unit}") };
            let size = units::parse(&amount, length).and_then(|size| {
                if size > 0.0 { Ok(size) } else { Err(format!("`{unit}` is not positive")) }
            });
            size.map_err(|message| loader.report(Diagnostic::error(message).at(unit.span))).unwrap_or(1.0)
        });
        let max_lag = not_negative(&self.max_lag, length, loader).unwrap_or(f64::INFINITY);
        Source::Axis { name: name.clone(), index: 0, unit, max_lag }
    }
}

fn motion(mode: Mode, operand: Operand, start: f64) -> Source {
    let track = match (operand, mode) {
        (Operand::Signal(port), _) => return Source::Sampled(Sampled::new(port)),
        (Operand::Constant(value), Mode::Position) => Track::of_positions(&[(0.0, value)]),
        (Operand::Constant(value), _) => Track::of_speeds(&[(0.0, value)], start),
        (Operand::Table(rows), Mode::Position) => Track::of_positions(&rows),
        (Operand::Table(rows), _) => Track::of_speeds(&rows, start),
        (Operand::Sine { offset, amplitude, omega, phase }, Mode::Position) => {
            Track::Wave { base: offset, drift: 0.0, amplitude, omega, phase }
        }
        (Operand::Sine { offset, amplitude, omega, phase }, _) => {
            Track::of_sine_speed([offset, amplitude, omega, phase], start)
        }
    };
    Source::Track(track, None)
}
