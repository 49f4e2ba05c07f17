//! Grids of tiles that draw and collide.

mod cells;
mod drawer;
mod map;
mod tile;
mod tileset;

pub use drawer::TileMaps;
pub use map::TileMap;
pub use tile::Tile;
pub use tileset::{TileInfo, Tileset};
