//! Lists the events of each tick, with their senders and handlers.

use std::any::Any;
use std::fmt::Debug;
use std::mem;

use super::Engine;
use crate::commands::Origin;
use crate::entity::EntityId;
use crate::error::short_type_name;

/// One event from [`Engine::take_event_log`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LoggedEvent {
    /// What [`Engine::ticks`] is after the event's tick. An event between two ticks belongs to the later.
    pub tick: u64,
    /// The name of the event's type.
    pub name: String,
    /// The event as `Debug` prints it, if its type was given to [`Engine::log_contents_of`].
    pub contents: Option<String>,
    /// The name of the subsystem that sent it, or `"a timer"`, or `"outside"` for the game loop, a
    /// channel and `after_tick` work.
    pub sender: String,
    /// The entity that it was addressed to.
    pub target: Option<EntityId>,
    /// The subsystems whose handlers ran, in that order.
    pub handlers: Vec<String>,
}

/// # The event log
impl Engine {
    /// Turns the event log on or off. It holds up to 100,000 events until they are taken, and none from a
    /// [`rerun`](Self::rerun).
    ///
    /// ```
    /// # use venus_ecs::{each_tick, on_event, prelude::*};
    /// # let mut engine = Engine::new();
    /// struct Ring;
    ///
    /// engine.add_subsystem(each_tick("bell", |_, tick| {
    ///     tick.emit(Ring);
    ///     Ok(())
    /// }))?;
    /// engine.add_subsystem(on_event("dog", |_: &Ring, _, _| Ok(())))?;
    /// engine.set_event_log(true);
    /// engine.step(0.1)?;
    /// let ring = engine.take_event_log().remove(0);
    /// assert_eq!([ring.sender, ring.name, ring.handlers.concat()], ["bell", "Ring", "dog"]);
    /// # anyhow::Ok(())
    /// ```
    #[doc(alias = "trace")]
    pub fn set_event_log(&mut self, on: bool) {
        let log = &mut self.commands.buffer.log;
        *log = on.then(|| log.take().unwrap_or_default());
    }

    /// Turns the event log on, and makes it keep the contents of each event of this type.
    pub fn log_contents_of<E: Debug + 'static>(&mut self) {
        let log = self.commands.buffer.log.get_or_insert_default();
        log.formatters.push(|event| Some(format!("{:?}", event.downcast_ref::<E>()?)));
    }

    /// Returns the events since the last call, in the order of their delivery. An event that nothing
    /// receives stands where it was sent.
    pub fn take_event_log(&mut self) -> Vec<LoggedEvent> {
        let Some(log) = &mut self.commands.buffer.log else { return Vec::new() };
        let names = &self.world.catalog.subsystem_names;
        let name = |position: usize| names.get(position).cloned().unwrap_or_default();
        let events = mem::take(&mut log.entries).into_iter().map(|entry| LoggedEvent {
            tick: entry.tick,
            name: short_type_name(entry.type_name),
            contents: entry.contents,
            sender: match entry.sender {
                Origin::OUTSIDE => "outside".to_owned(),
                Origin::TIMER => "a timer".to_owned(),
                Origin(position) => name(position.into()),
            },
            target: entry.target,
            handlers: entry.handlers.into_iter().map(name).collect(),
        });
        events.collect()
    }

    /// Notes an event's target. If its type has a topic, that has logged the event already.
    #[cold]
    pub(super) fn log_addressed(
        &mut self,
        target: EntityId,
        event: &dyn Any,
        type_name: Option<&'static str>,
        has_topic: bool,
    ) {
        let Some(log) = &mut self.commands.buffer.log else { return };
        if !has_topic {
            let type_name = type_name.or_else(|| self.bus.addressed_name(event));
            log.begin(type_name.unwrap_or("an addressed event"), event);
        }
        if let Some(entry) = log.current() {
            entry.target = Some(target);
        }
    }
}
