//! Finds where bodies touch.

mod boxes;
mod broad;
mod convex;
mod patch;
mod seam;
mod solid;

pub(crate) use broad::Broad;
use parry3d_f64::bounding_volume::BoundingVolume;
use patch::{Axis, Patch};
pub(crate) use patch::{Outlook, cut};
use solid::Solid;

use crate::algebra::{Pose, Vec3, drifted};
use crate::compliant;
use crate::model::{Form, Model};
use crate::shape::Piece;
use crate::state::{Activity, Body, Manifold, Pair, Point};

/// An overlap of this share of the smaller body's size counts as level.
pub(crate) const SLOP: f64 = 1e-3;

/// So many pieces are quicker to try one by one than through their tree.
const FEW_PIECES: usize = 4;

/// Where a body is `elapsed` into the step. An island moves its own bodies; guided ones move when the step ends.
#[inline]
pub(crate) fn pose_at(body: &Body, elapsed: f64) -> Pose {
    if elapsed > 0.0 && body.activity == Activity::Guided {
        drifted(&body.pose, body.motion, elapsed)
    } else {
        body.pose
    }
}

impl Outlook {
    /// For the next `time` seconds of the step.
    #[inline(always)]
    pub fn of(model: &Model, a: &Body, b: &Body, time: f64) -> Outlook {
        let outlook = Outlook {
            travel: (a.motion.linear - b.motion.linear) * time,
            sweep: (a.sweep_speed + b.sweep_speed) * time,
            turns: [a, b].map(|body| body.motion.angular * (model.form(body.form).radius * time)),
            reach: (a.reach + b.reach) * (time / model.settings.step),
            slop: SLOP * model.form(a.form).size.min(model.form(b.form).size),
        };
        let radius = model.form(a.form).radius;
        if !a.is_heaped || b.sweep_speed == 0.0 || model.form(b.form).radius < 3.0 * radius {
            return outlook;
        }
        // Seen from a large drum, the parts that go round with it hardly move. Their course in it bends by its turn.
        let (turn, offset) = (b.motion.angular * time, a.pose.translation - b.pose.translation);
        let travel = outlook.travel - turn.cross(offset);
        let lever = radius + travel.length() + b.sweep_speed * time;
        let sweep = a.sweep_speed * time + turn.length() * lever;
        Outlook { travel, sweep, turns: [outlook.turns[0], turn * lever], ..outlook }
    }
}

impl Pair {
    /// Whether its slot is free.
    #[inline]
    pub(crate) fn is_dropped(&self) -> bool {
        self.a == self.b
    }

    /// A gap that they have at least, worked out from how they have moved since they were last looked at.
    #[inline]
    pub(crate) fn least_gap(&self, a: &Body, b: &Body) -> f64 {
        self.clearance + self.axis.dot(a.pose.translation - b.pose.translation) - a.swept - b.swept
    }
}

/// Makes manifolds.
#[derive(Default)]
pub(crate) struct Narrow {
    patch: Patch,
    candidates: Vec<[u32; 2]>,
    fresh: Vec<Manifold>,
}

impl Narrow {
    /// Renews the manifolds of a pair `elapsed` into the step, and says whether the bodies may touch.
    pub fn update(
        &mut self,
        model: &Model,
        bodies: &[Body],
        pair: &mut Pair,
        elapsed: f64,
        outlook: &Outlook,
    ) -> bool {
        let (a, b) = (&bodies[pair.a.index()], &bodies[pair.b.index()]);
        let (form_a, form_b) = (model.form(a.form), model.form(b.form));
        let (pose_a, pose_b) = (pose_at(a, elapsed), pose_at(b, elapsed));
        let offset = pose_a.translation - pose_b.translation;
        (pair.seen, pair.made_at) = ((offset, pose_a.rotation, pose_b.rotation), offset);
        // Everything is worked out about the centre of `a`, so points come out as arms.
        let poses = [Pose::from_rotation(pose_a.rotation), Pose::from_parts(-offset, pose_b.rotation)];
        let ([piece_a], [piece_b]) = (&form_a.pieces[..], &form_b.pieces[..]) else {
            return self.update_compound(model, [form_a, form_b], &poses, pair, outlook);
        };
        if !form_a.def.colliders[0].meets(&form_b.def.colliders[0]) {
            pair.clearance = f64::MAX;
            return false;
        }
        let axis =
            self.collide([piece_a, piece_b], &poses, outlook, pair.manifolds.first().and_then(bearing));
        // A guided body counts its turning at the end of the step, so before then the bound would not be safe.
        if elapsed == 0.0 {
            (pair.axis, pair.clearance) =
                (axis.normal, axis.gap - axis.normal.dot(offset) + a.swept + b.swept);
        }
        if pair.manifolds.is_empty() && !self.patch.points.is_empty() {
            pair.manifolds.reserve_exact(1);
            pair.manifolds.push(Manifold::default());
        }
        if let Some(manifold) = pair.manifolds.first_mut() {
            renew(model, manifold, &self.patch);
            if manifold.count == 0 && manifold.normal_impulse == 0.0 {
                pair.manifolds.clear();
            }
        }
        axis.gap <= outlook.margin(axis.normal)
    }

    #[inline(always)]
    fn collide(
        &mut self,
        pieces: [&Piece; 2],
        poses: &[Pose; 2],
        outlook: &Outlook,
        bearing: Option<Vec3>,
    ) -> Axis {
        let (a, b) = (solid(pieces[0], &poses[0]), solid(pieces[1], &poses[1]));
        let Some((point, face)) = bearing.and_then(|normal| convex::rolling_point(&a, &b, normal)) else {
            return self.collide_anyhow(&{ a }, &{ b }, outlook, bearing);
        };
        self.patch.start(face.normal, true);
        if face.gap <= outlook.margin(face.normal) {
            self.patch.points.push((point, face.gap));
        }
        face
    }

    #[inline(never)]
    fn collide_anyhow(&mut self, a: &Solid, b: &Solid, outlook: &Outlook, bearing: Option<Vec3>) -> Axis {
        let axis = convex::collide(a, b, outlook, bearing.is_some(), &mut self.patch);
        if bearing.is_none_or(|normal| normal.dot(self.patch.normal) < 0.9999) {
            seam::take_ramp(a, b, outlook, &mut self.patch);
        }
        self.patch.reduce(outlook.slop);
        axis
    }

    fn update_compound(
        &mut self,
        model: &Model,
        forms: [&Form; 2],
        poses: &[Pose; 2],
        pair: &mut Pair,
        outlook: &Outlook,
    ) -> bool {
        self.find_candidates(
            forms,
            poses,
            outlook.margin(Vec3::ZERO) + outlook.travel.length(),
            &pair.manifolds,
        );
        let known = pair.manifolds.iter().map(|manifold| manifold.pieces);
        if !known.clone().eq(self.candidates.iter().copied()) {
            self.candidates.extend(known);
            self.candidates.sort_unstable();
            self.candidates.dedup();
        }
        let (mut may_touch, mut next) = (false, 0);
        for index in 0..self.candidates.len() {
            let pieces = self.candidates[index];
            let earlier = pair.manifolds.get_mut(next).filter(|manifold| manifold.pieces == pieces);
            next += usize::from(earlier.is_some());
            let both = [0, 1].map(|side| &forms[side].pieces[pieces[side] as usize]);
            let axis = self.collide(both, poses, outlook, earlier.as_deref().and_then(bearing));
            may_touch |= axis.gap <= outlook.margin(axis.normal);
            if let Some(manifold) = earlier {
                renew(model, manifold, &self.patch);
            } else if !self.patch.points.is_empty() {
                self.fresh.push(Manifold { pieces, ..Manifold::default() });
                self.fresh.last_mut().into_iter().for_each(|manifold| renew(model, manifold, &self.patch));
            }
        }
        pair.manifolds.retain(|manifold| manifold.count > 0 || manifold.normal_impulse > 0.0);
        if !self.fresh.is_empty() {
            pair.manifolds.append(&mut self.fresh);
            pair.manifolds.sort_unstable_by_key(|manifold| manifold.pieces);
        }
        may_touch
    }

    /// The pieces whose boxes come within `distance` of each other. Those that are `known` may be among them.
    #[inline(always)]
    fn find_candidates(&mut self, forms: [&Form; 2], poses: &[Pose; 2], distance: f64, known: &[Manifold]) {
        // Parry panics on a margin that is not a number, and the end of the step names the body.
        let distance = distance.max(0.0);
        self.candidates.clear();
        let a_in_b = poses[1].inv_mul(&poses[0]);
        let is_few = forms[0].pieces.len() <= FEW_PIECES;
        let mut try_piece = |first: u32| {
            if is_few && forms[1].pieces.len() == 1 && known.iter().any(|it| it.pieces[0] == first) {
                return self.candidates.push([first, 0]);
            }
            let around = forms[0].pieces[first as usize].bounds(&a_in_b).loosened(distance);
            forms[1].pieces_within(&around, |second| {
                if forms[0].collider_of(first).meets(forms[1].collider_of(second)) {
                    self.candidates.push([first, second]);
                }
            });
        };
        if is_few {
            (0..forms[0].pieces.len() as u32).for_each(try_piece);
        } else {
            let around = forms[1].bounds_at(&a_in_b.inverse()).loosened(distance);
            forms[0].pieces_within(&around, &mut try_piece);
        }
    }

    /// Whether pieces with these labels overlap or touch, whatever kind their bodies are.
    pub fn overlap(&mut self, model: &Model, bodies: [&Body; 2], parts: [Option<u32>; 2]) -> bool {
        let (forms, poses) = (bodies.map(|body| model.form(body.form)), bodies.map(|body| body.pose));
        let outlook = Outlook::of(model, bodies[0], bodies[1], 0.0);
        if poses[0].translation.distance(poses[1].translation)
            > forms[0].radius + forms[1].radius + outlook.slop
        {
            return false;
        }
        self.find_candidates(forms, &poses, outlook.slop, &[]);
        (0..self.candidates.len()).any(|index| {
            let pieces = self.candidates[index];
            let both = [0, 1].map(|side| &forms[side].pieces[pieces[side] as usize]);
            (0..2)
                .all(|side| parts[side].is_none_or(|part| forms[side].collider_of(pieces[side]).part == part))
                && self.collide(both, &poses, &outlook, Some(Vec3::ZERO)).gap <= 0.01 * outlook.slop
        })
    }
}

impl Form {
    /// Visits the pieces that may overlap a box given in the frame of the centre of mass.
    pub fn pieces_within(&self, region: &crate::Aabb, mut visit: impl FnMut(u32)) {
        match &self.tree {
            Some(tree) => tree.intersect_aabb(region).for_each(visit),
            None if !self.pieces.is_empty() && self.bounds.intersects(region) => visit(0),
            None => {}
        }
    }
}

/// The normal across which it bore a force just now, if it did.
#[inline]
fn bearing(manifold: &Manifold) -> Option<Vec3> {
    manifold.is_loaded().then_some(manifold.normal)
}

#[inline(always)]
fn solid<'a>(piece: &'a Piece, body: &Pose) -> Solid<'a> {
    let (axes, at) = piece.placed(body);
    Solid { convex: &piece.convex, border: piece.border, axes, at }
}

/// Gives a manifold new points. Each old point hands its force to the nearest new one, for the solver to start from.
/// A spring hands on its energy, to one that touches, wherever the normal has turned.
#[inline(always)]
fn renew(model: &Model, manifold: &mut Manifold, patch: &Patch) {
    if let (&[(arm, gap)], 1, true) = (&patch.points[..], manifold.count, manifold.normal == patch.normal)
        && manifold.slots[0].force > 0.0
    {
        // A wheel or a ball on a face.
        (manifold.slots[0].arm, manifold.slots[0].gap, manifold.is_flat) = (arm, gap, patch.is_flat);
        return;
    }
    let mut points = [Point::default(); 4];
    for (point, &(arm, gap)) in points.iter_mut().zip(&patch.points) {
        (point.arm, point.gap) = (arm, gap);
    }
    let (count, are_springs) = (patch.points.len(), model.settings.substeps_per_contact.is_some());
    if count > 0 && (are_springs || manifold.normal.dot(patch.normal) > 0.8) {
        let widest = if are_springs { patch.least_gap().max(0.0) } else { f64::INFINITY };
        for old in manifold.points().iter().filter(|old| old.force > 0.0) {
            let mut nearest = (f64::INFINITY, 0);
            for (index, point) in points[..count].iter().enumerate().filter(|(_, point)| point.gap <= widest)
            {
                let distance = point.arm.distance_squared(old.arm);
                nearest = if distance < nearest.0 { (distance, index) } else { nearest };
            }
            let heir = &mut points[nearest.1];
            heir.force = match are_springs && heir.force > 0.0 {
                true => compliant::merged_force(heir.force, old.force),
                false => heir.force + old.force,
            };
            heir.friction += old.friction;
            heir.shear += old.shear;
            heir.landing = heir.landing.max(old.landing);
        }
    }
    if !points.iter().any(|point| point.force > 0.0) {
        manifold.twist = 0.0;
    }
    if count > 0 {
        (manifold.normal, manifold.is_flat) = (patch.normal, patch.is_flat);
    }
    (manifold.slots, manifold.count) = (points, count as u8);
}
