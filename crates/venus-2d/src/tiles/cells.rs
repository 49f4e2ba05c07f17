//! An endless grid, in chunks that clones share.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use glam::{IVec2, ivec2};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Tile;

const SIDE: i32 = 16;
/// 4096 by 4096 tiles. It keeps a short file from asking for all memory.
const MOST_CHUNKS: usize = 1 << 16;

type Chunk = [Tile; (SIDE * SIDE) as usize];

/// By row and column of chunks. None is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cells(Arc<BTreeMap<(i32, i32), Arc<Chunk>>>);

fn split(cell: IVec2) -> ((i32, i32), usize) {
    let (chunk, within) =
        (cell.div_euclid(IVec2::splat(SIDE)), cell.rem_euclid(IVec2::splat(SIDE)));
    ((chunk.y, chunk.x), (within.y * SIDE + within.x) as usize)
}

/// A chunk's first and last cell.
fn span((y, x): (i32, i32)) -> [IVec2; 2] {
    [ivec2(x, y) * SIDE, ivec2(x, y) * SIDE + (SIDE - 1)]
}

impl Cells {
    pub fn get(&self, cell: IVec2) -> Tile {
        let (chunk, index) = split(cell);
        self.0.get(&chunk).map_or(Tile::EMPTY, |chunk| chunk[index])
    }

    pub fn set(&mut self, cell: IVec2, tile: Tile) {
        let tile = if tile.number == 0 { Tile::EMPTY } else { tile };
        if self.get(cell) != tile {
            let ((key, index), chunks) = (split(cell), Arc::make_mut(&mut self.0));
            let chunk = Arc::make_mut(
                chunks
                    .entry(key)
                    .or_insert_with(|| Arc::new([Tile::EMPTY; (SIDE * SIDE) as usize])),
            );
            chunk[index] = tile;
            if tile == Tile::EMPTY && chunk.iter().all(|&tile| tile == Tile::EMPTY) {
                chunks.remove(&key);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first and last cell of each chunk that has any between these two.
    pub fn chunks(&self, [first, last]: [IVec2; 2]) -> impl Iterator<Item = [IVec2; 2]> {
        let ((top, left), (bottom, right)) = (split(first).0, split(last).0);
        let keys = (first.cmple(last).all()).then(|| self.0.range((top, left)..=(bottom, right)));
        keys.into_iter()
            .flatten()
            .filter(move |((_, x), _)| (left..=right).contains(x))
            .map(|(&key, _)| span(key))
    }

    /// The tiles from `first` to `last`, which lie in one chunk, row by row.
    pub fn in_chunk(&self, [first, last]: [IVec2; 2]) -> impl Iterator<Item = (IVec2, Tile)> {
        self.0.get(&split(first).0).into_iter().flat_map(move |chunk| {
            let cells =
                (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| ivec2(x, y)));
            cells.map(|cell| (cell, chunk[split(cell).1])).filter(|(_, tile)| tile.number != 0)
        })
    }

    /// The tiles from `first` to `last`, chunk by chunk. It looks up every chunk between them.
    #[inline]
    pub fn for_each(&self, [first, last]: [IVec2; 2], mut visit: impl FnMut(IVec2, Tile)) {
        let ((top, left), (bottom, right)) = (split(first).0, split(last).0);
        for row in top..bottom + 1 {
            for column in left..right + 1 {
                let Some(chunk) = self.0.get(&(row, column)) else { continue };
                let [corner, end] = span((row, column));
                let [from, to] = [first, last].map(|cell| cell.clamp(corner, end) - corner);
                for y in from.y..to.y + 1 {
                    for x in from.x..to.x + 1 {
                        let tile = chunk[(y * SIDE + x) as usize];
                        if tile.number != 0 {
                            visit(corner + ivec2(x, y), tile);
                        }
                    }
                }
            }
        }
    }

    /// The tiles from `first` to `last`, row by row.
    pub fn within(&self, range @ [first, last]: [IVec2; 2]) -> Vec<(IVec2, Tile)> {
        let chunks = self.chunks(range).map(|[from, to]| [from.max(first), to.min(last)]);
        let mut all: Vec<_> = chunks.flat_map(|range| self.in_chunk(range)).collect();
        all.sort_by_key(|(cell, _)| cell.y);
        all
    }
}

pub const EVERYWHERE: [IVec2; 2] = [IVec2::MIN, IVec2::MAX];

/// Runs of tiles by their first cell: `{"0,0": "5 7*3 2x"}`.
impl Serialize for Cells {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let all = self.within(EVERYWHERE);
        let is_near = |(a, _): &(IVec2, Tile), (b, _): &(IVec2, Tile)| {
            a.y == b.y && b.x.abs_diff(a.x) <= SIDE as u32
        };
        let runs = all.chunk_by(is_near).map(|run| {
            let (start, end) = (run[0].0, run[run.len() - 1].0);
            let mut row = vec![Tile::EMPTY; end.x.abs_diff(start.x) as usize + 1];
            run.iter().for_each(|&(cell, tile)| row[cell.x.abs_diff(start.x) as usize] = tile);
            let mut text = String::new();
            for same in row.chunk_by(PartialEq::eq) {
                let _ = write!(text, "{}{}", if text.is_empty() { "" } else { " " }, same[0]);
                if same.len() > 1 {
                    let _ = write!(text, "*{}", same.len());
                }
            }
            (format!("{},{}", start.x, start.y), text)
        });
        serializer.collect_map(runs)
    }
}

impl<'de> Deserialize<'de> for Cells {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut cells = Self::default();
        for (start, run) in BTreeMap::<String, String>::deserialize(deserializer)? {
            cells
                .read_run(&start, &run)
                .map_err(|why| D::Error::custom(format!("the run at {start:?}: {why}")))?;
        }
        Ok(cells)
    }
}

impl Cells {
    fn read_run(&mut self, start: &str, run: &str) -> Result<(), String> {
        let start = start
            .split_once(',')
            .and_then(|(x, y)| Some((x.trim().parse::<i32>().ok()?, y.trim().parse().ok()?)));
        let (x, y) = start.ok_or("name its first cell as \"x,y\"")?;
        let mut next = i64::from(x);
        for word in run.split_whitespace() {
            let (tile, count) = word.split_once('*').unwrap_or((word, "1"));
            let tile: Tile = tile.parse()?;
            let count: u32 =
                count.parse().map_err(|_| format!("{word:?} needs a count after its *"))?;
            let first = next;
            next += i64::from(count);
            for x in (first..next).take_while(|_| tile.number != 0) {
                let cell = ivec2(x.try_into().map_err(|_| "it runs off the grid")?, y);
                if self.get(cell) != Tile::EMPTY {
                    return Err(format!("another run fills the cell {x},{y} too: keep one"));
                }
                self.set(cell, tile);
                if self.0.len() > MOST_CHUNKS {
                    return Err(format!(
                        "the map has more than {MOST_CHUNKS} blocks of {SIDE} by {SIDE} tiles: split it"
                    ));
                }
            }
        }
        Ok(())
    }
}
