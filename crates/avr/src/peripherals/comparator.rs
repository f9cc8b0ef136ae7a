//! The analog comparator.

use super::adc::{ADEN, Analog, BANDGAP_VOLTS};
use crate::chip::Chip;
use crate::registers::*;

// ACSR
const ACD: u8 = 0x80;
const ACBG: u8 = 0x40;
pub const ACO: u8 = 0x20;
const ACI: u8 = 0x10;
const ACIE: u8 = 0x08;
pub const ACIC: u8 = 0x04;
// ADCSRB
const ACME: u8 = 0x40;

// Places in `Analog::PINS`.
const AIN0: usize = 6;
const AIN1: usize = 7;

impl Chip {
    pub fn read_comparator(&mut self) -> u8 {
        if !std::mem::replace(&mut self.adc.is_comparator_polled, true) {
            self.meet_circuit();
        }
        self.data[ACSR]
    }

    pub fn write_comparator(&mut self, value: u8) {
        self.write_masked(ACSR, !(ACO | ACI) | value & ACI, value & !ACI);
        self.compare();
        self.meet_circuit();
    }

    fn meet_circuit(&mut self) {
        if self.is_comparing_wired_pins() {
            self.announce(true);
            self.refresh();
        }
    }

    fn negative_input(&self) -> usize {
        let is_multiplexed = self.has(ADCSRB, ACME) && !self.has(ADCSRA, ADEN);
        if is_multiplexed { usize::from(self.data[ADMUX] & 7) } else { AIN1 }
    }

    /// Whether the program depends on a comparison of voltages that only the circuit knows.
    pub fn is_comparing_wired_pins(&self) -> bool {
        let is_used = self.adc.is_comparator_polled || self.has(ACSR, ACIE | ACIC);
        let is_wired = |input: usize| Analog::PINS[input].is_in(self.ports.wired);
        is_used && !self.has(ACSR, ACD) && (is_wired(AIN0) || is_wired(self.negative_input()))
    }

    pub fn comparator_pins(&self) -> u32 {
        Analog::PINS[AIN0].mask() | Analog::PINS[self.negative_input()].mask()
    }

    pub fn compare(&mut self) {
        let positive = if self.has(ACSR, ACBG) { BANDGAP_VOLTS } else { self.volts_at(AIN0) };
        let is_above = !self.has(ACSR, ACD) && positive > self.volts_at(self.negative_input());
        if is_above == self.has(ACSR, ACO) {
            return;
        }
        self.data[ACSR] ^= ACO;
        let sense = self.data[ACSR] & 3;
        if sense == 0 || sense == 2 + u8::from(is_above) {
            self.raise(ACSR, ACI);
        }
        if self.has(ACSR, ACIC) {
            self.capture_input_changed();
        }
    }
}
