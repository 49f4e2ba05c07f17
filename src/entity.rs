//! Entity ids, their allocator, and `Entity`, the bucket that holds an entity outside the world.
//!
//! Inside the world, an entity is only an `EntityId`: a slot index and a generation. Despawning it
//! puts the slot on the `Allocator`'s free list with the next generation, so a stale id matches
//! nothing. Outside the world, an `Entity` owns the layer, the name and the boxed components, and
//! has no id until it is spawned.
//!
//! `EntityId` is defined in `id.rs`, because errors and component stores need it too.
//!
//! Invariants:
//! - No id is allocated twice, unless a load, restore or undo rewinds the allocator. A slot whose
//!   generations run out is retired. A level may keep a slot off the free list, for its entity's return.
//! - The allocator is saved and restored with the world, so the same inputs give the same ids.
//! - An `Entity` holds at most one component of each type.

mod allocator;

pub use allocator::Allocator;

use crate::component::Component;
pub use crate::id::{EntityId, Resolve, with_resolver};

/// An entity outside the world: a layer, an optional name, and at most one component of each type.
///
/// Build one to spawn it, or get one from [`Engine::take`](crate::Engine::take).
///
/// ```
/// # use venus_ecs::prelude::*;
/// # #[derive(Clone, Component)] struct Health(i32);
/// let mut engine = Engine::new();
/// let boss = engine.spawn(Entity::new().named("boss").on_layer(2).with(Health(50)));
/// let bucket = engine.take(boss).expect("it is alive");
/// assert_eq!((bucket.layer(), bucket.components().count()), (2, 1));
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias = "EntityBuilder", alias = "TakenEntity", alias = "bucket")]
pub struct Entity {
    pub(crate) layer: i32,
    pub(crate) name: Option<Box<str>>,
    pub(crate) components: Vec<Box<dyn Component>>,
}

impl Entity {
    /// Creates an entity on layer 0, with no name and no components.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the layer that the entity will be spawned on.
    #[must_use]
    pub fn on_layer(mut self, layer: i32) -> Self {
        self.layer = layer;
        self
    }

    /// Sets the entity's name, which is saved with it. Names need not be unique.
    #[must_use]
    pub fn named(mut self, name: &str) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Adds a boxed component, replacing any existing one of the same type.
    #[must_use]
    pub fn with_boxed(mut self, component: Box<dyn Component>) -> Self {
        self.insert(component);
        self
    }

    pub(crate) fn insert(&mut self, component: Box<dyn Component>) {
        let id = component.__value_id();
        match self.components.iter_mut().find(|existing| existing.__value_id() == id) {
            Some(existing) => *existing = component,
            None => self.components.push(component),
        }
    }

    /// Returns the layer that the entity will be spawned on.
    pub fn layer(&self) -> i32 {
        self.layer
    }

    /// Returns the entity's name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Returns the entity's `T` component, if it has one.
    pub fn get<T: Component>(&self) -> Option<&T> {
        self.components.iter().find_map(|component| component.downcast_ref())
    }

    /// Returns a mutable reference to the entity's `T` component, if it has one.
    pub fn get_mut<T: Component>(&mut self) -> Option<&mut T> {
        self.components.iter_mut().find_map(|component| component.downcast_mut())
    }

    /// Removes the entity's `T` component and returns it, if it has one.
    pub fn remove<T: Component>(&mut self) -> Option<T> {
        let position = self.components.iter().position(|component| component.is::<T>())?;
        self.components.remove(position).downcast().ok().map(|value| *value)
    }

    /// Iterates over the entity's components, in the order in which they were added.
    pub fn components(&self) -> impl Iterator<Item = &dyn Component> {
        self.components.iter().map(|component| &**component)
    }

    /// Consumes the entity and returns its components as boxes.
    pub fn into_components(self) -> impl Iterator<Item = Box<dyn Component>> {
        self.components.into_iter()
    }
}

impl FromIterator<Box<dyn Component>> for Entity {
    fn from_iter<I: IntoIterator<Item = Box<dyn Component>>>(components: I) -> Self {
        components.into_iter().fold(Self::new(), Self::with_boxed)
    }
}
