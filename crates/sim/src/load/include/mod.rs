//! `include:`: groups, which are files whose contents are copied into a scene, each copy with its own
//! parameters, place and prefix. This works on the YAML tree, before the scene is read.

mod merge;
mod names;
mod placing;

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::{Diagnostic, FileId, Span};

use self::merge::Gathered;
use self::names::Scope;
use self::placing::Placing;
use super::Loader;
use super::tidied;
use crate::scene::{Angle, Length};
use crate::yaml::{self, Content, Expansion, Node, Params, Raw, Spanned};

const MAX_COPIES: usize = 100_000;
const MAX_NESTING: usize = 16;
/// Every name in every copy gets it.
const MAX_PREFIX: usize = 200;

/// Copies of a group: another file with bodies, conveyors, sensors and the like.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Include")]
pub(crate) struct IncludeSpec {
    /// The group's file.
    file: Spanned<String>,
    /// Put before each id and tag that is written in the file. `#` stands for the number of the copy.
    prefix: Option<Spanned<String>>,
    /// Where the group's origin goes. Default: `[0, 0, 0]`.
    pos: Option<[Length; 3]>,
    /// A scaled axis that turns the group about its origin.
    rot: Option<[Angle; 3]>,
    /// Overrides of the group's `params`.
    #[schemars(with = "Option<IndexMap<String, Raw>>")]
    params: Option<Raw>,
    /// How many copies. A group that declares the parameter `index` gets their numbers, from 1. Default: 1.
    count: Option<Spanned<u32>>,
    /// From the origin of each copy to that of the next, in the group's own axes.
    pitch: Option<[Length; 3]>,
}

/// A file that is being included, or the scene itself.
struct Level {
    path: PathBuf,
    scope: Scope,
    placing: Placing,
}

struct Includer<'a> {
    loader: &'a mut Loader,
    /// From the scene to the group in hand.
    levels: Vec<Level>,
    parsed: IndexMap<FileId, Option<Node>>,
    /// Where each file was first included with each prefix.
    copies: IndexMap<(FileId, String), Span>,
    expansion: Expansion,
    /// Set by a problem that every further copy would have too.
    has_given_up: bool,
    gathered: Gathered,
}

/// Replaces the `include:` of a scene by what it stands for. The scene's own parameters have been applied.
pub(super) fn expand(root: &mut Node, path: &Path, loader: &mut Loader) {
    let Some(list) = root.take("include") else { return };
    let scene = Level { path: tidied(path), scope: Scope::outermost(root.span.file), placing: Placing::NONE };
    let mut includer = Includer {
        loader,
        levels: vec![scene],
        parsed: IndexMap::new(),
        copies: IndexMap::new(),
        expansion: Expansion::default(),
        has_given_up: false,
        gathered: Gathered::default(),
    };
    includer.include_all(&list);
    includer.gathered.merge_into(root, includer.loader);
}

impl Includer<'_> {
    fn include_all(&mut self, list: &Node) {
        let specs = self.loader.reader.read::<Option<Vec<IncludeSpec>>>(list, &mut self.loader.problems);
        for spec in specs.into_iter().flatten().flatten() {
            if let Some(file) = self.open(&spec) {
                for index in 1..=spec.count.map_or(1, |count| count.value) {
                    if self.has_given_up {
                        return;
                    }
                    let before = self.loader.problems.len();
                    self.include(&spec, file, index);
                    // Each further copy would repeat an error.
                    if self.loader.problems[before..].iter().any(Diagnostic::is_error) {
                        break;
                    }
                }
            }
        }
    }

    fn open(&mut self, spec: &IncludeSpec) -> Option<FileId> {
        let path = self.loader.path(&spec.file);
        if let Some(first) = self.levels.iter().position(|level| level.path == tidied(&path)) {
            let files = self.levels[first..].iter().map(|level| &level.path).chain([&path]);
            let names: Vec<_> =
                files.map(|path| format!("`{}`", path.file_name().unwrap_or_default().display())).collect();
            let problem = Diagnostic::error(format!("include cycle: {}", names.join(" includes ")));
            return self.give_up(
                problem.at(spec.file.span).help("a group cannot include itself: remove one of these"),
            );
        }
        if self.levels.len() > MAX_NESTING {
            let problem =
                Diagnostic::error(format!("`{}` is included more than {MAX_NESTING} levels deep", spec.file));
            return self.give_up(problem.at(spec.file.span).help("look for an include cycle"));
        }
        if let Some(count) = spec.count.filter(|count| count.value as usize > MAX_COPIES) {
            return self.give_up(too_many(count.span));
        }
        let file = self.loader.text(&spec.file)?;
        let Loader { sources, problems, .. } = self.loader;
        self.parsed.entry(file).or_insert_with(|| yaml::parse(sources, file, problems)).as_ref().map(|_| file)
    }

    fn give_up<T>(&mut self, problem: Diagnostic) -> Option<T> {
        self.loader.report(problem);
        self.has_given_up = true;
        None
    }

    fn include(&mut self, spec: &IncludeSpec, file: FileId, index: u32) -> Option<()> {
        let outer = self.levels.last()?;
        let own =
            spec.prefix.as_ref().map_or(String::new(), |prefix| prefix.replace('#', &index.to_string()));
        let prefix = format!("{}{own}", outer.scope.prefix);
        let placing = outer.placing.then(spec.pos, spec.rot, spec.pitch, index - 1);
        self.count_copy(spec, file, &prefix)?;
        let copy = self.expansion.copy(self.parsed.get(&file)?.as_ref()?, 0, spec.file.span);
        let mut group = copy.map_or_else(|problem| self.give_up(problem), Some)?;

        let overrides = self.overrides(spec, &group, index);
        let mut scope = Scope::new(file, prefix);
        scope.note_params(
            &group,
            &overrides,
            self.levels.iter().map(|level| &level.scope),
            &self.loader.sources,
        );
        let failed =
            Params::apply_within(&mut group, &overrides, &mut self.expansion, &mut self.loader.problems);
        self.loader.reader.excuse(failed);

        let inner = group.take("include");
        self.levels.push(Level { path: tidied(&self.loader.path(&spec.file)), scope, placing });
        let scopes: Vec<&Scope> = self.levels.iter().map(|level| &level.scope).collect();
        self.gathered.take_from(group, self.loader, |section, entry, loader| {
            names::rename(section, entry, &scopes, &loader.sources);
            placing.place(section, entry, loader);
        });
        inner.iter().for_each(|list| self.include_all(list));
        self.levels.pop().map(drop)
    }

    fn count_copy(&mut self, spec: &IncludeSpec, file: FileId, prefix: &str) -> Option<()> {
        let at = spec.prefix.as_ref().map_or(spec.file.span, |prefix| prefix.span);
        if prefix.chars().count() > MAX_PREFIX {
            return self.give_up(
                Diagnostic::error(format!("the prefix passes the limit of {MAX_PREFIX} characters")).at(at),
            );
        }
        if self.copies.len() == MAX_COPIES {
            return self.give_up(too_many(spec.file.span));
        }
        let Some(first) = self.copies.insert((file, prefix.to_lowercase()), at) else { return Some(()) };
        let problem =
            Diagnostic::error(format!("`{}` is included twice with the same prefix", spec.file)).at(at);
        self.loader.report(match first == at {
            true => problem.help("number the copies with `#`, as in `prefix: s#_`"),
            false => {
                problem.help("give each copy a `prefix` of its own").related(first, "first included here")
            }
        });
        None
    }

    fn overrides(&mut self, spec: &IncludeSpec, group: &Node, index: u32) -> Vec<(Node, Node)> {
        let scalar =
            |text: String| Node { span: spec.file.span, content: Content::Scalar { text, quoted: false } };
        let is_numbered = spec.count.is_some() && Params::names(group).iter().any(|name| name == "index");
        let number = is_numbered.then(|| (scalar("index".into()), scalar(index.to_string())));
        let given = spec
            .params
            .filter(|&raw| self.loader.read_raw::<IndexMap<String, serde::de::IgnoredAny>>(raw).is_some());
        number
            .into_iter()
            .chain(given.iter().flat_map(|&raw| self.loader.reader.node(raw).entries()).cloned())
            .collect()
    }
}

fn too_many(at: Span) -> Diagnostic {
    Diagnostic::error(format!("the scene includes more than the limit of {MAX_COPIES} groups")).at(at)
}

/// The entries of a mapping, each with its key in lower case.
fn entries_mut(node: &mut Node) -> impl Iterator<Item = (String, &mut Node)> {
    let entries = if let Content::Map(entries) = &mut node.content { &mut entries[..] } else { &mut [] };
    entries.iter_mut().map(|(key, value)| (key.text().unwrap_or_default().to_lowercase(), value))
}

fn items_mut(node: &mut Node) -> &mut [Node] {
    if let Content::List(items) = &mut node.content { items } else { &mut [] }
}

/// The value of `key` in a mapping, unless it is null.
fn value_of<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    let is_key = |name: &Node| name.text().is_some_and(|name| name.eq_ignore_ascii_case(key));
    node.entries().iter().find(|(name, value)| is_key(name) && !value.is_null()).map(|(_, value)| value)
}
