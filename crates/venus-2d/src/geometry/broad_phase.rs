//! Finds the rectangles that touch: sweep and prune, in horizontal bands.
//!
//! It keeps nothing from one build to the next, so a load can't change the order of its pairs.

use super::Rect;

/// A band's height, in typical rectangles.
const BAND_HEIGHT: f32 = 4.0;
const SAMPLES: usize = 63;

#[derive(Clone, Copy, Default)]
struct Entry {
    rect: Rect,
    index: u32,
    /// The band is the topmost that it lies in.
    starts_here: bool,
    /// The furthest right that this entry or an earlier one in its band reaches.
    reach: f32,
}

/// An index of many rectangles, rebuilt whenever they move. [`Physics`](crate::Physics) has its own.
///
/// ```
/// # use venus_2d::{BroadPhase, Rect};
/// let mut index = BroadPhase::default();
/// index.build(&[0.0, 50.0, 8.0].map(|x| Rect::new(x, 0.0, 10.0, 10.0)));
/// let mut pairs = Vec::new();
/// index.for_each_pair(|a, b| pairs.push((a, b)));
/// assert_eq!(pairs, [(0, 2)]);
/// ```
#[derive(Default)]
pub struct BroadPhase {
    /// By band, then by left edge.
    entries: Vec<Entry>,
    /// Where each band's entries start, and the last one's end.
    starts: Vec<u32>,
    bands: Bands,
    /// Each rectangle's left edge, as a number that sorts, and its index.
    order: [Vec<(u32, u32)>; 2],
}

#[derive(Clone, Copy, Default)]
struct Bands {
    top: f32,
    per_unit: f32,
    last: usize,
}

impl Bands {
    /// From a sample, less its ends, so that a few that are huge or far away don't count.
    fn fitting(rects: &[Rect], sound: &[(u32, u32)]) -> Self {
        let count = sound.len().min(SAMPLES);
        if count < 16 {
            return Self::default();
        }
        let sorted = |measure: fn(&Rect) -> f32| {
            let mut sample = [0.0; SAMPLES];
            for (at, value) in sample[..count].iter_mut().enumerate() {
                *value = measure(&rects[sound[at * (sound.len() - 1) / (count - 1)].1 as usize]);
            }
            sample[..count].sort_unstable_by(f32::total_cmp);
            sample
        };
        let (tops, heights) = (sorted(|rect| rect.min.y), sorted(|rect| rect.size().y));
        let (top, span) = (tops[1], tops[count - 2] - tops[1]);
        let bands =
            ((span / (heights[count / 2] * BAND_HEIGHT)) as usize).min(2 * sound.len().isqrt());
        let per_unit = bands as f32 / span;
        if per_unit.is_normal() && top.is_finite() {
            Self { top, per_unit, last: bands }
        } else {
            Self::default()
        }
    }

    #[inline]
    fn of(&self, rect: &Rect) -> std::ops::Range<usize> {
        let band = |y: f32| (((y - self.top) * self.per_unit) as u32 as usize).min(self.last);
        band(rect.min.y)..band(rect.max.y) + 1
    }
}

impl BroadPhase {
    /// Replaces its rectangles. One with a NaN, or with `min` beyond `max`, touches nothing.
    pub fn build(&mut self, rects: &[Rect]) {
        let sound = rects.iter().zip(0..).filter(|(rect, _)| rect.touches(rect));
        self.order[0].clear();
        self.order[0].extend(sound.map(|(rect, index)| (sortable(rect.min.x), index)));
        let bands = Bands::fitting(rects, &self.order[0]);
        self.bands = bands;
        radix_sort(&mut self.order);

        // Each band counts into the slot after next, and fills through the next: that leaves its start.
        self.starts.clear();
        self.starts.resize(bands.last + 3, 0);
        for &(_, index) in &self.order[0] {
            bands.of(&rects[index as usize]).for_each(|band| self.starts[band + 2] += 1);
        }
        (1..self.starts.len()).for_each(|at| self.starts[at] += self.starts[at - 1]);
        self.entries.resize(self.starts.pop().unwrap_or(0) as usize, Entry::default());
        for &(_, index) in &self.order[0] {
            let rect = rects[index as usize];
            let within = bands.of(&rect);
            for band in within.clone() {
                let next = &mut self.starts[band + 1];
                self.entries[*next as usize] =
                    Entry { rect, index, starts_here: band == within.start, reach: 0.0 };
                *next += 1;
            }
        }
        for ends in self.starts.windows(2) {
            let mut reach = f32::NEG_INFINITY;
            for entry in &mut self.entries[ends[0] as usize..ends[1] as usize] {
                reach = reach.max(entry.rect.max.x);
                entry.reach = reach;
            }
        }
    }

    fn band(&self, band: usize) -> &[Entry] {
        match self.starts.get(band..band + 2) {
            Some(&[start, end]) => &self.entries[start as usize..end as usize],
            _ => &[],
        }
    }

    /// Calls `visit` once for each two that touch, with their indices, the lower first. The order of
    /// the calls depends only on the rectangles.
    pub fn for_each_pair(&self, mut visit: impl FnMut(usize, usize)) {
        // Pairs are noted without a branch, which would be taken at random, and reported in batches.
        let (mut found, mut count) = ([(0, 0); 64], 0);
        let mut report = |pairs: &[(u32, u32)]| {
            pairs.iter().for_each(|&(a, b)| visit(a.min(b) as usize, a.max(b) as usize))
        };
        for band in 0..=self.bands.last {
            let mut rest = self.band(band);
            while let [first, later @ ..] = rest {
                for other in later.iter().take_while(|other| other.rect.min.x <= first.rect.max.x) {
                    let overlaps = (other.rect.min.y <= first.rect.max.y)
                        & (first.rect.min.y <= other.rect.max.y);
                    found[count % found.len()] = (first.index, other.index);
                    // Only the first band that holds both reports them.
                    count += usize::from(overlaps & (first.starts_here | other.starts_here));
                    if count == found.len() {
                        report(&found[..std::mem::take(&mut count)]);
                    }
                }
                rest = later;
            }
        }
        report(&found[..count]);
    }

    /// Calls `visit` once with the index of each rectangle that touches `area`.
    pub fn for_each_in(&self, area: &Rect, mut visit: impl FnMut(usize)) {
        let within = self.bands.of(area);
        for band in within.clone() {
            let entries = self.band(band);
            let from = entries.partition_point(|entry| entry.reach < area.min.x);
            for entry in entries[from..].iter().take_while(|entry| entry.rect.min.x <= area.max.x) {
                if entry.rect.touches(area) & (entry.starts_here | (band == within.start)) {
                    visit(entry.index as usize);
                }
            }
        }
    }
}

/// An integer that sorts as `total_cmp` does.
pub fn sortable(number: f32) -> u32 {
    let bits = number.to_bits();
    if number.is_sign_negative() { !bits } else { bits | 1 << 31 }
}

/// Sorts the first list, through the second.
fn radix_sort([items, spare]: &mut [Vec<(u32, u32)>; 2]) {
    if items.len() < 256 {
        return items.sort_unstable();
    }
    spare.resize(items.len(), (0, 0));
    for shift in [0, 11, 22] {
        let digit = |key: u32| (key >> shift) as usize % 2048;
        let mut starts = [0u32; 2048];
        items.iter().for_each(|&(key, _)| starts[digit(key)] += 1);
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &item in items.iter() {
            let next = &mut starts[digit(item.0)];
            spare[*next as usize] = item;
            *next += 1;
        }
        std::mem::swap(items, spare);
    }
}
