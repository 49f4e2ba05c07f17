//! Estimates of what the standard containers take, for the undo history's budget.

use std::collections::BTreeMap;

/// An `Arc`'s two counters, and the allocator's bookkeeping.
pub const ARC_OVERHEAD: usize = 32;

/// Returns about the most that a map's nodes take. A node has room for 11 entries, and every node
/// but the root holds at least 5.
pub fn btree_bytes<K, V>(map: &BTreeMap<K, V>) -> usize {
    map.len().div_ceil(5) * (11 * (size_of::<K>() + size_of::<V>()) + 48)
}
