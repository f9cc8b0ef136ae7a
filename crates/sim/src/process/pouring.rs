//! Where the process meets the mechanics: vessels that ride on bodies, and nozzles that pour into them.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};
use twinstep_base::Diagnostic;
use twinstep_mech::{Pose, Vec3};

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
    mouth: Mouth,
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

    fn frame(&self, model: &crate::Model, state: &State) -> Pose {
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

    /// The height of the rim where a stream from `nozzle` enters, if it does. `floor` is the vessel's frame.
    pub fn catches(self, floor: &Pose, nozzle: Vec3) -> Option<f64> {
        let (up, rim) = (floor.rotation * Vec3::Y, floor.transform_point(Vec3::Y * self.height));
        let entry = nozzle + Vec3::Y * ((rim - nozzle).dot(up) / up.y);
        let is_inside = up.y > 0.5 && PI * entry.distance_squared(rim) <= self.area;
        (is_inside && nozzle.y > floor.translation.y).then_some(entry.y)
    }
}

/// Lets what left each nozzle in the last step fall straight into the highest vessel below it.
pub(super) fn pour(model: &crate::Model, state: &mut State, dt: f64) {
    let (own, network) = (&model.process, model.process.engine.network());
    for (index, nozzle) in own.nozzles.iter().enumerate() {
        let below = own.vessels.iter().filter_map(|vessel| {
            let frame = vessel.frame(model, state);
            Some((vessel.mouth.catches(&frame, nozzle.pos)?, frame.translation.y, vessel))
        });
        let highest = below.max_by(|a, b| a.0.total_cmp(&b.0));
        let (nodes, spout) = (&mut state.process.engine.nodes, &mut state.process.spouts[index]);
        let volume = nodes[nozzle.node].arrived;
        if volume > 0.0 {
            nodes[nozzle.node].temperature = nodes[nozzle.node].arrived_warmth / volume;
        }
        let temperature = nodes[nozzle.node].temperature;
        *spout = Spout {
            spilled: spout.spilled,
            flow: volume / dt,
            lands_at: nozzle.pos.y.min(0.0),
            ..Spout::default()
        };
        let Some((_, floor, vessel)) = highest else {
            spout.spilled += volume;
            continue;
        };
        let (Mouth { area, height }, contents) = (vessel.mouth, &mut nodes[vessel.node]);
        let walls = network.nodes[vessel.node].capacity / network.liquid.heat_per_volume();
        contents.pour(volume, temperature, area * height, walls);
        (spout.volume, spout.level) = (contents.volume, contents.volume / area);
        spout.lands_at = floor + spout.level;
    }
    weigh(&model.process, &model.mechanics, &mut state.process, &mut state.mechanics);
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
        let body = mechanics.body(body).engine;
        if mass != *weighed && world.engine.body(body).is_dynamic() {
            let total = world.engine.body(body).mass + (mass - std::mem::replace(weighed, mass));
            world.engine.set_mass(&mechanics.engine, body, total.max(1e-12));
        }
    }
}
