//! A running controller.

use twinstep_base::{Fault, Time, Value};
use wasmtime::{Instance, Memory, Store, Trap, TypedFunc};

use super::{Covered, Program, faults, hosts};
use crate::codegen::Global;
use crate::{Condition, Variable, ir};

pub struct Plc {
    program: Program,
    store: Store<hosts::Data>,
    instance: Instance,
    memory: Memory,
    /// Each is looked up when first run, since one test runs few of a scene's conditions.
    entries: Vec<Option<TypedFunc<u64, u32>>>,
    repeater: Option<TypedFunc<(u64, u64, u64), ()>>,
}

fn nanoseconds(time: Time) -> u64 {
    time.picos() / 1_000
}

#[cold]
fn look_up(instance: Instance, store: &mut Store<hosts::Data>, entry: usize) -> TypedFunc<u64, u32> {
    instance.get_typed_func(store, &entry.to_string()).expect("every module exports its entries")
}

impl Plc {
    /// A PLC whose variables have their first values.
    pub fn new(program: &Program) -> Result<Plc, Fault> {
        let mut plc = Plc::instantiate(program)
            .map_err(|error| Fault::new(format!("the PLC cannot start: {error:#}")))?;
        plc.initialise()?;
        Ok(plc)
    }

    fn instantiate(program: &Program) -> wasmtime::Result<Plc> {
        let mut store = Store::new(program.0.module.module().engine(), hosts::Data::default());
        let instance = program.0.module.instantiate(&mut store)?;
        let memory = instance.get_memory(&mut store, "memory").expect("every module exports its memory");
        store.data_mut().memory = Some(memory);
        Ok(Plc {
            entries: vec![None; program.0.entries.len()],
            repeater: instance.get_typed_func(&mut store, &program.0.entries.len().to_string()).ok(),
            program: program.clone(),
            store,
            instance,
            memory,
        })
    }

    /// The variables hold zeros before this.
    fn initialise(&mut self) -> Result<(), Fault> {
        ir::paint(&self.program.0.patches, self.memory.data_mut(&mut self.store));
        if self.program.0.has_constructors {
            self.run(self.entries.len() - 1, Time::ZERO)?;
        }
        Ok(())
    }

    #[inline]
    fn run(&mut self, entry: usize, now: Time) -> Result<u32, Fault> {
        let function =
            self.entries[entry].get_or_insert_with(|| look_up(self.instance, &mut self.store, entry));
        function.call(&mut self.store, nanoseconds(now)).map_err(|error| self.fault(entry, &error))
    }

    fn global(&mut self, global: Global) -> i64 {
        let global = self.instance.get_global(&mut self.store, &global.export_name());
        let value = global.map(|global| global.get(&mut self.store));
        value.and_then(|value| value.i64().or(value.i32().map(i64::from))).unwrap_or(0)
    }

    #[cold]
    fn fault(&mut self, entry: usize, error: &wasmtime::Error) -> Fault {
        let [site, caller, value] =
            [Global::FaultSite, Global::Caller, Global::FaultValue].map(|global| self.global(global));
        let (entry, sites) = (&self.program.0.entries[entry], &self.program.0.sites);
        let [site, caller] = [site, caller].map(|number| sites.get((number as usize).checked_sub(1)?));
        let fault = match (error.downcast_ref(), site) {
            (Some(Trap::UnreachableCodeReached), Some(site)) => site.fault(value, caller, entry),
            (Some(Trap::StackOverflow), _) => Fault::new(faults::runaway("a POU")),
            (Some(Trap::MemoryOutOfBounds), _) => Fault::new("a pointer led outside the program's variables"),
            _ => Fault::new(format!("the program stopped: {error:#}")),
        };
        Fault { subject: entry.task.clone(), ..fault }
    }

    /// Runs one scan of a task, given by its index in [`crate::Project::tasks`].
    #[inline]
    pub fn scan(&mut self, task: usize, now: Time) -> Result<(), Fault> {
        self.run(task, now).map(drop)
    }

    /// Scans the project's only task at `first`, and once a period until `last`, for the price of one call into the
    /// code. A fault comes with the time of its scan.
    pub fn scan_through(&mut self, first: Time, last: Time, period: Time) -> Result<(), (Time, Fault)> {
        let repeater = self.repeater.as_ref().expect("the project has just one task");
        repeater.call(&mut self.store, (nanoseconds(first), nanoseconds(last), nanoseconds(period))).map_err(
            |error| (Time::from_picos(1_000 * self.global(Global::Now) as u64), self.fault(0, &error)),
        )
    }

    /// `inputs` are the values of the signals that the condition takes from outside the PLC.
    pub fn holds(&mut self, condition: &Condition, inputs: &[f64], now: Time) -> Result<bool, Fault> {
        let slots = self.memory.data_mut(&mut self.store)[condition.inputs as usize..].chunks_exact_mut(8);
        slots.zip(inputs).for_each(|(slot, input)| slot.copy_from_slice(&input.to_le_bytes()));
        Ok(self.run(condition.entry, now)? != 0)
    }

    pub fn read(&self, variable: Variable) -> Value {
        variable.read(self.memory.data(&self.store))
    }

    /// A BOOL is 0 or 1, and a TIME counts milliseconds.
    #[inline]
    pub fn read_number(&self, variable: Variable) -> f64 {
        variable.read_number(self.memory.data(&self.store))
    }

    pub fn write(&mut self, variable: Variable, value: &Value) {
        variable.write(self.memory.data_mut(&mut self.store), value);
    }

    /// An integer takes the nearest value that it can hold.
    #[inline]
    pub fn write_number(&mut self, variable: Variable, number: f64) {
        variable.write_number(self.memory.data_mut(&mut self.store), number);
    }

    /// The bytes that decide the future. Conditions and coverage leave no trace in them.
    pub fn memory(&self) -> &[u8] {
        &self.memory.data(&self.store)[..self.program.0.state_size]
    }

    fn state(&mut self) -> &mut [u8] {
        &mut self.memory.data_mut(&mut self.store)[..self.program.0.state_size]
    }

    /// Takes what [`Plc::memory`] gave for the same program.
    pub fn restore(&mut self, memory: &[u8]) {
        let state = self.state();
        let length = memory.len().min(state.len());
        state[..length].copy_from_slice(&memory[..length]);
    }

    /// Starts afresh, but for RETAIN and PERSISTENT variables.
    pub fn power_cycle(&mut self) {
        let (before, program) = (self.memory().to_vec(), self.program.clone());
        self.state().fill(0);
        self.initialise().expect("the same start succeeded before");
        let state = self.state();
        for (range, mask) in &program.0.retained {
            state[range.clone()]
                .iter_mut()
                .zip(&before[range.clone()])
                .for_each(|(fresh, old)| *fresh = *fresh & !mask | old & mask);
        }
    }

    /// Every statement and branch in the user's files. Empty unless the program was compiled for coverage.
    pub fn coverage(&self) -> Vec<Covered> {
        let (counts, _) = self.memory.data(&self.store)[self.program.0.first_counter..].as_chunks();
        let counters = self.program.0.counters.iter().zip(counts);
        counters
            .map(|(counter, &count)| Covered {
                span: counter.span,
                branch: counter.branch,
                count: u64::from_le_bytes(count),
            })
            .collect()
    }
}
