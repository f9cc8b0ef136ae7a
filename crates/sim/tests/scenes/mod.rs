//! Scenes written inside tests. Each test binary includes this with `#[path = "../scenes/mod.rs"]`.

#![allow(dead_code, reason = "each test binary uses a part of it")]

use twinstep_sim::{LoadError, Model, Options, Simulation};

/// Loads the first of `files`, which are given by name and text.
pub fn load(files: &[(&str, &str)]) -> Result<Model, LoadError> {
    load_with(files, &Options::default())
}

pub fn load_with(files: &[(&str, &str)], options: &Options) -> Result<Model, LoadError> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    Model::load(folder.path().join(files[0].0), options)
}

pub fn start_files(files: &[(&str, &str)]) -> Simulation {
    Simulation::new(load(files).unwrap_or_else(|error| panic!("{error}"))).unwrap()
}

pub fn start(yaml: &str) -> Simulation {
    start_files(&[("scene.yaml", yaml)])
}

/// Every message about a scene that must not load.
pub fn refusal(yaml: &str) -> String {
    load(&[("scene.yaml", yaml)]).err().expect("the scene loaded").to_string()
}

pub trait ByName {
    /// The present value of a signal.
    fn get(&self, signal: &str) -> f64;

    /// Runs on to a time such as `"1.5s"`.
    fn until(&mut self, time: &str) -> &mut Self;
}

impl ByName for Simulation {
    fn get(&self, signal: &str) -> f64 {
        self.number(self.model().signal(signal).unwrap())
    }

    fn until(&mut self, time: &str) -> &mut Self {
        self.run_until(time.parse().unwrap()).unwrap();
        self
    }
}
