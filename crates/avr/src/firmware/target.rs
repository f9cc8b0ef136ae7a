//! Tells from the code itself that it was built for another chip, since a HEX file does not say.

use twinstep_base::Diagnostic;

use super::another_chip;
use crate::cpu::{FLASH_WORDS, Program};
use crate::registers::RAM_END;

const VECTORS: usize = 26;

pub fn check(program: &Program) -> Result<(), Diagnostic> {
    // A Cortex-M image starts with a stack pointer into RAM at 0x2000_0000 and an odd reset address.
    if program.word(1) & 0xFFF0 == 0x2000
        && program.word(0) & 3 == 0
        && program.word(2) & 1 == 1
        && program.word(3) < 16
    {
        return Err(another_chip("it starts like the vector table of an ARM"));
    }
    let Some((start_up, ram_end)) = (0..FLASH_WORDS).find_map(|at| Some((at, stack_top(program, at)?)))
    else {
        return Ok(());
    };
    let is_jump = |at| {
        program.word(at) & 0xFE0E == 0x940C || is_short_jump(program.word(at)) && program.word(at + 1) == 0
    };
    let vectors = (0..start_up).step_by(2).take_while(|&at| is_jump(at)).count();
    let has_short_vectors = (0..4).all(|at| is_short_jump(program.word(at)));
    if ram_end != RAM_END {
        let likely = match ram_end {
            0x21FF => ", as in an Arduino Mega",
            0x0AFF => ", as in an Arduino Leonardo",
            0x04FF => ", as in an ATmega168",
            _ => "",
        };
        Err(another_chip(&format!("it expects RAM to end at {ram_end:#06x}{likely}, not at {RAM_END:#06x}")))
    } else if has_short_vectors || vectors > 1 && vectors != VECTORS {
        Err(another_chip(&format!("it does not start with a table of {VECTORS} interrupt vectors")))
    } else {
        Ok(())
    }
}

fn is_short_jump(word: u16) -> bool {
    word >> 12 == 0xC
}

/// If avr-libc's start-up code is at `at`: the stack pointer that it sets.
fn stack_top(program: &Program, at: usize) -> Option<usize> {
    const CLEAR_R1_AND_SREG: [u16; 2] = [0x2411, 0xBE1F];
    let loaded = |at, register: u16| {
        let word = program.word(at);
        (word & 0xF0F0 == 0xE000 | (register - 16) << 4).then_some(usize::from(word & 15 | word >> 4 & 0xF0))
    };
    let is_start_up = [program.word(at), program.word(at + 1)] == CLEAR_R1_AND_SREG;
    // The smallest chips have no high byte.
    loaded(at + 2, 28).filter(|_| is_start_up).map(|low| loaded(at + 3, 29).unwrap_or(0) << 8 | low)
}
