//! Walks over all that is in static memory.

use std::ops::Range;

use super::scope::{Entity, GLOBAL};
use super::signals::Cursor;
use super::{Checker, Home, Map, Type, TypeId, UnitId, VarId};
use crate::syntax::ast::{PouKind, Section};
use crate::syntax::in_library;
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

    /// Every scalar in `root`, with its path.
    pub(super) fn leaves(&self, path: String, root: Cursor) -> impl Iterator<Item = (String, Variable)> {
        // An array stays on the stack with the number of its elements that are done.
        let mut stack = vec![(path, root, 0)];
        std::iter::from_fn(move || {
            loop {
                let (path, cursor, done) = stack.pop()?;
                match self[cursor.ty] {
                    Type::Record(unit) => {
                        stack.extend(self.visible_members(unit).into_iter().rev().filter_map(|member| {
                            // A block's static variable may be of the block's own type.
                            let is_endless = self[member].home == Home::Static && path.len() > 200;
                            let inner = self.cursor(member, Some(cursor)).filter(|_| !is_endless)?;
                            Some((format!("{path}.{}", self.spell(self[member].name.name)), inner, 0))
                        }))
                    }
                    Type::Array { low, joined, .. } => {
                        let Some(element) = self.element_cursor(cursor, low + done) else { continue };
                        let name = format!(
                            "{path}{}{}{}",
                            if path.ends_with(',') { "" } else { "[" },
                            low + done,
                            if joined { ',' } else { ']' }
                        );
                        stack.extend([(path, cursor, done + 1), (name, element, 0)]);
                    }
                    _ => {
                        if let Some(variable) = self.scalar_variable(cursor) {
                            return Some((path, variable));
                        }
                    }
                }
            }
        })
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
