//! Several queries at once.
//!
//! Queries that don't conflict share one split borrow of the stores, like the terms of one query.
//! If two conflict over a type but match different archetype tables, one of them is set aside: its
//! tables' columns move into stores of its own until the call ends. That copies no values.

use std::any::type_name;
use std::mem;

use anyhow::Result;

use super::cursor::WriteCursor;
use super::{Mask, Query, RowRange, View};
use crate::component::{Component, ComponentId, StorageKind, TableId};
use crate::error::short_type_name;
use crate::world::{MaybeStore, Span, SplitBorrow, Stores, Structure, Tables, split_borrow};

/// A tuple of 2 to 6 queries, for [`queries`](crate::Engine::queries). This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of queries",
    note = "write 2 to 6 queries, such as `((&mut Position, &Bat), &TileMap)`"
)]
pub trait QuerySet {
    /// A tuple with a [`View`] for each query.
    type Views<'a>;

    #[doc(hidden)]
    const __MEMBERS: &'static [Member];

    #[doc(hidden)]
    fn __views<'a>(source: &mut ViewSource<'a, '_, '_>) -> Self::Views<'a>;
}

/// One query of a set, with its type erased.
pub struct Member {
    name: fn() -> &'static str,
    borrows: usize,
    require: fn(&mut Mask),
    access: fn(&mut dyn FnMut(Access)),
}

impl Member {
    /// Returns an access of this query and one of `other` to the same type, which `pick` accepts.
    fn shared_with(&self, other: &Self, pick: fn(&Access, &Access) -> bool) -> Option<Access> {
        let mut found = None;
        (self.access)(&mut |own| {
            (other.access)(&mut |theirs| {
                if own.component == theirs.component && pick(&own, &theirs) {
                    found = Some(own);
                }
            });
        });
        found
    }

    fn writes(&self) -> bool {
        self.shared_with(self, |access, _| access.writes).is_some()
    }

    fn mask(&self) -> Mask {
        let mut mask = Mask::default();
        (self.require)(&mut mask);
        mask
    }
}

/// One term's use of a store.
#[derive(Clone, Copy)]
pub struct Access {
    component: ComponentId,
    type_name: &'static str,
    writes: bool,
    is_managed: bool,
    /// Exchanges some tables' columns between the world's stores and a query's own.
    swap: fn(&mut Stores, &mut Stores, &[TableId]),
    mark_lent: fn(&mut Stores, &Tables, &[TableId]),
}

impl Access {
    pub(super) fn of<T: Component>(writes: bool) -> Self {
        Self {
            component: T::__id(),
            type_name: type_name::<T>(),
            writes,
            is_managed: T::__Storage::MANAGED,
            swap: swap_columns::<T>,
            mark_lent: mark_lent::<T>,
        }
    }
}

fn swap_columns<T: Component>(world: &mut Stores, own: &mut Stores, tables: &[TableId]) {
    let Some(world) = world.of_mut::<T>() else { return };
    own.ensure(&T::__describe());
    let own = own.of_mut::<T>().expect("it was just created");
    if own.columns.is_empty() {
        own.copy_layout(world);
    }
    for &table in tables {
        if let (Some(world), Some(own)) = (world.cells_mut(table), own.cells_mut(table)) {
            mem::swap(world, own);
        }
    }
}

/// Borrows the tables' values mutably, so that undo and change detection know of the writes to come.
fn mark_lent<T: Component>(world: &mut Stores, all: &Tables, tables: &[TableId]) {
    let mut cursor = WriteCursor::new(all, world.of_mut::<T>());
    for &table in tables {
        cursor.cells(RowRange::whole(table, all.all[table.index()].ids.len()));
    }
}

/// A query that has been set aside.
struct Aside {
    member: usize,
    stores: Stores,
    tables: Vec<TableId>,
    /// One access for each type that has moved.
    moved: Vec<Access>,
}

/// Dropping this moves the columns back, even during a panic.
struct Asides<'s> {
    world: &'s mut Stores,
    asides: Vec<Aside>,
}

impl Drop for Asides<'_> {
    fn drop(&mut self) {
        for Aside { stores, tables, moved, .. } in &mut self.asides {
            for access in moved {
                (access.swap)(self.world, stores, tables);
            }
        }
    }
}

impl Asides<'_> {
    fn resolve_conflicts(&mut self, members: &[Member], tables: &Tables) {
        for (second, later) in members.iter().enumerate() {
            for (first, earlier) in members[..second].iter().enumerate() {
                let is_aside = |aside: &Aside| [first, second].contains(&aside.member);
                if !self.asides.iter().any(is_aside)
                    && earlier.shared_with(later, |a, b| a.writes || b.writes).is_some()
                {
                    self.set_aside(if earlier.writes() { second } else { first }, members, tables);
                }
            }
        }
    }

    #[cold]
    fn set_aside(&mut self, position: usize, members: &[Member], all: &Tables) {
        let (member, mask) = (&members[position], members[position].mask());
        for (_, other) in members.iter().enumerate().filter(|&(other, _)| other != position) {
            let written = member.shared_with(other, |a, b| a.writes || b.writes);
            if let Some(access) = written.or_else(|| member.shared_with(other, |_, _| true)) {
                assert!(
                    mask.excludes(&other.mask()),
                    "the queries `{}` and `{}` may both match an entity's `{}`: give one a dense \
                     `With<T>` and the other `Without<T>`",
                    short_type_name((member.name)()),
                    short_type_name((other.name)()),
                    short_type_name(access.type_name),
                );
            }
        }
        let tables = all.order.iter().map(|span| span.table);
        let tables: Vec<_> = tables.filter(|id| mask.matches_table(&all.all[id.index()])).collect();
        let mut moved = Vec::<Access>::new();
        (member.access)(&mut |access| {
            assert!(
                !access.is_managed,
                "`{}` has a manager, so it can't be in a query that shares a type with another",
                short_type_name(access.type_name)
            );
            if access.writes {
                (access.mark_lent)(self.world, all, &tables);
            }
            if moved.iter().all(|other| other.component != access.component) {
                moved.push(access);
            }
        });
        let mut stores = Stores::default();
        for access in &moved {
            (access.swap)(self.world, &mut stores, &tables);
        }
        self.asides.push(Aside { member: position, stores, tables, moved });
    }
}

/// Makes the views of a set, one after another.
pub struct ViewSource<'a, 's, 'p> {
    structure: &'a Structure,
    split: &'s mut SplitBorrow<'a, 'p, MaybeStore>,
    /// Sorted by member.
    asides: &'a mut [Aside],
    first_spans: &'a [Span],
    next_member: usize,
}

impl<'a> ViewSource<'a, '_, '_> {
    #[inline]
    fn next<Q: Query>(&mut self) -> View<'a, Q> {
        let (structure, member) = (self.structure, self.next_member);
        self.next_member += 1;
        let spans = if member == 0 { self.first_spans } else { &structure.tables.order };
        if self.asides.first().is_some_and(|aside| aside.member == member)
            && let Some(aside) = self.asides.split_off_first_mut()
        {
            return View::exclusive(structure, &mut aside.stores, spans);
        }
        View { structure, cursor: Q::__borrow(structure, self.split), spans }
    }
}

pub fn with_views<S: QuerySet>(
    structure: &Structure,
    stores: &mut Stores,
    first_spans: &[Span],
    run: impl FnOnce(S::Views<'_>) -> Result<()>,
) -> Result<()> {
    let mut guard = Asides { world: stores, asides: Vec::new() };
    guard.resolve_conflicts(S::__MEMBERS, &structure.tables);
    let Asides { world, asides } = &mut guard;
    asides.sort_unstable_by_key(|aside| aside.member);
    let borrows = S::__MEMBERS.iter().map(|member| member.borrows).sum();
    run(split_borrow(&mut world.by_id, borrows, |split| {
        S::__views(&mut ViewSource { structure, split, asides, first_spans, next_member: 0 })
    }))
}

macro_rules! query_sets {
    ($(($($Query:ident)+))*) => {$(
        impl<$($Query: Query),+> QuerySet for ($($Query,)+) {
            type Views<'a> = ($(View<'a, $Query>,)+);

            const __MEMBERS: &'static [Member] = &[$(Member {
                name: type_name::<$Query>,
                borrows: $Query::__BORROWS,
                require: $Query::__require,
                access: $Query::__access,
            }),+];

            #[inline]
            fn __views<'a>(source: &mut ViewSource<'a, '_, '_>) -> Self::Views<'a> {
                ($(source.next::<$Query>(),)+)
            }
        }
    )*};
}
query_sets!((A B) (A B C) (A B C D) (A B C D E) (A B C D E F));
