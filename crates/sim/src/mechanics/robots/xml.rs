//! Elements of an XML file, with errors that point at them.

use roxmltree::Node;
use twinstep_base::{Diagnostic, FileId, Span};

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    pub node: Node<'a, 'a>,
    pub file: FileId,
    /// How far into the file the parsed text starts.
    pub offset: usize,
}

impl<'a> Element<'a> {
    pub fn span(self) -> Span {
        let range = self.node.range();
        Span::new(self.file, range.start + self.offset..range.end + self.offset)
    }

    pub fn tag(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.span())
    }

    pub fn children(self) -> impl Iterator<Item = Element<'a>> {
        self.node.children().filter(Node::is_element).map(move |node| Element { node, ..self })
    }

    pub fn all(self, tag: &'a str) -> impl Iterator<Item = Element<'a>> {
        self.children().filter(move |child| child.tag() == tag)
    }

    pub fn child(self, tag: &'a str) -> Option<Element<'a>> {
        self.all(tag).next()
    }

    pub fn needed_child(self, tag: &'a str) -> Result<Element<'a>, Diagnostic> {
        self.child(tag).ok_or_else(|| self.error(format!("<{}> needs a <{tag}>", self.tag())))
    }

    pub fn text(self, attribute: &str) -> Result<&'a str, Diagnostic> {
        self.node
            .attribute(attribute)
            .ok_or_else(|| self.error(format!("<{}> needs `{attribute}`", self.tag())))
    }

    /// `N` numbers with spaces between them.
    pub fn numbers<const N: usize>(self, attribute: &str) -> Result<[f64; N], Diagnostic> {
        let text = self.text(attribute)?;
        let number = |word: &str| word.parse().ok().filter(|number: &f64| !number.is_nan());
        let numbers: Option<Vec<f64>> = text.split_whitespace().map(number).collect();
        numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| {
            let wanted =
                if N == 1 { "a number".to_owned() } else { format!("{N} numbers with spaces between them") };
            self.error(format!("`{attribute}` is `{text}`"))
                .help(format!("write {wanted}, in SI units and with decimal points"))
        })
    }

    /// As [`Element::numbers`], for what is no larger than a machine.
    pub fn sizes<const N: usize>(
        self,
        attribute: &str,
        default: Option<[f64; N]>,
    ) -> Result<[f64; N], Diagnostic> {
        let numbers = match default {
            Some(default) if !self.node.has_attribute(attribute) => default,
            _ => self.numbers(attribute)?,
        };
        let is_sound = numbers.iter().all(|number| number.abs() <= 1e9);
        if is_sound {
            Ok(numbers)
        } else {
            Err(self.error(format!("`{attribute}` is too large")).help("the limit is 1e9"))
        }
    }

    pub fn optional(self, attribute: &str) -> Result<Option<f64>, Diagnostic> {
        self.node.has_attribute(attribute).then(|| self.numbers(attribute).map(|[number]| number)).transpose()
    }
}
