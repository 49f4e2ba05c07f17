//! Change detection for undo: which entities' values of one type may have changed since the last
//! undo step.

use crate::id::EntityId;

/// One bit for each id slot. While tracking is off, a write costs only a branch and every value
/// counts as dirty. So a store that was just created, loaded or restored needs no special handling.
#[derive(Default)]
pub struct DirtyFlags(Option<Box<DirtyBits>>);

#[derive(Default)]
pub struct DirtyBits {
    words: Vec<u64>,
    any: bool,
}

impl DirtyBits {
    #[cold]
    #[inline(never)]
    pub fn mark(&mut self, ids: &[EntityId]) {
        self.any = true;
        for id in ids {
            let word = id.index as usize / 64;
            if self.words.len() <= word {
                self.words.resize(word + 1, 0);
            }
            self.words[word] |= 1 << (id.index % 64);
        }
    }

    /// Takes the id by value, so that the caller can keep it in registers.
    #[cold]
    #[inline(never)]
    fn mark_one(&mut self, id: EntityId) {
        self.mark(&[id]);
    }
}

impl DirtyFlags {
    #[inline(always)]
    pub fn bits(&mut self) -> Option<&mut DirtyBits> {
        self.0.as_deref_mut()
    }

    #[inline(always)]
    pub fn mark(&mut self, id: EntityId) {
        if let Some(bits) = self.bits() {
            bits.mark_one(id);
        }
    }

    pub fn any(&self) -> bool {
        self.0.as_ref().is_none_or(|bits| bits.any)
    }

    #[inline]
    pub fn has(&self, id: EntityId) -> bool {
        self.0.as_ref().is_none_or(|bits| {
            bits.words
                .get(id.index as usize / 64)
                .is_some_and(|word| word >> (id.index % 64) & 1 == 1)
        })
    }

    /// Starts tracking, with every flag clear.
    pub fn reset(&mut self) {
        let bits = self.0.get_or_insert_default();
        if std::mem::take(&mut bits.any) {
            bits.words.fill(0);
        }
    }

    /// Stops tracking.
    pub fn stop(&mut self) {
        self.0 = None;
    }
}
