//! The rows of a mechanism in a heap.
//!
//! The parts that it touches have other contacts too, which the heap's solver changes in every substep. So their
//! speeds are not known to the usual tolerance, and their contacts are solved only as far as they are. With those
//! forces held, the mechanism's joints, drives and other contacts are then solved as they are anywhere else.

use std::ops::Range;

use super::{Care, Contact, Goal, Outcome, Problem, RELATIVE_TOLERANCE, Row, Solver, Term, speeds};

/// The error of a heap's own contacts, as a multiple of the tolerance.
const COARSE: f64 = 100.0;
/// To so coarse a tolerance, `interior` takes few rounds itself.
const ROUNDS: usize = 3;

impl Solver {
    pub(super) fn solve_stirred(&mut self, problem: &mut Problem, care: Care) -> Outcome {
        problem.warm_start();
        // Not by the other rows: a drive that has stalled asks for its whole speed for ever.
        let blow = problem.contacts.iter().map(|contact| contact.target[0]).fold(0.0, f64::max);
        let tolerance = COARSE * (care.tolerance + RELATIVE_TOLERANCE * blow);
        // A few more sweeps mostly meet this tolerance, and seldom the usual one.
        let coarse = match (0..care.sweeps.div_ceil(2)).any(|_| problem.sweep_by_body(tolerance) <= tolerance)
        {
            true => Outcome::Swept,
            false => {
                self.solve_hard(problem, Goal { aim: tolerance, tolerance, rounds: ROUNDS }, care.sweeps)
            }
        };
        let mut own = std::mem::take(&mut self.own);
        own.take_own(problem, care.parts);
        let fine = self.solve(&mut own.problem, Care { parts: 0, ..care });
        own.give_back(problem, care.parts);
        self.own = own;
        coarse.max(fine)
    }
}

/// The rows that act on no part of the heap.
#[derive(Debug, Default)]
pub(super) struct Own {
    problem: Problem,
    /// Where each contact is in the whole problem.
    places: Vec<usize>,
    /// The mechanism's `w` from the other rows.
    held: Vec<[f64; 6]>,
}

impl Own {
    fn take_own(&mut self, whole: &Problem, parts: usize) {
        let Own { problem, places, held } = self;
        problem.clear(whole.w.len() - parts);
        places.clear();
        for row in &whole.rows {
            let terms = copy_terms(&whole.row_terms[row.terms.clone()], parts, &mut problem.row_terms);
            problem.rows.push(Row { terms, ..*row });
        }
        for (place, contact) in whole.contacts.iter().enumerate() {
            let terms = &whole.contact_terms[contact.terms.clone()];
            if terms.iter().all(|term| term.block >= parts) {
                let terms = copy_terms(terms, parts, &mut problem.contact_terms);
                problem.contacts.push(Contact { terms, ..*contact });
                places.push(place);
            }
        }
        problem.apply_impulses();
        held.clear();
        held.extend(
            whole.w[parts..]
                .iter()
                .zip(&problem.w)
                .map(|(all, own)| std::array::from_fn(|i| all[i] - own[i])),
        );
        for row in &mut problem.rows {
            row.target -= speeds(&problem.row_terms[row.terms.clone()], held)[0];
        }
        for contact in &mut problem.contacts {
            let speed = speeds(&problem.contact_terms[contact.terms.clone()], held);
            (0..3).for_each(|k| contact.target[k] -= speed[k]);
        }
    }

    fn give_back(&self, whole: &mut Problem, parts: usize) {
        whole.rows.iter_mut().zip(&self.problem.rows).for_each(|(row, own)| row.impulse = own.impulse);
        for (&place, own) in self.places.iter().zip(&self.problem.contacts) {
            whole.contacts[place].impulse = own.impulse;
        }
        for ((all, own), held) in whole.w[parts..].iter_mut().zip(&self.problem.w).zip(&self.held) {
            *all = std::array::from_fn(|i| own[i] + held[i]);
        }
    }
}

fn copy_terms<const N: usize>(terms: &[Term<N>], parts: usize, into: &mut Vec<Term<N>>) -> Range<usize> {
    into.extend(terms.iter().map(|term| Term { block: term.block - parts, ..*term }));
    into.len() - terms.len()..into.len()
}
