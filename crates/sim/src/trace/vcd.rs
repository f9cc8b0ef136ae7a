//! Traces as a value change dump, for GTKWave, Surfer and PulseView.

use std::io;

use twinstep_base::{Kind, Time, Value};
use vcd::{IdCode, TimescaleUnit, VarType};

use super::{AtomicFile, Column, TraceWriter};
use crate::Simulation;

pub(super) struct Vcd {
    file: AtomicFile,
    /// Each column's code, last value and kind.
    variables: Vec<(IdCode, Option<Value>, Kind)>,
    /// The time of the last row, if no change has marked it.
    unmarked: Option<Time>,
}

impl Vcd {
    pub fn new(mut file: AtomicFile, columns: &[Column]) -> io::Result<Vcd> {
        let mut writer = vcd::Writer::new(&mut file);
        writer.timescale(1, TimescaleUnit::PS)?;
        writer.add_module("twinstep")?;
        let variables = columns.iter().map(|(name, signal)| {
            let (kind, width) = match signal.kind() {
                Kind::Bool => (VarType::Wire, 1),
                Kind::Int => (VarType::Integer, 64),
                Kind::Real | Kind::Time => (VarType::Real, 64),
                Kind::Text => (VarType::String, 1),
            };
            // Square brackets would be read as a range of bits.
            let name = name.replace(char::is_whitespace, "").replace('[', "(").replace(']', ")");
            Ok((writer.add_var(kind, width, &name, None)?, None, signal.kind()))
        });
        let variables = variables.collect::<io::Result<_>>()?;
        writer.upscope()?;
        writer.enddefinitions()?;
        Ok(Vcd { file, variables, unmarked: None })
    }
}

fn bits(word: u64) -> impl Iterator<Item = vcd::Value> {
    (0..=word.checked_ilog2().unwrap_or(0)).rev().map(move |bit| (word >> bit & 1 == 1).into())
}

/// A value ends at white space, so that is written as an octal escape.
fn escaped(text: &str) -> String {
    let escape = |byte: u8| {
        if byte.is_ascii_graphic() && byte != b'\\' {
            char::from(byte).to_string()
        } else {
            format!("\\{byte:03o}")
        }
    };
    text.bytes().map(escape).collect()
}

impl TraceWriter for Vcd {
    fn row(&mut self, time: Time, values: &[Value], _: &Simulation) -> io::Result<()> {
        let mut writer = vcd::Writer::new(&mut self.file);
        self.unmarked = Some(time);
        for ((code, last, kind), value) in self.variables.iter_mut().zip(values) {
            if last.as_ref() == Some(value) {
                continue;
            }
            if let Some(time) = self.unmarked.take() {
                writer.timestamp(time.picos())?;
            }
            match (kind, value) {
                (_, Value::Bool(on)) => writer.change_scalar(*code, *on)?,
                (_, Value::Text(text)) => writer.change_string(*code, &escaped(text))?,
                (Kind::Int, Value::Int(number)) => {
                    writer.change_vector(*code, bits(number.cast_unsigned()))?
                }
                (Kind::Int, Value::Uint(number)) => writer.change_vector(*code, bits(*number))?,
                _ => writer.change_real(*code, value.number())?,
            }
            *last = Some(value.clone());
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, _: &Simulation) -> io::Result<()> {
        if let Some(end) = self.unmarked {
            vcd::Writer::new(&mut self.file).timestamp(end.picos())?;
        }
        self.file.commit()
    }
}
