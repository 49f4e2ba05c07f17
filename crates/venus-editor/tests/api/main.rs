//! The editor through its HTTP API, as a script uses it.

mod client;
mod editing;
mod files;
mod guards;
mod images;
mod prefabs;
mod release_2;
mod tiles;
mod timeline;
mod typed;
