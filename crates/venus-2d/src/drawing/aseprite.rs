//! Reads Aseprite's own files, and composes their frames into one image, in which they lie in a grid.

mod blend;
mod cel;
mod compose;
mod document;
pub mod layers;

use compose::Composer;
pub use document::Document;
use glam::{IVec2, ivec2};
use venus_ecs::prelude::*;

use super::MAX_IMAGE_SIDE;

/// `cargo venus web` sets this variable for a game with no such file, so the linker drops this module.
pub const IS_BUILT: bool = option_env!("VENUS_WITHOUT_ASEPRITE").is_none();

/// Returns the size and the pixels of the image that has all frames.
#[cfg_attr(not(any(feature = "png", feature = "window")), expect(dead_code))]
pub fn image(bytes: &[u8], chosen: Option<&str>) -> Result<([u32; 2], Vec<[u8; 4]>)> {
    let document = Document::read(bytes)?;
    let corners = corners(&document)?;
    let size = corners.iter().fold(IVec2::ZERO, |size, &corner| size.max(corner)) + document.size;
    let mut composer = Composer::new(&document, layers::shown(&document.layers, chosen)?);
    let mut image = vec![[0; 4]; size.element_product() as usize];
    for (index, corner) in corners.into_iter().enumerate() {
        let frame =
            composer.frame(index).with_context(|| format!("can't draw frame {}", index + 1))?;
        let rows = image.chunks_mut(size.x as usize).skip(corner.y as usize);
        for (row, from) in rows.zip(frame.chunks(document.size.x as usize)) {
            row[corner.x as usize..][..from.len()].copy_from_slice(from);
        }
    }
    Ok((size.to_array().map(i32::unsigned_abs), image))
}

/// Returns the top left corner of each frame in the image. The frames fill the smallest square whose
/// side is a power of two, as the pages of a texture atlas are such squares.
pub fn corners(document: &Document) -> Result<Vec<IVec2>> {
    let (size, count) = (document.size, document.frames.len() as i32);
    let mut grids = (0..=MAX_IMAGE_SIDE.ilog2()).map(|power| IVec2::splat(1 << power) / size);
    let Some(IVec2 { x: columns, .. }) = grids.find(|grid| grid.element_product() >= count) else {
        bail!(
            "its {count} frames of {} by {} pixels don't fit in an image of {MAX_IMAGE_SIDE} by \
             {MAX_IMAGE_SIDE}: split the file, or export it trimmed",
            size.x,
            size.y
        );
    };
    Ok((0..count).map(|index| ivec2(index % columns, index / columns) * size).collect())
}
