//! Adding the lists of groups to those of the scene.

use indexmap::IndexMap;
use twinstep_base::Diagnostic;

use super::{entries_mut, items_mut, value_of};
use crate::load::Loader;
use crate::yaml::{Content, Node};

/// What a group may hold, besides `params` and `include`.
const LISTS: [&str; 3] = ["parts", "links", "inputs"];
const SECTIONS: [&str; 2] = ["physics", "process"];
/// They are for running the group's file by itself.
const OWN_KEYS: [&str; 2] = ["for", "tests"];

/// The entries of all groups, by section (empty at the top) and key, with the first of the keys as written.
#[derive(Default)]
pub(super) struct Gathered {
    lists: IndexMap<(&'static str, String), (Node, Vec<Node>)>,
    materials: Vec<(Node, Node)>,
}

impl Gathered {
    /// `adapt` is called with each entry and the key of its list.
    pub fn take_from(
        &mut self,
        group: Node,
        loader: &mut Loader,
        mut adapt: impl FnMut(&str, &mut Node, &mut Loader),
    ) {
        for (key, value) in into_entries(group, loader) {
            let name = key.text().unwrap_or_default().to_lowercase();
            if let Some(section) = SECTIONS.into_iter().find(|section| *section == name) {
                for (key, value) in into_entries(value, loader) {
                    self.take_list(section, key, value, loader, &mut adapt);
                }
            } else if LISTS.contains(&&*name) {
                self.take_list("", key, value, loader, &mut adapt);
            } else if !OWN_KEYS.contains(&&*name) {
                let known = LISTS.into_iter().chain(SECTIONS).chain(OWN_KEYS).chain(["params", "include"]);
                let meant =
                    twinstep_base::closest(&name, known).map(|meant| format!("did you mean `{meant}`?"));
                let problem = not_in_a_group(&key);
                loader.report(Diagnostic { help: meant.or(problem.help), ..problem });
            }
        }
    }

    fn take_list(
        &mut self,
        section: &'static str,
        key: Node,
        mut value: Node,
        loader: &mut Loader,
        adapt: &mut impl FnMut(&str, &mut Node, &mut Loader),
    ) {
        let name = key.text().unwrap_or_default().to_lowercase();
        if name == "materials" {
            return self.materials.extend(into_entries(value, loader));
        }
        items_mut(&mut value).iter_mut().for_each(|entry| adapt(&name, entry, loader));
        match value.content {
            Content::List(items) if items.iter().all(|item| item.text().is_none()) => {
                self.lists.entry((section, name)).or_insert((key, vec![])).1.extend(items);
            }
            _ if value.is_blank() || value.is_null() => {}
            _ => loader.report(not_in_a_group(&key)),
        }
    }

    pub fn merge_into(self, root: &mut Node, loader: &mut Loader) {
        let physics = if value_of(root, "physics_twin").is_some() { "physics_twin" } else { "physics" };
        for ((section, name), (key, items)) in self.lists {
            let section = if section == "physics" { physics } else { section };
            let holder = if section.is_empty() {
                Some(&mut *root)
            } else {
                child(root, section, &key, Content::Map(vec![]))
            };
            let list = holder.and_then(|holder| child(holder, &name, &key, Content::List(vec![])));
            if let Some(Node { content: Content::List(list), .. }) = list {
                list.extend(items);
            }
        }
        for (name, material) in self.materials {
            let section = child(root, physics, &name, Content::Map(vec![]));
            let known = section.and_then(|section| child(section, "materials", &name, Content::Map(vec![])));
            let Some(Node { content: Content::Map(known), .. }) = known else { return };
            match known.iter().find(|(other, _)| other.text() == name.text()) {
                None => known.push((name, material)),
                Some((_, first)) if properties(first) == properties(&material) => {}
                Some((first, _)) => {
                    let message =
                        format!("the material `{}` is defined in two ways", name.text().unwrap_or_default());
                    let problem =
                        Diagnostic::error(message).at(name.span).related(first.span, "first defined here");
                    loader.report(problem.help("all groups share their materials: rename one"));
                }
            }
        }
    }
}

fn not_in_a_group(key: &Node) -> Diagnostic {
    Diagnostic::error(format!("a group cannot hold `{}` like this", key.text().unwrap_or_default()))
        .at(key.span)
        .help(
            "a group holds lists of things; settings, tasks and the circuit go in the scene that includes it",
        )
}

fn into_entries(node: Node, loader: &mut Loader) -> Vec<(Node, Node)> {
    match node.content {
        Content::Map(entries) => return entries,
        _ if node.is_blank() || node.is_null() => {}
        _ => loader.report(Diagnostic::error("expected a mapping of keys to values").at(node.span)),
    }
    vec![]
}

fn properties(material: &Node) -> IndexMap<Option<&str>, Option<&str>> {
    material.entries().iter().map(|(key, value)| (key.text(), value.text())).collect()
}

/// The value of `key` in a mapping, made `empty` if it has none. `cause` is where messages about that point.
fn child<'a>(holder: &'a mut Node, key: &str, cause: &Node, empty: Content) -> Option<&'a mut Node> {
    if value_of(holder, key).is_none_or(Node::is_blank) {
        holder.take(key);
        let Content::Map(entries) = &mut holder.content else { return None };
        let name = Content::Scalar { text: key.to_owned(), quoted: false };
        entries.push((Node { span: cause.span, content: name }, Node { span: cause.span, content: empty }));
    }
    entries_mut(holder).find(|(name, _)| name == key).map(|(_, value)| value)
}
