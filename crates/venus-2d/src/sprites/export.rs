//! Makes a sheet from Aseprite's JSON export.

mod owners;
mod placing;
mod timeline;

use std::sync::Arc;

use venus_ecs::prelude::*;
use venus_ecs::serde_json::Value;

use super::json::{Document, items, point, rect};
use super::sheet::DEFAULT_SECONDS;
use super::tag::{self, Tag};
use super::{Clip, Direction, Sheet, Slice, atlas};
use crate::assets::Assets;

pub fn sheet(
    assets: &Assets,
    path: &str,
    document: &Document,
    layer: Option<&str>,
) -> Result<Sheet> {
    let Document { frames: entries, meta, .. } = document;
    let mut warnings = Vec::new();
    let image = document.find_image(assets, path, &mut warnings)?;
    if let Some(index) = entries.iter().position(|entry| entry.duration.is_none()) {
        warnings.push(format!(
            "frame {index} has no \"duration\": each such frame lasts 100 ms until you give it one"
        ));
    }
    let tags = items(&meta["frameTags"]).iter().map(read_tag).collect::<Result<Vec<_>>>()?;
    tag::check(&tags)?;
    let timeline = timeline::read(document, layer, &mut warnings)?;
    let version = meta["version"].as_str().unwrap_or_default();
    let placed = placing::place(&tags, &timeline, version, &mut warnings)?;

    let mut sheet = Sheet::new(&image, entries.iter().map(|entry| entry.to_frame()))?;
    sheet.warnings = warnings;
    sheet.slices.numbers = (0..entries.len()).collect();
    for moment in timeline.iter().filter(|moment| moment.name.is_aseprite) {
        if let (Some(frame), Some(number)) = (moment.frame, moment.name.number) {
            sheet.slices.numbers[frame] = number;
        }
    }
    let all = if layer.is_some() {
        timeline.iter().map(|moment| moment.shown(&mut sheet)).collect()
    } else {
        Vec::from_iter(entries.iter().map(|entry| entry.seconds()).enumerate())
    };
    sheet.set_clip("", Clip::timed(all))?;

    let mut untagged = Vec::from_iter(timeline.iter().map(|moment| moment.frame));
    for (index, (tag, moments)) in tags.iter().zip(placed).enumerate() {
        let name = tag.name;
        if moments.iter().all(Option::is_none) {
            sheet.warnings.push(format!(
                "the tag {name:?} is left out, as the export has none of its frames: export all frames"
            ));
            continue;
        }
        if moments.contains(&None) {
            sheet.warnings.push(format!(
                "the export lacks frames of the tag {name:?}, so each is empty for 100 ms: export all \
                 frames, without \"Ignore Empty\""
            ));
        }
        let mut frames = Vec::new();
        for (number, moment) in (tag.from..).zip(moments) {
            let Some(moment) = moment else {
                frames.push((sheet.empty_frame(), DEFAULT_SECONDS));
                continue;
            };
            if let Some(frame) = untagged[moment].take() {
                sheet.slices.numbers[frame] = number;
            }
            frames.push(timeline[moment].shown(&mut sheet));
        }
        tag::add_clip(&mut sheet, &tags, index, frames)?;
    }

    // A sprite with no tags is still of use in an export of several.
    if timeline.iter().any(|moment| moment.name.label != timeline[0].name.label) {
        let untagged = Vec::from_iter(untagged.into_iter().flatten());
        atlas::add_numbered_clips(&mut sheet, &Vec::from_iter(entries), &untagged)?;
        atlas::add_still_clips(&mut sheet, &Vec::from_iter(entries), &untagged)?;
    }
    sheet.slices.keys = items(&meta["slices"]).iter().map(read_slice).collect();
    if !sheet.slices.keys.is_empty() && timeline::has_several_sprites(&timeline) {
        sheet.warnings.push(
            "the export doesn't say which sprite each slice is from, so all have it: export the \
             sprites apart"
                .into(),
        );
    }
    Ok(sheet)
}

fn read_tag(tag: &Value) -> Result<Tag<'_>> {
    let name = tag["name"].as_str().context("a tag has no \"name\"")?;
    // Aseprite writes the repeat count as a string.
    let number = |key: &str| {
        let number = match &tag[key] {
            Value::String(text) => text.parse().ok(),
            Value::Null if key == "repeat" => Some(0),
            other => other
                .as_f64()
                .and_then(|number| Some(number as u32).filter(|&whole| f64::from(whole) == number)),
        };
        number.with_context(|| format!("the {key:?} of the tag {name:?} must be a whole number"))
    };
    let direction = match tag["direction"].as_str().unwrap_or("forward") {
        "forward" => Direction::Forward,
        "reverse" => Direction::Reverse,
        "pingpong" => Direction::PingPong,
        "pingpong_reverse" => Direction::PingPongReverse,
        other => bail!(
            "the tag {name:?} has the unknown direction {other:?}: write \"forward\", \"reverse\", \
             \"pingpong\" or \"pingpong_reverse\""
        ),
    };
    let (from, to) = (number("from")? as usize, number("to")? as usize);
    Ok(Tag { name, from, to, direction, repeat: number("repeat")? })
}

fn read_slice(slice: &Value) -> Vec<(usize, Slice)> {
    let [name, data] =
        ["name", "data"].map(|key| Arc::from(slice[key].as_str().unwrap_or_default()));
    let read_key = |key: &Value| {
        let (bounds, center) = (rect(&key["bounds"])?, rect(&key["center"]));
        let number = key["frame"].as_u64().unwrap_or(0) as usize;
        Some((number, Slice::new(&name, &data, bounds, center, point(&key["pivot"]))))
    };
    items(&slice["keys"]).iter().filter_map(read_key).collect()
}
