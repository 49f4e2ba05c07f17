//! Sets of component types, written as tuples.

use super::{MaybeStore, SplitBorrow, Stores, for_tuples, typed_mut};
use crate::component::{
    CellOf, ColumnCell, Component, Descriptor, Location, Required, TableId, is_watched,
};
use crate::entity::Entity;

/// A component type, or a tuple of up to 12. Tuples nest, and `()` is the empty set.
///
/// This trait is sealed.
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
    fn __describe_all(descriptors: &mut Vec<Descriptor>);
    #[doc(hidden)]
    fn __boxed(self, visit: &mut impl FnMut(Box<dyn Component>));

    /// Returns whether the values can go straight into their columns, with nothing else to do.
    #[doc(hidden)]
    fn __is_plain() -> bool;
    #[doc(hidden)]
    fn __each_requirement(visit: &mut impl FnMut(&'static [Required]));
    #[doc(hidden)]
    fn __put(self, stores: &mut Stores, location: Location);
    #[doc(hidden)]
    fn __columns<'a>(
        split: &mut SplitBorrow<'a, '_, MaybeStore>,
        table: TableId,
        reserve: usize,
    ) -> Self::__Columns<'a>;
    #[doc(hidden)]
    fn __push(self, columns: &mut Self::__Columns<'_>);
}

/// A column that is moved out of its store while a batch fills it, so that its length can stay in a
/// register. Dropping this moves it back.
pub struct ColumnWriter<'a, C> {
    cells: Vec<C>,
    column: &'a mut Vec<C>,
}

impl<C> Drop for ColumnWriter<'_, C> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.column = std::mem::take(&mut self.cells);
    }
}

#[diagnostic::do_not_recommend]
impl<T: Component> ComponentSet for T {
    const __LEN: usize = 1;
    type __Columns<'a> = ColumnWriter<'a, CellOf<T>>;

    fn __describe_all(descriptors: &mut Vec<Descriptor>) {
        descriptors.push(T::__describe());
    }

    fn __boxed(self, visit: &mut impl FnMut(Box<dyn Component>)) {
        visit(Box::new(self));
    }

    #[inline(always)]
    fn __is_plain() -> bool {
        !is_watched::<T>() && T::__requires().is_empty()
    }

    #[inline(always)]
    fn __each_requirement(visit: &mut impl FnMut(&'static [Required])) {
        if !T::__requires().is_empty() {
            visit(T::__requires());
        }
    }

    #[inline(always)]
    fn __put(self, stores: &mut Stores, location: Location) {
        stores.of_mut::<T>().expect("the table has this component").put(location, self);
    }

    #[inline(always)]
    fn __columns<'a>(
        split: &mut SplitBorrow<'a, '_, MaybeStore>,
        table: TableId,
        reserve: usize,
    ) -> Self::__Columns<'a> {
        let store = split.exclusive::<T>().and_then(typed_mut::<T>);
        let cells = store.and_then(|store| store.cells_mut(table));
        let cells = cells.expect("the table has this component");
        cells.reserve(reserve);
        ColumnWriter { cells: std::mem::take(cells), column: cells }
    }

    #[inline(always)]
    fn __push(self, column: &mut Self::__Columns<'_>) {
        column.cells.push(ColumnCell::wrap(self));
    }
}

macro_rules! component_set {
    ($($Member:ident $member:ident)*) => {
        #[allow(unused_variables, non_snake_case, clippy::unused_unit)]
        impl<$($Member: ComponentSet),*> ComponentSet for ($($Member,)*) {
            const __LEN: usize = 0 $(+ $Member::__LEN)*;
            type __Columns<'a> = ($($Member::__Columns<'a>,)*);

            fn __describe_all(descriptors: &mut Vec<Descriptor>) {
                $($Member::__describe_all(descriptors);)*
            }

            fn __boxed(self, visit: &mut impl FnMut(Box<dyn Component>)) {
                let ($($member,)*) = self;
                $($member.__boxed(visit);)*
            }

            #[inline(always)]
            fn __is_plain() -> bool {
                true $(&& $Member::__is_plain())*
            }

            #[inline(always)]
            fn __each_requirement(visit: &mut impl FnMut(&'static [Required])) {
                $($Member::__each_requirement(visit);)*
            }

            #[inline(always)]
            fn __put(self, stores: &mut Stores, location: Location) {
                let ($($member,)*) = self;
                $($member.__put(stores, location);)*
            }

            fn __columns<'a>(
                split: &mut SplitBorrow<'a, '_, MaybeStore>,
                table: TableId,
                reserve: usize,
            ) -> Self::__Columns<'a> {
                ($($Member::__columns(split, table, reserve),)*)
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

impl Entity {
    /// Adds a component or a tuple of components, replacing any existing ones of the same types.
    #[must_use]
    #[doc(alias = "insert", alias = "add")]
    pub fn with(mut self, components: impl ComponentSet) -> Self {
        components.__boxed(&mut |component| self.insert(component));
        self
    }
}
