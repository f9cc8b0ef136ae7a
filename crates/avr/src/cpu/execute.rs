//! The interpreter.

use super::decode::Kind::*;
use super::decode::Op;
use super::flags::Flags;
use super::memory::Core;
use super::{FLASH_WORDS, Program};
use crate::chip::Chip;
use crate::registers::{I, SREG};

/// The bit of `SREG` that BST and BLD copy through.
const T: u8 = 0x40;
const Z_POINTER: u8 = 30;

impl Chip {
    /// Runs instructions until one ends at or after `deadline`, which a peripheral may bring forward.
    #[inline(never)]
    pub fn execute(&mut self, program: &Program) {
        let flags = Flags::unpack(self.data[SREG]);
        let mut core = Core { pc: self.pc.into(), cycle: self.cycle, flags, chip: self };
        while core.cycle < core.chip.deadline {
            core.perform(program.op(core.pc), program);
        }
        let (pc, cycle, sreg) = (core.pc, core.cycle, core.sreg());
        (self.pc, self.cycle, self.data[SREG]) = ((pc % FLASH_WORDS) as u16, cycle, sreg);
    }
}

impl Core<'_> {
    #[inline(always)]
    fn next(&mut self, words: usize, cycles: u64) {
        self.pc += words;
        self.cycle += cycles;
    }

    #[inline(always)]
    fn jump(&mut self, target: usize, cycles: u64) {
        self.pc = target;
        self.cycle += cycles;
    }

    #[inline(always)]
    fn call(&mut self, target: usize, words: usize, cycles: u64) {
        self.chip.push_address(self.pc + words, self.pc);
        self.jump(target, cycles);
    }

    #[inline(always)]
    fn branch(&mut self, op: Op, is_taken: bool) {
        if is_taken {
            // Keeps this a branch: a conditional move would make the next fetch wait for the flags.
            std::hint::black_box(());
            self.jump(op.k.into(), 2);
        } else {
            self.next(1, 1);
        }
    }

    #[inline(always)]
    fn skip(&mut self, op: Op, is_taken: bool) {
        if is_taken {
            std::hint::black_box(());
            self.next(op.high().into(), op.high().into());
        }
        self.next(1, 1);
    }

    /// Replaces register `d` by a function of it and `operand`, in one cycle.
    #[inline(always)]
    fn compute(&mut self, op: Op, operand: u8, function: impl FnOnce(&mut Flags, u8, u8) -> u8) {
        let value = self.get(op.d);
        let result = function(&mut self.flags, value, operand);
        self.set(op.d, result);
        self.next(1, 1);
    }

    #[inline(always)]
    fn compare(&mut self, op: Op, operand: u8, function: impl FnOnce(&mut Flags, u8, u8) -> u8) {
        let value = self.get(op.d);
        function(&mut self.flags, value, operand);
        self.next(1, 1);
    }

    #[inline(always)]
    fn multiply(&mut self, op: Op, [is_d_signed, is_r_signed]: [bool; 2], shift: u32) {
        let factor = |byte: u8, is_signed| if is_signed { i32::from(byte as i8) } else { i32::from(byte) };
        let (a, b) = (factor(self.get(op.d), is_d_signed), factor(self.get(op.low()), is_r_signed));
        let product = self.flags.multiply(a, b, shift);
        self.set_pair(0, product);
        self.next(1, 2);
    }

    #[inline(always)]
    fn add_to_pair(&mut self, op: Op, step: i32) {
        let value = self.pair(op.d);
        let sum = self.flags.add_to_word(value, step);
        self.set_pair(op.d, sum);
        self.next(1, 2);
    }

    #[inline(always)]
    fn displaced(&self, op: Op) -> u16 {
        self.pair(op.low()).wrapping_add(op.high().into())
    }

    /// The address that a pointer gives: before a step up, or after a step down.
    #[inline(always)]
    fn stepped(&mut self, op: Op, step: i16) -> u16 {
        let before = self.pair(op.low());
        let after = before.wrapping_add_signed(step);
        self.set_pair(op.low(), after);
        if step < 0 { after } else { before }
    }

    #[inline(always)]
    fn load_from(&mut self, op: Op, address: impl FnOnce(&mut Self) -> u16, words: usize, cycles: u64) {
        let address = address(self);
        let value = self.load(address, cycles);
        self.set(op.d, value);
        self.next(words, cycles);
    }

    #[inline(always)]
    fn store_to(&mut self, op: Op, address: impl FnOnce(&mut Self) -> u16, words: usize, cycles: u64) {
        let value = self.get(op.d);
        let address = address(self);
        self.store(address, value, cycles);
        self.next(words, cycles);
    }

    #[inline(always)]
    fn load_program(&mut self, op: Op, step: i16, program: &Program) {
        let address = self.stepped(op, step);
        let byte = self.chip.read_flash(program, address);
        self.set(op.d, byte);
        self.next(1, 3);
    }

    #[inline(always)]
    fn write_bit(&mut self, op: Op, is_set: bool) {
        self.cycle += self.chip.write_bit(op.d.into(), op.low(), is_set, self.pc, self.cycle + 2);
        self.next(1, 2);
    }

    #[inline(always)]
    fn write_sreg(&mut self, value: u8) {
        self.set_sreg(value, 1);
        self.next(1, 1);
    }

    #[inline(always)]
    fn perform(&mut self, op: Op, program: &Program) {
        let k = op.low();
        match op.kind {
            Add => self.compute(op, self.get(k), |f, a, b| f.add(a, b, 0)),
            Adc => self.compute(op, self.get(k), |f, a, b| f.add(a, b, f.carry)),
            Sub => self.compute(op, self.get(k), Flags::subtract),
            Subi => self.compute(op, k, Flags::subtract),
            Sbc => self.compute(op, self.get(k), Flags::subtract_with_borrow),
            Sbci => self.compute(op, k, Flags::subtract_with_borrow),
            Cp => self.compare(op, self.get(k), Flags::subtract),
            Cpi => self.compare(op, k, Flags::subtract),
            Cpc => self.compare(op, self.get(k), Flags::subtract_with_borrow),
            And => self.compute(op, self.get(k), |f, a, b| f.step(a & b, 0)),
            Andi => self.compute(op, k, |f, a, b| f.step(a & b, 0)),
            Or => self.compute(op, self.get(k), |f, a, b| f.step(a | b, 0)),
            Ori => self.compute(op, k, |f, a, b| f.step(a | b, 0)),
            Eor => self.compute(op, self.get(k), |f, a, b| f.step(a ^ b, 0)),
            Com => self.compute(op, 0, |f, a, _| {
                f.carry = 1;
                f.step(!a, 0)
            }),
            Neg => self.compute(op, 0, |f, a, _| f.subtract(0, a)),
            Inc => self.compute(op, 0, |f, a, _| f.step(a, 1)),
            Dec => self.compute(op, 0, |f, a, _| f.step(a, -1)),
            Lsr => self.compute(op, 0, Flags::shift_right),
            Ror => self.compute(op, (self.flags.carry << 7) as u8, Flags::shift_right),
            Asr => self.compute(op, self.get(op.d) & 0x80, Flags::shift_right),
            Swap => self.compute(op, 0, |_, a, _| a.rotate_left(4)),
            Mov => self.compute(op, self.get(k), |_, _, b| b),
            Ldi => self.compute(op, k, |_, _, b| b),
            InSreg => self.compute(op, self.sreg(), |_, _, b| b),
            Bld => self.compute(op, self.chip.data[SREG] & T, |_, a, t| if t != 0 { a | k } else { a & !k }),
            Movw => {
                self.set_pair(op.d, self.pair(k));
                self.next(1, 1);
            }
            Adiw => self.add_to_pair(op, k.into()),
            Sbiw => self.add_to_pair(op, -i32::from(k)),
            Mul => self.multiply(op, [false, false], 0),
            Muls => self.multiply(op, [true, true], 0),
            Mulsu => self.multiply(op, [true, false], 0),
            Fmul => self.multiply(op, [false, false], 1),
            Fmuls => self.multiply(op, [true, true], 1),
            Fmulsu => self.multiply(op, [true, false], 1),

            In => self.load_from(op, |_| op.k, 1, 1),
            Lds => self.load_from(op, |_| op.k, 2, 2),
            Ldd => self.load_from(op, |core| core.displaced(op), 1, 2),
            LdInc => self.load_from(op, |core| core.stepped(op, 1), 1, 2),
            LdDec => self.load_from(op, |core| core.stepped(op, -1), 1, 2),
            Out => self.store_to(op, |_| op.k, 1, 1),
            Sts => self.store_to(op, |_| op.k, 2, 2),
            Std => self.store_to(op, |core| core.displaced(op), 1, 2),
            StInc => self.store_to(op, |core| core.stepped(op, 1), 1, 2),
            StDec => self.store_to(op, |core| core.stepped(op, -1), 1, 2),
            Lpm => self.load_program(op, 0, program),
            LpmInc => self.load_program(op, 1, program),
            Push => {
                self.push(self.get(op.d));
                self.next(1, 2);
            }
            Pop => {
                let value = self.pop();
                self.set(op.d, value);
                self.next(1, 2);
            }
            Sbi => self.write_bit(op, true),
            Cbi => self.write_bit(op, false),

            Rjmp => self.jump(op.k.into(), 2),
            Jmp => self.jump(op.k.into(), 3),
            Ijmp => self.jump(self.pair(Z_POINTER).into(), 2),
            Rcall => self.call(op.k.into(), 1, 3),
            Call => self.call(op.k.into(), 2, 4),
            Icall => self.call(self.pair(Z_POINTER).into(), 1, 3),
            Ret => {
                let target = self.pop_address();
                self.jump(target, 4);
            }
            Reti => {
                let target = self.pop_address();
                self.jump(target, 4);
                self.chip.data[SREG] |= I;
                self.chip.enable_interrupts(self.cycle);
            }
            Breq => self.branch(op, self.flags.nonzero == 0),
            Brne => self.branch(op, self.flags.nonzero != 0),
            Brcs => self.branch(op, self.flags.carry != 0),
            Brcc => self.branch(op, self.flags.carry == 0),
            Brlt => self.branch(op, self.flags.is_less()),
            Brge => self.branch(op, !self.flags.is_less()),
            Brmi => self.branch(op, self.flags.is_negative()),
            Brpl => self.branch(op, !self.flags.is_negative()),
            Brbs => self.branch(op, self.sreg() & op.d != 0),
            Brbc => self.branch(op, self.sreg() & op.d == 0),
            Cpse => self.skip(op, self.get(op.d) == self.get(k)),
            Sbrc => self.skip(op, self.get(op.d) & k == 0),
            Sbrs => self.skip(op, self.get(op.d) & k != 0),
            Sbic | Sbis => {
                let is_set = self.load(op.d.into(), 1) & k != 0;
                self.skip(op, is_set == (op.kind == Sbis));
            }

            OutSreg => self.write_sreg(self.get(op.d)),
            Bset => self.write_sreg(self.sreg() | k),
            Bclr => self.write_sreg(self.sreg() & !k),
            Cli => {
                self.chip.data[SREG] &= !I;
                self.next(1, 1);
            }
            Bst => {
                self.chip.data[SREG] =
                    self.chip.data[SREG] & !T | if self.get(op.d) & k != 0 { T } else { 0 };
                self.next(1, 1);
            }
            Nop => self.next(1, 1),
            Sleep | Wdr | Spm | Illegal => {
                self.chip.control(op, self.pc, self.cycle + 1);
                self.next(1, 1);
            }
        }
    }
}

impl Chip {
    #[cold]
    fn control(&mut self, op: Op, pc: usize, cycle: u64) {
        self.begin_access(pc, cycle);
        self.disturbances += 1;
        match op.kind {
            Sleep => self.sleep(),
            Wdr => self.restart_watchdog(),
            Spm => self.store_program(),
            _ if op.k == 0xFFFF => self.trap("illegal opcode 0xffff: the program ran into erased flash"),
            _ => self.trap(&format!("illegal opcode {:#06x}", op.k)),
        }
        self.refresh();
    }
}
