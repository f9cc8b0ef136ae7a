//! Random control flow over variables that alias, against an interpreter. This guards the copies in registers.

use proptest::prelude::*;

use crate::{run, seeded};

const CELLS: usize = 10;

#[derive(Clone, Debug)]
enum Step {
    /// How the target is reached, the target, and the two cells to add.
    Set(u8, usize, usize, usize),
    If(usize, Vec<Step>, Vec<Step>),
    Case(usize, Vec<Vec<Step>>),
    Twice(Vec<Step>),
    Leave(usize, bool),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let cell = || 0..CELLS;
    let leaf = prop_oneof![
        8 => (0..12u8, cell(), cell(), cell()).prop_map(|(way, to, a, b)| Step::Set(way, to, a, b)),
        1 => (cell(), any::<bool>()).prop_map(|(cell, exits)| Step::Leave(cell, exits)),
    ];
    let step = leaf.prop_recursive(5, 60, 4, move |inner| {
        let block = || prop::collection::vec(inner.clone(), 0..5);
        prop_oneof![
            (cell(), block(), block()).prop_map(|(cell, then, otherwise)| Step::If(cell, then, otherwise)),
            (cell(), prop::collection::vec(block(), 1..8)).prop_map(|(cell, arms)| Step::Case(cell, arms)),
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
        Step::Set(_, to, a, b) => format!("m[{to}] := m[{a}] + m[{b}] + 1;"),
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
