//! `FB_init`, and what is marked `call_after_init` or `call_after_global_init_slot`.

use twinstep_base::Span;

use super::calls::{Given, Receiver};
use super::initial::Setup;
use super::operand::Operand;
use super::{Checked, Checker, Type, TypeId, UnitId};
use crate::ir::{self, Call, Place, Routine, Stmt};
use crate::syntax::ast::{Argument, PouKind};

impl Checker {
    /// Runs `visit` on each instance of a block that `ty` is, or is an array of.
    pub(super) fn instances(
        &mut self,
        setup: &mut Setup,
        ty: TypeId,
        place: Place,
        span: Span,
        visit: &impl Fn(&mut Self, Receiver, &mut Vec<Stmt>) -> Checked<()>,
    ) -> Checked<()> {
        match self[ty] {
            Type::Record(unit) => visit(self, Receiver { place, unit, is_exact: true }, &mut setup.steps),
            Type::Array { .. } => {
                let (count, element) = self.flattened(ty, span)?;
                self.repeat(setup, element, place, count, span, |checker, setup, place| {
                    checker.instances(setup, element, place, span, visit)
                })
            }
            _ => Ok(()),
        }
    }

    /// Calls `FB_init`, with one list of arguments for all instances or one for each.
    pub(super) fn each_instance(
        &mut self,
        setup: &mut Setup,
        ty: TypeId,
        place: &Place,
        arguments: &[Vec<Argument>],
        span: Span,
    ) -> Checked<()> {
        if let [_, _, ..] = arguments {
            let (count, element) = self.flattened(ty, span)?;
            if count as usize != arguments.len() {
                return self.error(
                    span,
                    format!("this has {count} elements, and {} lists of arguments", arguments.len()),
                    "",
                );
            }
            let stride = self.size_of(element, span)?;
            let each = arguments.chunks(1).zip(0..).map(|(own, index)| {
                self.each_instance(setup, element, &place.clone().plus(index * stride), own, span)
            });
            return super::all(each).map(drop);
        }
        let arguments: Vec<&Argument> = arguments.iter().flatten().collect();
        if !arguments.is_empty() && !matches!(self[ty], Type::Record(_) | Type::Array { .. }) {
            return self.error(
                span,
                format!("{} takes no arguments", self.type_name(ty)),
                "give a first value with `:=`",
            );
        }
        self.instances(setup, ty, place.clone(), span, &|checker, receiver, out| {
            checker.call_fb_init(receiver, &arguments, span, out)
        })
    }

    /// As in CODESYS, each block's own `FB_init` runs, the base's first.
    fn call_fb_init(
        &mut self,
        receiver: Receiver,
        arguments: &[&Argument],
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Checked<()> {
        let key = self.names.find("FB_init");
        let methods: Vec<_> = self
            .lineage(receiver.unit)
            .into_iter()
            .filter_map(|unit| self.own_member(unit, key?, PouKind::Method))
            .collect();
        let Some(&last) = methods.last() else {
            return if arguments.is_empty() {
                Ok(())
            } else {
                self.error(
                    span,
                    format!("`{}` has no FB_init to take these arguments", self.unit_name(receiver.unit)),
                    "give first values with `:= (name := value)`",
                )
            };
        };
        let own: Vec<_> = self.parameters(last).into_iter().skip(2).collect();
        let pairs = self.pair_arguments(last, &own, arguments)?;
        for method in methods {
            let given = self.parameters(method).into_iter().enumerate().map(|(index, parameter)| {
                let pair = pairs.iter().find(|(position, _)| {
                    self[own[*position]].name.name.key == self[parameter].name.name.key
                });
                match pair.and_then(|&(_, argument)| Some(Given::Written(argument, argument.value.as_ref()?)))
                {
                    None if index < 2 => {
                        Given::Checked(Operand::value(TypeId::BOOL, ir::Expr::truth(index == 0), span))
                    }
                    written => written.unwrap_or_default(),
                }
            });
            let call = self.call_routine(method, Some(receiver.clone()), given.collect(), span)?;
            self.discard(call, out)?;
        }
        Ok(())
    }

    /// Functions, programs and their methods that are to run once before the first scan, by their slots.
    pub(super) fn call_after_global_init(&mut self) {
        let slot = |unit: UnitId| self[unit].pou.attributes.get("call_after_global_init_slot");
        let units = self.unit_ids();
        let mut marked: Vec<_> =
            units.filter_map(|unit| Some((slot(unit)?.trim().parse::<u32>().ok(), unit))).collect();
        marked.sort_by_key(|&(slot, _)| slot);
        for (_, unit) in marked {
            let (body, routine) = self.within(self[unit].scope, |checker| checker.call_once(unit));
            let constructor = self.add_routine(Routine { body: body.unwrap_or_default(), ..routine });
            self.constructors.push(constructor);
        }
    }

    fn call_once(&mut self, unit: UnitId) -> Checked<Vec<Stmt>> {
        let (holder, span, mut out) = (self[unit].owner.unwrap_or(unit), self[unit].pou.name.span, vec![]);
        let given = vec![Given::Nothing; self.parameters(unit).len()];
        let call = match (self[holder].pou.kind, self[holder].instances.first().copied()) {
            (PouKind::Function, _) => self.call_routine(unit, None, given, span)?,
            (_, Some(program)) => {
                let place = Place::fixed(self.slot(program)?.offset);
                if unit == holder {
                    return Ok(vec![Call::on(place, self.routine_of(unit))]);
                }
                self.body.this = Some(holder);
                self.call_routine(unit, Some(Receiver { place, unit: holder, is_exact: true }), given, span)?
            }
            _ => {
                return self.error(
                    span,
                    "`call_after_global_init_slot` is not supported in a block",
                    "use `call_after_init`",
                );
            }
        };
        self.discard(call, &mut out)?;
        Ok(out)
    }

    pub(super) fn after_init(
        &mut self,
        setup: &mut Setup,
        ty: TypeId,
        place: &Place,
        span: Span,
    ) -> Checked<()> {
        self.instances(setup, ty, place.clone(), span, &|checker, receiver, out| {
            let members =
                checker.lineage(receiver.unit).into_iter().flat_map(|unit| checker[unit].members.clone());
            let marked: Vec<_> =
                members.filter(|&member| checker[member].pou.attributes.has("call_after_init")).collect();
            for method in marked {
                // The block calls its own method, so it may be private.
                let outer = std::mem::replace(&mut checker.body.this, checker.units[method.0 as usize].owner);
                let call = checker.call_routine(
                    method,
                    Some(receiver.clone()),
                    vec![Given::Nothing; checker.parameters(method).len()],
                    span,
                );
                checker.body.this = outer;
                checker.discard(call?, out)?;
            }
            Ok(())
        })
    }
}
