//! A client's stay in a room, which outlasts any one connection.

use std::cell::RefCell;
use std::mem::take;
use std::rc::Rc;
use std::time::Duration;

use web_time::Instant;

use super::backoff::Backoff;
use super::error::RoomError;
use super::heartbeat::Heartbeat;
use super::inbox::Inbox;
use super::options::draw_code;
use super::socket::Socket;
use super::url::RelayUrl;
use crate::batch;
use crate::wire::{Hello, Lobby, Mode, Reason, ToClient, ToRelay, to_json};

const ADMISSION_TIMEOUT: Duration = Duration::from_secs(10);
/// A page that is busy for this long may miss the time for its hello.
const LONG_PAUSE: Duration = Duration::from_secs(1);
/// This keeps a game with a very high frame rate within the relay's limit on messages.
const FLUSH_PERIOD: Duration = Duration::from_millis(5);
/// The bound on the batch, and on what waits in the socket.
const MAX_WAITING: usize = 128 * 1024;

pub struct Visit {
    url: RelayUrl,
    pub code: String,
    hello: Hello,
    link: Link,
    backoff: Backoff,
    inbox: Rc<RefCell<Inbox>>,
    batch: Vec<u8>,
    is_flush_due: bool,
    flushed_at: Option<Instant>,
    polled_at: Instant,
    /// Whether polls have paused since the last failure.
    was_held_up: bool,
    first_retries: u8,
    wishes: Wishes,
    /// `None` until admitted.
    pub identity: Option<Identity>,
    pub lobby: Lobby,
    pub error: Option<RoomError>,
}

enum Link {
    Waiting { until: Instant },
    Connecting { socket: Socket, since: Instant },
    Admitted { socket: Socket, heartbeat: Heartbeat, message_bytes: usize },
    Ended,
}

pub struct Identity {
    pub key: String,
    pub address: u8,
}

/// What the game has asked for. Each new connection asks again.
#[derive(Default)]
struct Wishes {
    /// `None` leaves a reclaimed member as ready as it was.
    is_ready: Option<bool>,
    /// Cleared when the relay has answered, so that a start that didn't count can't count later.
    start: bool,
    leave: bool,
}

impl Visit {
    pub fn new(url: RelayUrl, code: String, hello: Hello) -> Self {
        let mut visit = Self {
            url,
            code,
            lobby: Lobby { seats: hello.seats, ..Lobby::default() },
            hello,
            link: Link::Ended,
            backoff: Backoff::default(),
            inbox: Rc::default(),
            batch: Vec::new(),
            is_flush_due: false,
            flushed_at: None,
            polled_at: Instant::now(),
            was_held_up: false,
            first_retries: 3,
            wishes: Wishes::default(),
            identity: None,
            error: None,
        };
        visit.connect(Instant::now());
        visit
    }

    /// Returns the heartbeat while this is a member with a connection.
    pub fn heartbeat(&self) -> Option<&Heartbeat> {
        match &self.link {
            Link::Admitted { heartbeat, .. } if !self.wishes.leave => Some(heartbeat),
            _ => None,
        }
    }

    pub fn has_left(&self) -> bool {
        self.wishes.leave
    }

    pub fn set_ready(&mut self, is_ready: bool) {
        if self.wishes.is_ready.replace(is_ready) != Some(is_ready) {
            self.tell(&ToRelay::Ready { is_ready });
        }
    }

    pub fn start(&mut self) {
        if !self.lobby.has_started {
            self.wishes.start = true;
            self.tell(&ToRelay::Start);
        }
    }

    pub fn leave(&mut self) {
        if !self.wishes.leave {
            self.write_batch();
            self.tell(&ToRelay::Leave);
            self.wishes.leave = true;
        }
    }

    pub fn send(&mut self, to: u8, packet: &[u8]) {
        if self.heartbeat().is_some() {
            batch::push(&mut self.batch, MAX_WAITING, to, packet);
        }
    }

    pub fn flush(&mut self) {
        if self.batch.is_empty() {
            return;
        }
        let now = Instant::now();
        self.is_flush_due = true;
        if self.flushed_at.is_none_or(|last| now - last >= FLUSH_PERIOD) {
            self.flushed_at = Some(now);
            self.write_batch();
        }
    }

    pub fn receive(&mut self) -> Option<(u8, Vec<u8>)> {
        if self.is_flush_due {
            self.flush();
        }
        let waiting = self.inbox.borrow_mut().pop_packet();
        waiting.or_else(|| {
            self.poll();
            self.inbox.borrow_mut().pop_packet()
        })
    }

    pub fn poll(&mut self) {
        let now = Instant::now();
        let pause = now - std::mem::replace(&mut self.polled_at, now);
        self.was_held_up |= pause > LONG_PAUSE;
        match &mut self.link {
            Link::Waiting { until } if now >= *until => return self.connect(now),
            Link::Waiting { .. } | Link::Ended => return,
            Link::Connecting { socket, .. } | Link::Admitted { socket, .. } => socket.poll(),
        }
        let news = take(&mut self.inbox.borrow_mut().news);
        if let Link::Admitted { heartbeat, .. } = &mut self.link {
            heartbeat.advance(now, !news.controls.is_empty(), news.got_packets);
        }
        for message in news.controls {
            self.handle(message, now);
        }
        match (&mut self.link, news.failure) {
            (Link::Waiting { .. } | Link::Ended, _) => {}
            (_, Some(reason)) => self.retry(reason, now),
            (Link::Connecting { since, .. }, None) => {
                if now - *since >= ADMISSION_TIMEOUT {
                    self.retry("it doesn't answer".into(), now);
                }
            }
            (Link::Admitted { heartbeat, .. }, None) => {
                if heartbeat.is_dead() {
                    self.retry("it has stopped answering".into(), now);
                } else if let Some(stamp) = heartbeat.take_ping() {
                    self.tell(&ToRelay::Ping { stamp });
                }
            }
        }
    }

    fn connect(&mut self, now: Instant) {
        self.inbox.borrow_mut().news = Default::default();
        if self.lobby.has_started {
            // A spectator has no seat to lose, and may come back as a new member.
            self.hello.mode = if self.hello.players == 0 { Mode::Join } else { Mode::Resume };
        }
        let hello = to_json(&ToRelay::Hello(self.hello.clone()));
        let socket = Socket::open(&self.url, &self.code, hello, self.inbox.clone());
        self.link = Link::Connecting { socket, since: now };
    }

    fn handle(&mut self, message: ToClient, now: Instant) {
        match (message, &mut self.link) {
            (ToClient::Welcome { key, address, message_bytes, lobby }, Link::Connecting { .. }) => {
                self.lobby = lobby;
                self.enter(Identity { key, address }, message_bytes, now);
            }
            (ToClient::Lobby(lobby), Link::Admitted { .. }) => self.lobby = lobby,
            (ToClient::StartReceived, _) => self.wishes.start = false,
            (ToClient::Pong { stamp }, Link::Admitted { heartbeat, .. }) => {
                heartbeat.receive_pong(stamp);
            }
            (ToClient::Goodbye { reason }, _) => self.dismiss(reason, now),
            _ => {}
        }
    }

    fn enter(&mut self, identity: Identity, message_bytes: usize, now: Instant) {
        if let Link::Connecting { socket, .. } = std::mem::replace(&mut self.link, Link::Ended) {
            self.link = Link::Admitted { socket, heartbeat: Heartbeat::new(now), message_bytes };
        }
        self.backoff = Backoff::default();
        // From now on, a hello is that of a reconnect. A lobby ends with its last connection, so its
        // creator may have to create it again.
        self.hello.keys.clear();
        self.hello.resume = Some(identity.key.clone());
        self.hello.seats = self.lobby.seats;
        if self.hello.mode == Mode::Create {
            self.hello.mode = Mode::JoinOrCreate;
        }
        self.identity = Some(identity);

        let Wishes { is_ready, start, leave } = self.wishes;
        let ready = is_ready.map(|is_ready| ToRelay::Ready { is_ready });
        let wishes = [ready, start.then_some(ToRelay::Start), leave.then_some(ToRelay::Leave)];
        for wish in wishes.iter().flatten() {
            self.tell(wish);
        }
    }

    fn dismiss(&mut self, reason: Reason, now: Instant) {
        let code = self.code.clone();
        let error = match reason {
            Reason::CodeTaken => match draw_code() {
                // Each try uses up a guess, so the relay ends this loop.
                Ok(code) => {
                    (self.code, self.link) = (code, Link::Waiting { until: now });
                    return;
                }
                Err(error) => self.cannot_connect(error.to_string()),
            },
            Reason::NoSuchRoom => RoomError::NoSuchRoom { code },
            Reason::Full => RoomError::Full { code },
            Reason::TooManyGuesses => RoomError::TooManyGuesses,
            Reason::RelayFull => RoomError::RelayFull,
            Reason::UnknownKey | Reason::Left => RoomError::SeatLost,
            Reason::Replaced => RoomError::Replaced,
            Reason::WrongVersion | Reason::BadMessage => RoomError::Incompatible,
        };
        self.end(error);
    }

    /// Gives up the connection. A client that was never admitted tries again only if the game itself
    /// has held it up, as a slow first frame does: a wrong URL must show at once.
    fn retry(&mut self, reason: String, now: Instant) {
        if self.identity.is_none() && take(&mut self.was_held_up) && self.first_retries > 0 {
            self.first_retries -= 1;
            self.link = Link::Waiting { until: now };
        } else if self.identity.is_none() {
            self.end(self.cannot_connect(reason));
        } else if let Some(until) = self.backoff.fail(now) {
            self.link = Link::Waiting { until };
        } else {
            self.end(RoomError::ConnectionLost { reason });
        }
    }

    fn cannot_connect(&self, reason: String) -> RoomError {
        RoomError::CannotConnect { relay: self.url.to_string(), reason }
    }

    fn end(&mut self, error: RoomError) {
        self.link = Link::Ended;
        self.error = (!self.wishes.leave).then_some(error);
    }

    fn tell(&mut self, message: &ToRelay) {
        if let Link::Admitted { socket, .. } = &mut self.link {
            socket.send_text(to_json(message));
        }
    }

    fn write_batch(&mut self) {
        if let Link::Admitted { socket, message_bytes, .. } = &mut self.link {
            for message in batch::messages(&self.batch, *message_bytes) {
                if message.len() <= *message_bytes && socket.backlog() < MAX_WAITING {
                    socket.send_binary(message);
                }
            }
        }
        self.batch.clear();
        self.is_flush_due = false;
    }

    /// Waits briefly for the relay to read the last packets and any leave. A process that ended at
    /// once would reset the connection, and could lose them.
    #[cfg(not(target_family = "wasm"))]
    fn linger(&mut self) {
        let deadline = Instant::now() + Duration::from_millis(200);
        let pause = || {
            std::thread::sleep(Duration::from_micros(500));
            Instant::now() < deadline
        };
        while self.wishes.leave && !matches!(self.link, Link::Ended) && pause() {
            self.poll();
        }
        if let Link::Admitted { socket, .. } = &mut self.link {
            socket.close();
            while self.inbox.borrow().news.failure.is_none() && pause() {
                socket.poll();
            }
        }
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        self.write_batch();
        #[cfg(not(target_family = "wasm"))]
        self.linger();
    }
}
