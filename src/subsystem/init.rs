//! Where a subsystem registers its event handlers and hooks.

use std::any::{Any, TypeId};
use std::marker::PhantomData;

use anyhow::Result;

use super::Subsystem;
use super::hooks::{Hook, HookKind, Hooks};
use crate::bus::{AddressedHandler, Bus, EventTarget, Handle};
use crate::commands::{CommandBuffer, Tick};
use crate::entity::EntityId;
use crate::error::short_name_of;
use crate::query::Entities;
use crate::schedule::{HandlerInfo, Requirements};
use crate::world::RemovedHandlers;

type Subscribe = Box<dyn FnOnce(&mut Bus, &mut CommandBuffer, usize)>;

/// Registers a subsystem's event handlers and hooks, in [`Subsystem::init`].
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
    pub(crate) handlers: Vec<HandlerInfo>,
    /// The name for the next handler or hook.
    next_name: Option<String>,
    subsystem: PhantomData<S>,
}

impl<S: Subsystem> Init<S> {
    pub(crate) fn new() -> Self {
        let (subscriptions, hooks, handlers, next_name) = Default::default();
        Self { subscriptions, hooks, handlers, next_name, subsystem: PhantomData }
    }

    /// Names the next handler or hook, so that [`remove_handler`](crate::Engine::remove_handler) can
    /// remove it alone: `init.named("hint").on(..)`. Those that share a name are removed together.
    pub fn named(&mut self, name: &str) -> &mut Self {
        self.next_name = Some(name.to_owned());
        self
    }

    /// Calls `handler` for every event of type `E`. Handlers run in the order of their subsystems.
    #[doc(alias("subscribe", "observe", "add_observer", "EventReader", "connect"))]
    pub fn on<E: 'static>(
        &mut self,
        handler: impl FnMut(&mut S, &E, &mut Entities, &mut Tick) -> Result<()> + 'static,
    ) {
        let name = self.note_handler(short_name_of::<E>(), Some(TypeId::of::<E>()));
        let handle = Self::erase(name, handler);
        self.subscriptions
            .push(Box::new(|bus, buffer, owner| bus.add_handler(buffer, owner, handle)));
    }

    /// Calls `handler` with a slice of all the events of type `E` that were delivered since its last
    /// call, in the order of delivery. For many events, it is several times as fast as [`on`](Self::on).
    ///
    /// It runs once the command queue is empty, and before the next subsystem. So the other handlers
    /// have received these events, and an entity that one names may have been despawned. If the subsystem's
    /// run conditions don't hold at that moment, it misses the whole batch.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Component)] struct Score(u32);
    /// #[derive(Clone)]
    /// struct Collected(u32);
    /// struct Scoring;
    ///
    /// impl Subsystem for Scoring {
    ///     fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
    ///         init.on_batch(|_, coins: &[Collected], _, tick| {
    ///             tick.resource_mut::<Score>()?.0 += coins.iter().map(|coin| coin.0).sum::<u32>();
    ///             Ok(())
    ///         });
    ///         Ok(())
    ///     }
    /// }
    /// ```
    #[doc(alias = "MessageReader")]
    pub fn on_batch<E: Clone + 'static>(
        &mut self,
        handler: impl FnMut(&mut S, &[E], &mut Entities, &mut Tick) -> Result<()> + 'static,
    ) {
        let what = format!("{} in batches", short_name_of::<E>());
        let handle = Self::erase(self.note_handler(what, Some(TypeId::of::<E>())), handler);
        self.subscriptions
            .push(Box::new(|bus, buffer, owner| bus.add_batch_handler(buffer, owner, handle)));
    }

    /// Calls `handler` for every `E` that [`emit_to`](crate::Queue::emit_to) or
    /// [`emit_up`](crate::Queue::emit_up) brings to an entity that matches `requirements`, on a layer
    /// that the subsystem covers. [`Requirements::none`] matches every entity here.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Health(i32);
    /// struct Hit(i32);
    /// struct Damage;
    ///
    /// impl Subsystem for Damage {
    ///     fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
    ///         let mortal = Requirements::group::<Health>();
    ///         init.on_addressed(mortal, |_, &Hit(damage), target, entities, _| {
    ///             entities.get_mut::<Health>(target.id()).context("it has health")?.0 -= damage;
    ///             target.stop();
    ///             Ok(())
    ///         });
    ///         Ok(())
    ///     }
    /// }
    ///
    /// let mut engine = Engine::new();
    /// engine.add_subsystem(Damage)?;
    /// let (dragon, wing) = (engine.spawn(Health(50)), engine.spawn(()));
    /// engine.set_parent(wing, dragon)?;
    /// engine.emit_up(wing, Hit(5))?;
    /// assert_eq!(engine.get::<Health>(dragon), Some(&Health(45)));
    /// # anyhow::Ok(())
    /// ```
    #[doc(alias("observe", "EntityEvent"))]
    pub fn on_addressed<E: 'static>(
        &mut self,
        requirements: impl Into<Requirements>,
        mut handler: impl FnMut(&mut S, &E, &mut EventTarget, &mut Entities, &mut Tick) -> Result<()>
        + 'static,
    ) {
        let name = self.note_handler(
            format!("{} at an entity", short_name_of::<E>()),
            Some(TypeId::of::<E>()),
        );
        let handler = AddressedHandler {
            owner: 0,
            event: TypeId::of::<E>(),
            type_name: std::any::type_name::<E>(),
            requirements: requirements.into().or_everything(),
            handle: Box::new(move |owner, event, target, entities, tick| {
                if name.as_ref().is_some_and(|name| is_removed(name, tick)) {
                    return Ok(());
                }
                let owner = owner.downcast_mut().expect("a handler gets its own subsystem");
                let event = event.downcast_ref().expect("handlers are found by type");
                handler(owner, event, target, entities, tick)
            }),
        };
        self.subscriptions.push(Box::new(move |bus, _, owner| {
            bus.add_addressed(AddressedHandler { owner, ..handler });
        }));
    }

    /// Calls `hook` just after an entity starts to match any group of `requirements`, on a layer
    /// that the subsystem covers. A spawn runs the hook, but a load or a restore does not.
    #[doc(alias("on_add", "OnAdd", "Added"))]
    pub fn on_enter(
        &mut self,
        requirements: impl Into<Requirements>,
        hook: impl FnMut(&mut S, EntityId, &mut Entities, &mut Tick) -> Result<()> + 'static,
    ) {
        self.hook(HookKind::Enter, requirements.into(), hook);
    }

    /// Calls `hook` just before an entity stops matching `requirements`, while it still has all its
    /// components. A despawn runs the hook, but a load or a restore does not.
    #[doc(alias("on_remove", "OnRemove", "RemovedComponents"))]
    pub fn on_exit(
        &mut self,
        requirements: impl Into<Requirements>,
        hook: impl FnMut(&mut S, EntityId, &mut Entities, &mut Tick) -> Result<()> + 'static,
    ) {
        self.hook(HookKind::Exit, requirements.into(), hook);
    }

    pub(crate) fn on_bus(&mut self, setup: fn(&mut Bus, &mut CommandBuffer)) {
        self.subscriptions.push(Box::new(move |bus, buffer, _| setup(bus, buffer)));
    }

    fn hook(
        &mut self,
        kind: HookKind,
        requirements: Requirements,
        mut hook: impl FnMut(&mut S, EntityId, &mut Entities, &mut Tick) -> Result<()> + 'static,
    ) {
        let what = if kind == HookKind::Enter { "an enter hook" } else { "an exit hook" };
        let name = self.note_handler(what.to_owned(), None);
        let handle =
            Self::erase(name, move |owner, &id, entities, tick| hook(owner, id, entities, tick));
        self.hooks.push(Hook { owner: 0, kind, requirements, handle });
    }

    /// Lists a handler for the schedule, and returns its name, if it has one.
    fn note_handler(&mut self, what: String, event: Option<TypeId>) -> Option<String> {
        let name = self.next_name.take();
        self.handlers.push(HandlerInfo { event, what, name: name.clone() });
        name
    }

    fn erase<E: ?Sized + 'static>(
        name: Option<String>,
        mut handler: impl FnMut(&mut S, &E, &mut Entities, &mut Tick) -> Result<()> + 'static,
    ) -> Handle<E> {
        let mut handle: Handle<E> = Box::new(move |owner: &mut dyn Any, event, entities, tick| {
            let owner = owner.downcast_mut().expect("a handler gets its own subsystem");
            handler(owner, event, entities, tick)
        });
        let Some(name) = name else { return handle };
        Box::new(move |owner, event, entities, tick| {
            if is_removed(&name, tick) { Ok(()) } else { handle(owner, event, entities, tick) }
        })
    }

    pub(crate) fn subscribe(
        self,
        bus: &mut Bus,
        hooks: &mut Hooks,
        buffer: &mut CommandBuffer,
        owner: usize,
    ) {
        for subscribe in self.subscriptions {
            subscribe(bus, buffer, owner);
        }
        for hook in self.hooks {
            hooks.add(Hook { owner, ..hook });
        }
    }
}

fn is_removed(name: &str, tick: &Tick) -> bool {
    tick.resources.get::<RemovedHandlers>().is_some_and(|removed| removed.0.contains(name))
}
