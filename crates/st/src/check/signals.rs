//! Variables as the world outside the PLC sees them: by path.

use twinstep_base::{Span, did_you_mean};

use super::layout::Slot;
use super::scope::{Entity, GLOBAL, LIBRARY};
use super::{Checker, Home, Type, TypeId, UnitId, VarId};
use crate::syntax::ast::PouKind;
use crate::syntax::literal::{self, Clock, ClockKind, Literal};
use crate::variable::Encoding;
use crate::{LookupError, Variable};

/// Something in static memory, of any type.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub ty: TypeId,
    pub slot: Slot,
    pub constant: bool,
}

/// The next name in a path, and what follows it.
fn split_name(path: &str) -> (&str, &str) {
    let (name, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
    (name.trim(), rest)
}

impl Checker {
    /// A static variable, or a field of `outer`. `None` if it has no value of its own between scans.
    pub(super) fn cursor(&self, variable: VarId, outer: Option<Cursor>) -> Option<Cursor> {
        let (ty, slot, qualifiers) =
            (self[variable].ty.get()?, self[variable].slot?, self[variable].declaration.qualifiers);
        if qualifiers.section == crate::syntax::ast::Section::InOut
            || matches!(self[ty], Type::Reference(_) | Type::OpenArray { .. })
        {
            return None;
        }
        let outer = outer.filter(|_| self[variable].home == Home::Field);
        let constant = qualifiers.constant && self[variable].home == Home::Static
            || outer.is_some_and(|outer| outer.constant);
        Some(Cursor {
            ty,
            slot: Slot { offset: slot.offset + outer.map_or(0, |outer| outer.slot.offset), ..slot },
            constant,
        })
    }

    pub(super) fn element_cursor(&self, array: Cursor, index: i64) -> Option<Cursor> {
        let Type::Array { element, low, high, .. } = self[array.ty] else { return None };
        let offset = array.slot.offset
            + (low..=high).contains(&index).then(|| index - low)? as u32 * self.known_layout(element)?.size;
        Some(Cursor { ty: element, slot: Slot { offset, bit: None }, ..array })
    }

    pub(super) fn scalar_variable(&self, Cursor { ty, slot, constant }: Cursor) -> Option<Variable> {
        let encoding = match (self[ty], slot.bit) {
            (_, Some(bit)) => Encoding::Bit(bit),
            (Type::Bool | Type::Bit, _) => Encoding::Bool,
            (Type::Clock(Clock { kind: ClockKind::Duration, long }), _) => {
                if long {
                    Encoding::Nanos
                } else {
                    Encoding::Millis
                }
            }
            (Type::Text { wide, capacity }, _) => Encoding::Text { wide, capacity },
            (other, _) => Encoding::Number(other.scalar()?),
        };
        Some(Variable { address: slot.offset, ty, encoding, constant })
    }

    pub fn variable_at(&self, path: &str) -> Result<Variable, LookupError> {
        if let Some(Ok(Literal::Address(address))) = path.strip_prefix('%').map(literal::address) {
            let ty = [TypeId::BOOL, TypeId::BYTE, TypeId::WORD, TypeId::DWORD, TypeId::LWORD]
                [address.size() as usize];
            let variable = self
                .memory
                .slot_at(address)
                .and_then(|slot| self.scalar_variable(Cursor { ty, slot, constant: false }));
            return variable.ok_or_else(|| LookupError::Invalid(format!("no program uses `{path}`")));
        }
        let (variable, mut rest) = self.root_of(path)?;
        // What is in error has been reported: a second message would only confuse.
        let mut cursor = self.cursor(variable, None).ok_or(LookupError::Unknown)?;
        while !rest.is_empty() {
            let reached = &path[..path.len() - rest.len()];
            (cursor, rest) = self.step(cursor, reached, rest).map_err(LookupError::Invalid)?;
        }
        self.scalar_variable(cursor).ok_or_else(|| {
            let example = self
                .leaves(path.into(), cursor)
                .next()
                .map_or(String::new(), |(name, _)| format!(": name a part, such as `{name}`"));
            LookupError::Invalid(format!("`{path}` is a whole {}{example}", self.type_name(cursor.ty)))
        })
    }

    /// Follows lists and namespaces to the first variable.
    fn root_of<'a>(&self, path: &'a str) -> Result<(VarId, &'a str), LookupError> {
        let is_root = |entity| match entity {
            Entity::Unit(unit) => self[unit].pou.kind == PouKind::Program,
            _ => matches!(entity, Entity::Variable(_) | Entity::Scope(_)),
        };
        let (mut scope, mut remaining) = (GLOBAL, path);
        loop {
            let (name, rest) = split_name(remaining);
            let key = self.names.find(name);
            let in_library = |key| {
                self.find_in(LIBRARY, key, |entity| {
                    scope == GLOBAL && matches!(entity, Entity::Scope(list) if list != LIBRARY)
                })
            };
            let found = key.and_then(|key| self.find_in(scope, key, is_root).or_else(|| in_library(key)));
            // A scalar global may share its name with a program or a list.
            let outer = key.and_then(|key| {
                self.find_in(scope, key, |entity| is_root(entity) && !matches!(entity, Entity::Variable(_)))
            });
            let has_members = |variable: VarId| {
                self[variable].ty.get().is_some_and(|ty| matches!(self[ty], Type::Record(_)))
            };
            let found = match found {
                Some(Entity::Variable(variable)) if rest.starts_with('.') && !has_members(variable) => {
                    outer.or(found)
                }
                _ => found,
            };
            match (found, rest.strip_prefix('.')) {
                (Some(Entity::Variable(variable)), _) => {
                    return match key.and_then(|key| self.find_with_rival(scope, key, is_root)) {
                        Some((first, Some(rival))) if scope == GLOBAL => {
                            let [first, second] =
                                [first, rival].map(|entity| self.qualified(entity, self[variable].name));
                            Err(LookupError::Invalid(format!(
                                "`{name}` is ambiguous: write `{first}` or `{second}`"
                            )))
                        }
                        _ => Ok((variable, rest)),
                    };
                }
                (Some(Entity::Unit(program)), _) if !rest.is_empty() => {
                    return Ok((self[program].instances[0], rest));
                }
                (Some(Entity::Scope(inner)), Some(rest)) => (scope, remaining) = (inner, rest),
                _ => return Err(LookupError::Unknown),
            }
        }
    }

    /// Takes one `.member` or `[index]` off `rest`.
    fn step<'a>(&self, cursor: Cursor, reached: &str, rest: &'a str) -> Result<(Cursor, &'a str), String> {
        let described = || format!("`{reached}` is {}", self.type_name(cursor.ty));
        if let Some((indices, rest)) = rest.strip_prefix('[').and_then(|inside| inside.split_once(']')) {
            let element = indices
                .split(',')
                .try_fold(cursor, |array, index| self.element_cursor(array, index.trim().parse().ok()?));
            return Ok((
                element.ok_or_else(|| format!("{}, which has no element [{indices}]", described()))?,
                rest,
            ));
        }
        let (name, rest) =
            split_name(rest.strip_prefix('.').ok_or_else(|| format!("`{rest}` is no member or index"))?);
        let member = match (self[cursor.ty], name.parse::<u32>()) {
            (Type::Record(unit), _) => {
                self.member_cursor(cursor, unit, name).map_err(|reason| format!("`{reached}` {reason}"))?
            }
            (ty, Ok(bit)) if ty.integer().is_some_and(|scalar| bit < scalar.bits()) => Cursor {
                ty: TypeId::BOOL,
                slot: Slot { offset: cursor.slot.offset + bit / 8, bit: Some(bit as u8 % 8) },
                ..cursor
            },
            _ => return Err(format!("{}, which has no member `{name}`", described())),
        };
        Ok((member, rest))
    }

    fn member_cursor(&self, outer: Cursor, unit: UnitId, name: &str) -> Result<Cursor, String> {
        let found = self.names.find(name).and_then(|key| self.find_in(self[unit].scope, key, |_| true));
        match found.or_else(|| self.aliased(unit, &name.to_uppercase())) {
            Some(entity) => {
                let cursor =
                    if let Entity::Variable(field) = entity { self.cursor(field, Some(outer)) } else { None };
                cursor.ok_or_else(|| {
                    format!("keeps no value of its own in `{name}`: name the variable behind it")
                })
            }
            None => {
                let known =
                    self.visible_members(unit).into_iter().map(|member| self.spell(self[member].name.name));
                Err(format!(
                    "has no member `{name}`{}",
                    did_you_mean(name, known).map_or(String::new(), |help| format!(": {help}"))
                ))
            }
        }
    }

    /// A statement that assigns the variable.
    pub fn written_at(&self, variable: Variable) -> Option<Span> {
        let bit = u64::from(variable.address) * 8
            + if let Encoding::Bit(bit) = variable.encoding { bit.into() } else { 0 };
        let holds = |cursor: &Cursor| self.covers(cursor, variable.address);
        let inner = |outer: &Cursor| match self[outer.ty] {
            Type::Record(unit) => self
                .lineage(unit)
                .iter()
                .flat_map(|&unit| &self[unit].fields)
                .filter_map(|&field| self.cursor(field, Some(*outer)))
                .find(holds),
            Type::Array { element, low, .. } => self.element_cursor(
                *outer,
                low + i64::from((variable.address - outer.slot.offset) / self.known_layout(element)?.size),
            ),
            _ => None,
        };
        let outermost = self.statics.iter().filter_map(|&variable| self.cursor(variable, None)).find(holds);
        let instances: Vec<_> = std::iter::successors(outermost, inner).collect();
        let write = self.writes.iter().find(|write| match write.holder {
            None => write.bits.contains(&bit),
            Some(holder) => instances.iter().any(|instance| {
                write.bits.contains(&(bit - u64::from(instance.slot.offset) * 8))
                    && matches!(self[instance.ty], Type::Record(unit) if self.is_a(unit, holder))
            }),
        });
        write.map(|write| write.span).filter(|&span| !crate::syntax::in_library(span))
    }
}
