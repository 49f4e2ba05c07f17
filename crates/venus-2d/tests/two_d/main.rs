//! The crate through its public API, a module for each topic.

mod assets;
mod common;
mod controls;
#[cfg(feature = "png")]
mod drawing;
mod geometry;
mod interpolation;
mod levels;
mod physics;
#[cfg(all(feature = "png", feature = "tiled"))]
mod samples;
mod sprites;
#[cfg(all(feature = "png", feature = "tiled"))]
mod tiled;
mod tiles;
mod walls;
