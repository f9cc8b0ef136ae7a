//! Material flow: conveyors, sources, sinks and grippers, and the parts that pass between them.

mod belt_shapes;
mod conveyor;
mod fields;
mod gripper;
mod mix;
mod parts;
mod region;
mod signals;
mod sink;
mod source;
mod summary;
mod transport;
mod view;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::Fault;

use self::conveyor::{Conveyor, ConveyorSpec};
use self::fields::Fields;
pub(super) use self::fields::FieldsSpec;
use self::gripper::{Gripper, GripperSpec};
pub(super) use self::gripper::{note_cloth, suction};
pub(super) use self::parts::Identity;
pub(crate) use self::region::{Extent, Region};
pub(crate) use self::signals::{Item, Probe};
use self::sink::{Sink, SinkSpec};
use self::source::{Source, SourceSpec};
use self::transport::Transport;
use super::spec::Engine;
use super::{BodyRef, Builder};
use crate::load::Loader;
use crate::state;

/// The keys under `physics:` that move parts.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Flow")]
pub(super) struct Spec {
    /// Belts: straight, inclined or curved.
    conveyors: Vec<ConveyorSpec>,
    /// They make parts.
    sources: Vec<SourceSpec>,
    /// They count parts and remove them.
    sinks: Vec<SinkSpec>,
    /// Suction cups.
    grippers: Vec<GripperSpec>,
}

#[derive(Default)]
pub(crate) struct Model {
    conveyors: Vec<Conveyor>,
    sources: Vec<Source>,
    /// Their places, which the process asks for before they are built.
    source_ids: IndexMap<String, u32>,
    sinks: Vec<Sink>,
    grippers: Vec<Gripper>,
    /// Of those of the scene's own bodies that have any.
    fields: IndexMap<BodyRef, Fields>,
    /// What the values of each field are, over all parts, by its name in lower case.
    field_kinds: IndexMap<String, twinstep_base::Kind>,
    /// What has signals here, by its name in lower case. A tag may be named as a body is.
    named: IndexMap<String, Vec<Item>>,
    /// The box around all that stands in the scene, if parts can fall out of it.
    world: Option<twinstep_mech::Aabb>,
    transport: Option<Transport>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    belts: Vec<conveyor::Belt>,
    feeds: Vec<source::Feed>,
    tallies: Vec<sink::Tally>,
    cups: Vec<gripper::Cup>,
    parts: parts::Parts,
    line: Option<twinstep_transport::State>,
}

#[derive(Default)]
pub(crate) struct Scratch {
    line: twinstep_transport::Scratch,
    /// The slots that the last search found.
    found: Vec<u32>,
}

impl Builder {
    /// Belts are bodies, so they are added before anything is welded.
    pub(super) fn start_flow(&mut self, spec: &Spec, loader: &mut Loader) {
        self.flow.source_ids = spec.sources.iter().map(|source| source.id.value.clone()).zip(0..).collect();
        self.flow.conveyors =
            spec.conveyors.iter().filter_map(|spec| self.add_conveyor(spec, loader)).collect();
    }

    pub(super) fn add_flow(&mut self, physics: &super::Spec, loader: &mut Loader) {
        let spec = &physics.flow;
        for body in physics.bodies.iter().filter(|body| !body.fields.is_empty()) {
            let fields = Fields::new(&body.id, &body.fields, loader);
            self.flow.fields.extend(self.find_body(&body.id, loader).map(|body| (body, fields)));
        }
        if spec.sinks.is_empty() {
            source::check_counts(&spec.sources, loader);
        }
        spec.sources.iter().for_each(|source| self.add_source(source, loader));
        self.flow.field_kinds = self.flow.gather_field_kinds();
        spec.sinks.iter().for_each(|sink| self.add_sink(sink, loader));
        spec.grippers.iter().for_each(|gripper| self.add_gripper(gripper, loader));
        if physics.engine.is_some_and(|engine| engine.value == Engine::Transport) {
            self.choose_transport(physics, loader);
        }
    }
}

impl super::Model {
    /// Without `has_engine` the scene has errors, and only its names are needed.
    pub(super) fn finish_flow(&mut self, has_engine: bool) {
        let items: Vec<_> = self.flow_items().map(|(name, item)| (name.to_lowercase(), item)).collect();
        items.into_iter().for_each(|(name, item)| self.flow.named.entry(name).or_default().push(item));
        if !has_engine {
            return;
        }
        let Model { conveyors, sources, sinks, .. } = &self.flow;
        if conveyors.len() + sources.len() + sinks.len() > 0 {
            self.flow.world = Some(self.world_bounds());
        }
        self.lay_line();
    }
}

impl State {
    pub(super) fn new(model: &super::Model, engine: &mut twinstep_mech::State) -> State {
        let own = &model.flow;
        State {
            belts: vec![Default::default(); own.conveyors.len()],
            feeds: vec![Default::default(); own.sources.len()],
            tallies: vec![Default::default(); own.sinks.len()],
            cups: own.grippers.iter().map(gripper::Cup::new).collect(),
            parts: parts::Parts::new(model),
            line: own.transport.as_ref().map(|transport| transport.start(model, engine)),
        }
    }
}

/// Before the engine's step.
#[inline]
pub(super) fn command(
    model: &crate::Model,
    state: &mut state::State,
    scratch: &mut super::Scratch,
) -> Result<(), Fault> {
    let own = &model.mechanics.flow;
    own.conveyors.iter().enumerate().try_for_each(|(index, conveyor)| conveyor.run(index, model, state))?;
    own.sources
        .iter()
        .enumerate()
        .try_for_each(|(index, source)| source.feed(index, model, state, scratch))?;
    own.grippers.iter().enumerate().for_each(|(index, gripper)| gripper.command(index, model, state));
    Ok(())
}

/// After it.
#[inline]
pub(super) fn follow(model: &crate::Model, state: &mut state::State, scratch: &mut super::Scratch) {
    let (mechanics, own) = (&model.mechanics, &model.mechanics.flow);
    if let Some(transport) = &own.transport {
        transport.step(mechanics, &mut state.mechanics, &mut scratch.flow.line);
    }
    for index in 0..own.grippers.len() {
        gripper::check_load(index, mechanics, &mut state.mechanics);
    }
    own.sinks.iter().enumerate().for_each(|(index, sink)| sink.collect(index, model, state, scratch));
    if let Some(world) = &own.world {
        mechanics.remove_fallen(world, &mut state.mechanics);
    }
}

#[inline]
pub(super) fn publish(model: &crate::Model, state: &mut state::State) {
    model
        .mechanics
        .flow
        .grippers
        .iter()
        .enumerate()
        .for_each(|(index, gripper)| gripper.publish(index, model, state));
}
