//! The traits of users' changes, and the entity that one of them is applied to.

use std::any::Any;
use std::sync::Arc;

use anyhow::Result;

use crate::commands::{Queue, Tick};
use crate::component::Component;
use crate::entity::EntityId;
use crate::error::{Error, short_name_of};
use crate::query::Entities;

/// A change to one entity. Put `#[change("name")]` on the impl, and serde's derives on the type.
pub trait EntityChange: SavedEntityChange + Sized {
    /// Makes the change. It isn't called for an entity that has died.
    fn apply(&self, entity: &mut ChangeTarget) -> Result<()>;

    /// One change that does exactly what `self` and then `next` do, if there is one. Sums of floats
    /// round differently, and so don't qualify.
    #[allow(unused_variables)]
    fn combine(&self, next: &Self) -> Option<Self> {
        None
    }
}

/// A change that spawns, despawns, sets a resource or emits. Put `#[change("name")]` on the impl,
/// and serde's derives on the type.
pub trait WorldChange: SavedWorldChange + Sized {
    /// Makes the change.
    fn apply(&self, tick: &mut Tick) -> Result<()>;

    /// As [`EntityChange::combine`].
    #[allow(unused_variables)]
    fn combine(&self, next: &Self) -> Option<Self> {
        None
    }
}

/// Declares a kind of change with its type erased: `$Saved` for typetag, `$Erased` for the engine.
macro_rules! erased {
    ($Change:ident, $Saved:ident, $Erased:ident, $Argument:ty) => {
        #[doc(hidden)]
        #[diagnostic::on_unimplemented(
            message = "the change `{Self}` has no save name",
            note = "put `#[change(\"name\")]` on its impl"
        )]
        #[typetag::serde]
        pub trait $Saved: $Erased {
            /// Returns the name in its `#[change]` attribute.
            fn __name(&self) -> &'static str;
        }

        pub trait $Erased: Any + Send + Sync {
            fn __apply(&self, to: &mut $Argument) -> Result<()>;
            fn __combine(&self, next: &dyn Any) -> Option<Arc<dyn $Saved>>;
        }

        impl<T: $Change + Send + Sync + 'static> $Erased for T {
            fn __apply(&self, to: &mut $Argument) -> Result<()> {
                self.apply(to)
            }

            fn __combine(&self, next: &dyn Any) -> Option<Arc<dyn $Saved>> {
                Some(Arc::new(self.combine(next.downcast_ref()?)?))
            }
        }
    };
}
erased!(EntityChange, SavedEntityChange, ErasedEntityChange, ChangeTarget);
erased!(WorldChange, SavedWorldChange, ErasedWorldChange, Tick);

/// The one entity that an [`EntityChange`] may alter. What it adds, removes or moves takes effect
/// before the next change.
pub struct ChangeTarget<'a, 'w> {
    pub(super) id: EntityId,
    pub(super) entities: &'a mut Entities<'w>,
    pub(super) queue: &'a mut Queue<'w>,
}

impl ChangeTarget<'_, '_> {
    /// Its id.
    pub fn id(&self) -> EntityId {
        self.id
    }

    /// Its `T`, or an error that names it.
    pub fn get<T: Component>(&self) -> Result<&T, Error> {
        self.entities.get(self.id).ok_or_else(|| missing::<T>(self.id))
    }

    /// Its `T`, or an error that names it.
    pub fn get_mut<T: Component>(&mut self) -> Result<&mut T, Error> {
        self.entities.get_mut(self.id).ok_or_else(|| missing::<T>(self.id))
    }

    /// Whether it has a `T`.
    pub fn has<T: Component>(&self) -> bool {
        self.entities.has::<T>(self.id)
    }

    /// Adds a component, or replaces one of the same type.
    pub fn add(&mut self, component: impl Component) {
        self.queue.add(self.id, component);
    }

    /// Removes its `T`.
    pub fn remove<T: Component>(&mut self) {
        self.queue.remove::<T>(self.id);
    }

    /// Moves it to another layer.
    pub fn set_layer(&mut self, layer: i32) {
        self.queue.set_layer(self.id, layer);
    }
}

#[cold]
fn missing<T>(id: EntityId) -> Error {
    Error::MissingComponent { id, type_name: short_name_of::<T>() }
}
