//! Which islands are heaps.

use super::Plan;
use crate::BodyId;
use crate::model::Model;
use crate::state::State;
use crate::step::Island;

/// In m/s: how fast a body's rim must go round a level axis for it to count as tumbling.
const TUMBLING: f64 = 0.1;
/// A body with this many dynamic neighbours is in a crowd, though it may not touch them yet.
const CROWD: usize = 4;
/// Above this, a tidy block of bodies is too much for the exact solver.
const MOST_EXACT: usize = 200;
/// Up to `MOST_EXACT` bodies whose masses differ by more than this are solved exactly.
const MOST_UNEVEN: f64 = 30.0;

/// For an island that is a heap, or `None` if it is to be solved exactly. Marks its bodies.
pub(crate) fn plan(model: &Model, state: &mut State, island: &Island) -> Option<Plan> {
    let plan = (is_heap(model, state, island) && !needs_exactness(model, state, island))
        .then(|| Plan::of(model, state, parts(model, state, island)));
    for &id in &island.bodies {
        let is_slack = plan.is_some() && (island.is_loose() || !state.is_jointed(model, id));
        let body = &mut state.bodies[id.index()];
        body.heap_load = if plan.is_some() { body.heap_load } else { 0.0 };
        (body.is_heaped, body.tension) = (plan.is_some(), if is_slack { 0.0 } else { body.tension });
    }
    plan
}

/// The bodies of an island that no joint holds.
fn parts<'a>(
    model: &'a Model,
    state: &'a State,
    island: &'a Island,
) -> impl Iterator<Item = BodyId> + Clone + 'a {
    island.bodies.iter().copied().filter(|&id| island.is_loose() || !state.is_jointed(model, id))
}

/// For an island that the exact solver could not solve. Many round parts that wedge each other, as cans between
/// guides do, are a heap from the next step on.
pub(crate) fn note_jam(model: &Model, state: &mut State, island: &Island) {
    let mut manifolds = island.pairs.iter().flat_map(|&pair| &state.pairs[pair as usize].manifolds);
    let is_large = parts(model, state, island).count() >= model.settings.heap_size;
    if is_large && manifolds.any(|manifold| manifold.is_loaded() && !manifold.is_flat) {
        island.bodies.iter().for_each(|id| state.bodies[id.index()].is_heaped = true);
    }
}

fn is_heap(model: &Model, state: &State, island: &Island) -> bool {
    if (!island.is_loose() && island.bodies.len() <= model.settings.heap_size)
        || model.settings.substeps_per_contact.is_some()
        || state.bodies.len() < model.settings.heap_size
    {
        return false;
    }
    let (size, up) = (parts(model, state, island).count(), state.gravity.normalize_or_zero());
    if !island.is_loose() && size < model.settings.heap_size {
        return false;
    }
    let neighbours =
        |id: BodyId| state.pairs_of(id).filter(|pair| state.body(pair.other(id)).is_dynamic()).count();
    // In the first step the list holds what is static too.
    let is_busy = state.listed.len() >= model.settings.heap_size && state.counts.steps > 1;
    let starts_one = |id: BodyId| {
        let body = state.body(id);
        let rim = body.motion.angular.reject_from_normalized(up) * model.form(body.form).radius;
        let is_large = size >= model.settings.heap_size;
        match body.is_heaped {
            true => is_large || neighbours(id) >= CROWD / 2,
            false => {
                rim.length_squared() > TUMBLING * TUMBLING
                    && (is_large || (is_busy && neighbours(id) >= CROWD))
            }
        }
    };
    let is_block = size > MOST_EXACT.max(model.settings.heap_size) && island.pairs.len() > 5 * size / 2;
    is_block || parts(model, state, island).any(starts_one)
}

fn needs_exactness(model: &Model, state: &State, island: &Island) -> bool {
    let is_soft = |&pair: &u32| {
        let pair = &state.pairs[pair as usize];
        [pair.a, pair.b].iter().any(|&id| model.form(state.body(id).form).is_soft)
    };
    let masses = || parts(model, state, island).map(|id| state.body(id).mass);
    let is_uneven = || masses().fold(0.0, f64::max) > MOST_UNEVEN * masses().fold(f64::INFINITY, f64::min);
    (island.bodies.len() <= MOST_EXACT && is_uneven())
        || (model.has_soft_forms && island.pairs.iter().any(is_soft))
}
