//! Convex hulls.

use parry3d_f64::shape::ConvexPolyhedron;
use parry3d_f64::transformation::try_convex_hull;

use super::mesh::solid_mass;
use crate::algebra::Vec3;
use crate::mass::Mass;

/// A convex solid with flat faces.
#[derive(Debug)]
pub struct Polytope {
    polyhedron: ConvexPolyhedron,
    triangles: Vec<[u32; 3]>,
    mass: Mass,
}

impl Polytope {
    /// The hull of the points, or `None` if they lie in one plane.
    pub fn around(points: &[Vec3]) -> Option<Polytope> {
        let (points, triangles) = hull(points)?;
        let mass = solid_mass(&points, &triangles);
        Some(Polytope {
            polyhedron: ConvexPolyhedron::from_convex_mesh(points, &triangles)?,
            triangles,
            mass,
        })
    }

    pub fn points(&self) -> &[Vec3] {
        self.polyhedron.points()
    }

    /// Indices into [`Polytope::points`], anticlockwise from outside.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    pub(crate) fn polyhedron(&self) -> &ConvexPolyhedron {
        &self.polyhedron
    }

    pub(crate) fn centre(&self) -> Vec3 {
        self.mass.centre
    }

    pub(crate) fn unit_mass(&self) -> Mass {
        self.mass
    }

    /// The normal and the corners of the face that looks most along `direction`.
    pub(crate) fn face_toward(&self, direction: Vec3) -> (Vec3, impl ExactSizeIterator<Item = Vec3>) {
        let faces = self.polyhedron.faces();
        let mut best = (f64::NEG_INFINITY, &faces[0]);
        for face in faces {
            let alignment = face.normal.dot(direction);
            if alignment > best.0 {
                best = (alignment, face);
            }
        }
        let face = best.1;
        let corners = &self.polyhedron.vertices_adj_to_face()[face.first_vertex_or_edge as usize..];
        let corners = corners[..face.num_vertices_or_edges as usize].iter();
        (face.normal, corners.map(|&corner| self.points()[corner as usize]))
    }
}

/// The corners and triangles of the hull, if it has a volume.
pub(super) fn hull(points: &[Vec3]) -> Option<(Vec<Vec3>, Vec<[u32; 3]>)> {
    if points.len() < 4 {
        return None;
    }
    let (points, triangles) = try_convex_hull(points).ok()?;
    let size = points.iter().map(|point| point.distance(points[0])).fold(0.0, f64::max);
    (solid_mass(&points, &triangles).mass > 1e-9 * size * size * size).then_some((points, triangles))
}
