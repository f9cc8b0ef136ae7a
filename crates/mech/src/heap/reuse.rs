//! Most neighbours in a heap hardly move against each other, so their manifolds serve for many steps.

use crate::algebra::{Mat3, Quat};
use crate::collide::{SLOP, pose_at};
use crate::model::Model;
use crate::state::{Body, Pair};

/// In slops: how far the bodies of a heap may shift before their manifold is made anew.
pub(crate) const HEAP_REUSE: f64 = 60.0;
/// In radians. A smaller turn, as of parts that all but rest, is left for later.
const LEAST_TURN: f64 = 1e-5;

impl Pair {
    /// Brings the manifolds along with the bodies, if for the next `time` they will stand to each other much as they
    /// did when those were made. Says whether it has.
    #[inline]
    pub(crate) fn follow(&mut self, model: &Model, [a, b]: [&Body; 2], elapsed: f64, time: f64) -> bool {
        let (form, pose_a, pose_b) = (model.form(a.form), pose_at(a, elapsed), pose_at(b, elapsed));
        let (offset, turn) =
            (pose_a.translation - pose_b.translation, pose_b.rotation * self.seen.2.conjugate());
        let ahead = (a.motion - b.motion.motion_at(offset)) * time;
        let shift = offset + ahead.linear - turn * self.made_at;
        let tilt =
            4.0 * (pose_a.rotation - turn * self.seen.1).length_squared() + ahead.angular.length_squared();
        let most = HEAP_REUSE * SLOP * form.size.min(model.form(b.form).size);
        let is_near = shift.length_squared() + tilt * form.radius * form.radius < most * most;
        if is_near {
            if 4.0 * turn.xyz().length_squared() > LEAST_TURN * LEAST_TURN {
                self.turn(turn);
            }
            // Both bodies must take each impulse at the same point, or it would change their angular momentum.
            self.seen.0 = offset;
        }
        is_near
    }

    /// As if both bodies had turned as one.
    #[inline]
    pub(crate) fn turn(&mut self, turn: Quat) {
        let (axes, (offset, a, b)) = (Mat3::from_quat(turn), self.seen);
        (self.seen, self.made_at) = ((axes * offset, turn * a, (turn * b).normalize()), axes * self.made_at);
        for manifold in &mut self.manifolds {
            manifold.normal = axes * manifold.normal;
            for point in manifold.points_mut() {
                point.arm = axes * point.arm;
                if point.force > 0.0 {
                    (point.friction, point.shear) = (axes * point.friction, axes * point.shear);
                }
            }
        }
    }
}
