//! The control messages, which travel as JSON in text frames, and the rules that both ends apply.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;
pub const MAX_SEATS: u8 = 4;
pub const SEATS: RangeInclusive<u8> = 2..=MAX_SEATS;
pub const MAX_KEYS: usize = 8;
/// Left alone, the kernel would buffer seconds of stale packets on a slow link.
#[cfg(not(target_family = "wasm"))]
pub const KERNEL_BUFFER: usize = 128 * 1024;
const MAX_CODE: usize = 32;
const MAX_NAME: usize = 24;

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToRelay {
    Hello(Hello),
    Ready { is_ready: bool },
    Start,
    Leave,
    Ping { stamp: u64 },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hello {
    pub version: u32,
    pub mode: Mode,
    pub seats: u8,
    pub players: u8,
    pub name: String,
    /// Keys of earlier visits. Each reclaims its member only if that member is not connected.
    pub keys: Vec<String>,
    /// The key of a connection that has just failed, which the relay may still think is open.
    pub resume: Option<String>,
}

/// What to do for a client whose keys reclaim no member.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Create,
    Join,
    JoinOrCreate,
    /// Refuse it: it is in the middle of a game, where another seat is of no use.
    Resume,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToClient {
    Welcome {
        key: String,
        address: u8,
        message_bytes: usize,
        lobby: Lobby,
    },
    Lobby(Lobby),
    /// The answer to `Start`, whether or not it counted.
    StartReceived,
    Pong {
        stamp: u64,
    },
    Goodbye {
        reason: Reason,
    },
}

impl ToClient {
    /// Adds this message to a queue, in place of any of its kind. Only the newest of each kind
    /// matters, so the queue stays short without losing state.
    pub fn supersede(self, queue: &mut Vec<Self>) {
        queue.retain(|older| std::mem::discriminant(older) != std::mem::discriminant(&self));
        queue.push(self);
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lobby {
    pub seats: u8,
    pub has_started: bool,
    pub host: Option<u8>,
    pub members: Vec<Profile>,
}

/// What a room's members know of each other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profile {
    pub address: u8,
    pub players: Vec<u8>,
    pub name: String,
    pub is_ready: bool,
    pub is_connected: bool,
}

/// Why the relay ends a connection.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Left,
    NoSuchRoom,
    CodeTaken,
    Full,
    TooManyGuesses,
    RelayFull,
    UnknownKey,
    Replaced,
    WrongVersion,
    BadMessage,
}

pub fn to_json(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("the wire types have only string keys")
}

/// Returns a room's code in the one spelling that relays and proxies see.
pub fn normalize_code(code: &str) -> Result<String> {
    let code = code.trim();
    ensure!(
        (1..=MAX_CODE).contains(&code.len())
            && code.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'),
        "{code:?} is not a room's code: use 1 to {MAX_CODE} letters from A to Z, digits or dashes"
    );
    Ok(code.to_ascii_uppercase())
}

pub fn clean_name(name: &str) -> String {
    name.chars().filter(|character| !character.is_control()).take(MAX_NAME).collect()
}
