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

    /// Applies the last `count` of `changes`, the last one first.
    #[inline]
    fn perform_last(changes: &mut Vec<Self>, count: usize, world: &mut World, marks: &mut Marks) {
        for change in changes.drain(changes.len() - count..).rev() {
            if let Some(change) = change.unless_held(marks) {
                change.apply(world);
            }
        }
    }

    /// A handler can name an entity whose spawn is further down the queue. Its change then waits.
    #[inline]
    fn unless_held(self, marks: &mut Marks) -> Option<Self> {
        if !marks.of(self.target()).pending {
            return Some(self);
        }
        marks.hold(self.target(), Box::new(|world| self.apply(world)));
        None
    }
}

/// With fewer, borrowing the columns costs more than it saves.
const SMALLEST_BATCH: usize = 8;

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

    fn perform_last(spawns: &mut Vec<Self>, count: usize, world: &mut World, marks: &mut Marks) {
        let start = spawns.len() - count;
        let layer = spawns[start].layer;
        let alike = || spawns[start..].iter().all(|spawn| spawn.layer == layer);
        if count >= SMALLEST_BATCH && !marks.holds_any() && alike() {
            let spawns = spawns.drain(start..).rev().map(|Spawn { id, bundle, .. }| {
                marks.arrive(id);
                (id, bundle)
            });
            return B::__spawn_all(spawns, world, layer);
        }
        for spawn in spawns.drain(start..).rev() {
            let id = spawn.id;
            spawn.apply(world);
            marks.arrive(id);
            marks.release(id, world);
        }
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
