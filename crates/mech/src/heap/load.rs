//! What a heap's contact can bear.
//!
//! It is a spring whose frequency is set by the substep, so a force `F` at a point that answers an impulse with the
//! speed `A` makes it give `F A h²`, over a constant. A part's load is the sum of its forces, over its mass and its
//! size, which is half its width.

use super::batch::STIFFNESS;
use crate::algebra::Vec3;
use crate::model::Model;
use crate::state::{Body, Pair, State};

/// The share of a part's size by which a point may give.
const MOST_SAG: f64 = 0.04;
/// The root mean square of the loads, times `h²`, at which the worst point of a heap gives a little more than that.
pub(super) const USUAL: f64 = 0.016 * STIFFNESS * STIFFNESS;
/// No point of a compact part answers more than this many times as readily as its centre.
const MOST_LEVERAGE: f64 = 16.0;
/// In seconds: how long a heap stays ready for a load that has gone.
const MEMORY: f64 = 0.15;

/// Whether the last forces of a pair would press it in by more than `times` the most, in substeps of `h`.
#[inline]
pub(super) fn is_too_great(model: &Model, state: &State, pair: &Pair, h: f64, times: f64) -> bool {
    let points = pair.manifolds.iter().flat_map(|it| it.points().iter().map(move |point| (point, it.normal)));
    points.filter(|(point, _)| point.force > 0.0).any(|(point, normal)| {
        let (a, b) = (state.body(pair.a), state.body(pair.b));
        let size = model.form(a.form).size.min(model.form(b.form).size);
        let most = times * MOST_SAG * STIFFNESS * STIFFNESS * size / (point.force * h * h);
        let ends =
            [(a, point.arm), (b, point.arm + pair.seen.0)].into_iter().filter(|end| end.0.is_dynamic());
        let linear: f64 = ends.clone().map(|(body, _)| 1.0 / body.mass).sum();
        linear * MOST_LEVERAGE > most
            && linear + ends.map(|(body, arm)| turning(body, arm.cross(normal))).sum::<f64>() > most
    })
}

fn turning(body: &Body, torque: Vec3) -> f64 {
    let own = body.pose.inverse_transform_vector(torque);
    own.dot(own / body.moments)
}

/// The load to be ready for, `time` after it was `before`. A small drop changes nothing, or a heap at rest would
/// shift with each change of its substep.
#[inline]
pub(super) fn remembered(before: f32, now: f64, time: f64) -> f32 {
    let now = now as f32;
    now.max(if now > 0.5 * before { before } else { before / (1.0 + time / MEMORY) as f32 })
}
