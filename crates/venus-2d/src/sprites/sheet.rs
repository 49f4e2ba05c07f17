//! Images cut into frames, with named clips.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use glam::{Vec2, vec2};
use venus_ecs::prelude::*;

use super::Clip;
use crate::builders::builders;
use crate::drawing::Picture;
use crate::geometry::Rect;

/// One frame of a [`Sheet`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SheetFrame {
    /// Its part of the image.
    pub source: Rect,
    /// Where that goes within `size`, if empty edges were trimmed off.
    pub offset: Vec2,
    /// Before any trimming.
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

/// An image cut into frames, with clips by name. The clip `""` is always there: at first it loops
/// through all frames.
#[derive(Clone, Debug, PartialEq)]
pub struct Sheet {
    image: Arc<str>,
    frames: Vec<SheetFrame>,
    clips: BTreeMap<String, Clip>,
}

impl Sheet {
    /// These parts of an image, which is named by its path among the [`Assets`](crate::Assets).
    pub fn new(
        image: &str,
        frames: impl IntoIterator<Item = impl Into<SheetFrame>>,
    ) -> Result<Self> {
        let frames: Vec<_> = frames.into_iter().map(Into::into).collect();
        ensure!(!frames.is_empty(), "the sheet of {image:?} has no frames");
        let all = Clip::new(0..frames.len(), 0.1);
        Self { image: image.into(), frames, clips: BTreeMap::new() }.with_clip("", all)
    }

    /// An image of equal frames, row by row. For a single picture, there is 1 of each.
    pub fn grid(image: &str, frame_size: Vec2, columns: u16, rows: u16) -> Result<Self> {
        let cells = (0..rows).flat_map(|y| (0..columns).map(move |x| vec2(x.into(), y.into())));
        Self::new(
            image,
            cells.map(|cell| Rect { min: cell * frame_size, max: (cell + 1.0) * frame_size }),
        )
    }

    /// Adds a clip, or replaces the one of that name.
    pub fn with_clip(mut self, name: &str, clip: Clip) -> Result<Self> {
        if let Some(fault) = clip.fault(self.frames.len()) {
            bail!("the clip {name:?} of {:?} {fault}", self.image);
        }
        self.clips.insert(name.to_owned(), clip);
        Ok(self)
    }

    /// The clip of this name.
    pub fn clip(&self, name: &str) -> Option<&Clip> {
        self.clips.get(name)
    }

    /// Its frames, in order.
    pub fn frames(&self) -> &[SheetFrame] {
        &self.frames
    }

    /// One frame, to draw by hand, as in a HUD.
    pub fn picture(&self, frame: usize) -> Option<Picture> {
        Some(Picture { image: self.image.clone(), source: self.frames.get(frame)?.source })
    }
}

/// The resource of all sheets, by name. Like prefabs they are set-up: a save holds only their names,
/// so old saves get new art.
#[derive(Clone, Debug, Default, Component)]
#[component(transient)]
pub struct Sheets(Arc<BTreeMap<String, Sheet>>);

impl Sheets {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a sheet, or replaces the one of that name.
    pub fn insert(&mut self, name: &str, sheet: Sheet) {
        Arc::make_mut(&mut self.0).insert(name.to_owned(), sheet);
    }

    /// The sheet of this name.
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

pub enum Missing<'a> {
    Sheet(&'a str, &'a Sheets),
    Clip(&'a str, &'a str, &'a Sheet),
}

impl fmt::Display for Missing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sheet(name, all) => {
                write!(f, "there is no sheet {name:?}, only {:?}", all.0.keys())
            }
            Self::Clip(clip, name, sheet) => {
                write!(f, "the sheet {name:?} has no clip {clip:?}, only {:?}", sheet.clips.keys())
            }
        }
    }
}
