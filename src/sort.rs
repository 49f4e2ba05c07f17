//! Sorting that is compiled only once, for where its speed doesn't matter. std's sorts are compiled again
//! for each closure, which for a store would mean each of a game's component types.

use std::cmp::Ordering;

/// A stable sort.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    for (a, b) in swaps(items.len(), &|a, b| key(&items[a]).cmp(&key(&items[b]))) {
        items.swap(a, b);
    }
}

/// Collects a `BTreeMap` or a `BTreeSet` by inserting each item, where `collect` would sort first.
pub fn collect_btree<C: Default + Extend<T>, T>(items: impl IntoIterator<Item = T>) -> C {
    let mut collection = C::default();
    collection.extend(items);
    collection
}

/// Returns the swaps that sort a list. It allocates nothing if the list is in order.
fn swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut swaps = Vec::new();
    if (1..len).all(|index| compare(index - 1, index).is_le()) {
        return swaps;
    }
    let mut sources: Vec<_> = (0..len).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    for start in 0..len {
        // Follows one cycle of the permutation, and marks each place in it as done.
        let mut place = start;
        while sources[place] != start && sources[place] != place {
            let source = std::mem::replace(&mut sources[place], place);
            swaps.push((place, source));
            place = source;
        }
        sources[place] = place;
    }
    swaps
}

#[cfg(test)]
mod tests {
    use crate::sort::sort_by_key;

    #[test]
    fn it_sorts_as_std_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        for len in 0..60 {
            let mut ours: Vec<_> = (0..len).map(|index| (rng.u8(..9), index)).collect();
            let mut expected = ours.clone();
            expected.sort_by_key(|item| item.0);
            sort_by_key(&mut ours, |item| item.0);
            assert_eq!(ours, expected);
        }
    }
}
