//! What a name means where it stands.

use twinstep_base::Diagnostic;

use super::{AliasId, Checked, Checker, EnumId, Map, ScopeId, TypeId, UnitId, VarId};
use crate::syntax::ast::{Ident, Path, PouKind};
use crate::syntax::{Key, Name};

/// The user's names hide the library's.
pub const LIBRARY: ScopeId = ScopeId(0);
pub const GLOBAL: ScopeId = ScopeId(1);

/// Past this many problems, a search of all names for each would take too long.
const SUGGESTIONS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entity {
    Variable(VarId),
    Property {
        getter: Option<UnitId>,
        setter: Option<UnitId>,
    },
    Unit(UnitId),
    Alias(AliasId),
    Elementary(TypeId),
    Enum(EnumId),
    EnumMember(EnumId, u32),
    /// A namespace or a global list.
    Scope(ScopeId),
}

impl Entity {
    /// A variable may share its name with a type, as in `motor : Motor`.
    fn is_value(self) -> bool {
        matches!(self, Entity::Variable(_) | Entity::Property { .. })
    }
}

/// Which of several things that a bare name could mean is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Global,
    EnumMember,
    /// Marked `qualified_only`, or a list that is named after its file. Even the library comes first.
    LastResort,
}

#[derive(Default)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub unit: Option<UnitId>,
    pub name: Option<Name>,
    pub usings: Vec<ScopeId>,
    pub own: Map<(Key, bool), (Entity, Ident)>,
    /// The members of the lists and enums declared here.
    pub shared: Map<Key, Vec<(Rank, Entity, Name)>>,
}

impl Checker {
    pub(super) fn new_scope(&mut self, parent: Option<ScopeId>) -> ScopeId {
        self.scopes.push(Scope { parent, ..Scope::default() });
        ScopeId(self.scopes.len() as u32 - 1)
    }

    pub(super) fn define(&mut self, scope: ScopeId, name: Ident, entity: Entity) {
        let &mut (known, first) =
            self[scope].own.entry((name.name.key, entity.is_value())).or_insert((entity, name));
        if known != entity {
            self.declared_twice(name, first);
        }
    }

    pub(super) fn declared_twice(&mut self, second: Ident, first: Ident) {
        let problem =
            Diagnostic::error(format!("`{}` is declared twice", self.spell(second.name))).at(second.span);
        self.report(
            problem
                .help("rename or remove one; letter case does not count")
                .related(first.span, "first here"),
        );
    }

    pub(super) fn share(&mut self, scope: ScopeId, name: Name, rank: Rank, entity: Entity) {
        self[scope].shared.entry(name.key).or_default().push((rank, entity, name));
    }

    /// `scope`, then those that it inherits.
    fn inherited(&self, scope: ScopeId) -> impl Iterator<Item = &Scope> {
        let ancestors = self[scope].unit.iter().flat_map(|&unit| &self[unit].ancestors);
        std::iter::once(&self[scope]).chain(ancestors.map(|&unit| &self[self[unit].scope]))
    }

    fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
            .flat_map(|scope| std::iter::once(scope).chain(self[scope].usings.iter().copied()))
    }

    /// The things named `key` directly in `scope` that rank best; more than one is ambiguous.
    fn candidates(
        &self,
        scope: ScopeId,
        key: Key,
        last_resort: bool,
        accept: &impl Fn(Entity) -> bool,
    ) -> Option<(Entity, Option<Entity>)> {
        self.inherited(scope).find_map(|scope| {
            let own = [true, false].into_iter().filter_map(|is_value| scope.own.get(&(key, is_value)));
            let own = own.map(|&(entity, _)| entity).find(|&entity| accept(entity));
            let shared = scope.shared.get(&key).map_or(&[][..], Vec::as_slice).iter();
            let shared =
                shared.filter(|entry| (last_resort || entry.0 != Rank::LastResort) && accept(entry.1));
            let order = |entry: &(Rank, Entity, Name)| (entry.0, !entry.1.is_value());
            let Some(best) = shared.clone().min_by_key(|entry| order(entry)) else {
                return own.map(|own| (own, None));
            };
            match own {
                Some(own) if own.is_value() || best.0 != Rank::Global => Some((own, None)),
                _ => Some((
                    best.1,
                    shared.filter(|entry| order(entry) == order(best)).nth(1).map(|entry| entry.1),
                )),
            }
        })
    }

    pub(super) fn find_in(
        &self,
        scope: ScopeId,
        key: Key,
        accept: impl Fn(Entity) -> bool,
    ) -> Option<Entity> {
        self.candidates(scope, key, true, &accept).map(|(entity, _)| entity)
    }

    /// What `key` means seen from `scope`, and a rival if it is ambiguous.
    pub(super) fn find_with_rival(
        &self,
        scope: ScopeId,
        key: Key,
        accept: impl Fn(Entity) -> bool,
    ) -> Option<(Entity, Option<Entity>)> {
        [false, true].into_iter().find_map(|last_resort| {
            self.outwards(scope).find_map(|scope| self.candidates(scope, key, last_resort, &accept))
        })
    }

    pub(super) fn find(&self, scope: ScopeId, key: Key, accept: impl Fn(Entity) -> bool) -> Option<Entity> {
        self.find_with_rival(scope, key, accept).map(|(entity, _)| entity)
    }

    pub(super) fn library_unit(&self, name: &str) -> Option<UnitId> {
        match self.find_in(LIBRARY, self.names.find(name)?, |_| true)? {
            Entity::Unit(unit) => Some(unit),
            _ => None,
        }
    }

    pub(super) fn is_type(&self, entity: Entity) -> bool {
        match entity {
            Entity::Unit(unit) => {
                self[unit].pou.kind.has_instances() || self[unit].pou.kind == PouKind::Interface
            }
            _ => matches!(entity, Entity::Alias(_) | Entity::Elementary(_)),
        }
    }

    /// Resolves a path through namespaces to something that `accept` takes.
    pub(super) fn find_path(
        &mut self,
        path: &Path,
        what: &str,
        accept: impl Fn(&Self, Entity) -> bool,
    ) -> Checked<Entity> {
        let mut found = Entity::Scope(self.body.scope);
        for (index, &name) in path.iter().enumerate() {
            let Entity::Scope(scope) = found else { break };
            let is_last = index + 1 == path.len();
            let fits =
                |entity| if is_last { accept(self, entity) } else { matches!(entity, Entity::Scope(_)) };
            let key = name.name.key;
            found =
                match if index == 0 { self.find(scope, key, fits) } else { self.find_in(scope, key, fits) } {
                    Some(entity) => entity,
                    None => {
                        let known = self.names_from(scope, index == 0, fits);
                        return self.unknown(name, if is_last { what } else { "namespace" }, "", known);
                    }
                };
        }
        Ok(found)
    }

    /// The names in `scope`, for a suggestion.
    pub(super) fn names_from(
        &self,
        scope: ScopeId,
        outwards: bool,
        accept: impl Fn(Entity) -> bool,
    ) -> Vec<String> {
        if self.problems.len() > SUGGESTIONS {
            return vec![];
        }
        let scopes = self.outwards(scope).take(if outwards { usize::MAX } else { 1 });
        let entries = scopes.flat_map(|scope| self.inherited(scope)).flat_map(|scope| {
            let own = scope.own.values().map(|&(entity, ident)| (entity, ident.name));
            own.chain(scope.shared.values().flatten().map(|&(_, entity, name)| (entity, name)))
        });
        let names = entries.filter(|&(entity, _)| accept(entity)).map(|(_, name)| self.spell(name));
        names.filter(|name| !name.starts_with("__")).map(String::from).collect()
    }

    /// `place` is empty, or says where it was looked for.
    pub(super) fn unknown<T>(
        &mut self,
        name: Ident,
        what: &str,
        place: &str,
        known: Vec<String>,
    ) -> Checked<T> {
        let written = self.spell(name.name);
        let problem = Diagnostic::error(format!("no {what} named `{written}`{place}")).at(name.span);
        let problem = match what {
            "variable" if place.is_empty() => problem.help("declare it between VAR and END_VAR"),
            _ if place.is_empty() => problem.help("add the file that declares it to the task's `programs`"),
            _ => problem,
        };
        Err(self.report(problem.suggest(written, known)))
    }
}
