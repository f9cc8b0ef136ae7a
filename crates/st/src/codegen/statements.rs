//! Statements, and their charge to the watchdog.

use super::Global;
use super::function::Emitter;
use super::memory::at;
use crate::ir::{SiteId, Stmt};

impl Emitter<'_, '_> {
    pub fn block(&mut self, block: &[Stmt]) {
        for statement in block {
            if self.known.is_some() {
                self.statement(statement);
            }
        }
    }

    /// The statements that give code.
    pub fn effective<'s>(&self, block: &'s [Stmt]) -> impl Iterator<Item = &'s Stmt> + use<'s> {
        let counts = self.context.counters.is_some();
        block.iter().filter(move |statement| counts || !matches!(statement, Stmt::Count(_)))
    }

    pub fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Store(scalar, place, value) => self.assign(*scalar, place, value),
            Stmt::Copy { to, from, size } => self.copy(to, from, *size),
            Stmt::Zero(place, size) => self.clear(place, *size),
            Stmt::Call(call) => _ = self.call(call),
            Stmt::Discard(value) => {
                self.expression(value);
                self.op().drop();
            }
            Stmt::If(arms, otherwise) => self.branch(arms, otherwise),
            Stmt::Switch(switch) => self.switch(switch),
            Stmt::Loop { body, step, rounds } => self.repeat(body, step, *rounds),
            Stmt::Exit | Stmt::Continue | Stmt::Return => {
                self.jump_target(statement).into_iter().for_each(|label| self.jump(label))
            }
            Stmt::Sections(id, sections) => self.sections(*id, sections),
            Stmt::Jump(id, section) => self.jump_to_section(*id, *section),
            Stmt::Try { body, handler } => self.attempt(body, handler),
            Stmt::Spend(cost, site) => self.spend(*cost, *site),
            Stmt::Count(index) => {
                if let Some(counter) = self.context.counters.map(|first| at(first + 8 * index)) {
                    self.op()
                        .i32_const(0)
                        .i32_const(0)
                        .i64_load(counter)
                        .i64_const(1)
                        .i64_add()
                        .i64_store(counter);
                }
            }
            Stmt::Fail(site, value) => {
                self.expression(value);
                self.op().global_set(Global::FaultValue as u32);
                self.fail(*site);
            }
        }
    }

    pub fn jump_target(&self, statement: &Stmt) -> Option<u32> {
        match statement {
            Stmt::Exit => Some(self.current.loops.last()?.0),
            Stmt::Continue => Some(self.current.loops.last()?.1),
            Stmt::Return => Some(self.current.return_label),
            _ => None,
        }
    }

    fn spend(&mut self, cost: u32, site: SiteId) {
        let (global, fuel, mut op) = (Global::Fuel as u32, self.fuel, self.op());
        match fuel {
            Some(fuel) => op.local_get(fuel).i64_const(cost.into()).i64_sub().local_tee(fuel),
            None => {
                op.global_get(global).i64_const(cost.into()).i64_sub().global_set(global).global_get(global)
            }
        };
        op.i64_const(0).i64_lt_s();
        self.fail_if(site, |_| {});
    }
}
