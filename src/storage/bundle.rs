//! What can be spawned: a component, a tuple of them, or a bucket.

use super::{Lender, StoreSlot, Stores, World, for_tuples, typed_mut};
use crate::component::{Cell, Component, Descriptor, Place, Slot, TableId};
use crate::entity::{Entity, EntityId};

/// A component type, or a tuple of up to 12. Tuples nest, and `()` is the empty set.
///
/// It is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a component nor a tuple of components",
    note = "name the types themselves, without `&`, and give each `#[derive(Clone, Component)]`"
)]
pub trait ComponentSet: Sized + 'static {
    #[doc(hidden)]
    const __LEN: usize;
    #[doc(hidden)]
    type __Columns<'a>;

    #[doc(hidden)]
    fn __describe_all(found: &mut Vec<Descriptor>);
    #[doc(hidden)]
    fn __boxed(self, take: &mut impl FnMut(Box<dyn Component>));

    #[doc(hidden)]
    fn __put(self, stores: &mut Stores, place: Place);
    #[doc(hidden)]
    fn __columns<'a>(
        lender: &mut Lender<'a, '_, StoreSlot>,
        table: TableId,
        reserve: usize,
    ) -> Self::__Columns<'a>;
    #[doc(hidden)]
    fn __push(self, columns: &mut Self::__Columns<'_>);
}

/// A column, moved out while a batch fills it, so that its length can stay in a register.
pub struct Filling<'a, C> {
    cells: Vec<C>,
    home: &'a mut Vec<C>,
}

impl<C> Drop for Filling<'_, C> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.home = std::mem::take(&mut self.cells);
    }
}

#[diagnostic::do_not_recommend]
impl<T: Component> ComponentSet for T {
    const __LEN: usize = 1;
    type __Columns<'a> = Filling<'a, Cell<T>>;

    fn __describe_all(found: &mut Vec<Descriptor>) {
        found.push(T::__describe());
    }

    fn __boxed(self, take: &mut impl FnMut(Box<dyn Component>)) {
        take(Box::new(self));
    }

    #[inline(always)]
    fn __put(self, stores: &mut Stores, place: Place) {
        stores.of_mut::<T>().expect("the table has this component").put(place, self);
    }

    #[inline(always)]
    fn __columns<'a>(
        lender: &mut Lender<'a, '_, StoreSlot>,
        table: TableId,
        reserve: usize,
    ) -> Self::__Columns<'a> {
        let store = lender.exclusive::<T>().and_then(typed_mut::<T>);
        let cells = store.and_then(|store| store.cells_mut(table));
        let cells = cells.expect("the table has this component");
        cells.reserve(reserve);
        Filling { cells: std::mem::take(cells), home: cells }
    }

    #[inline(always)]
    fn __push(self, column: &mut Self::__Columns<'_>) {
        column.cells.push(Slot::wrap(self));
    }
}

macro_rules! component_set {
    ($($Member:ident $member:ident)*) => {
        #[allow(unused_variables, non_snake_case, clippy::unused_unit)]
        impl<$($Member: ComponentSet),*> ComponentSet for ($($Member,)*) {
            const __LEN: usize = 0 $(+ $Member::__LEN)*;
            type __Columns<'a> = ($($Member::__Columns<'a>,)*);

            fn __describe_all(found: &mut Vec<Descriptor>) {
                $($Member::__describe_all(found);)*
            }

            fn __boxed(self, take: &mut impl FnMut(Box<dyn Component>)) {
                let ($($member,)*) = self;
                $($member.__boxed(take);)*
            }

            #[inline(always)]
            fn __put(self, stores: &mut Stores, place: Place) {
                let ($($member,)*) = self;
                $($member.__put(stores, place);)*
            }

            fn __columns<'a>(
                lender: &mut Lender<'a, '_, StoreSlot>,
                table: TableId,
                reserve: usize,
            ) -> Self::__Columns<'a> {
                ($($Member::__columns(lender, table, reserve),)*)
            }

            #[inline(always)]
            fn __push(self, columns: &mut Self::__Columns<'_>) {
                let ($($member,)*) = self;
                let ($($Member,)*) = columns;
                $($member.__push($Member);)*
            }
        }
    };
}
component_set!();
for_tuples!(component_set);

/// What can be spawned: a [`ComponentSet`]'s values, or an [`Entity`].
///
/// Where a tuple holds one type twice, the later value wins. It is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be spawned",
    note = "spawn a component, a tuple of components or an `Entity`; \
            each component's type needs `#[derive(Clone, Component)]`"
)]
pub trait Bundle: Sized + 'static {
    /// Without a `layer`, the bundle's own.
    #[doc(hidden)]
    fn __spawn(self, world: &mut World, id: EntityId, layer: Option<i32>);

    #[doc(hidden)]
    fn __spawn_batch(
        bundles: impl Iterator<Item = Self>,
        world: &mut World,
        layer: Option<i32>,
    ) -> Vec<EntityId> {
        bundles.map(|bundle| world.spawn(bundle, layer)).collect()
    }

    /// For ids that are already allocated.
    #[doc(hidden)]
    fn __spawn_all(
        bundles: impl Iterator<Item = (EntityId, Self)>,
        world: &mut World,
        layer: Option<i32>,
    ) {
        bundles.for_each(|(id, bundle)| bundle.__spawn(world, id, layer));
    }
}

#[diagnostic::do_not_recommend]
impl<S: ComponentSet> Bundle for S {
    #[inline(always)]
    fn __spawn(self, world: &mut World, id: EntityId, layer: Option<i32>) {
        world.spawn_set(id, layer.unwrap_or(0), self);
    }

    fn __spawn_batch(
        sets: impl Iterator<Item = Self>,
        world: &mut World,
        layer: Option<i32>,
    ) -> Vec<EntityId> {
        let sets = sets.map(|set| (None, set));
        world.spawn_sets(layer.unwrap_or(0), sets).to_vec()
    }

    fn __spawn_all(
        sets: impl Iterator<Item = (EntityId, Self)>,
        world: &mut World,
        layer: Option<i32>,
    ) {
        world.spawn_sets(layer.unwrap_or(0), sets.map(|(id, set)| (Some(id), set)));
    }
}

#[diagnostic::do_not_recommend]
impl Bundle for Entity {
    fn __spawn(mut self, world: &mut World, id: EntityId, layer: Option<i32>) {
        world.spawn_boxed(id, layer.unwrap_or(self.layer), &mut self.components);
        world.set_name(id, self.name.as_deref());
    }
}

impl Entity {
    /// Adds a component or a tuple of them, replacing those of the same types.
    #[must_use]
    pub fn with(mut self, components: impl ComponentSet) -> Self {
        components.__boxed(&mut |component| self.put(component));
        self
    }
}
