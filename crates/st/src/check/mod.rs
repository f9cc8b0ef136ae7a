//! From the tree to the checked program. Declarations are resolved on demand, so their order is free,
//! and only the parts of the library that are used are checked at all.

mod access_paths;
mod arguments;
mod assign;
mod body;
mod builtins;
mod calls;
mod coerce;
mod conditions;
mod constructors;
mod conversions;
mod declare;
mod destructors;
mod dispatch;
mod elements;
mod enabling;
mod expressions;
mod heap;
mod inheritance;
mod initial;
mod instances;
mod intrinsics;
mod jumps;
mod layout;
mod listing;
mod loops;
mod operand;
mod operators;
mod outside_values;
mod paths;
mod resolve;
mod routines;
mod scope;
mod signals;
mod statements;
mod strictness;
mod strings;
mod task_bodies;
mod tasks;
mod types;
mod validate;

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use twinstep_base::{Diagnostic, Span};

use self::body::Body;
use self::layout::{Layout, Memory, Slot};
pub use self::listing::Retained;
use self::scope::Scope;
pub use self::tasks::ScheduledTask;
use self::types::Type;
pub use self::types::{TypeId, is_elementary};
use crate::ir::{self, RoutineId, Site, SiteId, Trouble};
use crate::limits;
use crate::syntax::ast::{EnumSpec, Ident, Pou, TypeDecl, VarDecl};
use crate::syntax::{Key, Name, Names, in_library};

type Map<K, V> = IndexMap<K, V, FxBuildHasher>;

/// An error that has been reported.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

type Checked<T> = Result<T, Reported>;

#[derive(Clone, Debug, Default)]
enum Lazy<T> {
    #[default]
    Pending,
    Busy,
    Done(Checked<T>),
}

impl<T: Clone> Lazy<T> {
    fn get(&self) -> Option<T> {
        if let Lazy::Done(Ok(value)) = self { Some(value.clone()) } else { None }
    }
}

/// Declares an index into one of the checker's tables.
macro_rules! table {
    ($id:ident, $row:ty, $table:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $id(u32);

        impl std::ops::Index<$id> for Checker {
            type Output = $row;
            fn index(&self, id: $id) -> &$row {
                &self.$table[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for Checker {
            fn index_mut(&mut self, id: $id) -> &mut $row {
                &mut self.$table[id.0 as usize]
            }
        }
    };
}

table!(ScopeId, Scope, scopes);
table!(UnitId, Unit, units);
table!(VarId, Var, variables);
table!(AliasId, Alias, aliases);
table!(EnumId, Enum, enums);

/// A POU, a method or a structure.
pub struct Unit {
    pou: Arc<Pou>,
    scope: ScopeId,
    /// The block that a method belongs to.
    owner: Option<UnitId>,
    variables: Vec<VarId>,
    /// What it adds to an instance: its own variables and its methods' VAR_INST.
    fields: Vec<VarId>,
    members: Vec<UnitId>,
    result: Option<VarId>,
    base: Option<UnitId>,
    /// Everything it extends or implements, nearest first.
    ancestors: Vec<UnitId>,
    descendants: Vec<UnitId>,
    /// A program's instances. The first goes by the program's name.
    instances: Vec<VarId>,
    /// Other code calls this program, so no task does unless told to.
    is_called: bool,
    layout: Lazy<Layout>,
    blueprint: Lazy<initial::Blueprint>,
    routine: Option<RoutineId>,
    /// What ends an instance, if anything must.
    destructor: Lazy<Option<RoutineId>>,
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Home {
    Static,
    Field,
    Local,
}

pub struct Var {
    name: Ident,
    declaration: Arc<VarDecl>,
    scope: ScopeId,
    home: Home,
    /// The unit whose instances hold a field.
    holder: Option<UnitId>,
    /// The list or namespace that a signal's name must start with, if its own name is not enough.
    prefix: Option<Name>,
    retain: bool,
    ty: Lazy<TypeId>,
    /// A scalar constant's value.
    value: Lazy<Option<ir::Expr>>,
    slot: Option<Slot>,
}

pub struct Alias {
    declaration: Arc<TypeDecl>,
    scope: ScopeId,
    ty: Lazy<TypeId>,
}

pub struct Enum {
    name: Name,
    spec: Arc<EnumSpec>,
    scope: ScopeId,
    indices: Map<Key, u32>,
    /// `TO_STRING` gives a member's name.
    prints_names: bool,
    is_strict: bool,
    ty: Lazy<TypeId>,
    /// Grows while it is resolved, since a member may use earlier ones.
    values: Vec<i128>,
    resolved: Lazy<()>,
}

/// A statement, or one way out of a decision.
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    pub span: Span,
    pub branch: Option<u32>,
}

/// Bits that a statement assigns: in every instance of a unit, or else in static memory.
struct Write {
    holder: Option<UnitId>,
    bits: std::ops::Range<u64>,
    span: Span,
}

#[derive(Default)]
pub struct Checker {
    pub names: Names,
    pub problems: Vec<Diagnostic>,
    pub routines: Vec<ir::Routine>,
    pub sites: Vec<Site>,
    pub counters: Vec<Counter>,
    pub memory: Memory,
    /// The files that were not valid UTF-8.
    pub lossy_files: Vec<twinstep_base::FileId>,
    /// What must run before the first scan, in order.
    pub constructors: Vec<RoutineId>,
    types: IndexSet<Type, FxBuildHasher>,
    scopes: Vec<Scope>,
    units: Vec<Unit>,
    variables: Vec<Var>,
    aliases: Vec<Alias>,
    enums: Vec<Enum>,
    /// Enums and structures declared in place, by the address of their syntax.
    inline_types: Map<usize, scope::Entity>,
    /// Static variables in the order in which they got an address.
    statics: Vec<VarId>,
    initialised_statics: usize,
    unchecked_bodies: Vec<UnitId>,
    dispatchers: Map<dispatch::Dispatch, RoutineId>,
    /// Where the functions and methods of each name keep their `ENO`.
    enable_outputs: Map<Key, u32>,
    /// The blocks that have a task of their own, by their program and their offset in it.
    blocks_with_tasks: Vec<(UnitId, u32)>,
    writes: Vec<Write>,
    body: Body,
    depth: u32,
}

impl Checker {
    fn report(&mut self, mut problem: Diagnostic) -> Reported {
        problem.related.retain(|(span, _)| !in_library(*span));
        problem.span = problem.span.filter(|span| !in_library(*span));
        // Warnings may fill only half the room, so that they never hide an error.
        let room = if problem.is_error() { limits::PROBLEMS } else { limits::PROBLEMS / 2 };
        if self.problems.len() <= room && !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
        Reported
    }

    fn error<T>(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) -> Checked<T> {
        let (problem, help) = (Diagnostic::error(message).at(span), help.into());
        Err(self.report(if help.is_empty() { problem } else { problem.help(help) }))
    }

    fn warn(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.report(Diagnostic::warning(message).at(span).help(help));
    }

    fn unit_ids(&self) -> impl Iterator<Item = UnitId> + use<> {
        (0..self.units.len() as u32).map(UnitId)
    }

    fn spell(&self, name: Name) -> &str {
        self.names.spelling(name)
    }

    fn unit_name(&self, unit: UnitId) -> &str {
        self.spell(self[unit].pou.name.name)
    }

    fn site(&mut self, trouble: Trouble, span: Span, name: Option<Name>) -> SiteId {
        self.sites.push(Site { trouble, span, name });
        SiteId(self.sites.len() as u32 - 1)
    }

    /// Counts one level of the checker's own recursion.
    fn deeper<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.depth >= limits::CHECK_DEPTH {
            return self.error(span, "this depends on too long a chain of declarations", "shorten the chain");
        }
        self.depth += 1;
        let checked = check(self);
        self.depth -= 1;
        checked
    }

    /// Computes the value in `cell` once, in `scope`, and reports a declaration that needs itself.
    fn once<T: Clone>(
        &mut self,
        name: Ident,
        scope: ScopeId,
        cell: impl Fn(&mut Self) -> &mut Lazy<T>,
        compute: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        match cell(self) {
            Lazy::Done(value) => return value.clone(),
            Lazy::Busy => {
                let message = format!("`{}` contains or depends on itself", self.spell(name.name));
                return self.error(name.span, message, "break the circle, with a POINTER TO if it is a type");
            }
            pending => *pending = Lazy::Busy,
        }
        let value = self.deeper(name.span, |checker| checker.within(scope, compute).0);
        *cell(self) = Lazy::Done(value.clone());
        value
    }

    /// Checks the first values and bodies that have come to be needed.
    fn drain(&mut self) {
        loop {
            if let Some(&variable) = self.statics.get(self.initialised_statics) {
                self.initialised_statics += 1;
                let _ = self.initialise_static(variable);
            } else if let Some(unit) = self.unchecked_bodies.pop() {
                self.check_body(unit);
            } else {
                return;
            }
        }
    }
}

/// Every result, so that each item reports its own error.
fn all<T>(results: impl Iterator<Item = Checked<T>>) -> Checked<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}
