//! The scene's own source files. No other file can be named.

use std::path::PathBuf;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use serde::{Deserialize, Serialize};
use twinstep_sim::trace::AtomicFile;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::runtime::steer;
use super::{Routes, Shared};
use crate::app::aside;
use crate::error::{Answer, ApiError};
use crate::scene::Scene;
use crate::session::Status;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(files, save))
}

#[derive(Serialize, ToSchema)]
struct File {
    name: String,
    /// As it is on disk now; null if it cannot be read as UTF-8.
    text: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Files {
    files: Vec<File>,
}

/// The source files of the scene.
#[utoipa::path(get, path = "/api/files", responses((status = OK, body = Files)))]
async fn files(State(app): Shared) -> Answer<Files> {
    let scene = app.scene();
    aside(move || {
        let files = scene.model.source_files().map(|(file, path)| File {
            name: scene.model.sources().name(file).into(),
            text: std::fs::read_to_string(path).ok(),
        });
        Json(Files { files: files.collect() })
    })
    .await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Edit {
    /// As `GET /api/files` gives it.
    name: String,
    /// The text that was edited. A file that has changed since is not overwritten.
    base: String,
    text: String,
}

/// Saves a source file in the scene's folder, and reloads. It needs the token.
#[utoipa::path(put, path = "/api/files", request_body = Edit, responses((status = OK, body = Status)))]
async fn save(State(app): Shared, headers: HeaderMap, uri: Uri, Json(edit): Json<Edit>) -> Answer<Status> {
    app.guard.require_token(&headers, &uri)?;
    let mut loaded = app.loaded.lock().await;
    let path = writable(&app.scene(), &edit.name)?;
    aside(move || {
        if std::fs::read(&path).map_err(ApiError::conflict)? != edit.base.as_bytes() {
            return Err(ApiError::conflict(format!(
                "`{}` has changed on disk, so it was not saved",
                edit.name
            )));
        }
        AtomicFile::replace(&path, edit.text).map_err(ApiError::internal)
    })
    .await??;
    // The file is saved either way, and the status lists the errors of a scene that does not load.
    loaded.reload(&app).await.ok();
    steer(&app, |_| Ok(())).await
}

fn writable(scene: &Scene, name: &str) -> Result<PathBuf, ApiError> {
    let model = &scene.model;
    let found = model.source_files().find(|(file, _)| model.sources().name(*file) == name);
    let (_, path) =
        found.ok_or_else(|| ApiError::missing(format!("`{name}` is not a source file of this scene")))?;
    let folder = std::path::absolute(model.path()).and_then(|path| path.with_file_name(".").canonicalize());
    let (path, folder) =
        (path.canonicalize().map_err(ApiError::conflict)?, folder.map_err(ApiError::conflict)?);
    if !path.starts_with(folder) {
        return Err(ApiError::new(
            StatusCode::FORBIDDEN,
            format!("`{name}` lies outside the scene's folder"),
        ));
    }
    Ok(path)
}
