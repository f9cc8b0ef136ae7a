//! `grippers:`: suction on whatever a body touches.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::Kind;
use twinstep_mech::{BodyId, Hold, Pair, Pose, TieId, Vec3};

use super::Item;
use crate::load::Loader;
use crate::mechanics::spec::Id;
use crate::mechanics::{self, BodyRef, Builder, Model};
use crate::scene::{Force, Positive, Quantity};
use crate::signals::{Need, Port};
use crate::state::State;

/// A cup's lip stretches this far to take up a jerk.
const GIVE: f64 = 0.002;

/// While it is on, it holds each dynamic body that `body` touches.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Gripper")]
pub(super) struct GripperSpec {
    /// Starts the names of its signals.
    id: Id,
    /// The cup: a body or an actuator.
    body: Id,
    /// It sucks while this BOOL is true.
    on_tag: Id,
    /// A part that pulls harder comes off. Default: no limit.
    max_force: Option<Positive<Force>>,
    /// A BOOL that is true while it holds something, as a vacuum switch is.
    holding_tag: Option<Id>,
}

pub(super) struct Gripper {
    pub id: Id,
    body: BodyRef,
    on: Port,
    max_force: f64,
    holding: Option<Port>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Cup {
    pub max_force: f64,
    /// The pull of all that it holds, in the last step.
    pub force: f64,
    grips: Vec<Grip>,
    /// What has come off. It is taken again only after the two have parted, or the cup has been off.
    torn_off: Vec<BodyId>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Grip {
    part: BodyId,
    tie: TieId,
    /// From the cup into the part, in the part's axes.
    normal: Vec3,
    /// The force above the limit in the last step.
    excess: Vec3,
}

impl Cup {
    pub fn new(gripper: &Gripper) -> Cup {
        Cup { max_force: gripper.max_force, force: 0.0, grips: vec![], torn_off: vec![] }
    }

    pub fn is_holding(&self) -> bool {
        !self.grips.is_empty()
    }

    /// The engine has removed the part, and its tie with it.
    pub fn forget(&mut self, part: BodyId) {
        self.grips.retain(|grip| grip.part != part);
        self.torn_off.retain(|&other| other != part);
    }
}

impl Builder {
    pub(super) fn add_gripper(&mut self, spec: &GripperSpec, loader: &mut Loader) {
        let on = loader.port(&spec.on_tag, Need::Switch);
        let holding = spec.holding_tag.as_ref().map(|tag| loader.port(tag, Need::Output(Kind::Bool)));
        let (body, max_force) = (
            self.find_body(&spec.body, loader).unwrap_or(BodyRef(0)),
            spec.max_force.map_or(1e15, Quantity::si),
        );
        self.ids.declare(
            &spec.id,
            mechanics::Item::Flow(Item::Gripper(self.flow.grippers.len() as u32)),
            loader,
        );
        self.flow.grippers.push(Gripper { id: spec.id.clone(), body, on, max_force, holding });
    }
}

impl Gripper {
    /// Takes hold or lets go, before a step.
    pub fn command(&self, index: usize, model: &crate::Model, state: &mut State) {
        let (is_on, model) = (state.is_on(model, self.on), &model.mechanics);
        let mechanics::State { engine, flow, .. } = &mut state.mechanics;
        let (cup, own) = (&mut flow.cups[index], model.body(self.body).engine);
        // A cup that a sink has taken has lost its ties.
        cup.grips.retain(|grip| {
            engine.tie(grip.tie).is_some_and(|tie| (tie.body, tie.body2) == (grip.part, Some(own)))
        });
        if !is_on || cup.max_force == 0.0 {
            cup.grips.drain(..).for_each(|grip| engine.untie(grip.tie));
            return cup.torn_off.clear();
        }
        let touches = |engine: &twinstep_mech::State, part| {
            engine.touch(&model.engine, own, part, [Some(self.body.0), None]).is_touching
        };
        cup.torn_off.retain(|&part| touches(engine, part) || is_within_reach(engine, own, part));
        loop {
            let is_new = |pair: &&Pair| {
                let part = pair.other(own);
                let is_free = engine.body(part).is_dynamic()
                    && !model.engine.form(engine.body(part).form).def.ignores_fixed;
                is_free
                    && !cup.torn_off.contains(&part)
                    && cup.grips.iter().all(|grip| grip.part != part)
                    && touches(engine, part)
            };
            let Some(pair) = engine.pairs_of(own).find(is_new) else { return };
            let (part, (place, normal)) = (pair.other(own), contact(engine, pair));
            let normal = engine.body(part).pose.inverse_transform_vector(if pair.a == part {
                normal
            } else {
                -normal
            });
            let tie = engine.add_tie(part, Some(own), &Pose::from_translation(place), Hold::Rigid);
            cup.grips.push(Grip { part, tie, normal, excess: Vec3::ZERO });
        }
    }

    pub fn publish(&self, index: usize, model: &crate::Model, state: &mut State) {
        if let Some(port) = self.holding {
            state.put(model, port, f64::from(state.mechanics.flow.cups[index].is_holding()));
        }
    }
}

/// The middle of a contact, and its normal from `b` to `a`.
fn contact(engine: &twinstep_mech::State, pair: &Pair) -> (Vec3, Vec3) {
    let points = || {
        pair.manifolds
            .iter()
            .flat_map(|manifold| manifold.points().iter().map(|point| (point, manifold.normal)))
    };
    let nearest = points().min_by(|a, b| a.0.gap.total_cmp(&b.0.gap));
    let arm = points().map(|(point, _)| point.arm).sum::<Vec3>() / points().count().max(1) as f64;
    (engine.body(pair.a).pose.translation + arm, nearest.map_or(Vec3::Y, |(_, normal)| normal))
}

/// Straight after a tie is released, two bodies have no contact points yet.
fn is_within_reach(engine: &twinstep_mech::State, cup: BodyId, part: BodyId) -> bool {
    let pair = engine.pairs_of(cup).find(|pair| pair.other(cup) == part);
    pair.is_some_and(|pair| {
        pair.manifolds.iter().flat_map(|manifold| manifold.points()).any(|point| point.gap < GIVE)
    })
}

/// After a step: a part comes off if it pulled too hard twice in a row, or once with more than the lip can take up.
pub(super) fn check_load(index: usize, model: &Model, state: &mut mechanics::State) {
    let (cup, engine, step) = (&mut state.flow.cups[index], &mut state.engine, model.engine.settings.step);
    cup.force = 0.0;
    cup.grips.retain_mut(|grip| {
        let Some(tie) = engine.tie(grip.tie) else { return false };
        let (part, held) = (engine.body(grip.part), tie.reaction.linear);
        let normal = part.pose.rotation * grip.normal;
        let pull = held - normal * held.dot(normal).max(0.0);
        cup.force += pull.length();
        let excess = pull - pull.clamp_length_max(cup.max_force);
        // The speed that the excess gave the part, and the distance in which the cup could have given it.
        let speed = excess.length() * step / part.mass;
        let is_torn = part.mass * speed * speed > 2.0 * cup.max_force * GIVE;
        let before = std::mem::replace(&mut grip.excess, excess);
        if excess == Vec3::ZERO || (before == Vec3::ZERO && !is_torn) {
            return true;
        }
        engine.untie(grip.tie);
        engine.apply(grip.part, twinstep_mech::Spatial::linear(-(excess + before)));
        cup.torn_off.push(grip.part);
        false
    });
}
