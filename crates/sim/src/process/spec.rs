//! The keys under `process:`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::scene::{
    Area, Density, Duration, Flow, HeatCapacity, HeatLoss, Length, Millis, NonNegative, Positive, Power,
    Ratio, Temperature, Volume, Written,
};
use crate::signals::OperandSpec;
use crate::yaml::Spanned;

pub(super) type Id = Spanned<String>;

/// Tanks, flow and heat.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Process")]
pub(crate) struct Spec {
    /// The temperature of the air, and of whatever gives none of its own. Default: 20 °C.
    pub(super) ambient: Option<OperandSpec>,
    /// What flows. Default: water.
    #[serde(default)]
    pub(super) liquid: LiquidSpec,
    /// The time between steps, up to a minute. Default: every tick.
    pub(super) step_dt_ms: Option<Spanned<Millis>>,
    /// Open vessels, with their connections at the bottom.
    #[serde(default)]
    pub(super) tanks: Vec<TankSpec>,
    /// Points where valves, pumps and pipes meet.
    #[serde(default)]
    pub(super) junctions: Vec<JunctionSpec>,
    /// Mains and drains, which give or take any amount.
    #[serde(default)]
    pub(super) supplies: Vec<SupplySpec>,
    /// Open ends, from which liquid falls into the vessel below.
    #[serde(default)]
    pub(super) nozzles: Vec<NozzleSpec>,
    /// They make a vessel of each part that a source makes, for nozzles to fill.
    #[serde(default)]
    pub(super) containers: Vec<ContainerSpec>,
    /// Solids that hold heat.
    #[serde(default)]
    pub(super) masses: Vec<MassSpec>,
    /// Flow goes with the opening, and with the root of the drop in pressure.
    #[serde(default)]
    pub(super) valves: Vec<ValveSpec>,
    /// Centrifugal pumps, which pass nothing backwards or while stopped.
    #[serde(default)]
    pub(super) pumps: Vec<PumpSpec>,
    /// They resist flow, and delay a change in temperature.
    #[serde(default)]
    pub(super) pipes: Vec<PipeSpec>,
    /// Elements that a tag switches or modulates.
    #[serde(default)]
    pub(super) heaters: Vec<HeaterSpec>,
    /// Walls, coils and jackets through which heat passes.
    #[serde(default)]
    pub(super) exchangers: Vec<ExchangerSpec>,
    /// Instruments, which measure any signal imperfectly.
    #[serde(default)]
    pub(super) transmitters: Vec<TransmitterSpec>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[schemars(rename = "Liquid")]
pub(super) struct LiquidSpec {
    /// Default: 1000 kg/m³.
    pub density: Option<Positive<Density>>,
    /// In J/(kg·K). Default: 4186.
    pub specific_heat: Option<Positive<Ratio>>,
    /// A tank gets no hotter. Default: 100 °C.
    pub boiling_point: Option<Temperature>,
    /// The heat that boils it away, in J/kg. Default: 2,257,000.
    pub latent_heat: Option<Positive<Ratio>>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Tank")]
pub(super) struct TankSpec {
    /// Its name in signals and connections.
    pub id: Id,
    /// The area of its floor.
    pub area: Positive<Area>,
    /// From floor to brim.
    pub height: Positive<Length>,
    /// At the start. Default: empty.
    #[serde(default)]
    pub level: Spanned<NonNegative<Length>>,
    /// The height of its floor. Default: 0.
    #[serde(default)]
    pub elevation: Length,
    /// At the start. Default: ambient.
    pub temperature: Option<Spanned<Temperature>>,
    /// Watts into the liquid. Default: 0.
    pub heat: Option<OperandSpec>,
    /// Heat lost to the air, in W/K. Default: 0.
    #[serde(default)]
    pub loss: NonNegative<HeatLoss>,
    /// The heat capacity of its walls, in J/K. Default: 0.
    #[serde(default)]
    pub capacity: NonNegative<HeatCapacity>,
    /// A body that carries it, and is heavier by its liquid.
    pub on: Option<Id>,
    /// The middle of its floor, in the world or on its body. Default: centred on its body, or in a row with the others.
    pub pos: Option<[Length; 3]>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Container")]
pub(super) struct ContainerSpec {
    /// Its name in signals. `ID[n]` is the liquid in the source's part of that number.
    pub id: Id,
    /// One of `physics.sources`.
    pub source: Id,
    /// The area of its floor, and of its mouth.
    pub area: Positive<Area>,
    /// From floor to brim.
    pub height: Positive<Length>,
    /// The middle of its floor, in the part's frame. Default: centred on the part.
    pub pos: Option<[Length; 3]>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Nozzle")]
pub(super) struct NozzleSpec {
    /// Its name in signals and connections.
    pub id: Id,
    /// Of its tip. Its height is also its elevation in the network.
    pub pos: [Length; 3],
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Junction")]
pub(super) struct JunctionSpec {
    /// Its name in signals and connections.
    pub id: Id,
    /// The height at which its pressure is read. Default: 0.
    #[serde(default)]
    pub elevation: Length,
    /// The liquid that mixes in it. Default: 1 ml.
    pub volume: Option<Positive<Volume>>,
    /// At the start. Default: ambient.
    pub temperature: Option<Spanned<Temperature>>,
    /// Watts into the liquid. Default: 0.
    pub heat: Option<OperandSpec>,
    /// Heat lost to the air, in W/K. Default: 0.
    #[serde(default)]
    pub loss: NonNegative<HeatLoss>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Supply")]
pub(super) struct SupplySpec {
    /// Its name in signals and connections.
    pub id: Id,
    /// Above that of the air. Default: 0.
    pub pressure: Option<OperandSpec>,
    /// The height at which it has that pressure. Default: 0.
    #[serde(default)]
    pub elevation: Length,
    /// Of what it gives. Default: ambient.
    pub temperature: Option<OperandSpec>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ThermalMass")]
pub(super) struct MassSpec {
    /// Its name in signals and exchangers.
    pub id: Id,
    /// In J/K.
    pub capacity: Positive<HeatCapacity>,
    /// At the start. Default: ambient.
    pub temperature: Option<Spanned<Temperature>>,
    /// Watts into it. Default: 0.
    pub heat: Option<OperandSpec>,
    /// Heat lost to the air, in W/K. Default: 0.
    #[serde(default)]
    pub loss: NonNegative<HeatLoss>,
    /// Where the viewer draws it. Default: in a row with the tanks.
    pub pos: Option<[Length; 3]>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Valve")]
pub(super) struct ValveSpec {
    /// Its name in signals.
    pub id: Id,
    /// A tank, junction or supply. Default: an open supply.
    pub from: Option<Id>,
    /// A tank, junction, supply or nozzle. Default: an open drain.
    pub to: Option<Id>,
    /// The height of an end that is left open. Default: 0.
    pub elevation: Option<Spanned<Length>>,
    /// The flow when fully open, in m³/h at a drop of 1 bar.
    pub kv: Spanned<Positive<Ratio>>,
    /// From 0 (shut) to 1. Default: 1.
    pub opening: Option<Spanned<OperandSpec>>,
    /// How flow follows the opening. Default: `linear`.
    #[serde(default)]
    pub trim: TrimSpec,
    /// The time it takes from shut to open. Default: none.
    #[serde(default)]
    pub travel_time: Duration,
    /// True passes nothing backwards. Default: false.
    #[serde(default)]
    pub check: bool,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Trim")]
pub(super) enum TrimSpec {
    #[default]
    Linear,
    EqualPercentage,
    QuickOpening,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Pump")]
pub(super) struct PumpSpec {
    /// Its name in signals.
    pub id: Id,
    /// A tank, junction or supply. Default: an open supply.
    pub from: Option<Id>,
    /// A tank, junction, supply or nozzle. Default: an open drain.
    pub to: Option<Id>,
    /// The height of an end that is left open. Default: 0.
    pub elevation: Option<Spanned<Length>>,
    /// The lift at full speed and no flow.
    pub head: Positive<Length>,
    /// The flow at full speed and no lift.
    pub flow: Positive<Flow>,
    /// From 0 (stopped) to 1. Default: 1.
    pub speed: Option<Spanned<OperandSpec>>,
    /// The time it takes from rest to full speed. Default: none.
    #[serde(default)]
    pub ramp_time: Duration,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Pipe")]
pub(super) struct PipeSpec {
    /// Its name in signals.
    pub id: Id,
    /// A tank, junction or supply. Default: an open supply.
    pub from: Option<Id>,
    /// A tank, junction, supply or nozzle. Default: an open drain.
    pub to: Option<Id>,
    /// The height of an end that is left open. Default: 0.
    pub elevation: Option<Spanned<Length>>,
    /// From end to end.
    pub length: Positive<Length>,
    /// Of the bore.
    pub diameter: Positive<Length>,
    /// Darcy's friction factor. Default: 0.02.
    pub friction: Option<Positive<Ratio>>,
    /// The sum of the loss coefficients of its bends, entry and exit. Default: 0.
    #[serde(default)]
    pub fittings: NonNegative<Ratio>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Heater")]
pub(super) struct HeaterSpec {
    /// Its name in signals.
    pub id: Id,
    /// The tank, junction or mass that it heats.
    #[serde(rename = "in")]
    pub inside: Id,
    /// At full drive. A negative power cools.
    pub power: Power,
    /// From 0 (off) to 1. Default: 1.
    pub drive: Option<Spanned<OperandSpec>>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Exchanger")]
pub(super) struct ExchangerSpec {
    /// Its name in signals.
    pub id: Id,
    /// A tank, junction, mass or supply.
    pub a: Id,
    /// Another.
    pub b: Id,
    /// The heat that passes for each kelvin between them (UA), in W/K.
    pub conductance: NonNegative<HeatLoss>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Transmitter")]
pub(super) struct TransmitterSpec {
    /// Its name: it gives `ID.reading`.
    pub id: Id,
    /// The true value, usually a signal.
    pub measures: OperandSpec,
    /// A REAL tag that also gets the reading.
    pub tag: Option<Id>,
    /// The dead time. Default: none.
    #[serde(default)]
    pub delay: Spanned<Duration>,
    /// The time constant. Default: none.
    #[serde(default)]
    pub lag: Duration,
    /// The standard deviation of each sample, in the units measured. Default: 0.
    pub noise: Option<Spanned<Written>>,
    /// The least and most that it can measure. Default: no limits.
    pub range: Option<Spanned<[Spanned<Written>; 2]>>,
    /// What it reads at the ends of `range`, such as `[4, 20]`. Default: the range itself.
    pub output: Option<Spanned<[Ratio; 2]>>,
    /// The step of the reading. Default: none.
    #[serde(default)]
    pub resolution: NonNegative<Ratio>,
}
