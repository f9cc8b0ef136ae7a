//! The conversions that happen without being asked for.

use twinstep_base::Span;

use super::calls::Given;
use super::operand::{Form, Operand};
use super::scope::{Entity, GLOBAL};
use super::types::elementary_type;
use super::{Checked, Checker, Type, TypeId};
use crate::ir::{Binary, Expr, Guard, Scalar, Trouble};
use crate::syntax::Name;
use crate::syntax::ast::PouKind;
use crate::syntax::literal::{Clock, ClockKind};

/// The same span of time, in the other clock's unit.
pub fn rescale(value: Expr, from: Clock, to: Clock) -> Expr {
    let (old, new) = (from.nanos_per_count(), to.nanos_per_count());
    if old == new {
        return value;
    }
    let (op, factor) = if old > new { (Binary::Multiply, old / new) } else { (Binary::Divide, new / old) };
    value.convert(from.scalar(), Scalar::U64).with(op, Scalar::U64, factor).convert(Scalar::U64, to.scalar())
}

impl Checker {
    /// The value of `operand` as a `ty`, which is a scalar.
    pub(super) fn coerce(&mut self, operand: Operand, ty: TypeId) -> Checked<Expr> {
        let (from, to, span) = (self[operand.ty], self[ty], operand.span);
        let Some(scalar) = to.scalar() else { return self.mismatch(&operand, ty) };
        let source = from.scalar().unwrap_or(scalar);
        self.check_strict_value(&operand, ty);
        match (&operand.form, from, to) {
            (&Form::Literal(value), ..) => return self.coerce_literal(value, operand, ty),
            (Form::Text(text), _, Type::Char(_) | Type::BitString(_)) if text.len() == 1 => {
                let bytes = super::strings::encode(text, scalar.size() > 1, 1);
                return Ok(Expr::integer(scalar, u16::from_le_bytes([bytes[0], bytes[1]]).into()));
            }
            (_, Type::Record(unit), Type::Interface(wanted)) if self.is_a(unit, wanted) => {
                let place = self.readable_place(operand)?;
                return Ok(self.address(place));
            }
            (_, Type::Interface(unit), Type::Interface(wanted)) if self.is_a(unit, wanted) => {}
            (_, Type::Pointer(target), Type::Interface(wanted)) if matches!(self[target], Type::Record(unit) if self.is_a(unit, wanted)) =>
                {}
            (_, Type::Clock(old), Type::Clock(new)) if old.kind == new.kind && new.long => {
                return Ok(rescale(self.value(operand)?, old, new));
            }
            (_, Type::Bool, Type::Bit | Type::BitString(_)) | (_, Type::Pointer(_), Type::Pointer(_)) => {}
            (_, Type::Pointer(_), Type::Integer(_) | Type::BitString(_)) if scalar.size() >= 4 => {}
            (_, Type::Integer(_) | Type::BitString(_), Type::Pointer(_)) if source.size() >= 4 => {}
            (_, Type::Enum(a, _), Type::Enum(b, _)) if a != b => {
                self.warn(
                    span,
                    format!(
                        "this is {}, where {} is expected",
                        self.type_name(operand.ty),
                        self.type_name(ty)
                    ),
                    "only its number is kept",
                );
            }
            _ if operand.ty == ty || from.is_number() && to.is_real() => {}
            _ if from.integer().is_some() && to.integer().is_some() => {}
            _ => return self.mismatch(&operand, ty),
        }
        let (given, value) = (operand.ty, self.value(operand)?);
        let narrows = source.size() > scalar.size() && from.integer().is_some() && to.integer().is_some();
        if narrows
            && !value.as_integer().is_some_and(|value| scalar.holds(value))
            && !self.body.routine.in_library
        {
            let (given, wanted) = (self.type_name(given), self.type_name(ty));
            let help = if elementary_type(&wanted).is_some() {
                format!("write `TO_{wanted}(...)` if that is meant")
            } else {
                String::new()
            };
            self.warn(span, format!("{given} is cut to fit {wanted}"), help);
        }
        self.within_subrange(value, source, to, span)
    }

    /// Converts `value`, which is a `scalar`, to `to`.
    fn within_subrange(&mut self, value: Expr, scalar: Scalar, to: Type, span: Span) -> Checked<Expr> {
        let own = to.scalar().unwrap_or(scalar);
        let Type::Subrange { low, high, .. } = to else { return Ok(value.convert(scalar, own)) };
        match value.as_integer() {
            Some(constant) if (low.into()..=high.into()).contains(&constant) => {
                Ok(value.convert(scalar, own))
            }
            Some(constant) => self.error(span, format!("{constant} is outside the range {low}..{high}"), ""),
            None => self.range_check(value, scalar, own, (low, high), span),
        }
    }

    /// As in CODESYS, a computed value is checked only by the project's own `CheckRangeSigned` and its like.
    fn range_check(
        &mut self,
        value: Expr,
        scalar: Scalar,
        own: Scalar,
        (low, high): (i64, i64),
        span: Span,
    ) -> Checked<Expr> {
        let (length, sign) =
            (if own.size() == 8 { "L" } else { "" }, if own.is_unsigned() { "Unsigned" } else { "Signed" });
        let found = self
            .names
            .find(&format!("Check{length}Range{sign}"))
            .and_then(|key| self.find_in(GLOBAL, key, |_| true));
        let Some(Entity::Unit(check)) = found.filter(|_| self.body.routine.site.is_some()) else {
            return Ok(value.convert(scalar, own));
        };
        if self[check].pou.kind != PouKind::Function || self.parameters(check).len() != 3 {
            return self.error(
                self[check].pou.name.span,
                "a range check is a FUNCTION of a value and its two bounds",
                "",
            );
        }
        let working =
            if own.is_unsigned() { Scalar::unsigned_of(own.bits().max(32)) } else { own.promoted() };
        let value = Operand::value(self.intern(Type::Integer(working)), value.convert(scalar, working), span);
        let given = [value, Operand::literal(low.into(), span), Operand::literal(high.into(), span)];
        let checked = self.call_routine(check, None, given.map(Given::Checked).into(), span)?;
        Ok(self.promoted(checked, working)?.convert(working, own))
    }

    fn coerce_literal(&mut self, value: i128, operand: Operand, ty: TypeId) -> Checked<Expr> {
        let to = self[ty];
        let scalar = match (to, value) {
            (Type::Bool | Type::Bit, 0 | 1) => Scalar::U8,
            (Type::Interface(_) | Type::Reference(_), 0) | (Type::Pointer(_), _) => Scalar::U32,
            _ if to.is_number() => to.scalar().unwrap_or(Scalar::I64),
            _ => return self.mismatch(&operand, ty),
        };
        // As in CODESYS, the bits may be written with either sign: `16#FFFF` for an INT, `-1` for a WORD.
        let half = 1 << (scalar.bits() - 1);
        if !scalar.is_real() && !(-half..2 * half).contains(&value) {
            let (low, high) = scalar.range();
            return self.error(
                operand.span,
                format!("{value} does not fit {}", self.type_name(ty)),
                format!("it holds {low} to {high}"),
            );
        }
        self.within_subrange(Expr::integer(scalar, value), scalar, to, operand.span)
    }

    pub(super) fn mismatch<T>(&mut self, operand: &Operand, wanted: TypeId) -> Checked<T> {
        let (from, to) = (self[operand.ty], self[wanted]);
        let name = |ty| match self[ty] {
            Type::Text { wide, .. } => if wide { "WSTRING" } else { "STRING" }.into(),
            _ => self.type_name(ty),
        };
        let (given, expected) = (name(operand.ty), name(wanted));
        let help = match (&operand.form, from, to) {
            (Form::Literal(value), _, Type::Clock(Clock { kind: ClockKind::Duration, .. })) => {
                format!("write `T#{value}ms`")
            }
            (_, _, Type::Bool) if from.is_number() => "compare it, as in `<> 0`".into(),
            (_, Type::Record(unit), _)
                if to.scalar().is_some()
                    && self
                        .names
                        .find("Q")
                        .is_some_and(|q| self.find_in(self[unit].scope, q, |_| true).is_some()) =>
            {
                "read one of its outputs, as in `.Q`".into()
            }
            (_, Type::Record(_) | Type::Interface(_), Type::Interface(_)) => {
                format!("`{given}` does not implement `{expected}`")
            }
            (_, _, Type::Pointer(_)) => "take its address with `ADR(...)`".into(),
            _ if elementary_type(&expected).is_none() => String::new(),
            _ if elementary_type(&given).is_some() => format!("convert it with `{given}_TO_{expected}(...)`"),
            _ if from.is_number() => format!("convert it with `TO_{expected}(...)`"),
            _ => String::new(),
        };
        self.error(operand.span, format!("expected {expected}, found {given}"), help)
    }

    /// Stops the run where a computed real is no longer finite, before it is kept.
    /// So no NaN, whose bits differ between processors, ever reaches memory.
    pub(super) fn finite(&mut self, value: Expr, scalar: Scalar, at: (Span, Option<Name>)) -> Checked<Expr> {
        match value {
            _ if !scalar.is_real() || !value.may_overflow() => Ok(value),
            Expr::Const(..) => self.error(
                at.0,
                format!("this is not a finite {}", if scalar == Scalar::F32 { "REAL" } else { "LREAL" }),
                "",
            ),
            _ => Ok(self.guard(Guard::Finite, Trouble::NotFinite, scalar, value, at)),
        }
    }

    /// The narrowest type for a literal that nothing else gives one.
    pub(super) fn literal_type(&mut self, value: i128, unsigned: bool) -> TypeId {
        let choices = if unsigned && value >= 0 {
            [Scalar::U8, Scalar::U16, Scalar::U32]
        } else {
            [Scalar::I8, Scalar::I16, Scalar::I32]
        };
        let widest =
            if value > i64::MAX.into() || unsigned && value >= 0 { Scalar::U64 } else { Scalar::I64 };
        self.intern(Type::Integer(choices.into_iter().find(|scalar| scalar.holds(value)).unwrap_or(widest)))
    }

    /// The type that numbers of two types are combined in.
    pub(super) fn common_number(&mut self, a: &Operand, b: &Operand) -> Option<TypeId> {
        let (first, second) = (self[a.ty], self[b.ty]);
        if !first.is_number() || !second.is_number() {
            return None;
        }
        if let Some(real) = [TypeId::LREAL, TypeId::REAL, TypeId::ANY_REAL]
            .into_iter()
            .find(|&real| real == a.ty || real == b.ty)
        {
            return Some(real);
        }
        let [a, b] = [(a, second), (b, first)].map(|(operand, other)| match (&operand.form, other) {
            (&Form::Literal(value), other)
                if other != Type::AnyInteger && other.integer().is_some_and(|scalar| scalar.holds(value)) =>
            {
                self.plain(other)
            }
            (&Form::Literal(value), other) => {
                self.literal_type(value, other.integer().is_some_and(Scalar::is_unsigned))
            }
            _ => self.plain(self[operand.ty]),
        });
        let rank = |ty: TypeId| self[ty].integer().map(|scalar| (scalar.size(), !scalar.is_unsigned()));
        Some(if rank(b) > rank(a) { b } else { a })
    }

    /// An enum, a subrange or a character as the integer that it is.
    pub(super) fn plain(&mut self, ty: Type) -> TypeId {
        match ty {
            Type::Enum(_, scalar) | Type::Subrange { scalar, .. } | Type::Char(scalar) => {
                self.intern(Type::Integer(scalar))
            }
            _ => self.intern(ty),
        }
    }

    /// The value as arithmetic in `scalar` sees it: a small integer is not wrapped first.
    pub(super) fn promoted(&mut self, operand: Operand, scalar: Scalar) -> Checked<Expr> {
        if let Form::Literal(value) = operand.form {
            return Ok(Expr::integer(scalar.promoted(), value));
        }
        let source = self.scalar_of(&operand)?;
        Ok(self.value(operand)?.convert(source, scalar.promoted()))
    }
}
