//! Reorders the archetype tables when `register_as` names a type that a world already has.
//!
//! A save name is given to the whole process, which can't reach its worlds and snapshots. So each
//! store keeps the name that its tables were sorted by, and the world catches up on its own.

use std::borrow::Cow;

use super::{EntityStorage, Span};
use crate::component::ComponentId;

impl EntityStorage {
    /// Sorts the tables again if a type has been given a save name. A save shows no difference.
    #[inline]
    pub(crate) fn follow_new_names(&mut self) {
        if self.stores.may_have_stale_names() {
            self.refresh_names();
        }
    }

    #[cold]
    fn refresh_names(&mut self) {
        if self.stores.refresh_names() {
            self.structure.tables.sort_again(&self.stores);
        }
    }

    /// Returns the table order as `follow_new_names` would leave it, which is what a save writes.
    pub(crate) fn saved_order(&self) -> Cow<'_, [Span]> {
        let mut order = Cow::from(&self.structure.tables.order);
        if self.stores.has_stale_names() {
            let sort_key = |&id: &ComponentId| {
                (self.stores.get(id).descriptor().with_registered_name().name(), id)
            };
            order.to_mut().sort_by_cached_key(|span| {
                let table = self.structure.table(span.table);
                let mut key: Vec<_> = table.key.iter().map(sort_key).collect();
                key.sort_unstable();
                (table.layer, key)
            });
        }
        order
    }
}
