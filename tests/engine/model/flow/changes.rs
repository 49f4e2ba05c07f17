//! The model of change detection. It keeps no log: each watcher remembers the whole world.

use std::collections::BTreeMap;

use super::operation::{Line, Seen, Write};
use super::predict::Model;
use super::value::{Data, Kind, RELATIONS, TRACKED};
use super::world::Record;
use crate::common::*;

/// The engine merges its log once a paused subsystem holds back 1024 entries.
const LONG_PAUSE: u64 = 1200;

/// The world as it was when a watcher last finished.
#[derive(Clone, Default)]
pub struct Memory {
    records: BTreeMap<EntityId, Record>,
    time: u64,
}

impl Model {
    pub fn look_for_changes(&mut self, watcher: usize) {
        let (then, now) = (&self.world.memories[watcher], &self.world);
        self.coverage.count_if(now.time - then.time > LONG_PAUSE, "resumes after a long pause");
        for kind in TRACKED {
            let cell =
                |records: &BTreeMap<_, Record>, id| records.get(id)?.cells.get(&kind).copied();
            let mut seen = Seen::default();
            for id in now.records.keys() {
                if let Some(cell) = cell(&now.records, id) {
                    seen.added.extend((cell.added > then.time).then_some(id));
                    seen.changed.extend((cell.changed > then.time).then_some(id));
                }
            }
            for id in then.records.keys().filter(|id| cell(&then.records, id).is_some()) {
                if cell(&now.records, id).is_none_or(|cell| cell.added > then.time) {
                    seen.removed.push(*id);
                }
            }
            let mut count = |happened, what| {
                self.coverage.count_if(happened, &format!("sees {what} {kind:?}"));
            };
            count(!seen.added.is_empty(), "added");
            count(seen.changed != seen.added, "changed");
            count(!seen.removed.is_empty(), "removed");
            let came_back = seen.removed.iter().any(|id| seen.added.contains(id));
            self.coverage.count_if(came_back, "sees a removal and an addition");
            self.report.lines.push(Line::Saw { watcher, kind, seen });
        }
    }

    pub fn remember(&mut self, watcher: usize) {
        let (records, time) = (self.world.records.clone(), self.world.time);
        self.world.memories[watcher] = Memory { records, time };
    }

    /// Returns whether any value changed.
    pub fn write(&mut self, write: Write) -> bool {
        let before = self.world.time;
        match write {
            Write::Set(id, (kind, data)) => self.borrow(id, kind, |_| data),
            Write::QueryMut(step) | Write::SlicesMut(step) | Write::Queries(step) => {
                self.borrow_all(Kind::Hearts, |data| bumped(data, step));
            }
            Write::SparseQueryMut(step) => self.borrow_all(Kind::Mark, |data| bumped(data, step)),
            Write::Retarget(from, to) => {
                let (from, to) = (Data::Target(from), Data::Target(to));
                for relation in RELATIONS {
                    self.borrow_all(relation, |data| if data == from { to } else { data });
                }
            }
        }
        self.world.time != before
    }

    fn borrow_all(&mut self, kind: Kind, change: impl Fn(Data) -> Data) {
        for id in self.world.ids_where(|record| record.has(kind)) {
            self.borrow(id, kind, &change);
        }
    }

    /// A borrow counts only if it alters the value.
    pub fn borrow(&mut self, id: EntityId, kind: Kind, change: impl Fn(Data) -> Data) {
        let Some(old) = self.world.records.get(&id).and_then(|record| record.get(kind)) else {
            return;
        };
        if change(old) == old {
            self.coverage.count("borrow changes nothing");
        } else {
            self.world.replace(id, kind, change(old));
        }
    }
}

pub fn bumped(data: Data, step: i32) -> Data {
    match data {
        Data::Number(number) if number % step == 0 => Data::Number(number + 1),
        _ => data,
    }
}
