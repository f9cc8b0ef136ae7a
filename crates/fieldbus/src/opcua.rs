//! The OPC UA server: a variable for each signal, in the folder Objects/twinstep.

use std::io;
use std::path::Path;

use opcua::server::address_space::VariableBuilder;
use opcua::server::diagnostics::NamespaceMetadata;
use opcua::server::node_manager::memory::{SimpleNodeManager, simple_node_manager};
use opcua::server::{ANONYMOUS_USER_TOKEN_ID, ServerBuilder, ServerEndpoint, ServerUserToken};
use opcua::types::{NodeId, QualifiedName};
use tokio::net::TcpListener;
use twinstep_server::Remote;
use twinstep_sim::Model;

use crate::Access;
use crate::opcua_values::{Values, data_type};

const NAMESPACE: &str = "urn:twinstep:signals";
const USER: &str = "twinstep";
const SAMPLING_MS: u64 = 10;

/// Serves on the current runtime from now on.
pub fn start(
    listener: TcpListener,
    model: &Model,
    names: &[String],
    access: &Access,
    remote: &Remote,
) -> io::Result<()> {
    let address = listener.local_addr()?;
    let namespace = NamespaceMetadata { namespace_uri: NAMESPACE.to_owned(), ..NamespaceMetadata::default() };
    let mut builder = ServerBuilder::new()
        .application_name("twinstep")
        .application_uri("urn:twinstep")
        .product_uri("urn:twinstep")
        .host(address.ip().to_string())
        .port(address.port())
        .discovery_urls(vec!["/".to_owned()])
        .subscription_poll_interval_ms(SAMPLING_MS)
        .with_node_manager(simple_node_manager(namespace, "signals"));
    builder.limits_mut().subscriptions.min_sampling_interval_ms = SAMPLING_MS as f64;
    builder.limits_mut().subscriptions.min_publishing_interval_ms = SAMPLING_MS as f64;
    // The library makes its folders whether it has a certificate or not.
    let unused_certificates = tempfile::tempdir()?;
    let builder = if access.host.is_loopback() {
        let anonymous = [ANONYMOUS_USER_TOKEN_ID.to_owned()];
        builder
            .pki_dir(unused_certificates.path())
            .add_endpoint("none", ServerEndpoint::new_none("/", &anonymous))
    } else {
        secured(builder, access)?
    };
    let (server, handle) = builder.build().map_err(io::Error::other)?;
    let nodes = handle.node_managers().get_of_type::<SimpleNodeManager>().expect("it was added above");
    let values = Values::new(names, model, remote);
    add_variables(
        &nodes,
        handle.get_namespace_index(NAMESPACE).expect("it was added above"),
        model,
        names,
        &values,
    );
    tokio::spawn(values.keep_fresh(SAMPLING_MS));
    tokio::spawn(server.run_with(listener));
    Ok(())
}

/// Only signed and encrypted sessions, and only with the password. That decides who is let in, so any
/// client certificate will do.
fn secured(builder: ServerBuilder, access: &Access) -> io::Result<ServerBuilder> {
    make_private_folder(&access.certificates)?;
    let users = [USER.to_owned()];
    Ok(builder
        .pki_dir(&access.certificates)
        .create_sample_keypair(true)
        .trust_client_certs(true)
        .add_user_token(USER, ServerUserToken::user_pass(USER, &access.password))
        .add_endpoint("basic256sha256", ServerEndpoint::new_basic256sha256_sign_encrypt("/", &users))
        .add_endpoint("aes256", ServerEndpoint::new_aes256_sha256_rsapss_sign_encrypt("/", &users)))
}

/// The library writes its key with the usual permissions, so the folder has to keep others out.
fn make_private_folder(certificates: &Path) -> io::Result<()> {
    let folder = certificates.join("private");
    std::fs::create_dir_all(&folder)?;
    #[cfg(unix)]
    std::fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

fn add_variables(
    nodes: &SimpleNodeManager,
    namespace: u16,
    model: &Model,
    names: &[String],
    values: &Values,
) {
    let mut space = nodes.address_space().write();
    let folder = NodeId::new(namespace, 1);
    space.add_folder(
        &folder,
        QualifiedName::new(namespace, "twinstep"),
        "twinstep",
        &NodeId::objects_folder_id(),
    );
    for (index, name) in names.iter().enumerate() {
        let Some(signal) = model.find_signal(name) else { continue };
        let id = NodeId::new(namespace, name.clone());
        let variable = VariableBuilder::new(&id, QualifiedName::new(namespace, name.as_str()), name.as_str())
            .data_type(data_type(signal, model))
            .organized_by(&folder);
        if signal.is_settable() { variable.writable() } else { variable }.insert(&mut *space);
        let (reader, writer) = (values.clone(), values.clone());
        nodes.inner().add_read_callback(id.clone(), move |_, _, _| reader.read(index));
        nodes.inner().add_write_callback(id, move |value, range| writer.write(index, value, range));
    }
}
