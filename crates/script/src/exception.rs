//! Turns what a script threw into a fault at a line of the user's file.

use std::ops::Range;

use rquickjs::{Coerced, Ctx, Value};
use twinstep_base::{Fault, FileId, Span};

/// A text that the user wrote. In stack traces it is called `user<index>`, which tells it from our own code.
pub(crate) struct UserFile {
    pub id: FileId,
    pub text: String,
    /// Bytes that were put before the first line when it was compiled.
    pub prefix: usize,
}

const FRAME: &str = "user<";

pub(crate) fn frame_name(index: usize) -> String {
    format!("{FRAME}{index}>")
}

/// What was thrown, as text, and its stack trace if it has one.
pub(crate) struct Thrown {
    pub text: String,
    pub stack: Option<String>,
}

impl Thrown {
    pub fn of<'js>(ctx: &Ctx<'js>, value: Value<'js>) -> Thrown {
        let stack = value.as_exception().and_then(|error| error.stack());
        let is_plain_object = value.is_object() && !value.is_error();
        let json = is_plain_object.then(|| ctx.json_stringify(&value).ok()??.to_string().ok()).flatten();
        let text = json.or_else(|| Some(value.get::<Coerced<String>>().ok()?.0));
        // The conversions run the script's own code, which may throw in turn.
        ctx.catch();
        Thrown { text: text.unwrap_or_else(|| "exception".into()), stack }
    }

    pub fn span(&self, files: &[UserFile]) -> Option<Span> {
        match &self.stack {
            Some(stack) => user_frames(stack, files).next().map(|(_, span)| span),
            None => throw_statement(&self.text, files),
        }
    }

    /// The loop that was interrupted. QuickJS places a jump back at whatever precedes its loop, so unless a
    /// frame lies in a loop, the next loop is meant.
    pub fn loop_span(&self, files: &[UserFile]) -> Option<Span> {
        let frames = || user_frames(self.stack.as_deref().unwrap_or_default(), files);
        if let Some((_, span)) = frames().find(|(text, span)| is_in_loop(text, span.start as usize)) {
            return Some(span);
        }
        let (text, span) = frames().next()?;
        let next = loop_keywords(text).find(|keyword| keyword.start >= span.start as usize);
        Some(next.map_or(span, |keyword| Span::new(span.file, keyword)))
    }

    pub fn fault(&self, files: &[UserFile]) -> Fault {
        let message = match self.text.as_str() {
            // With no memory left to build an error in, QuickJS throws `null`.
            "InternalError: out of memory" | "null" => {
                format!(
                    "the script ran out of memory, of which it has {} MB",
                    crate::script::HEAP_BYTES >> 20
                )
            }
            text => format!("uncaught {text}"),
        };
        Fault::new(message).at(self.span(files))
    }
}

fn loop_keywords(text: &str) -> impl Iterator<Item = Range<usize>> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| matches!(*word, "for" | "while" | "do")).filter_map(|word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let opens = text[start + word.len()..].trim_start().starts_with(['(', '{']);
        opens.then_some(start..start + word.len())
    })
}

/// Whether the line at `offset`, or one that opens a block around it, starts a loop.
fn is_in_loop(text: &str, offset: usize) -> bool {
    let starts_loop = |end: usize| {
        loop_keywords(text[..end].trim_end().lines().next_back().unwrap_or_default()).next().is_some()
    };
    let mut depth = 0;
    let opens_loop = |(at, brace): (usize, &str)| {
        depth = if brace == "}" { depth.max(0) + 1 } else { depth - 1 };
        depth < 0 && (starts_loop(at) || starts_loop(at + 1))
    };
    starts_loop(text[offset..].find('\n').map_or(text.len(), |length| offset + length))
        || text[..offset].rmatch_indices(['{', '}']).any(opens_loop)
}

/// The places in users' files that a stack trace names, innermost first, each with its file's text.
fn user_frames<'a>(stack: &'a str, files: &'a [UserFile]) -> impl Iterator<Item = (&'a str, Span)> {
    stack.lines().filter_map(|frame| locate(frame, files))
}

fn locate<'a>(frame: &str, files: &'a [UserFile]) -> Option<(&'a str, Span)> {
    let (index, place) = frame.split_once(FRAME)?.1.split_once(">:")?;
    let file = files.get(index.parse::<usize>().ok()?)?;
    let mut numbers = place.trim_end_matches(')').split(':').map(|n| n.parse::<usize>().unwrap_or(1).max(1));
    let (line, column) = (numbers.next()? - 1, numbers.next().unwrap_or(1) - 1);
    let start: usize = file.text.split_inclusive('\n').take(line).map(str::len).sum();
    let text = file.text[start..].lines().next().unwrap_or_default();
    let column = text.floor_char_boundary(column.saturating_sub(if line == 0 { file.prefix } else { 0 }));
    let word = text[column..].find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len() - column);
    Some((&file.text, Span::new(file.id, start + column..start + column + word)))
}

/// Only an `Error` carries a stack. For `throw "text"`, finds the statement if just one can be meant.
fn throw_statement(thrown: &str, files: &[UserFile]) -> Option<Span> {
    let mut statements = vec![];
    for file in files {
        for (at, keyword) in file.text.match_indices("throw") {
            let rest = file.text[at + keyword.len()..].lines().next().unwrap_or_default();
            if !rest.starts_with(char::is_alphanumeric) && !rest.trim_start().starts_with("new ") {
                let literal = rest.split(['"', '\'', '`']).nth(1).unwrap_or_default();
                statements.push((Span::new(file.id, at..at + keyword.len()), literal));
            }
        }
    }
    if statements.len() > 1 {
        statements.retain(|(_, literal)| !literal.is_empty() && thrown.starts_with(literal));
    }
    match statements[..] {
        [(span, _)] => Some(span),
        _ => None,
    }
}
