//! A microswitch with a lever that whatever comes near enough presses.

use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::{Fault, Kind, Time};

use super::Part;
use super::contact::{Changeover, Throw};
use super::sensing::{Beam, Cone, Sight};
use crate::electronics::{Easel, Io, Mount, Site, World};
use crate::scene::{Duration, Length, NonNegative, Positive, Quantity};
use crate::view::Piece;

/// Once pressed, it lets go this much further out.
const DIFFERENTIAL: f64 = 0.0005;

/// Pins: `common`, `no`, `nc`. Its lever is a bar along its own Z that sticks out along +X, and it pushes nothing.
/// Signals: `pressed`, `reading` (the same).
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "BumpSwitch")]
pub(crate) struct Spec {
    /// How near a body comes before it trips. Default: 5 mm.
    reach: Option<Positive<Length>>,
    /// Of the lever. Default: 10 mm.
    width: Option<NonNegative<Length>>,
    /// How long its contact chatters. Default: not at all.
    bounce: Option<Duration>,
}

pub(crate) struct BumpSwitch {
    mount: Mount,
    contact: Changeover,
    reach: f64,
    width: f64,
}

impl Part for BumpSwitch {
    type Spec = Spec;
    type State = Throw;

    fn build(spec: Spec, site: &mut Site) -> Option<BumpSwitch> {
        site.declare("pressed", 0, Kind::Bool, false);
        site.signal("reading", 0);
        Some(BumpSwitch {
            mount: site.mount(),
            contact: Changeover::on_pins(site, None, spec.bounce.map_or(Time::ZERO, |bounce| bounce.0)),
            reach: spec.reach.map_or(0.005, Quantity::si),
            width: spec.width.map_or(0.01, Quantity::si),
        })
    }

    fn start(&self, _: Option<&[u8]>) -> Result<Throw, Fault> {
        Ok(self.contact.start(false))
    }

    fn prepare(&self, throw: &mut Throw, io: &mut Io) -> Result<(), Fault> {
        self.wake(throw, io)
    }

    fn wake(&self, throw: &mut Throw, io: &mut Io) -> Result<(), Fault> {
        self.contact.update(throw, io);
        Ok(())
    }

    fn sense(&self, throw: &mut Throw, io: &mut Io, world: &World) -> Result<(), Fault> {
        let range = self.reach + if throw.is_wanted { DIFFERENTIAL } else { 0.0 };
        let lever = Beam { cone: Cone::new(0.0, self.width), range, slant: f64::INFINITY, thinnest: 0.0 };
        let sight = Sight::from(self.mount, world);
        throw.is_wanted = sight.nearest(&lever).or_else(|| sight.passed(&lever, io.now())).is_some();
        self.wake(throw, io)
    }

    fn read(&self, throw: &Throw, _: u32) -> f64 {
        throw.is_wanted.into()
    }

    fn draw(&self, easel: &mut Easel) {
        let (pressed, side) = (easel.number("pressed"), 0.5 * self.width.max(0.002));
        easel.add(Easel::block([10.0, 6.0, 20.0], [-5.0, -3.0, 0.0], "#17191c"));
        easel.add(Piece::rod([0.0; 3], [self.reach, 0.0, 0.0], 0.001, "#c9ced6"));
        easel.add(
            Piece::rod([self.reach, 0.0, -side], [self.reach, 0.0, side], 0.001, "#ff8a3d").glow(pressed),
        );
    }
}
