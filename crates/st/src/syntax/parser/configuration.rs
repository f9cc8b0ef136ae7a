//! CONFIGURATION, RESOURCE and TASK, in the standard's form and in that of CODESYS 2.3.

use twinstep_base::Diagnostic;

use super::{Parsed, Parser};
use crate::syntax::ast::{Configuration, InstanceDecl, Item, Section, TaskDecl};

impl Parser<'_> {
    /// Also reads a RESOURCE or a VAR_CONFIG that stands alone.
    pub(super) fn configuration(&mut self, items: &mut Vec<Item>) {
        let mut configuration = Configuration::default();
        let _ = self.configuration_part(&mut configuration, items);
        items.push(Item::Configuration(configuration));
    }

    fn configuration_part(&mut self, configuration: &mut Configuration, items: &mut Vec<Item>) -> Parsed<()> {
        match self.symbol() {
            ";" => drop(self.advance()),
            "CONFIGURATION" => {
                self.nested(|parser| parser.group("END_CONFIGURATION", configuration, items))?
            }
            "RESOURCE" => self.nested(|parser| parser.group("END_RESOURCE", configuration, items))?,
            "VAR_GLOBAL" => items.push(self.global_list()),
            "VAR_CONFIG" => self.settings(configuration),
            "VAR_ACCESS" => self.access_block(),
            "TASK" => self.task(configuration)?,
            "PROGRAM" => configuration.instances.push(self.instance()?),
            _ => return Err(self.unexpected("RESOURCE, TASK, PROGRAM or VAR_GLOBAL", "")),
        }
        Ok(())
    }

    fn group(
        &mut self,
        closer: &str,
        configuration: &mut Configuration,
        items: &mut Vec<Item>,
    ) -> Parsed<()> {
        let start = self.advance();
        if !self.at("TASK") && self.peek(0).identifier().is_some() {
            configuration.names.push(self.identifier()?);
        }
        if self.eat("ON") {
            self.identifier()?;
        }
        while !self.at_end() && !self.symbol().starts_with("END_") {
            if self.configuration_part(configuration, items).is_err() {
                self.advance();
                self.skip_declaration();
            }
        }
        self.close(closer, start);
        Ok(())
    }

    fn task(&mut self, configuration: &mut Configuration) -> Parsed<()> {
        self.advance();
        let name = self.identifier()?;
        self.expect("(")?;
        configuration.tasks.push(TaskDecl { name, settings: self.arguments()? });
        self.assume(";");
        // CODESYS lists the calls of a task up to END_TASK.
        while self.peek(0).identifier().is_some() && matches!(self.peek(1).symbol(), "(" | ";" | ".") {
            let program = self.path()?;
            let arguments = if self.eat("(") { self.arguments()? } else { vec![] };
            self.assume(";");
            let (task, name) = (Some(name), program[program.len() - 1]);
            configuration.instances.push(InstanceDecl { name, retain: false, task, program, arguments });
        }
        self.eat("END_TASK");
        Ok(())
    }

    fn instance(&mut self) -> Parsed<InstanceDecl> {
        self.advance();
        let retain = !self.eat("NON_RETAIN") && self.eat("RETAIN");
        let name = self.identifier()?;
        let task = if self.eat("WITH") { Some(self.identifier()?) } else { None };
        self.expect(":")?;
        let program = self.path()?;
        let arguments = if self.eat("(") { self.arguments()? } else { vec![] };
        self.assume(";");
        Ok(InstanceDecl { name, retain, task, program, arguments })
    }

    fn settings(&mut self, configuration: &mut Configuration) {
        let start = self.advance();
        while !self.at_declaration() {
            if self.eat(";") || self.eat(".") {
                continue;
            }
            match self.path() {
                Ok(path) => {
                    configuration.settings.push((path, self.declaration(vec![], Section::Global.into())))
                }
                Err(_) => self.skip_declaration(),
            }
        }
        self.close("END_VAR", start);
    }

    /// Access paths only name variables for communication, and here every variable can be reached.
    pub(super) fn access_block(&mut self) {
        let start = self.advance();
        let problem = Diagnostic::warning("the names in VAR_ACCESS are not signals").at(start);
        self.problems.push(problem.help("use each variable's own path"));
        self.skip_until(Self::at_declaration);
        self.close("END_VAR", start);
    }
}
