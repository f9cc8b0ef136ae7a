//! Traces as CSV.

use std::fmt::Write;
use std::io;

use twinstep_base::units::split_number;
use twinstep_base::{Time, Value};

use super::{AtomicFile, Column, TraceWriter};
use crate::Simulation;

pub(super) struct Csv {
    writer: csv::Writer<AtomicFile>,
    /// Each column's last value and its text: most values hold from one row to the next.
    cells: Vec<(Option<Value>, String)>,
    time: String,
}

impl Csv {
    pub fn new(file: AtomicFile, columns: &[Column]) -> io::Result<Csv> {
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record(
            std::iter::once("time".to_owned()).chain(columns.iter().map(|(name, _)| spreadsheet_text(name))),
        )?;
        Ok(Csv { writer, cells: vec![(None, String::new()); columns.len()], time: String::new() })
    }
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
pub(crate) fn spreadsheet_text(text: &str) -> String {
    let is_formula =
        text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.len() > 1 && !is_quantity(text);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

/// `-12` and `-5 mm` compute nothing.
fn is_quantity(text: &str) -> bool {
    split_number(text).is_some_and(|(_, unit)| unit.chars().all(|c| c.is_alphabetic() || c == ' '))
}

impl TraceWriter for Csv {
    fn row(&mut self, time: Time, values: &[Value], _: &Simulation) -> io::Result<()> {
        self.time.clear();
        write!(self.time, "{}", time.decimal_seconds()).map_err(io::Error::other)?;
        self.writer.write_field(&self.time)?;
        for ((last, cell), value) in self.cells.iter_mut().zip(values) {
            if last.as_ref() != Some(value) {
                cell.clear();
                match value {
                    Value::Text(text) => *cell = spreadsheet_text(text),
                    // What `Display` gives, several times as fast.
                    Value::Real(x) if x.abs() < 1e16 => {
                        cell.push_str(zmij::Buffer::new().format_finite(*x).trim_end_matches(".0"))
                    }
                    number => write!(cell, "{number}").map_err(io::Error::other)?,
                }
                *last = Some(value.clone());
            }
            self.writer.write_field(cell)?;
        }
        Ok(self.writer.write_record(None::<&[u8]>)?)
    }

    fn finish(self: Box<Self>, _: &Simulation) -> io::Result<()> {
        self.writer.into_inner().map_err(csv::IntoInnerError::into_error)?.commit()
    }
}
