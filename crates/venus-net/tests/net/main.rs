mod game;
mod joining;
mod link;
mod playing;
mod refusing;
