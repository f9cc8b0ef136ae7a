//! Random expressions against an evaluation in `i128`, both as variables and as constants that fold.

use proptest::prelude::*;

use crate::{program, run, seeded};

const TYPES: [(&str, u32, bool); 8] = [
    ("SINT", 8, true),
    ("USINT", 8, false),
    ("INT", 16, true),
    ("WORD", 16, false),
    ("DINT", 32, true),
    ("UDINT", 32, false),
    ("LINT", 64, true),
    ("LWORD", 64, false),
];

#[derive(Clone, Debug)]
enum Tree {
    Leaf(usize),
    Node(u8, Box<Tree>, Box<Tree>),
}

fn tree() -> impl Strategy<Value = Tree> {
    (0..4usize).prop_map(Tree::Leaf).prop_recursive(4, 16, 2, |inner| {
        (any::<u8>(), inner.clone(), inner).prop_map(|(op, a, b)| Tree::Node(op, a.into(), b.into()))
    })
}

fn wrap(value: i128, bits: u32, signed: bool) -> i128 {
    let rest = value.rem_euclid(1 << bits);
    if signed && rest >= 1 << (bits - 1) { rest - (1 << bits) } else { rest }
}

/// The text and the value. Each step is converted to the type, which wraps it.
fn integer(tree: &Tree, values: &[i128], ty: (&str, u32, bool)) -> (String, i128) {
    let (op, (x, a), (y, b)) = match tree {
        Tree::Leaf(index) => return (format!("@{index}"), values[*index]),
        Tree::Node(op, left, right) => (op, integer(left, values, ty), integer(right, values, ty)),
    };
    let (name, bits, signed) = ty;
    let (other, count) = (TYPES[usize::from(op / 32)], b & 127);
    let (text, value) = match op % 17 {
        0 => (format!("{x} + {y}"), a + b),
        1 => (format!("{x} - {y}"), a - b),
        2 => (format!("{x} * {y}"), a.wrapping_mul(b)),
        3 if b != 0 => (format!("{x} / {y}"), a / b),
        4 if b != 0 => (format!("{x} MOD {y}"), a % b),
        5 => (format!("{x} AND {y}"), a & b),
        6 => (format!("{x} OR NOT {y}"), a | !b),
        7 => (format!("{x} XOR -{y}"), a ^ -b),
        8 => (format!("MIN({x}, {y})"), a.min(b)),
        9 => (format!("MAX(ABS({x}), {y})"), wrap(a.abs(), bits.max(32), signed).max(b)),
        10 => (format!("SEL({x} >= {y}, {x}, {y} + 1)"), if a >= b { b + 1 } else { a }),
        11 => (format!("SHL({x}, {y} AND 127)"), a << count),
        12 => (format!("SHR({x}, {y} AND 127)"), a >> count),
        13 => {
            let (plain, turn) = (wrap(a, bits, false), count as u32 % bits);
            (format!("ROL({x}, {y} AND 127)"), plain << turn | plain >> (bits - turn))
        }
        14 if bits.max(other.1) < 64 => {
            (format!("{x} < TO_{}({y})", other.0), (a < wrap(b, other.1, other.2)).into())
        }
        15 => (format!("{name}_TO_{}({x})", other.0), wrap(a, other.1, other.2)),
        _ => (format!("{x} <> {y} XOR {x}.3"), i128::from(a != b) ^ (a >> 3 & 1)),
    };
    (format!("TO_{name}({text})"), wrap(value, bits, signed))
}

fn real(tree: &Tree, values: &[f32]) -> (String, f32) {
    let (op, (x, a), (y, b)) = match tree {
        Tree::Leaf(index) => return (format!("@{index}"), values[*index]),
        Tree::Node(op, left, right) => (op, real(left, values), real(right, values)),
    };
    let (text, value) = match op % 7 {
        0 => (format!("({x} + {y})"), a + b),
        1 => (format!("({x} * {y})"), a * b),
        2 => (format!("({x} / {y})"), a / b),
        3 => (format!("SQRT(ABS({x}))"), a.abs().sqrt()),
        4 if a.abs() < 1e9 => (format!("DINT_TO_REAL(REAL_TO_DINT({x}))"), a.round() + 0.0),
        5 if a != b => (format!("MAX({x}, {y})"), a.max(b)),
        _ => (format!("(-{x} - {y})"), -a - b),
    };
    if value.is_finite() { (text, value) } else { (x, a) }
}

/// `@0` in a text stands for the first value.
fn assert_both_ways(ty: &str, values: &[String], expected: &[(String, String)]) {
    let declare = |prefix: &str| {
        values
            .iter()
            .enumerate()
            .map(|(index, value)| format!("{prefix}{index} : {ty} := {value};"))
            .collect::<String>()
    };
    let results = format!("computed, folded : ARRAY[0..{}] OF {ty};", expected.len());
    let assign = |(index, (text, _)): (usize, &(String, String))| {
        format!(
            "computed[{index}] := {}; folded[{index}] := {};\n",
            text.replace('@', "v"),
            text.replace('@', "c")
        )
    };
    let body: String = expected.iter().enumerate().map(assign).collect();
    let run =
        run(&program(&format!("{results} {} END_VAR VAR CONSTANT {}", declare("v"), declare("c")), &body), 1);
    for (index, (text, value)) in expected.iter().enumerate() {
        assert_eq!(
            run.read(&format!("computed[{index}] folded[{index}]")),
            format!("{value} {value}"),
            "{text} of {values:?}"
        );
    }
}

fn awkward_integer() -> impl Strategy<Value = i128> {
    prop_oneof![
        any::<i64>().prop_map(i128::from),
        -3i128..4,
        (3..7u32, -1i128..2).prop_map(|(width, near)| (1 << ((1 << width) - 1)) + near)
    ]
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn integer_expressions_agree_with_exact_arithmetic(ty in prop::sample::select(&TYPES[..]), values in prop::array::uniform4(awkward_integer()), trees in prop::collection::vec(tree(), 12)) {
        let values = values.map(|value| wrap(value, ty.1, ty.2));
        let expected: Vec<_> = trees.iter().map(|tree| integer(tree, &values, ty)).map(|(text, value)| (text, value.to_string())).collect();
        assert_both_ways(ty.0, &values.map(|value| value.to_string()), &expected);
    }

    #[test]
    fn real_expressions_round_to_32_bits_at_each_step(values in prop::array::uniform4(-1000f32..1000.0), trees in prop::collection::vec(tree(), 6)) {
        let expected: Vec<_> = trees.iter().map(|tree| real(tree, &values)).map(|(text, value)| (text, twinstep_base::Value::Single(value).to_string())).collect();
        assert_both_ways("REAL", &values.map(|value| format!("{:?}", f64::from(value))), &expected);
    }
}
