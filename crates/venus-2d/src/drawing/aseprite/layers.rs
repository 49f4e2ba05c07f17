//! The layers of an Aseprite file, and which of them are drawn.

use aseprite_loader::binary::blend_mode::BlendMode;
use aseprite_loader::binary::chunks::layer::{LayerChunk, LayerType};
use venus_ecs::prelude::*;

const MAX_LAYERS: usize = 4096;
const MAX_DEPTH: usize = 32;

pub struct Layer<'a> {
    name: &'a str,
    level: usize,
    /// The index of its group, which is lower than its own.
    pub parent: Option<usize>,
    pub is_group: bool,
    pub is_background: bool,
    is_visible: bool,
    pub opacity: u8,
    pub blend_mode: BlendMode,
    pub tileset: Option<u32>,
}

impl<'a> Layer<'a> {
    pub fn new(chunk: LayerChunk<'a>, has_opacity: bool) -> Self {
        // The parser's constant for a reference layer has the wrong value.
        let [is_visible, is_background, is_reference] =
            [1, 8, 64].map(|bit| chunk.flags.bits() & bit != 0);
        Self {
            name: chunk.name,
            level: chunk.child_level.into(),
            parent: None,
            is_group: chunk.layer_type == LayerType::Group,
            is_background,
            // Aseprite exports no reference layers either.
            is_visible: is_visible && !is_reference,
            opacity: if has_opacity && !is_background { chunk.opacity } else { u8::MAX },
            blend_mode: if is_background { BlendMode::Normal } else { chunk.blend_mode },
            tileset: chunk.tileset_index,
        }
    }
}

/// Sets each layer's parent, which the file gives only by how deep the layer is.
pub fn link(layers: &mut [Layer]) -> Result<()> {
    ensure!(layers.len() <= MAX_LAYERS, "it has more than {MAX_LAYERS} layers: merge some");
    let mut groups = Vec::new();
    for (index, layer) in layers.iter_mut().enumerate() {
        groups.truncate(layer.level);
        ensure!(
            groups.len() <= MAX_DEPTH,
            "the layer {:?} is in more than {MAX_DEPTH} groups",
            layer.name
        );
        layer.parent = groups.last().copied();
        if layer.is_group {
            groups.push(index);
        }
    }
    Ok(())
}

/// Returns whether each layer has pixels to draw. `chosen` lists names or paths such as `arm/hand`,
/// between commas. A chosen layer is drawn even if it is hidden, and a chosen group draws its visible
/// layers.
pub fn shown(layers: &[Layer], chosen: Option<&str>) -> Result<Vec<bool>> {
    let mut shown = vec![false; layers.len()];
    for name in chosen.into_iter().flat_map(|names| names.split(',')) {
        let matching = (0..layers.len()).filter(|&index| is_called(layers, index, name.trim()));
        let matching = Vec::from_iter(matching);
        if matching.is_empty() {
            let names = Vec::from_iter(layers.iter().map(|layer| layer.name));
            bail!("it has no layer {name:?}, only {names:?}");
        }
        for index in matching {
            shown[index] = true;
        }
    }
    for (index, layer) in layers.iter().enumerate() {
        shown[index] |=
            layer.is_visible && layer.parent.map_or(chosen.is_none(), |group| shown[group]);
    }
    Ok(shown.iter().zip(layers).map(|(&is_shown, layer)| is_shown && !layer.is_group).collect())
}

fn is_called(layers: &[Layer], index: usize, path: &str) -> bool {
    let Layer { name, parent, .. } = layers[index];
    path.strip_suffix(name.trim()).is_some_and(|rest| {
        let group = rest.strip_suffix('/').zip(parent);
        rest.is_empty() || group.is_some_and(|(path, parent)| is_called(layers, parent, path))
    })
}
