//! `__NEW` and `__DELETE`. The library's heap.st hands out the bytes.

use twinstep_base::Span;

use super::operand::{Form, Operand};
use super::{Checked, Checker, Type, TypeId};
use crate::ir::{self, Binary, Place, Scalar, Stmt, Trouble};
use crate::syntax::ast::{Expr, New, Section, VarDecl};

impl Checker {
    /// Gives 0 if there is no room.
    pub(super) fn new_instance(&mut self, new: &New, span: Span) -> Checked<Operand> {
        if self.body.is_condition {
            return self.error(span, "a condition cannot use `__NEW`", "");
        }
        let (ty, mut out) = (self.element_type(&new.spec)?, vec![]);
        let count = match &new.count {
            Some(count) if self.block_of(ty).is_some() => {
                return self.error(count.span, "blocks are made one at a time", "leave out the count");
            }
            Some(count) => self.value_as(count, TypeId::UDINT)?,
            None => ir::Expr::word(1),
        };
        let (count, size) = (self.pin(count, Scalar::U32, &mut out), self.size_of(ty, span)?);
        let bytes = count.clone().convert(Scalar::U32, Scalar::U64).with(Binary::Multiply, Scalar::U64, size);
        let address = self.heap_call("__ALLOCATE", Operand::value(TypeId::ULINT, bytes, span))?;
        let address = self.pin(address, Scalar::U32, &mut out);

        let declaration = VarDecl {
            arguments: new.arguments.clone(),
            ..VarDecl::new(vec![], Section::Local.into(), new.spec.clone())
        };
        let (cursor, mut body) = (self.scalar_temporary(Scalar::U32), vec![]);
        let at = ir::Expr::Load(Scalar::U32, cursor.clone());
        self.initialise_zeros(&declaration, ty, Place::at(at), span, &mut body)?;
        if !body.is_empty() {
            let end = count.with(Binary::Multiply, Scalar::U32, size).binary(
                Binary::Add,
                Scalar::U32,
                address.clone(),
            );
            out.push(Stmt::when(
                address.clone(),
                Stmt::sweep(cursor, [address.clone(), end], size, body).into(),
            ));
        }
        Ok(Operand::value(self.intern(Type::Pointer(ty)), address.after(out), span))
    }

    /// Sets the pointer to 0, and does nothing if it is 0 already.
    pub(super) fn delete(&mut self, pointer: &Expr, span: Span) -> Checked<Operand> {
        let (pointer, mut out) = (self.target(pointer)?, vec![]);
        if !matches!(self[pointer.ty], Type::Pointer(_) | Type::Interface(_)) {
            return self.mismatch(&pointer, TypeId::PVOID);
        }
        let address = self.value(pointer.clone())?;
        let address = self.pin(address, Scalar::U32, &mut out);
        let (given, place) =
            (Operand::value(TypeId::PVOID, address.clone(), span), Place::at(address.clone()));
        let failure = Stmt::Fail(
            self.site(Trouble::NotAllocated, span, pointer.name()),
            ir::Expr::integer(Scalar::I64, 0),
        );
        let mut steps =
            vec![Stmt::when(self.heap_call("__IS_ALLOCATED", given.clone())?.negated(), vec![failure])];
        match (self.referred_block(pointer.ty), self[pointer.ty]) {
            (Some(unit), _) => steps.push(self.exit_of_any(unit, place)?),
            (_, Type::Pointer(target)) => steps.extend(self.exits(target, place, span)?),
            _ => {}
        }
        steps.push(Stmt::Discard(self.heap_call("__RELEASE", given)?));
        // `THIS` is no variable.
        if !matches!(pointer.form, Form::Value(_)) {
            self.store(pointer, Operand::literal(0, span), &mut steps)?;
        }
        out.push(Stmt::when(address, steps));
        Ok(Operand::effect(out, span))
    }

    fn heap_call(&mut self, name: &str, input: Operand) -> Checked<ir::Expr> {
        let span = input.span;
        let result = self.call_by_name(name, vec![input], span)?;
        self.value(result)
    }
}
