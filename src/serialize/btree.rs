//! Builds a `BTreeMap` or a `BTreeSet`.

/// Collects by inserting each item. `collect` would sort first, and compiling a sort for each map
/// type slows every release build.
pub fn collect_btree<C: Default + Extend<T>, T>(items: impl IntoIterator<Item = T>) -> C {
    let mut collection = C::default();
    collection.extend(items);
    collection
}
