//! What a subsystem or handler receives besides entities: time, resources and the command queue.

use std::any::Any;
use std::ops::{Deref, DerefMut};

use super::{CommandQueue, Queue};
use crate::component::Component;
use crate::entity::EntityId;
use crate::error::Error;
use crate::query::Entities;
use crate::world::{Bundle, EntityStorage, ResourceQuery, Resources, World};

/// How the engine is running the current tick.
#[derive(Clone, Copy, Default)]
pub struct TickState {
    /// The seconds that the tick covers, or 0 outside a tick.
    pub dt: f32,
    /// Whether the player has already seen this tick.
    pub rerun: bool,
    /// Whether each tick is run twice, to check determinism.
    pub checking: bool,
}

/// A subsystem's access to the time, the resources and the command queue. It dereferences to the
/// [`Queue`], whose methods have the same names as those of [`Engine`](crate::Engine).
///
/// Changes to resources take effect immediately. Events and structural changes take effect in the
/// order written, once the subsystem's `end` has run or all handlers have received the current
/// event.
///
/// ```
/// # use venus_ecs::prelude::*;
/// # #[derive(Clone, Component)] struct Ammo(u32);
/// # #[derive(Clone, Component)] struct Bullet { born: u64 }
/// # struct Fired(EntityId);
/// fn fire(tick: &mut Tick) -> Result<()> {
///     tick.resource_mut::<Ammo>()?.0 -= 1;
///     let bullet = tick.spawn(Bullet { born: tick.ticks() });
///     assert!(tick.is_pending(bullet));
///     tick.emit(Fired(bullet));
///     Ok(())
/// }
/// ```
#[doc(alias("Commands", "Time", "context"))]
pub struct Tick<'w> {
    pub(crate) resources: &'w mut Resources,
    pub(crate) queue: Queue<'w>,
}

impl<'w> Tick<'w> {
    #[inline]
    pub(crate) fn new(
        world: &'w mut World,
        commands: &'w mut CommandQueue,
        state: TickState,
    ) -> (Entities<'w>, Self) {
        let World { storage, resources, catalog, ticks, .. } = world;
        let EntityStorage { structure, stores, allocator, pools, .. } = storage.for_writing();
        let queue = Queue {
            commands,
            allocator,
            pools,
            structure,
            catalog,
            state,
            number: *ticks,
            owner: usize::MAX,
        };
        (Entities { structure, stores, catalog }, Self { resources, queue })
    }

    /// Returns the resource `T`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::MissingResource`] if the world has no `T`.
    #[doc(alias("Res", "singleton"))]
    #[inline]
    pub fn resource<T: Component>(&self) -> Result<&T, Error> {
        self.resources.resource()
    }

    /// Returns the resource `T` mutably. To hold it while you call `dt` or `emit`, use
    /// [`split`](Self::split).
    ///
    /// # Errors
    ///
    /// Returns [`Error::MissingResource`] if the world has no `T`.
    #[doc(alias = "ResMut")]
    #[inline]
    pub fn resource_mut<T: Component>(&mut self) -> Result<&mut T, Error> {
        self.resources.resource_mut()
    }

    /// Returns several resources at once, such as `(&mut Score, &Bonus)`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::MissingResource`] if one of the resources is missing.
    ///
    /// # Panics
    ///
    /// Panics if `Q` names a resource twice, and at least once mutably.
    pub fn resources_mut<Q: ResourceQuery>(&mut self) -> Result<Q::Item<'_>, Error> {
        self.resources.query::<Q>()
    }

    /// Sets the resource `T` immediately, and returns the previous value.
    pub fn insert_resource<T: Component>(&mut self, value: T) -> Option<T> {
        self.resources.insert(value)
    }

    /// Removes the resource `T` immediately, and returns it.
    pub fn remove_resource<T: Component>(&mut self) -> Option<T> {
        self.resources.remove()
    }

    /// Returns one or more resources together with the command queue, so that both can be used at
    /// once.
    ///
    /// # Errors
    ///
    /// Returns [`Error::MissingResource`] if one of the resources is missing.
    ///
    /// # Panics
    ///
    /// Panics if `Q` names a resource twice, and at least once mutably.
    ///
    /// # Examples
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Component)] struct Score(u32);
    /// # #[derive(Clone, Component)] struct Bonus(u32);
    /// # struct Scored;
    /// fn reward(tick: &mut Tick) -> Result<()> {
    ///     let ((score, bonus), queue) = tick.split::<(&mut Score, &Bonus)>()?;
    ///     queue.emit(Scored);
    ///     score.0 += bonus.0;
    ///     Ok(())
    /// }
    /// ```
    #[inline]
    pub fn split<Q: ResourceQuery>(&mut self) -> Result<(Q::Item<'_>, &mut Queue<'w>), Error> {
        Ok((self.resources.query::<Q>()?, &mut self.queue))
    }
}

/// Repeats methods of `Queue` on `Tick`. If they were reached through `DerefMut`, their arguments
/// couldn't borrow the tick, as in `tick.spawn(Born(tick.ticks()))`.
macro_rules! forward_to_queue {
    ($($method:ident $(<$T:ident: $Bound:ident $(+ $More:ident)?>)? ($($name:ident: $Type:ty),*) $(-> $Output:ty)?;)*) => {
        impl $crate::Tick<'_> {$(
            #[doc = concat!("The same as [`Queue::", stringify!($method), "`].")]
            #[inline]
            pub fn $method $(<$T: $Bound $(+ $More)?>)? (&mut self, $($name: $Type),*) $(-> $Output)? {
                self.queue.$method $(::<$T>)? ($($name),*)
            }
        )*}
    };
}
pub(crate) use forward_to_queue;

forward_to_queue! {
    emit<E: Any>(event: E);
    emit_batch<E: Any>(events: impl IntoIterator<Item = E>);
    spawn(bundle: impl Bundle) -> EntityId;
    spawn_on(layer: i32, bundle: impl Bundle) -> EntityId;
    spawn_batch<B: Bundle>(bundles: impl IntoIterator<Item = B>) -> Vec<EntityId>;
    spawn_batch_on<B: Bundle>(layer: i32, bundles: impl IntoIterator<Item = B>) -> Vec<EntityId>;
    despawn(id: EntityId) -> bool;
    despawn_with<E: Any>(id: EntityId, event: E) -> bool;
    add(id: EntityId, component: impl Component);
    add_boxed(id: EntityId, component: Box<dyn Component>);
    remove<T: Component>(id: EntityId);
    set_layer(id: EntityId, layer: i32);
    set_name(id: EntityId, name: &str);
    set_parent(id: EntityId, parent: impl Into<Option<EntityId>>);
}

impl<'w> Deref for Tick<'w> {
    type Target = Queue<'w>;

    #[inline]
    fn deref(&self) -> &Queue<'w> {
        &self.queue
    }
}

impl DerefMut for Tick<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.queue
    }
}
