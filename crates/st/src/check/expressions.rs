//! The kinds of expression.

use twinstep_base::{Kind, Span};

use super::operand::{Form, Operand};
use super::paths::Meaning;
use super::scope::Entity;
use super::{Checked, Checker, Reported, Type, TypeId};
use crate::ir::{self, Binary, Place, Scalar};
use crate::syntax::ast::{Expr, ExprKind, Ident, PouKind};
use crate::syntax::literal::{Literal, NANOS_PER_MILLI};

impl Checker {
    /// `hint` is the type that the context expects. It only settles what is ambiguous.
    pub(super) fn operand(&mut self, expr: &Expr, hint: Option<TypeId>) -> Checked<Operand> {
        let operand = self.raw_operand(expr, hint)?;
        let operand = self.settle(operand)?;
        if operand.ty == TypeId::VOID {
            return self.error(
                expr.span,
                "this call gives no value",
                "call it in a statement of its own, then read its outputs",
            );
        }
        Ok(operand)
    }

    pub(super) fn value_as(&mut self, expr: &Expr, ty: TypeId) -> Checked<ir::Expr> {
        let operand = self.operand(expr, Some(ty))?;
        self.coerce(operand, ty)
    }

    /// Leaves a property unread and a reference unfollowed.
    pub(super) fn raw_operand(&mut self, expr: &Expr, hint: Option<TypeId>) -> Checked<Operand> {
        let operand = self.deeper(expr.span, |checker| checker.operand_of_kind(expr, hint))?;
        Ok(Operand { span: expr.span, ..operand })
    }

    fn operand_of_kind(&mut self, expr: &Expr, hint: Option<TypeId>) -> Checked<Operand> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal, span),
            ExprKind::Typed(ty, value) => self.typed_literal(ty, value, span),
            ExprKind::Name(_) | ExprKind::Global(_) | ExprKind::Member(..) => {
                let meaning = self.meaning(expr, hint)?;
                self.as_operand(meaning, expr)
            }
            ExprKind::This | ExprKind::Super => {
                let instance = self.own_instance(expr)?;
                Ok(Operand::value(
                    self.intern(Type::Pointer(instance.ty)),
                    ir::Expr::Address(Place::THIS),
                    span,
                ))
            }
            ExprKind::Deref(inner) if matches!(inner.kind, ExprKind::This | ExprKind::Super) => {
                self.own_instance(inner)
            }
            ExprKind::Deref(inner) => {
                let pointer = self.operand(inner, None)?;
                match self[pointer.ty] {
                    Type::Pointer(target) => self.dereference(pointer, target),
                    _ => self.error(
                        span,
                        format!("{} is not a pointer", self.type_name(pointer.ty)),
                        "remove the `^`",
                    ),
                }
            }
            ExprKind::Part(inner, width, index) => {
                let whole = self.operand(inner, None)?;
                self.part(whole, (*width).into(), *index, span)
            }
            ExprKind::Index(inner, indices) => {
                let array = self.operand(inner, None)?;
                self.index(array, indices, span)
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, hint, span),
            ExprKind::SizeOf(spec) => {
                let ty = self.resolve_spec(spec)?;
                Ok(Operand::literal(self.size_of(ty, span)?.into(), span))
            }
            ExprKind::New(new) => self.new_instance(new, span),
            ExprKind::Negate(inner) => self.operand(inner, hint).and_then(|inner| self.negate(inner, span)),
            ExprKind::Not(inner) => self.operand(inner, hint).and_then(|inner| self.not(inner, span)),
            ExprKind::Binary(operator, left, right) => {
                let (left, right) = self.both_sides(left, right, hint)?;
                self.check_strict_arithmetic(*operator, [&left, &right]);
                self.binary(*operator, left, right, span)
            }
            ExprKind::Assign(..) if self.body.is_condition => {
                self.error(span, "a condition cannot assign", "compare with `=`")
            }
            ExprKind::Assign(assignment, target, value) => {
                self.assignment_value(*assignment, target, value, span)
            }
            &ExprKind::Outside(index, kind) => Ok(self.outside_signal(index, kind, span)),
        }
    }

    pub(super) fn as_operand(&mut self, meaning: Meaning, expr: &Expr) -> Checked<Operand> {
        let name = expr.last_name().map_or("this", |name| self.spell(name));
        let (what, help) = match meaning {
            Meaning::Operand(operand) => return Ok(operand),
            Meaning::Method(..) => ("a method", "call it with `()`"),
            Meaning::Entity(Entity::Unit(unit)) if self[unit].pou.kind == PouKind::Function => {
                ("a function", "call it with `()`")
            }
            Meaning::Entity(Entity::Scope(_)) => {
                ("a list or a namespace", "name something in it, after a dot")
            }
            Meaning::Entity(_) => ("a type", "declare a variable of this type, and use that"),
        };
        self.error(expr.span, format!("`{name}` is {what}, not a value"), help)
    }

    /// Each side tells the other which enum a bare member belongs to.
    fn both_sides(&mut self, left: &Expr, right: &Expr, hint: Option<TypeId>) -> Checked<(Operand, Operand)> {
        let is_bare_member = matches!(left.kind, ExprKind::Name(name)
            if matches!(self.find(self.body.scope, name.key, |_| true), Some(Entity::EnumMember(..))));
        let (first, second) = if is_bare_member { (right, left) } else { (left, right) };
        let first = self.operand(first, hint);
        let known = first.as_ref().ok().map(|first| first.ty).filter(|&ty| ty != TypeId::ANY_INT);
        let second = self.operand(second, known.or(hint));
        if is_bare_member { Ok((second?, first?)) } else { Ok((first?, second?)) }
    }

    pub(super) fn literal(&mut self, literal: &Literal, span: Span) -> Checked<Operand> {
        Ok(match literal {
            &Literal::Bool(truth) => Operand::value(TypeId::BOOL, ir::Expr::truth(truth), span),
            &Literal::Integer(value) => Operand::literal(value.into(), span),
            &Literal::Real(value) => {
                Operand::value(TypeId::ANY_REAL, ir::Expr::real(Scalar::F64, value), span)
            }
            &Literal::Time(clock, count) => {
                let value = ir::Expr::integer(clock.scalar(), count.into());
                Operand::value(self.intern(Type::Clock(clock)), value, span)
            }
            Literal::Text(text, wide) => self.text_literal(text.clone(), *wide, span)?,
            &Literal::Address(address) => self.direct_address(address, span)?,
            Literal::Part(..) => {
                return self.error(
                    span,
                    "this picks a part of a variable",
                    "write it after the variable and a dot",
                );
            }
            Literal::Malformed => return Err(Reported),
        })
    }

    /// `INT#5` or `Colour#Red`.
    fn typed_literal(&mut self, prefix: &Expr, value: &Expr, span: Span) -> Checked<Operand> {
        if let (ExprKind::Name(name), ExprKind::Literal(Literal::Text(text, _))) = (&prefix.kind, &value.kind)
            && self.names.upper(name.key) == "UTF8"
        {
            return self.text_literal(super::strings::as_utf8(text), false, span);
        }
        let entity = match prefix.kind {
            ExprKind::Name(name) => {
                self.find_path(&vec![Ident { name, span: prefix.span }], "type", Self::is_type)?
            }
            _ => match self.meaning(prefix, None)? {
                Meaning::Entity(entity) if self.is_type(entity) => entity,
                _ => return self.error(prefix.span, "only a type can stand before `#`", ""),
            },
        };
        let ty = self.entity_type(entity)?;
        match (self[ty], &value.kind) {
            (Type::Enum(..), &ExprKind::Name(name)) => {
                let member = self.static_member(entity, Ident { name, span: value.span }, span)?;
                self.as_operand(member, value)
            }
            (Type::Text { wide, .. }, ExprKind::Literal(Literal::Text(text, _))) => {
                self.text_literal(text.clone(), wide, span)
            }
            _ => Ok(Operand::value(ty, self.value_as(value, ty)?, span)),
        }
    }

    fn outside_signal(&mut self, index: u32, kind: Kind, span: Span) -> Operand {
        let number = ir::Expr::Load(Scalar::F64, Place::fixed(self.body.inputs + 8 * index));
        let (ty, value) = match kind {
            Kind::Bool => (TypeId::BOOL, number.with(Binary::NotEqual, Scalar::F64, 0)),
            Kind::Int => (TypeId::LINT, number.convert(Scalar::F64, Scalar::I64)),
            Kind::Time => {
                let nanos = number
                    .with(Binary::Multiply, Scalar::F64, NANOS_PER_MILLI)
                    .unary(ir::Unary::AddHalf, Scalar::F64);
                (TypeId::LTIME, nanos.convert(Scalar::F64, Scalar::U64))
            }
            Kind::Real | Kind::Text => (TypeId::LREAL, number),
        };
        Operand { ty, form: Form::Value(value), span }
    }
}
