//! The relay. `listener` accepts TCP connections, `routes` upgrades them, `connection` speaks with
//! one client, and `rooms` and `room` hold the state, with no I/O.

mod bucket;
mod connection;
mod guesses;
pub mod limits;
mod listener;
mod lock;
mod origin;
mod outbox;
pub mod relay;
mod room;
mod rooms;
mod routes;
mod stream;
