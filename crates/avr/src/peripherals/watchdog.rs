//! The watchdog timer.

use twinstep_base::Time;

use super::power::Reset;
use crate::agenda::Event;
use crate::chip::Chip;
use crate::registers::*;

const WDIF: u8 = 0x80;
const WDIE: u8 = 0x40;
const WDCE: u8 = 0x10;
const WDE: u8 = 0x08;
const PRESCALER: u8 = 0x27;

/// 2048 cycles of its own 128 kHz oscillator.
const SHORTEST: Time = Time::from_millis(16);

impl Chip {
    fn watchdog_cycles(&self) -> u64 {
        let select = self.data[WDTCSR] & 7 | self.data[WDTCSR] >> 2 & 8;
        self.clock.cycles_in(SHORTEST) << select.min(9)
    }

    pub fn write_watchdog(&mut self, value: u8) {
        let (due, cycles) = (self.agenda.due(Event::Watchdog), self.watchdog_cycles());
        let was_on = self.has(WDTCSR, WDE | WDIE);
        // Turning it off or changing its period takes the timed sequence.
        let is_opening = value & (WDCE | WDE) == WDCE | WDE;
        let writable = if self.has(WDTCSR, WDCE) && !is_opening { WDE | PRESCALER } else { value & WDE };
        self.write_masked(WDTCSR, writable | WDIE | value & WDIF, value & !WDIF);
        self.set_bits(WDTCSR, WDCE, is_opening);
        if is_opening {
            self.begin_timed_sequence();
        }
        if was_on && self.has(WDTCSR, WDE | WDIE) {
            self.agenda
                .set(Event::Watchdog, (due + self.watchdog_cycles()).saturating_sub(cycles).max(self.now));
        } else {
            self.restart_watchdog();
        }
    }

    pub fn restart_watchdog(&mut self) {
        if self.has(WDTCSR, WDE | WDIE) {
            self.after(self.watchdog_cycles(), Event::Watchdog);
        } else {
            self.agenda.cancel(Event::Watchdog);
        }
    }

    pub fn watchdog_expires(&mut self) {
        // With both enabled, the first time-out interrupts and the second resets.
        if self.has(WDTCSR, WDE) && (!self.has(WDTCSR, WDIE) || self.has(WDTCSR, WDIF)) {
            self.reset = Some(Reset::Watchdog);
        } else {
            self.data[WDTCSR] |= WDIF;
        }
        self.restart_watchdog();
    }

    pub fn serve_watchdog(&mut self) {
        self.data[WDTCSR] &= if self.has(WDTCSR, WDE) { !(WDIF | WDIE) } else { !WDIF };
    }
}
