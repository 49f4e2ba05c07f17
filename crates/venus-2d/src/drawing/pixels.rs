//! An image in memory.

use venus_ecs::prelude::*;

use super::MAX_IMAGE_SIDE;

/// A decoded image.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pixels {
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    /// The pixels, row by row from the top. Their alpha is not premultiplied.
    pub rgba: Vec<[u8; 4]>,
}

impl Pixels {
    /// Creates an image for [`DrawList::add_image`](crate::DrawList::add_image).
    ///
    /// # Errors
    ///
    /// Returns an error unless each side is from 1 to 8192, and there is a value for each pixel.
    pub fn new(width: u32, height: u32, rgba: Vec<[u8; 4]>) -> Result<Self> {
        let is_valid = [width, height].iter().all(|side| (1..=MAX_IMAGE_SIDE).contains(side));
        ensure!(
            is_valid && rgba.len() == (width * height) as usize,
            "an image of {width} by {height} can't have {} pixels: each side must be from 1 to \
             {MAX_IMAGE_SIDE}, and each pixel needs a value",
            rgba.len()
        );
        Ok(Self { width, height, rgba })
    }
}
