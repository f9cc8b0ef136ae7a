//! The mechanics in a scene: `physics:`.
//!
//! Each key has a file with its schema, its checks and what it does in a tick. `builder` puts them together.

mod actuators;
mod assembly;
mod bodies;
mod builder;
mod cloths;
mod compliant;
mod constraints;
mod contacts;
mod drives;
mod flow;
mod gears;
mod hand;
mod materials;
mod meshes;
mod poses;
mod robots;
mod sensors;
mod shapes;
mod signals;
mod spec;
pub(crate) mod view;
mod warnings;
mod welds;
mod zones;

use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Time};
use twinstep_mech::{BodyId, Form, NotFinite, Passage, Pose, Spatial};

pub(crate) use self::assembly::AssemblySpec;
pub(crate) use self::bodies::{Body, BodyRef};
pub(crate) use self::builder::Builder;
pub(crate) use self::cloths::draw as draw_cloths;
pub(crate) use self::constraints::Joint;
pub(crate) use self::drives::{Drive, Drives, Gauges, Jump, connect as connect_drives, draw as draw_drives};
pub use self::hand::Command;
pub(crate) use self::hand::{HoldSpec, obey};
pub(crate) use self::shapes::{Look, pose};
pub(crate) use self::signals::{Item, Placement, Probe};
pub(crate) use self::spec::{Spec, vector};
pub(crate) use self::zones::field_value;
use crate::load::Ids;
use crate::state;

pub(crate) struct Model {
    pub engine: twinstep_mech::Model,
    /// `None` if the scene has no mechanics.
    pub step: Option<Time>,
    pub is_enabled: bool,
    pub ids: Ids<Item>,
    /// The label of each collider of the engine is the index of its body here.
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    pub floor: Option<BodyRef>,
    pub zones: zones::Zones,
    pub drives: Drives,
    actuators: Vec<actuators::Actuator>,
    contacts: Vec<contacts::Contact>,
    sensors: Vec<sensors::Sensor>,
    poses: Vec<poses::PoseTags>,
    flow: flow::Model,
    cloths: cloths::Cloths,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    pub engine: twinstep_mech::State,
    actuators: Vec<actuators::Travel>,
    contacts: Vec<contacts::Reading>,
    sensors: Vec<sensors::Sensed>,
    flow: flow::State,
    drives: Vec<drives::DriveState>,
    hand: Option<hand::Grip>,
    cloths: Vec<cloths::ClothState>,
}

/// Kept across a restore, so it may hold nothing that a later step trusts.
#[derive(Default)]
pub(crate) struct Scratch {
    engine: Option<twinstep_mech::Scratch>,
    flow: flow::Scratch,
    cloths: cloths::Scratch,
}

impl Scratch {
    #[inline]
    pub fn engine(&mut self, model: &Model) -> &mut twinstep_mech::Scratch {
        self.engine.get_or_insert_with(|| twinstep_mech::Scratch::new(&model.engine))
    }
}

impl Model {
    #[inline]
    pub fn body(&self, body: BodyRef) -> &Body {
        &self.bodies[body.index()]
    }

    /// Of the rigid body that it is a part of.
    pub fn form_of(&self, body: BodyRef) -> &twinstep_mech::Form {
        self.engine.form(self.engine.starts[self.body(body).engine.index()].form)
    }

    /// Where a body is and how it moves. Signals, tags, sensors and the view all ask here.
    #[inline]
    pub fn placement(&self, state: &State, body: BodyRef) -> Placement {
        let body = self.body(body);
        self.carried_placement(state, body.engine, &body.offset)
            .unwrap_or_else(|| Placement::of(state.engine.body(body.engine), &body.offset))
    }

    /// How a body of the engine, which moves so, came to `pose` in the last step.
    #[inline]
    pub fn passage(&self, state: &State, id: BodyId, form: &Form, pose: Pose, motion: Spatial) -> Passage {
        Passage::new(form, pose, motion * self.last_step(state), !self.engine.joints_at(id).is_empty())
    }

    /// In seconds, and 0 before the first.
    #[inline]
    pub fn last_step(&self, state: &State) -> f64 {
        if state.engine.counts.steps == 0 { 0.0 } else { self.engine.settings.step }
    }

    /// With physics off its tags are left alone, so that a test can set them.
    #[inline]
    pub fn runs(&self) -> bool {
        self.is_enabled && self.step.is_some()
    }

    /// Whether a step is taken in the tick that starts at `clock`.
    #[inline]
    pub fn is_due(&self, clock: Time, tick: Time) -> bool {
        self.is_enabled && self.step.is_some_and(|step| step == tick || clock.is_multiple_of(step))
    }

    /// Welded bodies count one by one, and the floor does not.
    fn body_count(&self, state: &State) -> usize {
        (self.bodies.len() - usize::from(self.floor.is_some()))
            .saturating_add_signed(state.flow.added_bodies())
    }

    /// The first of those that make up a body of the engine. A part from a source has none.
    fn scene_body(&self, body: BodyId) -> Option<&Body> {
        self.bodies.iter().find(|known| known.engine == body)
    }

    /// For messages.
    fn name_of(&self, body: BodyId) -> String {
        self.scene_body(body).map_or("a part from a source".to_owned(), |body| format!("`{}`", body.id))
    }

    #[cold]
    fn not_finite(&self, NotFinite(body): NotFinite) -> Fault {
        let fault =
            Fault::new(format!("the position or the velocity of {} is no longer finite", self.name_of(body)));
        match self.scene_body(body) {
            Some(body) => fault.at(body.id.span).on(body.id.value.clone()),
            None => fault,
        }
    }
}

impl State {
    pub fn new(model: &Model) -> State {
        let mut engine = twinstep_mech::State::new(&model.engine);
        State {
            drives: model.drives.start(&engine),
            flow: flow::State::new(model, &mut engine),
            cloths: model.cloths.start(&engine),
            engine,
            actuators: model.actuators.iter().map(actuators::Travel::new).collect(),
            contacts: vec![Default::default(); model.contacts.len()],
            sensors: model.sensors.iter().map(sensors::Sensed::new).collect(),
            hand: None,
        }
    }
}

/// Takes the step that starts at `state.clock`.
pub(crate) fn advance(
    model: &crate::Model,
    state: &mut state::State,
    scratch: &mut state::Scratch,
) -> Result<(), Fault> {
    let own = &model.mechanics;
    drives::command(model, state)?;
    own.actuators.iter().enumerate().for_each(|(index, actuator)| actuator.command(index, model, state));
    flow::command(model, state, &mut scratch.mechanics)?;
    cloths::prepare(own, &mut state.mechanics, &mut scratch.mechanics.cloths);
    twinstep_mech::step(&own.engine, &mut state.mechanics.engine, scratch.mechanics.engine(own))
        .map_err(|body| own.not_finite(body))?;
    cloths::advance(model, state, &mut scratch.mechanics.cloths)?;
    flow::follow(model, state, &mut scratch.mechanics);
    drives::review(model, state)
}

/// Brings the sensors up to date, after each step and once before the first.
pub(crate) fn sense(
    model: &crate::Model,
    state: &mut state::State,
    scratch: &mut state::Scratch,
) -> Result<(), Fault> {
    let own = &model.mechanics;
    let (now, state, scratch) = (state.clock, &mut state.mechanics, &mut scratch.mechanics);
    for (contact, reading) in own.contacts.iter().zip(&mut state.contacts) {
        *reading = contact.sense(own, &state.engine, &state.cloths, scratch.engine(own));
    }
    if !own.sensors.is_empty() || !model.electronics.parts.is_empty() {
        scratch.engine(own).place_newcomers(&own.engine, &mut state.engine);
    }
    for (index, sensor) in own.sensors.iter().enumerate() {
        sensor.sense(index, now, own, state, scratch);
    }
    Ok(())
}

/// Writes the last readings to their tags. It may be called twice in a row.
pub(crate) fn publish(model: &crate::Model, state: &mut state::State) {
    let own = &model.mechanics;
    own.actuators.iter().enumerate().for_each(|(index, actuator)| actuator.publish(index, model, state));
    for (index, contact) in own.contacts.iter().enumerate() {
        contact.publish(state.mechanics.contacts[index], model, state);
    }
    own.sensors.iter().enumerate().for_each(|(index, sensor)| sensor.publish(index, model, state));
    flow::publish(model, state);
    own.poses.iter().for_each(|pose| pose.publish(model, state));
}
