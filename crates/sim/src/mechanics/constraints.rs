//! `constraints:`: the keys, and the joints among them. Gears and racks are in `gears`.

use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::units::Dimension;
use twinstep_base::{Diagnostic, Span};
use twinstep_mech::{BodyId, BodyKind, JointDef, JointId, JointKind, Spring, Vec3};

use super::Builder;
use super::bodies::BodyRef;
use super::gears::GearKeys;
use super::spec::{Id, vector};
use crate::load::Loader;
use crate::scene::{Length, Positive, Quantity, Ratio, Written};
use crate::yaml::Spanned;

/// A joint between two bodies, or a gear between two joints.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Constraint")]
pub(super) struct ConstraintSpec {
    /// Starts the names of its signals. Drives, motors and gears need it.
    pub id: Option<Id>,
    /// What it allows.
    #[serde(rename = "type")]
    pub kind: Spanned<Type>,
    /// The joint's position is that of this body relative to `body2`, and 0 at the start.
    pub body: Option<Id>,
    /// Default: the world.
    pub body2: Option<Id>,
    /// In the world, at the start. Default: the origin of `body`.
    pub anchor: Option<Spanned<[Length; 3]>>,
    /// Of a hinge or a slider, in the world, at the start.
    axis: Option<Spanned<[Ratio; 3]>>,
    /// Of a pin. Default: the distance at the start.
    length: Option<Spanned<Positive<Length>>>,
    /// What a custom joint leaves free, in the axes of the world at the start.
    free: Option<Spanned<Vec<Direction>>>,
    /// `[low, high]`, for a hinge or a slider.
    limits: Option<Spanned<[Spanned<Written>; 2]>>,
    /// Dry friction of a hinge (N·m) or a slider (N).
    friction: Option<Spanned<Written>>,
    /// On a hinge or a slider.
    spring: Option<Spanned<SpringSpec>>,
    /// It breaks when its `force` would pass this. For a gear or a rack, that is the torque at `joint`.
    pub break_force: Option<Spanned<Written>>,
    /// Whether the two bodies still collide with each other. Default: only with a pin.
    collide: Option<Spanned<bool>>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    pub gear: GearKeys,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ConstraintType")]
pub(super) enum Type {
    Fixed,
    Hinge,
    /// The same as `hinge`.
    Revolute,
    Slider,
    Ball,
    /// The body's centre stays `length` from `anchor`.
    Pin,
    Custom,
    Gear,
    Rack,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Direction {
    X,
    Y,
    Z,
    Rx,
    Ry,
    Rz,
}

/// Pulls with `stiffness · (rest - position) - damping · velocity`.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Spring")]
struct SpringSpec {
    /// N/m or N·m/rad. Default: 0.
    stiffness: Option<Spanned<Written>>,
    /// N·s/m or N·m·s/rad. Default: 0.
    damping: Option<Spanned<Written>>,
    /// The position at which it is slack. Default: 0.
    rest: Option<Spanned<Written>>,
}

/// A joint as the scene has it. Its place in `Model::joints` is its id in the engine.
#[derive(Clone, Debug)]
pub(crate) struct Joint {
    pub id: Option<Id>,
    pub span: Span,
    pub body: BodyRef,
    pub body2: Option<BodyRef>,
    /// Its anchor and axis are in the world. Its own `body` and `body2` are filled in when the model is built.
    pub def: JointDef,
    /// Added to the engine's position, which is 0 at the start, to give the signal.
    pub start: f64,
}

impl Joint {
    pub fn new(span: Span, kind: JointKind, body: BodyRef, body2: Option<BodyRef>, anchor: Vec3) -> Joint {
        Joint { id: None, span, body, body2, def: JointDef::new(kind, BodyId(0), None, anchor), start: 0.0 }
    }

    pub fn axis(&self) -> Option<Vec3> {
        match self.def.kind {
            JointKind::Hinge { axis } | JointKind::Slider { axis } => Some(axis),
            _ => None,
        }
    }

    pub fn is_hinge(&self) -> bool {
        matches!(self.def.kind, JointKind::Hinge { .. })
    }
}

/// A key, where it is written, the types that take it and those that need it.
type Key = (&'static str, Option<Span>, &'static [Type], &'static [Type]);

fn span_of<T>(key: &Option<Spanned<T>>) -> Option<Span> {
    key.as_ref().map(|key| key.span)
}

impl ConstraintSpec {
    pub fn bodies(&self) -> impl Iterator<Item = &Id> {
        self.body.iter().chain(&self.body2)
    }

    pub fn is_gear(&self) -> bool {
        matches!(self.kind.value, Type::Gear | Type::Rack)
    }

    /// Reports the keys that this type needs and lacks, and those that it has and cannot use.
    pub fn check_keys(&self, loader: &mut Loader) {
        use Type::*;
        const JOINTS: &[Type] = &[Fixed, Hinge, Revolute, Slider, Ball, Pin, Custom];
        const AXES: &[Type] = &[Hinge, Revolute, Slider];
        let gear = &self.gear;
        let keys: [Key; 16] = [
            ("body", span_of(&self.body), JOINTS, JOINTS),
            ("body2", span_of(&self.body2), JOINTS, &[]),
            ("anchor", span_of(&self.anchor), JOINTS, &[Pin]),
            // ControlForge files may give a pin an axis, which has no effect there either.
            ("axis", span_of(&self.axis), &[Hinge, Revolute, Slider, Pin], AXES),
            ("length", span_of(&self.length), &[Pin], &[]),
            ("free", span_of(&self.free), &[Custom], &[Custom]),
            ("limits", span_of(&self.limits), AXES, &[]),
            ("friction", span_of(&self.friction), AXES, &[]),
            ("spring", span_of(&self.spring), AXES, &[]),
            ("collide", span_of(&self.collide), JOINTS, &[]),
            ("joint", span_of(&gear.joint), &[Gear, Rack], &[Gear, Rack]),
            ("joint2", span_of(&gear.joint2), &[Gear, Rack], &[Gear, Rack]),
            ("teeth", span_of(&gear.teeth), &[Gear], &[Gear]),
            ("mesh", span_of(&gear.mesh), &[Gear], &[]),
            ("backlash", span_of(&gear.backlash), &[Gear, Rack], &[]),
            ("radius", span_of(&gear.radius), &[Rack], &[Rack]),
        ];
        let name = |kind: &Type| format!("{kind:?}").to_lowercase();
        let kind = name(&self.kind);
        for (key, span, allowed, needed) in keys {
            if span.is_some() && !allowed.contains(&self.kind) {
                let takers: Vec<_> = allowed.iter().filter(|&&kind| kind != Revolute).map(name).collect();
                let problem = Diagnostic::error(format!("a {kind} constraint has no `{key}`")).at(span);
                loader.report(problem.help(format!("it belongs to: {}", takers.join(", "))));
            } else if span.is_none() && needed.contains(&self.kind) {
                let problem =
                    Diagnostic::error(format!("a {kind} constraint needs `{key}`")).at(self.kind.span);
                loader.report(problem.help(format!("add `{key}`")));
            }
        }
    }

    /// For messages.
    fn name(&self) -> String {
        self.id.as_ref().map_or("this joint".to_owned(), |id| format!("`{id}`"))
    }

    /// What can be known before the bodies are: enough for a motor to see that it has a hinge.
    pub fn outline(&self, span: Span, loader: &mut Loader) -> Joint {
        let name = self.name();
        let axis = self.axis.filter(|_| self.kind.value != Type::Pin).map_or(Vec3::Y, |axis| {
            vector(axis.value).try_normalize().unwrap_or_else(|| {
                let problem = Diagnostic::error(format!("the axis of {name} is zero")).at(axis.span);
                loader.report(problem.help("give a direction, such as `[0, 0, 1]`"));
                Vec3::Y
            })
        });
        let is_free = |direction| self.free.as_ref().is_some_and(|free| free.contains(&direction));
        let kind = match self.kind.value {
            Type::Hinge | Type::Revolute => JointKind::Hinge { axis },
            Type::Slider => JointKind::Slider { axis },
            Type::Ball => JointKind::Ball,
            Type::Pin => JointKind::Pin { length: self.length.map_or(0.0, |length| length.si()) },
            Type::Custom => JointKind::Custom {
                slides: [Direction::X, Direction::Y, Direction::Z].map(is_free),
                turns: [Direction::Rx, Direction::Ry, Direction::Rz].map(is_free),
            },
            Type::Fixed | Type::Gear | Type::Rack => JointKind::Fixed,
        };
        let mut joint = Joint { id: self.id.clone(), ..Joint::new(span, kind, BodyRef(0), None, Vec3::ZERO) };
        let [position, effort, stiffness, damping] = match joint.is_hinge() {
            true => {
                [Dimension::Angle, Dimension::Torque, Dimension::TorsionStiffness, Dimension::TorsionDamping]
            }
            false => [Dimension::Length, Dimension::Force, Dimension::Stiffness, Dimension::Damping],
        };
        if let Some(limits) = &self.limits {
            let [low, high] = limits.each_ref().map(|limit| loader.quantity(limit, position));
            if low > high {
                let problem = Diagnostic::error(format!("the limits of {name} are the wrong way round"));
                loader.report(problem.at(limits.span).help("write the lower one first"));
            } else if low > 0.0 || high < 0.0 {
                let problem = Diagnostic::warning(format!(
                    "{name} starts outside its limits, and is pushed back into them"
                ));
                loader.report(problem.at(limits.span).help("its position is 0 at the start"));
            }
            joint.def.limits = Some([low, high]);
        }
        joint.def.friction = not_negative(&self.friction, effort, loader).unwrap_or(0.0);
        joint.def.spring = self.spring.as_ref().map_or(Spring::default(), |spring| Spring {
            stiffness: not_negative(&spring.stiffness, stiffness, loader).unwrap_or(0.0),
            damping: not_negative(&spring.damping, damping, loader).unwrap_or(0.0),
            rest: spring.rest.as_ref().map_or(0.0, |rest| loader.quantity(rest, position)),
        });
        joint.def.break_force = not_negative(&self.break_force, Dimension::Force, loader);
        joint.def.collide = self.collide.map_or(joint.def.collide, |collide| collide.value);
        joint
    }
}

pub(super) fn not_negative(
    written: &Option<Spanned<Written>>,
    dimension: Dimension,
    loader: &mut Loader,
) -> Option<f64> {
    let value = loader.quantity(written.as_ref()?, dimension);
    if value < 0.0 {
        loader.report(
            Diagnostic::error(format!("{value} is negative")).at(span_of(written)).help("use 0 or more"),
        );
    }
    Some(value.max(0.0))
}

impl Builder {
    /// Finds the bodies of a joint, once welds have put them in their places.
    pub(super) fn attach(&mut self, id: JointId, spec: &ConstraintSpec, loader: &mut Loader) {
        let body = spec.body.as_ref().and_then(|body| self.find_body(body, loader));
        let body2 = spec.body2.as_ref().map(|body| self.find_body(body, loader));
        let (Some(body), false) = (body, body2 == Some(None)) else { return };
        let (body2, origin) = (body2.flatten(), self.body(body).pose.translation);
        let name = spec.name();
        let moves = |body: BodyRef| self.engine_form(body).kind == BodyKind::Dynamic;
        if body2.is_some_and(|other| self.welded.are_together(body, other)) {
            let problem = Diagnostic::error(format!("{name} joins `{}` to itself", self.body(body).id));
            loader.report(
                problem
                    .at(span_of(&spec.body2))
                    .help("`body2` must be another body, and not one welded to `body`"),
            );
        } else if !moves(body) && !body2.is_some_and(moves) && spec.kind.value != Type::Fixed {
            let problem =
                Diagnostic::error(format!("{name} has no dynamic body to move")).at(span_of(&spec.body));
            loader.report(problem.help("make it `dynamic`, and give the joint a drive to move it"));
        }
        let joint = &mut self.joints[id.index()];
        (joint.body, joint.body2) = (body, body2);
        joint.def.anchor = spec.anchor.map_or(origin, |anchor| vector(anchor.value));
        let distance = joint.def.anchor.distance(origin);
        if distance > 1e6 {
            loader.report(
                Diagnostic::error("this anchor is more than 1,000 km from its body")
                    .at(span_of(&spec.anchor)),
            );
        }
        if let JointKind::Pin { length } = &mut joint.def.kind {
            *length = spec.length.map_or(distance, |length| length.si());
            if distance < 1e-9 {
                let problem = Diagnostic::error(format!("the anchor of {name} is at the centre of its body"));
                loader
                    .report(problem.at(span_of(&spec.anchor)).help("move the anchor, or use a `ball` joint"));
            } else if (distance - *length).abs() > 0.01 * *length {
                let problem = Diagnostic::warning(format!(
                    "the body of {name} starts {distance:.4} m from its anchor, and is pulled to `length`"
                ));
                loader.report(
                    problem
                        .at(span_of(&spec.length))
                        .help("leave out `length` to keep the distance that it has"),
                );
            }
        }
    }
}
