//! Reads Aseprite's JSON exports.

use std::fmt;

use glam::vec2;
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use venus_ecs::prelude::*;
use venus_ecs::serde_json::{self, Value};

use super::{Clip, Direction, Sheet, SheetFrame};
use crate::assets::{Assets, beside};
use crate::geometry::Rect;

#[derive(Deserialize)]
struct Export {
    #[serde(deserialize_with = "in_file_order")]
    frames: Vec<Cel>,
    meta: Meta,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cel {
    frame: Area,
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Area,
    source_size: Area,
    duration: f32,
}

#[derive(Deserialize)]
struct Area {
    #[serde(default)]
    x: f32,
    #[serde(default)]
    y: f32,
    w: f32,
    h: f32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    image: Option<String>,
    #[serde(default)]
    frame_tags: Vec<Tag>,
}

#[derive(Deserialize)]
struct Tag {
    name: String,
    from: usize,
    to: usize,
    direction: Option<String>,
    /// A number, in quotes.
    repeat: Option<Value>,
}

/// The hash form's keys would sort "10" before "2".
fn in_file_order<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Cel>, D::Error> {
    struct Cels;
    impl<'de> Visitor<'de> for Cels {
        type Value = Vec<Cel>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a list or an object of frames")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<Cel>, A::Error> {
            std::iter::from_fn(|| list.next_element().transpose()).collect()
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Vec<Cel>, A::Error> {
            let entries = std::iter::from_fn(|| map.next_entry::<IgnoredAny, Cel>().transpose());
            entries.map(|entry| Ok(entry?.1)).collect()
        }
    }
    deserializer.deserialize_any(Cels)
}

impl Sheet {
    /// Reads an Aseprite export, in the hash or the array form. Each tag is a clip, with its
    /// direction and its repeat count. Slices are ignored.
    pub fn aseprite(assets: &Assets, path: &str) -> Result<Self> {
        let text = assets.text(path)?;
        read(&text, path).with_context(|| format!("can't load the Aseprite export {path}"))
    }
}

fn read(text: &str, path: &str) -> Result<Sheet> {
    let Export { frames: cels, meta } = serde_json::from_str(text)?;
    let image = meta.image.context("it names no image: export it with an output file")?;
    if let Some(rotated) = cels.iter().position(|cel| cel.rotated) {
        bail!("frame {rotated} is rotated, which isn't supported: pack it without rotation");
    }
    let frames =
        cels.iter().map(|Cel { frame, sprite_source_size: trimmed, source_size: size, .. }| {
            SheetFrame {
                source: Rect::new(frame.x, frame.y, frame.w, frame.h),
                offset: vec2(trimmed.x, trimmed.y),
                size: vec2(size.w, size.h),
            }
        });
    let clip = |from, to| {
        Clip::timed((from..=to).map(|frame: usize| (frame, cels[frame].duration / 1000.0)))
    };
    let mut sheet =
        Sheet::new(&beside(path, &image), frames)?.with_clip("", clip(0, cels.len() - 1))?;
    for (index, Tag { name, from, to, direction, repeat }) in meta.frame_tags.iter().enumerate() {
        ensure!(
            *to < cels.len(),
            "the tag {name:?} ends at frame {to}, but there are only {}: export all frames",
            cels.len()
        );
        ensure!(
            meta.frame_tags[..index].iter().all(|tag| tag.name != *name),
            "two tags are named {name:?}: rename one"
        );
        let clip = clip(*from, *to).direction(match direction.as_deref().unwrap_or("forward") {
            "forward" => Direction::Forward,
            "reverse" => Direction::Reverse,
            "pingpong" => Direction::PingPong,
            "pingpong_reverse" => Direction::PingPongReverse,
            other => bail!("the tag {name:?} has the unknown direction {other:?}"),
        });
        let passes =
            repeat.as_ref().map_or(Ok(0), |repeat| repeat.to_string().trim_matches('"').parse());
        let passes = passes.with_context(|| format!("the tag {name:?} has a bad repeat count"))?;
        sheet = sheet.with_clip(name, if passes == 0 { clip } else { clip.passes(passes) })?;
    }
    Ok(sheet)
}
