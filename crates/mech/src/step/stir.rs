//! A mechanism in a heap: a paddle, a drum or a ram among many loose parts.
//!
//! The heap's solver takes the loose parts and their contacts with each other. In each of its substeps the exact
//! solver then takes the jointed bodies, with the parts that touch them, so joints, drives and their forces are
//! what they would be anywhere else. Each solver starts from the impulses that the other has found.

use super::{Crew, Island, Work, pace, sleep};
use crate::BodyId;
use crate::algebra::{Mat3, Spatial, Vec3, rotation};
use crate::dynamics::{Substep, free};
use crate::heap::{Parts, Plan};
use crate::model::Model;
use crate::state::State;

/// Times the usual tolerance. A heap's own contacts are no more exact than this.
const LENIENCE: f64 = 100.0;

/// An island that is a heap with joints in it, split in two.
#[derive(Default)]
pub(super) struct Stir {
    heap: Island,
    /// The jointed bodies, with all their pairs.
    mechanism: Island,
    /// The loose parts in those pairs, and what the mechanism did to each in the last substep.
    touched: Vec<(BodyId, Spatial)>,
}

/// The mechanism's side, which the heap calls on.
pub(crate) struct Stirring<'a> {
    mechanism: &'a Island,
    touched: &'a mut [(BodyId, Spatial)],
    work: &'a mut Work,
    /// Of the heap's axes.
    spin: Vec3,
}

impl Stir {
    pub fn advance(
        &mut self,
        model: &Model,
        state: &mut State,
        work: &mut Work,
        island: &Island,
        mut plan: Plan,
        crew: Crew,
    ) {
        self.split_bodies(model, state, island);
        let turning = model.settings.step / pace::longest_substep(model, state, &self.mechanism);
        self.split_pairs(model, state, island);
        self.mechanism.bodies.iter().for_each(|id| state.bodies[id.index()].is_calm = false);
        // With the parts first, the solver's matrix is an arrow, which costs no more to factor than to fill.
        work.enter(model, state, &self.mechanism, self.touched.len());
        work.lenience = LENIENCE;
        let mut heap = std::mem::take(&mut work.heap);
        let stirring =
            Stirring { mechanism: &self.mechanism, touched: &mut self.touched, work, spin: plan.spin };
        plan.substeps = plan.substeps.max((turning + 0.999) as u32);
        heap.advance(model, state, &self.heap, plan, crew, Some(stirring));
        work.heap = heap;
        sleep::consider(model, state, island);
    }

    fn split_bodies(&mut self, model: &Model, state: &State, island: &Island) {
        self.heap.clear();
        self.mechanism.clear();
        self.mechanism.joints.extend(&island.joints);
        self.mechanism.couplings.extend(&island.couplings);
        self.mechanism.ties.extend(&island.ties);
        for &id in &island.bodies {
            if state.is_jointed(model, id) { &mut self.mechanism } else { &mut self.heap }.bodies.push(id);
        }
    }

    fn split_pairs(&mut self, model: &Model, state: &State, island: &Island) {
        self.touched.clear();
        for &index in &island.pairs {
            let pair = &state.pairs[index as usize];
            let ends = [pair.a, pair.b].into_iter().filter(|&id| state.body(id).is_dynamic());
            if ends.clone().any(|id| state.is_jointed(model, id)) {
                self.mechanism.pairs.push(index);
                self.touched
                    .extend(ends.filter(|&id| !state.is_jointed(model, id)).map(|id| (id, Spatial::ZERO)));
            } else {
                self.heap.pairs.push(index);
            }
        }
        self.touched.sort_unstable_by_key(|part| part.0);
        self.touched.dedup_by_key(|part| part.0);
    }
}

impl Stirring<'_> {
    /// Adds the last forces of the mechanism to the heap's first guess for a `round` of substeps of `h`.
    pub fn start_round(
        &mut self,
        model: &Model,
        state: &mut State,
        mut parts: Parts,
        round: &Substep,
        h: f64,
    ) {
        if round.elapsed > 0.0 {
            self.work.collide(model, state, self.mechanism, round);
        }
        let movers = &mut self.work.movers;
        for (block, (id, _)) in (0..).zip(&*self.touched) {
            let (body, mover) = (state.body(*id), &mut movers[id.index()]);
            free::prepare(body, model.form(body.form), state.gravity, h, mover);
            mover.block = block;
        }
        for pair in self.mechanism.pairs.iter().map(|&pair| &state.pairs[pair as usize]) {
            for manifold in &pair.manifolds {
                for point in manifold.points().iter().filter(|point| point.force > 0.0) {
                    pair.tell_bodies(point.arm, (manifold.normal * point.force + point.friction) * h, movers);
                }
            }
        }
        for (id, impulse) in &mut *self.touched {
            *impulse = movers[id.index()].impulse;
            parts.push(*id, *impulse);
        }
    }

    /// After the heap has pushed its overlaps apart, and before it moves.
    pub fn advance(&mut self, model: &Model, state: &mut State, mut parts: Parts, substep: &Substep) {
        let (mechanism, work, h) = (self.mechanism, &mut *self.work, substep.length);
        for &(id, impulse) in &*self.touched {
            let mover = &mut work.movers[id.index()];
            (mover.free, mover.impulse) = (parts.push(id, -impulse), Spatial::ZERO);
        }
        // In turning axes the parts move on arcs, so they need no lead.
        let turn = (self.spin != Vec3::ZERO).then(|| rotation(self.spin * h));
        work.solve_and_count(model, state, mechanism, substep, Some(if turn.is_some() { 0.0 } else { 0.5 }));
        work.contacts.commit(state, &mechanism.pairs, &work.problem, h, &mut work.movers);
        work.integrate(model, state, mechanism, substep, false);
        for (id, impulse) in &mut *self.touched {
            let (mover, motion) = (&mut work.movers[id.index()], &mut state.bodies[id.index()].motion);
            (*impulse, *motion) = (mover.impulse, parts.push(*id, mover.impulse));
            if let Some(turn) = turn {
                (*impulse, *motion) = (impulse.rotated(turn), motion.rotated(turn));
                mover.turn_ease = Mat3::from_quat(turn) * mover.turn_ease;
            }
        }
        // As in the rest of the heap, gaps follow the speeds until the shapes are looked at again.
        for &pair in &mechanism.pairs {
            let pair = &mut state.pairs[pair as usize];
            turn.into_iter().for_each(|turn| pair.turn(turn));
            let (a, b) = (&state.bodies[pair.a.index()], &state.bodies[pair.b.index()]);
            let moved = (a.motion - b.motion.motion_at(pair.seen.0)) * h;
            for manifold in &mut pair.manifolds {
                let normal = manifold.normal;
                manifold
                    .points_mut()
                    .iter_mut()
                    .for_each(|point| point.gap += moved.at(point.arm).dot(normal));
            }
        }
    }
}

impl State {
    /// Whether a joint or a tie holds it.
    #[inline]
    pub(crate) fn is_jointed(&self, model: &Model, id: BodyId) -> bool {
        model.joints_at(id).iter().any(|&joint| !self.joints[joint as usize].is_broken)
            || self.ties().any(|tie| tie.body == id || tie.body2 == Some(id))
    }
}
