//! Groups bodies into disjoint sets.

/// A union-find structure over indices.
#[derive(Default)]
pub struct UnionFind(Vec<u32>);

impl UnionFind {
    /// Makes `len` sets of one index each.
    pub fn reset(&mut self, len: usize) {
        self.0.clear();
        self.0.extend(0..len as u32);
    }

    /// Returns the lowest index in the same set.
    #[inline]
    pub fn find(&mut self, mut index: u32) -> u32 {
        while self.0[index as usize] != index {
            let grandparent = self.0[self.0[index as usize] as usize];
            self.0[index as usize] = grandparent;
            index = grandparent;
        }
        index
    }

    #[inline]
    pub fn join(&mut self, [a, b]: [u32; 2]) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
