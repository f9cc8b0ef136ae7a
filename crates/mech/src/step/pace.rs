//! How long an island's substeps are.
//!
//! While its acceleration changes, an island takes substeps of `max_substep` or less, so a long scan is as accurate
//! as a short one. While it is steady, the rest of the step is tried in one stride, which stands only if the
//! acceleration turns out to have stayed the same.

use super::Island;
use crate::algebra::Spatial;
use crate::collide::SLOP;
use crate::model::Model;
use crate::shape::Convex;
use crate::state::{Body, Manifold, State};

/// Radians in a substep, for a jointed body and for a free one.
const LINK_TURN: f64 = 0.025;
const FREE_TURN: f64 = 0.1;
/// Radians by which its angular acceleration may bend that, `α h²`. The links of a whip zigzag faster than they turn.
const LINK_BEND: f64 = 1e-3;
/// Radians that a blow may add to that. About this share of the energy that it passes on is at stake.
const JOLT_TURN: f64 = 0.005;
/// In slops: how far the rim of a cylinder may rock in a substep, and times `max_substep` is divided for that.
const RIM_TURN: f64 = 3.0;
const RIM_FINEST: f64 = 4.0;
/// Times `max_substep` is divided at most.
const FINEST: f64 = 64.0;
/// In m/s over a step: a change of velocity that counts as none.
const STEADY: f64 = 5e-5;
/// The same for loose bodies on flat faces, whose strides are exact to second order.
const STEADY_SLIDING: f64 = 5e-4;
/// In m/s²: an acceleration that is rounding more than motion.
const FAINT: f64 = 2e-3;
/// In rad/s. What turns faster may be going round a curve, where it would creep outward at its new velocity.
const CIRCLING: f64 = 1e-3;

/// How many pieces of at most 1 make up `amount`. One that is over by rounding needs no more.
#[inline]
pub(crate) fn pieces(amount: f64) -> u32 {
    ((amount + 0.999) as u32).max(1)
}

/// The longest substep for which straight lines stand in well for the arcs that things move on.
pub(crate) fn longest_substep(model: &Model, state: &State, island: &Island) -> f64 {
    let mut rate = 0.0f64;
    for &id in &island.bodies {
        let body = state.body(id);
        let turning = match model.link_of(id).map(|link| &model.links[link]) {
            Some(link) if link.is_rotor => {
                body.sweep_speed / (model.form(body.form).radius * (4.0 * FREE_TURN))
            }
            None if model.joints_at(id).is_empty() => {
                body.sweep_speed / (model.form(body.form).radius * FREE_TURN)
            }
            link => {
                let square = body.motion.angular.length_squared() * (1.0 / (LINK_TURN * LINK_TURN))
                    + body.acceleration.angular.length() * (1.0 / LINK_BEND);
                // Errors add up along a chain.
                let links = link.map_or(1, |link| model.trees[link.tree as usize].links.len());
                square.sqrt() * (0.25 * links as f64).clamp(1.0, 2.0)
            }
        };
        rate = rate.max(turning);
    }
    for pair in island.pairs.iter().map(|&pair| &state.pairs[pair as usize]) {
        let (a, b) = (state.body(pair.a), state.body(pair.b));
        if let Some(manifold) = pair.manifolds.iter().find(|manifold| is_on_rim(model, [a, b], manifold)) {
            let slop = SLOP * model.form(a.form).size.min(model.form(b.form).size);
            let closing = (a.motion.linear - b.motion.linear).dot(manifold.normal).abs();
            let rocking = (closing + a.sweep_speed + b.sweep_speed) / (RIM_TURN * slop);
            rate = rate.max(rocking.min(RIM_FINEST / model.settings.max_substep));
        }
        if pair.manifolds.is_empty() || pair.manifolds.iter().any(|manifold| !manifold.is_flat) {
            let size = model.form(a.form).size.max(0.25 * model.form(a.form).radius);
            rate = rate.max(4.0 * (a.motion.linear - b.motion.linear).length() / size);
        }
    }
    for joint in island.joints.iter().map(|&joint| &model.joints[joint as usize]) {
        if let crate::JointKind::Pin { length } = joint.def.kind {
            rate = rate.max(state.body(joint.def.body).motion.linear.length() / length / LINK_TURN);
        }
    }
    (1.0 / rate).max(model.settings.max_substep / FINEST)
}

/// The length at which to try a substep again, if a blow in it has changed a joint's speed by so great a `jolt` that
/// the joint would turn too far. [`longest_substep`] knew only the speeds from before.
#[inline]
pub(super) fn after_jolt(model: &Model, jolt: f64, h: f64) -> Option<f64> {
    (jolt * h > 2.0 * JOLT_TURN)
        .then(|| (JOLT_TURN / jolt).max(model.settings.max_substep / FINEST))
        .filter(|&shorter| 2.0 * shorter < h)
}

/// Whether the end of a cylinder lies nearly flat on something. As it rocks, its lowest point runs round the rim,
/// and sinks in between the points of the manifold.
#[inline]
fn is_on_rim(model: &Model, bodies: [&Body; 2], manifold: &Manifold) -> bool {
    let is_round = |side: usize| {
        matches!(
            model.form(bodies[side].form).pieces[manifold.pieces[side] as usize].convex,
            Convex::Cylinder { .. }
        )
    };
    manifold.count >= 3 && (is_round(0) || is_round(1))
}

/// Whether a free body that ends a substep of `h` with the motion `new` is as steady as a stride needs. A loose
/// body may keep up an acceleration along a straight line; a jointed one must have none.
#[inline]
pub(super) fn is_steady(model: &Model, body: &Body, new: Spatial, h: f64, may_accelerate: bool) -> bool {
    let steady = if may_accelerate { STEADY_SLIDING } else { STEADY };
    let (change, allowed) = (new - body.motion, steady * h / model.settings.step);
    let expected = if may_accelerate { body.acceleration.linear * h } else { crate::Vec3::ZERO };
    let radius = model.form(body.form).radius;
    (change.linear - expected).length_squared() <= allowed * allowed + 4e-4 * expected.length_squared()
        && change.angular.length_squared() * radius * radius <= allowed * allowed
}

/// Whether a steady body is to move at its mean velocity. Rows count on the new one, so a body that hardly
/// accelerates keeps to that, or it would rock more with each stride.
#[inline]
pub(super) fn moves_at_mean(model: &Model, body: &Body, new: Spatial, h: f64) -> bool {
    let least = FAINT * h;
    model.settings.substeps_per_contact.is_some()
        || new.linear.distance_squared(body.motion.linear) > least * least
        || new.angular.length_squared() > CIRCLING * CIRCLING
}

/// Whether the coordinates of a tree are as steady as a stride needs.
#[inline]
pub(super) fn are_steady(model: &Model, changes: &[f64], h: f64) -> bool {
    changes.iter().all(|change| change.abs() <= STEADY * h / model.settings.step)
}
