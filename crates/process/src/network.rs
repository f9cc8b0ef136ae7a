//! What a network is made of. Everything is SI, with temperatures in °C and pressures as metres of head.

use std::f64::consts::FRAC_PI_4;

use twinstep_base::math;

const GRAVITY: f64 = 9.81;
pub const ABSOLUTE_ZERO: f64 = -273.15;

#[derive(Clone, Debug, Default)]
pub struct Network {
    pub liquid: Liquid,
    pub nodes: Vec<Node>,
    pub branches: Vec<Branch>,
    pub exchangers: Vec<Exchanger>,
}

#[derive(Clone, Copy, Debug)]
pub struct Liquid {
    pub density: f64,
    pub specific_heat: f64,
    pub boiling_point: f64,
    /// J/kg to boil it away.
    pub latent_heat: f64,
}

impl Default for Liquid {
    /// Water.
    fn default() -> Liquid {
        Liquid { density: 1000.0, specific_heat: 4186.0, boiling_point: 100.0, latent_heat: 2.257e6 }
    }
}

impl Liquid {
    /// J/K for each m³.
    pub fn heat_per_volume(&self) -> f64 {
        self.density * self.specific_heat
    }

    /// Pa for each metre of head.
    pub fn weight(&self) -> f64 {
        self.density * GRAVITY
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub id: String,
    pub kind: NodeKind,
    pub elevation: f64,
    /// At the start.
    pub temperature: f64,
    /// J/K of what is solid: a thermal mass, or a tank's walls.
    pub capacity: f64,
    /// W/K to the ambient air.
    pub loss: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeKind {
    /// Open to the air, with its connections at the bottom. `level` is that at the start.
    Tank { area: f64, height: f64, level: f64 },
    /// Always full: what enters leaves.
    Junction { volume: f64 },
    /// A supply or a drain: its head and temperature are whatever its state is set to.
    Boundary,
    /// Holds heat and no liquid.
    Mass,
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub id: String,
    pub from: usize,
    pub to: usize,
    pub device: Device,
    /// Passes nothing from `to` to `from`.
    pub one_way: bool,
    /// Seconds that the setting takes from 0 to 1.
    pub travel_time: f64,
}

#[derive(Clone, Copy, Debug)]
pub enum Device {
    /// `kv` is m³/h at a drop of 1 bar of water, when fully open.
    Valve { kv: f64, trim: Trim },
    /// Lifts by `head · (speed² − (q / flow)²)`. It passes nothing while it is stopped.
    Pump { head: f64, flow: f64 },
    /// Loses `(friction · length / diameter + fittings) · v² / 2g`, and carries its contents as a plug.
    Pipe { length: f64, diameter: f64, friction: f64, fittings: f64 },
}

/// How a valve's capacity follows its opening.
#[derive(Clone, Copy, Debug)]
pub enum Trim {
    Linear,
    /// Each step of opening adds the same share of flow, over a range of 50 to 1.
    EqualPercentage,
    QuickOpening,
}

/// Heat flows between two nodes in proportion to their difference in temperature.
#[derive(Clone, Copy, Debug)]
pub struct Exchanger {
    pub a: usize,
    pub b: usize,
    /// W/K.
    pub conductance: f64,
}

/// Every device obeys `q = capacity · √(drop in head + lift)`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Law {
    pub capacity: f64,
    pub lift: f64,
}

impl Device {
    pub(crate) fn law(&self, setting: f64) -> Law {
        match *self {
            _ if setting <= 0.0 => Law::default(),
            // Kv is defined for water, and a drop in head is the same flow in any liquid.
            Device::Valve { kv, trim } => {
                Law { capacity: kv / 3600.0 * trim.share(setting) * (GRAVITY / 100.0).sqrt(), lift: 0.0 }
            }
            Device::Pump { head, flow } => {
                Law { capacity: flow / head.sqrt(), lift: head * setting * setting }
            }
            Device::Pipe { length, diameter, friction, fittings } => {
                let velocity_heads = friction * length / diameter + fittings;
                Law { capacity: bore(diameter) * (2.0 * GRAVITY / velocity_heads).sqrt(), lift: 0.0 }
            }
        }
    }

    /// The liquid that it holds, in m³.
    pub fn volume(&self) -> f64 {
        match *self {
            Device::Pipe { length, diameter, .. } => length * bore(diameter),
            Device::Valve { .. } | Device::Pump { .. } => 0.0,
        }
    }
}

fn bore(diameter: f64) -> f64 {
    FRAC_PI_4 * diameter * diameter
}

impl Trim {
    fn share(self, opening: f64) -> f64 {
        match self {
            Trim::Linear => opening,
            Trim::EqualPercentage => math::pow(50.0, opening - 1.0),
            Trim::QuickOpening => opening.sqrt(),
        }
    }
}
