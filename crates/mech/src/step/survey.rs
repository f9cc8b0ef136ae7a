//! Finds every pair that may touch within the step, and wakes the sleepers concerned.
//!
//! A body is expected on its present course, give or take its reach. A blow raises the reach of both bodies and of
//! all that lies against them, so what is struck half-way through a long step still meets what stands behind it.

use super::Imposed;
use crate::BodyId;
use crate::algebra::Spatial;
use crate::collide::{Broad, HEAP_REUSE, Narrow, Outlook, SLOP};
use crate::dynamics::Substep;
use crate::model::{JointKind, Model};
use crate::rows::Law;
use crate::state::{Activity, Body, Manifold, State};

#[derive(Debug, Default)]
pub(crate) struct Survey {
    /// Bodies whose pairs are to be looked at in this round and in the next.
    round: Vec<BodyId>,
    next: Vec<BodyId>,
    /// Those of `next` whose reach has grown.
    shaken: Vec<BodyId>,
}

impl Survey {
    pub fn run(
        &mut self,
        model: &Model,
        state: &mut State,
        broad: &mut Broad,
        narrow: &mut Narrow,
        imposed: &Imposed,
    ) {
        let is_bare =
            |state: &State, id| imposed.has(id) && model.form(state.body(id).form).pieces.is_empty();
        for index in 0..state.listed.len() {
            if !is_bare(state, state.listed[index]) {
                expect_course(model, state, state.listed[index]);
            }
        }
        broad.place(model, state);
        for index in 0..state.listed.len() {
            let id = state.listed[index];
            match state.body(id).activity {
                Activity::Removed => continue,
                Activity::Awake if is_bare(state, id) => continue,
                Activity::Awake => self.next.push(id),
                Activity::Asleep | Activity::Guided => {}
            }
            broad.cover(model, state, id);
        }
        broad.update_pairs(model, state);
        for index in 0..state.listed.len() {
            self.look_out_for_sleepers(model, state, narrow, state.listed[index]);
        }
        while !self.next.is_empty() {
            for id in self.shaken.drain(..) {
                broad.cover(model, state, id);
                for &pair in &state.bodies[id.index()].pairs {
                    state.pairs[pair as usize].surveyed = 0;
                }
            }
            broad.update_pairs(model, state);
            std::mem::swap(&mut self.round, &mut self.next);
            while let Some(id) = self.round.pop() {
                // No blow gets through an imposed joint.
                if !imposed.has(id) {
                    self.follow_joints(model, state, id);
                }
                for place in 0..state.body(id).pairs.len() {
                    self.look_at(model, state, narrow, state.body(id).pairs[place]);
                }
            }
        }
    }

    /// A kinematic body or a sleeper on the move wakes a sleeper only if it would press on it.
    #[inline]
    fn look_out_for_sleepers(&mut self, model: &Model, state: &mut State, narrow: &mut Narrow, id: BodyId) {
        if state.body(id).activity == Activity::Awake {
            return;
        }
        for place in 0..state.body(id).pairs.len() {
            let pair = &mut state.pairs[state.bodies[id.index()].pairs[place] as usize];
            if pair.lease >= state.counts.steps {
                continue;
            }
            let (a, b) = (&state.bodies[pair.a.index()], &state.bodies[pair.b.index()]);
            let is_carried = a.motion == b.motion && a.motion.angular == crate::Vec3::ZERO;
            if a.activity == Activity::Awake
                || b.activity == Activity::Awake
                || (is_carried && pair.surveyed > 0)
            {
                continue;
            }
            let outlook = Outlook::of(model, a, b, model.settings.step);
            let closes = |normal: crate::Vec3, gap: f64| {
                let closing = (-outlook.travel.dot(normal)).max(0.0) + outlook.sweep;
                closing > gap.max(0.0) + 1e-12 || gap < -outlook.slop
            };
            if pair.manifolds.is_empty() && !closes(pair.axis, pair.least_gap(a, b)) {
                continue;
            }
            if !pair.manifolds.iter().any(Manifold::is_loaded) {
                pair.manifolds.iter_mut().for_each(Manifold::clear_impulse);
                narrow.update(model, &state.bodies, pair, 0.0, &outlook);
                if !pair.manifolds.iter().any(|m| m.points().iter().any(|point| closes(m.normal, point.gap)))
                {
                    continue;
                }
            }
            let ends = [pair.a, pair.b];
            ends.into_iter().for_each(|id| self.rouse(model, state, id));
        }
    }

    #[inline]
    fn look_at(&mut self, model: &Model, state: &mut State, narrow: &mut Narrow, index: u32) {
        let pair = &mut state.pairs[index as usize];
        if pair.surveyed == state.counts.steps {
            return;
        }
        let was_live = pair.is_live && pair.surveyed + 1 == state.counts.steps;
        (pair.surveyed, pair.lease, pair.is_live) = (state.counts.steps, 0, false);
        let (a, b) = (&state.bodies[pair.a.index()], &state.bodies[pair.b.index()]);
        let mut outlook = Outlook::of(model, a, b, model.settings.step);
        let is_heaped = (a.is_heaped || !a.is_dynamic()) && (b.is_heaped || !b.is_dynamic());
        if is_heaped && was_live && !pair.manifolds.is_empty() && pair.has_barely_moved(model, a, b, &outlook)
        {
            pair.is_live = true;
            return pair.manifolds.iter_mut().for_each(Manifold::clear_impulse);
        }
        if pair.least_gap(a, b) > outlook.margin(pair.axis) {
            return pair.manifolds.clear();
        }
        outlook.reach += if is_heaped { HEAP_REUSE * outlook.slop } else { 0.0 };
        pair.manifolds.iter_mut().for_each(Manifold::clear_impulse);
        pair.is_live = narrow.update(model, &state.bodies, pair, 0.0, &outlook);
        if !pair.is_live {
            return;
        }
        let (ends, mut shocks) = ([pair.a, pair.b], [0.0; 2]);
        if !(a.is_heaped || b.is_heaped) {
            let (mut blow, mut gap) = (0.0f64, f64::INFINITY);
            let relative = a.motion - b.motion.motion_at(pair.seen.0);
            for manifold in &pair.manifolds {
                for point in manifold.points() {
                    let closing = (-relative.at(point.arm).dot(manifold.normal)).max(point.landing)
                        * model.settings.step;
                    if closing > point.gap.max(outlook.slop) {
                        blow = blow.max(closing * (1.0 + Law::of(model, a, b, manifold).restitution));
                    }
                    gap = gap.min(point.gap.max(0.0));
                }
            }
            let share = |mine: &Body, theirs: &Body| match theirs.is_dynamic() {
                true => (2.0 * theirs.mass / (mine.mass + theirs.mass)).min(1.0),
                false => 1.0,
            };
            shocks = [(blow * share(a, b)).max(b.shock - gap), (blow * share(b, a)).max(a.shock - gap)];
        }
        for (id, shock) in ends.into_iter().zip(shocks) {
            self.rouse(model, state, id);
            self.shake(model, state, id, shock);
        }
    }

    #[inline]
    fn follow_joints(&mut self, model: &Model, state: &mut State, id: BodyId) {
        let mut shock = state.body(id).shock;
        for &joint in model.joints_at(id) {
            shock = shock.max(commanded_jump(model, state, joint as usize));
        }
        self.shake(model, state, id, shock);
        let mut others = smallvec::SmallVec::<[BodyId; 8]>::new();
        super::island::joined_to(model, state, id, |other| others.push(other));
        for other in others {
            self.rouse(model, state, other);
            self.shake(model, state, other, shock);
        }
    }

    /// Unlike [`State::wake`], it lets a body that turns out to be undisturbed fall asleep again at once.
    #[inline]
    fn rouse(&mut self, model: &Model, state: &mut State, id: BodyId) {
        if state.body(id).activity == Activity::Asleep {
            state.bodies[id.index()].activity = Activity::Awake;
            state.list(id);
            expect_course(model, state, id);
            self.next.push(id);
        }
    }

    #[inline]
    fn shake(&mut self, model: &Model, state: &mut State, id: BodyId, shock: f64) {
        let body = &mut state.bodies[id.index()];
        if shock > 1.5 * body.shock && body.is_dynamic() && shock > SLOP * model.form(body.form).size {
            body.reach += shock - body.shock;
            body.shock = shock;
            self.next.push(id);
            self.shaken.push(id);
        }
    }
}

#[inline]
fn expect_course(model: &Model, state: &mut State, id: BodyId) {
    let body = &mut state.bodies[id.index()];
    let (form, step) = (model.form(body.form), model.settings.step);
    (body.reach, body.shock, body.sweep_speed) = (0.0, 0.0, form.sweep_speed(&body.pose, &body.motion));
    if body.activity != Activity::Awake {
        return;
    }
    let mut acceleration = state.gravity.length() * form.def.gravity_scale.abs().max(1.0);
    if body.applied != Spatial::ZERO {
        acceleration += body.applied.linear.length() / body.mass;
        acceleration += body.applied.angular.length() / body.moments.min_element() * form.radius;
    }
    if !model.joints_at(id).is_empty() || !state.ties.is_empty() {
        let speed = body.motion.linear.length() + body.sweep_speed;
        let own = body.acceleration.linear.length() + form.sweep_speed(&body.pose, &body.acceleration);
        acceleration += own.min(speed / step);
    }
    body.reach = acceleration * step * step;
}

/// How far a drive may take the bodies off their course in this step.
#[inline]
fn commanded_jump(model: &Model, state: &State, joint: usize) -> f64 {
    let (now, def, step) = (&state.joints[joint], &model.joints[joint].def, model.settings.step);
    let Some(wanted) = now.wanted_speed(&Substep::new(0.0, step, step)) else { return 0.0 };
    let body = state.body(def.body);
    let (lever, inertia) = match def.kind {
        JointKind::Hinge { .. } => (4.0 * model.form(body.form).radius, body.moments.min_element()),
        _ => (1.0, body.mass),
    };
    let most = now.drive.max_effort.map_or(f64::INFINITY, |most| most / inertia * step);
    (wanted - now.velocity).abs().min(most) * lever * step
}
