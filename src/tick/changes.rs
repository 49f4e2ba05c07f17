//! Changes to the world's shape, as they wait in the queue.

use std::marker::PhantomData;

use super::marks::Marks;
use crate::component::Component;
use crate::entity::EntityId;
use crate::storage::{Bundle, World};

/// A change to one entity.
pub trait Change: Sized + 'static {
    fn target(&self) -> EntityId;
    fn apply(self, world: &mut World);

    /// A handler can name an entity whose spawn is further down the queue. Its change then waits.
    #[inline]
    fn perform(self, world: &mut World, marks: &mut Marks) {
        if marks.of(self.target()).pending {
            marks.hold(self.target(), Box::new(|world| self.apply(world)));
        } else {
            self.apply(world);
        }
    }
}

pub struct Spawn<B> {
    pub id: EntityId,
    pub layer: Option<i32>,
    pub bundle: B,
}

impl<B: Bundle> Change for Spawn<B> {
    fn target(&self) -> EntityId {
        self.id
    }

    #[inline]
    fn apply(self, world: &mut World) {
        self.bundle.__spawn(world, self.id, self.layer);
    }

    #[inline]
    fn perform(self, world: &mut World, marks: &mut Marks) {
        let id = self.id;
        self.apply(world);
        marks.arrive(id, world);
    }
}

pub struct Despawn {
    pub id: EntityId,
}

impl Change for Despawn {
    fn target(&self) -> EntityId {
        self.id
    }

    #[inline]
    fn apply(self, world: &mut World) {
        world.despawn(self.id);
    }
}

pub struct Add<T> {
    pub id: EntityId,
    pub component: T,
}

impl<T: Component> Change for Add<T> {
    fn target(&self) -> EntityId {
        self.id
    }

    #[inline]
    fn apply(self, world: &mut World) {
        world.add(self.id, self.component);
    }
}

pub struct Remove<T> {
    pub id: EntityId,
    pub component: PhantomData<T>,
}

impl<T: Component> Change for Remove<T> {
    fn target(&self) -> EntityId {
        self.id
    }

    #[inline]
    fn apply(self, world: &mut World) {
        world.remove::<T>(self.id);
    }
}

pub struct SetLayer {
    pub id: EntityId,
    pub layer: i32,
}

impl Change for SetLayer {
    fn target(&self) -> EntityId {
        self.id
    }

    #[inline]
    fn apply(self, world: &mut World) {
        world.set_layer(self.id, self.layer);
    }
}
