//! The routes under `/api`. docs/editor-api.md describes each.

use std::sync::Arc;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, Method};
use axum::response::{IntoResponse, Response};
use axum::routing::MethodFilter;
use serde::Deserialize;
use serde_json::{Value, json};
use venus_2d::prelude::*;

use super::app::App;
use super::files::Files;
use super::lock;
use super::route::{change, get, post, route};
use crate::error::{ApiError, ApiResult};
use crate::folder::Kind;
use crate::session::{self, FrameRequest, Session};

/// The inspector shows no more entities at once.
const MAX_INSPECTED: usize = 1000;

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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Named {
    name: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Seek {
    tick: u64,
}

pub fn routes() -> Router<Arc<App>> {
    reading()
        .merge(editing())
        .merge(playing())
        .merge(files())
        .fallback(async || ApiError::new(404, "there is no such route"))
}

pub async fn wrong_method(method: Method) -> ApiError {
    ApiError::new(
        405,
        format!("this route doesn't take {method}: the Allow header says what it takes"),
    )
}

fn reading() -> Router<Arc<App>> {
    Router::new()
        .route("/api/state", get(|app, NoInput {}| app.state()))
        .route(
            "/api/view",
            get(|app, NoInput {}| Ok(lock(&app.view).1.clone())).merge(post(App::set_view)),
        )
        .route("/api/types", get(|app, NoInput {}| read(app, session::types)))
        .route("/api/schemas", get(|app, NoInput {}| app.schemas()))
        .route("/api/choices", get(|app, NoInput {}| app.choices()))
        .route(
            "/api/entities",
            get(|app, query| app.bridge.call(|session, engine| Ok(session.list(engine, query)))),
        )
        .route(
            "/api/tree",
            post(|app, query| app.bridge.call(|session, engine| Ok(session.tree(engine, query)))),
        )
        .route(
            "/api/entity",
            get(|app, IdQuery { id }| {
                app.bridge.call(move |_, engine| session::entity(engine, id))
            }),
        )
        .route("/api/inspect", post(inspect))
        .route("/api/within", get(within))
        .route("/api/find", post(find))
        .route(
            "/api/resources",
            get(|app, NoInput {}| app.bridge.call(|session, engine| Ok(session.resources(engine)))),
        )
        .route("/api/maps", get(|app, NoInput {}| read(app, session::maps)))
        .route(
            "/api/tiles",
            get(|app, IdQuery { id }| app.bridge.call(move |_, engine| session::tiles(engine, id))),
        )
        .route(
            "/api/cells",
            get(|app, query| app.bridge.call(|_, engine| session::cells(engine, query))),
        )
        .route("/api/frame", get(frame))
        .route("/api/image", route(MethodFilter::GET, image))
}

fn editing() -> Router<Arc<App>> {
    let prefab = get(|app, Named { name }| {
        app.bridge.call(move |session, engine| session.prefab(engine, &name))
    })
    .merge(change(|app, request| {
        app.bridge.call(|session, engine| session.edit_prefab(engine, request))
    }));
    Router::new()
        .route(
            "/api/edit",
            change(|app, edit| app.bridge.call(|session, engine| session.edit(engine, edit))),
        )
        .route("/api/undo", change(|app, NoInput {}| app.bridge.call(Session::undo)))
        .route("/api/redo", change(|app, NoInput {}| app.bridge.call(Session::redo)))
        .route(
            "/api/copy",
            change(|app, IdList { ids }| {
                app.bridge.call(move |session, engine| session.copy(engine, &ids))
            }),
        )
        .route("/api/prefab", prefab)
}

fn playing() -> Router<Arc<App>> {
    Router::new()
        .route(
            "/api/play",
            post(|app, NoInput {}| try_command(app, |session, engine| session.play(engine, None))),
        )
        .route(
            "/api/step",
            post(|app, NoInput {}| {
                try_command(app, |session, engine| session.play(engine, Some(1)))
            }),
        )
        .route("/api/pause", post(|app, NoInput {}| command(app, |session, _| session.pause())))
        .route("/api/stop", post(|app, NoInput {}| command(app, Session::stop)))
        .route("/api/keys", post(|app, keys| command(app, |session, _| session.set_keys(keys))))
        .route(
            "/api/monitor",
            get(|app, NoInput {}| {
                app.bridge.call(|session, engine| Ok(session.monitor.to_json(engine)))
            }),
        )
        .route(
            "/api/timeline",
            get(|app, query| {
                app.bridge.call(|session, engine| Ok(session.timeline(engine, query)))
            }),
        )
        .route(
            "/api/seek",
            change(|app, Seek { tick }| {
                try_command(app, move |session, engine| session.seek(engine, tick))
            }),
        )
        .route("/api/replay", post(replay))
        .route("/api/take_over", post(|app, NoInput {}| try_command(app, Session::take_over)))
}

fn files() -> Router<Arc<App>> {
    Router::new()
        .route("/api/levels", get(|app, NoInput {}| lock(&app.files).list(&app.bridge)))
        .route(
            "/api/new",
            change(|app, request| with_files(app, |files| files.create(&app.bridge, request))),
        )
        .route(
            "/api/open",
            change(|app, request| with_files(app, |files| files.open(&app.bridge, request))),
        )
        .route(
            "/api/save",
            change(|app, request| with_files(app, |files| files.save(&app.bridge, request))),
        )
        .route(
            "/api/recover",
            change(|app, request| with_files(app, |files| files.recover(&app.bridge, request))),
        )
        .route(
            "/api/discard",
            post(|app, Named { name }| {
                with_files(app, |files| Ok(files.folder.remove(Kind::Recovery, &name)?))
            }),
        )
        .route(
            "/api/settings",
            change(|app, new| with_files(app, |files| Ok(files.change_settings(new)?))),
        )
}

fn read(app: &App, describe: fn(&Engine) -> Value) -> ApiResult {
    app.bridge.call(move |_, engine| Ok(describe(engine)))
}

fn try_command(
    app: &App,
    work: impl FnOnce(&mut Session, &mut Engine) -> ApiResult<()> + Send + 'static,
) -> ApiResult {
    app.bridge.call(work).map(|()| json!({}))
}

fn command(app: &App, work: impl FnOnce(&mut Session, &mut Engine) + Send + 'static) -> ApiResult {
    try_command(app, |session, engine| {
        work(session, engine);
        Ok(())
    })
}

fn with_files(app: &App, work: impl FnOnce(&mut Files) -> ApiResult<()>) -> ApiResult {
    work(&mut lock(&app.files)).map(|()| json!({}))
}

fn inspect(app: &App, IdList { ids }: IdList) -> ApiResult {
    if ids.len() > MAX_INSPECTED {
        return Err(ApiError::new(
            400,
            format!("inspect at most {MAX_INSPECTED} entities at once"),
        ));
    }
    app.bridge.call(|_, engine| {
        Ok(ids.into_iter().filter_map(|id| session::entity(engine, id).ok()).collect())
    })
}

fn within(app: &App, AreaQuery { left, top, right, bottom }: AreaQuery) -> ApiResult {
    let area = Rect { min: vec2(left, top), max: vec2(right, bottom) };
    Ok(json!(
        app.bridge.call(move |_, engine| Ok(Vec::from_iter(session::positions(engine, area))))?
    ))
}

fn find(app: &App, IdList { ids }: IdList) -> ApiResult {
    let found = app.bridge.call(|_, engine| {
        Ok(Vec::from_iter(ids.into_iter().filter_map(|id| Some((id, engine.entity(id)?.layer())))))
    });
    Ok(json!(found?))
}

fn frame(app: &App, request: FrameRequest) -> ApiResult {
    let frame = app.bridge.call(|_, engine| Ok(request.draw(engine)?))?;
    app.images.keep(&frame.list);
    Ok(frame.to_json())
}

fn image(app: &App, _: &HeaderMap, ImageQuery { path }: ImageQuery) -> ApiResult<Response> {
    let bytes = app.images.png(&path).map_err(|error| {
        ApiError::new(404, format!("there is no image {path:?} among the assets: {error:#}"))
    })?;
    Ok(([(CONTENT_TYPE, "image/png")], bytes).into_response())
}

fn replay(app: &App, Named { name }: Named) -> ApiResult {
    let (path, _) = lock(&app.files).folder.find(Kind::Recording, &name)?;
    try_command(app, move |session, engine| session.open_recording(engine, &path))
}
