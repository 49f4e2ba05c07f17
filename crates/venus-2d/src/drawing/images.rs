//! The image cache of a back end. It loads each image once, and reports each warning once.

use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::HashMap;
use venus_ecs::prelude::*;

use super::decode::decode;
use super::{DrawList, Picture, Pixels, Quad, placeholder};
use crate::assets::Assets;

impl Pixels {
    /// Decodes an image, which is named as in [`Picture::image`].
    ///
    /// # Errors
    ///
    /// Returns an error if the file can't be read, is damaged, has another format, or has a side of
    /// more than 8192 pixels.
    pub fn load(assets: &Assets, image: &str) -> Result<Self> {
        decode(assets, image)
    }
}

/// The images of a back end, which it loads when they are first drawn. `T` is the back end's own
/// image type. It needs the `png` feature.
///
/// It gives every back end the same formats, colour keys, placeholders and warnings.
pub struct Images<T> {
    assets: Assets,
    entries: HashMap<Arc<str>, Entry<T>>,
    warnings: BTreeSet<String>,
    new_warnings: Vec<String>,
}

struct Entry<T> {
    image: Option<(T, [u32; 2])>,
    /// Watches this image's file.
    assets: Assets,
}

impl<T> Images<T> {
    /// Creates an empty cache, which loads its images from `assets`.
    pub fn new(assets: Assets) -> Self {
        Self {
            assets,
            entries: HashMap::new(),
            warnings: BTreeSet::new(),
            new_warnings: Vec::new(),
        }
    }

    /// Calls `paint` with each of the list's quads in draw order, and with its image. A quad whose
    /// image is missing is replaced by the quads of a placeholder. `convert` is called once for each
    /// new image.
    pub fn for_each(
        &mut self,
        list: &DrawList,
        mut convert: impl FnMut(Pixels) -> Result<T>,
        mut paint: impl FnMut(&Quad, Option<(&T, &Picture)>),
    ) {
        for warning in list.warnings() {
            self.report(warning);
        }
        for quad in list.quads() {
            let Some(picture) = &quad.picture else {
                paint(quad, None);
                continue;
            };
            let entry = match self.entries.get(&picture.image) {
                Some(entry) => entry,
                None => self.insert(&picture.image, list, &mut convert),
            };
            match entry.image {
                Some((ref image, size)) if fits(picture, size) => {
                    paint(quad, Some((image, picture)));
                    continue;
                }
                Some((_, [width, height])) => self.report(&format!(
                    "image {:?} is {width} by {height}, which is too small for its sheet or tileset",
                    picture.image
                )),
                None => {}
            }
            for part in placeholder(quad.depth, quad.place) {
                paint(&part, None);
            }
        }
    }

    /// Loads the images whose files have changed again. If a file is broken, that is a warning, and
    /// the old image stays.
    #[doc(alias = "hot_reload")]
    pub fn reload_changed(&mut self, mut convert: impl FnMut(Pixels) -> Result<T>) {
        for (name, entry) in self.entries.iter_mut().filter(|(_, entry)| entry.assets.has_changed())
        {
            if let Err(error) = entry.set(decode(&entry.assets, name), &mut convert) {
                self.new_warnings.push(format!("can't reload the image {name:?}: {error:#}"));
            }
        }
    }

    /// Returns the warnings since the last call. Each missing image, sheet, clip or tile has only one.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.new_warnings)
    }

    pub(crate) fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }

    #[cold]
    fn insert(
        &mut self,
        name: &Arc<str>,
        list: &DrawList,
        convert: impl FnMut(Pixels) -> Result<T>,
    ) -> &Entry<T> {
        let mut entry = Entry { image: None, assets: self.assets.watched() };
        let carried = list.images.get(name).map(|pixels| Ok(Pixels::clone(pixels)));
        if let Err(error) =
            entry.set(carried.unwrap_or_else(|| decode(&entry.assets, name)), convert)
        {
            self.report(&format!("image {name:?} is missing: {error:#}"));
        }
        self.entries.entry(name.clone()).or_insert(entry)
    }

    fn report(&mut self, warning: &str) {
        if !self.warnings.contains(warning) {
            self.new_warnings.push(warning.to_owned());
            self.warnings.insert(warning.to_owned());
        }
    }
}

impl<T> Entry<T> {
    fn set(
        &mut self,
        pixels: Result<Pixels>,
        mut convert: impl FnMut(Pixels) -> Result<T>,
    ) -> Result<()> {
        let pixels = pixels?;
        let size = [pixels.width, pixels.height];
        self.image = Some((convert(pixels)?, size));
        Ok(())
    }
}

fn fits(Picture { source, .. }: &Picture, [width, height]: [u32; 2]) -> bool {
    source.min.min_element() >= 0.0 && source.max.x <= width as f32 && source.max.y <= height as f32
}
