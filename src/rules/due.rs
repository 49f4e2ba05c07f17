//! Changes in the queue. Each is delivered like an event, so that what it queues takes effect before
//! the next; but to no subsystem, so that no run condition can drop the rest.

use std::rc::Rc;
use std::sync::Arc;

use super::{ChangeTarget, Changes, SavedEntityChange, SavedWorldChange};
use crate::bus::{AnyTopic, Bus, Delivery};
use crate::entity::EntityId;
use crate::error::Error;
use crate::tick::Work;

enum Change {
    Entity(EntityId, Arc<dyn SavedEntityChange>),
    World(Arc<dyn SavedWorldChange>),
}

struct Due {
    change: Change,
    /// The set of rules that returned it.
    rules: Option<Rc<str>>,
}

struct Applying;

pub fn add_topic(bus: &mut Bus, work: &mut Work) {
    bus.ensure_topic::<Due>(work, || Box::new(Applying));
}

/// `add_topic` must have been called.
pub fn queue_changes(changes: &Changes, rules: Option<&str>, work: &mut Work) {
    let rules = rules.map(Rc::from);
    let entities = changes.by_entity().into_iter().map(|(id, change)| Change::Entity(id, change));
    for change in entities.chain(changes.world.iter().cloned().map(Change::World)) {
        work.emit(Due { change, rules: rules.clone() });
    }
}

impl Due {
    fn apply(self, Delivery { entities, tick, errors, .. }: &mut Delivery) {
        let (outcome, name, entity) = match self.change {
            Change::Entity(id, _) if !entities.contains(id) => return,
            Change::Entity(id, change) => {
                let outcome = change.__apply(&mut ChangeTarget { id, entities, queue: tick });
                (outcome, change.typetag_name(), Some(id))
            }
            Change::World(change) => (change.__apply(tick), change.typetag_name(), None),
        };
        if let Err(cause) = outcome {
            let rules = self.rules.map(|rules| rules.to_string());
            errors.push(Error::Change { name: name.to_owned(), entity, rules, cause });
        }
    }
}

impl AnyTopic for Applying {
    fn event_name(&self) -> String {
        "changes".to_owned()
    }

    fn deliver(&mut self, lane: u32, count: usize, mut to: Delivery) -> usize {
        for applied in 1..=count {
            to.tick.work.sealed::<Due>(lane).pop().expect("an op has its values").apply(&mut to);
            if to.tick.work.has_written() {
                return applied;
            }
        }
        count
    }
}
