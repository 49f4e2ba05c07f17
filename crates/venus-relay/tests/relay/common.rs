//! Starting relays, entering rooms, and waiting.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::thread::sleep;
use std::time::{Duration, Instant};

use venus_relay::{Limits, Relay, Room, RoomError, RoomOptions, RunningRelay};

pub const PATIENCE: Duration = Duration::from_secs(20);
pub const SHORT: Duration = Duration::from_millis(300);
pub const NEVER: Duration = Duration::from_secs(3600);

/// Binds a relay whose timeouts are off, so that none can stand in for the one that a test is about.
pub fn bind(change: impl FnOnce(&mut Limits)) -> Relay {
    let mut limits = Limits::default();
    limits.hello_timeout = NEVER;
    limits.http_timeout = NEVER;
    limits.idle_timeout = NEVER;
    limits.write_timeout = NEVER;
    limits.empty_room_timeout = NEVER;
    change(&mut limits);
    Relay::bind("127.0.0.1:0".parse().unwrap()).unwrap().limits(limits)
}

pub fn relay_with(change: impl FnOnce(&mut Limits)) -> (RunningRelay, String) {
    let relay = bind(change).spawn().unwrap();
    let url = relay.url();
    (relay, url)
}

pub fn relay() -> (RunningRelay, String) {
    relay_with(|_| {})
}

/// Updates the rooms until the condition holds.
#[track_caller]
pub fn until(rooms: &[&Room], mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    loop {
        for room in rooms {
            room.update();
        }
        if condition() {
            return;
        }
        assert!(Instant::now() < deadline, "waited in vain, with {rooms:#?}");
        sleep(Duration::from_millis(1));
    }
}

#[track_caller]
pub fn try_enter(url: &str, options: RoomOptions) -> Result<Room, RoomError> {
    let room = Room::open(url, options).unwrap();
    until(&[&room], || room.own().is_some() || room.error().is_some());
    room.error().map_or(Ok(room), Err)
}

#[track_caller]
pub fn enter(url: &str, options: RoomOptions) -> Room {
    try_enter(url, options).unwrap()
}

/// Enters the room "A", which most tests use.
#[track_caller]
pub fn member(url: &str) -> Room {
    enter(url, RoomOptions::join_or_create("A"))
}

#[track_caller]
pub fn start(rooms: &[&Room]) {
    for room in rooms {
        room.set_ready(true);
    }
    until(rooms, || rooms.iter().all(|room| room.own().unwrap().is_ready));
    for room in rooms {
        room.start();
    }
    until(rooms, || rooms.iter().all(|room| room.has_started()));
}

#[track_caller]
pub fn receive(room: &Room) -> (u8, Vec<u8>) {
    let mut packet = None;
    until(&[room], || {
        packet = room.receive();
        packet.is_some()
    });
    packet.unwrap()
}

/// Waits until the relay has handled all that a room has sent, and the room has all that the relay
/// had for it by then. Returns the packets that arrived.
#[track_caller]
pub fn settle(room: &Room) -> Vec<(u8, Vec<u8>)> {
    room.send(address(room), b"settled");
    std::iter::repeat_with(|| receive(room)).take_while(|(_, it)| it != b"settled").collect()
}

pub fn address(room: &Room) -> u8 {
    room.own().unwrap().address
}

pub fn addresses(room: &Room) -> Vec<u8> {
    room.members().iter().map(|member| member.address).collect()
}

/// A blocking stream with a timeout. The system doesn't restart its reads after a signal, such as the
/// one for the end of another test's child process.
#[derive(Debug)]
pub struct Tcp(pub TcpStream);

impl Tcp {
    pub fn new(stream: TcpStream) -> Self {
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        Self(stream)
    }
}

impl Read for Tcp {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => self.read(buffer),
            result => result,
        }
    }
}

impl Write for Tcp {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn tcp(url: &str) -> Tcp {
    Tcp::new(TcpStream::connect(url.strip_prefix("ws://").unwrap()).unwrap())
}

/// Reads until the relay closes the connection.
#[track_caller]
pub fn read_to_close(mut stream: Tcp) -> String {
    let mut bytes = Vec::new();
    if let Err(error) = stream.read_to_end(&mut bytes) {
        assert!(!matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut), "still open");
    }
    String::from_utf8_lossy(&bytes).into()
}

/// Returns the whole response, which is empty if the relay refuses the connection.
pub fn get(url: &str, path: &str) -> String {
    let mut stream = tcp(url);
    let request = format!("GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
    _ = stream.write_all(request.as_bytes());
    read_to_close(stream)
}
