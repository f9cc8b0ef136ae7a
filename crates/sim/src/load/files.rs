//! Reading the files that a scene names.
//!
//! Every read goes through here and is kept, so that a recording holds exactly what ran, and so that a
//! scene loaded from a recording never touches the disk.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use indexmap::IndexMap;
use twinstep_base::{Diagnostic, FileId, Span, closest};
use walkdir::WalkDir;

use super::Loader;
use crate::yaml::Spanned;

const MAX_TEXT_BYTES: u64 = 64 << 20;
const MAX_FOLDER_ENTRIES: usize = 100_000;

/// Files by their path from the scene's folder, with `/` between folders.
pub(crate) type Bundle = IndexMap<String, Arc<[u8]>>;

/// In lower case, without its dot.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// `extensions` are in lower case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions.contains(&extension(path).as_str())
}

/// Without `.` and `..`, so that two spellings of a path are equal.
pub(crate) fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            _ => tidy.push(part),
        }
    }
    tidy
}

impl Loader {
    /// Where `name` points: it is relative to the file that holds it, and either slash separates folders.
    pub fn path(&self, name: &Spanned<String>) -> PathBuf {
        let holder = self.source_paths.get(&name.span.file).unwrap_or(&self.scene_path);
        holder.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/"))
    }

    /// Adds the text file that `name` points to to the sources.
    pub fn text(&mut self, name: &Spanned<String>) -> Option<FileId> {
        self.text_at(&self.path(name), Some(name.span))
    }

    /// Adds the text file at `path` to the sources, once however often it is `named`.
    pub fn text_at(&mut self, path: &Path, named: Option<Span>) -> Option<FileId> {
        if let Some(Some(file)) = self.files.get(path) {
            return Some(*file);
        }
        let bytes = self.bytes_at(path, named, MAX_TEXT_BYTES)?;
        let (text, _, is_lossy) = encoding_rs::UTF_8.decode(&bytes);
        if text.bytes().take(2).any(|byte| byte == 0) {
            let problem =
                Diagnostic::error(format!("`{}` is not text, or is UTF-16 with no BOM", path.display()));
            self.report(problem.at(named).help("save it as UTF-8"));
            return None;
        }
        if text.trim().is_empty() && (named.is_some() || path == self.scene_path) {
            let problem = Diagnostic::warning(format!("`{}` is empty", path.display()));
            self.report(problem.at(named).help("check that it was saved"));
        }
        let file = self.sources.add(path.display().to_string(), text);
        if is_lossy {
            self.sources.mark_lossy(file);
        }
        self.source_paths.insert(file, path.to_owned());
        self.files.insert(path.to_owned(), Some(file));
        Some(file)
    }

    /// The contents of a file of at most `limit` bytes.
    pub fn bytes_at(&mut self, path: &Path, named: Option<Span>, limit: u64) -> Option<Vec<u8>> {
        self.files.entry(path.to_owned()).or_default();
        self.made(path, named, |_| read_file(path, limit).map_err(|error| unreadable(path, &error)))
    }

    /// What `make` gives, such as a compiler's output, kept as if it were the file at `path`.
    ///
    /// A recording holds the result, so `make` is not called in a replay.
    pub fn made(
        &mut self,
        path: &Path,
        named: Option<Span>,
        make: impl FnOnce(&mut Loader) -> Result<Vec<u8>, Diagnostic>,
    ) -> Option<Vec<u8>> {
        let key = self.key(path);
        let bytes = match (self.bundle.get(&key), self.is_replay) {
            (Some(bytes), _) => return Some(bytes.to_vec()),
            (None, true) => Err(Diagnostic::error(format!("the recording holds no file `{key}`"))),
            (None, false) => make(self),
        };
        let bytes = bytes
            .map_err(|problem| self.report(Diagnostic { span: problem.span.or(named), ..problem }))
            .ok()?;
        self.bundle.insert(key, bytes.as_slice().into());
        Some(bytes)
    }

    pub fn is_file(&self, path: &Path) -> bool {
        if self.is_replay { self.bundle.contains_key(&self.key(path)) } else { path.is_file() }
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        if self.is_replay { self.recorded_under(path).next().is_some() } else { path.is_dir() }
    }

    /// The files under `folder` at any depth, in order of their paths. Hidden ones are left out.
    pub fn files_under(&mut self, folder: &Path, named: Option<Span>) -> Vec<PathBuf> {
        let listed = if self.is_replay { Ok(self.recorded_under(folder).collect()) } else { walk(folder) };
        let mut paths: Vec<PathBuf> =
            listed.map_err(|error| self.report(unreadable(folder, &error).at(named))).unwrap_or_default();
        paths.sort();
        paths
    }

    fn recorded_under(&self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        let prefix = PathBuf::from(self.key(folder));
        let inside = self.bundle.keys().filter_map(move |key| Path::new(key).strip_prefix(&prefix).ok());
        inside
            .filter(|rest| rest.file_name().is_some() && !rest.starts_with(".."))
            .map(|rest| folder.join(rest))
    }

    fn key(&self, path: &Path) -> String {
        let folder = self.scene_path.parent().unwrap_or(Path::new(""));
        let parts = path.strip_prefix(folder).unwrap_or(path).components();
        let relative: PathBuf = parts.filter(|part| *part != Component::CurDir).collect();
        relative.to_string_lossy().replace('\\', "/")
    }
}

fn walk(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let mut paths = vec![];
    for (count, entry) in
        WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_shown).enumerate()
    {
        if count == MAX_FOLDER_ENTRIES {
            return Err(io::Error::other(format!(
                "it holds more than the limit of {MAX_FOLDER_ENTRIES} files"
            )));
        }
        let entry = entry?;
        if entry.file_type().is_file() {
            paths.push(entry.into_path());
        }
    }
    Ok(paths)
}

pub(crate) fn read_file(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    if metadata.len() > limit {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20)));
    }
    fs::read(path)
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    if error.kind() != io::ErrorKind::NotFound {
        return Diagnostic::error(format!("cannot read `{}`: {error}", path.display()));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut neighbours: Vec<String> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into())
        .collect();
    neighbours.sort();
    let help = match closest(&path.file_name().unwrap_or_default().to_string_lossy(), neighbours) {
        Some(name) => format!("did you mean `{name}`?"),
        None => "a path is relative to the file that names it".to_owned(),
    };
    Diagnostic::error(format!("file not found: `{}`", path.display())).help(help)
}
