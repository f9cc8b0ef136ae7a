//! Element cards, and the passive elements among them.

use twinstep_base::Diagnostic;

use super::Reader;
use super::card::{Arguments, Card, Word};
use super::number::number;
use super::scope::Scope;
use crate::builder::{Coil, Term, alone};
use crate::{Label, Net, Probe};

/// LTspice gives each inductor this resistance, unless it has its own.
const LTSPICE_COIL_OHMS: f64 = 1e-3;

/// One element being read.
pub struct Element<'a> {
    pub card: &'a Card,
    pub label: Label,
    pub arguments: Arguments<'a>,
    pub scope: &'a Scope<'a>,
}

impl<'a> Element<'a> {
    pub fn error(&self, problem: &str) -> Diagnostic {
        Diagnostic::error(format!("`{}` {problem}", self.label.name)).at(self.label.span)
    }

    pub fn word(&mut self, what: &str) -> Result<Word<'a>, Diagnostic> {
        self.arguments.next().ok_or_else(|| self.error(&format!("needs {what}")))
    }

    pub fn value(&mut self, what: &str) -> Result<f64, Diagnostic> {
        self.scope.value(self.word(what)?).map_err(|problem| Diagnostic {
            message: format!("{}, in `{}`", problem.message, self.label.name),
            ..problem
        })
    }

    pub fn option(&mut self, name: &str) -> Result<Option<f64>, Diagnostic> {
        self.arguments.take(name).map(|word| self.scope.value(word)).transpose()
    }

    pub fn positive(&mut self, name: &str, default: f64) -> Result<f64, Diagnostic> {
        let value = self.option(name)?.unwrap_or(default);
        if value > 0.0 { Ok(value) } else { Err(self.error(&format!("needs `{name}` to be above 0"))) }
    }

    /// The value of an R, L or C, which may also be written as `R=`.
    fn main_value(&mut self, letter: &str, what: &str) -> Result<f64, Diagnostic> {
        // LTspice adds the ratings of a part, which change nothing.
        for rating in ["tol", "pwr", "v", "irms", "ipk", "mfg", "pn", "type", "noisy"] {
            self.arguments.take(rating);
        }
        self.option(letter)?.map_or_else(|| self.value(what), Ok)
    }
}

/// Whether a first line is more likely an element than a title.
pub fn looks_like_one(card: &Card) -> bool {
    let words = card.words();
    let is_value = |word: &Word| {
        let is_keyword =
            ["dc", "ac", "pulse", "sin", "sine", "pwl", "exp"].iter().any(|keyword| word.is(keyword));
        is_keyword || number(word.text).is_some() || word.text.starts_with(['{', '\''])
    };
    let is_numbered =
        words[0].text.len() > 1 && words[0].text.bytes().skip(1).all(|byte| byte.is_ascii_digit());
    match words[0].text.as_bytes()[0].to_ascii_lowercase() {
        b'r' | b'l' | b'c' | b'v' | b'i' => is_numbered || words.get(3).is_some_and(is_value),
        _ => {
            words.len() >= 4 && (is_numbered || words.iter().any(|word| word.text == "0" || word.text == "="))
        }
    }
}

impl Reader {
    pub(super) fn element(&mut self, card: &Card, scope: &Scope) -> Result<(), Diagnostic> {
        let first = card.first();
        let label = Label { name: format!("{}{}", scope.prefix, first.text), span: Some(first.span) };
        if let Some(other) = self.elements.insert(label.name.to_lowercase(), first.span) {
            return Err(first
                .error(format!("two elements are named `{}`", first.text))
                .related(other, "the first"));
        }
        let letter = first.text.as_bytes()[0].to_ascii_lowercase();
        if letter == b'x' {
            return self.subcircuit(card, &label, scope);
        }
        let words = card.words();
        let formula =
            words.iter().skip(3).position(|word| letter == b'b' || super::behaviour::starts_formula(word));
        let plain_end = formula.filter(|_| b"beg".contains(&letter)).map_or(words.len(), |at| at + 4);
        let element = &mut Element { card, label, arguments: Arguments::of(&words[1..plain_end])?, scope };
        let current = match letter {
            b'r' => self.resistor(element),
            b'c' => self.capacitor(element),
            b'l' => self.inductor(element),
            b'k' => return self.coupling(element),
            b'v' | b'i' => self.independent_source(element, letter == b'v'),
            b'b' | b'e' | b'f' | b'g' | b'h' => self.controlled_source(element, letter),
            b's' | b'w' => self.switch(element, letter == b's'),
            b'd' => self.diode(element),
            b'q' => self.bjt(element),
            b'm' => self.mosfet(element),
            b'j' => Err(element.error("is a JFET, which is not supported")),
            b'z' => Err(element.error("is a MESFET, which is not supported")),
            b't' | b'o' | b'y' | b'p' | b'u' => {
                Err(element.error("is a transmission line or a digital device, which is not supported"))
            }
            b'a' | b'n' => Err(element.error("is a code model, which is not supported")),
            _ => Err(element.error("is not an element").help("a comment starts with `*`")),
        }?;
        element.arguments.finish(&element.label.name)?;
        let name = std::mem::take(&mut element.label.name);
        self.builder.currents.push((name, current));
        Ok(())
    }

    pub(super) fn nets<const N: usize>(&mut self, element: &mut Element) -> Result<[Net; N], Diagnostic> {
        if element.arguments.plain.len() < N {
            return Err(element.error(&format!("needs {N} nets")));
        }
        Ok(std::array::from_fn(|_| {
            let word = element.arguments.plain.remove(0);
            self.net(word.unquoted(), element.scope)
        }))
    }

    fn resistor(&mut self, element: &mut Element) -> Result<Probe, Diagnostic> {
        let nets = self.nets(element)?;
        let ohms = element.main_value("r", "a resistance")? / element.positive("m", 1.0)?;
        let warmer = self.builder.settings.temperature - self.nominal_temperature.unwrap_or(27.0);
        let (linear, square) = match element.option("tc")? {
            Some(linear) if !element.arguments.plain.is_empty() => (linear, element.value("a coefficient")?),
            Some(linear) => (linear, 0.0),
            None => (element.option("tc1")?.unwrap_or(0.0), element.option("tc2")?.unwrap_or(0.0)),
        };
        Ok(self.builder.resistor(&element.label, nets, ohms * (1.0 + warmer * (linear + warmer * square))))
    }

    /// LTspice's `Rpar` and `Cpar`.
    pub(super) fn parasitics(&mut self, element: &mut Element, nets: [Net; 2]) -> Result<(), Diagnostic> {
        if let Some(ohms) = element.option("rpar")?.filter(|&ohms| ohms > 0.0) {
            self.builder.resistor(&element.label, nets, ohms);
        }
        if let Some(farads) = element.option("cpar")?.filter(|&farads| farads > 0.0) {
            self.builder.capacitor(&element.label, nets, farads, None);
        }
        Ok(())
    }

    fn capacitor(&mut self, element: &mut Element) -> Result<Probe, Diagnostic> {
        let [plus, minus] = self.nets(element)?;
        let farads = element.main_value("c", "a capacitance")? * element.positive("m", 1.0)?;
        self.parasitics(element, [plus, minus])?;
        let (ohms, henries) =
            (element.option("rser")?.unwrap_or(0.0), element.option("lser")?.unwrap_or(0.0));
        let (initial, label, builder) = (element.option("ic")?, &element.label, &mut self.builder);
        let mut plate = builder.behind(label, plus, ohms);
        if henries > 0.0 {
            let (branch, inner) =
                (builder.branch(&label.name), builder.inner_net(&format!("inside {}", label.name)));
            builder.inductor(label, branch, [plate, inner], Coil { henries, ohms: 0.0, initial: None });
            plate = inner;
        }
        self.hold_initial([plate, minus], initial);
        Ok(self.builder.capacitor(&element.label, [plate, minus], farads, initial))
    }

    /// LTspice applies the `ic=` of a capacitor without `uic` too; ngspice does not.
    fn hold_initial(&mut self, nets: [Net; 2], initial: Option<f64>) {
        if let (true, Some(volts), [plate, Net::GROUND]) = (self.is_ltspice, initial, nets) {
            self.builder.initial_voltages.push((plate, volts));
        }
    }

    fn inductor(&mut self, element: &mut Element) -> Result<Probe, Diagnostic> {
        let nets = self.nets(element)?;
        let henries = element.main_value("l", "an inductance")? / element.positive("m", 1.0)?;
        self.parasitics(element, nets)?;
        let ohms = element.option("rser")?.unwrap_or(if self.is_ltspice { LTSPICE_COIL_OHMS } else { 0.0 });
        let (initial, branch) = (element.option("ic")?, self.own_branch(&element.label));
        self.inductances.insert(element.label.name.to_lowercase(), (branch, henries, initial));
        Ok(self.builder.inductor(&element.label, branch, nets, Coil { henries, ohms, initial }))
    }

    fn coupling(&mut self, element: &mut Element) -> Result<(), Diagnostic> {
        let [names @ .., factor] = &std::mem::take(&mut element.arguments.plain)[..] else {
            return Err(element.error("needs two inductors and a coupling"));
        };
        let coupling = element.scope.value(*factor)?;
        if !(2..=32).contains(&names.len()) || coupling.abs() > 1.0 {
            return Err(element.error("needs 2 to 32 inductors, and a coupling from -1 to 1"));
        }
        let find = |name: &Word| {
            let coil = self.inductances.get(&format!("{}{}", element.scope.prefix, name.text).to_lowercase());
            coil.copied().ok_or_else(|| {
                name.error(format!("`{}` couples `{}`, which is no inductor", element.label.name, name.text))
            })
        };
        let coils = names.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        for (own, henries, _) in &coils {
            for (other, other_henries, initial) in coils.iter().filter(|other| other.0 != *own) {
                let mutual = coupling * (henries * other_henries).abs().sqrt();
                self.builder.store(Term { through: alone(*own), control: alone(*other) }, -mutual, *initial);
            }
        }
        element.arguments.finish(&element.label.name)
    }
}
