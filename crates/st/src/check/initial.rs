//! First values. What is constant becomes bytes in memory; the rest becomes code that runs at the start.

use std::sync::Arc;

use twinstep_base::Span;

use super::operand::{Form, Location, Operand};
use super::scope::Entity;
use super::{Checked, Checker, Home, Reported, Type, TypeId, UnitId, VarId};
use crate::ir::{self, Call, Patch, Place, Routine, RoutineId, Scalar, Stmt};
use crate::syntax::ast::{Expr, ExprKind, Init, PouKind, Section, SpecKind, TypeSpec, VarDecl};

/// How every instance of a unit starts.
#[derive(Clone)]
pub struct Blueprint {
    patches: Arc<[Patch]>,
    constructor: Option<RoutineId>,
}

/// The patches count from the base of the place that is being filled, and apply before any step.
#[derive(Default)]
pub struct Setup {
    patches: Vec<Patch>,
    pub steps: Vec<Stmt>,
    /// A step may already have written here, so a patch would come too early.
    only_steps: bool,
}

impl Checker {
    pub(super) fn initialise_static(&mut self, variable: VarId) -> Checked<()> {
        let mut setup = Setup::default();
        let (done, routine) = self.within(self[variable].scope, |checker| {
            let location = checker.storage(variable, None, checker[variable].name.span)?;
            checker.set_variable(&mut setup, variable, location)
        });
        self.memory.patches.append(&mut setup.patches);
        if !setup.steps.is_empty() {
            let constructor = self.add_routine(Routine { body: setup.steps, ..routine });
            self.constructors.push(constructor);
        }
        done
    }

    /// `place` holds zeros.
    pub(super) fn initialise_local(
        &mut self,
        variable: VarId,
        place: Place,
        out: &mut Vec<Stmt>,
    ) -> Checked<()> {
        let (ty, span) = (self.variable_type(variable)?, self[variable].name.span);
        self.initialise_zeros(&self[variable].declaration.clone(), ty, place, span, out)
    }

    /// Code that starts what `declaration` describes at `place`, which holds zeros and has no offset.
    pub(super) fn initialise_zeros(
        &mut self,
        declaration: &VarDecl,
        ty: TypeId,
        place: Place,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Checked<()> {
        let mut setup = Setup { only_steps: self[ty].scalar().is_some(), ..Setup::default() };
        self.set_declared(&mut setup, declaration, ty, place.clone().into(), span)?;
        if !setup.patches.is_empty() {
            let size = self.size_of(ty, span)?;
            let offset = self.allocate(super::Layout { size, align: 8 }, span)?;
            self.memory.patches.push(Patch::Repeat {
                offset,
                count: 1,
                stride: 0,
                patches: setup.patches.into(),
            });
            out.push(Stmt::Copy { to: place, from: Place::fixed(offset), size });
        }
        out.append(&mut setup.steps);
        Ok(())
    }

    /// Code that gives `target` the value `init`, whatever it held.
    pub(super) fn initialising_steps(&mut self, target: Operand, init: &Init) -> Checked<Vec<Stmt>> {
        let mut setup = Setup { only_steps: true, ..Setup::default() };
        let Form::Place(location) = target.form else { return Err(Reported) };
        self.set_value(&mut setup, init, target.ty, Location { read_only: None, ..location })?;
        Ok(setup.steps)
    }

    pub(super) fn blueprint(&mut self, unit: UnitId) -> Checked<Blueprint> {
        let (name, ty) = (self[unit].pou.name, self.intern(Type::Record(unit)));
        self.layout(ty, name.span)?;
        self.once(
            name,
            self[unit].scope,
            |checker| &mut checker[unit].blueprint,
            |checker| {
                let mut setup = Setup::default();
                checker.enter_instance(unit);
                if let Some(base) = checker[unit].base {
                    checker.set_record(&mut setup, base, Place::THIS)?;
                }
                if matches!(checker[unit].pou.kind, PouKind::FunctionBlock | PouKind::Class) {
                    setup
                        .patches
                        .push(Patch::Bytes(0, super::dispatch::type_number(unit).to_le_bytes().into()));
                }
                for field in checker[unit].fields.clone() {
                    if checker.section(field) != Section::InOut {
                        let _ = checker.seen_from(checker[field].scope, |checker| {
                            let location = checker.storage(field, Some(Place::THIS.into()), name.span)?;
                            checker.set_variable(&mut setup, field, location)
                        });
                    }
                }
                let routine = Routine { body: setup.steps, ..std::mem::take(&mut checker.body.routine) };
                Ok(Blueprint {
                    patches: setup.patches.into(),
                    constructor: (!routine.body.is_empty()).then(|| checker.add_routine(routine)),
                })
            },
        )
    }

    fn set_variable(&mut self, setup: &mut Setup, variable: VarId, location: Location) -> Checked<()> {
        let (ty, declaration) = (self.variable_type(variable)?, self[variable].declaration.clone());
        self.set_declared(setup, &declaration, ty, location, self[variable].name.span)
    }

    fn set_declared(
        &mut self,
        setup: &mut Setup,
        declaration: &VarDecl,
        ty: TypeId,
        location: Location,
        span: Span,
    ) -> Checked<()> {
        let (steps, only_steps) = (setup.steps.len(), setup.only_steps);
        self.set_default(setup, Some(&declaration.spec), ty, &location, span)?;
        self.each_instance(setup, ty, &location.place, &declaration.arguments, span)?;
        setup.only_steps |= setup.steps.len() > steps;
        let done = declaration
            .init
            .as_ref()
            .map_or(Ok(()), |init| self.set_value(setup, init, ty, location.clone()));
        setup.only_steps = only_steps;
        done.and_then(|()| self.after_init(setup, ty, &location.place, span))
    }

    fn set_record(&mut self, setup: &mut Setup, unit: UnitId, place: Place) -> Checked<()> {
        let Blueprint { patches, constructor } = self.blueprint(unit)?;
        if !patches.is_empty() {
            setup.patches.push(Patch::Repeat { offset: place.offset, count: 1, stride: 0, patches });
        }
        setup.steps.extend(constructor.map(|routine| Call::on(place, routine)));
        Ok(())
    }

    /// What the type itself says that a variable starts as.
    fn set_default(
        &mut self,
        setup: &mut Setup,
        spec: Option<&TypeSpec>,
        ty: TypeId,
        location: &Location,
        span: Span,
    ) -> Checked<()> {
        let kind = spec.map(|spec| &spec.kind);
        if let Some(SpecKind::Named(path)) = kind
            && let Entity::Alias(alias) = self.find_path(path, "type", Self::is_type)?
        {
            let declaration = self[alias].declaration.clone();
            return self.seen_from(self[alias].scope, |checker| {
                checker.deeper(span, |checker| {
                    checker.set_default(setup, Some(&declaration.spec), ty, location, span)
                })?;
                declaration
                    .init
                    .as_ref()
                    .map_or(Ok(()), |init| checker.set_value(setup, init, ty, location.clone()))
            });
        }
        let first = match self[ty] {
            Type::Record(unit) if self[unit].pou.modifiers.is_abstract => {
                return self.error(
                    span,
                    format!("`{}` is ABSTRACT, so it has no instances", self.unit_name(unit)),
                    "use a block that extends it",
                );
            }
            Type::Record(unit) => return self.set_record(setup, unit, location.place.clone()),
            Type::Array { .. } => {
                let (count, element) = self.flattened(ty, span)?;
                let spec = if let Some(SpecKind::Array(_, element)) = kind { Some(&**element) } else { None };
                return self.repeat(
                    setup,
                    element,
                    location.place.clone(),
                    count,
                    span,
                    |checker, setup, place| checker.set_default(setup, spec, element, &place.into(), span),
                );
            }
            // As in CODESYS, a member that is 0 comes before the first.
            Type::Enum(id, _) => {
                self.enum_value(id, self[id].spec.members.len() as u32 - 1)?;
                if self[id].values.contains(&0) { 0 } else { self[id].values[0] }
            }
            Type::Subrange { low, .. } => low.into(),
            _ => 0,
        };
        if first == 0 {
            Ok(())
        } else {
            self.set_operand(setup, Operand::literal(first, span), ty, location.clone())
        }
    }

    /// How many elements one pair of brackets holds, and their type.
    pub(super) fn flattened(&mut self, array: TypeId, span: Span) -> Checked<(u32, TypeId)> {
        self.layout(array, span)?;
        let (bounds, element) = self.dimensions(array);
        Ok((
            bounds.iter().fold(1u32, |count, (low, high)| count.saturating_mul((high - low + 1) as u32)),
            element,
        ))
    }

    /// Fills `count` elements from `first` on alike.
    pub(super) fn repeat(
        &mut self,
        setup: &mut Setup,
        element: TypeId,
        first: Place,
        count: u32,
        span: Span,
        fill: impl FnOnce(&mut Self, &mut Setup, Place) -> Checked<()>,
    ) -> Checked<()> {
        if count == 1 {
            return fill(self, setup, first);
        }
        self.with_temporaries(|checker| {
            let (stride, cursor) = (checker.size_of(element, span)?, checker.scalar_temporary(Scalar::U32));
            let (mut one, at) = (
                Setup { only_steps: setup.only_steps, ..Setup::default() },
                ir::Expr::Load(Scalar::U32, cursor.clone()),
            );
            fill(checker, &mut one, Place::at(at))?;
            if !one.patches.is_empty() {
                setup.patches.push(Patch::Repeat {
                    offset: first.offset,
                    count,
                    stride,
                    patches: one.patches.into(),
                });
            }
            if !one.steps.is_empty() && count > 0 {
                let end = checker.address(first.clone().plus(count * stride));
                setup.steps.extend(Stmt::sweep(cursor, [checker.address(first), end], stride, one.steps));
            }
            Ok(())
        })
    }

    fn set_value(&mut self, setup: &mut Setup, init: &Init, ty: TypeId, location: Location) -> Checked<()> {
        match (init, self[ty]) {
            (Init::Array(items, span), Type::Array { .. }) => {
                self.set_elements(setup, items, ty, location.place, *span)
            }
            (Init::Group(items, span), Type::Array { .. }) => {
                let items: Vec<_> = items.iter().map(|item| (None, Some(item.clone()))).collect();
                self.set_elements(setup, &items, ty, location.place, *span)
            }
            (Init::Record(fields, _), Type::Record(unit)) => {
                let set = fields.iter().map(|(name, init)| match self.find_member(unit, *name) {
                    Some(Entity::Variable(field))
                        if self[field].home == Home::Field && self.section(field) != Section::InOut =>
                    {
                        let (ty, location) = (
                            self.variable_type(field)?,
                            self.storage(field, Some(location.clone()), name.span)?,
                        );
                        self.set_value(setup, init, ty, location)
                    }
                    _ => {
                        let meaning = self.operand_member(
                            Operand::place(ty, location.clone(), name.span),
                            *name,
                            name.span,
                        )?;
                        let (super::paths::Meaning::Operand(target), Init::Value(value)) = (meaning, init)
                        else {
                            return self.error(name.span, "this cannot be given a first value here", "");
                        };
                        let value = self.source_for(value, target.ty)?;
                        self.store(target, value, &mut setup.steps)
                    }
                });
                super::all(set).map(drop)
            }
            (Init::Value(value), _) => self.with_temporaries(|checker| {
                let operand = checker.source_for(value, ty)?;
                checker.set_operand(setup, operand, ty, location)
            }),
            (Init::Array(_, span) | Init::Group(_, span), _) => {
                self.error(*span, format!("{} is not an array", self.type_name(ty)), "give it one value")
            }
            (Init::Record(_, span), _) => {
                self.error(*span, format!("{} has no members", self.type_name(ty)), "give it one value")
            }
        }
    }

    fn set_elements(
        &mut self,
        setup: &mut Setup,
        items: &[(Option<Expr>, Option<Init>)],
        array: TypeId,
        first: Place,
        span: Span,
    ) -> Checked<()> {
        let (mut length, mut element) = self.flattened(array, span)?;
        // The rows of a matrix may each have their own brackets, and an array of arrays may have none.
        let is_nested = matches!(items.first(), Some((_, Some(Init::Array(..)))));
        if let (true, Type::Array { element: row, low, high, joined: true }) =
            (is_nested && !matches!(self[element], Type::Array { .. }), self[array])
        {
            (length, element) = ((high - low + 1) as u32, row);
        }
        let (stride, mut filled) = (self.size_of(element, span)?, 0);
        for (count, init) in items {
            let named_repeat = init.as_ref().and_then(|init| self.named_repeat(init));
            let (count, init) = named_repeat
                .as_ref()
                .map_or((count.as_ref(), init.as_ref()), |(count, init)| (Some(*count), Some(init)));
            let count = count.map_or(Ok(1), |count| self.constant_integer(count, None))?;
            let (width, repeated) = match init {
                Some(Init::Group(items, _)) => {
                    let high = items.len() as i64 - 1;
                    (items.len() as u32, self.intern(Type::Array { element, low: 0, high, joined: false }))
                }
                _ => (1, element),
            };
            let Some(count) = u32::try_from(count).ok().filter(|&count| count <= (length - filled) / width)
            else {
                return self.error(
                    span,
                    format!("{} has only {length} elements", self.type_name(array)),
                    "remove some values, or widen the bounds",
                );
            };
            if let Some(init) = init {
                let fill = |checker: &mut Self, setup: &mut Setup, place: Place| {
                    checker.set_value(setup, init, repeated, place.into())
                };
                self.repeat(setup, repeated, first.clone().plus(filled * stride), count, span, fill)?;
            }
            filled += count * width;
        }
        Ok(())
    }

    /// `COUNT(0)` parses as a call.
    fn named_repeat<'a>(&self, init: &'a Init) -> Option<(&'a Expr, Init)> {
        let Init::Value(Expr { kind: ExprKind::Call(count, arguments), .. }) = init else { return None };
        let found = self
            .find(self.body.scope, count.last_name()?.key, |entity| matches!(entity, Entity::Variable(_)));
        match (found, &arguments[..]) {
            (Some(Entity::Variable(variable)), [only]) if self[variable].declaration.qualifiers.constant => {
                Some((count, Init::Value(only.value.clone()?)))
            }
            _ => None,
        }
    }

    fn set_operand(
        &mut self,
        setup: &mut Setup,
        value: Operand,
        ty: TypeId,
        location: Location,
    ) -> Checked<()> {
        let (ty, span) = (ty.as_value(), value.span);
        let (bytes, value) = match (self[ty], &value.form) {
            (Type::Text { wide, capacity }, Form::Text(text)) => {
                (Some(self.fitted_text(text, wide, capacity, span)), value)
            }
            (other, _) => match other.scalar() {
                Some(scalar) => {
                    let value = self.stored_value(value, ty, location.name)?;
                    (value.as_bytes(scalar), Operand::value(ty, value, span))
                }
                None => (None, value),
            },
        };
        match bytes {
            Some(bytes) if !setup.only_steps && location.part.is_none() => {
                match setup.patches.last_mut() {
                    Some(Patch::Bytes(offset, run))
                        if *offset + run.len() as u32 == location.place.offset =>
                    {
                        run.extend(bytes)
                    }
                    _ => setup.patches.push(Patch::Bytes(location.place.offset, bytes)),
                }
                Ok(())
            }
            _ => self.store(Operand::place(ty, location, span), value, &mut setup.steps),
        }
    }
}
