//! Which vessel is below each nozzle.

use twinstep_mech::parry::partitioning::{Bvh, BvhBuildStrategy};
use twinstep_mech::{Aabb, BodyId, Pose, Vec3};

use super::pouring::{Mouth, Nozzle, Vessel};
use crate::state::State;

/// A vessel below a nozzle.
#[derive(Clone, Copy)]
pub(super) struct Catch {
    /// The heights at which the stream enters it, and of its floor.
    pub rim: f64,
    pub floor: f64,
    pub mouth: Mouth,
    pub holder: Holder,
}

#[derive(Clone, Copy)]
pub(super) enum Holder {
    Tank(usize),
    Part { container: usize, serial: u32, body: Option<BodyId> },
}

pub(super) struct Lookout {
    /// The nozzles as seen from above, so that a vessel need not try them all.
    plan: Bvh,
    /// For each nozzle, the highest of the tanks that stand still.
    standing: Vec<Option<Catch>>,
}

impl Lookout {
    pub fn new(nozzles: &[Nozzle], vessels: &[Vessel]) -> Lookout {
        let tips = nozzles.iter().map(|nozzle| from_above(nozzle.pos, 0.0)).enumerate();
        let lookout = Lookout { plan: Bvh::from_iter(BvhBuildStrategy::Binned, tips), standing: vec![] };
        let mut standing = vec![None; nozzles.len()];
        for vessel in vessels.iter().filter(|vessel| vessel.body.is_none()) {
            let frame = Pose::from_translation(vessel.floor);
            lookout.offer(nozzles, &mut standing, vessel.mouth, frame, Holder::Tank(vessel.node));
        }
        Lookout { standing, ..lookout }
    }

    /// Finds the highest vessel below each nozzle.
    pub fn look_down(&self, model: &crate::Model, state: &State, catches: &mut Vec<Option<Catch>>) {
        let own = &model.process;
        catches.clone_from(&self.standing);
        for vessel in own.vessels.iter().filter(|vessel| vessel.body.is_some()) {
            self.offer(
                &own.nozzles,
                catches,
                vessel.mouth,
                vessel.frame(model, state),
                Holder::Tank(vessel.node),
            );
        }
        for (container, kind) in own.containers.iter().enumerate() {
            for (serial, frame, body) in model.mechanics.parts_of(&state.mechanics, kind.source) {
                let holder = Holder::Part { container, serial, body };
                self.offer(&own.nozzles, catches, kind.mouth, frame * kind.floor, holder);
            }
        }
    }

    /// Gives a vessel the stream of each nozzle above it that has no higher one.
    fn offer(
        &self,
        nozzles: &[Nozzle],
        catches: &mut [Option<Catch>],
        mouth: Mouth,
        frame: Pose,
        holder: Holder,
    ) {
        for nozzle in self.plan.intersect_aabb(&from_above(mouth.rim(&frame), mouth.radius())) {
            let highest = &mut catches[nozzle as usize];
            if let Some(rim) = mouth.catches(&frame, nozzles[nozzle as usize].pos)
                && highest.is_none_or(|highest| rim >= highest.rim)
            {
                *highest = Some(Catch { rim, floor: frame.translation.y, mouth, holder });
            }
        }
    }
}

/// A box around a circle, with a margin for rounding.
fn from_above(middle: Vec3, radius: f64) -> Aabb {
    Aabb::from_half_extents(middle.with_y(0.0), Vec3::splat(radius + 1e-6))
}
