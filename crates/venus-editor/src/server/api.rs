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
use crate::link::Link;
use crate::refusal::{Answer, Refusal};
use crate::session::{self, Framing, Session};

pub struct App {
    pub link: Link,
    pub assets: Assets,
    pub files: Mutex<Files>,
    /// What pages share besides the level, such as the selection; with how often it was set.
    pub view: Mutex<(u64, Value)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Nothing {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct One {
    id: EntityId,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Several {
    ids: Vec<EntityId>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Area {
    left: f32,
    top: f32,
    right: f32,
    bottom: f32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Image {
    path: String,
}

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/api/state", get(|app, Nothing {}| app.state()))
        .route(
            "/api/types",
            get(|app, Nothing {}| app.link.ask(|_, engine| Ok(session::types(engine)))),
        )
        .route(
            "/api/entities",
            get(|app, listing| app.link.ask(|session, engine| Ok(session.list(engine, listing)))),
        )
        .route(
            "/api/entity",
            get(|app, One { id }| app.link.ask(move |_, engine| session::entity(engine, id))),
        )
        .route("/api/within", get(App::within))
        .route("/api/find", post(App::find))
        .route(
            "/api/resources",
            get(|app, Nothing {}| app.link.ask(|_, engine| Ok(session::resources(engine)))),
        )
        .route(
            "/api/tiles",
            get(|app, One { id }| app.link.ask(move |_, engine| session::tiles(engine, id))),
        )
        .route(
            "/api/frame",
            get(|app, framing: Framing| {
                Ok(app.link.ask(|_, engine| Ok(framing.draw(engine)?))?.to_json())
            }),
        )
        .route(
            "/api/monitor",
            get(|app, Nothing {}| {
                app.link.ask(|session, engine| Ok(session.monitor.to_json(engine)))
            }),
        )
        .route("/api/image", route(MethodFilter::GET, App::image))
        .route(
            "/api/edit",
            post(|app, edit| app.link.ask(|session, engine| session.edit(engine, edit))),
        )
        .route(
            "/api/undo",
            post(|app, Nothing {}| app.link.ask(|session, engine| session.travel(engine, true))),
        )
        .route(
            "/api/redo",
            post(|app, Nothing {}| app.link.ask(|session, engine| session.travel(engine, false))),
        )
        .route(
            "/api/play",
            post(|app, Nothing {}| app.control(|session, engine| session.play(engine, None))),
        )
        .route(
            "/api/step",
            post(|app, Nothing {}| app.control(|session, engine| session.play(engine, Some(1)))),
        )
        .route("/api/pause", post(|app, Nothing {}| app.tell(|session, _| session.pause())))
        .route("/api/stop", post(|app, Nothing {}| app.tell(Session::stop)))
        .route("/api/keys", post(|app, keys| app.tell(|session, _| session.set_keys(keys))))
        .route("/api/levels", get(|app, Nothing {}| lock(&app.files).list(&app.link)))
        .route(
            "/api/new",
            post(|app, request| app.with_files(|files| files.create(&app.link, request))),
        )
        .route(
            "/api/open",
            post(|app, request| app.with_files(|files| files.open(&app.link, request))),
        )
        .route(
            "/api/save",
            post(|app, request| app.with_files(|files| files.save(&app.link, request))),
        )
        .route(
            "/api/view",
            get(|app, Nothing {}| Ok(lock(&app.view).1.clone())).merge(post(App::set_view)),
        )
        .fallback(async || Refusal::new(404, "there is no such route"))
}

impl App {
    fn state(&self) -> Answer {
        let file = lock(&self.files).state();
        let mut state = self.link.ask(|session, engine| Ok(session.state(engine)))?;
        (state["file"], state["view"]) = (file, lock(&self.view).0.into());
        Ok(state)
    }

    fn control(
        &self,
        work: impl FnOnce(&mut Session, &mut Engine) -> Answer<()> + Send + 'static,
    ) -> Answer {
        self.link.ask(work).map(|()| json!({}))
    }

    fn tell(&self, work: impl FnOnce(&mut Session, &mut Engine) + Send + 'static) -> Answer {
        self.control(|session, engine| {
            work(session, engine);
            Ok(())
        })
    }

    fn with_files(&self, work: impl FnOnce(&mut Files) -> Answer<()>) -> Answer {
        work(&mut lock(&self.files)).map(|()| json!({}))
    }

    fn set_view(&self, view: Value) -> Answer {
        let mut held = lock(&self.view);
        *held = (held.0 + 1, view);
        Ok(json!({"view": held.0}))
    }

    fn within(&self, Area { left, top, right, bottom }: Area) -> Answer {
        let area = Rect { min: vec2(left, top), max: vec2(right, bottom) };
        Ok(json!(
            self.link.ask(move |_, engine| Ok(Vec::from_iter(session::places(engine, area))))?
        ))
    }

    fn find(&self, Several { ids }: Several) -> Answer {
        let found = self.link.ask(|_, engine| {
            Ok(Vec::from_iter(
                ids.into_iter().filter_map(|id| Some((id, engine.entity(id)?.layer()))),
            ))
        });
        Ok(json!(found?))
    }

    fn image(&self, Image { path }: Image) -> Answer<Response> {
        let bytes = self.assets.read(&path).ok().filter(|bytes| bytes.starts_with(b"\x89PNG"));
        let bytes = bytes.ok_or_else(|| {
            Refusal::new(404, format!("there is no PNG {path:?} among the assets"))
        })?;
        Ok(([(CONTENT_TYPE, "image/png")], bytes.into_owned()).into_response())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn get<Q: DeserializeOwned + 'static>(handle: fn(&App, Q) -> Answer) -> MethodRouter<Arc<App>> {
    route(MethodFilter::GET, move |app, query| handle(app, query).map(as_json))
}

fn post<B: DeserializeOwned + 'static>(handle: fn(&App, B) -> Answer) -> MethodRouter<Arc<App>> {
    route(MethodFilter::POST, move |app, body| handle(app, body).map(as_json))
}

/// A GET's input is its query, and a POST's its body. Handlers wait, so they run off the runtime.
fn route<I: DeserializeOwned>(
    method: MethodFilter,
    handle: impl Fn(&App, I) -> Answer<Response> + Copy + Send + Sync + 'static,
) -> MethodRouter<Arc<App>> {
    on(
        method,
        async move |State(app): State<Arc<App>>,
                    RawQuery(query): RawQuery,
                    body: Result<Bytes, BytesRejection>| {
            let answer = tokio::task::spawn_blocking(move || {
                let body =
                    body.map_err(|why| Refusal::new(why.status().as_u16(), why.body_text()))?;
                let input = match method {
                    MethodFilter::GET => serde_urlencoded::from_str(&query.unwrap_or_default())?,
                    _ => serde_json::from_slice(if body.is_empty() { b"{}" } else { &body })?,
                };
                handle(&app, input)
            });
            answer.await.unwrap_or_else(|_| Err(Refusal::new(500, "the request ended in a panic")))
        },
    )
}

fn as_json(value: Value) -> Response {
    ([(CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::BAD_REQUEST);
        (status, as_json(json!({"error": self.message, "conflict": self.conflict}))).into_response()
    }
}
