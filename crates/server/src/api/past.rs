//! What has happened so far. A second simulation runs it again, so any signal can be had and the run is not disturbed.

use std::time::{Duration, Instant};

use axum::Json;
use axum::http::header;
use axum::response::{Html, IntoResponse};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use twinstep_sim::trace::Envelope;
use twinstep_sim::{Signal, Simulation, Time};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Quantity, Routes, Tab};
use crate::error::{Answer, ApiError};
use crate::replay::Replay;
use crate::series::Series;
use crate::session::Write;

pub const MAX_PLOTTED: usize = 64;
const BUCKETS: usize = 1500;
/// A stretch of fewer ticks than this is also sampled inside them.
const FINE_SAMPLES: u64 = 4000;
const TRACE_TIME: Duration = Duration::from_secs(3);
const REPLAY_TIME: Duration = Duration::from_secs(60);

pub fn routes() -> Routes {
    Routes::new().routes(routes!(journal)).routes(routes!(trace)).routes(routes!(replay))
}

#[derive(Serialize, ToSchema)]
struct Logged {
    /// The write was made just before this tick, counted from 0.
    tick: u64,
    time: f64,
    /// Its `kind`, and what that needs.
    #[serde(flatten)]
    #[schema(value_type = Object)]
    write: Write,
}

#[derive(Serialize, ToSchema)]
struct Journal {
    writes: Vec<Logged>,
}

/// Every outside write of this run, in order.
#[utoipa::path(get, path = "/api/journal", responses((status = OK, body = Journal)))]
async fn journal(Tab(app): Tab) -> Answer<Journal> {
    let (entries, tick) =
        app.engine.ask(|session| Ok((session.run.journal().to_vec(), session.scene.model.tick()))).await?;
    let logged = entries.into_iter().map(|entry| Logged {
        tick: entry.at.div_floor(tick),
        time: entry.at.seconds(),
        write: entry.write,
    });
    Ok(Json(Journal { writes: logged.collect() }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Window {
    signals: Vec<String>,
    /// Default: 0.
    from: Option<Quantity>,
    /// Default and most: the furthest time reached.
    to: Option<Quantity>,
}

#[derive(Serialize, ToSchema)]
struct Trace {
    #[schema(value_type = BTreeMap<String, Series>)]
    series: IndexMap<String, Series>,
    /// False if it was cut short after 3 s of work.
    complete: bool,
}

/// Signals over a stretch of the past, thinned to a few thousand points that keep every peak.
#[utoipa::path(post, path = "/api/trace", request_body = Window, responses((status = OK, body = Trace)))]
async fn trace(Tab(app): Tab, Json(window): Json<Window>) -> Answer<Trace> {
    if window.signals.len() > MAX_PLOTTED {
        return Err(ApiError::bad(format!("a trace has at most {MAX_PLOTTED} signals")));
    }
    let scene = app.scene();
    let signals: Vec<Signal> =
        window.signals.iter().map(|name| scene.signal(name)).collect::<Result<_, _>>()?;
    let from = window.from.map_or(Ok(Time::ZERO), |from| from.time())?;
    let to = window.to.map_or(Ok(Time::NEVER), |to| to.time())?;
    let twin = move |session: &mut crate::session::Session| {
        Ok((session.run.twin(from - Time::from_picos(1)), session.run.horizon()))
    };
    let ((start, snapshot), horizon) = app.engine.ask_about(&scene, twin).await?;
    app.in_background(move || {
        let mut simulation = start()?;
        simulation.rewind(&snapshot)?;
        let (envelopes, complete) = sample(&mut simulation, &signals, from, to.min(horizon));
        let series = window.signals.into_iter().zip(envelopes.iter().map(Series::of)).collect();
        Ok(Json(Trace { series, complete }))
    })
    .await?
}

fn sample(simulation: &mut Simulation, signals: &[Signal], from: Time, to: Time) -> (Vec<Envelope>, bool) {
    let (started, tick) = (Instant::now(), simulation.model().tick());
    let every = tick.min(Time::from_picos(((to - from).picos() / FINE_SAMPLES).max(1)));
    if every < tick {
        simulation.follow(signals);
    }
    let mut envelopes: Vec<_> = signals.iter().map(|_| Envelope::new(BUCKETS)).collect();
    let mut next = every * from.div_ceil(every);
    loop {
        while next <= simulation.time().min(to) {
            for (envelope, signal) in envelopes.iter_mut().zip(signals) {
                envelope.add((next.seconds(), simulation.read_at(*signal, next).number()));
            }
            next += every;
        }
        if next > to || started.elapsed() > TRACE_TIME || simulation.step().is_err() {
            return (envelopes, next > to || simulation.stopped().is_some());
        }
    }
}

/// The run so far as one page that replays it offline.
#[utoipa::path(get, path = "/api/replay", responses((status = OK, body = String, content_type = "text/html")))]
async fn replay(Tab(app): Tab) -> Result<impl IntoResponse, ApiError> {
    let (scene, (start, _), horizon, problems) = app
        .engine
        .ask(|session| {
            let run = &session.run;
            if run.earliest() > Time::ZERO {
                return Err(ApiError::conflict(
                    "after so many writes its start is forgotten: use `serve --record`",
                ));
            }
            Ok((session.scene.clone(), run.twin(Time::ZERO), run.horizon(), run.problems().to_vec()))
        })
        .await?;
    let page = app.in_background(move || {
        let (started, mut simulation) = (Instant::now(), start()?);
        let mut replay = Replay::new(scene, &[], problems);
        replay.record(&mut simulation, horizon, || started.elapsed() < REPLAY_TIME);
        if simulation.time() < horizon && simulation.stopped().is_none() {
            return Err(ApiError::conflict(
                "running it again takes over a minute: use `twinstep run --out run.html`",
            ));
        }
        Ok(replay.finish(&simulation))
    });
    Ok(([(header::CONTENT_DISPOSITION, "attachment; filename=\"run.html\"")], Html(page.await??)))
}
