//! Just enough of an assembler to write test programs without a toolchain.

use twinstep_avr::registers::RAM_START;

pub const NOP: u16 = 0x0000;
pub const SEI: u16 = 0x9478;
pub const RET: u16 = 0x9508;
pub const RETI: u16 = 0x9518;
pub const SLEEP: u16 = 0x9588;
pub const SPM: u16 = 0x95E8;
pub const LPM: u16 = 0x95C8;
/// `rjmp .-2`
pub const HALT: u16 = 0xCFFF;
/// `inc r20`
pub const COUNT: u16 = 0x9543;

pub fn ldi(register: u16, value: u8) -> u16 {
    0xE000 | (register - 16) << 4 | u16::from(value & 15) | u16::from(value >> 4) << 8
}

#[derive(Clone, Default)]
pub struct Code {
    pub words: Vec<u16>,
    /// How many bytes `save` has stored.
    saved: usize,
}

impl Code {
    /// Starts with a vector table in which only `vector` leads anywhere: to `handler`.
    pub fn with_handler(vector: usize, handler: &[u16]) -> Code {
        let mut words = vec![NOP; 2 * vector];
        words.extend(handler);
        words[0] = 0xC000 | (words.len() as u16 - 1);
        Code { words, saved: 0 }
    }

    pub fn then(mut self, words: &[u16]) -> Code {
        self.words.extend(words);
        self
    }

    /// Three cycles for each register.
    pub fn set(self, writes: &[(usize, u8)]) -> Code {
        writes
            .iter()
            .fold(self, |code, &(address, value)| code.then(&[ldi(16, value), 0x9300, address as u16]))
    }

    /// Polls until `bit` is set.
    pub fn wait(self, address: usize, bit: u16) -> Code {
        self.then(&[0x9100, address as u16, 0xFF00 | bit, 0xCFFC])
    }

    /// Copies each register to the next byte of RAM.
    pub fn save(mut self, addresses: &[usize]) -> Code {
        for &address in addresses {
            self.words.extend([0x9100, address as u16, 0x9300, (RAM_START + self.saved) as u16]);
            self.saved += 1;
        }
        self
    }

    /// Takes 4 `turns` + 1 cycles.
    pub fn delay(self, turns: u16) -> Code {
        self.then(&[ldi(24, turns as u8), ldi(25, (turns >> 8) as u8), 0x9701, 0xF7F1])
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.words.iter().chain(&[HALT]).flat_map(|word| word.to_le_bytes()).collect()
    }
}
