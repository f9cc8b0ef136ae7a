//! A checked expression, before it is known whether it is read, written or passed by reference.

use twinstep_base::Span;

use super::calls::Receiver;
use super::{Checked, Checker, Reported, Type, TypeId, UnitId};
use crate::ir::{Binary, Expr, Guard, Place, Scalar, Stmt, Trouble};
use crate::syntax::Name;
use crate::syntax::literal::TextUnit;

#[derive(Clone, Debug)]
pub struct Operand {
    pub ty: TypeId,
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Form {
    Literal(i128),
    Text(Box<[TextUnit]>),
    Value(Expr),
    Place(Location),
    Property(Box<Property>),
    /// A call without a result.
    Effect(Vec<Stmt>),
}

#[derive(Clone, Debug)]
pub struct Property {
    pub receiver: Receiver,
    pub getter: Option<UnitId>,
    pub setter: Option<UnitId>,
}

#[derive(Clone, Debug)]
pub struct Location {
    pub place: Place,
    /// Some bits of the scalar at `place`.
    pub part: Option<Part>,
    /// Why it cannot be assigned.
    pub read_only: Option<&'static str>,
    /// It was reached through a pointer, so its address is yet to be checked.
    pub is_wild: bool,
    /// An instance here is of the declared type, and of none that extends it.
    pub is_exact: bool,
    pub constant: Option<Box<Expr>>,
    pub name: Option<Name>,
}

#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub container: Scalar,
    pub shift: u32,
    pub width: u32,
}

impl Part {
    pub fn bit(bit: u8) -> Part {
        Part { container: Scalar::U8, shift: bit.into(), width: 1 }
    }

    pub fn mask(self) -> i128 {
        (1 << self.width) - 1
    }

    pub fn extract(self, whole: Expr) -> Expr {
        let bits = whole.with(Binary::ShiftRight, self.container, self.shift).with(
            Binary::And,
            self.container,
            self.mask(),
        );
        bits.convert(self.container, Scalar::unsigned_of(self.width))
    }
}

impl From<Place> for Location {
    fn from(place: Place) -> Location {
        Location {
            place,
            part: None,
            read_only: None,
            is_wild: false,
            is_exact: true,
            constant: None,
            name: None,
        }
    }
}

impl Operand {
    pub fn value(ty: TypeId, value: Expr, span: Span) -> Operand {
        Operand { ty, form: Form::Value(value), span }
    }

    pub fn place(ty: TypeId, location: impl Into<Location>, span: Span) -> Operand {
        Operand { ty, form: Form::Place(location.into()), span }
    }

    pub fn literal(value: i128, span: Span) -> Operand {
        Operand { ty: TypeId::ANY_INT, form: Form::Literal(value), span }
    }

    pub fn effect(statements: Vec<Stmt>, span: Span) -> Operand {
        Operand { ty: TypeId::VOID, form: Form::Effect(statements), span }
    }

    pub fn name(&self) -> Option<Name> {
        if let Form::Place(location) = &self.form { location.name } else { None }
    }
}

impl Checker {
    pub(super) fn scalar_of(&mut self, operand: &Operand) -> Checked<Scalar> {
        match self[operand.ty].scalar() {
            Some(scalar) => Ok(scalar),
            None => self.error(
                operand.span,
                format!("expected a single value, found {}", self.type_name(operand.ty)),
                "",
            ),
        }
    }

    pub(super) fn guard(
        &mut self,
        guard: Guard,
        trouble: Trouble,
        scalar: Scalar,
        value: Expr,
        at: (Span, Option<Name>),
    ) -> Expr {
        Expr::Guard(guard, self.site(trouble, at.0, at.1), scalar.promoted(), value.into())
    }

    /// The place, with its address checked if it came from a pointer.
    pub(super) fn safe_place(&mut self, location: Location, ty: TypeId, span: Span) -> Checked<Place> {
        if !location.is_wild {
            return Ok(location.place);
        }
        // A pointer to a string often points at a shorter one.
        let size = match (location.part, self[ty]) {
            (Some(part), _) => part.container.size(),
            (_, Type::Text { .. }) => 1,
            _ => self.size_of(ty, span)?,
        };
        let address = self.address(location.place);
        Ok(Place::at(self.guard(
            Guard::Owned(size),
            Trouble::WildPointer,
            Scalar::U32,
            address,
            (span, location.name),
        )))
    }

    /// Reads a scalar.
    pub(super) fn value(&mut self, operand: Operand) -> Checked<Expr> {
        let scalar = self.scalar_of(&operand)?;
        match operand.form {
            Form::Literal(value) => Ok(Expr::integer(scalar, value)),
            Form::Value(value) => Ok(value),
            Form::Place(Location { constant: Some(value), .. }) => Ok(*value),
            Form::Place(location) => {
                let (part, place) = (location.part, self.safe_place(location, operand.ty, operand.span)?);
                Ok(match part {
                    Some(part) => part.extract(Expr::Load(part.container, place)),
                    None => Expr::Load(scalar, place),
                })
            }
            Form::Property(_) => self.settle(operand).and_then(|operand| self.value(operand)),
            Form::Text(_) | Form::Effect(_) => Err(Reported),
        }
    }

    /// Where an operand can be read. A value that has no address is given one.
    pub(super) fn readable_place(&mut self, operand: Operand) -> Checked<Place> {
        let (ty, span) = (operand.ty, operand.span);
        match (operand.form, self[ty]) {
            (Form::Text(text), Type::Text { wide, .. }) => {
                self.constant_bytes(super::strings::encode(&text, wide, u32::MAX), span).map(Place::fixed)
            }
            (Form::Place(location @ Location { part: None, .. }), _) => self.safe_place(location, ty, span),
            (form, _) => {
                let operand = Operand { ty, form, span };
                let (scalar, value) = (self.scalar_of(&operand)?, self.value(operand)?);
                let temporary = self.memory_temporary(8, span)?;
                Ok(self.place_after(vec![Stmt::Store(scalar, temporary.clone(), value)], temporary))
            }
        }
    }

    /// `place`, once `statements` have filled it.
    pub(super) fn place_after(&mut self, statements: Vec<Stmt>, place: Place) -> Place {
        Place::at(self.address(place).after(statements))
    }

    /// An aggregate that `statements` compute.
    pub(super) fn computed(
        &mut self,
        ty: TypeId,
        statements: Vec<Stmt>,
        place: Place,
        span: Span,
    ) -> Operand {
        let place = self.place_after(statements, place);
        Operand::place(
            ty,
            Location { read_only: Some("it is only the result of a call"), ..place.into() },
            span,
        )
    }

    /// Reads a property, and follows a reference.
    pub(super) fn settle(&mut self, operand: Operand) -> Checked<Operand> {
        let operand = match operand.form {
            Form::Property(property) => self.call_getter(*property, operand.span)?,
            _ => operand,
        };
        match self[operand.ty] {
            Type::Reference(target) => self.dereference(operand, target),
            _ => Ok(operand),
        }
    }

    pub(super) fn dereference(&mut self, pointer: Operand, target: TypeId) -> Checked<Operand> {
        let (span, name) = (pointer.span, pointer.name());
        let address = self.value(pointer)?;
        let address = self.guard(Guard::NonNull, Trouble::NullPointer, Scalar::U32, address, (span, name));
        Ok(Operand::place(
            target,
            Location { is_wild: true, is_exact: false, name, ..Place::at(address).into() },
            span,
        ))
    }
}
