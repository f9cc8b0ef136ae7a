//! `twinstep size`.

use std::path::PathBuf;
use std::sync::Arc;

use twinstep_sim::sizing::{Catalogue, NoFigures, Sizer, SizingOptions, SizingReport, Table, Window};
use twinstep_sim::trace::AtomicFile;
use twinstep_sim::{Diagnostic, Kind, Model, Simulation, Time, has_extension};

use crate::run::faulted;
use crate::scene_args::{SceneArgs, refuse_scene};
use crate::terminal::{self, cannot_write, printable, refuse, say};
use crate::{Exit, progress};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// Count only the steps after this time
    #[arg(long, value_name = "TIME", default_value = "0")]
    from: Time,
    /// Run until this time [default: the scene's `for:`, else 10s]
    #[arg(long, value_name = "TIME")]
    to: Option<Time>,
    /// The same as --to
    #[arg(long = "for", value_name = "TIME")]
    duration: Option<Time>,
    /// Count only whole cycles, each from one rise of this signal to the next
    #[arg(long, value_name = "SIGNAL")]
    cycle: Option<String>,
    /// A CSV list of motors to try on every drive
    #[arg(long, alias = "catalog", value_name = "FILE")]
    catalogue: Option<PathBuf>,
    /// The share of each limit that a motor must leave unused, such as 20%
    #[arg(long, value_name = "PERCENT", default_value = "0%", value_parser = share)]
    margin: f64,
    /// Write the report, by extension: .html (with plots) or .json (repeats)
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let percent = text.strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok());
    percent
        .filter(|percent| (0.0..100.0).contains(percent))
        .map(|percent| percent / 100.0)
        .ok_or("write it as 0% to 99%")
}

pub fn size(args: &Args) -> Result<(), Exit> {
    let model = args.scene.load()?;
    let (options, mut warnings) = options(args, &model)?;
    let draft = |path: &PathBuf| match has_extension(path, &["html", "json"]) {
        true => AtomicFile::create(path).map(drop).map_err(|error| cannot_write(path, &error)),
        false => {
            Err(refuse(Diagnostic::error(format!("cannot write `{}`: use .html or .json", path.display()))))
        }
    };
    args.out.iter().try_for_each(draft)?;

    let mut simulation = Simulation::new(model.clone()).map_err(|stopped| faulted(&stopped, &model))?;
    let mut sizer = Sizer::new(&simulation, &options).map_err(refuse)?;
    let end = options.window.to;
    progress::with_bar(end, |progress| {
        while simulation.time() < end + sizer.lookahead() {
            match simulation.step() {
                Ok(()) => sizer.observe(&simulation),
                Err(stopped) if stopped.time < end => return Err(faulted(&stopped, &model)),
                Err(_) => break,
            }
            progress.set(simulation.time().min(end));
        }
        Ok(())
    })?;
    let mut report = sizer.report().map_err(|why| match why {
        NoFigures::EmptyWindow(problem) => refuse(problem),
        NoFigures::Impossible(problem) => {
            terminal::report([&problem], model.sources());
            Exit::Faulted
        }
    })?;
    warnings.extend(simulation.report().warnings);
    report.warnings.append(&mut warnings);

    let json = || serde_json::to_string(&report).expect("a report is plain data");
    for path in &args.out {
        let title = args.scene.file.file_name().unwrap_or_default().to_string_lossy();
        let text = if has_extension(path, &["html"]) { report.html(&title) } else { Ok(json()) };
        text.and_then(|text| AtomicFile::replace(path, text)).map_err(|error| cannot_write(path, &error))?;
    }
    if args.json { say!("{}", json()) } else { print(&report, &args.out) }?;
    terminal::warn(&report.warnings);
    if report.has_failure() { Err(Exit::Failed) } else { Ok(()) }
}

fn options(args: &Args, model: &Model) -> Result<(SizingOptions, Vec<String>), Exit> {
    let (from, to) = (args.from, args.to.into_iter().chain(args.duration).min().unwrap_or(model.duration()));
    if from > to {
        return Err(refuse(
            Diagnostic::error(format!("--from {from} is after the end, {to}")).help("give a later --to"),
        ));
    }
    let cycle = args.cycle.as_ref().map(|name| match model.signal(name).map_err(refuse)? {
        signal if matches!(signal.kind(), Kind::Bool | Kind::Int) => Ok((name.clone(), signal)),
        _ => Err(refuse(
            Diagnostic::error(format!("`{name}` cannot mark a cycle")).help("name a BOOL or a counter"),
        )),
    });
    let catalogue =
        args.catalogue.as_deref().map(Catalogue::load).transpose().map_err(|error| refuse_scene(&error))?;
    let (catalogue, notes) = catalogue.unzip();
    let options = SizingOptions {
        window: Window { from, to, cycle: cycle.transpose()? },
        reserve: args.margin,
        catalogue: catalogue.map(Arc::new),
        charts: args.out.iter().any(|path| has_extension(path, &["html"])),
    };
    Ok((options, notes.unwrap_or_default()))
}

fn print(report: &SizingReport, files: &[PathBuf]) -> Result<(), Exit> {
    say!("{}", report.scope())?;
    let catalogues = report.drives.iter().filter_map(|drive| drive.catalogue_table());
    report
        .drive_tables()
        .into_iter()
        .chain(catalogues)
        .chain(report.other_tables())
        .try_for_each(|table| print_table(&table))?;
    say!("")?;
    report.drives.iter().try_for_each(|drive| say!("{}: {}", drive.id, printable(&drive.conclusion())))?;
    files.iter().try_for_each(|file| say!("Wrote {}", file.display()))
}

fn print_table(table: &Table) -> Result<(), Exit> {
    let headings: Vec<String> = table.headings.iter().map(ToString::to_string).collect();
    let rows = || std::iter::once(&headings).chain(&table.rows);
    let width = |column: usize| rows().map(|row| row[column].chars().count()).max().unwrap_or(0).min(100);
    let widths: Vec<usize> = (0..headings.len()).map(width).collect();
    say!("\n{}", table.title)?;
    rows().try_for_each(|row| {
        let figures: String =
            row.iter().zip(&widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}")).collect();
        say!("  {}", printable(format!("{:<1$}{figures}", row[0], widths[0]).replace('\n', " ").trim_end()))
    })
}
