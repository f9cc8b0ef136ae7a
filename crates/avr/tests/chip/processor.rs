use twinstep_avr::Pin;
use twinstep_avr::registers::*;
use twinstep_base::Random;

use crate::assembler::*;
use crate::rig::{Rig, cycles};

#[test]
fn the_flags_of_every_addition_and_subtraction_follow_the_manuals_formulas() {
    // adc r17, r18 and sbc r17, r18
    for (opcode, sign) in [(0x1F12, 1), (0x0B12, -1)] {
        for (a, carry) in (0..=255u8).flat_map(|a| [(a, 0), (a, 1)]) {
            let case = |code: Code, b| {
                code.set(&[(SREG, 2 | carry)]).then(&[ldi(17, a), ldi(18, b), opcode]).save(&[SREG])
            };
            let rig = Rig::after(&(0..=255).fold(Code::default(), case), 3000);
            for (b, &sreg) in (0..=255u8).zip(rig.saved(256)) {
                let total = |a: i32, b: i32| a + sign * (b + i32::from(carry));
                let (unsigned, signed) =
                    (total(a.into(), b.into()), total((a as i8).into(), (b as i8).into()));
                let flags = [
                    !(0..256).contains(&unsigned),
                    unsigned as u8 == 0,
                    unsigned & 0x80 != 0,
                    !(-128..128).contains(&signed),
                    signed < 0,
                    !(0..16).contains(&total((a & 15).into(), (b & 15).into())),
                ];
                assert_eq!(
                    sreg,
                    (0..6).map(|bit| u8::from(flags[bit]) << bit).sum::<u8>(),
                    "{a} {sign} {b} {carry}"
                );
            }
        }
    }
}

#[test]
fn an_interrupt_is_served_in_four_cycles_and_one_instruction_runs_between_two() {
    // sbi PINB, 0
    let code = Code::with_handler(1, &[0x9A18, RETI]).set(&[(EIMSK, 1)]).then(&[SEI]).then(&[NOP; 50]);
    let mut rig = Rig::new(&code);
    rig.set_at(0, Pin::d(2), true);
    rig.set_at(20, Pin::d(2), false);
    rig.run_to(50);
    let (response, sbi, reti, nop) = (4, 2, 4, 1);
    let first = 20 + response + sbi;
    assert_eq!(rig.edges(Pin::b(0))[..2], [first, first + reti + nop + response + sbi]);
}

#[test]
fn a_pin_change_interrupt_sees_only_the_pins_in_its_mask() {
    let mut rig =
        Rig::new(&Code::with_handler(4, &[COUNT, RETI]).set(&[(PCMSK1, 2), (PCICR, 2)]).then(&[SEI]));
    for (cycle, bit, level) in [(100, 1, true), (200, 0, true), (300, 1, false)] {
        rig.set_at(cycle, Pin::c(bit), level);
    }
    rig.run_to(400);
    assert_eq!(rig.mcu.data()[20], 2);
}

#[test]
fn a_written_pin_reads_back_only_after_the_synchronisers_cycle() {
    // out PORTB, r16; in r20, PINB; in r21, PINB
    let rig = Rig::after(&Code::default().then(&[ldi(16, 5), 0xB905, 0xB143, 0xB153]), 10);
    assert_eq!(rig.mcu.data()[20..22], [0, 5]);
}

#[test]
fn a_crash_names_its_cause_and_address() {
    for (words, expected) in [
        (&[NOP, 0x9404][..], "illegal opcode 0x9404, at address 0x0002"),
        (&[0xC100], "erased flash, at address 0x0202"),
        (&[NOP, 0xDFFF], "into the registers, at address 0x0002"),
        (&[RET], "underflowed"),
        (&[0x9300, 0x0900], "wrote to address 0x0900"),
    ] {
        let fault = Rig::new(&Code::default().then(words)).try_run_to(10_000).unwrap_err();
        assert!(fault.message.contains(expected), "{fault}");
    }
}

/// Counts down, polls and idles, under a timer interrupt that reads the status register.
fn waiting_program(random: &mut Random) -> Code {
    let mut byte = || (random.uniform() * 256.0) as u8;
    // in r2, SREG; add r3, r2; out SREG, r2
    let code = Code::with_handler(16, &[0xB62F, 0x0C32, 0xBE2F, RETI]);
    code.set(&[(TCCR0B, 2 + byte() % 2), (TIMSK0, 1), (TCCR2B, 4)])
        .then(&[SEI])
        .delay(u16::from(byte()) * 9 + 1)
        // dec r17; brne
        .then(&[ldi(17, byte()), 0x951A, 0xF7F1])
        // subi r17, 1; sbci r18, 0; sbci r19, 0; brne
        .then(&[ldi(17, byte()), ldi(18, 1 + byte() % 9), ldi(19, 0), 0x5011, 0x4020, 0x4030, 0xF7E1])
        .wait(TIFR2, 0)
        .save(&[TCNT2, TCNT0])
}

#[test]
fn skipping_waits_and_restoring_snapshots_change_no_bit() {
    let mut random = Random::new(1, "waits");
    for _ in 0..50 {
        let code = waiting_program(&mut random);
        let (mut skipping, mut plodding) = (Rig::new(&code), Rig::new(&code));
        plodding.mcu.never_skip(&plodding.firmware);
        let mut cycle = 0;
        while cycle < 60_000 {
            cycle += (random.uniform() * 5000.0) as u64;
            skipping.run_to(cycle);
            plodding.run_to(cycle);
            assert!(skipping.state() == plodding.state(), "at cycle {cycle}");
            skipping.mcu = postcard::from_bytes(&plodding.state()).unwrap();
        }
    }
}

#[test]
fn an_output_does_the_same_whether_it_is_wired_or_takes_the_short_way() {
    let mut random = Random::new(1, "pins");
    let mut below = |bound: usize| (random.uniform() * bound as f64) as usize;
    let settings = [TCCR1A, TCCR1B, TCCR0A, TCCR0B, TIFR1, EIFR, EICRA, PCIFR, PCMSK0, PCMSK2];
    for _ in 0..300 {
        let mut code = Code::default().set(&[(DDRB, 0xFF), (DDRC, 0xFF), (DDRD, 0xFF)]);
        for _ in 0..100 {
            let address = if below(8) == 0 {
                settings[below(settings.len())]
            } else {
                [PINB, PORTB][below(2)] + 3 * below(3)
            };
            code = code
                .set(&[(address, below(256) as u8)])
                .save(&[[ICR1L, TCNT0, EIFR, PCIFR, TIFR1, PINB][below(6)]]);
        }
        let (open, mut wired) = (Rig::after(&code, 720), Rig::wired(&code, 0xFF_FF_FF));
        wired.run_to(720);
        assert_eq!(open.saved(100), wired.saved(100));
    }
}

#[test]
fn a_chip_that_ran_ahead_goes_back_for_an_input_that_changed_meanwhile() {
    let code = Code::default().set(&[(TCCR1B, 1)]).wait(PIND, 4).save(&[TCNT1L, TCNT1H]);
    let [mut ahead, mut in_step] = [(); 2].map(|()| Rig::wired(&code, Pin::d(4).mask()));
    assert_eq!(ahead.mcu.run_ahead(&ahead.firmware, ahead.now, cycles(16_000)), Ok(cycles(16_000)));
    ahead.now = cycles(5000);
    for rig in [&mut ahead, &mut in_step] {
        rig.set_at(5000, Pin::d(4), true);
        rig.run_to(16_000);
    }
    assert_eq!(ahead.saved(2), in_step.saved(2));
    assert!((5000..5010).contains(&u16::from_le_bytes([ahead.saved(2)[0], ahead.saved(2)[1]])));
}

#[test]
fn no_use_of_the_peripherals_makes_the_chip_panic_or_hang() {
    let mut random = Random::new(1, "registers");
    let mut below = |bound: usize| (random.uniform() * bound as f64) as usize;
    for _ in 0..1500 {
        let mut code = Code::default();
        for _ in 0..150 {
            let address = PINB + below(UDR0 + 1 - PINB);
            code = match below(8) {
                _ if matches!(address, SPL..=SREG | ASSR) => code,
                _ if address == UCSR0C => code.set(&[(address, [0, 0xC0][below(2)] | below(64) as u8)]),
                0 => code.save(&[address]),
                1 => code.delay(1 + below(60) as u16),
                _ => code.set(&[(address, below(256) as u8)]),
            };
        }
        let mut rig = Rig::wired(&code.then(&[SLEEP]), below(1 << 24) as u32);
        for step in 1..40 {
            rig.set_at(100 * step, Pin::b(below(24) as u8), below(2) == 0);
        }
        assert!(rig.changes.is_sorted_by_key(|change| change.time));
    }
}
