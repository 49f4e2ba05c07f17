//! Runs a subsystem's hooks when an entity starts or stops matching their requirements.

use crate::bus::{Delivery, Handle, renumber};
use crate::commands::{Origin, StructuralChange};
use crate::component::ComponentId;
use crate::entity::EntityId;
use crate::schedule::{Requirements, timed};

#[derive(Clone, Copy, PartialEq)]
pub enum HookKind {
    Enter,
    Exit,
}

pub struct Hook {
    /// The subsystem's position in the schedule.
    pub owner: usize,
    pub kind: HookKind,
    pub requirements: Requirements,
    pub handle: Handle<EntityId>,
}

/// All hooks, sorted by owner and then in the order registered.
#[derive(Default)]
pub struct Hooks(Vec<Hook>);

impl Hooks {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, hook: Hook) {
        self.0.insert(self.0.partition_point(|other| other.owner <= hook.owner), hook);
    }

    /// Updates the owners after the schedule has changed. If `position` returns `None`, that
    /// owner's hooks are removed.
    pub fn renumber(&mut self, position: impl Fn(usize) -> Option<usize>) {
        renumber(&mut self.0, |hook| &mut hook.owner, &position);
    }

    /// Runs the hooks that the entity matches now, but would not match after `change`. For an exit,
    /// `change` is about to be applied. For an entry, it is the inverse of the change just applied.
    pub fn run(
        &mut self,
        kind: HookKind,
        id: EntityId,
        change: StructuralChange,
        delivery: Delivery,
    ) {
        let Delivery { subsystems, mut entities, mut tick, errors } = delivery;
        let Some(location) = entities.structure.locate(id) else {
            return;
        };
        let layer = entities.structure.table(location.table).layer;
        for hook in self.0.iter_mut().filter(|hook| hook.kind == kind) {
            let subsystem = &mut subsystems[hook.owner];
            let has = |component| entities.stores.has(component, location);
            let matches = |layer, has: &dyn Fn(ComponentId) -> bool| {
                subsystem.plan.covers(layer) && hook.requirements.matches(has)
            };
            let would_match = || match change {
                StructuralChange::Despawn => false,
                StructuralChange::Add(added, _) => {
                    matches(layer, &|component| component == added || has(component))
                }
                StructuralChange::Remove(removed) => {
                    matches(layer, &|component| component != removed && has(component))
                }
                StructuralChange::AddAll(added) => {
                    matches(layer, &|component| added.contains(&component) || has(component))
                }
                StructuralChange::RemoveAll(removed) => {
                    matches(layer, &|component| !removed.contains(&component) && has(component))
                }
                StructuralChange::SetLayer(layer) => matches(layer, &has),
                StructuralChange::Spawn | StructuralChange::Other => true,
            };
            if matches(layer, &has) && !would_match() && subsystem.is_active(tick.resources) {
                subsystem.has_handled = true;
                tick.queue.owner = hook.owner;
                tick.commands.buffer.set_sender(Origin::subsystem(hook.owner));
                let call = || (hook.handle)(&mut *subsystem.state, &id, &mut entities, &mut tick);
                if let Err(cause) =
                    timed(&mut subsystem.timing, |timing| &mut timing.handlers, call)
                {
                    let transition = if kind == HookKind::Enter { "entry" } else { "exit" };
                    errors.push(subsystem.error(
                        Some(layer),
                        None,
                        cause.context(format!("at the {transition} of {id}")),
                    ));
                }
            }
        }
    }
}
