//! Loads each image once for a back end, and reports each fault once.

use std::collections::{BTreeSet, HashMap};
use std::io::Cursor;
use std::sync::Arc;

use png::{ColorType, Decoder, Transformations};
use venus_ecs::prelude::*;

use super::{Color, DrawList, Picture, Quad, placeholder};
use crate::assets::Assets;

/// What graphics cards of today all take.
const LONGEST_SIDE: u32 = 8192;

/// Not premultiplied.
pub struct Pixels {
    pub width: u32,
    pub height: u32,
    pub rgba: Vec<[u8; 4]>,
}

/// `T` is the back end's form of an image.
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

    /// Calls `paint` for each of the `quads`, with its image; or for a placeholder's quads.
    pub fn for_each<'q>(
        &mut self,
        list: &DrawList,
        quads: impl IntoIterator<Item = &'q Quad>,
        mut paint: impl FnMut(&Quad, Option<(&T, &Picture)>),
    ) {
        list.warnings().for_each(|warning| self.report(warning));
        for quad in quads {
            match quad.picture.as_ref().map(|picture| (self.get(picture), picture)) {
                None => paint(quad, None),
                Some((Some(image), picture)) => paint(quad, Some((image, picture))),
                Some((None, _)) => {
                    placeholder(quad.depth, quad.place).iter().for_each(|part| paint(part, None))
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
            let pixels = load(&self.assets, image).inspect_err(|error| {
                self.report(&format!("image {image:?} is missing: {error:#}"))
            });
            let sized = |pixels: Pixels| ([pixels.width, pixels.height], (self.convert)(pixels));
            let entry = pixels.ok().map(sized).map(|(size, image)| (image, size));
            self.loaded.insert(image.clone(), entry);
        }
        let &(_, [width, height]) = self.loaded[image].as_ref()?;
        let fits = source.min.min_element() >= 0.0
            && source.max.x <= width as f32
            && source.max.y <= height as f32;
        if !fits {
            self.report(&format!(
                "image {image:?} is {width} by {height}, and too small for its sheet or tileset"
            ));
            return None;
        }
        self.loaded[image].as_ref().map(|(image, _)| image)
    }
}

fn load(assets: &Assets, image: &str) -> Result<Pixels> {
    let keyed = image
        .rfind('#')
        .and_then(|at| Some((&image[..at], Color::try_from(image[at..].to_owned()).ok()?)));
    let (path, key) = keyed.map_or((image, None), |(path, key)| (path, Some(key)));
    let mut decoder = Decoder::new(Cursor::new(assets.read(path)?));
    decoder.set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
    let mut reader = decoder.read_info().context("only PNGs load")?;
    let (width, height) = reader.info().size();
    ensure!(
        width.max(height) <= LONGEST_SIDE,
        "it is {width} by {height}: keep each side to {LONGEST_SIDE}"
    );
    let mut bytes = vec![0; reader.output_buffer_size().context("it is too large")?];
    let frame = reader.next_frame(&mut bytes)?;
    ensure!(
        (frame.width, frame.height) == (width, height),
        "its first frame is smaller than it is"
    );
    let mut rgba: Vec<[u8; 4]> = match frame.color_type {
        ColorType::GrayscaleAlpha => {
            bytes.as_chunks().0.iter().map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect()
        }
        _ => bytes.as_chunks().0.to_vec(),
    };
    rgba.iter_mut().filter(|pixel| key == Some(Color(**pixel))).for_each(|pixel| *pixel = [0; 4]);
    Ok(Pixels { width, height, rgba })
}
