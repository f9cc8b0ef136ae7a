//! How cloths look, and the hand that grabs them.

use twinstep_mech::Vec3;
use twinstep_mech::cloth::{Cloth, ClothState};

use crate::mechanics::Command;
use crate::view::{Look, Piece, Primitive, Shape, Thing, View};
use crate::{Change, Model};

const SHEET_COLOR: &str = "#c8506e";
const ROPE_COLOR: &str = "#c9a66b";
/// A rope is drawn as a tube with a ring of this many vertices at each point.
const RING: [(f64, f64); 6] =
    [(1.0, 0.0), (0.5, 0.866), (-0.5, 0.866), (-1.0, 0.0), (-0.5, -0.866), (0.5, -0.866)];

pub(crate) fn draw(model: &Model, view: &mut View) {
    for (index, cloth) in model.mechanics.cloths.list.iter().enumerate() {
        let (def, is_rope) = (&model.mechanics.cloths.engines[index].def, cloth.points[1] == 1);
        let vertices = view.array(move |model, state, out| {
            let (cloth, now) = (&model.mechanics.cloths.engines[index], &state.mechanics.cloths[index]);
            if is_rope {
                tube(cloth, now, out)
            } else {
                now.points(cloth).for_each(|point| out(&point.to_array()))
            }
        });
        let live_indices = def.strength.map(|_| {
            view.array(move |model, state, out| {
                let (cloth, now) = (&model.mechanics.cloths.engines[index], &state.mechanics.cloths[index]);
                triangles(
                    cloth.def.points,
                    |cell| now.is_whole(cloth, cell),
                    |corners| out(&corners.map(f64::from)),
                );
            })
        });
        let mut indices = vec![];
        triangles(def.points, |_| live_indices.is_none(), |corners| indices.extend(corners));
        let color = cloth.color.as_deref().unwrap_or(if is_rope { ROPE_COLOR } else { SHEET_COLOR });
        let mut pieces = vec![Piece::new(
            Shape::Live { primitive: Primitive::Triangles, vertices, indices, live_indices },
            color,
        )];
        if !def.pins.is_empty() {
            let pins = view.array(move |_, state, out| {
                state.mechanics.cloths[index].pins.iter().for_each(|pin| out(&pin.to_array()));
            });
            pieces
                .push(Piece::new(Shape::live(Primitive::Points, pins, vec![]), "#f0b429").look(Look::Marker));
        }
        let thing = view.add(Thing::new(&cloth.id, if is_rope { "rope" } else { "cloth" }, pieces));
        let (id, [across, down]) = (cloth.id.value.clone(), def.points);
        view.handle(thing, move |grip| {
            let Some(grip) = grip else { return Ok(Change::Mechanics(Command::LetGo)) };
            let point = grip.serial as usize / if is_rope { RING.len() } else { 1 };
            if point >= across * down {
                return Err(format!("`{id}` has no vertex {}", grip.serial));
            }
            let point = [point % across, point / across];
            Ok(Change::Mechanics(Command::HoldCloth { cloth: id.clone(), point, target: grip.target }))
        });
    }
}

/// Two for each cell that is whole, or for each side of a rope's link.
fn triangles(
    [across, down]: [usize; 2],
    is_whole: impl Fn([usize; 2]) -> bool,
    mut emit: impl FnMut([u32; 6]),
) {
    let mut quad = |[a, b, c, d]: [usize; 4]| emit([a, c, b, b, c, d].map(|vertex| vertex as u32));
    for j in 0..(down - 1).max(1) {
        for i in (0..across - 1).filter(|&i| is_whole([i, j])) {
            if down > 1 {
                quad([0, 1, across, across + 1].map(|step| j * across + i + step));
                continue;
            }
            for (side, next) in (0..RING.len()).map(|side| (side, (side + 1) % RING.len())) {
                quad([side, side + RING.len(), next, next + RING.len()].map(|step| i * RING.len() + step));
            }
        }
    }
}

fn tube(cloth: &Cloth, now: &ClothState, out: &mut dyn FnMut(&[f64])) {
    let (last, radius) =
        (cloth.def.points[0] - 1, (0.5 * cloth.def.thickness).max(0.002 * cloth.def.size[0]));
    let mut side = Vec3::ZERO;
    for i in 0..=last {
        let [before, here, after] =
            [i.saturating_sub(1), i, last.min(i + 1)].map(|i| now.point(cloth, [i, 0]));
        let along = (after - before).normalize_or(Vec3::X);
        // Each ring turns as little as it can from the last, or the tube would twist.
        side = side.reject_from_normalized(along).normalize_or(along.any_orthonormal_vector());
        for (cosine, sine) in RING {
            out(&(here + (side * cosine + along.cross(side) * sine) * radius).to_array());
        }
    }
}
