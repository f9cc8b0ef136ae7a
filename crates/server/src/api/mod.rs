//! The routes. Those that ControlForge has keep its paths and its shapes.

mod files;
mod past;
mod runtime;
mod snapshots;
mod socket;
mod subscribe;
mod tasks;
mod variables;
mod viewer;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::http::{Uri, header};
use axum::response::Html;
use axum::routing::get;
use axum::{Router, middleware};
use serde::Deserialize;
use twinstep_sim::Time;
use utoipa::openapi::path::Operation;
use utoipa::openapi::{ContentBuilder, Ref, ResponseBuilder};
use utoipa::{OpenApi, ToSchema};
use utoipa_axum::router::OpenApiRouter;

use crate::app::App;
use crate::error::{self, ApiError};
use crate::{guard, page};

pub const MAX_BODY: usize = 8 << 20;

type Routes = OpenApiRouter<Arc<App>>;
type Shared = axum::extract::State<Arc<App>>;

#[derive(OpenApi)]
#[openapi(info(title = "twinstep", description = "Watch and steer a run."), components(schemas(ApiError)))]
struct Document;

pub fn router(app: Arc<App>) -> Router {
    let areas = [runtime::routes, variables::routes, tasks::routes, snapshots::routes, past::routes];
    let areas = areas.into_iter().chain([files::routes, viewer::routes, subscribe::routes]);
    let routes = areas.fold(Routes::with_openapi(Document::openapi()), |all, area| all.merge(area()));
    let (router, mut document) = routes.split_for_parts();
    for path in document.paths.paths.values_mut() {
        [&mut path.get, &mut path.put, &mut path.post, &mut path.delete]
            .into_iter()
            .flatten()
            .for_each(add_refusal);
    }
    let document = document.to_pretty_json().expect("its keys are strings");
    router
        .route("/", get(Html(page::HTML)))
        .route("/api/openapi.json", get(([(header::CONTENT_TYPE, "application/json")], document)))
        .fallback(async |uri: Uri| {
            ApiError::missing(format!("no route `{}`: see /api/openapi.json", uri.path()))
        })
        .layer(DefaultBodyLimit::max(MAX_BODY))
        .layer(middleware::map_response(error::as_json))
        .layer(middleware::from_fn_with_state(app.clone(), guard::check))
        .with_state(app)
}

fn add_refusal(operation: &mut Operation) {
    let content = ContentBuilder::new().schema(Some(Ref::from_schema_name("Error"))).build();
    let refusal = ResponseBuilder::new().description("Refused").content("application/json", content);
    operation.responses.responses.insert("4XX".into(), refusal.into());
}

/// A number, or text such as `250ms` or `max`.
#[derive(Deserialize, ToSchema)]
#[serde(untagged, expecting = "expected a number or a string")]
enum Quantity {
    Number(f64),
    Text(String),
}

impl Quantity {
    fn parse<T: std::str::FromStr<Err = String>>(&self) -> Result<T, ApiError> {
        match self {
            Quantity::Number(number) => number.to_string().parse(),
            Quantity::Text(text) => text.parse(),
        }
        .map_err(ApiError::bad)
    }

    fn time(&self) -> Result<Time, ApiError> {
        self.parse()
    }
}

/// A body that may be left out, whatever the headers say.
fn optional<T: Default + serde::de::DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    if body.is_empty() { Ok(T::default()) } else { serde_json::from_slice(body).map_err(ApiError::bad) }
}
