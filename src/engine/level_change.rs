//! Applies the plan for a change of level, with the hooks and the events that go with it.

use std::sync::Arc;

use hashbrown::HashSet;

use super::Engine;
use crate::entity::EntityId;
use crate::levels::{
    Departure, Entry, LevelConflict, Transition, components, shift, world_position,
};
use crate::serialize::Scene;
use crate::world::{Timer, Timers};

/// The event that says that a level has been entered. The call that entered it returns it too.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelEntered {
    /// The level's name.
    pub name: String,
    /// The entities that were spawned.
    pub scene: Scene,
    /// Whether the level was never visited before, or has been forgotten since.
    pub is_first_visit: bool,
    /// The remembered changes that a patch has left no place for. They are reported only this once.
    pub conflicts: Vec<LevelConflict>,
    /// What the level's [source](crate::LevelSource::warnings) left out or had to guess.
    pub warnings: Vec<String>,
}

/// The event that says that a level has been left. Its entities are gone by then.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelLeft {
    /// The level's name.
    pub name: String,
}

impl Engine {
    pub(super) fn apply_departure(&mut self, plan: Transition) {
        self.call_and_defer_errors(|engine| {
            engine.insert_resource(plan.levels);
            engine.depart(&plan.departure, &[]);
            engine.emit_left(plan.departure.names);
        });
    }

    /// `index` is the level's place among the present ones.
    pub(super) fn apply_entry(
        &mut self,
        mut plan: Transition,
        entry: Entry,
        index: usize,
    ) -> LevelEntered {
        let Entry { scene, level, timers, is_first_visit, conflicts, unused_ids } = entry;
        let name = level.name.clone();
        let warnings = self.definition(&name).map(|it| it.warnings()).unwrap_or_default();
        Arc::make_mut(&mut plan.levels.present).insert(index, level.into());
        self.call_and_defer_errors(|engine| {
            scene.claim_ids(&mut engine.world);
            engine.insert_resource(plan.levels);
            engine.depart(&plan.departure, &scene.links);
            engine.release_ids(&unused_ids);
            for (id, _) in &scene.entities {
                engine.commands.flags.revive(*id);
            }
            let settings = engine.world.catalog.settings.clone();
            for clock in &timers {
                engine
                    .timers_mut()
                    .resume(clock, |timer| !settings.dropped.contains(&*timer.event));
            }
            let scene = engine.place_scene(scene);
            engine.flush();
            engine.emit_left(plan.departure.names);
            let entered = LevelEntered { name, scene, is_first_visit, conflicts, warnings };
            engine.emit_and_flush(entered.clone());
            entered
        })
    }

    fn emit_left(&mut self, names: Vec<String>) {
        for name in names {
            self.emit_and_flush(LevelLeft { name });
        }
    }

    /// `new_links` are the parent links that the next level will make.
    fn depart(&mut self, departure: &Departure, new_links: &[(EntityId, EntityId)]) {
        let Departure { doomed, reserved, released, .. } = departure;
        let is_doomed: HashSet<_> = doomed.iter().copied().collect();
        let is_owned = |timer: &Timer| timer.owner.is_some_and(|id| is_doomed.contains(&id));
        if self.world.resources.get::<Timers>().is_some_and(|timers| timers.iter().any(is_owned)) {
            self.timers_mut().retain(|timer| !is_owned(timer));
        }
        // A relation to an entity that will be back stays, like any other reference.
        let lost: Vec<_> = doomed.iter().copied().filter(|id| !reserved.contains(id)).collect();
        self.remove_links(&self.world.storage.links_to(&lost), &is_doomed);
        for link @ (child, parent) in self.riders(doomed) {
            if !new_links.contains(&link) {
                self.move_by_position_of(child, parent);
            }
            self.world.storage.structure.hierarchy.link(child, None);
        }
        self.run_despawn_hooks(doomed);
        let storage = &mut *self.world.storage;
        storage.despawn_all(doomed.iter().rev().copied(), drop);
        if !reserved.is_empty() {
            let slots: HashSet<_> = reserved.iter().map(|id| id.index).collect();
            storage.allocator.free.retain(|id| !slots.contains(&id.index));
        }
        self.release_ids(released);
        self.flush();
    }

    /// Keeps an entity where it is in the world, though it loses its parent.
    fn move_by_position_of(&mut self, child: EntityId, parent: EntityId) {
        let storage = &mut *self.world.storage;
        let Some(by) = world_position(&storage.structure, &storage.stores, parent) else { return };
        let values = components(&storage.structure, &storage.stores, child);
        let positions: Vec<_> =
            values.filter(|it| it.__position().is_some()).map(|it| it.__clone()).collect();
        for mut value in positions {
            shift(&mut *value, by);
            storage.add_boxed_alone(child, value);
        }
    }

    /// Frees ids that no entity has. The relations to them then count as orphaned.
    fn release_ids(&mut self, ids: &[EntityId]) {
        if !ids.is_empty() {
            self.world.storage.stores.mark_links_stale();
        }
        for &id in ids {
            self.world.storage.allocator.release(id);
        }
    }
}
