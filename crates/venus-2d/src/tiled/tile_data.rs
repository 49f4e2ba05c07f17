//! Decodes a layer's tiles, in any encoding.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use flate2::read::{GzDecoder, ZlibDecoder};
use glam::{IVec2, ivec2};
use ruzstd::decoding::StreamingDecoder;
use venus_ecs::prelude::*;

use super::node::Node;
use crate::import::MAX_CELLS;

/// A tile's number in the whole map, with its flips in the top four bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gid(pub u32);

impl Gid {
    pub fn number(self) -> u32 {
        self.0 & (u32::MAX >> 4)
    }

    /// Returns the horizontal, vertical and diagonal flips, and the turn by 120 degrees. On a hexagonal
    /// map, the third is a turn by 60 degrees.
    pub fn flags(self) -> [bool; 4] {
        [31, 30, 29, 28].map(|bit| self.0 >> bit & 1 == 1)
    }
}

/// Returns the cells that have a tile. `total` counts the cells of all of the map's layers.
pub fn cells(layer: &Node, total: &mut u64) -> Result<Vec<(IVec2, Gid)>> {
    let Some(data) = layer.child("data") else { return Ok(Vec::new()) };
    // A layer of an infinite map has chunks, or nothing at all.
    let is_whole =
        data.gids.is_some() || data.child("tile").is_some() || !data.text.trim().is_empty();
    let whole = is_whole.then_some((layer, data));
    let mut cells = Vec::new();
    for (frame, part) in whole.into_iter().chain(data.all("chunk").map(|chunk| (chunk, chunk))) {
        let [width, height] = [frame.required::<u16>("width")?, frame.required("height")?];
        let count = u64::from(width) * u64::from(height);
        *total += count;
        ensure!(*total <= MAX_CELLS, "the map has more than {MAX_CELLS} cells: split it");
        let corner = ivec2(frame.integer("x")?.unwrap_or(0), frame.integer("y")?.unwrap_or(0));
        ensure!(
            corner.to_array().iter().all(|value| value.unsigned_abs() < 1 << 30),
            "its tiles lie at {corner}: both numbers must be between -2^30 and 2^30"
        );
        let gids = decode(part, data, count as usize)?.into_iter().map(Gid).zip(0..);
        let cell = |index: i32| corner + ivec2(index % i32::from(width), index / i32::from(width));
        cells.extend(
            gids.filter(|(gid, _)| gid.number() != 0).map(|(gid, index)| (cell(index), gid)),
        );
    }
    Ok(cells)
}

fn decode(part: &Node, data: &Node, count: usize) -> Result<Vec<u32>> {
    let number = |text: &str| {
        let text = text.trim();
        text.parse::<u32>().with_context(|| format!("{text:.20?} is not a valid tile"))
    };
    let tiles: Vec<u32> = match (&part.gids, data.get_or_empty("encoding")) {
        (Some(gids), _) => gids.clone(),
        (_, "") => {
            let gids = part.all("tile").map(|tile| number(tile.get("gid").unwrap_or("0")));
            gids.collect::<Result<_>>()?
        }
        (_, "csv") => part.text.trim().split_terminator(',').map(number).collect::<Result<_>>()?,
        (_, "base64") => unpack(&part.text, data.get_or_empty("compression"), count)?,
        (_, other) => bail!("the encoding {other:?} isn't supported"),
    };
    ensure!(tiles.len() >= count, "the data has {} tiles for {count} cells", tiles.len());
    ensure!(tiles.len() == count, "the data has more tiles than its {count} cells");
    Ok(tiles)
}

/// Reads at most one tile more than `count`.
fn unpack(base64: &str, compression: &str, count: usize) -> Result<Vec<u32>> {
    let compressed = BASE64_STANDARD
        .decode(base64.split_whitespace().collect::<String>())
        .context("the tile data's base64 is damaged")?;
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(&compressed[..]),
        "zlib" => Box::new(ZlibDecoder::new(&compressed[..])),
        "gzip" => Box::new(GzDecoder::new(&compressed[..])),
        "zstd" => Box::new(
            StreamingDecoder::new(&compressed[..]).context("the tile data's zstd is damaged")?,
        ),
        other => bail!("the compression {other:?} isn't supported"),
    };
    let mut bytes = Vec::new();
    reader
        .take(4 * (count as u64 + 1))
        .read_to_end(&mut bytes)
        .with_context(|| format!("the tile data's {compression} is damaged"))?;
    Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}
