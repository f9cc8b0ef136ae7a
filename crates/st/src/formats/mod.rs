//! Sources as the vendors' tools save them, turned into Structured Text that points back into the file.

use twinstep_base::{Diagnostic, FileId, Sources};

use crate::syntax::Text;

/// A file's format follows from the extension of its name.
pub fn read<'a>(sources: &'a Sources, file: FileId, _problems: &mut Vec<Diagnostic>) -> Text<'a> {
    Text::verbatim(file, sources.text(file), 0)
}
