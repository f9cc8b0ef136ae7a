//! What other bodies do for one that a cloth pushes.

use smallvec::SmallVec;

use crate::algebra::{Spatial, Vec3};
use crate::response::Response;
use crate::{BodyId, State};

/// Of the mobility at a point of contact, less than this share is only rounding.
const DEPENDENT: f64 = 1e-6;

/// The loads that a body's seat takes, each with the motion that it would cause, scaled to do unit work on it.
#[derive(Default)]
pub struct Seat(SmallVec<[(Spatial, Spatial); 3]>);

impl Seat {
    /// The points at which something fixed bears it.
    pub fn of(world: &State, id: BodyId, response: &Response) -> Seat {
        let mut seat = Seat::default();
        for pair in world
            .pairs_of(id)
            .filter(|pair| !world.body(if pair.a == id { pair.b } else { pair.a }).is_dynamic())
        {
            let offset = if pair.a == id { Vec3::ZERO } else { pair.seen.0 };
            for manifold in &pair.manifolds {
                for point in manifold.points().iter().filter(|point| point.force > 0.0) {
                    let whole = Spatial::force_at(manifold.normal, point.arm + offset);
                    let load = seat.beyond(whole);
                    let work = response.to(load).dot(load);
                    if work > DEPENDENT * response.to(whole).dot(whole) {
                        seat.0.push((load, response.to(load) * (1.0 / work)));
                    }
                }
            }
        }
        seat
    }

    /// What is left of a load to move the body.
    #[inline]
    pub fn beyond(&self, load: Spatial) -> Spatial {
        self.0.iter().fold(load, |left, &(taken, motion)| left - taken * motion.dot(left))
    }
}

/// The normal impulses on a body over the last step and those of friction, each where its points last bore a load.
pub fn support(world: &State, id: BodyId) -> [Spatial; 2] {
    let mut support = [Spatial::ZERO; 2];
    for pair in world.pairs_of(id) {
        for manifold in pair.manifolds.iter().filter(|manifold| manifold.normal_impulse > 0.0) {
            let weighed = manifold.points().iter().map(|point| (point.arm, point.force + 1e-9));
            let (moment, total) =
                weighed.fold((Vec3::ZERO, 1e-100), |sum, (arm, force)| (sum.0 + arm * force, sum.1 + force));
            let normal = manifold.normal * manifold.normal_impulse;
            for (sum, impulse) in support.iter_mut().zip([normal, manifold.impulse - normal]) {
                let load = Spatial::force_at(impulse, moment / total);
                *sum += if pair.a == id { load } else { -load.load_about(-pair.seen.0) };
            }
        }
    }
    support
}
