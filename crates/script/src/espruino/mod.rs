//! The original Espruino board: its JavaScript API over pins and timers that keep simulated time.
//!
//! JavaScript takes no time. The callbacks live in the heap, and all that decides when they run lives in Rust.

mod hardware;
mod natives;
mod pins;

use serde::{Serialize, Serializer};
use twinstep_base::{Fault, FileId, Random, Time};

use crate::{Callback, Script};
use hardware::{Due, Hardware};
pub use pins::{BUTTON, Drive, LEDS, PIN_COUNT, PinChange, SETTLING_TIME, SUPPLY_VOLTS, pin_name};

/// More than this at one instant means that callbacks are setting each other off.
const CALLBACKS_PER_INSTANT: u32 = 100_000;

pub struct Espruino {
    script: Script<Hardware>,
    /// The user's file, until it has been run.
    program: Option<(FileId, String)>,
    on_init: Callback,
    on_event: Callback,
    on_typed: Callback,
    /// The last instant at which callbacks ran, and how many.
    callbacks: (Time, u32),
}

impl Espruino {
    /// Powered up at `now`. The script starts in the first [`Self::run`], so inputs can be set before it.
    pub fn new(file: FileId, text: &str, random: Random, now: Time) -> Result<Espruino, Fault> {
        let mut script = Script::new(Hardware::new(now), random)?;
        natives::define(&mut script)?;
        for prelude in [include_str!("api.js"), include_str!("library.js")] {
            script.run_prelude(prelude)?;
        }
        let mut entry =
            |name| script.callback(name).ok_or_else(|| Fault::new(format!("`{name}` is missing")));
        Ok(Espruino {
            on_init: entry("__board.init")?,
            on_event: entry("__board.event")?,
            on_typed: entry("__board.typed")?,
            script,
            program: Some((file, text.into())),
            callbacks: (now, 0),
        })
    }

    /// When [`Self::run`] next has something to do.
    pub fn next_event(&self) -> Time {
        let hardware = self.script.host();
        if self.program.is_some() { hardware.now } else { hardware.next_event() }
    }

    /// Does all that is due at `now`.
    pub fn run(&mut self, now: Time) -> Result<(), Fault> {
        let since_boot = self.script.host().advance(now);
        self.script.set_time(since_boot);
        if let Some((file, text)) = self.program.take() {
            self.script.run(file, &text)?;
            let calls_it_itself = text.lines().any(|line| line.starts_with("onInit("));
            self.script.call(self.on_init, &[f64::from(calls_it_itself)])?;
        }
        loop {
            let Some(due) = self.script.host().next_due() else { return Ok(()) };
            self.callbacks = (now, if self.callbacks.0 == now { self.callbacks.1 + 1 } else { 1 });
            match due {
                Due::Typed(byte) => self.script.call(self.on_typed, &[byte.into()])?,
                _ if self.callbacks.1 > CALLBACKS_PER_INSTANT => {
                    return Err(Fault::new(
                        "the script is in an endless loop: a watch keeps setting itself off",
                    ));
                }
                Due::Callback(arguments) => self.script.call(self.on_event, &arguments)?,
            };
        }
    }

    /// What the outside does to a pin. `None` leaves it to the board.
    pub fn set_level(&mut self, now: Time, pin: usize, level: Option<bool>) {
        let mut hardware = self.script.host();
        hardware.advance(now);
        hardware.set_outside(pin, level);
    }

    /// What `analogRead` finds, from A0 on. With `None`, a pin is at 3.3 V or at ground, as its level says.
    pub fn set_volts(&mut self, all: impl IntoIterator<Item = Option<f64>>) {
        self.script.host().pins.iter_mut().zip(all).for_each(|(pin, volts)| pin.volts = volts);
    }

    /// Says that a pin is part of a circuit, so that its level depends on its own pull.
    pub fn wire(&mut self, pin: usize) {
        self.script.host().pins[pin].is_wired = true;
    }

    /// Moves the changes of the pins to the end of `changes`.
    pub fn drain_changes(&mut self, changes: &mut Vec<PinChange>) {
        changes.append(&mut self.script.host().changes);
    }

    pub fn type_in(&mut self, bytes: &[u8]) {
        self.script.host().typed.extend(bytes);
    }

    pub fn drain_console(&mut self, text: &mut String) {
        self.script.drain_console(text);
    }
}

/// For the hash: everything but the heap.
impl Serialize for Espruino {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.script.host().serialize(serializer)
    }
}
