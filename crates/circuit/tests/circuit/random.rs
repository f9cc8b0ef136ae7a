//! Seeded fuzzing. `PROPTEST_CASES` makes it longer, and `PROPTEST_RNG_SEED` takes it elsewhere.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use twinstep_base::Time;

use crate::bench::{Bench, titled};

const MODELS: &str = ".model D D(IS=1n RS=0.1 CJO=10p TT=5n BV=20) | .model I D | .model QN NPN(VAF=80 IKF=0.1 RB=10 CJE=10p TF=1n) \
    | .model QP PNP(CJC=5p) | .model N NMOS(VTO=1 KP=10m GAMMA=0.3) | .model P PMOS(VTO=-1 KP=5m TOX=50n) | .model S SW(VT=2 VH=0.5)";

const WORDS: &[&str] = &[
    "\n", "\n", "\n", "\n+", " ", "R1", "C1", "L1", "L2", "K1", "V1", "I1", "E1", "F1", "G1", "H1", "B1",
    "S1", "W1", "D1", "Q1", "M1", "X1", "a", "b", "0", "1", "-1", "1e308", "1e-308", "4k7", "10µ", "(", ")",
    "{", "}", "'", "\"", "=", ",", "*", "**", "?", ":", "-(", ";", "$", "é", "\r", "\0", ".model", ".subckt",
    ".ends", ".param", ".func", ".include", ".lib", ".endl", ".ic", ".tran", ".temp", ".options", ".control",
    ".endc", ".end", ".global", "uic", "pulse", "sin", "pwl", "exp", "poly", "table", "value", "v", "i", "r",
    "d", "npn", "nmos", "sw", "level", "is", "m", "ic", "params:", "time", "a.cir", "dc", "ac",
];

const SAMPLE: &str = "V1 a 0 PULSE ( 0 5 1u 1u 1u 5u 20u ) \n V2 b 0 PWL ( 0 0 1m 1 ) r = 0 \n X1 a c s k = { 2 * x } \n .param x = 3 \n \
    .subckt s p q params: k = 1 \n R1 p q { f ( k ) } \n L1 q 0 1m ic = 1 \n L2 q m 1m \n R2 m 0 1 \n K1 L1 L2 0.5 \n .ends \n \
    .func f ( y ) { y + 1 } \n B1 e 0 V = v ( a ) > 1 ? time : 2 \n E1 f 0 POLY ( 1 ) a 0 0 1 2 \n G1 0 c TABLE { v ( a ) } = ( 0 , 0 ) ( 1 , 1m ) \n \
    Q1 c b 0 q \n .model q npn ( is = 1f ) \n M1 c b 0 0 n w = 1u \n .model n nmos ( tox = 1n ) \n .ic v ( c ) = 1 \n .tran 1u 1m";

fn seeded() -> ProptestConfig {
    let usual = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    ProptestConfig {
        rng_seed: if usual.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { usual.rng_seed },
        ..usual
    }
}

/// Loads it and takes its first steps. Only a panic or a hang is wrong.
fn survive(text: &str) {
    if let Ok(mut bench) = Bench::load(&[("a.cir", text)]) {
        let steps = |solver: &mut twinstep_circuit::Solver| {
            solver.start()?;
            (0..30).try_for_each(|_| {
                solver.horizon().and_then(|to| solver.advance(to.min(Time::from_millis(1000))).map(drop))
            })
        };
        bench.solver(steps).ok();
    }
}

fn element() -> impl Strategy<Value = String> {
    let kinds = [
        "R A B 1k",
        "R A B 22",
        "C A B 10n",
        "C A B 10u",
        "D A B D",
        "D A B I",
        "Q A B C QN",
        "Q A B C QP",
        "M A B C 0 N",
        "M A B C n1 P",
        "S A B n2 0 S",
        "L A B 1m rser=1",
    ];
    (select(kinds.to_vec()), [0..7, 0..7, 0..7]).prop_map(|(kind, nets)| {
        let net = |at: usize| if nets[at] == 0 { " 0 ".to_owned() } else { format!(" n{} ", nets[at]) };
        kind.replace(" A ", &net(0)).replace(" B ", &net(1)).replace(" C ", &net(2))
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_soup_of_words_panics(words in prop::collection::vec((select(WORDS), any::<bool>()), 0..60)) {
        survive(&words.iter().fold("title\n".to_owned(), |text, (word, spaced)| text + word + if *spaced { " " } else { "" }));
    }

    #[test]
    fn no_damage_to_a_netlist_panics(edits in prop::collection::vec((any::<prop::sample::Index>(), select(WORDS), 0..3), 0..4)) {
        let mut words: Vec<&str> = SAMPLE.split(' ').collect();
        for (at, word, how) in edits {
            let at = at.index(words.len());
            match how {
                0 => words[at] = word,
                1 => words.insert(at, word),
                _ => _ = words.remove(at),
            }
        }
        survive(&format!("title\n{}", words.join(" ")));
    }

    #[test]
    fn any_tangle_of_devices_converges_and_obeys_kirchhoff(elements in prop::collection::vec(element(), 1..14)) {
        let numbered = elements.iter().enumerate().map(|(n, card)| format!("{}{n}{}", &card[..1], &card[1..]));
        let leaks = (1..7).map(|n| format!("Rleak{n} n{n} 0 1Meg"));
        let cards: Vec<_> = numbered.chain(leaks).collect();
        let sources = "Vs s 0 9 | Rs s n1 10 | Vp n2 0 PULSE(0 5 10u 100n 100n 40u 100u) | Vw w 0 SIN(0 6 7k) | Rw w n3 100";
        let text = titled(&format!("{sources} | {} | {MODELS} | .tran 1u 300u", cards.join(" | ")));
        let mut bench = Bench::load(&[("a.cir", &text)]).unwrap();
        let outcome = bench.solver(|solver| solver.start().and_then(|()| solver.advance(Time::from_micros(300))));
        prop_assert!(outcome.is_ok() && bench.scratch.work.steps < 100_000, "{outcome:?} {:?}\n{text}", bench.scratch.work);
        prop_assert!((bench.i("Vs") + bench.i("Rs")).abs() < 1e-6);
    }
}
