//! The bodies near a cloth, as it sees them during a step.
//!
//! The rigid step has already moved them, under the load that the cloth put on them last time. The cloth follows
//! that motion in its own substeps, lets each body give way to whatever the load now differs by, and hands the
//! difference back. So a steady load is exact, and a body far lighter or heavier than a point is stable.

use parry3d_f64::bounding_volume::BoundingVolume;

use super::run::Buffers;
use super::state::ClothState;
use super::support::{Seat, support};
use crate::algebra::{Aabb, Pose, Spatial, Vec3, drifted, scaled_axis};
use crate::response::{Responder, Response};
use crate::{Activity, BodyId, Model, State};

/// A sleeping body stays so while the load on it is below this share of its weight.
const CALM: f64 = 0.01;
/// A steady path that ends in a sudden stop starts up to twice as fast as the body did.
const MOST_RELIEF: f64 = 2.0;

pub struct Mover {
    pub body: BodyId,
    /// Of its centre of mass, at the start of the slice.
    pub pose: Pose,
    radius: f64,
    /// How it has moved since then, and how much of that was in this substep.
    pub moved: Spatial,
    stride: Spatial,
    /// How its surface runs, about the centre of mass.
    running: Spatial,
    pub response: Option<Response>,
    /// It neither moves nor gives way, so pushes on it do nothing.
    is_still: bool,
    /// If the cloth presses it onto something fixed, it does not give way into that.
    seat: Seat,
    /// The velocity and the acceleration of its path in the rigid step, and the load that this allowed for.
    course: Spatial,
    acceleration: Spatial,
    expected: Spatial,
    /// What it has just been pushed by, in mass times distance.
    pushed: Spatial,
    /// In this slice: the impulse that cloth has given it, and the work that this has done.
    impulse: Spatial,
    work: f64,
    /// The least share of a slice's impulse that it was allowed to keep in this step.
    upheld: f64,
    /// The impulse beyond `expected` so far, and the integral of that over time.
    excess: Spatial,
    drift: Spatial,
    /// The impulse with which other bodies bore it in the rigid step, that of their friction, and the motion that they left it with.
    support: Spatial,
    rubbed: Spatial,
    end: Spatial,
    /// How much of `support` the cloth has taken over, now and at the start of the slice.
    relieved: f64,
    relieved_before: f64,
}

impl Mover {
    /// The displacement of the point at `arm` for each unit of push along `direction`.
    #[inline]
    pub fn mobility(&self, arm: Vec3, direction: Vec3) -> f64 {
        let load = Spatial::force_at(direction, arm);
        self.response.as_ref().map_or(0.0, |response| response.to(self.seat.beyond(load)).dot(load))
    }

    /// The same if it had no seat.
    pub fn free_mobility(&self, arm: Vec3, direction: Vec3) -> f64 {
        let load = Spatial::force_at(direction, arm);
        self.response.as_ref().map_or(0.0, |response| response.to(load).dot(load))
    }

    /// `push` is mass times distance.
    #[inline]
    pub fn push(&mut self, arm: Vec3, push: Vec3) {
        if self.is_still {
            return;
        }
        let load = Spatial::force_at(push, arm);
        self.pushed += load;
        if let Some(response) = &self.response {
            let motion = response.to(self.seat.beyond(load));
            self.moved += motion;
            self.stride += motion;
        }
    }

    /// Of two bodies that squeeze a cloth, the firmer backs it: one that does not give way, or else the larger.
    pub fn firmness(&self) -> impl Ord + use<> {
        (self.response.is_none(), self.radius.to_bits(), self.body)
    }

    /// How far its surface at `arm` has gone in this substep.
    #[inline(always)]
    pub fn slid(&self, arm: Vec3, h: f64) -> Vec3 {
        (self.stride + self.running * h).at(arm)
    }

    /// The most that its surface can throw a point at rest with.
    pub fn throw(&self) -> f64 {
        2.0 * (self.speed() + self.running.linear.length())
    }

    /// Of its fastest point.
    pub fn speed(&self) -> f64 {
        self.velocity().speed_within(self.radius)
    }

    fn velocity(&self) -> Spatial {
        self.course + self.change(self.excess)
    }

    /// What an impulse does to its motion.
    #[inline]
    fn change(&self, impulse: Spatial) -> Spatial {
        self.response.as_ref().map_or(Spatial::ZERO, |response| response.to(self.seat.beyond(impulse)))
    }

    pub fn begin_substep(&mut self, h: f64) {
        self.excess -= self.expected * h;
        self.stride = (self.velocity() + self.acceleration * (0.5 * h)) * h;
        self.course += self.acceleration * h;
        self.moved += self.stride;
    }

    /// What the pushes of one cloth come to.
    pub fn take_impulse(&mut self, h: f64) -> Spatial {
        let impulse = std::mem::take(&mut self.pushed) * (1.0 / h);
        if impulse != Spatial::ZERO {
            self.excess += impulse;
            self.impulse += impulse;
            self.work +=
                self.seat.beyond(impulse).dot(self.velocity() + self.running - self.change(impulse) * 0.5);
        }
        impulse
    }

    /// That of the cloth in this `slice`. A blow reaches the body only when the step has ended, and costs more then if
    /// another body has meanwhile struck it the same way.
    pub fn work(&self, slice: f64) -> f64 {
        self.work
            + self
                .lag(slice)
                .map_or(0.0, |lag| self.seat.beyond(self.impulse - self.expected * slice).dot(lag))
    }

    fn lag(&self, slice: f64) -> Option<Spatial> {
        let lag = self.response.map(|_| self.end - self.course)?;
        (self.seat.beyond(self.impulse - self.expected * slice).dot(lag) > 0.0).then_some(lag)
    }

    /// What the slice's impulse comes to, less the support that it has taken over.
    fn net_impulse(&self) -> Spatial {
        self.impulse - (self.relief(self.relieved) - self.relief(self.relieved_before))
    }

    /// The impulse from other bodies that it does without when the cloth takes over this share.
    fn relief(&self, share: f64) -> Spatial {
        self.support * share + self.rubbed * share.min(1.0)
    }

    /// The slice's net impulse times its velocity, and times the part of that which is due to the impulse.
    pub fn stake(&self, slice: f64) -> [f64; 2] {
        let net = self.net_impulse();
        [self.velocity() + self.running + self.lag(slice).unwrap_or(Spatial::ZERO), self.change(net)]
            .map(|velocity| self.seat.beyond(net).dot(velocity))
    }

    /// Undoes a share of the slice's impulse, and gives back the support that this had taken over.
    pub fn take_back(&mut self, share: f64) {
        self.excess -= self.net_impulse() * share;
        self.relieved -= (self.relieved - self.relieved_before) * share;
        self.upheld = self.upheld.min(1.0 - share);
    }

    pub fn end_substep(&mut self, h: f64) {
        self.relieve_support();
        self.drift += self.excess * h;
    }

    /// What fell onto a cloth on a table has been stopped by the table already. The cloth takes that over; to add
    /// to it would throw the body back up.
    fn relieve_support(&mut self) {
        let Some(response) = self.response.as_ref().filter(|_| self.support != Spatial::ZERO) else { return };
        let (lifted, mobility) =
            (response.to(self.seat.beyond(self.excess)), response.to(self.support).dot(self.support));
        let away = lifted.dot(self.support).min((self.course + lifted - self.end).dot(self.support));
        if away > 0.0 && mobility > 0.0 {
            let share = (away / mobility).min(MOST_RELIEF - self.relieved);
            self.excess -= self.support * share + self.rubbed * share.min((1.0 - self.relieved).max(0.0));
            self.relieved += share;
        }
    }

    pub fn end_slice(&mut self) {
        self.pose = drifted(&self.pose, std::mem::take(&mut self.moved), 1.0);
        (self.impulse, self.work, self.relieved_before) = (Spatial::ZERO, 0.0, self.relieved);
    }
}

/// Finds the bodies that may reach `region` in the step, hold the cloth or bore it last time. Returns the furthest
/// that any of them moves.
pub fn find_near(
    state: &ClothState,
    model: &Model,
    world: &State,
    region: &Aabb,
    near: &mut Vec<BodyId>,
) -> f64 {
    let mut furthest = 0.0f64;
    near.clear();
    for (id, body) in world.bodies() {
        let form = model.form(body.form);
        let travel = body.motion.speed_within(form.radius) * model.settings.step;
        let is_near = || {
            let around = Aabb::from_half_extents(body.pose.translation, Vec3::splat(form.radius + travel));
            around.intersects(region)
                && form.bounds_at(&body.pose).loosened(travel.max(0.0)).intersects(region)
        };
        if state.load_on(id).is_some() || is_near() || state.holds.iter().any(|hold| hold.body == id) {
            near.push(id);
            furthest = furthest.max(travel);
        }
    }
    furthest
}

/// Those of a group of cloths.
#[derive(Default)]
pub struct Movers {
    /// In order of id.
    pub list: Vec<Mover>,
    ids: Vec<BodyId>,
}

impl Movers {
    /// `states` and `near` are for each cloth of the scene.
    pub fn gather(
        &mut self,
        members: &[usize],
        states: &[ClothState],
        near: &[Vec<BodyId>],
        model: &Model,
        world: &State,
    ) {
        self.ids.clear();
        self.ids.extend(members.iter().flat_map(|&index| &near[index]));
        self.ids.sort_unstable();
        self.ids.dedup();
        self.list.clear();
        for (id, body) in self.ids.iter().map(|&id| (id, world.body(id))) {
            let loads =
                members.iter().filter_map(|&index| states[index].load_on(id).filter(|_| body.is_dynamic()));
            self.list.push(Mover {
                body: id,
                pose: body.pose,
                radius: model.form(body.form).radius,
                moved: Spatial::ZERO,
                stride: Spatial::ZERO,
                running: body.surface.rotated(body.pose.rotation),
                response: None,
                is_still: false,
                seat: Seat::default(),
                course: body.motion,
                acceleration: Spatial::ZERO,
                expected: loads.fold(Spatial::ZERO, |sum, load| sum + load),
                pushed: Spatial::ZERO,
                impulse: Spatial::ZERO,
                work: 0.0,
                upheld: 1.0,
                excess: Spatial::ZERO,
                drift: Spatial::ZERO,
                support: Spatial::ZERO,
                rubbed: Spatial::ZERO,
                end: Spatial::ZERO,
                relieved: 0.0,
                relieved_before: 0.0,
            });
        }
    }

    /// Fits each a path at a steady acceleration, from where it was to where it is and how it now moves.
    pub fn follow(&mut self, responder: &mut Responder, model: &Model, world: &State) {
        let dt = model.settings.step;
        for mover in &mut self.list {
            let body = world.body(mover.body);
            let turned = scaled_axis(body.pose.rotation * mover.pose.rotation.inverse());
            let mean = Spatial { angular: turned, linear: body.pose.translation - mover.pose.translation }
                * (1.0 / dt);
            // Past half a turn, two poses no longer tell how it got from one to the other.
            let (is_steady, gained) = (body.motion == mover.course, body.motion - mover.course);
            let mean = if is_steady || body.motion.angular.length() * dt > 2.0 {
                Spatial { angular: body.motion.angular, ..mean }
            } else {
                mean
            };
            (mover.course, mover.acceleration) =
                (mean * 2.0 - body.motion, (body.motion - mean) * (2.0 / dt));
            mover.response = responder.response(model, world, mover.body);
            mover.is_still = mover.response.is_none()
                && [mover.course, mover.acceleration, mover.running] == [Spatial::ZERO; 3];
            if let Some(response) = &mover.response {
                ([mover.support, mover.rubbed], mover.end) = (support(world, mover.body), body.motion);
                // Friction that works against the support would undo its relief, which would then go on and on.
                let is_opposed = response.to(mover.support).dot(mover.support + mover.rubbed * 2.0) < 0.0;
                // The contacts of a wedged body all but cancel, so the least error in their arms swamps their sum.
                let [summed, gained, loaded] =
                    [response.to(mover.support + mover.rubbed), gained, response.to(mover.expected) * dt]
                        .map(|change| change.speed_within(mover.radius));
                if is_opposed || summed > 2.0 * (gained + loaded + world.gravity().length() * dt) {
                    mover.rubbed = Spatial::ZERO;
                }
                if mover.expected.linear.dot(mover.support.linear) < 0.0 {
                    mover.seat = Seat::of(world, mover.body, response);
                }
            }
        }
    }

    /// Corrects the bodies for the step that has passed, and loads them for the next.
    pub fn hand_back(
        &self,
        members: &[usize],
        states: &mut [ClothState],
        buffers: &mut [Buffers],
        responder: &mut Responder,
        model: &Model,
        world: &mut State,
    ) {
        let dt = model.settings.step;
        members.iter().for_each(|&index| states[index].loads.clear());
        for (at, mover) in self.list.iter().enumerate().filter(|(_, mover)| mover.response.is_some()) {
            let impulse = mover.excess + mover.relief(mover.relieved);
            let (body, load) = (world.body(mover.body), mover.expected + impulse * (1.0 / dt));
            let size = |load: Spatial| load.speed_within(1.0 / mover.radius);
            let (now, before, weight) =
                (size(load), size(mover.expected), body.mass * world.gravity().length());
            if mover.excess == Spatial::ZERO && now == 0.0
                || body.activity == Activity::Asleep && now <= CALM * weight
            {
                continue;
            }
            // A blow is no guide to the next step, so the load that is counted on may only double.
            let counted_on = ((2.0 * before + weight.max(body.mass)) / now).min(mover.upheld);
            responder.nudge(
                model,
                world,
                mover.body,
                mover.seat.beyond(mover.excess),
                mover.seat.beyond(mover.drift),
            );
            for &index in members {
                let own = buffers[index].given[at] * (1.0 / dt);
                if own != Spatial::ZERO {
                    buffers[index].borne += own.linear.length();
                    world.apply(mover.body, own * counted_on);
                    states[index].loads.push((mover.body, own * counted_on));
                }
            }
        }
    }
}
