//! Recording signals over time. Rows stream to disk, so memory does not grow with a run.

mod atomic_file;
mod csv;
mod envelope;
mod parquet;
pub(crate) mod plot;
mod recorder;
mod svg;
mod vcd;

use std::io;
use std::path::Path;

use twinstep_base::{Time, Value};

pub use self::atomic_file::AtomicFile;
pub(crate) use self::csv::spreadsheet_text;
pub use self::envelope::Envelope;
pub use self::recorder::{Ending, Recorder};
use crate::{Signal, Simulation};

/// A signal to record, and the name that it was asked for by.
pub type Column = (String, Signal);

/// Somewhere for samples to go.
pub trait TraceWriter {
    /// One value for each column. `simulation` is at the end of the tick that holds `time`.
    fn row(&mut self, time: Time, values: &[Value], simulation: &Simulation) -> io::Result<()>;

    /// Completes the file and puts it in place. `simulation` is as the run left it.
    fn finish(self: Box<Self>, simulation: &Simulation) -> io::Result<()>;
}

/// The writer for the format that the extension of `path` names.
pub fn writer(path: &Path, columns: &[Column]) -> io::Result<Box<dyn TraceWriter>> {
    let extension = crate::load::extension(path);
    Ok(match extension.as_str() {
        "csv" => Box::new(csv::Csv::new(AtomicFile::create(path)?, columns)?),
        "vcd" => Box::new(vcd::Vcd::new(AtomicFile::create(path)?, columns)?),
        "parquet" => Box::new(parquet::Parquet::new(AtomicFile::create(path)?, columns)),
        "svg" => Box::new(svg::Svg::new(AtomicFile::create(path)?, columns)?),
        _ => {
            return Err(io::Error::other(format!(
                "`.{extension}` is not a supported format: use .csv, .vcd, .parquet, .svg or .html"
            )));
        }
    })
}
