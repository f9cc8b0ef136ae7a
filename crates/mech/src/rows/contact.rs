//! The contact law of the rigid engine.
//!
//! An open gap `d` may just close within the substep: `v ≥ -d / h`. An overlap is a spring `k` and a damper `c`,
//! taken implicitly: `v + γ / (h (k h + c)) = -k d / (k h + c)`. For hard bodies `k` is about that of a plastic
//! part of their size and `c = k τ`, so overlaps are micrometres and die away without a bounce. Friction that sticks is the
//! same spring along the surface. Restitution acts
//! in the substep after a landing, from the speed at which the gap closed (`bounce`).

use std::ops::Range;

use super::bounce::{landing_speed, leaving_speed};
use super::jacobian::{End, IMMOVABLE, Inertias, Jacobian};
use crate::algebra::{Spatial, Vec3};
use crate::collide::Outlook;
use crate::dynamics::{Mover, Substep};
use crate::model::Model;
use crate::shape::Softness;
use crate::solver::{Contact, Problem, Term, products, speeds};
use crate::state::{Body, Manifold, Pair, State};

/// `τ`, in seconds.
pub(super) const SETTLING_TIME: f64 = 0.004;
/// The stiffness of a point, per metre of the smaller body's radius.
const MODULUS: f64 = 4e9;
/// In m/s: a contact that closes faster is a blow.
const BLOW: f64 = 0.02;

/// How two surfaces behave together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Law {
    pub friction: f64,
    pub restitution: f64,
    pub soft: Option<Softness>,
}

impl Law {
    #[inline(always)]
    pub fn of(model: &Model, a: &Body, b: &Body, manifold: &Manifold) -> Law {
        let a = &model.form(a.form).collider_of(manifold.pieces[0]).material;
        let b = &model.form(b.form).collider_of(manifold.pieces[1]).material;
        let soft = match (a.soft, b.soft) {
            (Some(a), Some(b)) => {
                // In series. Each damper sees its own spring's share of the speed.
                let (mine, theirs) =
                    (b.stiffness / (a.stiffness + b.stiffness), a.stiffness / (a.stiffness + b.stiffness));
                Some(Softness {
                    stiffness: a.stiffness * mine,
                    damping: a.damping * mine * mine + b.damping * theirs * theirs,
                })
            }
            (a, b) => a.or(b),
        };
        let friction = if a.friction == b.friction { a.friction } else { (a.friction * b.friction).sqrt() };
        Law { friction, restitution: a.restitution.max(b.restitution), soft }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Source {
    pub pair: u32,
    pub manifold: u32,
    pub point: u8,
    /// Of the two bodies at `u_free`, along the normal and the tangents.
    pub speeds: [f64; 3],
    /// The speed at which it lands, if it does and can bounce.
    pub(super) landing: f64,
    /// What restitution adds to its target, if it bounces.
    pub(super) rebound: f64,
    /// Radians in the substep.
    rolled: f64,
    tangents: [Vec3; 2],
    is_fast: bool,
}

/// The rows of an island's contacts.
#[derive(Debug, Default)]
pub(crate) struct ContactRows {
    smooth: Vec<Term<1>>,
    pub sources: Vec<Source>,
    /// Whether any point bounces.
    pub(super) is_bouncing: bool,
}

impl ContactRows {
    pub fn clear(&mut self) {
        self.sources.clear();
        self.is_bouncing = false;
    }

    /// `lead` is how far ahead, in substeps, the bodies' new velocities should match those of what they ride on.
    pub fn add_pair(
        &mut self,
        state: &State,
        index: u32,
        inertias: &Inertias,
        substep: &Substep,
        lead: f64,
        problem: &mut Problem,
    ) {
        let (model, pair, h) = (inertias.model, &state.pairs[index as usize], substep.length);
        let (a, b) = (state.body(pair.a), state.body(pair.b));
        let outlook = Outlook::of(model, a, b, h);
        let radius = model.form(a.form).radius;
        let hard = Softness { stiffness: MODULUS * radius, damping: MODULUS * radius * SETTLING_TIME };
        let is_rigid = model.settings.substeps_per_contact.is_none();
        let shear_give = if is_rigid { 1.0 / (h * (hard.stiffness * h + hard.damping)) } else { 0.0 };
        // Overlaps are undone at a pace that suits the body, so that it does not leap out.
        let fastest = (2.0 * radius).clamp(0.02, 0.2);
        let surfaces = [running(a), running(b)];
        // The motion of `a` over the surface of `b`, at the centre of `a`.
        let (relative, drift) =
            (a.motion - b.motion.motion_at(pair.seen.0), surfaces[0] - surfaces[1].motion_at(pair.seen.0));
        let (is_b_still, per_h) = (!b.is_dynamic() && b.motion.is_zero(), 1.0 / h);
        let is_curving = [(a, &surfaces[0]), (b, &surfaces[1])].iter().any(|(body, surface)| {
            body.motion.angular.abs().element_sum() + surface.angular.abs().element_sum() > 1e-9
        }) || !(inertias.movers[pair.a.index()].curving.is_zero()
            && inertias.movers[pair.b.index()].curving.is_zero());
        for (place, manifold) in pair.manifolds.iter().enumerate() {
            let (law, normal) = (Law::of(model, a, b, manifold), manifold.normal);
            let (first, second) = normal.any_orthonormal_pair();
            let (spring, fastest) =
                law.soft.map_or((hard, fastest), |soft| (shared(soft, pair, outlook.slop), f64::INFINITY));
            let per_damping = 1.0 / (spring.stiffness * h + spring.damping);
            let margin = outlook.margin(normal);
            // What rolls leaves its strain behind, or the least drift between two wheels would build up a load.
            let rolled = if manifold.count < 3 { relative.angular.abs().element_sum() * h } else { 0.0 };
            for (slot, point) in manifold.points().iter().enumerate().filter(|(_, point)| point.gap < margin)
            {
                let arms = [point.arm, point.arm + pair.seen.0];
                let terms = &mut problem.contact_terms;
                let ends = [(pair.a, arms[0], 1.0), (pair.b, arms[1], -1.0)];
                let ends = &ends[..if is_b_still { 1 } else { 2 }];
                let (span, speeds) = match law.friction == 0.0 && is_rigid {
                    true => self.add_smooth(inertias, ends, normal, terms),
                    false => Jacobian::of_point(inertias, ends, [normal, first, second], terms),
                };
                let [along, nx, ny, xx, xy, yy] = responses(&terms[span.clone()]);
                if along < IMMOVABLE {
                    continue;
                }
                let mut slip = drift.at(point.arm);
                if manifold.count >= 3 && is_curving {
                    let curving = |k: usize, id: crate::BodyId, body| {
                        curving(body, &inertias.movers[id.index()], surfaces[k], arms[k])
                    };
                    slip += (curving(0, pair.a, a) - curving(1, pair.b, b)) * (lead * h);
                }
                let wanted = if point.gap > 0.0 {
                    -point.gap * per_h
                } else {
                    (-point.gap * spring.stiffness * per_damping).min(fastest)
                };
                let closing = -relative.at(point.arm).dot(normal);
                let (mut landing, mut rebound, mut give) = (0.0, 0.0, per_damping * per_h);
                if law.restitution > 0.0 && law.soft.is_none() {
                    let gained = (-speeds[0] - closing).max(0.0);
                    if point.landing > 0.0 {
                        let leaving =
                            leaving_speed(law.restitution * point.landing, gained, point.gap * per_h);
                        (rebound, self.is_bouncing) = ((leaving - wanted).max(0.0), true);
                        // Its losses are all in the restitution.
                        give = give.min(1e-7 * along);
                    } else {
                        landing = landing_speed(closing, gained, point.gap * per_h);
                    }
                }
                // In a plane mechanism one tangent cannot move. The give keeps the two solvable.
                let shear_give = shear_give.max(1e-9 * (xx + yy + along));
                slip -= point.shear * (shear_give * h);
                problem.contacts.push(Contact {
                    target: [
                        wanted + rebound - speeds[0],
                        -slip.dot(first) - speeds[1],
                        -slip.dot(second) - speeds[2],
                    ],
                    give,
                    friction: law.friction,
                    impulse: [point.force * h, point.friction.dot(first) * h, point.friction.dot(second) * h],
                    normal: along,
                    cross: [nx, ny],
                    tangent: [xx + shear_give, xy, yy + shear_give],
                    shear_give,
                    terms: span,
                });
                self.sources.push(Source {
                    pair: index,
                    manifold: place as u32,
                    point: slot as u8,
                    speeds,
                    landing,
                    rebound,
                    rolled,
                    tangents: [first, second],
                    is_fast: closing > BLOW,
                });
            }
        }
    }

    /// Without friction, only the normal needs a row.
    fn add_smooth(
        &mut self,
        inertias: &Inertias,
        ends: &[End],
        normal: Vec3,
        terms: &mut Vec<Term<3>>,
    ) -> (Range<usize>, [f64; 3]) {
        let (own, start) = (&mut self.smooth, terms.len());
        let (_, [speed]) = Jacobian::of_point(inertias, ends, [normal], own);
        terms.extend(own.drain(..).map(|Term { block, j: [j] }| Term { block, j: [j, [0.0; 6], [0.0; 6]] }));
        (start..terms.len(), [speed, 0.0, 0.0])
    }

    #[inline]
    fn stops_something_fast(&self, problem: &Problem) -> bool {
        self.sources.iter().zip(&problem.contacts).any(|(source, it)| source.is_fast && it.impulse[0] > 0.0)
    }

    /// Whether anything lands or bounces.
    #[inline]
    pub fn has_blow(&self, problem: &Problem) -> bool {
        self.is_bouncing || self.stops_something_fast(problem)
    }

    /// Keeps the forces for the next solve, adds them to the step's impulses, and tells the bodies.
    pub fn commit(&self, state: &mut State, pairs: &[u32], problem: &Problem, h: f64, movers: &mut [Mover]) {
        for &pair in pairs {
            for manifold in &mut state.pairs[pair as usize].manifolds {
                manifold.absorbed = 0.0;
                for point in manifold.points_mut() {
                    point.shear = if point.force > 0.0 { point.shear } else { Vec3::ZERO };
                    (point.force, point.friction, point.landing) = (0.0, Vec3::ZERO, 0.0);
                }
            }
        }
        let per_h = 1.0 / h;
        // The strain of a blow would only ring on, and keep the island from settling.
        let is_blow = self.stops_something_fast(problem);
        for (source, contact) in
            self.sources.iter().zip(&problem.contacts).filter(|(_, contact)| contact.impulse != [0.0; 3])
        {
            let pair = &mut state.pairs[source.pair as usize];
            let manifold = &mut pair.manifolds[source.manifold as usize];
            let [first, second] = source.tangents;
            let friction = first * contact.impulse[1] + second * contact.impulse[2];
            let impulse = manifold.normal * contact.impulse[0] + friction;
            manifold.normal_impulse += contact.impulse[0];
            manifold.impulse += impulse;
            if source.landing > 0.0 {
                // Friction can turn what the normal takes into motion along the surface.
                let [along, across] = source.work(contact, problem);
                manifold.absorbed -= along + across.max(0.0);
            }
            let point = &mut manifold.slots[usize::from(source.point)];
            if !is_blow && contact.friction > 0.0 {
                point.shear = sheared(point.shear, friction * per_h, contact, problem, [first, second], h);
                point.shear *= (1.0 - source.rolled).max(0.0);
            }
            (point.force, point.friction, point.landing) =
                (contact.impulse[0] * per_h, friction * per_h, source.landing);
            let arm = point.arm;
            pair.tell_bodies(arm, impulse, movers);
        }
    }
}

impl Pair {
    /// Hands an impulse on `a` at `arm`, and its opposite, to the two bodies.
    #[inline(always)]
    pub(crate) fn tell_bodies(&self, arm: Vec3, impulse: Vec3, movers: &mut [Mover]) {
        movers[self.a.index()].impulse += Spatial::force_at(impulse, arm);
        movers[self.b.index()].impulse -= Spatial::force_at(impulse, arm + self.seen.0);
    }
}

/// The force in a point's shear spring after a substep. While it sticks, the spring takes up all the slip there
/// was, the solver's error included, so that nothing creeps and loads do not wander.
#[inline]
fn sheared(
    shear: Vec3,
    friction: Vec3,
    contact: &Contact,
    problem: &Problem,
    tangents: [Vec3; 2],
    h: f64,
) -> Vec3 {
    let [normal, x, y] = contact.impulse;
    let (most, share) = (contact.friction * normal, h / (h + SETTLING_TIME));
    let mut pull = friction;
    if x * x + y * y < 0.999 * most * most {
        let slip = speeds(&problem.contact_terms[contact.terms.clone()], &problem.w);
        let force = |k: usize| tangents[k - 1] * ((contact.target[k] - slip[k]) / (contact.shear_give * h));
        pull = (force(1) + force(2)).clamp_length_max(most / h);
    }
    shear.clamp_length_max(most / h).lerp(pull, share)
}

/// How a body's surface runs, in world axes.
#[inline(always)]
fn running(body: &Body) -> Spatial {
    if body.surface.is_zero() { Spatial::ZERO } else { body.surface.rotated(body.pose.rotation) }
}

/// The upper triangle of `J Jᵀ`, row by row.
#[inline(always)]
fn responses(terms: &[Term<3>]) -> [f64; 6] {
    let mut sums = [wide::f64x2::ZERO; 6];
    for Term { j: [n, x, y], .. } in terms {
        let parts =
            [products(n, n), products(n, x), products(n, y), products(x, x), products(x, y), products(y, y)];
        (0..6).for_each(|k| sums[k] += parts[k]);
    }
    std::array::from_fn(|k| sums[k].to_array()[0] + sums[k].to_array()[1])
}

/// A soft surface's spring, shared between the points that touch.
fn shared(soft: Softness, pair: &Pair, slop: f64) -> Softness {
    let points = || pair.manifolds.iter().flat_map(Manifold::points);
    let level = points().map(|point| point.gap).fold(f64::INFINITY, f64::min).max(0.0) + 0.01 * slop;
    let count = points().filter(|point| point.gap <= level).count().max(1) as f64;
    Softness { stiffness: soft.stiffness / count, damping: soft.damping / count }
}

/// The acceleration of a point of a body's surface if no speed changed. Friction between faces allows for it, or a
/// box on a turntable would follow the tangent for each substep and creep outward.
#[inline]
fn curving(body: &Body, mover: &Mover, surface: Spatial, arm: Vec3) -> Vec3 {
    let spin = body.motion.angular;
    let own = if body.is_dynamic() { mover.curving.at(arm) } else { Vec3::ZERO };
    own + spin.cross(spin.cross(arm)) + surface.angular.cross(surface.at(arm))
}
