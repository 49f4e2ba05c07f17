//! The routes under `/api`. docs/editor.md describes each.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{RawQuery, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter, on};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use venus_2d::prelude::*;

use super::files::Files;
use super::image::Images;
use crate::bridge::Bridge;
use crate::error::{ApiError, ApiResult};
use crate::session::{self, FrameRequest, Session};

pub struct App {
    pub bridge: Bridge,
    pub images: Images,
    pub files: Mutex<Files>,
    /// The state that browser tabs share besides the level, such as the selection, with its
    /// revision.
    pub view: Mutex<(u64, Value)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoInput {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct IdQuery {
    id: EntityId,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct IdList {
    ids: Vec<EntityId>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AreaQuery {
    left: f32,
    top: f32,
    right: f32,
    bottom: f32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ImageQuery {
    path: String,
}

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/api/state", get(|app, NoInput {}| app.state()))
        .route(
            "/api/types",
            get(|app, NoInput {}| app.bridge.call(|_, engine| Ok(session::types(engine)))),
        )
        .route(
            "/api/entities",
            get(|app, listing| {
                app.bridge.call(|session, engine| Ok(session.list(engine, listing)))
            }),
        )
        .route(
            "/api/entity",
            get(|app, IdQuery { id }| {
                app.bridge.call(move |_, engine| session::entity(engine, id))
            }),
        )
        .route("/api/within", get(App::within))
        .route("/api/find", post(App::find))
        .route(
            "/api/resources",
            get(|app, NoInput {}| app.bridge.call(|_, engine| Ok(session::resources(engine)))),
        )
        .route(
            "/api/tiles",
            get(|app, IdQuery { id }| app.bridge.call(move |_, engine| session::tiles(engine, id))),
        )
        .route(
            "/api/frame",
            get(|app, request: FrameRequest| {
                let frame = app.bridge.call(|_, engine| Ok(request.draw(engine)?))?;
                app.images.keep(&frame.list);
                Ok(frame.to_json())
            }),
        )
        .route(
            "/api/monitor",
            get(|app, NoInput {}| {
                app.bridge.call(|session, engine| Ok(session.monitor.to_json(engine)))
            }),
        )
        .route("/api/image", route(MethodFilter::GET, App::image))
        .route(
            "/api/edit",
            post(|app, edit| app.bridge.call(|session, engine| session.edit(engine, edit))),
        )
        .route(
            "/api/undo",
            post(|app, NoInput {}| app.bridge.call(|session, engine| session.undo(engine))),
        )
        .route(
            "/api/redo",
            post(|app, NoInput {}| app.bridge.call(|session, engine| session.redo(engine))),
        )
        .route(
            "/api/play",
            post(|app, NoInput {}| app.try_command(|session, engine| session.play(engine, None))),
        )
        .route(
            "/api/step",
            post(|app, NoInput {}| {
                app.try_command(|session, engine| session.play(engine, Some(1)))
            }),
        )
        .route("/api/pause", post(|app, NoInput {}| app.command(|session, _| session.pause())))
        .route("/api/stop", post(|app, NoInput {}| app.command(Session::stop)))
        .route("/api/keys", post(|app, keys| app.command(|session, _| session.set_keys(keys))))
        .route("/api/levels", get(|app, NoInput {}| lock(&app.files).list(&app.bridge)))
        .route(
            "/api/new",
            post(|app, request| app.with_files(|files| files.create(&app.bridge, request))),
        )
        .route(
            "/api/open",
            post(|app, request| app.with_files(|files| files.open(&app.bridge, request))),
        )
        .route(
            "/api/save",
            post(|app, request| app.with_files(|files| files.save(&app.bridge, request))),
        )
        .route(
            "/api/view",
            get(|app, NoInput {}| Ok(lock(&app.view).1.clone())).merge(post(App::set_view)),
        )
        .fallback(async || ApiError::new(404, "there is no such route"))
}

impl App {
    fn state(&self) -> ApiResult {
        let file = lock(&self.files).state();
        let mut state = self.bridge.call(|session, engine| Ok(session.state(engine)))?;
        state["file"] = file;
        state["view"] = lock(&self.view).0.into();
        Ok(state)
    }

    fn try_command(
        &self,
        work: impl FnOnce(&mut Session, &mut Engine) -> ApiResult<()> + Send + 'static,
    ) -> ApiResult {
        self.bridge.call(work).map(|()| json!({}))
    }

    fn command(&self, work: impl FnOnce(&mut Session, &mut Engine) + Send + 'static) -> ApiResult {
        self.try_command(|session, engine| {
            work(session, engine);
            Ok(())
        })
    }

    fn with_files(&self, work: impl FnOnce(&mut Files) -> ApiResult<()>) -> ApiResult {
        work(&mut lock(&self.files)).map(|()| json!({}))
    }

    fn set_view(&self, view: Value) -> ApiResult {
        let mut shared = lock(&self.view);
        *shared = (shared.0 + 1, view);
        Ok(json!({"view": shared.0}))
    }

    fn within(&self, AreaQuery { left, top, right, bottom }: AreaQuery) -> ApiResult {
        let area = Rect { min: vec2(left, top), max: vec2(right, bottom) };
        Ok(json!(
            self.bridge
                .call(move |_, engine| Ok(Vec::from_iter(session::positions(engine, area))))?
        ))
    }

    fn find(&self, IdList { ids }: IdList) -> ApiResult {
        let found = self.bridge.call(|_, engine| {
            Ok(Vec::from_iter(
                ids.into_iter().filter_map(|id| Some((id, engine.entity(id)?.layer()))),
            ))
        });
        Ok(json!(found?))
    }

    fn image(&self, ImageQuery { path }: ImageQuery) -> ApiResult<Response> {
        let bytes = self.images.png(&path).map_err(|error| {
            ApiError::new(404, format!("there is no image {path:?} among the assets: {error:#}"))
        })?;
        Ok(([(CONTENT_TYPE, "image/png")], bytes).into_response())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn get<Q: DeserializeOwned + 'static>(handle: fn(&App, Q) -> ApiResult) -> MethodRouter<Arc<App>> {
    route(MethodFilter::GET, move |app, query| handle(app, query).map(as_json))
}

fn post<B: DeserializeOwned + 'static>(handle: fn(&App, B) -> ApiResult) -> MethodRouter<Arc<App>> {
    route(MethodFilter::POST, move |app, body| handle(app, body).map(as_json))
}

/// Makes a route that parses its input from the query of a GET, or the body of a POST. Handlers
/// block, so they run on tokio's blocking threads.
fn route<I: DeserializeOwned>(
    method: MethodFilter,
    handle: impl Fn(&App, I) -> ApiResult<Response> + Copy + Send + Sync + 'static,
) -> MethodRouter<Arc<App>> {
    on(
        method,
        async move |State(app): State<Arc<App>>,
                    RawQuery(query): RawQuery,
                    body: Result<Bytes, BytesRejection>| {
            let answer = tokio::task::spawn_blocking(move || {
                let body = body.map_err(|reason| {
                    ApiError::new(reason.status().as_u16(), reason.body_text())
                })?;
                let input = match method {
                    MethodFilter::GET => serde_urlencoded::from_str(&query.unwrap_or_default())?,
                    _ => serde_json::from_slice(if body.is_empty() { b"{}" } else { &body })?,
                };
                handle(&app, input)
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
