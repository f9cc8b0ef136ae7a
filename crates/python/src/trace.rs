//! Traces as columns that NumPy can take without a loop in Python.

use std::io;
use std::sync::mpsc::{self, Sender};

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use twinstep_sim::trace::{Ending, Recorder, TraceWriter};
use twinstep_sim::{Kind, Simulation, Time, Value};

use crate::convert::{fault, signal_error};
use crate::simulation::Interrupts;

/// Eight gigabytes.
const MAX_VALUES: u64 = 1 << 30;

/// For each signal, and first for the time: its name, its NumPy type, and its bytes or its texts.
pub type Columns = Vec<(String, &'static str, Py<PyAny>)>;

#[derive(Default)]
struct Cells {
    numpy_type: &'static str,
    bytes: Vec<u8>,
    texts: Vec<String>,
}

impl Cells {
    fn push(&mut self, kind: Kind, value: &Value) {
        let mut add = |numpy_type, bytes: &[u8]| {
            self.numpy_type = numpy_type;
            self.bytes.extend_from_slice(bytes);
        };
        match (kind, value) {
            (_, Value::Text(text)) => self.texts.push(text.clone()),
            (_, Value::Bool(on)) => add("bool", &[u8::from(*on)]),
            (Kind::Int, Value::Int(number)) => add("int64", &number.to_ne_bytes()),
            (Kind::Int, Value::Uint(number)) => add("uint64", &number.to_ne_bytes()),
            _ => add("float64", &value.number().to_ne_bytes()),
        }
    }
}

struct Collector {
    columns: Vec<(Kind, Cells)>,
    done: Sender<Vec<(Kind, Cells)>>,
}

impl TraceWriter for Collector {
    fn row(&mut self, time: Time, values: &[Value], _: &Simulation) -> io::Result<()> {
        let time = Value::Real(time.seconds());
        self.columns
            .iter_mut()
            .zip(std::iter::once(&time).chain(values))
            .for_each(|((kind, cells), value)| cells.push(*kind, value));
        Ok(())
    }

    fn finish(self: Box<Self>, _: &Simulation) -> io::Result<()> {
        self.done.send(self.columns).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

pub fn record(
    python: Python,
    run: &mut Simulation,
    patterns: &[String],
    ticks: u64,
    every: Option<Time>,
) -> PyResult<Columns> {
    let model = run.model().clone();
    let matches = patterns.iter().map(|pattern| model.signals_matching(pattern).map_err(signal_error));
    let columns = matches.collect::<PyResult<Vec<_>>>()?.concat();
    let (length, every) = (model.tick() * ticks, every.unwrap_or(model.sample_period()));
    if every == Time::ZERO || length.div_floor(every).saturating_mul(columns.len() as u64 + 1) > MAX_VALUES {
        return Err(PyValueError::new_err(format!(
            "a trace holds at most {MAX_VALUES} values: choose a longer `every`"
        )));
    }
    let ((done, collected), mut interrupts) = (mpsc::channel(), Interrupts::default());
    let (ending, _) = python.detach(|| {
        let kinds = std::iter::once(Kind::Real).chain(columns.iter().map(|(_, signal)| signal.kind()));
        let collector = Collector { columns: kinds.map(|kind| (kind, Cells::default())).collect(), done };
        Recorder::new(&columns, every, vec![Box::new(collector)])
            .run(run, run.time() + length, |_| interrupts.go_on())
    })?;
    interrupts.finish()?;
    if let Ending::Faulted(stopped) = ending {
        return Err(fault(&stopped, &model));
    }
    let names = std::iter::once("time".to_owned()).chain(columns.into_iter().map(|(name, _)| name));
    let column = |(name, (kind, cells)): (String, (Kind, Cells))| match kind {
        Kind::Text => Ok((name, "str", cells.texts.into_py_any(python)?)),
        _ => Ok((name, cells.numpy_type, PyByteArray::new(python, &cells.bytes).into_py_any(python)?)),
    };
    names.zip(collected.into_iter().flatten()).map(column).collect()
}
