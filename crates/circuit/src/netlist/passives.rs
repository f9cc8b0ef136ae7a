//! Resistors, capacitors, inductors and their couplings.

use twinstep_base::Diagnostic;

use super::Reader;
use super::card::{Card, Word};
use super::elements::Element;
use super::models::DeviceModel;
use crate::builder::{Coil, Term, alone};
use crate::{Net, Probe};

/// LTspice gives each inductor this resistance, unless it has its own.
const LTSPICE_COIL_OHMS: f64 = 1e-3;
/// LTspice adds these to a part. They change nothing.
const RATINGS: [&str; 11] = ["tol", "pwr", "v", "irms", "ipk", "mfg", "pn", "type", "noisy", "mtbf", "pppkg"];

#[derive(Clone, Copy, Default)]
pub struct PassiveModel {
    /// For an element that has none, in ngspice's models; and a factor on any, in PSpice's.
    pub value: Option<f64>,
    pub scale: Option<f64>,
    pub tc: [f64; 2],
    pub tnom: Option<f64>,
}

/// The text of a resistor's value, if it follows the circuit or the time.
pub fn varying_value<'a>(card: &'a Card, words: &[Word<'a>]) -> Option<Word<'a>> {
    let text = if words.get(3)?.is("r") { card.assigned_to(words[3]) } else { card.after(words[2]) };
    let pieces = text.text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
    let varies = |piece: &str| {
        ["v(", "i("].iter().any(|call| piece.eq_ignore_ascii_case(call))
            || piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_').eq_ignore_ascii_case("time")
    };
    pieces.into_iter().any(varies).then_some(text)
}

impl Reader {
    /// The value of an R, L or C at the circuit's temperature. It may be written as `R=`, and may have a model.
    fn main_value(&mut self, element: &mut Element, letter: &str, what: &str) -> Result<f64, Diagnostic> {
        RATINGS.iter().for_each(|rating| _ = element.arguments.take(rating));
        let place = element.arguments.plain.iter().take(2).position(|word| element.is_model(word));
        let mut model = PassiveModel::default();
        if let Some(name) = place.map(|place| element.arguments.plain.remove(place)) {
            let DeviceModel::Passive(own) = *self.model(element, name)? else {
                return Err(element.wrong_model(name, "R, C, L, RES, CAP or IND"));
            };
            model = own;
        }
        let value =
            match element.option(letter)?.or(model.value.filter(|_| element.arguments.plain.is_empty())) {
                Some(value) => value,
                None => element.value(what)?,
            };
        let [linear, square] = match element.option("tc")? {
            Some(linear) if !element.arguments.plain.is_empty() => [linear, element.value("a coefficient")?],
            Some(linear) => [linear, 0.0],
            None => {
                [element.option("tc1")?.unwrap_or(model.tc[0]), element.option("tc2")?.unwrap_or(model.tc[1])]
            }
        };
        let celsius = element.option("temp")?.unwrap_or(self.builder.settings.temperature);
        let warmer = celsius - model.tnom.or(self.nominal_temperature).unwrap_or(27.0);
        Ok(value * model.scale.unwrap_or(1.0) * (1.0 + warmer * (linear + warmer * square)))
    }

    pub(super) fn resistor(
        &mut self,
        element: &mut Element,
        varying: Option<Word>,
    ) -> Result<Probe, Diagnostic> {
        let nets = self.nets(element)?;
        if let Some(text) = varying {
            return self.varying_resistor(element, nets, text);
        }
        let ohms = self.main_value(element, "r", "a resistance")? / element.positive("m", 1.0)?;
        Ok(self.builder.resistor(&element.label, nets, ohms))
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

    pub(super) fn capacitor(&mut self, element: &mut Element) -> Result<Probe, Diagnostic> {
        let [plus, minus] = self.nets(element)?;
        let farads = self.main_value(element, "c", "a capacitance")? * element.positive("m", 1.0)?;
        self.parasitics(element, [plus, minus])?;
        let (ohms, henries) =
            (element.option("rser")?.unwrap_or(0.0), element.option("lser")?.unwrap_or(0.0));
        let (initial, label, builder) = (element.option("ic")?, &element.label, &mut self.builder);
        let mut plate = builder.behind(label, plus, ohms);
        if henries > 0.0 {
            let (branch, inner) = (builder.branch(&label.name), builder.net_inside(&label.name));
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

    pub(super) fn inductor(&mut self, element: &mut Element) -> Result<Probe, Diagnostic> {
        let nets = self.nets(element)?;
        let henries = self.main_value(element, "l", "an inductance")? / element.positive("m", 1.0)?;
        self.parasitics(element, nets)?;
        let ohms = element.option("rser")?.unwrap_or(if self.is_ltspice { LTSPICE_COIL_OHMS } else { 0.0 });
        let (initial, branch) = (element.option("ic")?, self.own_branch(&element.label));
        self.inductances.insert(element.label.name.to_lowercase(), (branch, henries, initial));
        Ok(self.builder.inductor(&element.label, branch, nets, Coil { henries, ohms, initial }))
    }

    pub(super) fn coupling(&mut self, element: &mut Element) -> Result<(), Diagnostic> {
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
