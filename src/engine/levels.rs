//! Entering, leaving and forgetting levels. The `levels` module plans each change, and this applies it.

use std::mem::take;
use std::sync::Arc;

use hashbrown::HashSet;

use super::Engine;
use crate::commands::{Queue, forward_to_queue};
use crate::entity::EntityId;
use crate::error::{Error, nearest};
use crate::levels::{self, Departure, Entry, Leaving, LevelConflict, Transition};
use crate::serialize::{Scene, SceneOptions};
use crate::world::{Levels, PresentLevel, Timer, Timers};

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
}

/// The event that says that a level has been left. Its entities are gone by then.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelLeft {
    /// The level's name.
    pub name: String,
}

/// # Changing levels
///
/// Each of these calls changes nothing if it fails. So the next [`step`](Self::step) returns the errors of
/// the hooks and handlers that it runs.
impl Engine {
    /// Leaves the levels that are present, and enters this one as the player left it.
    ///
    /// The entities that `options` binds, keeps or lets arrive come along, and so do the
    /// [`Persistent`](crate::Persistent) ones and the descendants of all those. Every other entity stays
    /// behind in its level. If no level is present, it is despawned.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// engine.define_level("hall", r#"{"entities": [{"id": "coin"}, {"id": "table"}]}"#)?;
    /// engine.define_level("cellar", r#"{"entities": []}"#)?;
    /// let player = engine.spawn(());
    /// let options = SceneOptions::new().bind("player", player);
    ///
    /// let hall = engine.change_level("hall", &options)?;
    /// engine.despawn(hall.scene.find("coin").unwrap());
    /// engine.change_level("cellar", &options)?;
    /// engine.change_level("hall", &options)?;
    /// assert!(engine.find("table").is_some() && engine.find("coin").is_none());
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownName`] if the level is not defined, and [`Error::DeadEntity`] if a bound or
    /// arriving entity is dead. Returns [`Error::Level`] if the definition can't be read or lacks the entry,
    /// or if leaving would lose something, such as a component without a save name.
    #[doc(alias("change_scene", "go_to_room"))]
    pub fn change_level(
        &mut self,
        name: &str,
        options: &SceneOptions,
    ) -> Result<LevelEntered, Error> {
        self.leave_and_enter(Leaving::All, name, options)
    }

    /// Forgets every level, and then [changes](Self::change_level) to this one. Resources and the entities
    /// that come along stay as they are, so reset the score, and spawn a new player.
    ///
    /// # Errors
    ///
    /// Fails wherever `change_level` does.
    pub fn new_game(&mut self, level: &str, options: &SceneOptions) -> Result<LevelEntered, Error> {
        self.leave_and_enter(Leaving::Game, level, options)
    }

    /// Like [`change_level`](Self::change_level), but the present levels and all other entities stay.
    ///
    /// # Errors
    ///
    /// Fails wherever `change_level` does, and if the level is already present.
    #[doc(alias = "additive")]
    pub fn enter_level(
        &mut self,
        name: &str,
        options: &SceneOptions,
    ) -> Result<LevelEntered, Error> {
        if self.present_level(name).is_ok() {
            let cause =
                anyhow::anyhow!("it is already present: leave it first, or call `reload_level`");
            return Err(Error::Level { name: name.to_owned(), cause });
        }
        self.leave_and_enter(Leaving::Nothing, name, options)
    }

    /// Leaves one level. The entities that it spawned stay behind in it, and so do those that are in its
    /// [area](Self::place_level). Bound and [`Persistent`](crate::Persistent) entities don't.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownName`] if the level is not present, and [`Error::Level`] if leaving would
    /// lose something.
    #[doc(alias = "unload")]
    pub fn leave_level(&mut self, name: &str) -> Result<(), Error> {
        self.leave_level_without(name, &[])
    }

    pub(super) fn leave_level_without(
        &mut self,
        name: &str,
        kept: &[EntityId],
    ) -> Result<(), Error> {
        self.present_level(name)?;
        let transition = self.plan_departure(Leaving::One(name), kept)?;
        self.apply_transition(transition, None);
        Ok(())
    }

    /// Brings a present level up to date with its definition, which is read again if it has a
    /// [source](Self::define_level_from).
    ///
    /// This works as if the level were left and entered with the same bindings, but its entities keep
    /// their ids, and no other entity is touched. To discard the player's changes as well,
    /// [forget](Self::forget_level) the level first.
    ///
    /// # Errors
    ///
    /// Fails wherever [`leave_level`](Self::leave_level) and [`change_level`](Self::change_level) do. If the
    /// source is broken, the text that it gave before stays in use.
    #[doc(alias = "hot_reload")]
    pub fn reload_level(&mut self, name: &str) -> Result<LevelEntered, Error> {
        let mut options = SceneOptions::new();
        options.layer_shift = self.present_level(name)?.layer_shift;
        self.leave_and_enter(Leaving::ToReload(name), name, &options)
    }

    /// Makes a level start as defined at its next entry. For a present level, that also discards what
    /// happens in it until it is left.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownName`] if the level is neither defined nor visited.
    #[doc(alias("reset_level", "restart_level"))]
    pub fn forget_level(&mut self, name: &str) -> Result<(), Error> {
        let mut new = self.world.resources.get::<Levels>().cloned().unwrap_or_default();
        if !new.has_visited(name) {
            return self.definition(name).map(drop);
        }
        let released = levels::forget(&mut new, name, &self.world)?;
        self.insert_resource(new);
        self.release_ids(released);
        Ok(())
    }

    fn present_level(&self, name: &str) -> Result<&PresentLevel, Error> {
        let levels = self.world.resources.get::<Levels>();
        levels.and_then(|levels| Some(&**levels.find(name)?)).ok_or_else(|| Error::UnknownName {
            kind: "present level",
            name: name.to_owned(),
            nearest: nearest(name, levels.into_iter().flat_map(Levels::present)),
        })
    }

    /// Returns whether the entity is absent, but will have this id again when its level is entered.
    pub(super) fn is_reserved(&self, id: EntityId) -> bool {
        self.world.resources.get::<Levels>().is_some_and(|levels| levels.reserved.contains(&id))
    }

    fn plan_departure(&mut self, leaving: Leaving, kept: &[EntityId]) -> Result<Transition, Error> {
        if self.world.poisoned {
            return Err(Error::Poisoned);
        }
        self.world.storage.untracked().follow_new_names();
        Transition::leave(&self.world, leaving, kept)
    }

    fn leave_and_enter(
        &mut self,
        leaving: Leaving,
        name: &str,
        options: &SceneOptions,
    ) -> Result<LevelEntered, Error> {
        let definition = self.definition(name)?.clone();
        let bound = options.bound.iter().filter(|&&(_, id)| !self.is_reserved(id));
        if let Some(&(_, id)) = bound.chain(&options.arrivals).find(|&&(_, id)| !self.contains(id))
        {
            return Err(Error::DeadEntity { id });
        }
        let fail = |cause| Error::Level { name: name.to_owned(), cause };
        let text = definition.read(self, leaving == Leaving::ToReload(name)).map_err(fail)?;
        let mut transition =
            self.plan_departure(leaving, &options.travellers().collect::<Vec<_>>())?;
        let is_first_visit = !transition.levels.has_visited(name);
        let entry = transition.enter(&self.world, name, &text, options);
        let entry = entry.map_err(|cause| fail(definition.explain(cause)))?;
        if let Leaving::ToReload(_) = leaving {
            // The level keeps its place among the present ones, so that the current one stays current.
            let old = self.world.resources.get::<Levels>().into_iter().flat_map(Levels::present);
            let index = old.take_while(|other| *other != name).count();
            Arc::make_mut(&mut transition.levels.present)[index..].rotate_right(1);
        }
        self.levels.entry(name.to_owned()).and_modify(|definition| definition.text = Some(text));
        let entered = self.apply_transition(transition, Some((entry, is_first_visit)));
        Ok(entered.expect("there was an entry"))
    }

    fn apply_transition(
        &mut self,
        Transition { levels, mut departure }: Transition,
        entry: Option<(Entry, bool)>,
    ) -> Option<LevelEntered> {
        let entered = self.guarded(|engine| {
            if let Some((entry, _)) = &entry {
                entry.scene.claim_ids(&mut engine.world);
            }
            engine.insert_resource(levels);
            let names = take(&mut departure.names);
            engine.depart(departure);
            let entered = entry.map(|(entry, is_first_visit)| engine.arrive(entry, is_first_visit));
            for name in names {
                engine.emit_and_flush(LevelLeft { name });
            }
            entered.inspect(|entered| engine.emit_and_flush(entered.clone()))
        });
        self.deferred_errors.absorb(&mut self.errors);
        entered
    }

    fn depart(&mut self, Departure { doomed, reserved, released, .. }: Departure) {
        let is_doomed: HashSet<_> = doomed.iter().copied().collect();
        let is_owned = |timer: &Timer| timer.owner.is_some_and(|id| is_doomed.contains(&id));
        if self.world.resources.get::<Timers>().is_some_and(|timers| timers.iter().any(is_owned)) {
            self.timers_mut().retain(|timer| !is_owned(timer));
        }
        // A relation to an entity that will be back stays, like any other reference.
        let lost: Vec<_> = doomed.iter().copied().filter(|id| !reserved.contains(id)).collect();
        self.remove_links(&self.world.storage.links_to(&lost), &is_doomed);
        self.detach_children(&doomed);
        self.run_despawn_hooks(&doomed);
        let storage = &mut *self.world.storage;
        storage.despawn_all(doomed.iter().rev().copied(), drop);
        if !reserved.is_empty() {
            let slots: HashSet<_> = reserved.iter().map(|id| id.index).collect();
            storage.allocator.free.retain(|id| !slots.contains(&id.index));
        }
        self.release_ids(released);
        self.flush();
    }

    /// Frees ids that no entity has. The relations to them then count as orphaned.
    fn release_ids(&mut self, ids: Vec<EntityId>) {
        if !ids.is_empty() {
            self.world.storage.stores.mark_links_stale();
        }
        for id in ids {
            self.world.storage.allocator.release(id);
        }
    }

    fn arrive(&mut self, entry: Entry, is_first_visit: bool) -> LevelEntered {
        let Entry { scene, level, timers, conflicts, unused_ids } = entry;
        self.release_ids(unused_ids);
        for (id, _) in &scene.entities {
            self.commands.flags.revive(*id);
        }
        let settings = self.world.catalog.settings.clone();
        for clock in &timers {
            self.timers_mut().resume(clock, |timer| !settings.dropped.contains(&*timer.event));
        }
        let scene = self.place_scene(scene);
        self.flush();
        LevelEntered { name: level.name, scene, is_first_visit, conflicts }
    }
}

impl Queue<'_> {
    /// Asks for [`Engine::change_level`] once the tick is over, as [`after_tick`](Self::after_tick) work.
    /// `step` returns its error, and the [`LevelEntered`] event has its result.
    pub fn change_level(&mut self, name: &str, options: &SceneOptions) {
        let (name, options) = (name.to_owned(), options.clone());
        self.after_tick(move |engine| Ok(engine.change_level(&name, &options).map(drop)?));
    }
}

forward_to_queue! {
    change_level(name: &str, options: &SceneOptions);
}
