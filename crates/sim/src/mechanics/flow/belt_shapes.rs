//! The solid shapes of a conveyor, in the frame of its middle.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::math;
use twinstep_mech::{Polytope, Pose, Sector, Shape, Vec3};
use twinstep_transport::Belt;

pub(super) const THICKNESS: f64 = 0.05;
const RAIL: f64 = 0.02;
/// A curve is made of wedges of at most this angle, whose edges stray from it by 0.4% of the radius.
const WEDGE: f64 = 0.175;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ConveyorSides")]
pub(super) enum Sides {
    Left,
    Right,
    Both,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ConveyorEnds")]
pub(super) enum Ends {
    Start,
    End,
    Both,
}

pub(super) fn frame(belt: &Belt) -> Pose {
    belt.path.frame(0.5 * belt.path.length)
}

pub(super) fn band(belt: &Belt) -> Vec<(Shape, Pose)> {
    strip(belt, [-THICKNESS, 0.0], [-0.5 * belt.width, 0.5 * belt.width])
}

/// The part of a curve that its wedges cover.
pub(super) fn sector(belt: &Belt) -> Option<Sector> {
    let (curvature, edge) = (belt.path.curvature, 0.5 * belt.width);
    (curvature != 0.0).then(|| Sector {
        centre: Vec3::NEG_Z / curvature,
        radii: [1.0 / curvature.abs() - edge, (1.0 / curvature.abs() + edge) * math::cos(0.5 * WEDGE)],
        half_angle: 0.5 * belt.path.length * curvature.abs(),
    })
}

pub(super) fn guides(belt: &Belt, sides: Sides, height: f64) -> Vec<(Shape, Pose)> {
    let edge = 0.5 * belt.width;
    let rails = [(Sides::Left, [-edge - RAIL, -edge]), (Sides::Right, [edge, edge + RAIL])];
    let chosen = rails.into_iter().filter(|(side, _)| [*side, Sides::Both].contains(&sides));
    chosen.flat_map(|(_, across)| strip(belt, [-THICKNESS, height], across)).collect()
}

pub(super) fn stops(belt: &Belt, ends: Ends, height: f64) -> Vec<(Shape, Pose)> {
    let bars = [(Ends::Start, -0.5 * RAIL), (Ends::End, belt.path.length + 0.5 * RAIL)];
    let bar = |(_, along): (Ends, f64)| {
        let middle = belt.path.frame(along) * Pose::translation(0.0, 0.5 * (height - THICKNESS), 0.0);
        (
            Shape::Box { half: 0.5 * Vec3::new(RAIL, height + THICKNESS, belt.width) },
            frame(belt).inv_mul(&middle),
        )
    };
    bars.into_iter().filter(|(end, _)| [*end, Ends::Both].contains(&ends)).map(bar).collect()
}

/// A rectangle that is drawn along the whole belt.
fn strip(belt: &Belt, [low, high]: [f64; 2], [left, right]: [f64; 2]) -> Vec<(Shape, Pose)> {
    let path = &belt.path;
    if path.curvature == 0.0 {
        let half = 0.5 * Vec3::new(path.length, high - low, right - left);
        return vec![(Shape::Box { half }, Pose::translation(0.0, low + half.y, left + half.z))];
    }
    let wedge = |ends: &[f64]| {
        let middle = path.frame(0.5 * (ends[0] + ends[1]));
        let corner = |index: usize| {
            let place = Vec3::new(ends[index & 1], [low, high][index >> 1 & 1], [left, right][index >> 2]);
            middle.inverse_transform_point(path.point(place))
        };
        let hull = Polytope::around(&std::array::from_fn::<_, 8, _>(corner))?;
        Some((Shape::Hull(Arc::new(hull)), frame(belt).inv_mul(&middle)))
    };
    path.stations(0.0, path.length, WEDGE).windows(2).filter_map(wedge).collect()
}
