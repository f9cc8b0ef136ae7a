//! Prefixes. A name belongs to the file in which it is written, even if a parameter takes it elsewhere.

use indexmap::IndexMap;
use twinstep_base::{FileId, Sources};

use super::{entries_mut, items_mut, value_of};
use crate::signals::is_constant;
use crate::yaml::{Content, Node};

/// Keys that hold an id or a tag, besides those that end in `_tag`.
#[rustfmt::skip]
const NAMES: [&str; 15] = [
    "id", "tag", "body", "body2", "joint", "joint2", "a", "b", "on", "in", "from", "to", "carrier", "axis", "source",
];
/// Keys that hold a number or the name of a signal.
const VALUES: [&str; 9] =
    ["speed", "position", "effort", "opening", "heat", "drive", "measures", "pressure", "temperature"];

/// One copy of a file.
pub(super) struct Scope {
    file: FileId,
    pub prefix: String,
    /// For each parameter, the prefix of the file in which its value was written.
    params: IndexMap<String, String>,
}

impl Scope {
    pub fn outermost(file: FileId) -> Scope {
        Scope::new(file, String::new())
    }

    pub fn new(file: FileId, prefix: String) -> Scope {
        Scope { file, prefix, params: IndexMap::new() }
    }

    pub fn note_params<'a>(
        &mut self,
        group: &Node,
        overrides: &[(Node, Node)],
        outer: impl Iterator<Item = &'a Scope>,
        sources: &Sources,
    ) {
        let outer: Vec<&Scope> = outer.collect();
        for (name, default) in value_of(group, "params").map_or(&[][..], Node::entries) {
            let prefix = match overrides.iter().rfind(|(key, _)| key.text() == name.text()) {
                Some((_, value)) => prefix_of(value, &outer, sources).to_owned(),
                None => prefix_of(default, &[self], sources).to_owned(),
            };
            self.params.insert(name.text().unwrap_or_default().to_owned(), prefix);
        }
    }
}

fn prefix_of<'a>(node: &Node, scopes: &[&'a Scope], sources: &Sources) -> &'a str {
    let Some(scope) = scopes.iter().rfind(|scope| scope.file == node.span.file) else { return "" };
    let written = sources.slice(node.span).trim_matches(['"', '\'']);
    let param = written.strip_prefix("${").and_then(|rest| scope.params.get(rest.strip_suffix('}')?.trim()));
    param.unwrap_or(&scope.prefix)
}

/// Puts the prefixes on the names in one entry of the list `section`.
pub(super) fn rename(section: &str, entry: &mut Node, scopes: &[&Scope], sources: &Sources) {
    let rename = |node: &mut Node| {
        let prefix = prefix_of(node, scopes, sources);
        if let (false, Content::Scalar { text, .. }) = (node.is_null() || node.is_blank(), &mut node.content)
        {
            *text = prefixed(text, prefix);
        }
    };
    for (key, value) in entries_mut(entry) {
        match (key.as_str(), &mut value.content) {
            ("set" | "force" | "type", Content::Map(entries)) => {
                entries.iter_mut().for_each(|(name, _)| rename(name))
            }
            ("pins" | "reads", Content::Map(entries)) => {
                entries.iter_mut().for_each(|(_, name)| rename(name))
            }
            ("wind" | "force", Content::List(values)) => values
                .iter_mut()
                .filter(|value| value.text().is_some_and(|text| !is_constant(text)))
                .for_each(rename),
            ("attached" | "forces", _) => {
                items_mut(value).iter_mut().for_each(|item| self::rename(section, item, scopes, sources))
            }
            ("release", _) if section == "inputs" => items_mut(value).iter_mut().for_each(rename),
            (key, Content::Scalar { text, .. }) if VALUES.contains(&key) && !is_constant(text) => {
                rename(value)
            }
            (key, _) if NAMES.contains(&key) || key.ends_with("_tag") => rename(value),
            _ => {}
        }
    }
}

fn prefixed(name: &str, prefix: &str) -> String {
    let lower = name.to_lowercase();
    if let Some(global) = name.strip_prefix('/') {
        global.to_owned()
    } else if ["0", "gnd", "floor"].contains(&&*lower) || lower.starts_with("physics.") {
        name.to_owned()
    } else if let Some((probe, nets)) = name.strip_suffix(')').and_then(|name| name.split_once('(')) {
        let nets: Vec<_> = nets.split(',').map(|net| prefixed(net.trim(), prefix)).collect();
        format!("{probe}({})", nets.join(","))
    } else {
        format!("{prefix}{name}")
    }
}
