//! `VAR_ACCESS`: other names by which the world outside reaches variables.

use super::declare::Declared;
use super::layout::Slot;
use super::operand::{Form, Location};
use super::scope::{Entity, GLOBAL, Rank};
use super::{Checked, Checker, Home, Lazy};
use crate::ir::{Base, Place};
use crate::syntax::ast::{AccessDecl, Qualifiers, Section, VarDecl};

impl Checker {
    pub(super) fn declare_access_paths(&mut self, declared: &Declared) {
        for (scope, configuration, _) in &declared.configurations {
            for access in &configuration.accesses {
                let _ = self.within(*scope, |checker| checker.access_path(access, 0));
            }
        }
        for unit in self.unit_ids() {
            for access in &self[unit].pou.clone().accesses {
                let _ = self.within(self[unit].scope, |checker| {
                    let [instance] = checker[unit].instances[..] else {
                        return checker.error(
                            access.name.span,
                            "VAR_ACCESS needs a PROGRAM that runs once",
                            "move it to the CONFIGURATION",
                        );
                    };
                    checker.enter_instance(unit);
                    let start = checker.slot(instance)?.offset;
                    checker.access_path(access, start)
                });
            }
        }
    }

    /// `instance` is the address of the program that declares it.
    fn access_path(&mut self, access: &AccessDecl, instance: u32) -> Checked<()> {
        let (variable, ty) = (self.raw_operand(&access.variable, None)?, self.resolve_spec(&access.spec)?);
        let Form::Place(Location {
            place: Place { base: base @ (Base::Static | Base::This), offset },
            part,
            ..
        }) = &variable.form
        else {
            return self.error(variable.span, "this is not a variable with a fixed place", "");
        };
        // An address has only a size.
        let is_alike = self[ty].scalar().is_some()
            && self[variable.ty].scalar().is_some()
            && variable.name().is_none()
            && self.size_of(ty, variable.span)? == self.size_of(variable.ty, variable.span)?;
        if ty != variable.ty && !is_alike {
            return self.mismatch(&variable, ty);
        }
        let start = if matches!(base, Base::This) { instance } else { 0 };
        let slot = Slot {
            offset: start + offset + part.map_or(0, |part| part.shift / 8),
            bit: part.filter(|part| part.width == 1).map(|part| part.shift as u8 % 8),
        };
        let qualifiers = Qualifiers { constant: !access.is_writable, ..Section::Global.into() };
        let declaration = VarDecl::new(vec![access.name], qualifiers, access.spec.clone());
        let alias = self.new_variable(GLOBAL, access.name, declaration.into(), Home::Static);
        (self[alias].ty, self[alias].slot) = (Lazy::Done(Ok(ty)), Some(slot));
        // A variable of the same name keeps it.
        self.share(GLOBAL, access.name.name, Rank::LastResort, Entity::Variable(alias));
        Ok(())
    }
}
