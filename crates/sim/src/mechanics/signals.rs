//! The signals of bodies, joints and the world.

use serde::{Deserialize, Serialize};
use twinstep_base::{Kind, Time, math};
use twinstep_mech::{BodyKind, CouplingId, JointId, JointKind, Pose, Spatial, Vec3};

use super::bodies::BodyRef;
use super::bodies::MASSES;
use super::builder::MOST_GRAVITY;
use super::{Model, flow};
use crate::Report;
use crate::report::BodyCount;
use crate::signals::{Domain, Offer};
use crate::state::State;

/// What an id names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Item {
    World,
    Gravity,
    Body(BodyRef),
    Joint(JointId),
    Gear(CouplingId),
    Flow(flow::Item),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Field {
    X,
    Y,
    Z,
    Vx,
    Vy,
    Vz,
    Speed,
    Wx,
    Wy,
    Wz,
    Tilt,
    Heading,
    Mass,
    Position,
    Velocity,
    Force,
    Torque,
    Error,
    Broken,
    Bodies,
    Energy,
    Unconverged,
}

impl Field {
    pub const OF_MOTION: [Field; 12] = {
        use Field::*;
        [X, Y, Z, Vx, Vy, Vz, Speed, Wx, Wy, Wz, Tilt, Heading]
    };

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Probe {
    Own(Item, Field),
    Flow(flow::Probe),
    Cloth(super::cloths::Probe),
    Drives(super::drives::Probe),
}

const WORLD: [(&str, Item); 2] = [("physics", Item::World), ("physics.gravity", Item::Gravity)];

/// A body's own frame, with its spin and the velocity of its origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub frame: Pose,
    pub motion: Spatial,
}

impl Placement {
    /// `offset` is the frame seen from the centre of mass.
    #[inline]
    pub fn of(body: &twinstep_mech::Body, offset: &Pose) -> Placement {
        let frame = body.pose * *offset;
        Placement { frame, motion: body.motion.motion_at(frame.translation - body.pose.translation) }
    }

    /// One of [`Field::OF_MOTION`].
    #[inline]
    pub fn get(&self, field: Field) -> f64 {
        let Placement { frame: Pose { translation, rotation, .. }, motion } = self;
        let index = field as usize;
        match field {
            Field::X | Field::Y | Field::Z => translation[index],
            Field::Vx | Field::Vy | Field::Vz => motion.linear[index - Field::Vx as usize],
            Field::Wx | Field::Wy | Field::Wz => motion.angular[index - Field::Wx as usize],
            Field::Tilt => {
                let up = rotation * Vec3::Y;
                math::atan2(up.with_y(0.0).length(), up.y)
            }
            Field::Heading => {
                let ahead = rotation * Vec3::X;
                math::atan2(0.0 - ahead.z, ahead.x)
            }
            _ => motion.linear.length(),
        }
    }
}

impl Model {
    fn fields(&self, item: Item) -> Vec<Field> {
        use Field::*;
        match item {
            Item::World => vec![Bodies, Energy, Unconverged],
            Item::Gravity => vec![X, Y, Z],
            Item::Body(_) => Field::OF_MOTION.into_iter().chain([Mass]).collect(),
            Item::Joint(_) => vec![Position, Velocity, Force, Torque, Error, Broken],
            Item::Gear(_) => vec![Force, Error, Broken],
            Item::Flow(_) => vec![],
        }
    }

    fn is_settable(&self, item: Item, field: Field) -> bool {
        use Field::*;
        let Item::Body(body) = item else { return item == Item::Gravity };
        let form = &self.body(body).form;
        match field {
            Vx | Vy | Vz | Wx | Wy | Wz => form.kind == BodyKind::Kinematic && !form.ignores_fixed,
            _ => field == Mass && form.kind == BodyKind::Dynamic,
        }
    }

    /// The mass of what is welded to a body.
    pub(super) fn mass_beside(&self, body: BodyRef) -> f64 {
        self.form_of(body).def.mass.mass - self.body(body).form.mass.mass
    }

    fn read_joint(&self, state: &twinstep_mech::State, id: JointId, field: Field) -> f64 {
        let (joint, now) = (self.engine.joint(id), state.joint(id));
        // What the drive puts in has a signal of its own.
        let base = joint.def.body2.map_or(joint.frame2, |body| state.body(body).pose * joint.frame2).rotation;
        let driven = match joint.def.kind {
            JointKind::Hinge { axis } => Spatial::angular(base * axis * now.effort),
            JointKind::Slider { axis } => Spatial::linear(base * axis * now.effort),
            _ => Spatial::ZERO,
        };
        match field {
            Field::Position if joint.has_axis() => now.position + self.joints[id.index()].start,
            Field::Velocity if joint.has_axis() => now.velocity,
            Field::Position => state.joint_travel(&self.engine, id).0,
            Field::Velocity => state.joint_travel(&self.engine, id).1,
            Field::Force => (now.reaction - driven).linear.length(),
            Field::Torque => (now.reaction - driven).angular.length(),
            Field::Error => state.joint_error(&self.engine, id),
            _ => f64::from(now.is_broken),
        }
    }

    fn read_gear(&self, state: &twinstep_mech::State, id: CouplingId, field: Field) -> f64 {
        let (coupling, now) = (&self.engine.couplings[id.index()], state.coupling(id));
        let offset: f64 =
            coupling.terms.iter().map(|&(joint, factor)| factor * state.joint(joint).position).sum();
        match field {
            Field::Force => now.effort.abs(),
            Field::Error => (offset.abs() - 0.5 * coupling.play).max(0.0),
            _ => f64::from(now.is_broken),
        }
    }

    fn items(&self) -> impl Iterator<Item = (&str, Item)> {
        self.ids.iter().map(|(id, &item)| (id, item)).chain(WORLD.into_iter().filter(|_| self.step.is_some()))
    }
}

impl Domain for Model {
    type Probe = Probe;

    fn period(&self) -> Option<Time> {
        self.step.filter(|_| self.is_enabled)
    }

    fn find(&self, name: &str) -> Option<Offer<Probe>> {
        if let Some(Offer { probe, kind, is_settable }) = self.cloths.find(name) {
            return Some(Offer { probe: Probe::Cloth(probe), kind, is_settable });
        }
        if let offer @ Some(_) = super::drives::Probe::find(self, name) {
            return offer;
        }
        let (id, field) = name.rsplit_once('.')?;
        if let Some(offer) = self.find_flow(id, field) {
            return Some(offer);
        }
        let world =
            WORLD.into_iter().find(|(known, _)| self.step.is_some() && known.eq_ignore_ascii_case(id));
        let item = world.map(|(_, item)| item).or_else(|| self.ids.get(id).copied())?;
        let field = self.fields(item).into_iter().find(|known| known.name().eq_ignore_ascii_case(field))?;
        let kind = match field {
            Field::Broken => Kind::Bool,
            Field::Bodies | Field::Unconverged => Kind::Int,
            _ => Kind::Real,
        };
        Some(Offer { probe: Probe::Own(item, field), kind, is_settable: self.is_settable(item, field) })
    }

    fn names(&self) -> Vec<String> {
        let names =
            |(id, item)| self.fields(item).into_iter().map(move |field| format!("{id}.{}", field.name()));
        let others = self.cloths.names().into_iter().chain(super::drives::Probe::names(self));
        self.items().flat_map(names).chain(self.flow_names()).chain(others).collect()
    }

    fn read(&self, state: &State, probe: Probe) -> f64 {
        let engine = &state.mechanics.engine;
        match probe {
            Probe::Cloth(probe) => self.cloths.read(&state.mechanics, probe),
            Probe::Drives(probe) => probe.read(self, &state.mechanics),
            Probe::Own(Item::World, Field::Bodies) => self.body_count(&state.mechanics) as f64,
            Probe::Own(Item::World, Field::Energy) => {
                engine.energy(&self.engine) + self.cloths.energy(&state.mechanics)
            }
            Probe::Own(Item::World, _) => engine.counts.unconverged as f64,
            Probe::Own(Item::Gravity, axis) => engine.gravity()[axis as usize],
            Probe::Own(Item::Body(body), Field::Mass) => {
                engine.body(self.body(body).engine).mass - self.mass_beside(body)
            }
            Probe::Own(Item::Body(body), field) => self.placement(&state.mechanics, body).get(field),
            Probe::Own(Item::Joint(joint), field) => self.read_joint(engine, joint, field),
            Probe::Own(Item::Gear(gear), field) => self.read_gear(engine, gear, field),
            Probe::Own(Item::Flow(_), _) => unreachable!("it has no fields here"),
            Probe::Flow(probe) => self.read_flow(&state.mechanics, probe),
        }
    }

    fn write(&self, state: &mut State, probe: Probe, value: f64) {
        let engine = &mut state.mechanics.engine;
        match probe {
            Probe::Cloth(probe) => super::cloths::write(&mut state.mechanics.cloths, probe, value),
            Probe::Own(Item::Body(body), Field::Mass) => {
                engine.set_mass(
                    &self.engine,
                    self.body(body).engine,
                    value.clamp(*MASSES.start(), *MASSES.end()) + self.mass_beside(body),
                );
            }
            Probe::Own(Item::Body(body), field) => {
                let (id, index) = (self.body(body).engine, field as usize);
                let mut motion = engine.body(id).motion;
                match index.checked_sub(Field::Wx as usize) {
                    Some(axis) => motion.angular[axis] = value,
                    None => motion.linear[index - Field::Vx as usize] = value,
                }
                engine.set_motion(&self.engine, id, motion);
            }
            Probe::Flow(probe) => self.write_flow(&mut state.mechanics, probe, value),
            Probe::Drives(_) => {}
            Probe::Own(_, axis) => {
                let mut gravity = engine.gravity();
                gravity[axis as usize] = value.clamp(-MOST_GRAVITY, MOST_GRAVITY);
                engine.set_gravity(gravity);
            }
        }
    }

    fn report(&self, state: &State, report: &mut Report) {
        let Some(step) = self.period() else { return };
        let is_guided =
            |body: &&super::Body| body.form.kind == BodyKind::Kinematic || body.form.ignores_fixed;
        let kinematic = self.bodies.iter().filter(is_guided).count();
        report.bodies = Some(BodyCount { total: self.body_count(&state.mechanics), kinematic, step });
        self.report_flow(&state.mechanics, report);
        report.warnings.extend(self.drives.warnings(self, &state.mechanics.drives));
        let counts = state.mechanics.engine.counts;
        if let Some(body) = counts.last_unconverged {
            report.warnings.push(format!(
                "{} of {} physics steps did not converge, the last one around {}: forces there are approximate",
                counts.unconverged,
                counts.steps,
                self.name_of(body),
            ));
        }
    }
}
