//! One HTML file that replays a run offline: the page, with the run packed into it.

mod reel;

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use indexmap::IndexMap;
use serde::Serialize;
use twinstep_sim::trace::Envelope;
use twinstep_sim::trace::{AtomicFile, Column, TraceWriter};
use twinstep_sim::{Kind, Model, Signal, Simulation, Time, Value, Verdict};

use self::reel::{Moment, Reel};
use crate::page::{self, SignalInfo};
use crate::problem::{Problem, Severity};
use crate::scene::{Introduction, Scene};
use crate::series::Series;

/// Where the built page takes its data.
const SLOT: &str = "<!--replay-->";
/// Beyond those asked for, signals are added up to this number.
const USUAL_SIGNALS: usize = 1000;
/// These first signals are followed on every sample; the rest are known at each frame.
const MAX_TRACES: usize = 64;
const BUCKETS: usize = 2000;
/// The ticks kept on each side of a failure.
const CLOSE_UP: u64 = 50;
/// How long a failed test runs on, to show what came of it.
const AFTERMATH: Time = Time::from_millis(1000);

pub(crate) struct Replay {
    scene: Arc<Scene>,
    signals: Vec<Column>,
    /// For the first of `signals`.
    traces: Vec<Envelope>,
    plots: Vec<String>,
    reel: Reel,
    problems: Vec<Problem>,
}

#[derive(Serialize)]
struct Track {
    #[serde(flatten)]
    info: SignalInfo,
    /// Each moment at which it has a new value.
    changes: Vec<(usize, serde_json::Value)>,
}

#[derive(Serialize)]
struct Head<'a> {
    scene: Introduction<'a>,
    plots: &'a [String],
    times: Vec<f64>,
    frame_lengths: Vec<usize>,
    tracks: Vec<Track>,
    traces: IndexMap<&'a str, Series>,
    problems: Vec<Problem>,
    notes: Vec<String>,
    bodies: Option<usize>,
    hash: String,
}

impl Replay {
    /// Plots `columns`, or without any what `problems` are about and what the view suggests.
    pub fn new(scene: Arc<Scene>, columns: &[Column], problems: Vec<Problem>) -> Replay {
        let (model, description) = (&scene.model, &scene.view.description);
        let subjects = problems.iter().flat_map(|problem| &problem.subjects);
        let plots = if columns.is_empty() {
            scene.known(subjects.chain(&description.plots)).collect()
        } else {
            columns.to_vec()
        };
        let mut signals: IndexMap<String, Signal> = plots.into_iter().collect();
        let plots = signals.iter().filter(|(_, signal)| signal.kind() != Kind::Text);
        let plots = plots.map(|(name, _)| name.clone()).take(MAX_TRACES).collect();
        let in_code = description.listings.iter().flat_map(|listing| listing.signals());
        for name in model.wired_names().map(str::to_owned).chain(in_code).chain(model.signal_names()) {
            if signals.len() >= USUAL_SIGNALS {
                break;
            }
            signals.extend(scene.known([&name]));
        }
        let margin = model.tick() * CLOSE_UP;
        let close_up = problems.first().map(|problem| problem.at - margin..=problem.at + margin);
        Replay {
            traces: signals.iter().take(MAX_TRACES).map(|_| Envelope::new(BUCKETS)).collect(),
            signals: signals.into_iter().collect(),
            reel: Reel::new(model.tick(), close_up),
            plots,
            problems,
            scene,
        }
    }

    /// Runs to `end` or to a fault, for as long as `go_on` says.
    pub fn record(&mut self, simulation: &mut Simulation, end: Time, go_on: impl Fn() -> bool) {
        loop {
            self.observe(simulation.time(), simulation);
            if simulation.time() >= end || !go_on() || simulation.step().is_err() {
                return;
            }
        }
    }

    /// `time` lies in the last tick.
    fn observe(&mut self, time: Time, simulation: &Simulation) {
        for (trace, (_, signal)) in self.traces.iter_mut().zip(&self.signals) {
            trace.add((time.seconds(), simulation.read_at(*signal, time).number()));
        }
        if self.reel.wants(simulation.time()) {
            self.reel.push(self.moment(simulation));
        }
    }

    fn moment(&self, simulation: &Simulation) -> Moment {
        let values = self.signals.iter().map(|(_, signal)| simulation.read(*signal)).collect();
        Moment { time: simulation.time(), frame: self.scene.view.capture(simulation), values }
    }

    /// The page, ending with `simulation` as it is.
    pub fn finish(mut self, simulation: &Simulation) -> String {
        let last = self.moment(simulation);
        self.reel.moments.retain(|moment| moment.time < last.time);
        self.reel.moments.push(last);
        let (model, moments, report) = (&self.scene.model, &self.reel.moments, simulation.report());
        let mut problems = std::mem::take(&mut self.problems);
        if problems.iter().all(|problem| problem.severity != Severity::Fault) {
            problems.extend(simulation.stopped().map(|stopped| Problem::fault(stopped, model)));
        }
        problems.extend(report.warnings.iter().map(|text| Problem::warning(text)));
        let head = Head {
            scene: self.scene.introduction(),
            plots: &self.plots,
            times: moments.iter().map(|moment| moment.time.seconds()).collect(),
            frame_lengths: moments.iter().map(|moment| moment.frame.len()).collect(),
            tracks: (0..self.signals.len()).map(|index| self.track(index)).collect(),
            traces: self
                .signals
                .iter()
                .zip(&self.traces)
                .map(|((name, _), trace)| (&**name, Series::of(trace)))
                .collect(),
            problems,
            notes: report.notes,
            bodies: report.bodies.map(|bodies| bodies.total),
            hash: simulation.hash().to_string(),
        };
        embed(&page::pack(&head, moments.iter().map(|moment| moment.frame.as_slice())))
    }

    fn track(&self, index: usize) -> Track {
        let (name, signal) = &self.signals[index];
        let values = self.reel.moments.iter().map(|moment| &moment.values[index]);
        let mut changes: Vec<_> = values.enumerate().collect();
        changes.dedup_by_key(|(_, value)| *value);
        let changes = changes
            .into_iter()
            .map(|(moment, value)| (moment, page::shown(&self.scene.model, *signal, value)))
            .collect();
        Track { info: SignalInfo::new(name.clone(), *signal, &self.scene.model), changes }
    }
}

/// As Base64, nothing that a scene holds can be taken for markup.
fn embed(data: &[u8]) -> String {
    let mut zipped = flate2::write::GzEncoder::new(vec![], flate2::Compression::new(4));
    let zipped = zipped.write_all(data).and_then(|()| zipped.finish()).expect("memory takes every write");
    let text = base64::engine::general_purpose::STANDARD.encode(zipped);
    page::REPLAY.replacen(SLOT, &format!(r#"<script id="replay" type="application/gzip">{text}</script>"#), 1)
}

struct Writer(Replay, AtomicFile);

/// For `twinstep run --out run.html`. With no `columns` it picks what to plot.
pub fn writer(path: &Path, model: Arc<Model>, columns: &[Column]) -> io::Result<Box<dyn TraceWriter>> {
    let file = AtomicFile::create(path)?;
    Ok(Box::new(Writer(Replay::new(Arc::new(Scene::new(model, None)), columns, vec![]), file)))
}

impl TraceWriter for Writer {
    fn row(&mut self, time: Time, _: &[Value], simulation: &Simulation) -> io::Result<()> {
        self.0.observe(time, simulation);
        Ok(())
    }

    fn finish(self: Box<Self>, simulation: &Simulation) -> io::Result<()> {
        let Writer(replay, mut file) = *self;
        file.write_all(replay.finish(simulation).as_bytes())?;
        file.commit()
    }
}

/// Runs test number `index` of `model` again, now that its `verdict` says where to look closely.
///
/// Gives `None` for a run that faults before its first moment.
pub fn of_test(model: Arc<Model>, index: usize, verdict: &Verdict) -> Option<String> {
    let test = &model.tests()[index];
    let (problem, end) = match verdict {
        Verdict::Passed => (None, test.duration),
        Verdict::Failed(failure) => {
            (Some(Problem::failure(failure, test, &model)), (failure.time + AFTERMATH).min(test.duration))
        }
        Verdict::Faulted(stopped) => (Some(Problem::fault(stopped, &model)), stopped.time + model.tick()),
    };
    let scene = Arc::new(Scene::new(model.clone(), Some(index)));
    let mut simulation = scene.simulation().ok()?;
    let mut replay = Replay::new(scene, &[], problem.into_iter().collect());
    replay.record(&mut simulation, end, || true);
    Some(replay.finish(&simulation))
}
