//! Rollback netcode for 2 to 4 players, for any game built on [venus-ecs](venus_ecs). Start at
//! [`Session`].
//!
//! Peers send each other only their inputs, through [ggrs]. Each peer predicts the inputs that
//! haven't arrived yet, and keeps a snapshot of the world after each recent tick. When a prediction
//! turns out wrong, it restores a snapshot and simulates those ticks again. A tick is confirmed
//! once it has run with every player's real input.
//!
//! The game must be deterministic, and nothing but the inputs may change its world. Peers compare
//! checksums of confirmed ticks, and report a desync if they differ.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod confirmed;
mod desync;
mod epoch;
mod event;
mod input;
mod packet;
mod peers;
mod session;
mod settings;
mod timeline;
mod transport;

pub use event::{Event, Mismatch, Peer};
pub use session::Session;
pub use settings::Settings;
pub use transport::{Transport, Udp};
