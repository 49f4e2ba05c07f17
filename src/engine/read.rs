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

/// An [`Engine`], [`Entities`], a [`Group`] or a [`Before`]: for a plugin's function that takes any.
/// It is sealed.
pub trait ReadEntities: Sealed {
    /// The entity's `T`, if it is alive and has one.
    fn get<T: Component>(&self, id: EntityId) -> Option<&T>;

    /// The entity's parent, if it has one.
    fn parent(&self, id: EntityId) -> Option<EntityId>;

    /// Walks all entities that match `Q`, even beyond a group.
    fn query_all<Q: ReadOnlyQuery>(&self) -> QueryIter<'_, Q>;
}

/// An [`Engine`], a [`Tick`], a [`Frame`], a [`Before`] or [`Resources`]: for a plugin's function
/// that takes any. It is sealed.
pub trait ReadResources: Sealed {
    /// The resource `T`, or an error that names it.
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
