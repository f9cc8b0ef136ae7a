//! What a task does in one scan.

use super::operand::{Form, Operand};
use super::tasks::{Plan, ProgramCall};
use super::{Checked, Checker, Layout, Type, TypeId};
use crate::ir::{self, Binary, Place, Scalar, Stmt};
use crate::syntax::ast::{Configuration, Expr, ExprKind, Ident, Path, VarDecl};
use crate::syntax::literal::TextUnit;
use crate::{Area, Task, limits};

impl Checker {
    pub(super) fn task_body(
        &mut self,
        plan: &Plan,
        index: usize,
        task: &Task,
        out: &mut Vec<Stmt>,
    ) -> Checked<()> {
        let mut calls = self.describe_task(plan, index, task)?;
        for call in &plan.calls {
            let _ = self.seen_from(call.scope, |checker| checker.call_program(call, &mut calls));
        }
        let mut is_due = ir::Expr::truth(plan.period.is_some() || plan.trigger.is_none());
        if let Some((scope, interval)) = &plan.interval {
            let interval = self.seen_from(*scope, |checker| checker.value_as(interval, TypeId::LTIME))?;
            let next = Place::fixed(self.allocate(Layout { size: 8, align: 8 }, plan.span)?);
            let has_come = ir::Expr::Now.binary(
                Binary::GreaterOrEqual,
                Scalar::U64,
                ir::Expr::Load(Scalar::U64, next.clone()),
            );
            is_due = has_come.binary(
                Binary::And,
                Scalar::U8,
                interval.clone().with(Binary::NotEqual, Scalar::U64, 0),
            );
            calls.push(Stmt::Store(
                Scalar::U64,
                next,
                ir::Expr::Now.binary(Binary::Add, Scalar::U64, interval),
            ));
        }
        if let Some((scope, trigger)) = &plan.trigger {
            let level = self.seen_from(*scope, |checker| checker.value_as(trigger, TypeId::BOOL))?;
            let last = Place::fixed(self.allocate(Layout { size: 1, align: 1 }, plan.span)?);
            let (level, before) = (
                self.pin(level, Scalar::U8, out),
                self.pin(ir::Expr::Load(Scalar::U8, last.clone()), Scalar::U8, out),
            );
            out.push(Stmt::Store(Scalar::U8, last, level.clone()));
            is_due = level.choose(Scalar::U8, before.negated(), is_due);
        }
        out.push(Stmt::when(is_due, calls));
        Ok(())
    }

    fn call_program(&mut self, call: &ProgramCall, out: &mut Vec<Stmt>) -> Checked<()> {
        let span = self[call.instance].name.span;
        let mut instance = self.variable(call.instance, None, span)?;
        if let (Some(block), Form::Place(program)) = (call.block, &instance.form) {
            instance = self.variable(block, Some(program.clone()), self[block].name.span)?;
        }
        let call = self.call_instance(instance, &call.arguments.iter().collect::<Vec<_>>(), span)?;
        self.discard(call, out)
    }

    /// Fills in TwinCAT's `_TaskInfo`, if the project names it.
    fn describe_task(&mut self, plan: &Plan, index: usize, task: &Task) -> Checked<Vec<Stmt>> {
        let mut out = vec![];
        if self.library_unit("__BEGIN_TASK").is_some() {
            let name =
                self.text_literal(task.name.chars().map(TextUnit::Char).collect(), false, plan.span)?;
            let numbers = [index as i128 + 1, (task.period.picos() / 1_000).into(), task.priority.into()];
            let inputs = numbers.map(|number| Operand::literal(number, plan.span)).into_iter().chain([name]);
            let call = self.call_by_name("__BEGIN_TASK", inputs.collect(), plan.span)?;
            self.discard(call, &mut out)?;
        }
        Ok(out)
    }

    /// The variable that a line of VAR_CONFIG names.
    pub(super) fn configured_variable(
        &mut self,
        configuration: &Configuration,
        path: &Path,
        declaration: &VarDecl,
    ) -> Checked<Operand> {
        let is_prefix = |part: &&Ident| configuration.names.iter().any(|name| name.name.key == part.name.key);
        let mut parts = path[..path.len() - 1].iter().skip_while(is_prefix).chain(path.last());
        let first = parts.next().ok_or(super::Reported)?;
        let start = Expr { kind: ExprKind::Name(first.name), span: first.span };
        let expr = parts.take(limits::NESTING as usize).fold(start, |outer, &member| Expr {
            span: outer.span.to(member.span),
            kind: ExprKind::Member(outer.into(), member),
        });
        let (mut variable, declared) = (self.operand(&expr, None)?, self.resolve_spec(&declaration.spec)?);
        if let Form::Place(location) = &mut variable.form {
            location.read_only = None;
        }
        if variable.ty == declared { Ok(variable) } else { self.mismatch(&variable, declared) }
    }

    /// A variable that VAR_CONFIG locates is copied from its address before each scan, and back after it.
    pub(super) fn exchange(
        &mut self,
        configuration: &Configuration,
        path: &Path,
        declaration: &VarDecl,
        before: &mut Vec<Stmt>,
        after: &mut Vec<Stmt>,
    ) -> Checked<()> {
        let Some(address) = declaration.location.filter(|address| address.byte.is_some()) else {
            return Ok(());
        };
        let variable = self.configured_variable(configuration, path, declaration)?;
        let (span, bits) = (
            variable.span,
            if self[variable.ty] == Type::Bool { 1 } else { 8 * self.size_of(variable.ty, variable.span)? },
        );
        if bits != address.width_in_bits.into() {
            return self.error(span, "this variable and its address differ in size", "");
        }
        let image = Operand { ty: variable.ty, ..self.direct_address(address, span)? };
        if address.area != Area::Output as u8 {
            self.store(variable.clone(), image.clone(), before)?;
        }
        if address.area == Area::Input as u8 { Ok(()) } else { self.store(image, variable, after) }
    }
}
