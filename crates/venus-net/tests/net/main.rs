mod game;
mod link;
mod playing;
mod refusing;
