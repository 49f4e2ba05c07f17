//! What each HTTP path leads to: a room's WebSocket, or the served folder.

use std::net::IpAddr;
use std::path::Path;
use std::sync::{Arc, Mutex};

use axum::extract::{self, State, WebSocketUpgrade};
use axum::http::header::CACHE_CONTROL;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use tower_http::services::ServeDir;
use tower_http::set_header::SetResponseHeader;

use super::connection::Connection;
use super::limits::Limits;
use super::rooms::Rooms;
use crate::wire::normalize_code;

#[derive(Clone)]
pub struct Shared {
    pub rooms: Arc<Mutex<Rooms>>,
    pub limits: Limits,
    pub is_behind_proxy: bool,
}

/// The address at the other end of a request's TCP connection.
#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

pub fn router(shared: Shared, folder: Option<&Path>) -> Router {
    let router = Router::new().route("/rooms/{code}", get(upgrade)).with_state(shared);
    match folder {
        // A browser must ask whether its copy is still the current build.
        Some(folder) => router.fallback_service(SetResponseHeader::overriding(
            ServeDir::new(folder),
            CACHE_CONTROL,
            HeaderValue::from_static("no-cache"),
        )),
        None => router.route("/", get("This is a venus-relay. Give its URL to a game.\n")),
    }
}

async fn upgrade(
    State(Shared { rooms, limits, is_behind_proxy }): State<Shared>,
    Extension(Peer(peer)): Extension<Peer>,
    extract::Path(code): extract::Path<String>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    let code = match normalize_code(&code) {
        Ok(code) => code,
        Err(error) => return (StatusCode::BAD_REQUEST, error.to_string()).into_response(),
    };
    let forwarded = headers.get("x-real-ip").filter(|_| is_behind_proxy);
    let address = forwarded.and_then(|value| value.to_str().ok()?.parse().ok()).unwrap_or(peer);
    upgrade
        .read_buffer_size(2048)
        .write_buffer_size(16 * 1024)
        // Only the pongs for a client that pings and never reads can reach this.
        .max_write_buffer_size(64 * 1024)
        .max_frame_size(limits.message_bytes)
        .max_message_size(limits.message_bytes)
        .on_upgrade(move |socket| Connection::new(rooms, limits, code, address.into()).run(socket))
}
