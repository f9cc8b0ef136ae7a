//! The values that users give to variables from outside the PLC.

use twinstep_base::{Value, did_you_mean};

use super::{Checker, Type};
use crate::Variable;
use crate::ir::Scalar;
use crate::notation::{self, Notation};
use crate::syntax::literal::{self, Clock, ClockKind, Literal};
use crate::variable::Encoding;

impl Checker {
    /// The members of an enum variable's type, with their values.
    pub fn enum_members(&self, variable: Variable) -> impl Iterator<Item = (&str, i64)> {
        let members = if let Type::Enum(id, _) = self[variable.ty] { Some(&self[id]) } else { None };
        members
            .into_iter()
            .flat_map(|known| known.spec.members.iter().zip(&known.values))
            .map(|((member, _), &value)| (self.spell(member.name), value as i64))
    }

    /// A user's value as the variable holds it.
    pub fn convert_value(&self, variable: Variable, value: &Value) -> Result<Value, String> {
        let (ty, name) = (self[variable.ty], self.type_name(variable.ty));
        let refusal = |reason: &str| Err(format!("{name} cannot hold `{value}`{reason}"));
        match (ty, value) {
            (Type::Text { wide, capacity }, _) => {
                let text = value.to_string();
                let fits = notation::encode(&text, wide).len() <= (capacity as usize) << u8::from(wide);
                if fits {
                    Ok(Value::Text(text))
                } else {
                    refusal(&format!(": it has room for {capacity} characters"))
                }
            }
            (_, Value::Text(text)) => match self.read_text(variable, text.trim()) {
                Ok(value) => self.convert_value(variable, &value),
                Err(reason) => refusal(&reason),
            },
            (Type::Bool | Type::Bit, _) if value.number() == 0.0 || value.number() == 1.0 => {
                Ok(Value::Bool(value.number() == 1.0))
            }
            (Type::Bool | Type::Bit, _) => refusal(": write true or false"),
            (_, Value::Bool(_)) => Err(format!("{name} cannot hold true or false")),
            (Type::Real(Scalar::F32), _) if (value.number() as f32).is_finite() => {
                Ok(Value::Single(value.number() as f32))
            }
            (Type::Real(Scalar::F64), _) if value.number().is_finite() => Ok(Value::Real(value.number())),
            (Type::Real(_), _) => refusal(""),
            _ if variable.encoding == Encoding::Nanos => {
                if (0.0..1.8e13).contains(&value.number()) {
                    Ok(Value::Real(value.number()))
                } else {
                    refusal("")
                }
            }
            _ => {
                let whole = match *value {
                    Value::Int(whole) => whole.into(),
                    Value::Uint(whole) => whole.into(),
                    _ if value.number().fract() == 0.0 => value.number() as i128,
                    _ => return refusal(": it is not a whole number"),
                };
                let (low, high) = if let Type::Subrange { low, high, .. } = ty {
                    (low.into(), high.into())
                } else {
                    ty.scalar().map_or((0, 0), Scalar::range)
                };
                if !(low..=high).contains(&whole) {
                    return refusal(&format!(": it holds {low} to {high}"));
                }
                Ok(i64::try_from(whole).map_or(Value::Uint(whole as u64), Value::Int))
            }
        }
    }

    /// Reads a literal, an enum's member, or a duration with a unit.
    fn read_text(&self, variable: Variable, text: &str) -> Result<Value, String> {
        let (prefix, rest) = text.split_once('#').unwrap_or(("", text));
        let clock = Clock::from_prefix(&prefix.to_ascii_uppercase());
        match self[variable.ty] {
            Type::Clock(Clock { kind: ClockKind::Duration, .. }) if text.parse::<f64>().is_err() => {
                let exact = Clock { kind: ClockKind::Duration, long: true }
                    .parse(rest)
                    .map(|nanos| nanos as f64 / 1e6);
                let millis = exact
                    .or_else(|_| text.parse().map(|time: twinstep_base::Time| time.picos() as f64 / 1e9));
                return millis.map(Value::Real).map_err(|_| ": write a duration such as `T#2s`".into());
            }
            Type::Clock(own) if clock.is_some_and(|clock| clock.kind == own.kind) => {
                return own.parse(rest).map(Value::Uint).map_err(|reason| format!(": {reason}"));
            }
            Type::Bool | Type::Bit if matches!(text.to_ascii_uppercase().as_str(), "TRUE" | "FALSE") => {
                return Ok(Value::Bool(Notation::Bool.parse_integer(text) != 0));
            }
            _ => {}
        }
        let member = text.rsplit(['.', '#']).next().unwrap_or(text);
        if let Some((_, value)) =
            self.enum_members(variable).find(|(name, _)| name.eq_ignore_ascii_case(member))
        {
            return Ok(Value::Int(value));
        }
        match (text.strip_prefix('-'), literal::number(text.strip_prefix(['-', '+']).unwrap_or(text))) {
            (None, Ok(Literal::Integer(whole))) => Ok(Value::Uint(whole)),
            (Some(_), Ok(Literal::Integer(whole))) => {
                Ok(i64::try_from(-i128::from(whole)).map_or(Value::Real(-(whole as f64)), Value::Int))
            }
            (minus, Ok(Literal::Real(real))) => Ok(Value::Real(if minus.is_some() { -real } else { real })),
            _ => Err(did_you_mean(member, self.enum_members(variable).map(|(name, _)| name))
                .map_or(String::new(), |help| format!(": {help}"))),
        }
    }
}
