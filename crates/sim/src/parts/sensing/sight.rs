//! What lies in front of a sensor. It never sees the body that it is mounted on.

use twinstep_base::Time;
use twinstep_mech::{Aabb, BodyId, Hit, Pose, Vec3};

use super::cone::{Cone, Target};
use crate::electronics::{Mount, World};
use crate::mechanics::Placement;

/// What moves less than this in a step cannot cross a beam unseen.
const LEAST_TRAIL: f64 = 0.002;

#[derive(Clone, Copy)]
pub(crate) struct Beam {
    pub cone: Cone,
    pub range: f64,
    /// One over the cosine of the steepest incidence at which a face is seen.
    pub slant: f64,
    /// What is thinner than this across the beam is not seen.
    pub thinnest: f64,
}

pub(crate) struct Sight<'a, 'b> {
    world: &'a World<'b>,
    placement: Placement,
    own: Option<BodyId>,
}

/// A distance, and the label of the collider there.
type Sighting = (f64, u32);

impl<'a, 'b> Sight<'a, 'b> {
    pub fn from(mount: Mount, world: &'a World<'b>) -> Self {
        Sight { world, placement: world.placement(mount), own: world.body(mount) }
    }

    /// A field of the zone that the sensor is in.
    pub fn field(&self, name: &str) -> Option<f64> {
        self.world.model.mechanics.zones.field(name, self.placement.frame.translation)
    }

    /// A `surface` field of the collider with this label.
    pub fn surface(&self, part: u32, name: &str) -> Option<f64> {
        self.world.model.mechanics.surface(part, name)
    }

    /// From `origin` along the unit vector `direction`, both in the sensor's frame.
    pub fn ray(&self, origin: Vec3, direction: Vec3, range: f64) -> Option<Hit> {
        let frame = self.placement.frame;
        cast(self.world, (frame * origin, frame.rotation * direction, range), |body| Some(body) != self.own)
    }

    /// The nearest thing that is in the beam.
    pub fn nearest(&self, beam: &Beam) -> Option<Sighting> {
        self.search(beam, 0.0, |target, _, range| beam.meets(&target, range))
    }

    /// The nearest thing that went right through the beam during the last step.
    pub fn passed(&self, beam: &Beam, now: Time) -> Option<Sighting> {
        let (model, state) = (&self.world.model.mechanics.engine, &self.world.mechanics.engine);
        let speeds =
            state.moving().iter().map(|&id| state.body(id)).map(|body| body.motion.linear.length_squared());
        let fastest = speeds.fold(0.0, f64::max).sqrt() + self.placement.motion.linear.length();
        let longest = fastest * model.settings.step;
        let between = |target: Target, trail: Vec3, range| {
            let before = Target { pose: Pose::from_translation(trail) * target.pose, ..target };
            let swept =
                (trail.length() > LEAST_TRAIL).then(|| beam.meets(&Target { trail, ..target }, range))??;
            [target, before].iter().all(|end| beam.meets(end, beam.range).is_none()).then_some(swept)
        };
        (longest > LEAST_TRAIL && self.world.is_due && now > Time::ZERO)
            .then(|| self.search(beam, longest, between))?
    }

    /// Asks `distance` of each piece within `margin` of the beam, given its trail and the range that is left.
    fn search(
        &self,
        beam: &Beam,
        margin: f64,
        distance: impl Fn(Target, Vec3, f64) -> Option<f64>,
    ) -> Option<Sighting> {
        let (mechanics, state) = (&self.world.model.mechanics, &self.world.mechanics.engine);
        let (frame, inward) = (self.placement.frame, self.placement.frame.inverse());
        let corner = |sign: f64| {
            let along = |axis: Vec3| {
                (frame * beam.cone.furthest(beam.range, inward.rotation * axis * sign)).dot(axis)
            };
            Vec3::from_array(Vec3::AXES.map(along)) + sign * margin
        };
        let (region, mut nearest) = (Aabb::new(corner(-1.0), corner(1.0)), None::<Sighting>);
        let visit = |id: BodyId| {
            let body = state.body(id);
            let form = mechanics.engine.form(body.form);
            let pose = inward * body.pose;
            if Some(id) == self.own
                || !beam.cone.may_reach(pose.translation, form.radius + margin, beam.range)
            {
                return;
            }
            let trail = inward.rotation
                * (self.placement.motion.linear - body.motion.linear)
                * mechanics.engine.settings.step;
            form.pieces_within(&region.transform_by(&body.pose.inverse()), |index| {
                let piece = &form.pieces[index as usize];
                let target = Target { piece, pose: pose * piece.pose, trail: Vec3::ZERO };
                let found = distance(target, trail, nearest.map_or(beam.range, |nearest| nearest.0));
                if let Some(found) = found.filter(|&found| nearest.is_none_or(|nearest| found < nearest.0)) {
                    nearest = Some((found, form.collider_of(index).part));
                }
            });
        };
        self.world.scratch.borrow_mut().engine(mechanics).bodies_in(&mechanics.engine, state, &region, visit);
        nearest
    }
}

impl Beam {
    fn meets(&self, target: &Target, range: f64) -> Option<f64> {
        let is_seen = [Vec3::Y, Vec3::Z].into_iter().all(|across| target.width(across) >= self.thinnest);
        is_seen.then(|| self.cone.reach(target, range, self.slant))?
    }
}

/// In the world's frame: an origin, a unit direction and a length.
pub(super) fn cast(world: &World, ray: (Vec3, Vec3, f64), counts: impl Fn(BodyId) -> bool) -> Option<Hit> {
    let mechanics = &world.model.mechanics;
    world.scratch.borrow_mut().engine(mechanics).cast_ray(
        &mechanics.engine,
        &world.mechanics.engine,
        ray,
        |body, _| counts(body),
    )
}
