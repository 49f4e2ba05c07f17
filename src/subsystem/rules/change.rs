//! The traits that a change implements, and the entity that a change is applied to.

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
    /// Applies the change. This is not called if the entity has been despawned.
    fn apply(&self, entity: &mut ChangeTarget) -> Result<()>;

    /// Returns a single change that has exactly the effect of `self` followed by `next`, if there
    /// is one. Adding two floats together rounds differently, so it does not qualify.
    #[allow(unused_variables)]
    fn combine(&self, next: &Self) -> Option<Self> {
        None
    }
}

/// A change that spawns, despawns, sets a resource or emits an event. Put `#[change("name")]` on
/// the impl, and serde's derives on the type.
pub trait WorldChange: SavedWorldChange + Sized {
    /// Applies the change.
    fn apply(&self, tick: &mut Tick) -> Result<()>;

    /// Returns a single change with the effect of both. See [`EntityChange::combine`].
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
            fn __apply(&self, target: &mut $Argument) -> Result<()>;
            fn __combine(&self, next: &dyn Any) -> Option<Arc<dyn $Saved>>;
        }

        impl<T: $Change + Send + Sync + 'static> $Erased for T {
            fn __apply(&self, target: &mut $Argument) -> Result<()> {
                self.apply(target)
            }

            fn __combine(&self, next: &dyn Any) -> Option<Arc<dyn $Saved>> {
                Some(Arc::new(self.combine(next.downcast_ref()?)?))
            }
        }
    };
}
erased!(EntityChange, SavedEntityChange, ErasedEntityChange, ChangeTarget);
erased!(WorldChange, SavedWorldChange, ErasedWorldChange, Tick);

/// The one entity that an [`EntityChange`] may modify. Its structural changes take effect before
/// the next change is applied.
pub struct ChangeTarget<'a, 'w> {
    pub(super) id: EntityId,
    pub(super) entities: &'a mut Entities<'w>,
    pub(super) queue: &'a mut Queue<'w>,
}

impl ChangeTarget<'_, '_> {
    /// Returns the entity's id.
    pub fn id(&self) -> EntityId {
        self.id
    }

    /// Returns the entity's `T` component.
    ///
    /// # Errors
    ///
    /// Returns [`Error::MissingComponent`] if the entity has no `T`.
    pub fn get<T: Component>(&self) -> Result<&T, Error> {
        self.entities.get(self.id).ok_or_else(|| missing::<T>(self.id))
    }

    /// Returns the entity's `T` component mutably.
    ///
    /// # Errors
    ///
    /// Returns [`Error::MissingComponent`] if the entity has no `T`.
    pub fn get_mut<T: Component>(&mut self) -> Result<&mut T, Error> {
        self.entities.get_mut(self.id).ok_or_else(|| missing::<T>(self.id))
    }

    /// Returns whether the entity has a `T` component.
    pub fn has<T: Component>(&self) -> bool {
        self.entities.has::<T>(self.id)
    }

    /// Adds a component, or replaces one of the same type.
    #[doc(alias = "insert")]
    pub fn add(&mut self, component: impl Component) {
        self.queue.add(self.id, component);
    }

    /// Removes the entity's `T` component.
    pub fn remove<T: Component>(&mut self) {
        self.queue.remove::<T>(self.id);
    }

    /// Moves the entity to another layer.
    pub fn set_layer(&mut self, layer: i32) {
        self.queue.set_layer(self.id, layer);
    }
}

#[cold]
fn missing<T>(id: EntityId) -> Error {
    Error::MissingComponent { id, type_name: short_name_of::<T>() }
}
