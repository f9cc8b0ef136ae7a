//! Finds the code that a sketch needs by following its `#include` lines.

use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use walkdir::WalkDir;

use super::Sketch;
use crate::load::has_extension;

pub fn is_source(path: &Path) -> bool {
    has_extension(path, &["c", "cpp", "s"])
}

fn entries(folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> {
    let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).sort_by_file_name().into_iter();
    walk.filter_entry(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
        .flatten()
        .map(|entry| entry.into_path())
}

/// In order of their paths. There are none if the folder cannot be read.
pub fn files_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    entries(folder, depth).filter(|path| path.is_file()).collect()
}

/// The libraries that `root` stands for: itself if it holds one, and else its folders.
pub fn libraries_in(root: &Path) -> Vec<PathBuf> {
    let has_headers =
        |folder: &Path| files_in(folder, 1).iter().any(|file| has_extension(file, &["h", "hpp"]));
    if has_headers(root) || has_headers(&root.join("src")) {
        vec![root.to_owned()]
    } else {
        entries(root, 1).filter(|path| path.is_dir()).collect()
    }
}

#[derive(Default)]
pub struct Needs {
    pub include_folders: IndexSet<PathBuf>,
    pub sources: IndexSet<PathBuf>,
    /// The sketch's own headers, among others.
    pub headers: IndexSet<PathBuf>,
}

impl Needs {
    /// Of `libraries`, the first that has a header provides it.
    pub fn of(sketch: &Sketch, libraries: &[PathBuf]) -> Needs {
        let mut needs = Needs::default();
        needs.include_folders.insert(sketch.folder.clone());
        let mut unread: Vec<PathBuf> =
            sketch.tabs.iter().map(|(tab, _)| tab).chain(&sketch.sources).cloned().collect();
        needs.sources.extend(sketch.sources.iter().cloned());
        while let Some(file) = unread.pop() {
            let known = needs.sources.len();
            for name in includes(&String::from_utf8_lossy(&fs::read(&file).unwrap_or_default())) {
                let header = needs
                    .find(name, &file, sketch, libraries)
                    .and_then(|header| fs::canonicalize(header).ok());
                unread.extend(header.filter(|header| needs.headers.insert(header.clone())));
            }
            unread.extend(needs.sources.iter().skip(known).cloned());
        }
        needs
    }

    fn find(&mut self, name: &str, from: &Path, sketch: &Sketch, libraries: &[PathBuf]) -> Option<PathBuf> {
        let beside_sketch = sketch.folder.join(name);
        if beside_sketch.is_file() && beside_sketch.parent() == Some(&sketch.folder) {
            let own_sources = ["c", "cpp"].map(|extension| beside_sketch.with_extension(extension));
            self.sources.extend(
                own_sources.into_iter().filter(|source| source.is_file() && *source != beside_sketch),
            );
        }
        let folders = from.parent().into_iter().chain(self.include_folders.iter().map(PathBuf::as_path));
        if let Some(header) = folders.map(|folder| folder.join(name)).find(|header| header.is_file()) {
            return Some(header);
        }
        // The newer layout keeps all code under `src`, the older one at the top and in `utility`.
        let (folder, files) = libraries.iter().find_map(|library| match library.join("src") {
            src if src.join(name).is_file() => Some((src.clone(), files_in(&src, usize::MAX))),
            _ if library.join(name).is_file() => Some((
                library.clone(),
                [files_in(library, 1), files_in(&library.join("utility"), 1)].concat(),
            )),
            _ => None,
        })?;
        self.sources.extend(files.into_iter().filter(|file| is_source(file)));
        self.include_folders.extend([folder.clone(), folder.join("utility")]);
        Some(folder.join(name))
    }
}

fn includes(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let directive =
            line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}').strip_prefix('#')?;
        directive.trim_start().strip_prefix("include")?.split(['<', '>', '"']).nth(1)
    })
}
