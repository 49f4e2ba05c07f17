//! Tells subsystems when an entity comes to match their requirements, and when it stops.

use crate::bus::{Delivery, Handle};
use crate::commands::StructuralChange;
use crate::component::ComponentId;
use crate::entity::EntityId;
use crate::schedule::{Requirements, timed};

#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Enter,
    Exit,
}

pub struct Hook {
    /// The subsystem's position in the order.
    pub owner: usize,
    pub moment: Moment,
    pub requirements: Requirements,
    pub handle: Handle<EntityId>,
}

/// By owner, then in the order registered.
#[derive(Default)]
pub struct Hooks(Vec<Hook>);

impl Hooks {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, hook: Hook) {
        self.0.insert(self.0.partition_point(|held| held.owner <= hook.owner), hook);
    }

    /// Follows a change in the order of subsystems. `None` drops the owner's hooks.
    pub fn renumber(&mut self, position: impl Fn(usize) -> Option<usize>) {
        self.0.retain_mut(|hook| position(hook.owner).map(|owner| hook.owner = owner).is_some());
    }

    /// Runs the hooks that the entity matches now, and wouldn't after `edit`. For an exit that is
    /// the coming change; for an entry, the one that would undo the last.
    pub fn run(&mut self, moment: Moment, id: EntityId, edit: StructuralChange, to: Delivery) {
        let Delivery { subsystems, mut entities, mut tick, errors } = to;
        let Some(location) = entities.structure.locate(id) else {
            return;
        };
        let layer = entities.structure.table(location.table).layer;
        for hook in self.0.iter_mut().filter(|hook| hook.moment == moment) {
            let subsystem = &mut subsystems[hook.owner];
            let has = |component| entities.stores.has(component, location);
            let matches = |layer, has: &dyn Fn(ComponentId) -> bool| {
                subsystem.plan.covers(layer) && hook.requirements.matches(has)
            };
            let would_match = || match edit {
                StructuralChange::Despawn => false,
                StructuralChange::Add(added) => matches(layer, &|held| held == added || has(held)),
                StructuralChange::Remove(removed) => {
                    matches(layer, &|held| held != removed && has(held))
                }
                StructuralChange::AddAll(added) => {
                    matches(layer, &|held| added.contains(&held) || has(held))
                }
                StructuralChange::RemoveAll(removed) => {
                    matches(layer, &|held| !removed.contains(&held) && has(held))
                }
                StructuralChange::SetLayer(layer) => matches(layer, &has),
                StructuralChange::Spawn | StructuralChange::Other => true,
            };
            if matches(layer, &has) && !would_match() && subsystem.is_active(tick.resources) {
                subsystem.has_handled = true;
                let call = || (hook.handle)(&mut *subsystem.state, &id, &mut entities, &mut tick);
                if let Err(cause) =
                    timed(&mut subsystem.timing, |timing| &mut timing.handlers, call)
                {
                    let verb = if moment == Moment::Enter { "entry" } else { "exit" };
                    errors.push(subsystem.failure(
                        Some(layer),
                        None,
                        cause.context(format!("at the {verb} of {id}")),
                    ));
                }
            }
        }
    }
}
