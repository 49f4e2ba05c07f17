//! A set of rows with one bit for each, so that a query can skip 64 unchanged rows at a time.

use std::mem;
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::component::{Location, TableId};
use crate::world::Tables;

#[derive(Default)]
pub struct RowSet {
    /// The index of each table's first word, and then the number of words.
    starts: Vec<usize>,
    words: Vec<u64>,
}

impl RowSet {
    fn clear(&mut self, tables: &Tables) {
        self.starts.clear();
        self.starts.push(0);
        let mut end = 0;
        for table in &tables.all {
            end += table.ids.len().div_ceil(64);
            self.starts.push(end);
        }
        self.words.clear();
        self.words.resize(end, 0);
    }

    #[inline]
    pub(super) fn set(&mut self, location: Location, is_in_set: bool) {
        let word =
            &mut self.words[self.starts[location.table.index()] + location.row as usize / 64];
        let bit = 1 << (location.row % 64);
        *word = if is_in_set { *word | bit } else { *word & !bit };
    }

    /// Returns the bits of one table's rows.
    #[inline]
    pub fn words(&self, table: TableId) -> &[u64] {
        &self.words[self.starts[table.index()]..self.starts[table.index() + 1]]
    }
}

/// A set that the first query to need it fills, on any thread.
#[derive(Default)]
pub struct LazyRowSet {
    filled: OnceLock<RowSet>,
    /// The last set's buffers, so that a steady tick allocates nothing.
    spare: Mutex<RowSet>,
}

impl LazyRowSet {
    pub fn get_or_fill(&self, tables: &Tables, fill: impl FnOnce(&mut RowSet)) -> &RowSet {
        self.filled.get_or_init(|| {
            let mut rows =
                mem::take(&mut *self.spare.lock().unwrap_or_else(PoisonError::into_inner));
            rows.clear(tables);
            fill(&mut rows);
            rows
        })
    }

    pub fn reset(&mut self) {
        if let Some(rows) = self.filled.take() {
            self.spare = Mutex::new(rows);
        }
    }
}
