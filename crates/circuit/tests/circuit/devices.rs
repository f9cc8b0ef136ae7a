use twinstep_base::math::{exp, ln, pow};

use crate::bench::{Bench, THERMAL_VOLTS, near};

#[test]
fn a_diode_drops_n_vt_ln_of_i_over_is_plus_its_resistance() {
    let bench = Bench::new("I1 0 a 10m | D1 a 0 D | .model D D(IS=1n N=1.7 RS=2)");
    near(bench.v("a"), 1.7 * THERMAL_VOLTS * ln(1e7) + 0.02, 1e-5);
    near(bench.i("D1"), 0.01, 1e-7);
}

#[test]
fn a_warm_diodes_saturation_current_follows_the_band_gap() {
    let bench = Bench::new("I1 0 a 1m | D1 a 0 D | .model D D(IS=1e-14) | .temp 100");
    let ratio = 373.15 / 300.15;
    let saturation = 1e-14 * pow(ratio, 3.0) * exp((ratio - 1.0) * 1.11 / (THERMAL_VOLTS * ratio));
    near(bench.v("a"), THERMAL_VOLTS * ratio * ln(1e-3 / saturation), 1e-5);
}

#[test]
fn a_zener_passes_ibv_at_bv() {
    near(Bench::new("I1 0 k 5m | D1 0 k Z | .model Z D(BV=5.1 IBV=5m)").v("k"), 5.1, 1e-4);
}

#[test]
fn a_junction_in_reverse_has_the_depletion_capacitance() {
    let mut bench =
        Bench::new("V1 k 0 PWL(0 0 1u 10) | D1 0 k D | .model D D(CJO=100p VJ=0.8 M=0.4) | .tran 1n 1u");
    near(bench.at(0.5e-6).i("V1"), -1e7 * 100e-12 / pow(1.0 + 5.0 / 0.8, 0.4), 2e-6);
}

#[test]
fn a_diode_recovers_in_tt_ln_of_one_plus_if_over_ir() {
    let mut bench = Bench::new(
        "V1 a 0 PULSE(100 -100 1u 1n) | R1 a b 10k | D1 b 0 D | .model D D(TT=1u CJO=1p) | .tran 1n 3u",
    );
    let storage = 1e-6 * ln(1.0 + 99.3 / 100.7);
    assert!(bench.at(1e-6 + 0.98 * storage).v("b") > 0.5);
    assert!(bench.at(1e-6 + 1.03 * storage).v("b") < 0.0);
}

#[test]
fn a_transistor_of_either_kind_has_beta_and_the_early_effect() {
    for (kind, sign) in [("NPN", 1.0), ("PNP", -1.0)] {
        let cards = format!(
            "I1 0 b {} | V1 c 0 {} | Q1 c b 0 Q | .model Q {kind}(BF=150 VAF=50)",
            1e-5 * sign,
            10.0 * sign
        );
        let bench = Bench::new(&cards);
        near(sign * bench.i("Q1"), 1.5e-3 * (1.0 + (10.0 - sign * bench.v("b")) / 50.0), 1e-7);
    }
}

#[test]
fn a_mosfet_follows_the_square_law_in_each_region_and_either_way_round() {
    let drain = |vg: f64, vd: f64, ends: &str| {
        let model = ".model N NMOS(VTO=1 KP=1m LAMBDA=0.02)";
        -Bench::new(&format!("Vg g 0 {vg} | Vd d 0 {vd} | M1 {ends} 0 N W=20u L=10u | {model}")).i("Vd")
    };
    for ends in ["d g 0", "0 g d"] {
        near(drain(0.5, 5.0, ends), 0.0, 1e-10);
        near(drain(3.0, 5.0, ends), 1e-3 * 4.0 * 1.1, 1e-9);
        near(drain(3.0, 1.0, ends), 2e-3 * 1.5 * 1.02, 1e-9);
    }
}

#[test]
fn the_body_effect_raises_the_threshold() {
    let bench = Bench::new(
        "Vg g 0 3 | Vd d 0 5 | Vb b 0 -2 | M1 d g 0 b N | .model N NMOS(VTO=1 KP=1m GAMMA=0.5 PHI=0.6)",
    );
    let overdrive = 2.0 - 0.5 * (2.6f64.sqrt() - 0.6f64.sqrt());
    near(bench.i("M1"), 0.5e-3 * overdrive * overdrive, 1e-9);
}

#[test]
fn a_saturated_gate_has_two_thirds_of_the_oxides_capacitance() {
    let mut bench = Bench::new(
        "Vg g 0 PWL(0 2 1u 3) | Vd d 0 9 | M1 d g 0 0 N W=1m L=10u | .model N NMOS(VTO=1 TOX=50n)",
    );
    near(bench.at(0.5e-6).i("Vg"), -1e6 * 2.0 / 3.0 * 3.9 * 8.854e-12 / 50e-9 * 1e-8, 1e-8);
}

#[test]
fn a_switch_with_hysteresis_relaxes_with_period_rc_ln_of_the_ratio() {
    let mut bench = Bench::new(
        "V1 in 0 10 | R1 in c 10k | C1 c 0 100n IC=3 | S1 c 0 c 0 S | .model S SW(VT=5 VH=2 RON=0.01) | .tran 1u 10m uic",
    );
    let period = 1e-3 * ln(7.0 / 3.0);
    near(bench.at(9.99 * period).v("c"), 7.0, 0.05);
    near(bench.at(10.01 * period).v("c"), 3.0, 0.1);
}

#[test]
fn nodeset_chooses_the_state_of_a_latch() {
    for (a, b) in [(5.0, 0.0), (0.0, 5.0)] {
        let bench = Bench::new(&format!(
            "V1 s 0 5 | R1 s a 10k | R2 s b 10k | M1 a b 0 0 N | M2 b a 0 0 N | .model N NMOS(VTO=1 KP=10m) | .nodeset v(a)={a} v(b)={b}"
        ));
        near(bench.v("a"), a, 0.05);
    }
}

#[test]
fn a_long_chain_of_inverters_finds_its_operating_point() {
    let stages: Vec<_> =
        (0..200).map(|n| format!("Mp{n} n{} n{n} s s P | Mn{n} n{} n{n} 0 0 N", n + 1, n + 1)).collect();
    let bench = Bench::new(&format!(
        "V1 s 0 5 | V2 n0 0 1 | {} | .model N NMOS(VTO=1) | .model P PMOS(VTO=-1)",
        stages.join(" | ")
    ));
    near(bench.v("n199"), 5.0, 1e-3);
    near(bench.v("n200"), 0.0, 1e-3);
}

#[test]
fn behavioural_sources_follow_their_formulas() {
    let mut bench = Bench::new(
        "V1 a 0 PWL(0 0 1 2) | R1 a 0 2 | B1 b 0 V=v(a)**2 + time - i(V1) | E1 c 0 TABLE {v(a)} = (0,0) (0.5,5) (3,0) \
         | G1 0 d POLY(2) a 0 b 0 1 0 0 0 3 | Rd d 0 1 | B2 e 0 I=1e-12*exp(v(e)/0.03) | I1 0 e 1m",
    );
    bench.at(0.5);
    for (net, volts) in [("b", 2.0), ("c", 4.0), ("d", 7.0), ("e", 0.03 * ln(1e9))] {
        near(bench.v(net), volts, 2e-3);
    }
}
