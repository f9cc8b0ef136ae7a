//! The values behind the OPC UA variables: a copy taken between two ticks, so that reads never wait.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use opcua::types::{DataValue, NodeId, NumericRange, StatusCode, Variant, VariantScalarTypeId as Type};
use twinstep_server::{Between, Remote};
use twinstep_sim::{Kind, Model, Signal, Simulation, Value};

#[derive(Clone)]
pub struct Values {
    remote: Remote,
    image: Arc<Mutex<Image>>,
}

struct Image {
    /// The model that `signal` points into. A reload brings another.
    model: Option<Arc<Model>>,
    variables: Vec<Variable>,
}

struct Variable {
    name: String,
    data_type: Type,
    signal: Option<Signal>,
    value: Option<Value>,
}

fn scalar_type(signal: Signal, model: &Model) -> Type {
    match (signal.kind(), model.type_name(signal).as_str()) {
        (Kind::Bool, _) => Type::Boolean,
        (Kind::Text, _) => Type::String,
        (Kind::Real, "REAL") => Type::Float,
        (Kind::Real | Kind::Time, _) => Type::Double,
        (_, "SINT") => Type::SByte,
        (_, "USINT" | "BYTE") => Type::Byte,
        (_, "INT") => Type::Int16,
        (_, "UINT" | "WORD") => Type::UInt16,
        (_, "DINT") => Type::Int32,
        (_, "UDINT" | "DWORD") => Type::UInt32,
        (_, "ULINT" | "LWORD") => Type::UInt64,
        _ => Type::Int64,
    }
}

/// A built-in type's node has the type's own number.
pub fn data_type(signal: Signal, model: &Model) -> NodeId {
    NodeId::new(0, scalar_type(signal, model) as u32)
}

impl Values {
    pub fn new(names: &[String], model: &Model, remote: &Remote) -> Values {
        let variable = |name: &String| Variable {
            name: name.clone(),
            data_type: model.find_signal(name).map_or(Type::Double, |signal| scalar_type(signal, model)),
            signal: None,
            value: None,
        };
        let image = Image { model: None, variables: names.iter().map(variable).collect() };
        Values { remote: remote.clone(), image: Arc::new(Mutex::new(image)) }
    }

    fn image(&self) -> MutexGuard<'_, Image> {
        self.image.lock().expect("no user of the image panics")
    }

    pub async fn keep_fresh(self, period_ms: u64) {
        loop {
            let values = self.clone();
            if self.remote.ask(move |run| values.image().refresh(run.simulation())).await.is_none() {
                return;
            }
            tokio::time::sleep(Duration::from_millis(period_ms)).await;
        }
    }

    pub fn read(&self, index: usize) -> Result<DataValue, StatusCode> {
        let image = self.image();
        let Variable { data_type, value, .. } = &image.variables[index];
        let variant = match value.clone().ok_or(StatusCode::BadNoData)? {
            Value::Bool(on) => Variant::from(on),
            Value::Int(number) => number.into(),
            Value::Uint(number) => number.into(),
            Value::Single(number) => number.into(),
            Value::Real(number) => number.into(),
            Value::Text(text) => text.into(),
        };
        Ok(DataValue::new_now(variant.cast(*data_type)))
    }

    /// Answers once the write has been made, so a read that follows sees it.
    pub fn write(&self, index: usize, written: DataValue, range: &NumericRange) -> StatusCode {
        let value = match written.value {
            _ if range.has_range() => return StatusCode::BadWriteNotSupported,
            Some(Variant::Boolean(on)) => Value::Bool(on),
            Some(Variant::String(text)) => Value::Text(text.as_ref().to_owned()),
            Some(Variant::UInt64(number)) => Value::Uint(number),
            Some(Variant::Float(number)) => Value::Real(number.into()),
            Some(Variant::Double(number)) => Value::Real(number),
            other => match other.map(|variant| variant.convert(Type::Int64)) {
                Some(Variant::Int64(number)) => Value::Int(number),
                _ => return StatusCode::BadTypeMismatch,
            },
        };
        let values = self.clone();
        let done = self.remote.ask(move |run| values.image().write(index, &value, run));
        let status = tokio::task::block_in_place(|| tokio::runtime::Handle::current().block_on(done));
        status.unwrap_or(StatusCode::BadShutdown)
    }
}

impl Image {
    fn follow_reload(&mut self, model: &Arc<Model>) {
        if !self.model.as_ref().is_some_and(|known| Arc::ptr_eq(known, model)) {
            self.variables
                .iter_mut()
                .for_each(|variable| variable.signal = model.find_signal(&variable.name));
            self.model = Some(model.clone());
        }
    }

    fn refresh(&mut self, simulation: &Simulation) {
        self.follow_reload(simulation.model());
        for variable in &mut self.variables {
            variable.value = variable.signal.map(|signal| simulation.read(signal));
        }
    }

    fn write(&mut self, index: usize, value: &Value, mut run: Between) -> StatusCode {
        self.follow_reload(run.simulation().model());
        let variable = &mut self.variables[index];
        let Some(signal) = variable.signal else { return StatusCode::BadNodeIdUnknown };
        match run.set(&variable.name, value) {
            Ok(()) => {
                variable.value = Some(run.simulation().read(signal));
                StatusCode::Good
            }
            Err(_) if run.simulation().stopped().is_some() => StatusCode::BadDeviceFailure,
            Err(_) => StatusCode::BadOutOfRange,
        }
    }
}
