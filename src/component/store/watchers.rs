//! What a store tells about its writes, if its type is tracked or is a relation.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Journal, LinkIndex, Touch};
use crate::component::{Component, Descriptor};
use crate::id::EntityId;

/// Returns whether the store of `T` has `Watchers`. For any other type, the calls compile to nothing.
#[inline(always)]
pub fn is_watched<T: Component>() -> bool {
    T::__is_tracked() || T::__relation().is_some()
}

pub struct Watchers {
    pub journal: Option<Journal>,
    /// It is brought up to date by a look-up, which has only a shared reference.
    links: Option<Mutex<LinkIndex>>,
}

impl Watchers {
    pub(super) fn new(descriptor: &Descriptor) -> Option<Box<Self>> {
        let journal = descriptor.tracked.then(Journal::default);
        let links = descriptor.relation.map(|_| Mutex::default());
        (journal.is_some() || links.is_some()).then(|| Box::new(Self { journal, links }))
    }

    /// Notes that `value` is about to be borrowed mutably.
    #[inline(always)]
    pub fn lend(&mut self, id: EntityId, value: &dyn Component) {
        self.note(id, Touch::lending(value));
    }

    #[inline(always)]
    pub fn note(&mut self, id: EntityId, touch: Touch) {
        if let Some(journal) = &mut self.journal {
            journal.push(id, touch);
        }
        if let Some(links) = &mut self.links {
            links.get_mut().unwrap_or_else(PoisonError::into_inner).mark_stale(id);
        }
    }

    /// Returns a relation's index, which may be stale.
    pub fn links(&self) -> Option<MutexGuard<'_, LinkIndex>> {
        Some(self.links.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(super) fn assign(&mut self, source: &Self) {
        if let (Some(journal), Some(source)) = (&mut self.journal, &source.journal) {
            journal.assign(source);
        }
        if let Some(mut links) = self.links() {
            links.mark_all_stale();
        }
    }
}
