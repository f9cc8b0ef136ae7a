//! Takes one island through a step.

use super::{Island, pace, sleep};
use crate::BodyId;
use crate::algebra::Spatial;
use crate::collide::{Narrow, Outlook};
use crate::compliant::Compliant;
use crate::dynamics::{Mover, Substep, TreeWork, free, move_tree};
use crate::heap::Heap;
use crate::model::Model;
use crate::rows::{ContactRows, Frames, Inertias, JointRows, Law};
use crate::solver::{Care, Outcome, Problem, Solver};
use crate::state::State;

/// To find the speeds of a substep's middle, or substeps that converge.
const MOST_TRIES: u32 = 3;

/// The buffers of the island in hand. Its methods are the stages of a substep, in order.
pub(crate) struct Work {
    pub narrow: Narrow,
    pub movers: Vec<Mover>,
    pub trees: Vec<TreeWork>,
    /// The island's free bodies and trees, and how many blocks of `w` they fill.
    pub free: Vec<BodyId>,
    pub island_trees: Vec<usize>,
    blocks: usize,
    /// The first of those are the parts of a heap.
    parts: usize,
    /// In rad/s: the most by which the last solve, if it surprised a tree, changed the speed of a joint.
    jolt: f64,
    pub joints: JointRows,
    pub contacts: ContactRows,
    pub problem: Problem,
    solver: Solver,
    pub heap: Heap,
    pub compliant: Compliant,
}

impl Work {
    pub fn new(model: &Model) -> Work {
        Work {
            narrow: Narrow::default(),
            movers: Vec::new(),
            trees: model.trees.iter().map(|tree| TreeWork::new(model, tree)).collect(),
            free: Vec::new(),
            island_trees: Vec::new(),
            blocks: 0,
            parts: 0,
            jolt: 0.0,
            joints: JointRows::new(model),
            contacts: ContactRows::default(),
            problem: Problem::default(),
            solver: Solver::default(),
            heap: Heap::default(),
            compliant: Compliant::default(),
        }
    }

    pub(super) fn start(&mut self, state: &State) {
        self.movers.resize(state.bodies.len(), Mover::default());
    }

    pub(super) fn advance(&mut self, model: &Model, state: &mut State, island: &Island) {
        if let ([id], [], true) = (&island.bodies[..], &island.pairs[..], island.is_loose()) {
            let body = &mut state.bodies[id.index()];
            free::fly(body, model.form(body.form), state.gravity, model.settings.step);
        } else {
            self.enter(model, state, island);
            match model.settings.substeps_per_contact {
                Some(count) => self.advance_compliant(model, state, island, f64::from(count)),
                None => self.advance_rigid(model, state, island),
            }
        }
        sleep::consider(model, state, island);
    }

    fn advance_rigid(&mut self, model: &Model, state: &mut State, island: &Island) {
        let step = model.settings.step;
        let mut is_calm = island.bodies.iter().all(|&id| state.body(id).is_calm);
        let (mut elapsed, mut halvings) = (0.0, 0);
        loop {
            let (left, longest) = (step - elapsed, pace::longest_substep(model, state, island));
            // As a branch, the usual single substep need not wait for `longest` to be worked out.
            let most = longest.min(model.settings.max_substep);
            let count = if left <= most { 1 } else { pace::pieces(left / most) };
            let mut substep =
                Substep::new(elapsed, if count > 1 { left / f64::from(count) } else { left }, step);
            let stride = (is_calm && count > 1 && left <= longest).then(|| Substep::new(elapsed, left, step));
            if elapsed > 0.0 {
                self.collide(model, state, island, &stride.unwrap_or(substep));
            }
            let lead = if is_calm && island.is_loose() { 1.0 } else { 0.5 };
            let stride = stride.filter(|stride| {
                self.solve(model, state, island, stride, Some(lead)) != Outcome::Unconverged
                    && self.is_steady(model, state, island, stride.length)
            });
            if let Some(stride) = stride {
                substep = stride;
            } else {
                // For a few bodies, a substep that will not converge is worth another try at half the length.
                let may_halve = island.bodies.len() < model.settings.heap_size && halvings < MOST_TRIES;
                let mut is_solved = may_halve
                    && self.solve(model, state, island, &substep, Some(lead)) != Outcome::Unconverged;
                if may_halve && !is_solved {
                    (substep, halvings) = (Substep::new(elapsed, 0.5 * substep.length, step), halvings + 1);
                } else if is_solved && let Some(length) = pace::after_jolt(model, self.jolt, substep.length) {
                    (substep, is_solved) = (Substep::new(elapsed, length, step), false);
                }
                if !is_solved && !self.solve_and_count(model, state, island, &substep, Some(lead)) {
                    crate::heap::note_jam(model, state, island);
                }
                is_calm = self.is_steady(model, state, island, substep.length);
            }
            self.contacts.commit(state, &island.pairs, &self.problem, substep.length, &mut self.movers);
            self.integrate(model, state, island, &substep, is_calm && island.is_loose());
            elapsed += substep.length;
            if substep.to == 1.0 {
                break;
            }
        }
        island.bodies.iter().for_each(|id| state.bodies[id.index()].is_calm = is_calm);
    }

    /// Numbers the island's blocks, after those of some `parts` of a heap.
    pub fn number_blocks(&mut self, model: &Model, island: &Island, parts: usize) {
        self.free.clear();
        self.island_trees.clear();
        (self.blocks, self.parts) = (parts, parts);
        for &id in &island.bodies {
            match model.link_of(id).map(|link| &model.links[link]) {
                None => {
                    self.free.push(id);
                    self.movers[id.index()].block = self.blocks as u32;
                    self.blocks += 1;
                }
                Some(link) if link.parent.is_none() => {
                    let tree = &mut self.trees[link.tree as usize];
                    self.island_trees.push(link.tree as usize);
                    tree.block = self.blocks as u32;
                    self.blocks += tree.size().div_ceil(6);
                }
                Some(_) => {}
            }
        }
    }

    /// Numbers its blocks, and clears the means that its substeps add up.
    pub fn enter(&mut self, model: &Model, state: &mut State, island: &Island) {
        self.number_blocks(model, island, 0);
        for &joint in &island.joints {
            let joint = &mut state.joints[joint as usize];
            (joint.effort, joint.reaction) = (0.0, Spatial::ZERO);
        }
        island.couplings.iter().for_each(|&coupling| state.couplings[coupling as usize].effort = 0.0);
        for &tie in &island.ties {
            state.ties[tie as usize].iter_mut().for_each(|tie| tie.reaction = Spatial::ZERO);
        }
    }

    /// Renews the island's manifolds. At the start of a step they are fresh already.
    pub fn collide(&mut self, model: &Model, state: &mut State, island: &Island, substep: &Substep) {
        for &pair in &island.pairs {
            let pair = &mut state.pairs[pair as usize];
            let (a, b) = (&state.bodies[pair.a.index()], &state.bodies[pair.b.index()]);
            let outlook = Outlook::of(model, a, b, substep.length);
            self.narrow.update(model, &state.bodies, pair, substep.elapsed, &outlook);
        }
    }

    /// Finds the velocities at the end of a substep, and changes nothing yet but for joints that break.
    /// Without a `lead` (see [`ContactRows::add_pair`]) there are no contact rows.
    pub fn solve(
        &mut self,
        model: &Model,
        state: &mut State,
        island: &Island,
        substep: &Substep,
        lead: Option<f64>,
    ) -> Outcome {
        for &id in &self.free {
            let body = state.body(id);
            free::prepare(
                body,
                model.form(body.form),
                state.gravity,
                substep.length,
                &mut self.movers[id.index()],
            );
        }
        let is_at_rest = !island.is_loose() && island.bodies.iter().all(|&id| state.body(id).is_calm);
        let (tolerance, sweeps) = (model.settings.tolerance * substep.length, model.settings.sweeps);
        let care = Care { tolerance, parts: self.parts, is_jointed: !island.is_loose(), is_at_rest, sweeps };
        // The compliant engine goes on with the rows after this, and a heap's parts are too dear to solve twice.
        self.joints.has_all_rows = lead.is_none() || self.parts > 0;
        let mut tries = 0;
        let outcome = loop {
            for &index in &self.island_trees {
                let tree = &mut self.trees[index];
                (tree.is_repeating, tree.may_hold_wheels) = (tries > 0, !self.joints.has_all_rows);
                tree.prepare(model, &model.trees[index], state, substep, &mut self.movers);
            }
            let inertias =
                Inertias { model, bodies: &state.bodies, movers: &self.movers, trees: &self.trees };
            self.problem.clear(self.blocks);
            self.joints.build(state, island, &inertias, substep, &mut self.problem);
            self.contacts.clear();
            for (&pair, lead) in island.pairs.iter().filter_map(|pair| Some((pair, lead?))) {
                self.contacts.add_pair(state, pair, &inertias, substep, lead, &mut self.problem);
            }
            let outcome = self.solve_rows(state, care);
            self.island_trees.iter().for_each(|&tree| self.trees[tree].take_solution(&self.problem.w));
            if self.joints.has_lacked_a_row(model, state, &self.trees, substep.length) {
                continue;
            }
            tries += 1;
            let has_broken = self.joints.sum_and_break(model, state, island, &self.problem, substep.length);
            let is_surprised = |&tree: &usize| self.trees[tree].is_surprised(substep.length);
            if !has_broken && (tries >= MOST_TRIES || !self.island_trees.iter().any(is_surprised)) {
                break outcome;
            }
        };
        let jolts = self.island_trees.iter().map(|&tree| self.trees[tree].jolt());
        self.jolt = if tries > 1 { jolts.fold(0.0, f64::max) } else { 0.0 };
        state.counts.substeps += 1;
        state.counts.newton += u64::from(outcome != Outcome::Swept);
        outcome
    }

    #[inline]
    fn solve_rows(&mut self, state: &State, care: Care) -> Outcome {
        let mut tries = 0;
        loop {
            let outcome = self.solver.solve(&mut self.problem, care);
            tries += 1;
            if !self.contacts.curb_bounces(state, &mut self.problem, tries) {
                return outcome;
            }
        }
    }

    /// [`Work::solve`] for a substep that stands whatever the outcome. Says whether it converged.
    pub fn solve_and_count(
        &mut self,
        model: &Model,
        state: &mut State,
        island: &Island,
        substep: &Substep,
        lead: Option<f64>,
    ) -> bool {
        let has_converged = self.solve(model, state, island, substep, lead) != Outcome::Unconverged;
        if !has_converged {
            state.counts.unconverged += 1;
            state.counts.last_unconverged = island.bodies.last().copied();
        }
        has_converged
    }

    fn is_steady(&self, model: &Model, state: &State, island: &Island, h: f64) -> bool {
        // Only between hard, flat faces do forces stay the same while bodies move.
        let is_plain = |&pair: &u32| {
            let pair = &state.pairs[pair as usize];
            let (a, b) = (state.body(pair.a), state.body(pair.b));
            pair.manifolds
                .iter()
                .all(|manifold| manifold.is_flat && Law::of(model, a, b, manifold).soft.is_none())
        };
        let may_accelerate = island.is_loose() && island.pairs.iter().all(is_plain);
        self.island_trees.iter().all(|&tree| pace::are_steady(model, &self.trees[tree].change, h))
            && self.free.iter().all(|&id| {
                let mover = &self.movers[id.index()];
                let new = free::solved_motion(mover, &self.problem.w[mover.block as usize]);
                pace::is_steady(model, state.body(id), new, h, may_accelerate)
            })
    }

    /// Records the joints' forces and moves the island. `is_steady` moves its free bodies at their mean velocity.
    pub fn integrate(
        &mut self,
        model: &Model,
        state: &mut State,
        island: &Island,
        substep: &Substep,
        is_steady: bool,
    ) {
        let h = substep.length;
        self.joints.commit(model, state, island, &self.problem, substep, &mut self.movers);
        let has_blow = !self.island_trees.is_empty() && self.contacts.has_blow(&self.problem);
        for &index in &self.island_trees {
            let tree = &model.trees[index];
            self.trees[index].take_speeds(tree, state, h, has_blow);
            self.trees[index].commit(model, tree, state, h, &mut self.movers, &self.joints.axial);
            move_tree(model, tree, state, h);
        }
        for &id in &self.free {
            let (body, mover) = (&mut state.bodies[id.index()], &self.movers[id.index()]);
            let w = &self.problem.w[mover.block as usize];
            let is_flying = *w == [0.0; 6] && island.is_loose() && body.applied.is_zero();
            let new = free::solved_motion(mover, w);
            let is_even = is_flying || (is_steady && pace::moves_at_mean(model, body, new, h));
            free::advance(body, model.form(body.form), new, h, is_even);
        }
        for &id in &island.bodies {
            let body = &mut state.bodies[id.index()];
            body.tension = self.movers[id.index()].tension.max(0.5 * body.tension - 1e-30);
            body.sway += 0.25 * (body.motion.angular - body.sway);
            // The next step works it out for itself.
            if substep.to < 1.0 {
                body.sweep_speed = model.form(body.form).sweep_speed(&body.pose, &body.motion);
            }
        }
        for index in island.joints.iter().map(|&joint| joint as usize) {
            let joint = &model.joints[index];
            if joint.has_axis() && !joint.is_in_tree() {
                let (frames, now) =
                    (Frames::of_joint(joint, &state.bodies, substep.elapsed + h), &mut state.joints[index]);
                now.velocity = frames.speed();
                now.position = frames.position(joint, now.position + now.velocity * h);
            }
        }
    }
}
