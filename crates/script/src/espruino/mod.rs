//! The original Espruino board: its JavaScript API over pins and timers that keep simulated time.
//!
//! JavaScript takes no time, unless it waits for the world. The callbacks live in the heap, and all that decides
//! when they run lives in Rust.

mod coroutine;
mod hardware;
mod natives;
mod pins;
mod processor;
mod sequence;
mod watch;

use serde::Serialize;
use twinstep_base::{Fault, FileId, Random, Time};

use hardware::{Due, Hardware};
pub use pins::{BUTTON, Drive, LEDS, PIN_COUNT, PinChange, SUPPLY_VOLTS, pin_name};
use processor::Processor;

/// It serialises, for the hash, to everything but the heap.
#[derive(Serialize)]
pub struct Espruino {
    hardware: Hardware,
    #[serde(skip)]
    processor: Processor,
}

impl Espruino {
    /// Powered up at `now`. The script starts in the first [`Self::run`], so inputs can be set before it.
    pub fn new(file: FileId, text: &str, random: Random, now: Time) -> Result<Espruino, Fault> {
        Ok(Espruino { hardware: Hardware::new(now), processor: Processor::new(file, text.into(), random)? })
    }

    /// When [`Self::run`] next has something to do.
    pub fn next_event(&self) -> Time {
        self.hardware.next_event()
    }

    /// Does all that is due at `now`.
    pub fn run(&mut self, now: Time) -> Result<(), Fault> {
        self.hardware.advance(now);
        self.hardware.run_events();
        self.hardware.check_room().map_err(Fault::new)?;
        if self.hardware.script_is_due() > now {
            return Ok(());
        }
        let (hardware, outcome) = self.processor.take_turn(std::mem::take(&mut self.hardware))?;
        self.hardware = hardware;
        outcome
    }

    /// What the outside does to a pin. `None` leaves it to the board.
    pub fn set_level(&mut self, now: Time, pin: usize, level: Option<bool>) {
        self.hardware.advance(now);
        self.hardware.pins[pin].outside = level;
        self.hardware.update(pin);
    }

    /// What `analogRead` finds, from A0 on. With `None`, a pin is at 3.3 V or at ground, as its level says.
    pub fn set_volts(&mut self, all: impl IntoIterator<Item = Option<f64>>) {
        self.hardware.pins.iter_mut().zip(all).for_each(|(pin, volts)| pin.volts = volts);
    }

    /// Says that a pin is part of a circuit, which takes time to follow it.
    pub fn wire(&mut self, pin: usize) {
        self.hardware.pins[pin].is_wired = true;
    }

    /// Moves the changes of the pins to the end of `changes`.
    pub fn drain_changes(&mut self, changes: &mut Vec<PinChange>) {
        changes.append(&mut self.hardware.changes);
    }

    pub fn type_in(&mut self, bytes: &[u8]) {
        self.hardware.fired.extend(bytes.iter().copied().map(Due::Typed));
    }

    pub fn drain_console(&mut self, text: &mut String) {
        self.processor.console.drain_into(text);
    }
}
