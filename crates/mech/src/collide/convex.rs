//! Chooses the normal between two convex pieces.
//!
//! Any direction gives a gap that is at most the distance, so candidates are simply compared by their gaps. Flat
//! faces are tried first, because they are exact and usually right. Parry's GJK supplies the rest.

use parry3d_f64::query::details::contact_support_map_support_map_with_params as nearest_points;
use parry3d_f64::query::gjk::{GJKResult, VoronoiSimplex};
use parry3d_f64::shape::SupportMap;
use smallvec::SmallVec;

use super::patch::{Axis, Outlook, Patch};
use super::seam::{Seam, seam};
use super::solid::Solid;
use crate::algebra::{Pose, Vec3, into_axes};
use crate::shape::Convex;

/// Fills `patch`, and returns the axis of the widest gap found. `is_loaded` says that they bore a force just now.
pub(super) fn collide(a: &Solid, b: &Solid, outlook: &Outlook, is_loaded: bool, patch: &mut Patch) -> Axis {
    if let (&Convex::Box(half_a), &Convex::Box(half_b)) = (a.convex, b.convex) {
        return super::boxes::collide((a, half_a), (b, half_b), outlook, is_loaded, patch);
    }
    patch.start(Vec3::ZERO, false);
    let is_apart = |axis: Axis| axis.gap > outlook.margin(axis.normal);
    let mut faces = SmallVec::<[Axis; 6]>::new();
    let mut best = [Axis::NONE; 2];
    let sides = [(b, a, 1.0), (a, b, -1.0)];
    for (best, (owner, other, sign)) in best.iter_mut().zip(sides) {
        owner.faces_toward(other.centre(), |normal| {
            faces.push(Axis::between(a, b, normal * sign));
            *best = best.or_wider(faces[faces.len() - 1]);
        });
        if is_apart(*best) || (is_loaded && lies_on_face(a, b, *best, sign, outlook, patch)) {
            return *best;
        }
    }
    let mut face = best[0].or_wider(best[1]);
    let lies_on = |axis: Axis, patch: &mut Patch| {
        let is_it = |side: usize| best[side].normal == axis.normal;
        (0..2).any(|side| is_it(side) && lies_on_face(a, b, axis, sides[side].2, outlook, patch))
    };
    match (!is_loaded).then(|| seam(&faces, outlook)) {
        Some(Some(Seam::Corner)) => return face,
        Some(Some(Seam::Along(axis))) if lies_on(axis, patch) => return face,
        Some(Some(Seam::Along(axis))) if axis.gap <= outlook.margin(axis.normal) => {
            patch.start(axis.normal, true);
            patch.clip(a, b, outlook);
            // With no points, they may be further apart than any face shows.
            if !patch.points.is_empty() {
                return face;
            }
        }
        Some(None) if lies_on(face, patch) => return face,
        _ => {}
    }

    let (nearest, witness) = nearest(a, b);
    if is_apart(nearest) {
        return nearest;
    }
    for (owner, sign) in [(b, 1.0), (a, -1.0)] {
        if let Convex::Hull(hull) = owner.convex {
            let normal = owner.axes * hull.face_toward(into_axes(&owner.axes, nearest.normal * sign)).0;
            faces.push(Axis::between(a, b, normal * sign));
            face = face.or_wider(faces[faces.len() - 1]);
        }
    }
    let widest = nearest.or_wider(face);
    if let Some(seam) = (!is_loaded).then(|| seam(&faces, outlook)).flatten() {
        if let Seam::Along(axis) = seam {
            patch.start(axis.normal, true);
            patch.clip(a, b, outlook);
        }
        return widest;
    }
    if face.gap > nearest.gap - 0.05 * outlook.slop {
        patch.start(face.normal, true);
        patch.clip(a, b, outlook);
        if patch.least_gap() < face.gap + outlook.slop {
            return widest;
        }
    }
    patch.start(widest.normal, false);
    patch.clip(a, b, outlook);
    if patch.least_gap() > widest.gap + 0.05 * outlook.slop {
        patch.points.push((witness, widest.gap));
    }
    widest
}

/// The one point at which a ball or a wheel that bore a force across `normal` just now still meets that face of a box.
#[inline(always)]
pub(super) fn rolling_point(a: &Solid, b: &Solid, normal: Vec3) -> Option<(Vec3, Axis)> {
    let &Convex::Box(half) = b.convex else { return None };
    let across = into_axes(&b.axes, normal);
    let up = across.abs().max_position();
    let normal = b.axes.col(up) * 1f64.copysign(across[up]);
    if across[up].abs() < 0.9999 || !a.touches_at_a_point(normal) {
        return None;
    }
    let deepest = a.support(-normal);
    // Deeper under the face than it is within the edges, it may be coming out of another.
    let beyond = into_axes(&b.axes, deepest - b.at).abs() - half;
    let gap = (deepest - b.at).dot(normal) - half[up];
    let (left, right) = (beyond[(up + 1) % 3], beyond[(up + 2) % 3]);
    (left.max(right) <= gap.min(0.0)).then_some((deepest, Axis { normal, gap }))
}

/// If the deepest point of one lies over a face of the other, no direction has a wider gap, and `patch` is filled.
/// `sign` is 1 for a face of `b` and -1 for one of `a`.
#[inline]
fn lies_on_face(a: &Solid, b: &Solid, face: Axis, sign: f64, outlook: &Outlook, patch: &mut Patch) -> bool {
    let (owner, other) = if sign > 0.0 { (b, a) } else { (a, b) };
    // A deep overlap across a thin or a round face may be a shallow one across its edge.
    if face.normal == Vec3::ZERO || (face.gap < -outlook.slop && !matches!(owner.convex, Convex::Box(_))) {
        return false;
    }
    let deepest = other.support(-face.normal * sign);
    if !owner.is_over_face(face.normal * sign, deepest) {
        return false;
    }
    patch.start(face.normal, true);
    if !other.touches_at_a_point(face.normal) {
        patch.clip(a, b, outlook);
    }
    if patch.least_gap() > face.gap + 0.05 * outlook.slop {
        patch.points.push((if sign > 0.0 { deepest } else { deepest + face.normal * face.gap }, face.gap));
    }
    true
}

/// The direction of least distance, and the nearest point of `a`.
fn nearest(a: &Solid, b: &Solid) -> (Axis, Vec3) {
    let apart = (a.centre() - b.centre()).try_normalize().unwrap_or(Vec3::Y);
    let from_point = |ball: &Solid, other: &Solid| {
        let centre = into_axes(&other.axes, ball.at - other.at);
        let foot = match *other.convex {
            Convex::Point => Vec3::ZERO,
            Convex::Segment(half) => Vec3::new(0.0, centre.y.clamp(-half, half), 0.0),
            Convex::Box(half) => centre.clamp(-half, half),
            Convex::Cylinder { radius, half, crown: 0.0 } => {
                centre.with_y(0.0).clamp_length_max(radius).with_y(centre.y.clamp(-half, half))
            }
            _ => return None,
        };
        (centre - foot).try_normalize().map(|outward| other.axes * outward)
    };
    let exact = match (a.convex, b.convex) {
        (Convex::Point, _) => from_point(a, b).map(|normal| (normal, None)),
        (_, Convex::Point) => from_point(b, a).map(|normal| (-normal, Some(b.at))),
        _ => None,
    };
    if let Some((normal, ball)) = exact {
        let axis = Axis::between(a, b, normal);
        return (axis, ball.map_or(a.at - normal * a.border, |at| at + normal * (b.border + axis.gap)));
    }
    let fallback = (Axis::between(a, b, apart), a.support(-apart));
    // GJK cannot tell the direction between shapes that just touch, so it is given slightly smaller ones.
    for shrink in [0.0, 0.002, 0.03, 0.3] {
        let (core_a, core_b) = (Core::new(a, shrink), Core::new(b, shrink));
        let simplex = &mut VoronoiSimplex::new();
        let result = match shrink < 0.3 {
            true => {
                parry3d_f64::query::gjk::closest_points(&Pose::IDENTITY, &core_a, &core_b, f64::MAX, true, {
                    simplex.reset(parry3d_f64::query::gjk::CsoPoint::from_shapes(
                        &Pose::IDENTITY,
                        &core_a,
                        &core_b,
                        -apart,
                    ));
                    simplex
                })
            }
            false => nearest_points(&Pose::IDENTITY, &core_a, &core_b, f64::MAX, simplex, Some(-apart)),
        };
        if let GJKResult::ClosestPoints(on_a, on_b, toward_b) = result
            && (shrink > 0.0 || on_a.distance_squared(on_b) > 1e-6 * on_a.distance_squared(a.centre()))
        {
            let axis = Axis::between(a, b, -toward_b);
            let witness = on_a - axis.normal * (on_a.dot(axis.normal) + a.extent(toward_b));
            return if axis.gap >= fallback.0.gap { (axis, witness) } else { fallback };
        }
    }
    fallback
}

/// A piece without its border, shrunk about its centre.
struct Core<'a> {
    solid: &'a Solid<'a>,
    /// Of the centre and of the true support point.
    centre: Vec3,
    scale: f64,
}

impl<'a> Core<'a> {
    fn new(solid: &'a Solid<'a>, shrink: f64) -> Core<'a> {
        // Shrinking a triangle in its plane would open cracks in its mesh.
        let shrink = if matches!(solid.convex, Convex::Triangle(_)) { 0.0 } else { shrink };
        Core { solid, centre: solid.convex.centre() * shrink, scale: 1.0 - shrink }
    }
}

impl SupportMap for Core<'_> {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        let Solid { convex, axes, at, .. } = self.solid;
        at + axes * (self.centre + convex.support(into_axes(axes, direction)) * self.scale)
    }
}
