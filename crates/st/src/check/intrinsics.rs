//! The functions that look at a variable itself, and not at its value.

use twinstep_base::Span;

use super::operand::{Form, Location, Operand};
use super::paths::Meaning;
use super::{Checked, Checker, Reported, Type, TypeId};
use crate::ir::{self, Binary, Place, Scalar, Stmt, Trouble};
use crate::syntax::ast::Expr;
use crate::syntax::literal::NANOS_PER_MILLI;

impl Checker {
    /// `None` if `name` is none of them.
    pub(super) fn intrinsic(&mut self, name: &str, inputs: &[&Expr], span: Span) -> Option<Checked<Operand>> {
        Some(match name {
            "ADR" | "REF" | "__QUERYINTERFACE" | "__QUERYPOINTER" if self.body.is_condition => {
                self.error(span, format!("a condition cannot use `{name}`"), "")
            }
            "LTIME" => Ok(Operand::value(TypeId::LTIME, ir::Expr::Now, span)),
            "TIME" => {
                let millis = ir::Expr::Now.with(Binary::Divide, Scalar::U64, NANOS_PER_MILLI);
                Ok(Operand::value(TypeId::TIME, millis.convert(Scalar::U64, Scalar::U32), span))
            }
            "ADR" | "REF" => self.address_of(inputs[0], span),
            "SIZEOF" | "XSIZEOF" => self.size_of_expression(inputs[0]),
            "LOWER_BOUND" | "UPPER_BOUND" => self.bound(inputs[0], inputs[1], name == "UPPER_BOUND", span),
            "__ISVALIDREF" => self.is_bound(inputs[0], span),
            "__QUERYINTERFACE" | "__QUERYPOINTER" => {
                self.query(inputs[0], inputs[1], name == "__QUERYPOINTER", span)
            }
            // The library's way to stop the run over a bad input.
            "__REFUSE" => Ok(Operand::effect(
                vec![Stmt::Fail(
                    self.site(Trouble::InvalidArgument, span, None),
                    ir::Expr::integer(Scalar::I64, 0),
                )],
                span,
            )),
            _ => return None,
        })
    }

    fn address_of(&mut self, variable: &Expr, span: Span) -> Checked<Operand> {
        let operand = self.reference_source(variable, None)?;
        let (target, address) = match (self[operand.ty], operand.form.clone()) {
            (Type::Reference(target), _) => (target, self.value(operand)?),
            (Type::OpenArray { element, .. }, _) => {
                (element, ir::Expr::Load(Scalar::U32, self.readable_place(operand)?))
            }
            (_, Form::Place(Location { place, part: None, .. })) => (operand.ty, self.address(place)),
            (_, Form::Place(Location { place, part: Some(part), .. })) => {
                self.warn(
                    variable.span,
                    "this is a part of a variable",
                    "as in CODESYS, the address is that of its byte",
                );
                (operand.ty, self.address(place).with(Binary::Add, Scalar::U32, part.shift / 8))
            }
            (_, Form::Text(_)) => (operand.ty, self.readable_place(operand).map(ir::Expr::Address)?),
            _ => return self.error(variable.span, "this has no address", "only a whole variable has one"),
        };
        Ok(Operand::value(self.intern(Type::Pointer(target)), address, span))
    }

    fn size_of_expression(&mut self, expr: &Expr) -> Checked<Operand> {
        // A declaration may ask for the size of a variable that does not exist yet.
        let declared = match expr.kind {
            crate::syntax::ast::ExprKind::Name(name) => self.find(self.body.scope, name.key, |_| true),
            _ => None,
        };
        let ty = match declared {
            Some(super::scope::Entity::Variable(variable)) => self.variable_type(variable)?,
            _ => match self.meaning(expr, None)? {
                Meaning::Entity(entity) if self.is_type(entity) => self.entity_type(entity)?,
                other => self.as_operand(other, expr)?.ty,
            },
        };
        match self[ty] {
            Type::OpenArray { .. } => self.error(
                expr.span,
                "the size of this array is not fixed",
                "use LOWER_BOUND and UPPER_BOUND",
            ),
            Type::Reference(target) => {
                Ok(Operand::literal(self.size_of(target, expr.span)?.into(), expr.span))
            }
            _ => Ok(Operand::literal(self.size_of(ty, expr.span)?.into(), expr.span)),
        }
    }

    fn bound(&mut self, array: &Expr, dimension: &Expr, is_upper: bool, span: Span) -> Checked<Operand> {
        let (array, number) = (self.operand(array, None)?, self.operand(dimension, None)?);
        let (bounds, _) = self.dimensions(array.ty);
        let rank = match self[array.ty] {
            Type::OpenArray { rank, .. } => rank as i64,
            Type::Array { .. } => bounds.len() as i64,
            _ => return self.error(array.span, format!("{} is not an array", self.type_name(array.ty)), ""),
        };
        let number = self.coerce(number, TypeId::DINT)?;
        let number = match number.as_integer() {
            Some(constant) if !(1..=rank.into()).contains(&constant) => {
                return self.error(
                    dimension.span,
                    format!("this array has no dimension {constant}"),
                    "the first is 1",
                );
            }
            Some(constant) if !bounds.is_empty() => {
                let (low, high) = bounds[constant as usize - 1];
                return Ok(Operand::literal(if is_upper { high } else { low }.into(), span));
            }
            Some(_) => number,
            None => self.guard(
                ir::Guard::Within(1, rank),
                Trouble::Subrange(1, rank),
                Scalar::I32,
                number,
                (dimension.span, None),
            ),
        };
        let (_, element) = self.dimensions(array.ty);
        let open = if bounds.is_empty() {
            array.ty
        } else {
            self.intern(Type::OpenArray { element, rank: rank as u32 })
        };
        let descriptor = self.aggregate_as(array, open)?;
        let offset = number.with(Binary::Multiply, Scalar::U32, 8).with(
            Binary::Subtract,
            Scalar::U32,
            if is_upper { 0 } else { 4 },
        );
        let address = self.address(descriptor).binary(Binary::Add, Scalar::U32, offset);
        Ok(Operand::value(TypeId::DINT, ir::Expr::Load(Scalar::I32, Place::at(address)), span))
    }

    fn is_bound(&mut self, reference: &Expr, span: Span) -> Checked<Operand> {
        let operand = self.reference_source(reference, None)?;
        if !matches!(self[operand.ty], Type::Reference(_) | Type::Interface(_) | Type::Pointer(_)) {
            return self.error(
                reference.span,
                format!("expected a REFERENCE TO, found {}", self.type_name(operand.ty)),
                "",
            );
        }
        Ok(Operand::value(TypeId::BOOL, self.value(operand)?.with(Binary::NotEqual, Scalar::U32, 0), span))
    }

    fn query(&mut self, source: &Expr, target: &Expr, any_pointer: bool, span: Span) -> Checked<Operand> {
        let (source, target, mut out) = (self.operand(source, None)?, self.target(target)?, vec![]);
        let address = if any_pointer && matches!(self[source.ty], Type::Interface(_)) {
            let address = self.value(source)?;
            let address = self.pin(address, Scalar::U32, &mut out);
            self.store(target, Operand::value(TypeId::PVOID, address.clone(), span), &mut out)?;
            address
        } else {
            self.attempt(target, source, &mut out)?
        };
        Ok(Operand::value(TypeId::BOOL, address.with(Binary::NotEqual, Scalar::U32, 0).after(out), span))
    }

    /// What an input of type ANY receives: the class of the type, the address and the size.
    pub(super) fn describe_any(&mut self, mut operand: Operand) -> Checked<Place> {
        let span = operand.span;
        operand.ty = match operand.form {
            Form::Literal(value) => self.literal_type(value, false),
            _ if operand.ty == TypeId::ANY_REAL => TypeId::LREAL,
            _ => operand.ty,
        };
        let name = match self[operand.ty] {
            Type::Text { wide, .. } => if wide { "WSTRING" } else { "STRING" }.into(),
            Type::Pointer(_) => "POINTER".into(),
            Type::Subrange { .. } => "SUBRANGE".into(),
            Type::Enum(..) => "ENUM".into(),
            Type::Array { .. } | Type::OpenArray { .. } => "ARRAY".into(),
            Type::Record(_) | Type::Interface(_) => "USERDEF".into(),
            Type::Char(scalar) => if scalar == Scalar::U8 { "BYTE" } else { "WORD" }.into(),
            _ => self.type_name(operand.ty).replace("DT", "DATEANDTIME").replace("TOD", "TIMEOFDAY"),
        };
        let member = self
            .names
            .find(&format!("TYPE_{name}"))
            .and_then(|key| self.find_in(super::scope::LIBRARY, key, |_| true));
        let Some(super::scope::Entity::EnumMember(id, index)) = member else { return Err(Reported) };
        let (class, size) = (self.enum_value(id, index)?, self.size_of(operand.ty, span)?);
        let place = self.readable_place(operand)?;
        let words = vec![ir::Expr::word(class as u32), self.address(place), ir::Expr::word(size)];
        self.descriptor(words, span)
    }

    pub(super) fn reverse_bytes(&mut self, operand: Operand, span: Span) -> Checked<Operand> {
        let (ty, scalar, mut out) = (operand.ty, self.scalar_of(&operand)?, vec![]);
        let (from, to) = (self.memory_temporary(8, span)?, self.memory_temporary(8, span)?);
        out.push(Stmt::Store(scalar, from.clone(), self.stored_value(operand, ty, None)?));
        for index in 0..scalar.size() {
            let byte = ir::Expr::Load(Scalar::U8, from.clone().plus(index));
            out.push(Stmt::Store(Scalar::U8, to.clone().plus(scalar.size() - 1 - index), byte));
        }
        let ty = if ty == TypeId::ANY_INT { TypeId::LINT } else { ty };
        Ok(Operand::value(ty, ir::Expr::Load(scalar, to).after(out), span))
    }
}
