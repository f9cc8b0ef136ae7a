//! The processor: decoding, execution, and skipping over loops that only wait.

mod decode;
mod execute;
mod flags;
mod memory;
mod waiting;

pub use decode::Program;
pub use waiting::Patience;

pub const FLASH_WORDS: usize = 0x4000;
/// The word at which the boot section starts.
pub const BOOT_START: u16 = 0x3F00;
