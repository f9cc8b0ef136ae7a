//! Elements of arrays, and bits of integers.

use twinstep_base::Span;

use super::operand::{Form, Location, Operand, Part};
use super::{Checked, Checker, Reported, Type, TypeId};
use crate::ir::{self, Binary, Guard, Place, Scalar, Stmt, Trouble};
use crate::syntax::ast::Expr;

impl Checker {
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
