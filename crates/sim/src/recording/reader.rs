//! Reading a recording, as far as it is whole.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use twinstep_base::{Diagnostic, Time};

use super::format::{Check, FORMAT_VERSION, Header, Line, Moment, Scene, Write};
use crate::load::{self, Bundle};
use crate::state::Retained;
use crate::{LoadError, Model, Options};

const MAX_HEADER_BYTES: u64 = 4 << 10;
const MAX_LINE_BYTES: u64 = 1 << 30;

/// A recording, with its scenes loaded from the files that it holds.
pub struct Recording {
    pub(super) path: PathBuf,
    pub(super) takes: Vec<Take>,
    pub(super) written_by: String,
    cut_short: Option<String>,
    /// What a warm reset keeps at a moment of a take, where that has been worked out.
    pub(super) kept: RefCell<BTreeMap<(usize, Moment), Arc<Retained>>>,
}

/// A model, and the number of the test that is run in it.
type Subject = (Arc<Model>, Option<usize>);

pub(super) struct Take {
    pub model: Arc<Model>,
    pub test: Option<usize>,
    pub reset_from: Option<(usize, Moment)>,
    pub writes: Vec<(Time, Write)>,
    pub checks: Vec<Check>,
    pub fault: Option<(Moment, String)>,
}

impl Take {
    pub fn end(&self) -> Moment {
        let last_write = self.writes.last().map(|(at, _)| Moment { at_ps: *at, writes: self.writes.len() });
        self.checks
            .last()
            .map(|check| check.moment)
            .max(last_write)
            .max(self.fault.as_ref().map(|(moment, _)| *moment))
            .unwrap_or_default()
    }
}

impl Recording {
    pub fn open(path: &Path) -> Result<Recording, LoadError> {
        let unreadable = |error| Diagnostic::error(format!("cannot read `{}`: {error}", path.display()));
        let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
        let mut next_line = |limit| {
            let mut line = vec![];
            file.by_ref().take(limit).read_until(b'\n', &mut line).map(|_| line).map_err(unreadable)
        };
        let written_by = check_header(&next_line(MAX_HEADER_BYTES)?, path)?;
        let mut recording = Recording {
            path: path.to_owned(),
            takes: vec![],
            written_by,
            cut_short: None,
            kept: RefCell::default(),
        };
        let mut subject = None;
        for number in 2.. {
            let text = next_line(MAX_LINE_BYTES)?;
            let added = match serde_json::from_slice(&text) {
                Ok(Line::End) => break,
                Ok(Line::Scene(scene)) => {
                    subject = Some(load_scene(scene)?);
                    Some(())
                }
                Ok(line) => recording.add(line, subject.as_ref()),
                Err(_) if text.trim_ascii().is_empty() && !text.is_empty() => Some(()),
                Err(_) => None,
            };
            if added.is_none() {
                let what = if text.ends_with(b"\n") { "is damaged" } else { "is cut short" };
                recording.cut_short = Some(format!("`{}` {what} at line {number}", path.display()));
                break;
            }
        }
        if recording.takes.is_empty() {
            let why = recording.cut_short.unwrap_or_else(|| format!("`{}` is empty", path.display()));
            return Err(Diagnostic::error(format!("{why}, before any run")).into());
        }
        Ok(recording)
    }

    /// `None` if the line makes no sense where it stands.
    fn add(&mut self, line: Line, subject: Option<&Subject>) -> Option<()> {
        if let Line::Take { reset_from } = line {
            let (model, test) = subject?.clone();
            let is_known = |(take, moment): (usize, Moment)| {
                self.takes.get(take).is_some_and(|take| {
                    let end = take.end();
                    Arc::ptr_eq(&take.model, &model)
                        && moment.at_ps <= end.at_ps
                        && moment.writes <= end.writes
                })
            };
            reset_from.is_none_or(is_known).then_some(())?;
            self.takes.push(Take { model, test, reset_from, writes: vec![], checks: vec![], fault: None });
            return Some(());
        }
        let take = self.takes.last_mut()?;
        let end = take.end();
        match line {
            Line::Write { at_ps, change } if at_ps >= end.at_ps => take.writes.push((at_ps, change)),
            Line::Check(check) if check.moment >= end && check.moment.writes == take.writes.len() => {
                take.checks.push(check)
            }
            Line::Fault { moment, message } if moment >= end && moment.writes == take.writes.len() => {
                take.fault = Some((moment, message))
            }
            _ => return None,
        }
        Some(())
    }

    /// How many runs it holds.
    pub fn takes(&self) -> usize {
        self.takes.len()
    }

    /// The last take that ran a tick.
    pub fn main_take(&self) -> usize {
        self.takes.iter().rposition(|take| take.end().at_ps > Time::ZERO).unwrap_or(0)
    }

    /// What the reader should know before trusting a replay.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let cut = self.cut_short.iter().map(|why| format!("{why}: it is replayed as far as it is whole"));
        let other_release = self.is_from_another_release().then(|| {
            let (path, release) = (self.path.display(), &self.written_by);
            format!(
                "`{path}` is from twinstep {release}, so only the signals that the scene wires are compared"
            )
        });
        cut.chain(other_release).map(Diagnostic::warning).collect()
    }

    pub(super) fn is_from_another_release(&self) -> bool {
        self.written_by != env!("CARGO_PKG_VERSION")
    }
}

fn check_header(line: &[u8], path: &Path) -> Result<String, Diagnostic> {
    let path = path.display();
    match serde_json::from_str(&encoding_rs::UTF_8.decode(line).0) {
        Ok(Header { twinstep_recording: ..=FORMAT_VERSION, written_by }) => Ok(written_by),
        Ok(Header { twinstep_recording: version, written_by }) => Err(Diagnostic::error(format!(
            "`{path}` is a recording in format {version}, and this twinstep reads formats up to {FORMAT_VERSION}"
        ))
        .help(format!("install twinstep {} or later", written_by.escape_debug()))),
        Err(_) => Err(Diagnostic::error(format!("`{path}` is not a recording")).help("make one with `twinstep run --record FILE`")),
    }
}

/// The names are only keys into the recording: nothing is read from or written to the disk.
fn load_scene(scene: Scene) -> Result<Subject, LoadError> {
    let decode = |(name, text): (String, String)| match BASE64_STANDARD.decode(text) {
        Ok(bytes) => Ok((name, bytes.into())),
        Err(error) => Err(Diagnostic::error(format!("the recording's copy of `{name}` is damaged: {error}"))),
    };
    let files: Bundle = scene.files.into_iter().map(decode).collect::<Result<_, _>>()?;
    let options = Options { params: scene.params, ..Options::default() };
    let model = Arc::new(load::load(Path::new(&scene.file), &options, None, Some(files))?);
    let Some(name) = scene.test else { return Ok((model, None)) };
    let missing = || Diagnostic::error(format!("the recording's scene has no test named `{name}`"));
    let index = model.tests.iter().position(|test| test.name == name).ok_or_else(missing)?;
    Ok((model.for_test(index)?, Some(index)))
}
