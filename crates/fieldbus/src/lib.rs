//! Lets a real PLC or HMI run the twin. It holds no simulation logic: each request becomes a job
//! that the simulation's own thread does between two ticks.

mod modbus;
mod modbus_frame;
mod opcua;
mod opcua_values;

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use twinstep_server::Remote;
use twinstep_sim::Model;

/// What only the command line decides.
pub struct Access {
    pub host: IpAddr,
    /// Off loopback, what OPC UA demands of the user `twinstep`.
    pub password: String,
    /// Off loopback, where OPC UA keeps its certificate and key.
    pub certificates: PathBuf,
}

/// The servers that a scene asks for. They close when this is dropped.
pub struct Servers {
    pub modbus: Option<SocketAddr>,
    pub opcua: Option<SocketAddr>,
    runtime: Option<Runtime>,
}

impl Servers {
    pub fn open(model: &Model, access: &Access, remote: &Remote) -> io::Result<Servers> {
        if model.modbus().is_none() && model.opcua().is_none() {
            return Ok(Servers { modbus: None, opcua: None, runtime: None });
        }
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let (mut modbus, mut opcua) = (None, None);
        runtime.block_on(async {
            if let Some(registers) = model.modbus() {
                let listener = listen("Modbus", access.host, registers.port).await?;
                modbus = Some(listener.local_addr()?);
                tokio::spawn(modbus::serve(listener, remote.clone()));
            }
            if let Some(offer) = model.opcua() {
                let listener = listen("OPC UA", access.host, offer.port).await?;
                opcua = Some(listener.local_addr()?);
                opcua::start(listener, model, &offer.signals, access, remote)?;
            }
            Ok::<_, io::Error>(())
        })?;
        Ok(Servers { modbus, opcua, runtime: Some(runtime) })
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

async fn listen(protocol: &str, host: IpAddr, port: u16) -> io::Result<TcpListener> {
    let explain = |error: io::Error| {
        io::Error::new(error.kind(), format!("{protocol} cannot listen on {host}:{port}: {error}"))
    };
    TcpListener::bind((host, port)).await.map_err(explain)
}
