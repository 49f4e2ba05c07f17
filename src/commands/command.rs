//! Changes to the world's shape, as they wait in the queue.

use super::{CommandBuffer, CommandQueue, PendingFlags, Route};
use crate::component::{Component, ComponentId};
use crate::entity::EntityId;
use crate::error::{Error, Errors};
use crate::world::{Bundle, EntityStorage};

/// What a change does to an entity, as far as requirements can tell.
#[derive(Clone, Copy)]
pub enum StructuralChange<'a> {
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

impl StructuralChange<'_> {
    /// The edit that would undo this one; `None` if this one would change nothing.
    pub fn inverse(self, storage: &EntityStorage, id: EntityId) -> Option<Self> {
        let Some(location) = storage.structure.locate(id) else {
            return matches!(self, Self::Spawn).then_some(Self::Despawn);
        };
        match self {
            Self::Add(added) if !storage.stores.has(added, location) => Some(Self::Remove(added)),
            Self::Remove(removed) if storage.stores.has(removed, location) => {
                Some(Self::Add(removed))
            }
            Self::AddAll(added) => Some(Self::RemoveAll(added)),
            Self::SetLayer(_) => {
                Some(Self::SetLayer(storage.structure.table(location.table).layer))
            }
            _ => None,
        }
    }
}

/// A change to one entity.
pub trait Command: Sized + 'static {
    fn describe(&self) -> (EntityId, StructuralChange<'static>);
    /// A change to an entity that has died is skipped, and is no error.
    fn apply(self, storage: &mut EntityStorage, errors: &mut Errors);

    #[inline]
    fn push(self, buffer: &mut CommandBuffer) {
        let applier = Applier { peek: peek::<Self>, apply: apply_batch::<Self> };
        buffer.push(self, Some(Route::Command(applier)));
    }

    /// A pending entity that it needs. A handler can name one whose spawn is further down the queue.
    #[inline]
    fn waits_for(&self, flags: &PendingFlags) -> Option<EntityId> {
        Some(self.describe().0).filter(|&id| flags.of(id).pending)
    }

    /// Applies the last `count` of `commands`, the last one first.
    #[inline]
    fn apply_last(
        commands: &mut Vec<Self>,
        count: usize,
        storage: &mut EntityStorage,
        flags: &mut PendingFlags,
        errors: &mut Errors,
    ) {
        for command in commands.drain(commands.len() - count..).rev() {
            match command.waits_for(flags) {
                Some(id) => flags.hold(id, Box::new(|buffer| command.push(buffer))),
                None => command.apply(storage, errors),
            }
        }
    }
}

/// The functions that apply one lane's commands. They know the lane's type, and the engine doesn't.
#[derive(Clone, Copy)]
pub struct Applier {
    /// Describes the lane's next command.
    pub peek: fn(&mut CommandBuffer, u32) -> (EntityId, StructuralChange<'static>),
    /// Applies the given number of the lane's commands.
    pub apply: fn(&mut CommandQueue, u32, usize, &mut EntityStorage, &mut Errors),
}

fn peek<C: Command>(
    buffer: &mut CommandBuffer,
    lane: u32,
) -> (EntityId, StructuralChange<'static>) {
    buffer.sealed::<C>(lane).last().expect("an operation has its values").describe()
}

fn apply_batch<C: Command>(
    CommandQueue { buffer, flags, .. }: &mut CommandQueue,
    lane: u32,
    count: usize,
    storage: &mut EntityStorage,
    errors: &mut Errors,
) {
    C::apply_last(buffer.sealed(lane), count, storage, flags, errors);
    flags.requeue_released(buffer);
}

/// With fewer, borrowing the columns costs more than it saves.
const SMALLEST_BATCH: usize = 8;

pub struct Spawn<B> {
    pub id: EntityId,
    pub layer: Option<i32>,
    pub bundle: B,
}

impl<B: Bundle> Command for Spawn<B> {
    fn describe(&self) -> (EntityId, StructuralChange<'static>) {
        (self.id, StructuralChange::Spawn)
    }

    #[inline]
    fn apply(self, storage: &mut EntityStorage, _: &mut Errors) {
        self.bundle.__spawn(storage, self.id, self.layer);
    }

    fn apply_last(
        spawns: &mut Vec<Self>,
        count: usize,
        storage: &mut EntityStorage,
        flags: &mut PendingFlags,
        errors: &mut Errors,
    ) {
        let start = spawns.len() - count;
        let layer = spawns[start].layer;
        let as_batch =
            count >= SMALLEST_BATCH && spawns[start..].iter().all(|spawn| spawn.layer == layer);
        let spawns = spawns.drain(start..).rev().inspect(|spawn| flags.mark_spawned(spawn.id));
        if as_batch {
            B::__spawn_all(spawns.map(|spawn| (spawn.id, spawn.bundle)), storage, layer);
        } else {
            spawns.for_each(|spawn| spawn.apply(storage, errors));
        }
    }
}

pub struct Add<T> {
    pub id: EntityId,
    pub component: T,
}

impl<T: Component> Command for Add<T> {
    #[inline]
    fn describe(&self) -> (EntityId, StructuralChange<'static>) {
        (self.id, StructuralChange::Add(T::__id()))
    }

    #[inline]
    fn apply(self, storage: &mut EntityStorage, _: &mut Errors) {
        storage.add(self.id, self.component);
    }
}

pub struct AddBoxed {
    pub id: EntityId,
    pub component: Box<dyn Component>,
}

impl Command for AddBoxed {
    fn describe(&self) -> (EntityId, StructuralChange<'static>) {
        (self.id, StructuralChange::Add(self.component.__value_id()))
    }

    fn apply(self, storage: &mut EntityStorage, _: &mut Errors) {
        storage.add_boxed(self.id, self.component);
    }
}

pub struct Remove {
    pub id: EntityId,
    pub component: ComponentId,
}

impl Command for Remove {
    #[inline]
    fn describe(&self) -> (EntityId, StructuralChange<'static>) {
        (self.id, StructuralChange::Remove(self.component))
    }

    #[inline]
    fn apply(self, storage: &mut EntityStorage, _: &mut Errors) {
        storage.discard(self.id, self.component);
    }
}

pub struct SetLayer {
    pub id: EntityId,
    pub layer: i32,
}

impl Command for SetLayer {
    fn describe(&self) -> (EntityId, StructuralChange<'static>) {
        (self.id, StructuralChange::SetLayer(self.layer))
    }

    fn apply(self, storage: &mut EntityStorage, _: &mut Errors) {
        storage.set_layer(self.id, self.layer);
    }
}

pub struct SetParent {
    pub id: EntityId,
    pub parent: Option<EntityId>,
}

impl Command for SetParent {
    fn describe(&self) -> (EntityId, StructuralChange<'static>) {
        (self.id, StructuralChange::Other)
    }

    fn waits_for(&self, flags: &PendingFlags) -> Option<EntityId> {
        [self.id].into_iter().chain(self.parent).find(|&id| flags.of(id).pending)
    }

    fn apply(self, storage: &mut EntityStorage, errors: &mut Errors) {
        match storage.set_parent(self.id, self.parent) {
            Ok(()) | Err(Error::DeadEntity { .. }) => {}
            Err(error) => errors.push(error),
        }
    }
}

pub struct SetName {
    pub id: EntityId,
    pub name: Box<str>,
}

impl Command for SetName {
    fn describe(&self) -> (EntityId, StructuralChange<'static>) {
        (self.id, StructuralChange::Other)
    }

    fn apply(self, storage: &mut EntityStorage, _: &mut Errors) {
        storage.set_name(self.id, Some(&self.name));
    }
}
