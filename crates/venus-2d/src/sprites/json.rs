//! The JSON format that TexturePacker began, and that Aseprite's exports extend.

use std::fmt;

use glam::{Vec2, vec2};
use hashbrown::HashSet;
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use venus_ecs::prelude::*;
use venus_ecs::serde_json::{self, Value};

use super::SheetFrame;
use super::frame_name::FrameName;
use super::sheet::DEFAULT_SECONDS;
use crate::assets::{Assets, resolve_relative};
use crate::geometry::Rect;

const MAX_BYTES: usize = 64 << 20;

/// The most frames in a sheet, which is also the most that Aseprite allows in a sprite.
pub const MAX_FRAMES: usize = 65_535;

/// A whole file, or one page of a multi-atlas.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with \"frames\" or \"textures\"")]
pub struct Document {
    #[serde(deserialize_with = "in_file_order")]
    pub frames: Vec<Entry>,
    /// Every tool adds fields of its own here, so each is read only if it has the expected form.
    pub meta: Value,
    /// The pages of a multi-atlas.
    pub textures: Vec<Document>,
    /// The image of a page.
    pub image: Value,
    /// The names of each clip's frames, in an atlas for PixiJS.
    pub animations: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a frame of Aseprite's or TexturePacker's JSON")]
pub struct Entry {
    #[serde(default)]
    filename: Value,
    frame: Area,
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Option<Area>,
    source_size: Option<Area>,
    /// In milliseconds.
    pub duration: Option<f32>,
    #[serde(default)]
    pivot: Value,
    #[serde(default)]
    anchor: Value,
    /// The mesh of a frame that was trimmed to a polygon.
    pub triangles: Option<IgnoredAny>,
}

#[derive(Clone, Copy, Deserialize)]
struct Area {
    #[serde(default)]
    x: f32,
    #[serde(default)]
    y: f32,
    w: f32,
    h: f32,
}

impl Document {
    pub fn read(assets: &Assets, path: &str) -> Result<Self> {
        let text = assets.text(path)?;
        ensure!(text.len() <= MAX_BYTES, "it is larger than {} MB: split it", MAX_BYTES >> 20);
        let document: Self = serde_json::from_str(&text)
            .context("it isn't JSON as Aseprite or TexturePacker writes it")?;
        ensure!(
            !document.frames.is_empty() || !document.textures.is_empty(),
            "it has no frames: it must be a JSON export of Aseprite or TexturePacker"
        );
        check_frame_count(document.frames.len())?;
        for page in document.textures.iter().chain([&document]) {
            for (index, entry) in page.frames.iter().enumerate() {
                let Area { w, h, .. } = entry.frame;
                ensure!(
                    w >= 0.0 && h >= 0.0,
                    "frame {index} ({:?}) is {w} by {h} pixels: neither side may be negative",
                    entry.name()
                );
            }
        }
        Ok(document)
    }

    pub fn is_from_aseprite(&self) -> bool {
        let has_signs = self.meta["frameTags"].is_array()
            || self.meta["app"].as_str().is_some_and(|app| app.contains("aseprite"))
            || self.frames.iter().any(|entry| entry.duration.is_some());
        has_signs && self.textures.is_empty()
    }

    /// Returns the path of the image. Files get moved and renamed after their export, so it also
    /// looks beside the JSON file, which is at `path`.
    pub fn find_image(
        &self,
        assets: &Assets,
        path: &str,
        warnings: &mut Vec<String>,
    ) -> Result<String> {
        let exists = |image: &String| assets.read(image).is_ok();
        let own_name = file_name(path).rsplit_once('.').map_or(file_name(path), |(stem, _)| stem);
        let twin = resolve_relative(path, &format!("{own_name}.png"));
        let named = self.image.as_str().or(self.meta["image"].as_str());
        let Some(named) = named.filter(|name| !name.is_empty()) else {
            ensure!(
                exists(&twin),
                "it names no image, and there is no {twin}: export it again with an output file"
            );
            return Ok(twin);
        };
        let [written, beside] = [named, file_name(named)].map(|name| resolve_relative(path, name));
        Ok(if exists(&written) {
            written
        } else if exists(&beside) {
            beside
        } else if self.image.is_null() && exists(&twin) {
            warnings
                .push(format!("there is no image {named:?}, so {twin} is used: export it again"));
            twin
        } else {
            // A server has no images, and a back end reports the ones that it misses.
            written
        })
    }
}

impl Entry {
    pub fn name(&self) -> &str {
        self.filename.as_str().unwrap_or_default()
    }

    pub fn seconds(&self) -> f32 {
        self.duration.map_or(DEFAULT_SECONDS, |duration| duration / 1000.0)
    }

    pub fn pivot(&self) -> Option<Vec2> {
        point(&self.anchor).or(point(&self.pivot))
    }

    pub fn to_frame(&self) -> SheetFrame {
        let Area { x, y, w, h } = self.frame;
        let trimmed = self.sprite_source_size.unwrap_or(Area { x: 0.0, y: 0.0, w, h });
        let size = self.source_size.unwrap_or(trimmed);
        // TexturePacker gives a rotated frame's upright size, and some other packers its packed size.
        let is_packed_size = w != h && (h, w) == (trimmed.w, trimmed.h);
        let mut source = if self.rotated && !is_packed_size {
            Rect::new(x, y, h, w)
        } else {
            Rect::new(x, y, w, h)
        };
        // Aseprite counts its inner padding as part of the frame.
        let padding = (w - trimmed.w) / 2.0;
        if padding > 0.0 && padding.fract() == 0.0 && h - trimmed.h == 2.0 * padding {
            source = source.grown(Vec2::splat(-padding));
        }
        SheetFrame::from(source)
            .with_offset(vec2(trimmed.x, trimmed.y))
            .with_size(vec2(size.w, size.h))
            .with_rotated(self.rotated)
    }
}

pub fn check_frame_count(count: usize) -> Result<()> {
    ensure!(count <= MAX_FRAMES, "it has more than {MAX_FRAMES} frames: split it");
    Ok(())
}

/// Returns the items of a list, and none for any other value.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn point(value: &Value) -> Option<Vec2> {
    Some(vec2(value["x"].as_f64()? as f32, value["y"].as_f64()? as f32))
}

pub fn rect(value: &Value) -> Option<Rect> {
    let min = point(value)?;
    Some(Rect::new(min.x, min.y, value["w"].as_f64()? as f32, value["h"].as_f64()? as f32))
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Puts each of Aseprite's sprites back in order, in case a tool has sorted or shuffled the keys.
fn restore_order(frames: &mut [Entry]) {
    let is_same_sprite = |a: &Entry, b: &Entry| {
        let [a, b] = [a, b].map(|entry| FrameName::new(entry.name()));
        a.is_aseprite && b.is_aseprite && a.label == b.label
    };
    let number = |entry: &Entry| FrameName::new(entry.name()).number;
    for sprite in frames.chunk_by_mut(is_same_sprite) {
        // Two sprites of one name repeat their numbers, and only their order tells them apart.
        if sprite.iter().map(number).collect::<HashSet<_>>().len() == sprite.len() {
            sprite.sort_unstable_by_key(number);
        }
    }
}

/// Reads the frames in the file's order. Reading the hash form into a map would put the key "10"
/// before "2".
fn in_file_order<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Entry>, D::Error> {
    struct FramesVisitor;
    impl<'de> Visitor<'de> for FramesVisitor {
        type Value = Vec<Entry>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a list or an object of frames")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<Entry>, A::Error> {
            let mut frames = Vec::new();
            while let Some(frame) = list.next_element()? {
                frames.push(frame);
            }
            Ok(frames)
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Vec<Entry>, A::Error> {
            let mut frames = Vec::new();
            while let Some((name, frame)) = map.next_entry()? {
                frames.push(Entry { filename: Value::String(name), ..frame });
            }
            restore_order(&mut frames);
            Ok(frames)
        }
    }
    deserializer.deserialize_any(FramesVisitor)
}
