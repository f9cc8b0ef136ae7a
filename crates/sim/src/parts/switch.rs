//! A switch that stays where it is put: one pole, two ways.

use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::{Fault, Kind};

use super::Part;
use super::contact::{Changeover, Throw};
use crate::electronics::{Easel, Io, Site};
use crate::scene::{Duration, Positive, Quantity, Resistance};
use crate::view::Control;

/// Pins: `common`, `no` (joined to it when closed), `nc` (joined to it otherwise). Signal: `closed` (settable).
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Switch")]
pub(crate) struct Spec {
    /// How it starts. Default: false.
    #[serde(default)]
    closed: bool,
    /// Of a closed contact. Default: 0.05 Ω.
    resistance: Option<Positive<Resistance>>,
    /// How long a contact chatters on closing, by the scene's seed. Default: 0.
    #[serde(default)]
    bounce: Duration,
}

pub(crate) struct Switch {
    contact: Changeover,
    starts_closed: bool,
}

impl Part for Switch {
    type Spec = Spec;
    type State = Throw;

    fn build(spec: Spec, site: &mut Site) -> Option<Switch> {
        site.declare("closed", 0, Kind::Bool, true);
        let contact = Changeover::on_pins(site, spec.resistance.map(Quantity::si), spec.bounce.0);
        Some(Switch { contact, starts_closed: spec.closed })
    }

    fn start(&self, _: Option<&[u8]>) -> Result<Throw, Fault> {
        Ok(self.contact.start(self.starts_closed))
    }

    fn prepare(&self, throw: &mut Throw, io: &mut Io) -> Result<(), Fault> {
        self.contact.update(throw, io);
        Ok(())
    }

    fn wake(&self, throw: &mut Throw, io: &mut Io) -> Result<(), Fault> {
        self.prepare(throw, io)
    }

    fn read(&self, throw: &Throw, _: u32) -> f64 {
        throw.is_wanted.into()
    }

    fn write(&self, throw: &mut Throw, _: u32, value: f64) {
        throw.is_wanted = value != 0.0;
    }

    fn draw(&self, easel: &mut Easel) {
        let closed = easel.number("closed");
        easel.add(Easel::block([18.0, 8.0, 12.0], [0.0; 3], "#2b2f36"));
        easel.add(Easel::block([13.0, 3.0, 8.0], [0.0, 8.0, 0.0], "#c8553d").glow(closed));
        easel.control(Control::Switch { signal: easel.name("closed") });
    }
}
