//! A map from archetype tables to values, whose size depends on its entries and not on the number
//! of tables in the world.

use hashbrown::HashMap;

use super::TableId;

/// The vector may always have this many slots, so that small worlds never hash.
const MIN_SLOTS: usize = 256;
const MAX_SLOTS_PER_ENTRY: usize = 16;

pub struct TableMap<V> {
    /// Indexed by table id. It grows only while it is not mostly empty.
    indexed: Vec<Option<V>>,
    /// The entries past the end of `indexed`.
    hashed: HashMap<TableId, V>,
    len: usize,
}

impl<V> TableMap<V> {
    pub fn new() -> Self {
        Self { indexed: Vec::new(), hashed: HashMap::new(), len: 0 }
    }

    #[inline(always)]
    pub fn get(&self, table: TableId) -> Option<&V> {
        match self.indexed.get(table.index()) {
            Some(slot) => slot.as_ref(),
            None if self.hashed.is_empty() => None,
            None => self.get_hashed(table),
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, table: TableId) -> Option<&mut V> {
        if table.index() < self.indexed.len() {
            self.indexed[table.index()].as_mut()
        } else {
            self.get_hashed_mut(table)
        }
    }

    #[cold]
    #[inline(never)]
    fn get_hashed(&self, table: TableId) -> Option<&V> {
        self.hashed.get(&table)
    }

    #[cold]
    #[inline(never)]
    fn get_hashed_mut(&mut self, table: TableId) -> Option<&mut V> {
        self.hashed.get_mut(&table)
    }

    /// Adds an entry for a table that has none.
    pub fn insert(&mut self, table: TableId, value: V) {
        self.len += 1;
        let slots = (table.index() + 1).next_power_of_two();
        if slots > self.indexed.len() && slots <= MIN_SLOTS.max(MAX_SLOTS_PER_ENTRY * self.len) {
            self.indexed.resize_with(slots, || None);
            for (table, value) in self.hashed.extract_if(|table, _| table.index() < slots) {
                self.indexed[table.index()] = Some(value);
            }
        }
        if let Some(slot) = self.indexed.get_mut(table.index()) {
            *slot = Some(value);
        } else {
            self.hashed.insert(table, value);
        }
    }

    pub fn retain(&mut self, keep: impl Fn(TableId) -> bool) {
        for (slot, table) in self.indexed.iter_mut().zip(0..) {
            slot.take_if(|_| !keep(TableId(table)));
        }
        self.hashed.retain(|&table, _| keep(table));
        self.len = self.iter().count();
    }

    /// Iterates over the entries, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (TableId, &V)> {
        let indexed = self.indexed.iter().zip(0..);
        let indexed = indexed.filter_map(|(slot, table)| Some((TableId(table), slot.as_ref()?)));
        indexed.chain(self.hashed.iter().map(|(&table, value)| (table, value)))
    }
}
