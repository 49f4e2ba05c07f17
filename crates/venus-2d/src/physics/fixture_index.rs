//! Finds the fixtures in an area, and the pairs of them that overlap.

use super::placements::is_same;
use crate::geometry::{BroadPhase, Rect};

/// A broad phase over some of a simulation's fixtures.
#[derive(Default)]
pub struct FixtureIndex {
    broad_phase: BroadPhase,
    fixtures: Vec<u32>,
    bounds: Vec<Rect>,
    /// The bounds of them all.
    extent: Rect,
}

impl FixtureIndex {
    /// Indexes these fixtures by these bounds. That costs little if the bounds are as they were.
    #[inline]
    pub fn build(&mut self, entries: impl Iterator<Item = (usize, Rect)>) {
        let bits = |Rect { min, max }: Rect| [min.x, min.y, max.x, max.y].map(f32::to_bits);
        let mut is_unchanged = true;
        self.fixtures.clear();
        for (fixture, bounds) in entries {
            match self.bounds.get_mut(self.fixtures.len()) {
                Some(old) => {
                    is_unchanged &= is_same(bits(std::mem::replace(old, bounds)), bits(bounds))
                }
                None => {
                    is_unchanged = false;
                    self.bounds.push(bounds);
                }
            }
            self.fixtures.push(fixture as u32);
        }
        if !is_unchanged || self.bounds.len() > self.fixtures.len() {
            self.bounds.truncate(self.fixtures.len());
            self.broad_phase.build(&self.bounds);
            let valid = self.bounds.iter().filter(|bounds| bounds.is_valid());
            self.extent = Rect::from_points(valid.flat_map(|bounds| [bounds.min, bounds.max]));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.fixtures.is_empty()
    }

    #[inline]
    pub fn for_each_pair(&self, mut visit: impl FnMut(usize, usize)) {
        self.broad_phase
            .for_each_pair(|a, b| visit(self.fixtures[a] as usize, self.fixtures[b] as usize));
    }

    #[inline]
    pub fn for_each_in(&self, area: &Rect, mut visit: impl FnMut(usize)) {
        if self.extent.touches(area) {
            self.broad_phase.for_each_in(area, |index| visit(self.fixtures[index] as usize));
        }
    }

    #[inline]
    pub fn has_any_in(&self, area: &Rect) -> bool {
        let mut has_any = false;
        self.for_each_in(area, |_| has_any = true);
        has_any
    }
}
