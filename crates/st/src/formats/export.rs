//! CODESYS 2.3 exports: Structured Text, among objects that hold no code.

use twinstep_base::FileId;

use crate::syntax::Text;

/// The first and last lines of each kind of object that is left out.
const NOT_CODE: [(&str, &str); 7] = [
    ("LIBRARY", "END_LIBRARY"),
    ("PLC_CONFIGURATION", "PLC_END"),
    ("VISUALISATION", "END_VISUALISATION"),
    ("_ALARMCONFIG", "_END_ALARMCONFIG"),
    ("_WORKSPACE", "_END_WORKSPACE"),
    ("_WATCH", "_END_WATCH"),
    ("_TOOLS", "_END_TOOLS"),
];

pub fn read(file: FileId, source: &str) -> Text<'static> {
    let mut text = Text::empty(file);
    let (mut kept_from, mut start) = (0, 0);
    let mut has_end = [true; NOT_CODE.len()];
    while let Some(line) = source[start..].split_inclusive('\n').next() {
        let word = line.split(char::is_whitespace).next().unwrap_or_default();
        let kind = NOT_CODE
            .iter()
            .position(|(first, _)| *first == word)
            .filter(|&kind| has_end[kind] && !line.contains(';'));
        let end = kind.and_then(|kind| {
            let last = format!("\n{}", NOT_CODE[kind].1);
            let found = source[start..].find(&last);
            has_end[kind] = found.is_some();
            Some(start + found? + last.len())
        });
        if let Some(end) = end {
            text.push(&source[kept_from..start], kept_from..start);
            kept_from = end;
        }
        start = end.unwrap_or(start + line.len());
    }
    text.push(&source[kept_from..], kept_from..source.len());
    text
}
