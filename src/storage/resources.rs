//! Resources: one value of a type for the whole world.

use std::collections::BTreeSet;

use super::{Lender, for_tuples, lend};
use crate::component::{Component, ComponentId, Saving};
use crate::error::Error;
use crate::names::short_name_of;

type Value = Option<Box<dyn Component>>;

#[derive(Default)]
pub struct Slot {
    value: Value,
    /// Whether history, and a recording, have seen the value. Every write clears both.
    committed: bool,
    recorded: bool,
}

impl Slot {
    #[inline]
    fn write(&mut self) -> &mut Value {
        (self.committed, self.recorded) = (false, false);
        &mut self.value
    }
}

/// The world's resources, as run conditions and [`Subsystem::reload`](crate::Subsystem::reload)
/// see them.
#[derive(Default)]
pub struct Resources {
    slots: Vec<Slot>,
    /// Save names. Without these, a load would keep a resource that the game had removed.
    pub(crate) removed: BTreeSet<String>,
}

#[cold]
fn missing<T>() -> Error {
    Error::MissingResource { type_name: short_name_of::<T>() }
}

impl Resources {
    /// The resource `T`, or an error that names it.
    #[inline]
    pub fn resource<T: Component>(&self) -> Result<&T, Error> {
        let slot = self.slots.get(T::__id().index());
        slot.and_then(|slot| slot.value.as_ref()?.downcast_ref()).ok_or_else(missing::<T>)
    }

    #[inline]
    pub(crate) fn resource_mut<T: Component>(&mut self) -> Result<&mut T, Error> {
        self.several::<&mut T>()
    }

    #[inline]
    pub(crate) fn several<Q: ResourceQuery>(&mut self) -> Result<Q::Item<'_>, Error> {
        lend(&mut self.slots, Q::__LEN, Q::__borrow)
    }

    pub(crate) fn insert<T: Component>(&mut self, value: T) -> Option<T> {
        self.insert_boxed(Box::new(value))?.downcast().ok().map(|old| *old)
    }

    pub(crate) fn insert_boxed(&mut self, value: Box<dyn Component>) -> Value {
        self.removed.remove(value.name());
        self.replace(value.__value_id(), Some(value))
    }

    pub(super) fn replace(&mut self, id: ComponentId, value: Value) -> Value {
        if self.slots.len() <= id.index() {
            self.slots.resize_with(id.index() + 1, Slot::default);
        }
        std::mem::replace(self.slots[id.index()].write(), value)
    }

    pub(crate) fn remove<T: Component>(&mut self) -> Option<T> {
        self.remove_boxed(T::__id())?.downcast().ok().map(|old| *old)
    }

    /// Unlike `remove`, it leaves no record.
    pub(crate) fn retain(&mut self, keep: impl Fn(&dyn Component) -> bool) {
        self.slots.iter_mut().for_each(|slot| drop(slot.write().take_if(|value| !keep(&**value))));
    }

    fn remove_boxed(&mut self, id: ComponentId) -> Value {
        let value = self.slots.get_mut(id.index())?.write().take()?;
        if let Saving::Saved(name) = value.__descriptor().saving {
            self.removed.insert(name.to_owned());
        }
        Some(value)
    }

    pub(crate) fn by_id(&self, id: ComponentId) -> Option<&dyn Component> {
        self.slots.get(id.index())?.value.as_deref()
    }

    /// In name order.
    pub(crate) fn sorted(&self) -> Vec<&dyn Component> {
        let mut values: Vec<_> =
            self.slots.iter().filter_map(|slot| slot.value.as_deref()).collect();
        values.sort_unstable_by(|a, b| a.name().cmp(b.name()));
        values
    }

    /// What `to` holds of each resource, in it or in `from`, that was written here.
    pub(super) fn touched_since_commit<'a>(
        &self,
        from: &Self,
        to: &'a Self,
    ) -> impl Iterator<Item = (ComponentId, Option<&'a dyn Component>)> {
        let touched = |&index: &usize| self.slots.get(index).is_none_or(|slot| !slot.committed);
        (0..from.slots.len().max(to.slots.len())).filter(touched).filter_map(|index| {
            let new = to.slots.get(index).and_then(|slot| slot.value.as_deref());
            let either = new.or_else(|| from.slots.get(index)?.value.as_deref())?;
            Some((either.__value_id(), new))
        })
    }

    pub(super) fn mark_committed(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.committed = true);
    }

    /// Those written since `mark_recorded`, in name order.
    pub(crate) fn unrecorded(&self) -> Vec<&dyn Component> {
        let mut values = self.sorted();
        values.retain(|value| !self.slots[value.__value_id().index()].recorded);
        values
    }

    pub(crate) fn mark_recorded(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.recorded = true);
    }

    pub(super) fn assign(&mut self, source: &Self) {
        self.slots.resize_with(source.slots.len(), Slot::default);
        for (slot, source) in self.slots.iter_mut().zip(&source.slots) {
            slot.write().clone_from(&source.value);
        }
        if self.removed != source.removed {
            self.removed.clone_from(&source.removed);
        }
    }
}

/// Several resources at once: `&T`, `&mut T`, or a tuple of those. It is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` doesn't name resources",
    note = "write `&T`, `&mut T` or a tuple of those, where each `T` derives `Component`"
)]
pub trait ResourceQuery {
    /// The references.
    type Item<'a>;
    #[doc(hidden)]
    const __LEN: usize = 1;
    #[doc(hidden)]
    fn __borrow<'a>(lender: &mut Lender<'a, '_, Slot>) -> Result<Self::Item<'a>, Error>;
}

impl<T: Component> ResourceQuery for &T {
    type Item<'a> = &'a T;

    #[inline]
    fn __borrow<'a>(lender: &mut Lender<'a, '_, Slot>) -> Result<&'a T, Error> {
        lender
            .shared::<T>()
            .and_then(|slot| slot.value.as_ref()?.downcast_ref())
            .ok_or_else(missing::<T>)
    }
}

impl<T: Component> ResourceQuery for &mut T {
    type Item<'a> = &'a mut T;

    #[inline]
    fn __borrow<'a>(lender: &mut Lender<'a, '_, Slot>) -> Result<&'a mut T, Error> {
        let slot = lender.exclusive::<T>();
        slot.and_then(|slot| slot.write().as_mut()?.downcast_mut()).ok_or_else(missing::<T>)
    }
}

macro_rules! resource_query {
    ($($Term:ident $term:ident)*) => {
        impl<$($Term: ResourceQuery),*> ResourceQuery for ($($Term,)*) {
            type Item<'a> = ($($Term::Item<'a>,)*);
            const __LEN: usize = 0 $(+ $Term::__LEN)*;

            #[inline]
            fn __borrow<'a>(lender: &mut Lender<'a, '_, Slot>) -> Result<Self::Item<'a>, Error> {
                Ok(($($Term::__borrow(lender)?,)*))
            }
        }
    };
}
for_tuples!(resource_query);
