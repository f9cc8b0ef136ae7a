//! `bodies:`.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Diagnostic, Span};
use twinstep_mech::{BodyId, BodyKind, Collider, FormDef, Mass, Mat3, Pose, Shape, Spatial, Vec3};

use super::Builder;
use super::shapes::{Look, ShapeSpec, pose};
use super::spec::{Id, vector};
use crate::load::Loader;
use crate::scene::{
    self, Angle, Frequency, Inertia, Length, NonNegative, Positive, Quantity, Ratio, Speed, Spin,
};
use crate::yaml::Spanned;

/// In kg.
pub(super) const MASSES: std::ops::RangeInclusive<f64> = 1e-12..=1e10;

/// A rigid body.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Body")]
pub(crate) struct BodySpec {
    /// Starts the names of its signals.
    pub id: Id,
    /// A body that it rides on, as one rigid piece. `pos` and `rot` are then in that body's frame.
    pub on: Option<Id>,
    /// What it carries for a reader, by name.
    #[serde(default)]
    pub fields: super::flow::FieldsSpec,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    pub keys: BodyKeys,
}

/// All that describes a body but its name.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "BodyKeys")]
pub(crate) struct BodyKeys {
    /// Default: `dynamic`.
    pub kind: Option<Spanned<Kind>>,
    /// Of its origin, at the start.
    pub vel: Option<Spanned<[Speed; 3]>>,
    /// At the start.
    pub spin: Option<Spanned<[Spin; 3]>>,
    /// Default: from the density of its material, or else 1 kg.
    pub mass: Option<Spanned<Positive<scene::Mass>>>,
    /// The centre of mass, in its own frame. Default: from its shape.
    com: Option<Spanned<[Length; 3]>>,
    /// About the centre of mass, in its own axes: `[Ixx, Iyy, Izz]`, or the matrix's `[Ixx, Iyy, Izz, Ixy, Ixz, Iyz]`.
    inertia: Option<Spanned<Vec<Inertia>>>,
    /// 0 is weightless, and below 0 it floats up. Default: 1.
    gravity_scale: Option<Ratio>,
    /// Slows it, as air does.
    #[serde(default)]
    damping: DampingSpec,
    /// Bodies collide only within their group, and with the floor. Default: 0.
    #[serde(default)]
    group: u32,
    /// What a sensor's beam reads off it, such as `IrReflectance: 0.8`.
    #[serde(default)]
    surface: IndexMap<String, Ratio>,
    /// Where `welds` can join it to others.
    #[serde(default)]
    anchors: Vec<AnchorSpec>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    shape: ShapeSpec,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "BodyKind")]
pub(crate) enum Kind {
    /// Falls, and is pushed around.
    Dynamic,
    /// Never moves.
    Static,
    /// Keeps its `vel` and `spin` whatever is in the way. They can be set during a run.
    Kinematic,
}

/// Rates in 1/s, whatever the mass: a speed falls as `exp(-rate · t)`.
#[derive(Default, Deserialize, JsonSchema)]
#[schemars(rename = "BodyDamping")]
struct DampingSpec {
    /// Default: 0.
    #[serde(default)]
    linear: NonNegative<Frequency>,
    /// Default: 0.
    #[serde(default)]
    angular: NonNegative<Frequency>,
}

/// A frame on a body.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Anchor")]
struct AnchorSpec {
    /// A weld names it as `BODY.ID`.
    id: Id,
    /// In the body's frame.
    pos: Option<[Length; 3]>,
    /// A scaled axis, in the body's frame.
    rot: Option<[Angle; 3]>,
    /// Two anchors weld only if their masks share a bit. Default: 1.
    mate_mask: Option<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Anchor {
    pub id: String,
    pub pose: Pose,
    pub mate_mask: u32,
}

/// A body of the scene, by its place in `Model::bodies`. Welded ones share one body of the engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct BodyRef(pub u32);

impl BodyRef {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A body as the scene has it.
#[derive(Clone, Debug)]
pub(crate) struct Body {
    pub id: Id,
    /// In its own frame. Its colliders are left empty until the engine's body is made from `looks`.
    pub form: FormDef,
    pub looks: Vec<Look>,
    pub group: Option<u32>,
    /// In the world, at the start.
    pub pose: Pose,
    /// Its spin, and the velocity of its origin, at the start.
    pub motion: Spatial,
    pub anchors: Vec<Anchor>,
    pub surface: IndexMap<String, f64>,
    /// Once the model is built: the engine's body, and its frame seen from that one's centre of mass.
    pub engine: BodyId,
    pub offset: Pose,
}

impl Body {
    /// At rest at the origin. Its mass is spread evenly over its solid shapes.
    pub fn new(id: Id, kind: BodyKind, looks: Vec<Look>, mass: Option<f64>) -> Body {
        Body {
            id,
            form: FormDef::with_mass(kind, Vec::new(), mass_of(&looks, mass)),
            looks,
            group: Some(0),
            pose: Pose::IDENTITY,
            motion: Spatial::ZERO,
            anchors: Vec::new(),
            surface: IndexMap::new(),
            engine: BodyId(0),
            offset: Pose::IDENTITY,
        }
    }

    /// Its solid shapes, for a body of the engine in whose frame its own is `place`.
    pub fn colliders(&self, place: Pose, part: u32) -> impl Iterator<Item = Collider> {
        self.looks.iter().filter(|look| look.is_solid).map(move |look| Collider {
            shape: look.shape.clone(),
            pose: place * look.pose,
            material: look.stuff.material,
            group: self.group,
            part,
        })
    }
}

/// Dynamic, and neither an actuator nor a belt on a carrier.
pub(super) fn is_free(form: &FormDef) -> bool {
    form.kind == BodyKind::Dynamic && !form.ignores_fixed
}

/// A shape without a density weighs as water does beside those with one. With none at all, the body weighs 1 kg.
fn mass_of(looks: &[Look], given: Option<f64>) -> Mass {
    let solids = || looks.iter().filter(|look| look.is_solid);
    let weigh =
        |look: &Look| look.shape.unit_mass().placed(&look.pose).scaled(look.stuff.density.unwrap_or(1000.0));
    let sum = solids()
        .map(weigh)
        .reduce(|sum, mass| sum + mass)
        .unwrap_or_else(|| Shape::Sphere { radius: 0.01 }.unit_mass());
    let has_density = solids().any(|look| look.stuff.density.is_some());
    let mass = given.unwrap_or(if has_density { sum.mass } else { 1.0 });
    Mass { mass, ..sum.scaled(mass / sum.mass) }
}

impl Builder {
    /// Checks the keys of a body. It is not in the scene until [`Builder::add_body`].
    pub fn describe(&mut self, id: &Id, keys: &BodyKeys, loader: &mut Loader) -> Body {
        let mut looks = Vec::new();
        let outer = Look::new(Shape::Sphere { radius: 1.0 }, self.materials.plain);
        keys.shape.collect(id.span, &outer, &mut looks, self, loader);
        let kind = match keys.kind.map(|kind| kind.value) {
            None | Some(Kind::Dynamic) => BodyKind::Dynamic,
            Some(Kind::Static) => BodyKind::Static,
            Some(Kind::Kinematic) => BodyKind::Kinematic,
        };
        let mut body = Body::new(id.clone(), kind, looks, keys.mass.map(|mass| mass.si()));
        keys.override_mass(&mut body, loader);
        body.form.gravity_scale = keys.gravity_scale.map_or(1.0, Quantity::si);
        (body.form.linear_damping, body.form.angular_damping) =
            (keys.damping.linear.si(), keys.damping.angular.si());
        (body.group, body.pose) = (Some(keys.group), keys.shape.pose(loader));
        body.motion.linear = keys.vel.map_or(Vec3::ZERO, |vel| vector(vel.value));
        body.motion.angular = keys.spin.map_or(Vec3::ZERO, |spin| vector(spin.value));
        let moved = keys.vel.map(|vel| vel.span).or(keys.spin.map(|spin| spin.span));
        if kind == BodyKind::Static && body.motion != Spatial::ZERO {
            loader.report(
                Diagnostic::error(format!("`{id}` is static, so it cannot move"))
                    .at(moved)
                    .help("use `kind: kinematic`"),
            );
        } else if body.motion.speed_within(1.0) > 1e6 {
            loader.report(
                Diagnostic::error(format!("`{id}` is too fast"))
                    .at(moved)
                    .help("the limit is 1,000,000 m/s or rad/s"),
            );
            body.motion = Spatial::ZERO;
        }
        body.surface = keys.surface.iter().map(|(field, value)| (field.clone(), value.si())).collect();
        for anchor in &keys.anchors {
            if body.anchors.iter().any(|known| known.id == anchor.id.value) {
                let problem = Diagnostic::error(format!("`{id}` has two anchors named `{}`", anchor.id));
                loader.report(problem.at(anchor.id.span).help("give this anchor its own id"));
            }
            let (pose, mate_mask) = (pose(anchor.pos, anchor.rot), anchor.mate_mask.unwrap_or(1));
            body.anchors.push(Anchor { id: anchor.id.value.clone(), pose, mate_mask });
        }
        body
    }
}

impl BodyKeys {
    pub(super) fn has_own_mass(&self, body: &Body) -> bool {
        self.mass.is_some() || body.looks.iter().any(|look| look.stuff.density.is_some())
    }

    fn override_mass(&self, body: &mut Body, loader: &mut Loader) {
        let (id, sound) = (&body.id, mass_of(&[], None));
        let mut refuse = |message: String, span: Span, help: &str| {
            loader.report(Diagnostic::error(message).at(span).help(help))
        };
        let mass = &mut body.form.mass;
        if !MASSES.contains(&mass.mass) {
            if body.form.kind == BodyKind::Dynamic {
                let span = self.mass.map_or(id.span, |mass| mass.span);
                refuse(format!("`{id}` weighs {:e} kg", mass.mass), span, "masses run from 1e-12 to 1e10 kg");
            }
            *mass = sound;
        }
        match self.com {
            Some(com) if vector(com.value).length() > 1e5 => {
                refuse("this centre of mass is too far out".into(), com.span, "a bare number is in metres")
            }
            Some(com) => mass.centre = vector(com.value),
            None => {}
        }
        let Some(inertia) = &self.inertia else { return };
        let values: Vec<f64> = inertia.iter().map(|value| value.si()).collect();
        mass.inertia = match values[..] {
            [xx, yy, zz] => Mat3::from_diagonal(Vec3::new(xx, yy, zz)),
            [xx, yy, zz, xy, xz, yz] => Mat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]),
            _ => {
                return refuse(
                    "`inertia` takes three or six numbers".into(),
                    inertia.span,
                    "write `[Ixx, Iyy, Izz]`",
                );
            }
        };
        if !mass.is_possible() {
            let help = "each principal moment must be positive, and no more than the other two together";
            refuse(format!("`{id}` has an impossible inertia"), inertia.span, help);
            *mass = sound;
        }
    }
}
