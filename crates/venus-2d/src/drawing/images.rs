//! The image cache of a back end. It loads each image once, and reports each warning once.

use std::collections::{BTreeSet, HashMap};
use std::io::Cursor;
use std::sync::Arc;

use png::{ColorType, Decoder, Transformations};
use venus_ecs::prelude::*;

use super::{Color, DrawList, Picture, Quad, placeholder};
use crate::assets::Assets;

/// The largest texture side that all current graphics cards support.
const MAX_IMAGE_SIDE: u32 = 8192;

/// A decoded image. Its alpha is not premultiplied.
pub struct Pixels {
    pub width: u32,
    pub height: u32,
    pub rgba: Vec<[u8; 4]>,
}

/// The image cache. `T` is the back end's own image type.
pub struct Images<T> {
    assets: Assets,
    convert: fn(Pixels) -> T,
    loaded: HashMap<Arc<str>, Option<(T, [u32; 2])>>,
    warn: fn(&str),
    pub warnings: BTreeSet<String>,
}

impl<T> Images<T> {
    pub fn new(assets: Assets, convert: fn(Pixels) -> T, warn: fn(&str)) -> Self {
        Self { assets, convert, loaded: HashMap::new(), warn, warnings: BTreeSet::new() }
    }

    /// Calls `paint` with each of the `quads` and its image. A quad whose image is missing is
    /// replaced by the quads of a placeholder.
    pub fn for_each<'q>(
        &mut self,
        list: &DrawList,
        quads: impl IntoIterator<Item = &'q Quad>,
        mut paint: impl FnMut(&Quad, Option<(&T, &Picture)>),
    ) {
        for warning in list.warnings() {
            self.report(warning);
        }
        for quad in quads {
            let Some(picture) = &quad.picture else {
                paint(quad, None);
                continue;
            };
            match self.get(picture) {
                Some(image) => paint(quad, Some((image, picture))),
                None => {
                    for part in placeholder(quad.depth, quad.place) {
                        paint(&part, None);
                    }
                }
            }
        }
    }

    fn report(&mut self, warning: &str) {
        if !self.warnings.contains(warning) {
            (self.warn)(warning);
            self.warnings.insert(warning.to_owned());
        }
    }

    fn get(&mut self, Picture { image, source }: &Picture) -> Option<&T> {
        if !self.loaded.contains_key(image) {
            let entry = match load(&self.assets, image) {
                Ok(pixels) => {
                    let size = [pixels.width, pixels.height];
                    Some(((self.convert)(pixels), size))
                }
                Err(error) => {
                    self.report(&format!("image {image:?} is missing: {error:#}"));
                    None
                }
            };
            self.loaded.insert(image.clone(), entry);
        }
        let &(_, [width, height]) = self.loaded[image].as_ref()?;
        let fits = source.min.min_element() >= 0.0
            && source.max.x <= width as f32
            && source.max.y <= height as f32;
        if !fits {
            self.report(&format!(
                "image {image:?} is {width} by {height}, which is too small for its sheet or tileset"
            ));
            return None;
        }
        self.loaded[image].as_ref().map(|(image, _)| image)
    }
}

/// Decodes a PNG. If `image` ends with `#rrggbb`, that colour key becomes transparent.
fn load(assets: &Assets, image: &str) -> Result<Pixels> {
    let keyed = image
        .rfind('#')
        .and_then(|at| Some((&image[..at], Color::try_from(image[at..].to_owned()).ok()?)));
    let (path, key) = keyed.map_or((image, None), |(path, key)| (path, Some(key)));
    let mut decoder = Decoder::new(Cursor::new(assets.read(path)?));
    decoder.set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
    let mut reader = decoder
        .read_info()
        .context("the file is not a valid PNG, which is the only supported format")?;
    let (width, height) = reader.info().size();
    ensure!(
        width.max(height) <= MAX_IMAGE_SIDE,
        "the image is {width} by {height} pixels: each side must be at most {MAX_IMAGE_SIDE}"
    );
    let mut bytes = vec![0; reader.output_buffer_size().context("the image is too large")?];
    let frame = reader.next_frame(&mut bytes)?;
    ensure!(
        (frame.width, frame.height) == (width, height),
        "the first frame of the animated PNG is smaller than the image"
    );
    let mut rgba: Vec<[u8; 4]> = match frame.color_type {
        ColorType::GrayscaleAlpha => {
            bytes.as_chunks().0.iter().map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect()
        }
        _ => bytes.as_chunks().0.to_vec(),
    };
    if let Some(Color(key)) = key {
        for pixel in &mut rgba {
            if *pixel == key {
                *pixel = [0; 4];
            }
        }
    }
    Ok(Pixels { width, height, rgba })
}
