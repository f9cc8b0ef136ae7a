//! `grippers:`: suction on whatever a body touches.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::Kind;
use twinstep_mech::parry::bounding_volume::BoundingVolume;
use twinstep_mech::parry::query;
use twinstep_mech::{BodyId, Hold, Pose, TieId, Vec3, cloth};

use super::Item;
use crate::load::Loader;
use crate::mechanics::spec::Id;
use crate::mechanics::{self, BodyRef, Builder, Model};
use crate::scene::{Force, Positive, Quantity};
use crate::signals::{Need, Port};
use crate::state::State;

/// A cup's lip stretches this far to take up a jerk.
const GIVE: f64 = 0.002;
/// It seals across a gap this wide, so that a stroke which ends at the part's face is enough.
const SEAL: f64 = 0.0002;

/// While it is on, it holds each dynamic body and each cloth that `body` touches.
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
    pub body: BodyRef,
    pub on: Port,
    max_force: f64,
    holding: Option<Port>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Cup {
    pub max_force: f64,
    /// The pull of all that it holds, in the last step.
    pub force: f64,
    /// That of the cloth that it holds, if any.
    pub cloth: Option<f64>,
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
    /// If it pulled above the limit in the last step, what of the excess went into the part's momentum.
    excess: Option<Vec3>,
    /// The part's, before the step.
    velocity: Vec3,
}

impl Cup {
    pub fn new(gripper: &Gripper) -> Cup {
        Cup { max_force: gripper.max_force, force: 0.0, cloth: None, grips: vec![], torn_off: vec![] }
    }

    pub fn is_holding(&self) -> bool {
        !self.grips.is_empty() || self.cloth.is_some()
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
        let reach = |engine: &_, part, gap| self.reach(model, engine, part, gap);
        cup.torn_off.retain(|&part| reach(engine, part, GIVE).is_some());
        loop {
            let is_new = |part: &BodyId| {
                let body = engine.body(*part);
                let is_free = body.is_dynamic() && !model.engine.form(body.form).def.ignores_fixed;
                is_free && !cup.torn_off.contains(part) && cup.grips.iter().all(|grip| grip.part != *part)
            };
            let mut near = engine.pairs_of(own).map(|pair| pair.other(own)).filter(is_new);
            let Some((part, (place, normal))) =
                near.find_map(|part| Some((part, reach(engine, part, SEAL)?)))
            else {
                return;
            };
            drop(near);
            let normal = engine.body(part).pose.inverse_transform_vector(normal);
            let tie = engine.add_tie(part, Some(own), &Pose::from_translation(place), Hold::Rigid);
            cup.grips.push(Grip {
                part,
                tie,
                normal,
                excess: None,
                velocity: engine.body(part).motion.linear,
            });
        }
    }

    /// If the cup is within `gap` of a part: the point of the part that is nearest to its middle, and the way there.
    /// Contacts would not do, since a part that nothing presses on sleeps without them.
    fn reach(
        &self,
        model: &Model,
        engine: &twinstep_mech::State,
        part: BodyId,
        gap: f64,
    ) -> Option<(Vec3, Vec3)> {
        let (cup, part) = (engine.body(model.body(self.body).engine), engine.body(part));
        let (own, its) = (model.engine.form(cup.form), model.engine.form(part.form));
        let lips = (0..).zip(&own.pieces).filter(|(index, _)| own.collider_of(*index).part == self.body.0);
        lips.flat_map(|(_, lip)| its.pieces.iter().map(move |piece| (lip, piece))).find_map(|(lip, piece)| {
            if !lip.bounds(&cup.pose).loosened(gap).intersects(&piece.bounds(&part.pose)) {
                return None;
            }
            let (here, there) = (cup.pose * lip.pose, part.pose * piece.pose);
            piece.as_parry(|shape| {
                let touch = lip.as_parry(|lip| query::contact(&here, lip, &there, shape, gap)).ok()??;
                let middle = here * lip.convex.centre();
                let place = shape.project_point(&there, middle, true).point;
                Some((place, (place - middle).try_normalize().unwrap_or(touch.normal1)))
            })
        })
    }

    pub fn publish(&self, index: usize, model: &crate::Model, state: &mut State) {
        if let Some(port) = self.holding {
            state.put(model, port, f64::from(state.mechanics.flow.cups[index].is_holding()));
        }
    }
}

/// After a step: a part comes off if it pulled too hard twice in a row, or once with more than the lip can take up.
pub(super) fn check_load(index: usize, model: &Model, state: &mut mechanics::State) {
    let (cup, engine, step) = (&mut state.flow.cups[index], &mut state.engine, model.engine.settings.step);
    cup.force = cup.cloth.unwrap_or(0.0);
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
        // What only pressed the part against something else is not there to be given back.
        let change = part.motion.linear - std::mem::replace(&mut grip.velocity, part.motion.linear);
        let felt = (change / step - engine.gravity()) * part.mass;
        let now = excess.try_normalize().map(|along| excess.clamp_length_max(felt.dot(along).max(0.0)));
        let before = std::mem::replace(&mut grip.excess, now);
        let Some(now) = now.filter(|_| before.is_some() || is_torn) else { return true };
        engine.untie(grip.tie);
        engine.apply(grip.part, twinstep_mech::Spatial::linear(-(now + before.unwrap_or_default())));
        cup.torn_off.push(grip.part);
        false
    });
}

/// The grippers that are on.
pub(in crate::mechanics) fn suction<'a>(
    model: &'a crate::Model,
    state: &'a State,
) -> impl Iterator<Item = cloth::Gripper> + 'a {
    let grippers = (0..).zip(model.mechanics.flow.grippers.iter().zip(&state.mechanics.flow.cups));
    grippers.filter(|(_, (gripper, cup))| state.is_on(model, gripper.on) && cup.max_force > 0.0).map(
        |(index, (gripper, cup))| cloth::Gripper {
            index,
            body: model.mechanics.body(gripper.body).engine,
            max_force: cup.max_force,
        },
    )
}

/// Tells each gripper how hard the cloth that it holds pulls, if it holds any.
pub(in crate::mechanics) fn note_cloth(state: &mut mechanics::State) {
    for (index, cup) in (0..).zip(&mut state.flow.cups) {
        cup.cloth =
            state.cloths.iter().filter_map(|cloth| cloth.pull_on(index)).reduce(|sum, pull| sum + pull);
    }
}
