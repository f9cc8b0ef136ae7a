//! `drives:`, which move hinges and sliders and measure what that takes.

mod checks;
mod gauges;
mod inertia;
mod jumps;
mod mechanism;
mod running;
mod signals;
mod source;
mod spec;
mod track;
mod view;

use serde::{Deserialize, Serialize};
use twinstep_base::{Diagnostic, Fault, Span, Time};
use twinstep_mech::{BodyId, JointId};

pub(crate) use self::gauges::Gauges;
pub(crate) use self::jumps::Jump;
use self::mechanism::{Graph, Mechanism};
pub(crate) use self::signals::Probe;
use self::source::{Progress, Source, Step};
pub(crate) use self::spec::DriveSpec;
pub(crate) use self::view::draw;
use super::{Builder, Item, Joint, Model};
use crate::load::{Ids, Loader};
use crate::motion::Feedback;
use crate::signals::Slot;
use crate::sizing::Motor;
use crate::state;

const CRUSH_CHECK_STEPS: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Position,
    Speed,
    Effort,
}

pub(crate) struct Drive {
    pub id: String,
    pub span: Span,
    joint: JointId,
    pub joint_id: String,
    pub is_slider: bool,
    /// The joint's position at time 0, where the engine counts from.
    start: f64,
    mode: Mode,
    source: Source,
    max_effort: Option<f64>,
    pub may_stall: bool,
    pub motor: Option<Motor>,
    /// The effort and the speed that a URDF allows the joint, or infinity.
    pub rating: [f64; 2],
    /// Drives with the same number move one mechanism.
    pub mechanism: usize,
    carried: Vec<BodyId>,
}

impl Drive {
    #[inline]
    fn is_imposed(&self) -> bool {
        self.max_effort.is_none() && self.mode != Mode::Effort
    }

    fn length_unit(&self) -> &'static str {
        if self.is_slider { "m" } else { "rad" }
    }
}

pub(crate) struct Drives {
    pub list: Vec<Drive>,
    ids: Ids<u32>,
    mechanisms: Vec<Mechanism>,
    /// Each joint of a driven mechanism: its name, its id and its mechanism.
    pub bearings: Vec<(String, JointId, usize)>,
    /// How long after its start a jump may still be found.
    pub jump_delay: Time,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct DriveState {
    progress: Progress,
    running: running::Running,
    /// The lowest effort since the motion was last checked.
    calm_effort: f64,
    last_jump: Option<Jump>,
    first_step: Option<Jump>,
    crush: Option<checks::Crush>,
}

impl Drives {
    pub fn new(specs: &[DriveSpec], builder: &Builder, loader: &mut Loader) -> Drives {
        let (mut list, mut ids): (Vec<Drive>, _) = (vec![], Ids::new("drive"));
        let mut driver = vec![None; builder.joints.len()];
        for spec in specs {
            ids.declare(&spec.id, list.len() as u32, loader);
            let Some(drive) = spec.build(builder, loader) else { continue };
            if let Some(first) = driver[drive.joint.index()].replace(drive.span) {
                let problem =
                    Diagnostic::error(format!("`{}` has two drives", drive.joint_id)).at(drive.span);
                loader.report(problem.help("remove one").related(first, "the first"));
            }
            if matches!(builder.ids.get(&drive.id), Some(Item::Joint(joint)) if *joint != drive.joint) {
                let problem = Diagnostic::error(format!("duplicate id `{}`", drive.id)).at(drive.span);
                loader.report(problem.help("another joint has it: give this drive its own"));
            }
            list.push(drive);
        }
        Drives { list, ids, mechanisms: vec![], bearings: vec![], jump_delay: Time::ZERO }
    }

    /// Finds what each drive moves, once the engine's model is built.
    pub fn survey(&mut self, engine: &twinstep_mech::Model, joints: &[Joint], loader: &mut Loader) {
        let graph = Graph::new(engine);
        let mut mechanism_of = vec![None; joints.len()];
        for (index, drive) in self.list.iter_mut().enumerate() {
            if mechanism_of[drive.joint.index()].is_none() {
                let mechanism = graph.mechanism_of(drive.joint);
                mechanism
                    .joints()
                    .chain([drive.joint])
                    .for_each(|joint| mechanism_of[joint.index()] = Some(self.mechanisms.len()));
                self.mechanisms.push(mechanism);
            }
            drive.mechanism = mechanism_of[drive.joint.index()].unwrap_or_default();
            self.mechanisms[drive.mechanism].drives.push(index);
            drive.carried = graph.carried_by(drive.joint);
        }
        for ((id, joint), mechanism) in (0..).map(JointId).zip(joints).zip(mechanism_of) {
            let name = joint.id.as_ref().map_or_else(
                || format!("the joint on line {}", loader.sources.locate(joint.span).line),
                |id| id.value.clone(),
            );
            self.bearings.extend(mechanism.map(|mechanism| (name, id, mechanism)));
        }
        self.check_freedom(engine, loader);
    }

    pub fn start(&self, engine: &twinstep_mech::State) -> Vec<DriveState> {
        let progress = |drive: &Drive| Progress::new(drive, engine.joint(drive.joint).velocity);
        let state = |drive| DriveState {
            progress: progress(drive),
            running: Default::default(),
            calm_effort: 0.0,
            last_jump: None,
            first_step: None,
            crush: None,
        };
        self.list.iter().map(state).collect()
    }

    fn of_mechanism(&self, mechanism: usize) -> impl Iterator<Item = &Drive> {
        self.mechanisms[mechanism].drives.iter().map(|&drive| &self.list[drive])
    }

    /// Each axis that a drive follows, and the position that it starts at.
    pub fn axes(&self) -> impl Iterator<Item = (usize, f64)> {
        self.list.iter().filter_map(|drive| match drive.source {
            Source::Axis { index, unit, .. } => Some((index, drive.start / unit)),
            _ => None,
        })
    }

    #[cold]
    fn note_jump(&self, index: usize, mut jump: Jump, step: Time, states: &mut [DriveState]) {
        let (mechanism, own) = (self.list[index].mechanism, &mut states[index]);
        if self.mechanisms[mechanism].has_loop() {
            // The rest of a loop takes a few steps to catch up.
            jump.to += step * 3;
        }
        // A signal's jump is seen twice.
        if let Some(last) = own.last_jump.filter(|last| last.to > jump.from && last.is_step == jump.is_step) {
            jump = Jump { from: last.from, to: last.to.max(jump.to), ..jump };
        }
        (own.last_jump, own.first_step) = (Some(jump), own.first_step.or(jump.is_step.then_some(jump)));
        self.mechanisms[mechanism]
            .drives
            .iter()
            .for_each(|&jolted| states[jolted].running.skip_jump(jump.to));
    }

    pub fn warnings(&self, model: &Model, states: &[DriveState]) -> Vec<String> {
        let (mut warnings, mut crushed) = (vec![], indexmap::IndexSet::new());
        for (drive, state) in self.list.iter().zip(states) {
            warnings.extend(state.first_step.map(|step| match step.from {
                Time::ZERO => format!(
                    "{}: start the motion where the joint is, or a robot where the motion is with `start:`",
                    step.describe(drive)
                ),
                _ => format!("{}; {}", step.describe(drive), Jump::STEP_HELP),
            }));
            warnings.extend(state.crush.filter(|crush| crushed.insert(crush.bodies)).map(|crush| {
                let [a, b] = crush.bodies.map(|body| model.name_of(body));
                format!(
                    "at {} s `{}` drives {a} into {b}. Its motion is imposed, so its effort there means nothing: \
                     keep them clear, or give it a `max_effort`",
                    crush.time.seconds(),
                    drive.id
                )
            }));
        }
        warnings
    }
}

/// Finds each drive's axis, or the task that writes its signal, once all signals are known.
pub(crate) fn connect(model: &mut crate::Model, loader: &mut Loader) {
    let step = model.mechanics.step.unwrap_or(model.tick);
    let (mut list, mut bound) = (std::mem::take(&mut model.mechanics.drives.list), indexmap::IndexMap::new());
    let origins = model.links.origins(model);
    for drive in &mut list {
        match &mut drive.source {
            Source::Sampled(sampled) => {
                let slot = model.wiring.resolved(sampled.port).map(|signal| signal.slot);
                let origin = slot.map(|slot| origins.get(&slot).copied().unwrap_or(slot));
                let scan = origin.and_then(|slot| scan_of(model.project(), slot));
                sampled.is_from_task = scan.is_some();
                sampled.period = scan.filter(|scan| scan.is_multiple_of(step)).unwrap_or(step);
                model.mechanics.drives.jump_delay = model.mechanics.drives.jump_delay.max(sampled.period * 2);
            }
            Source::Axis { name, index, .. } => {
                match model.motion.names().position(|known| known.eq_ignore_ascii_case(name)) {
                    Some(found) => {
                        *index = found;
                        if let Some(first) = bound.insert(found, name.span) {
                            let problem =
                                Diagnostic::error(format!("the axis `{name}` has two drives")).at(name.span);
                            loader.report(
                                problem
                                    .help("give this one its own, and couple them with MC_GearIn")
                                    .related(first, "the first"),
                            );
                        }
                    }
                    None => {
                        let problem = Diagnostic::error(format!("no AXIS_REF named `{name}`")).at(name.span);
                        loader.report(
                            problem
                                .help("declare it in a program or under VAR_GLOBAL")
                                .suggest(name, model.motion.names()),
                        );
                    }
                }
            }
            Source::Track(track, turn) => *turn = track.turn(step.seconds()),
            Source::Effort(_) => {}
        }
    }
    model.mechanics.drives.list = list;
}

/// The period at which a variable changes. Of several tasks that use it, the slowest is taken to write it.
fn scan_of(project: &twinstep_st::Project, slot: Slot) -> Option<Time> {
    let Slot::Plc(variable) = slot else { return None };
    project.tasks_using(variable).into_iter().map(|task| project.tasks()[task].period).max()
}

/// Before a step: tells each joint what to do in it.
#[inline]
pub(super) fn command(model: &crate::Model, state: &mut state::State) -> Result<(), Fault> {
    let own = &model.mechanics;
    if own.drives.list.is_empty() {
        return Ok(());
    }
    // They read the rest of the State while they change.
    let mut states = std::mem::take(&mut state.mechanics.drives);
    let step = Step::new(model, state);
    let outcome = own.drives.list.iter().enumerate().try_for_each(|(index, drive)| {
        let (target, jump) = states[index].progress.advance(drive, model, state, &step)?;
        if drive.is_imposed() {
            drive.check_limits(own, states[index].progress.set.position)?;
            jump.into_iter().for_each(|jump| own.drives.note_jump(index, jump, step.length, &mut states));
        }
        let command = twinstep_mech::Drive { target, max_effort: drive.max_effort };
        state.mechanics.engine.set_drive(&own.engine, drive.joint, command);
        Ok(())
    });
    state.mechanics.drives = states;
    outcome
}

/// After a step: tells the axes how their drives did, and looks into an imposed effort that climbs.
#[inline]
pub(super) fn review(model: &crate::Model, state: &mut state::State) -> Result<(), Fault> {
    let (own, engine) = (&model.mechanics, &state.mechanics.engine);
    let looks_for_crush = engine.counts.steps.is_multiple_of(CRUSH_CHECK_STEPS) && !engine.is_all_apart();
    for (drive, now) in own.drives.list.iter().zip(&mut state.mechanics.drives) {
        let joint = engine.joint(drive.joint);
        if let Source::Axis { index, unit, max_lag, .. } = drive.source {
            let position = joint.position + drive.start;
            let lags_too_far = !drive.is_imposed() && (now.progress.set.position - position).abs() > max_lag;
            let feedback = Feedback {
                position: position / unit,
                velocity: joint.velocity / unit,
                is_stalled: joint.is_stalled,
                lags_too_far,
            };
            state.motion.feed_back(index, feedback);
        }
        let effort = joint.effort.abs();
        now.running.add(effort, state.clock, own.drives.jump_delay);
        if drive.is_imposed() && effort > 1.5 * now.calm_effort + 1e-6 {
            now.calm_effort = effort;
            own.drives.check_motion(drive, own, engine)?;
        }
        if looks_for_crush && drive.is_imposed() && now.crush.is_none() {
            now.crush = checks::find_crush(drive, &own.engine, engine, state.clock);
        }
        // What overlaps from the start was built so, and has had its warning.
        let first_check = own.step.unwrap_or_default() * CRUSH_CHECK_STEPS;
        if now.crush.is_some_and(|crush| crush.time >= first_check) {
            checks::check_passage(drive, own, engine)?;
        }
        now.calm_effort = now.calm_effort.min(effort);
    }
    Ok(())
}
