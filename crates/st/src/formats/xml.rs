//! What the XML formats share: writing Structured Text whose every part knows its place in the file.

use std::ops::Range;

use roxmltree::{Document, Node};
use twinstep_base::{Diagnostic, FileId, Span};

use crate::syntax::Text;

/// The XML parser recurses.
const MAX_DEPTH: usize = 256;

pub type Element<'a> = Node<'a, 'a>;

pub struct Writer<'a> {
    source: &'a str,
    text: Text<'static>,
    problems: &'a mut Vec<Diagnostic>,
}

pub fn translate(
    file: FileId,
    source: &str,
    problems: &mut Vec<Diagnostic>,
    write: fn(&mut Writer, Element),
) -> Text<'static> {
    let document = parse(file, source).map_err(|problem| problems.push(problem));
    let mut writer = Writer { source, text: Text::empty(file), problems };
    document.iter().for_each(|document| write(&mut writer, document.root_element()));
    writer.text
}

pub fn parse(file: FileId, source: &str) -> Result<Document<'_>, Diagnostic> {
    let mut depth = 0usize;
    for (piece, range) in pieces(source, 0..source.len()) {
        match piece {
            Piece::Tag(tag) if tag.starts_with("</") => depth = depth.saturating_sub(1),
            Piece::Tag(tag) if !tag.ends_with("/>") && !tag.starts_with("<!") && !tag.starts_with("<?") => {
                depth += 1
            }
            _ => {}
        }
        if depth > MAX_DEPTH {
            let problem =
                Diagnostic::error(format!("the XML is nested deeper than the limit of {MAX_DEPTH} levels"));
            return Err(problem.at(Span::new(file, range)));
        }
    }
    Document::parse(source).map_err(|error| {
        let line: usize = source.split_inclusive('\n').take(error.pos().row as usize - 1).map(str::len).sum();
        let at = source[line..]
            .char_indices()
            .nth(error.pos().col as usize - 1)
            .map_or(source.len(), |(column, _)| line + column);
        Diagnostic::error(format!("not valid XML: {error}"))
            .at(Span::new(file, at..at))
            .help("save or export the file again")
    })
}

enum Piece<'a> {
    Text(&'a str),
    Character(char),
    Tag(&'a str),
}

/// The XML library gives decoded text, and not where each character of it was written.
fn pieces(source: &str, within: Range<usize>) -> impl Iterator<Item = (Piece<'_>, Range<usize>)> {
    let mut at = within.start;
    std::iter::from_fn(move || {
        let (start, rest) = (at, &source[at..within.end]);
        let until = |end: &str| rest.find(end).map_or(rest.len(), |found| found + end.len());
        if let Some(data) = rest.strip_prefix("<![CDATA[") {
            let (first, length) = (start + "<![CDATA[".len(), data.find("]]>").unwrap_or(data.len()));
            at += until("]]>");
            return Some((Piece::Text(&data[..length]), first..first + length));
        }
        at += match rest.chars().next()? {
            '<' if rest.starts_with("<!--") => until("-->"),
            '<' => tag_length(rest),
            '&' => until(";"),
            _ => rest.find(['<', '&']).unwrap_or(rest.len()),
        };
        let written = &source[start..at];
        let piece = match written.as_bytes()[0] {
            b'<' => Piece::Tag(written),
            b'&' => Piece::Character(entity(written).unwrap_or(char::REPLACEMENT_CHARACTER)),
            _ => Piece::Text(written),
        };
        Some((piece, start..at))
    })
}

fn tag_length(text: &str) -> usize {
    let mut quote = None;
    let is_end = |c: char| {
        quote = if quote == Some(c) { None } else { quote.or(matches!(c, '"' | '\'').then_some(c)) };
        c == '>' && quote.is_none()
    };
    text.find(is_end).map_or(text.len(), |end| end + 1)
}

fn entity(written: &str) -> Option<char> {
    let name = written.strip_prefix('&')?.strip_suffix(';')?;
    let named = [("lt", '<'), ("gt", '>'), ("amp", '&'), ("quot", '"'), ("apos", '\'')];
    let number = || {
        name.strip_prefix("#x")
            .map_or(name.strip_prefix('#')?.parse().ok(), |hex| u32::from_str_radix(hex, 16).ok())
    };
    named
        .iter()
        .find(|(known, _)| *known == name)
        .map(|(_, character)| *character)
        .or_else(|| char::from_u32(number()?))
}

/// Elements are matched by their local name in any letter case, since tools differ in both.
pub fn is(element: Element, name: &str) -> bool {
    element.tag_name().name().eq_ignore_ascii_case(name)
}

pub fn children<'a>(parent: Element<'a>, name: &'static str) -> impl Iterator<Item = Element<'a>> {
    parent.children().filter(move |child| is(*child, name))
}

/// The first element down a path of names.
pub fn find<'a>(parent: Element<'a>, path: &[&'static str]) -> Option<Element<'a>> {
    path.iter().try_fold(parent, |parent, name| children(parent, name).next())
}

impl Writer<'_> {
    /// Words that `element` stands for.
    pub fn words(&mut self, words: &str, element: Element) {
        let start = element.range().start;
        self.text.push(words, start..start + 1 + element.tag_name().name().len());
    }

    /// The value of an attribute, or a problem if it is missing.
    pub fn attribute(&mut self, element: Element, name: &str) {
        match element.attribute_node(name) {
            Some(attribute) => self.text.push(attribute.value(), attribute.range_value()),
            None => self.refuse(
                format!("`{}` has no `{name}`", element.tag_name().name()),
                "export the file again",
                element,
            ),
        }
    }

    /// `before` and the value of an attribute, if it has one.
    pub fn optional(&mut self, before: &str, element: Element, name: &str) {
        if element.attribute(name).is_some_and(|value| !value.is_empty()) {
            self.words(before, element);
            self.attribute(element, name);
        }
    }

    /// The text inside `element`, on lines of its own.
    pub fn content(&mut self, element: Element) {
        for (piece, range) in pieces(self.source, element.range()) {
            match piece {
                Piece::Text(text) => self.text.push(text, range),
                Piece::Character(character) => self.text.push(character.encode_utf8(&mut [0; 4]), range),
                Piece::Tag(tag) if tag.starts_with("</") || tag.ends_with("/>") => {
                    self.text.push("\n", range)
                }
                Piece::Tag(_) => {}
            }
        }
    }

    /// Writes each of `items`, with `separator` between them.
    pub fn list<'a>(
        &mut self,
        items: impl Iterator<Item = Element<'a>>,
        separator: &str,
        mut write: impl FnMut(&mut Self, Element<'a>),
    ) {
        for (number, item) in items.enumerate() {
            self.words(if number == 0 { "" } else { separator }, item);
            write(self, item);
        }
    }

    pub fn written(&self) -> &str {
        &self.text.content
    }

    pub fn refuse(&mut self, message: String, help: &str, element: Element) {
        let start = element.range().start + 1;
        let span = Span::new(self.text.file, start..start + element.tag_name().name().len());
        self.problems.push(Diagnostic::error(message).at(span).help(help));
    }

    /// Refuses a body of `owner` that is in the language with this abbreviation.
    pub fn refuse_language(&mut self, abbreviation: &str, owner: &str, body: Element) {
        let language = match abbreviation {
            "LD" => "ladder (LD)",
            "FBD" => "a function block diagram (FBD)",
            "SFC" => "a sequential function chart (SFC)",
            "CFC" => "a continuous function chart (CFC)",
            "IL" => "an instruction list (IL)",
            other => other,
        };
        let message = format!("the body of `{owner}` is {language}, which is not supported");
        self.refuse(message, "twinstep runs Structured Text: rewrite this body in it", body);
    }
}
