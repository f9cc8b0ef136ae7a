//! The keys of a cloth.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::mechanics::spec::Id;
use crate::scene::{Angle, Frequency, Length, Mass, NonNegative, Positive, Ratio, Speed, Written};
use crate::signals::OperandSpec;
use crate::yaml::Spanned;

/// `[i, j]`, counted from 0. Signed, so that -1 gets the same message as any other point outside.
pub(super) type PointSpec = Spanned<[i64; 2]>;

/// A sheet or a rope. What is per metre of width for a sheet is for the whole of a rope.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Cloth")]
pub(crate) struct ClothSpec {
    /// Starts the names of its signals.
    pub(super) id: Id,
    /// Along X and Z, before `rot`. A rope is `[length, 0]`.
    pub(super) size: Spanned<[NonNegative<Length>; 2]>,
    /// How many points it has each way; `[n, 1]` is a rope. Default: 21 along each side that has a length.
    pub(super) points: Option<Spanned<[i64; 2]>>,
    /// Of point `[0, 0]`.
    pub(super) pos: Option<[Length; 3]>,
    /// A scaled axis, which turns it about `pos`.
    pub(super) rot: Option<[Angle; 3]>,
    /// At the start.
    pub(super) vel: Option<[Speed; 3]>,
    /// Of the whole. Default: 0.2 kg for each m² of a sheet, 0.1 kg for each metre of a rope.
    pub(super) mass: Option<Spanned<Positive<Mass>>>,
    /// Its points keep half of this away from bodies, and all of it from other layers. Default: 4 mm.
    pub(super) thickness: Option<Positive<Length>>,
    /// Default: `physics.friction`.
    pub(super) friction: Option<NonNegative<Ratio>>,
    /// In 1/s: a point's speed falls as `exp(-damping · t)`. Default: 0.
    #[serde(default)]
    pub(super) damping: NonNegative<Frequency>,
    /// Makes it elastic: the tension that would double its length, in N/m (N for a rope). Default: it does not stretch.
    pub(super) stiffness: Option<Spanned<Written>>,
    /// How far the threads of a cloth with no `stiffness` may give under a steady load. Default: 1%.
    pub(super) max_stretch: Option<Spanned<Positive<Ratio>>>,
    /// Lets a sheet shear, with this force for each radian, in N/m. Default: a tenth of `stiffness`, or no shear.
    pub(super) shear: Option<Spanned<NonNegative<Ratio>>>,
    /// The bending stiffness, in N·m (N·m² for a rope). Default: 0.
    pub(super) bending: Option<Spanned<NonNegative<Ratio>>>,
    /// The tension at which it tears, in N/m (N for a rope). Default: it never does.
    pub(super) strength: Option<Spanned<Written>>,
    /// The velocity of the air, as three values. `[0, 0, 0]` is still air. Default: no air.
    pub(super) wind: Option<[OperandSpec; 3]>,
    /// The size of the wind's eddies, as a share of its speed. Default: 0.
    pub(super) gusts: Option<Spanned<NonNegative<Ratio>>>,
    /// Whether it collides with itself. Default: true.
    pub(super) self_collision: Option<bool>,
    /// Whether sensors that do not name it see it. Make it false for a net or a clear film. Default: true.
    pub(super) sensed: Option<bool>,
    /// What a sensor's beam reads off it, such as `IrReflectance: 0.8`.
    #[serde(default)]
    pub(super) surface: IndexMap<String, Ratio>,
    /// It collides only with the bodies and cloths of this group, and with the floor. Default: 0.
    #[serde(default)]
    pub(super) group: u32,
    /// Points `[i, j]` that stay where they are put. Their `.x`, `.y` and `.z` can be set.
    #[serde(default)]
    pub(super) pinned: Vec<PointSpec>,
    /// Pins every point with one of these `j`.
    #[serde(default)]
    pub(super) pinned_rows: Vec<Spanned<i64>>,
    /// Pins every point with one of these `i`.
    #[serde(default)]
    pub(super) pinned_columns: Vec<Spanned<i64>>,
    /// Points that a body carries.
    #[serde(default)]
    pub(super) attached: Vec<AttachmentSpec>,
    /// Masses added to single points.
    #[serde(default)]
    pub(super) weights: Vec<WeightSpec>,
    /// Forces on single points.
    #[serde(default)]
    pub(super) forces: Vec<ForceSpec>,
    /// How the viewer paints it: a CSS colour.
    pub(super) color: Option<Spanned<String>>,
}

/// Points of a cloth that keep their place on a body, and pull on it.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ClothAttachment")]
pub(super) struct AttachmentSpec {
    /// A body or an actuator.
    pub body: Id,
    /// Each is `[i, j]`.
    #[serde(default)]
    pub points: Vec<PointSpec>,
    /// Every point with one of these `j`.
    #[serde(default)]
    pub rows: Vec<Spanned<i64>>,
    /// Every point with one of these `i`.
    #[serde(default)]
    pub columns: Vec<Spanned<i64>>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ClothWeight")]
pub(super) struct WeightSpec {
    /// `[i, j]`.
    pub point: PointSpec,
    /// On top of its share of the cloth's.
    pub mass: Positive<Mass>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ClothForce")]
pub(super) struct ForceSpec {
    /// `[i, j]`.
    pub point: PointSpec,
    /// Three values, in newtons along the world's axes.
    pub force: [OperandSpec; 3],
}
