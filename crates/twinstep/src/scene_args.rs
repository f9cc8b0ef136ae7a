//! The arguments that name a scene or another file, and loading the scene.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use twinstep_sim::{LoadError, Model, Options};

use crate::{Exit, terminal};

#[derive(clap::Args)]
pub struct SceneArgs {
    /// A scene (.yaml), or one .st, .cir, .hex, .elf, .ino or .js file
    pub file: PathBuf,
    #[command(flatten)]
    pub params: ParamArgs,
}

#[derive(clap::Args)]
pub struct ParamArgs {
    /// Override an entry of `params:` (repeats)
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = name_and_value)]
    params: Vec<(String, String)>,
}

pub fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

impl ParamArgs {
    pub fn options(&self) -> Options {
        Options { params: self.params.clone(), ..Options::default() }
    }

    /// Prints the scene's warnings, or all of its problems.
    pub fn load(&self, file: &Path) -> Result<Arc<Model>, Exit> {
        let model = Model::load(file, &self.options()).map_err(|error| refuse_scene(&error))?;
        terminal::report(model.warnings(), model.sources());
        Ok(Arc::new(model))
    }
}

impl SceneArgs {
    pub fn load(&self) -> Result<Arc<Model>, Exit> {
        self.params.load(&self.file)
    }
}

pub fn refuse_scene(error: &LoadError) -> Exit {
    terminal::report(&error.problems, &error.sources);
    Exit::BadInput
}
