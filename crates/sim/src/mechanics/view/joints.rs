//! A marker for each joint, which lights up while the joint moves, and a line for each gear.

use twinstep_mech::{JointId, JointKind, Vec3};

use super::{pose, size};
use crate::mechanics::{BodyRef, Item, Joint, Model, State};
use crate::view::{Look, Piece, Pose, Primitive, Shape, Thing, View};

const SOUND: &str = "#ffb454";
const BROKEN: &str = "#ff4040";
/// In m/s or rad/s.
const STILL: f64 = 1e-3;

/// `things` has the thing of each body.
pub(super) fn draw(model: &Model, things: &[Option<usize>], view: &mut View) {
    for (id, joint) in (0..).map(JointId).zip(&model.joints) {
        // An actuator's slider is drawn as its stroke.
        if joint.id.is_some() || !model.body(joint.body).form.ignores_fixed {
            draw_joint(model, id, things[joint.body.index()], view);
        }
    }
    let gear =
        |(name, item): (_, &Item)| if let Item::Gear(id) = item { Some((id.index(), name)) } else { None };
    let names: indexmap::IndexMap<usize, &str> = model.ids.iter().filter_map(gear).collect();
    for (index, coupling) in model.engine.couplings.iter().enumerate() {
        let name = names.get(&index).map_or(format!("gear {}", index + 1), |&name| name.into());
        let ends = coupling.terms.iter().take(2).map(|(joint, _)| &model.joints[joint.index()]);
        let ends: Vec<_> = ends.map(|joint| Point::on(model, Some(joint.body), joint.def.anchor)).collect();
        let line = view.array(move |model, state, put| {
            ends.iter().for_each(|end| put(&end.now(&model.mechanics, &state.mechanics).to_array()));
        });
        let line = Piece::new(Shape::live(Primitive::Lines, line, vec![]), SOUND).look(Look::Marker);
        view.add(Thing::new(&name, "gear", vec![line]));
    }
}

/// Fixed in a body, or in the world.
#[derive(Clone, Copy)]
struct Point(Option<BodyRef>, Vec3);

impl Point {
    fn on(model: &Model, body: Option<BodyRef>, at_start: Vec3) -> Point {
        Point(body, body.map_or(at_start, |body| model.body(body).pose.inverse() * at_start))
    }

    fn now(self, model: &Model, state: &State) -> Vec3 {
        self.0.map_or(self.1, |body| model.placement(state, body).frame * self.1)
    }
}

fn draw_joint(model: &Model, id: JointId, carrier: Option<usize>, view: &mut View) {
    let joint = &model.joints[id.index()];
    let size = joint
        .body2
        .into_iter()
        .chain([joint.body])
        .map(|body| size(model.body(body)))
        .fold(f64::MAX, f64::min);
    let (kind, pieces) = marker(&joint.def.kind, size);
    let has_axis = joint.axis().is_some();
    let moves = view.number(move |model, state| {
        let (engine, state) = (&model.mechanics.engine, &state.mechanics.engine);
        let speed = if has_axis { state.joint(id).velocity } else { state.joint_travel(engine, id).1 };
        f64::from(speed.abs() > STILL)
    });
    let mut pieces: Vec<_> = pieces.into_iter().map(|piece| piece.glow(moves)).collect();
    if let JointKind::Pin { length } = joint.def.kind {
        pieces.push(Piece::rod([0.0; 3], [0.0, length, 0.0], (0.05 * size).max(length / 400.0), "#c3cad4"));
    }
    if joint.def.break_force.is_some() {
        let [holds, broke] = [false, true].map(|wanted| {
            view.number(move |_, state| f64::from(state.mechanics.engine.joint(id).is_broken == wanted))
        });
        let stump = Piece::new(Shape::Sphere { radius: 0.2 * size }, BROKEN).look(Look::Marker).show(broke);
        pieces = pieces.into_iter().map(|piece| piece.show(holds)).chain([stump]).collect();
    }
    let name =
        joint.id.as_ref().map_or(format!("{kind} of {}", model.body(joint.body).id), |id| id.value.clone());
    place(model, joint, Thing::new(&name, kind, pieces), carrier, view);
}

/// Along Y.
fn marker(kind: &JointKind, size: f64) -> (&'static str, Vec<Piece>) {
    let piece = |shape| Piece::new(shape, SOUND).look(Look::Marker);
    let axle = |length: f64| piece(Shape::Cylinder { radius: 0.04 * size, height: length * size });
    let ring = || piece(Shape::Ring { radius: 0.4 * size, thickness: 0.08 * size });
    let block = || piece(Shape::Box { half: [0.15 * size; 3] });
    let ball = || piece(Shape::Sphere { radius: 0.2 * size });
    match kind {
        JointKind::Fixed => ("fixed", vec![block()]),
        JointKind::Hinge { .. } => ("hinge", vec![ring(), axle(2.0)]),
        JointKind::Slider { .. } => ("slider", vec![block(), axle(4.0)]),
        JointKind::Ball => ("ball", vec![ball()]),
        JointKind::Pin { .. } => ("pin", vec![ball()]),
        JointKind::Custom { slides, turns } => {
            let along = |axis: usize| Pose::along([0.0; 3], Vec3::AXES[axis].to_array());
            let rods = (0..3).filter(|&axis| slides[axis]).map(|axis| axle(4.0).at(along(axis)));
            let rings = (0..3).filter(|&axis| turns[axis]).map(|axis| ring().at(along(axis)));
            ("custom", rods.chain(rings).chain([block()]).collect())
        }
    }
}

/// A pin hangs from its anchor and points at its body. Any other marker rides on the body.
fn place(model: &Model, joint: &Joint, thing: Thing, carrier: Option<usize>, view: &mut View) {
    let (body, anchor) = (joint.body, joint.def.anchor);
    if let JointKind::Pin { .. } = joint.def.kind {
        let (thing, top) = (view.add(thing.moving()), Point::on(model, joint.body2, anchor));
        view.placements(move |model, state, placements| {
            let [top, bottom] =
                [top, Point(Some(body), Vec3::ZERO)].map(|end| end.now(&model.mechanics, &state.mechanics));
            placements.place(thing, 0, Pose::along(top.to_array(), (bottom - top).to_array()));
        });
        return;
    }
    let turn = twinstep_mech::Quat::from_array(
        Pose::along([0.0; 3], joint.axis().unwrap_or(Vec3::Y).to_array()).rotation,
    );
    let frame = twinstep_mech::Pose::from_parts(anchor, turn);
    view.add(thing.at(pose(model.body(body).pose.inverse() * frame)).on_thing(carrier));
}
