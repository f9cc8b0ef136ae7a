//! The contacts of an island through one span.
//!
//! The geometry is frozen, so each contact and each joint is a row on the velocities `w`, as in the rigid engine.
//! While nothing touches, time jumps to the next touch.

use super::course::Course;
use super::hertz::{self, Hertz};
use super::spring::Spring;
use crate::State;
use crate::algebra::{Spatial, Vec3};
use crate::rows::{ContactRows, Inertias, Law};
use crate::solver::{Contact, Problem, Term, dot, push, speeds};

/// As a share of the smaller body's size: how far a spring's depth may stray from the geometry unheeded.
const STRAY: f64 = 1e-4;
/// Mending under load makes or loses energy, so a blow may stray by as much more as it goes in so many seconds.
const GRACE: f64 = 1e-3;
/// Any further and it is brought back in about this time, at no more than this speed.
const MENDING_TIME: f64 = 0.005;
const MENDING_SPEED: f64 = 0.02;
/// The contact times in which a lasting contact forgets how hard it was struck.
const MEMORY: f64 = 100.0;
const MOST_SWEEPS: usize = 30;
/// Keeps a step finite when a speed or a modulus is absurd.
const MOST_SUBSTEPS: f64 = 1e6;

#[derive(Default)]
pub struct Impacts {
    springs: Vec<Spring>,
    refunds: Vec<(usize, f64)>,
    /// Each restitution met so far, with its damping.
    dampings: Vec<(f64, f64)>,
    /// The integral of `w` over the span.
    pub travel: Vec<[f64; 6]>,
    pub substeps: u64,
}

impl Impacts {
    /// Makes a spring of each contact in `problem`, whose `w` is solved without them. That gives loose bodies their
    /// velocities at the end of the span, and jointed ones those of its middle.
    pub fn start(
        &mut self,
        inertias: &Inertias,
        state: &State,
        rows: &ContactRows,
        problem: &mut Problem,
        span: f64,
        is_loose: bool,
    ) {
        let model = inertias.model;
        self.springs.clear();
        for (source, contact) in rows.sources.iter().zip(&mut problem.contacts) {
            let pair = &state.pairs[source.pair as usize];
            let manifold = &pair.manifolds[source.manifold as usize];
            let (a, b, point) =
                (state.body(pair.a), state.body(pair.b), manifold.slots[usize::from(source.point)]);
            let forms = [a, b].map(|body| model.form(body.form));
            let law = Hertz::between(forms, manifold.pieces);
            let (first, second) = manifold.normal.any_orthonormal_pair();

            let directions = [manifold.normal, first, second];
            let [course_a, course_b] =
                [pair.a, pair.b].map(|id| Course::of(inertias, state, &problem.w, id, span, is_loose));
            let between = |a: Spatial, b: Spatial| {
                let relative = a.at(point.arm) - b.at(point.arm + pair.seen.0);
                directions.map(|direction| direction.dot(relative))
            };
            let (before, unfelt) =
                (between(course_a.before, course_b.before), between(course_a.unfelt, course_b.unfelt));
            let added = speeds(&problem.contact_terms[contact.terms.clone()], &problem.w);
            let drift = [0, 1, 2].map(|k| (source.speeds[k] + added[k] - unfelt[k] - before[k]) / span);
            let free = [source.speeds[0], -contact.target[1], -contact.target[2]];
            let mut start =
                [0, 1, 2].map(|k| free[k] - unfelt[k] - drift[k] * span * if is_loose { 1.0 } else { 0.5 });
            if !is_loose {
                // Leapfrog keeps its energy over an impact at τ if the speed there is u + a(τ) (τ − h/2). This is
                // the mean of what a steady `a` leaves out, without which a cradle gains 3 ppm a swing.
                let jerk = (drift[0] - between(course_a.acceleration, course_b.acceleration)[0]) / span;
                let most = 1e-3 * before[0].abs();
                start[0] += (jerk * span * span / 12.0).min(most).max(-most);
            }

            let depth = if point.force > 0.0 { law.depth_at(point.force) } else { (-point.gap).min(0.0) };
            let strayed = -point.gap - depth;
            let allowed =
                STRAY * forms[0].size.min(forms[1].size) + (GRACE * point.landing).min(depth.max(0.0));
            let mending =
                ((strayed - strayed.clamp(-allowed, allowed)) / MENDING_TIME).clamp(-10.0, MENDING_SPEED);
            let damping = self.damping(Law::of(model, a, b, manifold).restitution);
            self.springs.push(Spring {
                law,
                damping,
                depth: depth + mending * span,
                impact: point.landing,
                grip: [first, second].map(|tangent| tangent.dot(point.friction)),
                start,
                drift,
                speed: [0, 1, 2].map(|k| start[k] + added[k]),
                force: point.force,
                acceleration: if point.force > 0.0 { 0.0 } else { drift[0] },
                ..Spring::default()
            });
            contact.impulse = [0.0; 3];
        }
    }

    fn damping(&mut self, restitution: f64) -> f64 {
        self.dampings.iter().find(|known| known.0 == restitution).map(|known| known.1).unwrap_or_else(|| {
            self.dampings.push((restitution, hertz::damping(restitution)));
            self.dampings[self.dampings.len() - 1].1
        })
    }

    /// Leaves the final `w` and every impulse in `problem`, and says whether anything touched.
    pub fn run(&mut self, problem: &mut Problem, span: f64, substeps_per_contact: f64) -> bool {
        self.travel.clear();
        self.travel.resize(problem.w.len(), [0.0; 6]);
        let (mut time, mut has_touched) = (0.0, false);
        while time < span {
            let left = span - time;
            let wait = self.springs.iter().map(Spring::time_to_close).fold(left, f64::min);
            if wait > 1e-9 * span || wait == left {
                self.coast(problem, wait);
                time = if wait == left { span } else { time + wait };
                continue;
            }
            let h = self.longest_substep(problem, span, left, substeps_per_contact).max(span / MOST_SUBSTEPS);
            let h = if left <= h * (1.0 + 1e-9) { left } else { h };
            time = if h == left { span } else { time + h };
            self.substep(problem, h, time);
            has_touched = true;
        }
        has_touched
    }

    fn coast(&mut self, problem: &Problem, time: f64) {
        self.add_travel(problem, time);
        for spring in &mut self.springs {
            spring.depth = (spring.depth - (spring.speed[0] + 0.5 * spring.drift[0] * time) * time).min(0.0);
            spring.speed = [0, 1, 2].map(|k| spring.speed[k] + spring.drift[k] * time);
            (spring.impact, spring.force, spring.acceleration) = (0.0, 0.0, spring.drift[0]);
        }
    }

    #[inline]
    fn add_travel(&mut self, problem: &Problem, time: f64) {
        for (travel, w) in self.travel.as_flattened_mut().iter_mut().zip(problem.w.as_flattened()) {
            *travel += w * time;
        }
    }

    #[inline]
    fn longest_substep(&mut self, problem: &Problem, span: f64, left: f64, per_contact: f64) -> f64 {
        let mut longest = left;
        for (spring, contact) in self.springs.iter_mut().zip(&problem.contacts) {
            if spring.depth + (spring.speed[0].abs() + spring.drift[0].abs() * longest) * longest >= 0.0 {
                longest = longest.min(spring.time_contact(contact.normal, span) / per_contact);
            }
        }
        longest
    }

    /// `time` is that at its end.
    #[inline]
    fn substep(&mut self, problem: &mut Problem, h: f64, time: f64) {
        self.substeps += 1;
        self.add_travel(problem, 0.5 * h);
        let Problem { contacts, contact_terms: terms, w, .. } = problem;
        let (mut kick, mut is_lossy) = (0.0f64, false);
        for (spring, contact) in self.springs.iter_mut().zip(contacts.iter_mut()) {
            spring.press(h);
            if spring.force > 0.0 {
                push_apart(contact, terms, w, spring.force * h);
                kick = kick.max(spring.force * h * contact.normal);
                is_lossy |= spring.damping > 0.0 || contact.friction > 0.0;
            }
        }
        if is_lossy {
            self.dissipate(problem, h, time, kick);
        }
        hold_joints(problem, kick);
        self.add_travel(problem, 0.5 * h);
        self.refunds.clear();
        for (index, (spring, contact)) in self.springs.iter_mut().zip(&problem.contacts).enumerate() {
            let speed = speed_at(spring, contact, &problem.contact_terms, &problem.w, time);
            let refund = spring.finish(speed, contact.normal, h);
            self.refunds.extend((refund != 0.0).then_some((index, refund)));
        }
        if !self.refunds.is_empty() {
            self.pay_refunds(problem, time);
        }
    }

    fn pay_refunds(&mut self, problem: &mut Problem, time: f64) {
        for &(index, refund) in &self.refunds {
            push_apart(&mut problem.contacts[index], &problem.contact_terms, &mut problem.w, refund);
            hold_joints(problem, refund.abs() * problem.contacts[index].normal);
        }
        for (spring, contact) in self.springs.iter_mut().zip(&problem.contacts) {
            spring.speed = speed_at(spring, contact, &problem.contact_terms, &problem.w, time);
        }
    }

    /// Dampers and friction start from their last forces, and each sees what those before it have changed.
    fn dissipate(&mut self, problem: &mut Problem, h: f64, time: f64, kick: f64) {
        for (spring, contact) in
            self.springs.iter().zip(&mut problem.contacts).filter(|(spring, _)| spring.force > 0.0)
        {
            add_impulse(contact, &problem.contact_terms, &mut problem.w, spring.loss.map(|force| force * h));
        }
        hold_joints(problem, kick);
        let Problem { contacts, contact_terms: terms, w, .. } = problem;
        for (spring, contact) in
            self.springs.iter_mut().zip(contacts).filter(|(spring, _)| spring.force > 0.0)
        {
            let change = spring.dissipate(speed_at(spring, contact, terms, w, time), contact, h);
            add_impulse(contact, terms, w, change);
        }
    }

    /// Leaves in each point what its spring needs to carry on in the next span.
    pub fn store(&self, state: &mut State, rows: &ContactRows, span: f64) {
        for (source, spring) in rows.sources.iter().zip(&self.springs) {
            let manifold = &mut state.pairs[source.pair as usize].manifolds[source.manifold as usize];
            let (first, second) = manifold.normal.any_orthonormal_pair();
            let point = &mut manifold.slots[usize::from(source.point)];
            (point.force, point.friction, point.landing) = (spring.law.force(spring.depth), Vec3::ZERO, 0.0);
            if point.force > 0.0 {
                point.friction = first * spring.grip[0] + second * spring.grip[1];
                point.landing = spring.impact / (1.0 + span / (MEMORY * spring.contact_time));
            }
        }
    }
}

#[inline]
fn push_apart(contact: &mut Contact, terms: &[Term<3>], w: &mut [[f64; 6]], impulse: f64) {
    for term in &terms[contact.terms.clone()] {
        w[term.block].iter_mut().zip(term.j[0]).for_each(|(w, j)| *w += j * impulse);
    }
    contact.impulse[0] += impulse;
}

#[inline]
fn add_impulse(contact: &mut Contact, terms: &[Term<3>], w: &mut [[f64; 6]], impulse: [f64; 3]) {
    push(&terms[contact.terms.clone()], impulse, w);
    contact.impulse = [0, 1, 2].map(|k| contact.impulse[k] + impulse[k]);
}

#[inline]
fn speed_at(spring: &Spring, contact: &Contact, terms: &[Term<3>], w: &[[f64; 6]], time: f64) -> [f64; 3] {
    let terms = &terms[contact.terms.clone()];
    let added = match contact.friction > 0.0 {
        true => speeds(terms, w),
        false => [terms.iter().map(|term| dot(&term.j[0], &w[term.block])).sum(), 0.0, 0.0],
    };
    [0, 1, 2].map(|k| spring.start[k] + spring.drift[k] * time + added[k])
}

/// Has the joints take their share of a kick of this size.
#[inline]
fn hold_joints(problem: &mut Problem, kick: f64) {
    if kick > 0.0 {
        (0..MOST_SWEEPS).any(|_| problem.sweep_rows() <= 1e-3 * kick);
    }
}
