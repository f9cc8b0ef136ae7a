//! `conveyors:`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::units::Dimension;
use twinstep_base::{Diagnostic, Fault};
use twinstep_mech::{BodyKind, JointKind, Shape, Spatial, Vec3};
use twinstep_transport::{Path, PathError};

use super::belt_shapes::{self, Ends, Sides};
use crate::load::Loader;
use crate::mechanics::shapes::{SIZES, checked_color};
use crate::mechanics::spec::{Id, vector};
use crate::mechanics::{Body, BodyRef, Builder, Joint, Look};
use crate::scene::{Acceleration, Length, Mass, NonNegative, Positive, Quantity, Ratio};
use crate::signals::{Need, Operand, OperandSpec, Port};
use crate::state::State;
use crate::yaml::Spanned;

/// In metres from the origin.
const FURTHEST: f64 = 1e5;
/// In m/s.
const FASTEST: f64 = 1e4;

/// A belt. Its surface runs from `from` to `to` while its speed is positive.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Conveyor")]
pub(super) struct ConveyorSpec {
    /// Starts the names of its signals.
    id: Id,
    /// The start of the centre line of its top.
    from: Spanned<[Length; 3]>,
    /// The end of that line.
    to: Spanned<[Length; 3]>,
    /// Makes it the shorter arc about this point, which turns as a turntable does.
    center: Option<Spanned<[Length; 3]>>,
    /// From edge to edge.
    width: Spanned<Positive<Length>>,
    /// On its centre line. A negative speed runs it backwards.
    speed: OperandSpec,
    /// It runs only while this BOOL is true. Default: always.
    on_tag: Option<Id>,
    /// It runs the other way while this BOOL is true.
    reverse_tag: Option<Id>,
    /// How fast its speed changes, from rest at the start. Default: at once.
    accel: Option<Positive<Acceleration>>,
    /// Of its surface. Default: `physics.friction`.
    friction: Option<NonNegative<Ratio>>,
    /// Rails along its edges, as seen from `from`. They are the body `ID.guides`.
    guides: Option<Sides>,
    /// A bar across an end. It is the body `ID.stop`.
    stop: Option<Ends>,
    /// Of the guides and the stop, above the belt. Default: 0.1 m.
    guide_height: Option<Spanned<Positive<Length>>>,
    /// Of the guides and the stop. Default: 0.05.
    guide_friction: Option<NonNegative<Ratio>>,
    /// A body that carries it, such as a lift or a turntable. `from` and `to` are still in the world, at the start.
    carrier: Option<Id>,
    /// What it adds to its carrier. Default: 10 kg.
    mass: Option<Positive<Mass>>,
    /// `"#rrggbb"` or a CSS colour name.
    color: Option<Spanned<String>>,
}

pub(super) struct Conveyor {
    pub body: BodyRef,
    pub guides: Option<BodyRef>,
    pub belt: twinstep_transport::Belt,
    pub carrier: Option<Id>,
    speed: Operand,
    on: Option<Port>,
    reverse: Option<Port>,
    accel: Option<f64>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Belt {
    /// Of the drive, at the end of the last step.
    drive: f64,
    /// The share of the drive's speed that the surface loses.
    pub slip: f64,
    /// Of the surface, over the last step.
    pub speed: f64,
    /// How far the surface has run, and how far the drive has.
    pub travel: f64,
    pub encoder: f64,
}

impl ConveyorSpec {
    fn path(&self) -> Result<Path, Diagnostic> {
        let (id, from, to) = (&self.id, vector(self.from.value), vector(self.to.value));
        let refusal = |what: &str, span, help: &str| {
            Diagnostic::error(format!("the conveyor `{id}` {what}")).at(span).help(help)
        };
        let mut points = [self.from, self.to].into_iter().chain(self.center);
        if let Some(point) = points.find(|point| vector(point.value).abs().max_element() > FURTHEST) {
            return Err(refusal("reaches more than 100 km out", point.span, "a bare number is in metres"));
        }
        let at = self.center.map_or(self.to.span, |center| center.span);
        let path =
            self.center.map_or(Path::straight(from, to), |center| Path::arc(from, to, vector(center.value)));
        let path = path.map_err(|error| match error {
            PathError::NoLength => refusal("has zero length", self.to.span, "move `to` away from `from`"),
            PathError::Vertical => refusal("is vertical", self.to.span, "use an actuator for a lift"),
            PathError::UnequalRadii(first, last) => refusal(
                &format!("is no arc: its ends are {first:.4} m and {last:.4} m from its center"),
                at,
                "`from` and `to` must be equally far from `center`",
            ),
            PathError::HalfCircle => {
                refusal("is a half circle, which could lie on either side", at, "make it two arcs")
            }
            PathError::SlopingArc => {
                refusal("is a curve that slopes", self.to.span, "give `from` and `to` the same height")
            }
        })?;
        let mut sizes = [self.width].into_iter().chain(self.guide_height);
        if let Some(size) = sizes.find(|size| !(1e-4..*SIZES.end()).contains(&size.si())) {
            return Err(refusal("has a size that is out of range", size.span, "use 0.1 mm to 100 km"));
        }
        if 0.5 * self.width.si() * path.curvature.abs() > 1.0 {
            let help = format!("at this radius it can be {:.4} m wide", 2.0 / path.curvature.abs());
            return Err(refusal("is wider than its curve allows", self.width.span, &help));
        }
        Ok(path)
    }
}

impl Builder {
    pub(super) fn add_conveyor(&mut self, spec: &ConveyorSpec, loader: &mut Loader) -> Option<Conveyor> {
        let speed = loader.operand(spec.speed, Dimension::Speed);
        let mut switch = |tag: &Option<Id>| tag.as_ref().map(|tag| loader.port(tag, Need::Switch));
        let (on, reverse) = (switch(&spec.on_tag), switch(&spec.reverse_tag));
        // A stand-in keeps its name known, so that nothing else is reported.
        let stand_in = || Some((Path::straight(Vec3::ZERO, Vec3::X).ok()?, 1.0));
        let path = spec.path().map_err(|problem| loader.report(problem)).ok();
        let (path, width) = path.map(|path| (path, spec.width.si())).or_else(stand_in)?;
        let belt = twinstep_transport::Belt { path, width };

        let mut look = Look::new(Shape::Sphere { radius: 1.0 }, self.materials.plain);
        look.color = spec.color.as_ref().map(|color| checked_color(color, loader));
        look.stuff.material.friction = spec.friction.map_or(look.stuff.material.friction, Quantity::si);
        let carrier = spec.carrier.as_ref().and_then(|carrier| self.find_body(carrier, loader));
        let mut add = |suffix: &str, look: &Look, shapes: Vec<_>, mass: f64| {
            let id = Id { value: format!("{}{suffix}", spec.id), span: spec.id.span };
            let looks =
                shapes.into_iter().map(|(shape, pose)| Look { shape, pose, ..look.clone() }).collect();
            let mut body = Body::new(id, BodyKind::Static, looks, Some(mass));
            (body.pose, body.group) = (belt_shapes::frame(&belt), None);
            self.add_carried(body, carrier, loader)
        };
        let body = add("", &look, belt_shapes::band(&belt), spec.mass.map_or(10.0, Quantity::si));
        (look.color, look.stuff.material.friction) =
            (Some("#aab2bd".into()), spec.guide_friction.map_or(0.05, Quantity::si));
        let height = spec.guide_height.map_or(0.1, |height| height.si());
        let guides =
            spec.guides.map(|sides| add(".guides", &look, belt_shapes::guides(&belt, sides, height), 1e-3));
        spec.stop.map(|ends| add(".stop", &look, belt_shapes::stops(&belt, ends, height), 1e-3));
        self.bodies[body.index()].form.sector = belt_shapes::sector(&belt);
        let accel = spec.accel.map(Quantity::si);
        Some(Conveyor { body, guides, belt, carrier: spec.carrier.clone(), speed, on, reverse, accel })
    }

    /// It hangs on a fixed joint. Welded, it would make the whole of its carrier's surface run.
    fn add_carried(&mut self, mut body: Body, carrier: Option<BodyRef>, loader: &mut Loader) -> BodyRef {
        if carrier.is_some() {
            (body.form.kind, body.form.ignores_fixed) = (BodyKind::Dynamic, true);
        }
        let (span, origin) = (body.id.span, body.pose.translation);
        let body = self.add_body(body, loader);
        if carrier.is_some() {
            self.add_joint(Joint::new(span, JointKind::Fixed, body, carrier, origin), loader);
        }
        body
    }
}

impl Conveyor {
    /// Sets the speed of the coming step.
    #[inline]
    pub fn run(&self, index: usize, model: &crate::Model, state: &mut State) -> Result<(), Fault> {
        let (own, step) = (&model.mechanics, model.mechanics.engine.settings.step);
        let wanted = match self.speed {
            _ if self.on.is_some_and(|on| !state.is_on(model, on)) => 0.0,
            Operand::Constant(speed) => speed,
            _ => self.speed.at(model, state, state.clock.seconds() + 0.5 * step)?,
        };
        let wanted = if self.reverse.is_some_and(|reverse| state.is_on(model, reverse)) {
            0.0 - wanted
        } else {
            wanted
        };
        let state = &mut state.mechanics;
        let belt = &mut state.flow.belts[index];
        let mean = match self.accel {
            Some(accel) if belt.drive != wanted => belt.ramp(wanted, accel, step),
            _ => wanted,
        };
        let speed = mean * (1.0 - belt.slip);
        (belt.travel, belt.encoder) = (belt.travel + speed * step, belt.encoder + mean * step);
        if std::mem::replace(&mut belt.speed, speed) == speed {
            return Ok(());
        }
        let body = own.body(self.body);
        if speed.abs() > FASTEST {
            let message =
                format!("the conveyor `{}` would run at {speed:e} m/s, past the limit of 10 km/s", body.id);
            return Err(Fault::new(message).at(body.id.span).on(body.id.value.clone()));
        }
        let surface =
            Spatial { angular: Vec3::Y * (speed * self.belt.path.curvature), linear: Vec3::X * speed };
        state.engine.set_surface(&own.engine, body.engine, surface);
        if let (Some(transport), Some(line)) = (&own.flow.transport, &mut state.flow.line) {
            line.set_speed(&transport.line, index, speed);
        }
        Ok(())
    }
}

impl Belt {
    /// Takes the drive towards a speed, and gives its mean over the step.
    fn ramp(&mut self, wanted: f64, accel: f64, step: f64) -> f64 {
        let (from, share) = (self.drive, (wanted - self.drive).abs() / (accel * step));
        self.drive = if share <= 1.0 + 1e-9 { wanted } else { from + (wanted - from) / share };
        self.drive + 0.5 * (from - self.drive) * share.min(1.0)
    }
}
