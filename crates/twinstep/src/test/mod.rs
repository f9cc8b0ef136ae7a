//! `twinstep test`.

mod coverage;
mod junit;
mod outcome;
mod report;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use twinstep_sim::trace::AtomicFile;
use twinstep_sim::{Diagnostic, LoadError, Model, Options};

use self::coverage::Coverage;
use self::outcome::Outcome;
use crate::Exit;
use crate::scene_args::{ParamArgs, refuse_scene};
use crate::terminal::{self, cannot_write, refuse, say};

#[derive(clap::Args)]
pub struct Args {
    /// Scenes, or folders to search for scenes with tests
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    params: ParamArgs,
    /// Run only the tests whose name holds this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a replay of each test, which opens offline, and an index.html
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// List the statements and branches of Structured Text that the tests reach
    #[arg(long)]
    coverage: bool,
    /// Write that coverage as an lcov file too
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
}

/// One test, and the model that its parameters give.
struct Case {
    model: Arc<Model>,
    index: usize,
}

pub fn test(args: &Args) -> Result<(), Exit> {
    let options = Options { coverage: args.coverage || args.lcov.is_some(), ..args.params.options() };
    let cases = load_all(args, &options)?;
    let outcomes = outcome::run_all(&cases)?;
    if let Some(path) = &args.junit {
        AtomicFile::replace(path, junit::render(&outcomes)).map_err(|error| cannot_write(path, &error))?;
    }
    if let Some(folder) = &args.report {
        report::write(folder, &cases, &outcomes)?;
    }
    if options.coverage {
        let coverage = Coverage::sum(outcomes.iter().map(|outcome| &outcome.coverage));
        coverage.print()?;
        if let Some(path) = &args.lcov {
            let text = coverage.to_lcov().expect("a String takes any text");
            AtomicFile::replace(path, text).map_err(|error| cannot_write(path, &error))?;
        }
    }
    let failed = outcomes.iter().filter_map(Outcome::exit).count();
    say!("\n{} passed, {failed} failed", outcomes.len() - failed)?;
    outcomes.iter().filter_map(Outcome::exit).max().map_or(Ok(()), Err)
}

/// Nothing runs unless everything loads.
fn load_all(args: &Args, options: &Options) -> Result<Vec<Case>, Exit> {
    let loaded: Vec<_> = scenes(&args.paths)?.par_iter().map(|path| load(path, args, options)).collect();
    let (mut cases, mut outcome) = (vec![], Ok(()));
    for scene in loaded {
        match scene {
            Ok((model, own)) => {
                terminal::report(model.warnings(), model.sources());
                cases.extend(own);
            }
            Err(error) => outcome = Err(refuse_scene(&error)),
        }
    }
    outcome?;
    if cases.is_empty() {
        let help = if args.filter.is_some() {
            "no name holds the text of --filter"
        } else {
            "add `tests:` to a scene"
        };
        return Err(refuse(Diagnostic::error("there are no tests to run").help(help)));
    }
    Ok(cases)
}

fn scenes(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Exit> {
    let mut scenes = vec![];
    for path in paths {
        let found =
            if path.is_dir() { twinstep_sim::scenes_with_tests(path) } else { Ok(vec![path.clone()]) };
        scenes.extend(found.map_err(|error| {
            refuse(Diagnostic::error(format!("cannot search `{}`: {error}", path.display())))
        })?);
    }
    let mut seen = std::collections::BTreeSet::new();
    scenes.retain(|path| seen.insert(path.clone()));
    Ok(scenes)
}

fn load(path: &Path, args: &Args, options: &Options) -> Result<(Arc<Model>, Vec<Case>), LoadError> {
    let model = Arc::new(Model::load(path, options)?);
    let filter = args.filter.as_deref().unwrap_or_default().to_lowercase();
    let chosen =
        (0..model.tests().len()).filter(|&index| model.tests()[index].name.to_lowercase().contains(&filter));
    let cases = chosen
        .map(|index| Ok(Case { model: model.for_test(index)?, index }))
        .collect::<Result<_, LoadError>>()?;
    Ok((model, cases))
}
