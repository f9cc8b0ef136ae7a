//! A YAML document as a tree. Scalars stay text until a type asks for them, so `on` and `y` stay words.

use twinstep_base::{Diagnostic, Span};

pub(super) const MAX_DEPTH: usize = 64;
const MAX_EXPANDED_BYTES: usize = 256 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub span: Span,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Scalar { text: String, quoted: bool },
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    pub fn entries(&self) -> &[(Node, Node)] {
        match &self.content {
            Content::Map(entries) => entries,
            _ => &[],
        }
    }

    fn plain(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar { text, quoted: false } => Some(text),
            _ => None,
        }
    }

    /// `null` or `~`: the same as leaving the key out.
    pub fn is_null(&self) -> bool {
        self.plain().is_some_and(|text| text == "~" || text.eq_ignore_ascii_case("null"))
    }

    /// Nothing after the colon.
    pub fn is_blank(&self) -> bool {
        self.plain() == Some("")
    }

    /// Removes `key` from a mapping and gives its value.
    pub fn take(&mut self, key: &str) -> Option<Node> {
        let Content::Map(entries) = &mut self.content else { return None };
        let at = entries
            .iter()
            .position(|(name, _)| name.text().is_some_and(|name| name.eq_ignore_ascii_case(key)))?;
        Some(entries.remove(at).1)
    }

    /// Roughly the bytes it takes, and how deep it nests.
    fn measure(&self) -> (usize, usize) {
        let add = |(bytes, depth): (usize, usize), child: &Node| {
            let (child_bytes, child_depth) = child.measure();
            (bytes + child_bytes, depth.max(child_depth + 1))
        };
        let own = (size_of::<Node>(), 0);
        match &self.content {
            Content::Scalar { text, .. } => (own.0 + text.len(), 0),
            Content::List(items) => items.iter().fold(own, add),
            Content::Map(entries) => entries.iter().flat_map(|(key, value)| [key, value]).fold(own, add),
        }
    }
}

/// Bounds the copies that aliases, parameters and groups make, which can otherwise grow exponentially.
#[derive(Default)]
pub(crate) struct Expansion {
    bytes: usize,
}

impl Expansion {
    pub fn copy(&mut self, node: &Node, depth: usize, at: Span) -> Result<Node, Diagnostic> {
        let (bytes, own_depth) = node.measure();
        self.bytes += bytes;
        if self.bytes > MAX_EXPANDED_BYTES {
            let limit = MAX_EXPANDED_BYTES >> 20;
            return Err(Diagnostic::error(format!(
                "aliases, parameters and groups expand past the limit of {limit} MiB"
            ))
            .at(at)
            .help("look for one that repeats another many times"));
        }
        if depth + own_depth > MAX_DEPTH {
            return Err(too_deep(at));
        }
        Ok(node.clone())
    }
}

pub(super) fn too_deep(at: Span) -> Diagnostic {
    Diagnostic::error(format!("nested deeper than the limit of {MAX_DEPTH} levels")).at(at)
}
