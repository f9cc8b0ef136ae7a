//! Elements that name a model: diodes, transistors and switches.

use twinstep_base::Diagnostic;

use super::Reader;
use super::elements::Element;
use super::models::DeviceModel;
use crate::builder::Term;
use crate::devices::{Geometry, Level};
use crate::topology::Path;
use crate::{Net, Probe};

/// Its area, times how many are in parallel.
fn area(element: &mut Element) -> Result<f64, Diagnostic> {
    // `off` is a hint for another program's first guess.
    element.arguments.take_flag("off");
    let written = if element.arguments.plain.is_empty() { 1.0 } else { element.value("an area")? };
    Ok(element.positive("area", written)? * element.positive("m", 1.0)?)
}

impl Reader {
    pub(super) fn diode(&mut self, element: &mut Element) -> Result<Probe, Diagnostic> {
        let (nets, name) = (self.nets(element)?, element.word("a model")?);
        let (model, area) = (self.model(element, name)?, area(element)?);
        match &*model {
            DeviceModel::Diode(model) => Ok(self.builder.diode(&element.label, nets, model, area)),
            DeviceModel::IdealDiode(model) => {
                Ok(self.builder.ltspice_diode(&element.label, nets, model.times(area)))
            }
            _ => Err(element.wrong_model(name, "D")),
        }
    }

    pub(super) fn bjt(&mut self, element: &mut Element) -> Result<Probe, Diagnostic> {
        let [collector, base, emitter] = self.nets(element)?;
        let has_substrate = matches!(&element.arguments.plain[..], [first, second, ..] if element.is_model(second) || first.text == "0");
        let [substrate] = if has_substrate { self.nets(element)? } else { [Net::GROUND] };
        let name = element.word("a model")?;
        let DeviceModel::Bjt(model) = &*self.model(element, name)? else {
            return Err(element.wrong_model(name, "NPN or PNP"));
        };
        let area = area(element)?;
        Ok(self.builder.bjt(&element.label, [collector, base, emitter, substrate], model, area))
    }

    pub(super) fn mosfet(&mut self, element: &mut Element) -> Result<Probe, Diagnostic> {
        element.arguments.take_flag("off");
        let [drain, gate, source] = self.nets(element)?;
        let [bulk] = if element.arguments.plain.len() > 1 { self.nets(element)? } else { [source] };
        let name = element.word("a model")?;
        let model = self.model(element, name)?;
        if let DeviceModel::Vdmos(model) = &*model {
            let count = element.positive("m", 1.0)?;
            return Ok(self.builder.vdmos(&element.label, [drain, gate, source], model, count));
        }
        let DeviceModel::Mosfet(model) = &*model else {
            return Err(element.wrong_model(name, "NMOS, PMOS or VDMOS"));
        };
        let mut pair = |names: [&str; 2], default: f64| -> Result<[f64; 2], Diagnostic> {
            Ok([element.option(names[0])?, element.option(names[1])?]
                .map(|value| value.unwrap_or(default).max(0.0)))
        };
        let size = Geometry {
            areas: pair(["ad", "as"], 0.0)?,
            perimeters: pair(["pd", "ps"], 0.0)?,
            squares: pair(["nrd", "nrs"], 1.0)?,
            width: element.positive("w", model.w)?,
            length: element.positive("l", model.l)?,
            count: element.positive("m", 1.0)?,
        };
        if size.length <= 2.0 * model.ld {
            return Err(element.error("has no channel left: `l` must be more than twice the model's `ld`"));
        }
        Ok(self.builder.mosfet(&element.label, [drain, gate, source, bulk], model, size))
    }

    pub(super) fn jfet(&mut self, element: &mut Element) -> Result<Probe, Diagnostic> {
        let (nets, name) = (self.nets(element)?, element.word("a model")?);
        let DeviceModel::Jfet(model) = &*self.model(element, name)? else {
            return Err(element.wrong_model(name, "NJF or PJF"));
        };
        let area = area(element)?;
        Ok(self.builder.jfet(&element.label, nets, model, area))
    }

    pub(super) fn switch(&mut self, element: &mut Element, by_voltage: bool) -> Result<Probe, Diagnostic> {
        let nets = self.nets(element)?;
        let control = self.control(element, by_voltage)?;
        let name = element.word("a model")?;
        let starts_on = element.arguments.take_flag("on") & !element.arguments.take_flag("off");
        self.builder.link(&element.label, nets, Path::Conducts);
        match *self.model(element, name)? {
            DeviceModel::Switch { on, off, threshold, hysteresis } => {
                let level =
                    Level { control, rises_at: threshold + hysteresis, falls_at: threshold - hysteresis };
                Ok(self.builder.switch(
                    Term::between(nets),
                    level,
                    [(1.0 / off, 0.0), (1.0 / on, 0.0)],
                    starts_on,
                ))
            }
            DeviceModel::GradualSwitch(model) => Ok(self.builder.gradual_switch(nets, control, model)),
            _ => Err(element.wrong_model(name, "SW, CSW, VSWITCH or ISWITCH")),
        }
    }
}
