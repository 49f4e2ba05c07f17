//! One WebSocket on a desktop. A thread connects, and after that the socket never blocks.

use std::cell::RefCell;
use std::io::ErrorKind;
use std::rc::Rc;
use std::sync::{Arc, Mutex, Weak};
use std::thread;

use anyhow::{Result, anyhow};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, HandshakeError, Message};

use super::inbox::Inbox;
use super::tcp::Tcp;
use super::tls::{self, Stream};
use super::url::RelayUrl;

/// A poll must end even if messages keep coming.
const MESSAGES_PER_POLL: usize = 4096;

type WebSocket = tungstenite::WebSocket<Box<dyn Stream>>;
type Outcome = Mutex<Option<Result<WebSocket>>>;

pub struct Socket {
    /// Where the connecting thread leaves its result.
    outcome: Arc<Outcome>,
    open: Option<WebSocket>,
    backlog: usize,
    inbox: Rc<RefCell<Inbox>>,
}

impl Socket {
    /// Starts to connect. The hello goes out even if nothing polls, so it is never late.
    pub fn open(url: &RelayUrl, code: &str, hello: String, inbox: Rc<RefCell<Inbox>>) -> Self {
        let outcome = Arc::new(Outcome::default());
        let (url, code, wanted) = (url.clone(), code.to_owned(), Arc::downgrade(&outcome));
        let connecting =
            thread::Builder::new().name("venus-relay-connect".into()).spawn(move || {
                let result = connect(&url, &code, hello, &wanted);
                if let Some(Ok(mut outcome)) = wanted.upgrade().as_deref().map(Mutex::lock) {
                    *outcome = Some(result);
                }
            });
        if let Err(error) = connecting {
            inbox.borrow_mut().fail(error);
        }
        Self { outcome, open: None, backlog: 0, inbox }
    }

    /// Moves what has arrived to the inbox, and writes what waits.
    pub fn poll(&mut self) {
        if self.open.is_none() {
            match self.outcome.lock().ok().and_then(|mut outcome| outcome.take()) {
                Some(Ok(socket)) => self.open = Some(socket),
                Some(Err(error)) => self.inbox.borrow_mut().fail(error),
                None => {}
            }
        }
        let Some(socket) = &mut self.open else { return };
        for _ in 0..MESSAGES_PER_POLL {
            match socket.read() {
                Ok(Message::Text(text)) => self.inbox.borrow_mut().push_text(&text),
                Ok(Message::Binary(batch)) => self.inbox.borrow_mut().push_batch(&batch),
                Ok(_) => {}
                Err(error) => {
                    report(&self.inbox, error);
                    break;
                }
            }
        }
        self.flush();
    }

    /// Returns at least the number of bytes that wait to be written.
    pub fn backlog(&self) -> usize {
        self.backlog
    }

    pub fn send_text(&mut self, text: String) {
        self.send(Message::text(text));
    }

    pub fn send_binary(&mut self, bytes: &[u8]) {
        self.send(Message::binary(bytes.to_vec()));
    }

    fn send(&mut self, message: Message) {
        let Some(socket) = &mut self.open else { return };
        self.backlog += message.len();
        if let Err(error) = socket.write(message) {
            report(&self.inbox, error);
        }
        self.flush();
    }

    fn flush(&mut self) {
        match self.open.as_mut().map(WebSocket::flush) {
            Some(Err(error)) => report(&self.inbox, error),
            _ => self.backlog = 0,
        }
    }

    /// Starts the closing handshake. The inbox gets a failure once the relay has answered, and so
    /// has read everything before it.
    pub fn close(&mut self) {
        if let Some(Err(error)) = self.open.as_mut().map(|socket| socket.close(None)) {
            report(&self.inbox, error);
        }
    }
}

fn report(inbox: &RefCell<Inbox>, error: Error) {
    match error {
        Error::Io(it) if it.kind() == ErrorKind::WouldBlock => {}
        error => inbox.borrow_mut().fail(describe(error)),
    }
}

fn describe(error: Error) -> String {
    match error {
        Error::Io(error) => error.to_string(),
        Error::Http(response) => format!("the server answered {}", response.status()),
        error => error.to_string(),
    }
}

fn connect(url: &RelayUrl, code: &str, hello: String, wanted: &Weak<Outcome>) -> Result<WebSocket> {
    let host = url.host.trim_matches(['[', ']']);
    let tcp = Tcp::connect(host, url.port)?;
    let stream = if url.is_secure { tls::secure(host, tcp)? } else { Box::new(tcp) };

    let config = WebSocketConfig::default()
        .read_buffer_size(8 * 1024)
        .max_write_buffer_size(1024 * 1024)
        .max_frame_size(Some(64 * 1024))
        .max_message_size(Some(64 * 1024));
    let handshake =
        tungstenite::client::client_with_config(url.of_room(code), stream, Some(config));
    let (mut socket, _) = handshake.map_err(|error| match error {
        HandshakeError::Interrupted(_) => anyhow!("it doesn't answer"),
        HandshakeError::Failure(error) => anyhow!(describe(error)),
    })?;
    // The hello of an abandoned attempt would take a seat, or replace a later attempt.
    if wanted.strong_count() > 0 {
        socket.send(Message::text(hello))?;
    }
    socket.get_ref().tcp().stop_blocking()?;
    Ok(socket)
}
