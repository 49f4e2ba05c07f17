//! Keeps the archetype tables in iteration order: by layer, and then by their components' names.

use std::cmp::Ordering;

use super::{Span, Tables};
use crate::component::ComponentId;
use crate::sort::sort_by_key;
use crate::world::Stores;

impl Tables {
    /// Leaves new tables out of `order`, and recycles none, until `end_batch` is called.
    pub(in crate::world) fn begin_batch(&mut self, stores: &mut Stores) {
        self.recycle_if_crowded(stores);
        self.is_in_batch = true;
    }

    pub(in crate::world) fn end_batch(&mut self, stores: &Stores) {
        self.is_in_batch = false;
        self.merge_unordered(stores);
    }

    /// Inserts the new tables into `order`, from the last to the first, so that each span that is
    /// already there moves at most once.
    pub(super) fn merge_unordered(&mut self, stores: &Stores) {
        let Self { all, order, unordered, .. } = self;
        let compare = |a: &Span, b: &Span| -> Ordering {
            let [a, b] = [a, b].map(|span| &all[span.table.index()]);
            let sort_key = |&id: &ComponentId| stores.sort_key(id);
            let by_names = || a.key.iter().map(sort_key).cmp(b.key.iter().map(sort_key));
            a.layer.cmp(&b.layer).then_with(by_names)
        };
        unordered.sort_unstable_by(compare);
        let mut end = order.len();
        order.extend_from_slice(unordered);
        while let Some(new) = unordered.pop() {
            let position = order[..end].partition_point(|old| compare(old, &new).is_lt());
            order.copy_within(position..end, position + unordered.len() + 1);
            order[position + unordered.len()] = new;
            #[cfg(test)]
            {
                self.moved_spans += end - position;
            }
            end = position;
        }
    }

    /// Sorts the keys and the tables again, after some stores' names have changed.
    pub(in crate::world) fn sort_again(&mut self, stores: &Stores) {
        for table in &mut self.all {
            let mut key = table.key.to_vec();
            sort_by_key(&mut key, |&id| stores.sort_key(id));
            table.key = key.into();
        }
        self.unordered.append(&mut self.order);
        self.merge_unordered(stores);
        self.advance_epoch();
    }
}
