//! Makes a sheet from TexturePacker's JSON.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use venus_ecs::prelude::*;
use venus_ecs::serde_json::Value;

use super::frame_name::FrameName;
use super::json::{Document, Entry, check_frame_count, items};
use super::{Clip, Sheet};
use crate::assets::{Assets, normalize_path, resolve_relative};

const MAX_FILES: usize = 256;

pub fn sheet(assets: &Assets, path: &str, document: Document) -> Result<Sheet> {
    let files = with_related_files(assets, path, document)?;
    let (mut entries, mut images, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for (path, file) in &files {
        for page in file.textures.iter().chain([file]).filter(|page| !page.frames.is_empty()) {
            let image = Arc::<str>::from(page.find_image(assets, path, &mut warnings)?);
            entries.extend(&page.frames);
            images.resize(entries.len(), image);
            check_frame_count(entries.len())?;
        }
    }
    if let Some(entry) = entries.iter().find(|entry| entry.triangles.is_some()) {
        warnings.push(format!(
            "{:?} is trimmed to a polygon but drawn as a rectangle, so its neighbours may show: pack \
             it with the algorithm \"MaxRects\"",
            entry.name()
        ));
    }
    let frames = entries.iter().map(|entry| entry.to_frame().with_pivot(entry.pivot()));
    let mut sheet = Sheet::of_images(images, frames.collect())?;
    sheet.warnings = warnings;

    // A name goes to the first clip that asks for it, so the surest come first.
    let mut indices = HashMap::new();
    for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| !entry.name().is_empty()) {
        if *indices.entry(entry.name()).or_insert(index) != index {
            let name = entry.name();
            sheet
                .warnings
                .push(format!("two frames are named {name:?}, and the first is used: rename one"));
        }
    }
    for (name, frames) in files.iter().filter_map(|(_, file)| file.animations.as_object()).flatten()
    {
        let find = |frame| indices.get(Value::as_str(frame)?).copied();
        match items(frames).iter().map(find).collect::<Option<Vec<_>>>() {
            Some(frames) if !frames.is_empty() => offer(&mut sheet, name, &entries, &frames)?,
            _ => sheet.warnings.push(format!(
                "the animation {name:?} is left out: it must be a list of the atlas's frame names"
            )),
        }
    }
    for (index, entry) in entries.iter().enumerate() {
        offer(&mut sheet, entry.name(), &entries, &[index])?;
    }
    add_numbered_clips(&mut sheet, &entries, &Vec::from_iter(0..entries.len()))?;
    for (index, entry) in entries.iter().enumerate() {
        offer(&mut sheet, FrameName::new(entry.name()).stem, &entries, &[index])?;
    }
    Ok(sheet)
}

/// Adds the other files of a multipack, each of which has one page.
fn with_related_files(
    assets: &Assets,
    path: &str,
    first: Document,
) -> Result<Vec<(String, Document)>> {
    let related = items(&first.meta["related_multi_packs"]).iter();
    let related: Vec<_> =
        related.filter_map(|name| Some(resolve_relative(path, name.as_str()?))).collect();
    ensure!(related.len() < MAX_FILES, "it has more than {MAX_FILES} files: use larger pages");
    let mut count = first.frames.len();
    let mut files = vec![(normalize_path(path), first)];
    for path in related {
        if files.iter().all(|(known, _)| *known != path) {
            let file = Document::read(assets, &path)
                .with_context(|| format!("can't load its page {path}"))?;
            count += file.frames.len();
            check_frame_count(count)?;
            files.push((path, file));
        }
    }
    Ok(files)
}

/// Makes a clip of each set of these frames whose names differ only in their number, in the order of
/// the numbers. Frames that are named only by a number make up the clip `""`.
pub fn add_numbered_clips(sheet: &mut Sheet, entries: &[&Entry], frames: &[usize]) -> Result<()> {
    let mut numbered = Vec::new();
    for &index in frames {
        let name = FrameName::new(entries[index].name());
        numbered.extend(name.number.map(|number| (name.label, number, index)));
    }
    numbered.sort_unstable();
    let names: HashSet<_> = entries.iter().map(|entry| entry.name()).collect();
    let stems: HashSet<_> = names.iter().map(|name| FrameName::new(name).stem).collect();
    for set in numbered.chunk_by(|a, b| a.0 == b.0) {
        let (label, frames) = (set[0].0, Vec::from_iter(set.iter().map(|frame| frame.2)));
        // Beside `coin.png`, a lone `coin2.png` is another picture, and not its animation.
        if frames.len() == 1 && stems.contains(label) {
            continue;
        }
        if !label.is_empty() && names.contains(label) {
            sheet.warnings.push(format!(
                "{:?} and the frames after it make up no clip, as a frame is named {label:?}: rename it",
                entries[frames[0]].name()
            ));
        }
        if let Some(pair) = set.windows(2).find(|pair| pair[0].1 == pair[1].1) {
            let [a, b] = [pair[0].2, pair[1].2].map(|index| entries[index].name());
            if a != b {
                sheet.warnings.push(format!(
                    "{a:?} and {b:?} have the same number, and the clip {label:?} shows both: rename one"
                ));
            }
        }
        if label.is_empty() && frames.len() == entries.len() {
            sheet.set_clip("", clip(entries, &frames))?;
        }
        offer(sheet, label, entries, &frames)?;
    }
    Ok(())
}

/// Makes a clip of each of these frames that has no number, under its name without the extension.
pub fn add_still_clips(sheet: &mut Sheet, entries: &[&Entry], frames: &[usize]) -> Result<()> {
    let names = frames.iter().map(|&index| (index, FrameName::new(entries[index].name())));
    let mut stills = names.filter(|(_, name)| name.number.is_none());
    stills.try_for_each(|(index, name)| offer(sheet, name.stem, entries, &[index]))
}

/// Adds a clip of these frames, unless the name is taken.
fn offer(sheet: &mut Sheet, name: &str, entries: &[&Entry], frames: &[usize]) -> Result<()> {
    if sheet.clip(name).is_none() {
        sheet.set_clip(name, clip(entries, frames))?;
    }
    Ok(())
}

fn clip(entries: &[&Entry], frames: &[usize]) -> Clip {
    Clip::timed(frames.iter().map(|&index| (index, entries[index].seconds())))
}
