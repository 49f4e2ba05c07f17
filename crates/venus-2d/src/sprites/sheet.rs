//! Sprite sheets: images that are cut into frames, with named clips.

use std::fmt;
use std::sync::Arc;

use glam::{Vec2, vec2};
use hashbrown::HashMap;
use venus_ecs::prelude::*;

use super::Clip;
use crate::builders::builders;
use crate::drawing::Picture;
use crate::geometry::Rect;

/// One frame of a [`Sheet`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SheetFrame {
    /// The frame's rectangle in the image.
    pub source: Rect,
    /// The position of `source` within `size`, if transparent edges were trimmed off.
    pub offset: Vec2,
    /// The frame's size before any trimming.
    pub size: Vec2,
}

builders!(SheetFrame {
    with_offset => offset: Vec2,
    with_size => size: Vec2,
});

impl From<Rect> for SheetFrame {
    fn from(source: Rect) -> Self {
        Self { source, offset: Vec2::ZERO, size: source.size() }
    }
}

/// A sprite sheet: an image that is cut into frames, with named clips. The clip `""` always exists,
/// and by default it loops through all frames.
#[doc(alias("SpriteSheet", "TextureAtlas"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Sheet {
    image: Arc<str>,
    frames: Vec<SheetFrame>,
    clips: HashMap<String, Clip>,
}

impl Sheet {
    /// Creates a sheet from these rectangles of an image. `image` is a path in the
    /// [`Assets`](crate::Assets).
    ///
    /// # Errors
    ///
    /// Returns an error if there are no frames.
    pub fn new(
        image: &str,
        frames: impl IntoIterator<Item = impl Into<SheetFrame>>,
    ) -> Result<Self> {
        let frames: Vec<_> = frames.into_iter().map(Into::into).collect();
        ensure!(!frames.is_empty(), "the sheet of {image:?} has no frames");
        let all = Clip::new(0..frames.len(), 0.1);
        Self { image: image.into(), frames, clips: HashMap::new() }.with_clip("", all)
    }

    /// Creates a sheet from a grid of equal frames, which are numbered row by row. For a single
    /// picture, use 1 column and 1 row.
    ///
    /// # Errors
    ///
    /// Returns an error if `columns` or `rows` is 0.
    pub fn grid(image: &str, frame_size: Vec2, columns: u16, rows: u16) -> Result<Self> {
        let cells = (0..rows).flat_map(|y| (0..columns).map(move |x| vec2(x.into(), y.into())));
        Self::new(
            image,
            cells.map(|cell| Rect { min: cell * frame_size, max: (cell + 1.0) * frame_size }),
        )
    }

    /// Adds a clip, or replaces the one of that name.
    ///
    /// # Errors
    ///
    /// Returns an error if the clip is empty, uses a frame that the sheet doesn't have, or has a
    /// duration that isn't more than 0.
    pub fn with_clip(mut self, name: &str, clip: Clip) -> Result<Self> {
        if let Some(problem) = clip.problem(self.frames.len()) {
            bail!("the clip {name:?} of {:?} {problem}", self.image);
        }
        self.clips.insert(name.to_owned(), clip);
        Ok(self)
    }

    /// Returns the clip with this name.
    pub fn clip(&self, name: &str) -> Option<&Clip> {
        self.clips.get(name)
    }

    /// Returns the frames, in order.
    pub fn frames(&self) -> &[SheetFrame] {
        &self.frames
    }

    /// Returns one frame as a picture, so that you can draw it yourself, for example in a HUD.
    pub fn picture(&self, frame: usize) -> Option<Picture> {
        Some(Picture { image: self.image.clone(), source: self.frames.get(frame)?.source })
    }
}

/// The resource that holds all sheets by name. Like prefabs, sheets are configuration: a save holds
/// only their names, so an old save uses new art.
#[derive(Clone, Debug, Default, Component)]
#[component(transient)]
pub struct Sheets(Arc<HashMap<String, Sheet>>);

impl Sheets {
    /// Creates an empty collection.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a sheet, or replaces the one of that name.
    pub fn insert(&mut self, name: &str, sheet: Sheet) {
        Arc::make_mut(&mut self.0).insert(name.to_owned(), sheet);
    }

    /// Returns the sheet with this name.
    pub fn get(&self, name: &str) -> Option<&Sheet> {
        self.0.get(name)
    }

    pub(super) fn find<'a>(
        &'a self,
        name: &'a str,
        clip: &'a str,
    ) -> Result<(&'a Sheet, &'a Clip), Missing<'a>> {
        let sheet = self.get(name).ok_or(Missing::Sheet(name, self))?;
        Ok((sheet, sheet.clip(clip).ok_or(Missing::Clip(clip, name, sheet))?))
    }
}

/// The warning for a sheet or clip that doesn't exist. It is formatted only if it is reported.
pub enum Missing<'a> {
    Sheet(&'a str, &'a Sheets),
    Clip(&'a str, &'a str, &'a Sheet),
}

impl fmt::Display for Missing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sheet(name, all) => {
                write!(f, "there is no sheet {name:?}, only {:?}", sorted_names(&all.0))
            }
            Self::Clip(clip, name, sheet) => {
                write!(
                    f,
                    "the sheet {name:?} has no clip {clip:?}, only {:?}",
                    sorted_names(&sheet.clips)
                )
            }
        }
    }
}

fn sorted_names<T>(map: &HashMap<String, T>) -> Vec<&String> {
    let mut names: Vec<_> = map.keys().collect();
    names.sort_unstable();
    names
}
