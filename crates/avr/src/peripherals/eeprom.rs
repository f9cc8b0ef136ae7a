//! The EEPROM.

use serde::{Deserialize, Serialize};
use twinstep_base::Time;

use crate::agenda::Event;
use crate::chip::Chip;
use crate::firmware::EEPROM_BYTES;
use crate::registers::*;

// EECR
const MODE: u8 = 0x30;
const ERASE_ONLY: u8 = 0x10;
const WRITE_ONLY: u8 = 0x20;
const EERIE: u8 = 0x08;
const EEMPE: u8 = 0x04;
const EEPE: u8 = 0x02;
const EERE: u8 = 0x01;

#[derive(Clone, Serialize, Deserialize)]
pub struct Eeprom(#[serde(with = "serde_bytes")] pub [u8; EEPROM_BYTES]);

impl Chip {
    /// Gives the cycles for which the processor is halted.
    pub fn write_eeprom_control(&mut self, value: u8) -> u64 {
        let (is_busy, is_armed) = (self.has(EECR, EEPE), self.has(EECR, EEMPE));
        self.write_masked(EECR, if is_busy { EERIE } else { EERIE | MODE }, value);
        let address = usize::from(self.word(EEARL));
        if is_busy {
            0
        } else if value & EEPE != 0 && is_armed {
            // The cell changes at once: nothing can read it meanwhile, and a write outlasts a reset.
            let (byte, micros) = match value & MODE {
                ERASE_ONLY => (0xFF, 1_800),
                WRITE_ONLY => (self.eeprom.0[address] & self.data[EEDR], 1_800),
                _ => (self.data[EEDR], 3_400),
            };
            self.eeprom.0[address] = byte;
            self.data[EECR] |= EEPE;
            self.after(self.clock.cycles_in(Time::from_micros(micros)), Event::Eeprom);
            2
        } else if value & EERE != 0 {
            self.data[EEDR] = self.eeprom.0[address];
            4
        } else {
            if value & EEMPE != 0 && !is_armed {
                self.data[EECR] |= EEMPE;
                self.begin_timed_sequence();
            }
            0
        }
    }

    pub fn finish_eeprom_write(&mut self) {
        self.data[EECR] &= !EEPE;
    }
}
