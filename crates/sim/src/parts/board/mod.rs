//! What every board has: a header of pins with their signals, and a serial console.

mod console;
mod header;
mod looks;
mod pulses;

pub(super) use self::console::Console;
pub(super) use self::header::{Header, Lines, Ratings};
pub(super) use self::looks::{draw_board, draw_led};
pub(super) use self::pulses::Pulses;
