//! Rewrites a layer's tiles, in any encoding, as CSV of the right length.
//!
//! The crate reads neither the oldest encoding nor, without C, zstd; and it trusts their length.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;
use venus_ecs::prelude::*;

use super::node::Node;

/// In all of a map's layers. It keeps a small, packed file from asking for all memory.
const MOST_CELLS: u64 = 1 << 25;
/// Only hexagonal maps use it, but Tiled may leave it set on others.
const HEX_ROTATION: u32 = 1 << 28;

/// What the layers of one map share.
pub struct Grid {
    is_infinite: bool,
    cells: u64,
}

impl Grid {
    pub fn of(map: &Node) -> Self {
        Self { is_infinite: map.get("infinite") == Some("1"), cells: 0 }
    }

    fn take(&mut self, node: &Node) -> Result<usize> {
        let side = |key| {
            node.get(key)
                .and_then(|side| side.parse::<u16>().ok())
                .with_context(|| format!("its {key} must be a number up to 65535"))
        };
        let count = u64::from(side("width")?) * u64::from(side("height")?);
        self.cells += count;
        ensure!(self.cells <= MOST_CELLS, "the map has more than {MOST_CELLS} cells: split it");
        Ok(count as usize)
    }
}

pub fn unpack(layer: &mut Node, grid: &mut Grid) -> Result<()> {
    let at = layer
        .children
        .iter()
        .position(|child| child.tag == "data")
        .context("it has no tile data")?;
    let mut data = layer.children.remove(at);
    let [encoding, compression] =
        ["encoding", "compression"].map(|key| data.attributes.remove(key).unwrap_or_default());
    if grid.is_infinite {
        ensure!(
            data.text.trim().is_empty(),
            "the map is infinite, so its tiles must lie in chunks"
        );
        for chunk in &mut data.children {
            let is_near = |key| {
                chunk
                    .get(key)
                    .and_then(|at| at.parse::<i32>().ok())
                    .is_some_and(|at| at.unsigned_abs() < 1 << 30)
            };
            ensure!(is_near("x") && is_near("y"), "a chunk has no sound position");
            let count = grid.take(chunk)?;
            rewrite(chunk, count, &encoding, &compression)?;
        }
    } else {
        rewrite(&mut data, grid.take(layer)?, &encoding, &compression)?;
    }
    data.set("encoding", "csv");
    layer.children.push(data);
    Ok(())
}

fn rewrite(node: &mut Node, count: usize, encoding: &str, compression: &str) -> Result<()> {
    let number = |text: &str| {
        text.trim().parse::<u32>().with_context(|| format!("{:?} is no tile", text.trim()))
    };
    let tiles: Vec<u32> = match encoding {
        "" => node
            .children
            .iter()
            .map(|tile| number(tile.get("gid").unwrap_or("0")))
            .collect::<Result<_>>()?,
        "csv" => node.text.split(',').map(number).collect::<Result<_>>()?,
        "base64" => {
            let packed = BASE64_STANDARD
                .decode(node.text.split_whitespace().collect::<String>())
                .context("its base64 is damaged")?;
            let reader: Box<dyn Read> = match compression {
                "" => Box::new(&packed[..]),
                "zlib" => Box::new(ZlibDecoder::new(&packed[..])),
                "gzip" => Box::new(GzDecoder::new(&packed[..])),
                "zstd" => {
                    Box::new(StreamingDecoder::new(&packed[..]).context("its zstd is damaged")?)
                }
                other => bail!("the compression {other:?} isn't supported"),
            };
            let mut bytes = Vec::new();
            reader
                .take(4 * (count as u64 + 1))
                .read_to_end(&mut bytes)
                .with_context(|| format!("its {compression} is damaged"))?;
            bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
        }
        other => bail!("the encoding {other:?} isn't supported"),
    };
    ensure!(tiles.len() >= count, "it has {} tiles for {count} cells", tiles.len());
    ensure!(tiles.len() == count, "it has more tiles than its {count} cells");
    node.text =
        tiles.iter().map(|tile| (tile & !HEX_ROTATION).to_string()).collect::<Vec<_>>().join(",");
    node.children.clear();
    Ok(())
}
