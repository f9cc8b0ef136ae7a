//! Random control flow over variables that alias, against an interpreter. This guards what the compiler knows.

use proptest::prelude::*;

use crate::{check, program, run, seeded};

const CELLS: usize = 10;

#[derive(Clone, Debug)]
enum Step {
    /// How the target is reached, the target, and the two cells to add.
    Set(u8, usize, usize, usize),
    /// Gives a cell a small value, which the compiler then knows.
    Constant(usize, i16),
    /// Tests the first cell against the second, or against a constant.
    Compare(usize, Result<usize, i16>, Vec<Step>, Vec<Step>),
    If(usize, Vec<Step>, Vec<Step>),
    Case(usize, Vec<Vec<Step>>),
    Twice(Vec<Step>),
    Leave(usize, bool),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let cell = || 0..CELLS;
    let leaf = prop_oneof![
        8 => (0..12u8, cell(), cell(), cell()).prop_map(|(way, to, a, b)| Step::Set(way, to, a, b)),
        3 => (cell(), -2..4i16).prop_map(|(cell, value)| Step::Constant(cell, value)),
        1 => (cell(), any::<bool>()).prop_map(|(cell, exits)| Step::Leave(cell, exits)),
    ];
    let step = leaf.prop_recursive(5, 60, 4, move |inner| {
        let block = || prop::collection::vec(inner.clone(), 0..5);
        prop_oneof![
            (cell(), block(), block()).prop_map(|(cell, then, otherwise)| Step::If(cell, then, otherwise)),
            (cell(), prop::collection::vec(block(), 1..8)).prop_map(|(cell, arms)| Step::Case(cell, arms)),
            (cell(), prop::result::maybe_ok(cell(), -2..4i16), block(), block())
                .prop_map(|(cell, other, then, otherwise)| Step::Compare(cell, other, then, otherwise)),
            block().prop_map(Step::Twice),
        ]
    });
    prop::collection::vec(step, 1..10)
}

fn write(steps: &[Step], loops: usize) -> String {
    let one = |step: &Step| match step {
        Step::Set(0, to, a, b) => format!("m[m[{to}] AND 7] := m[{a}] + m[{b}] + 1;"),
        Step::Set(1, to, a, b) => format!("p[{to}] := m[{a}] + m[{b}] + 1;"),
        Step::Set(2, to, a, b) => format!("Put(m[{to}], m[{a}] + m[{b}]);"),
        Step::Set(3, to, a, b) => format!("adders[m[{a}] AND 1](a := m[{a}], b := m[{b}], sum => m[{to}]);"),
        Step::Set(4, to, a, b) => format!("i[8] := {to}; i[9] := {a}; m[i[8]] := m[i[9]] + m[{b}] + 1;"),
        Step::Set(_, to, a, b) => format!("m[{to}] := m[{a}] + m[{b}] + 1;"),
        Step::Constant(cell, value) => format!("m[{cell}] := {value};"),
        Step::Compare(cell, other, then, otherwise) => {
            let other = other.map_or_else(|value| value.to_string(), |other| format!("m[{other}]"));
            format!(
                "IF m[{cell}] < {other} THEN {} ELSE {} END_IF",
                write(then, loops),
                write(otherwise, loops)
            )
        }
        Step::If(cell, then, otherwise) => {
            format!("IF m[{cell}].0 THEN {} ELSE {} END_IF", write(then, loops), write(otherwise, loops))
        }
        Step::Case(cell, arms) => {
            let arms: String = arms
                .iter()
                .enumerate()
                .map(|(label, arm)| format!("{label}: {}", write(arm, loops)))
                .collect();
            format!("CASE m[{cell}] AND 7 OF {arms} END_CASE")
        }
        Step::Twice(body) => format!("FOR i[{loops}] := 1 TO 2 DO {} END_FOR", write(body, loops + 1)),
        Step::Leave(..) if loops == 0 => String::new(),
        Step::Leave(cell, exits) => {
            format!("IF m[{cell}].1 THEN {}; END_IF", if *exits { "EXIT" } else { "CONTINUE" })
        }
    };
    steps.iter().map(|step| one(step) + "\n").collect()
}

/// `Err` leaves the round, and with `true` the loop.
fn interpret(steps: &[Step], m: &mut [i16; CELLS], in_loop: bool) -> Result<(), bool> {
    for step in steps {
        match step {
            &Step::Set(way, to, a, b) => {
                m[if way == 0 { m[to] as usize & 7 } else { to }] = m[a].wrapping_add(m[b]).wrapping_add(1)
            }
            &Step::Constant(cell, value) => m[cell] = value,
            Step::Compare(cell, other, then, otherwise) => {
                let holds = m[*cell] < other.map_or_else(|value| value, |other| m[other]);
                interpret(if holds { then } else { otherwise }, m, in_loop)?
            }
            Step::If(cell, then, otherwise) => {
                interpret(if m[*cell] & 1 == 1 { then } else { otherwise }, m, in_loop)?
            }
            Step::Case(cell, arms) => {
                arms.get(m[*cell] as usize & 7).map_or(Ok(()), |arm| interpret(arm, m, in_loop))?
            }
            Step::Twice(body) => _ = (0..2).any(|_| interpret(body, m, true) == Err(true)),
            &Step::Leave(cell, exits) if in_loop && m[cell] & 2 == 2 => return Err(exits),
            Step::Leave(..) => {}
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn programs_agree_with_an_interpreter(steps in steps(), mut m in any::<[i16; CELLS]>()) {
        let run = run(&format!("
            FUNCTION Put VAR_IN_OUT target : INT; END_VAR VAR_INPUT value : INT; END_VAR target := value + 1; END_FUNCTION
            FUNCTION_BLOCK Adder VAR_INPUT a, b : INT; END_VAR VAR_OUTPUT sum : INT; END_VAR sum := a + b + 1; END_FUNCTION_BLOCK
            PROGRAM Main
            VAR m : ARRAY[0..9] OF INT := {m:?}; i : ARRAY[0..9] OF INT; p : POINTER TO INT := ADR(m); adders : ARRAY[0..1] OF Adder; END_VAR
            {} END_PROGRAM", write(&steps, 0)), 3);
        (0..3).for_each(|_| interpret(&steps, &mut m, false).unwrap());
        prop_assert_eq!((0..CELLS).map(|cell| run.read(&format!("m[{cell}]"))).collect::<Vec<_>>(), m.map(|value| value.to_string()));
    }
}

/// An insertion sort gone astray, with indices that a loop's bounds do or do not prove.
fn sweep(first: i16, last: i16, step: i16, shift: i16, a: &mut [i16; CELLS]) -> Result<(), i16> {
    let at = |index: i16| usize::try_from(index - 1).ok().filter(|&index| index < CELLS).ok_or(index);
    let mut i = first;
    while (i - last) * step.signum() <= 0 {
        let mut j = i + shift;
        while j > 1 && a[at(j - 1)?] > a[at(j)?] {
            a.swap(at(j - 1)?, at(j)?);
            j -= 1;
        }
        a[at((i % 4).abs() + 1)?] ^= if j <= 2 { j } else { i.wrapping_mul(9000) / 7 };
        i += step;
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn an_index_check_is_dropped_only_where_it_cannot_fail(
        first in -60..12i16, last in -60..12i16, step in prop::sample::select(&[1i16, 2, -1, -3][..]), shift in -1..3i16, mut a in any::<[i16; CELLS]>()
    ) {
        let mut run = check(&program(&format!("a : ARRAY[1..10] OF INT := {a:?}; i, j, k : INT;"), &format!("
            FOR i := {first} TO {last} BY {step} DO
                j := i + {shift};
                WHILE j > 1 DO
                    IF a[j - 1] <= a[j] THEN EXIT; END_IF
                    k := a[j]; a[j] := a[j - 1]; a[j - 1] := k; j := j - 1;
                END_WHILE
                IF j <= 2 THEN k := j; ELSE k := TO_INT(i * 9000) / 7; END_IF
                a[ABS(i MOD 4) + 1] := a[ABS(i MOD 4) + 1] XOR k;
            END_FOR"))).start();
        let expected = sweep(first, last, step, shift, &mut a).map_err(|index| format!("index {index} is outside `a[1..10]`"));
        prop_assert_eq!(run.scan().map_err(|fault| fault.message), expected);
        prop_assert_eq!((1..=CELLS).map(|cell| run.read(&format!("a[{cell}]"))).collect::<Vec<_>>(), a.map(|value| value.to_string()));
    }
}
