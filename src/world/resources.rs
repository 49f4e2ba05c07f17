//! Resources: one value of a type for the whole world.

use std::collections::BTreeSet;

use super::{Observer, SplitBorrow, Tracked, for_tuples, split_borrow};
use crate::component::{Component, ComponentId, Saving};
use crate::error::{Error, short_name_of};
use crate::sort::sort_by_key;

type Value = Option<Box<dyn Component>>;
type ResourceCell = Tracked<Value>;

/// The world's resources, as run conditions and [`Subsystem::reload`](crate::Subsystem::reload)
/// see them.
#[derive(Default)]
pub struct Resources {
    cells: Vec<ResourceCell>,
    /// The save names of removed resources. Without these, a load would keep a resource that the
    /// game had removed.
    pub(crate) removed: BTreeSet<String>,
    /// The indices of the cells that hold settings. Only the game's own calls touch those.
    pub(crate) settings: Vec<usize>,
}

#[cold]
fn missing<T>() -> Error {
    Error::MissingResource { type_name: short_name_of::<T>() }
}

impl Resources {
    /// Returns the resource of type `T`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::MissingResource`] if the world has no such resource.
    #[inline]
    #[doc(alias = "get_resource", alias = "Res")]
    pub fn resource<T: Component>(&self) -> Result<&T, Error> {
        self.get().ok_or_else(missing::<T>)
    }

    /// Unlike `resource`, this builds no error for a missing one.
    #[inline]
    pub(crate) fn get<T: Component>(&self) -> Option<&T> {
        self.cells.get(T::__id().index())?.as_ref()?.downcast_ref()
    }

    /// Returns the resource `T`, which `new` creates if there is none.
    pub(crate) fn get_or_insert<T: Component>(&mut self, new: impl FnOnce() -> T) -> &mut T {
        if self.get::<T>().is_none() {
            self.insert(new());
        }
        self.resource_mut().expect("it was just inserted")
    }

    #[inline]
    pub(crate) fn resource_mut<T: Component>(&mut self) -> Result<&mut T, Error> {
        self.query::<&mut T>()
    }

    #[inline]
    pub(crate) fn query<Q: ResourceQuery>(&mut self) -> Result<Q::Item<'_>, Error> {
        split_borrow(&mut self.cells, Q::__LEN, Q::__borrow)
    }

    pub(crate) fn insert<T: Component>(&mut self, value: T) -> Option<T> {
        self.insert_boxed(Box::new(value))?.downcast().ok().map(|old| *old)
    }

    pub(crate) fn insert_boxed(&mut self, value: Box<dyn Component>) -> Value {
        self.removed.remove(value.name());
        self.replace(value.__value_id(), Some(value))
    }

    pub(crate) fn insert_setting<T: Component>(&mut self, value: T) -> Option<T> {
        if !self.settings.contains(&T::__id().index()) {
            self.settings.push(T::__id().index());
        }
        self.insert(value)
    }

    /// Inserts a value from a file, unless its type is a setting.
    pub(crate) fn insert_loaded(&mut self, value: Box<dyn Component>) {
        if !self.settings.contains(&value.__value_id().index()) {
            self.insert_boxed(value);
        }
    }

    /// Puts back the value of an undo step, unless its type has since become a setting.
    pub(crate) fn restore(&mut self, id: ComponentId, value: Value) {
        if !self.settings.contains(&id.index()) {
            self.replace(id, value);
        }
    }

    /// Returns the value in a cell, unless it is a setting.
    fn state(&self, index: usize) -> &Value {
        let cell = self.cells.get(index).filter(|_| !self.settings.contains(&index));
        cell.map_or(&None, |cell| cell)
    }

    fn replace(&mut self, id: ComponentId, value: Value) -> Value {
        if self.cells.len() <= id.index() {
            self.cells.resize_with(id.index() + 1, ResourceCell::default);
        }
        std::mem::replace(&mut *self.cells[id.index()], value)
    }

    pub(crate) fn remove<T: Component>(&mut self) -> Option<T> {
        self.remove_boxed(T::__id())?.downcast().ok().map(|old| *old)
    }

    /// Drops the resources that `keep` rejects, except settings. Unlike `remove`, it doesn't add
    /// them to `removed`.
    pub(crate) fn retain(&mut self, keep: impl Fn(&dyn Component) -> bool) {
        for (index, cell) in self.cells.iter_mut().enumerate() {
            cell.take_if(|value| !self.settings.contains(&index) && !keep(&**value));
        }
    }

    pub(crate) fn remove_boxed(&mut self, id: ComponentId) -> Value {
        let value = self.cells.get_mut(id.index()).filter(|cell| cell.is_some())?.take()?;
        if let Saving::Saved(name) = value.__descriptor().saving
            && !self.settings.contains(&id.index())
        {
            self.removed.insert(name.to_owned());
        }
        Some(value)
    }

    pub(crate) fn by_id(&self, id: ComponentId) -> Option<&dyn Component> {
        self.cells.get(id.index())?.as_deref()
    }

    /// Returns all resources except settings, sorted by name.
    pub(crate) fn sorted(&self) -> Vec<&dyn Component> {
        let mut values: Vec<_> =
            (0..self.cells.len()).filter_map(|index| self.state(index).as_deref()).collect();
        sort_by_key(&mut values, |&value| value.name());
        values
    }

    /// For each resource in `from` or `to` that has changed in `self` since the last undo step,
    /// returns its id and its value in `to`.
    pub(crate) fn changed_since_commit<'a>(
        &self,
        from: &Self,
        to: &'a Self,
    ) -> impl Iterator<Item = (ComponentId, Option<&'a dyn Component>)> {
        let dirty = |&index: &usize| {
            self.cells.get(index).is_none_or(|cell| cell.is_changed(Observer::History))
                && !self.settings.contains(&index)
        };
        (0..from.cells.len().max(to.cells.len())).filter(dirty).filter_map(|index| {
            let new = to.cells.get(index).and_then(|cell| cell.as_deref());
            let either = new.or_else(|| from.cells.get(index)?.as_deref())?;
            Some((either.__value_id(), new))
        })
    }

    /// Returns the resources that were written since the recorder last looked, in name order.
    pub(crate) fn unrecorded(&self) -> Vec<&dyn Component> {
        let mut values = self.sorted();
        values
            .retain(|value| self.cells[value.__value_id().index()].is_changed(Observer::Recorder));
        values
    }

    pub(super) fn mark_seen(&mut self, observer: Observer) {
        for cell in &mut self.cells {
            cell.mark_seen(observer);
        }
    }

    pub(crate) fn assign(&mut self, source: &Self) {
        self.cells.resize_with(source.cells.len().max(self.cells.len()), ResourceCell::default);
        for (index, cell) in self.cells.iter_mut().enumerate() {
            if !self.settings.contains(&index) {
                Value::clone_from(cell, source.state(index));
            }
        }
        if self.removed != source.removed {
            self.removed.clone_from(&source.removed);
        }
    }
}

/// Borrows several resources at once: `&T`, `&mut T`, or a tuple of those.
///
/// This trait is sealed.
///
/// # Panics
///
/// Borrowing panics if the query names a resource twice, at least once mutably.
#[diagnostic::on_unimplemented(
    message = "`{Self}` doesn't name resources",
    note = "write `&T`, `&mut T` or a tuple of those, where each `T` derives `Component`"
)]
#[doc(alias = "Res", alias = "ResMut")]
pub trait ResourceQuery {
    /// The references that the query returns.
    type Item<'a>;
    #[doc(hidden)]
    const __LEN: usize = 1;
    #[doc(hidden)]
    fn __borrow<'a>(split: &mut SplitBorrow<'a, '_, ResourceCell>)
    -> Result<Self::Item<'a>, Error>;
}

impl<T: Component> ResourceQuery for &T {
    type Item<'a> = &'a T;

    #[inline]
    fn __borrow<'a>(split: &mut SplitBorrow<'a, '_, ResourceCell>) -> Result<&'a T, Error> {
        split.shared::<T>().and_then(|cell| cell.as_ref()?.downcast_ref()).ok_or_else(missing::<T>)
    }
}

impl<T: Component> ResourceQuery for &mut T {
    type Item<'a> = &'a mut T;

    #[inline]
    fn __borrow<'a>(split: &mut SplitBorrow<'a, '_, ResourceCell>) -> Result<&'a mut T, Error> {
        let cell = split.exclusive::<T>().filter(|cell| cell.is_some());
        cell.and_then(|cell| cell.as_mut()?.downcast_mut()).ok_or_else(missing::<T>)
    }
}

macro_rules! resource_query {
    ($($Term:ident $term:ident)*) => {
        impl<$($Term: ResourceQuery),*> ResourceQuery for ($($Term,)*) {
            type Item<'a> = ($($Term::Item<'a>,)*);
            const __LEN: usize = 0 $(+ $Term::__LEN)*;

            #[inline]
            fn __borrow<'a>(split: &mut SplitBorrow<'a, '_, ResourceCell>) -> Result<Self::Item<'a>, Error> {
                Ok(($($Term::__borrow(split)?,)*))
            }
        }
    };
}
for_tuples!(resource_query);
