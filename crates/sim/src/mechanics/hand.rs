//! The viewer's hand, which drags and turns a body during a run.

use serde::{Deserialize, Serialize};
use twinstep_mech::{BodyId, Hold, Pose, Quat, TieId, Vec3};

use super::{Item, Model, State};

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
        for def in model.engine.joints.iter().map(|joint| &joint.def) {
            let other = if def.body == known {
                def.body2
            } else {
                Some(def.body).filter(|_| def.body2 == Some(known))
            };
            joined.extend(other.filter(|&other| state.engine.body(other).is_dynamic()));
        }
        next += 1;
    }
    joined.iter().map(|&id| state.engine.body(id).mass).sum()
}
