//! Shapes and the tests between them. Nothing here knows of entities.

mod broad_phase;
mod cast;
mod convex;
mod polygon;
mod rect;
mod shape;

pub use broad_phase::{BroadPhase, sortable};
pub use cast::cast;
pub use convex::{Convex, Corners, Gap, Hull, gap};
pub use polygon::Polygon;
pub use rect::Rect;
pub use shape::Shape;
