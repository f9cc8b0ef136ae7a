//! An interior-point method on Coulomb's law itself, with Mehrotra's predictor and corrector.
//!
//! Every contact pushes a little and is a little open, and the product of the two is led to 0. No row has to choose a
//! state on the way, so it cannot go in circles, and rows that say the same thing do not hinder it. Each round
//! makes the impulses linear in the speeds, `Δγ = c - G J Δw`, as `coupled` does.

use parry3d_f64::glamx::DVec2 as Vec2;

use super::barrier::{Bound, Cone, Grip, Ray};
use super::skyline::Skyline;
use super::{Contact, Problem, Row, Term, push, speeds};

/// How far inside their bounds each try starts, as a multiple of the error that is left.
const SPREADS: [f64; 4] = [3.0, 0.3, 30.0, 1.0];
const MOST_ROUNDS: usize = 30;
/// The share of the way to the nearest bound that a step goes.
const STEP: f64 = 0.95;
/// Each row's give is raised by a share of its response. The least keeps half the digits where rows say the same
/// thing. Where friction wedges points against each other, a step is blocked, and more damping frees it.
const LEAST_DAMPING: f64 = 1e-8;
const BLOCKED_DAMPING: [f64; 2] = [1e-3, 1.0];
const BLOCKED: f64 = 0.2;

#[derive(Clone, Copy, Debug)]
struct RowWork {
    /// The lower and the upper.
    bounds: [Option<Bound>; 2],
    /// By how much its speed is above what its bounds account for.
    excess: f64,
    stiffness: f64,
    offset: f64,
    change: f64,
}

#[derive(Clone, Copy, Debug)]
struct ContactWork {
    normal: RowWork,
    cone: Cone,
    grip: Grip,
    /// Along the surface, and the share of each change that it leaves.
    give: f64,
    shares: Vec2,
    excess: Vec2,
    offset: Vec2,
}

#[derive(Debug, Default)]
pub(super) struct Interior {
    rows: Vec<RowWork>,
    contacts: Vec<ContactWork>,
    change: Vec<[f64; 6]>,
    /// Of bounds and cones.
    count: f64,
    damping: f64,
    kept: Vec<[f64; 3]>,
}

const SIGNS: [f64; 2] = [1.0, -1.0];

impl RowWork {
    /// Moves `impulse` inside its bounds, by about what changes the row's `speed` by `spread`.
    fn new(impulse: &mut f64, [low, high]: [f64; 2], speed: f64, response: f64, spread: f64) -> RowWork {
        let (pull, least) = (*impulse - speed / response, spread / response);
        // Each solves `room - least² / room = clear`.
        let rooms = [pull - low, high - pull].map(|clear| {
            let larger = 0.5 * (clear.abs() + (clear * clear + 4.0 * least * least).sqrt());
            if clear > 0.0 { larger } else { least * least / larger }.min(0.5 * (high - low))
        });
        *impulse = match rooms[0] <= rooms[1] {
            _ if rooms[0].min(rooms[1]) == f64::INFINITY => *impulse,
            true => low + rooms[0],
            false => high - rooms[1],
        };
        let bounds = [0, 1].map(|k| {
            let room = if rooms[k] <= rooms[1 - k] { rooms[k] } else { high - low - rooms[1 - k] };
            (low < high && room.is_finite()).then(|| Bound::new(room, spread * least))
        });
        RowWork { bounds, excess: 0.0, stiffness: 0.0, offset: 0.0, change: 0.0 }
    }

    #[inline]
    fn bounds(&mut self) -> impl Iterator<Item = (&mut Bound, f64)> {
        self.bounds.iter_mut().zip(SIGNS).filter_map(|(bound, sign)| Some((bound.as_mut()?, sign)))
    }

    #[inline]
    fn linearise(&mut self, speed: f64, give: f64) {
        let (excess, give) =
            self.bounds().fold((speed, give), |sum, (it, sign)| (sum.0 - sign * it.speed, sum.1 + it.give()));
        (self.excess, self.stiffness) = (excess, 1.0 / give);
    }

    #[inline]
    fn aim(&mut self, product: Option<f64>) -> f64 {
        let offset: f64 = self.bounds().map(|(bound, sign)| sign * bound.aim(product)).sum();
        self.offset = self.stiffness * (offset - self.excess);
        self.offset
    }

    #[inline]
    fn plan(&mut self, speed: f64) -> f64 {
        let change = self.offset - self.stiffness * speed;
        self.change = change;
        self.bounds().map(|(bound, sign)| bound.plan(sign * change)).fold(0.0, f64::max)
    }
}

impl Row {
    #[inline]
    fn excess(&self, terms: &[Term<1>], w: &[[f64; 6]]) -> f64 {
        speeds(&terms[self.terms.clone()], w)[0] + self.give * self.impulse - self.target
    }
}

impl Contact {
    #[inline]
    fn excess(&self, terms: &[Term<3>], w: &[[f64; 6]]) -> (f64, Vec2) {
        let (speed, gives) =
            (speeds(&terms[self.terms.clone()], w), [self.give, self.shear_give, self.shear_give]);
        let [normal, x, y] = std::array::from_fn(|k| speed[k] + gives[k] * self.impulse[k] - self.target[k]);
        (normal, Vec2::new(x, y))
    }
}

impl Grip {
    /// Scales the parts of a vector along the slip and across it.
    #[inline]
    fn scaled(&self, vector: Vec2, factors: Vec2) -> Vec2 {
        let across = self.along.perp();
        self.along * (factors.x * self.along.dot(vector)) + across * (factors.y * across.dot(vector))
    }
}

impl Interior {
    /// Says whether it has met the tolerance. If not, the impulses are of no use.
    pub fn solve(&mut self, problem: &mut Problem, matrix: &mut Skyline, tolerance: f64) -> bool {
        let mut error = problem.sweep();
        for spread in SPREADS {
            self.start(problem, spread * error.max(tolerance));
            for _ in 0..MOST_ROUNDS {
                problem.restore_impulses(&self.kept);
                self.round(problem, matrix);
                problem.keep_impulses(&mut self.kept);
                if !problem.is_finite() {
                    return false;
                }
                // This also takes the last trace of force from what is open.
                error = problem.sweep();
                if error <= tolerance {
                    return true;
                }
            }
        }
        false
    }

    /// From the present impulses, moved inside their bounds by about what changes a speed by `spread`.
    fn start(&mut self, problem: &mut Problem, spread: f64) {
        let Problem { rows, row_terms, contacts, contact_terms, w } = problem;
        self.rows.clear();
        self.rows.extend(rows.iter_mut().map(|row| {
            let speed = row.excess(row_terms, w);
            RowWork::new(&mut row.impulse, [row.low, row.high], speed, row.response, spread)
        }));
        self.contacts.clear();
        self.contacts.extend(contacts.iter_mut().map(|contact| {
            let (speed, slip) = contact.excess(contact_terms, w);
            let normal =
                RowWork::new(&mut contact.impulse[0], [0.0, f64::INFINITY], speed, contact.normal, spread);
            let ([load, x, y], sliding) = (contact.impulse, contact.sliding_response());
            let (pull, product) = (Vec2::new(x, y) - slip / sliding, spread * spread / contact.normal);
            let (most, zero) = (contact.friction * load, Vec2::ZERO);
            let cone = if most > 0.0 { Cone::centred(most, pull, sliding, product) } else { Cone::default() };
            contact.impulse = [load, cone.impulse.side.x, cone.impulse.side.y];
            ContactWork {
                normal,
                cone,
                grip: Grip::default(),
                shares: zero,
                give: 0.0,
                excess: zero,
                offset: zero,
            }
        }));
        let bounds: usize = self.rows.iter().map(|row| row.bounds.iter().flatten().count()).sum();
        let cones = contacts.iter().filter(|contact| contact.friction > 0.0).count();
        self.damping = LEAST_DAMPING;
        self.count = (bounds + contacts.len() + cones).max(1) as f64;
        problem.keep_impulses(&mut self.kept);
    }

    fn round(&mut self, problem: &mut Problem, matrix: &mut Skyline) {
        self.linearise(problem, matrix);
        let (now, free) = (self.mean_product(problem, 0.0), self.plan(problem, matrix, None).min(1.0));
        let share = (self.mean_product(problem, free) / now).clamp(0.0, 1.0);
        let longest = self.plan(problem, matrix, Some(now * share * share * share));
        self.damping = match longest < BLOCKED {
            true => (4.0 * self.damping).clamp(BLOCKED_DAMPING[0], BLOCKED_DAMPING[1]),
            false => (0.4 * self.damping).max(LEAST_DAMPING),
        };
        let length = (STEP * longest).min(1.0);
        for (row, work) in problem.rows.iter_mut().zip(&mut self.rows) {
            row.impulse += length * work.change;
            work.bounds().for_each(|(bound, _)| bound.step(length));
        }
        for (contact, work) in problem.contacts.iter_mut().zip(&mut self.contacts) {
            work.normal.bounds().for_each(|(bound, _)| bound.step(length));
            work.cone.step(length);
            let side = work.cone.impulse.side;
            contact.impulse = [contact.impulse[0] + length * work.normal.change, side.x, side.y];
        }
        problem.apply_impulses();
    }

    fn mean_product(&self, problem: &Problem, length: f64) -> f64 {
        let rows = self.rows.iter().chain(self.contacts.iter().map(|work| &work.normal));
        let bounds =
            rows.flat_map(|row| row.bounds.iter().flatten()).map(|bound| bound.product_after(length));
        let rough = self.contacts.iter().zip(&problem.contacts).filter(|(_, contact)| contact.friction > 0.0);
        bounds.chain(rough.map(|(work, _)| work.cone.product_after(length))).sum::<f64>() / self.count
    }

    /// Factors `1 + Jᵀ G J`.
    fn linearise(&mut self, problem: &Problem, matrix: &mut Skyline) {
        let scaled = |j: &[f64; 6], factor: f64| j.map(|part| part * factor);
        matrix.set_identity();
        for (row, work) in problem.rows.iter().zip(&mut self.rows).filter(|(row, _)| row.low < row.high) {
            work.linearise(
                row.excess(&problem.row_terms, &problem.w),
                row.give + self.damping * row.response,
            );
            matrix.add(&problem.row_terms[row.terms.clone()], |j| [*j, [scaled(&j[0], work.stiffness)]]);
        }
        for (contact, work) in problem.contacts.iter().zip(&mut self.contacts) {
            let (terms, (speed, slip)) = (
                &problem.contact_terms[contact.terms.clone()],
                contact.excess(&problem.contact_terms, &problem.w),
            );
            work.normal.linearise(speed, contact.give + self.damping * contact.normal);
            let normal = work.normal.stiffness;
            if contact.friction == 0.0 {
                matrix.add(terms, |j| [[j[0]], [scaled(&j[0], normal)]]);
                continue;
            }
            (work.grip, work.excess) = (work.cone.linearise(), slip - work.cone.speed.side);
            work.give = contact.shear_give + self.damping * contact.sliding_response();
            work.shares = 1.0 / (1.0 + work.grip.stiffness * work.give);
            let (along, shear) = (work.grip.along, work.grip.stiffness * work.shares);
            let drag = contact.friction * work.grip.drag * work.shares.x;
            matrix.add(terms, |j| {
                let mixed = |it: Vec2| std::array::from_fn::<_, 6, _>(|i| it.x * j[1][i] + it.y * j[2][i]);
                let (along, across) = (mixed(along), mixed(along.perp()));
                [
                    [std::array::from_fn(|i| j[0][i] + drag * along[i]), along, across],
                    [scaled(&j[0], normal), scaled(&along, shear.x), scaled(&across, shear.y)],
                ]
            });
        }
        matrix.factor();
    }

    /// Finds a step, and returns how far along it everything stays inside. Without a `product` it heads straight for
    /// 0. With one, it allows for the curve that such a step has shown.
    fn plan(&mut self, problem: &Problem, matrix: &Skyline, product: Option<f64>) -> f64 {
        self.change.clear();
        self.change.resize(problem.w.len(), [0.0; 6]);
        for (row, work) in problem.rows.iter().zip(&mut self.rows) {
            push(&problem.row_terms[row.terms.clone()], [work.aim(product)], &mut self.change);
        }
        for (contact, work) in problem.contacts.iter().zip(&mut self.contacts) {
            let (normal, grip) = (work.normal.aim(product), &work.grip);
            if contact.friction > 0.0 {
                let pull =
                    work.cone.aim(product, grip) + grip.along * (grip.drag * contact.friction * normal);
                work.offset = grip.scaled(pull - grip.scaled(work.excess, grip.stiffness), work.shares);
            }
            push(
                &problem.contact_terms[contact.terms.clone()],
                [normal, work.offset.x, work.offset.y],
                &mut self.change,
            );
        }
        matrix.solve(&mut self.change);
        let mut closing = 0.0f64;
        for (row, work) in problem.rows.iter().zip(&mut self.rows) {
            closing = closing.max(work.plan(speeds(&problem.row_terms[row.terms.clone()], &self.change)[0]));
        }
        for (contact, work) in problem.contacts.iter().zip(&mut self.contacts) {
            let [speed, x, y] = speeds(&problem.contact_terms[contact.terms.clone()], &self.change);
            closing = closing.max(work.normal.plan(speed));
            if contact.friction > 0.0 {
                let (grip, slip) = (&work.grip, Vec2::new(x, y));
                let drag = grip.drag * work.shares.x * contact.friction * work.normal.stiffness * speed;
                let side = work.offset - grip.along * drag - grip.scaled(slip, grip.stiffness * work.shares);
                let impulse = Ray { axial: contact.friction * work.normal.change, side };
                closing = closing.max(work.cone.plan(impulse, slip + side * work.give + work.excess));
            }
        }
        1.0 / closing
    }
}
