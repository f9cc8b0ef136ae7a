//! Random programs, compared with simavr after every instruction.

use std::process::Command;

use twinstep_avr::registers::*;
use twinstep_base::Random;

use crate::assembler::*;
use crate::rig::Rig;

const PROGRAMS: usize = 200;
const STEPS: usize = 5000;

/// Instructions that are safe anywhere, each as its fixed bits and the bits that are free.
#[rustfmt::skip]
const PLAIN: [(u16, u16); 33] = [
    (0x0000, 0), (0x0100, 0xFF), (0x0200, 0xFF), (0x0300, 0xFF), (0x9C00, 0x3FF),           // NOP, MOVW, multiplications
    (0x0400, 0x3FF), (0x0800, 0x3FF), (0x0C00, 0x3FF), (0x1400, 0x3FF), (0x1800, 0x7FF),    // two registers
    (0x2000, 0xFFF), (0x3000, 0xFFF), (0x4000, 0x3FFF), (0xE000, 0xFFF), (0x9600, 0x1FF),   // logic, immediates, words
    (0x9400, 0x1F3), (0x9405, 0x1F0), (0x9406, 0x1F1), (0x940A, 0x1F0),                     // one register
    (0x9408, 0xF0), (0xF800, 0x3F7), (0xB60F, 0x1F0), (0xBE0F, 0x1F0),                      // the status register
    (0xB20E, 0x1F0), (0xBA0E, 0x1F0), (0x98F0, 0x207),                                      // GPIOR0
    (0x0400, 0x3FF), (0x0800, 0x3FF), (0x1C00, 0x3FF), (0x4000, 0xFFF), (0x9401, 0x1F0),    // more with a carry
    (0xE000, 0xFFF), (0xE70F, 0x0F0),
];
/// CPSE, SBRC and SBRS, SBIC and SBIS.
const SKIPS: [(u16, u16); 3] = [(0x1000, 0x3FF), (0xFC00, 0x3F7), (0x99F0, 0x207)];

struct Generator(Random);

impl Generator {
    fn below(&mut self, bound: usize) -> u16 {
        (self.0.uniform() * bound as f64) as u16
    }

    fn any_of(&mut self, encodings: &[(u16, u16)]) -> u16 {
        let (fixed, free) = encodings[usize::from(self.below(encodings.len()))];
        fixed | self.below(0x10000) & free
    }

    /// A few instructions, starting at the word `at`, that always end at the next block.
    fn block(&mut self, at: u16) -> Vec<u16> {
        let plain = self.any_of(&PLAIN);
        // A pointer that loads or stores itself while it steps is undefined.
        let (register, store) = (self.below(26) << 4, self.below(2) << 9);
        let direct = [0x9000 | store | register, 0x100 + self.below(0x700)];
        let point_z_at = |word: u16| [ldi(30, word as u8), ldi(31, (word >> 8) as u8)];
        match self.below(24) {
            // simavr 1.6 takes ADIW and SBIW with such a constant for a two-word JMP, and skips too far.
            0 | 1 if plain & 0xFE0C != 0x960C => vec![self.any_of(&SKIPS), plain],
            2 => [&[self.any_of(&SKIPS)][..], &direct].concat(),
            3..=5 => vec![0xF008 | self.below(0x10000) & 0x407, plain],
            6 => direct.into(),
            7 | 8 => {
                let (high, mode) = [(31, 1), (31, 2), (29, 9), (29, 10), (27, 12), (27, 13), (27, 14)]
                    [usize::from(self.below(7))];
                vec![ldi(high, 2 + self.below(5) as u8), 0x9000 | store | register | mode]
            }
            9 => vec![ldi(29, 2), ldi(31, 3), self.any_of(&[(0x8000, 0x2FFF)])],
            10 => vec![ldi(31, self.below(0x7F) as u8), self.any_of(&[(LPM, 0), (0x9004 | register, 1)])],
            11 => vec![0x920F | register, plain, self.any_of(&[(0x900F, 0x1F0)])],
            12 => vec![0xD001, 0xC002, plain, self.any_of(&[(RET, 0x10)])],
            13 => vec![0x940E, at + 4, 0x940C, at + 6, plain, RET],
            14 => [&point_z_at(at + 4)[..], &[0x9509, 0xC001, RET]].concat(),
            15 => [&point_z_at(at + 4)[..], &[0x9409, plain]].concat(),
            _ => vec![plain],
        }
    }
}

#[test]
#[ignore = "needs libsimavr-dev; .ci/steps/boards runs it"]
fn random_programs_leave_the_same_registers_flags_and_cycles_as_simavr() {
    let folder = tempfile::tempdir().unwrap();
    let [tracer, image, trace] = ["tracer", "image", "trace"].map(|name| folder.path().join(name));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/chip/trace_simavr.c");
    assert!(Command::new("cc").args([source, "-lsimavr", "-o"]).arg(&tracer).status().unwrap().success());
    let mut generator = Generator(Random::new(1, "programs"));
    for program in 0..PROGRAMS {
        let mut code = Code::default();
        while code.words.len() < 8000 {
            code.words.extend(generator.block(code.words.len() as u16));
        }
        std::fs::write(&image, code.bytes()).unwrap();
        assert!(
            Command::new(&tracer).args([&image, &trace]).arg(STEPS.to_string()).status().unwrap().success()
        );
        let theirs = std::fs::read(&trace).unwrap();
        let (rows, ram) = theirs.split_at(STEPS * 39);
        let mut rig = Rig::new(&code);
        for row in rows.chunks(39) {
            let opcode = code.words.get(rig.mcu.program_counter() as usize / 2);
            rig.run_to(rig.mcu.cycles() + 1);
            let (mcu, data) = (&rig.mcu, rig.mcu.data());
            let (cycles, pc) = (mcu.cycles().to_le_bytes(), mcu.program_counter().to_le_bytes());
            let ours = [&cycles[..2], &pc[..2], &[data[SREG], data[SPL], data[SPH]], &data[..32]].concat();
            assert_eq!(ours, row, "program {program}, after {opcode:04x?}");
        }
        assert!(rig.saved(2048) == ram, "program {program}");
    }
}
