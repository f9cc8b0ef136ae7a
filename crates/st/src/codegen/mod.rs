//! From the checked program to a WebAssembly module.

mod bounds;
mod branches;
mod calls;
mod exceptions;
mod expressions;
mod flow;
mod function;
mod guards;
mod known;
mod loops;
mod memory;
mod plan;
mod statements;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use twinstep_base::Time;
use wasm_encoder::{
    BranchHints, CodeSection, ConstExpr, EntityType, ExportKind, ExportSection, FunctionSection,
    GlobalSection, GlobalType, ImportSection, MemorySection, MemoryType, TypeSection, ValType,
};

use self::function::Emitter;
use self::plan::Plan;
use crate::Options;
use crate::check::Checker;
use crate::ir::{Host, RoutineId, Scalar, SiteId};

const PAGE: u64 = 1 << 16;

/// An exported function. It takes the clock in nanoseconds, and gives the last routine's result or 0.
#[derive(Clone)]
pub struct Entry {
    pub routines: Vec<RoutineId>,
    pub watchdog: Time,
    pub task: Option<String>,
}

/// The module's globals. None of them outlives a scan.
#[derive(Clone, Copy)]
pub enum Global {
    /// The end of the stack, and so of the memory that a pointer may reach.
    StackTop,
    /// How many more statements the watchdog allows.
    Fuel,
    Now,
    Depth,
    /// The number of the site that stopped the run, from 1.
    FaultSite,
    FaultValue,
    /// The site of the user's last call into the library.
    Caller,
    /// The code of the last exception.
    Exception,
}

impl Global {
    const ALL: [Global; 8] = {
        use Global::*;
        [StackTop, Fuel, Now, Depth, FaultSite, FaultValue, Caller, Exception]
    };

    pub fn export_name(self) -> String {
        format!("global{}", self as u32)
    }
}

pub struct Module {
    pub bytes: Vec<u8>,
    /// What the module imports, in order.
    pub hosts: Vec<Host>,
    /// The sites that the code refers to, in the order of their numbers.
    pub sites: Vec<SiteId>,
    /// Where the coverage counters lie, if there are any.
    pub counters: Option<u32>,
    pub is_large: bool,
}

type Signature = (Vec<ValType>, Option<ValType>);

/// What all functions of a module share while they are generated.
struct Context<'a> {
    checker: &'a Checker,
    plan: Plan,
    counters: Option<u32>,
    /// The routines that have become functions. They follow the imports and the exports.
    functions: IndexSet<RoutineId, FxBuildHasher>,
    first_function: u32,
    sites: IndexMap<u32, SiteId, FxBuildHasher>,
    /// The bytes of the finished functions, and those that were generated in vain.
    size: usize,
    effort: usize,
}

fn value_type(scalar: Scalar) -> ValType {
    match scalar {
        Scalar::I64 | Scalar::U64 => ValType::I64,
        Scalar::F32 => ValType::F32,
        Scalar::F64 => ValType::F64,
        _ => ValType::I32,
    }
}

fn host_signature(host: Host) -> Signature {
    use ValType::{F64, I32, I64};
    let (parameters, result) = match host {
        Host::Math(_) => (&[F64][..], F64),
        Host::Power | Host::Atan2 => (&[F64, F64][..], F64),
        Host::Format => (&[I32, I32, I32, I64, F64][..], I32),
        Host::ParseInteger => (&[I32; 3][..], I64),
        Host::ParseReal => (&[I32; 3][..], F64),
    };
    (parameters.into(), Some(result))
}

/// Exports each entry by its index. If there is just one task, the next index is that of its repeater.
pub fn generate(checker: &Checker, entries: &[Entry], options: Options) -> Module {
    let plan = Plan::new(&checker.routines, entries.iter().flat_map(|entry| &entry.routines));
    let hosts: Vec<Host> = plan.hosts.iter().copied().collect();
    let counters = checker.memory.end().next_multiple_of(8);
    let end = u64::from(counters) + if options.coverage { 8 * checker.counters.len() as u64 } else { 0 };
    let repeats = entries.iter().filter(|entry| entry.task.is_some()).count() == 1;
    let exports = entries.len() + usize::from(repeats);
    let mut context = Context {
        checker,
        plan,
        counters: options.coverage.then_some(counters),
        functions: IndexSet::default(),
        first_function: (hosts.len() + exports) as u32,
        sites: IndexMap::default(),
        size: 0,
        effort: 0,
    };
    let mut functions: Vec<_> = entries.iter().map(|entry| Emitter::entry(&mut context, entry)).collect();
    functions.extend(repeats.then(|| Emitter::repeater(&mut context)));
    while let Some(&routine) = context.functions.get_index(functions.len() - exports) {
        functions.push(Emitter::routine(&mut context, routine));
    }
    Module {
        bytes: assemble(&hosts, functions, exports, end.div_ceil(PAGE) + 1),
        hosts,
        sites: context.sites.into_values().collect(),
        counters: context.counters,
        is_large: context.plan.is_large,
    }
}

fn assemble(hosts: &[Host], functions: Vec<function::Function>, exported: usize, pages: u64) -> Vec<u8> {
    let mut signatures = IndexSet::<Signature, FxBuildHasher>::default();
    let (mut imports, mut declared, mut exports) =
        (ImportSection::new(), FunctionSection::new(), ExportSection::new());
    let (mut code, mut hints) = (CodeSection::new(), BranchHints::new());
    for (index, &host) in hosts.iter().enumerate() {
        imports.import(
            "",
            &index.to_string(),
            EntityType::Function(signatures.insert_full(host_signature(host)).0 as u32),
        );
    }
    for (index, function) in functions.into_iter().enumerate() {
        let number = (hosts.len() + index) as u32;
        declared.function(signatures.insert_full(function.signature).0 as u32);
        code.function(&function.body);
        if !function.hints.is_empty() {
            hints.function_hints(number, function.hints);
        }
        if index < exported {
            exports.export(&index.to_string(), ExportKind::Func, number);
        }
    }
    let (mut types, mut memories, mut globals) =
        (TypeSection::new(), MemorySection::new(), GlobalSection::new());
    signatures.into_iter().for_each(|(parameters, result)| types.ty().function(parameters, result));
    memories.memory(MemoryType {
        minimum: pages,
        maximum: Some(pages),
        memory64: false,
        shared: false,
        page_size_log2: None,
    });
    exports.export("memory", ExportKind::Memory, 0);
    for global in Global::ALL {
        let (val_type, zero) = match global {
            Global::Fuel | Global::Now | Global::FaultValue => (ValType::I64, ConstExpr::i64_const(0)),
            _ => (ValType::I32, ConstExpr::i32_const(0)),
        };
        globals.global(GlobalType { val_type, mutable: true, shared: false }, &zero);
        if matches!(global, Global::FaultSite | Global::FaultValue | Global::Caller | Global::Now) {
            exports.export(&global.export_name(), ExportKind::Global, global as u32);
        }
    }
    let mut module = wasm_encoder::Module::new();
    module.section(&types).section(&imports).section(&declared).section(&memories).section(&globals);
    module.section(&exports).section(&hints).section(&code);
    module.finish()
}
