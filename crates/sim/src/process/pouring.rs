//! Where the process meets the mechanics: vessels that ride on bodies, and nozzles that pour into them.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};
use twinstep_base::{Diagnostic, math};
use twinstep_mech::{BodyId, Pose, Vec3};

use super::lookout::{Catch, Holder};
use super::spec::TankSpec;
use crate::load::Loader;
use crate::mechanics::{self, BodyRef};
use crate::scene::Quantity;
use crate::state::State;

/// A tank that has a place in the world.
pub(super) struct Vessel {
    pub node: usize,
    pub body: Option<BodyRef>,
    /// The middle of its floor, in the frame of the body.
    pub floor: Vec3,
    pub mouth: Mouth,
}

#[derive(Clone, Copy)]
pub(super) struct Mouth {
    pub area: f64,
    pub height: f64,
}

pub(super) struct Nozzle {
    pub node: usize,
    pub pos: Vec3,
}

/// What a nozzle has done.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Spout {
    /// In m³: all that fell into no vessel.
    pub spilled: f64,
    /// Of the vessel below it, or 0.
    pub level: f64,
    pub volume: f64,
    pub flow: f64,
    /// The height at which its stream ends.
    pub lands_at: f64,
}

impl Vessel {
    /// `None` for a tank that has neither `pos` nor `on`.
    pub fn new(
        node: usize,
        spec: &TankSpec,
        mechanics: &mechanics::Builder,
        loader: &mut Loader,
    ) -> Option<Vessel> {
        let mouth = Mouth { area: spec.area.si(), height: spec.height.si() };
        let body = spec.on.as_ref().and_then(|id| mechanics.find_body(id, loader));
        if let (Some(id), Some(body)) = (&spec.on, body)
            && mechanics.body(body).form.ignores_fixed
        {
            let problem = Diagnostic::error(format!("tank `{}` cannot ride on the actuator `{id}`", spec.id));
            loader.report(problem.at(id.span).help("put it on a body that the actuator carries"));
        }
        let floor = spec.pos.map(|pos| pos.map(Quantity::si).into()).or(body.map(|_| mouth.centred()))?;
        Some(Vessel { node, body, floor, mouth })
    }

    pub fn frame(&self, model: &crate::Model, state: &State) -> Pose {
        let body =
            self.body.map_or(Pose::IDENTITY, |body| model.mechanics.placement(&state.mechanics, body).frame);
        body * Pose::from_translation(self.floor)
    }
}

impl Mouth {
    pub fn radius(self) -> f64 {
        (self.area / PI).sqrt()
    }

    /// The floor of a vessel whose middle is at the origin.
    pub fn centred(self) -> Vec3 {
        Vec3::NEG_Y * (0.5 * self.height)
    }

    /// What a cylinder holds when its axis points along `up`: the surface is level, and touches the lowest of its rim.
    fn holds(self, up: Vec3) -> f64 {
        let (radius, slope) = (self.radius(), (up.x * up.x + up.z * up.z).sqrt() / up.y);
        let mean_depth = self.height - radius * slope;
        if up.y <= 0.0 {
            0.0
        } else if mean_depth >= radius * slope {
            self.area * mean_depth
        } else {
            // The surface meets the floor, this many radii from its middle.
            let edge = 1.0 - self.height / (radius * slope);
            let half_chord = (1.0 - edge * edge).sqrt();
            let wet = math::acos(edge) - edge * half_chord;
            let wedge = 2.0 / 3.0 * radius * slope * half_chord * half_chord * half_chord;
            (radius * radius * (wedge + mean_depth * wet)).max(0.0)
        }
    }

    pub fn rim(self, floor: &Pose) -> Vec3 {
        floor.transform_point(Vec3::Y * self.height)
    }

    /// The height of the rim where a stream from `nozzle` enters, if it does. `floor` is the vessel's frame.
    pub fn catches(self, floor: &Pose, nozzle: Vec3) -> Option<f64> {
        let (up, rim) = (floor.rotation * Vec3::Y, self.rim(floor));
        let entry = nozzle + Vec3::Y * ((rim - nozzle).dot(up) / up.y);
        let is_inside = up.y > 0.5 && PI * entry.distance_squared(rim) <= self.area;
        (is_inside && nozzle.y > floor.translation.y).then_some(entry.y)
    }
}

/// Lets what left each nozzle in the last step fall straight into the highest vessel below it.
pub(super) fn pour(model: &crate::Model, state: &mut State, catches: &mut Vec<Option<Catch>>, dt: f64) {
    model.process.lookout.look_down(model, state, catches);
    for (index, nozzle) in model.process.nozzles.iter().enumerate() {
        let tip = &mut state.process.engine.nodes[nozzle.node];
        if tip.arrived > 0.0 {
            tip.temperature = tip.arrived_warmth / tip.arrived;
        }
        let (poured, temperature) = (tip.arrived, tip.temperature);
        let mut spout =
            Spout { spilled: state.process.spouts[index].spilled, flow: poured / dt, ..Spout::default() };
        if let Some(catch) = catches[index] {
            spout.volume = catch.fill(model, state, poured, temperature);
            spout.level = spout.volume / catch.mouth.area;
            spout.lands_at = catch.floor + spout.level;
        } else {
            spout.spilled += poured;
        }
        state.process.spouts[index] = spout;
    }
    tip_out(model, state);
    for (container, batch) in model.process.containers.iter().zip(&mut state.process.batches) {
        batch.tally(|serial| model.mechanics.has_part(&state.mechanics, container.source, serial));
    }
    weigh(&model.process, &model.mechanics, &mut state.process, &mut state.mechanics);
}

/// A vessel that leans spills what it cannot hold.
fn tip_out(model: &crate::Model, state: &mut State) {
    for vessel in model.process.vessels.iter().filter(|vessel| vessel.body.is_some()) {
        let most = vessel.mouth.holds(vessel.frame(model, state).rotation * Vec3::Y);
        state.process.engine.nodes[vessel.node].spill_above(most);
    }
    let density = model.process.engine.network().liquid.density;
    for (container, batch) in model.process.containers.iter().zip(&mut state.process.batches) {
        let spill = |(serial, frame, body): (u32, Pose, Option<BodyId>)| {
            let contents = batch.contents.get_mut(&serial)?;
            let before = contents.volume;
            contents.spill_above(container.mouth.holds(frame.rotation * Vec3::Y));
            Some((body?, before - contents.volume)).filter(|(_, lost)| *lost > 0.0)
        };
        let parts = model.mechanics.parts_of(&state.mechanics, container.source);
        for (body, lost) in parts.filter_map(spill).collect::<Vec<_>>() {
            add_mass(&model.mechanics, &mut state.mechanics, body, -lost * density);
        }
    }
}

impl Catch {
    /// Gives the volume that it then holds.
    fn fill(&self, model: &crate::Model, state: &mut State, volume: f64, temperature: f64) -> f64 {
        let (network, most) = (model.process.engine.network(), self.mouth.area * self.mouth.height);
        match self.holder {
            Holder::Tank(node) => {
                let (contents, walls) = (&mut state.process.engine.nodes[node], network.nodes[node].capacity);
                contents.pour(volume, temperature, most, walls / network.liquid.heat_per_volume());
                contents.volume
            }
            Holder::Part { container, serial, .. } if volume == 0.0 => {
                state.process.batches[container].contents.get(&serial).map_or(0.0, |contents| contents.volume)
            }
            Holder::Part { container, serial, body } => {
                let contents = state.process.batches[container].contents.entry(serial).or_default();
                let before = contents.volume;
                contents.pour(volume, temperature, most, 0.0);
                let gained = (contents.volume - before) * network.liquid.density;
                body.into_iter()
                    .for_each(|body| add_mass(&model.mechanics, &mut state.mechanics, body, gained));
                contents.volume
            }
        }
    }
}

fn add_mass(model: &mechanics::Model, state: &mut mechanics::State, body: BodyId, gained: f64) {
    let now = state.engine.body(body);
    if gained != 0.0 && now.is_dynamic() {
        state.engine.set_mass(&model.engine, body, (now.mass + gained).max(1e-12));
    }
}

/// Adds to each body the liquid that it has gained since it was last weighed.
pub(crate) fn weigh(
    model: &super::Model,
    mechanics: &mechanics::Model,
    state: &mut super::State,
    world: &mut mechanics::State,
) {
    let density = model.engine.network().liquid.density;
    for (vessel, weighed) in model.vessels.iter().zip(&mut state.weighed) {
        let (Some(body), mass) = (vessel.body, state.engine.nodes[vessel.node].volume * density) else {
            continue;
        };
        add_mass(mechanics, world, mechanics.body(body).engine, mass - std::mem::replace(weighed, mass));
    }
}
