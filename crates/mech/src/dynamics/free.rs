//! A body with six degrees of freedom of its own.

use super::Mover;
use crate::algebra::{Mat3, Spatial, Vec3, drifted, into_axes};
use crate::model::Form;
use crate::state::Body;

/// Over `h`, `dv/dt = a - c v` gives `v₁ = kept v₀ + gain a`. This form is right to second order, is stable for
/// any `c`, and settles at exactly `a / c`.
#[inline]
pub(super) fn decay(rate: f64, h: f64) -> (f64, f64) {
    if rate == 0.0 {
        return (1.0, h);
    }
    let x = rate * h;
    let kept = 1.0 / (1.0 + x + 0.5 * x * x);
    (kept, h * (1.0 + 0.5 * x) * kept)
}

/// The moments of inertia that a substep uses.
///
/// Tension `T` at arm `l` resists turning like a spring `T l`, and on a light link of a loaded chain that spring
/// is too stiff for the substep. Raising the link's inertia to `h² T l` slows only that shiver.
#[inline]
pub(super) fn steadied_moments(body: &Body, h: f64) -> Vec3 {
    body.moments.max(Vec3::splat(h * h * body.tension))
}

/// The added inertia turns at the body's smoothed spin, so it damps the shiver too. This is its impulse.
#[inline(always)]
pub(super) fn steadying(body: &Body, h: f64) -> Vec3 {
    let added = steadied_moments(body, h) - body.moments;
    if added == Vec3::ZERO {
        return added;
    }
    body.pose.rotation * (added * body.pose.inverse_transform_vector(body.sway - body.motion.angular))
}

/// The motion after `h` under gravity, damping and outside loads.
#[inline]
fn free_motion(body: &Body, form: &Form, gravity: Vec3, h: f64) -> Spatial {
    let (kept, gain) = decay(form.def.linear_damping, h);
    let mut linear = body.motion.linear * kept + gravity * (form.def.gravity_scale * gain);
    let (kept, turn_gain) = decay(form.def.angular_damping, h);
    let mut angular = body.motion.angular * kept;
    if !body.applied.is_zero() {
        linear += body.applied.linear * (gain / body.mass);
        angular += spin_up(body) * turn_gain;
    }
    Spatial { angular: angular + precession(body, h), linear }
}

/// The angular acceleration that outside loads give it.
#[inline]
pub(crate) fn spin_up(body: &Body) -> Vec3 {
    body.pose.rotation * (body.pose.inverse_transform_vector(body.applied.angular) / body.moments)
}

/// The change of spin by Euler's equation, `I ω' = I ω × ω`. The implicit midpoint rule keeps both the energy and
/// the size of the angular momentum.
#[inline]
fn precession(body: &Body, h: f64) -> Vec3 {
    let inertia = body.moments;
    if body.motion.angular == Vec3::ZERO || inertia.max_element() - inertia.min_element() < 1e-9 * inertia.x {
        return Vec3::ZERO;
    }
    let spin = body.pose.inverse_transform_vector(body.motion.angular);
    let rates = Vec3::new(inertia.y - inertia.z, inertia.z - inertia.x, inertia.x - inertia.y) * h / inertia;
    let mut change = Vec3::ZERO;
    for _ in 0..4 {
        let middle = spin + 0.5 * change;
        change = rates * Vec3::new(middle.y * middle.z, middle.z * middle.x, middle.x * middle.y);
    }
    // The iteration diverges only beyond two radians a substep, where the energy is all that can be kept.
    let (before, after) = ((inertia * spin).dot(spin), (inertia * (spin + change)).dot(spin + change));
    let change = if (after - before).abs() < 0.01 * before { change } else { Vec3::ZERO };
    body.pose.rotation * change
}

/// Readies a body for the solver.
#[inline]
pub(crate) fn prepare(body: &Body, form: &Form, gravity: Vec3, h: f64, mover: &mut Mover) {
    let (axes, ease) =
        (Mat3::from_quat(body.pose.rotation), steadied_moments(body, h).map(|i| 1.0 / i.sqrt()));
    mover.ease = 1.0 / body.mass.sqrt();
    mover.turn_ease = Mat3::from_cols(axes.x_axis * ease.x, axes.y_axis * ease.y, axes.z_axis * ease.z);
    mover.free = free_motion(body, form, gravity, h);
    if body.tension > 0.0 {
        mover.free.angular += mover.turn_ease * into_axes(&mover.turn_ease, steadying(body, h));
    }
    (mover.curving, mover.impulse, mover.tension) = (Spatial::ZERO, Spatial::ZERO, 0.0);
}

/// `u_free + L⁻ᵀ w`.
#[inline]
pub(crate) fn solved_motion(mover: &Mover, w: &[f64; 6]) -> Spatial {
    let change = Spatial {
        linear: Vec3::new(w[0], w[1], w[2]) * mover.ease,
        angular: mover.turn_ease * Vec3::new(w[3], w[4], w[5]),
    };
    mover.free + change
}

/// Moves a body for `h` and leaves it with the motion `new`. If its acceleration was steady all the while, it
/// moves at the mean of its old and new motion, which is exact; otherwise at the new, which is what rows assume.
#[inline]
pub(crate) fn advance(body: &mut Body, form: &Form, new: Spatial, h: f64, is_steady: bool) {
    let mean = if is_steady { (body.motion + new) * 0.5 } else { new };
    body.swept += form.sweep_speed(&body.pose, &mean) * h;
    let pose = drifted(&body.pose, mean, h);
    body.acceleration = (new - body.motion) * (1.0 / h);
    // Euler's equation is in the body's axes, so its result turns with them.
    let is_carried = is_steady && new.angular != body.motion.angular;
    let spin = if is_carried {
        pose.rotation * body.pose.inverse_transform_vector(new.angular)
    } else {
        new.angular
    };
    (body.pose, body.motion) = (pose, Spatial { angular: spin, linear: new.linear });
}

/// A whole step of a body that touches nothing.
pub(crate) fn fly(body: &mut Body, form: &Form, gravity: Vec3, step: f64) {
    let is_uneven = body.moments.max_element() - body.moments.min_element() >= 1e-9 * body.moments.x;
    let turn = if is_uneven { body.motion.angular.length() / 0.02 } else { 0.0 };
    let rate = turn.max(form.def.linear_damping.max(form.def.angular_damping) / 0.01);
    let count = (rate * step).clamp(0.0, 255.0) as u32 + 1;
    let h = step / f64::from(count);
    for _ in 0..count {
        advance(body, form, free_motion(body, form, gravity, h), h, true);
    }
    (body.tension, body.is_calm) = (0.0, true);
}
