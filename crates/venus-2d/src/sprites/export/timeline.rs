//! Recovers the frames that Aseprite's timeline had. An export with split layers has each of them
//! once for each layer, named as in `hero (hat) 3.aseprite`.

use hashbrown::HashMap;
use venus_ecs::prelude::*;

use crate::sprites::Sheet;
use crate::sprites::frame_name::FrameName;
use crate::sprites::json::{Document, items};

const MAX_LAYERS: usize = 4096;

/// One frame of the timeline.
pub struct Moment<'a> {
    pub name: FrameName<'a>,
    /// The sheet's frame, unless the chosen layer is empty here.
    pub frame: Option<usize>,
    pub seconds: f32,
}

impl Moment<'_> {
    /// Returns the sheet's frame and its seconds.
    pub fn shown(&self, sheet: &mut Sheet) -> (usize, f32) {
        (self.frame.unwrap_or_else(|| sheet.empty_frame()), self.seconds)
    }
}

/// Returns the timelines of all sprites, one after another. They show the `chosen` layer, or else
/// each sprite's first.
pub fn read<'a>(
    document: &'a Document,
    chosen: Option<&str>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Moment<'a>>> {
    let listed = items(&document.meta["layers"]).iter().filter_map(|layer| layer["name"].as_str());
    let listed = Vec::from_iter(listed);
    ensure!(listed.len() <= MAX_LAYERS, "it has more than {MAX_LAYERS} layers: merge some");
    let names = document.frames.iter().map(|entry| FrameName::new(entry.name()));
    let leading: Option<Vec<_>> = names.clone().map(FrameName::with_leading_number).collect();
    let names = leading.unwrap_or_else(|| names.collect());
    let moments = document.frames.iter().zip(names).enumerate().map(|(index, (entry, name))| {
        Moment { name, frame: Some(index), seconds: entry.seconds() }
    });
    let moments = Vec::from_iter(moments);
    let parts = Vec::from_iter(moments.iter().map(|moment| split(&moment.name, &listed)));

    // Each sprite, or each tag of one, has its place in the order and its first layer.
    let (mut groups, mut layers, mut is_split) = (HashMap::new(), Vec::new(), false);
    for &(rest, layer) in &parts {
        let next = (groups.len(), layer);
        is_split |= groups.entry(rest).or_insert(next).1 != layer;
        if let Some(layer) =
            layer.filter(|layer| layers.len() < MAX_LAYERS && !layers.contains(layer))
        {
            layers.push(layer);
        }
    }
    match chosen {
        Some(chosen) => ensure!(
            layers.contains(&chosen),
            "it has no layer {chosen:?}: export it with \"Split Layers\", and choose one of {layers:?}"
        ),
        None if is_split => warnings.push(format!(
            "its layers are split, so the tags show only the first: add \"?layers=NAME\" to the path \
             for each of {layers:?}, or export them merged"
        )),
        None => return Ok(moments),
    }

    let order = parts
        .iter()
        .enumerate()
        .map(|(index, (rest, _))| (groups[rest].0, moments[index].name.number.unwrap_or(0), index));
    let mut order = Vec::from_iter(order);
    order.sort_unstable();
    let merged = order.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).map(|stack| {
        let first = stack[0].2;
        let rest = parts[first].0;
        let shown = chosen.or(groups[&rest].1);
        let frame = stack.iter().map(|cel| cel.2).find(|&index| parts[index].1 == shown);
        let label = if rest[1].is_empty() { rest[0] } else { rest[1] };
        Moment { name: FrameName { label, ..moments[first].name }, frame, ..moments[first] }
    });
    Ok(merged.collect())
}

/// Returns the text before and after the layer in a frame's label, and the layer.
fn split<'a>(name: &FrameName<'a>, listed: &[&str]) -> ([&'a str; 2], Option<&'a str>) {
    let label = name.label;
    if !name.is_aseprite && listed.contains(&label) {
        return (["", ""], Some(label));
    }
    // Both a sprite's name and a layer's may have brackets of their own.
    for (open, _) in label.match_indices(" (").take(4) {
        for (close, _) in label[open..].rmatch_indices(')').take(4) {
            let (layer, after) = (&label[open + 2..open + close], &label[open + close + 1..]);
            if listed.contains(&layer) || (listed.is_empty() && name.is_aseprite) {
                return ([&label[..open], after], Some(layer));
            }
        }
    }
    ([label, ""], None)
}

/// Returns whether the frames' default names show more than one sprite.
pub fn has_several_sprites(timeline: &[Moment]) -> bool {
    let titles = timeline.iter().filter(|moment| moment.name.is_aseprite);
    let mut titles = titles.map(|moment| moment.name.label.split(" #").next());
    let first = titles.next();
    titles.any(|title| Some(title) != first)
}
