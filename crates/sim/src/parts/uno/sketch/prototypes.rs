//! Turns the tabs of a sketch into C++. In a sketch, a function may be called above its definition.

use std::ops::Range;
use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};

/// One C++ file, whose `#line` marks lead errors back to the tabs.
pub fn join(tabs: &[(PathBuf, String)]) -> String {
    let mut text = String::from("#include <Arduino.h>\n");
    for (path, tab) in tabs {
        text += &format!("#line 1 {:?}\n{tab}\n", path.to_string_lossy());
    }
    declare_functions(&text)
}

/// Declares a function before each thing above it that names it, on the same line. That is later than the
/// Arduino IDE does, so the types that it needs are more often known.
fn declare_functions(text: &str) -> String {
    let (code, directives) = blank_all_but_code(text);
    let items = top_level_items(&code);
    let mut undeclared: IndexMap<&str, IndexSet<&str>> = IndexMap::new();
    for head in
        items.iter().filter_map(|item| Head::of(&code[item.clone()])).filter(|head| head.is_definition)
    {
        undeclared.entry(head.name).or_default().insert(head.text);
    }
    let (mut result, mut copied) = (String::new(), 0);
    let mut in_macros = Some(directives.as_str());
    for item in items {
        let head = Head::of(&code[item.clone()]);
        if let Some(head) = &head
            && let Some(overloads) = undeclared.get_mut(head.name)
        {
            overloads.retain(|overload| head.is_definition && *overload != head.text);
        }
        let macros = in_macros.take_if(|_| head.is_some_and(|head| head.is_definition)).unwrap_or_default();
        let named: IndexSet<&str> = words(&code[item.clone()]).chain(words(macros)).collect();
        result += &text[copied..item.start];
        copied = item.start;
        for prototype in named.into_iter().filter_map(|name| undeclared.get(name)).flatten() {
            result += &format!("{}; ", prototype.replace(['\n', '\r'], " "));
        }
    }
    result + &text[copied..]
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|character| !is_in_word(character))
}

/// The start of a free function's declaration or definition.
struct Head<'a> {
    name: &'a str,
    text: &'a str,
    is_definition: bool,
}

impl Head<'_> {
    /// One with default arguments is left out, as they may be given only once.
    fn of(item: &str) -> Option<Head<'_>> {
        let end = item.find(['{', ';'])?;
        let text = item[..end].trim_end();
        let before = text[..text.find('(')?].trim_end();
        let result = before.trim_end_matches(is_in_word);
        let is_function = text.ends_with(')')
            && !text.contains('=')
            && result.len() < before.len()
            && result.contains(is_in_word)
            && !result.trim_end().ends_with([':', '~'])
            && !result.starts_with("extern");
        is_function.then(|| Head {
            name: &before[result.len()..],
            text,
            is_definition: item[end..].starts_with('{'),
        })
    }
}

/// Each declaration and definition outside all braces.
fn top_level_items(code: &str) -> Vec<Range<usize>> {
    let (mut items, mut start, mut depth) = (vec![], None, 0usize);
    for (at, byte) in code.bytes().enumerate().filter(|(_, byte)| !byte.is_ascii_whitespace()) {
        let first = *start.get_or_insert(at);
        depth = (depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
        // The braces of a class or a value are followed by more; those of a function or a namespace are not.
        let ends_body = || {
            let head = code[first..at].split('{').next().unwrap_or_default().trim_end();
            head.starts_with("namespace")
                || head.starts_with("extern")
                || head.contains(')') && !head.ends_with('=')
        };
        if depth == 0 && (byte == b';' || byte == b'}' && ends_body()) {
            items.push(first..at + 1);
            start = None;
        }
    }
    items
}

/// The text with spaces in place of comments, literals and directives; and the `#define` lines.
fn blank_all_but_code(text: &str) -> (String, String) {
    let (mut code, mut macros) = (String::with_capacity(text.len()), String::new());
    while let Some(first) = text[code.len()..].chars().next() {
        let rest = &text[code.len()..];
        let through =
            |end: &str, from: usize| rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len());
        let length = match first {
            '/' if rest.starts_with("/*") => through("*/", 2),
            '/' if rest.starts_with("//") => unescaped(rest, '\n'),
            '#' => {
                let line = &rest[..unescaped(rest, '\n')];
                macros += if line[1..].trim_start().starts_with("define") { line } else { "" };
                line.find("/*").filter(|_| !line.contains('"')).unwrap_or(line.len())
            }
            '"' if code.ends_with('R') => {
                let tag = rest[1..].split('(').next().unwrap_or_default();
                through(&format!("){tag}\""), 1)
            }
            '"' | '\'' => unescaped(rest, first),
            _ => {
                code.push(first);
                continue;
            }
        };
        code.extend(std::iter::repeat_n(' ', length));
    }
    (code, macros)
}

/// The length up to and with the next `end`, or the end of the line, that no backslash hides.
fn unescaped(text: &str, end: char) -> usize {
    let mut is_escaped = false;
    let mut characters = text.char_indices().skip(1).filter(|(_, character)| *character != '\r');
    let found = characters.find(|&(_, character)| {
        let was_escaped = is_escaped;
        is_escaped = character == '\\' && !was_escaped;
        !was_escaped && (character == end || character == '\n')
    });
    found.map_or(text.len(), |(at, _)| at + 1)
}

#[cfg(test)]
mod tests {
    use super::declare_functions;

    #[test]
    fn a_function_is_declared_where_it_is_first_needed_and_lines_keep_their_numbers() {
        let text = "void setup() {}\nstruct P { int x; } p;\nvoid loop() { f(&p); }\nstatic int *f(P *a /* { */\n) { }";
        let declared = declare_functions(text);
        assert_eq!(declared.lines().count(), text.lines().count());
        assert!(
            declared.lines().nth(2).unwrap().replace(' ', "").starts_with("staticint*f(P*a);voidloop()"),
            "{declared}"
        );
    }

    #[test]
    fn what_is_no_free_function_or_is_declared_already_is_left_alone() {
        for text in [
            "void g(); void f() { g(); } void g() {}",
            "void f() { \"g }\"; '}'; /* g */ } // g\nvoid g() {}",
            "struct A { void g(); }; void A::g() {} ISR(V) {} ISR(W) {}",
            "int a[] = { 1 }, b(2); auto c = [](int x) { return x; };",
        ] {
            assert_eq!(declare_functions(text), text);
        }
    }

    #[test]
    fn a_call_hidden_in_a_macro_is_seen() {
        assert!(
            declare_functions("#define GO g()\nvoid f() { GO; }\nvoid g() {}").contains("void g(); void f()")
        );
    }
}
