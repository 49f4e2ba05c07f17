//! Where entities and resources lie. Every change of shape goes through `write`.

mod bundle;
mod catalog;
mod delta;
mod family;
mod layout;
mod lender;
mod resources;
mod routing;
mod stores;
mod table_patch;
mod tables;
mod write;

pub use bundle::{Bundle, ComponentSet};
pub use catalog::{Catalog, Part, Prefab, Reservation};
pub use delta::Delta;
pub use layout::{Layout, Names};
pub use lender::{Lender, lend};
pub use resources::{ResourceQuery, Resources};
pub use stores::{StoreSlot, Stores, typed, typed_mut};
pub use tables::{Span, Table, Tables};

use crate::component::Pools;
use crate::entity::Allocator;

/// All that a snapshot holds.
///
/// The parts are apart so that a step can read the layout, change values and reserve ids at once.
#[derive(Default)]
pub struct World {
    pub(crate) layout: Layout,
    pub(crate) stores: Stores,
    pub(crate) allocator: Allocator,
    pub(crate) resources: Resources,
    pub(crate) pools: Pools,
    pub(crate) ticks: u64,
    /// A panic left it half way through a tick.
    pub(crate) poisoned: bool,
}

impl World {
    /// Takes over from `old` all that is set-up rather than state.
    pub(crate) fn inherit(&mut self, old: &mut Self) {
        self.pools = std::mem::take(&mut old.pools);
        self.layout.catalog = std::mem::take(&mut old.layout.catalog);
        self.reserve();
    }

    /// From now on notes which values are written, for history.
    pub(crate) fn watch(&mut self) {
        self.stores.all_mut().for_each(|store| store.touched_mut().reset());
        self.resources.mark_committed();
    }

    pub(crate) fn stop_watching(&mut self) {
        self.stores.all_mut().for_each(|store| store.touched_mut().stop());
    }

    /// Becomes a clone of `source`, reusing buffers.
    pub(crate) fn assign(&mut self, source: &Self) {
        // A user's `clone` may panic half way.
        self.poisoned = true;
        self.layout.assign(&source.layout);
        self.stores.assign(&source.stores);
        self.allocator.assign(&source.allocator);
        self.resources.assign(&source.resources);
        self.ticks = source.ticks;
        self.poisoned = source.poisoned;
    }
}

/// Calls `$each!` for tuples of 1 to 12, with a type name and a variable name for each member.
macro_rules! for_tuples {
    ($each:ident) => {
        $crate::storage::for_tuples!(@ $each A a B b C c D d E e F f G g H h I i J j K k L l);
    };
    (@ $each:ident) => {};
    (@ $each:ident $Head:ident $head:ident $($Tail:ident $tail:ident)*) => {
        $each!($Head $head $($Tail $tail)*);
        $crate::storage::for_tuples!(@ $each $($Tail $tail)*);
    };
}
pub(crate) use for_tuples;
