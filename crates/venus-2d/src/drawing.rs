//! Rendering that needs no device.
//!
//! Drawers fill a [`DrawList`] with quads, in the list's own pixels. The list's [`Lens`] picks the
//! [`Camera`] that maps the world to those pixels. A back end, such as `Painter` or
//! `window::Screen`, then draws the quads in the order of their [`Depth`].
//!
//! A list is plain data, and names its images by path, or carries those that are in no file. Only
//! back ends load images, so the simulation never depends on them. Anything that is missing becomes a
//! placeholder and one warning.

#[cfg(feature = "aseprite")]
pub mod aseprite;
mod camera;
mod color;
#[cfg(any(feature = "png", feature = "window"))]
mod decode;
mod font;
pub mod formats;
#[cfg(any(feature = "png", feature = "window"))]
pub mod images;
mod interpolation;
mod list;
#[cfg(feature = "png")]
mod painter;
mod pixel_grid;
mod pixels;
mod quad;

pub use camera::{Camera, Framing, Lens, Parallax, Viewport};
pub use color::Color;
#[cfg(any(feature = "png", feature = "window"))]
pub use list::placeholder;
pub use list::{DrawList, Teleported};
#[cfg(feature = "png")]
pub use painter::Painter;
pub use pixels::Pixels;
pub use quad::{Depth, Picture, Quad};

/// The largest texture side that all current graphics cards support.
pub const MAX_IMAGE_SIDE: u32 = 8192;
