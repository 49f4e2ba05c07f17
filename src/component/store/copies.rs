//! Clones of some of a store's values, which the undo history keeps in order to restore them.

use std::any::Any;
use std::mem::needs_drop;

use super::{AnyStore, Location, Store};
use crate::component::{Component, Pools, allocation, heap_size, vec_bytes};
use crate::id::EntityId;

pub type LocationIter<'a> = &'a mut dyn Iterator<Item = Location>;
/// Returns an entity's value on the other side of an undo step.
pub type OtherVersion<'a> = &'a dyn Fn(EntityId) -> Option<&'a dyn Component>;

pub trait Copies {
    /// Restores the value at each location. Where the original had no sparse value, it removes the
    /// current one.
    fn restore(self: Box<Self>, store: &mut dyn AnyStore, locations: LocationIter);
    /// Estimates the memory that the copies take. `locations` are those that they were made from.
    fn bytes(&self, locations: LocationIter, other: OtherVersion) -> usize;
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
        copies.gaps.shrink_to_fit();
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

    fn bytes(&self, locations: LocationIter, other: OtherVersion) -> usize {
        let mut bytes =
            allocation(size_of::<Self>()) + vec_bytes(&self.values) + vec_bytes(&self.gaps);
        if needs_drop::<T>() {
            let mut gaps = self.gaps.iter().peekable();
            let owners = locations.zip(0..).filter(|(_, at)| gaps.next_if_eq(&at).is_none());
            for (value, (location, _)) in self.values.iter().zip(owners) {
                bytes += heap_size(value, other(location.id));
            }
        }
        bytes
    }
}

/// The copies of a component that has no Rust type, with one entry for each location.
pub struct BoxedCopies(pub Box<[Option<Box<dyn Component>>]>);

impl Copies for BoxedCopies {
    fn restore(self: Box<Self>, store: &mut dyn AnyStore, locations: LocationIter) {
        for (location, value) in locations.zip(self.0) {
            match value {
                Some(value) => store.put_boxed(location, value),
                None => store.drop_value(location, &mut Pools::default()),
            }
        }
    }

    fn bytes(&self, _: LocationIter, _: OtherVersion) -> usize {
        let values = self.0.iter().filter_map(Option::as_deref);
        allocation(size_of::<Self>())
            + allocation(size_of_val(&*self.0))
            + values
                .map(|value| allocation(size_of_val(value)) + heap_size(value, None))
                .sum::<usize>()
    }
}
