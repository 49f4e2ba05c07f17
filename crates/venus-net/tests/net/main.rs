mod game;
mod joining;
mod link;
mod playing;
mod refusing;
#[cfg(feature = "relay")]
mod rooms;
