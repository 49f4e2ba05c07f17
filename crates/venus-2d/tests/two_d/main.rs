//! The crate through its public API, a module for each topic.

mod assets;
mod characters;
mod common;
mod controls;
#[cfg(feature = "png")]
mod drawing;
mod geometry;
mod grids;
mod interpolation;
mod joints;
#[cfg(all(feature = "ldtk", feature = "png"))]
mod ldtk;
mod levels;
mod physics;
mod queries;
mod release_2;
mod rigid_bodies;
mod rigid_state;
#[cfg(all(feature = "ldtk", feature = "png", feature = "tiled"))]
mod samples;
mod sleeping;
mod sprites;
#[cfg(feature = "png")]
mod text;
#[cfg(all(feature = "png", feature = "tiled"))]
mod tiled;
mod tiles;
mod walls;
