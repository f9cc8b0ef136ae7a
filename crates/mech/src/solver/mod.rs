//! Solves the rows of an island.
//!
//! In velocities `w` for which the mass matrix is the identity, `w = Σ Jᵀ γ`. Each row asks for
//! `J w + R γ = b`, with its impulse `γ` held between bounds or, for friction, inside a disc. `R` is the give of
//! the material, and makes the answer unique where statics alone would not.
//!
//! Gauss-Seidel sweeps come first: from the last substep's forces, a steady state needs one, and a small problem
//! whose contacts stay as they are needs one linear solve more. If that does not settle it, Newton's method does.

mod direct;
mod newton;
mod skyline;
mod sweep;

use std::ops::Range;

/// The part of `N` rows that falls on one block of `w`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term<const N: usize> {
    pub block: usize,
    pub j: [[f64; 6]; N],
}

#[inline(always)]
pub(crate) fn dot(a: &[f64; 6], b: &[f64; 6]) -> f64 {
    (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
}

/// `J w`.
#[inline(always)]
pub(crate) fn speeds<const N: usize>(terms: &[Term<N>], w: &[[f64; 6]]) -> [f64; N] {
    let mut speeds = [0.0; N];
    for term in terms {
        let w = &w[term.block];
        (0..N).for_each(|k| speeds[k] += dot(&term.j[k], w));
    }
    speeds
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Swept,
    Newton,
    Unconverged,
}

#[derive(Debug, Default)]
pub(crate) struct Solver {
    direct: direct::Direct,
    newton: newton::Newton,
}

/// An impact is solved to this share of the speeds that it changes.
const RELATIVE_TOLERANCE: f64 = 1e-4;
/// A stubborn problem counts as solved within this many tolerances. Beyond them it is reported.
const GRACE: f64 = 20.0;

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
    /// Leaves the impulses and `w` in `problem`. `tolerance` is a speed, and it aims at `care` times that.
    pub fn solve(&mut self, problem: &mut Problem, tolerance: f64, care: f64, sweeps: u32) -> Outcome {
        let tolerance = tolerance + RELATIVE_TOLERANCE * problem.warm_start();
        let (aim, grace) = (care * tolerance, GRACE * tolerance);
        let mut before = f64::INFINITY;
        // Contacts and joint rows together are seldom right after one sweep, unless nothing has changed at all.
        if !problem.rows.is_empty() && !problem.contacts.is_empty() {
            self.direct.improve(problem);
        }
        for done in 1..=sweeps {
            let residual = problem.sweep();
            if residual <= aim {
                return Outcome::Swept;
            }
            if done % 3 == 1 && self.direct.improve(problem) {
                before = f64::INFINITY;
                continue;
            }
            // At this rate the sweeps that are left would not do.
            let rate = residual / before;
            if done >= 4 && (done..sweeps).fold(residual, |left, _| left * rate) > 10.0 * aim {
                break;
            }
            before = residual;
        }
        if self.newton.is_affordable(problem) {
            if self.newton.solve(problem, aim, grace) {
                return Outcome::Newton;
            }
            problem.apply_impulses();
        }
        match (0..10 * sweeps).any(|_| problem.sweep() <= grace) {
            true => Outcome::Newton,
            false => Outcome::Unconverged,
        }
    }
}
