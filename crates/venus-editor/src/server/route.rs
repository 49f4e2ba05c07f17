//! Turns a blocking handler into a route that reads and writes JSON.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{RawQuery, State};
use axum::http::header::{CONTENT_TYPE, IF_MATCH};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter, on};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::app::App;
use crate::error::{ApiError, ApiResult};

type Route = MethodRouter<Arc<App>>;

pub fn get<Q: DeserializeOwned + 'static>(handle: fn(&App, Q) -> ApiResult) -> Route {
    route(MethodFilter::GET, move |app, _, query| handle(app, query).map(as_json))
}

pub fn post<B: DeserializeOwned + 'static>(handle: fn(&App, B) -> ApiResult) -> Route {
    route(MethodFilter::POST, move |app, _, body| handle(app, body).map(as_json))
}

/// Makes a route that changes the level or its files. A request can name the level that it is meant for.
pub fn change<B: DeserializeOwned + 'static>(handle: fn(&App, B) -> ApiResult) -> Route {
    route(MethodFilter::POST, move |app, headers, body| {
        let level =
            headers.get(IF_MATCH).map(|level| level.to_str().unwrap_or_default().trim_matches('"'));
        app.change(level, || handle(app, body)).map(as_json)
    })
}

/// Makes a route that parses its input from the query of a GET, or the body of a POST. Handlers
/// block, so they run on tokio's blocking threads.
pub fn route<I: DeserializeOwned>(
    method: MethodFilter,
    handle: impl Fn(&App, &HeaderMap, I) -> ApiResult<Response> + Copy + Send + Sync + 'static,
) -> Route {
    on(
        method,
        async move |State(app): State<Arc<App>>,
                    RawQuery(query): RawQuery,
                    headers: HeaderMap,
                    body: Result<Bytes, BytesRejection>| {
            let answer = tokio::task::spawn_blocking(move || {
                let body = body.map_err(|reason| {
                    ApiError::new(reason.status().as_u16(), reason.body_text())
                })?;
                let input = match method {
                    MethodFilter::GET => serde_urlencoded::from_str(&query.unwrap_or_default())?,
                    _ => serde_json::from_slice(if body.is_empty() { b"{}" } else { &body })?,
                };
                handle(&app, &headers, input)
            });
            answer
                .await
                .unwrap_or_else(|_| Err(ApiError::new(500, "the request's handler panicked")))
        },
    )
}

fn as_json(value: Value) -> Response {
    ([(CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::BAD_REQUEST);
        (status, as_json(json!({"error": self.message, "conflict": self.conflict}))).into_response()
    }
}
