//! How the mechanics look in the viewer.

mod gizmos;
mod joints;
mod looks;

use twinstep_mech::BodyKind;

pub(crate) use self::looks::{Palette, pose};
use super::{Body, BodyRef, Command, Item, Model};
use crate::Change;
use crate::view::{Anchor, Look, Piece, Shape, Thing, View};

pub(crate) fn draw(model: &crate::Model, view: &mut View) {
    let own = &model.mechanics;
    view.description.floor = own.floor.is_some();
    let (mut palette, tags) = (Palette::default(), gizmos::tags_by_body(model));
    let (bodies, mut belts) = ((0..).map(BodyRef).zip(tags), own.draw_belts(view));
    let things: Vec<Option<usize>> = bodies
        .map(|(body, tags)| {
            (Some(body) != own.floor)
                .then(|| draw_body(own, body, tags, belts.swap_remove(&body), &mut palette, view))
        })
        .collect();
    let moving: Vec<(BodyRef, usize)> = (0..)
        .map(BodyRef)
        .zip(&things)
        .filter_map(|(body, thing)| {
            Some((body, thing.filter(|_| own.form_of(body).def.kind != BodyKind::Static)?))
        })
        .collect();
    view.placements(move |model, state, placements| {
        for &(body, thing) in
            moving.iter().filter(|(body, _)| model.mechanics.is_present(&state.mechanics, *body))
        {
            placements.place(thing, 0, pose(model.mechanics.placement(&state.mechanics, body).frame));
        }
    });
    own.draw_flow(&mut palette, view);
    joints::draw(own, &things, view);
    gizmos::draw(model, view);
    own.zones.draw(view);
}

/// The radius of a ball about as large as the body, for sizing what is drawn on it.
fn size(body: &Body) -> f64 {
    let volume: f64 = body.looks.iter().map(|look| look.shape.unit_mass().mass).sum();
    twinstep_base::math::cbrt(volume / 4.0).max(1e-4)
}

fn draw_body(
    model: &Model,
    at: BodyRef,
    tags: Vec<String>,
    belt: Option<Vec<Piece>>,
    palette: &mut Palette,
    view: &mut View,
) -> usize {
    let (body, kind) = (model.body(at), model.form_of(at).def.kind);
    let name = match kind {
        _ if belt.is_some() => "conveyor",
        _ if body.form.ignores_fixed => "actuator",
        BodyKind::Static => "static",
        BodyKind::Kinematic => "kinematic",
        BodyKind::Dynamic => "body",
    };
    let mut pieces = belt.unwrap_or_else(|| palette.pieces(body, view));
    let mut anchors = vec![];
    for anchor in &body.anchors {
        let dot = Piece::new(Shape::Sphere { radius: 0.06 * size(body) }, "#4dd4e0");
        pieces.push(dot.at(pose(anchor.pose)).look(Look::Ray));
        anchors.push(Anchor { id: anchor.id.clone(), pose: pose(anchor.pose), mask: anchor.mate_mask });
    }
    let mut thing = Thing::new(&body.id, name, pieces).at(pose(body.pose)).signals(tags);
    thing.anchors = anchors;
    let thing = view.add(if kind == BodyKind::Static { thing } else { thing.moving() });
    if kind == BodyKind::Dynamic && model.ids.get(&body.id) == Some(&Item::Body(at)) {
        let id = body.id.value.clone();
        handle(view, thing, move |_| id.clone());
    }
    thing
}

/// Lets the hand take a thing. `name` gives the body for the serial number of a copy.
pub(super) fn handle(view: &mut View, thing: usize, name: impl Fn(u32) -> String + Send + Sync + 'static) {
    view.handle(thing, move |grip| {
        Ok(Change::Mechanics(grip.map_or(Command::LetGo, |grip| Command::Hold {
            body: name(grip.serial),
            point: grip.point,
            target: grip.target,
            rotation: grip.rotation,
        })))
    });
}
