//! A convex piece where it stands, and its faces and edges.

use crate::algebra::{Mat3, Vec3, into_axes};
use crate::shape::Convex;

/// A convex piece in world axes.
#[derive(Clone, Copy)]
pub(crate) struct Solid<'a> {
    pub convex: &'a Convex,
    pub border: f64,
    pub axes: Mat3,
    pub at: Vec3,
}

/// The rim of a cylinder's end as a polygon: cosines and sines.
const RIM: [(f64, f64); 12] = {
    const C: f64 = 0.866_025_403_784_438_6;
    let quarter = [(1.0, 0.0), (C, 0.5), (0.5, C)];
    let mut rim = [(0.0, 0.0); 12];
    let mut i = 0;
    while i < 12 {
        rim[i] = if i < 3 { quarter[i] } else { (-rim[i - 3].1, rim[i - 3].0) };
        i += 1;
    }
    rim
};

/// A face with more corners is clipped by some of them only.
const MOST_CORNERS: usize = 16;

impl Solid<'_> {
    /// The point furthest along the unit vector `direction`.
    #[inline(always)]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        self.at + self.axes * self.convex.support(into_axes(&self.axes, direction)) + direction * self.border
    }

    /// How far it reaches along the unit vector `direction`.
    #[inline]
    pub fn extent(&self, direction: Vec3) -> f64 {
        let local = into_axes(&self.axes, direction);
        self.at.dot(direction) + self.convex.support(local).dot(local) + self.border
    }

    #[inline]
    pub fn centre(&self) -> Vec3 {
        match self.convex {
            Convex::Hull(_) | Convex::Triangle(_) => self.at + self.axes * self.convex.centre(),
            _ => self.at,
        }
    }

    /// The outward normals of the few flat faces that may look at `point`. A hull has too many to try.
    #[inline]
    pub fn faces_toward(&self, point: Vec3, mut visit: impl FnMut(Vec3)) {
        let mut either_side =
            |normal: Vec3, from: Vec3| visit(normal * 1f64.copysign(normal.dot(point - from)));
        match *self.convex {
            Convex::Box(_) => (0..3).for_each(|axis| either_side(self.axes.col(axis), self.at)),
            Convex::Cylinder { .. } => either_side(self.axes.y_axis, self.at),
            Convex::Triangle([a, b, c]) => {
                either_side(self.axes * (b - a).cross(c - a).normalize(), self.at + self.axes * a);
            }
            _ => {}
        }
    }

    /// The outward normals of the flat faces whose planes pass within `distance` of `point`.
    #[inline]
    pub fn faces_at(&self, point: Vec3, distance: f64, mut visit: impl FnMut(Vec3)) {
        let local = into_axes(&self.axes, point - self.at);
        match self.convex {
            Convex::Hull(hull) => {
                let hull = hull.polyhedron();
                for face in hull.faces() {
                    let corner = hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize];
                    if (face.normal.dot(local - hull.points()[corner as usize]) - self.border).abs()
                        <= distance
                    {
                        visit(self.axes * face.normal);
                    }
                }
            }
            _ => self.faces_toward(point, |normal| {
                if (point.dot(normal) - self.extent(normal)).abs() <= distance {
                    visit(normal);
                }
            }),
        }
    }

    /// Whether `point` lies over the face that [`Solid::faces_toward`] gave this normal for.
    #[inline]
    pub fn is_over_face(&self, normal: Vec3, point: Vec3) -> bool {
        let point = into_axes(&self.axes, point - self.at);
        match *self.convex {
            Convex::Box(half) => {
                let across = Vec3::ONE - into_axes(&self.axes, normal).abs();
                (point.abs() * across).cmple(half).all()
            }
            Convex::Cylinder { radius, crown, .. } => {
                point.x * point.x + point.z * point.z <= (radius - crown) * (radius - crown)
            }
            Convex::Triangle([a, b, c]) => {
                let normal = (b - a).cross(c - a);
                [(a, b), (b, c), (c, a)]
                    .iter()
                    .all(|&(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0)
            }
            _ => false,
        }
    }

    /// Whether it is round every way where it meets a plane with this normal.
    #[inline]
    pub fn touches_at_a_point(&self, normal: Vec3) -> bool {
        match *self.convex {
            Convex::Point => true,
            Convex::Cylinder { crown, .. } => crown > 0.0 && self.axes.y_axis.dot(normal).abs() <= 0.7,
            _ => false,
        }
    }

    /// Writes the corners of the face, edge or point that looks along the unit vector `direction`, in order round
    /// it, and returns the outward normal if it is a face.
    pub fn feature(&self, direction: Vec3, corners: &mut Vec<Vec3>) -> Option<Vec3> {
        let local = into_axes(&self.axes, direction);
        let base = self.at + direction * self.border;
        corners.clear();
        let mut add = |corner: Vec3| corners.push(base + self.axes * corner);
        let normal = match *self.convex {
            Convex::Point => {
                add(Vec3::ZERO);
                None
            }
            Convex::Segment(half) => {
                [half, -half].into_iter().for_each(|y| add(Vec3::new(0.0, y, 0.0)));
                None
            }
            Convex::Box(half) => {
                let axis = local.abs().max_position();
                let normal = Vec3::AXES[axis] * 1f64.copysign(local[axis]);
                let (u, v) = (Vec3::AXES[(axis + 1) % 3], Vec3::AXES[(axis + 2) % 3]);
                [u + v, v - u, -u - v, u - v].into_iter().for_each(|corner| add((normal + corner) * half));
                Some(normal)
            }
            Convex::Cylinder { radius, half, crown } if local.y.abs() > 0.7 => {
                // The first corner is the deepest point of the rim, unless the end lies flat.
                let lean = Vec3::new(local.x, 0.0, local.z);
                let u =
                    if lean.length_squared() > 1e-10 { lean.normalize() } else { Vec3::X } * (radius - crown);
                let (v, normal) = (Vec3::Y.cross(u), Vec3::Y * 1f64.copysign(local.y));
                RIM.into_iter().for_each(|(cosine, sine)| add(normal * half + u * cosine + v * sine));
                Some(normal)
            }
            Convex::Cylinder { crown, .. } => {
                let deepest = self.convex.support(local);
                add(deepest);
                if crown == 0.0 {
                    add(deepest.with_y(-deepest.y));
                }
                None
            }
            Convex::Hull(ref hull) => {
                let (normal, face) = hull.face_toward(local);
                let every = face.len().div_ceil(MOST_CORNERS);
                face.step_by(every).for_each(add);
                Some(normal)
            }
            Convex::Triangle(triangle @ [a, b, c]) => {
                triangle.into_iter().for_each(add);
                let normal = (b - a).cross(c - a).normalize();
                Some(normal * 1f64.copysign(normal.dot(local)))
            }
        };
        normal.map(|normal| self.axes * normal)
    }
}
