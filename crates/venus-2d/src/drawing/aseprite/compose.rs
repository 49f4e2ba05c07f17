//! Draws one frame of an Aseprite file from its layers, as Aseprite does.

use aseprite_loader::binary::chunks::cel::{CelChunk, CelContent};
use glam::{IVec2, ivec2};
use venus_ecs::prelude::*;

use super::blend::blend;
use super::cel::Decoder;
use super::document::Document;

pub struct Composer<'a> {
    document: &'a Document<'a>,
    shown: Vec<bool>,
    decoder: Decoder<'a>,
}

impl<'a> Composer<'a> {
    pub fn new(document: &'a Document<'a>, shown: Vec<bool>) -> Self {
        Self { document, shown, decoder: Decoder::new(document) }
    }

    pub fn frame(&mut self, frame: usize) -> Result<Vec<[u8; 4]>> {
        self.group(None, frame)
    }

    /// Draws the layers of a group, or of the whole file, onto an empty canvas.
    fn group(&mut self, group: Option<usize>, frame: usize) -> Result<Vec<[u8; 4]>> {
        let Document { size, layers, frames, composes_groups, .. } = self.document;
        self.decoder.spend(size.element_product() as usize + layers.len())?;
        let mut order = Vec::new();
        for (index, layer) in layers.iter().enumerate() {
            let is_drawn = self.shown[index] || (layer.is_group && *composes_groups);
            if is_drawn && (layer.parent == group || !composes_groups) {
                let z = frames[frame].cel(index).map_or(0, |cel| i32::from(cel.z_index));
                order.push((index as i32 + z, z, index));
            }
        }
        order.sort_unstable();

        let mut canvas = vec![[0; 4]; size.element_product() as usize];
        for (_, _, index) in order {
            let layer = &layers[index];
            let opacity = f32::from(layer.opacity) / 255.0;
            if layer.is_group {
                for (back, front) in canvas.iter_mut().zip(self.group(Some(index), frame)?) {
                    *back = blend(*back, front, opacity, layer.blend_mode);
                }
            } else if let Some(cel) = self.cel(index, frame) {
                let pixels = self.decoder.decode(cel, layer, &frames[frame].palette)?;
                let opacity = opacity * f32::from(cel.opacity) / 255.0;
                let corner = ivec2(cel.x.into(), cel.y.into());
                let (min, max) = (corner.max(IVec2::ZERO), (corner + pixels.size).min(*size));
                for at in (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| ivec2(x, y))) {
                    let back = &mut canvas[(at.y * size.x + at.x) as usize];
                    *back = blend(*back, pixels.get(at - corner), opacity, layer.blend_mode);
                }
            }
        }
        Ok(canvas)
    }

    /// Returns a layer's cel. A linked cel shares its pixels, position and opacity with another.
    fn cel(&self, layer: usize, frame: usize) -> Option<&'a CelChunk<'a>> {
        let frames = &self.document.frames;
        let cel = frames[frame].cel(layer)?;
        match cel.content {
            CelContent::LinkedCel { frame_position } => {
                frames.get(usize::from(frame_position))?.cel(layer)
            }
            _ => Some(cel),
        }
    }
}
