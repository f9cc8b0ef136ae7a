//! From files to a [`Model`], or to every problem with them.

mod files;
mod ids;
mod include;
mod loader;
mod stand_in;

use std::path::Path;

use twinstep_base::{Diagnostic, Sources, Span, Time};

pub(crate) use self::files::{Bundle, read_file, tidied};
pub use self::files::{extension, has_extension};
pub(crate) use self::ids::Ids;
pub(crate) use self::include::IncludeSpec;
pub(crate) use self::loader::Loader;
pub use self::stand_in::{is_scene_file, is_yaml};
use crate::scene::Scene;
use crate::signals::Assignment;
use crate::signals::{Domain, Wiring};
use crate::yaml::{self, Content, Node, Params, Spanned};
use crate::{Model, electronics, inputs, links, mechanics, motion, plc, process, testing};

const DEFAULT_TICK: Time = Time::from_millis(1);
const DEFAULT_DURATION: Time = Time::from_millis(10_000);
/// Periods with no common divisor above this would make a run crawl through empty ticks.
const SHORTEST_TICK: Time = Time::from_nanos(100);
const MAX_PARTS: usize = 100_000;
/// Each has a processor or a JavaScript heap.
const MAX_BOARDS: usize = 2_000;

/// What the caller decides about a scene.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Overrides of `params:`, as a name and a YAML value.
    pub params: Vec<(String, String)>,
    /// Count the statements and branches of Structured Text that run.
    pub coverage: bool,
    /// Clones of these options share what they have compiled.
    pub programs: plc::ProgramCache,
}

/// Why a scene did not load.
#[derive(Clone, Debug)]
pub struct LoadError {
    /// Errors and warnings, in the order of the files.
    pub problems: Vec<Diagnostic>,
    /// The texts that `problems` point into.
    pub sources: Sources,
    /// Every file that was asked for, found or not.
    pub files: Vec<std::path::PathBuf>,
}

impl From<Diagnostic> for LoadError {
    /// For a problem that points into no file.
    fn from(problem: Diagnostic) -> LoadError {
        LoadError { problems: vec![problem], sources: Sources::default(), files: vec![] }
    }
}

impl std::fmt::Display for LoadError {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let messages: Vec<_> =
            self.problems.iter().map(|problem| problem.render(&self.sources, false)).collect();
        f.write_str(&messages.join("\n\n"))
    }
}

impl std::error::Error for LoadError {}

impl Model {
    /// Loads a scene, or a single file that stands for one.
    pub fn load(path: impl AsRef<Path>, options: &Options) -> Result<Model, LoadError> {
        load(path.as_ref(), options, None, None)
    }
}

/// `test` is the number of a test and its `params`, from an earlier load with the same `options`. They override the
/// others, and that test alone is built. With `recorded`, the files come from there alone.
pub(crate) fn load(
    path: &Path,
    options: &Options,
    test: Option<(usize, &Node)>,
    recorded: Option<Bundle>,
) -> Result<Model, LoadError> {
    let mut loader = Loader {
        is_replay: recorded.is_some(),
        bundle: recorded.unwrap_or_default(),
        only_test: test.map(|(index, _)| index),
        ..Loader::default()
    };
    let overrides = overrides(options, &mut loader);
    let scene = stand_in::open(path, &mut loader).and_then(|file| {
        let mut root = yaml::parse(&loader.sources, file, &mut loader.problems)?;
        // The files so far are added in the same order on every load, so a test's spans hold here too.
        let own = test.map_or(&[][..], |(_, params)| params.entries());
        loader.params = Params::names(&root);
        let failed = Params::apply(&mut root, &[&overrides, own].concat(), &mut loader.problems);
        loader.reader.excuse(failed);
        include::expand(&mut root, path, &mut loader);
        loader.reader.read::<Scene>(&root, &mut loader.problems)
    });
    match scene {
        Some(scene) => build(scene, path, options, loader),
        None => Err(loader.into_error()),
    }
}

fn overrides(options: &Options, loader: &mut Loader) -> Vec<(Node, Node)> {
    let mut entry = |(name, value): &(String, String)| {
        let mut source = |text: &str| {
            let file = loader.sources.add(format!("--param {name}"), text);
            let span = loader.sources.whole(file);
            (file, Node { span, content: Content::Scalar { text: text.to_owned(), quoted: false } })
        };
        let ((_, key), (file, scalar)) = (source(name), source(value));
        let is_structured = value.starts_with(['[', '{', '"', '\'']);
        Some((
            key,
            if is_structured { yaml::parse(&loader.sources, file, &mut loader.problems)? } else { scalar },
        ))
    };
    options.params.iter().filter_map(&mut entry).collect()
}

fn build(mut scene: Scene, path: &Path, options: &Options, mut loader: Loader) -> Result<Model, LoadError> {
    if let Err(problem) = count_parts(&scene) {
        loader.report(problem);
        return Err(loader.into_error());
    }
    loader.seed = scene.seed.unwrap_or(1);
    loader.has_electronics = scene.circuit.is_some() || !scene.parts.is_empty();
    let plc = plc::build(&scene.tasks, options, &mut loader);
    loader.tasks = plc.project.tasks().iter().map(|task| (task.name.clone(), task.period)).collect();

    let mut mechanics = mechanics::Builder::new(physics(&mut scene, &mut loader), &mut loader);
    let set = assignments(&scene, &loader).into_iter().map(|assignment| assignment.name);
    let written: Vec<_> = scene.links.iter().map(|link| &link.to).chain(set).collect();
    let electronics =
        electronics::build(scene.circuit.as_ref(), &scene.parts, &written, &mut mechanics, &mut loader);
    let process = process::build(scene.process.as_ref(), &mechanics, &mut loader);
    let mechanics = mechanics.finish(&mut loader);

    let periods = loader.tasks.iter().map(|(_, period)| *period);
    let periods: Vec<Time> =
        periods.chain(mechanics.period()).chain(electronics.period()).chain(process.period()).collect();
    let mut model = Model {
        path: path.to_owned(),
        options: options.clone(),
        params: std::mem::take(&mut loader.params),
        tick: tick(&periods, scene.tasks.last().map(|task| task.span), &mut loader),
        duration: scene
            .duration
            .map(|duration| duration.0)
            .or(electronics.duration())
            .unwrap_or(DEFAULT_DURATION),
        motion: motion::Model::new(&plc.project),
        plc,
        mechanics,
        electronics,
        process,
        wiring: Wiring::default(),
        settable_names: Default::default(),
        links: links::Links::default(),
        inputs: vec![],
        tests: vec![],
        servers: Default::default(),
        sources: Sources::default(),
        source_paths: Default::default(),
        files: vec![],
        bundle: Bundle::new(),
        is_replay: loader.is_replay,
        warnings: vec![],
    };
    connect(&scene, &mut model, &mut loader);
    loader.finish(model)
}

fn count_parts(scene: &Scene) -> Result<(), Diagnostic> {
    let has_code = |part: &&Spanned<electronics::PartSpec>| {
        let kind = part.0.kind.to_lowercase();
        kind == "arduino-uno" || kind == "espruino" || is_yaml(Path::new(&kind))
    };
    let (extra, what) =
        match (scene.parts.get(MAX_PARTS), scene.parts.iter().filter(has_code).nth(MAX_BOARDS)) {
            (_, Some(extra)) => (extra, format!("{MAX_BOARDS} boards and parts of your own")),
            (Some(extra), _) => (extra, format!("{MAX_PARTS} parts")),
            _ => return Ok(()),
        };
    Err(Diagnostic::error(format!("the scene passes the limit of {what}")).at(extra.span))
}

/// What the inputs of the scene and of its tests set or force.
fn assignments<'a>(scene: &'a Scene, loader: &Loader) -> Vec<Assignment<'a>> {
    let of_tests =
        scene.tests.iter().enumerate().map(|(index, test)| (&test.inputs, loader.builds_test(index)));
    let of = |(inputs, is_built): (&'a Vec<Spanned<inputs::InputSpec>>, bool)| {
        inputs.iter().flat_map(|input| input.assignments()).map(move |(name, value)| Assignment {
            name,
            value,
            is_built,
        })
    };
    std::iter::once((&scene.inputs, true)).chain(of_tests).flat_map(of).collect()
}

/// Resolves every name of a signal, now that all of them exist.
fn connect(scene: &Scene, model: &mut Model, loader: &mut Loader) {
    let ends = links::request(&scene.links, loader);
    scene.modbus.iter().for_each(|spec| spec.request(loader));
    model.wiring = std::mem::take(&mut loader.requests).resolve(model, &assignments(scene, loader), loader);
    model.links = links::build(&scene.links, &ends, model, loader);
    mechanics::connect_drives(model, loader);
    model.inputs = inputs::build(&scene.inputs, model, loader);
    model.tests = testing::build(&scene.tests, model, loader);
    model.servers.modbus = scene.modbus.as_ref().map(|spec| spec.build(spec.span, model, loader));
    model.servers.opcua = scene.opcua.as_ref().map(|spec| spec.build(model, loader));
    model.wiring.report_unused(model, loader);
}

fn physics(scene: &mut Scene, loader: &mut Loader) -> Option<Spanned<mechanics::Spec>> {
    let Some(mut twin) = scene.physics_twin.take() else { return scene.physics.take() };
    if let Some(physics) = &scene.physics {
        let problem =
            Diagnostic::error("`physics` and `physics_twin` are the same key").at(start_of(twin.span));
        loader.report(problem.help("merge the two").related(physics.span, "`physics` starts here"));
    }
    if twin.enabled.is_none() {
        let problem =
            Diagnostic::warning("physics is off: under `physics_twin` it runs only with `enabled: true`");
        loader.report(
            problem.at(start_of(twin.span)).help("add `enabled: true`, or rename the key to `physics`"),
        );
        twin.value.enabled = Some(false);
    }
    Some(twin)
}

fn start_of(span: Span) -> Span {
    Span { end: span.start, ..span }
}

fn tick(periods: &[Time], at: Option<Span>, loader: &mut Loader) -> Time {
    let tick = periods.iter().copied().reduce(Time::gcd).unwrap_or(DEFAULT_TICK);
    if tick < SHORTEST_TICK {
        let periods: Vec<_> = periods.iter().map(Time::to_string).collect();
        let problem =
            Diagnostic::error(format!("the periods {} share a tick of only {tick}", periods.join(", ")));
        loader.report(problem.at(at).help(format!("make them multiples of {SHORTEST_TICK} or more")));
    }
    tick.max(SHORTEST_TICK)
}
