//! Writing into a scene's folder: only there, only what a scene is made of, and never over a newer file.

use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use axum::http::StatusCode;
use twinstep_sim::has_extension;
use twinstep_sim::trace::AtomicFile;

use crate::error::ApiError;

/// Of scenes, programs, netlists, firmware, meshes and robots.
const EXTENSIONS: [&str; 20] = [
    "yaml", "yml", "st", "js", "ino", "c", "cpp", "h", "cir", "net", "sp", "spice", "hex", "stl", "obj",
    "gltf", "glb", "bin", "dae", "urdf",
];

/// Where `path` leads through every link, if that is in `folder` and not hidden. It need not exist.
pub fn inside(folder: &Path, path: &Path) -> Result<PathBuf, ApiError> {
    let outside = || forbidden(format!("`{}` lies outside the scene's folder", path.display()));
    let folder = folder.join(".").canonicalize().map_err(ApiError::conflict)?;
    let whole = std::path::absolute(path).map_err(ApiError::bad)?;
    let known = whole.ancestors().find(|known| known.symlink_metadata().is_ok()).ok_or_else(outside)?;
    let mut real = known.canonicalize().map_err(|_| outside())?;
    real.extend(whole.components().skip(known.components().count()));
    for part in real.strip_prefix(folder).map_err(|_| outside())?.components() {
        match part {
            Component::Normal(name) if name.as_encoded_bytes().starts_with(b".") => {
                return Err(forbidden(format!("`{}` is hidden", path.display())));
            }
            Component::Normal(_) => {}
            _ => return Err(outside()),
        }
    }
    Ok(real)
}

/// Refuses a file that no scene could be made of.
pub fn check_kind(path: &Path) -> Result<(), ApiError> {
    if has_extension(path, &EXTENSIONS) {
        return Ok(());
    }
    let name = path.file_name().unwrap_or_default().display();
    Err(forbidden(format!("`{name}` is not a scene or source file: use .{}", EXTENSIONS.join(", ."))))
}

/// If the file no longer holds `base`, it is left alone and `text` is kept beside it.
pub fn replace(path: &Path, base: &str, text: &str) -> Result<(), ApiError> {
    if write_if(path, text.as_bytes(), |now| now == Some(base.as_bytes()))? {
        return Ok(());
    }
    let name = path.file_name().unwrap_or_default().display();
    // The ending keeps it out of a folder of programs.
    let copies = (1..).map(|number| format!("{name}.conflict-{number}"));
    let mut free = copies.filter(|copy| path.with_file_name(copy).symlink_metadata().is_err());
    let copy = free.next().expect("the numbers have no end");
    AtomicFile::replace(&path.with_file_name(&copy), text).map_err(ApiError::internal)?;
    Err(ApiError::conflict(format!(
        "`{name}` has changed on disk, so it was left alone. Your version is beside it, in `{copy}`."
    )))
}

/// A file that is there already must hold the same.
pub fn create(path: &Path, contents: &[u8]) -> Result<(), ApiError> {
    if write_if(path, contents, |now| now.is_none())? {
        return Ok(());
    }
    let name = path.file_name().unwrap_or_default().display();
    Err(ApiError::conflict(format!("`{name}` exists already, and holds something else")))
}

/// Whether the file holds `contents` afterwards. `may_go` is given what it holds, if it exists.
fn write_if(path: &Path, contents: &[u8], may_go: impl Fn(Option<&[u8]>) -> bool) -> Result<bool, ApiError> {
    let is_free = || match fs::read(path) {
        Ok(now) => Ok(now == contents || may_go(Some(&now))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(may_go(None)),
        Err(error) => Err(error),
    };
    let write = || {
        let mut file = AtomicFile::create(path)?;
        file.write_all(contents)?;
        file.commit_if(is_free)
    };
    write().map_err(|error| ApiError::internal(format!("cannot write `{}`: {error}", path.display())))
}

/// With `/` between folders, as a scene writes it.
pub fn spelled(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn forbidden(reason: String) -> ApiError {
    ApiError::new(StatusCode::FORBIDDEN, reason)
}
