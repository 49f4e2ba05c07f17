//! Changes to the world's shape, as they wait in the queue.

use super::marks::Marks;
use crate::component::{Component, ComponentId};
use crate::entity::EntityId;
use crate::error::{Error, Errors};
use crate::storage::{Bundle, World};

/// What a change does to an entity, as far as requirements can tell.
#[derive(Clone, Copy)]
pub enum Edit<'a> {
    Spawn,
    Despawn,
    Add(ComponentId),
    Remove(ComponentId),
    /// Of components that the entity lacks, as one change.
    AddAll(&'a [ComponentId]),
    RemoveAll(&'a [ComponentId]),
    SetLayer(i32),
    Other,
}

impl Edit<'_> {
    /// The edit that would undo this one; `None` if this one would change nothing.
    pub fn inverse(self, world: &World, id: EntityId) -> Option<Self> {
        let Some(place) = world.layout.place(id) else {
            return matches!(self, Self::Spawn).then_some(Self::Despawn);
        };
        match self {
            Self::Add(added) if !world.stores.has(added, place) => Some(Self::Remove(added)),
            Self::Remove(removed) if world.stores.has(removed, place) => Some(Self::Add(removed)),
            Self::AddAll(added) => Some(Self::RemoveAll(added)),
            Self::SetLayer(_) => Some(Self::SetLayer(world.layout.table(place.table).layer)),
            _ => None,
        }
    }
}

/// A change to one entity.
pub trait Change: Sized + 'static {
    fn describe(&self) -> (EntityId, Edit<'static>);
    /// A change to an entity that has died is skipped, and is no error.
    fn apply(self, world: &mut World, errors: &mut Errors);

    /// A pending entity that it needs. A handler can name one whose spawn is further down the queue.
    #[inline]
    fn awaited(&self, marks: &Marks) -> Option<EntityId> {
        Some(self.describe().0).filter(|&id| marks.of(id).pending)
    }

    /// Applies the last `count` of `changes`, the last one first.
    #[inline]
    fn apply_last(
        changes: &mut Vec<Self>,
        count: usize,
        world: &mut World,
        marks: &mut Marks,
        errors: &mut Errors,
    ) {
        for change in changes.drain(changes.len() - count..).rev() {
            match change.awaited(marks) {
                Some(id) => marks.hold(id, Box::new(|work| work.change(change))),
                None => change.apply(world, errors),
            }
        }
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
    fn describe(&self) -> (EntityId, Edit<'static>) {
        (self.id, Edit::Spawn)
    }

    #[inline]
    fn apply(self, world: &mut World, _: &mut Errors) {
        self.bundle.__spawn(world, self.id, self.layer);
    }

    fn apply_last(
        spawns: &mut Vec<Self>,
        count: usize,
        world: &mut World,
        marks: &mut Marks,
        errors: &mut Errors,
    ) {
        let start = spawns.len() - count;
        let layer = spawns[start].layer;
        let as_batch =
            count >= SMALLEST_BATCH && spawns[start..].iter().all(|spawn| spawn.layer == layer);
        let spawns = spawns.drain(start..).rev().inspect(|spawn| marks.arrive(spawn.id));
        if as_batch {
            B::__spawn_all(spawns.map(|spawn| (spawn.id, spawn.bundle)), world, layer);
        } else {
            spawns.for_each(|spawn| spawn.apply(world, errors));
        }
    }
}

pub struct Add<T> {
    pub id: EntityId,
    pub component: T,
}

impl<T: Component> Change for Add<T> {
    #[inline]
    fn describe(&self) -> (EntityId, Edit<'static>) {
        (self.id, Edit::Add(T::__id()))
    }

    #[inline]
    fn apply(self, world: &mut World, _: &mut Errors) {
        world.add(self.id, self.component);
    }
}

pub struct AddBoxed {
    pub id: EntityId,
    pub component: Box<dyn Component>,
}

impl Change for AddBoxed {
    fn describe(&self) -> (EntityId, Edit<'static>) {
        (self.id, Edit::Add(self.component.__value_id()))
    }

    fn apply(self, world: &mut World, _: &mut Errors) {
        world.add_boxed(self.id, self.component);
    }
}

pub struct Remove {
    pub id: EntityId,
    pub component: ComponentId,
}

impl Change for Remove {
    #[inline]
    fn describe(&self) -> (EntityId, Edit<'static>) {
        (self.id, Edit::Remove(self.component))
    }

    #[inline]
    fn apply(self, world: &mut World, _: &mut Errors) {
        world.discard(self.id, self.component);
    }
}

pub struct SetLayer {
    pub id: EntityId,
    pub layer: i32,
}

impl Change for SetLayer {
    fn describe(&self) -> (EntityId, Edit<'static>) {
        (self.id, Edit::SetLayer(self.layer))
    }

    fn apply(self, world: &mut World, _: &mut Errors) {
        world.set_layer(self.id, self.layer);
    }
}

pub struct SetParent {
    pub id: EntityId,
    pub parent: Option<EntityId>,
}

impl Change for SetParent {
    fn describe(&self) -> (EntityId, Edit<'static>) {
        (self.id, Edit::Other)
    }

    fn awaited(&self, marks: &Marks) -> Option<EntityId> {
        [self.id].into_iter().chain(self.parent).find(|&id| marks.of(id).pending)
    }

    fn apply(self, world: &mut World, errors: &mut Errors) {
        match world.set_parent(self.id, self.parent) {
            Ok(()) | Err(Error::DeadEntity { .. }) => {}
            Err(error) => errors.push(error),
        }
    }
}

pub struct SetName {
    pub id: EntityId,
    pub name: Box<str>,
}

impl Change for SetName {
    fn describe(&self) -> (EntityId, Edit<'static>) {
        (self.id, Edit::Other)
    }

    fn apply(self, world: &mut World, _: &mut Errors) {
        world.set_name(self.id, Some(&self.name));
    }
}
