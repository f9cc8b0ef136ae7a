//! A loaded scene with its looks.

use std::sync::Arc;

use serde::Serialize;
use twinstep_sim::view::{Description, View};
use twinstep_sim::{Model, Signal, Simulation, Stopped, Test};

use crate::error::ApiError;
use crate::problem::Problem;

pub struct Scene {
    pub model: Arc<Model>,
    pub view: View,
    /// The test whose inputs drive the run.
    pub test: Option<usize>,
    pub warnings: Vec<Problem>,
}

/// All that the page learns once.
#[derive(Serialize)]
pub struct Introduction<'a> {
    name: String,
    /// In seconds.
    tick: f64,
    duration: f64,
    tests: Vec<&'a str>,
    test: Option<&'a str>,
    #[serde(flatten)]
    description: &'a Description,
}

impl Scene {
    pub fn new(model: Arc<Model>, test: Option<usize>) -> Scene {
        let warnings =
            model.warnings().iter().map(|warning| Problem::new(warning, model.sources())).collect();
        Scene { view: View::new(&model), model, test, warnings }
    }

    pub fn test(&self) -> Option<&Test> {
        self.test.map(|index| &self.model.tests()[index])
    }

    pub fn simulation(&self) -> Result<Simulation, Stopped> {
        match self.test() {
            Some(test) => Simulation::for_test(self.model.clone(), test),
            None => Simulation::new(self.model.clone()),
        }
    }

    /// The tests that describe this very run: the chosen one, or else those with no inputs or params of their own.
    pub fn watched_tests(&self) -> impl Iterator<Item = (usize, &Test)> {
        let tests = self.model.tests().iter().enumerate();
        tests.filter(|(index, test)| {
            self.test.map_or(test.runs_the_scene_as_it_is(), |chosen| chosen == *index)
        })
    }

    pub fn signal(&self, name: &str) -> Result<Signal, ApiError> {
        self.model.signal(name).map_err(ApiError::unknown)
    }

    /// Those of `names` that are signals.
    pub fn known<'a>(
        &self,
        names: impl IntoIterator<Item = &'a String>,
    ) -> impl Iterator<Item = (String, Signal)> {
        names.into_iter().filter_map(|name| Some((name.clone(), self.model.find_signal(name)?)))
    }

    pub fn introduction(&self) -> Introduction<'_> {
        Introduction {
            name: self.model.path().file_name().unwrap_or_default().to_string_lossy().into(),
            tick: self.model.tick().seconds(),
            duration: self.test().map_or(self.model.duration(), |test| test.duration).seconds(),
            tests: self.model.tests().iter().map(|test| test.name.as_str()).collect(),
            test: self.test().map(|test| test.name.as_str()),
            description: &self.view.description,
        }
    }
}
