//! Calls of function blocks and programs: the inputs are stored, the body runs, the outputs are copied.

use twinstep_base::Span;

use super::calls::Receiver;
use super::operand::{Form, Location, Operand};
use super::{Checked, Checker, Type, UnitId};
use crate::ir::{Base, Call, Place, Scalar, Stmt};
use crate::syntax::ast::{Argument, PouKind, Section};

impl Checker {
    pub(super) fn call_instance(
        &mut self,
        instance: Operand,
        arguments: &[&Argument],
        span: Span,
    ) -> Checked<Operand> {
        let (unit, location) = match (self[instance.ty], instance.form) {
            (Type::Record(unit), Form::Place(location))
                if matches!(self[unit].pou.kind, PouKind::FunctionBlock | PouKind::Program) =>
            {
                (unit, location)
            }
            (ty, _) => {
                let help =
                    if matches!(ty, Type::Array { .. }) { "an index goes in square brackets" } else { "" };
                return self.error(
                    instance.span,
                    format!("{} cannot be called", self.type_name(instance.ty)),
                    help,
                );
            }
        };
        self[unit].is_called = true;
        let receiver = self.receiver(location, unit, instance.span)?;
        self.call_with_pins(receiver, None, arguments, span)
    }

    /// Runs the body, or an action, which takes the inputs and outputs of its block.
    pub(super) fn call_with_pins(
        &mut self,
        receiver: Receiver,
        action: Option<UnitId>,
        arguments: &[&Argument],
        span: Span,
    ) -> Checked<Operand> {
        let (unit, mut out) = (receiver.unit, vec![]);
        let is_own = matches!(receiver.place, Place { base: Base::This, offset: 0 });
        let receiver = Receiver { place: self.pin_place(receiver.place, &mut out), ..receiver };
        let parameters = self.parameters(unit);
        let pairs = self.pair_arguments(unit, &parameters, arguments)?;
        let mut afterwards = vec![];
        let given = pairs
            .iter()
            .filter_map(|&(index, argument)| Some((parameters[index], argument, argument.value.as_ref()?)));
        let stored = given.clone().map(|(parameter, argument, value)| {
            let ty = self.variable_type(parameter)?;
            let pin = self.storage(parameter, Some(Location::from(receiver.place.clone())), value.span)?;
            let shown = ty.as_value();
            if argument.is_output {
                return self.store_output(
                    argument,
                    value,
                    Operand::place(shown, pin, value.span),
                    &mut afterwards,
                );
            }
            let source = self.source_for(value, ty)?;
            if self.is_by_reference(parameter, ty) {
                let address =
                    self.reference_to(source, ty, self[parameter].declaration.qualifiers.constant)?;
                out.push(Stmt::Store(Scalar::U32, pin.place, address));
                return Ok(());
            }
            self.store(Operand::place(shown, pin, value.span), source, &mut out)
        });
        super::all(stored)?;
        // `SUPER^()` runs on what the instance was given already.
        let is_missing = |&&parameter: &&super::VarId| {
            self.section(parameter) == Section::InOut && !given.clone().any(|entry| entry.0 == parameter)
        };
        if let Some(&parameter) = parameters.iter().find(is_missing).filter(|_| !is_own && action.is_none()) {
            return self.missing(unit, parameter, span);
        }
        let (routine, site) = (self.dispatch(&receiver, action, span)?, self.call_site(unit, span));
        // A block that has a task of its own only takes its inputs here.
        let has_task = matches!(receiver.place.base, Base::This)
            && action.is_none()
            && self
                .body
                .this
                .is_some_and(|this| self.blocks_with_tasks.contains(&(this, receiver.place.offset)));
        if !has_task {
            out.push(Stmt::Call(Call {
                routine,
                instance: Some(receiver.place),
                arguments: vec![],
                result: None,
                site,
            }));
        }
        out.append(&mut afterwards);
        Ok(Operand::effect(out, span))
    }
}
