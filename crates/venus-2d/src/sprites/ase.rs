//! Reads Aseprite's own files.
//!
//! Such a file is both a sheet and that sheet's image, in which the frames lie in a grid. The sheet
//! needs no pixels, and a back end draws the image from the same path when it first needs it.

mod blend;
mod cel;
mod compose;
mod document;
mod layers;

use std::sync::Arc;

use aseprite_loader::binary::chunks::slice::{SliceChunk, SliceKey};
use aseprite_loader::binary::chunks::tags::AnimationDirection;
use compose::Composer;
use document::Document;
use glam::{IVec2, ivec2, vec2};
use venus_ecs::prelude::*;

use super::tag::{self, Tag};
use super::{Clip, Direction, Sheet, Slice};
use crate::drawing::MAX_IMAGE_SIDE;
use crate::geometry::Rect;

/// `cargo venus web` sets this variable for a game with no such file, so the linker drops this module.
pub const IS_BUILT: bool = option_env!("VENUS_WITHOUT_ASEPRITE").is_none();

pub fn sheet(bytes: &[u8], path: &str, chosen: Option<&str>) -> Result<Sheet> {
    let document = Document::read(bytes)?;
    let shown = layers::shown(&document.layers, chosen)?;
    let (size, count) = (document.size.as_vec2(), document.frames.len());
    let frames = corners(&document)?.into_iter().map(|corner| corner.as_vec2());
    let image = chosen.map_or(path.to_owned(), |chosen| format!("{path}?layers={chosen}"));
    let mut sheet = Sheet::new(&image, frames.map(|min| Rect { min, max: min + size }))?;
    let timed = |frame: usize| (frame, document.frames[frame].seconds);
    sheet.set_clip("", Clip::timed((0..count).map(timed)))?;

    let tags = document.tags.iter().map(|tag| Tag {
        name: tag.name,
        from: (*tag.frames.start()).into(),
        to: (*tag.frames.end()).into(),
        direction: match tag.animation_direction {
            AnimationDirection::Reverse => Direction::Reverse,
            AnimationDirection::PingPong => Direction::PingPong,
            AnimationDirection::PingPongReverse => Direction::PingPongReverse,
            AnimationDirection::Forward | AnimationDirection::Unknown(_) => Direction::Forward,
        },
        repeat: tag.animation_repeat.into(),
    });
    let tags = Vec::from_iter(tags);
    tag::check(&tags)?;
    for (index, Tag { name, from, to, .. }) in tags.iter().enumerate() {
        if *from < count {
            tag::add_clip(
                &mut sheet,
                &tags,
                index,
                (*from..count.min(to + 1)).map(timed).collect(),
            )?;
        } else {
            sheet.warnings.push(format!("the tag {name:?} lies after the last frame: delete it"));
        }
    }
    if !shown.contains(&true) {
        sheet.warnings.push("no layer is visible: add \"?layers=NAME\" to the path".into());
    }
    if let [width @ 1..=255, height @ 1..=255] = document.pixel_ratio
        && width != height
    {
        sheet.warnings.push(format!(
            "its pixels are {width} by {height}, and are drawn square: set the sprite's `stretch`"
        ));
    }
    sheet.slices.numbers = (0..count).collect();
    sheet.slices.keys = document.slices.iter().map(|(slice, data)| keys(slice, data)).collect();
    Ok(sheet)
}

/// Returns the size and the pixels of the image that has all frames.
#[cfg_attr(not(any(feature = "png", feature = "window")), expect(dead_code))]
pub fn image(bytes: &[u8], chosen: Option<&str>) -> Result<([u32; 2], Vec<[u8; 4]>)> {
    let document = Document::read(bytes)?;
    let corners = corners(&document)?;
    let size = corners.iter().fold(IVec2::ZERO, |size, &corner| size.max(corner)) + document.size;
    let mut composer = Composer::new(&document, layers::shown(&document.layers, chosen)?);
    let mut image = vec![[0; 4]; size.element_product() as usize];
    for (index, corner) in corners.into_iter().enumerate() {
        let frame =
            composer.frame(index).with_context(|| format!("can't draw frame {}", index + 1))?;
        let rows = image.chunks_mut(size.x as usize).skip(corner.y as usize);
        for (row, from) in rows.zip(frame.chunks(document.size.x as usize)) {
            row[corner.x as usize..][..from.len()].copy_from_slice(from);
        }
    }
    Ok((size.to_array().map(i32::unsigned_abs), image))
}

/// Returns the top left corner of each frame in the image. The frames fill the smallest square whose
/// side is a power of two, as the pages of a texture atlas are such squares.
fn corners(document: &Document) -> Result<Vec<IVec2>> {
    let (size, count) = (document.size, document.frames.len() as i32);
    let mut grids = (0..=MAX_IMAGE_SIDE.ilog2()).map(|power| IVec2::splat(1 << power) / size);
    let Some(IVec2 { x: columns, .. }) = grids.find(|grid| grid.element_product() >= count) else {
        bail!(
            "its {count} frames of {} by {} pixels don't fit in an image of {MAX_IMAGE_SIDE} by \
             {MAX_IMAGE_SIDE}: split the file, or export it trimmed",
            size.x,
            size.y
        );
    };
    Ok((0..count).map(|index| ivec2(index % columns, index / columns) * size).collect())
}

fn keys(slice: &SliceChunk, data: &str) -> Vec<(usize, Slice)> {
    let (name, data) = (Arc::from(slice.name), Arc::from(data));
    let rect = |x: i32, y: i32, w: u32, h: u32| Rect::new(x as f32, y as f32, w as f32, h as f32);
    let convert = |key: &SliceKey| {
        let bounds = rect(key.x, key.y, key.width, key.height);
        let center =
            key.nine_patch.as_ref().map(|part| rect(part.x, part.y, part.width, part.height));
        let pivot = key.pivot.as_ref().map(|pivot| vec2(pivot.x as f32, pivot.y as f32));
        (key.frame_number as usize, Slice::new(&name, &data, bounds, center, pivot))
    };
    slice.slice_keys.iter().map(convert).collect()
}
