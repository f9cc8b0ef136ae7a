//! A mechanism in a heap: a paddle, a drum or a ram among many loose parts.
//!
//! The heap's solver takes the loose parts and their contacts with each other. In each of its substeps the exact
//! solver then takes the jointed bodies, with the parts that touch them and any that they wedge, so joints, drives
//! and their forces are what they would be anywhere else. Each solver starts from the impulses that the other has
//! found.

use super::{Crew, Island, Work, pace, sleep};
use crate::BodyId;
use crate::algebra::{Mat3, Quat, Spatial};
use crate::dynamics::{Substep, free};
use crate::heap::{Chains, Parts, Plan, Round, turned};
use crate::model::Model;
use crate::state::State;

/// What a heap could bear only with substeps this many times shorter is quicker to solve exactly.
const MOST_DIVIDED: f64 = 2.0;

/// An island that is a heap with joints in it, split between the two solvers.
#[derive(Default)]
pub(super) struct Stir {
    heap: Island,
    exact: Exact,
    chains: Chains,
    /// For each body. One whose joint breaks stays in the mechanism until the step ends.
    is_jointed: Vec<bool>,
}

#[derive(Default)]
struct Exact {
    /// The jointed bodies, with all the pairs that are solved exactly.
    mechanism: Island,
    /// Those of the pairs that have no part of the heap in them, and the others.
    own: Island,
    shared: Vec<u32>,
    /// The loose parts in those pairs, and what the exact solver did to each in the last substep.
    touched: Vec<(BodyId, Spatial)>,
    /// The last of those are in chains of force, from this one on.
    first_wedged: usize,
}

/// The exact solver's side, which the heap calls on.
pub(crate) struct Stirring<'a> {
    exact: &'a mut Exact,
    work: &'a mut Work,
}

impl Stir {
    pub fn advance(
        &mut self,
        model: &Model,
        state: &mut State,
        work: &mut Work,
        island: &Island,
        plan: Plan,
        crew: Crew,
    ) {
        self.split_bodies(model, state, island);
        let (step, mechanism) = (model.settings.step, &self.exact.mechanism);
        let plan = plan.at_least(pace::pieces(step / pace::longest_substep(model, state, mechanism)));
        mechanism.bodies.iter().for_each(|id| state.bodies[id.index()].is_calm = false);
        work.enter(model, state, mechanism);
        let (mut heap, h, mut done) = (std::mem::take(&mut work.heap), step / f64::from(plan.substeps), 0);
        let stiffest = h.max(step / (MOST_DIVIDED * f64::from(plan.fewest)));
        while done < plan.substeps {
            self.chains.find(model, state, &self.exact.mechanism.bodies, &island.pairs, stiffest);
            let round =
                Round::next(&plan, step, done, ((self.chains.lifetime(model, state) / h) as u32).max(1));
            heap.look(model, state, island, &round, crew);
            self.split_pairs(state, island);
            work.number_blocks(model, &self.exact.mechanism, self.exact.touched.len());
            heap.divide(state, &self.heap);
            heap.advance_round(model, state, &round, crew, Some(Stirring { exact: &mut self.exact, work }));
            done += round.substeps;
        }
        work.heap = heap;
        sleep::consider(model, state, island);
    }

    fn split_bodies(&mut self, model: &Model, state: &State, island: &Island) {
        let mechanism = &mut self.exact.mechanism;
        self.heap.clear();
        mechanism.clear();
        mechanism.joints.extend(&island.joints);
        mechanism.couplings.extend(&island.couplings);
        mechanism.ties.extend(&island.ties);
        self.is_jointed.clear();
        self.is_jointed.resize(state.bodies.len(), false);
        for &id in &island.bodies {
            self.is_jointed[id.index()] = state.is_jointed(model, id);
            if self.is_jointed[id.index()] { &mut *mechanism } else { &mut self.heap }.bodies.push(id);
        }
    }

    fn split_pairs(&mut self, state: &State, island: &Island) {
        let Exact { mechanism, own, shared, touched, first_wedged } = &mut self.exact;
        [&mut self.heap.pairs, &mut mechanism.pairs, &mut own.pairs, shared].into_iter().for_each(Vec::clear);
        touched.clear();
        let is_mechanism = |id: BodyId| self.is_jointed[id.index()];
        let is_part = |id: BodyId| state.body(id).is_dynamic() && !is_mechanism(id);
        for &index in &island.pairs {
            let ends = [state.pairs[index as usize].a, state.pairs[index as usize].b];
            let is_link = ends.iter().any(|&id| self.chains.reach(id))
                && self.chains.pairs.binary_search(&index).is_ok();
            if !is_link && !ends.into_iter().any(is_mechanism) {
                self.heap.pairs.push(index);
                continue;
            }
            mechanism.pairs.push(index);
            if ends.into_iter().any(is_part) { &mut *shared } else { &mut own.pairs }.push(index);
            let leaves = ends.into_iter().filter(|&id| is_part(id) && !self.chains.reach(id));
            touched.extend(leaves.map(|id| (id, Spatial::ZERO)));
        }
        // In this order, with the mechanism last, the solver's matrix is an arrow with a narrow shaft.
        touched.sort_unstable_by_key(|part| part.0);
        touched.dedup_by_key(|part| part.0);
        *first_wedged = touched.len();
        touched.extend(self.chains.parts.iter().rev().map(|&id| (id, Spatial::ZERO)));
    }
}

impl Stirring<'_> {
    /// Adds the last forces of the exact solver to the heap's first guess for a round of substeps of `h`.
    pub fn start_round(&mut self, model: &Model, state: &State, mut parts: Parts, h: f64) {
        let (Exact { shared, touched, first_wedged, .. }, movers) = (&mut *self.exact, &mut self.work.movers);
        for (block, (id, _)) in (0..).zip(&*touched) {
            let (body, mover) = (state.body(*id), &mut movers[id.index()]);
            free::prepare(body, model.form(body.form), state.gravity, h, mover);
            mover.block = block;
        }
        for pair in shared.iter().map(|&pair| &state.pairs[pair as usize]) {
            for manifold in &pair.manifolds {
                for point in manifold.points().iter().filter(|point| point.force > 0.0) {
                    pair.tell_bodies(point.arm, (manifold.normal * point.force + point.friction) * h, movers);
                }
            }
        }
        for (place, (id, impulse)) in touched.iter_mut().enumerate() {
            *impulse = movers[id.index()].impulse;
            // What is left of great forces whose points have moved is no guess at all. Such a part keeps its motion.
            if place >= *first_wedged {
                let body = state.body(*id);
                let lost = body.motion - parts.push(*id, Spatial::ZERO);
                let angular =
                    body.pose.rotation * (body.moments * body.pose.inverse_transform_vector(lost.angular));
                *impulse = Spatial { angular, linear: lost.linear * body.mass };
            }
            parts.push(*id, *impulse);
        }
    }

    /// After the heap has pushed its overlaps apart, and before it moves. Its axes may `turn` in the substep.
    pub fn advance(
        &mut self,
        model: &Model,
        state: &mut State,
        mut parts: Parts,
        substep: &Substep,
        turn: Option<Quat>,
    ) {
        let (Exact { mechanism, own, shared, touched, .. }, work) = (&mut *self.exact, &mut *self.work);
        for &(id, impulse) in &*touched {
            let mover = &mut work.movers[id.index()];
            (mover.free, mover.impulse) = (parts.push(id, -impulse), Spatial::ZERO);
        }
        work.collide(model, state, own, substep);
        // In turning axes the parts move on arcs, so they need no lead.
        work.solve_and_count(model, state, mechanism, substep, Some(if turn.is_some() { 0.0 } else { 0.5 }));
        work.contacts.commit(state, &mechanism.pairs, &work.problem, substep.length, &mut work.movers);
        work.integrate(model, state, mechanism, substep, false);
        let axes = turn.map(Mat3::from_quat);
        for (id, impulse) in touched {
            let (mover, motion) = (&mut work.movers[id.index()], &mut state.bodies[id.index()].motion);
            (*impulse, *motion) = (mover.impulse, parts.push(*id, mover.impulse));
            if let Some(axes) = &axes {
                (*impulse, *motion) = (turned(axes, *impulse), turned(axes, *motion));
                mover.turn_ease = *axes * mover.turn_ease;
            }
        }
        // As in the rest of the heap, gaps follow the speeds until the shapes are looked at again.
        for &pair in &*shared {
            let pair = &mut state.pairs[pair as usize];
            turn.into_iter().for_each(|turn| pair.turn(turn));
            let (a, b) = (&state.bodies[pair.a.index()], &state.bodies[pair.b.index()]);
            let moved = (a.motion - b.motion.motion_at(pair.seen.0)) * substep.length;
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
