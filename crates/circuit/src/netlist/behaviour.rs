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
        let mut evaluation = Evaluation::behavioural(self.is_ltspice);
        let keyword = element.arguments.plain.last().copied().filter(starts_formula).unwrap_or(first);
        let formula = if first.is("poly") {
            polynomial(element, by_voltage, &mut evaluation)?
        } else if first.is("table") {
            let input = words_after(element, first).next().unwrap_or(first);
            table(element, evaluation.formula(input, element.scope, &[])?, input)?
        } else if keyword.is("laplace") || keyword.is("freq") {
            return Err(
                keyword.error(format!("`{}` in `{}` is not supported", keyword.text, element.label.name))
            );
        } else if keyword.is("table") {
            // LTspice's form, which names the two controlling nets.
            let minus = element.word("two controlling nets")?;
            element.arguments.take_flag("table");
            let input = evaluation.sense(Sense::Voltage(first.text.into(), minus.text.into()));
            table(element, input.unwrap_or(Formula::Number(0.0)), keyword)?
        } else if letter == b'b' || by_voltage && starts_formula(&first) {
            if letter == b'b' && !first.is("v") && !first.is("i") {
                return Err(element.error("needs `V=FORMULA` or `I=FORMULA`"));
            }
            is_voltage |= first.is("v");
            evaluation.formula(element.card.assigned_to(first), element.scope, &[])?
        } else {
            element.arguments.plain.insert(0, first);
            return self.linear_source(element, through, by_voltage, is_voltage);
        };
        let inputs = self.inputs(evaluation, element);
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

    /// A resistor whose value, written as `text`, follows voltages, currents or the time.
    pub(super) fn varying_resistor(
        &mut self,
        element: &Element,
        nets: [Net; 2],
        text: Word,
    ) -> Result<Probe, Diagnostic> {
        let mut evaluation = Evaluation::behavioural(self.is_ltspice);
        let ohms = evaluation.formula(text, element.scope, &[])?;
        let mut inputs = self.inputs(evaluation, element);
        let ohms = Formula::Unary(|ohms| if ohms.abs() < 1e-9 { 1e-9 } else { ohms }, Box::new(ohms));
        let current = apply("/", Formula::Input(inputs.len()), ohms);
        inputs.push(nets);
        self.builder.link(&element.label, nets, Path::Conducts);
        Ok(self.builder.formula(nets, inputs, current))
    }

    fn inputs(&mut self, evaluation: Evaluation, element: &Element) -> Vec<[Net; 2]> {
        evaluation.senses.iter().flatten().map(|sense| self.sensed(sense, element)).collect()
    }

    fn linear_source(
        &mut self,
        element: &mut Element,
        through: [Net; 2],
        by_voltage: bool,
        is_voltage: bool,
    ) -> Result<Probe, Diagnostic> {
        let control = self.control(element, by_voltage)?;
        let (term, gain) = (Term { through, control }, element.value("a gain")?);
        if is_voltage {
            let branch = self.own_branch(&element.label);
            return Ok(self.builder.controlled_voltage(&element.label, branch, term, gain));
        }
        let gain = gain * element.positive("m", 1.0)?;
        Ok(self.builder.controlled_current(&element.label, term, gain))
    }

    /// Reads what controls a source or a switch: two nets, or the source whose current does.
    pub(super) fn control(
        &mut self,
        element: &mut Element,
        by_voltage: bool,
    ) -> Result<[Net; 2], Diagnostic> {
        if by_voltage {
            let nets = self.nets(element)?;
            self.builder.link(&element.label, nets, Path::Open);
            return Ok(nets);
        }
        let name = element.word("the source whose current controls it")?;
        Ok(alone(self.sensed_branch(name.text, name, element.scope)))
    }

    fn sensed(&mut self, sense: &Sense, element: &Element) -> [Net; 2] {
        match sense {
            Sense::Voltage(plus, minus) => {
                let nets = [self.net(plus, element.scope), self.net(minus, element.scope)];
                self.builder.link(&element.label, nets, Path::Open);
                nets
            }
            Sense::Current(name) => alone(self.sensed_branch(name, element.card.first(), element.scope)),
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

/// The points that follow `last`, as in `TABLE {input} = (x, y) (x, y) ...`.
fn table(element: &Element, input: Formula, last: Word) -> Result<Formula, Diagnostic> {
    let numbers =
        words_after(element, last).map(|word| element.scope.value(word)).collect::<Result<Vec<_>, _>>()?;
    Formula::table(input, &numbers)
        .ok_or_else(|| element.error("needs `TABLE {INPUT} = (X, Y) ...`, in pairs and with rising X"))
}

fn words_after<'a>(element: &Element<'a>, last: Word) -> impl Iterator<Item = Word<'a>> {
    element.card.words().into_iter().filter(move |word| word.at > last.at && word.text != "=")
}
