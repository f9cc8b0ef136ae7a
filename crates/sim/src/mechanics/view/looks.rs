//! The shapes and colours of bodies.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use twinstep_base::math;
use twinstep_mech::{BodyKind, Pose, Shape as Solid, Vec3};

use crate::mechanics::bodies::is_free;
use crate::mechanics::{Body, Look};
use crate::view::{self, Mesh, Piece, Shape, View};

const MATERIALS: [(&str, &str); 6] = [
    ("steel", "#9aa3ad"),
    ("aluminium", "#ccd2d9"),
    ("rubber", "#3a3d42"),
    ("wood", "#b98a55"),
    ("plastic", "#e8e4da"),
    ("cardboard", "#c99f66"),
];
const STATIC: &str = "#8d96a3";
const DRIVEN: &str = "#3f7fdc";
/// Taken in turn by the bodies that say nothing of their colour.
const FREE: [&str; 6] = ["#e0a458", "#5fb3a1", "#d9736a", "#8f9fe0", "#a9c46c", "#c98bc0"];

pub(crate) fn pose(pose: Pose) -> view::Pose {
    view::Pose { position: pose.translation.to_array(), rotation: pose.rotation.to_array() }
}

/// Hands out colours, and sends each mesh once however many bodies have it.
#[derive(Default)]
pub(crate) struct Palette {
    taken: usize,
    /// By the address of what they share.
    meshes: IndexMap<usize, Shape>,
}

impl Palette {
    pub fn pieces(&mut self, body: &Body, view: &mut View) -> Vec<Piece> {
        let usual = match body.form.kind {
            BodyKind::Static => STATIC,
            _ if is_free(&body.form) => FREE[self.taken % FREE.len()],
            _ => DRIVEN,
        };
        self.taken += usize::from(FREE.contains(&usual));
        let piece = |look: &Look| {
            let of_material = MATERIALS.iter().find(|(name, _)| Some(*name) == look.material_name.as_deref());
            let color = look.color.as_deref().or(of_material.map(|(_, color)| *color)).unwrap_or(usual);
            Some(Piece::new(self.shape(look, view)?, color).at(pose(look.pose)))
        };
        body.looks.iter().filter_map(piece).collect()
    }

    fn shape(&mut self, look: &Look, view: &mut View) -> Option<Shape> {
        Some(match (&look.shape, &look.drawing) {
            (_, Some(drawing)) => {
                // A colour in the scene overrides the file's.
                let colors = if look.color.is_some() { &[][..] } else { &drawing.colors };
                let key = Arc::as_ptr(drawing).addr() + usize::from(colors.is_empty());
                self.meshes.entry(key).or_insert_with(|| view.mesh(mesh(&drawing.triangles, colors))).clone()
            }
            (Solid::Hull(hull), None) => {
                let corners = |triangle: &[u32; 3]| triangle.map(|corner| hull.points()[corner as usize]);
                view.mesh(mesh(&hull.triangles().iter().map(corners).collect::<Vec<_>>(), &[]))
            }
            // Every mesh comes from a file, with its drawing.
            (Solid::Mesh(_), None) => return None,
            (&Solid::Box { half }, _) => Shape::Box { half: half.to_array() },
            (&Solid::Sphere { radius }, _) => Shape::Sphere { radius },
            (&Solid::Capsule { radius, half_height }, _) => {
                Shape::Capsule { radius, height: 2.0 * (half_height - radius) }
            }
            (&Solid::Cylinder { radius, half_height, round: 0.0, crown: 0.0 }, _) => {
                Shape::Cylinder { radius, height: 2.0 * half_height }
            }
            (&Solid::Cylinder { radius, half_height, round, crown }, _) => {
                wheel(radius, half_height, round, crown)
            }
        })
    }
}

fn mesh(triangles: &[[Vec3; 3]], colors: &[[u8; 3]]) -> Mesh {
    let mut corners = IndexSet::new();
    let mut index =
        |corner: Vec3| corners.insert_full(corner.to_array().map(|x| (x as f32).to_bits())).0 as u32;
    let triangles = triangles.iter().map(|triangle| triangle.map(&mut index)).collect();
    let vertices = corners.into_iter().map(|corner| corner.map(f32::from_bits)).collect();
    Mesh { vertices, triangles, colors: colors.to_vec() }
}

/// A barrel whose radius at y is `radius - round - crown (y / half)²`, grown by `round` on every side.
fn wheel(radius: f64, half_height: f64, round: f64, crown: f64) -> Shape {
    const STEPS: u32 = 6;
    let (core, half) = (radius - round, half_height - round);
    let steps = || (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
    // Each point is a part of the way along the tread, and the angle of the normal there.
    let slope = |along: f64| math::atan2(2.0 * crown * along, half);
    let tread = steps().map(|along| (along, slope(along)));
    let edge = steps().map(|part| (1.0, slope(1.0) + part * (std::f64::consts::FRAC_PI_2 - slope(1.0))));
    let point = |(along, angle): (f64, f64)| {
        [core - crown * along * along + round * math::cos(angle), half * along + round * math::sin(angle)]
    };
    let upper: Vec<_> = tread.chain(edge).map(point).chain([[0.0, half_height]]).collect();
    let mut profile: Vec<_> =
        upper.iter().rev().map(|&[r, y]| [r, -y]).chain(upper.iter().copied()).collect();
    profile.dedup();
    Shape::Lathe { profile }
}
