//! The keys that give a body its shape.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::{Diagnostic, Span};
use twinstep_mech::{Material, Pose, Shape, Softness, Vec3, rotation};

use super::Builder;
use super::materials::Stuff;
use super::meshes::{Drawing, MeshSpec};
use super::spec::{Id, vector};
use crate::load::Loader;
use crate::scene::{Angle, Damping, Fraction, Length, NonNegative, Positive, Quantity, Ratio, Stiffness};
use crate::yaml::Spanned;

/// In metres. Outside these, tolerances that follow a body's size lose their meaning.
pub(super) const SIZES: std::ops::RangeInclusive<f64> = 1e-6..=1e5;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ShapeKind")]
enum Kind {
    Box,
    Sphere,
    Cylinder,
    Capsule,
    /// A mesh that stays concave.
    Mesh,
    /// The convex hull of a mesh.
    Hull,
    Compound,
}

/// A shape, where it is and what it is made of.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Shape")]
pub(crate) struct ShapeSpec {
    /// Left out, it follows from the other keys.
    shape: Option<Spanned<Kind>>,
    /// Half the sides of a box.
    half: Option<Spanned<[Positive<Length>; 3]>>,
    /// Of a sphere, a cylinder or a capsule.
    radius: Option<Spanned<Positive<Length>>>,
    /// Of a cylinder or a capsule, from end to end along its Y axis.
    height: Option<Spanned<Positive<Length>>>,
    /// The radius of a cylinder's edges. Half its height gives a wheel the tread of a bicycle tyre.
    round: Option<Spanned<NonNegative<Length>>>,
    /// How much smaller a cylinder's radius is at its ends than in the middle: a barrel-shaped tread.
    crown: Option<Spanned<NonNegative<Length>>>,
    /// The shapes of a compound, each placed in its frame and made of the same unless it says otherwise.
    shapes: Option<Spanned<Vec<Spanned<ShapeSpec>>>>,
    /// Of its origin. Default: `[0, 0, 0]`.
    pos: Option<Spanned<[Length; 3]>>,
    /// A scaled axis: the direction to turn about, as long as the angle.
    rot: Option<[Angle; 3]>,
    /// Its name under `materials`, or a built-in one.
    material: Option<Id>,
    /// Overrides the material's.
    friction: Option<NonNegative<Ratio>>,
    /// Overrides the material's.
    restitution: Option<Fraction<Ratio>>,
    /// Makes contacts give, like rubber feet or a tyre.
    soft: Option<SoftSpec>,
    /// `"#rrggbb"` or a CSS colour name.
    color: Option<Spanned<String>>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    file: MeshSpec,
}

/// A spring and a damper for a whole contact, however many points it has.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Soft")]
struct SoftSpec {
    /// A weight sinks by `m g / stiffness`.
    stiffness: Positive<Stiffness>,
    /// Default: 0.
    #[serde(default)]
    damping: NonNegative<Damping>,
}

/// One shape of a body, as it was written.
#[derive(Clone, Debug)]
pub(crate) struct Look {
    pub shape: Shape,
    /// In the body's frame.
    pub pose: Pose,
    pub stuff: Stuff,
    pub material_name: Option<String>,
    pub color: Option<String>,
    /// The triangles and colours of the file, for a mesh or a hull.
    pub drawing: Option<Arc<Drawing>>,
    /// False for a shape that is only drawn.
    pub is_solid: bool,
}

impl Look {
    pub fn new(shape: Shape, stuff: Stuff) -> Look {
        Look {
            shape,
            pose: Pose::IDENTITY,
            stuff,
            material_name: None,
            color: None,
            drawing: None,
            is_solid: true,
        }
    }
}

pub(crate) fn pose(pos: Option<[Length; 3]>, rot: Option<[Angle; 3]>) -> Pose {
    let turn = rot.map_or(Vec3::ZERO, vector).clamp(Vec3::splat(-1e9), Vec3::splat(1e9));
    Pose::from_parts(pos.map_or(Vec3::ZERO, vector), rotation(turn))
}

impl ShapeSpec {
    pub(super) fn pose(&self, loader: &mut Loader) -> Pose {
        if let Some(pos) = self.pos.filter(|pos| vector(pos.value).abs().max_element() > 1e6) {
            loader.report(
                Diagnostic::error("this is more than 1,000 km out")
                    .at(pos.span)
                    .help("a bare number is in metres"),
            );
            return Pose::IDENTITY;
        }
        pose(self.pos.map(|pos| pos.value), self.rot)
    }

    /// Adds its shapes to `looks`. `outer` has its place in the body, and what it inherits.
    pub(super) fn collect(
        &self,
        at: Span,
        outer: &Look,
        looks: &mut Vec<Look>,
        builder: &mut Builder,
        loader: &mut Loader,
    ) {
        let mut look = outer.clone();
        if let Some(name) = &self.material {
            let stuff = builder.materials.find(name, loader);
            look.stuff =
                Stuff { material: Material { soft: outer.stuff.material.soft, ..stuff.material }, ..stuff };
            look.material_name = Some(name.value.clone());
        }
        let material = &mut look.stuff.material;
        material.friction = self.friction.map_or(material.friction, Quantity::si);
        material.restitution = self.restitution.map_or(material.restitution, Quantity::si);
        let soft = self
            .soft
            .as_ref()
            .map(|soft| Softness { stiffness: soft.stiffness.si(), damping: soft.damping.si() });
        material.soft = soft.or(material.soft);
        look.color = self.color.as_ref().map(|color| checked_color(color, loader)).or(look.color);
        match self.kind(at, loader) {
            None => {}
            Some(Kind::Compound) => {
                for inner in self.shapes.iter().flat_map(|shapes| shapes.iter()) {
                    let outer = Look { pose: look.pose * inner.pose(loader), ..look.clone() };
                    inner.collect(inner.span, &outer, looks, builder, loader);
                }
            }
            Some(kind @ (Kind::Mesh | Kind::Hull)) => {
                let loaded = self.file.load(kind == Kind::Hull, &mut builder.meshes, loader);
                looks.extend(loaded.map(|(shape, drawing)| Look { shape, drawing: Some(drawing), ..look }));
            }
            Some(kind) => looks.extend(self.primitive(kind, loader).map(|shape| Look { shape, ..look })),
        }
    }

    /// The kind of shape, if it has the keys that it needs. Keys that it has no use for are reported.
    fn kind(&self, at: Span, loader: &mut Loader) -> Option<Kind> {
        use Kind::*;
        let keys: [(&str, Option<Span>, &[Kind], bool); 7] = [
            ("half", self.half.map(|key| key.span), &[Box], true),
            ("shapes", self.shapes.as_ref().map(|key| key.span), &[Compound], true),
            ("mesh", self.file.mesh.as_ref().map(|key| key.span), &[Mesh, Hull], true),
            ("height", self.height.map(|key| key.span), &[Cylinder, Capsule], true),
            ("radius", self.radius.map(|key| key.span), &[Sphere, Cylinder, Capsule], true),
            ("round", self.round.map(|key| key.span), &[Cylinder], false),
            ("crown", self.crown.map(|key| key.span), &[Cylinder], false),
        ];
        let implied = keys.iter().find(|key| key.1.is_some()).map(|key| key.2[0]);
        let Some(kind) = self.shape.map(|shape| shape.value).or(implied) else {
            let problem = Diagnostic::error("this has no shape").at(at);
            loader.report(problem.help("give `half` for a box, `radius` for a sphere, or `mesh`"));
            return None;
        };
        let (name, mut is_whole) = (format!("{kind:?}").to_lowercase(), true);
        let options = self.file.options().map(|(key, span)| (key, span, &[Mesh, Hull][..], false));
        for (key, span, kinds, is_needed) in keys.into_iter().chain(options) {
            if span.is_some() && !kinds.contains(&kind) {
                loader.report(
                    Diagnostic::error(format!("a {name} has no `{key}`"))
                        .at(span)
                        .help("remove it, or change `shape`"),
                );
            } else if span.is_none() && is_needed && kinds.contains(&kind) {
                let problem = Diagnostic::error(format!("a {name} needs `{key}`"));
                loader.report(
                    problem.at(self.shape.map_or(at, |shape| shape.span)).help(format!("add `{key}`")),
                );
                is_whole = false;
            }
        }
        if let Some(shapes) = self.shapes.as_ref().filter(|shapes| shapes.is_empty()) {
            loader.report(Diagnostic::error("a compound needs at least one shape").at(shapes.span));
        }
        is_whole.then_some(kind)
    }

    fn primitive(&self, kind: Kind, loader: &mut Loader) -> Option<Shape> {
        let sides = self.half.iter().flat_map(|half| half.value.map(|side| (side.si(), half.span)));
        let mut sizes =
            sides.chain([self.radius, self.height].into_iter().flatten().map(|size| (size.si(), size.span)));
        if let Some((size, span)) = sizes.find(|(size, _)| !SIZES.contains(size)) {
            let problem = Diagnostic::error(format!("a size of {size:e} m is out of range")).at(span);
            loader.report(problem.help("sizes run from 1 um to 100 km, and a bare number is in metres"));
            return None;
        }
        if kind == Kind::Box {
            return Some(Shape::Box { half: vector(self.half?.value) });
        }
        let radius = self.radius?.si();
        if kind == Kind::Sphere {
            return Some(Shape::Sphere { radius });
        }
        let half_height = 0.5 * self.height?.si();
        if kind == Kind::Capsule {
            if half_height < radius {
                let problem =
                    Diagnostic::error("this capsule is shorter than it is wide").at(self.height?.span);
                loader
                    .report(problem.help("`height` runs from tip to tip, so it is at least twice `radius`"));
            }
            return Some(Shape::Capsule { radius, half_height: half_height.max(radius) });
        }
        let mut within = |key: &str, value: Option<Spanned<NonNegative<Length>>>, most: f64| {
            if let Some(value) = value.filter(|value| value.si() > most * (1.0 + 1e-9)) {
                let problem =
                    Diagnostic::error(format!("`{key}` is too large for this cylinder")).at(value.span);
                loader.report(problem.help(format!("it can be {most} m at most")));
            }
            value.map_or(0.0, |value| value.si().min(most))
        };
        let round = within("round", self.round, radius.min(half_height));
        Some(Shape::Cylinder {
            radius,
            half_height,
            round,
            crown: within("crown", self.crown, 0.5 * (radius - round)),
        })
    }
}

pub(crate) fn checked_color(color: &Spanned<String>, loader: &mut Loader) -> String {
    let is_valid = match color.strip_prefix('#') {
        Some(digits) => {
            matches!(digits.len(), 3 | 6) && digits.chars().all(|digit| digit.is_ascii_hexdigit())
        }
        None => !color.is_empty() && color.chars().all(|letter| letter.is_ascii_alphabetic()),
    };
    if !is_valid {
        let problem = Diagnostic::error(format!("`{color}` is not a colour")).at(color.span);
        loader.report(problem.help("write \"#d9a35b\", in quotes, or a CSS name such as `orange`"));
    }
    color.to_ascii_lowercase()
}
