//! `twinstep new`: a copy of a built-in example.

use std::io;
use std::path::{Path, PathBuf};

use include_dir::{Dir, File, include_dir};
use twinstep_server::Example;
use twinstep_sim::Diagnostic;
use twinstep_sim::trace::AtomicFile;

use crate::Exit;
use crate::terminal::{cannot_write, refuse, say};

static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/$TWINSTEP_EXAMPLES");
const SCHEMA_FILE: &str = "twinstep.schema.json";

#[derive(clap::Args)]
pub struct Args {
    /// Which example; leave it out to list them
    example: Option<String>,
    /// Where to put it [default: a folder named after the example]
    dir: Option<PathBuf>,
}

pub fn new(args: &Args) -> Result<(), Exit> {
    let Some(wanted) = &args.example else {
        return EXAMPLES.dirs().try_for_each(|example| say!("{:20} {}", name(example), description(example)));
    };
    let example =
        EXAMPLES.dirs().find(|example| name(example).eq_ignore_ascii_case(&wanted.replace('_', "-")));
    let example = example.ok_or_else(|| {
        let problem =
            Diagnostic::error(format!("no example named `{wanted}`")).help("`twinstep new` lists them");
        refuse(problem.suggest(wanted, EXAMPLES.dirs().map(name)))
    })?;
    let dir = args.dir.clone().unwrap_or_else(|| example.path().to_owned());
    let copies: Vec<_> = files(example).into_iter().map(|file| copy(file, example, &dir)).collect();
    if let Some((taken, _)) = copies.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        let problem = Diagnostic::error(format!("`{}` exists already", taken.display()));
        return Err(refuse(problem.help("name a new or empty folder")));
    }
    let write = |(path, contents): &(PathBuf, Vec<u8>)| AtomicFile::replace(path, contents);
    let schema = (dir.join(SCHEMA_FILE), twinstep_sim::schema().to_string().into_bytes());
    let written: io::Result<()> = copies.iter().chain([&schema]).try_for_each(write);
    if written.is_err() {
        // Half a copy would be in the way of the next attempt. None of these files was there before.
        copies.iter().for_each(|(path, _)| _ = std::fs::remove_file(path));
    }
    written.map_err(|error| cannot_write(&dir, &error))?;
    say!("Copied {} to {}. Try:\n\n    twinstep test {1}", name(example), dir.display())
}

/// The examples, for the workbench to open.
pub fn gallery() -> Vec<Example> {
    let entry = |example: &'static Dir| {
        let own = |file: &File| path_within(example, file).to_owned();
        Some(Example {
            name: name(example),
            description: description(example).into(),
            scene: own(example.files().find(|file| is_scene(file))?),
            files: files(example).into_iter().map(|file| (own(file), file.contents().into())).collect(),
        })
    };
    EXAMPLES.dirs().filter_map(entry).collect()
}

fn name(example: &Dir) -> String {
    example.path().display().to_string()
}

/// The comment that opens its first scene.
fn description(example: &'static Dir) -> &'static str {
    let comment =
        |file: &'static File| str::from_utf8(file.contents()).ok()?.lines().next()?.strip_prefix("# ");
    let mut scenes =
        example.entries().iter().filter_map(|entry| entry.as_file()).filter(|file| is_scene(file));
    scenes.find_map(comment).unwrap_or_default()
}

/// A part that a user writes is YAML too, but has no tests.
fn is_scene(file: &File) -> bool {
    twinstep_sim::is_yaml(file.path()) && file.contents_utf8().is_some_and(|text| text.contains("\ntests:"))
}

fn files<'a>(dir: &'a Dir<'a>) -> Vec<&'a File<'a>> {
    dir.files().chain(dir.dirs().flat_map(files)).collect()
}

fn path_within<'a>(example: &Dir, file: &File<'a>) -> &'a Path {
    file.path().strip_prefix(example.path()).unwrap_or(file.path())
}

/// Where `file` goes and what it holds. A scene gains the line that tells an editor of the schema.
fn copy(file: &File, example: &Dir, dir: &Path) -> (PathBuf, Vec<u8>) {
    let relative = path_within(example, file);
    let up = "../".repeat(relative.components().count() - 1);
    let modeline = if is_scene(file) {
        format!("# yaml-language-server: $schema={up}{SCHEMA_FILE}\n")
    } else {
        String::new()
    };
    (dir.join(relative), [modeline.as_bytes(), file.contents()].concat())
}
