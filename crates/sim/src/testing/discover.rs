//! Finding the scenes with tests under a folder.

use std::path::{Path, PathBuf};

use twinstep_base::closest;
use walkdir::WalkDir;

use crate::load::{Loader, is_yaml};

/// The YAML files under `folder` that have `tests:`, in order of their names.
///
/// Hidden folders, `target` and `node_modules` are passed over.
pub fn scenes_with_tests(folder: &Path) -> Result<Vec<PathBuf>, std::io::Error> {
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target" || name == "node_modules")
    };
    let mut scenes = vec![];
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_searched) {
        let path = entry?.into_path();
        if is_yaml(&path) && !path.is_dir() && has_tests(&path) {
            scenes.push(path);
        }
    }
    Ok(scenes)
}

/// By the text, so that a scene with broken YAML or a misspelt `tests` is reported and not skipped.
fn has_tests(path: &Path) -> bool {
    let mut loader = Loader::default();
    let Some(file) = loader.text_at(path, None) else { return true };
    let is_tests = |key: &str| key.len() <= "tests".len() + 1 && closest(key, ["tests"]).is_some();
    match crate::yaml::parse(&loader.sources, file, &mut vec![]) {
        Some(root) => root.entries().iter().any(|(key, _)| key.text().is_some_and(is_tests)),
        None => loader
            .sources
            .text(file)
            .lines()
            .filter_map(|line| line.split_once(':'))
            .any(|(key, _)| is_tests(key.trim())),
    }
}
