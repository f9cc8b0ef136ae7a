//! The converter, the comparator, the memories, the watchdog, sleep and reset.

use twinstep_avr::registers::*;
use twinstep_avr::{Analog, Pin};

use crate::assembler::*;
use crate::rig::Rig;

const MILLISECOND: u64 = 16_000;

fn volts(input: usize, value: f64) -> Analog {
    let mut analog = Analog::default();
    analog.pins[input] = Some(value);
    analog
}

/// Toggles PB0.
fn mark(code: Code) -> Code {
    code.set(&[(PINB, 1)])
}

#[test]
fn a_conversion_gives_1024_parts_of_its_reference_in_25_then_13_clocks() {
    let convert = |code: Code, select| {
        mark(code.set(&[(ADMUX, select), (ADCSRA, 0xD7)]).wait(ADCSRA, 4)).save(&[ADCL, ADCH])
    };
    let mut rig = Rig::new(&convert(convert(convert(Code::default(), 0x42), 0xC2), 0x62));
    rig.mcu.set_analog(rig.now, &volts(2, 1.0));
    rig.run_to(8000);
    let results = [(1024.0 / 5.0) as u16, (1024.0 / 1.1) as u16, 204 << 6];
    assert_eq!(rig.saved(6), results.map(u16::to_le_bytes).concat());
    // Each also waits for the next edge of the converter's clock.
    let marks = rig.edges(Pin::b(0));
    assert_eq!((marks[0] / 128, marks[1] / 128 - marks[0] / 128), (25 + 1, 13 + 1));
}

#[test]
fn a_free_running_converter_interrupts_every_13_clocks() {
    let code = Code::with_handler(21, &[COUNT, RETI]).set(&[(ADCSRA, 0xEF)]).then(&[SEI]);
    assert_eq!(Rig::after(&code, 128 * (26 + 13 * 9 + 5)).mcu.data()[20], 10);
}

#[test]
fn the_comparator_interrupts_when_its_inputs_cross() {
    let mut rig =
        Rig::new(&Code::with_handler(23, &[COUNT, RETI]).set(&[(ACSR, 0x10), (ACSR, 0x0B)]).then(&[SEI]));
    for (step, positive) in (1..).zip([1.9, 2.1, 1.9, 2.1, 2.2]) {
        let mut analog = volts(7, 2.0);
        analog.pins[6] = Some(positive);
        rig.mcu.set_analog(rig.now, &analog);
        rig.run_to(100 * step);
    }
    assert_eq!(rig.mcu.data()[20], 2);
}

#[test]
fn an_eeprom_write_needs_its_timed_sequence_takes_3_4_ms_and_outlasts_the_power() {
    let late = Code::default().set(&[(EEARL, 7), (EEDR, 0x42), (EECR, 4)]).then(&[NOP; 2]).set(&[(EECR, 2)]);
    assert_eq!(Rig::after(&late, 100).mcu.eeprom()[7], 0xFF);
    let code =
        Code::with_handler(22, &[COUNT, HALT]).set(&[(EEARL, 7), (EEDR, 0x42), (EECR, 4), (EECR, 0x0A)]);
    let mut rig = Rig::after(&code.then(&[SEI]), 54_400);
    assert_eq!(rig.mcu.data()[20], 0);
    rig.run_to(54_430);
    assert_eq!(rig.mcu.data()[20], 1);
    rig.mcu.power_cycle(rig.now);
    assert_eq!(rig.mcu.eeprom()[7], 0x42);
}

#[test]
fn the_boot_section_rewrites_a_page_of_flash_and_a_snapshot_keeps_it() {
    const CALL_BOOT: [u16; 2] = [0x940E, 0x3F00];
    let spm = |code: Code, command| code.then(&[ldi(17, command)]).then(&CALL_BOOT).delay(17_000);
    let code = Code::default().set(&[(0, 0xAB), (30, 0), (31, 0x20)]);
    let mut code = spm(spm(spm(code, 1), 3), 5).then(&[LPM]).save(&[0]).then(&[HALT]);
    code.words.resize(0x3F00, NOP);
    // out SPMCSR, r17; spm; clr r0
    let code = code.then(&[0xBF17, SPM, 0x2400, RET]);
    let mut copy = Rig::after(&code, 150_000);
    copy.mcu = postcard::from_bytes(&copy.state()).unwrap();
    copy.run_to(250_000);
    assert_eq!(copy.saved(1), [0xAB]);
}

#[test]
fn the_watchdog_resets_the_chip_unless_it_is_fed() {
    let code = Code::default().then(&[COUNT]).save(&[MCUSR]).set(&[(WDTCSR, 0x18), (WDTCSR, 0x09)]);
    let rig = Rig::after(&code, 100 * MILLISECOND);
    assert_eq!((rig.mcu.data()[20], rig.saved(1)), (1 + 100 / 32, &[0x09][..]));
    // wdr; rjmp .-4
    assert_eq!(Rig::after(&code.then(&[0x95A8, 0xCFFE]), 100 * MILLISECOND).mcu.data()[20], 1);
}

#[test]
fn power_down_stops_the_timers_and_the_watchdog_wakes_it_after_16k_cycles_of_start_up() {
    let code =
        Code::with_handler(6, &[RETI]).set(&[(TCCR1B, 1), (WDTCSR, 0x40), (SMCR, 5)]).then(&[SEI, SLEEP]);
    let rig = Rig::after(&mark(code).save(&[TCNT1L, TCNT1H]), 20 * MILLISECOND);
    assert_eq!(rig.edges(Pin::b(0))[0] / 100, (16 * MILLISECOND + 16_384) / 100 + 1);
    assert!(rig.saved(2)[0] < 40 && rig.saved(2)[1] == 0);
}

#[test]
fn the_clock_prescaler_slows_the_program() {
    let code = mark(mark(Code::default().set(&[(CLKPR, 0x80), (CLKPR, 3)])).delay(100));
    let marks = Rig::after(&code, 5000).edges(Pin::b(0));
    assert_eq!(marks[1] - marks[0], 8 * (401 + 3));
}

#[test]
fn a_brown_out_releases_the_pins_and_restarts_the_program() {
    let mut rig = Rig::after(&Code::default().save(&[MCUSR]).set(&[(PORTB, 1), (DDRB, 1)]), 100);
    rig.mcu.hold_in_reset(rig.now, true, false);
    rig.run_to(200);
    rig.mcu.hold_in_reset(rig.now, false, false);
    rig.run_to(300);
    assert_eq!((rig.edges(Pin::b(0)), rig.saved(1)), (vec![7, 100, 207], &[0x05][..]));
}
