//! An unbounded grid of tiles, stored in copy-on-write chunks.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::Arc;

use glam::{IVec2, ivec2};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::Tile;
use super::memory::{ARC_OVERHEAD, btree_bytes};

const CHUNK_SIDE: i32 = 16;
/// Enough for 4096 by 4096 cells that don't start at a chunk's corner. The limit keeps a short file
/// from asking for all memory.
const MAX_CHUNKS: usize = (4096 / CHUNK_SIDE as usize + 1).pow(2);

type Chunk = [Tile; (CHUNK_SIDE * CHUNK_SIDE) as usize];
/// A row of chunks, by column.
type Row = BTreeMap<i32, Arc<Chunk>>;

/// Clones share memory on three levels, so that an edit copies only the list of rows, one row and
/// one chunk. No row or chunk is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cells {
    rows: Arc<BTreeMap<i32, Arc<Row>>>,
    chunk_count: usize,
}

/// Returns the key of the cell's chunk, and the cell's index within it.
fn locate(cell: IVec2) -> ((i32, i32), usize) {
    let (chunk, within) =
        (cell.div_euclid(IVec2::splat(CHUNK_SIDE)), cell.rem_euclid(IVec2::splat(CHUNK_SIDE)));
    ((chunk.y, chunk.x), (within.y * CHUNK_SIDE + within.x) as usize)
}

/// Returns a chunk's first and last cell.
fn chunk_range((y, x): (i32, i32)) -> [IVec2; 2] {
    [ivec2(x, y) * CHUNK_SIDE, ivec2(x, y) * CHUNK_SIDE + (CHUNK_SIDE - 1)]
}

/// Estimates the memory that `map` doesn't share with `other`. `unshared` does so for one value.
fn map_bytes<T>(
    map: &Arc<BTreeMap<i32, Arc<T>>>,
    other: Option<&Arc<BTreeMap<i32, Arc<T>>>>,
    unshared: impl Fn(&Arc<T>, Option<&Arc<T>>) -> usize,
) -> usize {
    if other.is_some_and(|other| Arc::ptr_eq(map, other)) {
        return 0;
    }
    let values = map.iter().map(|(key, value)| unshared(value, other.and_then(|map| map.get(key))));
    ARC_OVERHEAD + size_of_val(&**map) + btree_bytes(map) + values.sum::<usize>()
}

impl Cells {
    fn chunk(&self, (row, column): (i32, i32)) -> Option<&Chunk> {
        Some(self.rows.get(&row)?.get(&column)?)
    }

    pub fn get(&self, cell: IVec2) -> Tile {
        let (key, index) = locate(cell);
        self.chunk(key).map_or(Tile::EMPTY, |chunk| chunk[index])
    }

    pub fn set(&mut self, cell: IVec2, tile: Tile) {
        let tile = if tile.number == 0 { Tile::EMPTY } else { tile };
        if self.get(cell) == tile {
            return;
        }
        let ((row, column), index) = locate(cell);
        let rows = Arc::make_mut(&mut self.rows);
        let chunks = Arc::make_mut(rows.entry(row).or_default());
        let chunk = Arc::make_mut(chunks.entry(column).or_insert_with(|| {
            self.chunk_count += 1;
            Arc::new([Tile::EMPTY; (CHUNK_SIDE * CHUNK_SIDE) as usize])
        }));
        chunk[index] = tile;
        if tile == Tile::EMPTY && chunk.iter().all(|&tile| tile == Tile::EMPTY) {
            self.chunk_count -= 1;
            chunks.remove(&column);
            if chunks.is_empty() {
                rows.remove(&row);
            }
        }
    }

    /// Estimates the heap memory that these cells don't share with `other`.
    pub fn heap_size(&self, other: Option<&Self>) -> usize {
        map_bytes(&self.rows, other.map(|other| &other.rows), |row, other| {
            map_bytes(row, other, |chunk, other| {
                let is_shared = other.is_some_and(|other| Arc::ptr_eq(chunk, other));
                if is_shared { 0 } else { ARC_OVERHEAD + size_of::<Chunk>() }
            })
        })
    }

    /// Returns the cells in which the two grids differ, chunk by chunk.
    pub fn differences(&self, other: &Self) -> Vec<IVec2> {
        let corners = self.chunks(ALL_CELLS).chain(other.chunks(ALL_CELLS));
        let keys: BTreeSet<_> = corners.map(|[corner, _]| locate(corner).0).collect();
        let changed = keys.into_iter().filter(|&key| self.chunk(key) != other.chunk(key));
        let cells = changed.flat_map(|key| {
            let [corner, _] = chunk_range(key);
            (0..CHUNK_SIDE.pow(2))
                .map(move |index| corner + ivec2(index % CHUNK_SIDE, index / CHUNK_SIDE))
        });
        cells.filter(|&cell| self.get(cell) != other.get(cell)).collect()
    }

    pub fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rows, &other.rows)
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Returns the first and last cell of each chunk that overlaps the range from `first` to
    /// `last`.
    pub fn chunks(&self, [first, last]: [IVec2; 2]) -> impl Iterator<Item = [IVec2; 2]> {
        let ((top, left), (bottom, right)) = (locate(first).0, locate(last).0);
        let rows = first.cmple(last).all().then(|| self.rows.range(top..=bottom));
        rows.into_iter().flatten().flat_map(move |(&row, chunks)| {
            chunks.range(left..=right).map(move |(&column, _)| chunk_range((row, column)))
        })
    }

    /// Returns the tiles from `first` to `last`, row by row. Both cells must be in the same chunk.
    pub fn in_chunk(&self, [first, last]: [IVec2; 2]) -> impl Iterator<Item = (IVec2, Tile)> {
        self.chunk(locate(first).0).into_iter().flat_map(move |chunk| {
            let cells =
                (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| ivec2(x, y)));
            cells.map(|cell| (cell, chunk[locate(cell).1])).filter(|(_, tile)| tile.number != 0)
        })
    }

    /// Calls `visit` with the tiles from `first` to `last`, chunk by chunk. It looks up every chunk
    /// in the range, so use it only for small ranges.
    #[inline]
    pub fn for_each(&self, [first, last]: [IVec2; 2], mut visit: impl FnMut(IVec2, Tile)) {
        let ((top, left), (bottom, right)) = (locate(first).0, locate(last).0);
        for row in top..bottom + 1 {
            let Some(chunks) = self.rows.get(&row) else { continue };
            for column in left..right + 1 {
                let Some(chunk) = chunks.get(&column) else { continue };
                let [corner, end] = chunk_range((row, column));
                let [from, to] = [first, last].map(|cell| cell.clamp(corner, end) - corner);
                for y in from.y..to.y + 1 {
                    for x in from.x..to.x + 1 {
                        let tile = chunk[(y * CHUNK_SIDE + x) as usize];
                        if tile.number != 0 {
                            visit(corner + ivec2(x, y), tile);
                        }
                    }
                }
            }
        }
    }

    /// Returns the tiles from `first` to `last`, row by row.
    pub fn within(&self, range @ [first, last]: [IVec2; 2]) -> Vec<(IVec2, Tile)> {
        let chunks = self.chunks(range).map(|[from, to]| [from.max(first), to.min(last)]);
        let mut all: Vec<_> = chunks.flat_map(|range| self.in_chunk(range)).collect();
        all.sort_by_key(|(cell, _)| cell.y);
        all
    }
}

pub const ALL_CELLS: [IVec2; 2] = [IVec2::MIN, IVec2::MAX];

/// Writes horizontal runs of tiles, each keyed by its first cell: `{"0,0": "5 7*3 2x"}`.
impl Serialize for Cells {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.check_size().map_err(ser::Error::custom)?;
        serializer.collect_map(self.rows.keys().flat_map(|&row| self.runs(row)))
    }
}

impl<'de> Deserialize<'de> for Cells {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut cells = Self::default();
        for (start, run) in BTreeMap::<String, String>::deserialize(deserializer)? {
            cells
                .read_run(&start, &run)
                .map_err(|reason| D::Error::custom(format!("the run at {start:?}: {reason}")))?;
        }
        Ok(cells)
    }
}

impl Cells {
    /// Returns the first cell and the tiles of each run in a row of chunks.
    fn runs(&self, row: i32) -> Vec<(String, String)> {
        let [first, last] = chunk_range((row, 0));
        let all = self.within([first.with_x(i32::MIN), last.with_x(i32::MAX)]);
        let is_near = |(a, _): &(IVec2, Tile), (b, _): &(IVec2, Tile)| {
            a.y == b.y && b.x.abs_diff(a.x) <= CHUNK_SIDE as u32
        };
        let runs = all.chunk_by(is_near).map(|run| {
            let (start, end) = (run[0].0, run[run.len() - 1].0);
            let mut row = vec![Tile::EMPTY; end.x.abs_diff(start.x) as usize + 1];
            for &(cell, tile) in run {
                row[cell.x.abs_diff(start.x) as usize] = tile;
            }
            let mut text = String::new();
            for same in row.chunk_by(PartialEq::eq) {
                let _ = write!(text, "{}{}", if text.is_empty() { "" } else { " " }, same[0]);
                if same.len() > 1 {
                    let _ = write!(text, "*{}", same.len());
                }
            }
            (format!("{},{}", start.x, start.y), text)
        });
        runs.collect()
    }

    fn check_size(&self) -> Result<(), String> {
        if self.chunk_count <= MAX_CHUNKS {
            return Ok(());
        }
        Err(format!(
            "the map has more than {MAX_CHUNKS} chunks of {CHUNK_SIDE} by {CHUNK_SIDE} cells: split it"
        ))
    }

    fn read_run(&mut self, start: &str, run: &str) -> Result<(), String> {
        let start = start
            .split_once(',')
            .and_then(|(x, y)| Some((x.trim().parse::<i32>().ok()?, y.trim().parse().ok()?)));
        let (x, y) = start.ok_or("the key must be the run's first cell, written as \"x,y\"")?;
        let mut next = i64::from(x);
        for word in run.split_whitespace() {
            let (tile, count) = word.split_once('*').unwrap_or((word, "1"));
            let tile: Tile = tile.parse()?;
            let count: u32 =
                count.parse().map_err(|_| format!("{word:?} needs a count after its *"))?;
            let first = next;
            next += i64::from(count);
            if tile.number == 0 {
                continue;
            }
            for x in first..next {
                let cell = ivec2(x.try_into().map_err(|_| "the tiles run off the grid")?, y);
                if self.get(cell) != Tile::EMPTY {
                    return Err(format!("another run fills the cell {x},{y} too: keep one"));
                }
                self.set(cell, tile);
                self.check_size()?;
            }
        }
        Ok(())
    }
}
