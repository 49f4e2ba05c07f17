//! What has happened to the values of a tracked type since the change log last took it, in order.

use crate::component::Component;
use crate::id::EntityId;

#[derive(Clone, Copy, PartialEq)]
pub enum Touch {
    /// The value was borrowed mutably, and had this digest before. Each borrow counts on its own,
    /// since a save between two would show a change that the second takes back.
    Lent(u64),
    Changed,
    Added,
    Removed,
}

impl Touch {
    #[inline(always)]
    pub(super) fn lending(value: &dyn Component) -> Self {
        value.__digest().map_or(Self::Changed, Self::Lent)
    }
}

#[derive(Default)]
pub struct Journal {
    pub touches: Vec<(EntityId, Touch)>,
    /// The greatest length that a merge has left.
    merged_len: usize,
}

impl Journal {
    #[inline(always)]
    pub(super) fn push(&mut self, id: EntityId, touch: Touch) {
        self.touches.push((id, touch));
        if self.touches.len() > 2 * self.merged_len + 4096 {
            self.merge();
        }
    }

    /// Leaves at most three touches for each entity, however often its value is borrowed.
    #[cold]
    fn merge(&mut self) {
        self.touches.sort_by_key(|&(id, _)| id);
        self.touches.dedup_by(|later, earlier| match (earlier.1, later.1) {
            _ if earlier.0 != later.0 => false,
            (_, Touch::Added | Touch::Removed) => false,
            (Touch::Lent(before), now) if now != Touch::Lent(before) => {
                earlier.1 = Touch::Changed;
                true
            }
            _ => true,
        });
        // A value that came and went was seen by nobody.
        let mut kept = 0usize;
        for position in 0..self.touches.len() {
            let (id, touch) = self.touches[position];
            if touch == Touch::Removed && self.touches[..kept].last() == Some(&(id, Touch::Added)) {
                kept -= 1;
            } else {
                self.touches[kept] = (id, touch);
                kept += 1;
            }
        }
        self.touches.truncate(kept);
        self.merged_len = self.merged_len.max(kept);
    }

    pub(super) fn assign(&mut self, source: &Self) {
        self.touches.clone_from(&source.touches);
    }
}
