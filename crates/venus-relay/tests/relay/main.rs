//! The relay and its client together, on loopback. No test has a target for speed.

mod common;
mod limits;
mod lobby;
mod packets;
mod program;
mod proxy;
mod raw;
mod returning;
mod sending;
mod serving;
mod sharding;
