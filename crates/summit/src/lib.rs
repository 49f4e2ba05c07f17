//! A short platformer: find the key in the mine, climb the peak, and light the beacon.
#![forbid(unsafe_code)]

mod bot;
mod enemies;
mod hero;
mod hud;
mod places;
mod plumbing;
mod story;

pub use hero::{GEMS, Hero};
pub use plumbing::{app, setup};
