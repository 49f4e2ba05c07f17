//! Entities: their ids, and the bucket that holds one outside the world.

mod allocator;

pub use crate::id::{EntityId, Resolve, with_resolver};
pub use allocator::Allocator;

use crate::component::Component;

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
pub struct Entity {
    pub(crate) layer: i32,
    pub(crate) name: Option<Box<str>>,
    pub(crate) components: Vec<Box<dyn Component>>,
}

impl Entity {
    /// An empty bucket on layer 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the layer that it will be spawned on.
    #[must_use]
    pub fn on_layer(mut self, layer: i32) -> Self {
        self.layer = layer;
        self
    }

    /// Gives it a name, which is saved with it. Names need not be unique.
    #[must_use]
    pub fn named(mut self, name: &str) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Adds a component of any type, replacing one of the same type.
    #[must_use]
    pub fn with_boxed(mut self, component: Box<dyn Component>) -> Self {
        self.put(component);
        self
    }

    pub(crate) fn put(&mut self, component: Box<dyn Component>) {
        let id = component.__value_id();
        match self.components.iter_mut().find(|held| held.__value_id() == id) {
            Some(held) => *held = component,
            None => self.components.push(component),
        }
    }

    /// The layer that it will be spawned on.
    pub fn layer(&self) -> i32 {
        self.layer
    }

    /// Its name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Its `T`, if it has one.
    pub fn get<T: Component>(&self) -> Option<&T> {
        self.components.iter().find_map(|held| held.downcast_ref())
    }

    /// Its `T`, if it has one.
    pub fn get_mut<T: Component>(&mut self) -> Option<&mut T> {
        self.components.iter_mut().find_map(|held| held.downcast_mut())
    }

    /// Takes its `T` out.
    pub fn remove<T: Component>(&mut self) -> Option<T> {
        let position = self.components.iter().position(|held| held.is::<T>())?;
        self.components.remove(position).downcast().ok().map(|value| *value)
    }

    /// Its components, in the order added.
    pub fn components(&self) -> impl Iterator<Item = &dyn Component> {
        self.components.iter().map(|held| &**held)
    }

    /// Its components, as owned boxes.
    pub fn into_components(self) -> impl Iterator<Item = Box<dyn Component>> {
        self.components.into_iter()
    }
}

impl FromIterator<Box<dyn Component>> for Entity {
    fn from_iter<I: IntoIterator<Item = Box<dyn Component>>>(components: I) -> Self {
        components.into_iter().fold(Self::new(), Self::with_boxed)
    }
}
