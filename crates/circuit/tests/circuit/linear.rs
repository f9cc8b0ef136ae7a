use std::f64::consts::TAU;

use twinstep_base::math::{cos, exp, sin};

use crate::bench::{Bench, near};

#[test]
fn a_capacitor_charges_as_one_minus_e_to_the_minus_t_over_rc() {
    let mut bench = Bench::new("V1 in 0 PULSE(0 5 1m) | R1 in out 1k | C1 out 0 1u");
    for step in 1..200 {
        let t = f64::from(step) * 3.7e-5;
        bench.at(1e-3 + t);
        near(bench.v("out"), 5.0 * (1.0 - exp(-t / 1e-3)), 5e-3);
        near(bench.i("C1"), 5e-3 * exp(-t / 1e-3), 5e-5);
        near(bench.i("V1"), -bench.i("R1"), 1e-12);
    }
}

#[test]
fn a_tank_circuit_keeps_its_phase_and_decay_for_twenty_cycles() {
    let mut bench = Bench::new("C1 top 0 1u IC=1 | L1 top mid 1m | R1 mid 0 0.2 | .tran 2u 4m uic");
    let (decay, omega) = (100.0, (1e9f64 - 1e4).sqrt());
    for step in 0..400 {
        let t = f64::from(step) * 1e-5;
        near(bench.at(t).v("top"), exp(-decay * t) * (cos(omega * t) + decay / omega * sin(omega * t)), 0.03);
    }
}

#[test]
fn a_transformer_steps_voltage_by_k_times_the_root_of_the_inductances() {
    let mut bench =
        Bench::new("V1 a 0 SIN(0 10 1k) | R1 a p 1m | L1 p 0 1 | L2 s 0 4 | K1 L1 L2 0.9 | R2 s 0 1G");
    near(bench.at(2.25e-3).v("s"), 10.0 * 0.9 * 2.0, 0.02);
}

#[test]
fn the_four_controlled_sources_have_spices_signs() {
    let bench = Bench::new(
        "V1 a 0 2 | Vs a b 0 | R1 b 0 1k | E1 e 0 a 0 3 | G1 0 g a 0 1m | Rg g 0 1k | F1 0 f Vs 2 | Rf f 0 1k | H1 h 0 Vs 500",
    );
    for (net, volts) in [("e", 6.0), ("g", 2.0), ("f", 4.0), ("h", 1.0)] {
        near(bench.v(net), volts, 1e-9);
    }
}

#[test]
fn waveforms_follow_their_definitions() {
    let mut bench = Bench::new(
        "V1 p 0 PULSE(1 3 1m 1m 2m 1m 10m 2) | V2 s 0 SIN(1 2 100 2m 50 90) | V3 w 0 PWL(0 0 2m 4 4m 0) r=0 | V4 e 0 EXP(0 1 1m 1m 1 1)",
    );
    near(bench.v("s"), 3.0, 1e-12);
    near(bench.at(1.5e-3).v("p"), 2.0, 1e-9);
    near(bench.at(3e-3).v("e"), 1.0 - exp(-2.0), 1e-3);
    near(bench.at(7e-3).v("s"), 1.0 + 2.0 * exp(-0.25) * cos(TAU * 0.5), 1e-3);
    near(bench.at(14e-3).v("p"), 2.0, 1e-9);
    near(bench.at(22.5e-3).v("p"), 1.0, 1e-9);
    near(bench.v("w"), 3.0, 1e-9);
}

#[test]
fn a_chopped_coil_carries_the_duty_times_the_full_current() {
    let mut bench = Bench::new("V1 a 0 PULSE(0 10 0 1n 1n 14.999u 50u) | R1 a b 2 | L1 b 0 10m");
    let mean: f64 = (0..50).map(|step| bench.at(0.08 + f64::from(step) * 1e-6).i("L1") / 50.0).sum();
    near(mean, 0.3 * 5.0, 1e-4);
}

#[test]
fn two_capacitors_share_their_charge_when_joined() {
    let mut bench = Bench::new("C1 a 0 1u IC=9 | C2 a 0 2u IC=0 | R1 a 0 1T | .tran 1u 1m uic");
    near(bench.v("a"), 3.0, 1e-6);
    near(bench.at(1e-3).v("a"), 3.0, 1e-6);
}

#[test]
fn ic_holds_a_net_for_the_operating_point_and_then_lets_go() {
    let mut bench = Bench::new("V1 in 0 5 | R1 in out 1k | C1 out 0 1u | .ic v(out)=1");
    near(bench.v("out"), 1.0, 1e-6);
    near(bench.at(1e-3).v("out"), 5.0 - 4.0 * exp(-1.0), 5e-3);
}

#[test]
fn a_circuit_at_rest_takes_next_to_no_steps() {
    let mut bench = Bench::new("V1 in 0 5 | R1 in a 1k | D1 a 0 D | C1 a 0 1u | .model D D");
    (1..=100_000).for_each(|tick| _ = bench.at(f64::from(tick) * 1e-3));
    assert!(bench.scratch.work.steps < 20, "{:?}", bench.scratch.work);
}
