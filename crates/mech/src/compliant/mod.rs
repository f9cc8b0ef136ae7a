//! The compliant engine: the rigid engine's bodies, joints and collisions, with contacts that are springs.
//!
//! An island's step is cut into spans, in which its geometry barely changes. The smooth forces and the joints are
//! solved once for a span. The contacts then act in substeps of their own (`impacts`), and what they did is added.
//!
//! Joints are solved by leapfrog, whose velocities belong to the middle of a span. An impact needs those of its own
//! moment, so between spans they are brought level with the positions.

mod course;
mod hertz;
mod impacts;
mod spring;

use self::hertz::Hertz;
pub(crate) use self::hertz::merged_force;
use self::impacts::Impacts;
use crate::algebra::{Spatial, Vec3};
use crate::dynamics::{Substep, free, move_tree};
use crate::response::{shift_free, shift_tree};
use crate::rows::Inertias;
use crate::step::{Island, Work, longest_substep, pieces};
use crate::{Model, State};

/// Radians that a normal or an arm may turn in a span with an impact.
const TURN: f64 = 0.004;
/// The share of the time to an impact that a longer span takes. A corner that turns does not come straight on, and
/// a spring that closed too early would have to be eased off under load, which loses energy.
const APPROACH: f64 = 0.7;
/// Times `max_substep` is divided at most.
const FINEST: f64 = 200.0;

/// The buffers that this engine adds.
#[derive(Default)]
pub(crate) struct Compliant {
    impacts: Impacts,
    /// The island's accelerations without contacts: six for each free body, then one for each coordinate.
    smooth: Vec<f64>,
}

impl Work {
    pub(crate) fn advance_compliant(
        &mut self,
        model: &Model,
        state: &mut State,
        island: &Island,
        per_contact: f64,
    ) {
        let (step, mut elapsed) = (model.settings.step, 0.0);
        loop {
            let left = step - elapsed;
            if elapsed > 0.0 {
                let ahead = Substep::new(elapsed, left.min(model.settings.max_substep), step);
                self.collide(model, state, island, &ahead);
            }
            let count = pieces(left / longest_span(model, state, island));
            let span = Substep::new(elapsed, left / f64::from(count), step);
            self.take_span(model, state, island, &span, per_contact);
            elapsed += span.length;
            if span.to == 1.0 {
                break;
            }
        }
    }

    fn take_span(
        &mut self,
        model: &Model,
        state: &mut State,
        island: &Island,
        span: &Substep,
        per_contact: f64,
    ) {
        // Loose bodies have steady accelerations, so they need no leapfrog.
        let (h, is_loose) = (span.length, island.is_loose());
        if !is_loose {
            if island.bodies.iter().all(|&id| state.body(id).acceleration == Spatial::ZERO) {
                self.solve(model, state, island, span, None);
                self.note_accelerations(model, state, h);
                self.restore_accelerations(model, state);
            }
            self.lean(model, state, -0.5 * h);
        }
        let has_touched = loop {
            let has_touched = self.strike(model, state, island, span, per_contact);
            // A joint that breaks has borne more than it could, so the span is taken again without it.
            if !(has_touched && self.joints.sum_and_break(model, state, island, &self.problem, h)) {
                break has_touched;
            }
        };
        if has_touched {
            self.island_trees.iter().for_each(|&tree| self.trees[tree].take_solution(&self.problem.w));
        }
        self.contacts.commit(state, &island.pairs, &self.problem, h, &mut self.movers);
        self.compliant.impacts.store(state, &self.contacts, h);

        self.integrate(model, state, island, span, is_loose);
        if has_touched {
            self.make_up_travel(model, state, if is_loose { 0.5 * h } else { h });
        }
        if !is_loose {
            self.restore_accelerations(model, state);
            self.lean(model, state, 0.5 * h);
        }
    }

    /// Finds the velocities at the end of a span, and says whether anything touched in it.
    fn strike(
        &mut self,
        model: &Model,
        state: &mut State,
        island: &Island,
        span: &Substep,
        per_contact: f64,
    ) -> bool {
        let (h, is_loose) = (span.length, island.is_loose());
        self.solve_and_count(model, state, island, span, None);
        if !is_loose {
            self.note_accelerations(model, state, h);
        }
        let inertias = Inertias { model, bodies: &state.bodies, movers: &self.movers, trees: &self.trees };
        for &pair in &island.pairs {
            self.contacts.add_pair(state, pair, &inertias, span, 0.0, &mut self.problem);
        }
        self.compliant.impacts.start(&inertias, state, &self.contacts, &mut self.problem, h, is_loose);
        let has_touched = self.compliant.impacts.run(&mut self.problem, h, per_contact);
        state.counts.substeps += std::mem::take(&mut self.compliant.impacts.substeps);
        has_touched
    }

    /// Keeps the accelerations just solved, which are those without contacts. A jump in speed, as when a drive
    /// starts, is no acceleration to carry on with, so each may only double.
    fn note_accelerations(&mut self, model: &Model, state: &State, h: f64) {
        self.compliant.smooth.clear();
        let gravity = state.gravity.length();
        for &id in &self.free {
            let (body, mover) = (state.body(id), &self.movers[id.index()]);
            let now =
                (free::solved_motion(mover, &self.problem.w[mover.block as usize]) - body.motion) * (1.0 / h);
            let limit =
                |now: Vec3, before: Vec3, spare: f64| now.clamp_length_max(2.0 * before.length() + spare);
            let spare = gravity + 1.0;
            self.compliant.smooth.extend(limit(now.linear, body.smooth.linear, spare).to_array());
            self.compliant.smooth.extend(
                limit(now.angular, body.smooth.angular, spare / model.form(body.form).radius).to_array(),
            );
        }
        for &tree in &self.island_trees {
            for (dof, change) in
                state.dofs[model.trees[tree].dofs.clone()].iter().zip(&self.trees[tree].change)
            {
                let most = 2.0 * dof.trend.abs() + 10.0 * (gravity + 1.0);
                self.compliant.smooth.push((change / h).min(most).max(-most));
            }
        }
    }

    fn restore_accelerations(&self, model: &Model, state: &mut State) {
        let (of_free, mut of_trees) = self.compliant.smooth.split_at(6 * self.free.len());
        for (id, six) in self.free.iter().zip(of_free.as_chunks::<6>().0) {
            state.bodies[id.index()].smooth =
                Spatial { linear: Vec3::from_slice(six), angular: Vec3::from_slice(&six[3..]) };
        }
        for &tree in &self.island_trees {
            let dofs = &mut state.dofs[model.trees[tree].dofs.clone()];
            let (own, rest) = of_trees.split_at(dofs.len());
            dofs.iter_mut()
                .zip(own)
                .for_each(|(dof, &acceleration)| (dof.trend, dof.gain) = (acceleration, 0.0));
            of_trees = rest;
        }
    }

    /// Moves the velocities on by `time` at their smooth accelerations.
    fn lean(&self, model: &Model, state: &mut State, time: f64) {
        for id in &self.free {
            let body = &mut state.bodies[id.index()];
            body.motion += body.smooth * time;
        }
        for tree in self.island_trees.iter().map(|&tree| &model.trees[tree]) {
            let links = || model.links[tree.links.clone()].iter().map(|link| link.body.index());
            links().for_each(|link| state.bodies[link].smooth = state.bodies[link].motion);
            state.dofs[tree.dofs.clone()].iter_mut().for_each(|dof| dof.velocity += dof.trend * time);
            move_tree(model, tree, state, 0.0);
            for link in links() {
                let body = &mut state.bodies[link];
                body.smooth = (body.motion - body.smooth) * (1.0 / time);
            }
        }
    }

    /// The bodies were moved as if they had had the final `w` for `credited` seconds. Makes that its integral.
    fn make_up_travel(&mut self, model: &Model, state: &mut State, credited: f64) {
        let travel = &mut self.compliant.impacts.travel;
        for (travel, w) in travel.as_flattened_mut().iter_mut().zip(self.problem.w.as_flattened()) {
            *travel -= w * credited;
        }
        for id in &self.free {
            let mover = &self.movers[id.index()];
            let shift = free::solved_motion(mover, &travel[mover.block as usize]) - mover.free;
            shift_free(model, &mut state.bodies[id.index()], shift);
        }
        for &index in &self.island_trees {
            let tree = &mut self.trees[index];
            let shift = &mut travel[tree.block as usize..].as_flattened_mut()[..tree.size()];
            tree.unwhiten(shift);
            shift_tree(model, &model.trees[index], state, shift);
        }
    }
}

/// The energy in the contacts' springs.
pub(crate) fn stored_energy(model: &Model, state: &State) -> f64 {
    let mut energy = 0.0;
    for pair in state.pairs.iter().filter(|_| model.settings.substeps_per_contact.is_some()) {
        for manifold in pair.manifolds.iter().filter(|manifold| manifold.is_loaded()) {
            let law =
                Hertz::between([pair.a, pair.b].map(|id| model.form(state.body(id).form)), manifold.pieces);
            energy += manifold
                .points()
                .iter()
                .map(|point| 0.4 * point.force * law.depth_at(point.force))
                .sum::<f64>();
        }
    }
    energy
}

/// Most of the way to the first impact, or else short enough for the geometry of every contact to hold.
fn longest_span(model: &Model, state: &State, island: &Island) -> f64 {
    let (mut clear, mut turning) = (f64::INFINITY, 0.0f64);
    for pair in island.pairs.iter().map(|&pair| &state.pairs[pair as usize]) {
        let (a, b) = (state.body(pair.a), state.body(pair.b));
        let forms = [a, b].map(|body| model.form(body.form));
        let swing = a.sweep_speed / forms[0].radius + b.sweep_speed / forms[1].radius;
        for manifold in &pair.manifolds {
            let passing = (a.motion.linear - b.motion.linear).reject_from_normalized(manifold.normal);
            turning = turning
                .max(swing + if manifold.is_flat { 0.0 } else { 0.5 * passing.length() / forms[0].size });
            for point in manifold.points() {
                let closing =
                    (b.motion.at(point.arm + pair.seen.0) - a.motion.at(point.arm)).dot(manifold.normal);
                clear = clear.min(if point.force > 0.0 || point.gap <= 0.0 {
                    0.0
                } else {
                    point.gap / closing.max(0.0)
                });
            }
        }
    }
    // An impact between jointed bodies shifts their energy at random, by about (ω h)² of it.
    let most = model.settings.max_substep * if island.is_loose() { 1.0 } else { 0.5 };
    longest_substep(model, state, island)
        .min((APPROACH * clear).max(TURN / turning))
        .clamp(most / FINEST, most)
}
