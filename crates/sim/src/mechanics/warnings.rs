//! What loads, but is probably not what was meant.

use twinstep_base::Diagnostic;
use twinstep_mech::parry::partitioning::{Bvh, BvhBuildStrategy};
use twinstep_mech::{Aabb, BodyId, Shape};

use super::{BodyRef, Builder, Look, Model};
use crate::load::Loader;

const MOST_OVERLAPS: usize = 10;
const MOST_PAIRS_INSIDE: usize = 1_000_000;

fn size(look: &Look) -> f64 {
    match &look.shape {
        Shape::Box { half } => 2.0 * half.max_element(),
        Shape::Sphere { radius } => 2.0 * radius,
        Shape::Capsule { radius, half_height } | Shape::Cylinder { radius, half_height, .. } => {
            2.0 * radius.max(*half_height)
        }
        Shape::Hull(hull) => Aabb::from_points(hull.points().iter().copied()).extents().max_element(),
        Shape::Mesh(mesh) => mesh.bounds().extents().max_element(),
    }
}

/// A file in millimetres that is read as metres is a thousand times too large. A part is seldom as large as the
/// rest of its scene, so the warning starts well below that.
pub(super) fn check_units(builder: &Builder, loader: &mut Loader) {
    let bodies = (0..).map(BodyRef).zip(&builder.bodies).filter(|(body, _)| Some(*body) != builder.floor);
    let looks: Vec<_> =
        bodies.flat_map(|(_, body)| body.looks.iter().map(move |look| (body, look, size(look)))).collect();
    let largest =
        looks.iter().filter(|(_, look, _)| look.drawing.is_none()).map(|look| look.2).reduce(f64::max);
    let Some(rest) = largest.or(looks.iter().map(|look| look.2).reduce(f64::min)) else { return };
    for (body, _, size) in
        looks.iter().filter(|(_, look, size)| look.drawing.is_some() && *size > (50.0 * rest).max(5.0))
    {
        let message = format!(
            "the mesh of `{}` is {size:.0} m across, {:.0} times the rest of the scene",
            body.id,
            size / rest
        );
        loader.report(
            Diagnostic::warning(message)
                .at(body.id.span)
                .help("if its units are millimetres, add `unit: mm`"),
        );
    }
}

/// A body of a crowd in which so many are inside each other that listing their contacts would fill the memory.
fn find_crowd(engine: &twinstep_mech::Model) -> Option<BodyId> {
    let state = twinstep_mech::State::new(engine);
    let core = |(id, body): (BodyId, &twinstep_mech::Body)| {
        let form =
            Some(engine.form(body.form)).filter(|form| body.is_dynamic() && !form.pieces.is_empty())?;
        let bounds = form.bounds_at(&body.pose);
        Some((id, Aabb::from_half_extents(bounds.center(), 0.5 * bounds.half_extents()), form.collider_of(0)))
    };
    let cores: Vec<_> = state.bodies().filter_map(core).collect();
    (cores.len() * cores.len() > MOST_PAIRS_INSIDE).then_some(())?;
    let tree = Bvh::from_iter(BvhBuildStrategy::Binned, cores.iter().map(|core| core.1).enumerate());
    let mut pairs = cores.iter().enumerate().flat_map(|(index, (id, bounds, collider))| {
        let (cores, earlier) =
            (&cores, tree.intersect_aabb(bounds).filter(move |&other| (other as usize) < index));
        earlier.filter(move |&other| cores[other as usize].2.meets(collider)).map(move |_| *id)
    });
    pairs.nth(MOST_PAIRS_INSIDE)
}

pub(super) fn check_overlaps(model: &Model, loader: &mut Loader) {
    if let Some(body) = find_crowd(&model.engine) {
        let message =
            format!("more than the limit of {MOST_PAIRS_INSIDE} pairs of bodies start inside each other");
        let named = model.scene_body(body).map(|known| known.id.span);
        return loader.report(
            Diagnostic::error(message).at(named).help("give each its own `pos`, or the group a `pitch`"),
        );
    }
    for (parts, depth) in twinstep_mech::overlaps_at_start(&model.engine).into_iter().take(MOST_OVERLAPS) {
        let [Some(first), Some(second)] =
            [parts[0].min(parts[1]), parts[0].max(parts[1])].map(|part| model.bodies.get(part as usize))
        else {
            continue;
        };
        let (named, other) =
            if model.floor.is_some_and(|floor| parts.contains(&floor.0)) && first.id.value != "floor" {
                (first, second)
            } else {
                (second, first)
            };
        let message = format!("`{}` starts {:.1} mm inside `{}`", named.id, depth * 1e3, other.id);
        loader.report(
            Diagnostic::warning(message)
                .at(named.id.span)
                .help("they will be pushed apart; move one, or give it another `group`"),
        );
    }
}
