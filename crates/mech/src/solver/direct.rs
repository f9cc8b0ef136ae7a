//! A few rows that stay as they are, with no contact slipping, are one linear system: `(J Jᵀ + R) γ = b`.
//!
//! That is a vehicle on its wheels, an arm with its drives or a linkage, for which it takes a third of the work of a
//! round in the speeds.

use wide::f64x2;

use super::factor::{Factor, MOST_ROWS};
use super::{Contact, Problem, Row, Term, push, speeds};

/// Added to the diagonal as a share of it. Where rows say the same thing, it shares the change between them.
const SOFTENING: f64 = 1e-8;

/// A row over two blocks.
type Lanes = [f64x2; 6];

/// A row that is not at a bound.
#[derive(Clone, Copy, Debug, Default)]
struct Unknown {
    j: Lanes,
    target: f64,
    give: f64,
    before: f64,
}

#[derive(Debug, Default)]
pub(super) struct Direct {
    unknowns: [Unknown; MOST_ROWS],
    count: usize,
    impulses: [f64; MOST_ROWS],
    factor: Factor,
}

impl Row {
    #[inline]
    fn is_free(&self) -> bool {
        self.low < self.impulse && self.impulse < self.high
    }
}

impl Contact {
    /// How many of its rows act, if it does not slip.
    #[inline]
    fn unknowns(&self) -> usize {
        match (self.impulse[0] > 0.0, self.friction > 0.0) {
            (false, _) => 0,
            (true, false) => 1,
            (true, true) => 3,
        }
    }
}

/// Over the first `N` lanes.
#[inline(always)]
fn dot<const N: usize>(a: &Lanes, b: &Lanes) -> f64 {
    let [even, odd] = (1..N).fold(a[0] * b[0], |sum, k| sum + a[k] * b[k]).to_array();
    even + odd
}

impl Direct {
    /// Solves for the rows that are between their bounds, in a problem of one or two blocks. It changes nothing if
    /// there are too many, or if the answer would cross a bound. Says whether all rows are now within `aim`, with `w`.
    pub fn improve(&mut self, problem: &mut Problem, aim: f64) -> bool {
        if problem.w.len() > 2 || problem.contacts.iter().any(Contact::slips) {
            return false;
        }
        let Some(known) = self.gather(problem) else { return false };
        // A wheel or two beside a chassis fill only the start of the second block.
        let beyond = self.unknowns[..self.count].iter().fold(f64x2::ZERO, |any, it| any | it.j[4] | it.j[5]);
        let (w, error) = if beyond == f64x2::ZERO { self.solve::<4>(known) } else { self.solve::<6>(known) };
        if !self.is_within_bounds(problem) {
            return false;
        }
        let w: [[f64; 6]; 2] = bytemuck::cast(w);
        problem.w.iter_mut().zip(w).for_each(|(block, solved)| *block = solved);
        let (mut at, mut holds) = (0, error <= aim);
        for row in &mut problem.rows {
            if row.is_free() {
                (row.impulse, at) = (self.impulses[at], at + 1);
            } else {
                let [speed] = speeds(&problem.row_terms[row.terms.clone()], &w);
                let short = row.target - row.give * row.impulse - speed;
                holds &=
                    (short <= aim || row.impulse == row.high) && (short >= -aim || row.impulse == row.low);
            }
        }
        for contact in &mut problem.contacts {
            let count = contact.unknowns();
            (contact.impulse, at) = (self.impulses_from(at, count), at + count);
            holds &= count > 0
                || contact.target[0] - speeds(&problem.contact_terms[contact.terms.clone()], &w)[0] <= aim;
        }
        holds
    }

    /// Returns the `w` of the rows at a bound, such as an axle's friction. `None` if there are too many others.
    fn gather(&mut self, problem: &Problem) -> Option<Lanes> {
        let (mut known, mut has_known) = ([[0.0; 6]; 2], false);
        self.count = 0;
        for row in &problem.rows {
            let terms = &problem.row_terms[row.terms.clone()];
            if row.is_free() {
                self.add(terms, 0, row.target, row.give, row.impulse)?;
            } else if row.impulse != 0.0 {
                push(terms, [row.impulse], &mut known);
                has_known = true;
            }
        }
        for contact in &problem.contacts {
            let terms = &problem.contact_terms[contact.terms.clone()];
            for k in 0..contact.unknowns() {
                let give = if k == 0 { contact.give } else { contact.shear_give };
                self.add(terms, k, contact.target[k], give, contact.impulse[k])?;
            }
        }
        let known = bytemuck::cast(known);
        if has_known {
            self.unknowns[..self.count].iter_mut().for_each(|it| it.target -= dot::<6>(&it.j, &known));
        }
        Some(known)
    }

    #[inline(always)]
    fn add<const N: usize>(
        &mut self,
        terms: &[Term<N>],
        k: usize,
        target: f64,
        give: f64,
        before: f64,
    ) -> Option<()> {
        let unknown = self.unknowns.get_mut(self.count)?;
        let j: &mut [[f64; 6]; 2] = bytemuck::cast_mut(&mut unknown.j);
        match terms {
            [a, b] => (j[a.block % 2], j[b.block % 2]) = (a.j[k], b.j[k]),
            [a] => (j[a.block % 2], j[1 - a.block % 2]) = (a.j[k], [0.0; 6]),
            _ => return None,
        }
        (unknown.target, unknown.give, unknown.before) = (target, give, before);
        self.count += 1;
        Some(())
    }

    /// Returns `w` with the unknowns added, and a bound on the error that the softening leaves.
    fn solve<const N: usize>(&mut self, mut w: Lanes) -> (Lanes, f64) {
        let (rows, mut softness) = (&self.unknowns, [0.0; MOST_ROWS]);
        self.impulses = self.factor.solve(
            self.count,
            #[inline(always)]
            |row, column| dot::<N>(&rows[row].j, &rows[column].j),
            #[inline(always)]
            |index| {
                let (row, response) = (&rows[index], dot::<N>(&rows[index].j, &rows[index].j));
                softness[index] = SOFTENING * response;
                [response + (row.give + softness[index]), row.target + softness[index] * row.before]
            },
        );
        let mut error = 0.0;
        for ((row, &impulse), softness) in rows[..self.count].iter().zip(&self.impulses).zip(softness) {
            (0..N).for_each(|k| w[k] += row.j[k] * impulse);
            error += (impulse - row.before).abs() * softness;
        }
        (w, error)
    }

    /// False too if the impulses are not numbers.
    fn is_within_bounds(&self, problem: &Problem) -> bool {
        let (mut at, mut holds) = (0, true);
        for row in problem.rows.iter().filter(|row| row.is_free()) {
            holds &= (row.low..=row.high).contains(&self.impulses[at]);
            at += 1;
        }
        for contact in &problem.contacts {
            let [normal, x, y] = self.impulses_from(at, contact.unknowns());
            holds &=
                normal >= 0.0 && x * x + y * y <= (contact.friction * normal) * (contact.friction * normal);
            at += contact.unknowns();
        }
        holds
    }

    #[inline(always)]
    fn impulses_from(&self, first: usize, count: usize) -> [f64; 3] {
        std::array::from_fn(|k| if k < count { self.impulses[first + k] } else { 0.0 })
    }
}
