//! What a kind of part is.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use twinstep_base::{Fault, Time};

use crate::Report;
use crate::electronics::{Easel, Io, Pin, Site, World};

/// The type itself is a built part, and never changes. The methods are in the order in which a run calls them.
#[expect(unused_variables, reason = "a part overrides what it needs")]
pub(crate) trait Part: Sized + Send + Sync {
    /// Its own keys in the scene.
    type Spec: DeserializeOwned + JsonSchema;
    /// All of it that changes.
    type State: Serialize + DeserializeOwned + Send;

    /// Claims its pins, adds its elements and bodies, and names its signals. `None` after reporting a problem.
    fn build(spec: Self::Spec, site: &mut Site) -> Option<Self>;

    /// `retained` is what [`Part::retain`] gave before a reset.
    fn start(&self, retained: Option<&[u8]>) -> Result<Self::State, Fault>;

    /// Sets its ports and pins for the operating point. The inputs of time 0 have not been applied yet.
    fn power_up(&self, state: &mut Self::State, io: &mut Io) -> Result<(), Fault> {
        self.prepare(state, io)
    }

    /// At the start of each tick, after inputs and links have written its signals.
    fn prepare(&self, state: &mut Self::State, io: &mut Io) -> Result<(), Fault> {
        Ok(())
    }

    /// For a part that [`Site::runs_ahead`]: runs to `until`, or gives the earlier time at which it needs
    /// [`Part::wake`]. It is asked again after every event, and an [`Part::edge`] may come before either time.
    fn run_ahead(&self, state: &mut Self::State, now: Time, until: Time) -> Result<Option<Time>, Fault> {
        Ok(None)
    }

    /// The current of an element from [`Site::law`] at trial voltages, which must leave no trace.
    fn law(&self, state: &mut Self::State, key: usize, volts: &[f64]) -> Result<f64, Fault> {
        Ok(0.0)
    }

    /// The time has come that [`Io::wake_at`] or [`Part::run_ahead`] named.
    fn wake(&self, state: &mut Self::State, io: &mut Io) -> Result<(), Fault> {
        Ok(())
    }

    /// A pin that it watches has changed level. Pins start low, so one that is high at time 0 has an edge there.
    fn edge(&self, state: &mut Self::State, io: &mut Io, pin: Pin, is_high: bool) -> Result<(), Fault> {
        Ok(())
    }

    /// The circuit has reached the end of the tick, and the mechanics are about to: the time to load them.
    fn act(&self, state: &mut Self::State, io: &mut Io, world: &mut World) -> Result<(), Fault> {
        Ok(())
    }

    /// After the mechanics have moved, and before the first tick, where it may be called more than once.
    fn sense(&self, state: &mut Self::State, io: &mut Io, world: &World) -> Result<(), Fault> {
        Ok(())
    }

    /// The signal that it declared with `key`.
    fn read(&self, state: &Self::State, key: u32) -> f64;

    /// The same at a `time` within the last tick. `None` takes it from what [`Part::read`] gave between events.
    fn read_at(&self, state: &Self::State, key: u32, time: Time) -> Option<f64> {
        None
    }

    /// Sets a signal from [`Site::setting`], between ticks. Links do so in every tick, changed or not.
    fn write(&self, state: &mut Self::State, key: u32, value: f64) {}

    /// Text typed into its console, between ticks.
    fn receive(&self, state: &mut Self::State, text: &str) {}

    /// All that it has printed, if it has a console.
    fn console<'a>(&self, state: &'a Self::State) -> Option<&'a [u8]> {
        None
    }

    /// Restarts a controller, between ticks.
    fn power_cycle(&self, state: &mut Self::State, io: &mut Io) -> Result<(), Fault> {
        Ok(())
    }

    /// What outlives a reset, such as EEPROM.
    fn retain(&self, state: &Self::State) -> Option<Vec<u8>> {
        None
    }

    /// What outlives the run, and the file that the scene keeps it in.
    fn file_to_keep<'a>(&'a self, state: &'a Self::State) -> Option<(&'a Path, &'a [u8])> {
        None
    }

    /// Adds its console, and whatever else the summary of a run should say.
    fn report(&self, state: &Self::State, id: &str, report: &mut Report) {}

    /// Its looks, instruments and controls in the viewer.
    fn draw(&self, easel: &mut Easel) {}
}
