//! What sensors and lamps show in the viewer.

use twinstep_base::math;

use crate::electronics::Easel;
use crate::view::{Look, Piece, Pose, Reading, Shape};

/// A gizmo along +X. `length` is that of its side.
pub(crate) fn cone(half_angle: f64, length: f64, colour: &str) -> Piece {
    let (sin, cos) = math::sin_cos(half_angle.min(1.4));
    let shape = Shape::Cone { radius: length * sin, height: length * cos };
    Piece::new(shape, colour)
        .at(Pose::along([0.5 * length * cos, 0.0, 0.0], [1.0, 0.0, 0.0]))
        .look(Look::Zone)
}

/// A lens or a can that ends at the part's origin and faces +X, `z` to the side. Sizes are in millimetres.
pub(crate) fn barrel(diameter: f64, depth: f64, z: f64, colour: &str) -> Piece {
    Piece::rod([-1e-3 * depth, 0.0, 1e-3 * z], [0.0, 0.0, 1e-3 * z], 5e-4 * diameter, colour)
}

/// A small module, with its `reading` written beside it.
pub(crate) fn draw_module(unit: &str, easel: &mut Easel) {
    easel.add(Easel::block([16.0, 1.6, 14.0], [0.0; 3], "#2457a6"));
    easel.add(Easel::block([5.0, 1.5, 5.0], [0.0, 1.6, 0.0], "#17191c"));
    easel.thing.badge = Some(Reading::new(easel.number("reading"), unit));
}
