//! Solves the rows of an island.
//!
//! In velocities `w` for which the mass matrix is the identity, `w = Σ Jᵀ γ`. Each row asks for
//! `J w + R γ = b`, with its impulse `γ` held between bounds or, for friction, inside a disc. `R` is the give of
//! the material, and makes the answer unique where statics alone would not.
//!
//! From the last substep's forces, a steady state needs one Gauss-Seidel sweep (`sweep`), and most else a linear
//! solve or two (`direct`, `coupled`). Where those go in circles, an interior-point method (`interior`) does not.

mod barrier;
mod coupled;
mod direct;
mod factor;
mod interior;
mod skyline;
mod stirred;
mod sweep;
#[cfg(test)]
mod tests;

use std::ops::Range;

use wide::f64x2;

/// The part of `N` rows that falls on one block of `w`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term<const N: usize> {
    pub block: usize,
    pub j: [[f64; 6]; N],
}

#[inline(always)]
pub(crate) fn dot(a: &[f64; 6], b: &[f64; 6]) -> f64 {
    let [even, odd] = products(a, b).to_array();
    even + odd
}

/// The even and the odd half of a dot product.
#[inline(always)]
pub(crate) fn products(a: &[f64; 6], b: &[f64; 6]) -> f64x2 {
    let pair = |k: usize| f64x2::from_array([a[k], a[k + 1]]) * f64x2::from_array([b[k], b[k + 1]]);
    pair(0) + pair(2) + pair(4)
}

/// `J w`.
#[inline(always)]
pub(crate) fn speeds<const N: usize>(terms: &[Term<N>], w: &[[f64; 6]]) -> [f64; N] {
    let mut sums = [f64x2::ZERO; N];
    for term in terms {
        let w = &w[term.block];
        (0..N).for_each(|k| sums[k] += products(&term.j[k], w));
    }
    std::array::from_fn(|k| sums[k].to_array()[0] + sums[k].to_array()[1])
}

/// `w += Jᵀ γ`.
#[inline(always)]
pub(crate) fn push<const N: usize>(terms: &[Term<N>], impulse: [f64; N], w: &mut [[f64; 6]]) {
    for term in terms {
        let mut sum = w[term.block];
        (0..N).for_each(|k| (0..6).for_each(|i| sum[i] += term.j[k][i] * impulse[k]));
        w[term.block] = sum;
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub terms: Range<usize>,
    /// `b`, less the row's speed at `u_free`.
    pub target: f64,
    /// `R`.
    pub give: f64,
    pub low: f64,
    pub high: f64,
    pub impulse: f64,
    /// `J Jᵀ`.
    pub response: f64,
}

/// A row along a normal and two of friction.
#[derive(Clone, Debug)]
pub(crate) struct Contact {
    pub terms: Range<usize>,
    pub target: [f64; 3],
    pub give: f64,
    /// `R` along the tangents.
    pub shear_give: f64,
    pub friction: f64,
    pub impulse: [f64; 3],
    /// `J Jᵀ`: the normal with itself, with each tangent, and the tangents' 11, 12 and 22.
    pub normal: f64,
    pub cross: [f64; 2],
    pub tangent: [f64; 3],
}

/// The rows of an island for one substep.
#[derive(Debug, Default)]
pub(crate) struct Problem {
    pub rows: Vec<Row>,
    pub row_terms: Vec<Term<1>>,
    pub contacts: Vec<Contact>,
    pub contact_terms: Vec<Term<3>>,
    pub w: Vec<[f64; 6]>,
}

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    Swept,
    Newton,
    Unconverged,
}

#[derive(Debug, Default)]
pub(crate) struct Solver {
    direct: direct::Direct,
    coupled: coupled::Coupled,
    interior: interior::Interior,
    matrix: skyline::Skyline,
    own: stirred::Own,
    /// The impulses to go back to if a method fails.
    kept: Vec<[f64; 3]>,
}

/// How hard a solve works.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Care {
    /// A speed, to which an impact adds its share.
    pub tolerance: f64,
    /// How many of the first blocks are the parts of a heap.
    pub parts: usize,
    /// Whether the island has joints, and whether it has not accelerated as well.
    pub is_jointed: bool,
    pub is_at_rest: bool,
    pub sweeps: u32,
}

/// Errors of speed. A solve tries for `aim`, and has converged within `tolerance`.
#[derive(Clone, Copy, Debug)]
struct Goal {
    aim: f64,
    tolerance: f64,
    /// Of `coupled`, before `interior` takes over.
    rounds: usize,
}

/// An impact is solved to this share of the speeds that it changes.
const RELATIVE_TOLERANCE: f64 = 1e-4;
/// How a load is shared turns on nanometres. Where that matters, a small problem aims at this share of the
/// tolerance: between joints and contacts at rest, and between points that slip, as on two belts.
const FINE: f64 = 0.003;
const FEW_BLOCKS: usize = 8;
/// Products of 6 x 6 blocks in one factor: about 10 ms.
const MOST_COST: usize = 300_000;
const ROUNDS: usize = 16;
/// Times that all methods are tried in turn.
const SPELLS: usize = 4;

impl Contact {
    #[inline]
    fn sliding_response(&self) -> f64 {
        0.5 * (self.tangent[0] + self.tangent[2])
    }

    #[inline]
    fn slips(&self) -> bool {
        let ([_, x, y], most) = (self.impulse, self.friction * self.impulse[0]);
        most > 0.0 && x * x + y * y >= 0.999 * most * most
    }
}

impl Problem {
    pub fn clear(&mut self, blocks: usize) {
        self.rows.clear();
        self.row_terms.clear();
        self.contacts.clear();
        self.contact_terms.clear();
        self.w.clear();
        self.w.resize(blocks, [0.0; 6]);
    }

    /// Sets `w` from the impulses.
    fn apply_impulses(&mut self) {
        self.w.fill([0.0; 6]);
        self.rows.iter().for_each(|row| push(&self.row_terms[row.terms.clone()], [row.impulse], &mut self.w));
        self.contacts.iter().for_each(|c| push(&self.contact_terms[c.terms.clone()], c.impulse, &mut self.w));
    }

    #[inline]
    fn keep_impulses(&self, kept: &mut Vec<[f64; 3]>) {
        kept.clear();
        kept.extend(self.rows.iter().map(|row| [row.impulse; 3]));
        kept.extend(self.contacts.iter().map(|contact| contact.impulse));
    }

    fn restore_impulses(&mut self, kept: &[[f64; 3]]) {
        let (of_rows, of_contacts) = kept.split_at(self.rows.len());
        self.rows.iter_mut().zip(of_rows).for_each(|(row, kept)| row.impulse = kept[0]);
        self.contacts.iter_mut().zip(of_contacts).for_each(|(contact, kept)| contact.impulse = *kept);
        self.apply_impulses();
    }

    #[inline]
    fn is_finite(&self) -> bool {
        self.w.as_flattened().iter().sum::<f64>().is_finite()
    }

    /// Brings impulses that are past their bounds, by less than the tolerance, back to them.
    fn bound_impulses(&mut self) {
        for row in self.rows.iter_mut().filter(|row| !(row.low..=row.high).contains(&row.impulse)) {
            let bounded = row.impulse.min(row.high).max(row.low);
            push(&self.row_terms[row.terms.clone()], [bounded - row.impulse], &mut self.w);
            row.impulse = bounded;
        }
        for contact in self.contacts.iter_mut().filter(|contact| contact.impulse[0] < 0.0) {
            let undone = std::mem::take(&mut contact.impulse).map(|part| -part);
            push(&self.contact_terms[contact.terms.clone()], undone, &mut self.w);
        }
    }

    /// Starts from the last forces, scaled down if they were those of a blow that is over. The best scale is
    /// `b·γ / (|w|² + R γ²)`. Returns the largest speed that a row asks to change.
    fn warm_start(&mut self) -> f64 {
        self.apply_impulses();
        let (mut wanted, mut cost, mut largest) =
            (0.0, self.w.iter().map(|w| dot(w, w)).sum::<f64>(), 0.0f64);
        for row in &self.rows {
            wanted += row.target * row.impulse;
            cost += row.give * row.impulse * row.impulse;
            largest = largest.max(row.target.min(row.high * row.response).max(row.low * row.response).abs());
        }
        for Contact { target, impulse, give, .. } in &self.contacts {
            // Sliding friction is held by its bound, not by its target.
            wanted += target[0] * impulse[0] + (target[1] * impulse[1] + target[2] * impulse[2]).max(0.0);
            cost += give * impulse[0] * impulse[0];
            largest = largest.max(target[0]);
        }
        if wanted < 0.5 * cost {
            let scale = (wanted / cost).max(0.0);
            self.rows
                .iter_mut()
                .for_each(|row| row.impulse = (row.impulse * scale).min(row.high).max(row.low));
            self.contacts
                .iter_mut()
                .for_each(|contact| contact.impulse = contact.impulse.map(|part| part * scale));
            self.apply_impulses();
        }
        largest
    }
}

impl Solver {
    /// Leaves the impulses and `w` in `problem`.
    pub fn solve(&mut self, problem: &mut Problem, care: Care) -> Outcome {
        let Care { tolerance, parts, is_jointed, is_at_rest, sweeps } = care;
        if parts > 0 {
            return self.solve_stirred(problem, care);
        }
        // The rows of a mechanism are seldom right after one sweep, unless nothing has changed at all.
        if is_jointed
            && !(problem.rows.is_empty() && problem.contacts.is_empty())
            && self.direct.improve(problem, FINE * tolerance)
        {
            return Outcome::Swept;
        }
        let tolerance = tolerance + RELATIVE_TOLERANCE * problem.warm_start();
        let is_small = problem.w.len() <= FEW_BLOCKS;
        let is_fine = is_small && (is_at_rest || problem.contacts.iter().any(Contact::slips));
        let goal =
            Goal { aim: if is_fine { FINE * tolerance } else { tolerance }, tolerance, rounds: ROUNDS };
        if problem.sweep_to(goal.aim, sweeps, false) {
            Outcome::Swept
        } else {
            self.solve_hard(problem, goal, sweeps)
        }
    }

    /// For a problem that a few sweeps have not solved.
    fn solve_hard(&mut self, problem: &mut Problem, goal: Goal, sweeps: u32) -> Outcome {
        let is_affordable = self.lay_out(problem);
        // Each spell of sweeps gives the other methods another start.
        for _ in 0..SPELLS {
            if (is_affordable && self.solve_by_newton(problem, goal))
                || problem.sweep_to(goal.tolerance, 3 * sweeps, true)
            {
                return Outcome::Newton;
            }
        }
        Outcome::Unconverged
    }

    /// If it fails, the impulses are as they were.
    fn solve_by_newton(&mut self, problem: &mut Problem, goal: Goal) -> bool {
        problem.keep_impulses(&mut self.kept);
        if self.coupled.solve(problem, &mut self.matrix, goal) {
            return true;
        }
        problem.restore_impulses(&self.kept);
        if self.interior.solve(problem, &mut self.matrix, goal.tolerance) {
            return true;
        }
        problem.restore_impulses(&self.kept);
        false
    }

    /// Shapes the matrix, and says whether it is small enough to factor.
    fn lay_out(&mut self, problem: &Problem) -> bool {
        self.matrix.start_shape(problem.w.len());
        if problem.w.len() > 1 {
            problem.rows.iter().for_each(|row| self.matrix.connect(&problem.row_terms[row.terms.clone()]));
            problem
                .contacts
                .iter()
                .for_each(|it| self.matrix.connect(&problem.contact_terms[it.terms.clone()]));
        }
        problem.w.len() < 100 || self.matrix.cost() < MOST_COST
    }
}
