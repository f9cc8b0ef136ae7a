//! The nearest place on a body to a point of a cloth.

use super::model::ClothDef;
use crate::algebra::{Aabb, Mat3, Pose, Quat, Vec3, into_axes};
use crate::{Convex, Form, Piece};

/// Nearer than this, the direction to the surface is mostly rounding.
const ON_SURFACE: f64 = 1e-9;

#[derive(Clone, Copy)]
pub struct Touch {
    /// Out of the body.
    pub normal: Vec3,
    /// Between the body and the face of the cloth.
    pub gap: f64,
    pub friction: f64,
    /// The label of the collider.
    pub part: u32,
}

pub struct Surface<'a> {
    form: &'a Form,
    def: &'a ClothDef,
    axes: Mat3,
    centre: Vec3,
}

impl<'a> Surface<'a> {
    pub fn new(form: &'a Form, pose: &Pose, def: &'a ClothDef) -> Surface<'a> {
        Surface { form, def, axes: Mat3::from_quat(pose.rotation), centre: pose.translation }
    }

    pub fn half_thickness(&self) -> f64 {
        0.5 * self.def.thickness
    }

    /// For each piece in `region`, visits the point of its core that is furthest along each direction.
    pub fn furthest(&self, region: &Aabb, directions: [Vec3; 4], mut visit: impl FnMut(Vec3)) {
        let own = Aabb::from_half_extents(
            into_axes(&self.axes, region.center() - self.centre),
            region.half_extents(),
        );
        self.form.pieces_within(&own, |index| {
            let piece = &self.form.pieces[index as usize];
            for direction in directions {
                let direction = piece.pose.inverse_transform_vector(into_axes(&self.axes, direction));
                visit(self.centre + self.axes * (piece.pose * piece.convex.support(direction)));
            }
        });
    }

    /// The nearest touch of the pieces within `reach`. Those of the others go to `others`.
    #[inline(always)]
    pub fn touch(&self, point: Vec3, reach: f64, others: &mut Vec<Touch>) -> Option<Touch> {
        let point = into_axes(&self.axes, point - self.centre);
        others.clear();
        if self.form.pieces.len() == 1 {
            return self.on_piece(0, point);
        }
        let region = Aabb::from_half_extents(point, Vec3::splat(reach));
        self.form.pieces_within(&region, |piece| others.extend(self.on_piece(piece, point)));
        let nearest = (0..others.len()).min_by(|&a, &b| others[a].gap.total_cmp(&others[b].gap))?;
        Some(others.swap_remove(nearest))
    }

    #[inline(always)]
    fn on_piece(&self, index: u32, point: Vec3) -> Option<Touch> {
        let (piece, collider) = (&self.form.pieces[index as usize], self.form.collider_of(index));
        if !self.def.meets(collider.group) {
            return None;
        }
        let (normal, distance) = if piece.pose.rotation == Quat::IDENTITY {
            signed_distance(piece, point - piece.pose.translation)
        } else {
            let (normal, distance) = signed_distance(piece, piece.pose.inverse_transform_point(point));
            (piece.pose.rotation * normal, distance)
        };
        let (own, theirs) = (self.def.friction, collider.material.friction);
        let friction = if own == theirs { own } else { (own * theirs).sqrt() };
        Some(Touch {
            normal: self.axes * normal,
            gap: distance - self.half_thickness(),
            friction,
            part: collider.part,
        })
    }
}

/// With the outward normal, in the piece's own frame.
#[inline(always)]
fn signed_distance(piece: &Piece, point: Vec3) -> (Vec3, f64) {
    if let Convex::Box(half) = piece.convex {
        // Floors and belts are boxes, and nearly every point is over a face.
        let beyond = point.abs() - half;
        let (axis, sides) = (beyond.max_position(), beyond.cmpgt(Vec3::ZERO).bitmask().count_ones());
        if sides <= 1 {
            return (Vec3::AXES[axis] * 1f64.copysign(point[axis]), beyond[axis]);
        }
    }
    project(piece, point).unwrap_or_else(|| {
        let aside =
            |axis: usize| Vec3::AXES[axis % 3] * if axis < 3 { 1e3 * ON_SURFACE } else { -1e3 * ON_SURFACE };
        let nearby = (0..6).rev().filter_map(|axis| project(piece, point + aside(axis)));
        (nearby.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Vec3::Y, |(normal, _)| normal), 0.0)
    })
}

fn project(piece: &Piece, point: Vec3) -> Option<(Vec3, f64)> {
    let projection = piece.as_parry(|shape| shape.project_local_point(point, false));
    let (out, sign) = (point - projection.point, if projection.is_inside { -1.0 } else { 1.0 });
    let distance = out.length();
    (distance > ON_SURFACE).then(|| (out * (sign / distance), sign * distance))
}
