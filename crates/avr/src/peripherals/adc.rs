//! The 10-bit analog-to-digital converter.

use serde::{Deserialize, Serialize};

use super::ports::Pin;
use crate::agenda::Event;
use crate::chip::Chip;
use crate::registers::*;

// ADCSRA
pub const ADEN: u8 = 0x80;
const ADSC: u8 = 0x40;
const ADATE: u8 = 0x20;
const ADIF: u8 = 0x10;
// ADMUX
const ADLAR: u8 = 0x20;
// PRR
const PRADC: u8 = 0x01;

pub const BANDGAP_VOLTS: f64 = 1.1;
/// What the temperature sensor gives at 25 °C.
const SENSOR_VOLTS: f64 = 0.314;

/// The flag behind each auto trigger source from 1 up. Source 0 is free running.
const TRIGGERS: [(usize, u8); 7] =
    [(ACSR, 0x10), (EIFR, 1), (TIFR0, 2), (TIFR0, 1), (TIFR1, 4), (TIFR1, 1), (TIFR1, 0x20)];

/// The voltages that the chip can measure, against its ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Analog {
    pub supply: f64,
    /// At the AREF pin.
    pub reference: f64,
    /// At each of [`Analog::PINS`]. With `None`, a pin is at the supply or at ground, as its level says.
    pub pins: [Option<f64>; 8],
}

impl Analog {
    /// The converter's six inputs, then the comparator's two.
    pub const PINS: [Pin; 8] =
        [Pin::c(0), Pin::c(1), Pin::c(2), Pin::c(3), Pin::c(4), Pin::c(5), Pin::d(6), Pin::d(7)];
}

impl Default for Analog {
    fn default() -> Analog {
        Analog { supply: 5.0, reference: 5.0, pins: [None; _] }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Adc {
    pub analog: Analog,
    /// The cycle at which the converter was enabled, which starts its prescaler.
    origin: u64,
    is_warm: bool,
    /// `ADMUX` as it was when the conversion began.
    selection: u8,
    /// What the conversion under way will give, once it has taken its sample.
    held: Option<u16>,
    /// The sample is to be taken again when the circuit has caught up.
    is_stale: bool,
    result: u16,
    /// Between reads of the low and high bytes, new results are lost.
    is_locked: bool,
    /// Whether the program has ever read the comparator's output.
    pub is_comparator_polled: bool,
}

impl Adc {
    pub fn reset(&mut self) {
        *self = Adc { analog: self.analog, ..Adc::default() };
    }
}

impl Chip {
    /// At one of [`Analog::PINS`].
    pub fn volts_at(&self, input: usize) -> f64 {
        let pin = Analog::PINS[input];
        let is_own = pin.is_in(self.ports.drives.output & !self.ports.wired);
        let by_level = if self.ports.is_high(pin) { self.adc.analog.supply } else { 0.0 };
        self.adc.analog.pins[input].filter(|_| !is_own).unwrap_or(by_level)
    }

    pub fn set_analog(&mut self, analog: &Analog) {
        self.adc.analog = *analog;
        if std::mem::take(&mut self.adc.is_stale) {
            self.adc.held = self.adc.held.map(|_| self.sample());
        }
        self.compare();
    }

    fn sample(&self) -> u16 {
        let volts = match usize::from(self.adc.selection & 15) {
            input @ 0..6 => self.volts_at(input),
            8 => SENSOR_VOLTS,
            14 => BANDGAP_VOLTS,
            _ => 0.0,
        };
        let reference = match self.adc.selection >> 6 {
            0 => self.adc.analog.reference,
            1 => self.adc.analog.supply,
            _ => BANDGAP_VOLTS,
        };
        ((volts * 1024.0 / reference) as u16).min(1023)
    }

    fn adc_clock(&self) -> u64 {
        1 << (self.data[ADCSRA] & 7).max(1)
    }

    pub fn write_adc(&mut self, address: usize, value: u8) {
        match address {
            ADMUX => self.data[ADMUX] = value & 0xEF,
            ADCSRB => self.data[ADCSRB] = value & 0x47,
            _ => {
                if !self.has(ADCSRA, ADEN) {
                    (self.adc.origin, self.adc.is_warm) = (self.now, false);
                }
                self.write_masked(ADCSRA, !(ADSC | ADIF) | value & ADIF, value & !ADIF);
                if value & ADEN == 0 {
                    self.data[ADCSRA] &= !ADSC;
                    self.agenda.cancel(Event::Adc);
                } else if value & ADSC != 0 {
                    self.start_conversion();
                }
            }
        }
        self.compare();
    }

    /// On the next edge of the converter's clock, unless one is under way.
    pub fn start_conversion(&mut self) {
        let clock = self.adc_clock();
        self.convert_after(clock - (self.now - self.adc.origin) % clock);
    }

    /// The sample is held after 1.5 clocks, or 13.5 in the first conversion, and the result follows 11.5 later.
    fn convert_after(&mut self, cycles: u64) {
        if self.data[ADCSRA] & (ADEN | ADSC) == ADEN && !self.has(PRR, PRADC) {
            self.data[ADCSRA] |= ADSC;
            (self.adc.selection, self.adc.held) = (self.data[ADMUX], None);
            self.after(cycles + self.adc_clock() * if self.adc.is_warm { 3 } else { 27 } / 2, Event::Adc);
            self.adc.is_warm = true;
        }
    }

    /// The flags `risen` have just been set in the register at `address`.
    pub fn trigger_conversion(&mut self, address: usize, risen: u8) {
        let trigger = TRIGGERS.get(usize::from(self.data[ADCSRB] & 7).wrapping_sub(1));
        if self.has(ADCSRA, ADATE) && trigger.is_some_and(|&(at, flag)| at == address && flag & risen != 0) {
            // Three cycles to synchronise, and the prescaler restarts: the sample comes two clocks later.
            self.convert_after(3 + self.adc_clock() / 2);
        }
    }

    pub fn step_conversion(&mut self) {
        let Some(result) = self.adc.held.take() else {
            self.adc.held = Some(self.sample());
            self.after(self.adc_clock() * 23 / 2, Event::Adc);
            let input = Analog::PINS[..6].get(usize::from(self.adc.selection & 15));
            if input.is_some_and(|pin| pin.is_in(self.ports.wired)) {
                self.adc.is_stale = true;
                self.announce(true);
            }
            return;
        };
        if !self.adc.is_locked {
            self.adc.result = result;
        }
        self.write_masked(ADCSRA, ADSC | ADIF, ADIF);
        if self.has(ADCSRA, ADATE) && !self.has(ADCSRB, 7) {
            self.convert_after(0);
        }
    }

    pub fn read_conversion(&mut self, address: usize) -> u8 {
        self.adc.is_locked = address == ADCL;
        (self.adc.result << if self.has(ADMUX, ADLAR) { 6 } else { 0 }).to_le_bytes()[address - ADCL]
    }
}
