//! `EXTENDS` and `IMPLEMENTS`.

use super::scope::{Entity, GLOBAL};
use super::{Checked, Checker, UnitId};
use crate::limits;
use crate::syntax::ast::{Path, PouKind};

impl Checker {
    /// Resolves EXTENDS and IMPLEMENTS of the units from `first` on.
    pub(super) fn link_units(&mut self, first: usize) {
        let units = (first as u32..self.units.len() as u32).map(UnitId);
        let parents: Vec<Vec<UnitId>> = units.clone().map(|unit| self.parents(unit)).collect();
        for unit in units {
            let (mut lineage, mut next) = (vec![unit], 0);
            let mut is_circular = false;
            while next < lineage.len() && lineage.len() <= limits::NESTING as usize {
                let index = (lineage[next].0 as usize).checked_sub(first);
                for &parent in index.map_or(&self[lineage[next]].ancestors, |index| &parents[index]) {
                    is_circular |= parent == unit;
                    if !lineage.contains(&parent) {
                        lineage.push(parent);
                    }
                }
                next += 1;
            }
            if is_circular || next < lineage.len() {
                let why = if is_circular {
                    "itself".into()
                } else {
                    format!("more than {} types", limits::NESTING)
                };
                let _: Checked<()> = self.error(
                    self[unit].pou.name.span,
                    format!("`{}` extends {why}", self.unit_name(unit)),
                    "",
                );
                self[unit].base = None;
                continue;
            }
            // What a block inherits comes before what it only promises.
            lineage.remove(0);
            lineage.sort_by_key(|&ancestor| self[ancestor].pou.kind == PouKind::Interface);
            lineage.iter().for_each(|&ancestor| self[ancestor].descendants.push(unit));
            self[unit].ancestors = lineage;
        }
    }

    fn parents(&mut self, unit: UnitId) -> Vec<UnitId> {
        let pou = self[unit].pou.clone();
        let paths = pou
            .extends
            .iter()
            .map(|path| (path, true))
            .chain(pou.implements.iter().map(|path| (path, false)));
        let scope = self[self[unit].scope].parent.unwrap_or(GLOBAL);
        let find = |(path, extends)| self.within(scope, |checker| checker.parent(unit, path, extends)).0.ok();
        paths.filter_map(find).collect()
    }

    fn parent(&mut self, unit: UnitId, path: &Path, extends: bool) -> Checked<UnitId> {
        use PouKind::*;
        let (found, span) = (self.find_path(path, "type", Self::is_type)?, path[0].span);
        let parent = if let Entity::Unit(parent) = found { Some(parent) } else { None };
        let kinds = parent.map(|parent| (parent, self[unit].pou.kind, self[parent].pou.kind));
        match (kinds, extends) {
            (Some((parent, Interface, Interface)), true)
            | (Some((parent, FunctionBlock | Class, Interface)), false) => Ok(parent),
            (
                Some((parent, Struct, Struct) | (parent, FunctionBlock | Class, FunctionBlock | Class)),
                true,
            ) => {
                if self[unit].base.is_some() {
                    return self.error(
                        span,
                        "only an interface can extend several types",
                        "use IMPLEMENTS for interfaces",
                    );
                }
                self[unit].base = Some(parent);
                if self[parent].pou.modifiers.is_final {
                    let _: Checked<()> = self.error(
                        span,
                        format!("`{}` is FINAL, so nothing can extend it", self.unit_name(parent)),
                        "",
                    );
                }
                Ok(parent)
            }
            _ => {
                let message = format!(
                    "`{}` cannot {} this",
                    self.unit_name(unit),
                    if extends { "extend" } else { "implement" }
                );
                self.error(
                    span,
                    message,
                    "a type extends one of its own kind, and a function block implements interfaces",
                )
            }
        }
    }

    pub(super) fn is_a(&self, unit: UnitId, ancestor: UnitId) -> bool {
        unit == ancestor || self[unit].ancestors.contains(&ancestor)
    }

    /// `unit` and what it extends, the root first.
    pub(super) fn lineage(&self, unit: UnitId) -> Vec<UnitId> {
        let mut lineage: Vec<_> = std::iter::successors(Some(unit), |&unit| self[unit].base).collect();
        lineage.reverse();
        lineage
    }
}
