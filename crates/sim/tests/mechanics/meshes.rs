//! Meshes from files.

use base64::Engine;

use super::*;

type Triangle = [[f32; 3]; 3];
type Writer = fn(&[Triangle]) -> Vec<u8>;

/// The solid that a closed outline of radii and heights makes when it is turned about Y.
fn turned(outline: &[[f64; 2]], sides: usize) -> Vec<Triangle> {
    let at = |[radius, y]: [f64; 2], side: usize| {
        let (sine, cosine) = twinstep_base::math::sin_cos(
            std::f64::consts::TAU * ((side % sides) as f64 + 0.5) / sides as f64,
        );
        [radius * cosine, y, -radius * sine].map(|part| part as f32)
    };
    let quad = |edge: &[[f64; 2]], k| {
        [
            [at(edge[0], k), at(edge[0], k + 1), at(edge[1], k + 1)],
            [at(edge[0], k), at(edge[1], k + 1), at(edge[1], k)],
        ]
    };
    outline.windows(2).flat_map(|edge| (0..sides).flat_map(move |side| quad(edge, side))).collect()
}

/// 100 mm tall and 120 mm across its corners, with a base of 10 mm.
fn cup(sides: usize) -> Vec<Triangle> {
    turned(&[[0.0, 0.0], [0.06, 0.0], [0.06, 0.1], [0.055, 0.1], [0.055, 0.01], [0.0, 0.01]], sides)
}

fn binary_stl(triangles: &[Triangle]) -> Vec<u8> {
    let mut bytes = format!("{:80}", "solid though binary").into_bytes();
    bytes.extend((triangles.len() as u32).to_le_bytes());
    for triangle in triangles {
        bytes.extend(
            [0; 12]
                .into_iter()
                .chain(triangle.as_flattened().iter().flat_map(|part| part.to_le_bytes()))
                .chain([0; 2]),
        );
    }
    bytes
}

fn text_stl(triangles: &[Triangle]) -> Vec<u8> {
    let facet = |triangle: &Triangle| {
        let corners = triangle.map(|[x, y, z]| format!("  VERTEX {x:e} {y:e} {z:e}\r\n")).concat();
        format!("FACET NORMAL 0 0 0\r\n OUTER LOOP\r\n{corners} ENDLOOP\r\nENDFACET\r\n")
    };
    format!("\u{feff}SOLID cup\r\n{}ENDSOLID cup\r\n\r\n", triangles.iter().map(facet).collect::<String>())
        .into_bytes()
}

fn obj(triangles: &[Triangle]) -> Vec<u8> {
    let face =
        |triangle: &Triangle| triangle.map(|[x, y, z]| format!("v {x} {y} {z}\n")).concat() + "f -3 -2 -1\n";
    format!("mtllib missing.mtl\n{}", triangles.iter().map(face).collect::<String>()).into_bytes()
}

fn gltf(triangles: &[Triangle]) -> Vec<u8> {
    let data: Vec<u8> =
        triangles.as_flattened().as_flattened().iter().flat_map(|part| (2.0 * part).to_le_bytes()).collect();
    let uri = format!(
        "data:application/octet-stream;base64,{}",
        base64::engine::general_purpose::STANDARD.encode(&data)
    );
    let file = serde_json::json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0, "scale": [-0.5, 0.5, 0.5]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3 * triangles.len(), "type": "VEC3", "min": [-1, -1, -1], "max": [1, 1, 1]}],
        "bufferViews": [{"buffer": 0, "byteLength": data.len()}], "buffers": [{"byteLength": data.len(), "uri": uri}],
    });
    file.to_string().into_bytes()
}

fn load(name: &str, bytes: &[u8], physics: &str) -> Result<twinstep_sim::Model, twinstep_sim::LoadError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    std::fs::write(folder.path().join("scene.yaml"), scene(physics)).unwrap();
    twinstep_sim::Model::load(folder.path().join("scene.yaml"), &Default::default())
}

fn start_with(name: &str, bytes: &[u8], physics: &str) -> Simulation {
    Simulation::new(load(name, bytes, physics).unwrap_or_else(|error| panic!("{error}"))).unwrap()
}

#[test]
fn every_format_gives_the_same_solid() {
    let volume = 2.0 * (0.06 * 0.06 * 0.1 - 0.055 * 0.055 * 0.09);
    let writers: [(&str, Writer); 4] =
        [("a.stl", binary_stl), ("a.STL", text_stl), ("a.obj", obj), ("a.gltf", gltf)];
    for (name, write) in writers {
        let sim = start_with(
            name,
            &write(&cup(4)),
            &format!("bodies: [{{id: cup, mesh: {name}, material: steel}}]"),
        );
        near(name, sim.get("cup.mass"), 7850.0 * volume, 1e-5);
    }
}

#[test]
fn a_cup_holds_what_falls_into_it_whether_it_can_move_or_not() {
    for (kind, sides) in [("static", 48), ("kinematic", 48), ("dynamic", 4), ("dynamic", 48)] {
        // As CAD writes it: in millimetres, with Z up.
        let exported: Vec<_> = cup(sides)
            .iter()
            .map(|triangle| triangle.map(|[x, y, z]| [1e3 * x, -1e3 * z, 1e3 * y]))
            .collect();
        let physics = format!(
            "floor: true\nbodies: [{{id: cup, kind: {kind}, mesh: cup.stl, unit: mm, up: z}},
              {{id: ball, radius: 0.01, pos: [-0.02, 0.15, 0], vel: [-0.05, 0, 0], mass: 0.01}}, {{id: die, half: [0.01, 0.01, 0.01], pos: [0.02, 0.12, 0], mass: 0.01}}]"
        );
        let mut sim = start_with("cup.stl", &binary_stl(&exported), &physics.replace(",\n", ","));
        near(&format!("ball in a {kind} cup, m"), sim.until("1s").get("ball.y"), 0.02, 2e-4);
        near("die, m", sim.get("die.y"), 0.02, 2e-4);
        near("cup, m", sim.get("cup.y"), 0.0, 1e-5);
    }
}

#[test]
fn a_loose_cup_fits_over_a_peg_and_inside_a_larger_cup() {
    let physics = "floor: true\nbodies: [{id: peg, kind: static, radius: 0.05, height: 0.2, pos: [0, 0.1, 0]}, {id: cap, mesh: cup.stl, pos: [0, 0.32, 0], rot: [180 deg, 0, 0]},
        {id: large, mesh: cup.stl, scale: 1.2, pos: [1, 0, 0]}, {id: small, mesh: cup.stl, pos: [1, 0.13, 0]}]";
    let mut sim = start_with("cup.stl", &binary_stl(&cup(24)), physics);
    near("cap, m", sim.until("600ms").get("cap.y"), 0.21, 2e-4);
    near("nested cup, m", sim.get("small.y"), 0.012, 2e-4);
}

#[test]
fn a_hull_has_a_lid_and_an_open_sheet_is_smooth() {
    let mut sim = start_with(
        "cup.stl",
        &binary_stl(&cup(8)),
        "bodies: [{id: cup, kind: static, shape: hull, mesh: cup.stl}, {id: ball, radius: 0.01, pos: [0, 0.15, 0]}]",
    );
    near("ball on a hull, m", sim.until("500ms").get("ball.y"), 0.11, 1e-5);

    let rings: Vec<_> = (0..20).map(|ring| [0.1 * f64::from(ring), 0.0]).collect();
    let physics = "bodies: [{id: sheet, kind: static, mesh: disc.stl}, {id: ball, radius: 0.02, pos: [-1, 0.02, 0.13], vel: [2, 0, 0], spin: [0, 0, -100]},
        {id: box, half: [0.05, 0.02, 0.05], pos: [-1, 0.02, -0.3], vel: [2, 0, 0], friction: 0}]";
    let mut sim = start_with("disc.stl", &binary_stl(&turned(&rings, 32)), physics);
    near("ball over triangles, m", sim.until("1s").get("ball.x"), 1.0, 1e-3);
    near("box over triangles, m", sim.get("box.x"), 1.0, 1e-3);
}

#[test]
fn a_file_that_is_no_mesh_is_refused_with_the_reason() {
    let (whole, text) = (binary_stl(&cup(4)), text_stl(&cup(4)));
    let mut huge = binary_stl(&[]);
    huge.splice(80.., 1_000_001u32.to_le_bytes().into_iter().chain(std::iter::repeat_n(0, 50_000_050)));
    let cases: [(&str, &[u8], &str); 9] = [
        ("a.stl", b"", "empty"),
        ("a.stl", &binary_stl(&[]), "empty"),
        ("a.stl", &whole[..300], "cut short"),
        ("a.stl", &text[..600], "cut short"),
        ("a.stl", &binary_stl(&[[[f32::NAN; 3]; 3]]), "not a finite number"),
        ("a.stl", &huge, "1,000,000 triangles"),
        ("a.obj", b"v 0 0 0\nf 1 2 3\n", "broken"),
        ("a.glb", b"glTF\x02\0\0\0\x20\0\0\0", "export it again"),
        ("a.step", b"ISO-10303-21;", "export it as STL"),
    ];
    for (name, bytes, reason) in cases {
        let message =
            load(name, bytes, &format!("bodies: [{{id: part, mesh: {name}}}]")).err().unwrap().to_string();
        assert!(message.contains(name) && message.contains(reason), "{message}");
    }
}

#[test]
fn a_mesh_in_millimetres_that_is_read_as_metres_gets_a_warning() {
    let physics = "bodies: [{id: cup, kind: static, mesh: cup.stl, scale: 1000}, {id: ball, radius: 0.05, pos: [0, 200, 0]}]";
    let model = load("cup.stl", &binary_stl(&cup(4)), physics).unwrap();
    assert!(model.warnings()[0].help.as_ref().unwrap().contains("unit: mm"));
}

/// An orange solid, with its vertices in the file's binary chunk.
fn glb(triangles: &[Triangle]) -> Vec<u8> {
    let mut file: serde_json::Value = serde_json::from_slice(&gltf(triangles)).unwrap();
    let uri = file["buffers"][0].as_object_mut().unwrap().remove("uri").unwrap();
    let data = base64::engine::general_purpose::STANDARD
        .decode(uri.as_str().unwrap().split_once(',').unwrap().1)
        .unwrap();
    file["materials"] = serde_json::json!([{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1]}}]);
    file["meshes"][0]["primitives"][0]["material"] = 0.into();
    let mut text = file.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + text.len() + data.len()), word(text.len()), *b"JSON"].concat();
    [&header[..], &text, &word(data.len()), b"BIN\0", &data].concat()
}

#[test]
fn a_glb_gives_its_solid_and_its_colour_in_srgb() {
    let sim = start_with("a.glb", &glb(&cup(4)), "bodies: [{id: cup, mesh: a.glb, material: steel}]");
    near("mass", sim.get("cup.mass"), 7850.0 * 2.0 * (0.06 * 0.06 * 0.1 - 0.055 * 0.055 * 0.09), 1e-5);
    let description = serde_json::to_value(twinstep_sim::view::View::new(sim.model()).description).unwrap();
    // Linear 0.5 is 1.055 · 0.5^(1/2.4) − 0.055 = 0.735 in sRGB.
    assert_eq!(description["meshes"][0]["colors"][0], serde_json::json!([255, 188, 0]));
}
