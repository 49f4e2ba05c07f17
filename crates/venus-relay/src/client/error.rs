//! Why a visit to a room has ended.

use std::fmt;

/// Why a [`Room`](crate::Room) has stopped for good. Its text is a sentence to show to a player.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RoomError {
    /// The relay has no room with this code.
    #[non_exhaustive]
    NoSuchRoom {
        /// The code that was tried.
        code: String,
    },
    /// The room has too few free seats, or no place for another spectator.
    #[non_exhaustive]
    Full {
        /// The room's code.
        code: String,
    },
    /// This address has tried too many wrong codes, or created too many rooms.
    TooManyGuesses,
    /// The relay can't take another room.
    RelayFull,
    /// The first connection failed. A relay with too many connections also causes this.
    #[non_exhaustive]
    CannotConnect {
        /// The relay's URL.
        relay: String,
        /// What went wrong, as far as the platform tells.
        reason: String,
    },
    /// The connection failed, and so did the attempts to reconnect.
    #[non_exhaustive]
    ConnectionLost {
        /// What went wrong last.
        reason: String,
    },
    /// The connection failed during a game, and the relay no longer knows this member.
    SeatLost,
    /// Another connection has taken this member's place, with its key.
    Replaced,
    /// The relay and this client don't speak the same protocol.
    Incompatible,
}

impl fmt::Display for RoomError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoSuchRoom { code } => {
                write!(f, "There is no room {code}: check the code, or create a room.")
            }
            Self::Full { code } => {
                write!(
                    f,
                    "Room {code} is full, counting seats that are kept for players who are away: wait, or \
                     create a room."
                )
            }
            Self::TooManyGuesses => f.write_str(
                "This network has tried too many codes or new rooms: wait a minute, and try again.",
            ),
            Self::RelayFull => f.write_str("The relay can't take another room: try again later."),
            Self::CannotConnect { relay, reason } => write!(
                f,
                "Can't connect to {relay} ({reason}): check the URL, and that the relay is running \
                 and not full."
            ),
            Self::ConnectionLost { reason } => write!(
                f,
                "The connection to the relay is lost ({reason}): check the network, and join again."
            ),
            Self::SeatLost => f.write_str(
                "The connection failed, and the relay has not kept your place: join again.",
            ),
            Self::Replaced => f.write_str(
                "Another window has taken your place in the room: play there, or join again.",
            ),
            Self::Incompatible => f.write_str(
                "The game and the relay speak different protocols: update the older of the two.",
            ),
        }
    }
}

impl std::error::Error for RoomError {}
