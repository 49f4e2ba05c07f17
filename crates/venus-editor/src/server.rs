//! The HTTP server, which runs on its own thread.
//!
//! Every request first passes `guard`, which checks its host, origin and token. `page` serves the
//! built-in web page, and `api` serves the JSON routes. `files` opens and saves levels, `recovery`
//! keeps unsaved work, and `settings` what else the editor remembers.
//!
//! The server never accesses the engine. A handler sends a closure to the game's thread through the
//! [`Bridge`], and waits for the result. Slow work, such as writing JSON and files, stays on the
//! server's threads.

mod api;
mod app;
mod files;
mod guard;
mod image;
mod page;
mod recovery;
mod route;
mod settings;

use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::DefaultBodyLimit;
use axum::{Router, middleware};
pub use files::Files;
use guard::Guard;
use tokio::sync::oneshot;
use venus_2d::prelude::*;

use crate::bridge::Bridge;

/// This is enough for the ids of about 300,000 entities.
const MAX_BODY_BYTES: usize = 4 << 20;

pub struct Server {
    pub url: String,
    /// Dropping it stops the thread.
    _stop: oneshot::Sender<()>,
}

impl Server {
    pub fn start(
        address: SocketAddr,
        bridge: Bridge,
        files: Files,
        assets: Assets,
    ) -> Result<Self> {
        let listener = TcpListener::bind(address)
            .with_context(|| format!("can't listen on {address}: pick another port"))?;
        listener.set_nonblocking(true)?;
        let guard = Guard::new(listener.local_addr()?)?;
        let url = guard.url();
        let routes: Router = page::routes()
            .merge(api::routes().with_state(app::App::start(bridge, files, assets)?))
            .method_not_allowed_fallback(api::wrong_method)
            .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
            .layer(middleware::from_fn_with_state(Arc::new(guard), guard::check));
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(16)
            .build()?;
        let listener = {
            let _context = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        let (stop, stopped) = oneshot::channel();
        std::thread::Builder::new().name("venus-editor".into()).spawn(move || {
            runtime.spawn(axum::serve(listener, routes).into_future());
            let _ = runtime.block_on(stopped);
            runtime.shutdown_background();
        })?;
        Ok(Self { url, _stop: stop })
    }
}

/// A handler that panics leaves nothing half changed, so a poisoned lock is used as it is.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
