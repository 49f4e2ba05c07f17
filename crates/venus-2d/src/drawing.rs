//! A frame as plain data, the camera that it is seen through, and the images that it names.

mod camera;
mod color;
mod font;
#[cfg(any(feature = "png", feature = "window"))]
pub mod images;
mod list;
#[cfg(feature = "png")]
mod painter;

pub use camera::{Camera, Lens, Parallax, Viewport};
pub use color::Color;
#[cfg(any(feature = "png", feature = "window"))]
pub use list::placeholder;
pub use list::{Depth, DrawList, Picture, Quad};
#[cfg(feature = "png")]
pub use painter::Painter;
