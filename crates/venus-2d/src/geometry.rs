//! Shapes, and the collision tests between them. Nothing here depends on entities.
//!
//! A [`Shape`] is what a user describes, in local space. For testing, it is transformed into one or
//! more convex hulls in world space, whose vertices share one [`VertexBuffer`]. [`separation`]
//! measures two hulls with the separating axis test, [`Manifold`] has their contact points,
//! [`shape_cast`] finds their time of impact, and [`BroadPhase`] finds the pairs that are worth
//! testing.
//!
//! The vertices of a hull are always clockwise, with y pointing down. A circle is a hull with one
//! vertex and a radius, and a capsule is one with two. A normal always points from the first shape
//! to the second.

mod broad_phase;
mod cast;
mod convex;
mod manifold;
mod moments;
mod polygon;
mod rect;
mod shape;

pub use broad_phase::{BroadPhase, sort_key};
pub use cast::shape_cast;
pub use convex::{Convex, Hull, Separation, VertexBuffer, contact_width, separation};
pub use manifold::Manifold;
pub use moments::Moments;
pub use polygon::Polygon;
pub use rect::Rect;
pub use shape::Shape;
