//! Routes each access outside RAM to the peripheral that owns the register.

use crate::agenda::Event;
use crate::chip::Chip;
use crate::cpu::FLASH_WORDS;
use crate::registers::*;

pub const STACK_OVERFLOW: &str =
    "the stack overflowed: it ran through the 2048 bytes of RAM and into the registers";

/// Whether a read has no effect, and gives what is stored.
pub fn reads_as_memory(address: usize) -> bool {
    !matches!(
        address,
        PINB | PINC | PIND | TCNT0 | TCNT2 | TCNT1L..=ICR1H | SPSR | SPDR | ACSR | ADCL | ADCH | UDR0 | RAM_START..
    )
}

/// The bits that exist in a register which only stores what is written. A reserved address has none.
fn stored_bits(address: usize) -> u8 {
    match address {
        ..0x20 | GPIOR0 | GPIOR1 | GPIOR2 | EEDR | EEARL | SPL | OSCCAL | PCMSK0 | PCMSK2 => 0xFF,
        TWBR | TWAR | UBRR0L => 0xFF,
        TWAMR => 0xFE,
        PCMSK1 => 0x7F,
        TIMSK1 => 0x27,
        SMCR | UBRR0H => 0x0F,
        PCICR | TIMSK0 | TIMSK2 => 0x07,
        EIMSK | EEARH => 0x03,
        _ => 0,
    }
}

impl Chip {
    /// Brings the peripherals up to `cycle`, for the instruction at `pc`.
    #[inline(always)]
    pub fn begin_access(&mut self, pc: usize, cycle: u64) {
        self.pc = (pc % FLASH_WORDS) as u16;
        while self.agenda.next() <= cycle {
            self.next_event();
        }
        self.now = cycle;
    }

    #[inline(never)]
    pub fn read(&mut self, address: usize, pc: usize, cycle: u64) -> u8 {
        self.begin_access(pc, cycle);
        match address {
            _ if reads_as_memory(address) => self.data[address],
            PINB | PINC | PIND => self.read_pins((address - PINB) / 3),
            TCNT0 | TCNT2 | TCNT1L..=ICR1H => self.read_timer(address),
            SPSR | SPDR => self.read_spi(address),
            ACSR => self.read_comparator(),
            ADCL | ADCH => self.read_conversion(address),
            UDR0 => self.read_received(),
            _ => {
                self.trap(&format!(
                    "the program read address {address:#06x}, but RAM ends at {RAM_END:#06x}"
                ));
                0
            }
        }
    }

    /// Gives the cycles for which the write halts the processor.
    #[inline(never)]
    pub fn write(&mut self, address: usize, value: u8, pc: usize, cycle: u64) -> u64 {
        self.begin_access(pc, cycle);
        if matches!(address, PINB..=PORTD) && self.write_plain_outputs(address, value) {
            return 0;
        }
        // These are what `pinMode` and `digitalWrite` store again and again.
        let is_setting = matches!(address, DDRB | DDRC | DDRD | TCCR0A | TCCR1A | TCCR2A);
        if is_setting && self.data[address] == value {
            return 0;
        }
        self.disturbances += 1;
        self.write_register(address, value)
    }

    #[inline(never)]
    fn write_register(&mut self, address: usize, value: u8) -> u64 {
        let mut halt = 0;
        match address {
            PINB..=PORTD | DIDR0 | DIDR1 => self.write_port(address, value),
            TIFR0..=TIFR2 => self.clear_timer_flags(address - TIFR0, value),
            GTCCR..=OCR0B | TCCR1A..=OCR1BH | TCCR2A..=ASSR => self.write_timer(address, value),
            PCIFR | EIFR => self.data[address] &= !value,
            EICRA => self.data[EICRA] = value & 0x0F,
            EECR => halt = self.write_eeprom_control(value),
            SPCR..=SPDR => self.write_spi(address, value),
            ACSR => self.write_comparator(value),
            ADCSRA..=ADMUX => self.write_adc(address, value),
            MCUSR | MCUCR | CLKPR | PRR => self.write_power(address, value),
            SPMCSR => self.write_flash_control(value),
            WDTCSR => self.write_watchdog(value),
            TWSR | TWDR | TWCR => self.write_twi(address, value),
            UCSR0A..=UCSR0C | UDR0 => self.write_usart(address, value),
            SPH if (RAM_START >> 8..=RAM_END >> 8).contains(&value.into()) => self.data[SPH] = value,
            SPH if (value as i8) > 0 => self.trap("the stack pointer was set beyond the end of RAM"),
            SPH => self.trap(STACK_OVERFLOW),
            RAM_START.. => {
                self.trap(&format!(
                    "the program wrote to address {address:#06x}, but RAM ends at {RAM_END:#06x}"
                ));
            }
            _ => self.data[address] = value & stored_bits(address),
        }
        if !matches!(address, PORTB | PORTC | PORTD) {
            self.ports.plain_outputs = None;
        }
        self.refresh();
        halt
    }

    /// SBI and CBI. Where writing a one toggles a pin or clears a flag, they leave the other bits alone.
    #[inline(never)]
    pub fn write_bit(&mut self, address: usize, mask: u8, is_set: bool, pc: usize, cycle: u64) -> u64 {
        self.begin_access(pc, cycle);
        let acts_on_ones = matches!(address, PINB | PINC | PIND | TIFR0..=TIFR2 | PCIFR | EIFR);
        let others = if acts_on_ones { 0 } else { self.data[address] & !mask };
        self.write(address, others | if is_set { mask } else { 0 }, pc, cycle)
    }

    /// Some settings can be changed only within four cycles of setting an enable bit.
    pub fn begin_timed_sequence(&mut self) {
        self.after(5, Event::Lock);
    }

    pub fn end_timed_sequence(&mut self) {
        // EEMPE, WDCE, CLKPCE and IVCE.
        for (address, enable) in [(EECR, 0x04), (WDTCSR, 0x10), (CLKPR, 0x80), (MCUCR, 0x01)] {
            self.data[address] &= !enable;
        }
        if !self.agenda.is_set(Event::Flash) {
            self.finish_flash_write();
        }
    }
}
