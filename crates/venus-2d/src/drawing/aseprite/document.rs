//! Gathers the chunks of an Aseprite file, which aseprite-loader parses.
//!
//! That crate's own walk over a file drops tilesets, refuses large palettes, and can panic on damaged
//! properties. So only the chunks that matter here are handed to it.

use std::rc::Rc;

use aseprite_loader::binary::chunk_type::ChunkType;
use aseprite_loader::binary::chunks::cel::{CelChunk, parse_cel_chunk};
use aseprite_loader::binary::chunks::layer::parse_layer_chunk;
use aseprite_loader::binary::chunks::old_palette::parse_old_palette_chunk;
use aseprite_loader::binary::chunks::palette::parse_palette_entry;
use aseprite_loader::binary::chunks::slice::{SliceChunk, parse_slice_chunk};
use aseprite_loader::binary::chunks::tags::{Tag, parse_tags_chunk};
use aseprite_loader::binary::chunks::tileset::{TilesetChunk, parse_tileset_chunk};
use aseprite_loader::binary::color_depth::ColorDepth;
use aseprite_loader::binary::header::parse_header;
use aseprite_loader::binary::scalars::{Color, RGB, dword, parse_string, word};
use glam::{IVec2, ivec2};
use venus_ecs::prelude::*;

use super::layers::{self, Layer};

pub type Palette = [[u8; 4]; 256];

pub struct Document<'a> {
    pub size: IVec2,
    pub pixel_ratio: [u8; 2],
    /// It is 4 for RGBA, 2 for greyscale and 1 for indexed colours.
    pub bytes_per_pixel: usize,
    pub transparent_index: u8,
    /// Whether each group is drawn alone first, and so has an opacity and a blend mode.
    pub composes_groups: bool,
    pub layers: Vec<Layer<'a>>,
    pub frames: Vec<Frame<'a>>,
    pub tags: Vec<Tag<'a>>,
    /// Each slice, with the text of its user data.
    pub slices: Vec<(SliceChunk<'a>, &'a str)>,
    pub tilesets: Vec<TilesetChunk<'a>>,
    has_layer_opacity: bool,
    has_new_palette: bool,
}

pub struct Frame<'a> {
    pub seconds: Option<f32>,
    pub cels: Vec<CelChunk<'a>>,
    pub palette: Rc<Palette>,
}

impl<'a> Document<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let (mut rest, header) = parse_header(bytes).ok().context("its header is damaged")?;
        let size = ivec2(header.width.into(), header.height.into());
        ensure!(
            size.min_element() > 0 && header.frames > 0,
            "its header is damaged: it has no pixels"
        );
        let mut document = Self {
            size,
            pixel_ratio: [header.pixel_width, header.pixel_height],
            bytes_per_pixel: match header.color_depth {
                ColorDepth::Rgba => 4,
                ColorDepth::Grayscale => 2,
                ColorDepth::Indexed => 1,
                ColorDepth::Unknown(bits) => bail!("it has the unknown colour depth {bits}"),
            },
            transparent_index: header.transparent_index,
            composes_groups: header.flags & 2 != 0,
            layers: Vec::new(),
            frames: Vec::new(),
            tags: Vec::new(),
            slices: Vec::new(),
            tilesets: Vec::new(),
            has_layer_opacity: header.flags & 1 != 0,
            has_new_palette: false,
        };
        #[expect(deprecated, reason = "old files have only this duration")]
        let speed = header.speed;
        for number in 1..=header.frames {
            let frame = sized_block(&mut rest).and_then(|block| document.read_frame(block, speed));
            document.frames.push(frame.with_context(|| {
                format!("frame {number} is damaged or cut short: save the file again in Aseprite")
            })?);
        }
        layers::link(&mut document.layers)?;
        Ok(document)
    }

    fn read_frame(&mut self, block: &'a [u8], speed: u16) -> Option<Frame<'a>> {
        let ([0xfa, 0xf1, a, b, c, d, _, _, count @ ..], mut rest) =
            block.split_first_chunk::<12>()?
        else {
            return None;
        };
        let count = match u32::from_le_bytes(*count) {
            0 => u16::from_le_bytes([*a, *b]).into(),
            count => count,
        };
        let milliseconds = [u16::from_le_bytes([*c, *d]), speed].into_iter().find(|&time| time > 0);
        let mut frame = Frame {
            seconds: milliseconds.map(|time| f32::from(time) / 1000.0),
            cels: Vec::new(),
            palette: self
                .frames
                .last()
                .map_or_else(|| Rc::new([[0; 4]; 256]), |last| last.palette.clone()),
        };
        let mut previous = None;
        for _ in 0..count {
            let (data, kind) = word(sized_block(&mut rest)?).ok()?;
            let kind = ChunkType::from_repr(kind.into());
            match kind {
                Some(ChunkType::Layer) => {
                    self.layers
                        .push(Layer::new(parse_layer_chunk(data).ok()?.1, self.has_layer_opacity));
                }
                Some(ChunkType::Cel) => frame.cels.push(parse_cel_chunk(data).ok()?.1),
                Some(ChunkType::Tags) => self.tags.extend(parse_tags_chunk(data).ok()?.1.tags),
                Some(ChunkType::Slice) => self.slices.push((parse_slice_chunk(data).ok()?.1, "")),
                Some(ChunkType::Tileset) => self.tilesets.push(parse_tileset_chunk(data).ok()?.1),
                Some(ChunkType::UserData) if matches!(previous, Some(ChunkType::Slice)) => {
                    let (data, flags) = dword(data).ok()?;
                    if flags & 1 != 0 {
                        self.slices.last_mut()?.1 = parse_string(data).ok()?.1;
                    }
                }
                Some(ChunkType::Palette) => {
                    self.has_new_palette = true;
                    read_palette(data, Rc::make_mut(&mut frame.palette))?;
                }
                Some(ChunkType::Palette0004) if !self.has_new_palette => {
                    read_old_palette(data, 255, Rc::make_mut(&mut frame.palette))?;
                }
                Some(ChunkType::Palette0011) if !self.has_new_palette => {
                    read_old_palette(data, 63, Rc::make_mut(&mut frame.palette))?;
                }
                _ => {}
            }
            previous = kind;
        }
        frame.cels.sort_by_key(|cel| cel.layer_index);
        Some(frame)
    }
}

impl<'a> Frame<'a> {
    pub fn cel(&self, layer: usize) -> Option<&CelChunk<'a>> {
        Some(
            &self.cels
                [self.cels.binary_search_by_key(&layer, |cel| cel.layer_index.into()).ok()?],
        )
    }
}

/// Takes a frame or a chunk off `rest`. Each begins with its size, which counts those four bytes too.
fn sized_block<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let size = dword(rest).ok()?.1;
    rest.split_off(..size as usize)?.get(4..)
}

fn read_palette(data: &[u8], palette: &mut Palette) -> Option<()> {
    let [first, last] = [4, 8].map(|at| Some(dword(data.get(at..)?).ok()?.1 as usize));
    let mut rest = data.get(20..)?;
    for color in palette.iter_mut().take(last?.saturating_add(1)).skip(first?) {
        let (after, entry) = parse_palette_entry(rest).ok()?;
        let Color { red, green, blue, alpha } = entry.color;
        (*color, rest) = ([red, green, blue, alpha], after);
    }
    Some(())
}

/// `max` is the value of a channel at its brightest.
fn read_old_palette(data: &[u8], max: u32, palette: &mut Palette) -> Option<()> {
    let mut index = 0;
    for packet in parse_old_palette_chunk(data).ok()?.1.packets {
        index += usize::from(packet.entries_to_skip);
        for RGB { red, green, blue } in packet.colors {
            let [red, green, blue] =
                [red, green, blue].map(|value| (u32::from(value) * 255 / max) as u8);
            if let Some(color) = palette.get_mut(index) {
                *color = [red, green, blue, 255];
            }
            index += 1;
        }
    }
    Some(())
}
