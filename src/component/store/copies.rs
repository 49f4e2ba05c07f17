//! Clones of some of a store's values, which the undo history keeps in order to restore them.

use std::any::Any;
use std::mem::needs_drop;

use super::{AnyStore, Location, Store};
use crate::component::{Component, DeclaredValue};

pub type LocationIter<'a> = &'a mut dyn Iterator<Item = Location>;

pub trait Copies {
    /// Restores the value at each location. Where the original had no sparse value, it removes the
    /// current one.
    fn restore(self: Box<Self>, store: &mut dyn AnyStore, locations: LocationIter);
    /// Returns the bytes that the copies take. `heap_size` estimates what one value owns.
    fn bytes(&self, heap_size: fn(&dyn Component) -> usize) -> usize;
}

pub struct TypedCopies<T> {
    values: Vec<T>,
    /// The indices of the locations that had no value.
    gaps: Vec<u32>,
}

impl<T: Component + Clone> TypedCopies<T> {
    pub fn new(store: &Store<T>, locations: LocationIter, count: usize) -> Self {
        let mut copies = Self { values: Vec::with_capacity(count), gaps: Vec::new() };
        for (location, position) in locations.zip(0..) {
            match store.get(location) {
                Some(value) => copies.values.push(value.clone()),
                None => copies.gaps.push(position),
            }
        }
        copies.values.shrink_to_fit();
        copies
    }
}

impl<T: Component> Copies for TypedCopies<T> {
    fn restore(self: Box<Self>, store: &mut dyn AnyStore, locations: LocationIter) {
        let store: &mut Store<T> =
            (store as &mut dyn Any).downcast_mut().expect("one id, one type");
        let (mut values, mut gaps) = (self.values.into_iter(), self.gaps.into_iter().peekable());
        for (location, position) in locations.zip(0..) {
            if gaps.next_if_eq(&position).is_some() {
                store.vacate(location);
            } else {
                store.dirty.mark(location.id);
                store.put(location, values.next().expect("each location has a value or a gap"));
            }
        }
    }

    fn bytes(&self, heap_size: fn(&dyn Component) -> usize) -> usize {
        let owners = self.values.iter().filter(|_| needs_drop::<T>());
        size_of::<Self>()
            + size_of_val(&self.values[..])
            + self.gaps.capacity() * size_of::<u32>()
            + owners.map(|value| heap_size(value)).sum::<usize>()
    }
}

/// The copies of a component that is declared in data.
impl Copies for Vec<DeclaredValue> {
    fn restore(self: Box<Self>, store: &mut dyn AnyStore, locations: LocationIter) {
        for (location, value) in locations.zip(*self) {
            store.put_boxed(location, Box::new(value));
        }
    }

    fn bytes(&self, heap_size: fn(&dyn Component) -> usize) -> usize {
        self.iter().map(|value| size_of::<DeclaredValue>() + heap_size(value)).sum()
    }
}
