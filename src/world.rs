//! The world: entities, their components, and resources. Apart from its catalog of configuration, it
//! is what a snapshot or a save holds.
//!
//! An entity is a row in an archetype table. There is one table for each layer and set of dense
//! component types. The table holds only ids: the values are in the same row of that table's column
//! in each component type's store. Adding or removing a dense component moves the entity to another
//! table, and the table's last row fills the gap.
//!
//! `EntityStorage` is split so that a subsystem can read the `Structure`, change values in the
//! `Stores` and allocate ids, all at once. Structural changes need the whole of it, and so wait in
//! the command queue. They are implemented in `spawn.rs` and `storage.rs`; undo patches rows
//! directly, in `history`.
//!
//! Invariants, which `validate.rs` checks:
//! - Each live id's location names the row that holds that id, and no live id is on the free list.
//! - A dense column is exactly as long as its table, and a sparse one is no longer.
//! - Tables are ordered by layer, then by their components' names.
//! - Names and parent links mention only live entities, and the links form no cycle.

mod catalog;
mod changes;
mod component_set;
mod event_types;
mod flow;
mod hierarchy;
mod issued;
mod late_names;
mod level_records;
mod levels;
mod locations;
mod names;
mod random;
mod relations;
mod required;
mod resources;
mod settings;
mod spawn;
mod split_borrow;
mod storage;
mod stores;
mod structure;
mod table_lookup;
mod tables;
mod timers;
mod tracked;
mod validate;

pub use catalog::{Catalog, LevelArea, Prefab, PrefabPart, Reservation};
pub use changes::{ChangeKind, ChangeLog, RowSet, UnseenChanges};
pub use component_set::ComponentSet;
pub use event_types::{EventType, EventTypes};
pub use flow::{
    RemovedHandlers, STATES_PREFIX, State, StateScoped, States, is_flow_resource, is_state_type,
    scope_name,
};
pub use hierarchy::Hierarchy;
pub use issued::IssuedIds;
pub use level_records::{
    Changes, EntityKey, EntityRecord, ParentChange, ValueChange, ValueTexts, Whereabouts,
};
pub use levels::{
    DefinedEntity, LeftLevel, Levels, NotRemembered, Persistent, PresentLevel, TypeVersions,
};
pub use names::Names;
pub use random::Random;
pub use relations::Link;
pub use resources::{ResourceQuery, Resources};
pub use settings::{DEFAULT_MAX_DEPTH, SaveSettings, Transient};
pub use spawn::Bundle;
pub use split_borrow::{SplitBorrow, split_borrow};
pub use storage::EntityStorage;
pub use stores::{MaybeStore, Stores, typed, typed_mut};
pub use structure::Structure;
pub use tables::{Span, Table, Tables};
pub use timers::{Clock, ClockKey, StateKey, Timer, TimerId, Timers};
pub use tracked::{Observer, Tracked};

#[derive(Default)]
pub struct World {
    pub storage: Tracked<EntityStorage>,
    pub resources: Resources,
    /// Configuration. It is not part of the state, so loads and restores leave it alone.
    pub catalog: Catalog,
    pub ticks: u64,
    /// Whether a panic interrupted a tick.
    pub poisoned: bool,
}

impl World {
    /// Takes over the parts of `old` that are not state: its catalog and its pools.
    pub fn inherit(&mut self, old: &mut Self) {
        self.storage.pools = std::mem::take(&mut old.storage.pools);
        self.catalog = std::mem::take(&mut old.catalog);
        self.reserve();
    }

    /// Creates the tables that the catalog asks for, with room for their rows.
    pub fn reserve(&mut self) {
        self.storage.untracked().reserve(&self.catalog);
    }

    /// Clears all dirty flags, and keeps them up to date from now on.
    pub fn start_dirty_tracking(&mut self) {
        for store in self.storage.untracked().stores.all_mut() {
            store.reset_dirty();
        }
        self.mark_seen(Observer::History);
    }

    pub fn stop_dirty_tracking(&mut self) {
        for store in self.storage.untracked().stores.all_mut() {
            store.dirty_mut().stop();
        }
    }

    /// Notes that `observer` is up to date with the entities and every resource.
    pub fn mark_seen(&mut self, observer: Observer) {
        self.storage.mark_seen(observer);
        self.resources.mark_seen(observer);
    }

    /// Copies the state of `source`, reusing buffers.
    pub fn assign(&mut self, source: &Self) {
        // A user's `clone` may panic half way.
        self.poisoned = true;
        self.storage.assign(&source.storage);
        self.resources.assign(&source.resources);
        self.ticks = source.ticks;
        self.poisoned = source.poisoned;
    }
}

/// Calls `$each!` for tuples of 1 to 12, with a type name and a variable name for each member.
macro_rules! for_tuples {
    ($each:ident) => {
        $crate::world::for_tuples!(@ $each A a B b C c D d E e F f G g H h I i J j K k L l);
    };
    (@ $each:ident) => {};
    (@ $each:ident $Head:ident $head:ident $($Tail:ident $tail:ident)*) => {
        $each!($Head $head $($Tail $tail)*);
        $crate::world::for_tuples!(@ $each $($Tail $tail)*);
    };
}
pub(crate) use for_tuples;
