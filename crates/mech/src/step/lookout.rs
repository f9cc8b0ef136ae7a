//! Looks at the pairs of some bodies, and finds whom they wake or strike. No pair sees what another has found.

use rayon::prelude::*;

use super::Crew;
use crate::BodyId;
use crate::collide::{Narrow, Outlook, SLOP};
use crate::heap::HEAP_REUSE;
use crate::model::Model;
use crate::rows::Law;
use crate::state::{Activity, Body, Manifold, Pair, State};

/// Threads go through all pairs, this many at a time, for at least `MANY` bodies and one in `SPARSEST`.
const HANDFUL: usize = 256;
const MANY: usize = 128;
const SPARSEST: usize = 16;
/// In slops: how far a part of a heap may run into another that stops dead.
const HARMLESS: f64 = 100.0;

/// A pair that may touch, and how far its blow may throw each of its bodies.
pub(super) type Finding = (u32, [f64; 2]);

#[derive(Default)]
pub(super) struct Lookouts {
    own: Lookout,
    /// One for each handful.
    others: Vec<Lookout>,
    is_chosen: Vec<bool>,
    /// For each pair that this step has looked at: its bodies if it is live, or else one body twice. Islands are
    /// found on one thread, to which this is far quicker to fetch than the pairs that others have written.
    pub links: Vec<[BodyId; 2]>,
}

#[derive(Default)]
struct Lookout {
    narrow: Narrow,
    findings: Vec<Finding>,
}

impl Lookouts {
    /// Leaves what it finds for [`Lookouts::next_finding`].
    #[inline]
    pub fn look(&mut self, model: &Model, state: &mut State, chosen: &[BodyId], crew: Crew) {
        let State { bodies, pairs, counts, .. } = state;
        self.links.resize(pairs.len(), Default::default());
        if crew.size() > 1 && chosen.len() >= MANY.max(bodies.len() / SPARSEST) {
            return self.look_together(model, state, chosen);
        }
        // In their own order, pairs are far quicker to fetch.
        if chosen.len() >= MANY.max(bodies.len() / 2) {
            self.choose(bodies.len(), chosen);
            return self.own.look_through(
                model,
                bodies,
                &self.is_chosen,
                (0, pairs, &mut self.links),
                counts.steps,
            );
        }
        for &index in chosen.iter().flat_map(|id| &bodies[id.index()].pairs) {
            let pair = &mut pairs[index as usize];
            self.own.look_at(model, bodies, index, pair, counts.steps);
            self.links[index as usize] = link(pair);
        }
        self.own.findings.sort_unstable_by_key(|finding| finding.0);
    }

    fn choose(&mut self, count: usize, chosen: &[BodyId]) {
        self.is_chosen.clear();
        self.is_chosen.resize(count, false);
        chosen.iter().for_each(|id| self.is_chosen[id.index()] = true);
    }

    fn look_together(&mut self, model: &Model, state: &mut State, chosen: &[BodyId]) {
        self.choose(state.bodies.len(), chosen);
        self.others.resize_with(state.pairs.len().div_ceil(HANDFUL), Lookout::default);
        let handfuls = state.pairs.par_chunks_mut(HANDFUL).zip(self.links.par_chunks_mut(HANDFUL));
        let handfuls = handfuls.zip(&mut self.others).enumerate();
        handfuls.with_max_len(1).for_each(|(handful, ((pairs, links), lookout))| {
            let stretch = (handful * HANDFUL, pairs, links);
            lookout.look_through(model, &state.bodies, &self.is_chosen, stretch, state.counts.steps);
        });
        self.others.iter_mut().for_each(|other| self.own.findings.append(&mut other.findings));
    }

    /// From the last pair to the first.
    #[inline]
    pub fn next_finding(&mut self) -> Option<Finding> {
        self.own.findings.pop()
    }
}

impl Lookout {
    /// At those of a stretch of pairs, from the `first` on, that have a chosen body.
    fn look_through(
        &mut self,
        model: &Model,
        bodies: &[Body],
        is_chosen: &[bool],
        (first, pairs, links): (usize, &mut [Pair], &mut [[BodyId; 2]]),
        step: u64,
    ) {
        for ((index, pair), own) in (first as u32..).zip(pairs).zip(links) {
            if !pair.is_dropped() && (is_chosen[pair.a.index()] || is_chosen[pair.b.index()]) {
                self.look_at(model, bodies, index, pair, step);
                *own = link(pair);
            }
        }
    }

    #[inline]
    fn look_at(&mut self, model: &Model, bodies: &[Body], index: u32, pair: &mut Pair, step: u64) {
        if pair.surveyed == step {
            return;
        }
        let was_live = pair.is_live && (pair.surveyed == 0 || pair.surveyed + 1 == step);
        (pair.surveyed, pair.lease, pair.is_live) = (step, 0, false);
        let (a, b) = (&bodies[pair.a.index()], &bodies[pair.b.index()]);
        let is_heaped = (a.is_heaped || !a.is_dynamic()) && (b.is_heaped || !b.is_dynamic());
        let may_serve = is_heaped && was_live && !pair.manifolds.is_empty();
        if may_serve && pair.follow(model, [a, b], 0.0, model.settings.step) {
            pair.manifolds.iter_mut().for_each(Manifold::clear_impulse);
            pair.is_live = true;
            if a.activity == Activity::Asleep || b.activity == Activity::Asleep {
                self.findings.push((index, [0.0; 2]));
            }
            return;
        }
        let mut outlook = Outlook::of(model, a, b, model.settings.step);
        if a.is_heaped || b.is_heaped {
            outlook.reach += pile_up(model, pair, a, b, &outlook);
        }
        if pair.least_gap(a, b) > outlook.margin(pair.axis) {
            pair.manifolds.clear();
        } else {
            outlook.reach += if is_heaped { HEAP_REUSE * outlook.slop } else { 0.0 };
            pair.manifolds.iter_mut().for_each(Manifold::clear_impulse);
            pair.is_live = self.narrow.update(model, bodies, pair, 0.0, &outlook);
        }
        if pair.is_live {
            let shocks = shocks(model, pair, a, b, &outlook);
            let is_news =
                |body: &Body, shock| body.activity == Activity::Asleep || shakes(model, body, shock);
            if is_news(a, shocks[0]) || is_news(b, shocks[1]) {
                self.findings.push((index, shocks));
            }
        }
    }
}

#[inline]
fn link(pair: &Pair) -> [BodyId; 2] {
    [pair.a, if pair.is_live { pair.b } else { pair.a }]
}

/// In a heap, no blow is passed on from part to part. But of two that fly in line, the first may stop at any time.
#[inline]
fn pile_up(model: &Model, pair: &Pair, a: &Body, b: &Body, outlook: &Outlook) -> f64 {
    let (first, second) = (a.motion.linear.dot(pair.axis), b.motion.linear.dot(pair.axis));
    let shared = if first * second > 0.0 { first.abs().min(second.abs()) } else { 0.0 };
    (shared * model.settings.step - HARMLESS * outlook.slop).max(0.0)
}

/// Of a blow between the two, or of one that either passes on.
#[inline]
fn shocks(model: &Model, pair: &Pair, a: &Body, b: &Body, outlook: &Outlook) -> [f64; 2] {
    let (mut blow, mut gap) = (0.0f64, f64::INFINITY);
    let relative = a.motion - b.motion.motion_at(pair.seen.0);
    for manifold in &pair.manifolds {
        for point in manifold.points() {
            let closing =
                (-relative.at(point.arm).dot(manifold.normal)).max(point.landing) * model.settings.step;
            if closing > point.gap.max(outlook.slop) {
                blow = blow.max(closing * (1.0 + Law::of(model, a, b, manifold).restitution));
            }
            gap = gap.min(point.gap.max(0.0));
        }
    }
    let share = |mine: &Body, theirs: &Body| match theirs.is_dynamic() {
        true => (2.0 * theirs.mass / (mine.mass + theirs.mass)).min(1.0),
        false => 1.0,
    };
    if a.is_heaped || b.is_heaped {
        // To follow every blow through a heap would take longer than to solve it. Its parts mostly move on together.
        let pushed = [share(a, b), share(b, a)].map(|share| 0.5 * share * blow);
        return pushed.map(|shock| (shock - HARMLESS * outlook.slop).max(0.0));
    }
    [(blow * share(a, b)).max(b.shock - gap), (blow * share(b, a)).max(a.shock - gap)]
}

/// Whether a shock is so much more than the body expects that its pairs must be looked at again.
#[inline]
pub(super) fn shakes(model: &Model, body: &Body, shock: f64) -> bool {
    shock > 1.5 * body.shock && body.is_dynamic() && shock > SLOP * model.form(body.form).size
}
