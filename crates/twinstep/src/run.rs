//! `twinstep run`.

use std::path::PathBuf;
use std::sync::Arc;

use twinstep_sim::recording::Tape;
use twinstep_sim::trace::{self, Column, Ending, Recorder, TraceWriter};
use twinstep_sim::{Diagnostic, Model, Simulation, Stopped, Time, has_extension};

use crate::console::Console;
use crate::scene_args::SceneArgs;
use crate::summary::Summary;
use crate::terminal::{self, cannot_write, refuse};
use crate::{Exit, progress};

/// A slip such as `--every 1ns` would otherwise fill the disk.
const MAX_ROWS: u64 = 1_000_000_000;
/// A day.
const CONSOLE_RUN: Time = Time::from_millis(86_400_000);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// Simulated time [default: the scene's `for:`, a netlist's .tran, else 10s]
    #[arg(long = "for", value_name = "TIME")]
    duration: Option<Time>,
    /// A signal to record; `*` matches any text (repeats) [default with --out: what the scene wires]
    #[arg(long, value_name = "SIGNAL")]
    watch: Vec<String>,
    /// Sample period [default: every tick]
    #[arg(long, value_name = "TIME", value_parser = period)]
    every: Option<Time>,
    /// Write the trace, by extension: .csv, .vcd, .parquet, .svg (plots) or .html (a replay) (repeats)
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// Write all that `replay` and `diff` need
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    /// Run in real time until Ctrl-C or --for, with a board's serial console on standard input and output
    #[arg(long, value_name = "BOARD", num_args = 0..=1, require_equals = true, conflicts_with = "json")]
    console: Option<Option<String>>,
}

fn period(text: &str) -> Result<Time, String> {
    text.parse()
        .and_then(|time| if time == Time::ZERO { Err("use a time above 0".to_owned()) } else { Ok(time) })
}

pub fn run(args: &Args) -> Result<(), Exit> {
    let model = args.scene.load()?;
    let columns = columns(args, &model)?;
    let attached =
        args.console.as_ref().map(|name| model.board(name.as_deref())).transpose().map_err(refuse)?;
    let usual_end = if attached.is_some() { CONSOLE_RUN } else { model.duration() };
    let (end, every) = (args.duration.unwrap_or(usual_end), args.every.unwrap_or(model.sample_period()));
    if !args.out.is_empty() && end.div_floor(every) > MAX_ROWS {
        let problem = Diagnostic::error(format!(
            "a sample every {every} for {end} passes the limit of {MAX_ROWS} rows"
        ));
        return Err(refuse(problem.help("choose a longer --every")));
    }
    progress::catch_interrupt();
    let recorder = Recorder::new(&columns, every, writers(args, &model, &columns)?);
    let mut simulation = Simulation::new(model.clone()).map_err(|stopped| faulted(&stopped, &model))?;
    if let Some(path) = &args.record {
        Tape::create(path)
            .and_then(|tape| simulation.record(tape))
            .map_err(|error| cannot_write(path, &error))?;
    }
    let recorded = if let Some(mut console) = attached.map(Console::attach) {
        let recorded = recorder.run(&mut simulation, end, |simulation| {
            console.exchange(simulation);
            !progress::is_interrupted()
        });
        console.show(&simulation);
        recorded
    } else {
        progress::with_bar(end, |progress| {
            recorder.run(&mut simulation, end, |simulation| {
                progress.set(simulation.time());
                !progress::is_interrupted()
            })
        })
    };
    simulation.keep_files().map_err(|(path, error)| cannot_write(&path, &error))?;
    let (ending, wall) =
        recorded.map_err(|error| refuse(Diagnostic::error(format!("cannot write the trace: {error}"))))?;

    if let Some(path) = &args.record {
        let finished = simulation.stop_recording().and_then(|tape| tape.map_or(Ok(()), Tape::finish));
        finished.map_err(|error| cannot_write(path, &error))?;
    }
    let watched = if args.watch.is_empty() { &[] } else { columns.as_slice() };
    let report = simulation.report();
    let summary = Summary {
        simulation: &simulation,
        report: &report,
        time: simulation.time().min(end),
        ending: &ending,
        wall,
        watched,
        attached,
    };
    if args.json { summary.print_json() } else { summary.print(&args.out) }?;
    terminal::warn(report.warnings);
    match ending {
        Ending::Complete => Ok(()),
        Ending::Interrupted => Err(Exit::Interrupted),
        Ending::Faulted(stopped) => Err(faulted(&stopped, &model)),
    }
}

pub fn faulted(stopped: &Stopped, model: &Model) -> Exit {
    terminal::report([&stopped.diagnostic()], model.sources());
    Exit::Faulted
}

fn columns(args: &Args, model: &Model) -> Result<Vec<Column>, Exit> {
    let mut patterns: Vec<&str> = args.watch.iter().map(String::as_str).collect();
    if patterns.is_empty() && !args.out.is_empty() {
        patterns = model.wired_names().collect();
        if patterns.is_empty() {
            patterns.push("*");
        }
    }
    let (mut columns, mut problems) = (vec![], vec![]);
    for pattern in patterns {
        model
            .signals_matching(pattern)
            .map_or_else(|problem| problems.push(problem), |found| columns.extend(found));
    }
    terminal::report(&problems, model.sources());
    let mut seen = std::collections::BTreeSet::new();
    columns.retain(|(name, _)| seen.insert(name.clone()));
    if problems.is_empty() { Ok(columns) } else { Err(Exit::BadInput) }
}

fn writers(args: &Args, model: &Arc<Model>, columns: &[Column]) -> Result<Vec<Box<dyn TraceWriter>>, Exit> {
    let writer = |path: &PathBuf| match has_extension(path, &["html"]) {
        true => twinstep_server::replay::writer(
            path,
            model.clone(),
            if args.watch.is_empty() { &[] } else { columns },
        ),
        false => trace::writer(path, columns),
    };
    args.out.iter().map(|path| writer(path).map_err(|error| cannot_write(path, &error))).collect()
}
