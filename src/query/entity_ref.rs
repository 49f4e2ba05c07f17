//! Read-only access to one live entity and all of its components.

use std::fmt;

use crate::component::{Component, Location};
use crate::entity::{Entity, EntityId};
use crate::world::{Stores, Structure};

/// A read-only reference to a live entity. Its `Debug` output shows every component, which is
/// useful for logging.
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

    /// Returns the entity's id.
    pub fn id(&self) -> EntityId {
        self.id
    }

    /// Returns the entity's layer.
    pub fn layer(&self) -> i32 {
        self.structure.table(self.location.table).layer
    }

    /// Returns the entity's name, if it has one.
    pub fn name(&self) -> Option<&'w str> {
        self.structure.names.get(self.id)
    }

    /// Returns the entity's `T` component, if it has one.
    pub fn get<T: Component>(&self) -> Option<&'w T> {
        self.stores.of::<T>()?.get(self.location)
    }

    /// Iterates over the entity's components, sorted by name.
    pub fn components(&self) -> impl Iterator<Item = &'w dyn Component> + use<'w> {
        let Self { location, structure, stores, .. } = *self;
        let sorted = structure.table(location.table).by_name(stores).into_iter();
        sorted.filter_map(move |component| stores.get(component).value(location))
    }

    /// Returns an [`Entity`] with this entity's layer and clones of its components. The name is not
    /// copied.
    #[doc(alias = "to_owned", alias = "to_entity")]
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
