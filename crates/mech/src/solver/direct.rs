//! A small problem whose rows stay as they are, sticking or slipping, is one linear system: `(J Jᵀ + R) Δγ = r`.
//!
//! Sweeps crawl when a light wheel ties a motor to a heavy body. This takes one step, and a sweep then checks it.

use super::{Problem, dot, push};

/// Of rows that are not at a bound, and of blocks.
const MOST_ROWS: usize = 16;
const MOST_BLOCKS: usize = 3;
/// Added to the diagonal as a share of it. Where rows say the same thing, it shares the change between them.
const SOFTENING: f64 = 1e-6;

#[derive(Debug, Default)]
pub(super) struct Direct {
    j: [[[f64; 6]; MOST_BLOCKS]; MOST_ROWS],
    /// `L D Lᵀ`: the rows of `L`, and `1 / D`.
    lower: [[f64; MOST_ROWS]; MOST_ROWS],
    inverse: [f64; MOST_ROWS],
    change: [f64; MOST_ROWS],
    count: usize,
}

impl Direct {
    /// Solves for the rows that are between their bounds. It changes nothing if the problem is too large, or if
    /// the answer would cross a bound, and says whether it did.
    pub fn improve(&mut self, problem: &mut Problem) -> bool {
        let sticks = |contact: &super::Contact| {
            let [normal, x, y] = contact.impulse;
            x * x + y * y < (1.0 - 1e-9) * (contact.friction * normal) * (contact.friction * normal)
        };
        let unknowns = |contact: &super::Contact| {
            if sticks(contact) { 3 } else { usize::from(contact.impulse[0] > 0.0) }
        };
        let is_free = |row: &super::Row| row.low < row.impulse && row.impulse < row.high;
        if !(1..=MOST_BLOCKS).contains(&problem.w.len())
            || problem.rows.iter().filter(|row| is_free(row)).count()
                + problem.contacts.iter().map(unknowns).sum::<usize>()
                > MOST_ROWS
        {
            return false;
        }
        self.count = 0;
        for row in problem.rows.iter().filter(|row| is_free(row)) {
            let terms = problem.row_terms[row.terms.clone()].iter().map(|term| (term.block, &term.j[0]));
            self.add(terms, row.target - row.give * row.impulse, row.give, &problem.w);
        }
        for contact in &problem.contacts {
            for k in 0..unknowns(contact) {
                let terms =
                    problem.contact_terms[contact.terms.clone()].iter().map(|term| (term.block, &term.j[k]));
                let give = if k == 0 { contact.give } else { contact.shear_give };
                let target = contact.target[k] - give * contact.impulse[k];
                self.add(terms, target, give, &problem.w);
            }
        }
        self.substitute_back();

        let mut changes = self.change.iter();
        let mut next = || changes.next().copied().unwrap_or(0.0);
        let rows_hold = problem
            .rows
            .iter()
            .filter(|row| is_free(row))
            .all(|row| (row.low..=row.high).contains(&(row.impulse + next())));
        let contacts_hold = problem.contacts.iter().all(|contact| {
            let count = unknowns(contact);
            let [normal, x, y] =
                std::array::from_fn(|k| contact.impulse[k] + if k < count { next() } else { 0.0 });
            normal >= 0.0
                && (count < 3 || x * x + y * y <= contact.friction * contact.friction * normal * normal)
        });
        if !(rows_hold && contacts_hold) {
            return false;
        }
        let mut changes = self.change.iter();
        let mut next = || changes.next().copied().unwrap_or(0.0);
        for row in problem.rows.iter_mut().filter(|row| is_free(row)) {
            let change = next();
            row.impulse += change;
            push(&problem.row_terms[row.terms.clone()], [change], &mut problem.w);
        }
        for contact in &mut problem.contacts {
            let count = unknowns(contact);
            let change: [f64; 3] = std::array::from_fn(|k| if k < count { next() } else { 0.0 });
            (0..3).for_each(|k| contact.impulse[k] += change[k]);
            push(&problem.contact_terms[contact.terms.clone()], change, &mut problem.w);
        }
        true
    }

    /// Adds a row to the factors, and to the forward substitution.
    #[inline]
    fn add<'a>(
        &mut self,
        terms: impl Iterator<Item = (usize, &'a [f64; 6])>,
        target: f64,
        give: f64,
        w: &[[f64; 6]],
    ) {
        let (row, mut j) = (self.count % MOST_ROWS, [[0.0; 6]; MOST_BLOCKS]);
        terms.for_each(|(block, part)| j[block] = *part);
        let with = |other: &[[f64; 6]]| match w.len() {
            1 => dot(&j[0], &other[0]),
            2 => dot(&j[0], &other[0]) + dot(&j[1], &other[1]),
            _ => dot(&j[0], &other[0]) + dot(&j[1], &other[1]) + dot(&j[2], &other[2]),
        };
        let (mut pivot, mut residual) = (with(&j) * (1.0 + SOFTENING) + give, target - with(w));
        let mut scaled = [0.0; MOST_ROWS];
        (0..row).for_each(|earlier| scaled[earlier] = with(&self.j[earlier]));
        for earlier in 0..row {
            let known: f64 = scaled[..earlier].iter().zip(&self.lower[earlier]).map(|(a, b)| a * b).sum();
            scaled[earlier] -= known;
            let factor = scaled[earlier] * self.inverse[earlier];
            self.lower[row][earlier] = factor;
            pivot -= factor * scaled[earlier];
            residual -= factor * self.change[earlier];
        }
        (self.j[row], self.inverse[row], self.change[row]) = (j, 1.0 / pivot, residual);
        self.count += 1;
    }

    fn substitute_back(&mut self) {
        (0..self.count).for_each(|row| self.change[row] *= self.inverse[row]);
        for row in (0..self.count).rev() {
            let known = self.change[row];
            self.change[..row]
                .iter_mut()
                .zip(&self.lower[row])
                .for_each(|(change, factor)| *change -= factor * known);
        }
    }
}
