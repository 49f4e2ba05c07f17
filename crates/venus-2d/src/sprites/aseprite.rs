//! Reads Aseprite's JSON exports.

use std::fmt;

use glam::vec2;
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use venus_ecs::prelude::*;
use venus_ecs::serde_json::{self, Value};

use super::{Clip, Direction, Sheet, SheetFrame};
use crate::assets::{Assets, resolve_relative};
use crate::geometry::Rect;

#[derive(Deserialize)]
struct Export {
    #[serde(deserialize_with = "in_file_order")]
    frames: Vec<ExportedFrame>,
    meta: Meta,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExportedFrame {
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
    /// Aseprite writes this number as a string.
    repeat: Option<Value>,
}

/// Reads the frames in the file's order. Reading the hash form into a map would put the key "10"
/// before "2".
fn in_file_order<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<ExportedFrame>, D::Error> {
    struct FramesVisitor;
    impl<'de> Visitor<'de> for FramesVisitor {
        type Value = Vec<ExportedFrame>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a list or an object of frames")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<ExportedFrame>, A::Error> {
            let mut frames = Vec::new();
            while let Some(frame) = list.next_element()? {
                frames.push(frame);
            }
            Ok(frames)
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Vec<ExportedFrame>, A::Error> {
            let mut frames = Vec::new();
            while let Some((IgnoredAny, frame)) = map.next_entry()? {
                frames.push(frame);
            }
            Ok(frames)
        }
    }
    deserializer.deserialize_any(FramesVisitor)
}

impl Sheet {
    /// Reads an Aseprite JSON export, in the hash or the array form. Each tag becomes a clip, with
    /// its direction and its repeat count. Slices are ignored.
    ///
    /// # Errors
    ///
    /// Returns an error if the file can't be read or isn't a valid export, if a frame is rotated,
    /// or if two tags have the same name.
    pub fn aseprite(assets: &Assets, path: &str) -> Result<Self> {
        let text = assets.text(path)?;
        read(&text, path).with_context(|| format!("can't load the Aseprite export {path}"))
    }
}

fn read(text: &str, path: &str) -> Result<Sheet> {
    let Export { frames: exported, meta } = serde_json::from_str(text)?;
    let image =
        meta.image.context("the export names no image: export it again with an output file")?;
    if let Some(rotated) = exported.iter().position(|cel| cel.rotated) {
        bail!("frame {rotated} is rotated, which isn't supported: pack it without rotation");
    }
    let frames = exported.iter().map(
        |ExportedFrame { frame, sprite_source_size: trimmed, source_size: size, .. }| SheetFrame {
            source: Rect::new(frame.x, frame.y, frame.w, frame.h),
            offset: vec2(trimmed.x, trimmed.y),
            size: vec2(size.w, size.h),
        },
    );
    let clip = |from, to| {
        Clip::timed((from..=to).map(|frame: usize| (frame, exported[frame].duration / 1000.0)))
    };
    let mut sheet = Sheet::new(&resolve_relative(path, &image), frames)?
        .with_clip("", clip(0, exported.len() - 1))?;
    for (index, Tag { name, from, to, direction, repeat }) in meta.frame_tags.iter().enumerate() {
        ensure!(
            *to < exported.len(),
            "the tag {name:?} ends at frame {to}, but the export has only {} frames: export all frames",
            exported.len()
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
        let passes = passes.with_context(|| {
            format!("the tag {name:?} has a repeat count that isn't a whole number")
        })?;
        sheet = sheet.with_clip(name, if passes == 0 { clip } else { clip.passes(passes) })?;
    }
    Ok(sheet)
}
