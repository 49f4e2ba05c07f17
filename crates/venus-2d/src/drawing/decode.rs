//! Turns an image file into pixels. A file's first bytes tell its format, and its name doesn't.

use std::io::Cursor;

use png::{ColorType, Decoder, Transformations};
use venus_ecs::prelude::*;

use super::formats::{is_aseprite_file, missing_decoder, split_layers};
use super::{Color, MAX_IMAGE_SIDE, Pixels};
use crate::assets::Assets;

/// The formats that people try and that aren't read, by their first bytes.
const OTHER_FORMATS: [(&[u8], &str); 8] = [
    (b"GIF8", "GIF"),
    (b"BM", "BMP"),
    (b"RIFF", "WebP"),
    (b"II*\0", "TIFF"),
    (b"MM\0*", "TIFF"),
    (b"8BPS", "Photoshop"),
    (b"qoif", "QOI"),
    (b"<", "SVG or XML"),
];

/// Decodes an image. If `image` ends with `#rrggbb`, that colour key becomes transparent.
pub fn decode(assets: &Assets, image: &str) -> Result<Pixels> {
    let keyed = image
        .rfind('#')
        .and_then(|at| Some((&image[..at], Color::try_from(image[at..].to_owned()).ok()?)));
    let (image, key) = keyed.map_or((image, None), |(image, key)| (image, Some(key)));
    let bytes = assets.read(split_layers(image).0)?;
    let mut pixels = match &*bytes {
        [0x89, b'P', b'N', b'G', ..] => png(&bytes).context("can't decode the PNG")?,
        #[cfg(feature = "jpeg")]
        [0xff, 0xd8, 0xff, ..] if option_env!("VENUS_WITHOUT_JPEG").is_none() => {
            jpeg(&bytes).context("can't decode the JPEG")?
        }
        [0xff, 0xd8, 0xff, ..] => return Err(missing_decoder("jpeg")),
        #[cfg(feature = "aseprite")]
        bytes if super::aseprite::IS_BUILT && is_aseprite_file(bytes) => {
            let ([width, height], rgba) = super::aseprite::image(bytes, split_layers(image).1)?;
            Pixels { width, height, rgba }
        }
        bytes if is_aseprite_file(bytes) => return Err(missing_decoder("aseprite")),
        [] => bail!("the file is empty"),
        bytes if bytes.starts_with(b"version https://git-lfs") => {
            bail!("the file is only a Git LFS pointer: run `git lfs pull`")
        }
        bytes => match OTHER_FORMATS.iter().find(|(start, _)| bytes.starts_with(start)) {
            Some((_, format)) => {
                bail!("its format is {format}, which isn't read: save it as a PNG")
            }
            None => bail!("it isn't a PNG, a JPEG or an Aseprite file: save it as a PNG"),
        },
    };
    if let Some(Color(key)) = key {
        for pixel in pixels.rgba.iter_mut().filter(|pixel| **pixel == key) {
            *pixel = [0; 4];
        }
    }
    Ok(pixels)
}

fn check_size(width: u32, height: u32) -> Result<()> {
    ensure!(
        width.max(height) <= MAX_IMAGE_SIDE,
        "the image is {width} by {height} pixels: each side must be at most {MAX_IMAGE_SIDE}"
    );
    Ok(())
}

fn png(file: &[u8]) -> Result<Pixels> {
    let mut decoder = Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
    let mut reader = decoder.read_info()?;
    let (width, height) = reader.info().size();
    check_size(width, height)?;
    let mut bytes = vec![0; reader.output_buffer_size().context("the image is too large")?];
    let frame = reader.next_frame(&mut bytes)?;
    ensure!(
        (frame.width, frame.height) == (width, height),
        "the first frame of the animated PNG is smaller than the image"
    );
    let rgba = match frame.color_type {
        ColorType::GrayscaleAlpha => {
            bytes.as_chunks().0.iter().map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect()
        }
        _ => bytes.as_chunks().0.to_vec(),
    };
    Ok(Pixels { width, height, rgba })
}

#[cfg(feature = "jpeg")]
fn jpeg(file: &[u8]) -> Result<Pixels> {
    use zune_jpeg::zune_core::options::DecoderOptions;

    // The decoder's own limit would come with a less helpful message.
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(Cursor::new(file), options);
    decoder.decode_headers()?;
    let info = decoder.info().context("it has no header")?;
    let (width, height) = (info.width.into(), info.height.into());
    check_size(width, height)?;
    let rgb = decoder.decode()?;
    ensure!(rgb.len() as u32 == 3 * width * height, "its colours aren't RGB: save it as a PNG");
    let rgba =
        rgb.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, 255]).collect();
    Ok(Pixels { width, height, rgba })
}
