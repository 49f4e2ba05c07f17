//! The accept loop. Unlike `axum::serve`, it counts connections and gives each a deadline.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use socket2::SockRef;
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};

use super::limits::Limits;
use super::routes::Peer;
use super::stream::Stream;
use crate::wire::KERNEL_BUFFER;

const HTTP_BUFFER: usize = 32 * 1024;

pub fn bind(address: SocketAddr) -> io::Result<std::net::TcpListener> {
    let listener = std::net::TcpListener::bind(address)?;
    listener.set_nonblocking(true)?;
    // Accepted sockets inherit these.
    let socket = SockRef::from(&listener);
    socket.set_send_buffer_size(KERNEL_BUFFER)?;
    socket.set_recv_buffer_size(KERNEL_BUFFER)?;
    Ok(listener)
}

pub async fn accept(listener: TcpListener, router: Router, limits: Limits) -> Infallible {
    let counts = Arc::default();
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(limits.hello_timeout);
    http.max_buf_size(HTTP_BUFFER);
    loop {
        let Ok((socket, peer)) = listener.accept().await else {
            // The process may be out of file descriptors until a connection ends.
            sleep(Duration::from_millis(10)).await;
            continue;
        };
        _ = socket.set_nodelay(true);
        let Some(stream) = Stream::admit(socket, peer.ip().into(), &counts, &limits) else {
            continue;
        };
        let router = TowerToHyperService::new(router.clone());
        let service = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(Peer(peer.ip()));
            router.call(request)
        });
        // An upgrade ends this future, and hands the stream to another task.
        let serving = http.serve_connection(TokioIo::new(stream), service).with_upgrades();
        tokio::spawn(timeout(limits.http_timeout, serving));
    }
}
