//! The processor's view of the data space. RAM is reached in line; all else is a call into the peripherals.

use super::flags::Flags;
use crate::chip::Chip;
use crate::registers::{I, RAM_END, RAM_START, SPL, SREG};

/// The hottest values, taken out of the [`Chip`] so that they stay in the host's registers.
pub struct Core<'a> {
    pub chip: &'a mut Chip,
    /// The word of the instruction under way. Only its low 14 bits count.
    pub pc: usize,
    /// The cycle at which that instruction began.
    pub cycle: u64,
    pub flags: Flags,
}

#[inline(always)]
fn is_ram(address: u16) -> bool {
    (RAM_START..=RAM_END).contains(&usize::from(address))
}

impl Core<'_> {
    #[inline(always)]
    pub fn get(&self, register: u8) -> u8 {
        self.chip.data[usize::from(register)]
    }

    #[inline(always)]
    pub fn set(&mut self, register: u8, value: u8) {
        self.chip.data[usize::from(register)] = value;
    }

    /// Two loads, since the halves were often stored apart and one wide load would have to wait for both.
    #[inline(always)]
    pub fn pair(&self, register: u8) -> u16 {
        u16::from(self.get(register)) | u16::from(self.get(register | 1)) << 8
    }

    #[inline(always)]
    pub fn set_pair(&mut self, register: u8, value: u16) {
        self.chip.set_word(register.into(), value);
    }

    #[inline(always)]
    pub fn sreg(&self) -> u8 {
        self.chip.data[SREG] & 0xC0 | self.flags.pack()
    }

    /// By an instruction of `cycles`.
    #[inline(always)]
    pub fn set_sreg(&mut self, value: u8, cycles: u64) {
        if value & !self.chip.data[SREG] & I != 0 {
            self.chip.enable_interrupts(self.cycle + cycles);
        }
        self.chip.data[SREG] = value;
        self.flags = Flags::unpack(value);
    }

    /// A read in the last cycle of an instruction of `cycles`.
    #[inline(always)]
    pub fn load(&mut self, address: u16, cycles: u64) -> u8 {
        if is_ram(address) {
            self.chip.data[usize::from(address)]
        } else if usize::from(address) == SREG {
            self.sreg()
        } else {
            self.chip.read(address.into(), self.pc, self.cycle + cycles - 1)
        }
    }

    /// A write at the end of an instruction of `cycles`.
    #[inline(always)]
    pub fn store(&mut self, address: u16, value: u8, cycles: u64) {
        if is_ram(address) {
            self.chip.data[usize::from(address)] = value;
        } else if usize::from(address) == SREG {
            self.set_sreg(value, cycles);
        } else {
            self.cycle += self.chip.write(address.into(), value, self.pc, self.cycle + cycles);
        }
    }

    #[inline(always)]
    pub fn push(&mut self, value: u8) {
        self.chip.push(value, self.pc);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> u8 {
        let top = self.chip.word(SPL).wrapping_add(1);
        self.chip.set_word(SPL, top);
        if is_ram(top) {
            return self.chip.data[usize::from(top)];
        }
        self.chip.trap_at(self.pc, "the stack underflowed: more was popped than had been pushed");
        0
    }

    #[inline(always)]
    pub fn pop_address(&mut self) -> usize {
        usize::from(self.pop()) << 8 | usize::from(self.pop())
    }
}

impl Chip {
    #[inline(always)]
    fn push(&mut self, value: u8, pc: usize) {
        let top = self.word(SPL);
        if is_ram(top) {
            self.data[usize::from(top)] = value;
        } else {
            self.trap_at(pc, crate::io::STACK_OVERFLOW);
        }
        self.set_word(SPL, top.wrapping_sub(1));
    }

    /// For the instruction at `pc`.
    #[inline(always)]
    pub fn push_address(&mut self, address: usize, pc: usize) {
        let [low, high] = ((address % super::FLASH_WORDS) as u16).to_le_bytes();
        self.push(low, pc);
        self.push(high, pc);
    }
}
