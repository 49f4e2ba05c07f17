//! The events that a session reports to the game loop.

use std::fmt;
use std::path::PathBuf;

/// A remote player or spectator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Peer {
    /// A player, by its number, which starts at 0. A side with several players goes by its first.
    Player(u8),
    /// A spectator, by its index in [`Settings::spectators`](crate::Settings::spectators).
    Spectator(usize),
    /// The player from which this spectator receives the inputs.
    Host,
}

/// The reason why a peer can't play with this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Mismatch {
    /// A saved type has different versions, or the declared components differ.
    Components,
    /// The number of players, `dt`, the input delay, the prediction window, the ticks between
    /// checks, the last tick or whether players may join differ.
    Settings,
    /// The peer at that address has a different player number than this one expects.
    Number,
    /// The initial worlds differ.
    State,
}

/// A change in the state of a session. Each one displays as a sentence.
///
/// Peers receive these events at different ticks. Show them to the player, but never change the
/// world in response to one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The peer's first packet has arrived.
    Connected(Peer),
    /// The peer was refused. The session keeps waiting for it.
    Refused(Peer, Mismatch),
    /// This side's first tick is about to run.
    #[doc(alias = "Synchronized")]
    Started,
    /// The peer has sent nothing for a quarter of the timeout. Where players
    /// [may join](crate::Settings::allow_joining), the game goes on, with default inputs for this one.
    #[doc(alias = "NetworkInterrupted")]
    Lagging(Peer),
    /// A lagging peer is sending packets again.
    #[doc(alias = "NetworkResumed")]
    Resumed(Peer),
    /// The peer is gone. The game continues without it, unless it was this spectator's host. It can
    /// return only where players may join.
    Disconnected(Peer),
    /// This spectator was too far behind, and its host has dropped it. `Disconnected` follows.
    FellBehind,
    /// A peer's world differs from this one. It is reported once, until either side joins again.
    #[doc(alias = "DesyncDetected")]
    #[non_exhaustive]
    Desync {
        /// The peer whose checksum differs.
        peer: Peer,
        /// The tick of the first check that was seen to fail.
        tick: u64,
        /// The path of a save of the local world at that tick, or the reason why it couldn't be
        /// written.
        file: Result<PathBuf, String>,
    },
    /// The engine is at [the last tick](crate::Settings::last_tick), and every player has all the
    /// inputs up to it.
    Finished,
    /// The peer has said goodbye, as a session does when it is dropped. `Disconnected` follows, unless
    /// the peer returns in time to the seat that a room has kept for it.
    Left(Peer),
    /// This side has lost all the other players, and they didn't say goodbye. Either they have dropped
    /// it, or it receives nothing.
    CutOff,
    /// A player has entered the running game. It may be one of this side's.
    Joined(Peer),
    /// This side has stopped, to fetch the world of the others.
    CatchingUp,
    /// This side has taken over the world of the others. It gets no confirmed events of the ticks that
    /// it missed.
    #[non_exhaustive]
    CaughtUp {
        /// The tick of that world.
        tick: u64,
    },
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
            Self::Components => "has different registered components: run the same build of the game",
            Self::Settings => {
                "has different settings: give every peer the same number of players, dt, input delay, \
                 prediction window, ticks between checks, last tick and `allow_joining`"
            }
            Self::Number => {
                "has an unexpected player number: give each player its own, and list the peers in the order of their numbers"
            }
            Self::State => "starts from a different world: load the same level, with the same seed",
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
                    Err(reason) => f.write_str(reason),
                }
            }
            Self::Finished => f.write_str("the game has finished"),
            Self::Left(peer) => write!(f, "{peer} has left"),
            Self::CutOff => f.write_str("this side is cut off from the other players"),
            Self::Joined(peer) => write!(f, "{peer} has joined"),
            Self::CatchingUp => f.write_str("catching up with the others"),
            Self::CaughtUp { tick } => write!(f, "caught up at tick {tick}"),
        }
    }
}
