//! Starting and cancelling timers, and sending their events when they are due.

use std::any::TypeId;

use super::Engine;
use crate::bus::{Address, Addressed};
use crate::commands::{Origin, Tick};
use crate::component::{Component, Saving};
use crate::entity::EntityId;
use crate::error::{Error, short_name_of};
use crate::json::RawJson;
use crate::serialize::write_value;
use crate::world::{
    ClockKey, DEFAULT_MAX_DEPTH, EventTypes, Resources, State, StateKey, States, Timer, TimerId,
    Timers,
};

/// Options for [`Tick::emit_after_with`].
///
/// ```
/// # use venus_ecs::{TimerOptions, prelude::*};
/// # #[derive(serde::Serialize, serde::Deserialize)] struct Burn;
/// fn ignite(victim: EntityId, tick: &mut Tick) -> Result<()> {
///     tick.emit_after_with(0.5, Burn, TimerOptions::new().repeat().owned_by(victim))?;
///     Ok(())
/// }
/// ```
#[derive(Default)]
#[must_use]
pub struct TimerOptions {
    repeats: bool,
    owner: Option<EntityId>,
    ignores_pauses: bool,
    state: Option<Result<StateKey, Error>>,
}

impl TimerOptions {
    /// Returns the default options: the timer fires once, and stands still while the subsystem that
    /// started it is paused, or all that handle its event are.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the timer repeat until it is cancelled. It keeps to its period on average, so it fires
    /// several times in a tick that is longer than that.
    pub fn repeat(mut self) -> Self {
        self.repeats = true;
        self
    }

    /// Makes the timer belong to an entity. Its event is [addressed](crate::Queue::emit_to) to that
    /// entity, and a despawn cancels it.
    pub fn owned_by(mut self, owner: EntityId) -> Self {
        self.owner = Some(owner);
        self
    }

    /// Makes the timer belong to a state. It stands still unless that state is on top, and is
    /// cancelled when the state ends.
    pub fn in_state<S: State>(mut self, state: S) -> Self {
        self.state = Some(state_key(&state));
        self
    }

    /// Keeps the timer running while the subsystem that started it, or those that handle its event,
    /// are paused.
    pub fn while_paused(mut self) -> Self {
        self.ignores_pauses = true;
        self
    }
}

impl Tick<'_> {
    /// Starts a timer that emits `event` once `seconds` have passed, at the start of a later tick.
    /// Timers are saved, so `E` must be [registered](Engine::register_event).
    ///
    /// The timer stands still while this subsystem is disabled, out of its states, or has a run
    /// condition that is false. It also does while all the subsystems that handle `E` are so paused.
    ///
    /// ```
    /// # use serde::{Deserialize, Serialize};
    /// # use venus_ecs::{on_event, prelude::*};
    /// # let mut engine = Engine::new();
    /// struct Lit;
    /// #[derive(Clone, Serialize, Deserialize)]
    /// struct Bang;
    ///
    /// engine.register_event::<Bang>("bang")?;
    /// engine.add_subsystem(on_event("fuse", |Lit, _, tick| {
    ///     tick.emit_after(2.0, Bang)?;
    ///     Ok(())
    /// }))?;
    /// let bangs = engine.subscribe::<Bang>();
    /// engine.emit(Lit)?;
    /// engine.step(1.0)?;
    /// assert!(bangs.is_empty());
    /// engine.step(1.0)?;
    /// assert_eq!(bangs.len(), 1);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::BadTime`] if `seconds` is negative or not finite, and [`Error::Timer`] if `E`
    /// is not registered or this event would not survive a save.
    #[doc(alias("set_timeout", "create_timer", "delay"))]
    pub fn emit_after<E: 'static>(&mut self, seconds: f32, event: E) -> Result<TimerId, Error> {
        self.emit_after_with(seconds, event, TimerOptions::new())
    }

    /// Like [`emit_after`](Self::emit_after), with options that make the timer repeat, or belong to an
    /// entity or a state.
    ///
    /// # Errors
    ///
    /// Fails wherever `emit_after` does, and if a timer of 0 seconds would repeat.
    #[doc(alias = "set_interval")]
    pub fn emit_after_with<E: 'static>(
        &mut self,
        seconds: f32,
        event: E,
        options: TimerOptions,
    ) -> Result<TimerId, Error> {
        Error::check_time("a timer's delay", seconds)?;
        if options.repeats && seconds == 0.0 {
            let what = "a repeating timer's period";
            return Err(Error::BadTime { what, value: seconds, wanted: "more than 0" });
        }
        let fail = |reason| Error::Timer { event: short_name_of::<E>(), reason };
        let catalog = self.queue.catalog;
        let event_type = catalog.events.get(TypeId::of::<E>());
        let event_type =
            event_type.ok_or_else(|| fail(EventTypes::how_to_register(&short_name_of::<E>())))?;
        // A save holds the event this many levels down, and must keep to the limit too.
        let max_depth = catalog.settings.max_depth.saturating_sub(8);
        let json = (event_type.write)(&event_type.name, &event, max_depth);
        let json = RawJson(json.map_err(|error| fail(error.to_string()))?.into());
        let timer =
            Timer::new(seconds, options.repeats, options.owner, event_type.name.clone(), json);

        let subsystem = catalog.subsystem_names.get(self.queue.owner);
        let subsystem = subsystem.filter(|_| !options.ignores_pauses).cloned();
        let handlers_of = (!options.ignores_pauses).then(|| event_type.name.clone());
        let key = ClockKey { subsystem, state: options.state.transpose()?, handlers_of };
        let timers = self.resources.get_or_insert(|| Timers::NONE);
        Ok(timers.start(key, timer, |id| self.queue.existing(id).is_some()))
    }

    /// Cancels a timer immediately. Returns false if it has already fired or been cancelled.
    #[doc(alias = "clear_timeout")]
    pub fn cancel_timer(&mut self, id: TimerId) -> bool {
        let was_waiting = self.time_left(id).is_some();
        if was_waiting {
            self.resources.get_or_insert(|| Timers::NONE).cancel(id);
        }
        was_waiting
    }

    /// Returns the seconds until a timer next fires, or `None` if it has fired or been cancelled.
    pub fn time_left(&self, id: TimerId) -> Option<f32> {
        time_left(self.resources, id, |owner| self.queue.existing(owner).is_some())
    }
}

pub fn state_key<S: State>(state: &S) -> Result<StateKey, Error> {
    match States::<S>::__describe().saving {
        Saving::Saved(name) => write_value(name, state, DEFAULT_MAX_DEPTH)
            .map(|json| StateKey(name.to_owned(), RawJson(json.into()))),
        _ => Err(Error::MissingStates {
            type_name: short_name_of::<S>(),
            needed_by: "the timer".to_owned(),
        }),
    }
}

fn time_left(resources: &Resources, id: TimerId, exists: impl Fn(EntityId) -> bool) -> Option<f32> {
    let (timer, seconds) = resources.get::<Timers>()?.get(id)?;
    timer.owner.is_none_or(exists).then_some(seconds)
}

/// # Timers
impl Engine {
    /// Like [`Tick::emit_after`], for a timer that belongs to no subsystem.
    ///
    /// # Errors
    ///
    /// Fails wherever that does.
    pub fn emit_after<E: 'static>(&mut self, seconds: f32, event: E) -> Result<TimerId, Error> {
        self.emit_after_with(seconds, event, TimerOptions::new())
    }

    /// Like [`Tick::emit_after_with`], for a timer that belongs to no subsystem.
    ///
    /// # Errors
    ///
    /// Fails wherever that does.
    pub fn emit_after_with<E: 'static>(
        &mut self,
        seconds: f32,
        event: E,
        options: TimerOptions,
    ) -> Result<TimerId, Error> {
        self.delivery().0.tick.emit_after_with(seconds, event, options)
    }

    /// The same as [`Tick::cancel_timer`].
    pub fn cancel_timer(&mut self, id: TimerId) -> bool {
        self.delivery().0.tick.cancel_timer(id)
    }

    /// The same as [`Tick::time_left`].
    pub fn time_left(&self, id: TimerId) -> Option<f32> {
        time_left(&self.world.resources, id, |owner| self.contains(owner))
    }

    /// Advances the clocks that aren't paused. If there are any timers, it returns the id that the
    /// next one will get: those that start in this tick wait for a later one.
    #[inline(always)]
    pub(super) fn advance_timers(&mut self, dt: f32) -> Option<TimerId> {
        let timers = self.world.resources.get::<Timers>().filter(|all| !all.clocks.is_empty())?;
        let next_id = timers.next_id;
        self.advance_clocks(timers.clocks.len(), dt);
        Some(next_id)
    }

    pub(super) fn timers_mut(&mut self) -> &mut Timers {
        self.world.resources.get_or_insert(|| Timers::NONE)
    }

    // Out of line, so that a game without timers pays only for the check above.
    #[inline(never)]
    fn advance_clocks(&mut self, count: usize, dt: f32) {
        for position in 0..count {
            let timers = self.world.resources.get::<Timers>();
            let is_running = timers.is_some_and(|all| self.runs(&all.clocks[position].runs_with));
            self.timers_mut().clocks[position].advance(is_running.then_some(dt));
        }
    }

    /// A clock whose subsystem is gone keeps running, so that its events aren't lost.
    fn runs(&self, key: &ClockKey) -> bool {
        let position = key.subsystem.as_ref().and_then(|name| self.subsystems.position(name));
        position.is_none_or(|at| self.subsystems.entries[at].is_active(&self.world.resources))
            && key.state.as_ref().is_none_or(|state| self.is_on_top(state))
            && !key.handlers_of.as_ref().is_some_and(|event| self.are_handlers_paused(event))
    }

    /// Returns false for an event that has no handlers.
    fn are_handlers_paused(&self, event: &str) -> bool {
        let Some(event) = self.catalog().events.named(event) else { return false };
        let entries = self.subsystems.entries.iter();
        let mut handling = entries
            .filter(|entry| entry.handlers.iter().any(|handler| handler.event == Some(event.id)))
            .peekable();
        handling.peek().is_some() && !handling.any(|entry| entry.is_active(&self.world.resources))
    }

    /// Sends the events of the timers before `limit` that are due.
    pub(super) fn fire_timers(&mut self, limit: TimerId) {
        // A repeating timer is counted while it keeps coming back, so that it can't hang the tick.
        let mut repeats = hashbrown::HashMap::<TimerId, usize>::new();
        while let Some(timer) = self.timers_mut().take_due(limit) {
            let is_due_again = self.time_left(timer.id) == Some(0.0);
            let count = if is_due_again { repeats.entry(timer.id).or_default() } else { &mut 0 };
            *count += 1;
            let result = if *count > self.event_limit {
                Err("it is due too often for one tick: give it a longer period".to_owned())
            } else if timer.owner.is_some_and(|owner| !self.contains(owner)) {
                self.timers_mut().cancel(timer.id);
                continue;
            } else {
                self.fire(&timer).map_err(|error| error.to_string())
            };
            if let Err(reason) = result {
                self.timers_mut().cancel(timer.id);
                self.errors
                    .push_non_halting(Error::Timer { event: timer.event.to_string(), reason });
            }
        }
        self.flush();
    }

    fn fire(&mut self, timer: &Timer) -> Result<(), Error> {
        let catalog = &self.world.catalog;
        let event =
            catalog.events.read(&timer.event, &timer.value.0, catalog.settings.max_depth)?;
        match timer.owner {
            Some(target) => self.deliver_borrowed(
                &Addressed { address: Address { target, rises: false }, event },
                Origin::TIMER,
            ),
            None => self.deliver_borrowed(&*event, Origin::TIMER),
        }
        Ok(())
    }
}
