//! Times the pulses on a logic line.

use serde::{Deserialize, Serialize};
use twinstep_base::Time;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Pulses {
    pub is_high: bool,
    rose: Time,
    /// Of the last pulse that has ended.
    pub width: Time,
}

impl Pulses {
    #[inline]
    pub fn note(&mut self, time: Time, is_high: bool) {
        match (std::mem::replace(&mut self.is_high, is_high), is_high) {
            (false, true) => self.rose = time,
            (true, false) => self.width = time - self.rose,
            _ => {}
        }
    }
}
