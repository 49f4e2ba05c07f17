//! All of the model that a save holds. Saves, snapshots and undo steps are clones of it.

use std::collections::{BTreeMap, BTreeSet};

use venus_ecs::TimerId;

use super::changes::Memory;
use super::operation::Timer;
use super::value::{Data, Kind};
use crate::common::*;
use crate::flow_types::Mode;

#[derive(Clone, Copy)]
pub struct Cell {
    pub data: Data,
    /// The times at which the value was added and last changed. Each write has its own time.
    pub added: u64,
    pub changed: u64,
}

#[derive(Clone, Default)]
pub struct Record {
    pub cells: BTreeMap<Kind, Cell>,
    pub parent: Option<EntityId>,
}

impl Record {
    pub fn has(&self, kind: Kind) -> bool {
        self.cells.contains_key(&kind)
    }

    pub fn get(&self, kind: Kind) -> Option<Data> {
        Some(self.cells.get(&kind)?.data)
    }

    pub fn target(&self, relation: Kind) -> Option<EntityId> {
        let Data::Target(target) = self.get(relation)? else { return None };
        Some(target)
    }
}

#[derive(Clone)]
pub struct Waiting {
    pub timer: Timer,
    pub units_left: i32,
    /// The watcher that it pauses with.
    pub watcher: Option<usize>,
}

#[derive(Clone, Default)]
pub struct World {
    pub records: BTreeMap<EntityId, Record>,
    pub time: u64,
    pub memories: [Memory; 3],
    /// The top comes last.
    pub states: Vec<Mode>,
    pub has_entered: bool,
    pub timers: BTreeMap<TimerId, Waiting>,
    pub removed_handlers: BTreeSet<&'static str>,
    /// Ids to try again later, the latest last.
    pub dead: Vec<EntityId>,
    pub started_timers: Vec<TimerId>,
}

impl World {
    pub fn contains(&self, id: EntityId) -> bool {
        self.records.contains_key(&id)
    }

    pub fn top(&self) -> Mode {
        *self.states.last().unwrap()
    }

    pub fn ids_where(&self, accept: impl Fn(&Record) -> bool) -> Vec<EntityId> {
        self.records.iter().filter(|(_, record)| accept(record)).map(|(&id, _)| id).collect()
    }

    /// Returns the entity, and then its ancestors.
    pub fn lineage(&self, id: EntityId) -> Vec<EntityId> {
        std::iter::successors(Some(id), |id| self.records[id].parent).collect()
    }

    pub fn new_cell(&mut self, data: Data) -> Cell {
        self.time += 1;
        Cell { data, added: self.time, changed: self.time }
    }

    /// Changes a value that the entity has.
    pub fn replace(&mut self, id: EntityId, kind: Kind, data: Data) {
        self.time += 1;
        let cell = self.records.get_mut(&id).unwrap().cells.get_mut(&kind).unwrap();
        (cell.data, cell.changed) = (data, self.time);
    }
}
