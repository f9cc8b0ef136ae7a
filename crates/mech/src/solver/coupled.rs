//! Newton's method on the laws themselves, from the forces of the last substep.
//!
//! Each row is taken to stay as it is: free or at a bound; open, sticking or slipping. That makes its impulse linear
//! in the speeds, `Δγ = c - G J Δw`, and one solve of `(1 + Jᵀ G J) Δw = Jᵀ c` meets all rows at once. What then
//! breaks its law changes its state (Alart and Curnier, 1991). Mostly nothing does, or one or two more rounds settle
//! it. The rounds may also go in circles, so the caller has a surer way too.

use super::skyline::Skyline;
use super::{Contact, Goal, Problem, Row, push, speeds};

/// Each row's give is raised by a share of its response. The least keeps half the digits where rows say the same
/// thing. More damps the rounds, for friction can wedge redundant points against each other with any force.
const LEAST_SOFTENING: f64 = 1e-8;
const DAMPED_SOFTENING: [f64; 2] = [7e-5, 0.02];
/// An answer that came within so many rounds is worth refining beyond the tolerance.
const EASY_ROUNDS: usize = 2;

/// A contact's `c`, and its `G`.
#[derive(Clone, Copy, Debug)]
struct Linear {
    offset: [f64; 3],
    /// Along the normal, and along what does not slip. 0 if it is open.
    stiffness: [f64; 2],
    /// The direction of its friction, if it slips.
    slipping: Option<[f64; 2]>,
}

#[derive(Debug, Default)]
pub(super) struct Coupled {
    /// `c` and `G` of each row.
    rows: Vec<[f64; 2]>,
    contacts: Vec<Linear>,
    /// `J w` of each contact.
    speeds: Vec<[f64; 3]>,
    change: Vec<[f64; 6]>,
}

impl Coupled {
    /// Says whether it has met the goal. If not, the impulses are of no use.
    pub fn solve(&mut self, problem: &mut Problem, matrix: &mut Skyline, goal: Goal) -> bool {
        self.speeds.clear();
        self.speeds.extend(
            problem.contacts.iter().map(|it| speeds(&problem.contact_terms[it.terms.clone()], &problem.w)),
        );
        let (mut softening, mut before) = (LEAST_SOFTENING, f64::INFINITY);
        for round in 0..=goal.rounds {
            let error = self.linearise(problem, softening);
            if error <= if round <= EASY_ROUNDS { goal.aim } else { goal.tolerance } {
                problem.bound_impulses();
                return true;
            }
            if round == goal.rounds || error.is_nan() {
                break;
            }
            if error > 3.0 * before && error > goal.tolerance {
                softening = (20.0 * softening).clamp(DAMPED_SOFTENING[0], DAMPED_SOFTENING[1]);
                self.linearise(problem, softening);
            }
            self.step(problem, matrix);
            (softening, before) = ((0.6 * softening).max(LEAST_SOFTENING), error);
        }
        false
    }

    /// Returns the largest speed by which a law is broken.
    fn linearise(&mut self, problem: &Problem, softening: f64) -> f64 {
        let mut error = 0.0;
        self.rows.clear();
        self.rows.extend(problem.rows.iter().map(|row| {
            let [speed] = speeds(&problem.row_terms[row.terms.clone()], &problem.w);
            of_row(row, speed, softening, &mut error)
        }));
        self.contacts.clear();
        let contacts = problem.contacts.iter().zip(&self.speeds);
        self.contacts
            .extend(contacts.map(|(contact, &speed)| of_contact(contact, speed, softening, &mut error)));
        if problem.is_finite() { error } else { f64::NAN }
    }

    fn step(&mut self, problem: &mut Problem, matrix: &mut Skyline) {
        let scaled = |j: &[f64; 6], factor: f64| j.map(|part| part * factor);
        let mixed = |j: &[[f64; 6]; 3], [x, y]: [f64; 2]| {
            std::array::from_fn::<_, 6, _>(|i| x * j[1][i] + y * j[2][i])
        };
        matrix.set_identity();
        // From the whole impulses, so that no round inherits the rounding of the last.
        self.change.clear();
        self.change.extend(problem.w.iter().map(|w| w.map(|part| -part)));
        for (row, &[offset, stiffness]) in problem.rows.iter().zip(&self.rows) {
            let terms = &problem.row_terms[row.terms.clone()];
            push(terms, [row.impulse + offset], &mut self.change);
            if stiffness > 0.0 {
                matrix.add(terms, |j| [*j, [scaled(&j[0], stiffness)]]);
            }
        }
        for (contact, linear) in problem.contacts.iter().zip(&self.contacts) {
            let (terms, [normal, shear]) = (&problem.contact_terms[contact.terms.clone()], linear.stiffness);
            push(terms, std::array::from_fn(|k| contact.impulse[k] + linear.offset[k]), &mut self.change);
            match linear.slipping {
                _ if normal == 0.0 => {}
                _ if contact.friction == 0.0 => matrix.add(terms, |j| [[j[0]], [scaled(&j[0], normal)]]),
                None => matrix.add(terms, |j| {
                    [*j, [scaled(&j[0], normal), scaled(&j[1], shear), scaled(&j[2], shear)]]
                }),
                Some([x, y]) => matrix.add(terms, |j| {
                    let (drag, across) =
                        (mixed(j, [x * contact.friction, y * contact.friction]), mixed(j, [-y, x]));
                    [
                        [std::array::from_fn(|i| j[0][i] + drag[i]), across],
                        [scaled(&j[0], normal), scaled(&across, shear)],
                    ]
                }),
            }
        }
        matrix.factor();
        matrix.solve(&mut self.change);
        for (row, &[offset, stiffness]) in problem.rows.iter_mut().zip(&self.rows) {
            row.impulse +=
                offset - stiffness * speeds(&problem.row_terms[row.terms.clone()], &self.change)[0];
        }
        for ((contact, linear), speed) in
            problem.contacts.iter_mut().zip(&self.contacts).zip(&mut self.speeds)
        {
            let ([n, u, v], [normal, shear]) =
                (speeds(&problem.contact_terms[contact.terms.clone()], &self.change), linear.stiffness);
            *speed = [speed[0] + n, speed[1] + u, speed[2] + v];
            let [u, v] = linear.slipping.map_or([u * shear, v * shear], |[x, y]| {
                let (drag, across) = (contact.friction * normal * n, shear * (x * v - y * u));
                [x * drag - y * across, y * drag + x * across]
            });
            let lost = [normal * n, u, v];
            (0..3).for_each(|k| contact.impulse[k] += linear.offset[k] - lost[k]);
        }
        problem
            .w
            .as_flattened_mut()
            .iter_mut()
            .zip(self.change.as_flattened())
            .for_each(|(w, change)| *w += change);
    }
}

#[inline(always)]
fn raise(error: &mut f64, speed: f64) {
    *error = if speed.abs() > *error { speed.abs() } else { *error };
}

/// Its `c` and `G`.
#[inline]
fn of_row(row: &Row, speed: f64, softening: f64, error: &mut f64) -> [f64; 2] {
    let (short, response) = (row.target - row.give * row.impulse - speed, row.response + row.give);
    let wanted = row.impulse + short / response;
    let bounded = wanted.min(row.high).max(row.low);
    raise(error, (bounded - row.impulse) * response);
    // From one bound it does not leap to the other, or it might for ever.
    let leaps = row.low < row.high && (bounded - row.impulse).abs() > 0.999 * (row.high - row.low);
    if bounded == wanted || leaps {
        let stiffness = 1.0 / (row.give + softening * row.response);
        [stiffness * short, stiffness]
    } else {
        [bounded - row.impulse, 0.0]
    }
}

#[inline]
fn of_contact(contact: &Contact, speed: [f64; 3], softening: f64, error: &mut f64) -> Linear {
    let (&Contact { target, friction, shear_give, .. }, [n, x, y]) = (contact, contact.impulse);
    let (response, sliding) = (contact.normal + contact.give, contact.sliding_response());
    let short = target[0] - contact.give * n - speed[0];
    if n * response + short <= 0.0 {
        [n * response, x * sliding, y * sliding].into_iter().for_each(|speed| raise(error, speed));
        return Linear { offset: [-n, -x, -y], stiffness: [0.0; 2], slipping: None };
    }
    raise(error, short);
    let normal = 1.0 / (contact.give + softening * contact.normal);
    if friction == 0.0 {
        return Linear { offset: [normal * short, -x, -y], stiffness: [normal, 0.0], slipping: None };
    }
    // In units of speed: the friction that would stop the slip if nothing else changed, and the most it can be.
    let slip = [speed[1] + shear_give * x - target[1], speed[2] + shear_give * y - target[2]];
    let (pull, radius) =
        ([x * sliding - slip[0], y * sliding - slip[1]], friction * sliding * (n + short / response));
    let (square, give) = (pull[0] * pull[0] + pull[1] * pull[1], shear_give + softening * sliding);
    let sticking = || {
        let shear = 1.0 / give;
        Linear {
            offset: [normal * short, -slip[0] * shear, -slip[1] * shear],
            stiffness: [normal, shear],
            slipping: None,
        }
    };
    if square <= radius * radius {
        slip.into_iter().for_each(|speed| raise(error, speed));
        return sticking();
    }
    let size = square.sqrt();
    let [u, v] = [pull[0] / size, pull[1] / size];
    [radius * u - x * sliding, radius * v - y * sliding].into_iter().for_each(|speed| raise(error, speed));
    // A slip that has turned round has passed through a standstill, and may well end there.
    if u * x + v * y < 0.0 {
        return sticking();
    }
    // Friction that slips can only turn, and the faster the slip, the less it does.
    let shear = radius / (give * radius + sliding * (size - radius));
    let drag = friction * (n + normal * short);
    let across = shear * (u * (target[2] - speed[2]) - v * (target[1] - speed[1]));
    let offset = [normal * short, u * drag - v * across - x, v * drag + u * across - y];
    Linear { offset, stiffness: [normal, shear], slipping: Some([u, v]) }
}
