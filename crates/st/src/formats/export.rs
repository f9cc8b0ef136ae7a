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
            if word == "PLC_CONFIGURATION" {
                channels(&source[..end], start, &mut text);
            }
            kept_from = end;
        }
        start = end.unwrap_or(start + line.len());
    }
    text.push(&source[kept_from..], kept_from..source.len());
    text
}

/// The PLC configuration, from `start` on, gives names to channels and to their bits. Each is a global.
fn channels(source: &str, start: usize, text: &mut Text) {
    let quoted = |line: &'_ str| line.split('\'').nth(1).unwrap_or_default().to_owned();
    let (mut at, mut name, mut kind) = (start, String::new(), String::new());
    for line in source[start..].split_inclusive('\n') {
        let origin = at..at + line.trim_end().len();
        at += line.len();
        let (key, value) = line.split_once(':').unwrap_or_default();
        match key.split(' ').next().unwrap_or_default() {
            "_SECTION_NAME" => kind = quoted(value).to_uppercase(),
            "_SYMBOLIC_NAME" | "_BIT" => name = quoted(value),
            _ => {}
        }
        let address = value.split_whitespace().next().unwrap_or_default();
        if (key == "_IECADR" || key.starts_with("_BIT ")) && !name.is_empty() {
            // The export leaves the type to the target's files, so the size and the channel's kind must tell it.
            let ty = match address.get(2..3) {
                Some("X") => "BOOL",
                Some("B") => "BYTE",
                Some("W") => "WORD",
                Some("D") if !["FLOAT", "REAL", "ANALOG"].iter().any(|word| kind.contains(word)) => "DWORD",
                _ => "REAL",
            };
            // So that a variable of the user's with the same name comes first.
            text.push(
                "{attribute 'qualified_only'} VAR_GLOBAL(PLC_Configuration) ",
                origin.start..origin.start,
            );
            text.push(&format!("{} AT {address} : {ty}; END_VAR\n", std::mem::take(&mut name)), origin);
        }
    }
}
