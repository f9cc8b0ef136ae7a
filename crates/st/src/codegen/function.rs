//! One function: its locals, its labels and its frame.

use wasm_encoder::{BlockType, BranchHint, InstructionSink, ValType};

use super::exceptions::Unwind;
use super::flow::{Label, OpenSections};
use super::known::{Known, Slots};
use super::{Context, Entry, Global, Signature, value_type};
use crate::ir::{Call, Instance, Place, Range, Routine, RoutineId, Scalar, SiteId};
use crate::limits;

pub struct Function {
    pub signature: Signature,
    pub body: wasm_encoder::Function,
    pub hints: Vec<BranchHint>,
}

/// An address as a local, if any, and a constant to add.
pub type Address = (Option<u32>, u32);

#[derive(Clone, Copy)]
pub enum Home {
    Register(u32),
    Memory(Address),
}

/// The routine whose statements are being generated. An inlined one has its own.
#[derive(Default)]
pub struct Activation {
    pub homes: Vec<Home>,
    pub this: Address,
    pub return_label: u32,
    /// The labels for `Exit` and `Continue`.
    pub loops: Vec<(u32, u32)>,
    pub sections: Vec<OpenSections>,
    /// The user's call that an inlined part of the library stands for.
    pub caller: Option<SiteId>,
}

pub(super) struct Emitter<'a, 'b> {
    pub context: &'a mut Context<'b>,
    pub current: Activation,
    code: Vec<u8>,
    locals: Vec<ValType>,
    idle: Vec<u32>,
    pub labels: Vec<Label>,
    pub loop_depth: u32,
    /// `None` where no run can get.
    pub known: Option<Known>,
    /// The local of the first slot for copies, if any are kept.
    pub first_slot: Option<u32>,
    pub slots: Slots,
    /// Where the branches are that keep a run from a fault or lead to one, and whether each is taken.
    hints: Vec<(usize, bool)>,
    pub unwind: Unwind,
    /// The local that stands in for [`Global::Fuel`] between calls, in a function with loops.
    pub fuel: Option<u32>,
}

impl<'a, 'b> Emitter<'a, 'b> {
    fn new(context: &'a mut Context<'b>, parameters: &[ValType]) -> Self {
        let first_slot = (!context.plan.is_large).then_some(parameters.len() as u32);
        let slots = Slots::types().filter(|_| first_slot.is_some());
        Emitter {
            context,
            current: Activation::default(),
            code: vec![],
            locals: parameters.iter().copied().chain(slots).collect(),
            idle: vec![],
            labels: vec![],
            loop_depth: 0,
            known: Some(Known::default()),
            fuel: None,
            first_slot,
            slots: Slots::UNUSED,
            hints: vec![],
            unwind: Unwind::Stop,
        }
    }

    pub fn entry(context: &'a mut Context<'b>, entry: &Entry) -> Function {
        let fuel = entry.watchdog.picos() / (1_000_000_000 / limits::STATEMENTS_PER_MILLISECOND);
        let stack = context.checker.memory.stack_start();
        let mut emitter = Emitter::new(context, &[ValType::I64]);
        emitter
            .op()
            .local_get(0)
            .global_set(Global::Now as u32)
            .i64_const(fuel as i64)
            .global_set(Global::Fuel as u32);
        emitter
            .op()
            .i32_const(stack as i32)
            .global_set(Global::StackTop as u32)
            .i32_const(0)
            .global_set(Global::Depth as u32);
        if emitter.context.plan.catches {
            emitter.clear_fault();
        }
        emitter.hold_fuel();
        let mut has_result = false;
        for &routine in &entry.routines {
            has_result = emitter.context.checker.routines[routine.0 as usize].result.is_some();
            emitter.call(&Call { routine, instance: None, arguments: vec![], result: None, site: None });
        }
        if !has_result {
            emitter.op().i32_const(0);
        }
        emitter.finish((vec![ValType::I64], Some(ValType::I32)))
    }

    /// Calls the first entry again and again. It takes the clocks of the first and the last call, and the period.
    pub fn repeater(context: &'a mut Context<'b>) -> Function {
        let (parameters, first_entry) = (vec![ValType::I64; 3], context.plan.hosts.len() as u32);
        let (mut emitter, [now, last, period]) = (Emitter::new(context, &parameters), [0, 1, 2]);
        let mut op = emitter.op();
        op.loop_(BlockType::Empty).local_get(now).call(first_entry).drop();
        op.local_get(now)
            .local_get(period)
            .i64_add()
            .local_tee(now)
            .local_get(last)
            .i64_le_u()
            .br_if(0)
            .end();
        emitter.finish((parameters, None))
    }

    pub fn routine(context: &'a mut Context<'b>, id: RoutineId) -> Function {
        let routine = &context.checker.routines[id.0 as usize];
        let this = (routine.instance == Instance::Passed).then_some(ValType::I32);
        let own =
            routine.locals[..routine.parameters].iter().filter_map(|local| local.scalar.map(value_type));
        let parameters: Vec<_> = this.into_iter().chain(own).collect();
        let counts_depth = context.plan.is_recursive(id).then_some(routine.site).flatten();
        let mut emitter = Emitter::new(context, &parameters);
        emitter.unwind =
            Unwind::Return(routine.result.and_then(|result| routine.locals[result.0 as usize].scalar));
        emitter.current.this =
            if let Instance::Fixed(address) = routine.instance { (None, address) } else { (Some(0), 0) };
        if let Some(site) = counts_depth {
            emitter.add_to_global(Global::Depth, 1);
            emitter.op().global_get(Global::Depth as u32).i32_const(limits::RECURSION as i32).i32_gt_u();
            emitter.fail_if(site, |_| {});
        }
        let frame = emitter.open_frame(routine, this.iter().count() as u32);
        if emitter.context.plan.loops(id) {
            emitter.hold_fuel();
        }
        let result = emitter.body(routine).map(|(scalar, _)| scalar);
        emitter.hand_over_fuel();
        if let Some(frame) = frame {
            emitter.op().local_get(frame).global_set(Global::StackTop as u32);
        }
        if counts_depth.is_some() {
            emitter.add_to_global(Global::Depth, -1);
        }
        emitter.finish((parameters, result.map(value_type)))
    }

    fn add_to_global(&mut self, global: Global, amount: i32) {
        self.op().global_get(global as u32).i32_const(amount).i32_add().global_set(global as u32);
    }

    /// Gives each local its home. The frame starts as zeros, so no pointer can see an earlier call's bytes.
    fn open_frame(&mut self, routine: &Routine, first_parameter: u32) -> Option<u32> {
        let frame = routine.locals.iter().any(|local| local.in_memory).then(|| self.take(ValType::I32));
        let mut size = 0u32;
        for (index, local) in routine.locals.iter().enumerate() {
            let home = match local.scalar.filter(|_| !local.in_memory) {
                Some(_) if index < routine.parameters => Home::Register(first_parameter + index as u32),
                Some(scalar) => Home::Register(self.take(value_type(scalar))),
                None => Home::Memory((frame, size)),
            };
            size = (size + if local.in_memory { local.size.next_multiple_of(8) } else { 0 })
                .min(limits::STACK + 8);
            self.current.homes.push(home);
        }
        let (frame, end) = (frame?, self.context.checker.memory.stack_start() + limits::STACK);
        self.op().global_get(Global::StackTop as u32).local_set(frame);
        self.add_to_global(Global::StackTop, size as i32);
        if let Some(site) = routine.site {
            self.op().global_get(Global::StackTop as u32).i32_const(end as i32).i32_gt_u();
            self.fail_if(site, |_| {});
        }
        self.zero((Some(frame), 0), size);
        for (index, local) in routine.locals[..routine.parameters].iter().enumerate() {
            if let (Home::Memory((_, offset)), Some(scalar)) = (self.current.homes[index], local.scalar) {
                self.op().local_get(frame).local_get(first_parameter + index as u32);
                self.store(scalar, offset);
            }
        }
        Some(frame)
    }

    /// The statements, and then the result on the stack.
    pub fn body(&mut self, routine: &Routine) -> Option<(Scalar, Range)> {
        self.current.return_label = self.open_block();
        self.block(&routine.body);
        self.end();
        let result = routine.result?;
        let scalar = routine.locals[result.0 as usize].scalar?;
        Some((scalar, self.load(scalar, &Place::local(result))))
    }

    fn finish(mut self, signature: Signature) -> Function {
        self.op().end();
        let mut body =
            wasm_encoder::Function::new_with_locals_types(self.locals.split_off(signature.0.len()));
        let start = body.byte_len();
        self.context.size += self.code.len();
        body.raw(self.code);
        let hint = |(offset, is_taken): (usize, bool)| BranchHint {
            branch_func_offset: (start + offset) as u32,
            branch_hint_value: is_taken.into(),
        };
        Function { signature, body, hints: self.hints.into_iter().map(hint).collect() }
    }

    pub fn op(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.code)
    }

    pub fn take(&mut self, ty: ValType) -> u32 {
        match self.idle.iter().rposition(|&local| self.locals[local as usize] == ty) {
            Some(found) => self.idle.swap_remove(found),
            None => {
                self.locals.push(ty);
                self.locals.len() as u32 - 1
            }
        }
    }

    pub fn release(&mut self, local: u32) {
        self.idle.push(local);
        self.revise_known(|known| known.forget_local(local));
    }

    /// A large program goes without, to compile sooner.
    pub fn revise_known(&mut self, revise: impl FnOnce(&mut Known)) {
        if let (Some(known), Some(_)) = (&mut self.known, self.first_slot) {
            revise(known);
        }
    }

    fn hold_fuel(&mut self) {
        self.fuel = Some(self.take(ValType::I64));
        self.fetch_fuel();
    }

    pub fn fetch_fuel(&mut self) {
        self.fuel.into_iter().for_each(|fuel| _ = self.op().global_get(Global::Fuel as u32).local_set(fuel));
    }

    pub fn hand_over_fuel(&mut self) {
        self.fuel.into_iter().for_each(|fuel| _ = self.op().local_get(fuel).global_set(Global::Fuel as u32));
    }

    /// How far the code has got.
    pub fn mark(&self) -> (usize, usize) {
        (self.code.len(), self.hints.len())
    }

    pub fn rewind(&mut self, (code, hints): (usize, usize)) {
        self.context.effort += self.code.len() - code;
        self.code.truncate(code);
        self.hints.truncate(hints);
    }

    /// Moves the top of the stack into a local for as long as `emit` runs.
    pub fn holding<T>(&mut self, ty: ValType, emit: impl FnOnce(&mut Self, u32) -> T) -> T {
        let local = self.take(ty);
        self.op().local_set(local);
        let emitted = emit(self, local);
        self.release(local);
        emitted
    }

    pub fn note_site(&mut self, global: Global, site: SiteId) {
        let number = self.context.sites.insert_full(site.0, site).0 + 1;
        self.op().i32_const(number as i32).global_set(global as u32);
    }

    pub fn fail(&mut self, site: SiteId) {
        if let Some(caller) = self.current.caller {
            self.note_site(Global::Caller, caller);
        }
        self.note_site(Global::FaultSite, site);
        self.raise(self.context.checker.sites[site.0 as usize].trouble);
    }

    pub fn open_hinted_if(&mut self, is_likely: bool) {
        self.hints.push((self.code.len(), is_likely));
        self.open_if(None);
    }

    /// Stops the run if the top of the stack is not zero. `describe` may set the fault's value.
    pub fn fail_if(&mut self, site: SiteId, describe: impl FnOnce(&mut Self)) {
        self.open_hinted_if(false);
        describe(self);
        self.fail(site);
        self.end();
    }
}
