//! Values, times and errors between Python and Rust. An error's text is what the command line prints.

use std::path::Path;
use std::sync::LazyLock;

use pyo3::exceptions::{PyLookupError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyString};
use pyo3::{IntoPyObjectExt, create_exception};
use twinstep_sim::{Diagnostic, LoadError, Model, Options, ProgramCache, Stopped, Time, Value};

create_exception!(twinstep, SceneError, PyValueError, "A scene did not load. The text lists every problem.");
create_exception!(twinstep, SignalError, PyLookupError, "No signal has this name.");
create_exception!(twinstep, Fault, PyRuntimeError, "The run cannot go on. A reset or a restore clears it.");

/// Loading a scene again, as an environment does for each episode, then compiles nothing.
static PROGRAMS: LazyLock<ProgramCache> = LazyLock::new(ProgramCache::default);

pub fn load(scene: &Path, params: Vec<(String, String)>) -> PyResult<Model> {
    Model::load(scene, &Options { params, programs: PROGRAMS.clone(), ..Options::default() })
        .map_err(scene_error)
}

pub fn scene_error(error: LoadError) -> PyErr {
    SceneError::new_err(error.to_string())
}

pub fn signal_error(problem: Diagnostic) -> PyErr {
    SignalError::new_err(LoadError::from(problem).to_string())
}

pub fn fault(stopped: &Stopped, model: &Model) -> PyErr {
    Fault::new_err(stopped.diagnostic().render(model.sources(), false))
}

/// Seconds, or text such as `"10ms"`.
pub fn time(written: &Bound<PyAny>) -> PyResult<Time> {
    match written.cast::<PyString>() {
        Ok(text) => text.to_str()?.parse().map_err(PyValueError::new_err),
        Err(_) => Time::from_seconds(written.extract()?)
            .ok_or_else(|| PyValueError::new_err("a time is from 0 to 213 days")),
    }
}

#[inline]
pub fn value(written: &Bound<PyAny>) -> PyResult<Value> {
    if let Ok(number) = written.cast::<PyFloat>() {
        return Ok(Value::Real(number.value()));
    }
    if let Ok(on) = written.cast::<PyBool>() {
        return Ok(Value::Bool(on.is_true()));
    }
    // NumPy's scalars come this way too.
    (written.extract().map(Value::Int))
        .or_else(|_| written.extract().map(Value::Uint))
        .or_else(|_| written.extract().map(Value::Text))
        .or_else(|_| written.extract().map(Value::Bool))
        .or_else(|_| written.extract().map(Value::Real))
        .map_err(|_: PyErr| PyTypeError::new_err("a signal takes a bool, a number or a str"))
}

#[inline]
pub fn object<'py>(python: Python<'py>, value: Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Bool(on) => on.into_bound_py_any(python),
        Value::Int(number) => number.into_bound_py_any(python),
        Value::Uint(number) => number.into_bound_py_any(python),
        Value::Text(text) => text.into_bound_py_any(python),
        number => number.number().into_bound_py_any(python),
    }
}
