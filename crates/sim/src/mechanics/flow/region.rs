//! Zones and beams, and which bodies are in them.

use twinstep_base::Diagnostic;
use twinstep_mech::parry::bounding_volume::BoundingVolume;
use twinstep_mech::parry::query::{self, Ray, RayCast};
use twinstep_mech::parry::shape::Cuboid;
use twinstep_mech::{Aabb, BodyId, BodyKind, Convex, Piece, Pose, Start, Vec3};
use twinstep_transport::Watch;

use super::parts::Moving;
use crate::load::Loader;
use crate::mechanics::shapes::pose;
use crate::mechanics::spec::{Id, vector};
use crate::mechanics::{BodyRef, Model, Scratch, State};
use crate::scene::{Angle, Length};
use crate::yaml::Spanned;

/// A zone reaches no further, so that `1e300` can stand for "everywhere".
const FURTHEST: f64 = 1e12;
/// A new part may overlap another by this share of its size.
const SQUEEZE: f64 = 1e-4;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Extent {
    /// A box in the frame of `pose`.
    Zone {
        pose: Pose,
        inside: Aabb,
    },
    Beam(Vec3, Vec3),
}

pub(crate) struct Region {
    pub extent: Extent,
    pub(super) bounds: Aabb,
    /// Under `transport`.
    pub(super) watch: Option<Watch>,
}

impl Region {
    pub fn zone(
        name: &Id,
        min: Spanned<[Length; 3]>,
        max: Spanned<[Length; 3]>,
        rot: Option<[Angle; 3]>,
        loader: &mut Loader,
    ) -> Region {
        let [low, high] = [min, max]
            .map(|corner| vector(corner.value).clamp(Vec3::splat(-FURTHEST), Vec3::splat(FURTHEST)));
        if low.cmpgt(high).any() {
            let problem = Diagnostic::error(format!("the zone of `{name}` is inside out")).at(max.span);
            loader.report(problem.help("no part of `max` may be below `min`"));
        }
        let (inside, turn) = (Aabb::new(low, high), pose(None, rot).rotation);
        let pose = Pose::from_parts(inside.center() - turn * inside.center(), turn);
        Region { extent: Extent::Zone { pose, inside }, bounds: inside.transform_by(&pose), watch: None }
    }

    pub fn beam(from: Vec3, to: Vec3) -> Region {
        Region { extent: Extent::Beam(from, to), bounds: Aabb::from_points([from, to]), watch: None }
    }

    pub(super) fn around(boxes: impl Iterator<Item = Aabb>) -> Region {
        let bounds = boxes.reduce(|all, one| all.merged(&one)).unwrap_or(Aabb::new(Vec3::ZERO, Vec3::ZERO));
        Region { extent: Extent::Zone { pose: Pose::IDENTITY, inside: bounds }, bounds, watch: None }
    }

    /// In order, the slots of the bodies nearby that are not static and for which `counts` holds.
    #[inline]
    fn search<'a>(
        &self,
        model: &Model,
        state: &State,
        scratch: &'a mut Scratch,
        counts: impl Fn(u32) -> bool,
    ) -> &'a [u32] {
        let mut found = std::mem::take(&mut scratch.flow.found);
        found.clear();
        let transport = model.flow.transport.as_ref();
        if transport.is_none_or(|transport| transport.has_machinery) {
            let near = scratch.engine(model).bodies_near(&state.engine, &self.bounds);
            let can_move =
                |id: &BodyId| model.engine.form(state.engine.body(*id).form).def.kind != BodyKind::Static;
            let is_engines = |id: &BodyId| transport.is_none_or(|transport| transport.is_machinery(*id));
            found.extend(near.filter(can_move).filter(is_engines).map(|id| id.0));
        }
        if let (Some(line), Some(watch)) = (&state.flow.line, &self.watch) {
            line.visit(watch, |slot| found.push(slot));
        }
        if found.len() > 1 {
            found.sort_unstable();
            found.dedup();
        }
        found.retain(|&slot| counts(slot));
        scratch.flow.found = found;
        &scratch.flow.found
    }

    /// What a sensor sees: the parts whose centres are in a zone, or all that broke a beam in the last step.
    #[inline]
    pub fn seen<'a>(
        &self,
        only: Option<BodyRef>,
        model: &Model,
        state: &State,
        scratch: &'a mut Scratch,
    ) -> &'a [u32] {
        let sees = |slot: u32| match self.extent {
            Extent::Zone { pose, inside } => {
                let centre = match only {
                    Some(body) => model.placement(state, body).frame.translation,
                    None if state.flow.parts.get(slot).is_none() => return false,
                    None => model.moving(state, slot).centre_of_mass(),
                };
                inside.contains_local_point(pose.inverse_transform_point(centre))
            }
            Extent::Beam(from, to) => {
                let Moving { form, pose, motion } = model.moving(state, slot);
                let passage = model.passage(state, BodyId(slot), form, pose, motion);
                form.has_crossed(&passage, [from, to], |label| only.is_none_or(|body| body.0 == label))
            }
        };
        let Some(body) = only else { return self.search(model, state, scratch, sees) };
        let (found, slot) = (&mut scratch.flow.found, model.body(body).engine.0);
        found.clear();
        found.extend((model.is_present(state, body) && sees(slot)).then_some(slot));
        found
    }

    /// The parts whose centres were in a zone at some time in the last step.
    #[inline]
    pub(super) fn passed<'a>(&self, model: &Model, state: &State, scratch: &'a mut Scratch) -> &'a [u32] {
        self.search(model, state, scratch, |slot| {
            let (Extent::Zone { pose, inside }, Some(_)) = (self.extent, state.flow.parts.get(slot)) else {
                return false;
            };
            let part = model.moving(state, slot);
            let back = Ray::new(part.centre_of_mass(), -part.motion.linear);
            let before = back.point_at(model.last_step(state));
            let swept = Aabb::new(back.origin.min(before), back.origin.max(before));
            self.bounds.intersects(&swept) && inside.intersects_ray(&pose, &back, model.last_step(state))
        })
    }

    /// Whether a new part would be inside a body that can move.
    pub(super) fn is_blocked(
        &self,
        start: &Start,
        model: &Model,
        state: &State,
        scratch: &mut Scratch,
    ) -> bool {
        let form = model.engine.form(start.form);
        let pose = start.pose * form.origin.inverse();
        let room =
            form.bounds_at(&pose).tightened(SQUEEZE * form.bounds_at(&pose).half_extents().min_element());
        let is_in_the_way = |slot: u32| {
            let other = model.moving(state, slot);
            let pairs =
                (0..form.pieces.len()).flat_map(|a| (0..other.form.pieces.len()).map(move |b| (a, b)));
            let overlap = |(a, b): (usize, usize)| {
                let (own, its) = (&form.pieces[a], &other.form.pieces[b]);
                form.collider_of(a as u32).meets(other.form.collider_of(b as u32))
                    && its.bounds(&other.pose).intersects(&room)
                    && is_inside([own, its], [pose * own.pose, other.pose * its.pose], SQUEEZE * form.size)
            };
            pairs.into_iter().any(overlap)
        };
        !self.search(model, state, scratch, is_in_the_way).is_empty()
    }
}

fn is_inside([own, its]: [&Piece; 2], poses: [Pose; 2], depth: f64) -> bool {
    its.as_parry(|other| match own.convex {
        // This is far cheaper than finding the depth.
        Convex::Box(half) => {
            let core = Cuboid::new((half - depth).max(0.5 * half));
            query::intersection_test(&poses[0], &core, &poses[1], other).is_ok_and(|test| test.intersecting)
        }
        _ => {
            let contact = own.as_parry(|own| query::contact(&poses[0], own, &poses[1], other, 0.0));
            contact.is_ok_and(|contact| contact.is_some_and(|contact| contact.dist < -depth))
        }
    })
}
