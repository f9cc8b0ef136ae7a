//! The SPI, as master or slave, edge by edge on its pins.

use serde::{Deserialize, Serialize};

use super::ports::{Drives, Pin};
use crate::agenda::Event;
use crate::chip::Chip;
use crate::registers::*;

const SS: Pin = Pin::b(2);
const MOSI: Pin = Pin::b(3);
const MISO: Pin = Pin::b(4);
const SCK: Pin = Pin::b(5);

// SPCR
const SPE: u8 = 0x40;
const LSB_FIRST: u8 = 0x20;
const MASTER: u8 = 0x10;
const CPOL: u8 = 0x08;
const CPHA: u8 = 0x04;
// SPSR
const SPIF: u8 = 0x80;
const WCOL: u8 = 0x40;
const SPI2X: u8 = 0x01;
// PRR
const PRSPI: u8 = 0x04;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Spi {
    /// In the order of the wire: the next bit to go out is the highest.
    shift: u8,
    /// Clock edges so far in this byte.
    edges: u8,
    out: bool,
    /// The flags that a read of the status has shown. The next access to the data clears them.
    seen: u8,
}

impl Chip {
    fn is_spi_on(&self) -> bool {
        self.has(SPCR, SPE) && !self.has(PRR, PRSPI)
    }

    fn in_wire_order(&self, byte: u8) -> u8 {
        if self.has(SPCR, LSB_FIRST) { byte.reverse_bits() } else { byte }
    }

    fn half_clock(&self) -> u64 {
        [2, 8, 32, 64][usize::from(self.data[SPCR] & 3)] >> (self.data[SPSR] & SPI2X)
    }

    pub fn read_spi(&mut self, address: usize) -> u8 {
        let seen = if address == SPSR { self.data[SPSR] & (SPIF | WCOL) } else { 0 };
        self.disturbances += u64::from(seen != self.spi.seen);
        if address == SPDR {
            self.data[SPSR] &= !self.spi.seen;
            self.refresh();
        }
        self.spi.seen = seen;
        self.data[address]
    }

    pub fn write_spi(&mut self, address: usize, value: u8) {
        match address {
            SPSR => self.write_masked(SPSR, SPI2X, value),
            SPCR => {
                if (self.data[SPCR] ^ value) & (SPE | MASTER) != 0 {
                    self.abandon_transfer();
                }
                self.data[SPCR] = value;
            }
            _ => {
                self.data[SPSR] &= !std::mem::take(&mut self.spi.seen);
                if self.spi.edges != 0 || self.agenda.is_set(Event::Spi) {
                    self.data[SPSR] |= WCOL;
                    return;
                }
                self.spi.shift = self.in_wire_order(value);
                if !self.has(SPCR, CPHA) {
                    self.spi.out = self.spi.shift & 0x80 != 0;
                }
                if self.is_spi_on() && self.has(SPCR, MASTER) {
                    self.after(self.half_clock(), Event::Spi);
                }
            }
        }
        self.update_pins();
    }

    fn abandon_transfer(&mut self) {
        self.spi.edges = 0;
        self.agenda.cancel(Event::Spi);
    }

    pub fn toggle_spi_clock(&mut self) {
        if self.spi.edges < 15 {
            self.after(self.half_clock(), Event::Spi);
        }
        self.shift_on_edge(MISO);
    }

    fn shift_on_edge(&mut self, input: Pin) {
        let is_leading = self.spi.edges.is_multiple_of(2);
        if is_leading != self.has(SPCR, CPHA) {
            self.spi.shift = self.spi.shift << 1 | u8::from(self.ports.is_high(input));
        } else {
            self.spi.out = self.spi.shift & 0x80 != 0;
        }
        self.spi.edges = (self.spi.edges + 1) % 16;
        if self.spi.edges == 0 {
            self.data[SPDR] = self.in_wire_order(self.spi.shift);
            self.data[SPSR] |= SPIF;
        }
        self.update_pins();
    }

    pub fn drive_spi_pins(&self, drives: &mut Drives) {
        if !self.is_spi_on() {
        } else if self.has(SPCR, MASTER) {
            drives.force_input(MISO);
            drives.override_level(MOSI, self.spi.out);
            drives.override_level(SCK, self.has(SPCR, CPOL) == self.spi.edges.is_multiple_of(2));
        } else {
            [SS, MOSI, SCK].into_iter().for_each(|pin| drives.force_input(pin));
            if self.ports.is_high(SS) {
                drives.force_input(MISO);
            }
            drives.override_level(MISO, self.spi.out);
        }
    }

    pub fn spi_pins(&self) -> u32 {
        if self.is_spi_on() { SS.mask() | MOSI.mask() | MISO.mask() | SCK.mask() } else { 0 }
    }

    pub fn spi_sees(&mut self, changed: u32) {
        if !self.is_spi_on() {
            return;
        }
        let (is_master, is_selected) = (self.has(SPCR, MASTER), !self.ports.is_high(SS));
        if SS.is_in(changed) && !SS.is_in(self.ports.drives.output) && (is_selected || !is_master) {
            if is_master {
                // Another master has taken the bus.
                self.data[SPCR] &= !MASTER;
                self.data[SPSR] |= SPIF;
            }
            self.abandon_transfer();
            self.update_pins();
        } else if SCK.is_in(changed) && !is_master && is_selected {
            let is_leading = self.ports.is_high(SCK) != self.has(SPCR, CPOL);
            if is_leading == self.spi.edges.is_multiple_of(2) {
                self.shift_on_edge(MOSI);
            }
        }
    }
}
