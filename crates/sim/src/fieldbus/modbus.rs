//! The keys of `modbus:`, and where located variables go.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::{Diagnostic, Kind, Span};
use twinstep_st::{Area, Location, Size};

use super::encoding::Encoding;
use super::registers::{Point, Registers, Table};
use crate::load::Loader;
use crate::scene::{Positive, Quantity, Ratio};
use crate::signals::Need;
use crate::yaml::Spanned;
use crate::{Model, Signal};

/// A Modbus TCP server, which `twinstep serve` opens on 127.0.0.1.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Modbus")]
pub(crate) struct ModbusSpec {
    /// Default: 5020, since 502 needs an administrator.
    port: Option<u16>,
    /// Whether a number in several registers starts with its low word. Default: false.
    #[serde(default)]
    low_word_first: bool,
    /// Addresses for signals. Located variables have theirs without it.
    #[serde(default)]
    map: Vec<Spanned<PointSpec>>,
}

/// One signal, and its address in one of the four tables. Addresses count from 0.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ModbusPoint")]
struct PointSpec {
    /// Any signal but text.
    signal: Spanned<String>,
    /// A bit that the master reads and writes.
    coil: Option<u16>,
    /// A bit that the master reads.
    discrete_input: Option<u16>,
    /// A number that the master reads and writes.
    holding_register: Option<u16>,
    /// A number that the master reads.
    input_register: Option<u16>,
    /// How a number is held. Default: `float32` for a REAL, else an integer of 16 or 32 bits that fits the type.
    #[serde(rename = "type")]
    encoding: Option<Encoding>,
    /// Counts of the register for one unit of the signal: 1000 turns metres into millimetres. Default: 1.
    gain: Option<Positive<Ratio>>,
}

impl ModbusSpec {
    /// Declares the tags that only the master writes, and has the types of all points checked.
    pub fn request(&self, loader: &mut Loader) {
        for point in &self.map {
            let is_bit = point.coil.or(point.discrete_input).is_some();
            loader.port(&point.signal, if is_bit { Need::Switch } else { Need::Number });
            if point.coil.or(point.holding_register).is_some() {
                loader.port(&point.signal, Need::Outside);
            }
        }
    }

    pub fn build(&self, span: Span, model: &Model, loader: &mut Loader) -> Registers {
        let mut registers = Registers {
            port: self.port.unwrap_or(5020),
            is_low_word_first: self.low_word_first,
            points: BTreeMap::new(),
        };
        for spec in &self.map {
            let Some(signal) = model.find_signal(&spec.signal) else { continue };
            if let Err(problem) =
                spec.place(signal, model).and_then(|(place, point)| registers.add(place, point))
            {
                loader.report(problem.at(spec.span));
            }
        }
        for (name, location) in model.project().located() {
            let Some(signal) = model.find_signal(&name) else { continue };
            let encoding = natural_encoding(signal, model);
            let encoding = if location.size == Size::Long { encoding.widened() } else { encoding };
            let place = conventional_place(location)
                .ok_or_else(|| Diagnostic::error("its location has no Modbus address"));
            let point = Point { name: name.clone(), signal, encoding, gain: 1.0 };
            if let Err(problem) = place.and_then(|place| registers.add(place, point))
                && !self.map.iter().any(|spec| model.find_signal(&spec.signal) == Some(signal))
            {
                let warning =
                    Diagnostic::warning(format!("`{name}` is not offered over Modbus: {}", problem.message));
                loader.report(
                    warning.at(Span { end: span.start, ..span }).help("give it an address under `map:`"),
                );
            }
        }
        registers
    }
}

fn natural_encoding(signal: Signal, model: &Model) -> Encoding {
    Encoding::for_type(&model.type_name(signal), signal.kind() == Kind::Real)
}

impl PointSpec {
    fn place(&self, signal: Signal, model: &Model) -> Result<((Table, usize), Point), Diagnostic> {
        let places = [
            (Table::Coils, self.coil),
            (Table::DiscreteInputs, self.discrete_input),
            (Table::HoldingRegisters, self.holding_register),
            (Table::InputRegisters, self.input_register),
        ];
        let mut given =
            places.into_iter().filter_map(|(table, address)| Some((table, usize::from(address?))));
        let (Some(place), None) = (given.next(), given.next()) else {
            let help = "give one of `coil`, `discrete_input`, `holding_register` and `input_register`";
            return Err(Diagnostic::error("a point has one address").help(help));
        };
        if matches!(place.0, Table::Coils | Table::DiscreteInputs)
            && (self.encoding.is_some() || self.gain.is_some())
        {
            return Err(
                Diagnostic::error("a bit has no `type` or `gain`").help("remove it, or use a register")
            );
        }
        let encoding = self.encoding.unwrap_or_else(|| natural_encoding(signal, model));
        Ok((
            place,
            Point {
                name: self.signal.value.clone(),
                signal,
                encoding,
                gain: self.gain.map_or(1.0, Quantity::si),
            },
        ))
    }
}

impl Registers {
    fn add(&mut self, (table, first): (Table, usize), point: Point) -> Result<(), Diagnostic> {
        let count = point.encoding.registers();
        if first + count > 1 << 16 {
            return Err(Diagnostic::error("it runs past the last address, 65535").help("choose a lower one"));
        }
        if let Some((start, other)) = (first..first + count).find_map(|address| self.covering(table, address))
        {
            let free = start + other.encoding.registers();
            let problem =
                Diagnostic::error(format!("address {} is taken by `{}`", start.max(first), other.name));
            return Err(problem.help(format!("the next after it is {free}")));
        }
        self.points.insert((table, first), point);
        Ok(())
    }
}

/// OpenPLC's addresses, with further blocks for the locations that it leaves out.
fn conventional_place(Location { area, size, index, bit }: Location) -> Option<(Table, usize)> {
    let (table, base, stride) = match (area, size) {
        (Area::Input, Size::Bit) => (Table::DiscreteInputs, 0, 8),
        (Area::Output, Size::Bit) => (Table::Coils, 0, 8),
        (Area::Memory, Size::Bit) => (Table::Coils, 8192, 8),
        (Area::Input, Size::Word) => (Table::InputRegisters, 0, 1),
        (Area::Input, Size::Double) => (Table::InputRegisters, 2048, 2),
        (Area::Input, Size::Long) => (Table::InputRegisters, 4096, 4),
        (Area::Output, Size::Word) => (Table::HoldingRegisters, 0, 1),
        (Area::Memory, Size::Word) => (Table::HoldingRegisters, 1024, 1),
        (Area::Memory, Size::Double) => (Table::HoldingRegisters, 2048, 2),
        (Area::Memory, Size::Long) => (Table::HoldingRegisters, 4096, 4),
        (Area::Output, Size::Double) => (Table::HoldingRegisters, 8192, 2),
        (Area::Output, Size::Long) => (Table::HoldingRegisters, 10240, 4),
        (_, Size::Byte) => return None,
    };
    (index < 1024).then(|| (table, base + index as usize * stride + usize::from(bit)))
}
