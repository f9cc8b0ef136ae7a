//! Walks over all that is in static memory.

use std::ops::Range;

use super::scope::{Entity, GLOBAL};
use super::signals::Cursor;
use super::{Checker, Home, Map, Type, TypeId, UnitId, VarId};
use crate::ir::{Base, Node, Patch, Place, RoutineId, walk};
use crate::syntax::ast::{PouKind, Section};
use crate::syntax::in_library;
use crate::syntax::literal::TextUnit;
use crate::{Location, Variable};

/// Bytes that survive a power cycle, and which of their bits.
pub type Retained = (Range<usize>, u8);

impl Checker {
    /// What has a value between scans, but for the inner workings of the library's blocks.
    pub(super) fn visible_members(&self, unit: UnitId) -> Vec<VarId> {
        let is_hidden = |member: VarId| {
            let is_in_block =
                self[member].holder.is_some_and(|holder| self[holder].pou.kind == PouKind::FunctionBlock);
            self[member].home == Home::Local
                || in_library(self[member].name.span) && is_in_block && self.section(member) == Section::Local
        };
        self.lineage(unit)
            .iter()
            .flat_map(|&unit| &self[unit].variables)
            .copied()
            .filter(|&member| !is_hidden(member))
            .collect()
    }

    /// Everything in `root`, with its path. It does not look inside what `enters` refuses.
    fn parts(
        &self,
        path: String,
        root: Cursor,
        mut enters: impl FnMut(TypeId) -> bool,
    ) -> impl Iterator<Item = (String, Cursor)> {
        // An array stays on the stack with the number of its elements that are done.
        let mut stack = vec![(path, root, 0)];
        std::iter::from_fn(move || {
            let (path, cursor, done) = stack.pop()?;
            match self[cursor.ty] {
                _ if !enters(cursor.ty) => {}
                Type::Record(unit) => {
                    stack.extend(self.visible_members(unit).into_iter().rev().filter_map(|member| {
                        // A block's static variable may hold the block itself, so only a program's is entered.
                        let inner = self.cursor(member, Some(cursor)).filter(|inner| {
                            self[member].home == Home::Field
                                || self.is_program(cursor.ty)
                                || self.scalar_variable(*inner).is_some()
                        })?;
                        Some((format!("{path}.{}", self.spell(self[member].name.name)), inner, 0))
                    }))
                }
                Type::Array { low, joined, .. } => {
                    if let Some(element) = self.element_cursor(cursor, low + done) {
                        let (open, close) =
                            (if path.ends_with(',') { "" } else { "[" }, if joined { ',' } else { ']' });
                        stack.extend([
                            (path.clone(), cursor, done + 1),
                            (format!("{path}{open}{}{close}", low + done), element, 0),
                        ]);
                    }
                }
                _ => {}
            }
            Some((path, cursor))
        })
    }

    /// Every scalar in `root`, with its path.
    pub(super) fn leaves(&self, path: String, root: Cursor) -> impl Iterator<Item = (String, Variable)> {
        self.parts(path, root, |_| true)
            .filter_map(|(path, cursor)| Some((path, self.scalar_variable(cursor)?)))
    }

    /// Fills in each string that has `{attribute 'instance-path'}`, as CODESYS does.
    pub(super) fn write_instance_paths(&mut self) {
        let is_marked = |field: &VarId| self[*field].declaration.attributes.has("instance-path");
        let marked = |ty| match self[ty] {
            Type::Record(unit) => self
                .lineage(unit)
                .into_iter()
                .flat_map(|unit| self[unit].fields.iter().copied().find(is_marked))
                .next(),
            _ => None,
        };
        let patches: Vec<_> = self
            .instances_where(&|ty| marked(ty).is_some())
            .into_iter()
            .filter_map(|(path, instance)| {
                let field = self.cursor(marked(instance.ty)?, Some(instance))?;
                let Type::Text { wide, capacity } = self[field.ty] else { return None };
                let text: Vec<_> = format!("Device.Application.{path}").chars().map(TextUnit::Char).collect();
                Some(Patch::Bytes(field.slot.offset, super::strings::encode(&text, wide, capacity)))
            })
            .collect();
        self.memory.patches.extend(patches);
    }

    pub fn variables_of_type(&self, name: &str) -> Vec<String> {
        let Some(wanted) = self.names.find(name) else { return vec![] };
        let is_wanted = |ty| matches!(self[ty], Type::Record(unit) if self[unit].pou.name.name.key == wanted);
        self.instances_where(&is_wanted).into_iter().map(|(path, _)| path).collect()
    }

    fn instances_where(&self, is_wanted: &impl Fn(TypeId) -> bool) -> Vec<(String, Cursor)> {
        let (mut known, mut found) = (Map::default(), vec![]);
        for (variable, root) in self.roots() {
            if is_wanted(root.ty) || self.contains(root.ty, is_wanted, &mut known) {
                let parts =
                    self.parts(self.root_name(variable), root, |ty| self.contains(ty, is_wanted, &mut known));
                found.extend(parts.filter(|(_, cursor)| is_wanted(cursor.ty)));
            }
        }
        found
    }

    fn contains(
        &self,
        ty: TypeId,
        is_wanted: &impl Fn(TypeId) -> bool,
        known: &mut Map<TypeId, bool>,
    ) -> bool {
        if let Some(&answer) = known.get(&ty) {
            return answer;
        }
        known.insert(ty, false);
        let inner = match self[ty] {
            Type::Record(unit) => self
                .visible_members(unit)
                .into_iter()
                .filter_map(|member| Some(self.cursor(member, None)?.ty))
                .collect(),
            Type::Array { element, .. } => vec![element],
            _ => vec![],
        };
        let answer =
            inner.into_iter().any(|inner| is_wanted(inner) || self.contains(inner, is_wanted, known));
        known.insert(ty, answer);
        answer
    }

    /// Whether code that `root` can reach names the static variable that `variable` lies in.
    pub fn reaches(&self, root: RoutineId, variable: Variable) -> bool {
        let Some(outer) = self
            .statics
            .iter()
            .filter_map(|&variable| self.cursor(variable, None))
            .find(|cursor| self.covers(cursor, variable.address))
        else {
            return false;
        };
        let (mut reached, mut next, mut found) = (Map::from_iter([(root, ())]), 0, false);
        while let Some((&routine, ())) = reached.get_index(next) {
            walk(&self.routines[routine.0 as usize].body, &mut |node| {
                reached.extend(node.call().map(|call| (call.routine, ())));
                found |= matches!(node, Node::Place(&Place { base: Base::Static, offset }) if self.covers(&outer, offset));
            });
            next += 1;
        }
        found
    }

    pub(super) fn covers(&self, cursor: &Cursor, address: u32) -> bool {
        self.known_layout(cursor.ty)
            .is_some_and(|layout| address.wrapping_sub(cursor.slot.offset) < layout.size)
    }

    /// The shortest path to a global or a program.
    fn root_name(&self, variable: VarId) -> String {
        let (name, scope) = (self[variable].name.name, self[variable].scope);
        let is_variable = |entity| matches!(entity, Entity::Variable(_));
        if self[variable].prefix.is_none()
            && self.find_with_rival(GLOBAL, name.key, is_variable) == Some((Entity::Variable(variable), None))
        {
            return self.spell(name).into();
        }
        let outer = std::iter::successors(Some(scope), |&scope| self[scope].parent)
            .filter_map(|scope| self[scope].name);
        outer.fold(self.spell(name).into(), |path, outer| format!("{}.{path}", self.spell(outer)))
    }

    fn is_program(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Record(unit) if self[unit].pou.kind == PouKind::Program)
    }

    fn roots(&self) -> impl Iterator<Item = (VarId, Cursor)> {
        let is_root = |&&variable: &&VarId| {
            self[self[variable].scope].unit.is_none() && !in_library(self[variable].name.span)
        };
        self.statics
            .iter()
            .filter(is_root)
            .filter_map(|&variable| Some((variable, self.cursor(variable, None)?)))
    }

    pub fn all_variables(&self, with_programs: bool) -> impl Iterator<Item = (String, Variable)> {
        let roots = self.roots().filter(move |(_, cursor)| with_programs || !self.is_program(cursor.ty));
        roots.flat_map(|(variable, cursor)| self.leaves(self.root_name(variable), cursor))
    }

    /// The scalars of global lists and programs that are declared at an address.
    pub fn located_variables(&self) -> impl Iterator<Item = (String, Location)> {
        let members = self.roots().flat_map(|(root, cursor)| {
            let members = match self[cursor.ty] {
                Type::Record(unit) if self.is_program(cursor.ty) => &self[unit].variables[..],
                _ => &[],
            };
            std::iter::once((root, None)).chain(members.iter().map(move |&member| (member, Some(root))))
        });
        members.filter_map(|(variable, program)| {
            let location = Location::of(self[variable].declaration.location?)?;
            self.scalar_variable(self.cursor(variable, None)?)?;
            let path = program.map_or_else(
                || self.root_name(variable),
                |program| format!("{}.{}", self.root_name(program), self.spell(self[variable].name.name)),
            );
            Some((path, location))
        })
    }

    pub fn retained(&self) -> Vec<Retained> {
        let (mut ranges, mut known) = (vec![], Map::default());
        for &variable in &self.statics {
            ranges.extend(self.retained_in_variable(variable, &mut known));
        }
        ranges
    }

    /// Counted from the start of what holds the variable.
    fn retained_in_variable(&self, variable: VarId, known: &mut Map<TypeId, Vec<Retained>>) -> Vec<Retained> {
        let Some(cursor) = self.cursor(variable, None) else { return vec![] };
        let start = cursor.slot.offset as usize;
        if self[variable].retain {
            let size = self.known_layout(cursor.ty).map_or(0, |layout| layout.size as usize);
            return vec![(start..start + size, cursor.slot.bit.map_or(u8::MAX, |bit| 1 << bit))];
        }
        shifted(&self.retained_in_type(cursor.ty, known), start).collect()
    }

    fn retained_in_type(&self, ty: TypeId, known: &mut Map<TypeId, Vec<Retained>>) -> Vec<Retained> {
        if let Some(ranges) = known.get(&ty) {
            return ranges.clone();
        }
        let ranges: Vec<_> = match self[ty] {
            Type::Record(unit) => self
                .lineage(unit)
                .iter()
                .flat_map(|&unit| &self[unit].fields)
                .flat_map(|&field| self.retained_in_variable(field, known))
                .collect(),
            Type::Array { element, low, high, .. } => {
                let (one, stride) = (
                    self.retained_in_type(element, known),
                    self.known_layout(element).map_or(0, |layout| layout.size as usize),
                );
                let count = if one.is_empty() { 0 } else { (high - low + 1) as usize };
                (0..count).flat_map(|index| shifted(&one, index * stride)).collect()
            }
            _ => return vec![],
        };
        known.insert(ty, ranges.clone());
        ranges
    }
}

fn shifted(ranges: &[Retained], by: usize) -> impl Iterator<Item = Retained> {
    ranges.iter().map(move |(range, mask)| (range.start + by..range.end + by, *mask))
}
