//! glTF and GLB: the triangles of the default scene, with their base colours.

use std::path::Path;

use base64::Engine;
use gltf::mesh::Mode;
use gltf::{Gltf, Primitive, buffer};
use twinstep_base::{Span, math};
use twinstep_mech::Vec3;
use twinstep_mech::parry::glamx::DMat4;

use super::{Drawing, MOST_BYTES, MOST_TRIANGLES};
use crate::load::Loader;

pub(super) fn read(bytes: &[u8], path: &Path, named: Span, loader: &mut Loader) -> Result<Drawing, String> {
    let text = (!bytes.starts_with(b"glTF")).then(|| encoding_rs::UTF_8.decode(bytes).0);
    let bytes = text.as_ref().map_or(bytes, |text| text.as_bytes());
    // The library trusts some offsets and indices of a file, and panics on those that are wrong.
    let read = std::panic::AssertUnwindSafe(|| {
        let file = Gltf::from_slice(bytes)
            .map_err(|error| format!("{error}; export it again, without compression"))?;
        let buffers = file.buffers().map(|buffer| contents(&buffer, &file, path, named, loader));
        let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
        draw(&file, &buffers)
    });
    std::panic::catch_unwind(read)
        .unwrap_or_else(|_| Err("it is broken: its parts do not fit together".to_owned()))
}

fn contents(
    buffer: &gltf::Buffer,
    file: &Gltf,
    path: &Path,
    named: Span,
    loader: &mut Loader,
) -> Result<Vec<u8>, String> {
    let bytes = match buffer.source() {
        buffer::Source::Bin => file.blob.clone(),
        buffer::Source::Uri(uri) => {
            match uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
                Some((_, data)) => base64::engine::general_purpose::STANDARD.decode(data).ok(),
                None => {
                    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
                    loader.bytes_at(&path.with_file_name(&*name), Some(named), MOST_BYTES)
                }
            }
        }
    };
    bytes
        .filter(|bytes| bytes.len() >= buffer.length())
        .ok_or_else(|| "its buffer is missing or cut short".to_owned())
}

fn draw(file: &Gltf, buffers: &[Vec<u8>]) -> Result<Drawing, String> {
    let scene = file.default_scene().or_else(|| file.scenes().next());
    let mut nodes: Vec<_> =
        scene.iter().flat_map(|scene| scene.nodes()).map(|node| (node, DMat4::IDENTITY)).collect();
    let (mut drawing, mut visits) = (Drawing::default(), 0);
    while let Some((node, outer)) = nodes.pop() {
        visits += 1;
        if visits > file.nodes().len() {
            return Err("it is broken: a node is inside itself".to_owned());
        }
        let place =
            outer * DMat4::from_cols_array_2d(&node.transform().matrix().map(|column| column.map(f64::from)));
        for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
            draw_primitive(&primitive, &place, buffers, &mut drawing)?;
        }
        nodes.extend(node.children().map(|child| (child, place)));
    }
    Ok(drawing)
}

fn draw_primitive(
    primitive: &Primitive,
    place: &DMat4,
    buffers: &[Vec<u8>],
    drawing: &mut Drawing,
) -> Result<(), String> {
    let accessors = primitive.attributes().map(|(_, accessor)| accessor).chain(primitive.indices());
    if accessors.map(|accessor| accessor.count()).any(|count| count > 3 * MOST_TRIANGLES) {
        return Err(super::too_many());
    }
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let points = reader.read_positions().ok_or("it is broken: a mesh has no positions")?;
    let points: Vec<Vec3> = points.map(|point| place.transform_point3(point.map(f64::from).into())).collect();
    let indices: Vec<u32> =
        reader.read_indices().map_or_else(|| (0..points.len() as u32).collect(), |i| i.into_u32().collect());
    let tints: Vec<[f32; 3]> =
        reader.read_colors(0).map_or_else(Vec::new, |colors| colors.into_rgb_f32().collect());
    let base = primitive.material().pbr_metallic_roughness().base_color_factor();
    let is_coloured = primitive.material().index().is_some() || !tints.is_empty();
    let (count, corners_of): (usize, fn(usize) -> [usize; 3]) = match primitive.mode() {
        Mode::Triangles => (indices.len() / 3, |i| [3 * i, 3 * i + 1, 3 * i + 2]),
        Mode::TriangleStrip => (indices.len().saturating_sub(2), |i| [i, i + 1 + i % 2, i + 2 - i % 2]),
        Mode::TriangleFan => (indices.len().saturating_sub(2), |i| [i + 1, i + 2, 0]),
        _ => return Ok(()),
    };
    for [a, b, c] in (0..count).map(|triangle| corners_of(triangle).map(|at| indices[at] as usize)) {
        if a.max(b).max(c) >= points.len() {
            return Err("it is broken: a triangle names a vertex that it lacks".to_owned());
        }
        // A mirrored node turns its triangles inside out.
        let corners = if place.determinant() < 0.0 { [a, c, b] } else { [a, b, c] };
        let tint = tints.get(a).unwrap_or(&[1.0; 3]);
        let color = is_coloured.then(|| [0, 1, 2].map(|part| srgb(f64::from(base[part] * tint[part]))));
        drawing.push(corners.map(|corner| points[corner]), color)?;
    }
    Ok(())
}

/// glTF's colours are linear.
fn srgb(linear: f64) -> u8 {
    let encoded =
        if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * math::pow(linear, 1.0 / 2.4) - 0.055 };
    (encoded * 255.0).round() as u8
}
