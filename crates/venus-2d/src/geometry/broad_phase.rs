//! The broad phase: finds overlapping rectangles by sweep and prune within horizontal bands.
//!
//! It keeps nothing from one build to the next, so a load can't change the order of its pairs.

use super::Rect;

/// The height of a band, as a multiple of the median height of the rectangles.
const BAND_HEIGHT: f32 = 4.0;
const SAMPLES: usize = 63;

#[derive(Clone, Copy, Default)]
struct Entry {
    rect: Rect,
    index: u32,
    /// Whether this entry's band is the topmost one that the rectangle overlaps.
    is_first_band: bool,
    /// The largest right edge among this entry and the earlier ones in its band.
    max_right: f32,
}

/// A spatial index that finds the overlapping pairs among many rectangles. Rebuild it whenever they
/// move. [`Physics`](crate::Physics) has its own, so this is only for your own collision tests.
///
/// ```
/// # use venus_2d::{BroadPhase, Rect};
/// let mut index = BroadPhase::default();
/// index.build(&[0.0, 50.0, 8.0].map(|x| Rect::new(x, 0.0, 10.0, 10.0)));
/// let mut pairs = Vec::new();
/// index.for_each_pair(|a, b| pairs.push((a, b)));
/// assert_eq!(pairs, [(0, 2)]);
/// ```
#[doc(alias("SpatialIndex", "sweep_and_prune"))]
#[derive(Default)]
pub struct BroadPhase {
    /// The entries, sorted by band and then by left edge.
    entries: Vec<Entry>,
    /// The index of each band's first entry, followed by the number of entries.
    starts: Vec<u32>,
    bands: Bands,
    /// The sort key of each rectangle's left edge, with its index. The second list is scratch
    /// space.
    order: [Vec<(u32, u32)>; 2],
}

#[derive(Clone, Copy, Default)]
struct Bands {
    top: f32,
    bands_per_unit: f32,
    last: usize,
}

impl Bands {
    /// Chooses the bands from a sample of the rectangles. The sample's extremes are ignored, so
    /// that a few huge or distant rectangles have no effect.
    fn fit(rects: &[Rect], valid: &[(u32, u32)]) -> Self {
        let count = valid.len().min(SAMPLES);
        if count < 16 {
            return Self::default();
        }
        let sorted = |measure: fn(&Rect) -> f32| {
            let mut sample = [0.0; SAMPLES];
            for (i, value) in sample[..count].iter_mut().enumerate() {
                *value = measure(&rects[valid[i * (valid.len() - 1) / (count - 1)].1 as usize]);
            }
            sample[..count].sort_unstable_by(f32::total_cmp);
            sample
        };
        let (tops, heights) = (sorted(|rect| rect.min.y), sorted(|rect| rect.size().y));
        let (top, span) = (tops[1], tops[count - 2] - tops[1]);
        let bands =
            ((span / (heights[count / 2] * BAND_HEIGHT)) as usize).min(2 * valid.len().isqrt());
        let bands_per_unit = bands as f32 / span;
        if bands_per_unit.is_normal() && top.is_finite() {
            Self { top, bands_per_unit, last: bands }
        } else {
            Self::default()
        }
    }

    #[inline]
    fn range_of(&self, rect: &Rect) -> std::ops::Range<usize> {
        let band = |y: f32| (((y - self.top) * self.bands_per_unit) as u32 as usize).min(self.last);
        band(rect.min.y)..band(rect.max.y) + 1
    }
}

impl BroadPhase {
    /// Replaces the indexed rectangles. A rectangle that has a NaN, or whose `min` is beyond its
    /// `max`, touches nothing.
    pub fn build(&mut self, rects: &[Rect]) {
        let valid = rects.iter().zip(0..).filter(|(rect, _)| rect.is_valid());
        self.order[0].clear();
        self.order[0].extend(valid.map(|(rect, index)| (sort_key(rect.min.x), index)));
        let bands = Bands::fit(rects, &self.order[0]);
        self.bands = bands;
        radix_sort(&mut self.order);

        // This is a counting sort by band. The count of band `n` goes into `starts[n + 2]`, so that
        // after the prefix sum `starts[n + 1]` is its start. Filling the band advances that element
        // to the band's end, which is the start of band `n + 1`.
        self.starts.clear();
        self.starts.resize(bands.last + 3, 0);
        for &(_, index) in &self.order[0] {
            for band in bands.range_of(&rects[index as usize]) {
                self.starts[band + 2] += 1;
            }
        }
        for i in 1..self.starts.len() {
            self.starts[i] += self.starts[i - 1];
        }
        self.entries.resize(self.starts.pop().unwrap_or(0) as usize, Entry::default());
        for &(_, index) in &self.order[0] {
            let rect = rects[index as usize];
            let covered = bands.range_of(&rect);
            for band in covered.clone() {
                let next = &mut self.starts[band + 1];
                self.entries[*next as usize] =
                    Entry { rect, index, is_first_band: band == covered.start, max_right: 0.0 };
                *next += 1;
            }
        }
        for ends in self.starts.windows(2) {
            let mut max_right = f32::NEG_INFINITY;
            for entry in &mut self.entries[ends[0] as usize..ends[1] as usize] {
                max_right = max_right.max(entry.rect.max.x);
                entry.max_right = max_right;
            }
        }
    }

    fn band(&self, band: usize) -> &[Entry] {
        match self.starts.get(band..band + 2) {
            Some(&[start, end]) => &self.entries[start as usize..end as usize],
            _ => &[],
        }
    }

    /// Calls `visit` once for each pair of rectangles that touch, with the lower index first. The
    /// order of the calls depends only on the rectangles.
    pub fn for_each_pair(&self, mut visit: impl FnMut(usize, usize)) {
        // Pairs are collected without a branch, which would be unpredictable, and reported in
        // batches.
        let (mut found, mut count) = ([(0, 0); 64], 0);
        let mut report = |pairs: &[(u32, u32)]| {
            for &(a, b) in pairs {
                visit(a.min(b) as usize, a.max(b) as usize);
            }
        };
        for band in 0..=self.bands.last {
            let mut rest = self.band(band);
            while let [first, later @ ..] = rest {
                for other in later.iter().take_while(|other| other.rect.min.x <= first.rect.max.x) {
                    let overlaps = (other.rect.min.y <= first.rect.max.y)
                        & (first.rect.min.y <= other.rect.max.y);
                    found[count % found.len()] = (first.index, other.index);
                    // Only the first band that holds both reports them.
                    count += usize::from(overlaps & (first.is_first_band | other.is_first_band));
                    if count == found.len() {
                        report(&found);
                        count = 0;
                    }
                }
                rest = later;
            }
        }
        report(&found[..count]);
    }

    /// Calls `visit` once with the index of each rectangle that touches `area`.
    pub fn for_each_in(&self, area: &Rect, mut visit: impl FnMut(usize)) {
        let covered = self.bands.range_of(area);
        for band in covered.clone() {
            let entries = self.band(band);
            let from = entries.partition_point(|entry| entry.max_right < area.min.x);
            for entry in entries[from..].iter().take_while(|entry| entry.rect.min.x <= area.max.x) {
                if entry.rect.touches(area) & (entry.is_first_band | (band == covered.start)) {
                    visit(entry.index as usize);
                }
            }
        }
    }
}

/// Returns an integer that sorts in the order of `f32::total_cmp`.
pub fn sort_key(number: f32) -> u32 {
    let bits = number.to_bits();
    if number.is_sign_negative() { !bits } else { bits | 1 << 31 }
}

/// Sorts the first list, using the second as scratch space.
fn radix_sort([items, scratch]: &mut [Vec<(u32, u32)>; 2]) {
    if items.len() < 256 {
        items.sort_unstable();
        return;
    }
    scratch.resize(items.len(), (0, 0));
    for shift in [0, 11, 22] {
        let digit = |key: u32| (key >> shift) as usize % 2048;
        let mut starts = [0u32; 2048];
        for &(key, _) in items.iter() {
            starts[digit(key)] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            let count = *start;
            *start = total;
            total += count;
        }
        for &item in items.iter() {
            let next = &mut starts[digit(item.0)];
            scratch[*next as usize] = item;
            *next += 1;
        }
        std::mem::swap(items, scratch);
    }
}
