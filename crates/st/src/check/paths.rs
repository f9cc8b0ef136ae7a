//! Names, members, elements and bits.

use twinstep_base::Span;

use super::calls::Receiver;
use super::layout::Slot;
use super::operand::{Form, Location, Operand, Part, Property};
use super::scope::{Entity, GLOBAL};
use super::{Checked, Checker, EnumId, Home, Reported, ScopeId, Type, TypeId, UnitId, VarId};
use crate::ir::{self, Binary, Guard, Place, Scalar, Stmt, Trouble};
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
        let shown = if ty == TypeId::BIT { TypeId::BOOL } else { ty };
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

    fn bits_type(&mut self, width: u32) -> TypeId {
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
                (scope, self[scope].name.map_or("the library", |name| self.spell(name)).to_string())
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

    /// `x.3` or `x.%B1`.
    pub(super) fn part(&mut self, operand: Operand, width: u32, index: u32, span: Span) -> Checked<Operand> {
        let Some(container) = self[operand.ty].integer() else {
            return self.error(
                span,
                format!("{} has no bits to pick from", self.type_name(operand.ty)),
                "use an integer or a bit string",
            );
        };
        if index >= container.bits() / width {
            let message = format!("{} has only {} bits", self.type_name(operand.ty), container.bits());
            return self.error(span, message, "the first is number 0");
        }
        let (ty, part) = (self.bits_type(width), Part { container, shift: index * width, width });
        match operand.form {
            Form::Place(location @ Location { constant: None, .. }) => {
                let part = location.part.map_or(part, |outer| Part {
                    shift: outer.shift + part.shift,
                    width,
                    ..outer
                });
                Ok(Operand::place(ty, Location { part: Some(part), ..location }, span))
            }
            _ => Ok(Operand::value(ty, part.extract(self.value(operand)?), span)),
        }
    }

    pub(super) fn index(&mut self, mut outer: Operand, mut indices: &[Expr], span: Span) -> Checked<Operand> {
        if let Type::Array { .. } = self[outer.ty]
            && let (bounds, element) = self.dimensions(outer.ty)
            && indices.len() > bounds.len()
            && !matches!(self[element], Type::Array { .. })
        {
            return self.error(span, format!("{} takes fewer indices", self.type_name(outer.ty)), "");
        }
        while let [index, rest @ ..] = indices {
            (outer, indices) = match (self[outer.ty], &outer.form) {
                (Type::OpenArray { element, rank }, _) if indices.len() >= rank as usize => (
                    self.open_element(outer, element, &indices[..rank as usize], span)?,
                    &indices[rank as usize..],
                ),
                (Type::Array { element, low, high, .. }, _) => {
                    (self.element(outer, element, Some((low, high)), index, span)?, rest)
                }
                (Type::Text { wide, capacity }, Form::Place(_)) => {
                    let bounds = (!self.body.routine.in_library).then_some((0, capacity.into()));
                    (
                        self.element(
                            outer,
                            if wide { TypeId::WORD } else { TypeId::BYTE },
                            bounds,
                            index,
                            span,
                        )?,
                        rest,
                    )
                }
                (Type::Pointer(target), _) => {
                    let first = self.dereference(outer, target)?;
                    (self.element(first, target, None, index, span)?, rest)
                }
                (Type::OpenArray { .. }, _) => {
                    return self.error(span, format!("{} takes more indices", self.type_name(outer.ty)), "");
                }
                _ => {
                    return self.error(
                        index.span,
                        format!("{} is not an array", self.type_name(outer.ty)),
                        "",
                    );
                }
            };
        }
        Ok(outer)
    }

    fn index_value(&mut self, index: &Expr) -> Checked<(ir::Expr, Scalar)> {
        let operand = self.operand(index, None)?;
        match self[operand.ty].integer() {
            Some(scalar) => Ok((self.value(operand)?, scalar.promoted())),
            None => self.error(
                index.span,
                format!("an index is an integer, not {}", self.type_name(operand.ty)),
                "convert it with `TO_INT`",
            ),
        }
    }

    fn element(
        &mut self,
        array: Operand,
        element: TypeId,
        bounds: Option<(i64, i64)>,
        index: &Expr,
        span: Span,
    ) -> Checked<Operand> {
        let Form::Place(mut location) = array.form else { return Err(Reported) };
        let (size, (value, scalar)) = (self.size_of(element, span)?, self.index_value(index)?);
        let low = bounds.map_or(0, |(low, _)| low);
        let value = match (value.as_integer(), bounds) {
            (Some(constant), Some((low, high))) if !(low.into()..=high.into()).contains(&constant) => {
                let name = location.name.map_or("", |name| self.spell(name));
                return self.error(
                    index.span,
                    format!("index {constant} is outside `{name}[{low}..{high}]`"),
                    "",
                );
            }
            (None, Some((low, high))) => self.guard(
                Guard::Within(low, high),
                Trouble::Index(low, high),
                scalar,
                value,
                (span, location.name),
            ),
            _ => value,
        };
        let steps = value.convert(scalar, Scalar::U32).with(Binary::Subtract, Scalar::U32, low);
        let distance = steps.with(Binary::Multiply, Scalar::U32, size);
        location.place = match (distance.as_integer(), bounds) {
            (Some(distance), Some(_)) => location.place.plus(distance as u32),
            (_, Some((low, high))) => {
                let array_size = ((high - low + 1) as u32).saturating_mul(size);
                Place {
                    base: ir::Base::Element(
                        ir::Element { array: location.place, array_size, distance }.into(),
                    ),
                    offset: 0,
                }
            }
            _ => Place::at(self.address(location.place).binary(Binary::Add, Scalar::U32, distance)),
        };
        Ok(Operand::place(element, Location { is_exact: bounds.is_some(), ..location }, span))
    }

    fn open_element(
        &mut self,
        array: Operand,
        element: TypeId,
        indices: &[Expr],
        span: Span,
    ) -> Checked<Operand> {
        let (name, mut out) = (array.name(), vec![]);
        let read_only = if let Form::Place(location) = &array.form { location.read_only } else { None };
        let descriptor = self.readable_place(array)?;
        let descriptor = self.pin_place(descriptor, &mut out);
        let mut steps = ir::Expr::word(0);
        for (index, offset) in indices.iter().zip((4..).step_by(8)) {
            let bound = |offset| {
                ir::Expr::Load(Scalar::I32, descriptor.clone().plus(offset)).convert(Scalar::I32, Scalar::I64)
            };
            let (value, scalar) = self.index_value(index)?;
            let value = self.pin(value.convert(scalar, Scalar::I64), Scalar::I64, &mut out);
            let [step, last] = [value.clone(), bound(offset + 4)]
                .map(|n| n.binary(Binary::Subtract, Scalar::I64, bound(offset)));
            let outside = step.clone().binary(Binary::Greater, Scalar::U64, last.clone());
            out.push(Stmt::when(outside, vec![Stmt::Fail(self.site(Trouble::OpenIndex, span, name), value)]));
            let length = last.convert(Scalar::I64, Scalar::U32).with(Binary::Add, Scalar::U32, 1);
            steps = steps.binary(Binary::Multiply, Scalar::U32, length).binary(
                Binary::Add,
                Scalar::U32,
                step.convert(Scalar::I64, Scalar::U32),
            );
        }
        let distance = steps.with(Binary::Multiply, Scalar::U32, self.size_of(element, span)?);
        let address = ir::Expr::Load(Scalar::U32, descriptor).binary(Binary::Add, Scalar::U32, distance);
        Ok(Operand::place(
            element,
            Location { is_wild: true, name, read_only, ..Place::at(address.after(out)).into() },
            span,
        ))
    }
}
