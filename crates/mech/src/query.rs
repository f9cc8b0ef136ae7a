//! Questions about a world between steps: contacts, loads, rays and regions.

mod passage;

use parry3d_f64::bounding_volume::BoundingVolume;
use parry3d_f64::query::Ray;

pub use self::passage::{Passage, Swept};
use crate::algebra::{Aabb, Mat3, Vec3, into_axes};
use crate::collide::SLOP;
use crate::model::{Form, Model};
use crate::rows::Frames;
use crate::state::{Activity, Manifold, Pair, State};
use crate::step::Crew;
use crate::{BodyId, JointId, Scratch};

/// What passed between two bodies in the last step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Touch {
    /// They pressed on each other at some time in it, or lie against each other.
    pub is_touching: bool,
    pub normal_impulse: f64,
    /// On the body asked about, friction included.
    pub impulse: Vec3,
}

/// Where a ray meets a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub body: BodyId,
    /// The label of the collider.
    pub part: u32,
    pub distance: f64,
    pub normal: Vec3,
}

/// The labels of the colliders that start well inside each other, and how deep.
pub fn overlaps_at_start(model: &Model) -> Vec<([u32; 2], f64)> {
    let (mut state, mut scratch) = (State::new(model), Scratch::new(model));
    state.counts.steps = 1;
    scratch.survey.run(model, &mut state, &mut scratch.broad, &scratch.imposed, Crew::ALONE);
    let deepest = |pair: &Pair| {
        let forms = [pair.a, pair.b].map(|id| model.form(state.body(id).form));
        let gaps = pair
            .manifolds
            .iter()
            .flat_map(|manifold| manifold.points().iter().map(move |point| (manifold, point.gap)));
        let (manifold, gap) = gaps.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let colliders = [0, 1].map(|side| forms[side].collider_of(manifold.pieces[side]));
        let is_hard = colliders.iter().all(|collider| collider.material.soft.is_none());
        (is_hard && gap < -0.02 * forms[0].size.min(forms[1].size))
            .then(|| (colliders.map(|collider| collider.part), -gap))
    };
    state.pairs.iter().filter_map(deepest).collect()
}

impl State {
    /// The bodies that are near one, with their manifolds.
    pub fn pairs_of(&self, body: BodyId) -> impl Iterator<Item = &Pair> {
        self.body(body).pairs.iter().map(|&pair| &self.pairs[pair as usize])
    }

    /// The contact of `body` with the other body of a pair. `parts` narrows it to colliders with those labels.
    #[inline]
    pub fn touch_in(&self, model: &Model, pair: &Pair, body: BodyId, parts: [Option<u32>; 2]) -> Touch {
        let forms = [pair.a, pair.b].map(|id| model.form(self.body(id).form));
        let (parts, sign) = if pair.a == body { (parts, 1.0) } else { ([parts[1], parts[0]], -1.0) };
        let is_asked = |manifold: &&Manifold| {
            (0..2).all(|k| parts[k].is_none_or(|part| forms[k].collider_of(manifold.pieces[k]).part == part))
        };
        let closed = 0.01 * SLOP * forms[0].size.min(forms[1].size);
        pair.manifolds.iter().filter(is_asked).fold(Touch::default(), |sum, manifold| Touch {
            is_touching: sum.is_touching
                || manifold.normal_impulse > 0.0
                || manifold.points().iter().any(|point| point.gap <= closed),
            normal_impulse: sum.normal_impulse + manifold.normal_impulse,
            impulse: sum.impulse + manifold.impulse * sign,
        })
    }

    /// The same for two bodies. It is empty unless one is dynamic; see [`Scratch::overlap`] for the others.
    #[inline]
    pub fn touch(&self, model: &Model, a: BodyId, b: BodyId, parts: [Option<u32>; 2]) -> Touch {
        self.pair_of(a, b)
            .map_or(Touch::default(), |pair| self.touch_in(model, &self.pairs[pair as usize], a, parts))
    }

    /// The mean force of all contacts and ties on a body in the last step.
    pub fn outside_force(&self, model: &Model, body: BodyId) -> Vec3 {
        let contacts: Vec3 =
            self.pairs_of(body).map(|pair| self.touch_in(model, pair, body, [None; 2]).impulse).sum();
        let sign =
            |tie: &crate::Tie| f64::from(i8::from(tie.body == body) - i8::from(tie.body2 == Some(body)));
        let ties: Vec3 = self.ties.iter().flatten().map(|tie| tie.reaction.linear * sign(tie)).sum();
        contacts / model.settings.step + ties
    }

    /// Every point that bears a load: where it is, and the force on the pair's `a`.
    pub fn contact_points(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.pairs.iter().flat_map(move |pair| {
            pair.manifolds.iter().flat_map(move |manifold| {
                let loaded = manifold.points().iter().filter(|point| point.force > 0.0);
                let centre = self.body(pair.a).pose.translation;
                loaded.map(move |point| (centre + point.arm, manifold.normal * point.force + point.friction))
            })
        })
    }

    /// For a joint without one axis: the angle that it has turned through since the start and its spin, or the
    /// distance and the speed if it can slide. A pin's angle is from straight down.
    pub fn joint_travel(&self, model: &Model, joint: JointId) -> (f64, f64) {
        Frames::of_joint(model.joint(joint), &self.bodies, 0.0).travel(model.joint(joint))
    }

    /// How far a joint has come apart at its anchor.
    pub fn joint_error(&self, model: &Model, joint: JointId) -> f64 {
        Frames::of_joint(model.joint(joint), &self.bodies, 0.0).error(model.joint(joint))
    }
}

impl Form {
    /// Whether it lies across a line, or passed through it on its way. Only colliders whose labels `accept` lets
    /// count do.
    pub fn has_crossed(&self, passage: &Passage, line: [Vec3; 2], accept: impl Fn(u32) -> bool) -> bool {
        let axes = Mat3::from_quat(passage.pose.rotation);
        let [start, end] = line.map(|end| into_axes(&axes, end - passage.pose.translation));
        let (back, swing) = (into_axes(&axes, passage.travel.linear), passage.swing());
        let swept = Aabb::new(
            start.min(end) + back.min(Vec3::ZERO) - swing,
            start.max(end) + back.max(Vec3::ZERO) + swing,
        );
        if !self.bounds.intersects(&swept) {
            return false;
        }
        let ray = Ray::new(start, end - start);
        let has_swept = swing > 1e-9 || back.cross(end - start).length_squared() > 1e-18;
        let mut is_crossed = false;
        self.pieces_within(&swept, |index| {
            let piece = &self.pieces[index as usize];
            let meets = || {
                piece.as_parry(|shape| shape.intersects_ray(&piece.pose, &ray, 1.0))
                    || has_swept && passage.crosses(piece, line)
            };
            is_crossed = is_crossed || (accept(self.collider_of(index).part) && meets());
        });
        is_crossed
    }
}

impl Scratch {
    /// Every search goes through all bodies that have come, gone or jumped since the last step. Before many
    /// searches, this gives them their places if they are many too. It changes the state, though not its meaning.
    #[inline]
    pub fn place_newcomers(&mut self, model: &Model, state: &mut State) {
        if state.unplaced.len() > 32 {
            self.broad.follow(state);
            self.broad.place(model, state);
            self.broad.update_pairs(model, state);
        }
    }

    /// Visits, in order, each body whose box overlaps `region`.
    pub fn bodies_in(&mut self, model: &Model, state: &State, region: &Aabb, visit: impl FnMut(BodyId)) {
        self.broad.follow(state);
        let mut found: smallvec::SmallVec<[BodyId; 32]> = self.broad.near(state, region).collect();
        found.sort_unstable();
        found.dedup();
        let overlaps =
            |&id: &BodyId| model.form(state.body(id).form).bounds_at(&state.body(id).pose).intersects(region);
        found.into_iter().filter(overlaps).for_each(visit);
    }

    /// Whether two bodies of any kind overlap or touch as they stand.
    pub fn overlap(
        &mut self,
        model: &Model,
        state: &State,
        a: BodyId,
        b: BodyId,
        parts: [Option<u32>; 2],
    ) -> bool {
        self.work.narrow.overlap(model, [state.body(a), state.body(b)], parts)
    }

    /// Bodies that overlap `region` or did during the last step, and some that are only near it. They come in
    /// no order, and perhaps twice.
    #[inline]
    pub fn bodies_near<'a>(
        &'a mut self,
        state: &'a State,
        region: &'a Aabb,
    ) -> impl Iterator<Item = BodyId> + 'a {
        self.broad.follow(state);
        self.broad.near(state, region)
    }

    /// The first thing within `length` along the unit vector `direction`, of the parts that `accept` lets count.
    /// A ray that starts inside a body meets it at once.
    pub fn cast_ray(
        &mut self,
        model: &Model,
        state: &State,
        (origin, direction, length): (Vec3, Vec3, f64),
        accept: impl Fn(BodyId, u32) -> bool,
    ) -> Option<Hit> {
        self.broad.follow(state);
        let ray = Ray::new(origin, direction);
        let crossed = self.broad.tree().leaves(|node| node.cast_ray(&ray, length) <= length).map(BodyId);
        let present = crossed
            .chain(state.unplaced.iter().copied())
            .filter(|&id| state.body(id).activity != Activity::Removed);
        let mut first: Option<(Hit, u32)> = None;
        for body in present {
            let (pose, form) = (&state.body(body).pose, model.form(state.body(body).form));
            let local = ray.inverse_transform_by(pose);
            let try_piece = |index: u32| {
                let (piece, part) = (&form.pieces[index as usize], form.collider_of(index).part);
                let cast = || {
                    piece.as_parry(|shape| shape.cast_ray_and_get_normal(&piece.pose, &local, length, true))
                };
                if let Some(hit) = accept(body, part).then(cast).flatten()
                    && first.is_none_or(|(known, piece)| {
                        (hit.time_of_impact, body, index) < (known.distance, known.body, piece)
                    })
                {
                    first = Some((
                        Hit { body, part, distance: hit.time_of_impact, normal: pose.rotation * hit.normal },
                        index,
                    ));
                }
            };
            match &form.tree {
                Some(tree) => tree.leaves(|node| node.cast_ray(&local, length) <= length).for_each(try_piece),
                None => (0..form.pieces.len() as u32).for_each(try_piece),
            }
        }
        first.map(|(hit, _)| hit)
    }
}
