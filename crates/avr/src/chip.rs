//! Everything in the chip that changes, and the loop that alternates instructions with events.

use serde::{Deserialize, Serialize};

use crate::agenda::{Agenda, Event};
use crate::cpu::{FLASH_WORDS, Patience, Program};
use crate::peripherals::adc::Adc;
use crate::peripherals::eeprom::Eeprom;
use crate::peripherals::flash::Flash;
use crate::peripherals::ports::Ports;
use crate::peripherals::power::{Activity, Clock, Reset};
use crate::peripherals::spi::Spi;
use crate::peripherals::timers::Timers;
use crate::peripherals::twi::Twi;
use crate::peripherals::usart::{Console, Usart};
use crate::registers::*;

/// Why the processor cannot go on, and the word of the instruction at fault.
#[derive(Clone, Serialize, Deserialize)]
pub struct Trap {
    pub pc: u16,
    pub message: String,
}

#[derive(Clone, Serialize, Deserialize)]
#[repr(C)]
pub struct Chip {
    /// Registers, I/O registers and RAM. First, so that its address is the chip's.
    #[serde(with = "serde_bytes")]
    pub data: [u8; RAM_END + 1],
    pub pc: u16,
    /// The cycle at which the next instruction begins.
    pub cycle: u64,
    /// The cycle that the peripherals have reached. They lag by at most an instruction.
    pub now: u64,
    /// Where the present call of `run` ends.
    #[serde(skip)]
    pub limit: u64,
    /// Where the interpreter next returns.
    #[serde(skip)]
    pub deadline: u64,
    /// Counts accesses that have an effect or depend on the time, other than the `clock_reads` of `TCNT0`.
    #[serde(skip)]
    pub disturbances: u64,
    #[serde(skip)]
    pub clock_reads: u64,
    /// A bit for each vector that is requested and enabled.
    pub pending: u32,
    /// When interrupts were last turned on. One more instruction runs before any is served.
    pub enabled_at: u64,
    pub activity: Activity,
    /// Carried out between two instructions.
    pub reset: Option<Reset>,
    pub trap: Option<Trap>,
    pub clock: Clock,
    pub agenda: Agenda,
    pub ports: Ports,
    pub timers: Timers,
    pub usart: Usart,
    pub console: Console,
    pub spi: Spi,
    pub twi: Twi,
    pub adc: Adc,
    pub eeprom: Eeprom,
    pub flash: Flash,
}

impl Chip {
    pub fn new(eeprom: Eeprom, ports: Ports) -> Chip {
        let mut chip = Chip {
            data: [0; _],
            pc: 0,
            cycle: 0,
            now: 0,
            limit: 0,
            deadline: 0,
            disturbances: 0,
            clock_reads: 0,
            pending: 0,
            enabled_at: 0,
            activity: Activity::Running,
            reset: None,
            trap: None,
            clock: Clock::default(),
            agenda: Agenda::default(),
            ports,
            timers: Timers::new(0),
            usart: Usart::default(),
            console: Console::default(),
            spi: Spi::default(),
            twi: Twi::default(),
            adc: Adc::default(),
            eeprom,
            flash: Flash::default(),
        };
        chip.restart(Reset::PowerOn);
        chip
    }

    #[inline(always)]
    pub fn word(&self, address: usize) -> u16 {
        u16::from_le_bytes([self.data[address], self.data[address + 1]])
    }

    #[inline(always)]
    pub fn set_word(&mut self, address: usize, value: u16) {
        self.data[address..address + 2].copy_from_slice(&value.to_le_bytes());
    }

    /// Whether any bit of `mask` is set.
    pub fn has(&self, address: usize, mask: u8) -> bool {
        self.data[address] & mask != 0
    }

    pub fn set_bits(&mut self, address: usize, mask: u8, is_set: bool) {
        self.write_masked(address, mask, if is_set { mask } else { 0 });
    }

    pub fn write_masked(&mut self, address: usize, mask: u8, value: u8) {
        self.data[address] = self.data[address] & !mask | value & mask;
    }

    pub fn after(&mut self, cycles: u64, event: Event) {
        self.agenda.set(event, self.now + cycles);
    }

    #[cold]
    pub fn trap(&mut self, message: &str) {
        self.trap.get_or_insert_with(|| Trap { pc: self.pc, message: message.into() });
        (self.limit, self.deadline) = (0, 0);
    }

    #[cold]
    pub fn trap_at(&mut self, pc: usize, message: &str) {
        self.pc = (pc % FLASH_WORDS) as u16;
        self.trap(message);
    }

    /// The cycle up to which instructions may run with nothing else happening.
    pub fn horizon(&self) -> u64 {
        if self.activity != Activity::Running || self.reset.is_some() || self.flash.has_news {
            0
        } else if self.pending != 0 && self.has(SREG, I) {
            self.limit.min(self.enabled_at + 1)
        } else {
            self.limit.min(self.agenda.next())
        }
    }

    /// Follows a change of any register.
    pub fn refresh(&mut self) {
        self.pending = self.requests();
        self.deadline = self.deadline.min(self.horizon());
    }

    /// Runs to `limit`, or until the flash is rewritten.
    pub fn run(&mut self, program: &Program, patience: &mut Patience) {
        while !self.flash.has_news {
            if let Some(cause) = self.reset {
                self.restart(cause);
            } else if self.agenda.next() <= self.cycle.min(self.limit) {
                self.next_event();
            } else if self.cycle >= self.limit {
                self.now = self.now.max(self.limit);
                return;
            } else if self.activity != Activity::Running {
                self.stay_or_wake();
            } else if self.pending != 0 && self.has(SREG, I) && self.cycle > self.enabled_at {
                self.serve_interrupt();
            } else {
                self.deadline = self.horizon();
                self.execute_or_skip(program, patience);
            }
        }
    }

    pub fn next_event(&mut self) {
        self.now = self.now.max(self.agenda.next());
        self.disturbances += 1;
        match self.agenda.take() {
            Event::Timer0 => self.timer_is_due(0),
            Event::Timer1 => self.timer_is_due(1),
            Event::Timer2 => self.timer_is_due(2),
            Event::Capture => self.capture(),
            Event::Transmit => self.transmit_bit(),
            Event::Receive => self.receive_bit(),
            Event::Console => self.receive_from_console(),
            Event::Spi => self.toggle_spi_clock(),
            Event::Twi => self.step_twi(),
            Event::Adc => self.step_conversion(),
            Event::Eeprom => self.finish_eeprom_write(),
            Event::Flash => self.finish_flash_write(),
            Event::Watchdog => self.watchdog_expires(),
            Event::Lock => self.end_timed_sequence(),
            Event::Wake => self.resume(),
        }
        self.refresh();
    }
}
