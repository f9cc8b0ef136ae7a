//! The chip as the rest of the simulation sees it: in time rather than cycles, and in step with a circuit.
//!
//! The processor runs ahead on the guess that its inputs stay as they are, and stops at the first change that
//! it makes to a wired pin. If an input does change before that, it goes back and runs up to that instant again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Time};

use crate::chip::Chip;
use crate::cpu::{Patience, Program};
use crate::peripherals::eeprom::Eeprom;
use crate::peripherals::ports::Ports;
use crate::peripherals::power::{Activity, Reset};
use crate::{Analog, Drives, EEPROM_BYTES, Firmware, Pin, PinChange};

/// How often the comparator is given fresh voltages while the program depends on it.
const COMPARATOR_PERIOD: Time = Time::from_micros(4);
const SHORTEST_LEAD: Time = Time::from_micros(16);

/// All that affects the future.
#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    chip: Box<Chip>,
    /// How far the chip has run.
    reached: Time,
    /// How far it may run ahead. It shrinks while inputs change often, so that little work is thrown away.
    lead: Time,
    /// The drives of the last change that was handed out.
    drives: Drives,
}

pub struct Mcu {
    firmware: Arc<Firmware>,
    state: State,
    /// The firmware's program, with any pages that it has rewritten.
    program: Arc<Program>,
    /// The chip as it was before it ran ahead, and when that was.
    checkpoint: (Box<Chip>, Time),
    patience: Patience,
}

impl Mcu {
    /// At time zero, just out of reset. `wired` is the set of pins that are part of a circuit.
    pub fn new(firmware: Arc<Firmware>, wired: u32) -> Mcu {
        let chip = Box::new(Chip::new(Eeprom(firmware.eeprom), Ports::new(wired)));
        Mcu {
            program: firmware.program.clone(),
            firmware,
            checkpoint: (chip.clone(), Time::ZERO),
            state: State { chip, reached: Time::ZERO, lead: Time::NEVER, drives: Drives::default() },
            patience: Patience::EAGER,
        }
    }

    /// Runs every turn of a waiting loop. Results are the same, which is what this is there to show.
    pub fn never_skip(&mut self) {
        self.patience = Patience::ENDLESS;
    }

    /// Whole only while the chip is not ahead.
    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn restore(&mut self, state: State) {
        self.state = state;
        self.patience = Patience::EAGER;
        self.reload_program();
    }

    fn reload_program(&mut self) {
        self.program = self.firmware.program.clone();
        if self.state.chip.flash.is_rewritten() {
            self.state.chip.flash.patch(Arc::make_mut(&mut self.program));
        }
    }

    /// Runs from `now` towards `until`, and gives the time at which the circuit has to meet it.
    pub fn run_ahead(&mut self, now: Time, until: Time) -> Result<Time, Fault> {
        let State { chip, reached, lead, drives } = &mut self.state;
        if *reached <= now {
            let mut until = until;
            if chip.ports.wired != 0 {
                self.checkpoint.0.clone_from(chip);
                self.checkpoint.1 = now;
            }
            if chip.ports.wired & !drives.output != 0 {
                until = until.min(now + *lead);
                *lead = *lead * 2;
            }
            if chip.is_comparing_wired_pins() {
                until = until.min(now + COMPARATOR_PERIOD);
            }
            self.run(until);
        }
        match &self.state.chip.trap {
            // An input may yet send the program another way, so the circuit catches up first.
            Some(trap) if self.state.reached <= now => Err(Fault::new(format!(
                "{}, at {}",
                trap.message,
                self.firmware.describe(2 * u32::from(trap.pc))
            ))),
            _ => Ok(self.state.reached.min(until)),
        }
    }

    fn run(&mut self, until: Time) {
        let chip = &mut *self.state.chip;
        if chip.trap.is_some() {
            return;
        }
        let first_stop = |chip: &Chip| {
            let stop = chip.ports.changes.iter().find(|change| change.is_stop);
            stop.map_or(until, |change| change.time.min(until))
        };
        chip.limit = chip.clock.cycle(first_stop(chip));
        chip.run(&self.program, &mut self.patience);
        while chip.flash.has_news {
            chip.flash.rewrite(Arc::make_mut(&mut self.program));
            chip.run(&self.program, &mut self.patience);
        }
        let trapped = if chip.trap.is_some() { chip.clock.time(chip.cycle) } else { Time::NEVER };
        self.state.reached = first_stop(chip).min(trapped);
    }

    /// Makes a change from outside at `now`.
    fn interfere(&mut self, now: Time, change: impl FnOnce(&mut Chip)) {
        if self.is_ahead_of(now) {
            let was_rewritten = self.state.chip.flash.is_rewritten();
            self.state.chip.clone_from(&self.checkpoint.0);
            if was_rewritten {
                self.reload_program();
            }
            self.state.lead = ((now - self.checkpoint.1) * 2).max(SHORTEST_LEAD);
            self.run(now);
        }
        change(&mut self.state.chip);
        self.state.chip.refresh();
    }

    pub fn is_ahead_of(&self, now: Time) -> bool {
        self.state.reached > now
    }

    /// What the outside does to a pin. `None` leaves it to its pull-up. An output keeps its own level.
    pub fn set_level(&mut self, now: Time, pin: Pin, level: Option<bool>) {
        let note = |chip: &mut Chip| {
            pin.put(&mut chip.ports.given, level.is_some());
            pin.put(&mut chip.ports.outside, level == Some(true));
        };
        let stays_output = pin.is_in(self.state.drives.output & self.state.chip.ports.drives.output);
        if stays_output && self.is_ahead_of(now) {
            note(&mut self.state.chip);
            note(&mut self.checkpoint.0);
        } else {
            self.interfere(now, |chip| {
                note(chip);
                chip.update_pins();
            });
        }
    }

    /// Ignored while the chip is ahead: it stops wherever it needs these.
    pub fn set_analog(&mut self, now: Time, analog: &Analog) {
        if !self.is_ahead_of(now) {
            self.interfere(now, |chip| chip.set_analog(analog));
        }
    }

    /// Holds the chip in reset while its supply is too low or its reset pin is low, and starts it afterwards.
    pub fn hold_in_reset(&mut self, now: Time, is_browned_out: bool, is_pin_low: bool) {
        self.interfere(now, |chip| {
            if is_browned_out || is_pin_low {
                chip.restart(if is_browned_out { Reset::BrownOut } else { Reset::External });
                chip.activity = Activity::HeldInReset;
            } else if chip.activity == Activity::HeldInReset {
                chip.activity = Activity::Running;
            }
        });
    }

    /// Keeps the EEPROM and the flash.
    pub fn power_cycle(&mut self, now: Time) {
        self.interfere(now, |chip| {
            let is_held = chip.activity == Activity::HeldInReset;
            chip.restart(Reset::PowerOn);
            if is_held {
                chip.activity = Activity::HeldInReset;
            }
        });
    }

    /// The next change of the pins that has happened by `now`. Take them all before running on.
    pub fn next_change(&mut self, now: Time) -> Option<PinChange> {
        let is_ahead = self.is_ahead_of(now);
        let change = self.state.chip.ports.changes.pop_front_if(|change| !is_ahead && change.time <= now)?;
        self.state.drives = change.drives;
        Some(change)
    }

    /// Queues bytes for the USART, which takes them at its own rate once its receiver is on.
    pub fn type_in(&mut self, now: Time, bytes: &[u8]) {
        self.interfere(now, |chip| {
            chip.console.typed.extend(bytes);
            chip.await_console();
        });
    }

    /// Moves what the USART has sent to the end of `bytes`.
    pub fn drain_printed(&mut self, now: Time, bytes: &mut Vec<u8>) {
        if !self.is_ahead_of(now) {
            bytes.append(&mut self.state.chip.console.printed);
        }
    }

    pub fn eeprom(&self) -> &[u8; EEPROM_BYTES] {
        &self.state.chip.eeprom.0
    }

    pub fn set_eeprom(&mut self, bytes: [u8; EEPROM_BYTES]) {
        self.state.chip.eeprom.0 = bytes;
    }

    /// The registers, the stored I/O registers and the RAM, by their addresses.
    pub fn data(&self) -> &[u8] {
        &self.state.chip.data
    }

    pub fn cycles(&self) -> u64 {
        self.state.chip.cycle
    }

    /// The byte address of the next instruction.
    pub fn program_counter(&self) -> u32 {
        2 * u32::from(self.state.chip.pc)
    }

    /// What the chip itself draws at 5 V, without the loads on its pins.
    pub fn supply_current(&self) -> f64 {
        self.state.chip.activity.supply_current()
    }
}
