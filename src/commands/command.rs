//! The commands that make structural changes, and the code that applies them in batches.

use super::{CommandBuffer, CommandQueue, PendingFlags, Route};
use crate::component::{Component, ComponentId, Required};
use crate::entity::EntityId;
use crate::error::{Error, Errors};
use crate::world::{Bundle, EntityStorage};

/// The effect of a command on an entity, in as much detail as hooks need to match requirements.
#[derive(Clone, Copy)]
pub enum StructuralChange<'a> {
    Spawn,
    Despawn,
    /// Adds a component, and those that it requires.
    Add(ComponentId, &'static [Required]),
    Remove(ComponentId),
    /// Adds several components that the entity lacks, as one change.
    AddAll(&'a [ComponentId]),
    RemoveAll(&'a [ComponentId]),
    SetLayer(i32),
    Other,
}

impl StructuralChange<'_> {
    #[inline]
    pub fn add<T: Component>() -> Self {
        Self::Add(T::__id(), T::__requires())
    }

    pub fn add_boxed(value: &dyn Component) -> Self {
        Self::Add(value.__value_id(), value.__required())
    }

    /// Returns the change that would undo this one. Returns `None` for a despawn, and for a change
    /// that can't affect which requirements the entity matches.
    pub fn inverse(self, storage: &EntityStorage, id: EntityId) -> Option<Self> {
        let Some(location) = storage.structure.locate(id) else {
            return matches!(self, Self::Spawn).then_some(Self::Despawn);
        };
        match self {
            Self::Add(added, _) if !storage.stores.has(added, location) => {
                Some(Self::Remove(added))
            }
            Self::Remove(removed) if storage.stores.has(removed, location) => {
                Some(Self::Add(removed, &[]))
            }
            Self::AddAll(added) => Some(Self::RemoveAll(added)),
            Self::SetLayer(_) => {
                Some(Self::SetLayer(storage.structure.table(location.table).layer))
            }
            _ => None,
        }
    }
}

/// A queued change to one entity.
pub trait Command: Sized + 'static {
    fn describe(&self) -> (EntityId, StructuralChange<'static>);
    /// Applies the command. If the entity has been despawned, the command is skipped without an
    /// error.
    fn apply(self, storage: &mut EntityStorage, errors: &mut Errors);

    #[inline]
    fn route() -> Route {
        Route::Command(Applier { peek: peek::<Self>, apply: apply_batch::<Self> })
    }

    #[inline]
    fn push(self, buffer: &mut CommandBuffer) {
        buffer.push(self, Some(Self::route()));
    }

    /// Returns a pending entity that the command must wait for. A handler can refer to an entity
    /// whose spawn is later in the command queue.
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

/// For fewer spawns than this, borrowing the columns costs more than it saves.
const MIN_BATCH_LEN: usize = 8;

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
        let mut as_batch = count >= MIN_BATCH_LEN;
        for spawn in spawns[start..].iter().rev() {
            as_batch &= spawn.layer == layer;
            flags.mark_spawned(spawn.id);
        }
        let spawns = spawns.drain(start..).rev();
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
        (self.id, StructuralChange::add::<T>())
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
        (self.id, StructuralChange::add_boxed(&*self.component))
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
