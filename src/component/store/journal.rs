//! The entities whose value of a tracked type was touched since the change log last took them.

use crate::component::Component;
use crate::id::EntityId;

/// What happened to one entity's value.
#[derive(Clone, Copy)]
pub struct Touch {
    pub id: EntityId,
    /// The digest of the value when it was first lent, or `None` if it counts as changed anyway.
    before: Option<u64>,
    /// Whether the value that it had at the start was removed.
    pub is_removed: bool,
    /// Whether the value that it has now was added.
    pub is_added: bool,
}

impl Touch {
    #[inline]
    pub fn has_changed(&self, value: &dyn Component) -> bool {
        self.before.is_none() || self.before != value.__digest()
    }
}

#[derive(Default)]
pub struct Journal {
    pub touches: Vec<Touch>,
    /// Each slot's position in `touches`, plus `base`. An entry counts only if that touch has the
    /// same id.
    positions: Vec<u32>,
    /// It grows with each `clear`, which puts old entries out of range. Otherwise the test for one
    /// would be a mispredicted branch that waits for a cache miss.
    base: u32,
}

impl Journal {
    pub fn clear(&mut self) {
        self.base = self.base.wrapping_add(self.touches.len() as u32);
        self.touches.clear();
    }

    #[inline(always)]
    pub(super) fn lend(&mut self, id: EntityId, value: &dyn Component) {
        match self.find(id) {
            // A save between two borrows would show a change that the second one takes back. So it
            // must count without the save too.
            Some(position) => {
                let touch = &mut self.touches[position];
                if touch.has_changed(value) {
                    touch.before = None;
                }
            }
            None => self.push(id, value.__digest()),
        }
    }

    pub(super) fn write(&mut self, id: EntityId, is_new: bool) {
        let touch = self.touch(id);
        touch.before = None;
        touch.is_added |= is_new;
    }

    pub(super) fn remove(&mut self, id: EntityId) {
        let touch = self.touch(id);
        touch.is_removed |= !std::mem::take(&mut touch.is_added);
    }

    #[inline]
    fn find(&self, id: EntityId) -> Option<usize> {
        let position = self.positions.get(id.slot())?.wrapping_sub(self.base) as usize;
        (self.touches.get(position)?.id == id).then_some(position)
    }

    #[inline]
    fn touch(&mut self, id: EntityId) -> &mut Touch {
        let position = self.find(id).unwrap_or_else(|| {
            self.push(id, None);
            self.touches.len() - 1
        });
        &mut self.touches[position]
    }

    #[inline(always)]
    fn push(&mut self, id: EntityId, before: Option<u64>) {
        if self.positions.len() <= id.slot() {
            self.positions.resize(id.slot() + 1, 0);
        }
        self.positions[id.slot()] = self.base.wrapping_add(self.touches.len() as u32);
        self.touches.push(Touch { id, before, is_removed: false, is_added: false });
    }

    pub(super) fn assign(&mut self, source: &Self) {
        self.clear();
        for &touch in &source.touches {
            *self.touch(touch.id) = touch;
        }
    }
}
