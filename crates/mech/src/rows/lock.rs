//! Rows that hold two frames together: joints that close a loop or can break, pins, and ties.
//!
//! Each locked direction has an error `c` and asks for `dc/dt = -c / h`, with the give of a spring, `R = 1 / (k h²)`.

use std::f64::consts::TAU;

use twinstep_base::math;

use super::{Demand, JOINT_STIFFNESS, JointRows, Owner, Site, Source};
use crate::BodyId;
use crate::algebra::{Pose, Spatial, Vec3, scaled_axis};
use crate::collide::pose_at;
use crate::dynamics::Mover;
use crate::model::{Freedom, Joint, JointKind, Turn};
use crate::state::{Body, Hold, Tie, slot};

/// Seconds in which a hand closes most of the distance to where it is sent.
const HAND_LAG: f64 = 0.05;
/// In 1/s: how fast a body stops spinning in a hand that does not turn it.
const HAND_DRAG: f64 = 8.0;
/// In m/s and rad/s: a joint that starts apart is drawn together, not flung.
const FASTEST_CLOSING: f64 = 2.0;

/// The two frames of a joint in the world.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Frames {
    pub on_body: Pose,
    pub on_body2: Pose,
    /// Each body, and the way from its centre of mass to where the joint acts: the origin of `on_body`.
    ends: [Option<(BodyId, Vec3)>; 2],
    /// Of `body` relative to `body2`, there.
    motion: Spatial,
    /// The load of a unit effort along a hinge or a slider.
    pub axis: Spatial,
}

impl Frames {
    fn new(bodies: &[Body], ends: (BodyId, Option<BodyId>), frames: [&Pose; 2], elapsed: f64) -> Frames {
        let poses = [Some(ends.0), ends.1].map(|id| id.map(|id| (id, pose_at(&bodies[id.index()], elapsed))));
        let [on_body, on_body2] = [0, 1].map(|k| poses[k].map_or(*frames[k], |(_, pose)| pose * *frames[k]));
        let ends = poses.map(|end| end.map(|(id, pose)| (id, on_body.translation - pose.translation)));
        let [first, second] =
            ends.map(|end| end.map_or(Spatial::ZERO, |(id, arm)| bodies[id.index()].motion.motion_at(arm)));
        Frames { on_body, on_body2, ends, motion: first - second, axis: Spatial::ZERO }
    }

    pub fn of_joint(joint: &Joint, bodies: &[Body], elapsed: f64) -> Frames {
        let frames =
            Frames::new(bodies, (joint.def.body, joint.def.body2), [&joint.frame, &joint.frame2], elapsed);
        let axis = match joint.def.kind {
            JointKind::Hinge { axis } => Spatial::angular(axis),
            JointKind::Slider { axis } => Spatial::linear(axis),
            _ => Spatial::ZERO,
        };
        Frames { axis: axis.rotated(frames.on_body2.rotation), ..frames }
    }

    pub fn of_tie(tie: &Tie, bodies: &[Body], elapsed: f64) -> Frames {
        Frames::new(bodies, (tie.body, tie.body2), [&tie.frame, &tie.frame2], elapsed)
    }

    fn offset(&self) -> Vec3 {
        self.on_body.translation - self.on_body2.translation
    }

    pub fn speed(&self) -> f64 {
        self.axis.dot(self.motion)
    }

    /// The position of a hinge or a slider. Of the angles that look the same, it is the one nearest `expected`.
    pub fn position(&self, joint: &Joint, expected: f64) -> f64 {
        let JointKind::Hinge { axis } = joint.def.kind else { return self.axis.linear.dot(self.offset()) };
        let turn = self.on_body2.rotation.inverse() * self.on_body.rotation;
        let angle = 2.0 * math::atan2(turn.xyz().dot(axis), turn.w);
        angle + TAU * ((expected - angle) / TAU).round()
    }

    pub fn travel(&self, joint: &Joint) -> (f64, f64) {
        match joint.def.kind {
            JointKind::Pin { length } => {
                let hanging = self.on_body2.rotation * Vec3::NEG_Y;
                let angle = math::atan2(self.offset().cross(hanging).length(), self.offset().dot(hanging));
                (angle, self.motion.linear.length() / length)
            }
            _ if joint.freedom.slides.is_empty() => {
                let turn = scaled_axis(self.on_body.rotation * self.on_body2.rotation.inverse());
                (turn.length(), self.motion.angular.length())
            }
            _ => (self.offset().length(), self.motion.linear.length()),
        }
    }

    /// How far the joint has come apart at its anchor.
    pub fn error(&self, joint: &Joint) -> f64 {
        if let JointKind::Pin { length } = joint.def.kind {
            return (self.offset().length() - length).abs();
        }
        let offset = self.on_body2.inverse_transform_vector(self.offset());
        joint.freedom.slides.iter().fold(offset, |rest, &along| rest - along * along.dot(offset)).length()
    }

    /// Calls `lock` with the slot, the unit load and the error of each direction that is not free.
    fn locks(&self, freedom: &Freedom, mut lock: impl FnMut(usize, Spatial, f64)) {
        let (base, offset) = (self.on_body2.rotation, self.offset());
        let mut along =
            |slot: usize, local: Vec3| lock(slot, Spatial::linear(base * local), offset.dot(base * local));
        match freedom.slides[..] {
            [] => (0..3).for_each(|slot| along(slot, Vec3::AXES[slot])),
            [free] => {
                let (first, second) = free.any_orthonormal_pair();
                along(0, first);
                along(1, second);
            }
            [first, second] => along(0, first.cross(second)),
            _ => {}
        }
        let mut about =
            |slot: usize, axis: Vec3, error: Vec3| lock(3 + slot, Spatial::angular(axis), error.dot(axis));
        match freedom.turn {
            Turn::None => {
                let error = scaled_axis(self.on_body.rotation * base.inverse());
                (0..3).for_each(|slot| about(slot, base * Vec3::AXES[slot], error));
            }
            Turn::One(free) => {
                let (error, (first, second)) =
                    ((base * free).cross(self.on_body.rotation * free), free.any_orthonormal_pair());
                about(0, base * first, error);
                about(1, base * second, error);
            }
            Turn::Two(first, second) => {
                let (first, second) = (base * first, self.on_body.rotation * second);
                let axis = second.cross(first).normalize_or_zero();
                about(0, axis, axis * first.dot(second));
            }
            Turn::Any => {}
        }
    }

    /// Hands an impulse on `body`, and its opposite, to the two bodies.
    pub(super) fn tell_bodies(&self, impulse: Spatial, per_h: f64, movers: &mut [Mover]) {
        for (end, sign) in self.ends.iter().zip([1.0, -1.0]) {
            if let Some((id, arm)) = *end {
                movers[id.index()].impulse += impulse.load_about(-arm) * sign;
                movers[id.index()].tension += impulse.linear.length() * per_h * arm.length();
            }
        }
    }
}

impl JointRows {
    /// Puts a load on `body`, and its opposite on `body2`, into the row under construction.
    pub(super) fn add_between(&mut self, site: &mut Site, frames: &Frames, load: Spatial) {
        for (end, sign) in frames.ends.iter().zip([1.0, -1.0]) {
            if let Some((id, arm)) = *end {
                self.jacobian.add_body(
                    site.inertias,
                    id,
                    &[load.load_about(-arm) * sign],
                    &mut site.problem.row_terms,
                );
            }
        }
    }

    pub(super) fn add_joint_locks(&mut self, site: &mut Site, index: u32) {
        let (joint, frames) = (&site.model.joints[index as usize], self.frames[index as usize]);
        let forces = &site.state.joints[index as usize].forces[slot::LOCKS..];
        let h = site.substep.length;
        let mut lock = |slot: usize, load: Spatial, error: f64| {
            let demand = rigid(site, joint.def.body, slot, error);
            self.add_between(site, &frames, load);
            let source = Source { owner: Owner::Joint(index), slot: slot::LOCKS + slot, load, sign: 0.0 };
            self.add_row(site, source, forces[slot], |_| demand);
        };
        let JointKind::Pin { length } = joint.def.kind else { return frames.locks(&joint.freedom, lock) };
        let outward = frames.offset().try_normalize().unwrap_or(Vec3::NEG_Y);
        // Swinging at speed v lengthens it by (v h)² / 2L within the substep, which is allowed for.
        let swing = frames.motion.linear.reject_from_normalized(outward) * h;
        lock(
            0,
            Spatial::linear(outward),
            frames.offset().length() - length + 0.5 * swing.length_squared() / length,
        );
    }

    pub(super) fn add_tie(&mut self, site: &mut Site, index: u32) {
        let Some(tie) = &site.state.ties[index as usize] else { return };
        let (frames, h) =
            (Frames::of_tie(tie, &site.state.bodies, site.substep.elapsed), site.substep.length);
        let radius = site.model.form(site.state.body(tie.body).form).radius;
        frames.locks(&Freedom::of(JointKind::Fixed), |slot, load, error| {
            let weld = rigid(site, tie.body, slot, error);
            self.add_between(site, &frames, load);
            let source = Source { owner: Owner::Tie(index), slot, load, sign: 0.0 };
            self.add_row(site, source, tie.forces[slot], |response| match tie.hold {
                Hold::Rigid => weld,
                Hold::Hand { max_force, turns } => {
                    let most = max_force * if slot < 3 { 1.0 } else { radius };
                    // No faster than it can stop from.
                    let speed =
                        (error.abs() / (HAND_LAG + h)).min((0.5 * most * response * error.abs()).sqrt());
                    let (target, give) = match slot < 3 || turns {
                        true => (-speed.copysign(error), weld.give),
                        false => (0.0, response / (HAND_DRAG * h)),
                    };
                    Demand { target, give, low: -most * h, high: most * h }
                }
            });
        });
    }
}

fn rigid(site: &Site, body: BodyId, slot: usize, error: f64) -> Demand {
    let (h, body) = (site.substep.length, site.state.body(body));
    let size = site.model.form(body.form).radius;
    let stiffness = JOINT_STIFFNESS * if slot < 3 { 1.0 } else { size * size };
    let fastest = FASTEST_CLOSING + body.motion.speed_within(1.0);
    let target = (-error / h).min(fastest).max(-fastest);
    Demand { target, give: 1.0 / (stiffness * h * h), low: f64::NEG_INFINITY, high: f64::INFINITY }
}
