//! Arithmetic, logic and comparison.

use twinstep_base::Span;

use super::coerce::rescale;
use super::operand::{Form, Operand};
use super::{Checked, Checker, Reported, Type, TypeId};
use crate::ir::{Binary, Expr, Guard, Host, Scalar, Trouble, Unary};
use crate::syntax::ast::Operator;
use crate::syntax::literal::{Clock, ClockKind};

fn machine_operation(operator: Operator) -> Binary {
    match operator {
        Operator::Or | Operator::OrElse => Binary::Or,
        Operator::And | Operator::AndThen => Binary::And,
        Operator::Xor => Binary::Xor,
        Operator::Equal => Binary::Equal,
        Operator::NotEqual => Binary::NotEqual,
        Operator::Less => Binary::Less,
        Operator::LessOrEqual => Binary::LessOrEqual,
        Operator::Greater => Binary::Greater,
        Operator::GreaterOrEqual => Binary::GreaterOrEqual,
        Operator::Add => Binary::Add,
        Operator::Subtract => Binary::Subtract,
        Operator::Multiply | Operator::Power => Binary::Multiply,
        Operator::Divide => Binary::Divide,
        Operator::Modulo => Binary::Remainder,
    }
}

impl Checker {
    pub(super) fn negate(&mut self, operand: Operand, span: Span) -> Checked<Operand> {
        let ty = self[operand.ty];
        match (&operand.form, ty.scalar()) {
            (Form::Literal(value), _) => Ok(Operand::literal(-value, span)),
            (_, Some(scalar)) if ty.is_number() => {
                // The negative of a UDINT is a DINT.
                let ty = match scalar {
                    Scalar::U32 => TypeId::DINT,
                    Scalar::U64 => TypeId::LINT,
                    _ => self.plain(ty),
                };
                Ok(Operand::value(ty, self.value(operand)?.unary(Unary::Negate, scalar), span))
            }
            _ => self.error(span, format!("{} has no negative", self.type_name(operand.ty)), ""),
        }
    }

    pub(super) fn not(&mut self, operand: Operand, span: Span) -> Checked<Operand> {
        let ty = self[operand.ty];
        match (&operand.form, ty.integer()) {
            (Form::Literal(value), _) => Ok(Operand::literal(!value, span)),
            (_, Some(scalar)) => {
                let value = self.value(operand)?.with(Binary::Xor, scalar, -1).convert(scalar, scalar);
                Ok(Operand::value(self.plain(ty), value, span))
            }
            _ => Ok(Operand::value(TypeId::BOOL, self.coerce(operand, TypeId::BOOL)?.negated(), span)),
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Checked<Operand> {
        let op = machine_operation(operator);
        let is_logic = matches!(op, Binary::And | Binary::Or | Binary::Xor);
        let is_sum = matches!(op, Binary::Add | Binary::Subtract);
        let is_address = |ty| matches!(ty, Type::Pointer(_) | Type::Interface(_));
        let (a, b) = (self[left.ty], self[right.ty]);
        match (a, b) {
            _ if matches!(operator, Operator::AndThen | Operator::OrElse) => {
                self.logic(operator, left, right, span)
            }
            (Type::Bool, Type::Bool | Type::AnyInteger) | (Type::AnyInteger, Type::Bool)
                if is_logic || op.compares() =>
            {
                self.logic(operator, left, right, span)
            }
            _ if a.is_number() && b.is_number() && operator == Operator::Power => {
                self.power(left, right, span)
            }
            _ if operator == Operator::Power => self.no_operator(operator, &left, &right, span),
            _ if a.is_number()
                && b.is_number()
                && !((is_logic || op == Binary::Remainder) && (a.is_real() || b.is_real())) =>
            {
                self.arithmetic(op, left, right, span)
            }
            (Type::Text { .. }, Type::Text { .. }) if op.compares() => {
                self.compare_text(op, left, right, span)
            }
            (Type::Char(_) | Type::BitString(_), Type::Text { .. })
            | (Type::Text { .. }, Type::Char(_) | Type::BitString(_))
                if op.compares() =>
            {
                let ty = if a.is_number() { left.ty } else { right.ty };
                let (left, right) = (self.coerce(left, ty)?, self.coerce(right, ty)?);
                Ok(Operand::value(
                    TypeId::BOOL,
                    left.binary(op, self[ty].scalar().ok_or(Reported)?, right),
                    span,
                ))
            }
            (Type::Clock(_), _) | (_, Type::Clock(_)) => self.time_arithmetic(operator, left, right, span),
            (Type::Interface(_), Type::Record(_)) if op.compares() => {
                let right = Operand::value(left.ty, self.coerce(right, left.ty)?, span);
                self.binary(operator, left, right, span)
            }
            _ if [a, b].iter().all(|&ty| is_address(ty) || ty.integer().is_some()) => {
                let ty = match (a, b) {
                    _ if op.compares() => TypeId::BOOL,
                    (Type::Interface(_), _) | (_, Type::Interface(_)) => {
                        return self.no_operator(operator, &left, &right, span);
                    }
                    (Type::Pointer(_), Type::Pointer(_)) => TypeId::DWORD,
                    (Type::Pointer(_), _) if is_sum => left.ty,
                    _ if is_sum => right.ty,
                    _ => TypeId::DWORD,
                };
                let (left, right) = (self.promoted(left, Scalar::U32)?, self.promoted(right, Scalar::U32)?);
                Ok(Operand::value(ty, self.operate(op, Scalar::U32, left, right, span)?, span))
            }
            _ => self.no_operator(operator, &left, &right, span),
        }
    }

    fn no_operator<T>(
        &mut self,
        operator: Operator,
        left: &Operand,
        right: &Operand,
        span: Span,
    ) -> Checked<T> {
        let has = |test: fn(Type) -> bool| test(self[left.ty]) || test(self[right.ty]);
        let help = match operator {
            Operator::Add if has(|ty| matches!(ty, Type::Text { .. })) => "join strings with `CONCAT`",
            Operator::Modulo if has(Type::is_real) => "use `LMOD` for reals",
            _ if has(|ty| matches!(ty, Type::Record(_) | Type::Array { .. })) => {
                "use one of its members or elements"
            }
            _ if has(|ty| matches!(ty, Type::Clock(_))) => {
                "write a duration like `T#500ms`, or convert with `TIME_TO_DINT`"
            }
            _ => "convert one side, as in `TO_INT(...)`",
        };
        let message = format!(
            "`{}` does not take {} and {}",
            operator.sign(),
            self.type_name(left.ty),
            self.type_name(right.ty)
        );
        self.error(span, message, help)
    }

    fn logic(&mut self, operator: Operator, left: Operand, right: Operand, span: Span) -> Checked<Operand> {
        let (left, right) = (self.coerce(left, TypeId::BOOL), self.coerce(right, TypeId::BOOL));
        let value = match operator {
            Operator::AndThen => left?.choose(Scalar::U8, right?, Expr::truth(false)),
            Operator::OrElse => left?.choose(Scalar::U8, Expr::truth(true), right?),
            _ => left?.binary(machine_operation(operator), Scalar::U8, right?),
        };
        Ok(Operand::value(TypeId::BOOL, value, span))
    }

    /// `left op right`, with the check that a divisor is not zero.
    fn operate(
        &mut self,
        op: Binary,
        scalar: Scalar,
        left: Expr,
        mut right: Expr,
        span: Span,
    ) -> Checked<Expr> {
        // A constant zero may stand in a branch that is never taken, so it too waits for the run.
        if matches!(op, Binary::Divide | Binary::Remainder) {
            let is_zero = right.as_integer() == Some(0) || right.as_real() == Some(0.0);
            if is_zero {
                self.warn(span, "this divides by zero", "the run stops if it gets here");
            }
            if is_zero || !matches!(right, Expr::Const(..)) {
                let trouble = Trouble::DivisionByZero { is_real: scalar.is_real() };
                right = self.guard(Guard::NonZero, trouble, scalar, right, (span, None));
            }
        }
        Ok(left.binary(op, scalar, right))
    }

    pub(super) fn arithmetic(
        &mut self,
        op: Binary,
        mut left: Operand,
        mut right: Operand,
        span: Span,
    ) -> Checked<Operand> {
        if let (&Form::Literal(a), &Form::Literal(b)) = (&left.form, &right.form) {
            return match op.apply(a, b).filter(|value| value.unsigned_abs() <= u64::MAX.into()) {
                Some(value) if op.compares() => {
                    Ok(Operand::value(TypeId::BOOL, Expr::truth(value != 0), span))
                }
                Some(value) => Ok(Operand::literal(value, span)),
                None if b == 0 => self.error(span, "this divides by zero", ""),
                None => self.error(span, "this does not fit 64 bits", ""),
            };
        }
        if matches!(op, Binary::And | Binary::Or | Binary::Xor) {
            self.fit_mask(&mut left, &right);
            self.fit_mask(&mut right, &left);
        }
        let ty = self.common_number(&left, &right).ok_or(Reported)?;
        let scalar = self[ty].scalar().ok_or(Reported)?.promoted();
        // Where the sign matters and the two sides disagree on it, 64 bits hold both.
        let has_other_sign = |side: &Operand| match side.form {
            Form::Literal(value) => !scalar.holds(value),
            _ => self[side.ty].integer().is_some_and(|own| {
                if scalar == Scalar::U32 { !own.is_unsigned() } else { own == Scalar::U32 }
            }),
        };
        let sign_matters =
            op.compares() || matches!(op, Binary::Divide | Binary::Remainder | Binary::Min | Binary::Max);
        let is_mixed = sign_matters
            && matches!(scalar, Scalar::I32 | Scalar::U32)
            && (has_other_sign(&left) || has_other_sign(&right));
        let working = if is_mixed { Scalar::I64 } else { scalar };
        let (left, right) = (self.promoted(left, working)?, self.promoted(right, working)?);
        let value = self.operate(op, working, left, right, span)?;
        Ok(if op.compares() {
            Operand::value(TypeId::BOOL, value, span)
        } else {
            Operand::value(ty, value.convert(working, scalar), span)
        })
    }

    /// A mask such as `NOT 1` or `16#8000` is read in the width of the other side, whatever its sign.
    fn fit_mask(&self, mask: &mut Operand, other: &Operand) {
        if let (Form::Literal(value), Some(scalar)) = (&mut mask.form, self[other.ty].integer())
            && value.unsigned_abs() <= 1 << scalar.bits()
            && *value != 1 << scalar.bits()
        {
            *value = scalar.wrap(*value);
        }
    }

    /// The type of a real function's result.
    pub(super) fn real_type(&self, ty: TypeId) -> TypeId {
        if self[ty].is_real() { ty } else { TypeId::ANY_REAL }
    }

    /// Computes in LREAL, and rounds to the operands' type.
    pub(super) fn host_math(
        &mut self,
        host: Host,
        ty: TypeId,
        operands: Vec<Operand>,
        span: Span,
    ) -> Checked<Operand> {
        let ty = self.real_type(ty);
        let arguments = super::all(operands.into_iter().map(|operand| self.coerce(operand, TypeId::LREAL)))?;
        Ok(Operand::value(
            ty,
            Expr::host(host, arguments).convert(Scalar::F64, self[ty].scalar().ok_or(Reported)?),
            span,
        ))
    }

    fn power(&mut self, base: Operand, exponent: Operand, span: Span) -> Checked<Operand> {
        if let (&Form::Literal(base), &Form::Literal(exponent @ 0..=64)) = (&base.form, &exponent.form)
            && let Some(power) = base.checked_pow(exponent as u32).filter(|&power| Scalar::I64.holds(power))
        {
            // A whole constant is still a real, so that `1 / 2 ** 2` is not 0.
            return Ok(Operand::value(TypeId::ANY_REAL, Expr::integer(Scalar::F64, power), span));
        }
        let ty = self.common_number(&base, &exponent).ok_or(Reported)?;
        self.host_math(Host::Power, ty, vec![base, exponent], span)
    }

    fn time_arithmetic(
        &mut self,
        operator: Operator,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Checked<Operand> {
        use ClockKind::Duration;
        let op = machine_operation(operator);
        let (a, b) = match (self[left.ty], self[right.ty], op) {
            (Type::Clock(a), Type::Clock(b), _) => (a, b),
            (
                Type::Clock(clock @ Clock { kind: Duration, .. }),
                factor,
                Binary::Multiply | Binary::Divide,
            ) if factor.is_number() => {
                return self.scale_time(op, clock, left, right, span);
            }
            (factor, Type::Clock(clock @ Clock { kind: Duration, .. }), Binary::Multiply)
                if factor.is_number() =>
            {
                return self.scale_time(op, clock, right, left, span);
            }
            _ => return self.no_operator(operator, &left, &right, span),
        };
        let long = a.long || b.long;
        let (working, result) = match (a.kind, b.kind, op) {
            (first, second, _) if first == second && op.compares() => (first, None),
            (Duration, Duration, Binary::Remainder) => (Duration, Some(Duration)),
            (kind, Duration, Binary::Add | Binary::Subtract) | (Duration, kind, Binary::Add) => {
                (kind, Some(kind))
            }
            (first, second, Binary::Subtract) if first == second => (first, Some(Duration)),
            _ => return self.no_operator(operator, &left, &right, span),
        };
        let working = Clock { kind: working, long };
        let (left, right) = (rescale(self.value(left)?, a, working), rescale(self.value(right)?, b, working));
        let value = self.operate(op, working.scalar(), left, right, span)?;
        Ok(match result.map(|kind| Clock { kind, long }) {
            Some(result) => {
                Operand::value(self.intern(Type::Clock(result)), rescale(value, working, result), span)
            }
            None => Operand::value(TypeId::BOOL, value, span),
        })
    }

    fn scale_time(
        &mut self,
        op: Binary,
        clock: Clock,
        time: Operand,
        factor: Operand,
        span: Span,
    ) -> Checked<Operand> {
        let (ty, scalar) = (time.ty, clock.scalar());
        let working = if self[factor.ty].is_real() { Scalar::F64 } else { scalar };
        let (time, factor) = (self.promoted(time, working)?, self.promoted(factor, working)?);
        let value = self.operate(op, working, time, factor, span)?;
        let value = if working.is_real() { self.round(value, working, scalar, span)? } else { value };
        Ok(Operand::value(ty, value, span))
    }
}
