//! Setting up a relay, and running it.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::runtime::{self, Runtime};
use tokio::sync::oneshot;

use super::limits::Limits;
use super::listener;
use super::lock::lock;
use super::rooms::Rooms;
use super::routes::{Shared, router};

/// A server that keeps rooms, and forwards packets within each. It uses one thread.
///
/// ```
/// let relay = venus_relay::Relay::bind("127.0.0.1:0".parse()?)?.spawn()?;
/// assert!(relay.url().starts_with("ws://127.0.0.1:"));
/// # anyhow::Ok(())
/// ```
#[derive(Debug)]
pub struct Relay {
    listener: TcpListener,
    address: SocketAddr,
    limits: Limits,
    folder: Option<PathBuf>,
    is_behind_proxy: bool,
}

impl Relay {
    /// Listens at an address. With port 0, the system picks a free port.
    pub fn bind(address: SocketAddr) -> Result<Self> {
        let listener = listener::bind(address).with_context(|| {
            format!("can't listen at {address}: pick a free port, and an address of this machine")
        })?;
        let address = listener.local_addr()?;
        let limits = Limits::default();
        Ok(Self { listener, address, limits, folder: None, is_behind_proxy: false })
    }

    /// Returns the address that the relay listens at, with its real port.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Replaces the default limits.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Also serves every file in a folder over HTTP, such as the one that `cargo venus web` built.
    pub fn serve_folder(self, path: impl Into<PathBuf>) -> Self {
        Self { folder: Some(path.into()), ..self }
    }

    /// Sets whether to take a client's address from the header `X-Real-IP`, and to leave the count
    /// of each address's connections to the proxy. Nothing but the proxy may then reach the relay.
    pub fn behind_proxy(self, is_behind_proxy: bool) -> Self {
        Self { is_behind_proxy, ..self }
    }

    /// Runs the relay on this thread, and returns only if it can't start.
    pub fn run(self) -> Result<()> {
        self.into_runtime()?.block_on(std::future::pending())
    }

    /// Runs the relay on a thread of its own, until the result is dropped.
    pub fn spawn(self) -> Result<RunningRelay> {
        let address = self.address;
        let runtime = self.into_runtime()?;
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new()
            .name("venus-relay".into())
            .spawn(move || _ = runtime.block_on(stopped))
            .context("can't start the relay's thread")?;
        Ok(RunningRelay { address, running: Some((stop, thread)) })
    }

    /// Returns a runtime with the relay's tasks, which run while a thread blocks on it.
    fn into_runtime(self) -> Result<Runtime> {
        let Self { listener, mut limits, folder, is_behind_proxy, .. } = self;
        limits.validate()?;
        if let Some(folder) = &folder {
            ensure!(
                folder.is_dir(),
                "can't serve {}: it is not a folder. `cargo venus web` builds one",
                folder.display()
            );
        }
        if is_behind_proxy {
            limits.connections_per_address = usize::MAX;
        }

        // The blocking threads read the served files.
        let runtime =
            runtime::Builder::new_current_thread().enable_all().max_blocking_threads(2).build()?;
        let listener = {
            let _entered = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        let rooms = Arc::new(Mutex::new(Rooms::new(limits.clone())));
        let shared = Shared { rooms: rooms.clone(), limits: limits.clone(), is_behind_proxy };
        let sweep_period = (limits.empty_room_timeout / 4).min(Duration::from_secs(1));
        runtime.spawn(listener::accept(listener, router(shared, folder.as_deref()), limits));
        runtime.spawn(async move {
            loop {
                tokio::time::sleep(sweep_period).await;
                lock(&rooms).sweep();
            }
        });
        Ok(runtime)
    }
}

/// A relay on its own thread. Dropping this stops the relay, and ends its connections.
#[derive(Debug)]
#[must_use = "the relay stops when this is dropped"]
pub struct RunningRelay {
    address: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl RunningRelay {
    /// Returns the URL by which this machine reaches the relay, such as `ws://127.0.0.1:7878`.
    pub fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(match address {
                SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
                SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
            });
        }
        format!("ws://{address}")
    }
}

impl Drop for RunningRelay {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}
