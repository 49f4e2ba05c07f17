//! The client. `room` is the public handle, `visit` keeps a member's place across connections, and
//! `socket` is one connection, natively or in a browser.

mod backoff;
pub mod error;
mod heartbeat;
mod inbox;
pub mod member;
pub mod options;
pub mod room;
#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "native.rs")]
mod socket;
#[cfg(not(target_family = "wasm"))]
mod tcp;
#[cfg(not(target_family = "wasm"))]
mod tls;
mod url;
mod visit;
