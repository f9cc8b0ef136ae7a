//! Arithmetic on numbers, names and the voltages and currents of a circuit.

use twinstep_base::math;

#[derive(Clone, Debug)]
pub(crate) enum Formula {
    Number(f64),
    /// One of the values that it is evaluated with.
    Input(usize),
    Unary(fn(f64) -> f64, Box<Formula>),
    Binary(fn(f64, f64) -> f64, Box<[Formula; 2]>),
    /// The second if the first is not zero, else the third.
    Choice(Box<[Formula; 3]>),
    /// The one of three that lies between the others: makers give the bounds of `limit` in either order.
    Middle(Box<[Formula; 3]>),
    /// Straight lines between the points, and level outside them.
    Table(Box<Formula>, Vec<(f64, f64)>),
}

fn truth(holds: bool) -> f64 {
    holds.into()
}

fn sign(x: f64) -> f64 {
    truth(x > 0.0) - truth(x < 0.0)
}

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

const UNARY: [(&str, Unary); 35] = [
    ("-", |x| -x),
    ("!", |x| truth(x == 0.0)),
    ("~", |x| truth(x <= 0.5)),
    ("inv", |x| truth(x <= 0.5)),
    ("buf", |x| truth(x > 0.5)),
    ("abs", f64::abs),
    ("sqrt", f64::sqrt),
    ("cbrt", math::cbrt),
    ("sqr", |x| x * x),
    ("exp", math::exp),
    ("ln", math::ln),
    ("log", math::ln),
    ("log10", math::log10),
    ("sin", math::sin),
    ("cos", math::cos),
    ("tan", math::tan),
    ("asin", math::asin),
    ("acos", math::acos),
    ("atan", math::atan),
    ("arctan", math::atan),
    ("sinh", math::sinh),
    ("cosh", math::cosh),
    ("tanh", math::tanh),
    ("asinh", math::asinh),
    ("acosh", math::acosh),
    ("atanh", math::atanh),
    ("floor", f64::floor),
    ("ceil", f64::ceil),
    ("int", f64::trunc),
    ("nint", f64::round_ties_even),
    ("round", f64::round),
    ("sgn", sign),
    ("u", |x| truth(x > 0.0)),
    ("stp", |x| truth(x > 0.0)),
    ("uramp", |x| x.max(0.0)),
];

/// With how tightly each binds as an operator, or 0 for a function. The longer spellings come first.
pub(crate) const BINARY: [(&str, u8, Binary); 25] = [
    ("||", 1, |a, b| truth(a != 0.0 || b != 0.0)),
    ("|", 1, |a, b| truth(a != 0.0 || b != 0.0)),
    ("&&", 2, |a, b| truth(a != 0.0 && b != 0.0)),
    ("&", 2, |a, b| truth(a != 0.0 && b != 0.0)),
    ("==", 3, |a, b| truth(a == b)),
    ("!=", 3, |a, b| truth(a != b)),
    ("<>", 3, |a, b| truth(a != b)),
    ("<=", 3, |a, b| truth(a <= b)),
    (">=", 3, |a, b| truth(a >= b)),
    ("<", 3, |a, b| truth(a < b)),
    (">", 3, |a, b| truth(a > b)),
    ("+", 4, |a, b| a + b),
    ("-", 4, |a, b| a - b),
    ("**", 7, math::pow),
    ("^", 7, math::pow),
    ("*", 5, |a, b| a * b),
    ("/", 5, |a, b| a / b),
    ("%", 5, |a, b| a % b),
    ("min", 0, f64::min),
    ("max", 0, f64::max),
    ("pow", 0, math::pow),
    ("pwr", 0, |a, b| math::pow(a.abs(), b)),
    ("pwrs", 0, |a, b| sign(a) * math::pow(a.abs(), b)),
    ("atan2", 0, math::atan2),
    ("hypot", 0, math::hypot),
];

impl Formula {
    /// An operator or a built-in function, worked out at once if its arguments are numbers.
    pub fn call(name: &str, arguments: Vec<Formula>) -> Option<Formula> {
        let is_constant = arguments.iter().all(|argument| matches!(argument, Formula::Number(_)));
        let formula = match arguments.len() {
            3.. if name == "table" => {
                let mut arguments = arguments.into_iter();
                let input = arguments.next()?;
                let number =
                    |argument| if let Formula::Number(value) = argument { Some(value) } else { None };
                Formula::table(input, &arguments.map(number).collect::<Option<Vec<_>>>()?)?
            }
            1 => Formula::Unary(
                UNARY.iter().find(|entry| entry.0 == name)?.1,
                Box::new(arguments.into_iter().next()?),
            ),
            // As in SPICE, a voltage that is 0 in the first guess may be divided by.
            2 if name == "/" && !is_constant => {
                Formula::Binary(|a, b| a / if b == 0.0 { 1e-32 } else { b }, arguments.try_into().ok()?)
            }
            2 => Formula::Binary(BINARY.iter().find(|entry| entry.0 == name)?.2, arguments.try_into().ok()?),
            3 if name == "if" || name == "ternary_fcn" => Formula::Choice(arguments.try_into().ok()?),
            3 if name == "limit" => Formula::Middle(arguments.try_into().ok()?),
            _ => return None,
        };
        Some(if is_constant { Formula::Number(formula.value(&[])) } else { formula })
    }

    /// `numbers` are pairs, whose first halves rise.
    pub fn table(input: Formula, numbers: &[f64]) -> Option<Formula> {
        let points: Vec<_> = numbers.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
        let is_sound =
            !points.is_empty() && numbers.len().is_multiple_of(2) && points.is_sorted_by_key(|point| point.0);
        is_sound.then(|| Formula::Table(Box::new(input), points))
    }

    pub fn value(&self, inputs: &[f64]) -> f64 {
        match self {
            Formula::Number(value) => *value,
            Formula::Input(index) => inputs[*index],
            Formula::Unary(apply, argument) => apply(argument.value(inputs)),
            Formula::Binary(apply, pair) => apply(pair[0].value(inputs), pair[1].value(inputs)),
            Formula::Choice(parts) => parts[if parts[0].value(inputs) != 0.0 { 1 } else { 2 }].value(inputs),
            Formula::Middle(parts) => {
                let [x, a, b] = parts.each_ref().map(|part| part.value(inputs));
                x.max(a.min(b)).min(a.max(b))
            }
            Formula::Table(input, points) => math::interpolate(points, input.value(inputs)),
        }
    }

    /// How many operations it holds.
    pub fn size(&self) -> usize {
        1 + match self {
            Formula::Number(_) | Formula::Input(_) => 0,
            Formula::Unary(_, argument) => argument.size(),
            Formula::Binary(_, pair) => pair.iter().map(Formula::size).sum(),
            Formula::Choice(parts) | Formula::Middle(parts) => parts.iter().map(Formula::size).sum(),
            Formula::Table(input, points) => input.size() + points.len() / 8,
        }
    }
}
