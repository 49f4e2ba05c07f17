//! Tile maps: grids of tiles that are drawn and collide.
//!
//! A [`TileMap`] stores a [`Tile`] for each cell of an unbounded grid. A tile's number selects a
//! picture and collision shapes from the map's [`Tileset`]s. The drawer and physics visit only the
//! cells in the area that they need, so no tile is ever an entity.
//!
//! The cells are stored in copy-on-write chunks, so cloning a map is cheap: physics does it in
//! every tick. No chunk is empty, so maps with the same tiles compare equal. Animation uses one
//! shared clock, and never changes a map.

mod cells;
mod collision;
mod drawer;
mod grid;
mod map;
mod memory;
mod merge;
mod numbering;
mod placement;
mod tile;
mod tileset;

pub use collision::TileShape;
pub use drawer::TileMaps;
pub use grid::{Grid, Orientation, RenderOrder, Stagger};
pub use map::TileMap;
pub use tile::Tile;
pub use tileset::{TileInfo, Tileset};
