//! Self-programming, and reading the signature and the fuses.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use twinstep_base::Time;

use crate::agenda::Event;
use crate::chip::Chip;
use crate::cpu::{BOOT_START, Program};
use crate::registers::*;

const PAGE_BYTES: usize = 128;
const WRITE_TIME: Time = Time::from_micros(4_100);

// SPMCSR
const SPMIE: u8 = 0x80;
const RWWSB: u8 = 0x40;
const COMMAND: u8 = 0x3F;
const SPMEN: u8 = 0x01;
const FILL: u8 = SPMEN;
const ERASE: u8 = 0x02 | SPMEN;
const WRITE: u8 = 0x04 | SPMEN;
const FUSES: u8 = 0x08 | SPMEN;
const REENABLE: u8 = 0x10 | SPMEN;
const SIGNATURE: u8 = 0x20 | SPMEN;

/// Low fuse, lock bits, extended fuse and high fuse, as an Uno is shipped.
const FUSE_BYTES: [u8; 4] = [0xFF, 0xCF, 0xFD, 0xDE];
const SIGNATURE_ROW: [u8; 5] = [0x1E, 0x80, 0x95, 0xFF, 0x0F];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Flash {
    /// Pages that differ from the firmware, by address.
    pages: BTreeMap<u16, Vec<u8>>,
    /// The page buffer. Empty stands for erased.
    buffer: Vec<u8>,
    /// A command and its address, waiting to be applied to the decoded program.
    command: Option<(u8, u16)>,
    pub has_news: bool,
}

impl Flash {
    pub fn is_rewritten(&self) -> bool {
        !self.pages.is_empty()
    }

    /// Each rewritten page, after its number.
    pub fn save(&self) -> impl Iterator<Item = u8> {
        self.pages.iter().flat_map(|(&start, page)| {
            [(usize::from(start) / PAGE_BYTES) as u8].into_iter().chain(page.clone())
        })
    }

    pub fn load(&mut self, saved: &[u8]) {
        let pages = saved.chunks_exact(1 + PAGE_BYTES);
        self.pages = pages.map(|page| (u16::from(page[0]) * PAGE_BYTES as u16, page[1..].to_vec())).collect();
    }

    /// Carries out the last erase or write.
    pub fn rewrite(&mut self, program: &mut Program) {
        self.has_news = false;
        let Some((command, address)) = self.command.take() else { return };
        let start = usize::from(address) % program.flash.len() / PAGE_BYTES * PAGE_BYTES;
        let mut page = vec![0xFF; PAGE_BYTES];
        if command == WRITE {
            // Programming can only clear bits.
            page.copy_from_slice(&program.flash[start..start + PAGE_BYTES]);
            page.iter_mut().zip(self.buffer.drain(..)).for_each(|(byte, new)| *byte &= new);
        }
        program.write(start, &page);
        self.pages.insert(start as u16, page);
    }

    /// Turns the firmware's program into the one that the chip now holds.
    pub fn patch(&self, program: &mut Program) {
        self.pages.iter().for_each(|(&start, page)| program.write(start.into(), page));
    }
}

impl Chip {
    #[inline(always)]
    pub fn read_flash(&self, program: &Program, address: u16) -> u8 {
        let address = usize::from(address);
        match self.data[SPMCSR] & COMMAND {
            FUSES => FUSE_BYTES[address % 4],
            SIGNATURE => SIGNATURE_ROW.get(address).copied().unwrap_or(0xFF),
            _ => program.flash[address % program.flash.len()],
        }
    }

    pub fn write_flash_control(&mut self, value: u8) {
        self.write_masked(SPMCSR, SPMIE, value);
        if !self.has(SPMCSR, SPMEN)
            && matches!(value & COMMAND, FILL | ERASE | WRITE | FUSES | REENABLE | SIGNATURE)
        {
            self.write_masked(SPMCSR, COMMAND, value);
            self.begin_timed_sequence();
        }
    }

    /// SPM, which works only from the boot section.
    pub fn store_program(&mut self) {
        if self.pc < BOOT_START || self.agenda.is_set(Event::Flash) {
            return;
        }
        let (command, address) = (self.data[SPMCSR] & COMMAND, self.word(30));
        match command {
            ERASE | WRITE => {
                (self.flash.command, self.flash.has_news) = (Some((command, address)), true);
                self.data[SPMCSR] |= RWWSB;
                return self.after(self.clock.cycles_in(WRITE_TIME), Event::Flash);
            }
            FILL => {
                self.flash.buffer.resize(PAGE_BYTES, 0xFF);
                self.flash.buffer[usize::from(address & !1) % PAGE_BYTES..][..2]
                    .copy_from_slice(&self.data[..2]);
                self.data[SPMCSR] &= !RWWSB;
            }
            REENABLE => {
                self.flash.buffer.clear();
                self.data[SPMCSR] &= !RWWSB;
            }
            FUSES => self.trap("writing the lock bits is not simulated"),
            _ => {}
        }
        self.finish_flash_write();
    }

    pub fn finish_flash_write(&mut self) {
        self.data[SPMCSR] &= !COMMAND;
    }
}
