//! The events that a session reports to the game loop.

use std::fmt;
use std::path::PathBuf;

/// A remote player or spectator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Peer {
    /// A player, by its number, which starts at 0.
    Player(u8),
    /// A spectator, by its index in [`Settings::spectators`](crate::Settings::spectators).
    Spectator(usize),
    /// The player from which this spectator receives the inputs.
    Host,
}

/// The reason why a peer can't play with this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mismatch {
    /// The names or versions of the registered components differ.
    Components,
    /// The number of players, `dt`, the input delay, the prediction window, the ticks between
    /// checks or the last tick differ.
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
    /// All peers are connected, and the first tick is about to run.
    #[doc(alias = "Synchronized")]
    Started,
    /// The peer has sent nothing for a quarter of the timeout.
    #[doc(alias = "NetworkInterrupted")]
    Lagging(Peer),
    /// A lagging peer is sending packets again.
    #[doc(alias = "NetworkResumed")]
    Resumed(Peer),
    /// The peer has disconnected permanently. The game continues without it, unless it was this
    /// spectator's host.
    Disconnected(Peer),
    /// This peer is too far behind to continue with the others. A `Disconnected` event follows for
    /// each of them.
    FellBehind,
    /// A peer's world differs from this one. Each peer is reported only once.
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
                 prediction window, ticks between checks and last tick"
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
        }
    }
}
