//! The store of a component that is declared in data. For each archetype table, it has one column
//! of numbers for each field.

use std::any::Any;
use std::sync::OnceLock;

use super::{AnyStore, BoxedCopies, Copies, DirtyFlags, Location, TableId, TableMap, TableRows};
use crate::component::{Component, DeclaredValue, Descriptor, Pools};
use crate::id::EntityId;

pub struct DeclaredStore {
    descriptor: Descriptor,
    tables: TableMap<Fields>,
    /// `column_mut` leaves setting these flags to its callers, which know the rows that they write.
    pub dirty: DirtyFlags,
}

struct Fields {
    columns: Vec<Vec<f64>>,
    rows: usize,
    /// A cache of the rows as `dyn Component`. It is filled on demand, and cleared by the next
    /// write.
    records: OnceLock<Vec<OnceLock<Box<DeclaredValue>>>>,
}

pub fn new_declared_store(descriptor: Descriptor) -> Box<dyn AnyStore> {
    Box::new(DeclaredStore { descriptor, tables: TableMap::new(), dirty: DirtyFlags::default() })
}

impl DeclaredStore {
    #[inline(always)]
    pub fn column(&self, table: TableId, field: usize) -> Option<&Vec<f64>> {
        self.fields(table)?.columns.get(field)
    }

    #[inline(always)]
    pub fn column_mut(&mut self, table: TableId, field: usize) -> Option<&mut Vec<f64>> {
        self.fields_mut(table)?.columns.get_mut(field)
    }

    #[inline(always)]
    fn fields(&self, table: TableId) -> Option<&Fields> {
        self.tables.get(table)
    }

    #[inline(always)]
    fn fields_mut(&mut self, table: TableId) -> Option<&mut Fields> {
        let fields = self.tables.get_mut(table)?;
        if fields.records.get_mut().is_some() {
            fields.records.take();
        }
        Some(fields)
    }

    fn expect_fields(&mut self, table: TableId) -> &mut Fields {
        self.fields_mut(table).expect("the table has this component")
    }

    fn record(&self, location: Location) -> Option<Box<DeclaredValue>> {
        let values =
            self.fields(location.table)?.columns.iter().map(|column| column[location.row as usize]);
        Some(Box::new(DeclaredValue { descriptor: self.descriptor, values: values.collect() }))
    }

    fn remove(&mut self, table: TableId, row: u32) {
        let fields = self.expect_fields(table);
        fields.rows -= 1;
        for column in &mut fields.columns {
            column.swap_remove(row as usize);
        }
    }
}

impl AnyStore for DeclaredStore {
    fn descriptor(&self) -> &Descriptor {
        &self.descriptor
    }

    fn add_column(&mut self, table: TableId) -> bool {
        let is_new = self.fields(table).is_none();
        if is_new {
            let columns = vec![Vec::new(); self.descriptor.fields().len()];
            self.tables.insert(table, Fields { columns, rows: 0, records: OnceLock::new() });
        }
        is_new
    }

    fn reserve(&mut self, table: TableId, rows: usize) {
        for column in &mut self.expect_fields(table).columns {
            column.reserve_exact(rows.saturating_sub(column.len()));
        }
    }

    fn remove_columns(&mut self, is_removed: &dyn Fn(TableId) -> bool) {
        self.tables.retain(|table| !is_removed(table));
    }

    /// Does nothing. These columns are borrowed one table at a time, so their order doesn't matter.
    fn sort(&mut self, _: &dyn Fn(TableId) -> u32) {}

    fn column_lengths(&self) -> Vec<(TableId, usize)> {
        let lengths = self.tables.iter().map(|(table, Fields { columns, rows, .. })| {
            let wrong_length = columns.iter().map(Vec::len).find(|len| len != rows);
            (table, wrong_length.unwrap_or(*rows))
        });
        lengths.collect()
    }

    fn has(&self, location: Location) -> bool {
        self.fields(location.table).is_some()
    }

    fn value(&self, location: Location) -> Option<&dyn Component> {
        let fields = self.fields(location.table)?;
        let records = fields.records.get_or_init(|| vec![OnceLock::new(); fields.rows]);
        Some(
            &**records[location.row as usize]
                .get_or_init(|| self.record(location).expect("found above")),
        )
    }

    fn put_boxed(&mut self, location: Location, value: Box<dyn Component>) {
        let record: &DeclaredValue = value.downcast_ref().expect("one id, one type");
        self.dirty.mark(location.id);
        let fields = self.expect_fields(location.table);
        fields.rows = fields.rows.max(location.row as usize + 1);
        for (column, &value) in fields.columns.iter_mut().zip(&record.values) {
            column.resize(fields.rows, 0.0);
            column[location.row as usize] = value;
        }
    }

    fn drop_value(&mut self, _: Location, _: &mut Pools) {
        unreachable!("a declared component is dense")
    }

    fn take_row(&mut self, location: Location, _: u32) -> Option<Box<dyn Component>> {
        let record = self.record(location)?;
        self.remove(location.table, location.row);
        Some(record)
    }

    fn drop_rows(&mut self, rows: &[Location], _: u32, _: &mut Pools) {
        for location in rows {
            self.remove(location.table, location.row);
        }
    }

    fn move_row(&mut self, _: EntityId, from: (TableId, u32), _: u32, to: (TableId, u32)) {
        for field in 0..self.descriptor.fields().len() {
            let value = self.expect_fields(from.0).columns[field].swap_remove(from.1 as usize);
            self.expect_fields(to.0).columns[field].push(value);
        }
        self.expect_fields(from.0).rows -= 1;
        self.expect_fields(to.0).rows += 1;
    }

    fn dirty(&self) -> &DirtyFlags {
        &self.dirty
    }

    fn dirty_mut(&mut self) -> &mut DirtyFlags {
        &mut self.dirty
    }

    fn copy(&self, rows: TableRows) -> Box<dyn Copies> {
        Box::new(BoxedCopies(rows.locations().map(|at| Some(self.record(at)? as _)).collect()))
    }

    fn assign(&mut self, source: &dyn AnyStore) {
        self.dirty.stop();
        let source: &Self = (source as &dyn Any).downcast_ref().expect("one id, one type");
        self.tables.retain(|table| source.fields(table).is_some());
        for (table, source) in source.tables.iter() {
            self.add_column(table);
            let fields = self.expect_fields(table);
            fields.columns.clone_from(&source.columns);
            fields.rows = source.rows;
        }
    }
}
