//! One player's connection. After the handshake it frames its own messages, so that the load
//! generator spends little beyond its system calls.

use std::io::{ErrorKind, Read, Write};

use anyhow::{Context, Result, bail, ensure};
use mio::net::TcpStream;

pub const PLAYERS: usize = 4;
const PACKET: usize = 70;
/// A packet's address and length come before it.
const ENTRY: usize = 3 + PACKET;
const BATCH: usize = (PLAYERS - 1) * ENTRY;
const BINARY: u8 = 0x82;
/// The header of a batch's frame: a length of two bytes, and a mask of zeros, which changes nothing.
const HEADER: [u8; 8] = [BINARY, 0x80 | 126, 0, BATCH as u8, 0, 0, 0, 0];

pub struct Player {
    pub stream: TcpStream,
    frame: Vec<u8>,
    /// The start of a frame that has not all arrived.
    unread: Vec<u8>,
}

impl Player {
    /// Joins a room. Its players must join in the order of their seats.
    pub fn join(url: &str, room: usize, seat: usize) -> Result<Self> {
        let stream = std::net::TcpStream::connect(url.trim_start_matches("ws://"))
            .context("can't connect to the relay: is `ulimit -n` high enough?")?;
        stream.set_nodelay(true)?;
        let (mut socket, _) = tungstenite::client(format!("{url}/rooms/{room}"), stream)?;
        let hello = r#"{"type": "hello", "version": 1, "mode": "join_or_create", "seats": 4,
            "players": 1, "name": "Player", "keys": []}"#;
        socket.send(hello.into())?;
        let answer = socket.read()?.into_text()?;
        ensure!(answer.contains("welcome"), "the relay answered {answer}");
        let stream = socket.into_inner();
        stream.set_nonblocking(true)?;

        let mut frame = HEADER.to_vec();
        for other in (0..PLAYERS).filter(|&other| other != seat) {
            frame.extend([other as u8, PACKET as u8, 0]);
            frame.extend([0; PACKET]);
        }
        Ok(Self { stream: TcpStream::from_std(stream), frame, unread: Vec::new() })
    }

    /// Sends a packet with this stamp to each other player.
    pub fn send(&mut self, stamp: u64) -> Result<()> {
        for entry in self.frame[HEADER.len()..].chunks_mut(ENTRY) {
            entry[3..11].copy_from_slice(&stamp.to_le_bytes());
        }
        self.stream.write_all(&self.frame).context("the relay has stopped reading")
    }

    /// Passes on the stamp of each packet that has arrived.
    pub fn receive(&mut self, buffer: &mut [u8], mut on_packet: impl FnMut(u64)) -> Result<()> {
        loop {
            let count = match self.stream.read(buffer) {
                Ok(0) => bail!("the relay has closed a connection"),
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                result => result?,
            };
            self.unread.extend(&buffer[..count]);
            if count < buffer.len() {
                break;
            }
        }
        let mut rest = self.unread.as_slice();
        while let Some((kind, payload, after)) = split_frame(rest) {
            if kind == BINARY {
                for entry in payload.chunks(ENTRY) {
                    on_packet(u64::from_le_bytes(entry[3..11].try_into()?));
                }
            }
            rest = after;
        }
        self.unread.drain(..self.unread.len() - rest.len());
        Ok(())
    }
}

/// Returns a whole frame's first byte and payload, and what follows it. The relay's frames are
/// shorter than 64 KiB.
fn split_frame(bytes: &[u8]) -> Option<(u8, &[u8], &[u8])> {
    let (kind, length, rest) = match *bytes {
        [kind, 126, high, low, ref rest @ ..] => (kind, u16::from_be_bytes([high, low]), rest),
        [kind, length @ ..126, ref rest @ ..] => (kind, length.into(), rest),
        _ => return None,
    };
    let (payload, after) = rest.split_at_checked(length.into())?;
    Some((kind, payload, after))
}
