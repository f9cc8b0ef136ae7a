//! The geometry that a viewer can draw. Each shape has its twin in `web/src/stage/shapes`.

use serde::Serialize;

use super::{Array, Number};

/// A place and an orientation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Pose {
    pub position: [f64; 3],
    /// A unit quaternion: x, y, z, w.
    pub rotation: [f64; 4],
}

impl Pose {
    pub const IDENTITY: Pose = Pose::at([0.0; 3]);

    pub const fn at(position: [f64; 3]) -> Pose {
        Pose { position, rotation: [0.0, 0.0, 0.0, 1.0] }
    }

    /// At `position`, with its Y axis turned the shortest way onto `direction`.
    pub fn along(position: [f64; 3], direction: [f64; 3]) -> Pose {
        let [x, y, z] = direction;
        let halfway = [z, 0.0, -x, y + length(&direction)];
        let size = length(&halfway);
        let rotation = if size > 0.0 { halfway.map(|part| part / size) } else { [1.0, 0.0, 0.0, 0.0] };
        Pose { position, rotation }
    }

    pub(super) fn is_identity(&self) -> bool {
        *self == Pose::IDENTITY
    }
}

pub(super) fn length(vector: &[f64]) -> f64 {
    vector.iter().map(|part| part * part).sum::<f64>().sqrt()
}

/// Centred on its pose, with its axis along Y, in metres.
#[derive(Clone, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Shape {
    Box {
        half: [f64; 3],
    },
    Sphere {
        radius: f64,
    },
    Cylinder {
        radius: f64,
        height: f64,
    },
    /// `height` is that of the straight part.
    Capsule {
        radius: f64,
        height: f64,
    },
    /// Its tip is at -Y, so that it opens as a lamp's light does.
    Cone {
        radius: f64,
        height: f64,
    },
    Ring {
        radius: f64,
        thickness: f64,
    },
    /// A profile of radius and y, from the bottom up, turned about Y.
    Lathe {
        profile: Vec<[f64; 2]>,
    },
    /// From [`View::mesh`](super::View::mesh).
    Mesh {
        mesh: usize,
    },
    /// A band whose top follows `path`, with stripes that have moved `travel` metres along it.
    Belt {
        path: Vec<[f64; 3]>,
        width: f64,
        thickness: f64,
        travel: Number,
    },
    /// Vertices that move, three numbers each.
    Live {
        primitive: Primitive,
        vertices: Array,
        /// Empty takes the vertices in order.
        indices: Vec<u32>,
        /// In place of `indices`, for something that tears.
        live_indices: Option<Array>,
    },
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Primitive {
    Points,
    /// Each pair of vertices is a segment.
    Lines,
    Triangles,
}

impl Shape {
    pub fn live(primitive: Primitive, vertices: Array, indices: Vec<u32>) -> Shape {
        Shape::Live { primitive, vertices, indices, live_indices: None }
    }
}

#[derive(Serialize)]
pub(crate) struct Mesh {
    pub vertices: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
    /// sRGB, one for each triangle. Empty leaves the colour to the piece.
    pub colors: Vec<[u8; 3]>,
}
