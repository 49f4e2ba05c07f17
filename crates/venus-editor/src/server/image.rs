//! Prepares the game's images for the page.

use png::{ColorType, Compression, Encoder};
use venus_2d::Pixels;
use venus_2d::prelude::*;

/// Returns an image as a PNG. The game's own decoders read the other formats, because a browser can't
/// read an Aseprite file, and would turn a JPEG by its Exif data, which the game doesn't.
pub fn as_png(assets: &Assets, image: &str) -> Result<Vec<u8>> {
    if let Some(bytes) = assets.read(image).ok().filter(|bytes| bytes.starts_with(b"\x89PNG")) {
        return Ok(bytes.into_owned());
    }
    let Pixels { width, height, rgba, .. } = Pixels::load(assets, image)?;
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, width, height);
    encoder.set_color(ColorType::Rgba);
    encoder.set_compression(Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgba.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}
