//! The rows in which one table differs between two worlds. Row by row, so that order comes back too.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;

use super::{Stores, Table, World};
use crate::component::{ComponentId, Copies, Descriptor, Place, TableId};
use crate::entity::EntityId;

/// A table is named by its layer and key, since its id is recycled.
pub struct TablePatch {
    layer: i32,
    key: Arc<[ComponentId]>,
    len: u32,
    /// The rows that get another entity, and those entities.
    moved: Rows,
    ids: Vec<EntityId>,
    columns: Vec<ColumnPatch>,
}

struct ColumnPatch {
    descriptor: Descriptor,
    rows: Rows,
    /// `None` for a loose component that none of the rows has.
    values: Option<Box<dyn Copies>>,
}

/// Ascending.
#[derive(Clone)]
struct Rows(Vec<Range<u32>>);

impl Rows {
    fn picked(ids: &[EntityId], pick: impl Fn(usize, EntityId) -> bool) -> Self {
        let mut runs = Vec::<Range<u32>>::new();
        for (row, _) in (0..).zip(ids).filter(|&(row, &id)| pick(row as usize, id)) {
            match runs.last_mut() {
                Some(run) if run.end == row => run.end += 1,
                _ => runs.push(row..row + 1),
            }
        }
        runs.shrink_to_fit();
        Self(runs)
    }

    fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().cloned().flatten()
    }

    fn places(&self, table: TableId, ids: &[EntityId]) -> impl Iterator<Item = Place> {
        self.iter().map(move |row| Place { id: ids[row as usize], table, row })
    }

    fn len(&self) -> usize {
        self.0.iter().map(Range::len).sum()
    }
}

fn filled(world: &World) -> impl Iterator<Item = (TableId, &Table)> {
    let tables = world.layout.tables.order.iter();
    tables
        .map(|span| (span.table, world.layout.table(span.table)))
        .filter(|(_, table)| !table.ids.is_empty())
}

/// One table of a world. A table that the world lacks has no rows.
#[derive(Clone, Copy)]
struct Side<'w> {
    stores: &'w Stores,
    table: TableId,
    ids: &'w [EntityId],
    loose: &'w [ComponentId],
}

impl<'w> Side<'w> {
    fn new(world: &'w World, found: Option<(TableId, &'w Table)>) -> Self {
        let stores = &world.stores;
        match found {
            Some((table, Table { ids, loose, .. })) => Self { stores, table, ids, loose },
            None => Self { stores, table: TableId::NONE, ids: &[], loose: &[] },
        }
    }

    fn holds(self, row: usize, id: EntityId) -> bool {
        self.ids.get(row) == Some(&id)
    }

    fn has(self, component: ComponentId, row: usize, id: EntityId) -> bool {
        self.holds(row, id)
            && self.stores.has(component, Place { id, table: self.table, row: row as u32 })
    }
}

impl ColumnPatch {
    fn new(
        component: ComponentId,
        [old, new]: [Side; 2],
        moved: &Rows,
        live: &Stores,
    ) -> Option<Self> {
        let source = new.stores.find(component);
        let descriptor = *source.unwrap_or_else(|| old.stores.get(component)).descriptor();
        let touched = live.find(component).map(|store| store.touched());
        let may_differ =
            |row, id| touched.is_none_or(|touched| touched.has(id)) || !old.holds(row, id);
        let is_there = |row, id| new.has(component, row, id) || old.has(component, row, id);
        let rows = match touched {
            Some(touched) if !touched.any() && (moved.0.is_empty() || !descriptor.loose) => {
                moved.clone()
            }
            _ if descriptor.loose => {
                Rows::picked(new.ids, |row, id| may_differ(row, id) && is_there(row, id))
            }
            _ => Rows::picked(new.ids, may_differ),
        };
        let count = Some(rows.len()).filter(|&count| count > 0)?;
        let values = source.map(|store| store.copy(&mut rows.places(new.table, new.ids), count));
        Some(Self { descriptor, rows, values })
    }
}

/// `live` tells which values were touched.
pub fn table_patches(from: &World, to: &World, live: &Stores) -> Vec<TablePatch> {
    let mut old: HashMap<_, _> =
        filled(from).map(|(id, table)| ((table.layer, &table.key), (id, table))).collect();
    let mut patches = Vec::new();
    for (id, table) in filled(to) {
        let before = Side::new(from, old.remove(&(table.layer, &table.key)));
        let sides = [before, Side::new(to, Some((id, table)))];
        let is_reshaped = before.ids != table.ids;
        let candidates = if is_reshaped { &table.ids[..] } else { &[] };
        let moved = Rows::picked(candidates, |row, id| !before.holds(row, id));
        let lost = before.loose.iter().copied().filter(|held| !table.loose.contains(held));
        let columns = table.components().chain(lost);
        let mut columns: Vec<_> = columns
            .filter_map(|component| ColumnPatch::new(component, sides, &moved, live))
            .collect();
        columns.shrink_to_fit();
        if is_reshaped || !columns.is_empty() {
            let ids = moved.iter().map(|row| table.ids[row as usize]).collect();
            let (layer, key, len) = (table.layer, table.key.clone(), table.ids.len() as u32);
            patches.push(TablePatch { layer, key, len, moved, ids, columns });
        }
    }
    patches.extend(old.into_keys().map(|(layer, key)| TablePatch {
        layer,
        key: key.clone(),
        len: 0,
        moved: Rows(Vec::new()),
        ids: Vec::new(),
        columns: Vec::new(),
    }));
    patches.shrink_to_fit();
    patches
}

impl TablePatch {
    fn table(&self, world: &mut World) -> TableId {
        self.columns.iter().for_each(|column| world.stores.ensure(&column.descriptor));
        world.layout.tables.find_or_create(self.layer, &self.key, &mut world.stores)
    }

    /// Forgets the entities that leave their rows, and drops the rows past the new end.
    pub fn vacate(&self, world: &mut World) {
        let table = self.table(world);
        let World { layout, stores, pools, .. } = world;
        let old_len = layout.table(table).ids.len() as u32;
        for row in self.moved.iter().take_while(|&row| row < old_len) {
            let place = Place { id: layout.table(table).ids[row as usize], table, row };
            for &loose in &layout.table(table).loose {
                stores.get_mut(loose).drop_value(place, pools);
            }
            layout.forget_slot(place.id);
        }
        for row in (self.len..old_len).rev() {
            let place = Place { id: layout.table(table).ids[row as usize], table, row };
            layout.remove_row(place);
            let held = layout.table(table).components();
            held.for_each(|held| stores.get_mut(held).drop_rows(&[place], row, pools));
        }
    }

    pub fn fill(self, world: &mut World) {
        if self.len == 0 {
            return;
        }
        let table = self.table(world);
        let World { layout, stores, pools, .. } = world;
        for (row, id) in self.moved.iter().zip(self.ids) {
            layout.set_row(Place { id, table, row });
        }
        for ColumnPatch { descriptor, rows, values } in self.columns {
            if descriptor.loose {
                layout.tables.open_loose(table, descriptor.id, stores);
            }
            let store = stores.get_mut(descriptor.id);
            let mut places = rows.places(table, &layout.table(table).ids);
            match values {
                Some(values) => values.put_back(store, &mut places),
                None => places.for_each(|place| store.drop_value(place, pools)),
            }
        }
    }

    /// Beyond its own size.
    pub fn bytes(&self) -> usize {
        let columns = self.columns.iter().map(|column| {
            size_of::<ColumnPatch>()
                + size_of_val(&column.rows.0[..])
                + column.values.as_ref().map_or(0, |values| values.bytes())
        });
        size_of_val(&self.moved.0[..])
            + self.ids.capacity() * size_of::<EntityId>()
            + columns.sum::<usize>()
    }
}
