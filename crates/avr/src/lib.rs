//! A cycle-accurate ATmega328P, with the fuses of an Arduino Uno: a 16 MHz crystal, brown-out at 2.7 V and a
//! boot section of 512 bytes.
//!
//! [`Firmware`] is the model, and [`Mcu`] is all that changes. Instructions are decoded
//! once. Peripherals do no work from cycle to cycle: each notes in an agenda when it next has something to do.

mod agenda;
mod chip;
mod cpu;
mod firmware;
mod i2c;
mod interrupts;
mod io;
mod mcu;
mod peripherals;
pub mod registers;

pub use firmware::{EEPROM_BYTES, Firmware};
pub use i2c::{BusEvent, I2cTarget};
pub use mcu::Mcu;
pub use peripherals::adc::Analog;
pub use peripherals::ports::{Drives, Pin, PinChange};
pub use peripherals::power::{BROWN_OUT_VOLTS, RESTART_VOLTS};
