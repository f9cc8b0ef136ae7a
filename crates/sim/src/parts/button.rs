//! A push button.

use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::{Fault, Kind};

use super::Part;
use super::contact::{Changeover, Throw};
use crate::electronics::{Easel, Io, Site};
use crate::scene::{Duration, Positive, Quantity, Resistance};
use crate::view::Control;

/// Pins: `a`, `b`. Signals: `pressed` (settable), `current`.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Button")]
pub(crate) struct Spec {
    /// How it starts. Default: false.
    #[serde(default)]
    pressed: bool,
    /// Pressing opens it, as with a stop button. Default: false.
    #[serde(default)]
    normally_closed: bool,
    /// When closed. Default: 0.05 Ω.
    resistance: Option<Positive<Resistance>>,
    /// How long it chatters on closing, by the scene's seed. Default: 0.
    #[serde(default)]
    bounce: Duration,
}

pub(crate) struct Button {
    contact: Changeover,
    starts_pressed: bool,
}

impl Part for Button {
    type Spec = Spec;
    type State = Throw;

    fn build(spec: Spec, site: &mut Site) -> Option<Button> {
        let (a, b) = (site.terminal("a"), site.terminal("b"));
        let ends = if spec.normally_closed { [Some(b), None] } else { [None, Some(b)] };
        let contact = Changeover::new(site, a, ends, spec.resistance.map(Quantity::si), spec.bounce.0);
        site.declare("pressed", 0, Kind::Bool, true);
        site.probe("current", contact.current(!spec.normally_closed)?);
        Some(Button { contact, starts_pressed: spec.pressed })
    }

    fn start(&self, _: Option<&[u8]>) -> Result<Throw, Fault> {
        Ok(self.contact.start(self.starts_pressed))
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
        let pressed = easel.number("pressed");
        easel.add(Easel::block([9.0, 3.5, 9.0], [0.0; 3], "#2b2f36"));
        easel.add(Easel::post(7.0, 3.0, [0.0, 3.5, 0.0], "#2f6fd0").glow(pressed));
        easel.control(Control::Button { signal: easel.name("pressed") });
    }
}
