//! The ids of one kind of thing in a scene.

use indexmap::IndexMap;
use twinstep_base::{Diagnostic, Span};

use super::Loader;
use crate::yaml::Spanned;

/// Maps ids to `T`, usually an index. Two ids may not differ in letter case alone, since signals ignore it.
pub(crate) struct Ids<T> {
    /// What they name, for messages: "body".
    noun: &'static str,
    by_lower_case: IndexMap<String, (String, Span, T)>,
}

impl<T> Ids<T> {
    pub fn new(noun: &'static str) -> Ids<T> {
        Ids { noun, by_lower_case: IndexMap::new() }
    }

    /// Reports an id that is taken, or that could not be part of a signal's name.
    pub fn declare(&mut self, id: &Spanned<String>, value: T, loader: &mut Loader) {
        let is_allowed = |c: char| c.is_alphanumeric() || "_-.[]".contains(c);
        if !id.starts_with(|c: char| c.is_alphanumeric() || c == '_') || !id.chars().all(is_allowed) {
            let problem = Diagnostic::error(format!("`{id}` cannot be an id")).at(id.span);
            loader.report(problem.help("use letters, digits and `_`"));
        }
        if let Some((_, first, _)) = self.by_lower_case.get(&id.to_lowercase()) {
            let problem = Diagnostic::error(format!("duplicate id `{id}`")).at(id.span);
            loader.report_regardless(
                problem
                    .help(format!("give this {} its own id", self.noun))
                    .related(*first, "first used here"),
            );
            return;
        }
        self.by_lower_case.insert(id.to_lowercase(), (id.value.clone(), id.span, value));
    }

    /// What a key of the scene refers to. Reports an unknown id.
    pub fn find(&self, id: &Spanned<String>, loader: &mut Loader) -> Option<&T> {
        let found = self.by_lower_case.get(&id.to_lowercase()).filter(|(spelt, ..)| *spelt == id.value);
        if found.is_none() {
            let problem = Diagnostic::error(format!("no {} named `{id}`", self.noun)).at(id.span);
            let known = self.iter().map(|(id, _)| id).take(if loader.is_flooded() { 0 } else { usize::MAX });
            loader.report(problem.suggest(id, known));
        }
        found.map(|(.., value)| value)
    }

    /// In any letter case, as the start of a signal's name.
    pub fn get(&self, id: &str) -> Option<&T> {
        self.by_lower_case.get(&id.to_lowercase()).map(|(.., value)| value)
    }

    /// In the order declared.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.by_lower_case.values().map(|(id, _, value)| (id.as_str(), value))
    }
}
