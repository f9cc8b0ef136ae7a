//! `X_TO_Y`, `TO_Y`, `TRUNC` and the BCD conversions.

use twinstep_base::Span;

use super::coerce::rescale;
use super::operand::{Form, Operand};
use super::types::elementary_type;
use super::{Checked, Checker, EnumId, Reported, Type, TypeId};
use crate::ir::{Binary, Expr, Host, Place, Scalar, Stmt, Switch, Unary};
use crate::notation::{self, Notation};
use crate::syntax::literal::{ClockKind, NANOS_PER_DAY, TextUnit};

#[derive(Clone, Copy)]
pub struct Conversion {
    pub from: Option<TypeId>,
    to: TypeId,
    manner: Manner,
}

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Plain,
    Truncate,
    FromBcd,
    ToBcd,
}

impl Conversion {
    pub fn named(name: &str) -> Option<Conversion> {
        let name = match name {
            "TRUNC" => "TRUNC_DINT",
            "LTRUNC" => "TRUNC_LREAL",
            _ => name.strip_suffix("_TO_BCD").map_or(name, |_| "TO_BCD_DWORD"),
        };
        let forms = [
            ("BCD_TO_", Manner::FromBcd),
            ("TO_BCD_", Manner::ToBcd),
            ("TRUNC_", Manner::Truncate),
            ("TO_", Manner::Plain),
        ];
        forms.into_iter().find_map(|(middle, manner)| {
            let (from, to) = name.split_once(middle)?;
            let from = match from {
                "" | "ANY_" | "ANY_NUM_" => None,
                _ => Some(elementary_type(from.strip_suffix('_')?)?),
            };
            Some(Conversion { from, to: elementary_type(to).filter(|&to| to != TypeId::BIT)?, manner })
        })
    }
}

fn notation(ty: Type) -> Notation {
    match ty {
        Type::Bool => Notation::Bool,
        Type::Real(Scalar::F32) => Notation::Single,
        Type::Clock(clock) => Notation::Clock(clock),
        _ if ty.is_real() => Notation::Double,
        _ if ty.scalar() == Some(Scalar::U64) => Notation::Unsigned,
        _ => Notation::Signed,
    }
}

impl Checker {
    pub(super) fn conversion(
        &mut self,
        Conversion { from, to, manner }: Conversion,
        mut input: Operand,
        span: Span,
    ) -> Checked<Operand> {
        match (from.map(|from| (from, self[from])), &input.form) {
            (Some((_, Type::Text { wide, .. })), _) => {
                let ty = if matches!(self[input.ty], Type::Text { wide: given, .. } if given == wide) {
                    input.ty
                } else {
                    self.intern(Type::Text { wide, capacity: 255 })
                };
                input = Operand::place(ty, self.text_place(input, wide)?, span);
            }
            (Some((from, _)), _) => {
                let from = from.as_value();
                input = Operand::value(from, self.coerce(input, from)?, span);
            }
            (None, &Form::Literal(value)) => input.ty = self.literal_type(value, false),
            _ => {}
        }
        match manner {
            Manner::Plain => {}
            Manner::FromBcd => input = self.call_by_name("__FROM_BCD", vec![input], span)?,
            Manner::ToBcd => input = self.call_by_name("__TO_BCD", vec![input], span)?,
            Manner::Truncate => {
                let real = self.coerce(input, TypeId::LREAL)?;
                if self[to].is_real() {
                    input =
                        self.call_by_name("__TRUNC", vec![Operand::value(TypeId::LREAL, real, span)], span)?;
                } else {
                    input = Operand::value(
                        TypeId::LINT,
                        self.finite(real, Scalar::F64, (span, None))?.convert(Scalar::F64, Scalar::I64),
                        span,
                    );
                }
            }
        }
        match (self[input.ty], self[to]) {
            (_, Type::Text { wide, .. }) => self.convert_to_text(input, wide, span),
            (Type::Text { wide, .. }, _) => self.convert_from_text(input, wide, to, span),
            (from, _) if from.scalar().is_none() => self.mismatch(&input, to),
            (from, _) => {
                let value = self.value(input)?;
                Ok(Operand::value(to, self.convert_scalar(value, from, self[to], span)?, span))
            }
        }
    }

    /// To the nearest integer; a half goes away from zero.
    pub(super) fn round(&mut self, value: Expr, from: Scalar, to: Scalar, span: Span) -> Checked<Expr> {
        let value = self.finite(value, from, (span, None))?.convert(from, Scalar::F64);
        Ok(value.unary(Unary::AddHalf, Scalar::F64).convert(Scalar::F64, to))
    }

    fn convert_scalar(&mut self, value: Expr, from: Type, to: Type, span: Span) -> Checked<Expr> {
        let (source, scalar) = from.scalar().zip(to.scalar()).ok_or(Reported)?;
        Ok(match (from, to) {
            (_, Type::Bool) => value.with(Binary::NotEqual, source, 0),
            (Type::Clock(old), Type::Clock(new)) => {
                let day = NANOS_PER_DAY / old.nanos_per_count();
                let value = match (old.kind, new.kind) {
                    (ClockKind::DateAndTime, ClockKind::Date) => {
                        value.with(Binary::Divide, source, day).with(Binary::Multiply, source, day)
                    }
                    (ClockKind::DateAndTime | ClockKind::Date, ClockKind::TimeOfDay) => {
                        value.with(Binary::Remainder, old.scalar(), day)
                    }
                    _ => value,
                };
                rescale(value, old, new)
            }
            _ if source.is_real() && !scalar.is_real() => self.round(value, source, scalar, span)?,
            _ => value.convert(source, scalar),
        })
    }

    fn convert_to_text(&mut self, input: Operand, wide: bool, span: Span) -> Checked<Operand> {
        let from = self[input.ty];
        let capacity = match from {
            Type::Text { wide: given, .. } if given == wide => return Ok(input),
            Type::Text { .. } => {
                return self.call_by_name(if wide { "__WIDEN" } else { "__NARROW" }, vec![input], span);
            }
            Type::Char(_) => {
                let (ty, place) =
                    (self.intern(Type::Text { wide, capacity: 1 }), self.text_place(input, wide)?);
                return Ok(self.computed(ty, vec![], place, span));
            }
            Type::Enum(id, scalar) if self[id].prints_names => {
                return self.member_name(input, id, scalar, wide, span);
            }
            _ => notation::LONGEST,
        };
        let ty = self.intern(Type::Text { wide, capacity });
        let (size, scalar) = (self.size_of(ty, span)?, self.scalar_of(&input)?);
        let (buffer, value) = (self.memory_temporary(size, span)?, self.value(input)?);
        let (integer, real) = if scalar.is_real() {
            (
                Expr::integer(Scalar::I64, 0),
                self.finite(value, scalar, (span, None))?.convert(scalar, Scalar::F64),
            )
        } else {
            (value.convert(scalar, scalar).convert(scalar, Scalar::I64), Expr::real(Scalar::F64, 0.0))
        };
        let arguments = vec![
            Expr::word(notation(from).code()),
            Expr::truth(wide),
            self.address(buffer.clone()),
            integer,
            real,
        ];
        Ok(self.computed(ty, vec![Stmt::Discard(Expr::Host(Host::Format, arguments))], buffer, span))
    }

    /// `TO_STRING` of an enum with `{attribute 'to_string'}`. A value that no member has gives its number.
    fn member_name(
        &mut self,
        input: Operand,
        id: EnumId,
        scalar: Scalar,
        wide: bool,
        span: Span,
    ) -> Checked<Operand> {
        let (spec, mut out) = (self[id].spec.clone(), vec![]);
        let value = self.value(input)?;
        let (value, chosen) = (self.pin(value, scalar, &mut out), self.scalar_temporary(Scalar::U32));
        let (mut ranges, mut arms) = (vec![], vec![]);
        for (index, (member, _)) in spec.members.iter().enumerate() {
            let name: Vec<_> = self.spell(member.name).chars().map(TextUnit::Char).collect();
            let (number, address) = (
                self.enum_value(id, index as u32)?,
                self.constant_bytes(super::strings::encode(&name, wide, 255), span)?,
            );
            ranges.push((number, number, index));
            arms.push(vec![Stmt::Store(Scalar::U32, chosen.clone(), Expr::word(address))]);
        }
        ranges.sort_by_key(|range| range.0);
        ranges.dedup_by_key(|range| range.0);
        let number = Operand::value(self.intern(Type::Integer(scalar)), value.clone(), span);
        let digits =
            self.convert_to_text(number, wide, span).and_then(|digits| self.readable_place(digits))?;
        let otherwise = vec![Stmt::Store(Scalar::U32, chosen.clone(), self.address(digits))];
        out.push(Stmt::Switch(Switch { value, scalar: scalar.promoted(), ranges, arms, otherwise }.into()));
        let ty = self.intern(Type::Text { wide, capacity: 255 });
        Ok(self.computed(ty, out, Place::at(Expr::Load(Scalar::U32, chosen)), span))
    }

    fn convert_from_text(&mut self, input: Operand, wide: bool, to: TypeId, span: Span) -> Checked<Operand> {
        let (place, scalar) = (self.text_place(input, wide)?, self[to].scalar().ok_or(Reported)?);
        if let Type::Char(_) = self[to] {
            let unit = if wide { Scalar::U16 } else { Scalar::U8 };
            return Ok(Operand::value(to, Expr::Load(unit, place).convert(unit, scalar), span));
        }
        let arguments = vec![Expr::word(notation(self[to]).code()), Expr::truth(wide), self.address(place)];
        let (host, parsed) =
            if scalar.is_real() { (Host::ParseReal, Scalar::F64) } else { (Host::ParseInteger, Scalar::I64) };
        Ok(Operand::value(to, Expr::Host(host, arguments).convert(parsed, scalar), span))
    }
}
