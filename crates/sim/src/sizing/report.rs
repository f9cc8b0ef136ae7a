//! What sizing finds. Its serialised form is `twinstep size --json`; every number is SI.

use serde::Serialize;

use super::charts::Charts;

#[derive(Clone, Serialize)]
pub struct SizingReport {
    /// The window, in seconds.
    pub from: f64,
    pub to: f64,
    /// The length of a step.
    pub step: f64,
    /// How many whole cycles the window holds, if a tag marks them.
    pub cycles: Option<u64>,
    pub drives: Vec<DriveReport>,
    pub bearings: Vec<BearingReport>,
    /// The first jumps in the window. Their steps count in no other figure.
    pub jumps: Vec<JumpReport>,
    pub jump_count: u64,
    /// What makes a figure suspect.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Fits,
    TooSmall,
    /// It reached its `max_effort`, so the machine did not do as it was told.
    Stalls,
    /// It names no motor, and none in the catalogue fits.
    NoneFits,
    /// There is nothing to compare with.
    NoMotor,
}

impl Verdict {
    pub fn is_failure(self) -> bool {
        !matches!(self, Verdict::Fits | Verdict::NoMotor)
    }
}

/// The largest size of a quantity, and its root mean square.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Load {
    pub peak: f64,
    pub rms: f64,
}

/// Efforts and speeds are at the joint: N and m/s on a slider, else N·m and rad/s.
#[derive(Clone, Serialize)]
pub struct DriveReport {
    pub id: String,
    pub joint: String,
    pub is_slider: bool,
    pub verdict: Verdict,
    pub peak: f64,
    /// The end of the step that holds the peak.
    pub peak_time: f64,
    pub rms: f64,
    pub mean: f64,
    pub max_speed: f64,
    /// The force of all that it carries or presses on.
    pub ext_load: Load,
    /// The largest inertia that the joint feels, payload included.
    pub load_inertia: f64,
    /// These three are at the motor's shaft, or at the joint if there is no motor.
    pub peak_power: f64,
    pub peak_regenerated_power: f64,
    pub regenerated_energy: f64,
    pub stalled_time: f64,
    pub motor: Option<MotorReport>,
    /// Every motor of the catalogue: those that fit, best first, and then the rest, nearest first.
    pub catalogue: Vec<MotorReport>,
    #[serde(skip)]
    pub(super) charts: Option<Charts>,
}

/// The share of each limit that is left. It is negative beyond the limit, and `None` if none is given.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Margins {
    pub peak: Option<f64>,
    pub rms: Option<f64>,
    pub speed: Option<f64>,
    pub inertia: Option<f64>,
}

impl Margins {
    pub(super) fn least(&self) -> Option<(&'static str, f64)> {
        let all = [("peak", self.peak), ("rms", self.rms), ("speed", self.speed), ("inertia", self.inertia)];
        all.into_iter()
            .filter_map(|(limit, margin)| Some((limit, margin?)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// What the duty asks of one motor, at its shaft.
#[derive(Clone, Debug, Serialize)]
pub struct MotorReport {
    pub name: Option<String>,
    /// Its torques are forces, and its speeds are in m/s.
    pub is_linear: bool,
    /// The motor's speed over the joint's.
    pub ratio: f64,
    pub peak_torque: f64,
    pub rms_torque: f64,
    pub max_speed: f64,
    pub mean_speed: f64,
    /// The load's inertia at the shaft over the rotor's.
    pub inertia_ratio: Option<f64>,
    pub margins: Margins,
    /// The least of `margins`, and its name.
    pub margin: Option<f64>,
    pub limited_by: Option<&'static str>,
    pub fits: Option<bool>,
    pub rated_torque: Option<f64>,
    pub price: Option<f64>,
}

/// What a joint bears, apart from what acts along its free axis.
#[derive(Clone, Debug, Serialize)]
pub struct BearingReport {
    pub joint: String,
    pub radial: Load,
    pub axial: Load,
    pub moment: Load,
}

#[derive(Clone, Debug, Serialize)]
pub struct JumpReport {
    pub drive: String,
    pub time: f64,
    /// Whether the position itself steps. Otherwise the speed does.
    pub is_step: bool,
    /// By how much.
    pub size: f64,
    /// The largest effort in the steps that were left out. It grows as the step shrinks.
    pub effort: f64,
    /// The same for the drive's external load.
    pub ext_load: f64,
}

impl SizingReport {
    /// Whether any drive is too small.
    pub fn has_failure(&self) -> bool {
        self.drives.iter().any(|drive| drive.verdict.is_failure())
    }
}
