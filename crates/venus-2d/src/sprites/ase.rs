//! Makes a sheet from one of Aseprite's own files.
//!
//! Such a file is both a sheet and that sheet's image. The sheet needs no pixels, and a back end
//! draws the image from the same path when it first needs it.

use std::sync::Arc;

use aseprite_loader::binary::chunks::slice::{SliceChunk, SliceKey};
use aseprite_loader::binary::chunks::tags::AnimationDirection;
use glam::vec2;
use venus_ecs::prelude::*;

use super::sheet::DEFAULT_SECONDS;
use super::tag::{self, Tag};
use super::{Clip, Direction, Sheet, Slice};
use crate::drawing::aseprite::{Document, corners, layers};
use crate::geometry::Rect;

pub fn sheet(bytes: &[u8], path: &str, chosen: Option<&str>) -> Result<Sheet> {
    let document = Document::read(bytes)?;
    let shown = layers::shown(&document.layers, chosen)?;
    let (size, count) = (document.size.as_vec2(), document.frames.len());
    let frames = corners(&document)?.into_iter().map(|corner| corner.as_vec2());
    let image = chosen.map_or(path.to_owned(), |chosen| format!("{path}?layers={chosen}"));
    let mut sheet = Sheet::new(&image, frames.map(|min| Rect { min, max: min + size }))?;
    let timed = |frame: usize| (frame, document.frames[frame].seconds.unwrap_or(DEFAULT_SECONDS));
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
