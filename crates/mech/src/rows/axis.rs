//! Rows along the coordinate of a hinge or a slider: stops, dry friction, drives and gears.

use super::contact::SETTLING_TIME;
use super::{Demand, JOINT_STIFFNESS, JointRows, Owner, Site, Source};
use crate::algebra::Spatial;
use crate::dynamics::{Passive, TreeWork};
use crate::model::{JointKind, Model};
use crate::state::{JointState, State, Target, slot};

/// In m/s or rad/s: the fastest that a stop pushes back what has passed it.
const FASTEST_RETURN: f64 = 0.5;

impl JointRows {
    #[inline]
    fn add_along(&mut self, site: &mut Site, joint: usize, factor: f64) {
        match site.model.joints[joint].link {
            Some(link) => {
                self.jacobian.add_dof(site.inertias, link as usize, factor, &mut site.problem.row_terms)
            }
            None => {
                let frames = self.frames[joint];
                self.add_between(site, &frames, frames.axis * factor);
            }
        }
    }

    /// The rows of one joint share a direction, so the stop at its high end pulls.
    #[inline]
    pub(super) fn add_axis_rows(&mut self, site: &mut Site, index: u32) {
        let (joint, now) = (&site.model.joints[index as usize], &site.state.joints[index as usize]);
        let (substep, h) = (site.substep, site.substep.length);
        let is_held =
            coordinate(site.model, site.inertias.trees, index).is_some_and(|(tree, dof)| tree.holds(dof));
        if is_held {
            self.held.push((index, 0.0));
        }
        let is_exact = is_held || (joint.is_in_tree() && now.drive.is_imposed());
        let wanted = now.wanted_speed(substep).filter(|_| !is_exact);
        let friction = (joint.def.friction + now.motor.friction) * h;
        let mut limits = joint.def.limits.filter(|_| !now.drive.is_imposed());
        if joint.is_in_tree()
            && !self.has_all_rows
            && limits.is_some_and(|limits| is_far_from(limits, now, h))
        {
            self.unguarded.push(index);
            limits = None;
        }
        let passive = if joint.is_in_tree() { Passive::default() } else { Passive::of(joint, now, substep) };
        if wanted.is_none() && limits.is_none() && [friction, passive.impulse, passive.inertia] == [0.0; 3] {
            return;
        }
        self.add_along(site, index as usize, 1.0);
        let (line, stiffness) = (self.finish_line(site), stiffness(site, index as usize));
        let mut add = |slot: usize, demand: Demand| {
            let source = Source { owner: Owner::Joint(index), slot, load: Spatial::ZERO, sign: 1.0 };
            self.add_row_on(site, &line, source, now.forces[slot], demand);
        };
        if let Some(wanted) = wanted {
            let (most, give) = (now.drive.max_effort.unwrap_or(f64::INFINITY), 1.0 / (stiffness * h * h));
            let (target, give) = match now.drive.target {
                // Behind its path, it catches up no faster than half its effort can stop it from.
                Target::Position(path) => {
                    let lag = path.at(substep.from) - now.position;
                    let closing = (lag.abs() / h).min((most * line.response * lag.abs()).sqrt());
                    (wanted - lag / h + closing.copysign(lag), give)
                }
                _ => (wanted, if most.is_finite() { 0.0 } else { 1e-3 * give }),
            };
            add(slot::DRIVE, Demand { target, give, low: -most * h, high: most * h });
        }
        if friction > 0.0 {
            add(slot::FRICTION, Demand { target: 0.0, give: 0.0, low: -friction, high: friction });
        }
        if let Some([low, high]) = limits {
            add(slot::STOPS, stop(now.position - low, stiffness, h));
            let Demand { target, give, .. } = stop(high - now.position, stiffness, h);
            add(slot::STOPS + 1, Demand { target: -target, give, low: f64::NEG_INFINITY, high: 0.0 });
        }
        // γ = impulse - inertia (v₁ - v₀) is a row with a give of 1 / inertia.
        let Passive { impulse, inertia } = passive;
        if inertia > 0.0 {
            let (target, give) = (now.velocity + impulse / inertia, 1.0 / inertia);
            add(slot::INERTIA, Demand { target, give, low: f64::NEG_INFINITY, high: f64::INFINITY });
        } else if impulse != 0.0 {
            add(slot::INERTIA, Demand { target: 0.0, give: 0.0, low: impulse, high: impulse });
        }
    }

    /// Whether a joint has passed a stop that seemed out of reach, or a held drive has given more than it can. If so
    /// the substep is to be solved again, with all rows.
    #[inline]
    pub fn has_lacked_a_row(&mut self, model: &Model, state: &State, trees: &[TreeWork], h: f64) -> bool {
        let passes = |&index: &u32| {
            let Some((tree, dof)) = coordinate(model, trees, index) else { return false };
            let end = state.joints[index as usize].position + tree.new_speed(dof) * h;
            model.joints[index as usize].def.limits.is_some_and(|[low, high]| end < low || end > high)
        };
        let mut has_lacked = self.unguarded.iter().any(passes);
        for (index, impulse) in &mut self.held {
            *impulse = coordinate(model, trees, *index).map_or(0.0, |(tree, dof)| tree.held_impulse(dof));
            has_lacked |=
                state.joints[*index as usize].drive.max_effort.is_some_and(|most| impulse.abs() >= most * h);
        }
        self.has_all_rows |= has_lacked;
        has_lacked
    }

    /// Without play it is one row that removes its whole error; with play it is a stop at each side.
    pub(super) fn add_coupling(&mut self, site: &mut Site, index: u32) {
        let (coupling, now) = (&site.model.couplings[index as usize], &site.state.couplings[index as usize]);
        let joints = &site.state.joints;
        if now.is_broken || coupling.terms.iter().any(|(joint, _)| joints[joint.index()].is_broken) {
            return;
        }
        let error: f64 =
            coupling.terms.iter().map(|&(joint, factor)| factor * joints[joint.index()].position).sum();
        let give: f64 =
            coupling.terms.iter().map(|&(j, factor)| factor * factor / stiffness(site, j.index())).sum();
        let h = site.substep.length;
        let sides = if coupling.play > 0.0 { &[1.0, -1.0][..] } else { &[1.0] };
        for (slot, &sign) in sides.iter().enumerate() {
            coupling
                .terms
                .iter()
                .for_each(|&(joint, factor)| self.add_along(site, joint.index(), factor * sign));
            let source = Source { owner: Owner::Coupling(index), slot, load: Spatial::ZERO, sign };
            self.add_row(site, source, now.forces[slot], |_| match coupling.play > 0.0 {
                true => stop(0.5 * coupling.play + sign * error, 1.0 / give, h),
                false => Demand {
                    target: -error / h,
                    give: give / (h * h),
                    low: f64::NEG_INFINITY,
                    high: f64::INFINITY,
                },
            });
        }
    }
}

/// Of a hinge or a slider that is in a tree.
#[inline]
fn coordinate<'a>(model: &Model, trees: &'a [TreeWork], joint: u32) -> Option<(&'a TreeWork, usize)> {
    let link = &model.links[model.joints[joint as usize].link? as usize];
    Some((&trees[link.tree as usize], link.dofs.start))
}

/// Whether both stops are idle, and further off than twice its speed and a hundredth of its travel would take it.
#[inline]
fn is_far_from([low, high]: [f64; 2], now: &JointState, h: f64) -> bool {
    let room = (now.position - low).min(high - now.position);
    room > 2.0 * now.velocity.abs() * h + 0.01 * (high - low).min(1.0)
        && now.forces[slot::STOPS..][..2] == [0.0; 2]
}

fn stiffness(site: &Site, joint: usize) -> f64 {
    let def = &site.model.joints[joint].def;
    let radius = site.model.form(site.state.body(def.body).form).radius;
    JOINT_STIFFNESS * if matches!(def.kind, JointKind::Hinge { .. }) { radius * radius } else { 1.0 }
}

/// A gap may just close within the substep. Past it, the stop is a heavily damped spring, as a contact is.
fn stop(gap: f64, stiffness: f64, h: f64) -> Demand {
    let target = if gap > 0.0 { -gap / h } else { (-gap / (h + SETTLING_TIME)).min(FASTEST_RETURN) };
    Demand { target, give: 1.0 / (stiffness * h * (h + SETTLING_TIME)), low: 0.0, high: f64::INFINITY }
}
