//! Machine code to operations, once for the whole flash. Encodings are from the AVR Instruction Set Manual.

use super::FLASH_WORDS;
use crate::io;
use crate::registers::SREG;

#[derive(Clone, Copy, Debug, PartialEq)]
#[rustfmt::skip]
pub enum Kind {
    // Register `d` with register `low`.
    Add, Adc, Sub, Sbc, And, Or, Eor, Cp, Cpc, Mov, Movw, Mul, Muls, Mulsu, Fmul, Fmuls, Fmulsu,
    // Register `d` with the constant `low`.
    Subi, Sbci, Andi, Ori, Cpi, Ldi, Adiw, Sbiw,
    // Register `d` alone.
    Com, Neg, Inc, Dec, Lsr, Ror, Asr, Swap, Push, Pop, InSreg, OutSreg,
    // Register `d` and the address `k`.
    Lds, Sts, In, Out,
    // Register `d` and the pointer in register `low`, displaced by `high`.
    Ldd, LdInc, LdDec, Std, StInc, StDec, Lpm, LpmInc,
    // To the word `k`. The general branches test the mask `d`.
    Rjmp, Jmp, Rcall, Call, Breq, Brne, Brcs, Brcc, Brlt, Brge, Brmi, Brpl, Brbs, Brbc,
    // Skips over `high` words. `low` is a mask, or for CPSE a register.
    Cpse, Sbrc, Sbrs, Sbic, Sbis,
    // The mask `low` of register or address `d`, or of the status register.
    Sbi, Cbi, Bst, Bld, Bset, Bclr, Cli,
    Ijmp, Icall, Ret, Reti, Nop, Sleep, Wdr, Spm, Illegal,
}

use Kind::*;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(4))]
pub struct Op {
    pub kind: Kind,
    pub d: u8,
    pub k: u16,
}

impl Op {
    #[inline(always)]
    pub fn low(self) -> u8 {
        self.k as u8
    }

    #[inline(always)]
    pub fn high(self) -> u8 {
        (self.k >> 8) as u8
    }
}

/// The flash, and the operation that starts at each of its words.
#[derive(Clone)]
pub struct Program {
    pub flash: [u8; 2 * FLASH_WORDS],
    pub ops: [Op; FLASH_WORDS],
}

impl Program {
    pub fn new(flash: [u8; 2 * FLASH_WORDS]) -> Program {
        let mut program = Program { flash, ops: [Op { kind: Illegal, d: 0, k: 0 }; _] };
        program.decode(0..FLASH_WORDS);
        program
    }

    pub fn word(&self, at: usize) -> u16 {
        let byte = 2 * (at % FLASH_WORDS);
        u16::from_le_bytes([self.flash[byte], self.flash[byte + 1]])
    }

    #[inline(always)]
    pub fn op(&self, at: usize) -> Op {
        self.ops[at % FLASH_WORDS]
    }

    pub fn write(&mut self, address: usize, bytes: &[u8]) {
        self.flash[address..address + bytes.len()].copy_from_slice(bytes);
        // The word before may be a skip, or the first half of a long instruction.
        let first = address / 2 + FLASH_WORDS;
        self.decode(first - 1..first + bytes.len() / 2);
    }

    fn decode(&mut self, words: std::ops::Range<usize>) {
        for at in words {
            self.ops[at % FLASH_WORDS] = decode((at % FLASH_WORDS) as u16, self.word(at), self.word(at + 1));
        }
    }
}

const X: u16 = 26;
const Y: u16 = 28;
const Z: u16 = 30;

fn op(kind: Kind, d: u16, k: u16) -> Op {
    Op { kind, d: d as u8, k }
}

/// The length of the instruction `next`, placed in `high`.
fn skip_over(next: u16) -> u16 {
    let is_long = next & 0xFC0F == 0x9000 || next & 0xFE0C == 0x940C;
    (1 + u16::from(is_long)) << 8
}

fn relative(at: u16, offset: i16) -> u16 {
    (at + 1).wrapping_add_signed(offset) % FLASH_WORDS as u16
}

fn decode(at: u16, word: u16, next: u16) -> Op {
    let d = word >> 4 & 31;
    let r = word & 15 | word >> 5 & 16;
    let immediate = |kind| op(kind, 16 | d, word & 15 | word >> 4 & 0xF0);
    let is_second = word & 0x200 != 0;
    match word >> 10 {
        0 => decode_first_page(word),
        1..=3 | 5..=11 => {
            let kinds = [Nop, Cpc, Sbc, Add, Cpse, Cp, Sub, Adc, And, Eor, Or, Mov];
            op(kinds[usize::from(word >> 10)], d, r)
        }
        4 => op(Cpse, d, r | skip_over(next)),
        0x0C..=0x0F => immediate(Cpi),
        0x10..=0x13 => immediate(Sbci),
        0x14..=0x17 => immediate(Subi),
        0x18..=0x1B => immediate(Ori),
        0x1C..=0x1F => immediate(Andi),
        0x20..=0x23 | 0x28..=0x2B => {
            let displacement = word & 7 | word >> 7 & 0x18 | word >> 8 & 0x20;
            op(if is_second { Std } else { Ldd }, d, displacement << 8 | if word & 8 != 0 { Y } else { Z })
        }
        0x24 => decode_load_or_store(word, next),
        0x25 if is_second => op(
            if word & 0x100 == 0 { Adiw } else { Sbiw },
            24 + (word >> 3 & 6),
            word & 15 | word >> 2 & 0x30,
        ),
        0x25 => decode_one_operand(word, next),
        0x26 => {
            let kind = [Cbi, Sbic, Sbi, Sbis][usize::from(word >> 8 & 3)];
            op(kind, 0x20 + (word >> 3 & 31), 1 << (word & 7) | skip_over(next))
        }
        0x27 => op(Mul, d, r),
        0x2C..=0x2F => match (word & 0x800 != 0, 0x20 + (word & 15 | word >> 5 & 0x30)) {
            (true, address) if usize::from(address) == SREG => op(OutSreg, d, 0),
            (false, address) if usize::from(address) == SREG => op(InSreg, d, 0),
            (true, address) => op(Out, d, address),
            (false, address) => op(if io::reads_as_memory(address.into()) { Mov } else { In }, d, address),
        },
        0x30..=0x37 => {
            op(if word & 0x1000 == 0 { Rjmp } else { Rcall }, 0, relative(at, (word << 4) as i16 >> 4))
        }
        0x38..=0x3B => immediate(Ldi),
        0x3C | 0x3D => {
            let kinds = match word & 0x400 {
                0 => [Brcs, Breq, Brmi, Brbs, Brlt, Brbs, Brbs, Brbs],
                _ => [Brcc, Brne, Brpl, Brbc, Brge, Brbc, Brbc, Brbc],
            };
            op(kinds[usize::from(word & 7)], 1 << (word & 7), relative(at, (word << 6) as i16 >> 9))
        }
        _ if word & 8 != 0 => op(Illegal, 0, word),
        _ => op([Bld, Bst, Sbrc, Sbrs][usize::from(word >> 9 & 3)], d, 1 << (word & 7) | skip_over(next)),
    }
}

fn decode_first_page(word: u16) -> Op {
    let (d, r) = (word >> 4 & 15, word & 15);
    match word >> 8 {
        0 => op(if word == 0 { Nop } else { Illegal }, 0, word),
        1 => op(Movw, 2 * d, 2 * r),
        2 => op(Muls, 16 + d, 16 + r),
        _ => op([Mulsu, Fmul, Fmuls, Fmulsu][usize::from(d >> 2 & 2 | r >> 3)], 16 + (d & 7), 16 + (r & 7)),
    }
}

fn decode_load_or_store(word: u16, next: u16) -> Op {
    let is_store = word & 0x200 != 0;
    let (load, store, k) = match word & 15 {
        0 => (Lds, Sts, next),
        1 => (LdInc, StInc, Z),
        2 => (LdDec, StDec, Z),
        4 if !is_store => (Lpm, Illegal, Z),
        5 if !is_store => (LpmInc, Illegal, Z),
        9 => (LdInc, StInc, Y),
        10 => (LdDec, StDec, Y),
        12 => (Ldd, Std, X),
        13 => (LdInc, StInc, X),
        14 => (LdDec, StDec, X),
        15 => (Pop, Push, 0),
        _ => (Illegal, Illegal, word),
    };
    op(if is_store { store } else { load }, word >> 4 & 31, k)
}

fn decode_one_operand(word: u16, next: u16) -> Op {
    let alone = |kind| op(kind, word >> 4 & 31, word);
    match word & 15 {
        0 => alone(Com),
        1 => alone(Neg),
        2 => alone(Swap),
        3 => alone(Inc),
        5 => alone(Asr),
        6 => alone(Lsr),
        7 => alone(Ror),
        10 => alone(Dec),
        12 | 13 => op(Jmp, 0, next % FLASH_WORDS as u16),
        14 | 15 => op(Call, 0, next % FLASH_WORDS as u16),
        _ => match word {
            0x94F8 => alone(Cli),
            _ if word & 0xFF0F == 0x9408 => {
                op(if word & 0x80 == 0 { Bset } else { Bclr }, 0, 1 << (word >> 4 & 7))
            }
            0x9409 => alone(Ijmp),
            0x9509 => alone(Icall),
            0x9508 => alone(Ret),
            0x9518 => alone(Reti),
            0x9588 => alone(Sleep),
            // BREAK does nothing unless a debugger is attached.
            0x9598 => alone(Nop),
            0x95A8 => alone(Wdr),
            0x95C8 => op(Lpm, 0, Z),
            0x95E8 => alone(Spm),
            _ => alone(Illegal),
        },
    }
}
