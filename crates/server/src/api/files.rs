//! The scene's own source files, and new ones beside them. No other file can be read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::Json;
use axum::extract::{DefaultBodyLimit, State};
use base64::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::runtime::steer;
use super::{MAX_FILE_BODY, Routes, Tab, Token};
use crate::app::aside;
use crate::desk::Desk;
use crate::error::{Answer, ApiError};
use crate::folder;
use crate::reload::Loaded;
use crate::session::Status;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(files, save, create)).layer(DefaultBodyLimit::max(MAX_FILE_BODY))
}

#[derive(Serialize, ToSchema)]
struct File {
    /// As messages give it.
    name: String,
    /// From the scene's folder.
    path: String,
    /// As it is on disk now; null if it cannot be read as UTF-8.
    text: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Files {
    files: Vec<File>,
}

fn from_folder(loaded: &Loaded, file: &Path) -> PathBuf {
    let parts = file.strip_prefix(loaded.folder()).unwrap_or(file).components();
    parts.filter(|part| *part != std::path::Component::CurDir).collect()
}

/// The source files of the scene.
#[utoipa::path(get, path = "/api/files", responses((status = OK, body = Files)))]
async fn files(Tab(app): Tab) -> Answer<Files> {
    aside(move || {
        let loaded = app.loaded.blocking_lock();
        let files = loaded.sources.iter().map(|file| File {
            name: file.display().to_string(),
            path: folder::spelled(&from_folder(&loaded, file)),
            text: std::fs::read_to_string(file).ok(),
        });
        Json(Files { files: files.collect() })
    })
    .await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Edit {
    /// As `GET /api/files` gives it.
    name: Option<String>,
    /// In place of `name`.
    path: Option<String>,
    /// The text that was edited. A file that has changed since is left alone, and `text` is kept beside it.
    base: String,
    text: String,
}

/// Saves a source file in the scene's folder, and reloads. It needs the token.
#[utoipa::path(put, path = "/api/files", request_body = Edit, responses((status = OK, body = Status)))]
async fn save(
    _: Token,
    State(desk): State<Arc<Desk>>,
    Tab(app): Tab,
    Json(edit): Json<Edit>,
) -> Answer<Status> {
    let mut loaded = app.loaded.lock().await;
    let path = match (edit.name, edit.path) {
        (Some(name), None) => {
            let found = loaded.sources.iter().find(|file| *file == Path::new(&name));
            let missing = || ApiError::missing(format!("`{name}` is not a source file of this scene"));
            from_folder(&loaded, found.ok_or_else(missing)?)
        }
        (None, Some(path)) => path.into(),
        _ => return Err(ApiError::bad("give one of `name` and `path`")),
    };
    // A scene that has loaded vouches for its files, whatever their endings.
    let (model, file) = (app.scene().model.clone(), loaded.folder().join(&path));
    let is_source = model.source_files().any(|(_, source)| source == file);
    let file = writable(&mut loaded, &desk, &path, is_source)?;
    aside(move || folder::replace(&file, &edit.base, &edit.text)).await??;
    // The file is saved either way, and the status lists the errors of a scene that does not load.
    loaded.reload(&app).await.ok();
    steer(&app, |_| Ok(())).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewFile {
    /// From the scene's folder.
    path: String,
    /// In base 64.
    data: String,
}

/// Adds a source file, a mesh or a URDF to the scene's folder. It replaces none, and needs the token.
#[utoipa::path(post, path = "/api/files", request_body = NewFile, responses((status = OK, body = Status)))]
async fn create(
    _: Token,
    State(desk): State<Arc<Desk>>,
    Tab(app): Tab,
    Json(new): Json<NewFile>,
) -> Answer<Status> {
    let file = writable(&mut *app.loaded.lock().await, &desk, new.path.as_ref(), false)?;
    aside(move || folder::create(&file, &BASE64_STANDARD.decode(new.data).map_err(ApiError::bad)?)).await??;
    steer(&app, |_| Ok(())).await
}

/// A draft becomes a folder of the user's with the first write that is allowed.
fn writable(loaded: &mut Loaded, desk: &Desk, path: &Path, is_source: bool) -> Result<PathBuf, ApiError> {
    let find = |loaded: &Loaded| folder::inside(loaded.folder(), &loaded.folder().join(path));
    let file = find(loaded)?;
    if !is_source {
        folder::check_kind(&file)?;
    }
    let unsettled = |error| ApiError::internal(format!("cannot make a folder for the scene: {error}"));
    loaded.settle(&desk.home).map_err(unsettled)?;
    find(loaded)
}
