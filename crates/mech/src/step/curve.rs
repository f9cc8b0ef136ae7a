//! Sleep for a body that rides round a curved belt. It goes on along its circle until it nears an edge.

use twinstep_base::math;

use super::Island;
use crate::algebra::{Pose, Spatial, renormalised, rotation};
use crate::model::{BodyKind, Model, Sector};
use crate::state::{Activity, Body, Manifold, Pair, State};

/// In m/s: a slip that counts as none.
const STUCK: f64 = 1e-5;

/// Says whether the island has fallen asleep.
pub(super) fn consider(model: &Model, state: &mut State, island: &Island) -> bool {
    let (&[id], true) = (&island.bodies[..], island.is_loose()) else { return false };
    let is_loaded = |&index: &u32| state.pairs[index as usize].manifolds.iter().any(Manifold::is_loaded);
    let mut loaded = island.pairs.iter().copied().filter(is_loaded);
    let (Some(index), None) = (loaded.next(), loaded.next()) else { return false };
    let pair = &state.pairs[index as usize];
    let (rider, belt) = (state.body(id), state.body(pair.other(id)));
    let Some((motion, seconds)) = ride(model, pair, rider, belt) else { return false };
    let steps = seconds / model.settings.step;
    if steps < super::sleep::FEWEST_STEPS {
        return false;
    }
    state.pairs[index as usize].lease = state.counts.steps + steps.min(1e15) as u64;
    let rider = &mut state.bodies[id.index()];
    (rider.activity, rider.motion) = (Activity::Asleep, motion);
    true
}

/// The motion of the surface under a body that is stuck to a curve, and for how long the curve lasts.
fn ride(model: &Model, pair: &Pair, rider: &Body, belt: &Body) -> Option<(Spatial, f64)> {
    let (form, def) = (model.form(rider.form), &model.form(belt.form).def);
    let Sector { centre, radii, half_angle } = def.sector.filter(|_| def.kind == BodyKind::Static)?;
    let surface =
        belt.surface.rotated(belt.pose.rotation).motion_at(rider.pose.translation - belt.pose.translation);
    let (rate, slip) = (belt.surface.angular.y, rider.motion - surface);
    // A step's velocity is that of its chord, which is a little off the tangent.
    let chord = surface.angular.cross(surface.linear).length() * model.settings.step;
    let is_stuck = slip.angular.length() * form.radius <= STUCK && slip.linear.length() <= STUCK + chord;
    let is_level = surface.angular.cross(normal(pair)).length() <= 1e-6 * rate.abs();
    if rate == 0.0 || !is_stuck || !is_level || rider.applied != Spatial::ZERO {
        return None;
    }
    let (seen, middle) = (belt.pose.inv_mul(&rider.pose), -centre.with_y(0.0));
    let mut seconds = f64::INFINITY;
    for corner in form.bounds.vertices().map(|corner| (seen * corner - centre).with_y(0.0)) {
        let angle = math::atan2(middle.cross(corner).y, middle.dot(corner));
        if angle.abs() > half_angle || !(radii[0]..radii[1]).contains(&corner.length()) {
            return None;
        }
        seconds = seconds.min((half_angle.copysign(rate) - angle) / rate);
    }
    Some((surface, seconds))
}

fn normal(pair: &Pair) -> crate::Vec3 {
    pair.manifolds
        .iter()
        .find(|manifold| manifold.is_loaded())
        .map_or(crate::Vec3::Y, |manifold| manifold.normal)
}

/// Takes a sleeper one step round its circle.
#[inline]
pub(super) fn go_round(body: &mut Body, step: f64) {
    let turn = body.motion.angular * step;
    let half = rotation(0.5 * turn);
    let midway = half * body.motion.linear;
    let chord = midway * (step * (1.0 - turn.length_squared() / 24.0));
    body.pose =
        Pose::from_parts(body.pose.translation + chord, renormalised(half * half * body.pose.rotation));
    body.motion.linear = half * midway;
}
