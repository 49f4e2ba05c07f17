//! The conversation with one client, from its hello to the closing of its WebSocket.

use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::extract::ws::{Message, WebSocket};
use futures_util::future::{Either, select};
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use tokio::time::{sleep, timeout};

use super::bucket::Bucket;
use super::limits::Limits;
use super::lock::lock;
use super::origin::Origin;
use super::outbox::Outbox;
use super::rooms::Rooms;
use crate::wire::{Hello, MAX_KEYS, MAX_SEATS, Reason, SEATS, ToClient, ToRelay, VERSION};

/// How long a client has to read its goodbye and answer the closing handshake.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

type Reader = SplitStream<WebSocket>;
type Writer = SplitSink<WebSocket, Message>;

pub struct Connection {
    rooms: Arc<Mutex<Rooms>>,
    limits: Limits,
    code: String,
    origin: Origin,
    outbox: Arc<Outbox>,
}

impl Connection {
    pub fn new(rooms: Arc<Mutex<Rooms>>, limits: Limits, code: String, origin: Origin) -> Self {
        let outbox = Arc::new(Outbox::new(limits.queue_bytes));
        Self { rooms, limits, code, origin, outbox }
    }

    pub async fn run(self, socket: WebSocket) {
        let (mut writer, mut reader) = socket.split();
        {
            let (reading, writing) = (pin!(self.read(&mut reader)), pin!(self.write(&mut writer)));
            let ending = select(reading, writing).await;
            let has_left = matches!(ending, Either::Left((Some(Reason::Left), _)));
            lock(&self.rooms).disconnect(&self.code, &self.outbox, has_left);
            if let Either::Left((Some(reason), writing)) = ending {
                self.outbox.push_control(ToClient::Goodbye { reason });
                _ = timeout(CLOSE_TIMEOUT, writing).await;
            }
        }
        // Closing a socket with unread data resets it, and the client might then lose the goodbye.
        let closing = async {
            _ = writer.close().await;
            while let Some(Ok(_)) = reader.next().await {}
        };
        _ = timeout(CLOSE_TIMEOUT, closing).await;
    }

    /// Acts on the client's messages until the connection must end. Returns what to tell the client,
    /// if anything.
    async fn read(&self, reader: &mut Reader) -> Option<Reason> {
        let first = timeout(self.limits.hello_timeout, reader.next()).await.ok()??.ok()?;
        let admitted = parse_hello(&first).and_then(|hello| {
            lock(&self.rooms).admit(&self.code, &hello, self.origin, self.outbox.clone())
        });
        if let Err(reason) = admitted {
            return Some(reason);
        }
        // It shares the socket's read buffer, which can't be reused while it lives.
        drop(first);

        let mut allowance = Bucket::for_traffic(self.limits.messages_per_second);
        loop {
            if let Err(reason) = self.handle(self.next_message(reader).await?) {
                return Some(reason);
            }
            let now = Instant::now();
            allowance.spend(1, now);
            if let Some(wait) = allowance.wait(now) {
                sleep(wait).await;
            }
        }
    }

    /// Waits for a message, and pings a silent client. Returns `None` once the client is gone.
    async fn next_message(&self, reader: &mut Reader) -> Option<Message> {
        const PARTS: u32 = 3;
        for _ in 0..PARTS {
            match timeout(self.limits.idle_timeout / PARTS, reader.next()).await {
                Ok(message) => return message?.ok().filter(|it| !matches!(it, Message::Close(_))),
                Err(_) => self.outbox.push_ping(),
            }
        }
        None
    }

    fn handle(&self, message: Message) -> Result<(), Reason> {
        let mut rooms = lock(&self.rooms);
        let (room, own) = rooms.find(&self.code, &self.outbox).ok_or(Reason::Replaced)?;
        match message {
            Message::Binary(batch) => room.forward(own, &batch),
            Message::Text(text) => match serde_json::from_str(&text) {
                Ok(ToRelay::Ready { is_ready }) => room.set_ready(own, is_ready),
                Ok(ToRelay::Start) => {
                    room.start(own);
                    self.outbox.push_control(ToClient::StartReceived);
                }
                Ok(ToRelay::Ping { stamp }) => self.outbox.push_control(ToClient::Pong { stamp }),
                Ok(ToRelay::Leave) => return Err(Reason::Left),
                Ok(ToRelay::Hello(_)) | Err(_) => return Err(Reason::BadMessage),
            },
            Message::Ping(_) | Message::Pong(_) | Message::Close(_) => {}
        }
        Ok(())
    }

    /// Writes the outbox, until a goodbye has gone out or a write fails.
    async fn write(&self, writer: &mut Writer) {
        loop {
            let waiting = self.outbox.take().await;
            let writing = async {
                for message in waiting.messages() {
                    writer.feed(message).await?;
                }
                writer.flush().await
            };
            let written = timeout(self.limits.write_timeout, writing).await;
            if !matches!(written, Ok(Ok(()))) || waiting.has_goodbye() {
                return;
            }
        }
    }
}

fn parse_hello(message: &Message) -> Result<Hello, Reason> {
    /// The one field that the hello of every version has.
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    let Message::Text(text) = message else { return Err(Reason::BadMessage) };
    if serde_json::from_str(text).is_ok_and(|Versioned { version }| version != VERSION) {
        return Err(Reason::WrongVersion);
    }
    match serde_json::from_str(text) {
        Ok(ToRelay::Hello(hello))
            if SEATS.contains(&hello.seats)
                && hello.players <= MAX_SEATS
                && hello.keys.len() <= MAX_KEYS =>
        {
            Ok(hello)
        }
        _ => Err(Reason::BadMessage),
    }
}
