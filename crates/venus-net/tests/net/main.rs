mod game;
mod joining;
mod link;
mod playing;
mod random;
mod refusing;
#[cfg(feature = "relay")]
mod rooms;
