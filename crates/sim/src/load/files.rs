//! Reading the files that a scene names.

use std::path::{Path, PathBuf};
use std::{fs, io};

use twinstep_base::{Diagnostic, FileId, Span, closest};

use super::Loader;
use crate::yaml::Spanned;

const MAX_TEXT_BYTES: u64 = 64 << 20;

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
        if self.files.contains(path)
            && let Some((file, _)) = self.source_paths.iter().find(|(_, known)| *known == path)
        {
            return Some(*file);
        }
        let bytes = self.bytes_at(path, named, MAX_TEXT_BYTES)?;
        let file = self.sources.add(path.display().to_string(), encoding_rs::UTF_8.decode(&bytes).0);
        self.source_paths.insert(file, path.to_owned());
        Some(file)
    }

    /// The contents of a file of at most `limit` bytes.
    pub fn bytes_at(&mut self, path: &Path, named: Option<Span>, limit: u64) -> Option<Vec<u8>> {
        self.files.insert(path.to_owned());
        read(path, limit).map_err(|error| self.report(unreadable(path, &error).at(named))).ok()
    }
}

fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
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
