//! The hand that drags and turns a body during a run: the viewer's, or that of the scene's `inputs`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::Diagnostic;
use twinstep_mech::{BodyId, Hold, Pose, Quat, TieId, Vec3};

use super::spec::{Id, vector};
use super::{Item, Model, State};
use crate::scene::{Length, Quantity, Ratio};

/// An outside write that is not a signal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Command {
    /// Pulls a point of a dynamic body, given in the body's frame, to a target in the world. With a `rotation`
    /// (a quaternion, x y z w) it turns the body to that too.
    Hold { body: String, point: [f64; 3], target: [f64; 3], rotation: Option<[f64; 4]> },
    /// Draws the point `[i, j]` of a cloth to a target in the world.
    HoldCloth { cloth: String, point: [usize; 2], target: [f64; 3] },
    /// What was held keeps its speed.
    LetGo,
}

/// A hand that pulls until the next `hold` or `let_go`, as a drag in the viewer does.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Hold")]
pub(crate) struct HoldSpec {
    /// A dynamic body, a source's part such as `parcel[3]`, or a cloth.
    thing: Id,
    /// Where the hand is.
    target: [Length; 3],
    /// The point of a body that it holds, in the body's frame. Default: its origin.
    point: Option<[Length; 3]>,
    /// Also turns a body to this quaternion: x, y, z, w.
    rotation: Option<[Ratio; 4]>,
    /// The point `[i, j]` of a cloth that it holds. Default: `[0, 0]`.
    cloth_point: Option<[usize; 2]>,
}

impl HoldSpec {
    pub fn command(&self, model: &crate::Model) -> Result<Command, Diagnostic> {
        let (own, name, target) = (&model.mechanics, &self.thing, vector(self.target).to_array());
        let refuse = |reason: &str| Err(Diagnostic::error(format!("`{name}` {reason}")).at(name.span));
        if let Some(cloth) = own.cloths.list.iter().find(|cloth| cloth.id.eq_ignore_ascii_case(name)) {
            let point = self.cloth_point.unwrap_or_default();
            if self.point.is_some() || self.rotation.is_some() {
                return refuse("is a cloth, which is held by a `cloth_point` and is not turned");
            } else if (0..2).any(|axis| point[axis] >= cloth.points[axis]) {
                return refuse(&format!("has no point {point:?}"));
            }
            return Ok(Command::HoldCloth { cloth: name.value.clone(), point, target });
        }
        let can_be_held = match own.ids.get(name) {
            Some(&Item::Body(body)) => own.form_of(body).def.kind == twinstep_mech::BodyKind::Dynamic,
            _ => name.ends_with(']') && model.find_signal(&format!("{name}.x")).is_some(),
        };
        let rotation = self.rotation.map(|parts| parts.map(Quantity::si));
        if !can_be_held {
            return refuse("is not a dynamic body, a source's part or a cloth, so it cannot be held");
        } else if self.cloth_point.is_some() {
            return refuse("is a body, which is held by a `point`");
        } else if rotation.is_some_and(|parts| !(0.5..2.0).contains(&Quat::from_array(parts).length())) {
            return refuse("cannot be turned to a `rotation` that is not a unit quaternion");
        }
        let point = self.point.map_or(Vec3::ZERO, vector).to_array();
        Ok(Command::Hold { body: name.value.clone(), point, target, rotation })
    }
}

/// In m/s²: a hand can throw what it holds this hard, and so push other things aside.
const STRENGTH: f64 = 300.0;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Grip {
    tie: TieId,
    body: BodyId,
    point: Vec3,
    turns: bool,
}

/// A command that names no dynamic body, or has a number that is not finite, does nothing.
pub(crate) fn obey(model: &crate::Model, state: &mut crate::state::State, command: &Command) {
    let (model, state) = (&model.mechanics, &mut state.mechanics);
    model.cloths.obey(&mut state.cloths, command);
    let Command::Hold { body, point, target, rotation } = command else { return let_go(state) };
    let (point, target) = (Vec3::from_array(*point), Vec3::from_array(*target));
    let rotation = rotation.map(|parts| Quat::from_array(parts).normalize());
    let is_sound =
        (point.abs() + target.abs()).element_sum() < 1e6 && rotation.is_none_or(|turn| turn.is_normalized());
    let found = match model.ids.get(body) {
        Some(&Item::Body(body)) => Some((model.body(body).engine, model.placement(state, body).frame)),
        _ => model.body_of_part(state, body).map(|part| (part, state.engine.body(part).frame(&model.engine))),
    };
    if let Some((body, frame)) = found.filter(|_| is_sound) {
        let target = Pose::from_parts(target, rotation.unwrap_or(frame.rotation));
        hold(model, state, (body, frame), point, target, rotation.is_some());
    }
}

fn hold(
    model: &Model,
    state: &mut State,
    (body, frame): (BodyId, Pose),
    point: Vec3,
    target: Pose,
    turns: bool,
) {
    if !state.engine.body(body).is_dynamic() {
        return;
    }
    let is_same = |grip: &Grip| *grip == Grip { tie: grip.tie, body, point, turns } && holds(state, grip);
    let tie = state.hand.filter(is_same).map(|grip| grip.tie).unwrap_or_else(|| {
        let_go(state);
        let max_force = STRENGTH * joined_mass(model, state, body);
        state.engine.add_tie(
            body,
            None,
            &(frame * Pose::from_translation(point)),
            Hold::Hand { max_force, turns },
        )
    });
    state.engine.move_tie(tie, &target);
    state.hand = Some(Grip { tie, body, point, turns });
}

/// The tie is gone if its body was removed, and its slot may be another's by now.
fn holds(state: &State, grip: &Grip) -> bool {
    state.engine.tie(grip.tie).is_some_and(|tie| tie.hold != Hold::Rigid)
}

fn let_go(state: &mut State) {
    if let Some(grip) = state.hand.take().filter(|grip| holds(state, grip)) {
        state.engine.untie(grip.tie);
    }
}

/// Of a body and of all that joints connect it to.
fn joined_mass(model: &Model, state: &State, body: BodyId) -> f64 {
    let (mut joined, mut next) = (indexmap::IndexSet::from([body]), 0);
    while let Some(&known) = joined.get_index(next) {
        for def in model.engine.joints_at(known).iter().map(|&joint| &model.engine.joints[joint as usize].def)
        {
            let other = if def.body == known { def.body2 } else { Some(def.body) };
            joined.extend(other.filter(|&other| state.engine.body(other).is_dynamic()));
        }
        next += 1;
    }
    joined.iter().map(|&id| state.engine.body(id).mass).sum()
}
