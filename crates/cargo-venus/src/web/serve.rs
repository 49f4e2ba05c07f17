//! Serves a built game to this machine.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use anyhow::{Context, Result};
use axum::Router;
use axum::http::HeaderValue;
use axum::http::header::CACHE_CONTROL;
use tower_http::services::ServeDir;
use tower_http::set_header::SetResponseHeaderLayer;

pub fn bind(port: u16) -> Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("can't serve on port {port}: pick another with --port"))
}

/// Serves the folder until the program is ended.
pub fn serve(listener: TcpListener, folder: &Path) -> Result<()> {
    // A browser must not keep the previous build.
    let no_store =
        SetResponseHeaderLayer::overriding(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    let router = Router::new().fallback_service(ServeDir::new(folder)).layer(no_store);
    listener.set_nonblocking(true)?;
    println!("Serving it at http://{}/ until Ctrl+C.", listener.local_addr()?);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    Ok(runtime.block_on(async {
        axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await
    })?)
}
