//! Decodes the pixels of a cel, which is what one layer has in one frame.

use std::io::Read;

use aseprite_loader::binary::chunks::cel::{CelChunk, CelContent};
use flate2::bufread::ZlibDecoder;
use glam::{IVec2, ivec2};
use hashbrown::HashMap;
use venus_ecs::prelude::*;

use super::document::{Document, Palette};
use super::layers::Layer;
use crate::drawing::MAX_IMAGE_SIDE;

/// The most pixels that are decoded or blended for one file. A small file could otherwise take hours.
const MAX_WORK: usize = 1 << 29;

/// The most pixels in one cel or tileset.
const MAX_PIXELS: usize = (MAX_IMAGE_SIDE * MAX_IMAGE_SIDE) as usize;

pub struct CelPixels {
    pub size: IVec2,
    rgba: Vec<[u8; 4]>,
}

impl CelPixels {
    pub fn get(&self, at: IVec2) -> [u8; 4] {
        self.rgba[(at.y * self.size.x + at.x) as usize]
    }
}

pub struct Decoder<'a> {
    document: &'a Document<'a>,
    /// The inflated bytes of each tileset that has been used, by its id.
    tilesets: HashMap<u32, Vec<u8>>,
    work: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        Self { document, tilesets: HashMap::new(), work: 0 }
    }

    pub fn spend(&mut self, pixels: usize) -> Result<()> {
        self.work = self.work.saturating_add(pixels);
        ensure!(
            self.work <= MAX_WORK,
            "its layers have over {MAX_WORK} pixels in all: split the file"
        );
        Ok(())
    }

    /// Returns the number of pixels in a cel or a tileset, after checking it against the limits.
    fn count(&mut self, width: u64, height: u64) -> Result<usize> {
        let count = width.saturating_mul(height);
        // Rows of no width still take time.
        let work = count.max(width).max(height);
        ensure!(
            work <= MAX_PIXELS as u64,
            "a cel or a tileset is {width} by {height}, and may have at most {MAX_PIXELS} pixels"
        );
        self.spend(work as usize)?;
        Ok(count as usize)
    }

    pub fn decode(
        &mut self,
        cel: &CelChunk,
        layer: &Layer,
        palette: &Palette,
    ) -> Result<CelPixels> {
        let Document { bytes_per_pixel, transparent_index, .. } = *self.document;
        let color = |pixel: &[u8]| match *pixel {
            [red, green, blue, alpha] => [red, green, blue, alpha],
            [grey, alpha] => [grey, grey, grey, alpha],
            [index] if index != transparent_index || layer.is_background => {
                palette[usize::from(index)]
            }
            _ => [0; 4],
        };
        match cel.content {
            CelContent::Image(ref image) => {
                let length = self.count(image.width.into(), image.height.into())? * bytes_per_pixel;
                let bytes = if image.compressed {
                    &inflate(image.data, length)?
                } else {
                    image.data.get(..length).context("a cel is cut short")?
                };
                let rgba = bytes.chunks(bytes_per_pixel).map(color).collect();
                Ok(CelPixels { size: ivec2(image.width.into(), image.height.into()), rgba })
            }
            // The parser swaps the names of the masks for x and y.
            CelContent::CompressedTilemap {
                width,
                height,
                bits_per_tile: 32,
                bitmask_tile_id,
                bitmask_y_flip: flip_x,
                bitmask_x_flip: flip_y,
                bitmask_diagonal_flip: flip_diagonal,
                data,
            } => {
                let (id, tile_size) = self.load_tileset(layer)?;
                let cells = ivec2(width.into(), height.into());
                let [width, height] =
                    [0, 1].map(|axis| cells[axis] as u64 * tile_size[axis] as u64);
                let mut rgba = Vec::with_capacity(self.count(width, height)?);
                let tiles = inflate(data, 4 * cells.element_product() as usize)?;
                let (size, bytes) = (cells * tile_size, &self.tilesets[&id]);
                let tile_bytes = tile_size.element_product() as usize * bytes_per_pixel;
                for at in (0..size.y).flat_map(|y| (0..size.x).map(move |x| ivec2(x, y))) {
                    let (cell, within) = (at / tile_size, at % tile_size);
                    let tile = u32::from_le_bytes(
                        tiles.as_chunks().0[(cell.y * cells.x + cell.x) as usize],
                    );
                    let flips = [flip_x, flip_y, flip_diagonal].map(|mask| tile & mask != 0);
                    let pixel = flipped(within, tile_size, flips).and_then(|at| {
                        let tile =
                            bytes.chunks(tile_bytes).nth((tile & bitmask_tile_id) as usize)?;
                        tile.chunks(bytes_per_pixel).nth((at.y * tile_size.x + at.x) as usize)
                    });
                    rgba.push(pixel.map_or([0; 4], color));
                }
                Ok(CelPixels { size, rgba })
            }
            _ => bail!("a cel is of an unknown kind: export the file as JSON"),
        }
    }

    /// Inflates a layer's tileset if that is still to do, and returns its id and the size of its tiles.
    fn load_tileset(&mut self, layer: &Layer) -> Result<(u32, IVec2)> {
        let tilesets = &self.document.tilesets;
        self.spend(tilesets.len())?;
        let tileset = tilesets.iter().find(|tileset| Some(tileset.id) == layer.tileset);
        let tileset =
            tileset.filter(|set| set.width > 0 && set.height > 0 && set.number_of_tiles > 0);
        let tileset = tileset.context("a tilemap layer has no tiles")?;
        if !self.tilesets.contains_key(&tileset.id) {
            let tiles = tileset.tiles.as_ref();
            let tiles = tiles.with_context(|| {
                format!("the tileset {:?} is in another file: embed it", tileset.name)
            })?;
            let height = u64::from(tileset.height) * u64::from(tileset.number_of_tiles);
            let length = self.count(tileset.width.into(), height)? * self.document.bytes_per_pixel;
            self.tilesets.insert(tileset.id, inflate(tiles.data, length)?);
        }
        Ok((tileset.id, ivec2(tileset.width.into(), tileset.height.into())))
    }
}

/// Returns the pixel of a tile that is shown at `at`. A tile that isn't square loses some when it is
/// flipped diagonally.
fn flipped(at: IVec2, size: IVec2, [x, y, diagonal]: [bool; 3]) -> Option<IVec2> {
    let at =
        ivec2(if x { size.x - 1 - at.x } else { at.x }, if y { size.y - 1 - at.y } else { at.y });
    let at = if diagonal { ivec2(at.y, at.x) } else { at };
    at.cmplt(size).all().then_some(at)
}

fn inflate(data: &[u8], length: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    ZlibDecoder::new(data)
        .take(length as u64)
        .read_to_end(&mut bytes)
        .context("its pixels are damaged")?;
    ensure!(bytes.len() == length, "its pixels are cut short");
    Ok(bytes)
}
