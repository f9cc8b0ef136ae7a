//! The keys directly under `physics:`.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_mech::Vec3;

use super::actuators::ActuatorSpec;
use super::bodies::BodySpec;
use super::cloths::ClothSpec;
use super::constraints::ConstraintSpec;
use super::contacts::ContactSpec;
use super::drives::DriveSpec;
use super::materials::MaterialSpec;
use super::poses::PoseSpec;
use super::robots::RobotSpec;
use super::sensors::SensorSpec;
use super::welds::WeldSpec;
use crate::scene::{Acceleration, Fraction, Millis, NonNegative, Positive, Quantity, Ratio};
use crate::yaml::Spanned;

pub(crate) type Id = Spanned<String>;

pub(crate) fn vector<Q: Quantity>(parts: [Q; 3]) -> Vec3 {
    Vec3::from_array(parts.map(Q::si))
}

/// Bodies, joints and what senses and moves them.
#[derive(Default, Deserialize, JsonSchema)]
#[schemars(rename = "Physics")]
pub(crate) struct Spec {
    /// False runs the controllers alone: the scene is still checked and its signals exist, but nothing moves.
    pub enabled: Option<bool>,
    /// How contact is modelled. Default: `rigid`.
    pub(super) engine: Option<Spanned<Engine>>,
    /// The task whose scan sets the step. Default: the fastest.
    pub(super) task: Option<Id>,
    /// The time between steps. Default: the task's scan time, or 1 ms without a task or with a circuit or parts.
    pub(super) step_dt_ms: Option<Spanned<Millis>>,
    /// Default: `[0, -9.81, 0]`.
    pub(super) gravity: Option<Spanned<[Acceleration; 3]>>,
    /// Solid ground at y = 0, which bodies of every group hit. Its id is `floor`.
    #[serde(default)]
    pub(super) floor: bool,
    /// Of every surface that has none of its own. Default: 0.5.
    pub(super) friction: Option<NonNegative<Ratio>>,
    /// Of every surface that has none of its own. Default: 0.
    pub(super) restitution: Option<Fraction<Ratio>>,
    /// Steps of the `compliant` engine in one contact time. Default: 40.
    pub(super) substeps_per_tc: Option<Spanned<u32>>,
    /// Accepted as ControlForge writes it, and never run: the engine is built in.
    #[expect(dead_code, reason = "it is only accepted")]
    sidecar: Option<String>,
    /// How hard a step works. Ordinary scenes need none of it.
    #[serde(default)]
    pub(super) solver: SolverSpec,
    /// By name. `steel`, `aluminium`, `rubber`, `wood`, `plastic` and `cardboard` are built in.
    #[serde(default)]
    pub(super) materials: IndexMap<Id, MaterialSpec>,
    /// The things that collide.
    #[serde(default)]
    pub(super) bodies: Vec<BodySpec>,
    /// They make one rigid body of two.
    #[serde(default)]
    pub(super) welds: Vec<WeldSpec>,
    /// Joints, gears and racks.
    #[serde(default)]
    pub(super) constraints: Vec<Spanned<ConstraintSpec>>,
    /// Mechanisms from URDF files.
    #[serde(default)]
    pub(super) robots: Vec<RobotSpec>,
    /// They move hinges and sliders, and measure what that takes.
    #[serde(default)]
    pub(super) drives: Vec<DriveSpec>,
    /// Bodies that a tag moves along a line.
    #[serde(default)]
    pub(super) actuators: Vec<ActuatorSpec>,
    /// Tags that tell when two bodies touch.
    #[serde(default)]
    pub(super) contacts: Vec<Spanned<ContactSpec>>,
    /// Tags that tell when a body is in a zone or breaks a beam.
    #[serde(default)]
    pub(super) sensors: Vec<SensorSpec>,
    /// Tags that follow a body's position and velocity.
    #[serde(default)]
    pub(super) poses: Vec<PoseSpec>,
    /// Boxes with their own temperature, humidity, pressure or light, for sensors to read.
    #[serde(default)]
    pub(super) zones: Vec<super::zones::ZoneSpec>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    pub(super) flow: super::flow::Spec,
    /// Sheets and ropes.
    #[serde(default)]
    pub(super) cloths: Vec<ClothSpec>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Engine {
    /// Hard contact with Coulomb friction.
    #[default]
    Rigid,
    /// Elastic contact by Hertz's law, for chains of impacts.
    Compliant,
    /// No dynamics for parts: they follow belts, queue and merge.
    Transport,
}

/// Settings of the rigid solver.
#[derive(Default, Deserialize, JsonSchema)]
#[schemars(rename = "Solver")]
pub(super) struct SolverSpec {
    /// The longest substep while an acceleration is changing. Default: 1 ms.
    pub max_substep_ms: Option<Millis>,
    /// The error allowed in an acceleration. Default: 0.001 m/s².
    pub tolerance: Option<Positive<Acceleration>>,
    /// The most Gauss-Seidel sweeps before Newton's method takes over, up to 1,000. Default: 12.
    pub sweeps: Option<Spanned<u32>>,
    /// Whether bodies that rest, or ride at a steady speed, stop being solved. Default: true.
    pub sleep: Option<bool>,
    /// Loose parts that tumble together in at least this number are solved as a heap. Default: 12.
    pub heap_size: Option<u32>,
}
