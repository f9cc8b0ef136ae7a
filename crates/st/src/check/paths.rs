//! Names, members, elements and bits.

use twinstep_base::Span;

use super::calls::Receiver;
use super::layout::Slot;
use super::operand::{Form, Location, Operand, Part, Property};
use super::scope::{Entity, GLOBAL};
use super::{Checked, Checker, EnumId, Home, Reported, ScopeId, Type, TypeId, UnitId, VarId};
use crate::ir::{self, Place, Scalar};
use crate::syntax::ast::{Access, Expr, ExprKind, Ident, PouKind, Section};
use crate::syntax::literal::Address;

pub const OUTPUT_IS_READ_ONLY: &str = "it is an output, which only its own block sets";

/// What a path stands for.
pub enum Meaning {
    Operand(Operand),
    /// A type, a function, a namespace or a list.
    Entity(Entity),
    Method(UnitId, Receiver),
}

impl Checker {
    pub(super) fn meaning(&mut self, expr: &Expr, hint: Option<TypeId>) -> Checked<Meaning> {
        match &expr.kind {
            &ExprKind::Name(name) => self.name(self.body.scope, Ident { name, span: expr.span }, hint),
            &ExprKind::Global(name) => self.name(GLOBAL, Ident { name, span: expr.span }, hint),
            ExprKind::Member(inner, member) => {
                self.deeper(expr.span, |checker| checker.member(inner, *member, expr.span))
            }
            _ => self.raw_operand(expr, hint).map(Meaning::Operand),
        }
    }

    fn name(&mut self, scope: ScopeId, name: Ident, hint: Option<TypeId>) -> Checked<Meaning> {
        let key = name.name.key;
        // Where an enum is expected, its members hide all but variables.
        if let Some(Type::Enum(id, _)) = hint.map(|ty| self[ty])
            && let Some(&index) = self[id].indices.get(&key)
            && !self.hides_enum_member(scope, name)
        {
            return self.enum_member(id, index, name.span).map(Meaning::Operand);
        }
        match self.find_with_rival(scope, key, |_| true) {
            Some((entity, Some(rival))) => {
                let [first, second] = [entity, rival].map(|entity| self.qualified(entity, name));
                self.error(
                    name.span,
                    format!("`{}` is ambiguous", self.spell(name.name)),
                    format!("write `{first}` or `{second}`"),
                )
            }
            Some((entity, None)) => self.entity_meaning(entity, name.span),
            None if self.names.upper(key) == "NULL" => Ok(Meaning::Operand(Operand::literal(0, name.span))),
            None if self.names.upper(key) == "ENO" && self.body.routine.site.is_some() => {
                self.own_enable_output(name).map(Meaning::Operand)
            }
            None => {
                let known = self.names_from(scope, true, |entity| {
                    !matches!(entity, Entity::Elementary(_) | Entity::Scope(_))
                });
                self.unknown(name, "variable", "", known)
            }
        }
    }

    fn hides_enum_member(&self, scope: ScopeId, name: Ident) -> bool {
        let found = self.find(scope, name.name.key, |entity| {
            matches!(entity, Entity::Variable(_) | Entity::Property { .. })
        });
        found.is_some_and(|found| match found {
            // Neither a BOOL nor a block of that name could be meant.
            Entity::Variable(variable) => {
                self[variable].prefix.is_none()
                    && self[variable].ty.get().is_none_or(|ty| {
                        self[ty].integer().is_some() || matches!(self[ty], Type::Reference(_))
                    })
            }
            _ => true,
        })
    }

    pub(super) fn qualified(&self, entity: Entity, name: Ident) -> String {
        let outer = match entity {
            Entity::EnumMember(id, _) => Some(self[id].name),
            Entity::Variable(variable) => self[self[variable].scope].name,
            _ => None,
        };
        format!("{}.{}", outer.map_or("", |outer| self.spell(outer)), self.spell(name.name))
    }

    /// The meaning of a name that no instance stands before.
    pub(super) fn entity_meaning(&mut self, entity: Entity, span: Span) -> Checked<Meaning> {
        let is_member = match entity {
            Entity::Variable(variable) => self[variable].home == Home::Field,
            Entity::Unit(unit) => self[unit].owner.is_some(),
            _ => matches!(entity, Entity::Property { .. }),
        };
        match (entity, self.body.this) {
            (_, Some(this)) if is_member => {
                self.instance_member(Location { is_exact: false, ..Place::THIS.into() }, this, entity, span)
            }
            (_, None) if is_member => {
                self.error(span, "this must be a constant", "declare it in VAR CONSTANT")
            }
            (Entity::Variable(variable), _) => self.variable(variable, None, span).map(Meaning::Operand),
            (Entity::EnumMember(id, index), _) => self.enum_member(id, index, span).map(Meaning::Operand),
            (Entity::Unit(unit), _) if self[unit].pou.kind == PouKind::Program => {
                self.variable(self[unit].instances[0], None, span).map(Meaning::Operand)
            }
            _ => Ok(Meaning::Entity(entity)),
        }
    }

    fn enum_member(&mut self, id: EnumId, index: u32, span: Span) -> Checked<Operand> {
        let (ty, value) = (self.enum_type(id)?, self.enum_value(id, index)?);
        Ok(Operand::value(ty, ir::Expr::integer(self[ty].integer().ok_or(Reported)?, value), span))
    }

    /// The storage of a variable itself, even if it holds an address. A field needs its `instance`.
    pub(super) fn storage(
        &mut self,
        variable: VarId,
        instance: Option<Location>,
        span: Span,
    ) -> Checked<Location> {
        let name = Some(self[variable].name.name);
        if self[variable].home == Home::Local {
            self.variable_type(variable)?;
            return match self.body.places.get(&variable) {
                Some(place) => Ok(Location { name, ..place.clone().into() }),
                None => self.error(
                    span,
                    "this variable exists only while its own POU runs",
                    "use a constant, or a variable from VAR",
                ),
            };
        }
        let Slot { offset, bit } = self.slot(variable)?;
        let outer = instance.filter(|_| self[variable].home == Home::Field).unwrap_or(Place::fixed(0).into());
        Ok(Location {
            place: outer.place.plus(offset),
            part: bit.map(Part::bit),
            is_exact: true,
            name,
            ..outer
        })
    }

    pub(super) fn variable(
        &mut self,
        variable: VarId,
        instance: Option<Location>,
        span: Span,
    ) -> Checked<Operand> {
        let (ty, qualifiers) = (self.variable_type(variable)?, self[variable].declaration.qualifiers);
        let shown = ty.as_value();
        let is_own = instance
            .as_ref()
            .is_some_and(|instance| matches!(instance.place, Place { base: ir::Base::This, offset: 0 }));
        // Inside its block, an R_EDGE input is its edge.
        if let Some(edge) = self.body.places.get(&variable).filter(|_| is_own) {
            return Ok(Operand::place(shown, edge.clone(), span));
        }
        let mut location = self.storage(variable, instance, span)?;
        if self[variable].home == Home::Field && self.is_by_reference(variable, ty) {
            let pointer = Operand::place(TypeId::PVOID, location, span);
            let Form::Place(target) = self.dereference(pointer, ty)?.form else { return Err(Reported) };
            location = target;
        }
        location.is_exact &= qualifiers.section != Section::InOut;
        if qualifiers.constant && qualifiers.section != Section::Input {
            location.read_only = Some("it is a constant");
            if self[variable].home == Home::Static {
                location.constant = self.constant_value(variable)?.map(Box::new);
            }
        }
        Ok(Operand::place(shown, location, span))
    }

    pub(super) fn direct_address(&mut self, address: Address, span: Span) -> Checked<Operand> {
        let slot = self.located(address, span)?;
        let ty = self.bits_type(address.width_in_bits.into());
        Ok(Operand::place(
            ty,
            Location { part: slot.bit.map(Part::bit), ..Place::fixed(slot.offset).into() },
            span,
        ))
    }

    pub(super) fn bits_type(&mut self, width: u32) -> TypeId {
        if width == 1 { TypeId::BOOL } else { self.intern(Type::BitString(Scalar::unsigned_of(width))) }
    }

    fn member(&mut self, inner: &Expr, member: Ident, span: Span) -> Checked<Meaning> {
        // In `Colour.Red` the type wins over a variable of its name.
        let named_type = match inner.kind {
            ExprKind::Name(name) => {
                self.find(self.body.scope, name.key, |entity| matches!(entity, Entity::Alias(_)))
            }
            _ => None,
        };
        let named_enum = named_type.filter(|&entity| {
            self.entity_type(entity).is_ok_and(
                |ty| matches!(self[ty], Type::Enum(id, _) if self[id].indices.contains_key(&member.name.key)),
            )
        });
        let outer = match named_enum {
            Some(entity) => Meaning::Entity(entity),
            None if matches!(inner.kind, ExprKind::This | ExprKind::Super) => {
                Meaning::Operand(self.own_instance(inner)?)
            }
            None => self.meaning(inner, None)?,
        };
        match outer {
            Meaning::Operand(operand) => {
                self.settle(operand).and_then(|operand| self.operand_member(operand, member, span))
            }
            Meaning::Entity(entity) => self.static_member(entity, member, span),
            Meaning::Method(..) => {
                self.error(inner.span, "a method has no members", "call it first, with `()`")
            }
        }
    }

    pub(super) fn static_member(&mut self, entity: Entity, member: Ident, span: Span) -> Checked<Meaning> {
        let (scope, place) = match entity {
            Entity::Scope(scope) => {
                let nameless = if scope == GLOBAL { "the project" } else { "the library" };
                (scope, self[scope].name.map_or(nameless, |name| self.spell(name)).to_string())
            }
            Entity::Unit(unit) => (self[unit].scope, self.unit_name(unit).to_string()),
            _ => {
                let ty = self.entity_type(entity)?;
                let place = format!(" in `{}`", self.type_name(ty));
                let Type::Enum(id, _) = self[ty] else {
                    return self.unknown(member, "member", &place, vec![]);
                };
                let Some(&index) = self[id].indices.get(&member.name.key) else {
                    let known = self[id]
                        .spec
                        .members
                        .iter()
                        .map(|(known, _)| self.spell(known.name).into())
                        .collect();
                    return self.unknown(member, "member", &place, known);
                };
                return self.enum_member(id, index, span).map(Meaning::Operand);
            }
        };
        match self.find_in(scope, member.name.key, |_| true) {
            Some(Entity::Variable(variable)) if self[variable].home == Home::Static => {
                self.entity_meaning(Entity::Variable(variable), span)
            }
            Some(_) if self[scope].unit.is_some() => self.error(
                span,
                format!("`{place}` is a type, and this belongs to its instances"),
                format!("declare one, as in `x : {place};`"),
            ),
            Some(found) => self.entity_meaning(found, span),
            None => self.unknown(
                member,
                "member",
                &format!(" in `{place}`"),
                self.names_from(scope, false, |_| true),
            ),
        }
    }

    /// `THIS^` or `SUPER^`.
    pub(super) fn own_instance(&mut self, expr: &Expr) -> Checked<Operand> {
        let is_super = matches!(expr.kind, ExprKind::Super);
        match self.body.this.and_then(|this| if is_super { self[this].base } else { Some(this) }) {
            Some(unit) => {
                let location = Location { is_exact: is_super, ..Place::THIS.into() };
                Ok(Operand::place(self.intern(Type::Record(unit)), location, expr.span))
            }
            None if is_super => {
                self.error(expr.span, "SUPER needs a function block that EXTENDS another", "")
            }
            None => self.error(expr.span, "THIS exists only in a function block", ""),
        }
    }

    pub(super) fn operand_member(&mut self, operand: Operand, member: Ident, span: Span) -> Checked<Meaning> {
        let (unit, location) = match (self[operand.ty], &operand.form) {
            (Type::Record(unit), Form::Place(location)) => (unit, location.clone()),
            (Type::Interface(unit), _) => match self.dereference(operand, TypeId::DWORD)?.form {
                Form::Place(location) => (unit, location),
                _ => return Err(Reported),
            },
            (ty, _) => {
                // A constant may number a bit.
                if ty.integer().is_some()
                    && self
                        .find(self.body.scope, member.name.key, |entity| {
                            matches!(entity, Entity::Variable(_) | Entity::EnumMember(..))
                        })
                        .is_some()
                {
                    let bit = self.constant_integer(
                        &Expr { kind: ExprKind::Name(member.name), span: member.span },
                        None,
                    )?;
                    return self
                        .part(operand, 1, bit.try_into().unwrap_or(u32::MAX), span)
                        .map(Meaning::Operand);
                }
                let help = match ty {
                    Type::Pointer(_) => "follow the pointer first: `^.`",
                    Type::Array { .. } => "pick an element first: `[i].`",
                    _ => "",
                };
                return self.error(
                    member.span,
                    format!("{} has no member `{}`", self.type_name(operand.ty), self.spell(member.name)),
                    help,
                );
            }
        };
        let Some(entity) = self.find_member(unit, member) else {
            if self.names.upper(member.name.key) == "ENO" && self[unit].pou.kind == PouKind::FunctionBlock {
                let place = super::enabling::in_header(location.place);
                let location = Location { place, read_only: Some(OUTPUT_IS_READ_ONLY), ..location };
                return Ok(Meaning::Operand(Operand::place(TypeId::BOOL, location, span)));
            }
            let known = self.names_from(self[unit].scope, false, |_| true);
            return self.unknown(member, "member", &format!(" in `{}`", self.unit_name(unit)), known);
        };
        let mut location = location;
        if let Entity::Variable(variable) = entity {
            let (qualifiers, holder) =
                (self[variable].declaration.qualifiers, self[variable].holder.unwrap_or(unit));
            self.check_access(qualifiers.access, holder, member)?;
            let is_outside = !self.body.this.is_some_and(|this| self.is_a(this, holder));
            if is_outside
                && qualifiers.section == Section::Output
                && self[holder].pou.kind == PouKind::FunctionBlock
            {
                location.read_only = Some(OUTPUT_IS_READ_ONLY);
            }
        }
        self.instance_member(location, unit, entity, span)
    }

    /// Also finds an input by the other name that `{attribute 'alias'}` gives it.
    pub(super) fn find_member(&self, unit: UnitId, member: Ident) -> Option<Entity> {
        let is_member = |entity| !matches!(entity, Entity::EnumMember(..));
        self.find_in(self[unit].scope, member.name.key, is_member)
            .or_else(|| self.aliased(unit, self.names.upper(member.name.key)))
    }

    pub(super) fn aliased(&self, unit: UnitId, upper: &str) -> Option<Entity> {
        let mut fields = self.lineage(unit).into_iter().flat_map(|unit| &self[unit].variables);
        fields
            .find(|&&field| self[field].declaration.attributes.get("alias") == Some(upper))
            .map(|&field| Entity::Variable(field))
    }

    pub(super) fn check_access(&mut self, access: Access, holder: UnitId, member: Ident) -> Checked<()> {
        self.check_internal(access, holder, member);
        let word = match (access, self.body.this) {
            (Access::Private, this) if this != Some(holder) => "PRIVATE",
            (Access::Protected, this) if !this.is_some_and(|this| self.is_a(this, holder)) => "PROTECTED",
            _ => return Ok(()),
        };
        self.error(
            member.span,
            format!("`{}` is {word} in `{}`", self.spell(member.name), self.unit_name(holder)),
            "make it PUBLIC",
        )
    }

    fn instance_member(
        &mut self,
        location: Location,
        unit: UnitId,
        entity: Entity,
        span: Span,
    ) -> Checked<Meaning> {
        Ok(match entity {
            Entity::Variable(variable) => Meaning::Operand(self.variable(variable, Some(location), span)?),
            Entity::Unit(method) => Meaning::Method(method, self.receiver(location, unit, span)?),
            Entity::Property { getter, setter } => {
                let key = self[getter.or(setter).ok_or(Reported)?].pou.name.name.key;
                let [getter, setter] =
                    [PouKind::Getter, PouKind::Setter].map(|kind| self.implementation(unit, key, kind));
                let holder = getter
                    .and_then(|getter| self[getter].result)
                    .or_else(|| Some(self[setter?].variables[0]));
                let ty = self.variable_type(holder.ok_or(Reported)?)?;
                let property = Property { receiver: self.receiver(location, unit, span)?, getter, setter };
                Meaning::Operand(Operand { ty, form: Form::Property(property.into()), span })
            }
            _ => return Err(Reported),
        })
    }
}
