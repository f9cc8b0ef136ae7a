//! `modbus:` and `opcua:`: what a scene offers to a real PLC or HMI. The sockets are in `twinstep-fieldbus`.

mod encoding;
mod modbus;
mod registers;

use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use self::modbus::ModbusSpec;
pub use self::registers::{Refusal, Registers, Table};
use crate::Model;
use crate::load::Loader;
use crate::yaml::Spanned;

/// An OPC UA server, which `twinstep serve` opens on 127.0.0.1.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Opcua")]
pub(crate) struct OpcUaSpec {
    /// Default: 4840.
    port: Option<u16>,
    /// The signals to offer; `*` matches any text. Default: the PLC's globals and all that the scene wires.
    signals: Option<Vec<Spanned<String>>>,
}

/// The OPC UA server that a scene asks for.
pub struct OpcUa {
    pub port: u16,
    pub signals: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Servers {
    pub modbus: Option<Registers>,
    pub opcua: Option<OpcUa>,
}

impl Model {
    pub fn modbus(&self) -> Option<&Registers> {
        self.servers.modbus.as_ref()
    }

    pub fn opcua(&self) -> Option<&OpcUa> {
        self.servers.opcua.as_ref()
    }
}

impl OpcUaSpec {
    pub fn build(&self, model: &Model, loader: &mut Loader) -> OpcUa {
        let mut signals: Vec<String> = match &self.signals {
            Some(patterns) => {
                let matching = |pattern: &Spanned<String>| {
                    model
                        .signals_matching(pattern)
                        .map_err(|problem| loader.report(problem.at(pattern.span)))
                        .ok()
                };
                patterns.iter().filter_map(matching).flatten().map(|(name, _)| name).collect()
            }
            None => model
                .project()
                .global_names()
                .take(MAX_DEFAULT_SIGNALS)
                .chain(model.wired_names().map(str::to_owned))
                .collect(),
        };
        let mut seen = indexmap::IndexSet::new();
        signals.retain(|name| seen.insert(name.to_lowercase()));
        OpcUa { port: self.port.unwrap_or(4840), signals }
    }
}

/// A program with more globals than this has large arrays, and should list what it offers.
const MAX_DEFAULT_SIGNALS: usize = 100_000;
