//! Applies changes through the command queue.
//!
//! Each change is delivered like an event, so whatever it queues takes effect before the next
//! change. It is not delivered to a subsystem, so no run condition can drop the remaining changes.

use std::rc::Rc;
use std::sync::Arc;

use super::{ChangeTarget, Changes, SavedEntityChange, SavedWorldChange};
use crate::bus::{AnyTopic, Bus, Delivery};
use crate::commands::CommandBuffer;
use crate::entity::EntityId;
use crate::error::Error;

enum Change {
    Entity(EntityId, Arc<dyn SavedEntityChange>),
    World(Arc<dyn SavedWorldChange>),
}

struct QueuedChange {
    change: Change,
    /// The set of rules that returned it.
    rules: Option<Rc<str>>,
}

struct ChangeTopic;

pub fn add_topic(bus: &mut Bus, buffer: &mut CommandBuffer) {
    bus.ensure_topic::<QueuedChange>(buffer, || Box::new(ChangeTopic));
}

/// Queues the changes in the order in which they apply. `add_topic` must have been called.
pub fn queue_changes(changes: &Changes, rules: Option<&str>, buffer: &mut CommandBuffer) {
    let rules = rules.map(Rc::from);
    let entities = changes.by_entity().into_iter().map(|(id, change)| Change::Entity(id, change));
    for change in entities.chain(changes.world.iter().cloned().map(Change::World)) {
        buffer.emit(QueuedChange { change, rules: rules.clone() });
    }
}

impl QueuedChange {
    fn apply(self, Delivery { entities, tick, errors, .. }: &mut Delivery) {
        let (result, name, entity) = match self.change {
            Change::Entity(id, _) if !entities.contains(id) => return,
            Change::Entity(id, change) => {
                let result = change.__apply(&mut ChangeTarget { id, entities, queue: tick });
                (result, change.__name(), Some(id))
            }
            Change::World(change) => (change.__apply(tick), change.__name(), None),
        };
        if let Err(cause) = result {
            let rules = self.rules.map(|rules| rules.to_string());
            errors.push(Error::Change { name: name.to_owned(), entity, rules, cause });
        }
    }
}

impl AnyTopic for ChangeTopic {
    fn event_name(&self) -> String {
        "changes".to_owned()
    }

    fn deliver(&mut self, lane: u32, count: usize, mut delivery: Delivery) -> usize {
        for applied in 1..=count {
            let change = delivery.tick.commands.buffer.sealed::<QueuedChange>(lane).pop();
            change.expect("an operation has its values").apply(&mut delivery);
            if delivery.tick.commands.buffer.has_written() {
                return applied;
            }
        }
        count
    }
}
