//! `actuators:`: bodies that a tag moves along a line.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Diagnostic, Kind};
use twinstep_mech::{BodyKind, Drive, JointId, JointKind, Path, Spatial, Target, Vec3};

use super::Builder;
use super::bodies::{self, BodyKeys, BodyRef};
use super::constraints::Joint;
use super::spec::{Id, vector};
use crate::load::Loader;
use crate::scene::{Force, Length, Positive, Quantity, Speed};
use crate::signals::{Need, Port};
use crate::state::State;
use crate::yaml::Spanned;

/// A pusher, a lift or a stopper.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Actuator")]
pub(super) struct ActuatorSpec {
    /// Starts the names of its signals.
    id: Id,
    /// It moves while this BOOL is true.
    on_tag: Id,
    /// Its direction and its speed.
    velocity: Spanned<[Speed; 3]>,
    /// How far it can go. Default: without end.
    stroke: Option<Positive<Length>>,
    /// Whether it goes back, at the same speed, while `on_tag` is false.
    #[serde(default)]
    returns: bool,
    /// A load above this stalls it or pushes it back. Default: nothing stops it.
    max_force: Option<Positive<Force>>,
    /// A BOOL that is true at the end of its stroke.
    extended_tag: Option<Id>,
    /// A BOOL that is true where it started.
    retracted_tag: Option<Id>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    keys: BodyKeys,
}

/// How near its end, as a share of the stroke, an actuator of limited force trips its end switch.
const SWITCH_RANGE: f64 = 1e-4;

pub(crate) struct Actuator {
    pub body: BodyRef,
    on: Port,
    direction: Vec3,
    speed: f64,
    stroke: f64,
    returns: bool,
    /// With a limited force it is a dynamic body on a driven slider.
    slider: Option<(JointId, f64)>,
    extended: Option<Port>,
    retracted: Option<Port>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Travel {
    /// How far along its stroke it is, or with a limited force where it was last sent.
    distance: f64,
    /// The share of its speed that it has lost.
    pub slowdown: f64,
    pub max_force: f64,
}

impl Travel {
    pub(super) fn new(actuator: &Actuator) -> Travel {
        Travel { distance: 0.0, slowdown: 0.0, max_force: actuator.slider.map_or(0.0, |(_, force)| force) }
    }
}

impl Builder {
    pub(super) fn add_actuator(&mut self, spec: &ActuatorSpec, loader: &mut Loader) -> Actuator {
        let (id, mut body) = (&spec.id, self.describe(&spec.id, &spec.keys, loader));
        let kind = spec.keys.kind.filter(|kind| kind.value != bodies::Kind::Kinematic).map(|kind| kind.span);
        if let Some(span) =
            kind.or(spec.keys.vel.map(|vel| vel.span)).or(spec.keys.spin.map(|spin| spin.span))
        {
            let problem =
                Diagnostic::error(format!("`{id}` is an actuator, so only its tag moves it")).at(span);
            loader.report(problem.help("remove this key"));
        }
        let (direction, speed) = vector(spec.velocity.value).normalize_and_length();
        if !(1e-12..1e6).contains(&speed) {
            let problem = Diagnostic::error(format!("`{id}` has no usable velocity")).at(spec.velocity.span);
            loader.report(problem.help("give its direction and speed, such as `[0.5, 0, 0]`"));
        }
        if let (Some(tag), None) = (&spec.extended_tag, spec.stroke) {
            loader.report(
                Diagnostic::error(format!("`{id}` has no end to reach"))
                    .at(tag.span)
                    .help("give it a `stroke`"),
            );
        }
        body.form.kind = if spec.max_force.is_some() { BodyKind::Dynamic } else { BodyKind::Kinematic };
        (body.form.ignores_fixed, body.form.gravity_scale, body.motion) = (true, 0.0, Spatial::ZERO);
        let (origin, stroke) = (body.pose.translation, spec.stroke.map_or(f64::INFINITY, Quantity::si));
        let body = self.add_body(body, loader);
        let slider = spec.max_force.map(|force| {
            let mut joint = Joint::new(id.span, JointKind::Slider { axis: direction }, body, None, origin);
            joint.def.limits = Some([0.0, stroke.min(1e9)]);
            (self.add_joint(joint, loader), force.si())
        });
        let on = loader.port(&spec.on_tag, Need::Switch);
        let mut switch =
            |tag: &Option<Id>| tag.as_ref().map(|tag| loader.port(tag, Need::Output(Kind::Bool)));
        let (extended, retracted) = (switch(&spec.extended_tag), switch(&spec.retracted_tag));
        Actuator { body, on, direction, speed, stroke, returns: spec.returns, slider, extended, retracted }
    }

    /// An actuator must be the only thing that moves what is welded to it.
    pub(super) fn check_actuator(&self, actuator: &Actuator, loader: &mut Loader) {
        let own = self.body(actuator.body);
        let mut others = self.welded.with(actuator.body).iter().filter(|&&other| other != actuator.body);

        if let Some(&other) = others.find(|&&other| !bodies::is_free(&self.body(other).form)) {
            let problem = Diagnostic::error(format!(
                "`{}` cannot move: it is welded to `{}`",
                own.id,
                self.body(other).id
            ));
            loader.report(problem.at(own.id.span).help("what rides on an actuator must be `dynamic`"));
        }
    }
}

impl Actuator {
    pub(super) fn is_limited(&self) -> bool {
        self.slider.is_some()
    }

    pub(super) fn ports(&self) -> impl Iterator<Item = Port> {
        [Some(self.on), self.extended, self.retracted].into_iter().flatten()
    }

    /// What moves it and its whole travel, if that has an end.
    pub(super) fn stroke(&self) -> Option<(Port, Vec3)> {
        self.stroke.is_finite().then(|| (self.on, self.direction * self.stroke))
    }

    /// Sets the motion of the coming step.
    #[inline]
    pub(super) fn command(&self, index: usize, model: &crate::Model, state: &mut State) {
        let sign = if state.is_on(model, self.on) { 1.0 } else { -f64::from(u8::from(self.returns)) };
        let (model, state) = (&model.mechanics, &mut state.mechanics);
        let Travel { distance: travel, slowdown, max_force } = &mut state.actuators[index];
        let (step, speed) = (model.engine.settings.step, self.speed * (1.0 - *slowdown));
        let from = self.slider.map_or(*travel, |(joint, _)| state.engine.joint(joint).position);
        let (end, full) = (if sign > 0.0 { self.stroke } else { 0.0 }, from + sign * speed * step);
        let arrives = sign != 0.0 && (end - full) * sign < 1e-9 * self.speed * step;
        let to = if arrives { end } else { full };
        let Some((joint, _)) = self.slider else {
            let speed = if arrives { (to - from) / step } else { sign * speed };
            *travel = to;
            return state.engine.set_motion(
                &model.engine,
                model.body(self.body).engine,
                Spatial::linear(self.direction * speed),
            );
        };
        let was_moving =
            matches!(state.engine.joint(joint).drive.target, Target::Position(path) if !path.is_constant());
        let path = match sign {
            0.0 => Path::constant(if was_moving { from } else { *travel }),
            _ if arrives && (to - from).abs() < SWITCH_RANGE * self.speed * step => Path::constant(to),
            _ => Path::line(from, to),
        };
        *travel = path.at(1.0);
        state.engine.set_drive(
            &model.engine,
            joint,
            Drive { target: Target::Position(path), max_effort: Some(*max_force) },
        );
    }

    #[inline]
    pub(super) fn publish(&self, index: usize, model: &crate::Model, state: &mut State) {
        let (travel, range) = match self.slider {
            Some((joint, _)) => {
                (state.mechanics.engine.joint(joint).position, SWITCH_RANGE * self.stroke.min(1.0))
            }
            None => (state.mechanics.actuators[index].distance, 0.0),
        };
        for (port, is_on) in
            [(self.extended, travel >= self.stroke - range), (self.retracted, travel <= range)]
        {
            if let Some(port) = port {
                state.put(model, port, f64::from(is_on));
            }
        }
    }
}
