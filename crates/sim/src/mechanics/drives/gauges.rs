//! What can be measured on drives and joints after a step.

use std::collections::BTreeSet;

use twinstep_base::Time;
use twinstep_mech::{JointId, JointKind, Spatial, Vec3};

use super::mechanism::Posed;
use super::{Drive, Jump};
use crate::mechanics::{Model, State};
use crate::sizing::Load;

#[derive(Clone, Copy)]
pub(crate) struct Gauges<'a> {
    model: &'a Model,
    state: &'a State,
}

impl<'a> Gauges<'a> {
    pub fn new(model: &'a Model, state: &'a State) -> Gauges<'a> {
        Gauges { model, state }
    }

    /// `None` while physics is off.
    pub fn step(&self) -> Option<Time> {
        self.model.step.filter(|_| self.model.is_enabled)
    }

    pub fn drives(&self) -> &'a [Drive] {
        &self.model.drives.list
    }

    /// Each joint of a driven mechanism: its name, its id and its mechanism.
    pub fn bearings(&self) -> &'a [(String, JointId, usize)] {
        &self.model.drives.bearings
    }

    #[inline]
    fn joint(&self, drive: usize) -> &twinstep_mech::JointState {
        self.state.engine.joint(self.drives()[drive].joint)
    }

    /// The position and the velocity.
    #[inline]
    pub fn motion(&self, drive: usize) -> (f64, f64) {
        (self.joint(drive).position + self.drives()[drive].start, self.joint(drive).velocity)
    }

    #[inline]
    pub fn effort(&self, drive: usize) -> f64 {
        self.joint(drive).effort
    }

    pub fn load_so_far(&self, drive: usize) -> Load {
        self.state.drives[drive].running.load()
    }

    #[inline]
    pub fn is_stalled(&self, drive: usize) -> bool {
        self.joint(drive).is_stalled
    }

    /// The size of all contact and grip forces on what it carries. Those within it cancel.
    #[inline]
    pub fn ext_load(&self, drive: usize) -> f64 {
        let (engine, carried) = (&self.state.engine, &self.drives()[drive].carried);
        if self.state.cloths.is_empty()
            && (engine.is_all_apart()
                || (engine.ties().next().is_none()
                    && carried.iter().all(|&body| engine.pairs_of(body).next().is_none())))
        {
            return 0.0;
        }
        carried.iter().map(|&body| self.model.outside_force(self.state, body)).sum::<Vec3>().length()
    }

    #[inline]
    pub fn last_jump(&self, drive: usize) -> Option<Jump> {
        self.state.drives[drive].last_jump
    }

    /// The force across the axis, the force along it, and the moment, without what the joint leaves free.
    pub fn bearing_loads(&self, id: JointId) -> [f64; 3] {
        self.squared_bearing_loads(id).map(f64::sqrt)
    }

    #[inline]
    pub fn squared_bearing_loads(&self, id: JointId) -> [f64; 3] {
        let (joint, engine) = (self.model.engine.joint(id), &self.state.engine);
        let Spatial { angular: moment, linear: force } = engine.joint(id).reaction;
        let axis = engine.body(joint.def.body).pose.rotation * joint.axis;
        let (across, along) = (force.cross(axis).length_squared(), force.dot(axis));
        match joint.def.kind {
            JointKind::Hinge { .. } => [across, along * along, moment.cross(axis).length_squared()],
            JointKind::Slider { .. } => [across, 0.0, moment.length_squared()],
            _ => [force.length_squared(), 0.0, moment.length_squared()],
        }
    }

    /// Tells `found` the load inertia of each drive.
    pub fn load_inertias(&self, mut found: impl FnMut(usize, f64)) {
        let mut last: Option<(usize, Posed)> = None;
        for (index, drive) in self.drives().iter().enumerate() {
            let mechanism = &self.model.drives.mechanisms[drive.mechanism];
            let posed = last.take().filter(|last| last.0 == drive.mechanism).map(|last| last.1);
            let mut posed =
                posed.unwrap_or_else(|| mechanism.posed(&self.model.engine, &self.state.engine, |_| true));
            found(index, self.load_inertia(drive, &mut posed));
            last = Some((drive.mechanism, posed));
        }
    }

    /// Twice the kinetic energy when this drive moves at unit speed and the others stand still. Loose parts
    /// move with the link that bears them.
    fn load_inertia(&self, own: &Drive, posed: &mut Posed) -> f64 {
        let (mechanism, engine) = (&self.model.drives.mechanisms[own.mechanism], &self.state.engine);
        let has_loop = mechanism.has_loop();
        let motions = posed.supposing(|posed| {
            posed.drive(own.joint, 1.0);
            // A joint that nothing ties to the others stands still without being told to.
            let terms =
                || mechanism.couplings.iter().flat_map(|&index| &self.model.engine.couplings[index].terms);
            let is_tied = |other: &&Drive| has_loop || terms().any(|term| term.0 == other.joint);
            let others = self.model.drives.of_mechanism(own.mechanism);
            others.filter(is_tied).for_each(|other| _ = posed.drive(other.joint, 0.0));
        });
        let mut moving: Vec<_> = mechanism.bodies.iter().copied().zip(motions).collect();
        let (mut riders, mut energy, mut next) = (BTreeSet::new(), 0.0, 0);
        while let Some(&(id, motion)) = moving.get(next) {
            next += 1;
            if motion.dot(motion) < 1e-24 {
                continue;
            }
            let body = engine.body(id);
            let spin = body.pose.inverse_transform_vector(motion.angular);
            energy += body.mass * motion.at(body.pose.translation - posed.origin).length_squared()
                + spin.dot(body.moments * spin);
            let pressing = engine
                .pairs_of(id)
                .filter(|pair| pair.manifolds.iter().any(|manifold| manifold.normal_impulse > 0.0));
            let gripped = engine.ties().filter_map(|tie| {
                if tie.body == id {
                    tie.body2
                } else {
                    tie.body2.filter(|&body| body == id).and(Some(tie.body))
                }
            });
            for other in pressing.map(|pair| pair.other(id)).chain(gripped) {
                if engine.body(other).is_dynamic()
                    && self.model.engine.joints_at(other).is_empty()
                    && riders.insert(other)
                {
                    moving.push((other, motion));
                }
            }
        }
        energy
    }
}
