//! What the outside may do to a world between steps. Setting a thing to the value it has wakes nothing.

use super::{Activity, Body, Drive, Hold, Motor, State, Tie};
use crate::algebra::{Aabb, Pose, Spatial, Vec3, scaled_axis};
use crate::model::{Model, Start};
use crate::{BodyId, JointId, TieId};

impl State {
    /// Adds a body, in the slot of a removed one if there is any.
    pub fn spawn(&mut self, model: &Model, start: &Start) -> BodyId {
        let mut body = Body::new(model, start);
        let id = match self.free_bodies.pop() {
            Some(id) => {
                let old = &mut self.bodies[id.index()];
                (body.pairs, body.is_listed) = (std::mem::take(&mut old.pairs), old.is_listed);
                *old = body;
                id
            }
            None => {
                self.bodies.push(body);
                BodyId(self.bodies.len() as u32 - 1)
            }
        };
        self.unplace(id);
        self.list(id);
        id
    }

    /// Takes a body out of the world and releases its ties. A body with joints stays, and `false` says so.
    pub fn remove(&mut self, model: &Model, id: BodyId) -> bool {
        if !model.joints_at(id).is_empty() || self.body(id).activity == Activity::Removed {
            return false;
        }
        for tie in (0..self.ties.len() as u32).map(TieId) {
            if self.tie(tie).is_some_and(|tie| tie.body == id || tie.body2 == Some(id)) {
                self.untie(tie);
            }
        }
        self.forget_pairs(id);
        let body = &mut self.bodies[id.index()];
        (body.activity, body.motion) = (Activity::Removed, Spatial::ZERO);
        self.unplace(id);
        if id.index() < model.starts.len() {
            self.retired += 1;
        } else {
            self.free_bodies.push(id);
        }
        true
    }

    pub fn set_gravity(&mut self, gravity: Vec3) {
        if self.gravity != gravity {
            self.gravity = gravity;
            (0..self.bodies.len() as u32).for_each(|body| self.wake(BodyId(body)));
        }
    }

    /// Sets the spin and velocity of a kinematic body, or of a dynamic one that is not in a tree of joints.
    #[inline]
    pub fn set_motion(&mut self, model: &Model, id: BodyId, motion: Spatial) {
        if self.body(id).motion != motion && model.link_of(id).is_none() {
            self.bodies[id.index()].motion = motion;
            self.disturb(model, id);
        }
    }

    /// Puts the frame of a body that is not in a tree of joints somewhere else, at once.
    pub fn set_frame(&mut self, model: &Model, id: BodyId, frame: &Pose) {
        let body = &mut self.bodies[id.index()];
        let form = model.form(body.form);
        let pose = frame * form.origin.inverse();
        if body.pose != pose && model.link_of(id).is_none() {
            body.swept += scaled_axis(pose.rotation * body.pose.rotation.inverse()).length() * form.radius;
            body.pose = pose;
            self.disturb(model, id);
            self.unplace(id);
        }
    }

    /// Makes the surface of a body run, as a belt or a turntable does: `surface` is a spin, and the velocity at
    /// the body's origin, both in its own frame.
    pub fn set_surface(&mut self, model: &Model, id: BodyId, surface: Spatial) {
        let body = &mut self.bodies[id.index()];
        let origin = &model.form(body.form).origin;
        let surface = surface.rotated(origin.rotation).motion_at(-origin.translation);
        if body.surface != surface {
            body.surface = surface;
            self.disturb(model, id);
        }
    }

    /// Changes the mass of a body, and its inertia in proportion. It keeps its velocity.
    pub fn set_mass(&mut self, model: &Model, id: BodyId, mass: f64) {
        let body = &mut self.bodies[id.index()];
        if body.mass != mass {
            let form = model.form(body.form);
            (body.mass, body.moments) = (mass, form.moments * (mass / form.def.mass.mass));
            self.wake(id);
        }
    }

    /// Adds a force and a torque about the centre of mass, in world axes, for the next step only.
    pub fn apply(&mut self, id: BodyId, load: Spatial) {
        if load != Spatial::ZERO && self.body(id).is_dynamic() {
            self.bodies[id.index()].applied += load;
            self.wake(id);
        }
    }

    /// The same for a force at a point of the world.
    pub fn apply_at(&mut self, id: BodyId, force: Vec3, point: Vec3) {
        self.apply(id, Spatial::force_at(force, point - self.body(id).pose.translation));
    }

    /// Drives a hinge or a slider. The same path is followed in every step until another is set.
    #[inline]
    pub fn set_drive(&mut self, model: &Model, id: JointId, drive: Drive) {
        if self.joints[id.index()].drive != drive {
            self.joints[id.index()].drive = drive;
            self.wake_joint(model, id);
        }
    }

    /// Gives a hinge or a slider of a tree a speed at once, with no force. For motion that is under way at the start.
    pub fn set_joint_speed(&mut self, model: &Model, id: JointId, speed: f64) {
        if let (Some(link), Some(dof)) = (model.joint(id).link, model.joint(id).dof) {
            self.dofs[dof as usize].velocity = speed;
            crate::dynamics::move_tree(
                model,
                &model.trees[model.links[link as usize].tree as usize],
                self,
                0.0,
            );
            self.wake_joint(model, id);
        }
    }

    /// Puts a motor on a hinge or a slider until another is set.
    #[inline]
    pub fn set_motor(&mut self, model: &Model, id: JointId, motor: Motor) {
        if self.joints[id.index()].motor != motor {
            self.joints[id.index()].motor = motor;
            self.wake_joint(model, id);
        }
    }

    /// Ties two bodies as they stand, at a frame given in the world.
    pub fn add_tie(&mut self, body: BodyId, body2: Option<BodyId>, at: &Pose, hold: Hold) -> TieId {
        let frame = self.body(body).pose.inv_mul(at);
        let frame2 = body2.map_or(*at, |body| self.body(body).pose.inv_mul(at));
        let index = self.ties.iter().position(Option::is_none).unwrap_or_else(|| {
            self.ties.push(None);
            self.ties.len() - 1
        });
        self.ties[index] =
            Some(Tie { body, body2, hold, reaction: Spatial::ZERO, frame, frame2, forces: [0.0; 6] });
        self.meet_anew(body, body2);
        TieId(index as u32)
    }

    /// Moves the far end of a tie: a hand drags its body this way.
    pub fn move_tie(&mut self, id: TieId, frame2: &Pose) {
        if let Some(tie) =
            self.ties.get_mut(id.index()).and_then(Option::as_mut).filter(|tie| tie.frame2 != *frame2)
        {
            tie.frame2 = *frame2;
            let body = tie.body;
            self.wake(body);
        }
    }

    /// Lets go. The bodies keep their speed.
    pub fn untie(&mut self, id: TieId) {
        if let Some(tie) = self.ties.get_mut(id.index()).and_then(Option::take) {
            self.meet_anew(tie.body, tie.body2);
        }
    }

    /// Has a dynamic body solved again, for long enough to see whether it moves.
    #[inline]
    pub fn wake(&mut self, id: BodyId) {
        let body = &mut self.bodies[id.index()];
        if body.is_dynamic() {
            (body.activity, body.still_for) = (Activity::Awake, 0.0);
            self.list(id);
        }
    }

    /// Whether these two collide has changed.
    pub(crate) fn meet_anew(&mut self, body: BodyId, body2: Option<BodyId>) {
        self.wake(body);
        if let Some(other) = body2 {
            self.wake(other);
            if let Some(pair) = self.pair_of(body, other) {
                self.drop_pair(pair);
            }
            self.unplace(body);
        }
    }

    #[inline]
    pub(crate) fn list(&mut self, id: BodyId) {
        if !std::mem::replace(&mut self.bodies[id.index()].is_listed, true) {
            self.listed.push(id);
        }
    }

    fn unplace(&mut self, id: BodyId) {
        self.bodies[id.index()].bounds = Aabb::new_invalid();
        self.unplaced.push(id);
    }

    #[inline]
    fn wake_joint(&mut self, model: &Model, id: JointId) {
        let def = &model.joint(id).def;
        self.wake(def.body);
        if let Some(other) = def.body2 {
            self.wake(other);
        }
    }

    /// Wakes a body and all that it holds up.
    fn disturb(&mut self, model: &Model, id: BodyId) {
        self.wake(id);
        self.list(id);
        self.wake_touching(id);
        model.joints_at(id).iter().for_each(|&joint| self.wake_joint(model, JointId(joint)));
        for index in 0..self.ties.len() {
            if let Some(&Tie { body, body2: Some(other), .. }) = self.ties[index].as_ref()
                && (body == id || other == id)
            {
                self.wake(body);
                self.wake(other);
            }
        }
    }

    fn wake_touching(&mut self, id: BodyId) {
        for place in 0..self.body(id).pairs.len() {
            let pair = &self.pairs[self.body(id).pairs[place] as usize];
            if !pair.manifolds.is_empty() {
                self.wake(pair.other(id));
            }
        }
    }

    fn forget_pairs(&mut self, id: BodyId) {
        self.wake_touching(id);
        while let Some(&pair) = self.body(id).pairs.last() {
            self.drop_pair(pair);
        }
    }
}
