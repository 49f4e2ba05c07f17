//! Sprite sheets: images that are cut into frames, with named clips.

use std::fmt;
use std::sync::Arc;

use glam::{Vec2, vec2};
use hashbrown::HashMap;
use venus_ecs::prelude::*;

use super::Clip;
use super::slice::Slices;
use crate::builders::builders;
use crate::drawing::Picture;
use crate::geometry::Rect;

/// How long a frame is shown if nothing says otherwise.
pub const DEFAULT_SECONDS: f32 = 0.1;

/// An atlas may have thousands of clips, which would bury a warning.
const MAX_LISTED_NAMES: usize = 40;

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
    /// Whether the frame lies in the image turned a quarter clockwise, as in [`Picture::rotated`].
    pub rotated: bool,
    /// The frame's own anchor, from (0, 0) to (1, 1) within `size`. A sprite uses it while its
    /// [`anchor`](crate::Sprite::anchor) is the centre.
    pub pivot: Option<Vec2>,
}

builders!(SheetFrame {
    with_offset => offset: Vec2,
    with_size => size: Vec2,
    with_rotated => rotated: bool,
    with_pivot => pivot: Option<Vec2>,
});

impl From<Rect> for SheetFrame {
    fn from(source: Rect) -> Self {
        Self { source, offset: Vec2::ZERO, size: source.size(), rotated: false, pivot: None }
    }
}

/// A sprite sheet: an image that is cut into frames, with named clips. The clip `""` always exists,
/// and by default it loops through all frames.
#[doc(alias("SpriteSheet", "TextureAtlas"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Sheet {
    /// The image of each frame.
    images: Vec<Arc<str>>,
    frames: Vec<SheetFrame>,
    clips: HashMap<String, Clip>,
    pub(super) slices: Slices,
    pub(super) warnings: Vec<String>,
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
        Self::of_images(vec![image.into(); frames.len()], frames)
    }

    /// Creates a sheet in which each frame has an image of its own.
    pub(super) fn of_images(images: Vec<Arc<str>>, frames: Vec<SheetFrame>) -> Result<Self> {
        ensure!(!frames.is_empty(), "it has no frames");
        let all = Clip::new(0..frames.len(), DEFAULT_SECONDS);
        let (clips, slices, warnings) = Default::default();
        Self { images, frames, clips, slices, warnings }.with_clip("", all)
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
        self.set_clip(name, clip)?;
        Ok(self)
    }

    pub(super) fn set_clip(&mut self, name: &str, clip: Clip) -> Result<()> {
        if let Some(problem) = clip.problem(self.frames.len()) {
            bail!("the clip {name:?} of {:?} {problem}", self.images[0]);
        }
        self.clips.insert(name.to_owned(), clip);
        Ok(())
    }

    /// Returns the index of a frame that shows nothing, and adds it if the sheet doesn't end in one.
    pub(super) fn empty_frame(&mut self) -> usize {
        let empty = SheetFrame::from(Rect::default());
        if self.frames.last() != Some(&empty) {
            self.frames.push(empty);
            self.images.push(self.images[0].clone());
        }
        self.frames.len() - 1
    }

    /// Returns the clip with this name.
    pub fn clip(&self, name: &str) -> Option<&Clip> {
        self.clips.get(name)
    }

    /// Returns the names of all clips, in alphabetical order.
    pub fn clip_names(&self) -> Vec<&str> {
        sorted_names(&self.clips)
    }

    /// Returns the frames, in order.
    pub fn frames(&self) -> &[SheetFrame] {
        &self.frames
    }

    /// Returns one frame as a picture, so that you can draw it yourself, for example in a HUD. A
    /// draw list shows a rotated frame upright, and [`Picture::size`] is its upright size.
    pub fn picture(&self, frame: usize) -> Option<Picture> {
        (frame < self.frames.len()).then(|| self.frame_and_picture(frame).1)
    }

    pub(super) fn frame_and_picture(&self, index: usize) -> (&SheetFrame, Picture) {
        let (frame, image) = (&self.frames[index], self.images[index].clone());
        (frame, Picture { image, source: frame.source, rotated: frame.rotated })
    }

    /// Returns what [`load`](Self::load) had to guess or leave out. Each warning names the file, the
    /// cause and the fix.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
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

    /// Iterates over the sheets with their names, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Sheet)> {
        self.0.iter().map(|(name, sheet)| (name.as_str(), sheet))
    }

    pub(super) fn find<'s: 'a, 'a>(
        &'s self,
        name: &'a str,
        clip: &'a str,
    ) -> Result<(&'s Sheet, &'s Clip), Missing<'a>> {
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
        let names = match self {
            Self::Sheet(name, all) => {
                write!(f, "there is no sheet {name:?}")?;
                sorted_names(&all.0)
            }
            Self::Clip(clip, name, sheet) => {
                write!(f, "the sheet {name:?} has no clip {clip:?}")?;
                sheet.clip_names()
            }
        };
        match names.split_at_checked(MAX_LISTED_NAMES) {
            Some((first, rest @ [_, ..])) => write!(f, ", only {first:?} and {} more", rest.len()),
            _ => write!(f, ", only {names:?}"),
        }
    }
}

fn sorted_names<T>(map: &HashMap<String, T>) -> Vec<&str> {
    let mut names: Vec<_> = map.keys().map(String::as_str).collect();
    names.sort_unstable();
    names
}
