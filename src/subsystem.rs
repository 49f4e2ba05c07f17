//! Game logic: the `Subsystem` trait, its set-up, and the closure form.

use std::any::Any;
use std::marker::PhantomData;

use anyhow::Result;

pub use crate::member::Requirements;

use crate::access::{Entities, Group};
use crate::bus::{Bus, Handle};
use crate::entity::EntityId;
use crate::hooks::{Hook, Hooks, Moment};
use crate::member::Steps;
use crate::names::short_name_of;
use crate::query::Query;
use crate::storage::Resources;
use crate::tick::{Tick, Work};

/// A piece of game logic. Every method is optional.
///
/// In each tick it gets `begin`; then, for each layer in ascending order, one `step` for each
/// requirement group that matches anything there; then `end`. What it queued then takes effect.
///
/// Its own fields aren't saved: state that must outlive a load belongs in a resource.
///
/// ```
/// # use venus_ecs::prelude::*;
/// #[derive(Clone, Component)]
/// struct Fuse(f32);
/// struct Bang(EntityId);
///
/// struct Bombs;
///
/// impl Subsystem for Bombs {
///     fn requirements(&self) -> Requirements {
///         Requirements::group::<Fuse>()
///     }
///
///     fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
///         for (id, fuse) in group.query_mut::<(EntityId, &mut Fuse)>() {
///             fuse.0 -= tick.dt();
///             if fuse.0 <= 0.0 {
///                 tick.despawn_with(id, Bang(id));
///             }
///         }
///         Ok(())
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a subsystem",
    note = "implement `Subsystem` for it; wrap a closure in `each`; add a `Drawer` with `add_drawer`"
)]
#[allow(unused_variables)]
pub trait Subsystem: Sized + 'static {
    /// Unique within an engine. By default, the type's name without its path.
    fn name(&self) -> String {
        short_name_of::<Self>()
    }

    /// Which entities it steps over. Asked once, when it is added.
    fn requirements(&self) -> Requirements {
        Requirements::none()
    }

    /// Runs once, when it is added, to register handlers and hooks. After an error it isn't added.
    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        Ok(())
    }

    /// Runs once a tick, before any `step`.
    fn begin(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        Ok(())
    }

    /// Runs for one group on one layer; without requirements, once a tick with no entities.
    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        Ok(())
    }

    /// Runs once a tick, after every `step`, unless one of those failed.
    fn end(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        Ok(())
    }

    /// Runs after a load, a restore or an undo, even while it is switched off, to rebuild its caches.
    /// Its error comes from the next `step`.
    fn reload(&mut self, entities: &Entities, resources: &Resources) -> Result<()> {
        Ok(())
    }
}

impl<S: Subsystem> Steps for S {
    fn begin(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        Subsystem::begin(self, entities, tick)
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        Subsystem::step(self, group, tick)
    }

    fn end(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        Subsystem::end(self, entities, tick)
    }

    fn reload(&mut self, entities: &Entities, resources: &Resources) -> Result<()> {
        Subsystem::reload(self, entities, resources)
    }
}

type Subscribe = Box<dyn FnOnce(&mut Bus, &mut Work, usize)>;

/// Where a subsystem registers its handlers and hooks.
///
/// ```
/// # use venus_ecs::prelude::*;
/// # #[derive(Clone, Component)] struct Enemy;
/// struct Alarm(EntityId);
/// struct Guards;
///
/// impl Subsystem for Guards {
///     fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
///         init.on_enter(Requirements::group::<Enemy>(), |_guards, id, _entities, tick| {
///             tick.emit(Alarm(id));
///             Ok(())
///         });
///         init.on(|_guards, &Alarm(id), _entities, tick| {
///             tick.despawn(id);
///             Ok(())
///         });
///         Ok(())
///     }
/// }
/// ```
pub struct Init<S> {
    subscriptions: Vec<Subscribe>,
    hooks: Vec<Hook>,
    subsystem: PhantomData<S>,
}

impl<S: Subsystem> Init<S> {
    pub(crate) fn new() -> Self {
        Self { subscriptions: Vec::new(), hooks: Vec::new(), subsystem: PhantomData }
    }

    /// Calls `handler` for every event of type `E`. Handlers run in the order of their subsystems.
    pub fn on<E: 'static>(
        &mut self,
        handler: impl FnMut(&mut S, &E, &mut Entities, &mut Tick) -> Result<()> + 'static,
    ) {
        let handle = Self::erase(handler);
        self.subscriptions.push(Box::new(|bus, work, owner| bus.add_handler(work, owner, handle)));
    }

    /// Calls `hook` just after an entity has come to match `requirements` (any of its groups), on a
    /// layer that the subsystem covers. Spawning counts; a load or a restore doesn't.
    pub fn on_enter(
        &mut self,
        requirements: impl Into<Requirements>,
        hook: impl FnMut(&mut S, EntityId, &mut Entities, &mut Tick) -> Result<()> + 'static,
    ) {
        self.hook(Moment::Enter, requirements.into(), hook);
    }

    /// Calls `hook` just before an entity stops matching `requirements`, while it still has all its
    /// components. Despawning counts; a load or a restore doesn't.
    pub fn on_exit(
        &mut self,
        requirements: impl Into<Requirements>,
        hook: impl FnMut(&mut S, EntityId, &mut Entities, &mut Tick) -> Result<()> + 'static,
    ) {
        self.hook(Moment::Exit, requirements.into(), hook);
    }

    pub(crate) fn on_bus(&mut self, set_up: fn(&mut Bus, &mut Work)) {
        self.subscriptions.push(Box::new(move |bus, work, _| set_up(bus, work)));
    }

    fn hook(
        &mut self,
        moment: Moment,
        requirements: Requirements,
        mut hook: impl FnMut(&mut S, EntityId, &mut Entities, &mut Tick) -> Result<()> + 'static,
    ) {
        let handle = Self::erase(move |owner, &id, entities, tick| hook(owner, id, entities, tick));
        self.hooks.push(Hook { owner: 0, moment, requirements, handle });
    }

    fn erase<E>(
        mut handler: impl FnMut(&mut S, &E, &mut Entities, &mut Tick) -> Result<()> + 'static,
    ) -> Handle<E> {
        Box::new(move |owner: &mut dyn Any, event, entities, tick| {
            let owner = owner.downcast_mut().expect("a handler gets its own subsystem");
            handler(owner, event, entities, tick)
        })
    }

    pub(crate) fn subscribe(self, bus: &mut Bus, hooks: &mut Hooks, work: &mut Work, owner: usize) {
        self.subscriptions.into_iter().for_each(|subscribe| subscribe(bus, work, owner));
        self.hooks.into_iter().for_each(|hook| hooks.add(Hook { owner, ..hook }));
    }
}

/// A subsystem that calls `step` for each entity that matches `Q`.
///
/// ```
/// # use venus_ecs::prelude::*;
/// # #[derive(Clone, Component)] struct Height(f32);
/// # #[derive(Clone, Component)] struct Anchored;
/// # let mut engine = Engine::new();
/// engine.add_subsystem(each::<(&mut Height, Without<Anchored>)>("sink", |(height, _), tick| {
///     height.0 -= tick.dt();
///     Ok(())
/// }))?;
/// # anyhow::Ok(())
/// ```
pub fn each<Q: Query + 'static>(
    name: &str,
    step: impl FnMut(Q::Item<'_>, &mut Tick) -> Result<()> + 'static,
) -> impl Subsystem {
    Each { name: name.to_owned(), step, query: PhantomData::<Q> }
}

struct Each<Q, F> {
    name: String,
    step: F,
    query: PhantomData<Q>,
}

impl<Q, F> Subsystem for Each<Q, F>
where
    Q: Query + 'static,
    F: FnMut(Q::Item<'_>, &mut Tick) -> Result<()> + 'static,
{
    fn name(&self) -> String {
        self.name.clone()
    }

    fn requirements(&self) -> Requirements {
        Requirements::of_query::<Q>()
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        // `fold`, unlike `try_for_each`, walks a table at a time.
        let mut outcome = Ok(());
        group.query_mut::<Q>().for_each(|item| {
            if outcome.is_ok() {
                outcome = (self.step)(item, tick);
            }
        });
        outcome
    }
}
