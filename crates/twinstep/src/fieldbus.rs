//! The Modbus and OPC UA servers of `twinstep serve`.

use std::net::IpAddr;
use std::path::PathBuf;

use twinstep_fieldbus::{Access, Servers};
use twinstep_server::Server;
use twinstep_sim::{Diagnostic, Model};

use crate::Exit;
use crate::terminal::{refuse, say};

const PASSWORD_VARIABLE: &str = "TWINSTEP_OPCUA_PASSWORD";

#[derive(clap::Args)]
pub struct FieldbusArgs {
    /// The address for the scene's Modbus and OPC UA servers; on any but loopback, OPC UA demands a password
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    fieldbus_host: IpAddr,
    /// Where OPC UA keeps its certificate and key [default: ~/.twinstep/opcua]
    #[arg(long, value_name = "DIR")]
    opcua_certificates: Option<PathBuf>,
}

impl FieldbusArgs {
    /// Opens what the scene asks for, and says where.
    pub fn open(&self, model: &Model, server: &Server) -> Result<Servers, Exit> {
        let refusal = |error: std::io::Error| refuse(Diagnostic::error(error.to_string()));
        let given = std::env::var(PASSWORD_VARIABLE).ok().filter(|password| !password.is_empty());
        let own_folder = || std::env::home_dir().unwrap_or_default().join(".twinstep").join("opcua");
        let access = Access {
            host: self.fieldbus_host,
            password: given.clone().map_or_else(twinstep_server::new_secret, Ok).map_err(refusal)?,
            certificates: self.opcua_certificates.clone().unwrap_or_else(own_folder),
        };
        let servers = Servers::open(model, &access, &server.remote()).map_err(refusal)?;
        servers.modbus.iter().try_for_each(|address| say!("Modbus TCP on {address}"))?;
        let login = match given {
            _ if access.host.is_loopback() => String::new(),
            Some(_) => format!(", user twinstep, with the password in {PASSWORD_VARIABLE}"),
            None => format!(", user twinstep, password {}", access.password),
        };
        servers.opcua.iter().try_for_each(|address| say!("OPC UA on opc.tcp://{address}/{login}"))?;
        Ok(servers)
    }
}
