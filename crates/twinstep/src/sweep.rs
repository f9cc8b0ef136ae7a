//! `twinstep sweep` and `twinstep merge`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use twinstep_sim::sweep::{Plan, Sweep, Table, failure_map};
use twinstep_sim::trace::AtomicFile;
use twinstep_sim::{Diagnostic, Time, has_extension};

use crate::scene_args::{name_and_value, refuse_scene};
use crate::terminal::{cannot_write, count, printable, refuse, say};
use crate::{Exit, progress};

const MAX_JOBS: usize = 1_024;

#[derive(clap::Args)]
pub struct SweepArgs {
    /// A scene with `params:`
    file: PathBuf,
    /// A parameter's values: 1,2,5 or 0..1:0.25 or uniform(1,2), normal(5,0.1), integers(1,99) (repeats)
    #[arg(long = "param", value_name = "NAME=VALUES", value_parser = name_and_value, required = true)]
    params: Vec<(String, String)>,
    /// Random draws at each point of the grid [default: 100]
    #[arg(long, value_name = "N")]
    draws: Option<usize>,
    /// Seeds the draws
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// A column: a signal's last value, or min, max, peak, mean, rms, rises or first_true(SIGNAL) (repeats)
    #[arg(long = "stat", visible_alias = "watch", value_name = "STATISTIC")]
    statistics: Vec<String>,
    /// Simulated time of each run [default: the scene's `for:`]
    #[arg(long = "for", value_name = "TIME")]
    duration: Option<Time>,
    /// Make only every Nth run, starting with the Ith, counted from 1; `twinstep merge` joins the results
    #[arg(long, value_name = "I/N", value_parser = shard, default_value = "1/1")]
    shard: (usize, usize),
    /// How many runs at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    outputs: Outputs,
}

#[derive(clap::Args)]
pub struct MergeArgs {
    /// The .csv results of the shards of one sweep
    #[arg(required = true)]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
}

#[derive(clap::Args)]
struct Outputs {
    /// The results as .csv, or where the machine fails as .svg (repeats) [default: CSV on standard output]
    #[arg(long, value_name = "FILE", value_parser = output)]
    out: Vec<PathBuf>,
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, of)| Some((index.trim().parse().ok()?, of.trim().parse().ok()?)));
    numbers.filter(|&(index, of)| (1..=of).contains(&index)).ok_or("write it as I/N, with I from 1 to N")
}

fn output(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| has_extension(path, &["csv", "svg"])).ok_or("use .csv or .svg")
}

pub fn sweep(args: &SweepArgs) -> Result<(), Exit> {
    let (params, statistics) = (args.params.clone(), args.statistics.clone());
    let plan = Plan { params, draws: args.draws, seed: args.seed, statistics, duration: args.duration };
    let sweep = Sweep::new(&args.file, plan).map_err(|error| refuse_scene(&error))?;
    // Named after the sweep, so that another sweep to the same file neither takes nor spoils its rows.
    let name = format!("{}-{}of{}.partial", sweep.fingerprint(), args.shard.0, args.shard.1);
    let partial = args.outputs.out.first().map(|path| path.with_added_extension(name));
    let (table, log) = match &partial {
        Some(path) => resume(&sweep, path)
            .map(|(table, log)| (table, Some(log)))
            .map_err(|error| cannot_write(path, &error))?,
        None => (sweep.table(), None),
    };
    let runs: Vec<usize> =
        (args.shard.0 - 1..sweep.runs()).step_by(args.shard.1).filter(|run| !table.has_run(*run)).collect();
    if table.rows().len() > 0 {
        say!("Resuming after {}", count(table.rows().len(), "run"))?;
    }
    progress::catch_interrupt();
    let table = run_all(&sweep, &runs, table, log, args.jobs);
    let table = table.map_err(|error| refuse(Diagnostic::error(format!("the sweep stopped: {error}"))))?;
    if progress::is_interrupted() {
        match partial {
            Some(_) => {
                say!("Interrupted after {}: the same command resumes", count(table.rows().len(), "run"))
            }
            None => args.outputs.write(&table),
        }?;
        return Err(Exit::Interrupted);
    }
    args.outputs.write(&table)?;
    partial.map_or(Ok(()), |path| fs::remove_file(&path).map_err(|error| cannot_write(&path, &error)))
}

/// The rows that an earlier attempt finished, and the file to add the others to.
fn resume(sweep: &Sweep, path: &Path) -> io::Result<(Table, File)> {
    let table = Table::open(path).ok().filter(|table| table.is_of(sweep)).unwrap_or_else(|| sweep.table());
    let mut file = AtomicFile::create(path)?;
    table.write(&mut file)?;
    file.commit()?;
    Ok((table, File::options().append(true).open(path)?))
}

fn run_all(
    sweep: &Sweep,
    runs: &[usize],
    table: Table,
    log: Option<File>,
    jobs: Option<NonZeroUsize>,
) -> io::Result<Table> {
    let style = ProgressStyle::with_template("{bar:40} {pos} of {len} runs, {eta} left")
        .expect("the template is valid");
    let bar = ProgressBar::new(runs.len() as u64).with_style(style);
    let results = Mutex::new((table, log));
    let run = |index: &usize| {
        let row = sweep.run(*index);
        let (table, log) = &mut *results.lock().expect("no run panics");
        log.iter_mut().try_for_each(|log| log.write_all(&row.to_csv()))?;
        bar.inc(1);
        table.insert(row).map_err(io::Error::other)
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(jobs.map_or(0, |jobs| jobs.get().min(MAX_JOBS).min(runs.len())))
        .build()
        .map_err(io::Error::other)?;
    pool.install(|| runs.iter().take_while(|_| !progress::is_interrupted()).par_bridge().try_for_each(run))?;
    bar.finish_and_clear();
    Ok(results.into_inner().expect("no run panics").0)
}

pub fn merge(args: &MergeArgs) -> Result<(), Exit> {
    let mut merged: Option<Table> = None;
    for path in &args.shards {
        let add = |shard: Table| match &mut merged {
            Some(table) => shard.rows().try_for_each(|row| table.insert(row.clone())),
            None => {
                merged = Some(shard);
                Ok(())
            }
        };
        Table::open(path).and_then(add).map_err(|reason| {
            refuse(Diagnostic::error(format!("cannot merge `{}`: {reason}", path.display())))
        })?;
    }
    let table = merged.expect("clap demands a shard");
    if let Some(run) = table.missing().next() {
        let problem = Diagnostic::error(format!("run {run} is in none of these files"));
        return Err(refuse(problem.help("name the results of every shard")));
    }
    args.outputs.write(&table)
}

impl Outputs {
    fn write(&self, table: &Table) -> Result<(), Exit> {
        if self.out.is_empty() {
            let mut text = vec![];
            table.write(&mut text).expect("memory takes any table");
            return say!("{}", printable(String::from_utf8_lossy(&text).trim_end()));
        }
        let tally = |result| (table.rows().filter(|row| row.result() == result).count(), result);
        let tallies =
            ["pass", "fail", "fault", "invalid"].map(tally).into_iter().filter(|(runs, _)| *runs > 0);
        let tallies: String = tallies.map(|(runs, result)| format!(", {runs} {result}")).collect();
        say!("{}{tallies}", count(table.rows().len(), "run"))?;
        for path in &self.out {
            let write = || {
                let mut file = AtomicFile::create(path)?;
                if has_extension(path, &["svg"]) {
                    file.write_all(failure_map(table)?.as_bytes())
                } else {
                    table.write(&mut file)
                }?;
                file.commit()
            };
            write().map_err(|error| cannot_write(path, &error))?;
            say!("Wrote {}", path.display())?;
        }
        Ok(())
    }
}
