//! One file for each peripheral. Its registers live in the data space, and what they hide lives in its struct.

pub mod adc;
mod comparator;
mod counter;
pub mod eeprom;
pub mod flash;
pub mod ports;
pub mod power;
pub mod spi;
pub mod timers;
pub mod twi;
pub mod usart;
mod watchdog;
