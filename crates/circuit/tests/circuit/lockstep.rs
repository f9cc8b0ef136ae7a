//! Changing and reading a circuit while it runs.

use twinstep_base::math::{exp, ln};
use twinstep_base::{StateHash, Time};
use twinstep_circuit::{Builder, Label, Net, Scratch, Waveform};

use crate::bench::{Bench, near};

const OSCILLATOR: &str = "V1 s 0 5 | R1 s c1 1k | R2 s c2 1k | R3 s b1 47k | R4 s b2 33k | C1 c1 b2 10n IC=3 | C2 c2 b1 10n \
    | Q1 c1 b1 0 Q | Q2 c2 b2 0 Q | .model Q NPN(BF=200 CJE=20p CJC=8p TR=50n) | .tran 1u 3m uic";

#[test]
fn looking_more_often_changes_no_bit() {
    let (mut seldom, mut often) = (Bench::new(OSCILLATOR), Bench::new(OSCILLATOR));
    (1..=3000).for_each(|step| _ = often.at(f64::from(step) * 1e-6).v("c1"));
    assert_eq!(StateHash::of(&seldom.at(3e-3).state), StateHash::of(&often.state));
}

#[test]
fn a_restored_state_goes_on_with_the_same_bits_in_a_used_or_a_fresh_scratch() {
    let mut bench = Bench::new(OSCILLATOR);
    let saved = postcard::to_stdvec(&bench.at(1.234e-3).state).unwrap();
    let expected = StateHash::of(&bench.at(3e-3).state);
    for is_fresh in [false, true] {
        bench.state = postcard::from_bytes(&saved).unwrap();
        if is_fresh {
            bench.scratch = Scratch::new(&bench.model)
        } else {
            bench.scratch.distrust()
        }
        assert_eq!(StateHash::of(&bench.at(3e-3).state), expected);
    }
}

#[test]
fn a_comparator_stops_the_clock_at_rc_ln_2_and_a_meter_has_the_charge() {
    let (mut builder, label) = (Builder::default(), Label::default());
    let nets = [builder.net("out"), Net::GROUND];
    builder.capacitor(&label, nets, 1e-6, None);
    let (port, comparator) = (builder.port(&label, nets), builder.comparator(nets, 1.0, 2.5));
    let meter = builder.meter(port.current().reversed());
    let mut bench = Bench::of(builder).unwrap().started();
    bench.at(0.0123).state.set_port(port, 1e-3, -5e-3);
    assert!(bench.solver(|solver| solver.advance(Time::NEVER)).unwrap() && bench.state.is_high(comparator));
    near(bench.state.now().seconds() - 0.0123, 1e-3 * ln(2.0), 1e-6);
    near(bench.state.take_reading(&bench.model, meter).integral, 2.5e-6, 2e-9);
}

#[test]
fn a_meter_counts_all_the_charge_of_a_transient_that_is_over_in_microseconds() {
    let (mut builder, label) = (Builder::default(), Label::default());
    let nets = [builder.net("out"), Net::GROUND];
    builder.capacitor(&label, nets, 1e-6, None);
    let port = builder.port(&label, nets);
    let meter = builder.meter(port.current().reversed());
    let mut bench = Bench::of(builder).unwrap().started();
    bench.state.set_port(port, 0.2, -1.0);
    bench.at(1e-3);
    near(bench.state.take_reading(&bench.model, meter).integral, 5e-6, 1e-11);
}

#[test]
fn a_winding_responds_through_the_whole_loop_and_not_at_all_when_open() {
    let (mut builder, label) = (Builder::default(), Label::default());
    let nets = [builder.net("a"), Net::GROUND];
    let (winding, load) = (builder.winding(&label, nets, 2.0, 5e-3), builder.port(&label, nets));
    let mut bench = Bench::of(builder).unwrap().started();
    let response = |bench: &mut Bench, seconds| {
        bench.at(seconds);
        bench.state.take_response(&bench.model, winding)
    };
    near(response(&mut bench, 1e-3).current, 0.0, 1e-9);
    bench.state.set_port(load, 1.0 / 3.0, 0.0);
    let response = response(&mut bench, 2e-3);
    near(response.current, (1.0 - exp(-1.0)) / 5.0, 3e-3);
    near(response.charge, 1e-3 * exp(-1.0) / 5.0, 6e-6);
}

#[test]
fn a_freewheeling_current_dies_through_its_diode_and_stays_dead() {
    let (mut builder, label) = (Builder::default(), Label::default());
    let (supply, coil) = (builder.net("supply"), builder.net("coil"));
    builder.voltage_source(&label, [supply, Net::GROUND], Waveform::Constant(11.0));
    let valve = builder.valve(&label, [supply, coil], 1.0, 1e-3);
    builder.ideal_diode(&label, [Net::GROUND, coil], 0.5, 1e-3);
    let winding = builder.winding(&label, [coil, Net::GROUND], 10.0, 0.01);
    let mut bench = Bench::of(builder).unwrap();
    bench.state.set_valve(valve, true);
    let mut bench = bench.started();
    near(bench.read(winding.current()), 1.0, 1e-3);
    bench.state.set_valve(valve, false);
    near(bench.at(1e-3).read(winding.current()), 1.05 * exp(-1.0) - 0.05, 1e-3);
    near(bench.at(1e-3 * ln(21.0) + 2e-5).read(winding.current()), 0.0, 1e-8);
    near(bench.v("coil"), 0.0, 1e-3);
}
