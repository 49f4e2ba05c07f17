//! A little TCP proxy that picks a relay by the hash of the path, and can break its connections.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::common::tcp;

pub struct Proxy {
    pub url: String,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    is_down: AtomicBool,
    is_dropped: AtomicBool,
    links: Mutex<Vec<Arc<Link>>>,
}

struct Link {
    client: TcpStream,
    relay: TcpStream,
    /// A muted link passes on nothing, not even its end.
    is_muted: AtomicBool,
}

impl Proxy {
    /// Forwards what is below `/game`, without that prefix.
    pub fn new(relays: &[&str]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/game/", listener.local_addr().unwrap());
        let relays = Vec::from_iter(relays.iter().map(|url| url.to_string()));
        let state = Arc::new(State::default());
        let shared = state.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                if shared.is_dropped.load(SeqCst) {
                    break;
                } else if !shared.is_down.load(SeqCst) {
                    _ = forward(client, &relays, &shared);
                }
            }
        });
        Self { url, state }
    }

    /// Ends the connections, and refuses new ones until `restore`.
    pub fn cut(&self) {
        self.state.is_down.store(true, SeqCst);
        for link in self.state.links.lock().unwrap().drain(..) {
            link.close();
        }
    }

    pub fn restore(&self) {
        self.state.is_down.store(false, SeqCst);
    }

    /// Makes the present connections lose everything, without telling either end.
    pub fn mute(&self) {
        for link in self.state.links.lock().unwrap().iter() {
            link.is_muted.store(true, SeqCst);
        }
    }

    /// Ends the connections for the clients, while the relay thinks that they are open.
    pub fn half_open(&self) {
        self.mute();
        for link in self.state.links.lock().unwrap().iter() {
            _ = link.client.shutdown(Shutdown::Both);
        }
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.cut();
        self.state.is_dropped.store(true, SeqCst);
        // This wakes the accepting thread.
        _ = TcpStream::connect(self.url.split('/').nth(2).unwrap());
    }
}

impl Link {
    fn close(&self) {
        _ = self.client.shutdown(Shutdown::Both);
        _ = self.relay.shutdown(Shutdown::Both);
    }

    fn copy(&self, mut from: &TcpStream, mut to: &TcpStream) {
        let mut buffer = [0; 4096];
        while let Ok(count @ 1..) = from.read(&mut buffer) {
            if !self.is_muted.load(SeqCst) && to.write_all(&buffer[..count]).is_err() {
                break;
            }
        }
        if !self.is_muted.load(SeqCst) {
            self.close();
        }
    }
}

fn forward(client: TcpStream, relays: &[String], state: &State) -> Option<()> {
    // With a buffer of one byte, the reader takes nothing beyond the line.
    let line = BufReader::with_capacity(1, &client).lines().next()?.ok()?;
    let rest = line.strip_prefix("GET /game")?;
    let hash: usize = rest.bytes().map(usize::from).sum();
    let mut relay = tcp(&relays[hash % relays.len()]).0;
    relay.set_read_timeout(None).ok()?;
    write!(relay, "GET {rest}\r\n").ok()?;
    client.set_nodelay(true).ok()?;

    let link = Arc::new(Link { client, relay, is_muted: AtomicBool::new(false) });
    state.links.lock().unwrap().push(link.clone());
    let back = link.clone();
    thread::spawn(move || link.copy(&link.client, &link.relay));
    thread::spawn(move || back.copy(&back.relay, &back.client));
    Some(())
}
