//! Events that are addressed to an entity, and may rise through its parents.

use std::any::{Any, TypeId};

use serde::{Deserialize, Serialize};

use super::{Bus, Delivery};
use crate::commands::Tick;
use crate::entity::EntityId;
use crate::error::short_type_name;
use crate::query::Entities;
use crate::schedule::{Requirements, timed};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Address {
    pub target: EntityId,
    pub rises: bool,
}

pub struct Addressed<E> {
    pub address: Address,
    pub event: E,
}

/// The entity that an addressed event has reached. See [`Init::on_addressed`](crate::Init::on_addressed).
#[derive(Debug)]
pub struct EventTarget {
    id: EntityId,
    origin: EntityId,
    rises: bool,
}

impl EventTarget {
    /// Returns the entity that the event has reached.
    pub fn id(&self) -> EntityId {
        self.id
    }

    /// Returns the entity that the event was sent to. It differs from [`id`](Self::id) once the
    /// event has risen to a parent.
    pub fn origin(&self) -> EntityId {
        self.origin
    }

    /// Keeps the event from rising further. This entity's other handlers still receive it.
    #[doc(alias("stop_propagation", "propagate"))]
    pub fn stop(&mut self) {
        self.rises = false;
    }
}

/// It receives its subsystem, and then the event.
type Handle = Box<
    dyn FnMut(
        &mut dyn Any,
        &dyn Any,
        &mut EventTarget,
        &mut Entities,
        &mut Tick,
    ) -> anyhow::Result<()>,
>;

pub struct AddressedHandler {
    /// The subsystem's position in the schedule.
    pub owner: usize,
    pub event: TypeId,
    pub type_name: &'static str,
    pub requirements: Requirements,
    pub handle: Handle,
}

impl Bus {
    pub fn add_addressed(&mut self, handler: AddressedHandler) {
        let position = self.addressed.partition_point(|other| other.owner <= handler.owner);
        self.addressed.insert(position, handler);
    }

    pub fn addressed_name(&self, event: &dyn Any) -> Option<&'static str> {
        let handler = self.addressed.iter().find(|handler| handler.event == event.type_id());
        handler.map(|handler| handler.type_name)
    }

    /// Calls the handlers whose requirements the target meets, and then those of each ancestor.
    pub fn deliver_addressed(&mut self, address: Address, event: &dyn Any, delivery: Delivery) {
        let Delivery { subsystems, mut entities, mut tick, errors } = delivery;
        let Address { target: origin, rises } = address;
        let mut target = EventTarget { id: origin, origin, rises };
        while let Some(location) = entities.structure.locate(target.id) {
            let layer = entities.structure.table(location.table).layer;
            for handler in
                self.addressed.iter_mut().filter(|handler| handler.event == event.type_id())
            {
                let subsystem = &mut subsystems[handler.owner];
                if !(subsystem.plan.covers(layer)
                    && handler.requirements.matches(|id| entities.stores.has(id, location))
                    && subsystem.is_active(tick.resources))
                {
                    continue;
                }
                subsystem.has_handled = true;
                tick.queue.owner = handler.owner;
                tick.commands.buffer.log_handler(handler.owner);
                let state = &mut *subsystem.state;
                let call = || (handler.handle)(state, event, &mut target, &mut entities, &mut tick);
                if let Err(cause) = timed(&mut subsystem.timing, |time| &mut time.handlers, call) {
                    let cause = cause.context(format!("at {}", target.id));
                    errors.push(subsystem.error(
                        None,
                        Some(short_type_name(handler.type_name)),
                        cause,
                    ));
                }
            }
            match entities.parent(target.id) {
                Some(parent) if target.rises => target.id = parent,
                _ => break,
            }
        }
    }
}
