//! What a session tells the game's loop.

use std::fmt;
use std::path::PathBuf;

/// Someone at another address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Peer {
    /// By number, from 0.
    Player(u8),
    /// By place among [`Settings::spectators`](crate::Settings::spectators).
    Spectator(usize),
    /// The player that this spectator watches through.
    Host,
}

/// Why a peer can't play with this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mismatch {
    /// The names or versions of registered components.
    Components,
    /// The number of players, `dt`, the input delay, the prediction window, the ticks between checks
    /// or the last tick.
    Settings,
    /// The peer at that address has another number than this one was told.
    Number,
    /// The world at the start.
    State,
}

/// Peers get these at different ticks. So show them, but don't change the world for them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Its first packet has come.
    Connected(Peer),
    /// The peer is not let in, and is still waited for.
    Refused(Peer, Mismatch),
    /// All of this side's peers are there, and ticks begin.
    Started,
    /// It has been silent for a quarter of the timeout.
    Lagging(Peer),
    /// It is heard again after lagging.
    Resumed(Peer),
    /// It is gone for good. The game goes on without it, unless it was the host.
    Disconnected(Peer),
    /// This side is too far behind to go on with the others. `Disconnected` follows for each.
    FellBehind,
    /// Its world differs from this one. Each peer is reported once.
    #[non_exhaustive]
    Desync {
        /// Whose.
        peer: Peer,
        /// The first check that was seen to fail.
        tick: u64,
        /// A save of this side's world at that tick, or why it couldn't be written.
        file: Result<PathBuf, String>,
    },
    /// The engine is at [the last tick](crate::Settings::last_tick), and every player has all the
    /// inputs up to it.
    Finished,
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Player(number) => write!(f, "player {number}"),
            Self::Spectator(number) => write!(f, "spectator {number}"),
            Self::Host => f.write_str("the host"),
        }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Components => "has other registered components: run the same build of the game",
            Self::Settings => {
                "has other settings: give all the same number of players, dt, input delay, \
                 prediction window, ticks between checks and last tick"
            }
            Self::Number => {
                "has another number: give each player its own, and list the peers in their order"
            }
            Self::State => "starts from another state: load the same level, with the same seed",
        })
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Connected(peer) => write!(f, "{peer} has connected"),
            Self::Refused(peer, mismatch) => write!(f, "{peer} {mismatch}"),
            Self::Started => f.write_str("the game has started"),
            Self::Lagging(peer) => write!(f, "{peer} is lagging"),
            Self::Resumed(peer) => write!(f, "{peer} is back"),
            Self::Disconnected(peer) => write!(f, "{peer} has disconnected"),
            Self::FellBehind => f.write_str("this side has fallen too far behind to go on"),
            Self::Desync { peer, tick, file } => {
                write!(f, "the world of {peer} differs at tick {tick}: ")?;
                match file {
                    Ok(file) => write!(f, "compare {} with its file", file.display()),
                    Err(why) => f.write_str(why),
                }
            }
            Self::Finished => f.write_str("the game has finished"),
        }
    }
}
