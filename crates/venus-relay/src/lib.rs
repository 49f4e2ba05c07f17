//! Rooms with short codes for online games: a WebSocket relay, and its client.
//!
//! Every player connects out to the relay, so desktops and browsers meet through any NAT. The relay
//! keeps each room's lobby, and forwards packets between its members without knowing the game.
//!
//! | feature | start at | runs |
//! |---|---|---|
//! | `server` (default) | `Relay`, or the program `venus-relay` | natively |
//! | `client` | `Room` | natively and in a browser |
#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(any(feature = "client", feature = "server"))]
mod batch;
#[cfg(feature = "client")]
mod client;
#[cfg(feature = "server")]
mod server;
#[cfg(any(feature = "client", feature = "server"))]
mod wire;

#[cfg(feature = "client")]
pub use client::{error::RoomError, member::Member, options::RoomOptions, room::Room};
#[cfg(feature = "server")]
pub use server::{limits::Limits, relay::Relay, relay::RunningRelay};
