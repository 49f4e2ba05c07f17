//! Rollback multiplayer for 2 to 4 players, for any game built on [venus-ecs](venus_ecs). Peers send
//! only inputs, through [ggrs]. Start at [`Session`].
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod checks;
mod confirmed;
mod event;
mod input;
mod packet;
mod roster;
mod round;
mod session;
mod settings;
mod timeline;
mod transport;

pub use event::{Event, Mismatch, Peer};
pub use session::Session;
pub use settings::Settings;
pub use transport::{Transport, Udp};
