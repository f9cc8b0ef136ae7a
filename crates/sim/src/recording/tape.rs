//! Writing a recording as a run goes on. Whole lines are appended, so a kill loses only the last moments.

use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use twinstep_base::Fault;

use super::format::{Check, FORMAT_VERSION, Header, Line, Moment, Scene, Write};
use super::growing_file::GrowingFile;
use crate::profile::now;
use crate::state::Retained;
use crate::{Model, Simulation};

/// Checks are this fraction of the run so far apart, which bounds both their cost and how far off
/// the report of a parting can be.
const SPACING: u64 = 8;
/// A slow or paced run is checked and flushed this often as well.
const LONGEST_WAIT: Duration = Duration::from_millis(250);
const TICKS_PER_LOOK_AT_CLOCK: u64 = 32;

/// A recording being written. [`Simulation::record`] starts it on a run.
pub struct Tape {
    path: PathBuf,
    file: GrowingFile,
    /// The scene of the latest take, and its test.
    scene: Option<(Arc<Model>, Option<String>)>,
    takes: usize,
    /// What each warm reset kept, and from where.
    resets: Vec<(Arc<Retained>, (usize, Moment))>,
    /// How far the latest take goes. `None` if the run has left it.
    reached: Option<Moment>,
    ticks: u64,
    next_check: u64,
    last_check: Instant,
}

impl Tape {
    /// Replaces the file at `path` with an empty recording.
    pub fn create(path: &Path) -> io::Result<Tape> {
        let header =
            Header { twinstep_recording: FORMAT_VERSION, written_by: env!("CARGO_PKG_VERSION").into() };
        Ok(Tape {
            path: path.to_owned(),
            file: GrowingFile::create(path, (serde_json::to_string(&header)? + "\n").as_bytes())?,
            scene: None,
            takes: 0,
            resets: vec![],
            reached: None,
            ticks: 0,
            next_check: 0,
            last_check: now(),
        })
    }

    /// Marks the file as whole and makes sure that it is on the disk.
    pub fn finish(mut self) -> io::Result<()> {
        self.line(&Line::End)?;
        self.file.close()
    }

    fn line(&mut self, line: &Line) -> io::Result<()> {
        serde_json::to_writer(&mut self.file, line)?;
        self.file.write_all(b"\n")
    }

    fn start_take(&mut self, simulation: &Simulation) -> io::Result<Moment> {
        let (model, test) = (&simulation.model, &simulation.history.test);
        if !self.scene.as_ref().is_some_and(|last| Arc::ptr_eq(&last.0, model) && last.1 == *test) {
            self.line(&Line::Scene(Scene {
                file: model.path.file_name().unwrap_or_default().to_string_lossy().into(),
                params: model.options.params.clone(),
                test: test.clone(),
                files: model
                    .bundle
                    .iter()
                    .map(|(name, bytes)| (name.clone(), BASE64_STANDARD.encode(bytes)))
                    .collect(),
            }))?;
            self.scene = Some((model.clone(), test.clone()));
        }
        let reset_from = simulation.history.retained.as_ref().map(|retained| {
            let reset = self.resets.iter().rfind(|(kept, _)| Arc::ptr_eq(kept, retained));
            reset
                .map(|(_, from)| *from)
                .ok_or_else(|| io::Error::other("the run keeps values from before the recording"))
        });
        self.line(&Line::Take { reset_from: reset_from.transpose()? })?;
        self.takes += 1;
        (self.ticks, self.next_check) = (0, 0);
        Ok(Moment::default())
    }

    /// Brings the file up to the run, unless that is going over old ground after a rewind.
    fn follow(&mut self, simulation: &Simulation, must_check: bool) -> io::Result<()> {
        let reached = self.reached.map_or_else(|| self.start_take(simulation), Ok)?;
        let present = Moment::of(simulation);
        if present < reached {
            return Ok(());
        }
        for input in &simulation.journal()[reached.writes..] {
            self.line(&Line::Write { at_ps: input.at, change: Write::of(&input.change, &simulation.model) })?;
        }
        self.reached = Some(present);
        let is_late =
            || self.ticks.is_multiple_of(TICKS_PER_LOOK_AT_CLOCK) && self.last_check.elapsed() > LONGEST_WAIT;
        if simulation.stopped.is_none() && (must_check || self.ticks >= self.next_check || is_late()) {
            self.line(&Line::Check(Check::of(simulation)))?;
            self.file.flush()?;
            self.next_check = self.ticks + self.ticks / SPACING + 1;
            self.last_check = now();
        }
        Ok(())
    }
}

impl Simulation {
    /// Records this run to `tape`, from time 0, with all that has been done to it so far.
    pub fn record(&mut self, mut tape: Tape) -> io::Result<()> {
        if !self.history.is_whole {
            return Err(io::Error::other("the run has not kept its outside writes"));
        }
        if self.model.files.iter().any(|file| tape.file.is_at(file)) {
            return Err(io::Error::other("it is one of the scene's own files"));
        }
        tape.reached = None;
        tape.follow(self, true)?;
        self.tape = Some(Box::new(tape));
        Ok(())
    }

    /// Stops recording. The tape can be finished, or go on with another simulation.
    pub fn stop_recording(&mut self) -> io::Result<Option<Tape>> {
        let Some(mut tape) = self.tape.take() else { return Ok(None) };
        tape.close_take(self)?;
        Ok(Some(*tape))
    }

    /// Lends the tape, if there is one, beside the simulation that owns it.
    #[inline]
    fn with_tape(
        &mut self,
        work: impl FnOnce(&mut Tape, &Simulation) -> io::Result<()>,
    ) -> Result<(), Fault> {
        let Some(mut tape) = self.tape.take() else { return Ok(()) };
        work(&mut tape, self)
            .map_err(|error| Fault::new(format!("cannot write `{}`: {error}", tape.path.display())))?;
        self.tape = Some(tape);
        Ok(())
    }

    #[inline]
    pub(crate) fn tape_tick(&mut self) -> Result<(), Fault> {
        self.with_tape(|tape, simulation| {
            tape.ticks += 1;
            tape.follow(simulation, false)
        })
    }

    /// After an outside write. If that was on old ground, the run has branched.
    pub(crate) fn tape_write(&mut self) -> Result<(), Fault> {
        self.with_tape(|tape, simulation| {
            let after = Moment::of(simulation);
            let before = Moment { writes: after.writes - 1, ..after };
            tape.reached = tape.reached.filter(|reached| *reached <= before);
            tape.follow(simulation, false)
        })
    }

    /// Moves the run by `jump` without recording the way there.
    ///
    /// A rewind `stays` in its take. A warm reset says what it `keeps`.
    pub(crate) fn tape_jump(
        &mut self,
        stays: bool,
        keeps: Option<&Arc<Retained>>,
        jump: impl FnOnce(&mut Simulation) -> Result<(), crate::Stopped>,
    ) -> Result<(), crate::Stopped> {
        let time = self.time();
        let closed = self.with_tape(|tape, simulation| {
            if keeps.is_some() {
                tape.follow(simulation, false)?;
            }
            tape.close_take(simulation)?;
            tape.resets.extend(keeps.map(|kept| (kept.clone(), (tape.takes - 1, Moment::of(simulation)))));
            tape.reached = tape.reached.filter(|_| stays);
            Ok(())
        });
        closed.map_err(|fault| crate::Stopped { time, fault })?;
        let tape = self.tape.take();
        let outcome = jump(self);
        self.tape = tape;
        outcome
    }
}

impl Tape {
    /// Writes how the take stands, if the run is still in it.
    fn close_take(&mut self, simulation: &Simulation) -> io::Result<()> {
        if self.reached.is_some() {
            self.follow(simulation, true)?;
            if let Some(stopped) = &simulation.stopped {
                self.line(&Line::Fault { moment: Moment::of(simulation), message: stopped.to_string() })?;
            }
        }
        self.file.flush()
    }
}
