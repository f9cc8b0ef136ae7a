//! The PLC in a scene: `tasks:`, their source files, and the scans of a tick.

mod alone;
mod cache;
mod files;
mod state;

use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::{Diagnostic, Fault, StateHash};
use twinstep_st::{Program, Project, TaskSource};

pub use self::cache::ProgramCache;
pub(crate) use self::state::State;
use crate::load::{Ids, Loader};
use crate::scene::{Micros, Millis};
use crate::yaml::Spanned;

/// Programs that run together at a fixed period.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Task")]
pub(crate) struct TaskSpec {
    /// What `physics.task` and messages call it.
    name: Spanned<String>,
    /// Tasks are periodic.
    #[serde(rename = "type")]
    #[expect(dead_code, reason = "there is one type")]
    kind: Option<TaskKind>,
    /// The period in milliseconds. Default: what a CONFIGURATION says, else 10.
    scan_time_ms: Option<Millis>,
    /// The period in microseconds.
    scan_time_us: Option<Spanned<Micros>>,
    /// Of the tasks due in a tick, the lowest number runs first.
    priority: Option<i32>,
    /// The work that one scan may do, as the milliseconds that it would take a PLC.
    watchdog_ms: Option<Millis>,
    /// Source files, TwinCAT projects or folders. Their PROGRAMs run in this order.
    programs: Vec<Spanned<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum TaskKind {
    Periodic,
}

pub(crate) struct Model {
    pub project: Project,
    /// Whether there is any code to run: programs, or the conditions of tests.
    has_code: bool,
    coverage: bool,
    /// Stands for all that has gone into the project.
    key: StateHash,
    cache: ProgramCache,
    /// Compiled when the first simulation starts, which spares `check` the time.
    program: OnceLock<cache::Compiled>,
}

pub(crate) fn build(specs: &[Spanned<TaskSpec>], options: &crate::Options, loader: &mut Loader) -> Model {
    let mut names = Ids::new("task");
    let tasks: Vec<TaskSource> = specs
        .iter()
        .map(|spec| {
            names.declare(&spec.name, (), loader);
            task_source(spec, loader)
        })
        .collect();
    let project = Project::check(&loader.sources, &tasks, &mut loader.problems);
    let describe = |task: &TaskSource| {
        let files: Vec<_> = task
            .files
            .iter()
            .map(|&file| (file.0, loader.sources.name(file), loader.sources.text(file)))
            .collect();
        StateHash::of(&(&task.name, task.span.start, task.period, task.priority, task.watchdog, files)).0
    };
    let key = StateHash::of(&(options.coverage, tasks.iter().map(describe).collect::<Vec<_>>()));
    let (coverage, cache) = (options.coverage, options.programs.clone());
    Model { project, has_code: !tasks.is_empty(), coverage, key, cache, program: OnceLock::new() }
}

fn task_source(spec: &Spanned<TaskSpec>, loader: &mut Loader) -> TaskSource {
    if let (Some(_), Some(micros)) = (spec.scan_time_ms, spec.scan_time_us) {
        let problem = Diagnostic::error("a task has both `scan_time_ms` and `scan_time_us`").at(micros.span);
        loader.report(problem.help("remove one"));
    }
    TaskSource {
        name: spec.name.value.clone(),
        span: spec.name.span,
        period: spec.scan_time_ms.map(|period| period.0).or(spec.scan_time_us.map(|period| period.0)),
        priority: spec.priority,
        watchdog: spec.watchdog_ms.map(|limit| limit.0),
        files: spec.programs.iter().flat_map(|name| files::sources(name, loader)).collect(),
    }
}

impl Model {
    /// Notes that `code`, such as a test's condition, has been added to the project.
    pub fn note_added(&mut self, code: &impl serde::Serialize) {
        self.has_code = true;
        self.key = StateHash::of(&(self.key.0, code));
    }

    fn program(&self) -> Result<&Program, Fault> {
        let compile = || self.project.compile(twinstep_st::Options { coverage: self.coverage });
        self.program
            .get_or_init(|| self.cache.entry(self.key))
            .get_or_init(compile)
            .as_ref()
            .map_err(|problem| Fault::new(&problem.message).at(problem.span))
    }
}

#[inline]
pub(crate) fn scan_due_tasks(model: &crate::Model, state: &mut crate::state::State) -> Result<(), Fault> {
    for (index, task) in model.plc.project.tasks().iter().enumerate() {
        if task.period == model.tick || state.clock.is_multiple_of(task.period) {
            state.plc.running_mut().scan(index, state.clock)?;
            state.reassert_forces(model);
        }
    }
    Ok(())
}
