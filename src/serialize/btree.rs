//! Builds a `BTreeMap` or a `BTreeSet`.

/// `collect` would sort first, and compiling a sort for each map's type slows every release build.
pub fn collect_btree<C: Default + Extend<T>, T>(items: impl IntoIterator<Item = T>) -> C {
    let mut collection = C::default();
    collection.extend(items);
    collection
}
