//! Tanks, flow and heat in a scene: `process:`.

mod build;
mod containers;
mod instruments;
mod lookout;
mod pouring;
mod signals;
mod spec;
mod view;

use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Time};
use twinstep_process::{Controls, TransmitterState};

pub(crate) use self::build::build;
pub(crate) use self::instruments::publish;
pub(crate) use self::pouring::weigh;
pub(crate) use self::signals::Probe;
pub(crate) use self::spec::Spec;
pub(crate) use self::view::draw;
use crate::load::Ids;
use crate::signals::Operand;
use crate::state;

pub(crate) struct Model {
    engine: twinstep_process::Model,
    period: Option<Time>,
    drives: Drives,
    instruments: Vec<instruments::Instrument>,
    /// Where the scene puts each node, if it does.
    places: Vec<Option<twinstep_mech::Vec3>>,
    vessels: Vec<pouring::Vessel>,
    nozzles: Vec<pouring::Nozzle>,
    lookout: lookout::Lookout,
    containers: Vec<containers::Container>,
    ids: Ids<signals::Item>,
}

/// The scene's values, each with the index of what it drives.
#[derive(Default)]
struct Drives {
    start_ambient: f64,
    /// `None` if it is a plain number, which leaves it free to be set.
    ambient: Option<Operand>,
    heat: Vec<(usize, Operand)>,
    settings: Vec<(usize, Operand)>,
    heaters: Vec<Heater>,
    supplies: Vec<Supply>,
}

struct Heater {
    node: usize,
    power: f64,
    drive: Operand,
}

struct Supply {
    node: usize,
    pressure: Option<Operand>,
    temperature: Option<Operand>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    engine: twinstep_process::State,
    ambient: f64,
    heater_powers: Vec<f64>,
    transmitters: Vec<TransmitterState>,
    spouts: Vec<pouring::Spout>,
    batches: Vec<containers::Batch>,
    /// For each vessel, the kilograms that its body has been given.
    weighed: Vec<f64>,
}

#[derive(Default)]
pub(crate) struct Scratch {
    engine: Option<(twinstep_process::Scratch, Controls)>,
    catches: Vec<Option<lookout::Catch>>,
}

impl Model {
    #[inline]
    pub fn exists(&self) -> bool {
        !self.places.is_empty()
    }

    /// Whether a step is taken in the tick that starts at `clock`.
    #[inline]
    pub fn is_due(&self, clock: Time) -> bool {
        self.exists() && self.period.is_none_or(|period| clock.is_multiple_of(period))
    }

    fn step(&self, model: &crate::Model) -> Time {
        self.period.unwrap_or(model.tick)
    }
}

impl State {
    pub fn new(model: &Model) -> State {
        let mut engine = twinstep_process::State::new(&model.engine);
        for supply in &model.drives.supplies {
            if let Some(Operand::Constant(pressure)) = supply.pressure {
                engine.nodes[supply.node].head = pressure / model.engine.network().liquid.weight();
            }
        }
        State {
            engine,
            spouts: vec![Default::default(); model.nozzles.len()],
            batches: vec![Default::default(); model.containers.len()],
            weighed: vec![0.0; model.vessels.len()],
            ambient: model.drives.start_ambient,
            heater_powers: vec![0.0; model.drives.heaters.len()],
            transmitters: model.instruments.iter().map(instruments::Instrument::start).collect(),
        }
    }
}

/// Takes the step that starts at `state.clock`.
pub(crate) fn advance(
    model: &crate::Model,
    state: &mut state::State,
    scratch: &mut state::Scratch,
) -> Result<(), Fault> {
    let own = &model.process;
    let new_scratch = || (twinstep_process::Scratch::new(&own.engine), Controls::new(&own.engine));
    let (buffers, controls) = scratch.process.engine.get_or_insert_with(new_scratch);
    let (start, dt) = (state.clock.seconds(), own.step(model).seconds());
    read_drives(model, state, controls, start + dt / 2.0)?;
    twinstep_process::step(&own.engine, &mut state.process.engine, buffers, controls, dt)?;
    pouring::pour(model, state, &mut scratch.process.catches, dt);
    instruments::sample(model, state, start + dt)
}

fn read_drives(
    model: &crate::Model,
    state: &mut state::State,
    controls: &mut Controls,
    seconds: f64,
) -> Result<(), Fault> {
    let drives = &model.process.drives;
    let value_or = |operand: &Option<Operand>, state: &state::State, default: f64| {
        operand.as_ref().map_or(Ok(default), |operand| operand.at(model, state, seconds))
    };
    controls.ambient = value_or(&drives.ambient, state, state.process.ambient)?;
    state.process.ambient = controls.ambient;
    for (branch, setting) in &drives.settings {
        controls.settings[*branch] = setting.at(model, state, seconds)?;
    }
    controls.heat.fill(0.0);
    for (node, heat) in &drives.heat {
        controls.heat[*node] = heat.at(model, state, seconds)?;
    }
    for (index, heater) in drives.heaters.iter().enumerate() {
        let power = heater.power * heater.drive.at(model, state, seconds)?.clamp(0.0, 1.0);
        controls.heat[heater.node] += power;
        state.process.heater_powers[index] = power;
    }
    for supply in &drives.supplies {
        let head = value_or(&supply.pressure, state, 0.0)? / model.process.engine.network().liquid.weight();
        let temperature = value_or(&supply.temperature, state, controls.ambient)?;
        let node = &mut state.process.engine.nodes[supply.node];
        (node.head, node.temperature) = (head, temperature);
    }
    Ok(())
}
