//! Traces as Parquet, with a typed column for each signal.

use std::io;
use std::sync::Arc;

use parquet::basic::{Compression, ConvertedType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DoubleType, FloatType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;
use twinstep_base::{Kind, Time, Value};

use super::{AtomicFile, Column, TraceWriter};
use crate::Simulation;

/// Bounds the memory that a row group takes.
const VALUES_PER_GROUP: usize = 4 << 20;

pub(super) struct Parquet {
    /// Until the first row, which shows each column's exact type.
    waiting: Option<(AtomicFile, Vec<(String, Kind)>)>,
    writer: Option<SerializedFileWriter<AtomicFile>>,
    /// The time, then the signals.
    group: Vec<Cells>,
    rows: usize,
}

enum Cells {
    Bool(Vec<bool>),
    /// Unsigned values are kept by their bits.
    Int(Vec<i64>),
    Single(Vec<f32>),
    Real(Vec<f64>),
    Text(Vec<ByteArray>),
}

impl Parquet {
    pub fn new(file: AtomicFile, columns: &[Column]) -> Parquet {
        let signals = columns.iter().map(|(name, signal)| (name.clone(), signal.kind()));
        let columns = std::iter::once(("time".to_owned(), Kind::Real)).chain(signals).collect();
        Parquet { waiting: Some((file, columns)), writer: None, group: vec![], rows: 0 }
    }

    fn start<'a>(&mut self, first_row: impl Iterator<Item = &'a Value>) -> Result<()> {
        let Some((file, columns)) = self.waiting.take() else { return Ok(()) };
        let mut fields = vec![];
        for ((name, kind), value) in columns.iter().zip(first_row) {
            let (cells, physical, converted) = match (kind, value) {
                (_, Value::Bool(_)) => (Cells::Bool(vec![]), Physical::BOOLEAN, ConvertedType::NONE),
                (_, Value::Text(_)) => (Cells::Text(vec![]), Physical::BYTE_ARRAY, ConvertedType::UTF8),
                (_, Value::Single(_)) => (Cells::Single(vec![]), Physical::FLOAT, ConvertedType::NONE),
                (Kind::Int, Value::Uint(_)) => (Cells::Int(vec![]), Physical::INT64, ConvertedType::UINT_64),
                (Kind::Int, _) => (Cells::Int(vec![]), Physical::INT64, ConvertedType::NONE),
                _ => (Cells::Real(vec![]), Physical::DOUBLE, ConvertedType::NONE),
            };
            let field = Type::primitive_type_builder(name, physical).with_converted_type(converted);
            fields.push(Arc::new(field.with_repetition(Repetition::REQUIRED).build()?));
            self.group.push(cells);
        }
        let schema = Type::group_type_builder("trace").with_fields(fields).build()?;
        // A dictionary of floats that hardly repeat costs more time than all the rest.
        let properties =
            WriterProperties::builder().set_compression(Compression::SNAPPY).set_dictionary_enabled(false);
        self.writer = Some(SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties.build()))?);
        Ok(())
    }

    fn write_group(&mut self) -> Result<()> {
        let Some(writer) = self.writer.as_mut().filter(|_| self.rows > 0) else { return Ok(()) };
        let mut group = writer.next_row_group()?;
        for cells in &mut self.group {
            if let Some(mut column) = group.next_column()? {
                cells.drain_into(&mut column)?;
                column.close()?;
            }
        }
        self.rows = 0;
        group.close().map(drop)
    }
}

impl Cells {
    fn push(&mut self, value: &Value) {
        match (self, value) {
            (Cells::Bool(cells), _) => cells.push(value.number() != 0.0),
            (Cells::Int(cells), Value::Int(number)) => cells.push(*number),
            (Cells::Int(cells), Value::Uint(number)) => cells.push(number.cast_signed()),
            (Cells::Int(cells), _) => cells.push(value.number() as i64),
            (Cells::Single(cells), _) => cells.push(value.number() as f32),
            (Cells::Real(cells), _) => cells.push(value.number()),
            (Cells::Text(cells), _) => cells.push(value.to_string().into_bytes().into()),
        }
    }

    fn drain_into(&mut self, column: &mut SerializedColumnWriter) -> Result<usize> {
        match self {
            Cells::Bool(cells) => {
                column.typed::<BoolType>().write_batch(cells.drain(..).as_slice(), None, None)
            }
            Cells::Int(cells) => {
                column.typed::<Int64Type>().write_batch(cells.drain(..).as_slice(), None, None)
            }
            Cells::Single(cells) => {
                column.typed::<FloatType>().write_batch(cells.drain(..).as_slice(), None, None)
            }
            Cells::Real(cells) => {
                column.typed::<DoubleType>().write_batch(cells.drain(..).as_slice(), None, None)
            }
            Cells::Text(cells) => {
                column.typed::<ByteArrayType>().write_batch(cells.drain(..).as_slice(), None, None)
            }
        }
    }
}

impl TraceWriter for Parquet {
    fn row(&mut self, time: Time, values: &[Value], _: &Simulation) -> io::Result<()> {
        let time = Value::Real(time.seconds());
        let row = || std::iter::once(&time).chain(values);
        self.start(row())?;
        self.group.iter_mut().zip(row()).for_each(|(cells, value)| cells.push(value));
        self.rows += 1;
        if self.rows * self.group.len() >= VALUES_PER_GROUP {
            self.write_group()?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, _: &Simulation) -> io::Result<()> {
        self.write_group()?;
        self.writer.map_or(Ok(()), |writer| writer.into_inner()?.commit())
    }
}
