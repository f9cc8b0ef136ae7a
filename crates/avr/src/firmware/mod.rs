//! What is flashed into the chip, read from Intel HEX or ELF.

mod elf;
mod hex;
mod target;

use std::sync::Arc;

use twinstep_base::Diagnostic;

use crate::cpu::{FLASH_WORDS, Program};

pub const EEPROM_BYTES: usize = 1024;
const FLASH_BYTES: usize = 2 * FLASH_WORDS;
// Where the GNU tools put the other memories in their one address space.
const EEPROM_BASE: usize = 0x81_0000;
const FUSES_BASE: usize = 0x82_0000;
const FUSES_END: usize = 0x86_0000;

const REBUILD: &str = "build it for the Arduino Uno (`-mmcu=atmega328p`)";

pub struct Firmware {
    pub(crate) program: Arc<Program>,
    pub(crate) eeprom: [u8; EEPROM_BYTES],
    /// Each function's addresses and name, if the file had them.
    functions: Vec<(std::ops::Range<u32>, String)>,
}

impl Firmware {
    /// From the bytes of the flash, starting at address 0.
    pub fn from_bytes(flash: &[u8]) -> Result<Firmware, Diagnostic> {
        let mut image = Image::default();
        image.place(0, flash)?;
        image.finish()
    }

    /// Names a byte address of the flash.
    pub(crate) fn describe(&self, address: u32) -> String {
        match self.functions.iter().find(|(range, _)| range.contains(&address)) {
            Some((_, name)) => format!("address {address:#06x} in `{name}`"),
            None => format!("address {address:#06x}"),
        }
    }
}

/// The memories while a file is being read. They start erased.
struct Image {
    flash: [u8; FLASH_BYTES],
    eeprom: [u8; EEPROM_BYTES],
}

impl Default for Image {
    fn default() -> Image {
        Image { flash: [0xFF; _], eeprom: [0xFF; _] }
    }
}

impl Image {
    fn place(&mut self, address: usize, bytes: &[u8]) -> Result<(), Diagnostic> {
        let (memory, start) = match address {
            FUSES_BASE..FUSES_END => return Ok(()),
            EEPROM_BASE..FUSES_BASE => (&mut self.eeprom[..], address - EEPROM_BASE),
            _ => (&mut self.flash[..], address),
        };
        let Some(place) = memory.get_mut(start..start.saturating_add(bytes.len())) else {
            let message = format!(
                "the firmware is too large or for another chip: it has data at {:#x}, and an ATmega328P has 32 KB of \
                 flash and 1 KB of EEPROM",
                address.saturating_add(bytes.len().saturating_sub(1))
            );
            return Err(Diagnostic::error(message).help(REBUILD));
        };
        place.copy_from_slice(bytes);
        Ok(())
    }

    fn finish(self) -> Result<Firmware, Diagnostic> {
        if self.flash[..2] == [0xFF; 2] {
            return Err(Diagnostic::error("the firmware has no code at address 0, where the chip starts")
                .help(REBUILD));
        }
        let program = Arc::new(Program::new(self.flash));
        target::check(&program)?;
        Ok(Firmware { program, eeprom: self.eeprom, functions: vec![] })
    }
}

fn another_chip(evidence: &str) -> Diagnostic {
    Diagnostic::error(format!("the firmware is for another chip than the ATmega328P: {evidence}"))
        .help(REBUILD)
}
