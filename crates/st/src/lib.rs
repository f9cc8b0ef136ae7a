//! Structured Text: syntax, checking, code generation and the scan.
#![allow(unused_variables)]

use twinstep_base::{Diagnostic, Fault, FileId, Kind, Sources, Span, Time, Value};

/// A task as a scene declares it.
#[derive(Clone, Debug)]
pub struct TaskSource {
    pub name: String,
    pub span: Span,
    /// `None` for a bare source file: a CONFIGURATION decides, else 10 ms.
    pub period: Option<Time>,
    pub priority: Option<i32>,
    pub watchdog: Option<Time>,
    pub files: Vec<FileId>,
}

#[derive(Clone, Debug)]
pub struct Task {
    pub name: String,
    pub period: Time,
    pub priority: i32,
}

/// A scalar in the PLC's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Variable(u32);

impl Variable {
    pub fn kind(self) -> Kind {
        Kind::Int
    }

    pub fn is_constant(self) -> bool {
        false
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum LookupError {
    /// The first name is not the PLC's.
    Unknown,
    Invalid(String),
}

#[derive(Clone, Debug)]
pub struct Condition {
    operands: Vec<String>,
}

impl Condition {
    pub fn operands(&self) -> &[String] {
        &self.operands
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub coverage: bool,
}

/// How often a statement ran, or a branch was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Covered {
    pub span: Span,
    /// `None` for a statement; else which way the decision at `span` went.
    pub branch: Option<u32>,
    pub count: u64,
}

const NOT_READY: &str = "the Structured Text compiler is not built yet";

pub struct Project {
    tasks: Vec<Task>,
}

impl Project {
    pub fn check(sources: &Sources, tasks: &[TaskSource], problems: &mut Vec<Diagnostic>) -> Project {
        problems.extend(tasks.first().map(|task| Diagnostic::error(NOT_READY).at(task.span)));
        Project { tasks: vec![] }
    }

    /// In the order in which due tasks run.
    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    pub fn variable(&self, path: &str) -> Result<Variable, LookupError> {
        Err(LookupError::Unknown)
    }

    pub fn type_name(&self, variable: Variable) -> String {
        String::new()
    }

    pub fn variable_names(&self) -> impl Iterator<Item = String> {
        std::iter::empty()
    }

    pub fn written_at(&self, variable: Variable) -> Option<Span> {
        None
    }

    pub fn convert(&self, variable: Variable, value: &Value) -> Result<Value, String> {
        Err(NOT_READY.into())
    }

    pub fn add_condition(
        &mut self,
        sources: &Sources,
        span: Span,
        resolve: &mut dyn FnMut(&str, Span) -> Result<Kind, Diagnostic>,
    ) -> Result<Condition, Vec<Diagnostic>> {
        Err(vec![Diagnostic::error(NOT_READY).at(span)])
    }

    pub fn compile(&self, options: Options) -> Result<Program, Diagnostic> {
        Ok(Program {})
    }
}

#[derive(Clone)]
pub struct Program {}

pub struct Plc {}

impl Plc {
    pub fn new(program: &Program) -> Result<Plc, Fault> {
        Ok(Plc {})
    }

    pub fn scan(&mut self, task: usize, now: Time) -> Result<(), Fault> {
        Err(Fault::new(NOT_READY))
    }

    pub fn read(&self, variable: Variable) -> Value {
        Value::Int(0)
    }

    pub fn read_number(&self, variable: Variable) -> f64 {
        0.0
    }

    pub fn write(&mut self, variable: Variable, value: &Value) {}

    pub fn write_number(&mut self, variable: Variable, number: f64) {}

    pub fn holds(&mut self, condition: &Condition, inputs: &[f64], now: Time) -> Result<bool, Fault> {
        Err(Fault::new(NOT_READY))
    }

    pub fn memory(&self) -> &[u8] {
        &[]
    }

    pub fn restore(&mut self, memory: &[u8]) {}

    pub fn power_cycle(&mut self) {}

    pub fn coverage(&self) -> Vec<Covered> {
        vec![]
    }
}
