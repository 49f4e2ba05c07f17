//! Rewrites a layer's tiles, in any encoding, as CSV of the right length.
//!
//! The `tiled` crate can't read the oldest encoding, needs a C library for zstd, and doesn't check
//! the length of the data.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;
use venus_ecs::prelude::*;

use super::xml::Node;

/// The limit for all of a map's layers together. It keeps a small, compressed file from using up
/// all memory.
const MAX_CELLS: u64 = 1 << 25;
/// Only hexagonal maps use this flag, but Tiled may leave it set in others.
const HEX_ROTATION: u32 = 1 << 28;

/// The state that the layers of one map share.
pub struct MapInfo {
    is_infinite: bool,
    cells: u64,
}

impl MapInfo {
    pub fn of(map: &Node) -> Self {
        Self { is_infinite: map.get("infinite") == Some("1"), cells: 0 }
    }

    /// Returns the number of cells in a layer or chunk, and adds it to the map's total.
    fn count_cells(&mut self, node: &Node) -> Result<usize> {
        let side = |key| {
            node.get(key)
                .and_then(|side| side.parse::<u16>().ok())
                .with_context(|| format!("its {key} must be a number up to 65535"))
        };
        let count = u64::from(side("width")?) * u64::from(side("height")?);
        self.cells += count;
        ensure!(self.cells <= MAX_CELLS, "the map has more than {MAX_CELLS} cells: split it");
        Ok(count as usize)
    }
}

pub fn unpack(layer: &mut Node, map_info: &mut MapInfo) -> Result<()> {
    let at = layer
        .children
        .iter()
        .position(|child| child.tag == "data")
        .context("the layer has no tile data")?;
    let mut data = layer.children.remove(at);
    let [encoding, compression] =
        ["encoding", "compression"].map(|key| data.attributes.remove(key).unwrap_or_default());
    if map_info.is_infinite {
        ensure!(
            data.text.trim().is_empty(),
            "the map is infinite, so its tiles must lie in chunks"
        );
        for chunk in &mut data.children {
            let [x, y] = ["x", "y"].map(|key| chunk.get(key).unwrap_or_default());
            let is_valid =
                |text: &str| text.parse::<i32>().is_ok_and(|value| value.unsigned_abs() < 1 << 30);
            ensure!(
                is_valid(x) && is_valid(y),
                "a chunk has the position ({x}, {y}): both must be whole numbers between -2^30 and 2^30"
            );
            let count = map_info.count_cells(chunk)?;
            rewrite(chunk, count, &encoding, &compression)?;
        }
    } else {
        rewrite(&mut data, map_info.count_cells(layer)?, &encoding, &compression)?;
    }
    data.set("encoding", "csv");
    layer.children.push(data);
    Ok(())
}

fn rewrite(node: &mut Node, count: usize, encoding: &str, compression: &str) -> Result<()> {
    let number = |text: &str| {
        text.trim().parse::<u32>().with_context(|| format!("{:?} is not a valid tile", text.trim()))
    };
    let tiles: Vec<u32> = match encoding {
        "" => node
            .children
            .iter()
            .map(|tile| number(tile.get("gid").unwrap_or("0")))
            .collect::<Result<_>>()?,
        "csv" => node.text.split(',').map(number).collect::<Result<_>>()?,
        "base64" => {
            let compressed = BASE64_STANDARD
                .decode(node.text.split_whitespace().collect::<String>())
                .context("the tile data's base64 is damaged")?;
            let reader: Box<dyn Read> = match compression {
                "" => Box::new(&compressed[..]),
                "zlib" => Box::new(ZlibDecoder::new(&compressed[..])),
                "gzip" => Box::new(GzDecoder::new(&compressed[..])),
                "zstd" => Box::new(
                    StreamingDecoder::new(&compressed[..])
                        .context("the tile data's zstd is damaged")?,
                ),
                other => bail!("the compression {other:?} isn't supported"),
            };
            let mut bytes = Vec::new();
            reader
                .take(4 * (count as u64 + 1))
                .read_to_end(&mut bytes)
                .with_context(|| format!("the tile data's {compression} is damaged"))?;
            bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
        }
        other => bail!("the encoding {other:?} isn't supported"),
    };
    ensure!(tiles.len() >= count, "the data has {} tiles for {count} cells", tiles.len());
    ensure!(tiles.len() == count, "the data has more tiles than its {count} cells");
    node.text =
        tiles.iter().map(|tile| (tile & !HEX_ROTATION).to_string()).collect::<Vec<_>>().join(",");
    node.children.clear();
    Ok(())
}
