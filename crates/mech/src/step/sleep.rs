//! Stops solving an island whose forces are in balance: at rest, or riding at the speed of a belt or a lift.
//!
//! A sleeper keeps its velocity and its forces. Where it slides over a face, its contact has a lease, which runs out
//! before it reaches the edge.

use super::Island;
use crate::algebra::{Spatial, Vec3};
use crate::model::Model;
use crate::shape::Convex;
use crate::state::{Activity, Body, Dof, Manifold, Pair, State};

/// A speed in m/s that counts as none, and the seconds for which a body must keep within it.
#[derive(Clone, Copy)]
struct Stillness {
    speed: f64,
    time: f64,
}

/// Friction holds what rests on something. Nothing holds the rest, so a faint force must have time to show.
const RESTING: Stillness = Stillness { speed: 1e-5, time: 0.02 };
const UNSUPPORTED: Stillness = Stillness { speed: 1e-8, time: 0.05 };
const HEAPED: Stillness = Stillness { speed: 2e-3, time: 0.25 };
/// A shorter lease is not worth the work.
const FEWEST_STEPS: f64 = 3.0;

pub(super) fn consider(model: &Model, state: &mut State, island: &Island) {
    let step = model.settings.step;
    let is_held = island.is_loose() && !island.pairs.is_empty();
    let is_heap = state.body(island.bodies[0]).is_heaped;
    let still = if is_heap {
        HEAPED
    } else if is_held {
        RESTING
    } else {
        UNSUPPORTED
    };
    let mut shortest = f64::INFINITY;
    for &id in &island.bodies {
        let body = &mut state.bodies[id.index()];
        let change = Spatial { linear: body.motion.linear - body.steady, ..body.motion };
        if body.applied == Spatial::ZERO && change.speed_within(model.form(body.form).radius) <= still.speed {
            body.still_for += step;
        } else {
            (body.still_for, body.steady) = (0.0, body.motion.linear);
        }
        shortest = shortest.min(body.still_for);
    }
    if !model.settings.sleep || shortest < still.time.max(1.5 * step) || !is_left_alone(model, state, island)
    {
        return;
    }
    let Some(velocity) = shared_velocity(state, island, still.speed) else { return };
    for &index in &island.pairs {
        let pair = &state.pairs[index as usize];
        // Only a manifold makes a change of motion wake the sleeper, so only it can be trusted with a lease.
        let steps = if pair.manifolds.is_empty() { 0.0 } else { lease(model, state, pair, velocity) / step };
        if steps < FEWEST_STEPS && pair.manifolds.iter().any(Manifold::is_loaded) {
            return;
        }
        state.pairs[index as usize].lease = state.counts.steps + steps.clamp(0.0, 1e15) as u64;
    }
    for &id in &island.bodies {
        let body = &mut state.bodies[id.index()];
        (body.activity, body.motion, body.acceleration) =
            (Activity::Asleep, Spatial::linear(velocity), Spatial::ZERO);
        if let Some(link) = model.link_of(id).map(|link| &model.links[link]) {
            for dof in &mut state.dofs[model.trees[link.tree as usize].dofs.clone()][link.dofs.clone()] {
                *dof = Dof { position: dof.position, ..Dof::default() };
            }
        }
    }
    island.joints.iter().for_each(|&joint| state.joints[joint as usize].velocity = 0.0);
}

/// No drive asks for anything new, and nothing that it is joined to moves.
fn is_left_alone(model: &Model, state: &State, island: &Island) -> bool {
    let mut is_towed = false;
    for &id in &island.bodies {
        super::island::joined_to(model, state, id, |other| {
            is_towed |= !state.body(other).is_dynamic() && state.body(other).motion != Spatial::ZERO;
        });
    }
    !is_towed && island.joints.iter().all(|&joint| state.joints[joint as usize].drive.is_idle())
}

/// Zero, or exactly the velocity of a surface that the island touches, if all its bodies have that.
fn shared_velocity(state: &State, island: &Island, within: f64) -> Option<Vec3> {
    let first = state.body(island.bodies[0]).motion.linear;
    let pairs = island.pairs.iter().map(|&pair| &state.pairs[pair as usize]);
    let touched = pairs.filter(|pair| island.is_loose() && pair.manifolds.iter().any(Manifold::is_loaded));
    let supports =
        touched.flat_map(|pair| [pair.a, pair.b]).map(|id| state.body(id)).filter(|body| !body.is_dynamic());
    let surfaces = supports.map(|body| body.motion + body.surface.rotated(body.pose.rotation));
    let straight = surfaces.filter(|surface| surface.angular == Vec3::ZERO).map(|surface| surface.linear);
    let velocity = straight.chain([Vec3::ZERO]).find(|velocity| velocity.distance(first) <= within)?;
    island
        .bodies
        .iter()
        .all(|&id| state.body(id).motion.linear.distance(velocity) <= within)
        .then_some(velocity)
}

/// The seconds for which a contact stays as it is while the island moves at `velocity`.
fn lease(model: &Model, state: &State, pair: &Pair, velocity: Vec3) -> f64 {
    let (a, b) = (state.body(pair.a), state.body(pair.b));
    let motion = |body: &Body| if body.is_dynamic() { Spatial::linear(velocity) } else { body.motion };
    if motion(a).angular != Vec3::ZERO || motion(b).angular != Vec3::ZERO {
        return 0.0;
    }
    let sliding = motion(a).linear - motion(b).linear;
    if sliding == Vec3::ZERO {
        return f64::INFINITY;
    }
    let ([manifold], true) = (&pair.manifolds[..], model.form(a.form).tree.is_none()) else { return 0.0 };
    let piece = &model.form(b.form).pieces[manifold.pieces[1] as usize];
    let Convex::Box(half) = piece.convex else { return 0.0 };
    let face = b.pose * piece.pose;
    let (normal, sliding) =
        (face.inverse_transform_vector(manifold.normal), face.inverse_transform_vector(sliding));
    if normal.abs().max_element() < 1.0 - 1e-9 || model.form(b.form).tree.is_some() {
        return 0.0;
    }
    let rider = model.form(a.form).bounds_at(&face.inv_mul(&a.pose));
    let time_along = |axis: usize| match sliding[axis] {
        speed if speed.abs() < 1e-12 => f64::INFINITY,
        _ if normal[axis].abs() > 0.5 => 0.0,
        _ if rider.mins[axis] < -half[axis] || rider.maxs[axis] > half[axis] => 0.0,
        speed if speed > 0.0 => (half[axis] - rider.maxs[axis]) / speed,
        speed => (-half[axis] - rider.mins[axis]) / speed,
    };
    time_along(0).min(time_along(1)).min(time_along(2))
}
