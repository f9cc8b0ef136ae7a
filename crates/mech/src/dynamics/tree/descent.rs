//! The pass from a tree's root to its tips, which finds how each link moves and what that takes.

use super::articulated::{Articulated, Inertia, Six};
use super::{DofWork, TreeWork};
use crate::algebra::{Mat3, Spatial, Vec3};
use crate::dynamics::free::{decay, steadied_moments, steadying};
use crate::dynamics::kinematics::link_axes;
use crate::dynamics::{Mover, Passive, Substep};
use crate::mass::{point_inertia, turned_inertia};
use crate::model::{Link, Model, Tree, Turn};
use crate::state::{Body, State};

/// Speeds that change by more than this share in half a substep have had a blow.
const SMOOTH: f64 = 0.3;

impl TreeWork {
    /// From the root down: each link's axes, motion, inertia and bias.
    #[inline]
    pub(super) fn descend(
        &mut self,
        model: &Model,
        tree: &Tree,
        state: &State,
        substep: &Substep,
        movers: &mut [Mover],
    ) {
        let (links, h) = (&model.links[tree.links.clone()], substep.length);
        self.origin = state.body(links[0].body).pose.translation;
        self.expect_speeds(model, tree, state, substep);
        for (index, link) in links.iter().enumerate() {
            let body = state.body(link.body);
            let axes = Mat3::from_quat(body.pose.rotation);
            let parent = link.parent.map(|parent| state.body(links[parent].body));
            let (motion, acceleration) = self.follow_joint(index, link, parent, body, &axes);
            let (centre, def) = (body.pose.translation - self.origin, &model.form(body.form).def);
            let own = turned_inertia(&axes, steadied_moments(body, h));
            let (spin, velocity) = (motion.angular, motion.at(centre));
            let curving = Spatial {
                angular: acceleration.angular,
                linear: acceleration.at(centre) + spin.cross(velocity),
            };
            let drag = |rate: f64| if rate == 0.0 { 0.0 } else { rate * decay(rate, h).1 / h };
            let needed =
                curving.linear + velocity * drag(def.linear_damping) - state.gravity * def.gravity_scale;
            let turning =
                own * (curving.angular + spin * drag(def.angular_damping)) - steadying(body, h) * (1.0 / h);
            let load = Spatial { angular: turning + spin.cross(own * spin), linear: needed * body.mass };
            let impulse = (load - body.applied).load_about(-centre) * h;
            let inertia = Inertia {
                mass: body.mass,
                moment: centre * body.mass,
                turning: own + point_inertia(body.mass, centre),
            };
            let work = &mut self.links[index];
            (work.motion, work.acceleration) = (motion, acceleration);
            (work.inertia, work.articulated) = (inertia, Articulated::of(&inertia));
            (work.impulse, work.load) = (impulse, Six::of(impulse));
            let mover = &mut movers[link.body.index()];
            (mover.curving, mover.impulse, mover.tension) = (curving, Spatial::ZERO, 0.0);
        }
    }

    /// Each coordinate's speed at the start and in the middle of the substep, and what acts along it.
    #[inline]
    fn expect_speeds(&mut self, model: &Model, tree: &Tree, state: &State, substep: &Substep) {
        let (speeds, h) = (&state.dofs[tree.dofs.clone()], substep.length);
        // A speed is that of the middle of the last substep. If this one has another length, the speed is brought
        // to half of that before now, or every change of pace would cost energy. A blow has no trend to go by.
        let (mut gain, mut speed) = (0.0, 0.0);
        for (dof, _) in speeds.iter().zip(&self.dofs).filter(|(_, work)| work.is_swinging) {
            gain = if dof.gain.abs() > gain { dof.gain.abs() } else { gain };
            speed = if dof.velocity.abs() > speed { dof.velocity.abs() } else { speed };
        }
        let is_smooth = gain < SMOOTH * speed && model.settings.substeps_per_contact.is_none();
        for ((dof, now), &change) in self.dofs.iter_mut().zip(speeds).zip(&self.change) {
            dof.speed = now.velocity + if is_smooth { now.gain - 0.5 * h * now.trend } else { 0.0 };
            dof.expected = if self.is_repeating { change } else { h * now.trend };
        }
        for link in model.links[tree.links.clone()].iter().filter(|link| link.dofs.len() == 1) {
            let (joint, dof) = (link.joint.unwrap_or_default(), &mut self.dofs[link.dofs.start]);
            let now = &state.joints[joint];
            dof.passive = Passive::of(&model.joints[joint], now, substep);
            dof.imposed = if now.drive.is_imposed() { now.wanted_speed(substep) } else { None };
            dof.flywheel =
                if dof.is_wheel && self.may_hold_wheels { now.flywheel(dof.speed, substep) } else { None };
            if let Some(flywheel) = dof.flywheel {
                dof.passive.impulse += flywheel.impulse;
                dof.passive.inertia += flywheel.inertia;
            }
            if let Some(end) = dof.imposed {
                dof.speed = speeds[link.dofs.start].velocity;
                dof.expected = end - dof.speed;
            }
        }
    }

    /// Finds the axes and the anchor of a link's joint, and its motion at the start. Returns its motion in the
    /// middle of the substep, and its acceleration if the speeds of all joints stayed as they are.
    #[inline]
    fn follow_joint(
        &mut self,
        index: usize,
        link: &Link,
        parent: Option<&Body>,
        body: &Body,
        axes: &Mat3,
    ) -> (Spatial, Spatial) {
        let dofs = &mut self.dofs[link.dofs.clone()];
        let middle = |dof: &DofWork| dof.speed + 0.5 * dof.expected;
        if let (0, Some(root), [x, y, z, a, b, c]) = (index, &mut self.floating, &*dofs) {
            let motion = |speed: &dyn Fn(&DofWork) -> f64| Spatial {
                angular: axes * Vec3::new(speed(a), speed(b), speed(c)),
                linear: Vec3::new(speed(x), speed(y), speed(z)),
            };
            (root.axes, self.links[0].start) = (*axes, Six::of(motion(&|dof| dof.speed)));
            let motion = motion(&middle);
            return (motion, Spatial::linear(motion.linear.cross(motion.angular)));
        }
        let anchor = body.pose.translation + axes * link.in_child.translation - self.origin;
        if let [dof] = dofs {
            let axis = axes * link.axis;
            dof.axis = Six::of(match dof.turns {
                true => Spatial { angular: axis, linear: anchor.cross(axis) },
                false => Spatial::linear(axis),
            });
        } else {
            let mut next = dofs.iter_mut();
            link_axes(link, parent, body, |axis| {
                next.next().into_iter().for_each(|dof| dof.axis = Six::of(axis.motion_at(-anchor)));
            });
        }
        let above = link.parent.map(|parent| &self.links[parent]);
        let (mut start, mut motion, mut acceleration) =
            above.map_or_else(Default::default, |up| (up.start, up.motion, up.acceleration));
        // A ball joint's three axes all turn with the child, so none of them carries another.
        let (ball, mut carrier) =
            (if link.freedom.turn == Turn::Any { dofs.len() - 3 } else { dofs.len() }, motion);
        for (place, dof) in dofs.iter().enumerate() {
            let own = (dof.axis * middle(dof)).spatial();
            carrier = if place <= ball { motion } else { carrier };
            acceleration += carrier.carry(own);
            motion += own;
            start = start + dof.axis * dof.speed;
        }
        (self.links[index].anchor, self.links[index].start) = (anchor, start);
        (motion, acceleration)
    }
}
