//! Turns contacts, joints, gears and ties into rows for the solver, and its impulses back into forces.

mod axis;
mod bounce;
mod contact;
mod jacobian;
mod lock;

use std::ops::Range;

pub(crate) use contact::{ContactRows, Law};
pub(crate) use jacobian::Inertias;
use jacobian::Jacobian;
pub(crate) use lock::Frames;

use crate::algebra::Spatial;
use crate::dynamics::{Mover, Substep};
use crate::model::Model;
use crate::solver::{Problem, Row, dot};
use crate::state::{State, slot};
use crate::step::Island;

/// In N/m, and N·m/rad per square metre of the body's size: about that of a steel pin.
const JOINT_STIFFNESS: f64 = 1e10;

/// Whose row it is, and which of the forces that it keeps.
#[derive(Clone, Copy, Debug)]
enum Owner {
    Joint(u32),
    Coupling(u32),
    Tie(u32),
}

#[derive(Clone, Copy, Debug)]
struct Source {
    owner: Owner,
    slot: usize,
    /// The load that a unit impulse of a lock puts on the body, about the anchor.
    load: Spatial,
    /// The direction of a row along a joint or a coupling.
    sign: f64,
}

/// What a row asks for: `speed + give γ = target`, with `low ≤ γ ≤ high`.
#[derive(Clone, Copy, Debug)]
struct Demand {
    target: f64,
    give: f64,
    low: f64,
    high: f64,
}

/// A direction that rows act in: its terms, its speed at `u_free`, and its response `J M⁻¹ Jᵀ`.
#[derive(Clone, Debug)]
struct Line {
    terms: Range<usize>,
    speed: f64,
    response: f64,
}

/// The rows of an island's joints, gears and ties.
#[derive(Debug, Default)]
pub(crate) struct JointRows {
    jacobian: Jacobian<1>,
    sources: Vec<Source>,
    /// For each joint of the model that is not in a tree.
    frames: Vec<Frames>,
    /// For each joint of the model: the impulse of all rows along it, and of its locks.
    pub axial: Vec<f64>,
    locked: Vec<Spatial>,
    /// Without it, stops that seem out of reach and the drives that trees hold get no rows.
    pub has_all_rows: bool,
    /// The joints of those stops, and of those drives with their impulses.
    unguarded: Vec<u32>,
    held: Vec<(u32, f64)>,
}

/// What the rows of one substep are built from and into.
struct Site<'a> {
    model: &'a Model,
    state: &'a State,
    inertias: &'a Inertias<'a>,
    substep: &'a Substep,
    problem: &'a mut Problem,
}

impl JointRows {
    pub fn new(model: &Model) -> JointRows {
        let count = model.joints.len();
        let (frames, locked) = (vec![Frames::default(); count], vec![Spatial::ZERO; count]);
        JointRows { frames, locked, axial: vec![0.0; count], ..JointRows::default() }
    }

    pub fn build(
        &mut self,
        state: &State,
        island: &Island,
        inertias: &Inertias,
        substep: &Substep,
        problem: &mut Problem,
    ) {
        let model = inertias.model;
        let site = &mut Site { model, state, inertias, substep, problem };
        self.sources.clear();
        self.unguarded.clear();
        self.held.clear();
        for &index in island.joints.iter().filter(|&&index| !state.joints[index as usize].is_broken) {
            let joint = &model.joints[index as usize];
            if !joint.is_in_tree() {
                self.frames[index as usize] = Frames::of_joint(joint, &state.bodies, substep.elapsed);
                self.add_joint_locks(site, index);
            }
            if joint.has_axis() {
                self.add_axis_rows(site, index);
            }
        }
        island.couplings.iter().for_each(|&index| self.add_coupling(site, index));
        island.ties.iter().for_each(|&index| self.add_tie(site, index));
    }

    /// Ends the direction that the Jacobian holds.
    #[inline]
    fn finish_line(&mut self, site: &Site) -> Line {
        let terms = &site.problem.row_terms;
        let (span, [speed]) = self.jacobian.finish(terms);
        let response = terms[span.clone()].iter().map(|term| dot(&term.j[0], &term.j[0])).sum();
        Line { terms: span, speed, response }
    }

    /// Adds a row in the direction that the Jacobian holds. `demand` is told its response.
    #[inline]
    fn add_row(&mut self, site: &mut Site, source: Source, force: f64, demand: impl FnOnce(f64) -> Demand) {
        let line = self.finish_line(site);
        self.add_row_on(site, &line, source, force, demand(line.response));
    }

    #[inline]
    fn add_row_on(&mut self, site: &mut Site, line: &Line, source: Source, force: f64, demand: Demand) {
        let (Demand { target, give, low, high }, response) = (demand, line.response);
        let target = target - line.speed;
        // A force that was at a bound starts there, however it has been rounded.
        let impulse = (force * (site.substep.length * (1.0 + 1e-14))).min(high).max(low);
        let mut row = Row { terms: line.terms.clone(), target, give, low, high, impulse, response };
        if response < jacobian::IMMOVABLE {
            // Nothing yields along it. A bounded row pushes as hard as it may, and any other has nothing to say.
            let is_bounded = low.is_finite() && high.is_finite();
            let impulse =
                if is_bounded && target.abs() > 1e-12 { if target > 0.0 { high } else { low } } else { 0.0 };
            let impulse = impulse.min(high).max(low);
            row = Row { target: 0.0, give: 0.0, low: impulse, high: impulse, impulse, response: 1.0, ..row };
        }
        site.problem.rows.push(row);
        self.sources.push(source);
    }

    /// Sums the solved impulses for each joint. Breaks what is overloaded and says so, for the substep is then to
    /// be solved again: a joint takes no more of a blow than it can bear.
    pub fn sum_and_break(
        &mut self,
        model: &Model,
        state: &mut State,
        island: &Island,
        problem: &Problem,
        h: f64,
    ) -> bool {
        for &index in &island.joints {
            (self.axial[index as usize], self.locked[index as usize]) = (0.0, Spatial::ZERO);
        }
        let mut has_broken = false;
        for (source, row) in self.sources.iter().zip(&problem.rows) {
            match source.owner {
                Owner::Joint(index) => {
                    self.axial[index as usize] += source.sign * row.impulse;
                    self.locked[index as usize] += source.load * row.impulse;
                }
                Owner::Coupling(index) => {
                    let coupling = &model.couplings[index as usize];
                    for &(joint, factor) in &coupling.terms {
                        self.axial[joint.index()] += factor * source.sign * row.impulse;
                    }
                    if coupling.break_force.is_some_and(|most| row.impulse.abs() > most * h) {
                        (state.couplings[index as usize].is_broken, has_broken) = (true, true);
                    }
                }
                Owner::Tie(_) => {}
            }
        }
        let overload = |&index: &u32| {
            let (most, index) = (model.joints[index as usize].def.break_force?, index as usize);
            let force =
                (self.locked[index] + self.frames[index].axis * self.axial[index]).linear.length() / h;
            (force > most).then_some((force / most, index))
        };
        if let Some((_, index)) = island.joints.iter().filter_map(overload).max_by(|a, b| a.0.total_cmp(&b.0))
        {
            let (joint, def) = (&mut state.joints[index], &model.joints[index].def);
            (joint.is_broken, joint.is_stalled, joint.effort, joint.reaction) =
                (true, false, 0.0, Spatial::ZERO);
            state.freed.push((def.body, def.body2));
            has_broken = true;
        }
        has_broken
    }

    /// Keeps the forces for the next solve, adds them to the step's means, and tells the bodies.
    pub fn commit(
        &self,
        model: &Model,
        state: &mut State,
        island: &Island,
        problem: &Problem,
        substep: &Substep,
        movers: &mut [Mover],
    ) {
        let (per_h, per_step) = (1.0 / substep.length, 1.0 / model.settings.step);
        for &index in &island.joints {
            let joint = &mut state.joints[index as usize];
            if joint.is_broken {
                continue;
            }
            let effort = joint.given_effort(substep);
            joint.effort += effort * (substep.to - substep.from);
            joint.is_stalled = joint.drive.max_effort.is_some_and(|most| effort.abs() >= most);
            if !model.joints[index as usize].is_in_tree() {
                let frames = &self.frames[index as usize];
                let impulse = self.locked[index as usize] + frames.axis * self.axial[index as usize];
                joint.reaction += impulse * per_step;
                frames.tell_bodies(impulse, per_h, movers);
            }
        }
        for &(index, impulse) in &self.held {
            let joint = &mut state.joints[index as usize];
            joint.forces[slot::DRIVE] = impulse * per_h;
            joint.effort += impulse * per_step;
        }
        for (source, row) in self.sources.iter().zip(&problem.rows) {
            match source.owner {
                Owner::Joint(index) => {
                    let joint = &mut state.joints[index as usize];
                    joint.forces[source.slot] = row.impulse * per_h;
                    if source.slot == slot::DRIVE {
                        joint.effort += row.impulse * per_step;
                        let most = joint.drive.max_effort.unwrap_or(f64::INFINITY);
                        joint.is_stalled = row.impulse.abs() * per_h >= most * (1.0 - 1e-9);
                    }
                }
                Owner::Coupling(index) => {
                    let coupling = &mut state.couplings[index as usize];
                    coupling.forces[source.slot] = row.impulse * per_h;
                    coupling.effort += source.sign * row.impulse * per_step;
                }
                Owner::Tie(index) => {
                    let Some(tie) = &mut state.ties[index as usize] else { continue };
                    tie.forces[source.slot] = row.impulse * per_h;
                    tie.reaction += source.load * (row.impulse * per_step);
                    let frames = Frames::of_tie(tie, &state.bodies, substep.elapsed);
                    frames.tell_bodies(source.load * row.impulse, per_h, movers);
                }
            }
        }
    }
}
