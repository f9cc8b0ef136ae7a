//! Visits every declaration of the user's, used or not, and checks the rules between them.

use twinstep_base::Diagnostic;

use super::scope::Entity;
use super::{AliasId, Checked, Checker, EnumId, Home, Type, UnitId, VarId};
use crate::syntax::ast::{Ident, PouKind, Section, VarDecl};
use crate::syntax::in_library;

impl Checker {
    pub fn validate(&mut self, with_library: bool) {
        let is_wanted = |name: Ident| with_library || !in_library(name.span);
        for alias in (0..self.aliases.len() as u32).map(AliasId) {
            if is_wanted(self[alias].declaration.name) {
                let _ = self.entity_type(Entity::Alias(alias));
            }
        }
        for id in (0..self.enums.len() as u32).map(EnumId) {
            if is_wanted(self[id].spec.members[0].0) {
                let _ = self.enum_value(id, 0);
            }
        }
        // Globals are set up before programs, whose first values may use them.
        for programs in [false, true] {
            for variable in (0..self.variables.len() as u32).map(VarId) {
                let is_program = self[variable].ty.get().is_some_and(
                    |ty| matches!(self[ty], Type::Record(unit) if self[unit].pou.kind == PouKind::Program),
                );
                if is_wanted(self[variable].name) && is_program == programs {
                    let _ = self.validate_variable(variable);
                }
            }
        }
        for unit in self.unit_ids() {
            if is_wanted(self[unit].pou.name) {
                self.validate_unit(unit);
                self.drain();
            }
        }
        self.drain();
    }

    fn validate_variable(&mut self, variable: VarId) -> Checked<()> {
        let (ty, declaration) = (self.variable_type(variable)?, self[variable].declaration.clone());
        let (section, span) = (declaration.qualifiers.section, self[variable].name.span);
        let is_in_struct =
            self[variable].holder.is_some_and(|holder| self[holder].pou.kind == PouKind::Struct);
        match (self[ty], self[variable].home) {
            _ if declaration.relative.is_some() && !is_in_struct => self.error(
                span,
                "only a member of a STRUCT can have a relative address",
                "name the area, as in `%MB2`",
            ),
            (Type::OpenArray { .. }, Home::Local) if section == Section::Output => Ok(()),
            (Type::OpenArray { .. }, _) if !matches!(section, Section::InOut | Section::Input) => self.error(
                declaration.spec.span,
                "only an input can leave its bounds open",
                "declare it in VAR_IN_OUT, or give the bounds",
            ),
            (_, Home::Static) => self.slot(variable).map(drop),
            (_, Home::Local) if declaration.qualifiers.retain => {
                self.warn(
                    span,
                    "this is not retained, since it lasts for one call",
                    "declare it in a program, a block or a global list",
                );
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn validate_unit(&mut self, unit: UnitId) {
        let pou = self[unit].pou.clone();
        for declaration in
            pou.variables.iter().filter(|declaration| declaration.qualifiers.section == Section::External)
        {
            for &name in &declaration.names {
                let _ = self
                    .within(self[unit].scope, |checker| checker.validate_external(unit, name, declaration));
            }
        }
        if pou.kind.has_instances() {
            let _ = self.blueprint(unit);
        }
        if matches!(pou.kind, PouKind::FunctionBlock | PouKind::Class) {
            self.validate_promises(unit);
        }
        if let Some(owner) = self[unit].owner {
            let _ = self.validate_override(owner, unit);
        }
        let has_no_body =
            matches!(pou.kind, PouKind::Struct | PouKind::Union | PouKind::Interface | PouKind::Class)
                || self[unit].owner.is_some() && self.is_promise(unit);
        match pou.body.first() {
            Some(statement) if has_no_body => {
                let _: Checked<()> = self.error(
                    statement.span,
                    format!("`{}` cannot have statements", self.unit_name(unit)),
                    "put them in a method of a function block",
                );
            }
            _ if has_no_body => {}
            _ => drop(self.routine_of(unit)),
        }
    }

    fn validate_external(&mut self, unit: UnitId, name: Ident, declaration: &VarDecl) -> Checked<()> {
        let outer = self.namespace_of(self[unit].scope);
        let is_variable = |entity| matches!(entity, Entity::Variable(_));
        let Some(Entity::Variable(global)) = self.find(outer, name.name.key, is_variable) else {
            return self.unknown(name, "global variable", "", self.names_from(outer, true, is_variable));
        };
        let (declared, actual) = (self.resolve_spec(&declaration.spec)?, self.variable_type(global)?);
        if declared == actual {
            return Ok(());
        }
        let message = format!(
            "`{}` is {}, not {}",
            self.spell(name.name),
            self.type_name(actual),
            self.type_name(declared)
        );
        let problem =
            Diagnostic::error(message).at(declaration.spec.span).help("use the same type in both places");
        Err(self.report(problem.related(self[global].name.span, "declared here")))
    }

    /// A block must fill in all that its interfaces and abstract bases promise, and in the same form.
    fn validate_promises(&mut self, unit: UnitId) {
        let holders = self[unit].ancestors.iter().chain([&unit]);
        let promises: Vec<_> = holders
            .flat_map(|&holder| &self[holder].members)
            .copied()
            .filter(|&member| self.is_promise(member))
            .collect();
        for promise in promises {
            let pou = self[promise].pou.clone();
            match self
                .implementation(unit, pou.name.name.key, pou.kind)
                .filter(|&found| !self.is_promise(found))
            {
                Some(found) => drop(self.require_same_signature(found, promise)),
                None if self[unit].pou.modifiers.is_abstract || pou.modifiers.is_implied => {}
                None => {
                    let what = match pou.kind {
                        PouKind::Getter => "the GET of the property",
                        PouKind::Setter => "the SET of the property",
                        _ => "the method",
                    };
                    let problem = Diagnostic::error(format!(
                        "`{}` lacks {what} `{}`",
                        self.unit_name(unit),
                        self.unit_name(promise)
                    ));
                    let problem =
                        problem.at(self[unit].pou.name.span).help("add it, or mark the block ABSTRACT");
                    self.report(problem.related(pou.name.span, "demanded here"));
                }
            }
        }
    }

    fn validate_override(&mut self, owner: UnitId, member: UnitId) -> Checked<()> {
        let pou = self[member].pou.clone();
        let hidden = self[owner]
            .ancestors
            .iter()
            .find_map(|&ancestor| self.own_member(ancestor, pou.name.name.key, pou.kind));
        match hidden {
            None if pou.modifiers.overrides => {
                self.error(pou.name.span, "there is nothing of this name to override", "remove OVERRIDE")
            }
            Some(hidden) if self[hidden].pou.modifiers.is_final && !self.is_promise(hidden) => {
                self.error(pou.name.span, "this overrides a method that is FINAL", "")
            }
            Some(hidden)
                if self.names.upper(pou.name.name.key) != "FB_INIT"
                    && self[hidden].pou.modifiers.access != crate::syntax::ast::Access::Private =>
            {
                self.require_same_signature(member, hidden)
            }
            _ => Ok(()),
        }
    }

    fn require_same_signature(&mut self, member: UnitId, promise: UnitId) -> Checked<()> {
        if self.same_signature(member, promise)? {
            return Ok(());
        }
        let problem = Diagnostic::error(format!(
            "`{}` differs from what it overrides or implements",
            self.unit_name(member)
        ));
        let problem = problem
            .at(self[member].pou.name.span)
            .help("give it the same inputs, outputs and result, in the same order");
        Err(self.report(problem.related(self[promise].pou.name.span, "declared here")))
    }
}
