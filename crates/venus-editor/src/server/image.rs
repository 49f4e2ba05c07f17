//! Prepares the game's images for the page.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use png::{ColorType, Compression, Encoder};
use venus_2d::Pixels;
use venus_2d::prelude::*;

use super::lock;

type Carried = HashMap<Arc<str>, Arc<Pixels>>;

pub struct Images {
    assets: Assets,
    /// The images that came with a frame, such as glyphs. The page asks for them later.
    carried: Mutex<Carried>,
}

impl Images {
    pub fn new(assets: Assets) -> Self {
        Self { assets, carried: Mutex::default() }
    }

    pub fn keep(&self, list: &DrawList) {
        lock(&self.carried)
            .extend(list.images().map(|(name, pixels)| (name.clone(), pixels.clone())));
    }

    /// Returns an image as a PNG. The game's own decoders read the other formats, because a browser
    /// can't read an Aseprite file, and would turn a JPEG by its Exif data, which the game doesn't.
    pub fn png(&self, image: &str) -> Result<Vec<u8>> {
        let carried = lock(&self.carried).get(image).cloned();
        if let Some(pixels) = carried {
            return encode(&pixels);
        }
        match self.assets.read(image) {
            Ok(bytes) if bytes.starts_with(b"\x89PNG") => Ok(bytes.into_owned()),
            _ => encode(&Pixels::load(&self.assets, image)?),
        }
    }
}

fn encode(pixels: &Pixels) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, pixels.width, pixels.height);
    encoder.set_color(ColorType::Rgba);
    encoder.set_compression(Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.rgba.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}
