//! Where a subsystem registers its event handlers and hooks.

use std::any::Any;
use std::marker::PhantomData;

use anyhow::Result;

use super::Subsystem;
use super::hooks::{Hook, HookKind, Hooks};
use crate::bus::{Bus, Handle};
use crate::commands::{CommandBuffer, Tick};
use crate::entity::EntityId;
use crate::query::Entities;
use crate::schedule::Requirements;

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
    subsystem: PhantomData<S>,
}

impl<S: Subsystem> Init<S> {
    pub(crate) fn new() -> Self {
        Self { subscriptions: Vec::new(), hooks: Vec::new(), subsystem: PhantomData }
    }

    /// Calls `handler` for every event of type `E`. Handlers run in the order of their subsystems.
    #[doc(alias("subscribe", "observe", "add_observer", "EventReader", "connect"))]
    pub fn on<E: 'static>(
        &mut self,
        handler: impl FnMut(&mut S, &E, &mut Entities, &mut Tick) -> Result<()> + 'static,
    ) {
        let handle = Self::erase(handler);
        self.subscriptions
            .push(Box::new(|bus, buffer, owner| bus.add_handler(buffer, owner, handle)));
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
        let handle = Self::erase(move |owner, &id, entities, tick| hook(owner, id, entities, tick));
        self.hooks.push(Hook { owner: 0, kind, requirements, handle });
    }

    fn erase<E>(
        mut handler: impl FnMut(&mut S, &E, &mut Entities, &mut Tick) -> Result<()> + 'static,
    ) -> Handle<E> {
        Box::new(move |owner: &mut dyn Any, event, entities, tick| {
            let owner = owner.downcast_mut().expect("a handler gets its own subsystem");
            handler(owner, event, entities, tick)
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
