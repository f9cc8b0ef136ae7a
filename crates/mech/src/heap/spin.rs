//! A heap that turns as a whole, in a tub or on a turntable, is solved in axes that turn with it.
//!
//! Its contacts stay as they are for several substeps. In fixed axes they would lag behind the parts, and drag on
//! them. In turning axes they are right, and each velocity `v` changes by `-Ω × v` instead.

use crate::BodyId;
use crate::algebra::{Mat3, Spatial, Vec3};
use crate::state::State;

/// The share of the parts' energy, about their common centre, that must be that of turning together.
const COHERENCE: f64 = 0.5;
/// In rad/s. The drag at this spin is below what single precision shows.
const SLOWEST: f64 = 1e-3;

/// How some parts turn together.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spin {
    /// `Ω`, which is zero unless they do.
    pub rate: Vec3,
    /// The acceleration that keeps a typical one on its circle.
    pub inward: f64,
}

impl Spin {
    /// The spin of a rigid body with their angular momentum.
    pub fn of(state: &State, parts: impl Iterator<Item = BodyId>) -> Spin {
        let mut parts = parts.map(|id| state.body(id)).peekable();
        let Some(first) = parts.peek() else { return Spin::default() };
        let (origin, carried) = (first.pose.translation, first.motion.linear);
        let (mut mass, mut own, mut energy) = (0.0, 0.0, 0.0);
        let (mut moment, mut spread, mut momentum) = (Vec3::ZERO, Mat3::ZERO, Spatial::ZERO);
        for body in parts {
            let (arm, velocity) = (body.pose.translation - origin, body.motion.linear - carried);
            let (spin, inertia) = (body.motion.angular, body.moments.element_sum() * (1.0 / 3.0));
            (mass, own, moment) = (mass + body.mass, own + inertia, moment + arm * body.mass);
            spread += outer(arm, arm * body.mass);
            momentum += Spatial::force_at(velocity * body.mass, arm) + Spatial::angular(spin * inertia);
            energy += body.mass * velocity.length_squared() + inertia * spin.length_squared();
        }
        let (spread, momentum) = (spread - outer(moment, moment / mass), momentum.load_about(moment / mass));
        let trace = spread.diagonal().element_sum();
        let rate = (Mat3::IDENTITY * (trace + own) - spread).inverse() * momentum.angular;
        let (turning, all) = (rate.dot(momentum.angular), energy - momentum.linear.length_squared() / mass);
        match turning > COHERENCE * all && rate.length_squared() > SLOWEST * SLOWEST {
            true => Spin { rate, inward: rate.length() * (turning / mass).sqrt() },
            false => Spin::default(),
        }
    }
}

pub(super) fn outer(a: Vec3, b: Vec3) -> Mat3 {
    Mat3::from_cols(a * b.x, a * b.y, a * b.z)
}
