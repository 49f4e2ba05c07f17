//! Clones of some of a store's values, which history keeps in order to put them back.

use std::any::Any;
use std::mem::needs_drop;

use super::weight::heap_bytes;
use super::{AnyStore, Component, Place, Record, Store};

pub type Places<'a> = &'a mut dyn Iterator<Item = Place>;

pub trait Copies {
    /// Gives each place its value, or takes a loose one away where there was none.
    fn put_back(self: Box<Self>, store: &mut dyn AnyStore, places: Places);
    fn bytes(&self) -> usize;
}

pub struct Typed<T> {
    values: Vec<T>,
    /// The positions, among the places, that had no value.
    gaps: Vec<u32>,
}

impl<T: Component + Clone> Typed<T> {
    pub fn of(store: &Store<T>, places: Places, count: usize) -> Self {
        let mut copies = Self { values: Vec::with_capacity(count), gaps: Vec::new() };
        for (place, position) in places.zip(0..) {
            match store.get(place) {
                Some(value) => copies.values.push(value.clone()),
                None => copies.gaps.push(position),
            }
        }
        copies.values.shrink_to_fit();
        copies
    }
}

impl<T: Component> Copies for Typed<T> {
    fn put_back(self: Box<Self>, store: &mut dyn AnyStore, places: Places) {
        let store: &mut Store<T> =
            (store as &mut dyn Any).downcast_mut().expect("one id, one type");
        let (mut values, mut gaps) = (self.values.into_iter(), self.gaps.into_iter().peekable());
        for (place, position) in places.zip(0..) {
            if gaps.next_if_eq(&position).is_some() {
                store.vacate(place);
            } else {
                store.touched.mark(place.id);
                store.put(place, values.next().expect("each place has a value or a gap"));
            }
        }
    }

    fn bytes(&self) -> usize {
        let owners = self.values.iter().filter(|_| needs_drop::<T>());
        size_of::<Self>()
            + size_of_val(&self.values[..])
            + self.gaps.capacity() * size_of::<u32>()
            + owners.map(|value| heap_bytes(value)).sum::<usize>()
    }
}

/// Of a component declared in data.
impl Copies for Vec<Record> {
    fn put_back(self: Box<Self>, store: &mut dyn AnyStore, places: Places) {
        places.zip(*self).for_each(|(place, record)| store.put_boxed(place, Box::new(record)));
    }

    fn bytes(&self) -> usize {
        self.iter().map(|record| size_of::<Record>() + heap_bytes(record)).sum()
    }
}
