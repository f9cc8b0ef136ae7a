//! A scene's own tests.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use twinstep_sim::{Simulation, Verdict};

use crate::convert::{load, scene_error};

/// The name of each test, and why it failed if it did.
#[pyfunction]
pub fn run_tests(
    python: Python,
    scene: PathBuf,
    params: Vec<(String, String)>,
) -> PyResult<Vec<(String, Option<String>)>> {
    python.detach(|| {
        let model = Arc::new(load(&scene, params)?);
        let run = |index| {
            let model = model.for_test(index).map_err(scene_error)?;
            let test = &model.tests()[index];
            let simulation = Simulation::for_test(model.clone(), test);
            let verdict =
                simulation.map_or_else(Verdict::Faulted, |mut simulation| test.run(&mut simulation, |_| {}));
            Ok((test.name.clone(), verdict.explain(model.sources(), false)))
        };
        (0..model.tests().len()).map(run).collect()
    })
}
