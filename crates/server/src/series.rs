//! A signal's past, as the page plots it.

use serde::Serialize;
use twinstep_sim::trace::Envelope;

/// Points to join with lines.
#[derive(Default, Serialize, utoipa::ToSchema)]
pub struct Series {
    /// In seconds.
    pub times: Vec<f64>,
    pub values: Vec<f64>,
}

impl Series {
    pub fn of(envelope: &Envelope) -> Series {
        let (times, values) = envelope.points().unzip();
        Series { times, values }
    }
}
