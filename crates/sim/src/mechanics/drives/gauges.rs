//! What can be measured on drives and joints after a step.

use twinstep_base::Time;
use twinstep_mech::{JointId, JointKind, Spatial, Vec3};

use super::{Drive, Jump};
use crate::mechanics::{Model, State};
use crate::sizing::Load;

#[derive(Clone, Copy)]
pub(crate) struct Gauges<'a> {
    pub(super) model: &'a Model,
    pub(super) state: &'a State,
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
}
