//! Loading the scene again when one of its files is saved. A scene that does not load leaves the last good one.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use indexmap::IndexMap;
use twinstep_sim::{Diagnostic, LoadError, Model, Options, Simulation, Sources};

use crate::app::{App, aside};
use crate::error::ApiError;
use crate::problem::Problem;
use crate::scene::Scene;

/// A scene has few files, and polling sees through renames, links and network drives, which notifications do not.
const POLL: Duration = Duration::from_millis(100);

type Stamps = IndexMap<PathBuf, Option<(SystemTime, u64)>>;

/// What the last attempt to load asked for, and how its files were then.
pub struct Loaded {
    options: Options,
    test: Option<String>,
    stamps: Stamps,
}

impl Loaded {
    pub fn new(scene: &Scene, options: Options) -> Loaded {
        Loaded {
            options,
            test: scene.test().map(|test| test.name.clone()),
            stamps: stamps(scene.model.files()),
        }
    }

    pub fn choose_test(&mut self, name: Option<String>) {
        self.test = name;
    }

    /// The error holds the messages of a scene that does not load.
    pub async fn reload(&mut self, app: &App) -> Result<(), ApiError> {
        let (path, options, test) =
            (app.scene().model.path().to_owned(), self.options.clone(), self.test.clone());
        let kept = app.engine.ask(|session| Ok(session.keep_files())).await?;
        // Taken first, so that a save during the load is seen as another.
        let before = stamps(self.stamps.keys());
        let (files, outcome) = aside(move || load(&path, &options, test.as_deref())).await?;
        self.stamps = stamps(&files);
        self.stamps.extend(before.into_iter().filter(|(path, _)| files.contains(path)));
        // Going on would lose what the EEPROMs hold.
        let unkept = |error: std::io::Error| {
            vec![Problem::new(&Diagnostic::error(error.to_string()), &Sources::default())]
        };
        let outcome = kept.map_err(unkept).and(outcome);
        let shared = app.scene.clone();
        app.engine
            .ask(move |session| match outcome {
                Ok((scene, simulation)) => {
                    session.open(scene.clone(), simulation);
                    shared.send_replace(scene);
                    Ok(())
                }
                Err(problems) => {
                    let details: Vec<_> = problems.iter().map(|problem| problem.detail.as_str()).collect();
                    let refusal = ApiError::bad(details.join("\n\n"));
                    session.show_load_errors(problems);
                    Err(refusal)
                }
            })
            .await
    }
}

fn stamps<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> Stamps {
    let stamp = |path: &Path| path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
    files.into_iter().map(|path| (path.clone(), stamp(path))).collect()
}

type Opened = Result<(Arc<Scene>, Simulation), Vec<Problem>>;

/// Also gives every file that was asked for.
fn load(path: &Path, options: &Options, test: Option<&str>) -> (Vec<PathBuf>, Opened) {
    let loaded = Model::load(path, options).map(Arc::new).and_then(|model| {
        match model.tests().iter().position(|known| Some(known.name.as_str()) == test) {
            Some(index) => Ok(Scene::new(model.for_test(index)?, Some(index))),
            None => Ok(Scene::new(model, None)),
        }
    });
    match loaded {
        Ok(scene) => {
            let started = scene.simulation();
            let started =
                started.map_err(|stopped| vec![Problem::new(&stopped.diagnostic(), scene.model.sources())]);
            (scene.model.files().to_vec(), started.map(|simulation| (Arc::new(scene), simulation)))
        }
        Err(LoadError { problems, sources, files }) => {
            (files, Err(problems.iter().map(|problem| Problem::new(problem, &sources)).collect()))
        }
    }
}

/// Never ends.
pub async fn on_save(app: &App) {
    let mut last = Stamps::new();
    loop {
        tokio::time::sleep(POLL).await;
        let mut loaded = app.loaded.lock().await;
        let now = stamps(loaded.stamps.keys());
        // An editor may write in several steps, so the files must have come to rest.
        if now != loaded.stamps && now == last {
            // The page and `GET /api/runtime` show why a scene did not load.
            loaded.reload(app).await.ok();
        }
        last = now;
    }
}
