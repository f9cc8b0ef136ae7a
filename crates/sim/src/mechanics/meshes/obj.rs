//! Wavefront OBJ, with the diffuse colours of its MTL files.

use std::cell::RefCell;
use std::path::Path;

use twinstep_base::Span;
use twinstep_mech::Vec3;

use super::{Drawing, MOST_BYTES};
use crate::load::Loader;

pub(super) fn read(bytes: &[u8], path: &Path, named: Span, loader: &mut Loader) -> Result<Drawing, String> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let loader = RefCell::new(loader);
    // A missing MTL file costs only the colours.
    let read_materials = |name: &Path| {
        let (path, mut loader) = (path.with_file_name(name), loader.borrow_mut());
        let bytes = loader.is_file(&path).then(|| loader.bytes_at(&path, Some(named), MOST_BYTES)).flatten();
        let bytes = bytes.ok_or(tobj::LoadError::OpenFileFailed)?;
        tobj::load_mtl_buf(&mut encoding_rs::UTF_8.decode(&bytes).0.as_bytes())
    };
    let options = tobj::LoadOptions { ignore_points: true, ignore_lines: true, ..Default::default() };
    let (models, materials) = tobj::load_obj_buf(&mut text.as_bytes(), &options, read_materials)
        .map_err(|error| format!("it is broken: {error}"))?;
    let materials = materials.unwrap_or_default();
    let mut drawing = Drawing::default();
    for mesh in models.iter().map(|model| &model.mesh) {
        let diffuse = mesh.material_id.and_then(|id| materials.get(id)?.diffuse);
        let (points, tints) = (mesh.positions.as_chunks::<3>().0, mesh.vertex_color.as_chunks::<3>().0);
        let mut rest = &mesh.indices[..];
        // Without arities, every face is a triangle.
        for arity in mesh.face_arities.iter().map(|&arity| arity as usize).chain(std::iter::repeat(3)) {
            let Some((face, after)) = rest.split_at_checked(arity) else { break };
            rest = after;
            let corners: Option<Vec<Vec3>> =
                face.iter().map(|&index| points.get(index as usize).map(|&p| p.into())).collect();
            let color = face.first().and_then(|&index| tints.get(index as usize).copied()).or(diffuse);
            for triangle in triangulate(corners.ok_or("it is broken: a face names a vertex that it lacks")?) {
                drawing.push(triangle, color.map(|color| color.map(|part| (part * 255.0).round() as u8)))?;
            }
        }
    }
    Ok(drawing)
}

/// Cuts off ears, since a fan would fill in the notch of a concave face.
pub(super) fn triangulate(mut corners: Vec<Vec3>) -> Vec<[Vec3; 3]> {
    let edges = (0..corners.len()).map(|index| (corners[index], corners[(index + 1) % corners.len()]));
    let normal: Vec3 = edges.map(|(from, to)| (from - corners[0]).cross(to - corners[0])).sum();
    let turn = |a: Vec3, b: Vec3, c: Vec3| (b - a).cross(c - a).dot(normal);
    let (mut triangles, mut index, mut refused) = (Vec::new(), 0, 0);
    while corners.len() >= 3 {
        index %= corners.len();
        let ear @ [a, b, c] = [corners.len() - 1, 0, 1].map(|step| corners[(index + step) % corners.len()]);
        let is_within =
            |&p: &Vec3| !ear.contains(&p) && turn(a, b, p).min(turn(b, c, p)).min(turn(c, a, p)) >= 0.0;
        if refused > corners.len().min(1000) || (turn(a, b, c) > 0.0 && !corners.iter().any(is_within)) {
            triangles.push(ear);
            corners.remove(index);
            refused = 0;
        } else {
            refused += 1;
        }
        index += 1;
    }
    triangles
}
