//! One live entity, seen as a bucket.

use std::fmt;

use crate::component::{Component, Location};
use crate::entity::{Entity, EntityId};
use crate::world::{Stores, Structure};

/// A live entity. Its `Debug` form shows every component, for logging.
#[derive(Clone, Copy)]
pub struct EntityRef<'w> {
    id: EntityId,
    location: Location,
    structure: &'w Structure,
    stores: &'w Stores,
}

impl<'w> EntityRef<'w> {
    pub(crate) fn new(id: EntityId, structure: &'w Structure, stores: &'w Stores) -> Option<Self> {
        Some(Self { id, location: structure.locate(id)?, structure, stores })
    }

    /// Its id.
    pub fn id(&self) -> EntityId {
        self.id
    }

    /// Its layer.
    pub fn layer(&self) -> i32 {
        self.structure.table(self.location.table).layer
    }

    /// Its name, if it has one.
    pub fn name(&self) -> Option<&'w str> {
        self.structure.names.get(&self.id).map(|name| &**name)
    }

    /// Its `T`, if it has one.
    pub fn get<T: Component>(&self) -> Option<&'w T> {
        self.stores.of::<T>()?.get(self.location)
    }

    /// Its components, in name order.
    pub fn components(&self) -> impl Iterator<Item = &'w dyn Component> + use<'w> {
        let Self { location, structure, stores, .. } = *self;
        let held = structure.table(location.table).by_name(stores).into_iter();
        held.filter_map(move |component| stores.get(component).value(location))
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
