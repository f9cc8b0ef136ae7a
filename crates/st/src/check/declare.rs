//! The first pass: gives every declaration an id and a name, and resolves nothing.

use std::sync::Arc;

use twinstep_base::Span;

use super::scope::{Entity, GLOBAL, LIBRARY, Rank};
use super::types::elementary_types;
use super::{Alias, AliasId, Checker, Enum, EnumId, Home, Lazy, ScopeId, Unit, UnitId, Var, VarId};
use crate::library;
use crate::syntax::ast::{
    Attributes, Configuration, File, GlobalList, Ident, Item, Path, Pou, PouKind, Section, SpecKind,
    TypeSpec, VarDecl,
};
use crate::syntax::{LIBRARY_OFFSET, Name, Text, parse_file};

/// What the first pass leaves for later.
#[derive(Default)]
pub struct Declared {
    pub configurations: Vec<(ScopeId, Configuration, twinstep_base::FileId)>,
    pub usings: Vec<(ScopeId, Path)>,
}

fn library_span() -> Span {
    Span { start: LIBRARY_OFFSET, end: LIBRARY_OFFSET, ..Span::default() }
}

impl Checker {
    /// A checker that knows the library.
    pub fn new() -> Checker {
        let mut checker = Checker::default();
        checker.intern_elementary_types();
        checker.new_scope(None);
        checker.new_scope(Some(LIBRARY));
        let span = library_span();
        let types = elementary_types().map(|(name, ty)| (name, Entity::Elementary(ty)));
        for (name, entity) in types.chain(library::NAMESPACES.map(|name| (name, Entity::Scope(LIBRARY)))) {
            let name = checker.names.intern(name);
            checker.define(LIBRARY, Ident { name, span }, entity);
        }
        checker.declare_library(library::STANDARD.iter().flat_map(library::Library::texts));
        checker
    }

    fn declare_library(&mut self, sources: impl Iterator<Item = std::borrow::Cow<'static, str>>) {
        let (first, stem) =
            (self.units.len(), Ident { name: self.names.intern("__LIBRARY"), span: library_span() });
        for source in sources {
            let file = parse_file(&Text::library(source), &mut self.names, &mut self.problems);
            self.declare_items(LIBRARY, file.items, stem, &mut Declared::default());
        }
        self.link_units(first);
    }

    /// Adds the libraries that the text read so far may refer to.
    pub fn declare_optional_libraries(&mut self) {
        for optional in library::OPTIONAL {
            let is_named = |wanted: &str| match wanted.strip_suffix('*') {
                Some(prefix) => self.names.keys().any(|name| name.starts_with(prefix)),
                None => self.names.find(wanted).is_some(),
            };
            if optional.names.split_whitespace().any(is_named) {
                self.declare_library(optional.texts());
            }
        }
    }

    /// `stem` is the file's name without its extension.
    pub(super) fn declare_file(&mut self, file: File, stem: Ident, declared: &mut Declared) {
        file.addresses.iter().for_each(|&address| self.memory.cover(address, 0));
        self.declare_items(GLOBAL, file.items, stem, declared);
    }

    fn declare_items(&mut self, scope: ScopeId, items: Vec<Item>, stem: Ident, declared: &mut Declared) {
        for item in items {
            match item {
                Item::Pou(pou) => {
                    let unit = self.declare_unit(scope, pou.clone(), None, declared);
                    self.define(scope, pou.name, Entity::Unit(unit));
                }
                Item::Type(declaration) => {
                    self.declare_inline_types(
                        scope,
                        declaration.name.name,
                        &declaration.spec,
                        &declaration.attributes,
                        declared,
                    );
                    self.define(scope, declaration.name, Entity::Alias(AliasId(self.aliases.len() as u32)));
                    self.aliases.push(Alias { declaration, scope, ty: Lazy::Pending });
                }
                Item::Globals(list) => self.declare_globals(scope, &list, stem, declared),
                Item::Configuration(configuration) => {
                    declared.configurations.push((scope, configuration, stem.span.file))
                }
                Item::Using(path) => declared.usings.push((scope, path)),
                Item::Namespace(path, items) => {
                    let inner = path.iter().fold(scope, |outer, &name| self.named_scope(outer, name, false));
                    self.declare_items(inner, items, stem, declared);
                }
            }
        }
    }

    /// Finds or makes a namespace or list. A weak name gives way to any other.
    fn named_scope(&mut self, outer: ScopeId, name: Ident, is_weak: bool) -> ScopeId {
        if let Some(Entity::Scope(known)) =
            self.find_in(outer, name.name.key, |entity| matches!(entity, Entity::Scope(_)))
        {
            return known;
        }
        let scope = self.new_scope(Some(outer));
        self[scope].name = Some(name.name);
        if is_weak {
            self.share(outer, name.name, Rank::LastResort, Entity::Scope(scope));
        } else {
            self.define(outer, name, Entity::Scope(scope));
        }
        scope
    }

    fn declare_globals(&mut self, outer: ScopeId, list: &GlobalList, stem: Ident, declared: &mut Declared) {
        let scope = self.named_scope(outer, list.name.unwrap_or(stem), list.name.is_none());
        let rank = if list.qualified_only { Rank::LastResort } else { Rank::Global };
        for declaration in &list.variables {
            for &name in &declaration.names {
                let variable = self.new_variable(scope, name, declaration.clone(), Home::Static);
                self.declare_inline_types(
                    outer,
                    name.name,
                    &declaration.spec,
                    &declaration.attributes,
                    declared,
                );
                self.define(scope, name, Entity::Variable(variable));
                let first =
                    self[outer].shared.get(&name.name.key).into_iter().flatten().find_map(
                        |entry| match entry {
                            &(Rank::Global, Entity::Variable(first), _) => Some(self[first].name),
                            _ => None,
                        },
                    );
                match first {
                    Some(first) if list.name.is_none() && !list.qualified_only => {
                        self.declared_twice(name, first)
                    }
                    _ => self.share(outer, name.name, rank, Entity::Variable(variable)),
                }
                self[variable].prefix =
                    self[scope].name.filter(|_| list.name.is_some() && list.qualified_only);
            }
        }
    }

    pub(super) fn new_variable(
        &mut self,
        scope: ScopeId,
        name: Ident,
        declaration: Arc<VarDecl>,
        home: Home,
    ) -> VarId {
        let (retain, ty, value) = (declaration.qualifiers.retain, Lazy::Pending, Lazy::Pending);
        self.variables.push(Var {
            name,
            declaration,
            scope,
            home,
            holder: None,
            prefix: None,
            retain,
            ty,
            value,
            slot: None,
        });
        VarId(self.variables.len() as u32 - 1)
    }

    fn declare_inline_types(
        &mut self,
        scope: ScopeId,
        name: Name,
        spec: &TypeSpec,
        attributes: &Attributes,
        declared: &mut Declared,
    ) {
        match &spec.kind {
            SpecKind::Array(_, inner)
            | SpecKind::OpenArray(_, inner)
            | SpecKind::Pointer(inner)
            | SpecKind::Reference(inner) => {
                self.declare_inline_types(scope, name, inner, attributes, declared);
            }
            SpecKind::Record(pou) if !self.inline_types.contains_key(&Arc::as_ptr(pou).addr()) => {
                let outer = if self[scope].unit.is_some() { self.namespace_of(scope) } else { scope };
                let unit = self.declare_unit(outer, pou.clone(), None, declared);
                self.inline_types.insert(Arc::as_ptr(pou).addr(), Entity::Unit(unit));
            }
            SpecKind::Enum(spec) if !self.inline_types.contains_key(&Arc::as_ptr(spec).addr()) => {
                let id = EnumId(self.enums.len() as u32);
                let rank = if attributes.has("qualified_only") { Rank::LastResort } else { Rank::EnumMember };
                let is_in_record = self[scope]
                    .unit
                    .is_some_and(|unit| matches!(self[unit].pou.kind, PouKind::Struct | PouKind::Union));
                let visible_in = if is_in_record { self.namespace_of(scope) } else { scope };
                let mut indices = super::Map::default();
                for (&(member, _), index) in spec.members.iter().zip(0..) {
                    match indices.insert(member.name.key, index) {
                        Some(first) => self.declared_twice(member, spec.members[first as usize].0),
                        None => self.share(visible_in, member.name, rank, Entity::EnumMember(id, index)),
                    }
                }
                let (prints_names, ty, resolved) =
                    (attributes.has("to_string"), Lazy::Pending, Lazy::Pending);
                self.enums.push(Enum {
                    name,
                    spec: spec.clone(),
                    scope,
                    indices,
                    prints_names,
                    is_strict: attributes.has("strict"),
                    ty,
                    values: vec![],
                    resolved,
                });
                self.inline_types.insert(Arc::as_ptr(spec).addr(), Entity::Enum(id));
            }
            _ => {}
        }
    }

    /// The nearest scope that is no POU's.
    pub(super) fn namespace_of(&self, mut scope: ScopeId) -> ScopeId {
        while let (Some(_), Some(parent)) = (self[scope].unit, self[scope].parent) {
            scope = parent;
        }
        scope
    }

    fn declare_unit(
        &mut self,
        outer: ScopeId,
        pou: Arc<Pou>,
        owner: Option<UnitId>,
        declared: &mut Declared,
    ) -> UnitId {
        let (unit, scope) = (UnitId(self.units.len() as u32), self.new_scope(Some(outer)));
        self[scope].unit = Some(unit);
        self.units.push(Unit {
            pou: pou.clone(),
            scope,
            owner,
            variables: vec![],
            fields: vec![],
            members: vec![],
            result: None,
            base: None,
            ancestors: vec![],
            descendants: vec![],
            instances: vec![],
            is_called: false,
            layout: Lazy::Pending,
            blueprint: Lazy::Pending,
            routine: None,
            destructor: Lazy::Pending,
        });
        declared.usings.extend(pou.usings.iter().map(|path| (scope, path.clone())));
        for declaration in
            pou.variables.iter().filter(|declaration| declaration.qualifiers.section != Section::External)
        {
            for &name in &declaration.names {
                self.declare_inline_types(
                    scope,
                    name.name,
                    &declaration.spec,
                    &declaration.attributes,
                    declared,
                );
                self.declare_variable(unit, name, declaration);
            }
        }
        if let Some(spec) = &pou.result {
            self.declare_inline_types(scope, pou.name.name, spec, &pou.attributes, declared);
            let declaration = VarDecl::new(vec![pou.name], Section::Local.into(), spec.clone());
            let result = self.new_variable(scope, pou.name, declaration.into(), Home::Local);
            self.define(scope, pou.name, Entity::Variable(result));
            self[unit].result = Some(result);
        }
        for member in &pou.members {
            let id = self.declare_unit(scope, member.clone(), Some(unit), declared);
            self[unit].members.push(id);
            self.define_member(scope, member, id);
        }
        if pou.kind == PouKind::Program {
            self.add_instance(unit, pou.name);
        }
        unit
    }

    pub(super) fn add_instance(&mut self, program: UnitId, name: Ident) -> VarId {
        let spec = TypeSpec { kind: SpecKind::Malformed, span: name.span };
        let declaration = VarDecl::new(vec![name], Section::Global.into(), spec).into();
        let instance =
            self.new_variable(self.namespace_of(self[program].scope), name, declaration, Home::Static);
        self[instance].ty = Lazy::Done(Ok(self.intern(super::Type::Record(program))));
        self[program].instances.push(instance);
        instance
    }

    fn declare_variable(&mut self, unit: UnitId, name: Ident, declaration: &Arc<VarDecl>) {
        let (scope, qualifiers) = (self[unit].scope, declaration.qualifiers);
        let holder = match qualifiers.section {
            Section::Instance => self[unit].owner.or(Some(unit)),
            Section::Temp => None,
            _ => Some(unit),
        };
        let holder = holder.filter(|&holder| self[holder].pou.kind.has_instances());
        let is_static = matches!(qualifiers.section, Section::Static | Section::Global)
            || qualifiers.constant && qualifiers.section == Section::Local
            || declaration.location.is_some_and(|address| address.byte.is_some());
        let home = if is_static { Home::Static } else { holder.map_or(Home::Local, |_| Home::Field) };
        let variable = self.new_variable(scope, name, declaration.clone(), home);
        self.define(scope, name, Entity::Variable(variable));
        self[unit].variables.push(variable);
        if let (Home::Field, Some(holder)) = (home, holder) {
            self[variable].holder = Some(holder);
            self[holder].fields.push(variable);
        } else if qualifiers.section == Section::Global {
            self.share(self.namespace_of(scope), name.name, Rank::Global, Entity::Variable(variable));
        }
    }

    fn define_member(&mut self, scope: ScopeId, member: &Pou, id: UnitId) {
        let known = self[scope].own.get_mut(&(member.name.name.key, true)).map(|(entity, _)| entity);
        let entity = match (member.kind, known) {
            (PouKind::Getter, Some(Entity::Property { getter: accessor @ None, .. }))
            | (PouKind::Setter, Some(Entity::Property { setter: accessor @ None, .. })) => {
                return *accessor = Some(id);
            }
            (PouKind::Getter, _) => Entity::Property { getter: Some(id), setter: None },
            (PouKind::Setter, _) => Entity::Property { getter: None, setter: Some(id) },
            _ => Entity::Unit(id),
        };
        self.define(scope, member.name, entity);
    }

    pub(super) fn link_usings(&mut self, usings: &[(ScopeId, Path)]) {
        for (scope, path) in usings {
            let find = |checker: &mut Self| {
                checker.find_path(path, "namespace", |_, entity| matches!(entity, Entity::Scope(_)))
            };
            if let Ok(Entity::Scope(used)) = self.within(*scope, find).0
                && !self[*scope].usings.contains(&used)
            {
                self[*scope].usings.push(used);
            }
        }
    }
}
