//! Controlled sources: linear, polynomial, tabulated, or any formula.

use twinstep_base::{Diagnostic, Time};

use super::Reader;
use super::card::Word;
use super::elements::Element;
use super::expression::{Evaluation, Sense};
use crate::builder::{Term, alone};
use crate::formula::Formula;
use crate::topology::Path;
use crate::{Label, Net, Probe, Waveform};

const MOST_COEFFICIENTS: usize = 200;

pub fn starts_formula(word: &Word) -> bool {
    ["value", "vol", "cur", "table", "laplace", "freq"].iter().any(|keyword| word.is(keyword))
}

fn apply(operator: &str, left: Formula, right: Formula) -> Formula {
    Formula::call(operator, vec![left, right]).expect("the operator is built in")
}

impl Reader {
    pub(super) fn controlled_source(
        &mut self,
        element: &mut Element,
        letter: u8,
    ) -> Result<Probe, Diagnostic> {
        let through = self.nets(element)?;
        let (by_voltage, mut is_voltage) = (b"eg".contains(&letter), b"eh".contains(&letter));
        let first = element.word("what controls it")?;
        let mut evaluation = Evaluation::behavioural();
        let formula = if first.is("poly") {
            polynomial(element, by_voltage, &mut evaluation)?
        } else if first.is("table") {
            table(element, first, &mut evaluation)?
        } else if first.is("laplace") || first.is("freq") {
            return Err(first.error(format!("`{}` in `{}` is not supported", first.text, element.label.name)));
        } else if letter == b'b' || by_voltage && starts_formula(&first) {
            if letter == b'b' && !first.is("v") && !first.is("i") {
                return Err(element.error("needs `V=FORMULA` or `I=FORMULA`"));
            }
            is_voltage |= first.is("v");
            let rest = element.card.after(first);
            let text = rest.text.trim_start_matches([' ', '\t', '=']);
            evaluation.formula(Word { text, ..rest }, element.scope, &[])?
        } else {
            element.arguments.plain.insert(0, first);
            return self.linear_source(element, through, by_voltage, is_voltage);
        };
        let senses = evaluation.senses.unwrap_or_default();
        let inputs: Vec<_> = senses.iter().map(|sense| self.sensed(sense, first, element)).collect();
        if !is_voltage {
            let conducts =
                through.iter().any(|net| *net != Net::GROUND && inputs.iter().any(|nets| nets.contains(net)));
            self.builder.link(&element.label, through, if conducts { Path::Conducts } else { Path::Open });
            return Ok(self.builder.formula(through, inputs, formula));
        }
        let (branch, builder) = (self.own_branch(&element.label), &mut self.builder);
        builder.link(&element.label, through, Path::Source);
        builder.formula([Net::GROUND, branch], inputs, formula);
        Ok(builder.connect_branch(branch, through))
    }

    fn linear_source(
        &mut self,
        element: &mut Element,
        through: [Net; 2],
        by_voltage: bool,
        is_voltage: bool,
    ) -> Result<Probe, Diagnostic> {
        let control = if by_voltage {
            let nets = self.nets(element)?;
            self.builder.link(&element.label, nets, Path::Open);
            nets
        } else {
            let name = element.word("the source whose current controls it")?;
            alone(self.sensed_branch(name.text, name, element.scope))
        };
        let (term, gain) = (Term { through, control }, element.value("a gain")?);
        if is_voltage {
            let branch = self.own_branch(&element.label);
            return Ok(self.builder.controlled_voltage(&element.label, branch, term, gain));
        }
        let gain = gain * element.positive("m", 1.0)?;
        Ok(self.builder.controlled_current(&element.label, term, gain))
    }

    fn sensed(&mut self, sense: &Sense, written: Word, element: &Element) -> [Net; 2] {
        match sense {
            Sense::Voltage(plus, minus) => {
                let nets = [self.net(plus, element.scope), self.net(minus, element.scope)];
                self.builder.link(&element.label, nets, Path::Open);
                nets
            }
            Sense::Current(name) => alone(self.sensed_branch(name, written, element.scope)),
            Sense::Time => alone(*self.clock.get_or_insert_with(|| {
                let (builder, end) = (&mut self.builder, Time::from_millis(9_000_000_000));
                let (net, points) =
                    (builder.inner_net("time"), vec![(Time::ZERO, 0.0), (end, end.seconds())]);
                let label = Label { name: "time".into(), span: None };
                builder.voltage_source(&label, alone(net), Waveform::Lines { points, repeat: None });
                // Nothing tells when such a formula has its corners.
                builder.settings.longest_step =
                    builder.settings.longest_step.min(builder.settings.resolution);
                net
            })),
        }
    }
}

/// SPICE 2's `POLY(n)`: the constant, then each input, then each product of two, and so on.
fn polynomial(
    element: &mut Element,
    by_voltage: bool,
    evaluation: &mut Evaluation,
) -> Result<Formula, Diagnostic> {
    let count = element.value("the number of its inputs")?;
    if !(1.0..=20.0).contains(&count) || element.arguments.plain.len() > MOST_COEFFICIENTS {
        return Err(
            element.error(&format!("may have 1 to 20 inputs, and up to {MOST_COEFFICIENTS} coefficients"))
        );
    }
    let mut inputs = vec![];
    for _ in 0..count as usize {
        let mut name = || element.word("more inputs").map(|word| word.text.to_owned());
        inputs.extend(evaluation.sense(if by_voltage {
            Sense::Voltage(name()?, name()?)
        } else {
            Sense::Current(name()?)
        }));
    }
    let is_gain = inputs.len() == 1 && element.arguments.plain.len() == 1;
    let mut sum = Formula::Number(if is_gain { 0.0 } else { element.value("coefficients")? });
    let mut factors = vec![0];
    while !element.arguments.plain.is_empty() {
        let coefficient = element.value("a coefficient")?;
        if coefficient != 0.0 {
            let term = factors
                .iter()
                .fold(Formula::Number(coefficient), |term, &at| apply("*", term, inputs[at].clone()));
            sum = apply("+", sum, term);
        }
        match factors.iter().rposition(|&at| at + 1 < inputs.len()) {
            Some(place) => {
                let next = factors[place] + 1;
                factors[place..].fill(next);
            }
            None => factors = vec![0; factors.len() + 1],
        }
    }
    Ok(sum)
}

/// `TABLE {input} = (x, y) (x, y) ...`: straight lines between the points, and level outside them.
fn table(element: &Element, keyword: Word, evaluation: &mut Evaluation) -> Result<Formula, Diagnostic> {
    let words = element.card.words();
    let words: Vec<_> = words.into_iter().filter(|word| word.at > keyword.at && word.text != "=").collect();
    let numbers =
        words.iter().skip(1).map(|word| element.scope.value(*word)).collect::<Result<Vec<_>, _>>()?;
    let points: Vec<_> = numbers.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
    let rises = points.windows(2).all(|pair| pair[0].0 < pair[1].0);
    if !rises || numbers.len() % 2 == 1 || !(1..=MOST_COEFFICIENTS).contains(&points.len()) {
        return Err(element.error(&format!(
            "needs `TABLE {{INPUT}} = (X, Y) ...`, with 1 to {MOST_COEFFICIENTS} rising X"
        )));
    }
    let input = evaluation.formula(words[0], element.scope, &[])?;
    Ok(points.windows(2).fold(Formula::Number(points[0].1), |sum, pair| {
        let (run, rise) = (pair[1].0 - pair[0].0, pair[1].1 - pair[0].1);
        let along = apply("max", apply("-", input.clone(), Formula::Number(pair[0].0)), Formula::Number(0.0));
        apply("+", sum, apply("*", apply("min", along, Formula::Number(run)), Formula::Number(rise / run)))
    }))
}
