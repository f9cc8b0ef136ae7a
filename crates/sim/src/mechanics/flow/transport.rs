//! `engine: transport`: the free bodies go to the transport engine, and the machine's own stay with the rigid one.

use std::ops::Range;

use twinstep_base::Diagnostic;
use twinstep_mech::parry::bounding_volume::BoundingVolume;
use twinstep_mech::{BodyId, BodyKind, Form, Pose, Spatial, Start, Vec3};
use twinstep_transport::{self as line, Block, Course};

use super::parts::Moving;
use crate::load::Loader;
use crate::mechanics::bodies::is_free;
use crate::mechanics::{BodyRef, Builder, Model, Spec, State};

pub(super) struct Transport {
    pub line: line::Model,
    /// For each of the engine's first bodies: whether it is a part.
    is_carried: Vec<bool>,
    /// Whether the rigid engine has a kinematic copy of each part, for contacts, rays and cloth to meet.
    pub is_mirrored: bool,
    /// Whether anything but parts can move.
    pub has_machinery: bool,
    /// Each in the frame of its body.
    blocks: Vec<Block>,
    blocks_of: Vec<Range<usize>>,
}

impl Builder {
    pub(super) fn choose_transport(&mut self, spec: &Spec, loader: &mut Loader) {
        let grippers = self.flow.grippers.iter().map(|gripper| ("a gripper", &gripper.id));
        let carried = self
            .flow
            .conveyors
            .iter()
            .filter_map(|conveyor| Some(("a conveyor that moves", conveyor.carrier.as_ref()?)));
        for (what, id) in grippers.chain(carried) {
            let problem = Diagnostic::error(format!("`{id}`: the transport engine does not support {what}"));
            loader.report(problem.at(id.span).help("use `engine: rigid`"));
        }
        let forms = self.engine.starts.iter().map(|start| &self.engine.forms[start.form.index()]);
        let mut is_carried: Vec<bool> = forms.map(is_free).collect();
        for joint in &self.engine.joints {
            std::iter::once(joint.body).chain(joint.body2).for_each(|body| is_carried[body.index()] = false);
        }
        let own = self
            .engine
            .starts
            .iter()
            .zip(&is_carried)
            .filter(|(_, is_carried)| **is_carried)
            .map(|(start, _)| start);
        let made = self.flow.sources.iter().flat_map(|source| &source.mix.types).map(|kind| &kind.start);
        own.chain(made).for_each(|start| self.engine.forms[start.form.index()].kind = BodyKind::Kinematic);
        self.flow.transport = Some(Transport {
            line: line::Model::new(&[], 0.0, 1.0),
            is_carried,
            is_mirrored: loader.has_electronics || !spec.contacts.is_empty() || !spec.cloths.is_empty(),
            has_machinery: false,
            blocks: vec![],
            blocks_of: vec![],
        });
    }
}

/// The box that stands for a part, in its own frame.
#[inline]
fn outline(form: &Form) -> (Vec3, Vec3) {
    (form.bounds.center(), form.bounds.half_extents())
}

impl Model {
    pub(super) fn lay_line(&mut self) {
        let Some(mut transport) = self.flow.transport.take() else { return };
        let form = |start: &Start| self.engine.form(start.form);
        let own = self.engine.starts.iter().zip(&transport.is_carried).filter(|(_, is_carried)| **is_carried);
        let made = self.flow.sources.iter().flat_map(|source| &source.mix.types).map(|kind| &kind.start);
        let parts: Vec<&Form> = own.map(|(start, _)| start).chain(made).map(form).collect();
        let radius = parts.iter().map(|form| outline(form).1.length()).fold(0.01, f64::max);
        let belts: Vec<_> = self.flow.conveyors.iter().map(|conveyor| conveyor.belt).collect();
        transport.line = line::Model::new(&belts, radius, self.engine.settings.step);

        // Parts keep their lanes by themselves, so guides are left out, as belts are.
        let mut is_block: Vec<bool> = transport.is_carried.iter().map(|is_carried| !is_carried).collect();
        let of_belts = self.flow.conveyors.iter().flat_map(|conveyor| [Some(conveyor.body), conveyor.guides]);
        of_belts.flatten().for_each(|body: BodyRef| is_block[self.body(body).engine.index()] = false);
        let groups: indexmap::IndexSet<_> =
            parts.iter().flat_map(|form| &form.def.colliders).map(|collider| collider.group).collect();
        for (form, is_block) in self.engine.starts.iter().map(form).zip(is_block) {
            transport.has_machinery |= is_block && form.def.kind != BodyKind::Static;
            let first = transport.blocks.len();
            for (index, piece) in (0..).zip(&form.pieces).filter(|_| is_block) {
                let (group, bounds) = (form.collider_of(index).group, piece.bounds(&piece.pose.inverse()));
                if group.is_none() || groups.contains(&group) {
                    let pose = piece.pose * Pose::from_translation(bounds.center());
                    transport.blocks.push(Block { pose, half: bounds.half_extents() });
                }
            }
            transport.blocks_of.push(first..transport.blocks.len());
        }

        self.find_landings(&transport);
        let sinks = self.flow.sinks.iter_mut().map(|sink| &mut sink.region);
        let regions = self.flow.sources.iter_mut().map(|source| &mut source.outlet).chain(sinks);
        for region in regions.chain(self.sensors.iter_mut().map(|sensor| &mut sensor.region)) {
            region.watch = Some(transport.line.watch(&region.bounds));
        }
        self.flow.transport = Some(transport);
    }

    /// A part lands as soon as it is made, so its source needs room there too.
    fn find_landings(&mut self, transport: &Transport) {
        let mut line = transport.empty_line(&twinstep_mech::State::new(&self.engine));
        for source in &mut self.flow.sources {
            for kind in &mut source.mix.types {
                let form = self.engine.form(kind.start.form);
                transport.add(form, &mut line, 0, &kind.start.pose);
                let pose = line.block(&transport.line, 0).pose * Pose::from_translation(-outline(form).0);
                line.remove(0);
                kind.landing =
                    Some(pose).filter(|pose| pose.translation.distance(kind.start.pose.translation) > 1e-6);
                source.outlet.bounds.merge(&form.bounds_at(&pose));
            }
        }
    }

    /// A part that the transport engine has.
    #[inline]
    pub(super) fn carried(&self, state: &State, slot: u32) -> Option<Moving<'_>> {
        let line = state.flow.line.as_ref().filter(|line| line.contains(slot))?;
        let (model, form) =
            (&self.flow.transport.as_ref()?.line, self.engine.form(state.flow.parts.get(slot)?.form));
        let Course { mut pose, velocity, spin } = line.course(model, slot);
        let mut motion = Spatial { angular: Vec3::Y * spin, linear: velocity };
        if outline(form).0 != Vec3::ZERO {
            let arm = pose.rotation * -outline(form).0;
            (pose.translation, motion) = (pose.translation + arm, motion.motion_at(arm));
        }
        Some(Moving { form, pose, motion })
    }
}

impl Transport {
    pub fn carries(&self, body: BodyId) -> bool {
        self.is_carried.get(body.index()) == Some(&true)
    }

    #[inline]
    pub fn is_machinery(&self, body: BodyId) -> bool {
        self.is_carried.get(body.index()) == Some(&false)
    }

    fn empty_line(&self, engine: &twinstep_mech::State) -> line::State {
        let placed = (0..).map(BodyId).zip(&self.blocks_of).flat_map(|(id, range)| {
            let pose = engine.body(id).pose;
            self.blocks[range.clone()].iter().map(move |block| Block { pose: pose * block.pose, ..*block })
        });
        line::State::new(&self.line, placed.collect())
    }

    pub fn start(&self, model: &Model, engine: &mut twinstep_mech::State) -> line::State {
        let mut line = self.empty_line(engine);
        for (id, start) in (0..).map(BodyId).zip(&model.engine.starts).filter(|(id, _)| self.carries(*id)) {
            self.add(model.engine.form(start.form), &mut line, id.0, &start.pose);
            if !self.is_mirrored {
                engine.remove(&model.engine, id);
            }
        }
        line
    }

    pub fn add(&self, form: &Form, line: &mut line::State, slot: u32, pose: &Pose) {
        let (centre, half) = outline(form);
        line.add(&self.line, slot, &Block { pose: pose * Pose::from_translation(centre), half });
    }

    /// After the rigid engine has moved the machine.
    #[inline]
    pub fn step(&self, model: &Model, state: &mut State, scratch: &mut line::Scratch) {
        let Some(line) = &mut state.flow.line else { return };
        for &id in state.engine.moving().iter().filter(|id| self.is_machinery(**id)) {
            for index in self.blocks_of[id.index()].clone() {
                line.move_block(&self.line, index, &(state.engine.body(id).pose * self.blocks[index].pose));
            }
        }
        line::step(&self.line, line, scratch);
        if self.is_mirrored {
            mirror(model, state);
        }
    }
}

fn mirror(model: &Model, state: &mut State) {
    for slot in 0..state.flow.parts.slot_count() {
        let body = state.flow.parts.get(slot).and_then(|part| part.body);
        if let Some((body, part)) = body.zip(model.carried(state, slot)) {
            state.engine.set_frame(&model.engine, body, &part.pose);
            state.engine.set_motion(&model.engine, body, part.motion);
        }
    }
}
