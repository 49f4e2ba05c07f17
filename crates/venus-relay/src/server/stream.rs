//! An accepted TCP connection, which is counted while it lives and is read no faster than the limit.
//! Below the WebSocket, these limits also cover HTTP, and frames that never finish a message.

use std::collections::HashMap;
use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};
use std::time::Instant;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Sleep, sleep};

use super::bucket::Bucket;
use super::limits::Limits;
use super::lock::lock;
use super::origin::Origin;

/// The open connections.
#[derive(Default)]
pub struct Counts {
    total: usize,
    by_origin: HashMap<Origin, usize>,
}

pub struct Stream {
    socket: TcpStream,
    origin: Origin,
    counts: Arc<Mutex<Counts>>,
    allowance: Bucket,
    pause: Option<Pin<Box<Sleep>>>,
}

impl Stream {
    /// Returns `None`, and so closes the socket, if there are too many.
    pub fn admit(
        socket: TcpStream,
        origin: Origin,
        counts: &Arc<Mutex<Counts>>,
        limits: &Limits,
    ) -> Option<Self> {
        let Counts { total, by_origin } = &mut *lock(counts);
        let own = by_origin.get(&origin).copied().unwrap_or(0);
        if *total >= limits.connections || own >= limits.connections_per_address {
            return None;
        }
        *total += 1;
        by_origin.insert(origin, own + 1);
        let allowance = Bucket::for_traffic(limits.bytes_per_second);
        Some(Self { socket, origin, counts: counts.clone(), allowance, pause: None })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let mut counts = lock(&self.counts);
        counts.total -= 1;
        if let Some(own @ 2..) = counts.by_origin.remove(&self.origin) {
            counts.by_origin.insert(self.origin, own - 1);
        }
    }
}

impl AsyncRead for Stream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        if let Some(pause) = &mut self.pause {
            ready!(pause.as_mut().poll(context));
            self.pause = None;
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.socket).poll_read(context, buffer))?;
        let now = Instant::now();
        self.allowance.spend(buffer.filled().len() - before, now);
        self.pause = self.allowance.wait(now).map(|wait| Box::pin(sleep(wait)));
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Stream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}
