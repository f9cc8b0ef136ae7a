//! The source files, and for Structured Text the signal that each name in them stands for.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::Model;
use crate::load::has_extension;

/// More than anyone picks from, and a bound on blocks that nest.
const MAX_INSTANCES: usize = 64;
const MAX_DEPTH: usize = 6;

#[derive(Serialize)]
pub struct Listing {
    name: String,
    text: String,
    blocks: Vec<Block>,
    mentions: Vec<Mention>,
}

/// A program or a function block.
#[derive(Serialize)]
struct Block {
    line: usize,
    instances: Vec<String>,
}

#[derive(Serialize)]
struct Mention {
    line: usize,
    path: String,
    /// The path continues that of an instance of this block. Without one it is global.
    block: Option<usize>,
}

impl Listing {
    /// Every signal that it can show.
    pub fn signals(&self) -> impl Iterator<Item = String> {
        self.mentions.iter().flat_map(|Mention { path, block, .. }| match block {
            Some(block) => {
                self.blocks[*block].instances.iter().map(|owner| format!("{owner}.{path}")).collect()
            }
            None => vec![path.clone()],
        })
    }
}

/// A name with its members and constant indices, or one other character.
struct Word<'a> {
    line: usize,
    text: &'a str,
}

/// A stretch of a file in which names mean the same.
#[derive(Default)]
struct Scope<'a> {
    /// Of the program or function block.
    name: Option<&'a Word<'a>>,
    is_program: bool,
    words: Vec<&'a Word<'a>>,
    /// The names that hide global ones, in lower case.
    locals: IndexSet<String>,
}

/// By type in lower case: the block that declares each instance, and the instance's name.
type Declarations<'a> = IndexMap<String, Vec<(Option<&'a Scope<'a>>, &'a str)>>;

pub(super) fn listings(model: &Model) -> Vec<Listing> {
    let sources = model.sources();
    let files: Vec<_> = model.source_files().collect();

    let words: Vec<_> = files
        .iter()
        .map(
            |(file, path)| {
                if has_extension(path, &["st", "iecst"]) { words(sources.text(*file)) } else { vec![] }
            },
        )
        .collect();
    let scopes: Vec<_> = words.iter().map(|words| scopes(words)).collect();
    let declarations = declarations(scopes.iter().flatten());
    let listing = |((file, _), scopes): (&(_, _), &Vec<Scope>)| {
        let (name, text) = (sources.name(*file).into(), sources.text(*file).into());
        let mut listing = Listing { name, text, blocks: vec![], mentions: vec![] };
        scopes.iter().for_each(|scope| annotate(&mut listing, scope, &declarations, model));
        listing
    };
    files.iter().zip(&scopes).map(listing).collect()
}

fn annotate(listing: &mut Listing, scope: &Scope, declarations: &Declarations, model: &Model) {
    let instances = instances(scope, declarations, 0);
    let exists = |name: &str| model.project().variable(name).is_ok();
    let mut seen = IndexSet::new();
    for word in &scope.words {
        let path = word.text;
        let is_own = instances.first().is_some_and(|owner| exists(&format!("{owner}.{path}")));
        let root = || path.split(['.', '[']).next().unwrap_or(path).to_lowercase();
        if (is_own || (!scope.locals.contains(&root()) && exists(path))) && seen.insert((word.line, path)) {
            let block = is_own.then_some(listing.blocks.len());
            listing.mentions.push(Mention { line: word.line, path: path.into(), block });
        }
    }
    if let Some(name) = scope.name.filter(|_| !instances.is_empty()) {
        listing.blocks.push(Block { line: name.line, instances });
    }
}

fn instances(scope: &Scope, declarations: &Declarations, depth: usize) -> Vec<String> {
    let Some(name) = scope.name.filter(|_| depth < MAX_DEPTH) else { return vec![] };
    let declared = declarations.get(&name.text.to_lowercase()).into_iter().flatten();
    let paths = declared.flat_map(|(owner, instance)| match owner {
        Some(owner) => {
            let owners = instances(owner, declarations, depth + 1);
            owners.iter().map(|owner| format!("{owner}.{instance}")).collect()
        }
        None => vec![(*instance).to_owned()],
    });
    let paths: Vec<_> = paths.take(MAX_INSTANCES).collect();
    if paths.is_empty() && scope.is_program { vec![name.text.into()] } else { paths }
}

/// Finds `a, b : Type` and `PROGRAM a WITH task : Type`.
fn declarations<'a>(scopes: impl Iterator<Item = &'a Scope<'a>>) -> Declarations<'a> {
    let mut found = Declarations::new();
    for scope in scopes {
        let words = &scope.words;
        for colon in (1..words.len().saturating_sub(1)).filter(|&at| words[at].text == ":") {
            let entry = found.entry(words[colon + 1].text.to_lowercase()).or_default();
            let mut last = colon - 1;
            if last >= 2 && words[last - 1].text.eq_ignore_ascii_case("WITH") {
                last -= 2;
            }
            let mut first = last;
            while first >= 2 && words[first - 1].text == "," {
                first -= 2;
            }
            let names = words[first..=last].iter().step_by(2).map(|word| word.text);
            let declared =
                names.filter(|name| scope.name.is_none() || scope.locals.contains(&name.to_lowercase()));
            entry.extend(declared.map(|name| (scope.name.map(|_| scope), name)));
        }
    }
    found
}

fn scopes<'a>(words: &'a [Word<'a>]) -> Vec<Scope<'a>> {
    let mut scopes = vec![Scope::default()];
    let (mut is_declaring, mut is_configuring, mut is_type) = (false, false, false);
    for (at, word) in words.iter().enumerate() {
        let keyword = word.text.to_ascii_uppercase();
        let next = |count: usize| words.get(at + count).map_or("", |word| word.text);
        match keyword.as_str() {
            "CONFIGURATION" | "END_CONFIGURATION" => is_configuring = keyword == "CONFIGURATION",
            "TYPE" | "END_TYPE" => is_type = keyword == "TYPE",
            "PROGRAM" | "FUNCTION_BLOCK" | "FUNCTION" if !is_configuring => {
                let is_modifier = |text: &str| {
                    ["PUBLIC", "INTERNAL", "FINAL", "ABSTRACT"].contains(&&*text.to_ascii_uppercase())
                };
                let name = words[at + 1..].iter().find(|word| !is_modifier(word.text));
                scopes.push(Scope { name, is_program: keyword == "PROGRAM", ..Scope::default() });
            }
            "END_PROGRAM" | "END_FUNCTION_BLOCK" | "END_FUNCTION" => scopes.push(Scope::default()),
            "VAR" | "VAR_INPUT" | "VAR_OUTPUT" | "VAR_IN_OUT" | "VAR_TEMP" | "VAR_STAT" | "END_VAR" => {
                is_declaring = keyword != "END_VAR";
            }
            _ if is_type => {}
            _ => {
                let scope = scopes.last_mut().expect("there is always a scope");
                if is_declaring && (matches!(next(1), "," | ":") || next(1).eq_ignore_ascii_case("AT")) {
                    scope.locals.insert(word.text.to_lowercase());
                }
                // In `timer(IN := go)`, `IN` is the callee's; in `cells[i].full`, `full` is a member.
                let before = at.checked_sub(1).map_or("", |at| words[at].text);
                let is_parameter = matches!(before, "(" | ",") && matches!(next(1), ":=" | "=>");
                if !is_parameter && !matches!(before, "." | "#") {
                    scope.words.push(word);
                }
            }
        }
    }
    scopes
}

/// Leaves out comments, pragmas and strings.
fn words(text: &str) -> Vec<Word<'_>> {
    const SKIPPED: [(&str, &str); 6] =
        [("//", "\n"), ("(*", "*)"), ("/*", "*/"), ("{", "}"), ("'", "'"), ("\"", "\"")];
    let (mut words, mut rest, mut line) = (vec![], text, 1);
    while let Some(first) = rest.chars().next() {
        let length = if let Some((open, close)) = SKIPPED.iter().find(|(open, _)| rest.starts_with(open)) {
            rest[open.len()..].find(close).map_or(rest.len(), |at| open.len() + at + close.len())
        } else {
            let is_pair = rest.starts_with(":=") || rest.starts_with("=>");
            let length = if is_pair { 2 } else { path_length(rest).max(first.len_utf8()) };
            words.extend((!first.is_whitespace()).then(|| Word { line, text: &rest[..length] }));
            length
        };
        line += rest[..length].matches('\n').count();
        rest = &rest[length..];
    }
    words
}

fn path_length(text: &str) -> usize {
    let run = |from: usize, belongs: fn(char) -> bool| {
        text[from..].find(|c| !belongs(c)).map_or(text.len(), |length| from + length)
    };
    let name = |from| run(from, |c| c.is_alphanumeric() || c == '_');
    let mut end = name(0);
    while end > 0 {
        match text[end..].chars().next() {
            Some('.') if name(end + 1) > end + 1 => end = name(end + 1),
            Some('[') => match run(end + 1, |c| c.is_ascii_digit() || c == ',') {
                close if text[close..].starts_with(']') => end = close + 1,
                _ => break,
            },
            _ => break,
        }
    }
    end
}
