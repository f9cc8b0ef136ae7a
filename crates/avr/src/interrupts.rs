//! Interrupt requests, their priority, and the external interrupts.

use crate::chip::Chip;
use crate::cpu::BOOT_START;
use crate::peripherals::ports::Pin;
use crate::peripherals::power::IVSEL;
use crate::registers::*;

const RESPONSE_CYCLES: u64 = 4;
const INT_PINS: [Pin; 2] = [Pin::d(2), Pin::d(3)];

/// The flag that serving each vector clears. With a mask of 0 the request lasts until its cause is gone.
#[rustfmt::skip]
const FLAGS: [(usize, u8); 26] = [
    (MCUSR, 0),                                     // reset
    (EIFR, 1), (EIFR, 2),                           // INT0, INT1
    (PCIFR, 1), (PCIFR, 2), (PCIFR, 4),             // PCINT0 to 2
    (WDTCSR, 0x80),
    (TIFR2, 2), (TIFR2, 4), (TIFR2, 1),             // compare A, compare B, overflow
    (TIFR1, 0x20), (TIFR1, 2), (TIFR1, 4), (TIFR1, 1),
    (TIFR0, 2), (TIFR0, 4), (TIFR0, 1),
    (SPSR, 0x80),
    (UCSR0A, 0), (UCSR0A, 0), (UCSR0A, 0x40),       // received, data register empty, sent
    (ADCSRA, 0x10), (EECR, 0), (ACSR, 0x10), (TWCR, 0), (SPMCSR, 0),
];

pub const WATCHDOG: u32 = 6;
pub const TIMER2: u32 = 7;
pub const ADC: u32 = 21;
pub const EEPROM_READY: u32 = 22;
pub const TWI: u32 = 24;
pub const SPM_READY: u32 = 25;

impl Chip {
    /// A bit for each vector whose flag and enable are both set.
    pub fn requests(&self) -> u32 {
        let register = |address: usize| u32::from(self.data[address]);
        let both = |flags, enables| register(flags) & register(enables);
        let when = |address, mask: u32, value: u32| u32::from(register(address) & mask == value);
        // A timer's overflow is bit 0 of its flags, and the last of its vectors.
        let timer = |flags: u32| flags >> 1 & 3 | (flags & 1) << 2;
        let (timer1, usart) = (both(TIFR1, TIMSK1), both(UCSR0A, UCSR0B));
        (both(EIFR, EIMSK) | self.low_level_requests()) << 1
            | both(PCIFR, PCICR) << 3
            | when(WDTCSR, 0xC0, 0xC0) << WATCHDOG
            | timer(both(TIFR2, TIMSK2)) << TIMER2
            | timer1 >> 5 << 10
            | timer(timer1) << 11
            | timer(both(TIFR0, TIMSK0)) << 14
            | both(SPSR, SPCR) >> 7 << 17
            | (usart >> 7 | usart >> 4 & 6) << 18
            | when(ADCSRA, 0x18, 0x18) << ADC
            | when(EECR, 0x0A, 0x08) << EEPROM_READY
            | when(ACSR, 0x18, 0x18) << 23
            | when(TWCR, 0x81, 0x81) << TWI
            | when(SPMCSR, 0x81, 0x80) << SPM_READY
    }

    fn low_level_requests(&self) -> u32 {
        if self.data[EIMSK] == 0 {
            return 0;
        }
        let is_low = |n: usize| u32::from(self.sense_control(n) == 0 && !self.ports.is_high(INT_PINS[n]));
        (is_low(0) | is_low(1) << 1) & u32::from(self.data[EIMSK])
    }

    /// 0 is a low level, 1 any edge, 2 a falling edge and 3 a rising edge.
    fn sense_control(&self, interrupt: usize) -> u8 {
        self.data[EICRA] >> (2 * interrupt) & 3
    }

    /// Called as the I flag is set, by an instruction that ends at `cycle`.
    #[inline(always)]
    pub fn enable_interrupts(&mut self, cycle: u64) {
        self.enabled_at = cycle;
        if self.pending != 0 {
            self.deadline = self.deadline.min(cycle + 1);
        }
    }

    pub fn serve_interrupt(&mut self) {
        let vector = self.pending.trailing_zeros();
        let (address, flag) = FLAGS[vector as usize];
        self.now = self.cycle;
        match address {
            TIFR0..=TIFR2 => self.clear_timer_flags(address - TIFR0, flag),
            WDTCSR => self.serve_watchdog(),
            _ => self.data[address] &= !flag,
        }
        self.push_address(self.pc.into(), self.pc.into());
        self.data[SREG] &= !I;
        self.pc = 2 * vector as u16 + if self.has(MCUCR, IVSEL) { BOOT_START } else { 0 };
        self.cycle += RESPONSE_CYCLES;
        self.refresh();
    }

    /// Sets flags that can also start a conversion.
    pub fn raise(&mut self, address: usize, flags: u8) {
        let risen = flags & !self.data[address];
        self.data[address] |= flags;
        if risen != 0 {
            self.trigger_conversion(address, risen);
        }
    }

    /// The pins whose edges set a flag or whose levels are a request.
    pub fn interrupt_pins(&self) -> u32 {
        (0..2)
            .filter(|&n| self.sense_control(n) != 0 || self.has(EIMSK, 1 << n))
            .map(|n| INT_PINS[n].mask())
            .sum()
    }

    /// `changed` has a bit for each pin whose level has just changed.
    pub fn flag_pin_interrupts(&mut self, changed: u32) {
        for (n, pin) in INT_PINS.into_iter().enumerate() {
            let sense = self.sense_control(n);
            if pin.is_in(changed) && (sense == 1 || sense == 2 + u8::from(self.ports.is_high(pin))) {
                self.raise(EIFR, 1 << n);
            }
        }
        for (port, byte) in changed.to_le_bytes().into_iter().take(3).enumerate() {
            self.data[PCIFR] |= u8::from(self.has(PCMSK0 + port, byte)) << port;
        }
    }
}
