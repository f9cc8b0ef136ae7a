//! What a board has printed.

use serde::{Deserialize, Serialize};

use crate::Report;
use crate::electronics::Io;

/// An hour and a half at 115 200 baud.
const MOST_BYTES: usize = 64 << 20;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Console(#[serde(with = "serde_bytes")] Vec<u8>);

impl Console {
    /// Keeps `\r\n` as `\n`.
    pub fn print(&mut self, bytes: &[u8], io: &mut Io) {
        if self.0.len() + bytes.len() > MOST_BYTES {
            return io.warn("its console is full at 64 MiB, and keeps no more");
        }
        for &byte in bytes {
            self.0.pop_if(|last| (*last, byte) == (b'\r', b'\n'));
            self.0.push(byte);
        }
    }

    /// It only ever grows: a last `\r` is held back, since a `\n` may take its place.
    pub fn bytes(&self) -> &[u8] {
        self.0.strip_suffix(b"\r").unwrap_or(&self.0)
    }

    pub fn report(&self, id: &str, report: &mut Report) {
        report.console.insert(id.to_owned(), String::from_utf8_lossy(&self.0).into());
    }
}
