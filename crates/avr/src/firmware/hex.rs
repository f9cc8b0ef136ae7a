//! Intel HEX.

use ihex::{ReaderError, Record};
use twinstep_base::{Diagnostic, FileId, Span};

use super::{Firmware, Image};

impl Firmware {
    /// `text` is the whole of `file`.
    pub fn from_hex(file: FileId, text: &str) -> Result<Firmware, Diagnostic> {
        let (mut image, mut base, mut offset, mut has_ended) = (Image::default(), 0, 0, false);
        let mut span = Span::new(file, 0..0);
        for line in text.split_inclusive(['\n', '\r']) {
            // DOS tools end a file with Ctrl-Z.
            let record = line.trim().trim_end_matches('\x1a');
            let start = offset + line.len() - line.trim_start().len();
            offset += line.len();
            if record.is_empty() {
                continue;
            }
            span = Span::new(file, start..start + record.len());
            if has_ended {
                let help = "to join two files, remove the first one's `:00000001FF`";
                return Err(Diagnostic::error("there is more after the end-of-file record")
                    .at(span)
                    .help(help));
            }
            match Record::from_record_string(record).map_err(|error| damaged(error).at(span))? {
                Record::Data { offset, value } => {
                    image.place(base + usize::from(offset), &value).map_err(|error| error.at(span))?;
                }
                Record::ExtendedSegmentAddress(segment) => base = usize::from(segment) << 4,
                Record::ExtendedLinearAddress(upper) => base = usize::from(upper) << 16,
                Record::StartSegmentAddress { .. } | Record::StartLinearAddress(_) => {}
                Record::EndOfFile => has_ended = true,
            }
        }
        if !has_ended {
            let message = "the HEX file is cut short: it has no end-of-file record";
            return Err(Diagnostic::error(message).at(span).help(EXPORT_AGAIN));
        }
        image.finish()
    }
}

const EXPORT_AGAIN: &str = "the file is damaged: build or export it again";

fn damaged(error: ReaderError) -> Diagnostic {
    let message = match error {
        ReaderError::ChecksumMismatch(sum, written) => {
            format!("bad checksum: the record ends in {written:02X}, but its bytes call for {sum:02X}")
        }
        ReaderError::MissingStartCode => "this is not Intel HEX, in which every line starts with `:`".into(),
        other => format!("bad Intel HEX record: {other}"),
    };
    Diagnostic::error(message).help(EXPORT_AGAIN)
}
