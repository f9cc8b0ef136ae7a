//! From the keys under `physics:` to a [`Model`].

use twinstep_base::{Diagnostic, Span, Time};
use twinstep_mech::{BodyKind, FormDef, JointId, JointKind, Pose, Settings, Shape, Vec3};

use super::actuators::Actuator;
use super::drives::Drives;
use super::materials::Materials;
use super::meshes::Meshes;
use super::robots::Robots;
use super::spec::{Engine, Id, Spec, vector};
use super::welds::Sets;
use super::{Body, BodyRef, Item, Joint, Look, Model, warnings};
use crate::load::{Ids, Loader};
use crate::scene::Quantity;
use crate::yaml::Spanned;

const DEFAULT_STEP: Time = Time::from_millis(1);
const LONGEST_STEP: Time = Time::from_millis(10_000);
/// In m/s². Far beyond it, a weight is no longer a finite number.
pub(super) const MOST_GRAVITY: f64 = 1_000_000_000.0;
/// Half the sides of the box that serves as the floor.
const FLOOR: Vec3 = Vec3::new(1e4, 100.0, 1e4);

/// Open while parts and the process are built, so that they can find and add bodies and joints. Welds, and the
/// keys that name bodies, are resolved by [`Builder::finish`], so they may name what parts have added.
pub(crate) struct Builder {
    pub materials: Materials,
    pub meshes: Meshes,
    pub engine: twinstep_mech::Builder,
    pub ids: Ids<Item>,
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    pub step: Time,
    pub(super) spec: Spec,
    is_written: bool,
    pub(super) floor: Option<BodyRef>,
    actuators: Vec<Actuator>,
    pub(super) flow: super::flow::Model,
    pub(super) robots: Robots,
    pub(super) zones: super::zones::Zones,
    /// Each rider, the id of its carrier, and its pose in the carrier's frame.
    pub(super) riders: Vec<(BodyRef, Id, Pose)>,
    /// Bodies that are one rigid body, and bodies that a weld moves together.
    pub(super) welded: Sets,
    pub(super) placed_together: Sets,
    /// The joints from [`Builder::add_joint`], each with the pose that its body had then.
    carried_joints: Vec<(JointId, Pose)>,
}

impl Builder {
    pub fn new(spec: Option<Spanned<Spec>>, loader: &mut Loader) -> Builder {
        let (is_written, span) = (spec.is_some(), spec.as_ref().map_or(Span::default(), |spec| spec.span));
        let spec = spec.map(|spec| spec.value).unwrap_or_default();
        let step = step(&spec, is_written, loader);
        let mut builder = Builder {
            materials: Materials::new(&spec, loader),
            meshes: Meshes::default(),
            engine: twinstep_mech::Builder::new(settings(&spec, step, loader)),
            ids: Ids::new("body or joint"),
            bodies: Vec::new(),
            joints: Vec::new(),
            step,
            spec: Spec::default(),
            is_written,
            floor: None,
            actuators: Vec::new(),
            flow: Default::default(),
            robots: Robots::default(),
            zones: super::zones::Zones::new(&spec.zones, loader),
            riders: Vec::new(),
            welded: Sets::default(),
            placed_together: Sets::default(),
            carried_joints: Vec::new(),
        };
        match spec.gravity.map(|gravity| (vector(gravity.value), gravity.span)) {
            Some((gravity, span)) if gravity.abs().max_element() > MOST_GRAVITY => {
                let problem =
                    Diagnostic::error(format!("this gravity passes the limit of {MOST_GRAVITY:e} m/s²"));
                loader.report(problem.at(span).help("the Earth's is [0, -9.81, 0]"));
            }
            Some((gravity, _)) => builder.engine.gravity = gravity,
            None => {}
        }
        for constraint in &spec.constraints {
            constraint.check_keys(loader);
            if !constraint.is_gear() {
                builder.push_joint(constraint.outline(constraint.span, loader), loader);
            }
        }
        for spec in &spec.bodies {
            let mut body = builder.describe(&spec.id, &spec.keys, loader);
            if spec.on.is_none() {
                builder.zones.weigh(&mut body, &spec.keys);
            }
            let body = builder.add_body(body, loader);
            spec.on.iter().for_each(|carrier| builder.mount(body, carrier));
        }
        spec.robots.iter().for_each(|robot| _ = builder.add_robot(robot, &spec, loader));
        builder.actuators =
            spec.actuators.iter().map(|actuator| builder.add_actuator(actuator, loader)).collect();
        builder.start_flow(&spec.flow, loader);
        if spec.floor {
            builder.add_floor(span, loader);
        }
        Builder { spec, ..builder }
    }

    /// For a part that needs steps no longer than this.
    pub fn shorten_step(&mut self, step: Time) {
        self.step = self.step.gcd(step);
        self.engine.settings.step = self.step.seconds();
    }

    pub fn add_body(&mut self, body: Body, loader: &mut Loader) -> BodyRef {
        self.ids.declare(&body.id, Item::Body(BodyRef(self.bodies.len() as u32)), loader);
        self.add_unnamed_body(body)
    }

    /// A body that has no signals and that no key can name. Its `id` is for messages.
    pub fn add_unnamed_body(&mut self, body: Body) -> BodyRef {
        let added = BodyRef(self.bodies.len() as u32);
        self.bodies.push(body);
        self.welded.add(added);
        self.placed_together.add(added);
        added
    }

    /// Makes a body ride on the one with this id. Its pose is taken to be in that body's frame.
    pub fn mount(&mut self, rider: BodyRef, carrier: &Id) {
        self.riders.push((rider, carrier.clone(), self.body(rider).pose));
    }

    /// Adds a joint between bodies as they stand now. If a weld or a mount moves one, the other and the joint follow.
    pub fn add_joint(&mut self, joint: Joint, loader: &mut Loader) -> JointId {
        let pose = self.body(joint.body).pose;
        joint.body2.into_iter().for_each(|other| self.placed_together.join(other, joint.body));
        let id = self.push_joint(joint, loader);
        self.carried_joints.push((id, pose));
        id
    }

    fn push_joint(&mut self, joint: Joint, loader: &mut Loader) -> JointId {
        let id = JointId(self.joints.len() as u32);
        joint.id.iter().for_each(|name| self.ids.declare(name, Item::Joint(id), loader));
        self.joints.push(joint);
        id
    }

    pub fn body(&self, body: BodyRef) -> &Body {
        &self.bodies[body.index()]
    }

    /// Of the rigid body that it is a part of, once the welds are made.
    pub(super) fn engine_form(&self, body: BodyRef) -> &FormDef {
        &self.engine.forms[self.engine.starts[self.body(body).engine.index()].form.index()]
    }

    /// Reports an id that is no body's.
    pub fn find_body(&self, id: &Id, loader: &mut Loader) -> Option<BodyRef> {
        self.find(id, "body", |item| if let Item::Body(body) = item { Some(body) } else { None }, loader)
    }

    /// Reports an id that is no joint's.
    pub fn find_joint(&self, id: &Id, loader: &mut Loader) -> Option<JointId> {
        self.find(id, "joint", |item| if let Item::Joint(joint) = item { Some(joint) } else { None }, loader)
    }

    fn find<T>(
        &self,
        id: &Id,
        noun: &str,
        pick: impl Fn(Item) -> Option<T>,
        loader: &mut Loader,
    ) -> Option<T> {
        let found = self.ids.get(id).and_then(|&item| pick(item));
        if found.is_none() && !loader.is_flooded() {
            let known = self.ids.iter().filter(|(_, item)| pick(**item).is_some()).map(|(id, _)| id);
            loader
                .report(Diagnostic::error(format!("no {noun} named `{id}`")).at(id.span).suggest(id, known));
        }
        found
    }

    fn add_floor(&mut self, span: Span, loader: &mut Loader) {
        let pose = Pose::from_translation(Vec3::NEG_Y * FLOOR.y);
        let look = Look { pose, ..Look::new(Shape::Box { half: FLOOR }, self.materials.plain) };
        let floor = Body {
            group: None,
            ..Body::new(Id { value: "floor".into(), span }, BodyKind::Static, vec![look], None)
        };
        let is_taken = self.ids.get("floor").is_some();
        self.floor = Some(if is_taken { self.add_unnamed_body(floor) } else { self.add_body(floor, loader) });
    }

    pub fn finish(mut self, loader: &mut Loader) -> Model {
        let spec = std::mem::take(&mut self.spec);
        self.weld_all(&spec.welds, loader);
        self.merge_welded(loader);
        self.actuators.iter().for_each(|actuator| self.check_actuator(actuator, loader));
        self.finish_joints(&spec, loader);
        self.add_flow(&spec, loader);
        self.keep_links_apart();
        let mut drives = Drives::new(&spec.drives, &self, loader);
        let mut cloths = self.cloths(&spec, loader);
        let contacts = self.contacts(&spec.contacts, &mut cloths, loader);
        let sensors = spec.sensors.iter().filter_map(|sensor| self.sensor(sensor, &cloths, loader)).collect();
        let poses = spec.poses.iter().filter_map(|pose| self.pose_tags(pose, loader)).collect();
        self.check_compliant(&spec, loader);
        warnings::check_units(&self, loader);

        // The engine trusts its input. After an error nothing runs, and only the names are still needed.
        let is_sound = !loader.has_errors();
        let engine =
            if is_sound { self.engine } else { twinstep_mech::Builder::new(self.engine.settings) }.build();
        for body in self.bodies.iter_mut().filter(|_| is_sound) {
            body.offset = engine.form(engine.starts[body.engine.index()].form).origin * body.offset;
        }
        if is_sound {
            drives.survey(&engine, &self.joints, loader);
        }
        let mut model = Model {
            engine,
            step: (self.is_written || !self.bodies.is_empty()).then_some(self.step),
            is_enabled: spec.enabled != Some(false),
            ids: self.ids,
            bodies: self.bodies,
            joints: self.joints,
            floor: self.floor,
            drives,
            zones: self.zones,
            actuators: self.actuators,
            contacts,
            sensors,
            poses,
            flow: self.flow,
            cloths,
        };
        model.finish_flow(is_sound);
        warnings::check_overlaps(&model, loader);
        model
    }

    fn finish_joints(&mut self, spec: &Spec, loader: &mut Loader) {
        let (gears, joints): (Vec<_>, Vec<_>) =
            spec.constraints.iter().partition(|constraint| constraint.is_gear());
        (0..).zip(joints).for_each(|(index, constraint)| self.attach(JointId(index), constraint, loader));
        for &(id, before) in &self.carried_joints {
            let joint = &mut self.joints[id.index()];
            let now = self.bodies[joint.body.index()].pose;
            if now != before {
                let moved = now * before.inverse();
                joint.def.anchor = moved * joint.def.anchor;
                if let JointKind::Hinge { axis } | JointKind::Slider { axis } = &mut joint.def.kind {
                    *axis = moved.rotation * *axis;
                }
            }
        }
        if self.bodies.is_empty() {
            return;
        }
        for joint in &mut self.joints {
            let engine = |body: BodyRef| self.bodies[body.index()].engine;
            (joint.def.body, joint.def.body2) = (engine(joint.body), joint.body2.map(engine));
            self.engine.add_joint(joint.def.clone());
        }
        gears.into_iter().for_each(|gear| _ = self.add_gear(gear, loader));
    }
}

fn step(spec: &Spec, is_written: bool, loader: &mut Loader) -> Time {
    let task = match &spec.task {
        None => loader.tasks.iter().min_by_key(|(_, scan)| *scan).cloned(),
        Some(name) => {
            let task = loader.tasks.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).cloned();
            if task.is_none() {
                let problem = Diagnostic::error(format!("no task named `{name}`")).at(name.span);
                loader.report(
                    problem
                        .help("list it under `tasks`")
                        .suggest(name, loader.tasks.iter().map(|(known, _)| known)),
                );
            }
            task
        }
    };
    let Some(given) = spec.step_dt_ms else {
        return match task {
            Some((_, scan)) if is_written && !loader.has_electronics && scan <= LONGEST_STEP => scan,
            Some((_, scan)) => scan.gcd(DEFAULT_STEP),
            None => DEFAULT_STEP,
        };
    };
    if given.0 > LONGEST_STEP {
        loader.report(
            Diagnostic::error(format!("a step of {} is too long", given.0))
                .at(given.span)
                .help("the limit is 10 s"),
        );
    } else if let Some((name, scan)) = task.filter(|(_, scan)| !scan.is_multiple_of(given.0)) {
        let problem =
            Diagnostic::error(format!("a step of {} does not divide the {scan} scan of `{name}`", given.0));
        loader.report(problem.at(given.span).help(format!("use {scan} or {}", scan.gcd(given.0))));
    }
    given.0
}

fn settings(spec: &Spec, step: Time, loader: &mut Loader) -> Settings {
    let (solver, usual) = (&spec.solver, Settings::with_step(step.seconds()));
    if let Some(sweeps) = solver.sweeps.filter(|sweeps| !(1..=1000).contains(&sweeps.value)) {
        loader.report(
            Diagnostic::error(format!("{sweeps} sweeps is out of range"))
                .at(sweeps.span)
                .help("use 1 to 1000"),
        );
    }
    if let Some(count) = spec.substeps_per_tc.filter(|count| !(4..=10_000).contains(&count.value)) {
        let problem = Diagnostic::error(format!("{count} substeps in a contact is out of range"));
        loader.report(problem.at(count.span).help("use 4 to 10000"));
    }
    let is_compliant = spec.engine.is_some_and(|engine| engine.value == Engine::Compliant);
    Settings {
        substeps_per_contact: is_compliant.then(|| spec.substeps_per_tc.map_or(40, |count| count.value)),
        max_substep: solver.max_substep_ms.map_or(usual.max_substep, |substep| substep.0.seconds()),
        tolerance: solver.tolerance.map_or(usual.tolerance, Quantity::si),
        sweeps: solver.sweeps.map_or(usual.sweeps, |sweeps| sweeps.value),
        sleep: solver.sleep.unwrap_or(usual.sleep),
        heap_size: solver.heap_size.map_or(usual.heap_size, |size| size as usize),
        ..usual
    }
}
