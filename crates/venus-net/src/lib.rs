//! Rollback netcode for 2 to 4 players, for any game built on [venus-ecs](venus_ecs). Start at
//! [`Session`].
//!
//! Peers send each other only their inputs. Each peer predicts the inputs that
//! haven't arrived yet, and keeps a snapshot of the world after each recent tick. When a prediction
//! turns out wrong, it restores a snapshot and simulates those ticks again. A tick is confirmed
//! once it has run with every player's real input.
//!
//! The game must be deterministic, and nothing but the inputs may change its world. Peers compare
//! checksums of confirmed ticks, and report a desync if they differ.
//!
//! The feature `relay` adds `Room`, a transport through a relay server, which also works in a browser.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

// A module imports only from the groups above its own.
mod confirmed;
mod event;
mod input;
mod seats;
mod transfer;

mod settings;
mod transport;

mod fingerprint;
#[cfg(feature = "relay")]
mod room;
mod roster;

mod checkpoint;
mod log;
mod timeline;

mod desync;

mod packet;

mod remote;

mod peers;

mod side;

mod session;

pub use event::{Event, Mismatch, Peer};
pub use session::Session;
pub use settings::Settings;
pub use transport::{Transport, Udp};
#[cfg(feature = "relay")]
pub use venus_relay::{Member, Room, RoomError, RoomOptions};
