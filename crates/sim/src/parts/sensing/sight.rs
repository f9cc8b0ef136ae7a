//! What lies in front of a sensor. It never sees the body that it is mounted on.

use std::cell::Cell;

use twinstep_base::Time;
use twinstep_mech::{Aabb, BodyId, Convex, Hit, Passage, Piece, Pose, Swept, Vec3};

use super::cone::Cone;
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

/// A distance, and the label of the collider or the cloth there.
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
    pub fn ray(&self, origin: Vec3, direction: Vec3, range: f64) -> Option<Sighting> {
        let frame = self.placement.frame;
        cast(self.world, (frame * origin, frame.rotation * direction, range), |body| Some(body) != self.own)
    }

    /// The nearest thing that is in the beam.
    pub fn nearest(&self, beam: &Beam) -> Option<Sighting> {
        self.search(beam, 0.0, |piece, passage, range| beam.meets(&passage.at(piece, 0.0), range))
    }

    /// The nearest thing that went right through the beam during the last step.
    pub fn passed(&self, beam: &Beam, now: Time) -> Option<Sighting> {
        let (mechanics, state) = (&self.world.model.mechanics, &*self.world.mechanics);
        let fastest = self.world.fastest.get_or_init(|| {
            let bodies = state.engine.moving().iter().map(|&id| state.engine.body(id));
            let speeds = bodies.map(|body| body.motion.speed_within(mechanics.engine.form(body.form).radius));
            speeds.chain(mechanics.sensed_cloths(state).map(|(.., now)| now.speed())).fold(0.0, f64::max)
        });
        let longest = (fastest + self.placement.motion.linear.length()) * mechanics.engine.settings.step;
        let between = |piece: &Piece, passage: &Passage, range| {
            let is_missed = |back| beam.meets(&passage.at(piece, back), beam.range).is_none();
            let has_moved = passage.travel.linear.length() + passage.swing() > LEAST_TRAIL;
            (has_moved && is_missed(0.0))
                .then(|| passage.find(piece, &|swept| beam.meets(swept, range)))?
                .filter(|_| is_missed(1.0))
        };
        (longest > LEAST_TRAIL && self.world.is_due && now > Time::ZERO)
            .then(|| self.search(beam, longest, between))?
    }

    /// Asks `distance` of each piece within `margin` of the beam, given its passage in the sensor's frame and the range
    /// that is left.
    fn search(
        &self,
        beam: &Beam,
        margin: f64,
        distance: impl Fn(&Piece, &Passage, f64) -> Option<f64>,
    ) -> Option<Sighting> {
        let (mechanics, state) = (&self.world.model.mechanics, &self.world.mechanics.engine);
        let (frame, inward) = (self.placement.frame, self.placement.frame.inverse());
        let corner = |sign: f64, frame: &Pose| {
            let along = |axis: Vec3| {
                (frame * beam.cone.furthest(beam.range, frame.inverse_transform_vector(axis * sign)))
                    .dot(axis)
            };
            Vec3::from_array(Vec3::AXES.map(along)) + sign * margin
        };
        let region_in = |frame: &Pose| Aabb::new(corner(-1.0, frame), corner(1.0, frame));
        let (region, nearest) = (region_in(&frame), Cell::new(None::<Sighting>));
        let (time, range) = (mechanics.last_step(self.world.mechanics), || {
            nearest.get().map_or(beam.range, |nearest| nearest.0)
        });
        let own_travel = self.placement.motion.linear * time;
        let try_piece = |piece: &Piece, passage: &Passage, label: u32| {
            let found = distance(piece, passage, range());
            if let Some(found) = found.filter(|&found| nearest.get().is_none_or(|nearest| found < nearest.0))
            {
                nearest.set(Some((found, label)));
            }
        };
        let visit = |id: BodyId| {
            let body = state.body(id);
            let form = mechanics.engine.form(body.form);
            if Some(id) == self.own
                || !beam.cone.may_reach(inward * body.pose.translation, form.radius + margin, beam.range)
            {
                return;
            }
            let passage = mechanics
                .passage(self.world.mechanics, id, form, body.pose, body.motion)
                .seen_from(&inward, own_travel);
            form.pieces_within(&region.transform_by(&body.pose.inverse()), |index| {
                try_piece(&form.pieces[index as usize], &passage, form.collider_of(index).part);
            });
        };
        self.world.scratch.borrow_mut().engine(mechanics).bodies_in(&mechanics.engine, state, &region, visit);
        for (label, cloth, now) in mechanics.sensed_cloths(self.world.mechanics) {
            now.facets_in(cloth, (&frame, &region_in(&Pose::IDENTITY)), time, &mut |piece, passage| {
                if beam.cone.may_reach(inward * passage.pose.translation, passage.radius + margin, range()) {
                    try_piece(piece, &passage.seen_from(&inward, own_travel), label);
                }
            });
        }
        nearest.get()
    }
}

impl Beam {
    fn meets(&self, target: &Swept, mut range: f64) -> Option<f64> {
        // The rim of a triangle is no edge to answer from: the next one carries the face on.
        if let (&Convex::Triangle([a, b, c]), None, true) =
            (&target.piece.convex, target.before, self.slant.is_finite())
        {
            let normal = target.pose.rotation * (b - a).cross(c - a).normalize_or_zero();
            range = range.min(normal.dot(target.pose * a).abs() * self.slant);
        }
        let is_seen = [Vec3::Y, Vec3::Z].into_iter().all(|across| target.width(across) >= self.thinnest);
        is_seen.then(|| {
            self.cone.reach(target, range, self.slant).filter(|&distance| distance <= range + 1e-6)
        })?
    }
}

/// In the world's frame: an origin, a unit direction and a length.
pub(super) fn cast(
    world: &World,
    ray: (Vec3, Vec3, f64),
    counts: impl Fn(BodyId) -> bool,
) -> Option<Sighting> {
    let mut first = cast_at_bodies(world, ray, counts).map(|hit| (hit.distance, hit.part));
    for (label, cloth, now) in world.model.mechanics.sensed_cloths(world.mechanics) {
        let hit = now.cast_ray(cloth, (ray.0, ray.1, first.map_or(ray.2, |first| first.0)));
        first = hit.map(|distance| (distance, label)).or(first);
    }
    first
}

pub(super) fn cast_at_bodies(
    world: &World,
    ray: (Vec3, Vec3, f64),
    counts: impl Fn(BodyId) -> bool,
) -> Option<Hit> {
    let mechanics = &world.model.mechanics;
    world.scratch.borrow_mut().engine(mechanics).cast_ray(
        &mechanics.engine,
        &world.mechanics.engine,
        ray,
        |body, _| counts(body),
    )
}
