//! The two languages of expressions. Damage to a whole file seldom lands in one, so here it always does.

use twinstep_sim::{Model, Options, Simulation, Time};

use crate::damage::for_each_seed;
use crate::damaged_text::mistyped;
use crate::sample::Folder;
use crate::soundness::{assert_explained, assert_handled};

const PROGRAM: &str = "TYPE Mode : (Idle, Busy); Cell : STRUCT full : BOOL; code : WORD; END_STRUCT END_TYPE
VAR_GLOBAL n : INT; mode : Mode; cells : ARRAY[1..3, 0..1] OF Cell; note : STRING := 'ok'; t : TIME; END_VAR
VAR_GLOBAL CONSTANT MOST : DINT := 16#7F; END_VAR
PROGRAM Main VAR pause : TON; END_VAR n := n + 1; pause(IN := TRUE, PT := T#1s); END_PROGRAM";

const CONDITIONS: [&str; 6] = [
    "ABS(ball.y - 1.5E-3) < 2 ** 3 / (n + 1) AND NOT Main.pause.Q",
    "mode = Mode#Idle OR mode <> Mode.Busy XOR cells[2, n MOD 2].code.3",
    "LEN(CONCAT(note, 'a$N')) >= INT#2 AND_THEN MID(note, 1, 2) = 'k'",
    "Main.pause.ET + t < T#1m30s AND TIME_TO_DINT(TIME()) < MOST * 1_000",
    "SEL(box[1].present, v(out), LIMIT(-1, v(out, 0), i(R1))) > -(physics.gravity.x + 1)",
    "(SHL(cells[1, 0].code, 2) AND 2#1010) = REAL_TO_INT(SQRT(ball.speed) * 0.0)",
];

const FORMULAS: [&str; 8] = [
    "B1 out 0 V=min(2, abs(v(a, 0)) ** 1.5) + (time > 5u && !(i(V1) <= 0) ? sin(2 * pi * 1k * time) : -gain)",
    "B1 out 0 I=limit(half(v(out)) / 1meg, -1m, 1m) - if(v(a) != 1 || 0, 1u, 2u) * u(time - 3u)",
    "B1 out 0 V=table(v(a), 0, 0, 1, 2.5, 2, 3) + pwr(v(a), 2) + exp(-v(a)) * ln(2) / sqrt(4k7)",
    "E1 out 0 TABLE {v(a) * gain} = (0, 0) (1, 5) (2, 6)",
    "G1 out 0 POLY(2) (a, 0) (out, 0) 0 1m 2m 1u 0 1u",
    "R2 out a R={1k * (1 + v(a) ^ 2)}",
    "V2 out 0 PWL(0 0 {gain * 1u} 1 10u 'half(3)') r=0 td=1u",
    ".param late={early * 2} early={max(gain, 3) / 2}\nC1 out a {late * 1n} ic=0.5",
];

fn with_condition(folder: &Folder, condition: &str) -> Result<Model, twinstep_sim::LoadError> {
    let scene = serde_json::json!({
        "tasks": [{"name": "Main", "scan_time_ms": 1, "programs": ["main.st"]}],
        "physics": {
            "bodies": [{"id": "ball", "radius": 0.1}],
            "sources": [{"id": "box", "body": {"radius": 0.1, "pos": [1, 0, 0]}}],
        },
        "circuit": {"text": "V1 out 0 1\nR1 out 0 1k"},
        "tests": [{"name": "t", "for": "3ms", "expect": [{"always": condition}]}],
    });
    folder.write("main.st", PROGRAM);
    Model::load(folder.write("scene.yaml", scene.to_string()), &Options::default())
}

fn with_card(folder: &Folder, card: &str) -> Result<Model, twinstep_sim::LoadError> {
    let rest = ".param gain=4\n.func half(x) {x/2}\nV1 a 0 1\nR1 out 0 1k\n.tran 1u 100u";
    Model::load(folder.write("a.cir", format!("title\n{card}\n{rest}")), &Options::default())
}

#[test]
fn the_formulas_are_sound_before_they_are_damaged() {
    let folder = Folder::new();
    let conditions = CONDITIONS.map(|condition| with_condition(&folder, condition));
    for loaded in conditions.into_iter().chain(FORMULAS.map(|card| with_card(&folder, card))) {
        let mut run = Simulation::new(loaded.unwrap_or_else(|error| panic!("{error}"))).unwrap();
        run.run_until(Time::from_micros(10)).unwrap();
    }
}

#[test]
fn a_damaged_condition_is_refused_or_gives_a_verdict() {
    for_each_seed(60, |dice| {
        let folder = Folder::new();
        let model = match with_condition(&folder, &mistyped(dice, &CONDITIONS)) {
            Ok(model) => std::sync::Arc::new(model),
            Err(error) => return assert_explained(&error),
        };
        let test = &model.tests()[0];
        let verdict = test.run(&mut Simulation::for_test(model.clone(), test).unwrap(), |_| {});
        assert!(verdict.explain(model.sources(), false).is_none_or(|text| text.starts_with("error")));
    });
}

#[test]
fn a_damaged_formula_in_a_netlist_is_handled() {
    for_each_seed(200, |dice| {
        let folder = Folder::new();
        assert_handled(with_card(&folder, &mistyped(dice, &FORMULAS)));
    });
}
