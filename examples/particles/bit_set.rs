//! A component manager that keeps a tag in one bit for each entity.

use venus_ecs::{EntityId, Manager};

#[derive(Clone, Default)]
pub struct BitSet<T> {
    words: Vec<u64>,
    /// A tag has no data, so one value serves every entity.
    tag: T,
}

fn word_and_bit(id: EntityId) -> (usize, u64) {
    (id.slot() / 64, 1 << (id.slot() % 64))
}

impl<T: Clone + Default + Send + Sync + 'static> Manager<T> for BitSet<T> {
    fn has(&self, id: EntityId) -> bool {
        let (word, bit) = word_and_bit(id);
        self.words.get(word).is_some_and(|word| word & bit != 0)
    }

    fn get(&self, id: EntityId) -> Option<&T> {
        self.has(id).then_some(&self.tag)
    }

    fn get_mut(&mut self, id: EntityId) -> Option<&mut T> {
        self.has(id).then_some(&mut self.tag)
    }

    fn add(&mut self, id: EntityId, _: T) {
        let (word, bit) = word_and_bit(id);
        self.words.resize(self.words.len().max(word + 1), 0);
        self.words[word] |= bit;
    }

    fn remove(&mut self, id: EntityId) -> Option<T> {
        let (word, bit) = word_and_bit(id);
        self.has(id).then(|| {
            self.words[word] &= !bit;
            T::default()
        })
    }
}
