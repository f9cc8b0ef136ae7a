//! The server, as a script or a page on this computer uses it.

#![expect(clippy::disallowed_methods, reason = "waiting needs the wall clock")]

#[path = "../../../sim/tests/damage/mod.rs"]
mod damage;
mod damaged;
mod files;
mod guards;
mod looks;
mod served;
mod sockets;
mod steering;
mod tabs;
mod timeline;
mod variables;
