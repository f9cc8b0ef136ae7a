//! Which programs run, and when: the scene's tasks merged with those of any CONFIGURATION.

use twinstep_base::{FileId, Span, Time};

use super::declare::Declared;
use super::scope::{Entity, GLOBAL, Rank};
use super::{Checked, Checker, ScopeId, Type, TypeId, UnitId, VarId};
use crate::ir::{Routine, RoutineId};
use crate::syntax::ast::{Argument, Configuration, Expr, Ident, InstanceDecl, PouKind, TaskDecl};
use crate::syntax::{Text, in_library, parse_file};
use crate::{Task, TaskSource, limits};

const DEFAULT_PERIOD: Time = Time::from_millis(10);
/// How often a task whose interval is a variable looks whether it is due.
const POLLING_PERIOD: Time = Time::from_millis(1);

pub struct ScheduledTask {
    pub task: Task,
    pub watchdog: Time,
    pub routine: RoutineId,
}

/// A task while it is put together.
#[derive(Default)]
pub(super) struct Plan {
    pub name: String,
    pub span: Span,
    pub period: Option<Time>,
    pub priority: Option<i32>,
    watchdog: Option<Time>,
    /// `SINGLE`: the task runs when this rises, and by its period, if it has one, while this is FALSE.
    pub trigger: Option<(ScopeId, Expr)>,
    /// An `INTERVAL` that is a variable.
    pub interval: Option<(ScopeId, Expr)>,
    pub calls: Vec<ProgramCall>,
    /// The file of the CONFIGURATION that declares it.
    file: Option<FileId>,
}

pub(super) struct ProgramCall {
    pub instance: VarId,
    /// The block in the program that runs, if not the whole does.
    pub block: Option<VarId>,
    pub scope: ScopeId,
    pub arguments: Vec<Argument>,
}

impl Checker {
    /// Checks a whole project. `files` holds each file's text and its name without the extension.
    pub fn check_project(&mut self, files: &[(Text, &str)], tasks: &[TaskSource]) -> Vec<ScheduledTask> {
        let parsed: Vec<_> =
            files.iter().map(|(text, _)| parse_file(text, &mut self.names, &mut self.problems)).collect();
        self.declare_optional_libraries();
        let (first, mut declared) = (self.units.len(), Declared::default());
        for (file, (text, stem)) in parsed.into_iter().zip(files) {
            let stem = Ident { name: self.names.intern(stem), span: Span::new(text.file, 0..0) };
            self.declare_file(file, stem, &mut declared);
        }
        // A resource or a project may stand before the names in it.
        for (scope, configuration, _) in &declared.configurations {
            for name in &configuration.names {
                if self.find(*scope, name.name.key, |_| true).is_none() {
                    self.share(*scope, name.name, Rank::LastResort, Entity::Scope(*scope));
                }
            }
        }
        self.link_usings(&declared.usings);
        self.link_units(first);
        let (mut configured, mut placed) = (vec![], vec![]);
        for (scope, configuration, file) in &declared.configurations {
            self.within(*scope, |checker| {
                checker.configure(configuration, *file, &mut configured, &mut placed)
            });
        }
        for call in configured.iter().flat_map(|plan| &plan.calls).filter(|call| call.block.is_some()) {
            let program = self[call.instance].ty.get().map(|ty| self[ty]);
            if matches!(program, Some(Type::Record(program)) if self[program].instances.len() > 1) {
                let message = "a task for a block is not supported in a program that runs more than once";
                let _: Checked<()> = self.error(self[call.instance].name.span, message, "copy the program");
            }
        }
        self.validate(false);
        let plans = self.merge(tasks, configured, &placed);
        let scheduled = self.schedule(plans, &declared);
        self.declare_access_paths(&declared);
        self.drain();
        self.call_after_global_init();
        self.drain();
        self.write_instance_paths();
        scheduled
    }

    fn configure(
        &mut self,
        configuration: &Configuration,
        file: FileId,
        plans: &mut Vec<Plan>,
        placed: &mut Vec<UnitId>,
    ) {
        let first = plans.len();
        for task in &configuration.tasks {
            let plan = self.configured_task(task, file);
            plans.push(plan);
        }
        for declaration in &configuration.instances {
            let Ok(instance) = self.program_instance(declaration, placed) else { continue };
            let scope = self.body.scope;
            let whole =
                ProgramCall { instance, block: None, scope, arguments: declaration.arguments.clone() };
            let blocks = declaration.blocks.iter().filter_map(|&(name, task)| {
                let block = Some(self.block_with_task(instance, name).ok()?);
                Some((ProgramCall { instance, block, scope, arguments: vec![] }, Some(task)))
            });
            for (call, task) in std::iter::once((whole, declaration.task)).chain(blocks).collect::<Vec<_>>() {
                match task.map(|task| self.task_named(configuration, task)) {
                    Some(index) => index
                        .into_iter()
                        .zip([call])
                        .for_each(|(index, call)| plans[first + index].calls.push(call)),
                    None => plans.push(Plan { calls: vec![call], file: Some(file), ..Plan::default() }),
                }
            }
        }
    }

    /// Each resource may have a task of the same name: the nearest one before is meant.
    fn task_named(&mut self, configuration: &Configuration, task: Ident) -> Checked<usize> {
        let named =
            configuration.tasks.iter().enumerate().filter(|(_, known)| known.name.name.key == task.name.key);
        if let Some((index, _)) =
            named.min_by_key(|(_, known)| task.span.start.wrapping_sub(known.name.span.start))
        {
            return Ok(index);
        }
        let known = configuration.tasks.iter().map(|known| self.spell(known.name.name).into()).collect();
        self.unknown(task, "task", " in this configuration", known)
    }

    /// The block in `PROGRAM p : P(block WITH task)`.
    fn block_with_task(&mut self, instance: VarId, name: Ident) -> Checked<VarId> {
        let ty = self.variable_type(instance)?;
        let Type::Record(program) = self[ty] else { return Err(super::Reported) };
        let Some(Entity::Variable(block)) = self.find_member(program, name) else {
            return self.unknown(name, "block", &format!(" in `{}`", self.unit_name(program)), vec![]);
        };
        let offset = self.slot(block)?.offset;
        self.blocks_with_tasks.push((program, offset));
        Ok(block)
    }

    fn configured_task(&mut self, task: &TaskDecl, file: FileId) -> Plan {
        let mut plan = Plan {
            name: self.spell(task.name.name).into(),
            span: task.name.span,
            file: Some(file),
            ..Plan::default()
        };
        for setting in &task.settings {
            let _ = self.task_setting(setting, &mut plan);
        }
        plan
    }

    fn task_setting(&mut self, setting: &Argument, plan: &mut Plan) -> Checked<()> {
        let (Some(name), Some(value)) = (setting.name, &setting.value) else {
            return self.error(
                plan.span,
                "a task's settings have names and values",
                "write `(INTERVAL := T#10ms, PRIORITY := 1)`",
            );
        };
        match self.names.upper(name.name.key) {
            "PRIORITY" => {
                plan.priority = Some(self.constant_integer(value, None)?.clamp(0, i32::MAX.into()) as i32)
            }
            "SINGLE" => plan.trigger = Some((self.body.scope, value.clone())),
            "INTERVAL" => match self.value_as(value, TypeId::LTIME)?.as_integer() {
                Some(nanos) => plan.period = (nanos > 0).then(|| Time::from_nanos(nanos as u64)),
                None => plan.interval = Some((self.body.scope, value.clone())),
            },
            _ => {
                return self.unknown(
                    name,
                    "setting",
                    " of a task",
                    ["INTERVAL", "PRIORITY", "SINGLE"].map(String::from).into(),
                );
            }
        }
        Ok(())
    }

    /// The first instance of a program is the one that goes by the program's own name.
    fn program_instance(&mut self, declaration: &InstanceDecl, placed: &mut Vec<UnitId>) -> Checked<VarId> {
        let is_program = |checker: &Self, entity| matches!(entity, Entity::Unit(unit) if checker[unit].pou.kind == PouKind::Program);
        let Entity::Unit(program) = self.find_path(&declaration.program, "program", is_program)? else {
            return Err(super::Reported);
        };
        let is_named_alike = declaration.name.name.key == self[program].pou.name.name.key;
        let instance = if placed.contains(&program) && !is_named_alike {
            self.add_instance(program, declaration.name)
        } else {
            self[program].instances[0]
        };
        placed.push(program);
        self[instance].retain |= declaration.retain;
        if !is_named_alike {
            self[instance].name = declaration.name;
            self[instance].scope = self.body.scope;
            self.define(self.body.scope, declaration.name, Entity::Variable(instance));
        }
        Ok(instance)
    }

    fn merge(&mut self, tasks: &[TaskSource], configured: Vec<Plan>, placed: &[UnitId]) -> Vec<Plan> {
        let mut plans: Vec<Plan> = tasks
            .iter()
            .map(|task| Plan {
                name: task.name.clone(),
                span: task.span,
                period: task.period,
                priority: task.priority,
                watchdog: task.watchdog,
                ..Plan::default()
            })
            .collect();
        let lists = |task: &TaskSource, plan: &Plan| plan.file.is_some_and(|file| task.files.contains(&file));
        let own: Vec<Vec<(String, Option<Time>)>> = tasks
            .iter()
            .map(|task| {
                configured
                    .iter()
                    .filter(|plan| lists(task, plan) && !plan.name.is_empty())
                    .map(|plan| (plan.name.clone(), plan.period))
                    .collect()
            })
            .collect();
        for ((task, plan), own) in tasks.iter().zip(&mut plans).zip(&own) {
            let is_configured = configured.iter().any(|plan| lists(task, plan) && !plan.calls.is_empty());
            plan.calls = self.free_programs(task, is_configured, placed);
            if plan.calls.is_empty() && !is_configured && own.is_empty() {
                self.warn(task.span, "this task has no PROGRAM to run", "add a file that holds one");
            }
        }
        for mut plan in configured {
            let is_named = |task: &TaskSource| task.name.eq_ignore_ascii_case(&plan.name);
            let repeats = |(task, own): (&TaskSource, &Vec<(String, Option<Time>)>)| {
                let is_taken = own.iter().any(|(name, _)| task.name.eq_ignore_ascii_case(name));
                let is_alike = task.period.is_some()
                    && plan.trigger.is_none()
                    && plan.interval.is_none()
                    && (own.len() == 1 || task.period == plan.period);
                lists(task, &plan) && (plan.name.is_empty() || !is_taken && is_alike)
            };
            let Some(index) =
                tasks.iter().position(is_named).or_else(|| tasks.iter().zip(&own).position(repeats))
            else {
                plan.watchdog = tasks.iter().find(|task| lists(task, &plan)).and_then(|task| task.watchdog);
                plans.push(plan);
                continue;
            };
            let merged = &mut plans[index];
            if let Some((scene, declared)) =
                merged.period.zip(plan.period).filter(|(scene, declared)| scene != declared)
            {
                self.warn(
                    plan.span,
                    format!("this task runs every {scene} as the scene says, not every {declared}"),
                    "make the two agree",
                );
            }
            (merged.period, merged.priority) =
                (merged.period.or(plan.period), merged.priority.or(plan.priority));
            merged.trigger = plan.trigger.take().or(merged.trigger.take());
            merged.interval = plan.interval.take().or(merged.interval.take());
            merged.calls.append(&mut plan.calls);
        }
        // A bare file stands for a task only if its CONFIGURATION leaves something to that task.
        let has_work = plans.iter().any(|plan| !plan.calls.is_empty());
        plans.retain(|plan| !has_work || !plan.calls.is_empty() || plan.period.is_some());
        plans
    }

    /// The programs in a task's files that neither a CONFIGURATION nor other code runs.
    fn free_programs(
        &mut self,
        task: &TaskSource,
        is_configured: bool,
        placed: &[UnitId],
    ) -> Vec<ProgramCall> {
        let mut programs: Vec<(usize, UnitId)> = self
            .unit_ids()
            .filter_map(|unit| {
                let (pou, span) = (&self[unit].pou, self[unit].pou.name.span);
                let is_free = pou.kind == PouKind::Program
                    && !self[unit].is_called
                    && !placed.contains(&unit)
                    && !in_library(span);
                Some((is_free.then(|| task.files.iter().position(|&file| file == span.file))??, unit))
            })
            .collect();
        programs.sort_by_key(|&(position, _)| position);
        for (_, program) in programs.extract_if(.., |_| is_configured) {
            self.warn(
                self[program].pou.name.span,
                "this program never runs",
                "give it to a task in the configuration, or call it",
            );
        }
        programs
            .into_iter()
            .map(|(_, program)| ProgramCall {
                instance: self[program].instances[0],
                block: None,
                scope: GLOBAL,
                arguments: vec![],
            })
            .collect()
    }

    fn schedule(&mut self, mut plans: Vec<Plan>, declared: &Declared) -> Vec<ScheduledTask> {
        plans.sort_by_key(|plan| (plan.priority.is_none(), plan.priority));
        let shortest = plans.iter().filter_map(|plan| plan.period).min().unwrap_or(DEFAULT_PERIOD);
        let lowest = plans.iter().filter_map(|plan| plan.priority).max().unwrap_or(0);
        let settings = || {
            declared.configurations.iter().flat_map(|(_, configuration, _)| {
                configuration.settings.iter().map(move |setting| (configuration, setting))
            })
        };
        for (configuration, (path, declaration)) in settings() {
            let (steps, routine) = self.within(GLOBAL, |checker| {
                let target = checker.configured_variable(configuration, path, declaration)?;
                declaration.init.as_ref().map_or(Ok(vec![]), |init| checker.initialising_steps(target, init))
            });
            let constructor = self.add_routine(Routine { body: steps.unwrap_or_default(), ..routine });
            self.constructors.push(constructor);
        }
        let scheduled = plans.into_iter().enumerate().map(|(index, plan)| {
            let period = plan.period.unwrap_or(match (&plan.interval, &plan.trigger) {
                (Some(_), _) => POLLING_PERIOD,
                (_, Some(_)) => shortest,
                _ => DEFAULT_PERIOD,
            });
            let task = Task { name: plan.name.clone(), period, priority: plan.priority.unwrap_or(lowest) };
            let (body, routine) = self.within(GLOBAL, |checker| {
                let (mut body, mut afterwards) = (vec![], vec![]);
                for (configuration, (path, declaration)) in settings() {
                    let _ = checker.exchange(configuration, path, declaration, &mut body, &mut afterwards);
                }
                let _ = checker.task_body(&plan, index, &task, &mut body);
                [body, afterwards].concat()
            });
            ScheduledTask {
                task,
                watchdog: plan.watchdog.unwrap_or(limits::DEFAULT_WATCHDOG),
                routine: self.add_routine(Routine { body, ..routine }),
            }
        });
        scheduled.collect()
    }
}
