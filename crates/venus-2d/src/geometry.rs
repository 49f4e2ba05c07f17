//! Shapes, and the collision tests between them. Nothing here depends on entities.
//!
//! A [`Shape`] is what a user describes, in local space. For testing, it is transformed into one or
//! more convex hulls in world space, whose vertices share one [`VertexBuffer`]. [`separation`]
//! measures two hulls with the separating axis test, [`shape_cast`] finds their time of impact, and
//! [`BroadPhase`] finds the pairs that are worth testing.
//!
//! The vertices of a hull are always clockwise, with y pointing down, and a circle is a hull with
//! one vertex and a radius. A normal always points from the first shape to the second.

mod broad_phase;
mod cast;
mod convex;
mod polygon;
mod rect;
mod shape;

pub use broad_phase::{BroadPhase, sort_key};
pub use cast::shape_cast;
pub use convex::{Convex, Hull, Separation, VertexBuffer, separation};
pub use polygon::Polygon;
pub use rect::Rect;
pub use shape::Shape;
