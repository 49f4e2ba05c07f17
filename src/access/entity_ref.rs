//! One live entity, seen as a bucket.

use std::fmt;

use crate::component::{Component, Place};
use crate::entity::{Entity, EntityId};
use crate::storage::{Layout, Stores};

/// A live entity. Its `Debug` form shows every component, for logging.
#[derive(Clone, Copy)]
pub struct EntityRef<'w> {
    id: EntityId,
    place: Place,
    layout: &'w Layout,
    stores: &'w Stores,
}

impl<'w> EntityRef<'w> {
    pub(crate) fn new(id: EntityId, layout: &'w Layout, stores: &'w Stores) -> Option<Self> {
        Some(Self { id, place: layout.place(id)?, layout, stores })
    }

    /// Its id.
    pub fn id(&self) -> EntityId {
        self.id
    }

    /// Its layer.
    pub fn layer(&self) -> i32 {
        self.layout.table(self.place.table).layer
    }

    /// Its name, if it has one.
    pub fn name(&self) -> Option<&'w str> {
        self.layout.names.get(&self.id).map(|name| &**name)
    }

    /// Its `T`, if it has one.
    pub fn get<T: Component>(&self) -> Option<&'w T> {
        self.stores.of::<T>()?.get(self.place)
    }

    /// Its components, in name order.
    pub fn components(&self) -> impl Iterator<Item = &'w dyn Component> + use<'w> {
        let Self { place, layout, stores, .. } = *self;
        let held = layout.table(place.table).by_name(stores).into_iter();
        held.filter_map(move |component| stores.get(component).value(place))
    }

    /// A bucket with its layer and clones of its components. The name isn't copied.
    pub fn to_bucket(&self) -> Entity {
        let components = self.components().map(|value| value.__clone()).collect();
        Entity { layer: self.layer(), name: None, components }
    }
}

impl fmt::Debug for EntityRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.id)?;
        if let Some(name) = self.name() {
            write!(f, "{name:?} ")?;
        }
        write!(f, "on layer {}: ", self.layer())?;
        f.debug_list().entries(self.components()).finish()
    }
}
