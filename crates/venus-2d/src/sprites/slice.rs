//! Aseprite's slices: named rectangles that may move from frame to frame.

use std::sync::Arc;

use glam::Vec2;

use super::Sheet;
use crate::drawing::Picture;
use crate::geometry::Rect;

/// A named rectangle in one frame of a [`Sheet`], such as a hit box or an icon. Its positions are in
/// pixels from the top left of the untrimmed frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slice {
    /// The slice's name.
    pub name: Arc<str>,
    /// The rectangle.
    pub bounds: Rect,
    /// The middle part of a nine-slice.
    #[doc(alias = "nine_patch")]
    pub center: Option<Rect>,
    /// The slice's pivot.
    pub pivot: Option<Vec2>,
    /// The text of the slice's user data.
    pub data: Arc<str>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Slices {
    /// Each slice's keys. A key holds from the frame with its number until the next key.
    pub keys: Vec<Vec<(usize, Slice)>>,
    /// The number that each of the sheet's frames had in Aseprite.
    pub numbers: Vec<usize>,
}

impl Slice {
    /// Aseprite measures `center` and `pivot` from the corner of `bounds`.
    pub(super) fn new(
        name: &Arc<str>,
        data: &Arc<str>,
        bounds: Rect,
        center: Option<Rect>,
        pivot: Option<Vec2>,
    ) -> Self {
        Self {
            name: name.clone(),
            bounds,
            center: center.map(|center| center.translated(bounds.min)),
            pivot: pivot.map(|pivot| pivot + bounds.min),
            data: data.clone(),
        }
    }
}

impl Sheet {
    /// Iterates over the slices that are present in a frame.
    pub fn slices(&self, frame: usize) -> impl Iterator<Item = &Slice> {
        let number = self.slices.numbers.get(frame);
        self.slices.keys.iter().filter_map(move |keys| {
            let number = number?;
            let (_, slice) = keys.iter().filter(|key| key.0 <= *number).max_by_key(|key| key.0)?;
            // An empty key hides the slice.
            (slice.bounds.size().min_element() > 0.0).then_some(slice)
        })
    }

    /// Returns the first slice with this name that is present in a frame.
    pub fn slice(&self, name: &str, frame: usize) -> Option<&Slice> {
        self.slices(frame).find(|slice| *slice.name == *name)
    }

    /// Returns the part of a frame that lies in a slice, without any edge that was trimmed off. It is
    /// `None` if the slice is absent or nothing is left.
    pub fn slice_picture(&self, name: &str, frame: usize) -> Option<Picture> {
        let bounds = self.slice(name, frame)?.bounds;
        let (frame, picture) = self.frame_and_picture(frame);
        let size = picture.size();
        let [min, max] =
            [bounds.min, bounds.max].map(|at| (at - frame.offset).max(Vec2::ZERO).min(size));
        min.cmplt(max).all().then(|| picture.part(Rect { min, max }))
    }
}
