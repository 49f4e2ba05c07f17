//! Access to the fields of declared components, through handles that are resolved once.

use std::any::Any;
use std::{array, fmt, mem};

use crate::component::{ComponentId, DeclaredStore, Descriptor, TableId};
use crate::engine::Engine;
use crate::entity::EntityId;
use crate::error::{Error, nearest};
use crate::query::{Entities, Group};
use crate::subsystem::Before;
use crate::world::{Catalog, Span, Stores};

/// A handle to one field of a component that was declared in data. [`Engine::field`] returns it.
///
/// It stays valid across loads and restores, and in every engine with the same declaration.
#[derive(Clone, Copy)]
pub struct Field {
    component: ComponentId,
    index: usize,
    descriptor: &'static Descriptor,
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.descriptor.name(), self.descriptor.fields()[self.index])
    }
}

/// Returns a field's component and index. `name` is `Component.field`, or the name of a field that
/// only one component has.
pub fn find_field(catalog: &Catalog, name: &str) -> Result<(&'static Descriptor, usize), Error> {
    let all = || {
        let declared = catalog.declared.values();
        declared.flat_map(|&owner| {
            owner.fields().iter().enumerate().map(move |(index, &field)| (owner, index, field))
        })
    };
    let mut found = all().filter(|&(owner, _, field)| {
        name == field || name.split_once('.') == Some((owner.name(), field))
    });
    match (found.next(), found.next()) {
        (Some((owner, index, _)), None) => Ok((owner, index)),
        (Some((first, ..)), Some((second, ..))) => {
            let components = [first, second].map(|owner| owner.name().to_owned());
            Err(Error::AmbiguousField { field: name.to_owned(), components })
        }
        (None, _) => {
            let known = all().flat_map(|(owner, _, field)| {
                [field.to_owned(), format!("{}.{field}", owner.name())]
            });
            let nearest = nearest(name, known.collect::<Vec<_>>().iter().map(String::as_str));
            Err(Error::UnknownName { kind: "declared field", name: name.to_owned(), nearest })
        }
    }
}

impl Field {
    #[inline(always)]
    fn column(self, stores: &Stores, table: TableId) -> Option<&Vec<f64>> {
        let store: &dyn Any = stores.find(self.component)?;
        store.downcast_ref::<DeclaredStore>()?.column(table, self.index)
    }

    #[inline(always)]
    fn store_mut(self, stores: &mut Stores) -> Option<&mut DeclaredStore> {
        let store: &mut dyn Any = stores.by_id.get_mut(self.component.index())?.as_deref_mut()?;
        store.downcast_mut()
    }

    /// Returns the column mutably, and marks the values of `ids` as dirty.
    #[inline(always)]
    fn column_mut<'s>(
        self,
        stores: &'s mut Stores,
        table: TableId,
        ids: &[EntityId],
    ) -> Option<&'s mut Vec<f64>> {
        let store = self.store_mut(stores)?;
        if let Some(bits) = store.dirty.bits() {
            bits.mark(ids);
        }
        store.column_mut(table, self.index)
    }
}

/// Columns that are moved out of one archetype table, so that all of them can be changed at once.
/// Dropping this puts them back, even during a panic.
struct TakenColumns<'s, const N: usize> {
    stores: &'s mut Stores,
    table: TableId,
    ids: &'s [EntityId],
    fields: [Field; N],
    columns: [Vec<f64>; N],
}

impl<const N: usize> TakenColumns<'_, N> {
    #[inline]
    fn swap(&mut self) {
        for (field, column) in self.fields.iter().zip(&mut self.columns) {
            mem::swap(
                field.column_mut(self.stores, self.table, self.ids).expect("the table has it"),
                column,
            );
        }
    }
}

impl<const N: usize> Drop for TakenColumns<'_, N> {
    #[inline]
    fn drop(&mut self) {
        self.swap();
    }
}

#[inline]
fn has_all(stores: &Stores, span: Span, fields: &[Field]) -> bool {
    fields.iter().all(|field| field.column(stores, span.table).is_some())
}

macro_rules! read_numbers {
    ($($Scope:ty),*) => {$(
        /// # Fields of declared components
        impl $Scope {
            /// Returns a handle to a field. `name` is `"Component.field"`, or just the field's name
            /// if only one component has it.
            ///
            /// # Errors
            ///
            /// Returns [`Error::UnknownName`] if no declared component has the field, and
            /// [`Error::AmbiguousField`] if several do.
            pub fn field(&self, name: &str) -> Result<Field, Error> {
                let (descriptor, index) = find_field(self.catalog(), name)?;
                Ok(Field { component: descriptor.id, index, descriptor })
            }

            /// Returns the entity's value of `field`, or `None` if the entity is dead or lacks that
            /// component.
            #[inline]
            pub fn number(&self, id: EntityId, field: Field) -> Option<f64> {
                let (structure, stores, _) = self.scope();
                let location = structure.locate(id)?;
                field.column(stores, location.table)?.get(location.row as usize).copied()
            }

            /// Iterates over the archetype tables that have all of `fields`, and yields the ids and
            /// columns of each.
            #[inline]
            pub fn columns<const N: usize>(&self, fields: [Field; N]) -> impl Iterator<Item = (&[EntityId], [&[f64]; N])> {
                let (structure, stores, spans) = self.scope();
                let spans = spans.iter().filter(move |&&span| has_all(stores, span, &fields));
                let tables = spans.map(move |&span| {
                    let ids = structure.tables.ids(span);
                    let column = |field: Field| field.column(stores, span.table).expect("checked above");
                    (ids, fields.map(|field| &column(field)[span.start as usize..][..ids.len()]))
                });
                tables.filter(|(ids, _)| !ids.is_empty())
            }
        }
    )*};
}

read_numbers!(Engine, Entities<'_>, Group<'_>, Before<'_>);

macro_rules! write_numbers {
    ($($Scope:ty),*) => {$(
        impl $Scope {
            /// Returns the entity's value of `field` mutably, or `None` if the entity is dead or
            /// lacks that component.
            #[inline]
            pub fn number_mut(&mut self, id: EntityId, field: Field) -> Option<&mut f64> {
                let (structure, stores, _) = self.scope_mut();
                let location = structure.locate(id)?;
                field.column_mut(stores, location.table, &[id])?.get_mut(location.row as usize)
            }

            /// Like [`columns`](Self::columns), but calls `visit` with mutable columns.
            ///
            /// # Panics
            ///
            /// Panics if a field is given twice.
            #[inline]
            pub fn for_each_columns_mut<const N: usize>(
                &mut self,
                fields: [Field; N],
                mut visit: impl FnMut(&[EntityId], [&mut [f64]; N]),
            ) {
                for (position, field) in fields.iter().enumerate() {
                    let is_same = |other: &Field| (other.component, other.index) == (field.component, field.index);
                    assert!(!fields[..position].iter().any(is_same), "`{field:?}` is given twice: keep one");
                }
                let (structure, stores, spans) = self.scope_mut();
                for &span in spans {
                    let ids = structure.tables.ids(span);
                    if !ids.is_empty() && has_all(stores, span, &fields) {
                        let columns = array::from_fn(|_| Vec::new());
                        let mut taken = TakenColumns { stores, table: span.table, ids, fields, columns };
                        taken.swap();
                        let rows = span.start as usize..span.start as usize + ids.len();
                        visit(ids, taken.columns.each_mut().map(|column| &mut column[rows.clone()]));
                    }
                }
            }
        }
    )*};
}
write_numbers!(Engine, Entities<'_>, Group<'_>);
