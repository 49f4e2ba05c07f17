//! Changes to the world's shape, as they wait in the queue.

use std::marker::PhantomData;

use crate::component::Component;
use crate::entity::EntityId;
use crate::storage::{Bundle, World};

pub trait Change: 'static {
    fn apply(self, world: &mut World, marks: &mut Marks);
}

pub struct Spawn<B> {
    pub id: EntityId,
    pub layer: Option<i32>,
    pub bundle: B,
}

impl<B: Bundle> Change for Spawn<B> {
    #[inline]
    fn apply(self, world: &mut World, marks: &mut Marks) {
        marks.of_mut(self.id).pending = false;
        self.bundle.__spawn(world, self.id, self.layer);
    }
}

pub struct Add<T> {
    pub id: EntityId,
    pub component: T,
}

impl<T: Component> Change for Add<T> {
    #[inline]
    fn apply(self, world: &mut World, _: &mut Marks) {
        world.add(self.id, self.component);
    }
}

pub struct Remove<T> {
    pub id: EntityId,
    pub component: PhantomData<T>,
}

impl<T: Component> Change for Remove<T> {
    #[inline]
    fn apply(self, world: &mut World, _: &mut Marks) {
        world.remove::<T>(self.id);
    }
}

pub struct SetLayer {
    pub id: EntityId,
    pub layer: i32,
}

impl Change for SetLayer {
    fn apply(self, world: &mut World, _: &mut Marks) {
        world.set_layer(self.id, self.layer);
    }
}

/// What is queued for an entity. The generation keeps it from passing to the slot's next owner.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    generation: u32,
    pub pending: bool,
    pub doomed: bool,
}

#[derive(Default)]
pub struct Marks(Vec<Mark>);

impl Marks {
    #[inline]
    pub fn of(&self, id: EntityId) -> Mark {
        let mark = self.0.get(id.index as usize).copied();
        mark.filter(|mark| mark.generation == id.generation.get()).unwrap_or_default()
    }

    #[inline]
    pub fn of_mut(&mut self, id: EntityId) -> &mut Mark {
        let index = id.index as usize;
        if self.0.len() <= index {
            self.0.resize(index + 1, Mark::default());
        }
        let mark = &mut self.0[index];
        if mark.generation != id.generation.get() {
            *mark = Mark { generation: id.generation.get(), ..Mark::default() };
        }
        mark
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
