//! The conditions of tests: expressions over the PLC's variables and over signals from outside it.

use twinstep_base::{Diagnostic, Kind, Span};

use super::operand::{Form, Location};
use super::scope::GLOBAL;
use super::{Checker, Layout, TypeId};
use crate::ir::{Place, RoutineId, Scalar, Stmt};
use crate::syntax::ast::{Expr, ExprKind};
use crate::syntax::literal::Literal;
use crate::syntax::{Text, parse_condition};

pub type Resolver<'a> = &'a mut dyn FnMut(&str, Span) -> Result<Kind, Diagnostic>;

pub struct CheckedCondition {
    pub routine: RoutineId,
    /// Where the outside signals are to be put, each as an `f64`.
    pub inputs: u32,
    pub operands: Vec<String>,
}

struct Search<'a> {
    resolve: Resolver<'a>,
    inputs: u32,
    operands: Vec<String>,
}

impl Checker {
    /// `None` after an error.
    pub fn check_condition(&mut self, text: &Text, resolve: Resolver) -> Option<CheckedCondition> {
        let mut expr = parse_condition(text, &mut self.names, &mut self.problems)?;
        let mut search = Search { resolve, inputs: 0, operands: vec![] };
        let (inputs, routine) = self.within(GLOBAL, |checker| {
            checker.body.is_condition = true;
            checker.find_signals(&mut expr, &mut search);
            checker.body.inputs =
                checker.allocate(Layout { size: 8 * search.inputs, align: 8 }, expr.span)?;
            let (value, result) = (checker.value_as(&expr, TypeId::BOOL)?, checker.scalar_local(Scalar::U8));
            checker.body.routine.result = Some(result);
            checker.body.routine.body.push(Stmt::Store(Scalar::U8, Place::local(result), value));
            Ok::<_, super::Reported>(checker.body.inputs)
        });
        self.drain();
        Some(CheckedCondition {
            inputs: inputs.ok()?,
            routine: self.add_routine(routine),
            operands: search.operands,
        })
    }

    /// A path without spaces, if all its indices are literals.
    fn path_text(&self, expr: &Expr) -> Option<String> {
        Some(match &expr.kind {
            ExprKind::Name(name) => self.spell(*name).split_whitespace().collect(),
            ExprKind::Member(inner, member) => {
                format!("{}.{}", self.path_text(inner)?, self.spell(member.name))
            }
            ExprKind::Index(inner, indices) => {
                let index = |index: &Expr| match &index.kind {
                    ExprKind::Literal(Literal::Integer(value)) => Some(value.to_string()),
                    ExprKind::Negate(inner) => match inner.kind {
                        ExprKind::Literal(Literal::Integer(value)) => Some(format!("-{value}")),
                        _ => None,
                    },
                    _ => None,
                };
                format!(
                    "{}[{}]",
                    self.path_text(inner)?,
                    indices.iter().map(index).collect::<Option<Vec<_>>>()?.join(",")
                )
            }
            _ => return None,
        })
    }

    /// Replaces each path that is not the PLC's with an input.
    fn find_signals(&mut self, expr: &mut Expr, search: &mut Search) {
        if let Some(path) = self.path_text(expr) {
            return self.find_signal(expr, path, search);
        }
        match &mut expr.kind {
            ExprKind::Negate(inner)
            | ExprKind::Not(inner)
            | ExprKind::Part(inner, ..)
            | ExprKind::Member(inner, _)
            | ExprKind::Deref(inner) => {
                self.find_signals(inner, search);
            }
            ExprKind::Binary(_, left, right) => {
                [left, right].into_iter().for_each(|side| self.find_signals(side, search))
            }
            ExprKind::Index(_, indices) => {
                indices.iter_mut().for_each(|index| self.find_signals(index, search))
            }
            ExprKind::Call(_, arguments) => arguments
                .iter_mut()
                .flat_map(|argument| &mut argument.value)
                .for_each(|value| self.find_signals(value, search)),
            _ => {}
        }
    }

    fn find_signal(&mut self, expr: &mut Expr, path: String, search: &mut Search) {
        let earlier = self.problems.len();
        let own = self.operand(expr, None);
        self.problems.truncate(earlier);
        match own {
            Ok(own)
                if self[own.ty].scalar().is_none() && !matches!(self[own.ty], super::Type::Text { .. }) =>
            {
                return;
            }
            Ok(own) if !matches!(own.form, Form::Place(Location { constant: None, .. })) => return,
            Ok(_) => {}
            Err(_) => match (search.resolve)(&path, expr.span) {
                Ok(kind) => {
                    expr.kind = ExprKind::Outside(search.inputs, kind);
                    search.inputs += 1;
                }
                // The PLC's own message is the better one if the path starts in the PLC.
                Err(_) if self.starts_in_project(&path) => return,
                Err(problem) => {
                    self.report(problem);
                    return expr.kind = ExprKind::Literal(Literal::Malformed);
                }
            },
        }
        if !search.operands.contains(&path) {
            search.operands.push(path);
        }
    }

    fn starts_in_project(&self, path: &str) -> bool {
        let first = path.split(['.', '[']).next().and_then(|first| self.names.find(first));
        first.is_some_and(|key| {
            self.find_in(GLOBAL, key, |entity| {
                !matches!(entity, super::scope::Entity::Scope(_)) || path.contains('.')
            })
            .is_some()
        })
    }
}
