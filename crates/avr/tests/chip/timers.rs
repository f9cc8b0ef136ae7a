//! Expected values are the datasheet's formulas.

use twinstep_avr::Pin;
use twinstep_avr::registers::*;

use crate::assembler::*;
use crate::rig::Rig;

fn timer1(mode: u8, output_mode: u8, [capture, a, b]: [u16; 3]) -> Rig {
    let wide = |low, value: u16| [(low + 1, (value >> 8) as u8), (low, value as u8)];
    let code = Code::default()
        .set(&[(DDRB, 0x06), (TCCR1A, output_mode << 4 | mode & 3), (TCCR1B, mode >> 2 << 3)])
        .set(&[wide(ICR1L, capture), wide(OCR1AL, a), wide(OCR1BL, b)].concat())
        .set(&[(TCCR1B, mode >> 2 << 3 | 1)]);
    Rig::after(&code, 600_000)
}

#[test]
fn every_pwm_mode_of_timer_1_has_the_datasheets_period_and_width() {
    let (capture, a, b) = (999, 499, 100);
    let fast =
        [(5, 255), (6, 511), (7, 1023), (14, capture), (15, a)].map(|(mode, top)| (mode, (b + 1, top + 1)));
    let dual = [(1, 255), (2, 511), (3, 1023), (8, capture), (9, a), (10, capture), (11, a)]
        .map(|(mode, top)| (mode, (2 * b, 2 * top)));
    for (mode, (high, period)) in fast.into_iter().chain(dual) {
        let pulse = |output_mode| timer1(mode, output_mode, [capture, a, b]).pulse(Pin::b(2));
        assert_eq!(pulse(2), (high.into(), period.into()), "mode {mode}");
        assert_eq!(pulse(3), ((period - high).into(), period.into()), "mode {mode}, inverted");
    }
}

#[test]
fn a_toggled_output_has_half_the_frequency_of_its_timer() {
    for (mode, half) in [(0, 65_536), (4, 500), (12, 1000), (15, 500), (9, 998)] {
        assert_eq!(timer1(mode, 4, [999, 499, 0]).pulse(Pin::b(1)), (half, 2 * half), "mode {mode}");
    }
}

#[test]
fn extreme_compare_values_give_steady_levels_or_a_spike() {
    assert_eq!(timer1(5, 2, [0, 0, 0]).pulse(Pin::b(2)), (1, 256));
    assert_eq!(timer1(5, 2, [0, 0, 255]).edges(Pin::b(2)).len(), 1);
    assert_eq!(timer1(1, 2, [0, 0, 255]).edges(Pin::b(2)).len(), 1);
    assert_eq!(timer1(1, 2, [0, 0, 0]).edges(Pin::b(2)).len(), 0);
}

#[test]
fn the_narrow_timers_divide_by_their_own_prescalers() {
    let timer0 = (TCCR0A, Pin::d(5), &[1, 8, 64, 256, 1024][..]);
    for (control, pin, prescalers) in [timer0, (TCCR2A, Pin::d(3), &[1, 8, 32, 64, 128, 256, 1024])] {
        for (select, n) in (1..).zip(prescalers) {
            for (mode, high, period) in [(3, 41, 256), (1, 80, 510), (7, 41, 100), (5, 80, 198)] {
                let settings = [
                    (control + 3, 99),
                    (control + 4, 40),
                    (control, 0x20 | mode & 3),
                    (control + 1, mode >> 2 << 3 | select),
                ];
                let rig = Rig::after(&Code::default().set(&[(DDRD, 0x28)]).set(&settings), 2500 * n);
                assert_eq!(rig.pulse(pin), (high * n, period * n), "mode {mode} / {n}");
            }
        }
    }
}

#[test]
fn a_counter_left_alone_for_long_still_reads_true() {
    let code = Code::default().set(&[(OCR0A, 6), (TCCR0A, 2), (TCCR0B, 1)]).delay(50_000).save(&[TCNT0]);
    // The delay, then the first cycle of the load.
    assert_eq!(Rig::after(&code, 300_000).saved(1), [((200_001 + 1) % 7) as u8]);
}

#[test]
fn input_capture_stamps_an_edge_and_the_noise_canceller_delays_it_by_four_cycles() {
    for (canceller, delay) in [(0, 0), (0x80, 4)] {
        let code = Code::default().set(&[(TCCR1B, canceller | 0x41)]).wait(TIFR1, 5).save(&[ICR1L, ICR1H]);
        let mut rig = Rig::new(&code);
        rig.set_at(1003, Pin::b(0), true);
        rig.run_to(2000);
        assert_eq!(rig.saved(2), (1000u16 + delay).to_le_bytes());
    }
}

#[test]
fn an_external_clock_counts_edges() {
    let mut rig = Rig::new(&Code::default().set(&[(TCCR0B, 7)]).delay(500).save(&[TCNT0]));
    (1..=14).for_each(|n| rig.set_at(100 * n, Pin::d(4), n % 2 == 1));
    rig.run_to(3000);
    assert_eq!(rig.saved(1), [7]);
}
