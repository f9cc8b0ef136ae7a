//! Projected Gauss-Seidel: each row in turn is solved as if the others stood still.

use std::ops::Range;

use super::{Contact, Problem, dot, push, speeds};

const MOST_FOR_A_BODY: u32 = 6;

impl Problem {
    /// One pass over all rows but those of contacts. Returns the largest speed that it had to correct.
    #[inline]
    pub fn sweep_rows(&mut self) -> f64 {
        let mut residual = 0.0f64;
        for row in &mut self.rows {
            let terms = &self.row_terms[row.terms.clone()];
            let [speed] = speeds(terms, &self.w);
            let stiffness = row.response + row.give;
            let wanted = row.impulse + (row.target - row.give * row.impulse - speed) * (1.0 / stiffness);
            let change = wanted.min(row.high).max(row.low) - row.impulse;
            if change != 0.0 {
                row.impulse += change;
                push(terms, [change], &mut self.w);
                residual = residual.max(change.abs() * stiffness);
            }
        }
        residual
    }

    /// Says whether up to `most` sweeps reach `aim`. Unless it `is_patient`, it stops when the next is unlikely to.
    pub(super) fn sweep_to(&mut self, aim: f64, most: u32, is_patient: bool) -> bool {
        let mut before = f64::INFINITY;
        for _ in 0..most {
            let residual = self.sweep();
            if residual <= aim || (!is_patient && residual * residual > aim * before) {
                return residual <= aim;
            }
            before = residual;
        }
        false
    }

    /// One pass over all rows.
    pub(super) fn sweep(&mut self) -> f64 {
        self.sweep_rows().max(self.sweep_contacts(0..self.contacts.len()))
    }

    /// The same, but each body's contacts are swept until they are within `aim`, before the next body's. Where few
    /// of many bodies are slow to settle, that spares the others.
    pub(super) fn sweep_by_body(&mut self, aim: f64) -> f64 {
        let (mut residual, mut start) = (self.sweep_rows(), 0);
        while start < self.contacts.len() {
            let body = |contact: &Contact| self.contact_terms[contact.terms.start].block;
            let rest = &self.contacts[start..];
            let end = start + rest.iter().take_while(|contact| body(contact) == body(&rest[0])).count();
            for _ in 0..MOST_FOR_A_BODY {
                let own = self.sweep_contacts(start..end);
                residual = residual.max(own);
                if own <= aim {
                    break;
                }
            }
            start = end;
        }
        residual
    }

    #[inline]
    fn sweep_contacts(&mut self, contacts: Range<usize>) -> f64 {
        let mut residual = 0.0f64;
        for contact in &mut self.contacts[contacts] {
            let terms = &self.contact_terms[contact.terms.clone()];
            let along_normal = || terms.iter().map(|term| dot(&term.j[0], &self.w[term.block])).sum::<f64>();
            if contact.impulse == [0.0; 3] && along_normal() >= contact.target[0] {
                continue;
            }
            let (speed, old) = (speeds(terms, &self.w), contact.impulse);
            let stiffness = contact.normal + contact.give;
            let normal = (old[0]
                + (contact.target[0] - contact.give * old[0] - speed[0]) * (1.0 / stiffness))
                .max(0.0);
            let slip = |k: usize| {
                speed[k] + contact.cross[k - 1] * (normal - old[0]) + contact.shear_give * old[k]
                    - contact.target[k]
            };
            let [first, second] = friction(contact, [slip(1), slip(2)], contact.friction * normal);
            contact.impulse = [normal, first, second];
            let change = [normal - old[0], first - old[1], second - old[2]];
            push(terms, change, &mut self.w);
            let [a, b, c] = contact.tangent;
            let along = (a * change[1] + b * change[2]).abs().max((b * change[1] + c * change[2]).abs());
            residual = residual.max(along.max(change[0].abs() * stiffness));
        }
        residual
    }
}

/// The impulse that stops the slip if it lies within `radius`. Otherwise Coulomb's law wants the slip that is left
/// to oppose it, `v = -λ γ`, so `γ = (A + λ)⁻¹ (A γ₀ - v₀)`; `λ` is taken from the present slip.
#[inline]
fn friction(contact: &Contact, slip: [f64; 2], radius: f64) -> [f64; 2] {
    if radius <= 0.0 {
        return [0.0; 2];
    }
    let ([a, b, c], [_, x, y]) = (contact.tangent, contact.impulse);
    let (p, q) = (a * x + b * y - slip[0], b * x + c * y - slip[1]);
    let adjugate = |lambda: f64| [(c + lambda) * p - b * q, (a + lambda) * q - b * p];
    let inverse = 1.0 / (a * c - b * b);
    let stuck = adjugate(0.0).map(|part| part * inverse);
    if stuck[0] * stuck[0] + stuck[1] * stuck[1] <= radius * radius {
        return stuck;
    }
    let [x, y] = adjugate((slip[0] * slip[0] + slip[1] * slip[1]).sqrt() / radius.max(1e-100));
    let scale = radius / (x * x + y * y).sqrt().max(f64::MIN_POSITIVE);
    [x * scale, y * scale]
}
