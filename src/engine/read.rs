//! Traits for functions that read the world, wherever they are called from.

use super::Engine;
use crate::commands::Tick;
use crate::component::Component;
use crate::entity::EntityId;
use crate::error::Error;
use crate::query::{Entities, Group, QueryIter, ReadOnlyQuery};
use crate::subsystem::{Before, Frame};
use crate::world::Resources;

pub trait Sealed {}

/// Read access to entities, for a function that accepts an [`Engine`], [`Entities`], a [`Group`] or
/// a [`Before`]. This trait is sealed.
pub trait ReadEntities: Sealed {
    /// Returns the entity's `T`, or `None` if the entity is dead or has none.
    fn get<T: Component>(&self, id: EntityId) -> Option<&T>;

    /// Returns the entity's parent, if it has one.
    fn parent(&self, id: EntityId) -> Option<EntityId>;

    /// Returns the entity with this name. If several have it, it returns the one with the lowest id.
    fn find(&self, name: &str) -> Option<EntityId>;

    /// Iterates over all entities that match `Q`, including those outside a group.
    fn query_all<Q: ReadOnlyQuery>(&self) -> QueryIter<'_, Q>;
}

/// Read access to resources, for a function that accepts an [`Engine`], a [`Tick`], a [`Frame`], a
/// [`Before`] or [`Resources`]. This trait is sealed.
pub trait ReadResources: Sealed {
    /// Returns the resource `T`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::MissingResource`] if there is none.
    fn resource<T: Component>(&self) -> Result<&T, Error>;
}

macro_rules! implement {
    (Sealed: $($Type:ty),*) => {$(
        impl Sealed for $Type {}
    )*};
    (ReadEntities: $($Type:ty),*) => {$(
        impl ReadEntities for $Type {
            #[inline]
            fn get<T: Component>(&self, id: EntityId) -> Option<&T> {
                Self::get(self, id)
            }

            #[inline]
            fn parent(&self, id: EntityId) -> Option<EntityId> {
                Self::parent(self, id)
            }

            fn find(&self, name: &str) -> Option<EntityId> {
                Self::find(self, name)
            }

            #[inline]
            fn query_all<Q: ReadOnlyQuery>(&self) -> QueryIter<'_, Q> {
                let (structure, stores, _) = self.scope();
                QueryIter::shared(structure, stores, &structure.tables.order)
            }
        }
    )*};
    (ReadResources: $($Type:ty),*) => {$(
        impl ReadResources for $Type {
            #[inline]
            fn resource<T: Component>(&self) -> Result<&T, Error> {
                Self::resource(self)
            }
        }
    )*};
}
implement!(Sealed: Engine, Entities<'_>, Group<'_>, Before<'_>, Tick<'_>, Frame<'_>, Resources);
implement!(ReadEntities: Engine, Entities<'_>, Group<'_>, Before<'_>);
implement!(ReadResources: Engine, Tick<'_>, Frame<'_>, Before<'_>, Resources);

#[cfg(feature = "parallel")]
implement!(Sealed: crate::subsystem::Worker<'_>);
#[cfg(feature = "parallel")]
implement!(ReadResources: crate::subsystem::Worker<'_>);
